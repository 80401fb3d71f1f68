"""Riders against the timetable."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens import Crowding, Loads
from ridelens.analytics.engine.sending import LEAST_PEOPLE
from ridelens.analytics.model import stop_order
from ridelens.analytics.model.loads import hours_estimate, people
from ridelens.data.errors import CannotAnswer
from tests.building.feeds import in_a_row, stop
from tests.service import slow
from tests.service.made_up import Trip, every, feed, rides
from tests.support import load, real, records

CELL = ["line", "origin", "destination", "hour"]
STOPS = in_a_row("ABCDE")


def by_cell(rows, column="riders"):
    return {row[:4]: row[4] for row in records(rows[[*CELL, column]]) if row[4]}


def network(random):
    """A street with a stop on each side, two lines along it of which one has a branch and a short working, and a
    one-way loop."""
    north, south = [f"N{n}" for n in range(6)], [f"S{n}" for n in range(6)]
    branch, loop = ["B0", "B1"], [f"L{n}" for n in range(4)]
    stops = [
        *in_a_row(north),
        *in_a_row(south, east=25),
        stop("B0", 1900, 700),
        stop("B1", 2300, 1500),
    ]
    stops += [
        stop(id_, *at)
        for id_, at in zip(loop, [(0, -3000), (800, -3000), (800, -3900), (0, -3800)], strict=True)
    ]
    patterns = [
        ("X", north, 0), ("X", south[::-1], 1), ("X", north[:4] + branch, 0), ("X", north[1:5], 0),
        ("Y", north[2:], 0), ("Y", south[:1:-1], 1), ("O", [*loop, loop[0]], 0),
    ]  # fmt: skip
    trips = []
    for line, path, direction in patterns:
        minutes, headway = int(random.integers(2, 20)), int(random.choice([10, 15, 20, 30, 60]))
        starts = range(300 + int(random.integers(headway)), 720, headway)
        trips += [Trip(line, tuple(path), start, direction, minutes=minutes) for start in starts]
    return stops, trips


@settings(max_examples=6)
@given(st.integers(0, 9999), st.booleans())
def test_loads_equal_their_definition_and_riders_are_conserved(workspace, seed, name_lines):
    random = np.random.default_rng(seed)
    stops, trips = network(random)
    made = []
    for trip in random.choice(trips, 80):
        ends = random.choice(len(set(trip.stops)), 2, replace=False)
        first, last = ends if trip.line == "O" else sorted(ends)
        made.append(
            (
                int(random.integers(480, 660)),
                trip.stops[first],
                trip.stops[last],
                trip.line if name_lines else None,
            )
        )
    dataset = load(workspace, feed(workspace, stops, trips), rides(*made), capacity=20)
    where = {row["stop_id"]: (row["stop_lat"], row["stop_lon"]) for row in stops}
    expected, passing = (
        slow.loads(trips, [(60 * at + 7, *rest) for at, *rest in made], where),
        slow.vehicles(trips),
    )
    loads = Loads.of(dataset).loads
    assert by_cell(loads) == pytest.approx(dict(expected), abs=1e-5)
    assert by_cell(loads, "vehicles") == {cell: passing[cell] for cell in expected if passing[cell]}
    factors = {
        cell: riders / passing[cell] / 20 for cell, riders in expected.items() if passing[cell]
    }
    assert by_cell(loads, "load_factor") == pytest.approx(factors, abs=1e-5)
    along = Crowding.of(dataset).along
    for column, end in (("ons", 1), ("offs", 2)):
        sums = along.groupby("station")[column].sum()
        assert sums[sums > 0].to_dict() == pytest.approx(dict(Counter(ride[end] for ride in made)))


@settings(max_examples=4)
@given(st.integers(0, 9999))
def test_the_people_on_a_stretch_are_exact_while_they_are_few(workspace, monkeypatch, seed):
    monkeypatch.setattr(people, "MOST_UNSUMMED", 10)
    monkeypatch.setattr("ridelens.analytics.model.loads.moves.BATCH_ROWS", 16)
    random, made = np.random.default_rng(seed), []
    expected = {who: defaultdict(set) for who in ("aboard", "ons", "offs")}
    for number in range(90):
        first, last = sorted(random.choice(5, 2, replace=False))
        card, hour = random.choice([*"abcdefgh", None]), 6 + int(random.geometric(0.4) % 9)
        start = pd.Timestamp("2025-03-07") + pd.Timedelta(
            days=number % 2, hours=hour, seconds=number
        )
        made.append((card, start, "ABCDE"[first], "ABCDE"[last]))
        for who, calls in (("aboard", range(first, last)), ("ons", [first]), ("offs", [last - 1])):
            for call in calls:
                expected[who]["ABCDE"[call], hour].add(card or number)
    line = pd.DataFrame({"station": list("ABCDE"), "line": "X", "position": range(1, 6)})
    table = pd.DataFrame(made, columns=["card", "start", "origin", "destination"])
    carried = Loads.of(load(workspace, table.assign(line="X"), line)).carried
    for who, cells in expected.items():
        found = records(carried.people(who, "origin", "hour"))
        assert {row[:2]: min(row[2], LEAST_PEOPLE) for row in found} == {
            cell: min(len(cards), LEAST_PEOPLE) for cell, cards in cells.items()
        }


def test_each_leg_of_a_ride_with_a_change_is_shared_and_timed(workspace):
    stops = [*STOPS, stop("F", 1000, 900)]
    trips = [*every(30, "X", "ABC"), *every(20, "Y", "CDE"), *every(60, "Z", "FCDE", minutes=5)]
    loads = Loads.of(
        load(workspace, feed(workspace, stops, trips), rides((465, "A", "D", None, 8)))
    ).loads
    assert by_cell(loads) == {
        ("X", "A", "B", 7): 8,
        ("X", "B", "C", 7): 8,
        ("Y", "C", "D", 8): 6,
        ("Z", "C", "D", 8): 2,
    }


def test_when_the_direct_line_does_not_run_riders_change_but_take_no_way_round(workspace):
    stops = [*STOPS, stop("far", 1000, 9000)]
    trips = [
        *every(30, "direct", "ABCD", last=8),
        *every(30, "west", "AB", last=23),
        *every(30, "east", "BCD", last=23),
    ]
    trips += [*every(30, "day", "DE", last=8), *every(30, "round", ("D", "far", "E"), last=23)]
    dataset = load(
        workspace,
        feed(workspace, stops, trips),
        rides((420, "A", "C"), (1200, "A", "C"), (1200, "D", "E")),
    )
    found = Loads.of(dataset).loads.groupby("hour").line.agg(sorted).to_dict()
    assert found == {7: ["direct", "direct"], 20: ["day", "east", "west"]}
    assert "25% are at a stop and hour at which" in " ".join(Crowding.of(dataset).notes)


def test_night_trips_meet_their_riders_however_the_feed_dates_them(workspace):
    trips = [Trip("X", "AB", 25 * 60), Trip("X", "AB", 90, service="tuesday"), Trip("X", "AB", 600)]
    calendar = [
        {"service_id": name, "date": day, "exception_type": 1}
        for name, day in (("week", 20250317), ("tuesday", 20250318))
    ]
    gtfs = feed(workspace, STOPS, trips, calendar=[], calendar_dates=calendar)
    loads = Loads.of(load(workspace, gtfs, rides((25 * 60, "A", "B", "X", 6)), capacity=10)).loads
    assert records(loads[["hour", "vehicles", "load_factor"]]) == [(25, 2, 0.3)]


def test_riders_whose_exit_is_not_known_are_aboard_too(workspace):
    table = rides((480, "A", "B", "X", 6), (481, "A", None, "X", 2))
    result = Crowding.of(
        load(workspace, feed(workspace, STOPS, every(60, "X", "AB")), table, capacity=10)
    )
    assert result.peaks.load_factor.max() == pytest.approx(0.8) and result.crowded.empty
    assert "The exit is known for 75% of the boardings" in " ".join(result.notes)


def test_typed_headways_give_load_factors_without_a_feed(workspace):
    listed = pd.DataFrame(STOPS).assign(line="X", position=range(5))
    table = rides((530, "A", "C", "X", 30))
    loads = Loads.of(load(workspace, listed, table, headways="X=20", capacity=10)).loads
    assert records(loads[["hour", "vehicles", "load_factor"]]) == [(8, 3, 1), (8, 3, 1)]
    loads = Loads.of(load(workspace, listed, table, headways="X=20", run_minutes="X=60")).loads
    assert loads.hour.tolist() == [8, 9] and loads.load_factor.isna().all()


def test_a_line_that_the_data_does_not_cover_is_not_called_empty(workspace):
    gtfs = feed(workspace, STOPS, [*every(30, "X", "ABC"), *every(10, "Y", "CDE")])
    result = Crowding.of(load(workspace, gtfs, rides((480, "A", "C", "X", 40)), capacity=10))
    assert "Y" not in {*result.lines.line, *result.emptiest.line}
    assert "Left out, since the data has no riders there on these days: line Y." in result.notes
    with pytest.raises(CannotAnswer, match="everyone aboard"):
        _ = result.with_settings(stations=["A"]).finding
    assert Loads.of(result.dataset, stations=["A"]).loads.load_factor.isna().all()


def test_the_demos_crowded_stretch_and_empty_line(demo):
    result = Crowding.of(demo)
    assert (
        "line Red from Central to Old Town" in result.finding
        and "line Amber runs nearly empty" in result.finding
    )
    assert (
        set(result.crowded.line) == {"Red"} and result.with_settings(load_limit=120).crowded.empty
    )
    raw = demo.query(
        "SELECT line, count(*) / 40 AS n FROM rides WHERE isodow(day) < 6 AND day >= '2025-09-01' GROUP BY 1"
    )
    lines = result.lines.set_index("line")
    assert lines.boardings.to_dict() == pytest.approx(dict(records(raw)))
    assert (lines.boardings_per_vehicle_hour * lines.vehicle_hours).tolist() == pytest.approx(
        lines.boardings.tolist()
    )
    assert result.with_settings(lines=["Red"]).lines.iloc[0].equals(result.lines.iloc[0])


def test_barts_bay_is_crossed_on_four_lines(bart):
    result = Loads.of(bart)
    across = result.loads.query("origin == 'WOAK' and destination == 'EMBR'")
    assert across.riders.sum() == pytest.approx(118_369.6, abs=0.1)
    assert sorted(across.vehicles) == [56, 62, 75, 95] and across.riders.min() > 20_000
    assert "No listed line" not in " ".join(result.notes)
    along = Crowding.of(bart).along
    assert along.ons.sum() == pytest.approx(along.offs.sum())
    assert {"MCAR", "MCAR_S", "19TH", "19TH_N"} <= set(along.station[along.ons > 0])


def test_barts_hours_are_an_estimate_that_keeps_the_days_riders(bart_with_hours):
    result = Loads.of(bart_with_hours)
    across = result.loads.query("origin == 'WOAK' and destination == 'EMBR'")
    assert across.riders.sum() == pytest.approx(118_369.6, abs=0.1)
    assert across.groupby("hour").riders.sum().idxmax() == 8
    assert "an estimated" in result.finding and "Hours are an estimate" in result.notes[0]
    assert across[across.hour == 22].line.nunique() == 2
    assert set(result.with_settings(hours=[8]).loads.hour) == {8}


def test_estimated_hours_fit_both_ends():
    truth = np.array([[9.0, 1], [2, 8], [5, 5], [1, 3]])
    origin, destination = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    ends = [
        (end, np.array([truth[end == n].sum(axis=0) for n in (0, 1)]))
        for end in (destination, origin)
    ]
    fitted = (
        hours_estimate.fit(truth.sum(axis=1), truth.sum(axis=0), *ends) * truth.sum(axis=1)[:, None]
    )
    for end, counted in ends:
        assert np.array([fitted[end == n].sum(axis=0) for n in (0, 1)]) == pytest.approx(
            counted, abs=1e-3
        )


def test_an_order_of_stops_is_inferred_along_a_road_and_not_in_a_cloud_or_a_ring():
    random, along = np.random.default_rng(0), np.linspace(0, 9000, 30)
    road = np.column_stack([along, 1500 * np.sin(along / 2500)]) + random.normal(0, 40, (30, 2))
    found = stop_order.along_one_path(road, np.ones(30))
    assert abs(np.sign(np.diff(found)).sum()) == 29
    stray = stop_order.along_one_path(np.vstack([road, (12_000, 9_000)]), np.ones(31))
    assert np.isnan(stray).tolist() == [False] * 30 + [True]
    ring = 3000 * np.column_stack([np.sin(along / 1500), np.cos(along / 1500)])
    assert np.isnan(stop_order.along_one_path(ring, np.ones(30))).all()
    clouds = [random.random((size, 2)) * 8000 for size in random.integers(12, 60, 200)]
    assert (
        sum(not np.isnan(stop_order.along_one_path(xy, np.ones(len(xy)))).all() for xy in clouds)
        <= 4
    )


def test_subes_lines_say_that_their_order_is_inferred_and_carry_only_their_own_riders(workspace):
    dataset = load(workspace, real("taps/sube/martes_trx.csv.gz"))
    result = Loads.of(dataset)
    assert "The order of stops is inferred" in " ".join(result.notes)
    own = (
        dataset.query(
            "SELECT line, count(*) AS n FROM rides WHERE origin <> destination GROUP BY 1"
        )
        .set_index("line")
        .n
    )
    fullest = result.fullest.groupby("line").riders.max()
    assert len(fullest) > 50 and (fullest <= own[fullest.index]).all()


@pytest.mark.parametrize(("feed_name", "table", "stretches"), [
    ("twosides_ends", "twosides_ends_taps", {"AnBn", "BnCn"}),
    ("twosides", "twosides_taps", {"AnBn", "BnCn"}),
    ("loop", "loop_rides", {"AB", "BC", "CD", "DE", "EF"}),
])  # fmt: skip
def test_the_misread_networks_are_loaded_with_the_traffic(workspace, feed_name, table, stretches):
    dataset = load(
        workspace, real(f"cases/standards/{feed_name}.zip"), real(f"cases/standards/{table}.csv")
    )
    found = Loads.of(dataset).fullest
    assert stretches <= set(found.origin + found.destination)
    assert not {"CnBn", "BnAn", "AsBs", "BsCs", "AF"} & set(found.origin + found.destination)
