import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.data.errors import Question
from ridelens.data.store.manifest import new_id
from tests.building.written import add
from tests.support import load, records

MONDAY = dt.date(2025, 3, 3)


def at(hour, day=MONDAY):
    return dt.datetime.combine(day, dt.time()) + dt.timedelta(hours=hour)


def count(number, station="A", direction="entries", **more):
    return {"station": station, "direction": direction, "number": number, **more}


def hourly(number, hour, **more):
    return count(number, time=at(hour), minutes=60, **more)


def daily(number, day=MONDAY, **more):
    return count(number, first_day=day, last_day=day, is_mean=False, **more)


def counted(dataset, columns, where="true"):
    return records(dataset.query(f"SELECT {columns} FROM counted WHERE {where} ORDER BY ALL"))


def totals(dataset):
    return {(h.kind, h.grain): h.entries for h in dataset.facts.holdings}


def test_each_row_has_the_grain_that_its_file_gives_and_no_finer(workspace):
    march = {"first_day": dt.date(2025, 3, 1), "last_day": dt.date(2025, 3, 31)}
    dataset = add(
        workspace,
        "x",
        "counts",
        [hourly(1, 8), hourly(2, 25, direction="exits")],
        [daily(3, MONDAY + dt.timedelta(5)), count(4, time=at(22), minutes=240)],
        [count(5, is_mean=False, **march)],
        [count(6.5, is_mean=True, day_type="working", hour=1, **march)],
    )
    columns = "riders, grain, origin, destination, day::TEXT, hour, day_type, last_day::TEXT"
    assert counted(dataset, columns) == [
        (1, "hour", "A", None, "2025-03-03", 8, "Monday", None),
        (2, "hour", None, "A", "2025-03-03", 25, "Monday", None),
        (3, "day", "A", None, "2025-03-08", None, "Saturday", None),
        (4, "day", "A", None, "2025-03-03", None, "Monday", None),
        (5, "period", "A", None, None, None, None, "2025-03-31"),
        (6.5, "typical", "A", None, None, 25, "working", "2025-03-31"),
    ]
    assert dataset.summary == "7 entries, 3 Mar 2025 to 8 Mar 2025"
    assert (dataset.facts.rows_kept, dataset.facts.last_day) == (6, march["last_day"])
    for holding in dataset.facts.holdings:
        assert counted(dataset, "sum(riders)", holding.where) == [
            (holding.entries + holding.exits,)
        ]


cell = st.tuples(
    st.sampled_from("AB"),
    st.sampled_from([8, 30]),
    st.sampled_from([None, "Red", "Blue"]),
    st.sampled_from([None, "Adult", "Child"]),
)


@settings(max_examples=10)
@given(
    st.lists(st.dictionaries(cell, st.integers(1, 9), min_size=1), min_size=2, max_size=3),
    st.sampled_from(["counts", "flows"]),
)
def test_the_newest_file_holds_and_other_lines_and_fare_types_add(workspace, files, kind):
    def is_replaced(old, newer):
        return any(
            all(a is None or b is None or a == b for a, b in zip(old, new, strict=True))
            for file in newer
            for new in file
        )

    def row(station, hour, line, rider_type, number):
        shared = {"line": line, "rider_type": rider_type, "time": at(hour), "minutes": 60}
        if kind == "counts":
            return count(number, station, **shared)
        return {"origin": station, "destination": "C", "riders": number, **shared}

    kept = [
        number
        for place, file in enumerate(files)
        for key, number in file.items()
        if not is_replaced(key, files[place + 1 :])
    ]
    rows = ([row(*key, number) for key, number in file.items()] for file in files)
    (holding,) = add(workspace, new_id(), kind, *rows, options={"overlap": "same"}).facts.holdings
    assert (holding.entries, holding.overlaps) == (sum(kept), sum(map(len, files)) - len(kept))


def test_an_overlap_is_told_with_the_counts_that_differ(workspace):
    files = [hourly(5, 7), hourly(6, 8), hourly(7, 9)], [hourly(6, 8), hourly(9, 9)]
    (holding,) = add(workspace, "x", "counts", *files).facts.holdings
    assert holding.overlap_note == (
        "Files overlap in 2 hourly counts, which count once; in 1 they differ, and the newest holds."
    )


def test_two_tables_of_one_load_that_disagree_are_asked_about(workspace):
    first, second, rounded = ([hourly(n, hour) for hour in range(6, 12)] for n in (10, 20, 10.2))
    with pytest.raises(Question, match=r"different numbers .* in 6 cases"):
        add(workspace, "x", "counts", first, second)
    for answer, entries in (("same", 120), ("different", 180)):
        dataset = add(workspace, answer, "counts", first, second, options={"overlap": answer})
        assert totals(dataset) == {("counts", "hour"): entries}
    assert add(workspace, "x", "counts", rounded, first).facts.holdings[0].differing == 0
    assert totals(add(workspace, "x", "counts", second)) == {("counts", "hour"): 120}


