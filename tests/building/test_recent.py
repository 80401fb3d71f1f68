"""A load that builds only the recent days gives what a whole build gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens import Areas, Overview, Regularity, Trips
from ridelens.analytics.model import timeline
from ridelens.data import loading
from ridelens.data.building import build, recent
from ridelens.data.errors import StoreError
from ridelens.data.store import dataset as datasets
from tests.support import load, records
from tests.trips import slow

MONDAY = pd.Timestamp("2025-03-10")
STOPS = pd.DataFrame({
    "station": list("ABCD"), "lat": [48.14, 48.15, 48.16, 48.17], "lon": 11.56, "line": "X",
})  # fmt: skip


def contents(dataset):
    tables = ("rides", "set_aside", "stations", "daily")
    return dataset.facts, [records(dataset.query(f"FROM {table} ORDER BY ALL")) for table in tables]


def assert_as_if_built_whole(workspace, dataset):
    found = contents(dataset)
    whole = loading.repair(workspace, dataset.name)
    assert whole.manifest.build.recent_since is None
    assert found == contents(whole)


def taps(seed, days):
    """Busy around the clock, so that rides, voids and service days cross every boundary."""
    random, rows = np.random.default_rng(seed), 60 * days
    table = pd.DataFrame({
        "card": random.choice(["a", "b", "c", None], rows),
        "time": MONDAY + pd.to_timedelta(np.sort(random.choice(days * 86_400, rows, False)), "s"),
        "station": random.choice(list("ABCD"), rows),
        "direction": random.choice(["Entry", "Exit", "Bus", "Void"], rows, p=[0.35, 0.3, 0.25, 0.1]),
        "line": "X",
    })  # fmt: skip
    return table.iloc[np.sort([*range(rows), *random.choice(rows, rows // 10)])]


@settings(max_examples=3)
@given(st.integers(0, 999), st.sampled_from([30, 240]), st.sampled_from([80, 10_000]))
def test_later_days_join_as_in_a_whole_build(workspace, monkeypatch, seed, max_minutes, shard_rows):
    monkeypatch.setattr(build, "SHARD_ROWS", shard_rows)
    monkeypatch.setattr(recent, "MOST_SHARE", 1)
    table = taps(seed, 7)
    first, second = len(table) * 4 // 7 + seed % 20, len(table) * 6 // 7
    name = load(workspace, table[:first], STOPS, max_minutes=max_minutes).name
    load(workspace, table[first - 8 : second], name=name)
    dataset = load(workspace, table[second:], name=name)

    assert MONDAY + pd.Timedelta(days=2) < dataset.manifest.build.recent_since
    assert dataset.facts.inferred
    assert_as_if_built_whole(workspace, dataset)


def rides(days, first=0, origin="Harbour"):
    times = pd.date_range(MONDAY + pd.Timedelta(days=first), periods=days * 6, freq="4h")
    return pd.DataFrame({
        "ride_id": [f"r{first}-{n}" for n in range(len(times))], "card": "c",
        "start": times + pd.Timedelta("1min"), "origin": origin, "destination": "Park",
    })  # fmt: skip


@pytest.fixture
def month(workspace):
    return load(workspace, rides(30))


def test_the_next_day_leaves_the_older_rides_as_they_were_stored(workspace, month):
    stored = (month.tables / "rides-0.parquet").read_bytes()
    dataset = load(workspace, rides(1, first=30), name=month.name)
    assert (dataset.tables / "rides-0.parquet").read_bytes() == stored
    assert len(pd.read_parquet(dataset.tables / "recent-0.parquet")) <= 3 * 6
    assert dataset.facts.rides == 31 * 6
    assert loading.undo(workspace, month.name).facts == month.facts


def test_counts_join_without_any_ride_being_built(workspace, month):
    dataset = load(workspace, "date,station,entries\n2025-03-10,Harbour,5", name=month.name)
    assert pd.read_parquet(dataset.tables / "recent-0.parquet").empty
    assert_as_if_built_whole(workspace, dataset)


@pytest.mark.parametrize(
    "more",
    [
        pytest.param(rides(1, first=2, origin="Mill"), id="an early day"),
        pytest.param(rides(20, first=30), id="many days"),
    ],
)
def test_what_reaches_the_older_rides_builds_all(workspace, month, more):
    dataset = load(workspace, more, name=month.name)
    assert not list(dataset.tables.glob("recent-*"))
    assert_as_if_built_whole(workspace, dataset)


def test_a_spelling_that_becomes_the_usual_one_builds_all(workspace, monkeypatch):
    monkeypatch.setattr(recent, "MOST_SHARE", 1)
    name = load(workspace, rides(4).assign(line="Red")).name
    dataset = load(workspace, rides(5, first=4).assign(line="RED"), name=name)
    assert dataset.facts.lines == ("RED",)
    assert_as_if_built_whole(workspace, dataset)


def test_a_new_file_that_mends_the_date_of_an_old_ride_builds_all(workspace, monkeypatch):
    monkeypatch.setattr(recent, "MOST_SHARE", 1)
    old = rides(10).drop(range(1, 30))
    new = old.copy()
    new.loc[0, "start"] += pd.Timedelta(days=9, minutes=30)
    dataset = load(workspace, new, name=load(workspace, old).name)
    assert dataset.facts.rides == len(old)
    assert_as_if_built_whole(workspace, dataset)


def test_damaged_recent_rides_are_named_and_mended(workspace, month):
    dataset = load(workspace, rides(1, first=30), name=month.name)
    (dataset.tables / "recent-0.parquet").write_bytes(b"")
    with pytest.raises(StoreError, match="ridelens repair"):
        dataset.query("FROM rides")
    assert load(workspace, rides(1, first=31), name=month.name).facts.rides == 32 * 6


def results(dataset):
    asked = {
        Overview: ("totals", "days", "stations", "od"),
        Trips: ("trips", "by_rides", "stations", "waits", "curve"),
        Regularity: ("summary", "cards"),
        Areas: ("flows",),
    }
    tables = (each.of(dataset)[name] for each, names in asked.items() for name in names)
    return [sorted(map(repr, records(table))) for table in tables]


def by_weeks(seed):
    """The last two parts bring a line, a fare type, a station and a card that are new."""
    table = pd.DataFrame(slow.made_rides(seed, cards=30)).sort_values("start")
    table["rider_type"] = "Adult"
    first, second, third = np.split(
        np.arange(len(table)), [len(table) * 6 // 10, len(table) * 8 // 10]
    )
    new = {"line": "0", "rider_type": "0", "origin": "0", "card": "0"}
    later = table.iloc[second].copy()
    for offset, (column, value) in enumerate(new.items()):
        later.iloc[offset::4, later.columns.get_loc(column)] = value
    return table.iloc[first], later, table.iloc[third]


@pytest.mark.parametrize(("seed", "is_warm"), [(1, True), (2, False)])
def test_results_after_further_days_are_those_of_a_whole_build(
    workspace, monkeypatch, seed, is_warm
):
    monkeypatch.setattr(recent, "MOST_SHARE", 1)
    monkeypatch.setattr(build, "SHARD_ROWS", 200)
    monkeypatch.setattr(datasets, "LARGE_FROM_RIDES", 1)
    first, *later = by_weeks(seed)
    dataset = start = load(workspace, first, slow.STOPS, infer_exits="none")
    if is_warm:
        results(dataset)
    for more in later:
        dataset = load(workspace, more, name=dataset.name)
    assert dataset.older == start.older and len(dataset.shards) > 1
    assert results(dataset) == results(loading.repair(workspace, dataset.name))


def older_results(dataset):
    return {
        path.name: (path / "stamp").read_text() for path in dataset.tables.glob("results/older-*/")
    }


def test_a_further_day_leaves_the_results_of_the_older_days(workspace, month, monkeypatch):
    monkeypatch.setattr(datasets, "LARGE_FROM_RIDES", 1)
    assert Trips.of(month).trip_count == 30 * 6
    before = older_results(month)
    dataset = load(workspace, rides(1, first=30), name=month.name)
    assert {name.split("-")[1] for name in before} == {"sort_rides", "chain", "_tally"}
    assert older_results(dataset) == before
    assert Trips.of(dataset).trip_count == 31 * 6
    assert older_results(dataset) == before
    assert len(timeline.Timeline.of(dataset, 0).start) == 31 * 6


def test_coordinates_that_come_with_a_further_day_bear_on_the_older_trips(workspace):
    out = rides(30)
    back = out.assign(ride_id=out.ride_id + "b", origin="Park", destination="Quay")
    back["start"] += pd.Timedelta("20min")
    dataset = load(workspace, pd.concat([out, back]))
    assert Trips.of(dataset).trip_count == 30 * 6
    near = "station,lat,lon\nHarbour,48.14,11.56\nQuay,48.141,11.56\nPark,48.2,11.56"
    dataset = load(workspace, rides(1, first=30), near, name=dataset.name)
    assert dataset.manifest.build.recent_since
    assert Trips.of(dataset).trip_count == 2 * 30 * 6 + 6
