import datetime as dt

import holidays
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.overview.analysis import Overview
from ridelens.data import days, sql
from ridelens.data.rules import Rules
from tests.support import load


def rides(first, last, on):
    starts = [
        day + pd.Timedelta(hours=8, minutes=n)
        for day in pd.date_range(first, last)
        for n in range(on(day))
    ]
    return pd.DataFrame({"start": starts, "origin": "A", "destination": "B"})


@given(
    st.sampled_from(["IL", "CN", "AE", "SA", "IR", "BN", "RU", "US"]),
    st.dates(dt.date(2012, 1, 1), dt.date(2025, 1, 1)),
    st.integers(0, 900),
    st.lists(st.sampled_from(["working", "weekend", *days.DAY_TYPES]), min_size=1, max_size=3),
)
def test_the_calendar_is_the_countrys_in_python_and_in_sql(country, first, length, names):
    dates = [first + dt.timedelta(n) for n in range(length + 1)]
    known, calendar = (
        holidays.country_holidays(country),
        days.calendar_between(Rules(country=country), dates[0], dates[-1]),
    )

    def called(day):
        if day in known:
            return {"Holiday"}
        return {days.WEEK[day.weekday()], "working" if known.is_working_day(day) else "weekend"}

    expected = [bool(called(day) & set(names)) for day in dates]
    assert calendar.matches(dates, names).tolist() == expected
    with sql.reader({}) as con:
        con.register("dates", pd.DataFrame({"day": dates}))
        typed = f"SELECT day, {days.day_type('day', calendar.holidays)} AS day_type FROM dates"
        found = con.sql(f"SELECT {calendar.condition(names)} FROM ({typed}) ORDER BY day")
        assert [matches for (matches,) in found.fetchall()] == expected


def test_israel_works_from_sunday_to_thursday(workspace):
    month = rides("2025-01-05", "2025-02-01", lambda day: 4 if day.weekday() in (4, 5) else 10)
    israel = Overview.of(load(workspace, month, country="IL"))
    assert israel.totals.per_working_day[0] == 10
    assert "10 a working day" in israel.finding
    assert israel.with_settings(day_types=["weekend"]).totals.per_day[0] == 4
    assert israel.with_settings(day_types=["Working"]).totals.per_day[0] == 10
    assert Overview.of(load(workspace, month)).totals.per_working_day[0] == 8.8


@pytest.mark.parametrize(
    ("country", "phrase"),
    [("US", "Working days"), ("IL", "Monday, Tuesday, Wednesday, Thursday and Friday")],
)
def test_a_link_that_spells_out_monday_to_friday_means_those_days(workspace, country, phrase):
    dataset = load(workspace, rides("2025-03-02", "2025-03-08", lambda day: 1), country=country)
    link = Overview.settings_class().with_text({"day_types": ",".join(days.WEEK[:5])})
    result = Overview.of(dataset, link)
    assert result.days.day.dt.day.tolist() == [3, 4, 5, 6, 7]
    assert result.scope["day_types"] == phrase


def test_a_sunday_that_china_works_is_a_working_day_and_like_no_other_sunday(workspace):
    china = holidays.country_holidays("CN")
    weeks = rides("2024-08-05", "2024-09-29", lambda day: 10 if china.is_working_day(day) else 3)
    dataset = load(workspace, weeks, country="CN")
    working = Overview.of(dataset, day_types=["working"]).days
    assert set(working.rides) == {10}
    assert {"Saturday", "Sunday"} < set(working.day_type)
    assert Change.of(dataset).total.change[0] == pytest.approx(0)
