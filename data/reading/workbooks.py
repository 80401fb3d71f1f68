"""Excel and OpenDocument workbooks: a table for each sheet."""

import datetime as dt
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
)

from ridelens.data.errors import InputError
from ridelens.data.reading import limits, tiers
from ridelens.data.reading.delimited import SEPARATORS, read_delimited
from ridelens.data.reading.header import HEAD_ROWS, VALUE, Header, find_header
from ridelens.data.reading.staging import TextRows, stage
from ridelens.data.reading.table import DAY_ZERO, Table
from ridelens.data.reading.typed import as_text, file_digest
from ridelens.data.reading.vocabulary import MISSING, meanings

DAY_ZERO_1904 = dt.date(1904, 1, 1)
LABELS = {"line", "station", "id", "zone", "date", "time", "vehicle", "position", "lat", "lon"}
"""Meanings of a column whose numbers name or place something, and so are never added up."""


def read_workbook(name: str, path: Path, folder: Path) -> Iterator[Table]:
    digest = file_digest(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            day_zero = _day_zero(path)
            for title in book.sheet_names:
                rows, merged = _cells(name, book, title, day_zero)
                label = f"{name}, sheet {title}" if len(book.sheet_names) > 1 else name
                if table := _stage_sheet(label, rows, merged, folder):
                    yield replace(
                        table, digest=f"{digest} {title}", container=name, day_zero=day_zero
                    )
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}") from error


def _day_zero(path: Path) -> dt.date:
    """A workbook may count its days from 1904, as Excel for the Mac used to."""
    if not zipfile.is_zipfile(path):
        return DAY_ZERO
    with zipfile.ZipFile(path) as archive:
        has_settings = "xl/workbook.xml" in archive.namelist()
        settings = archive.read("xl/workbook.xml") if has_settings else b""
    return DAY_ZERO_1904 if re.search(rb"date1904=.(1|true)", settings) else DAY_ZERO


def _cells(
    name: str, book: CalamineWorkbook, title: str, day_zero: dt.date
) -> tuple[list[list[str]], list[tiers.Range]]:
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    limits.check_columns(name, sheet.width)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    columns = [_texts(column, day_zero) for column in zip(*values, strict=True)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    return rows, [(a, b) for a, b in merged if a[0] < len(rows) and a[1] < len(columns)]


def _texts(column: Sequence[Any], day_zero: dt.date) -> list[str]:
    """Among times of day, 25:26 comes as a moment on the calendar's first day."""
    types = set(map(type, column))
    if CellError in types:
        column = [
            (cell.value if cell.value in MISSING else "") if isinstance(cell, CellError) else cell
            for cell in column
        ]
    if types & {dt.time, dt.timedelta}:
        # Excel counts a 29 February 1900, so that its first weeks start a day later.
        zero = _midnight(day_zero) + dt.timedelta(days=1 if day_zero == DAY_ZERO else 0)
        column = [_past_midnight(cell, zero) for cell in column]
    return list(map(as_text, column))


def _past_midnight(cell: Any, zero: dt.datetime) -> Any:
    if not isinstance(cell, dt.date):
        return cell
    since = (cell if isinstance(cell, dt.datetime) else _midnight(cell)) - zero
    return since if 0 <= since.days < 2 else cell


def _midnight(day: dt.date) -> dt.datetime:
    return dt.datetime.combine(day, dt.time())


def _stage_sheet(
    name: str, rows: list[list[str]], merged: list[tiers.Range], folder: Path
) -> Table | None:
    if _holds_lines(rows):
        text = "\n".join(row[0] for row in rows).encode()
        table = read_delimited(name, [text], folder, "utf_8")
        return table and replace(table, encoding="")
    header = find_header(rows[:HEAD_ROWS])
    if header is None:
        return None
    near = [cells for cells in merged if cells[0][0] <= header.rows_above_data]
    for cells in near:
        if cells[0][0] < header.rows_above_data:
            _fill_down(rows, cells)
    header = tiers.with_groups(header, rows[:HEAD_ROWS], near)
    for cells in sorted(merged, key=lambda cells: cells[0][1]):
        if cells[0][0] >= header.rows_above_data - 1 and not _is_subtotal(rows, cells, header):
            _fill_down(rows, cells)
    units = tiers.units_below(header, rows)
    above = header.rows_above_data + bool(units)
    cells_below = TextRows.from_rows(range(above + 1, len(rows) + 1), rows[above:], len(rows[0]))
    table = stage(name, header.names, [cells_below], folder, "")
    return replace(table, preamble=header.preamble, units=units)


def _holds_lines(rows: list[list[str]]) -> bool:
    """Whether this is a CSV file that a spreadsheet has put into one column."""
    lines = [row[0] for row in rows[:HEAD_ROWS] if len(row) == 1 and row[0]]
    return len(lines) > 1 and any(all(mark in line for line in lines) for mark in SEPARATORS)


def _fill_down(rows: list[list[str]], cells: tiers.Range) -> None:
    """A merged cell holds for each of its rows. Across columns it stays one cell."""
    (top, left), (bottom, _) = cells
    for row in rows[top + 1 : bottom + 1]:
        row[left] = rows[top][left]


def _is_subtotal(rows: list[list[str]], cells: tiers.Range, header: Header) -> bool:
    """A number that is merged beside several different rows is their sum, and counts once."""
    (top, left), (bottom, _) = cells
    number = rows[top][left]
    if not VALUE.fullmatch(number) or not number.replace(".", "").isdigit():
        return False
    differ = len({tuple(row[:left]) for row in rows[top : bottom + 1]}) > 1
    return differ and not LABELS.intersection(meanings(header.names[left]))
