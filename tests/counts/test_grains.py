"""Counts by day, month, year and typical day, in the layouts that agencies publish."""

import pandas as pd
import pytest

from ridelens.data.errors import Question
from tests.support import load, records, write

PERIOD = "grain, coalesce(day, first_day)::TEXT, coalesce(day, last_day)::TEXT"


def held(dataset, columns=f"origin, {PERIOD}", where="NOT is_exit"):
    query = f"SELECT {columns}, sum(riders) FROM counted WHERE {where} GROUP BY ALL ORDER BY ALL"
    return records(dataset.query(query))


def asked(workspace, *contents, **settings):
    with pytest.raises(Question) as raised:
        load(workspace, *contents, **settings)
    return raised.value


JANUARY, FEBRUARY = ("period", "2024-01-01", "2024-01-31"), ("period", "2024-02-01", "2024-02-29")
MONTHLY = {
    "iso": "station,month,riders\nA,2024-01,10\nA,2024-02,20",
    "packed": "station,period,riders\nA,202401,10\nA,202402,20",
    "named": "station,month,riders\nA,Jan-24,10\nA,Feb-24,20",
    "apart": "anio,mes,estacion,afluencia\n2024,Enero,A,10\n2024,Febrero,A,20",
    "numbers": "year,month,station,entries\n2024,1,A,10\n2024,2,A,20",
    "first days": "station,month_beginning,rides\nA,01/01/2024,10\nA,02/01/2024,20",
    "last days": "station,date,rides\nA,2024-01-31,10\nA,2024-02-29,20",
    "a column each": "station,Jan 2024,Feb 2024,Total\nA,10,20,30",
    "a column each, beside the year": "station,year,January,February\nA,2024,10,20",
    "with the year's sum": "station,month,riders\nA,2024-01,10\nA,2024-02,20\nA,2024,30",
    "in thousands": "station,month,riders (thousands)\nA,2024-01,0.01\nA,2024-02,0.02",
}


@pytest.mark.parametrize("form", MONTHLY)
def test_monthly_totals_stay_months(workspace, form):
    assert held(load(workspace, MONTHLY[form])) == [("A", *JANUARY, 10), ("A", *FEBRUARY, 20)]


def test_a_daily_total_has_no_hour(workspace):
    dataset = load(workspace, "station,date,rides\nA,2025-03-13,513\nA,2025-03-14,12000.5")
    assert held(dataset, "day::TEXT, hour") == [
        ("2025-03-13", None, 513),
        ("2025-03-14", None, 12000.5),
    ]


def test_bands_longer_than_an_hour_are_added_up_to_days(workspace):
    dataset = load(workspace, "station,date,6h-9h,9h-12h,12h-15h,15h-18h\nA,2025-03-03,1,2,3,4")
    assert held(dataset, "grain, hour") == [("day", None, 10)]


def test_weeks_quarters_and_years(workspace):
    weeks = pd.DataFrame({"week ending date": pd.date_range("2025-03-09", periods=4, freq="7D")})
    quarters = "station,year,quarter,entries\nA,2024,I,5\nA,2024,IV,6"
    years = "station,Riders 2023,Riders 2024,Change 2023 %\nA,5,6,20"
    assert held(load(workspace, weeks.assign(riders=7)), PERIOD)[0][1:3] == (
        "2025-03-03",
        "2025-03-09",
    )
    assert held(load(workspace, quarters), PERIOD)[1] == ("period", "2024-10-01", "2024-12-31", 6)
    assert held(load(workspace, years), PERIOD)[1] == ("period", "2024-01-01", "2024-12-31", 6)


def test_a_financial_year_is_asked_about(workspace):
    text = "year,station,entries\n2024/25,A,5"
    assert asked(workspace, text).option == "year_starts"
    assert held(load(workspace, text, year_starts=4), PERIOD) == [
        ("period", "2024-04-01", "2025-03-31", 5)
    ]


def test_a_month_without_its_year_is_asked_about_unless_the_name_gives_it(workspace):
    text = "station,January,February\nA,10,20"
    assert asked(workspace, text).option == "period"
    named = load(workspace, write(workspace, text, "ridership_2024.csv"))
    assert held(named) == [("A", *JANUARY, 10), ("A", *FEBRUARY, 20)]


def test_a_date_that_only_the_name_gives(workspace):
    files = [
        write(workspace, "station,hour,entries\nA,8,5", f"gates_2025031{n}.csv") for n in (0, 1)
    ]
    assert held(load(workspace, *files), "day::TEXT, hour") == [
        ("2025-03-10", 8, 5),
        ("2025-03-11", 8, 5),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "stop_id,day_type,boardings\nA,Weekday,10.5\nA,Saturday,4",
        "stop_id,avg_weekday_ons,avg_saturday_ons\nA,10.5,4",
        "stop_id,day,part,ons\nA,MTT,AM peak,8\nA,MTT,Midday,2.5\nA,SAT,Midday,4",
    ],
)
def test_typical_days_are_kept_apart_and_have_no_date(workspace, text):
    assert held(load(workspace, text), "grain, day, day_type") == [
        ("typical", None, "Saturday", 4),
        ("typical", None, "working", 10.5),
    ]


