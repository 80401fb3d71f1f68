"""A scenario equals the same change, made to the files."""

import math

import pandas as pd
import pytest

from ridelens import Crowding, Forecast, Scenario
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.store.boards import Pin
from ridelens.ui import board_views, state
from tests.building.feeds import stop
from tests.service.made_up import Trip, every, feed, rides
from tests.support import load, records

STOPS = [
    stop(id_, north, zone_id=zone)
    for id_, north, zone in zip("ABCD", (0, 900, 1300, 2400), "NNSS", strict=True)
]
RIDES = [
    (480, "A", "D", "X", 90),
    (485, "B", "D", "X", 40),
    (490, "D", "B", "X", 20),
    (495, "B", "C", "X", 10),
    (545, "A", "C", "X", 12),
]


def city(workspace, trips=None, made=RIDES, **rules):
    table = rides(*made)
    table["rider_type"] = ["Pupils" if origin == "B" else "Adults" for origin in table.origin]
    gtfs = feed(workspace, STOPS, trips or every(15, "X", "ABCD", 8, 10, minutes=3))
    return load(workspace, gtfs, table, **({"capacity": 30} | rules))


@pytest.fixture(scope="module")
def town(shelf):
    return city(shelf)


def test_the_vehicles_needed_meet_the_target(town):
    for target in (50, 80, 110):
        result = Scenario.of(
            town, load_limit=target, least_vehicles=2, also_cut=True, hourly_cost=100
        )
        needed = [max(math.ceil(riders / (target / 100 * 30)), 2) for riders in (140, 12)]
        assert records(result.needed[["hour", "runs", "needed", "after"]]) == [
            (8, 4, needed[0], needed[0]),
            (9, 4, needed[1], needed[1]),
        ]
        (line,) = result.lines.itertuples()
        assert line.load_factor_after <= target / 100 and line.crowded_after == 0
        assert line.vehicle_hours_change == pytest.approx((sum(needed) - 8) * 2 * 9 / 60)
        assert line.cost_change == pytest.approx(100 * line.vehicle_hours_change)
    only_more = Scenario.of(town)
    assert only_more.needed.after.tolist() == [6, 4]
    assert "line X needs 6 vehicles in the hour from 08:00, and has 4" in only_more.finding


def test_two_fewer_vehicles_equal_a_timetable_with_two_fewer(workspace, town):
    result = Scenario.of(town, more_vehicles=-2, changed_hours=["8"])
    thinner = [*every(30, "X", "ABCD", 8, 9, minutes=3), *every(15, "X", "ABCD", 9, 10, minutes=3)]
    (line,), (same,) = (
        result.lines.itertuples(),
        Crowding.of(city(workspace, thinner)).lines.itertuples(),
    )
    assert (line.load_factor_after, line.vehicle_hours_after) == pytest.approx(
        (same.peak_load_factor, same.vehicle_hours)
    )
    assert records(
        result.totals[["wait_minutes_before", "wait_minutes_after", "wait_hours_change"]]
    ) == [(7.5, 15, 160 * 7.5 / 60)]
    assert records(result.fare_types[["rider_type", "riders_affected"]]) == [
        ("Adults", 110),
        ("Pupils", 50),
    ]
    assert records(result.districts[["district", "riders_affected"]]) == [("N", 140), ("S", 20)]
    assert "from 117% to 233% full" in result.finding
    assert "leaves 160 boardings with no vehicle" in result.with_settings(more_vehicles=-4).finding


def test_uneven_headways_lengthen_the_wait(workspace):
    trips = [Trip("X", "ABCD", start, minutes=1) for start in (460, 480, 490, 510, 520)]
    result = Scenario.of(city(workspace, trips, RIDES[:1]))
    assert result.totals.wait_minutes_before[0] == pytest.approx((2 * 20**2 + 2 * 10**2) / (2 * 60))


def test_a_closure_equals_its_riders_moved_next_door(workspace, town):
    result = Scenario.of(town, closed_station="stop b", next_door=50)
    moved = [RIDES[0], (485, "C", "D", "X", 20), (490, "D", "C", "X", 10), RIDES[4]]
    same = Crowding.of(city(workspace, made=moved))
    assert result.lines.load_factor_after[0] == pytest.approx(same.lines.peak_load_factor[0])
    after = result.stations.set_index("station").boardings_after.to_dict()
    assert after == same.along.groupby("station").ons.sum().to_dict()
    assert (
        result.finding
        == "Closing Stop B touches 70 rides on 17 Mar 2025: 40 would be lost, and 30 would use Stop C."
    )
    assert result.fare_types.set_index("rider_type").rides_change.to_dict() == {
        "Pupils": -30,
        "Adults": -10,
    }
    assert result.lines.vehicle_hours_change[0] == 0
    with pytest.raises(InputError, match="no station Z"):
        _ = result.with_settings(closed_station="Z").finding


def test_it_says_what_it_lacks(workspace, town, bart):
    for result, cause in (
        (Scenario.of(city(workspace, capacity=0)), "places"),
        (Scenario.of(bart), "needs hours"),
        (Scenario.of(town, weeks_ahead=4), "no forecast"),
        (Scenario.of(town, more_vehicles=1, load_line="Q"), "no line Q"),
    ):
        with pytest.raises(CannotAnswer, match=cause):
            _ = result.finding


def test_demand_grows_as_the_forecast_does(demo):
    now, later = Scenario.of(demo), Scenario.of(demo, weeks_ahead=40)
    days = Forecast.of(demo, days=364).days_ahead.iloc[36 * 7 : 40 * 7]
    growth = (
        days.forecast[pd.DatetimeIndex(days.day).day_of_week < 5].mean()
        / now.totals.boardings_before[0]
    )
    assert (later.needed.riders.sum() / now.needed.riders.sum()) == pytest.approx(growth, rel=1e-3)
    assert abs(growth - 1) > 0.02 and "as is the network's forecast" in later.notes[1]


def test_a_pinned_scenario_keeps_the_slider_of_its_kind(town):
    pin = Pin(exhibit="scenario.vehicles", settings={"more_vehicles": "2"})
    with state.trying({state.WHAT_IF: "-1"}):
        assert board_views.what_if(town, pin).settings["more_vehicles"] == "-1"
