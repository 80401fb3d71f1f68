import itertools
import statistics
from collections import defaultdict

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.engine import cache
from ridelens.analytics.model import trips
from ridelens.analytics.model.trips import TripSettings
from ridelens.analytics.trips.analysis import Trips
from ridelens.data.building import build
from ridelens.data.store import results
from tests.support import cli, load, records
from tests.trips import slow


def test_a_ride_back_to_the_origin_of_the_trip_opens_a_new_one(workspace):
    rides = """
        card,start,end,origin,destination
        1,2025-03-03 08:00,2025-03-03 08:10,A,B
        1,2025-03-03 08:15,2025-03-03 08:25,B,C
        1,2025-03-03 08:30,2025-03-03 08:40,C,A"""
    assert records(Trips.of(load(workspace, rides)).trips[["origin", "destination", "rides"]]) == [
        ("A", "C", 2),
        ("C", "A", 1),
    ]


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([0, 10, 30, 60]), st.sampled_from([0, 150, 1000]))
def test_trips_transfers_and_the_curve_equal_the_slow_twin(
    workspace, monkeypatch, seed, minutes, return_m
):
    monkeypatch.setattr(build, "SHARD_ROWS", 70)
    rides = slow.made_rides(seed)
    dataset = load(workspace, pd.DataFrame(rides[::-1]), slow.STOPS, infer_exits="none")
    result, expected = (
        Trips.of(dataset, transfer_minutes=minutes, return_m=return_m),
        slow.trips(rides, minutes, return_m),
    )
    assert records(result.trips.iloc[:, :6]) == [
        (t[0].card, t[0].start, t[-1].end, t[0].origin, t[-1].destination, len(t)) for t in expected
    ]
    waits = defaultdict(list)
    for trip in expected:
        for a, b in itertools.pairwise(trip):
            waits[b.origin, a.line, b.line].append((b.start - a.end).total_seconds() / 60)
    assert sorted(records(result.transfers.iloc[:, :5])) == sorted(
        (*k, len(w), statistics.median(w)) for k, w in waits.items()
    )
    assert result.curve.trips.tolist() == [
        len(slow.trips(rides, m, return_m)) for m in trips.CURVE_MINUTES
    ]


def test_a_filter_selects_whole_trips_by_their_first_ride(workspace):
    rides = slow.made_rides(3)
    result = Trips.of(
        load(workspace, pd.DataFrame(rides), slow.STOPS, infer_exits="none"), lines=["Y"]
    )
    assert result.trips.rides.tolist() == [
        len(trip) for trip in slow.trips(rides) if trip[0].line == "Y"
    ]


def test_mibici(mibici):
    assert Trips.of(mibici, return_m=0).by_rides.trips.sum() == 131_239


def test_the_demo_changes_where_its_lines_cross(demo):
    top = set(Trips.of(demo).stations.station_name[:6])
    assert top == {
        "Central",
        "Market Square",
        "University",
        "Stadium",
        "Riverside Mall",
        "General Hospital",
    }


@pytest.mark.parametrize("analysis", ["trips", "regularity"])
def test_times_to_the_hour_are_declined(workspace, analysis):
    rides = pd.DataFrame(slow.made_rides(0))
    load(workspace, rides.assign(start=rides.start.dt.floor("h")).drop(columns="end"), name="x")
    ran = cli("run", "x", analysis)
    assert (ran.code, "only the hour" in ran.err) == (2, True)


def test_results_outlast_a_restart_and_are_bounded_on_disk(workspace, monkeypatch):
    dataset = load(workspace, pd.DataFrame(slow.made_rides(0)))
    first = Trips(dataset, TripSettings()).by_rides
    cache.forget()
    with monkeypatch.context() as patched:
        patched.setattr(trips, "Chainer", None)
        assert Trips(dataset, TripSettings()).by_rides.equals(first)

    for limit in ("LEAST_BYTES", "BYTES_PER_RIDE"):
        monkeypatch.setattr(results, limit, 0)
    monkeypatch.setattr(results, "IN_USE_SECONDS", 60)
    for folder in (old := list(dataset.tables.glob("results/*/"))):
        results.os.utime(folder, (0, 0))
    assert Trips.of(dataset, transfer_minutes=5).by_rides.trips.sum() > first.trips.sum()
    assert sum(folder.exists() for folder in old) == 1, "only the timeline, which was used again"
