"""A city that rests on Friday and Saturday is one that rests on Saturday and Sunday, a day earlier."""

import datetime as dt

import pandas as pd
import pytest

from ridelens import Forecast, Patterns, Profiles, Regularity, Segments
from ridelens.analytics.model.counts.week import day_types
from ridelens.data.demo.generate import make_demo
from tests.support import load, records

MONDAY = pd.Timestamp("2025-01-06")
"""Israel has no holiday in the weeks that follow."""
QUICK = {"clusters": 3, "starts": 5}


@pytest.fixture(scope="module")
def cities(shelf):
    made = make_demo(shelf, "week", rides=12_000, seed=3)[0]
    first = pd.Timestamp(made.facts.first_ride_day)
    assert first.day_name() == "Monday"
    rides = made.query(f"""SELECT card, start, "end", origin, destination, rider_type FROM rides
                           WHERE day < DATE '{first.date()}' + 35 ORDER BY ALL""")

    def starting(day, **rules):
        shift = day - first
        return load(shelf, rides.assign(start=rides.start + shift, end=rides.end + shift), **rules)

    return starting(MONDAY - pd.Timedelta(days=1), country="IL"), starting(MONDAY)


@pytest.mark.parametrize(
    ("analysis", "settings", "tables"),
    [
        (Regularity, {}, ("summary", "hours")),
        (Segments, {"clusters": 4}, ("segments", "differences")),
        (Profiles, QUICK, ("stations", "curves")),
    ],
)
def test_habits_segments_and_profiles(cities, analysis, settings, tables):
    israeli, usual = (analysis.of(city, **settings) for city in cities)
    assert israeli.finding == usual.finding
    for name in tables:
        pd.testing.assert_frame_equal(israeli[name], usual[name])


def test_forecasts_by_every_method_and_their_bands(cities):
    israeli, usual = (Forecast.of(city, **QUICK) for city in cities)
    pd.testing.assert_frame_equal(israeli.choice, usual.choice)
    later = israeli.daily.assign(day=israeli.daily.day + pd.Timedelta(days=1))
    pd.testing.assert_frame_equal(later, usual.daily, check_dtype=False, atol=0.011)


def test_a_holiday_is_forecast_like_the_day_of_rest(workspace):
    times = pd.date_range("2025-03-09 08:00", "2025-04-12 08:00")
    riders = times.day_name().map({"Friday": 50, "Saturday": 10}).fillna(100)
    counts = pd.DataFrame({"station": "A", "time": times, "entries": riders})
    passover = Forecast.of(load(workspace, counts, country="IL"), days=2)
    assert passover.origin == dt.date(2025, 4, 13)
    assert passover.daily.forecast.round().tolist() == [10, 100]


def test_a_sunday_that_is_worked_is_forecast_as_a_working_day(workspace):
    dataset = load(workspace, "station,time,entries\nA,2024-09-02 08:00,5", country="CN")
    assert day_types(dataset, pd.date_range("2024-09-28", "2024-10-01")).tolist() == [5, 4, 0, 7]


def test_patterns_names(cities):
    israeli, usual = (Patterns.of(city, threshold=0.2).patterns for city in cities)

    def named_for_a_part_of_the_week(patterns):
        return sorted(records(patterns[patterns["name"].str.contains("week")][["rides", "name"]]))

    assert named_for_a_part_of_the_week(israeli) == named_for_a_part_of_the_week(usual)
    assert israeli["name"].str.contains("weekday").any()