def test_a_trip_under_another_id_counts_once_but_not_one_that_meets_it_by_chance(workspace):
    def trip(name, stations):
        times = (at(8) + dt.timedelta(minutes=minute) for minute in range(3))
        calls = zip(stations, times, strict=True)
        return [{"trip": name, "station": s, "time": time, "entries": 1} for s, time in calls]

    files = trip("1", "ABC"), trip("other id", "ABC"), trip("2", "XBY")
    assert totals(add(workspace, "x", "visits", *files)) == {("visits", "hour"): 6}


def test_parts_of_a_day_add_and_its_total_replaces_them(workspace):
    morning, evening = ([count(10, time=at(hour), minutes=180)] for hour in (7, 16))
    assert totals(add(workspace, "x", "counts", morning, evening)) == {("counts", "day"): 20}
    assert totals(add(workspace, "x", "counts", [daily(50)])) == {("counts", "day"): 50}


def test_a_running_counter_is_bridged_across_files(workspace):
    def readings(meter, *hours):
        return [count(1000 + 10 * hour, meter=meter, time=at(hour)) for hour in hours]

    files = readings("1", 4, 8, 12), readings("1", 16, 20), readings("2", 5, 9, 10)
    dataset = add(workspace, "x", "counts", *files)
    assert totals(dataset) == {("counts", "day"): 160 + 50}
    assert counted(dataset, "min(middle_hour), max(middle_hour), max(hour)") == [(6, 18, None)]


def test_one_missed_reading_leaves_an_hourly_counter_whole(workspace):
    rows = [count(hour, meter="1", time=at(hour)) for hour in range(100) if hour != 30]
    dataset = add(workspace, "x", "counts", rows)
    assert totals(dataset) == {("counts", "hour"): 99}
    assert counted(dataset, "riders", "hour IS NULL") == [(2,)]


def test_daily_and_hourly_counts_both_stay(workspace):
    days = [daily(100, MONDAY - dt.timedelta(1)), daily(200)]
    dataset = add(workspace, "x", "counts", days, [hourly(20, 8), hourly(30, 32)])
    assert totals(dataset) == {("counts", "day"): 300, ("counts", "hour"): 50}


def test_totals_of_lines_are_not_added_to_those_of_stations(workspace):
    dataset = add(workspace, "x", "counts", [daily(70)], [daily(90, station=None, line="Red")])
    assert [(h.has_stations, h.entries) for h in dataset.facts.holdings] == [
        (False, 90),
        (True, 70),
    ]


def test_visits_count_once_and_a_loop_may_call_twice(workspace):
    def visit(minute, station, entries):
        time = at(25) + dt.timedelta(minutes=minute)
        return {"trip": "t", "station": station, "time": time, "entries": entries, "exits": 1}

    first = [visit(0, "A", 5), visit(20, "B", 2)]
    dataset = add(workspace, "x", "visits", first, [visit(20, "B", 3), visit(40, "A", 0)])
    assert records(
        dataset.query("SELECT station, entries, hour, day_type FROM visits ORDER BY time")
    ) == [("A", 5, 25, "Monday"), ("B", 3, 25, "Monday"), ("A", 0, 25, "Monday")]
    (holding,) = dataset.facts.holdings
    assert (holding.entries, holding.exits, holding.overlaps, holding.differing) == (8, 3, 1, 1)


def test_stations_take_their_riders_from_one_source(workspace):
    query = "SELECT station, boardings, alightings, used FROM stations ORDER BY 1"
    add(workspace, "x", "counts", [daily(7), daily(1, station="C")])
    dataset = add(workspace, "x", "flows", [{"origin": "A", "destination": "B", "riders": 9.5}])
    assert records(dataset.query(query)) == [
        ("A", 9.5, 0, True),
        ("B", 0, 9.5, True),
        ("C", 0, 0, True),
    ]
    dataset = load(workspace, "start,origin,destination\n2025-03-03 08:00,B,A", name="x")
    assert records(dataset.query(query))[:2] == [("A", 0, 1, True), ("B", 1, 0, True)]


@pytest.mark.parametrize(("riders", "total"), [([40_000, 12.5], 40_012.5), ([0.1, 2.9], 3)])
def test_a_weight_stays_on_its_row(workspace, riders, total):
    rows = [{"start": at(8), "origin": "A", "riders": n, "fare": 2} for n in [*riders, -1]]
    dataset = add(workspace, "x", "rides", rows)
    facts = dataset.facts
    assert (facts.rides, type(facts.rides), facts.with_fare) == (total, type(total), total)
    assert (facts.weighted, facts.set_aside) == (True, {"negative number of riders": 1})
    assert sorted(dataset.query("FROM rides").riders) == sorted(riders)


def test_a_ride_of_two_taps_costs_what_both_do(workspace):
    taps = [
        {"card": card, "start": at(hour), "origin": "A", "action": action, "fare": fare}
        for card, fares in (("1", (1.5, 2)), ("2", (None, 2)), ("3", (None, None)))
        for hour, action, fare in zip((8, 9), ("entry", "exit"), fares, strict=True)
    ]
    dataset = add(workspace, "x", "taps", taps)
    assert records(dataset.query("SELECT fare FROM rides ORDER BY card")) == [(3.5,), (2,), (None,)]
    assert (dataset.facts.with_fare, dataset.facts.weighted) == (2, False)
