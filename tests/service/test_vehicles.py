"""Counters on vehicles."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens import Crowding, Scenario, Vehicles
from ridelens.data.errors import CannotAnswer
from tests.building.feeds import in_a_row
from tests.service.made_up import every, feed
from tests.support import load, real, records


def counted(*trips):
    """Each is (id, time of leaving A, riders from A to C), and perhaps its scheduled time."""
    rows = [
        {
            "service_date": start[:10], "route_id": "X", "trip_id": name, "direction_id": 0, "stop_sequence": at + 1, "stop_id": id_,
            "actual_time": pd.Timestamp(start) + pd.Timedelta(minutes=5 * at),
            "boardings": riders * (at == 0), "alightings": riders * (at == 2),
        } | ({"scheduled_time": pd.Timestamp(*scheduled) + pd.Timedelta(minutes=5 * at)} if scheduled else {})
        for name, start, riders, *scheduled in trips
        for at, id_ in enumerate("ABC")
    ]  # fmt: skip
    return pd.DataFrame(rows)


@pytest.mark.parametrize("known_by", ["id", "time", "schedule"])
def test_a_trip_that_is_regularly_over_the_limit_is_found(workspace, known_by):
    trips = []
    for day, loads in zip(
        range(17, 22), [(90, 20), (85, 95), (70, 20), (99, 25), (96, 30)], strict=True
    ):
        for minute, riders in zip((10, 18), loads, strict=True):
            name = f"T{minute}" if known_by == "id" else f"T{day}{minute}"
            late = day % 3 + 9 * (known_by != "time" and day == 18)
            scheduled = [f"2025-03-{day} 08:{minute}:00"] * (known_by == "schedule")
            trips.append((name, f"2025-03-{day} 08:{minute + late}:05", riders, *scheduled))
    result = Vehicles.of(load(workspace, counted(*trips), capacity=100))
    assert records(
        result.departures[["days", "mean_load", "lowest_load", "highest_load", "days_over"]]
    ) == [(5, 88, 70, 99, 4), (5, 38, 20, 95, 1)]
    assert result.departures.load_spread.iloc[0] == pytest.approx(
        np.std([90, 85, 70, 99, 96], ddof=1)
    )
    assert result.finding.startswith("1 trip is regularly over 80% full")
    assert result.with_settings(load_limit=95).overloaded.empty


@settings(max_examples=5)
@given(st.sets(st.integers(0, 2900), min_size=3, max_size=12))
def test_headways_waits_and_bunching_equal_their_definition(workspace, seconds):
    starts = [
        pd.Timestamp("2025-03-17 08:00") + pd.Timedelta(seconds=each) for each in sorted(seconds)
    ]
    result = Vehicles.of(
        load(workspace, counted(*((f"T{n}", str(at), 9) for n, at in enumerate(starts))))
    )
    gaps = np.array([b - a for a, b in pairwise(sorted(seconds))]) / 60
    (found,) = result.headways.itertuples()
    assert (found.headways, found.bunched) == (3 * len(gaps), 3 * (gaps < gaps.mean() / 4).sum())
    assert found.wait_minutes == pytest.approx((gaps**2).mean() / (2 * gaps.mean()))
    assert (found.mean_minutes, found.variation) == pytest.approx(
        (gaps.mean(), gaps.std() / gaps.mean()), abs=1e-6
    )
    assert records(result.run_times[["trips", "median_minutes"]]) == [(len(seconds), 10)]


def test_where_only_some_trips_are_counted_there_are_means_and_no_headways_or_needs(workspace):
    gtfs = feed(workspace, in_a_row("ABC"), every(10, "X", "ABC", 8, 9, back=False))
    table = counted(("T1", "2025-03-17 08:00:05", 30), ("T2", "2025-03-17 08:30:05", 50))
    dataset = load(workspace, gtfs, table, capacity=50)
    assert (
        Vehicles.of(dataset).headways.empty
        and Vehicles.of(dataset).lines.boardings_per_trip[0] == 40
    )
    assert Crowding.of(dataset).peaks.load_factor.max() == 0.8
    with pytest.raises(CannotAnswer, match="Only some trips were counted on line X"):
        _ = Scenario.of(dataset).finding


def test_genevas_route_12(workspace):
    result = Vehicles.of(load(workspace, real("network/geneva/stop_visits_2012-10-03.csv.gz")))
    assert (len(result.trips), result.lines.boardings.sum()) == (7_889, 670_874)
    own = result.lines[result.lines.line == "12"].sort_values("direction").round(2)
    assert records(own[["trips", "boardings", "highest_load", "mean_peak_load"]]) == [
        (338, 58_873, 284, 75.98),
        (339, 58_561, 316, 73.65),
    ]
    assert "Where the file gives a load, that holds" in " ".join(result.notes)


def test_genevas_route_e_and_what_counts_as_on_time(workspace):
    result = Vehicles.of(load(workspace, real("network/geneva/route_E_with_schedule.csv")))
    assert records(result.punctuality.round(1)) == [("E", 651, 126, 498, 27, 13, 29.0)]
    assert "76% of the calls are on time" in result.finding
    rows = pd.read_csv(
        real("network/geneva/route_E_with_schedule.csv"),
        parse_dates=["actual_time", "scheduled_time"],
    )
    delay = (rows.actual_time - rows.scheduled_time).dt.total_seconds()
    strict = result.with_settings(early_minutes=0, late_minutes=2).punctuality
    assert strict.on_time[0] == delay.between(0, 120).sum()


def test_a_call_without_its_own_time_is_not_taken_to_be_on_time(workspace):
    late = [(f"t{n}", f"2025-03-10 0{n}:10", 5, f"2025-03-10 0{n}:00") for n in (6, 7, 8)]
    rows = counted(*late)
    rows.loc[rows.trip_id == "t8", "actual_time"] = None
    dataset = load(workspace, rows)
    assert dataset.facts.holdings[0].entries == 15
    assert records(Vehicles.of(dataset).punctuality[["calls", "on_time", "late"]]) == [(6, 0, 6)]
