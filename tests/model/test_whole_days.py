import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.engine.redaction import MARK, Redacted
from ridelens.analytics.model import whole_days
from ridelens.analytics.overview.analysis import Overview
from ridelens.data.days import Calendar
from tests.building.written import add
from tests.support import load

BY_CLOCK = [
    2,
    1,
    0,
    0,
    0,
    10,
    40,
    90,
    90,
    50,
    40,
    40,
    50,
    50,
    50,
    60,
    80,
    90,
    60,
    40,
    30,
    20,
    10,
    5,
]


def export(first, end, riders=lambda time: BY_CLOCK[time.hour]):
    """By service day and hour, the riders from one moment up to another."""
    times = pd.date_range(first, end, freq="h", inclusive="left")
    shifted = times - pd.Timedelta(hours=4)
    return pd.DataFrame(
        {"day": shifted.normalize(), "hour": shifted.hour + 4, "riders": times.map(riders)}
    ).query("riders > 0")


def not_whole(*exports):
    found = whole_days.coverage(pd.concat(exports), Calendar())
    return {f"{day:%Y-%m-%d}": how for day, how in found.items() if how != "whole"}


@given(st.integers(0, 6), st.integers(1, 20))
def test_an_export_cut_at_midnight_has_as_many_whole_days_as_dates(weekday, length):
    first = pd.Timestamp("2025-03-03") + pd.Timedelta(days=weekday)
    found = whole_days.coverage(export(first, first + pd.Timedelta(days=length)), Calendar())
    assert found.tolist() == ["stray", *["whole"] * length]


def test_an_export_that_starts_or_stops_in_the_daytime_has_part_days():
    assert not_whole(export("2025-03-04 12:00", "2025-03-13 10:00")) == {
        "2025-03-04": "part",
        "2025-03-13": "part",
    }


def test_a_date_missing_between_two_exports_is_no_day():
    two = export("2025-03-03 04:00", "2025-03-11"), export("2025-03-12", "2025-03-20")
    assert not_whole(*two) == {"2025-03-11": "stray"}


@pytest.mark.parametrize("date", ["1970-01-01", "2025-03-02", "2025-06-01", "2099-01-01"])
def test_a_misdated_row_makes_no_day(date):
    lone = export(f"{date} 08:00", f"{date} 09:00", lambda time: 1)
    assert not_whole(export("2025-03-03 04:00", "2025-03-10"), lone) == {date: "stray"}


def test_a_strike_and_a_late_sunday_service_are_whole_days():
    def riders(time):
        if time.day == 5:
            return int(time.hour == 12)
        return 0 if time.weekday() == 6 and time.hour < 8 else BY_CLOCK[time.hour]

    assert not_whole(export("2025-03-02 04:00", "2025-03-08", riders)) == {}


def rides(*exports):
    rows = pd.concat(exports, ignore_index=True)
    rows = rows.loc[rows.index.repeat(rows.riders)]
    start = rows.day + pd.to_timedelta(60 * rows.hour + 7, "min")
    return pd.DataFrame({"start": start, "origin": "A", "destination": "B"})


def test_part_days_count_in_totals_and_in_no_mean_or_default_period(workspace):
    def riders(time):
        return 5 * (time.hour in (8, 17)) + ((time.day, time.hour) == (3, 0))

    lone = export("2099-01-01 08:00", "2099-01-01 09:00", lambda time: 1)
    dataset = load(workspace, rides(export("2025-03-03", "2025-03-31", riders), lone))
    result = Overview.of(dataset)
    totals = result.totals.iloc[0]
    assert (totals.rides, totals.whole_days, totals.per_day) == (282, 28, 10)
    assert result.finding.startswith("282 rides from 3 Mar 2025 to 30 Mar 2025, 10 a working day")
    assert "2 Mar 2025 and 1 Jan 2099" in result.notes[0]
    assert set(result.week.per_day) == {0, 5}
    change = Change.of(dataset)
    assert [f"{day:%d}" for period in change.periods for day in period] == ["03", "16", "17", "30"]
    assert change.total.before[0] == change.total.after[0] == pytest.approx(10)
    # Beside the total, the mean of all days would give the two stray rides away.
    sent = Redacted(result).table("totals").iloc[0]
    assert (sent.per_day, sent.per_working_day) == (MARK, 10)


def test_four_hourly_counts_have_no_hours_but_show_where_they_begin_and_end(workspace):
    starts = pd.date_range("2025-03-01", "2025-03-07 12:00", freq="4h")
    counts = [
        {"station": "A", "direction": "entries", "number": 100, "time": time, "minutes": 240}
        for time in starts
    ]
    add(workspace, "city", "counts", counts)
    result = Overview.of(workspace.open("city"))
    totals = result.totals.iloc[0]
    assert (totals.rides, totals.whole_days, totals.per_working_day) == (4000, 6, 600)
    assert result.hours.empty