def test_totals_over_a_months_weekdays_are_no_mean_day(workspace):
    text = (
        "year_month,day_type,station,total_tap_in\n2024-01,WEEKDAY,A,2300\n2024-01,WEEKENDS,A,400"
    )
    assert [row[0] for row in held(load(workspace, text), "grain, day_type")] == ["period"] * 2


def test_unknown_codes_for_days_are_asked_about(workspace):
    text = "station,day_type,entries\nA,JOHV,10\nA,SAHV,4"
    assert list(asked(workspace, text).values) == ["JOHV", "SAHV"]
    dataset = load(workspace, text, working_values="JOHV", saturday_values="SAHV")
    assert held(dataset, "day_type") == [("Saturday", 4), ("working", 10)]


def test_a_column_for_each_station_or_line(workspace):
    stations = (
        "date,hour,Quay in,Quay out,Mill in,Mill out\n2025-03-17,8,5,1,7,2\n2025-03-17,9,3,1,2,2"
    )
    modes = "date,bus,rail,total_rides,bus % of 2019\n2025-03-17,5,7,12,80\n2025-03-18,6,9,15,81"
    assert held(load(workspace, stations), "origin") == [("Mill", 9), ("Quay", 8)]
    assert held(load(workspace, modes), "origin, line") == [(None, "bus", 11), (None, "rail", 16)]


def test_a_row_for_each_hour_under_a_corner_that_names_the_columns(workspace):
    text = "Station,Entry/Exit,Quay,Mill\n07:00-07:59,Entry,5,7\n07:00-07:59,Exit,1,2"
    assert held(load(workspace, text), "origin, hour") == [("Mill", 7, 7), ("Quay", 7, 5)]


def test_columns_that_do_not_come_to_their_total_are_asked_about(workspace):
    text = "station,date,6h,7h,8h,9h,Total\nA,2025-03-03,1,2,3,4,50\nB,2025-03-03,1,2,3,5,60"
    assert asked(workspace, text).option == "count_columns"
    assert held(load(workspace, text, count_columns="Total"), "origin") == [("A", 50), ("B", 60)]


def test_one_part_of_the_riders_is_not_taken_for_all(workspace):
    rows = [f"2025-03-1{n},{line},{50 + n},{9 - n},{n}" for n in range(3, 7) for line in "XY"]
    text = "\n".join(["date,line,Tam Yolcu,Öğrenci,Öğretmen", *rows])
    every = list(asked(workspace, text).choices)[-1]
    assert held(load(workspace, text, count_columns=every), "line") == [("X", 254), ("Y", 254)]


def test_rows_of_other_measures_are_not_added_to_the_riders(workspace):
    text = "line,date,item,figure\nX,2025-03-13,Passengers,50\nX,2025-03-13,Passenger km,400"
    assert list(asked(workspace, text).choices)[-1] == "item="
    assert held(load(workspace, text, only_rows="item=Passengers"), "line") == [("X", 50)]


def test_cells_that_are_no_numbers_count_as_blank_only_if_the_user_says_so(workspace):
    text = "station,date,entries\nA,2025-03-13,70\nB,2025-03-13,<50\nC,2025-03-13,90"
    assert "row 3: “<50”" in str(asked(workspace, text))
    assert held(load(workspace, text, other_cells="blank"), "origin") == [("A", 70), ("C", 90)]


def test_entries_and_exits_together_are_not_taken_for_entries(workspace):
    path = write(workspace, "station,date,count\nA,2025-03-13,70", "stop activity.csv")
    assert "both" in asked(workspace, path).choices
    assert held(load(workspace, path, counted="both"), "origin") == [("A", 35)]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (['"1,234"', "5"], [1234, 5]),
        (["1.234", "5"], [1234, 5]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (['"1.234,5"', '"2,25"'], [1234.5, 2.25]),
        (['"1,234,567.5"', "1 234"], [1234567.5, 1234]),
    ],
)
def test_a_column_shows_which_mark_is_its_decimal_mark(workspace, cells, numbers):
    text = f"station,date,entries\nA,2025-03-13,{cells[0]}\nB,2025-03-13,{cells[1]}"
    assert [row[-1] for row in held(load(workspace, text))] == numbers


def test_the_hour_that_comes_twice_counts_twice(workspace):
    text = "station,time,entries\nA,2025-11-02T01:00:00-04:00,7\nA,2025-11-02T01:00:00-05:00,7"
    assert held(load(workspace, text), "origin") == [("A", 14)]


def test_a_title_gives_the_first_and_last_day(workspace):
    path = write(workspace, "stop_id,boardings\nA,70", "By stop, Mar 13,2025 - June 30, 2025.csv")
    assert held(load(workspace, path)) == [("A", "period", "2025-03-13", "2025-06-30", 70)]


