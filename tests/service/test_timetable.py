"""What runs on a date."""

import datetime as dt
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens import Service
from ridelens.analytics.model.service import shapes, typed
from ridelens.data import loading
from ridelens.data.errors import CannotAnswer, InputError, StoreError
from ridelens.data.reading.gtfs_timetable import complete
from tests.building.feeds import feed as undated_feed
from tests.building.feeds import in_a_row, stop
from tests.service.made_up import Trip, every, feed, service, tables
from tests.support import load, real, records

STOPS = in_a_row("ABCDE")
LIST = pd.DataFrame(STOPS).assign(line="X", position=range(5))


def on(dataset, day):
    return Service.of(dataset, service_date=day)


def trips_on(dataset, day):
    return on(dataset, day).lines.trips.sum()


trips = st.builds(
    Trip,
    st.sampled_from("XY"),
    st.sampled_from(["ABCDE", "ABC", "EDCBA", "ABCA", "BDE"]),
    st.integers(200, 1700),
    st.integers(0, 1),
    st.sampled_from(["week", "end", "extra"]),
    st.integers(1, 25),
)


@settings(max_examples=6)
@given(
    st.lists(trips, max_size=12),
    st.sets(st.tuples(st.sampled_from(["week", "extra"]), st.integers(10, 16))),
)
def test_trips_hours_and_departures_equal_their_definition(workspace, made, exceptions):
    made = [*every(30, "X", "ABC"), *every(60, "X", "ABC", service="end"), *made]
    changes = [
        {"service_id": name, "date": f"202503{day}", "exception_type": 1 if name == "extra" else 2}
        for name, day in exceptions
    ]
    dataset = load(workspace, feed(workspace, STOPS, made, calendar_dates=changes))
    for day in (12, 15):
        usual = "week" if dt.date(2025, 3, day).weekday() < 5 else "end"
        services = ({usual} - {"week"} if ("week", day) in exceptions else {usual}) | {
            name for name, own in exceptions if (name, own) == ("extra", day)
        }
        running, result = [t for t in made if t.service in services], on(dataset, f"2025-03-{day}")
        counts, hours, leaving = Counter(), Counter(), Counter()
        for t in running:
            counts[t.line, t.direction] += 1
            hours[t.line, t.direction] += (len(t.stops) - 1) * t.minutes / 60
            leaving.update(
                (id_, t.line, t.direction, t.second(at) // 3600)
                for at, id_ in enumerate(t.stops[:-1])
            )
        lines = result.lines.set_index(["line", "direction"])
        assert lines.trips.to_dict() == counts
        assert lines.vehicle_hours.to_dict() == pytest.approx(dict(hours))
        assert {row[:4]: row[4] for row in records(result.departures)} == leaving
        assert result.hours.vehicle_hours.sum() == pytest.approx(hours.total())
        assert result.hours.trips.sum() == result.patterns.trips.sum() == len(running)
        out = [
            sum(t.second(0) <= round(3600 * at) < t.second(len(t.stops) - 1) for t in running)
            for at in result.fleet.hour
        ]
        assert result.fleet.vehicles.tolist() == out


def test_frequencies_are_spelled_out_and_run_past_midnight(workspace):
    repeats = [
        {"trip_id": "t0", "start_time": "7:00:00", "end_time": "8:00:00", "headway_secs": 600},
        {
            "trip_id": "t0",
            "start_time": "23:30:00",
            "end_time": "24:31:00",
            "headway_secs": "1,800",
        },
    ]
    result = on(
        load(workspace, feed(workspace, STOPS, [Trip("X", "ABC", 0)], frequencies=repeats)),
        "2025-03-17",
    )
    assert records(
        result.lines[["trips", "vehicle_hours", "first_departure", "last_departure"]]
    ) == [(9, 3, "07:00", "24:30")]
    assert records(result.headways[["hour", "departures", "headway_minutes"]]) == [
        (7, 6, 10),
        (23, 1, None),
        (24, 2, 30),
    ]


def test_a_wait_is_longer_where_headways_are_uneven(workspace):
    made = [Trip("X", "AB", minute) for minute in (470, 480, 485, 510)]
    headways = on(load(workspace, feed(workspace, STOPS, made)), "2025-03-17").headways.iloc[-1]
    assert headways.headway_minutes == pytest.approx(40 / 3)
    assert headways.wait_minutes == pytest.approx((10**2 + 5**2 + 25**2) / (2 * 40))


def test_short_workings_branches_and_directions_that_the_feed_does_not_number(workspace):
    stops = [*STOPS, stop("F", 1200, 900)]
    made = [
        Trip("X", way, 480 + n, None)
        for n, way in enumerate(["ABCDE"] * 3 + ["BCD", "ABCF", "EDCBA", "FCB"])
    ]
    patterns = on(load(workspace, feed(workspace, stops, made)), "2025-03-17").patterns
    assert set(records(patterns[["direction", "origin", "destination", "kind"]])) == {
        (0, "A", "E", "main"), (0, "B", "D", "short working"), (0, "A", "F", "branch"),
        (1, "E", "A", "main"), (1, "F", "B", "branch"),
    }  # fmt: skip


def test_missing_times_are_spaced_and_a_clock_that_starts_again_goes_on():
    written = {
        1: [100, None, None, 400],
        2: [86_000, 200],
        3: [None, 50],
        4: [10, -1, 30],
        5: [60, 50, 70],
        6: [5],
    }
    rows = [(trip, at, time, time) for trip, own in written.items() for at, time in enumerate(own)]
    times = complete(pd.DataFrame(rows, columns=["timing", "position", "arrival", "departure"]))
    assert times.groupby("timing").departure.agg(list).to_dict() == {
        1: [100, 200, 300, 400],
        2: [86_000, 86_600],
        5: [60, 60, 70],
    }


def test_trips_that_cannot_be_read_are_named_and_the_rest_count(workspace):
    made = [Trip("X", "AB", 480), Trip("X", "AB", 490), Trip("X", "AB", 500, service="unknown")]
    times = tables(STOPS, made)["stop_times"]
    times[0]["departure_time"] = "8:00:00 PM"
    dataset = load(workspace, feed(workspace, STOPS, made, stop_times=times))
    assert trips_on(dataset, "2025-03-17") == 1
    notes = " ".join(dataset.manifest.sources[0].notes)
    assert (
        "1 of 3 trips: their service is in neither calendar" in notes
        and "1 of 3 trips: their times" in notes
    )


def test_a_feed_that_repeats_without_end_is_refused(workspace):
    repeats = [
        {"trip_id": f"t{n}", "start_time": "0:00:00", "end_time": "999:00:00", "headway_secs": 1}
        for n in range(4)
    ]
    with pytest.raises(InputError, match="The limit is 50,000,000"):
        load(workspace, feed(workspace, STOPS, [Trip("X", "ABCDE", 0)] * 4, frequencies=repeats))


def test_a_feed_stands_in_by_the_type_of_day_and_says_so(workspace):
    made = [
        *every(30, "X", "AB"),
        *every(60, "X", "AB", service="end"),
        Trip("X", "AB", 100, service="stray"),
    ]
    calendar = [
        service("week"),
        service("end", "0000011"),
        service("stray", "1111111", last="20991231"),
    ]
    strike = [{"service_id": "week", "date": "20250428", "exception_type": 2}]
    dataset = load(
        workspace,
        feed(workspace, STOPS, made, calendar=calendar, calendar_dates=strike),
        country="DE",
    )
    days = {"2025-04-28": 1, "2026-01-05": 17, "2026-01-10": 9, "2026-01-01": 9, "2020-06-02": 17}
    assert {day: trips_on(dataset, day) for day in days} == days
    assert "does not cover 5 Jan 2026" in on(dataset, "2026-01-05").notes[0]
    assert "does not cover" not in " ".join(on(dataset, "2025-03-17").notes)


def test_each_version_of_a_feed_holds_for_its_own_dates(workspace):
    spring = feed(workspace, STOPS, every(30, "X", "ABC"), "spring.zip")
    summer = feed(
        workspace,
        STOPS,
        every(20, "X", "ABCD"),
        "summer.zip",
        calendar=[service("week", first="20250415", last="20250831")],
    )
    dataset = load(workspace, summer, spring)
    assert [trips_on(dataset, day) for day in ("2025-03-17", "2025-04-22", "2025-10-06")] == [
        16,
        24,
        24,
    ]
    assert set(on(dataset, "2025-03-17").lines.towards) == {"A", "C"}


def test_kilometres_follow_the_shape_even_round_a_loop(workspace):
    corners = [stop("A"), stop("B", 1000), stop("bend", 1000, 1000), stop("C", 0, 1000), stop("A")]
    points = [
        {
            "shape_id": "s",
            "shape_pt_lat": p["stop_lat"],
            "shape_pt_lon": p["stop_lon"],
            "shape_pt_sequence": n,
        }
        for n, p in enumerate(corners)
    ]
    made = [Trip("O", "ABCA", 480), Trip("back", "CB", 480)]
    shaped = [row | {"shape_id": "s"} for row in tables(corners[:4], made)["trips"]]
    dataset = load(workspace, feed(workspace, corners[:4], made, shapes=points[::-1]))
    assert on(dataset, "2025-03-17").lines.vehicle_km.tolist() == pytest.approx(
        [2 + 2**0.5, 2**0.5], rel=0.01
    )
    dataset = load(workspace, feed(workspace, corners[:4], made, shapes=points[::-1], trips=shaped))
    assert on(dataset, "2025-03-17").lines.vehicle_km.tolist() == pytest.approx(
        [4, 2**0.5], rel=0.01
    )
    assert list(shapes.paths(dataset)) == [("B", "C")]


def test_typed_headways_and_run_times(workspace):
    rules = {"headways": "*=30@6-9,x=7@7@working,Z=5", "run_minutes": "X=20"}
    dataset = load(workspace, LIST, **rules)
    monday, sunday = on(dataset, "2025-03-17"), on(dataset, "2025-03-16")
    assert monday.lines.trips.tolist() == pytest.approx([6 + 60 / 7] * 2)
    assert monday.lines.vehicle_hours.tolist() == pytest.approx([(6 + 60 / 7) / 3] * 2)
    assert monday.headways.headway_minutes.tolist() == pytest.approx([30, 7, 30, 30] * 2)
    assert sunday.lines.trips.tolist() == [8, 8]
    assert "The headways given for Z are not used: there is no such line." in monday.notes
    untimed = on(load(workspace, LIST, headways="X=10"), "2025-03-17")
    assert untimed.lines.vehicle_hours.isna().all() and "vehicle-hour" not in untimed.finding


@pytest.mark.parametrize(
    "rule",
    [
        {"headways": "X"},
        {"headways": "X=0"},
        {"headways": "X=5@40"},
        {"headways": "X=5@7@often"},
        {"line_capacity": "X=many"},
        {"capacity": "99999"},
    ],
)
def test_what_is_typed_is_checked(workspace, rule):
    with pytest.raises(InputError, match="must"):
        load(workspace, LIST, **rule)


def test_places_come_from_what_is_typed_then_a_table_then_the_rule(workspace):
    made = [Trip(line, "AB", 480) for line in "XYZ"]
    dataset = load(
        workspace,
        feed(workspace, STOPS, made),
        "Route,Capacity\nx,100\nrY,120\nTotal,9000",
        capacity=50,
        line_capacity="X=70",
    )
    assert typed.places(dataset)[list("XYZ")].tolist() == [70, 120, 50]
    for table, cause in (
        ("line,capacity\nX,80\nX,90", "several numbers"),
        ("line,capacity\nX,80\nY,0", "row 3"),
    ):
        with pytest.raises(InputError, match=cause):
            load(workspace, table)
    docks = load(workspace, "station,line,lat,lon,capacity\nA,X,48.1,11.5,20\nB,X,48.2,11.5,30")
    assert docks.manifest.sources[0].kind == "stations"


def test_without_a_calendar_it_says_what_to_load(workspace):
    with pytest.raises(CannotAnswer, match="GTFS feed with its calendar"):
        Service.of(load(workspace, undated_feed(workspace, STOPS, [("X", "ABC")])))


def test_a_lost_timetable_is_named_and_mended_by_loading_the_feed_again(workspace):
    path = feed(workspace, STOPS, every(30, "X", "AB"))
    dataset = load(workspace, path, name="city")
    dataset.parts("stations", "stop_times")[0].unlink()
    with pytest.raises(StoreError, match=r"load gtfs\.zip into this dataset again"):
        trips_on(dataset, "2025-03-17")
    assert trips_on(load(workspace, path, name="city"), "2025-03-17") == 16
    assert trips_on(loading.repair(workspace, "city"), "2025-03-17") == 16


def test_barts_wednesday(bart):
    result = on(bart, "2018-10-17")
    assert (result.lines.trips.sum(), round(result.lines.vehicle_hours.sum(), 2)) == (1113, 942.95)
    leaving = (
        result.departures.query("station == 'EMBR' and hour == 17")
        .groupby("line")
        .departures.agg(list)
    )
    assert sorted(leaving) == [[4, 4], [4, 4], [4, 4], [8, 10]]
    assert trips_on(bart, "2018-11-22") == trips_on(bart, "2018-10-21") == 612


@pytest.mark.parametrize(
    ("path", "days"),
    [
        ("network/bart/bart_gtfs.zip", ["20181020"]),
        ("taps/gtfs-cairns/cairns_gtfs.zip", ["20140606", "20140609"]),
    ],
)
def test_real_feeds_agree_with_gtfs_kit(workspace, path, days):
    import gtfs_kit

    peer, dataset = gtfs_kit.read_feed(real(path), dist_units="km"), load(workspace, real(path))
    stats = peer.compute_trip_stats(compute_dist_from_shapes=True)
    for day in days:
        result, running = on(dataset, pd.Timestamp(day).date()), peer.get_trips(day)
        theirs = stats[stats.trip_id.isin(running.trip_id)]
        assert sorted(result.lines.trips) == sorted(
            theirs.groupby(["route_id", "direction_id"]).size()
        )
        assert result.lines.vehicle_hours.sum() == pytest.approx(theirs.duration.sum())
        assert result.lines.vehicle_km.sum() == pytest.approx(theirs.distance.sum(), rel=0.02)
        calls = peer.get_stop_times(day).sort_values("stop_sequence")
        onward = calls.groupby("trip_id").stop_id.shift(-1).fillna(calls.stop_id)
        leaving = calls.stop_id[calls.stop_id != onward].value_counts()
        ours = result.departures.groupby("station").departures.sum()
        assert np.abs(ours.sub(leaving, fill_value=0)).sum() == 0
