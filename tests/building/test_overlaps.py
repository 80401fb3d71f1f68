"""The same ride in two files."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.data import loading
from ridelens.data.building import build
from ridelens.data.errors import Question
from ridelens.data.store.manifest import new_id
from tests.building.written import add
from tests.support import rides_of

MORNING = pd.Timestamp("2025-03-10 07:00")
TIMES = ["start", "end"]


def made_up(seed, rows=200, minutes=180, stations=6, cards=False, ids=False):
    random = np.random.default_rng(seed)
    start = MORNING + pd.to_timedelta(np.sort(random.integers(0, minutes * 60, rows)), "s")
    rides = pd.DataFrame({
        "start": start,
        "end": start + pd.to_timedelta(random.integers(300, 1200, rows), "s"),
        "origin": random.integers(0, stations, rows).astype(str),
        "destination": random.integers(0, stations, rows).astype(str),
    })  # fmt: skip
    if cards:
        rides["card"] = [f"00{number}" for number in random.permutation(rows) + 1]
    if ids:
        rides["ride_id"] = [str(number) for number in range(rows)]
    return rides


def coarser(rides, unit="min", how="floor"):
    half = pd.Timedelta(1, unit) / 2 if how == "round" else pd.Timedelta(0)
    return rides.assign(**{time: (rides[time] + half).dt.floor(unit) for time in TIMES})


def loaded(workspace, *files, name=None, **about):
    return add(workspace, name or new_id(), "rides", *files, **about)


def same_rides(dataset, rides):
    found = dataset.query("FROM rides")
    columns = [column for column in rides if column in found]

    def listed(table):
        return sorted(map(repr, table[columns].astype(object).to_numpy().tolist()))

    return listed(found) == listed(rides)


@pytest.mark.parametrize(
    ("cards", "how", "excel_first"),
    [(True, "floor", False), (False, "floor", True), (False, "round", False)],
)
def test_a_file_saved_again_without_seconds_adds_nothing(workspace, cards, how, excel_first):
    rides = made_up(0, cards=cards)
    saved = coarser(rides, how=how)
    if cards:
        saved["card"] = saved.card.str.lstrip("0")
    files = (saved, rides) if excel_first else (rides, saved)
    assert same_rides(loaded(workspace, *files), rides)


def test_a_file_by_the_hour_adds_nothing_to_the_same_rides_by_the_second(workspace):
    rides = made_up(0)
    name = loaded(workspace, rides).name
    assert same_rides(loaded(workspace, coarser(rides, "h"), name=name, hourly=True), rides)


@settings(max_examples=8)
@given(st.integers(0, 99), st.booleans(), st.booleans(), st.booleans())
def test_a_mended_file_counts_as_mended(workspace, seed, cards, ids, to_the_minute):
    right = made_up(seed, cards=cards, ids=ids)
    right = coarser(right) if to_the_minute else right
    wrong = right.copy()
    wrong.loc[0::20, "end"] = pd.NaT
    wrong.loc[1::20, "destination"] = "typo"
    wrong.loc[2::20, "origin"] = "typo"
    wrong.loc[23::20, "start"] -= pd.Timedelta(minutes=2)
    dataset = loaded(workspace, wrong, right)
    assert same_rides(dataset, right)
    assert dataset.facts.set_aside == {"already in another file": 161, "mended in a later file": 39}


def test_an_id_finds_a_ride_whose_date_was_mended(workspace):
    right = made_up(0, ids=True)
    wrong = right.copy()
    wrong.loc[5, TIMES] += pd.Timedelta(days=365)
    assert same_rides(loaded(workspace, wrong, right), right)


def test_of_three_versions_the_last_counts(workspace):
    first = made_up(0, cards=True)
    second = first.copy()
    second.loc[::10, "destination"] = "other"
    assert same_rides(loaded(workspace, first, second, first), first)


@pytest.mark.parametrize(
    ("shape", "columns"),
    [
        ({"ids": True}, None),
        ({"cards": True, "ids": True}, None),
        ({"rows": 3000, "stations": 3}, ["start", "origin"]),
        ({"rows": 30, "stations": 2}, ["start", "origin", "destination"]),
    ],
    ids=["row numbers", "cards numbered alike", "busy", "small"],
)
def test_two_operators_are_not_thinned(workspace, shape, columns):
    files = [coarser(made_up(seed, **shape))[columns or slice(None)] for seed in (1, 2)]
    assert loaded(workspace, *files).facts.rides == sum(map(len, files))


def test_riders_of_one_vehicle_in_two_files_are_different_riders(workspace):
    calls = made_up(0, rows=100).assign(ride_id=[f"trip {n // 10}" for n in range(100)])
    cash, passes = (calls.sample(400, replace=True, random_state=seed) for seed in (1, 2))
    assert loaded(workspace, cash, passes).facts.rides == 800


@pytest.mark.parametrize("shared", [1, 3, 20])
def test_cardless_exports_that_overlap_a_little_count_each_ride_once(workspace, shared):
    rides = coarser(made_up(3))
    later = rides[100 - shared :].assign(rest=1)
    assert same_rides(loaded(workspace, rides[:100], later), rides)


def test_a_few_telling_twins_count_once_among_many_other_rides(workspace):
    first, second = made_up(1, stations=30), made_up(2, stations=30)
    assert loaded(workspace, first, pd.concat([second, first[::20]])).facts.rides == 400


def test_rides_with_different_ids_are_different_however_alike(workspace):
    rides = coarser(made_up(0, stations=2, ids=True))[["start", "origin", "ride_id"]]
    part = np.arange(len(rides)) % 5
    assert loaded(workspace, rides[part != 0], rides[part != 1]).facts.rides == len(rides)


def test_an_unclear_overlap_is_asked_about_once_and_blocks_nothing_later(workspace):
    first, other = (coarser(made_up(seed, 900))[["start", "origin"]] for seed in (1, 2))
    second = pd.concat([first[::2], other[::2]])
    loaded(workspace, first, name="x")
    with pytest.raises(Question, match="Are those the same rides") as asked:
        add(workspace, "x", "rides", second)
    question = asked.value
    assert (question.option, list(question.choices)) == ("overlap", ["same", "different"])
    assert str(question).startswith(question.about)
    assert loaded(workspace, second, name="x", options={"overlap": "different"}).facts.rides == 1800
    loading.undo(workspace, "x")
    assert loaded(workspace, second, name="x", options={"overlap": "same"}).facts.rides < 1350

    # Merging the stations makes an overlap unclear that was none before.
    loaded(workspace, first, second.assign(origin="other " + second.origin), name="y")
    merges = {f"other {number}": str(number) for number in range(6)}
    assert loading.merge_stations(workspace, "y", merges).facts.rides <= 1800


def test_a_cardless_row_repeats_another_only_by_its_ride_id(workspace):
    rides = made_up(0, rows=40, ids=True)
    again = pd.concat([rides, rides[:2]])
    assert loaded(workspace, again).facts.set_aside == {"repeats another row": 2}
    assert loaded(workspace, again.assign(ride_id="one vehicle")).facts.rides == 42


def test_it_is_the_same_when_the_rows_are_split_into_parts(workspace, monkeypatch):
    rides = made_up(0, cards=True, ids=True)
    mended = coarser(rides)
    mended.loc[::10, "card"] = "another"
    whole = loaded(workspace, rides, mended)
    monkeypatch.setattr(build, "SHARD_ROWS", 100)
    split = loaded(workspace, rides, mended)
    assert (len(split.shards), split.facts.rides) == (4, 200)
    assert (rides_of(split), split.facts) == (rides_of(whole), whole.facts)
