import re

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.model.needs import MINUTES
from ridelens.data import sql
from ridelens.data.errors import Question
from ridelens.data.reading import cutting, dates, written_times
from tests.support import load, rides_of, write


def table(**columns):
    return pd.DataFrame({**columns, "origin": "A"})


def starts(dataset):
    return [start for (start,) in rides_of(dataset, "start::TEXT")]


def question(workspace, *contents, **settings):
    with pytest.raises(Question) as raised:
        load(workspace, *contents, **settings)
    return raised.value


def test_one_late_row_settles_the_order_for_the_whole_column(workspace):
    found = starts(load(workspace, table(start=["01/02/2025 08:10"] * 5000 + ["01/13/2025 08:10"])))
    assert set(found) == {"2025-01-02 08:10:00", "2025-01-13 08:10:00"}


def test_an_order_that_no_row_settles_is_asked(workspace):
    rides = table(start=["01/02/2025 08:10", "02/02/2025 08:10"])
    asked = question(workspace, rides)
    assert (asked.option, asked.choices) == (
        "date_order",
        {"day_first": "1 Feb 2025", "month_first": "2 Jan 2025"},
    )
    assert starts(load(workspace, rides, date_order="month_first"))[0] == "2025-01-02 08:10:00"


def test_other_files_with_the_same_columns_settle_it_now_or_next_month(workspace):
    unclear, clear = table(start=["01/02/2025 08:10"]), table(start=["25/01/2025 08:10"])
    assert starts(load(workspace, unclear, clear, name="x"))[1] == "2025-02-01 08:10:00"
    assert (
        starts(load(workspace, table(start=["02/03/2025 08:10"]), name="x"))[2]
        == "2025-03-02 08:10:00"
    )


def test_a_mixture_of_orders_names_both_rows(workspace):
    asked = question(
        workspace, table(start=["25/01/2025 08:10", "01/02/2025 08:10", "01/26/2025 08:10"])
    )
    assert "row 2 has 25/01/2025 and row 4 has 01/26/2025" in str(asked)


@pytest.mark.parametrize(
    ("date", "time", "expected"),
    [
        ("2025-03-10", "25:10:00", "2025-03-11 01:10:00"),
        ("2025-03-10 00:00:00", "7:05", "2025-03-10 07:05:00"),
        ("20250310", "12:05 a.m.", "2025-03-10 00:05:00"),
        ("Mar 10, 2025", "12:05 PM", "2025-03-10 12:05:00"),
        ("2025年3月10日", "下午 3:05:09", "2025-03-10 15:05:09"),
        ("10-MAR-25", "8h05", "2025-03-10 08:05:00"),
        ("45726", "0.5625", "2025-03-10 13:30:00"),
        ("2025.3.10", "391", "2025-03-10 06:31:00"),
        ("2025-03-10", "183005", "2025-03-10 18:30:05"),
        ("2025-03-10", "28861", "2025-03-10 08:01:01"),
    ],
)
def test_date_and_time_apart(workspace, date, time, expected):
    assert starts(load(workspace, table(date=[date], time=[time]))) == [expected]


def test_a_number_that_could_be_two_times_is_asked(workspace):
    rides = table(date="2025-03-10", time=["630"])
    assert set(question(workspace, rides).choices) == {"hhmm", "minutes"}
    assert starts(load(workspace, rides, clock_unit="hhmm")) == ["2025-03-10 06:30:00"]


def test_an_end_without_a_date_crosses_midnight(workspace):
    rides = table(date="2025-03-10", start_time=["23:50", "25:10"], end_time=["00:20", "01:30"])
    assert rides_of(load(workspace, rides), '"end"::TEXT') == [
        ("2025-03-11 00:20:00",),
        ("2025-03-11 01:30:00",),
    ]


def test_offsets_keep_the_wall_clock_and_the_true_duration(workspace):
    rides = table(start=["2025-11-02T01:50:00-04:00"], end=["2025-11-02T01:10:00-0500"])
    assert rides_of(load(workspace, rides), 'start::TEXT, "end"::TEXT, seconds') == [
        ("2025-11-02 01:50:00", "2025-11-02 01:10:00", 1200)
    ]


def test_epoch_times_need_a_zone_and_follow_its_summer_time(workspace):
    rides = table(start=["1735732800", "1751371200"])
    assert question(workspace, rides).option == "timezone"
    assert starts(load(workspace, rides, timezone="Europe/Madrid")) == [
        "2025-01-01 13:00:00",
        "2025-07-01 14:00:00",
    ]


@pytest.mark.parametrize(
    ("heading", "spelling"),
    [("start", "%Y-%m-%dT%H:%M:%SZ"), ("start", "%Y-%m-%d %H:%M+00:00"), ("start_utc", "%F %T")],
)
def test_utc_is_never_taken_for_local_time(workspace, heading, spelling):
    local = pd.date_range("2025-03-10 07:00", "2025-03-10 12:00", freq="31min")
    in_utc = table(**{heading: (local - pd.Timedelta(hours=1)).strftime(spelling)})
    assert question(workspace, in_utc).option == "timezone"
    assert starts(load(workspace, in_utc, timezone="Europe/Madrid")) == list(map(str, local))


def test_rows_in_utc_follow_the_one_offset_of_the_others(workspace):
    mixed = table(start=["2025-06-16T08:00:00+02:00", "2025-06-16T06:05:00Z"])
    assert starts(load(workspace, mixed)) == ["2025-06-16 08:00:00", "2025-06-16 08:05:00"]


