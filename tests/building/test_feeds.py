"""Which stop and which line a file means, by the rules of GTFS."""

import pandas as pd
import pytest

from ridelens.analytics.model import routing
from ridelens.data import sql
from ridelens.data.reading.files import stage_files
from tests.building import written
from tests.building.feeds import feed, files, in_a_row, rides, stop, zipped
from tests.support import load, records, rides_of, write


def named(dataset):
    return records(
        dataset.query("""
            SELECT a.name, b.name, line FROM rides
            JOIN stations a ON a.station = origin JOIN stations b ON b.station = destination
            ORDER BY start""")
    )


def paths(dataset):
    return records(
        dataset.query("""
            SELECT line, string_agg(name, ', ' ORDER BY position) FROM stops JOIN stations USING (station)
            GROUP BY line, course ORDER BY ALL""")
    )


@pytest.fixture
def coded(workspace):
    """Most codes are other stops' ids."""
    names = {"1": ("Airport", "3"), "2": ("Bridge", "4"), "3": ("Centre", "1"), "4": ("Docks", "9")}
    stops = [stop(n, 500 * int(n), stop_name=a, stop_code=b) for n, (a, b) in names.items()]
    return feed(workspace, stops, [("X", "12"), ("Y", "34")])


@pytest.mark.parametrize(
    ("heading", "ride", "expected"),
    [
        ("stop_code", ("3", "4"), ("Airport", "Bridge")),
        ("stop_id", ("3", "4"), ("Centre", "Docks")),
        ("stop", ("3", "4"), ("Centre", "Docks")),
        ("stop", ("1", "9"), ("Centre", "Docks")),
        ("stop", ("3", "4", "X"), ("Airport", "Bridge")),
        ("stop_code", ("1", "2"), ("Airport", "Bridge")),
    ],
    ids=["named code", "named id", "no sign", "more match", "on their line", "misnamed"],
)
def test_stops_are_ids_or_codes_for_a_whole_file(workspace, coded, heading, ride, expected):
    table = rides(ride, columns=(f"origin_{heading}", f"destination_{heading}", "line"))
    assert named(load(workspace, coded, table))[0][:2] == expected


def test_each_file_is_judged_by_itself(workspace, coded):
    by_code = rides(("3", "4"), columns=("origin_stop_code", "destination_stop_code"))
    by_id = rides(("3", "4")).assign(start="2025-03-18 08:00:01")
    assert [ride[0] for ride in named(load(workspace, coded, by_code, by_id))] == [
        "Airport",
        "Centre",
    ]


def test_an_unknown_code_is_not_taken_for_an_id(workspace, coded):
    table = rides(("3", "9"), ("1", "2"), columns=("origin_stop_code", "destination_stop_code"))
    assert named(load(workspace, coded, table))[1][:2] == ("Centre", "2 (code)")


def test_entrances_and_boarding_areas_are_their_station(workspace):
    stops = [
        stop("P", location_type=1),
        stop("P1", parent_station="P"),
        stop("front", location_type=4, parent_station="P1"),
        stop("Q", 900, location_type=1),
        stop("Q1", 900, parent_station="Q", stop_code="77"),
        stop("gate", 950, location_type=2, parent_station="Q"),
    ]
    table = rides(("front", "gate"), ("77", "P1"))
    dataset = load(workspace, feed(workspace, stops, [("X", ["P1", "Q1"])]), table)
    assert rides_of(dataset, "origin, destination") == [("P", "Q"), ("Q", "P")]
    assert dataset.manifest.sources[0].account == (
        "A GTFS feed of 2 stations on 1 line, all with coordinates."
    )