def test_the_date_of_the_export_is_not_that_of_the_riders(workspace):
    text = "month,station,entries,stamp\n202401,A,10,20240303\n202401,B,20,20240303"
    assert held(load(workspace, text)) == [("A", *JANUARY, 10), ("B", *JANUARY, 20)]


def test_weeks_by_their_numbers(workspace):
    text = "week,line,riders\n" + "".join(f"2019W0{n},Bus,{n}\n" for n in (4, 2, 3, 1))
    assert held(load(workspace, text), PERIOD)[0] == ("period", "2018-12-31", "2019-01-06", 1)


def test_stations_with_numbers_for_codes_are_no_hours(workspace):
    codes = ["12", "16", "19", "24", "RM", "EN", "EP", "NB", "BK"]
    headings = [f"{side} {code}" for side in ("Entries", "Exits") for code in codes]
    rows = pd.DataFrame([range(50, 68), range(40, 58)], columns=headings)
    dataset = load(workspace, rows.assign(date=["2025-03-17", "2025-03-18"], FY=2025))
    assert [row[:2] for row in held(dataset, "origin, hour")] == [(c, None) for c in sorted(codes)]


def test_unknown_codes_that_may_mean_entry_and_exit_are_not_added(workspace):
    text = "station,date,AEI,riders\nA,2025-03-17,A,50\nA,2025-03-17,E,40"
    assert asked(workspace, text).option == "only_rows"


def test_a_stop_that_a_line_passes_twice_adds_up(workspace):
    stops = [*range(30), 0]
    rows = pd.DataFrame({"stop_id": stops, "avg_weekday_boardings": range(10, 41)})
    assert held(load(workspace, rows), "origin", "origin = '0'") == [("0", 50)]


def test_times_from_and_to_are_no_stations(workspace):
    text = (
        "fecha,desde,hasta,estacion,total\n2025-03-17,08:00,08:15,A,5\n2025-03-17,08:15,08:30,A,7"
    )
    assert held(load(workspace, text), "kind, origin, hour") == [("counts", "A", 8, 12)]


def test_a_column_of_entries_is_not_dropped_for_its_heading(workspace):
    text = "Station,Monday Entries,{} Entries,Sunday Entries\nA,50,60,30"
    assert asked(workspace, text.format("Zzz")).option == "count_columns"
    assert held(load(workspace, text.format("Midweek (Tue-Thu)")), "day_type")[-1] == (
        "working",
        60,
    )


def test_a_label_on_every_row_says_what_the_values_are(workspace):
    rows = "".join(
        f"Bus passengers,2024,{m}\n" for m in ("January,10", "February,20", "All months,30")
    )
    dataset = load(workspace, "Statistic,Year,Month,VALUE\n" + rows)
    assert held(dataset, PERIOD) == [(*JANUARY, 10), (*FEBRUARY, 20)]


def test_the_figures_of_a_daily_report_are_no_stations(workspace):
    text = "date,calls,served,distance km\n2025-03-17,50,40,310.5\n2025-03-18,60,45,290.1"
    assert asked(workspace, text).option == "count_columns"
    assert held(load(workspace, text, count_columns="served"), "origin") == [(None, 85)]


def test_a_label_on_every_row_says_that_they_are_means(workspace):
    rows = "".join(f"Average weekday ridership,2024,{m}\n" for m in ("Jan,10", "Feb,20"))
    assert held(load(workspace, "Measure,Year,Period,Value\n" + rows), "grain, day_type") == [
        ("typical", "working", 30)
    ]


def test_years_that_look_like_months_and_blocks_of_other_figures(workspace):
    years = ["2008-09", "2009-10"]
    headings = [f"{what} entries {year}" for what in ("Annual", "Average busy") for year in years]
    rows = pd.DataFrame([["A", 900, 950, 3, 4]], columns=["Station", *headings])
    block = next(iter(asked(workspace, rows).choices))
    assert held(load(workspace, rows, count_columns=block, year_starts=7), PERIOD) == [
        ("period", "2008-07-01", "2009-06-30", 900),
        ("period", "2009-07-01", "2010-06-30", 950),
    ]


def test_the_ons_and_offs_of_a_network_are_no_stations(workspace):
    text = "month,APC Boards,APC Alights,APC Avg Boards\n2024-01,310,300,10\n2024-02,580,570,20"
    assert held(load(workspace, text), "origin, grain") == [(None, "period", 890)]


def test_means_of_one_trip_are_not_taken_for_a_days(workspace):
    text = "stop_id,day_type,average_ons,num_trips\nA,weekday,2.5,10\nB,weekday,1.5,20"
    assert asked(workspace, text).option == "per_trip"
    assert held(load(workspace, text, per_trip=True), "origin") == [("A", 25), ("B", 30)]
