import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.quality.analysis import Quality
from tests.support import load, records, rides_of


def busy_hours(seed, rows=200):
    """Rides to the minute between few stations, so that many are twins."""
    random = np.random.default_rng(seed)
    minutes = np.sort(random.integers(0, 180, rows))
    return pd.DataFrame({
        "start": pd.Timestamp("2025-03-10 07:00") + pd.to_timedelta(minutes, "min"),
        "origin": random.choice(list("ABC"), rows),
        "destination": random.choice(list("XYZ"), rows),
    })  # fmt: skip


@settings(max_examples=12)
@given(st.integers(0, 99), st.integers(10, 90), st.integers(10, 80), st.booleans(), st.booleans())
def test_overlapping_exports_count_each_ride_once(
    workspace, seed, cut, overlap, with_cards, together
):
    rides = busy_hours(seed)
    if with_cards:
        rides["card"] = [f"c{number}" for number in range(len(rides))]
    at = rides.start.min() + pd.Timedelta(minutes=cut)
    first = rides[rides.start < at + pd.Timedelta(minutes=overlap)]
    second = rides[rides.start >= at].iloc[::-1, ::-1]
    second = second.assign(start=second.start.dt.strftime("%d %b %Y %H:%M"), exported="Monday")
    if together:
        dataset = load(workspace, first, second)
    else:
        dataset = load(workspace, second, name=load(workspace, first).name)
    assert rides_of(dataset) == rides_of(load(workspace, rides))
    assert dataset.facts.set_aside == {
        "already in another file": len(first) + len(second) - len(rides)
    }


def test_chance_twins_in_the_files_of_two_depots_are_two_rides(workspace):
    assert load(workspace, busy_hours(1), busy_hours(2)).facts.rides == 400


def test_loading_a_file_again_changes_nothing_but_can_correct_its_roles(workspace):
    rides = busy_hours(0)
    once = load(workspace, rides, name="x")
    assert Quality.of(load(workspace, rides, rides, name="x")).funnel.equals(
        Quality.of(once).funnel
    )
    turned = load(
        workspace, rides, name="x", columns={"origin": "destination", "destination": "origin"}
    )
    assert rides_of(turned, "destination, origin") == rides_of(
        load(workspace, rides), "origin, destination"
    )


@pytest.mark.parametrize(
    ("rows", "kept"),
    [(["7,1", "7,1"], 1), (["7,1", "7,2"], 2), ([",1", ",1"], 2)],
    ids=["exact repeat", "another cell differs", "no card"],
)
def test_twins_within_one_file(workspace, rows, kept):
    text = "\n".join(["start,origin,card,gate", *(f"2025-03-10 08:00:01,A,{row}" for row in rows)])
    assert load(workspace, text).facts.rides == kept


row = st.tuples(
    st.sampled_from(["1", "2", ""]),
    st.sampled_from(["2025-03-10 08:00:00", "2025-03-10 08:00:30", "", "?"]),
    st.sampled_from(["2025-03-10 08:01:00", "2025-03-10 07:00:00", ""]),
    st.sampled_from(["A", "B", ""]),
    st.sampled_from(["Adult", "Staff"]),
)


@settings(max_examples=20)
@given(st.lists(row, max_size=17))
def test_every_row_is_kept_or_set_aside_for_the_first_reason_that_applies(workspace, rows):
    rows = [("9", "2025-03-10 09:00:01", "2025-03-10 09:10:01", "A", "Adult"), *rows]
    expected = []
    for at, (card, start, end, origin, rider_type) in enumerate(rows):
        seconds = (
            (pd.Timestamp(end) - pd.Timestamp(start)).total_seconds()
            if end and len(start) > 1
            else 99
        )
        tests = {
            "no readable start": len(start) < 2,
            "repeats another row": card and rows[at] in rows[:at],
            "no origin": not origin,
            "ends before it starts": seconds < 0,
            "too short": seconds < 60,
            "excluded fare type": rider_type == "Staff",
        }
        expected += [(at + 2, reason) for reason, applies in tests.items() if applies][:1]
    table = pd.DataFrame(rows, columns=["card", "start", "end", "origin", "rider_type"])
    dataset = load(workspace, table, exclude_types="staff")
    assert records(Quality.of(dataset).set_aside[["row", "reason"]]) == expected
    assert dataset.facts.rides == dataset.facts.rows_kept == len(rows) - len(expected)