def test_lines_are_named_as_riders_know_them(workspace):
    columns = ["route_id", "route_short_name", "route_long_name", "route_type"]
    routes = [
        ("8f", None, "Red Line", 1),
        ("10-a", "10", "Out", 3),
        ("10-b", "10", "Back", 3),
        ("t1", "1", "Tram", 0),
        ("b1", "1", "Bus", 3),
        ("07", None, None, 3),
    ]
    runs = [(route[0], "AB") for route in routes]
    gtfs = feed(
        workspace, in_a_row("AB"), runs, [dict(zip(columns, r, strict=True)) for r in routes]
    )
    written = ["8f", "red line", "Red Line", "10-a", "10-b", "10", "t1", "b1", "7"]
    dataset = load(workspace, gtfs, rides(*(("A", "B", line) for line in written)))
    assert [ride[2] for ride in named(dataset)] == [
        *["Red Line"] * 3, *["10"] * 3, "1 (Tram)", "1 (Bus)", "07"
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("heading", "rows", "expected"),
    [
        ("route", [("A", "B", "1"), ("C", "D", "2")], ["2", "10"]),
        ("route", [("A", "B", "2"), ("C", "D", "10")], ["2", "10"]),
        ("route", [("C", "D", "2")], ["10"]),
        ("route", [("A", "B", "2")], ["2"]),
        ("route_id", [("Q", "R", "2")], ["10"]),
        ("route_short_name", [("Q", "R", "2")], ["2"]),
    ],
)
def test_a_route_id_is_not_another_routes_name(workspace, heading, rows, expected):
    routes = [
        {"route_id": "1", "route_short_name": "2"},
        {"route_id": "2", "route_short_name": "10"},
    ]
    gtfs = feed(workspace, in_a_row("ABCD"), [("1", "AB"), ("2", "CD")], routes)
    table = rides(*rows, columns=("origin", "destination", heading))
    dataset = load(workspace, gtfs, table, columns={"line": heading})
    assert [ride[2] for ride in named(dataset)] == expected


METRO = files(in_a_row("123", name="Metro"), [("U", "123"), ("5", "12")], agency="Rail")
BUS = files(in_a_row("123", 5000, "Bus"), [("B", "123"), ("5", "23")], agency="Road")


@pytest.mark.parametrize("order", [(METRO, BUS), (BUS, METRO)])
def test_each_feed_keeps_its_stops_and_a_rides_line_tells_the_feed(workspace, order):
    table = rides(
        ("1", "3", "U"), ("2", "3", "U"), ("3", "1", "U"), ("1", "3", "B"), ("3", "2", "5")
    )
    dataset = load(workspace, *(zipped(workspace, each) for each in order), table)
    assert named(dataset) == [
        ("Metro 1", "Metro 3", "U"),
        ("Metro 2", "Metro 3", "U"),
        ("Metro 3", "Metro 1", "U"),
        ("Bus 1", "Bus 3", "B"),
        ("Bus 3", "Bus 2", "5 (Road)"),
    ]
    assert rides_of(dataset, "origin")[0] == ("1",)
    assert dict(paths(dataset))["5"] == "Metro 1, Metro 2"


def test_stops_that_two_feeds_fit_alike_are_left_unlisted(workspace):
    both = {
        f"{n}/{name}": text for n, each in enumerate((METRO, BUS)) for name, text in each.items()
    }
    dataset = load(workspace, zipped(workspace, both), rides(("1", "3")))
    assert records(dataset.query("SELECT station, lat FROM stations WHERE NOT listed")) == [
        ("1", None),
        ("3", None),
    ]
    assert len(paths(dataset)) == 4


def test_feeds_share_a_stop_that_they_agree_on(workspace):
    feeds = (feed(workspace, in_a_row("AB"), [(line, "AB")]) for line in "XY")
    dataset = load(workspace, *feeds, rides(("A", "B")))
    assert dataset.query("FROM stations").station.tolist() == ["A", "B"]
    assert len(paths(dataset)) == 2


