"""What a workbook shows is what is read."""

import datetime as dt

import pytest
import xlsxwriter

from ridelens.data.reading.files import stage_files
from tests.support import load, rides_of, staged, write


def workbook(workspace, rows, merged=(), **options):
    """`merged` has ranges such as A1:B1. A pair is a number with its format."""
    path = write(workspace, b"", "book.xlsx")
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        for cells in merged:
            sheet.merge_range(cells, "")
        for at, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write(at, column, cell[0], book.add_format({"num_format": cell[1]}))
                elif cell != "":
                    sheet.write(at, column, cell)
    return path


@pytest.mark.parametrize("date_1904", [False, True])
def test_times_of_day_go_on_past_midnight(workspace, date_1904):
    clocks = [(minutes / 1440, "h:mm") for minutes in (8 * 60, 24 * 60, 25 * 60 + 26)]
    rows = [["start", "origin"], *([clock, "A"] for clock in clocks)]
    _, cells = staged(workspace, workbook(workspace, rows, date_1904=date_1904))
    assert [row[0] for row in cells] == ["08:00:00", "24:00:00", "25:26:00"]


def test_a_column_of_moments_on_the_first_day_is_not_a_day_late(workspace):
    rows = [["start", "origin"], [(1.25, "yyyy-mm-dd h:mm"), "A"]]
    assert staged(workspace, workbook(workspace, rows))[1] == [("1900-01-01 06:00:00", "A")]


def test_bare_numbers_count_from_the_workbook_s_own_day(workspace):
    days = (dt.date(2025, 3, 17) - dt.date(1904, 1, 1)).days
    path = workbook(workspace, [["start", "origin"], [days + 0.25, "A"]], date_1904=True)
    assert rides_of(load(workspace, path), "start::TEXT") == [("2025-03-17 06:00:00",)]


TWO_TIERS = [
    ["Card", "Boarding", "", "Alighting", ""],
    ["", "Time", "Stop", "Time", "Stop"],
    ["7", "2025-03-17 08:00:01", "A", "2025-03-17 08:20:01", "B"],
    ["8", "2025-03-17 09:00:01", "B", "2025-03-17 09:20:01", "B"],
]


@pytest.mark.parametrize("form", ["merged", "under a title", "side by side only", "csv"])
def test_a_header_of_two_rows_is_joined(workspace, form):
    path = {
        "merged": lambda: workbook(workspace, TWO_TIERS, ["A1:A2", "B1:C1", "D1:E1"]),
        "under a title": lambda: workbook(
            workspace, [["Rides by station"], *TWO_TIERS], ["A1:E1", "A2:A3", "B2:C2", "D2:E2"]
        ),
        "side by side only": lambda: workbook(workspace, TWO_TIERS, ["B1:C1", "D1:E1"]),
        "csv": lambda: write(workspace, "\n".join(map(",".join, TWO_TIERS))),
    }[form]()
    header, cells = staged(workspace, path)
    assert header == ("Card", "Boarding Time", "Boarding Stop", "Alighting Time", "Alighting Stop")
    assert cells == list(map(tuple, TWO_TIERS[2:]))


@pytest.mark.parametrize(
    ("above", "merged"),
    [
        (["Station entries"], ["A1:D1"]),
        (["Period: March", "", "Printed on 1 April", ""], ["A1:B1", "C1:D1"]),
        (["Origin", "Destination"], ["A1:A2", "B1:D1"]),
    ],
)
def test_titles_and_captions_stay_out_of_the_names(workspace, above, merged):
    names = ["" if "A1:A2" in merged else "Origin", "Alder", "Birch", "Cedar"]
    rows = [above, names, ["Alder", 0, 5, 6], ["Birch", 7, 0, 8], ["Cedar", 9, 4, 0]]
    header, cells = staged(workspace, workbook(workspace, rows, merged))
    assert (header, len(cells)) == (("Origin", "Alder", "Birch", "Cedar"), 3)


def test_a_merged_label_holds_for_its_rows_and_a_merged_sum_counts_once(workspace):
    rows = [
        ["Depot", "Station", "Line", "Riders"],
        ["North", "A", 12, 300],
        ["", "B", "", ""],
        ["", "C", 14, 50],
    ]
    assert staged(workspace, workbook(workspace, rows, ["A2:A4", "C2:C3", "D2:D3"]))[1] == [
        ("North", "A", "12", "300"),
        ("North", "B", "12", None),
        ("North", "C", "14", "50"),
    ]


def test_lines_of_a_csv_file_in_one_column_are_split(workspace):
    path = workbook(workspace, [["start;origin"], ["2025-03-17 08:00;A"]])
    assert staged(workspace, path) == (("start", "origin"), [("2025-03-17 08:00", "A")])


def test_an_error_in_a_cell_is_missing_and_kept_as_written(workspace, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["start", "origin"])
        sheet.write_row(1, 0, ["2025-03-17 08:00"])
        sheet.write_formula(1, 1, "=1/0", None, "#DIV/0!")
    (table,) = stage_files([path], tmp_path)
    assert (table.marked, table.sample.origin.isna().all()) == ({1}, True)
