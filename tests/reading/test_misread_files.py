"""The small files of the public data's `cases`, each in a layout that agencies really have."""

import pytest

from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.overview.analysis import Overview
from ridelens.data.errors import Question
from tests.support import load, real, records, rides_of


def case(workspace, *names, **settings):
    folders = [real("cases") / folder for folder in ("files", "standards", "repeats")]
    paths = [next(path for folder in folders for path in folder.glob(name)) for name in names]
    return load(workspace, *paths, **settings)


RIDES = {
    "01-*": 4400, "02-*": 36, "03-*": 600, "04-*": 300, "08-*": 1248, "11-*": 24, "12-*": 10724,
    "13-*": 184, "14-*": 2, "15-*": 4, "17-*": 2898, "18-*": 2760, "25-*": 4, "26-*": 27, "31-*": 2,
    "32-*": 7, "33-*": 600, "34-*": 4, "37-*": 43643.5, "tides_busonly*": 10, "tides_notoken*": 10,
    "tides_void*": 10, "tides_vehicle*": 30, "passenger_events*": 252, "stop_visits*": 360,
    "x_time*": 30, "x_merged.*": 30, "x1904*": 30, "p_uuid*": 240, "p_hive": 480,
}  # fmt: skip


@pytest.mark.parametrize("name", RIDES)
def test_riders_with_no_question(workspace, name):
    assert Overview.of(case(workspace, name)).totals.rides[0] == RIDES[name]


def test_day_types_are_kept_apart(workspace):
    dataset = case(workspace, "05-*")
    days = [Overview.of(dataset, day_types=[day]).totals.rides[0] for day in ("working", "weekend")]
    assert days == [400, 80]


@pytest.mark.parametrize(
    ("name", "option"),
    [("06-*", "origin"), ("22-*", "kind"), ("tides_utc_new*", "timezone"), ("p_utc*", "timezone")],
)
def test_what_is_asked(workspace, name, option):
    with pytest.raises(Question) as raised:
        case(workspace, name)
    assert raised.value.option == option


def test_clocks_and_calendars(workspace):
    new_york = case(workspace, "tides_utc_new*", timezone="America/New_York")
    assert Overview.of(new_york).hours.nlargest(1, "rides").hour.item() == 8
    chicago = case(workspace, "tides_utc_chi*", timezone="America/Chicago")
    assert Overview.of(chicago).days.rides.tolist() == [1000]
    changing = case(workspace, "28-*", timezone="America/New_York")
    assert rides_of(changing, "seconds") == [(600,), (1200,), (1200,)]
    israel = case(workspace, "days_israel*", country="IL")
    assert Overview.of(israel).totals.per_working_day[0] == 100


@pytest.mark.parametrize(
    "names", [("march.csv", "march-mended.csv"), ("march-mended.csv", "march-from-excel.csv")]
)
def test_the_same_rides_twice(workspace, names):
    for name in names:
        dataset = case(workspace, name, name="march")
    assert (dataset.facts.rides, dataset.query('SELECT count("end") AS n FROM rides').n[0]) == (
        40,
        40,
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("20-*", ["Alder", "Birch"]),
        ("21-*", ["501", "502", "503"]),
        ("36-*", ["ALD", "BIR"]),
        ("tides_na*", ["A", "C"]),
    ],
)
def test_stations(workspace, name, expected):
    assert sorted(case(workspace, name).query("SELECT name FROM stations").name) == expected


@pytest.mark.parametrize(
    ("feed", "rides", "stretches"),
    [
        ("twosides_ends.zip", "twosides_ends_taps.csv", {("An", "Bn"), ("Bn", "Cn"), ("Cs", "Bs"), ("Bs", "As")}),
        ("twosides.zip", "twosides_taps.csv", {("An", "Bn"), ("Bn", "Cn"), ("Cs", "Bs"), ("Bs", "As")}),
        ("loop.zip", "loop_rides.csv", set(zip("ABCDE", "BCDEF", strict=True))),
    ],
)  # fmt: skip
def test_riders_go_the_way_that_vehicles_run(workspace, feed, rides, stretches):
    fullest = Loads.of(case(workspace, feed, rides)).fullest
    assert set(records(fullest[["origin", "destination"]])) == stretches