@pytest.mark.parametrize("newest_last", [True, False])
def test_a_newer_version_replaces_a_feed_but_old_rides_keep_their_names(workspace, newest_last):
    def version(stops, runs, day):
        routes = [{"route_id": id_, "route_short_name": id_[0]} for id_, _ in runs]
        return feed(workspace, stops, runs, routes, feed_info=[{"feed_start_date": day}])

    old = version(in_a_row("ABCD"), [("X-1", "ABC"), ("Y-1", "CD")], "20240101")
    new = version([*in_a_row("A"), stop("B", 700, stop_name="Moved")], [("X-2", "AB")], "20250101")
    dataset = load(
        workspace, *((old, new) if newest_last else (new, old)), rides(("B", "C", "X-1"))
    )
    assert paths(dataset) == [("X", "Stop A, Moved")]
    assert named(dataset) == [("Moved", "Stop C", "X")]
    assert dataset.query("FROM stations").station.tolist() == ["A", "B", "C"]


@pytest.mark.parametrize(("station", "code"), [("stop_id", "short"), ("short", "stop_id")])
def test_a_lists_second_id_leads_to_the_feeds_stop(workspace, station, code):
    dataset = load(workspace, feed(workspace, in_a_row("AB"), [("X", "AB")]), rides(("01", "02")))
    listed = pd.DataFrame({"short": ["01", "02"], "stop_id": ["A", "B"]})
    roles = {"station": station, "code": code}
    dataset = load(workspace, listed, kind="stations", name=dataset.name, columns=roles)
    assert rides_of(dataset, "origin, destination") == [("A", "B")]


def test_a_feed_unzipped_is_read_whole_and_other_files_beside_it_too(workspace):
    path = write(workspace, rides(("1", "3")), "rides.txt")
    for name, text in METRO.items():
        path.with_name(name).write_text(text)
    for given in ([path.parent], sorted(path.parent.iterdir())):
        assert named(load(workspace, *given)) == [("Metro 1", "Metro 3", None)]


def test_counts_in_a_feed_get_their_route_and_scheduled_time(workspace, tmp_path):
    counted = [
        {"trip_id": trip, "stop_id": "A", "stop_sequence": n, "boardings": 4}
        for trip, n in (("t0", 1), ("t0", 3), ("lost", 1))
    ]
    gtfs = feed(workspace, in_a_row("AB"), [("X", "ABA")], board_alight=counted)
    _, counts = stage_files([gtfs], tmp_path)
    cells = ", ".join(map(counts.cell, ("boardings", "route_id", "departure_time")))
    with sql.connect() as con:
        assert con.sql(f"SELECT {cells} FROM {counts.source} ORDER BY row").fetchall() == [
            ("4", "X", "08:01:00"),
            ("4", "X", "08:03:00"),
            ("4", None, None),
        ]
    assert "direction_id" not in counts.header


def test_counts_flows_and_visits_meet_a_feed_as_rides_do(workspace, coded):
    name, day = load(workspace, coded).name, {"first_day": "2025-03-17", "last_day": "2025-03-17"}
    count = {"station": "9", "line": "y", "direction": "entries", "number": 5, **day}
    written.add(workspace, name, "counts", [count])
    written.add(workspace, name, "flows", [{"origin": "1", "destination": "9", "riders": 6, **day}])
    visit = {"trip": "t", "station": "9", "time": "2025-03-17 08:00", "entries": 7}
    dataset = written.add(workspace, name, "visits", [visit])
    counted = dataset.query(
        "SELECT origin, destination FROM counted WHERE NOT is_exit ORDER BY riders"
    )
    assert records(counted) == [("4", None), ("3", "4"), ("4", None)]
    assert dataset.query("FROM stops WHERE station = '4'").line.tolist() == ["y"]
    assert len(routing.legs(dataset)) == 1


def test_stops_that_share_a_name_keep_it(workspace):
    stops = [stop(id_, 20 * at, stop_name="Mill") for at, id_ in enumerate(["north", "south"])]
    dataset = load(
        workspace, feed(workspace, [*stops, stop("end", 900)], [("X", ["north", "end"])])
    )
    assert dataset.query("FROM stations")["name"].tolist() == ["Stop end", "Mill", "Mill"]