def test_the_name_of_a_file_gives_its_date_and_the_order_of_its_dates(workspace):
    undated = write(workspace, table(time=["08:15"]), "taps_2025-03-10.csv")
    ambiguous = write(workspace, table(start=["8/1/2023 08:15"]), "RidesAug2023.csv")
    assert starts(load(workspace, undated)) == ["2025-03-10 08:15:00"]
    assert starts(load(workspace, ambiguous)) == ["2023-08-01 08:15:00"]


def test_a_date_in_three_columns(workspace):
    parts = table(yr=["25"], mo=["3"], day=["10"], time=["08:15:07"])
    assert starts(load(workspace, parts)) == ["2025-03-10 08:15:07"]


def test_a_missing_date_is_asked_and_not_remembered(workspace):
    assert question(workspace, table(time=["08:15"])).option == "date"
    assert starts(load(workspace, table(time=["08:15"]), name="x", date="2025-03-10")) == [
        "2025-03-10 08:15:00"
    ]
    assert question(workspace, table(time=["09:15"]), name="x").option == "date"


def test_hourly_times_are_not_too_short_and_are_declined_where_minutes_matter(workspace):
    hours = pd.date_range("2025-03-10", periods=30, freq="h")
    dataset = load(workspace, table(start=hours, end=hours))
    assert dataset.facts.rides == 30
    assert not MINUTES.is_met(dataset)
    assert MINUTES.is_met(load(workspace, table(start=hours + pd.Timedelta(minutes=1))))


def test_placeholder_and_impossible_times_are_set_aside(workspace):
    written = [
        "1900-01-01 00:00:00",
        "2025-02-30 08:00:00",
        "2025-03-10 08:61:00",
        "2025-03-10 08:15:00",
    ]
    assert load(workspace, table(start=written)).facts.set_aside == {"no readable start": 3}


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%Y, %H:%M:%S.%f",
        "%m/%d/%Y %I:%M:%S,%f %p",
        "%d %B %Y %H:%M:%S +02:00",
        "%d/%b/%Y:%H:%M:%S",
        "%Y%m%d%H%M%S",
        "%Y-%m-%d 下午%I:%M:%S",
    ],
)
def test_times_that_are_read_in_halves_are_the_times_that_were_written(form):
    @settings(max_examples=5)
    @given(st.lists(st.integers(0, 400 * 86_400), min_size=1, max_size=30))
    def holds(seconds):
        moments = pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s")
        if "下午" in form:
            moments += pd.to_timedelta(12 * (moments.hour < 12), "h")
        if "%f" in form:
            moments += pd.to_timedelta([second * 7 % 1_000_000 for second in seconds], "us")
        cells = pd.DataFrame({"cell": [*moments.strftime(form), "soon: 8:99", None]})
        with sql.connect() as con:
            con.register("cells", cells.reset_index(names="row"))
            times = written_times.read(con, "own", "cell", "cells")
            order = "month_first" if form.startswith("%m") else "day_first"
            days, _ = dates.settle("", times.found, order, None)
            con.register("dates", pd.DataFrame({"text": days.keys(), "date": days.values()}))
            found = con.sql(
                f"SELECT {times.instant} FROM cells {times.joins} ORDER BY row"
            ).fetchall()
        assert [moment for (moment,) in found] == [*moments, None, None]

    holds()


CELLS = st.text("08:/. P午", min_size=1, max_size=6) | st.from_regex(
    r"8:05:0[07][.,]?[0-9]{0,8}( PM|Z)?", fullmatch=True
)


def cut_plainly(cell):
    if cell is None:
        return None, None, 0
    head, colon, tail = cell.partition(":")
    if not (found := re.match(r"..:..[.,]([0-9]{1,6})", tail, re.ASCII)):
        return head + colon, tail if colon else "00", 0
    zeroed = tail[:6] + "0" * len(found[1]) + tail[found.end() :]
    return head + colon, zeroed, int(found[1].ljust(6, "0"))


@settings(max_examples=40)
@given(st.lists(st.none() | CELLS, min_size=1, max_size=12), st.integers(0, 3))
def test_staged_cells_are_cut_after_their_first_colon(cells, skipped):
    column = pa.array(["8:05"] * skipped + cells, pa.string())[skipped:]
    pieces = (piece.to_pylist() for piece in cutting.cut(column))
    assert list(zip(*pieces, strict=True)) == list(map(cut_plainly, cells))


def test_fractions_of_a_second_are_kept(workspace):
    written = ["17/03/2025 8:05:00.25 PM", "17/03/2025 8:06:00 PM", "17/03/2025 8:07:00,1234567 PM"]
    dataset = load(workspace, table(start=[*written, written[0]]).assign(origin=[*"AAA", None]))
    clocks = ["20:05:00.25", "20:06:00", "20:07:00.123457"]
    assert starts(dataset) == [f"2025-03-17 {clock}" for clock in clocks]
    assert dataset.query("SELECT start FROM set_aside").start.tolist() == written[:1]


def test_a_row_that_is_set_aside_keeps_its_time_as_written(workspace):
    written = ["17/03/2025 8:05:00 PM", "17/03/2025 8:", "#VALUE!", "soon", "18/03/2025 9:10:00 AM"]
    rows = table(start=written + written[-1:] * 4).assign(origin=[None, *"AAAAAAAA"])
    aside = load(workspace, rows).query("SELECT start FROM set_aside ORDER BY row")
    assert aside.start.tolist() == written[:4]
