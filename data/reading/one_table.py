"""A sheet that holds several tables is refused: all of it would be read under the first header."""

from typing import NoReturn

from ridelens.data import sql
from ridelens.data.errors import InputError
from ridelens.data.reading.table import Table

MOST_HEADERS = 2_000
MEND = "Save each table as a sheet or a file of its own."


def check(con: sql.Connection, table: Table) -> None:
    """A header that only comes again, as at a page break or where files were joined, is fine."""
    names = header_row(table)
    if not any(names):
        return
    first = next(filter(None, names))
    for at in range(names.index(first) + 2, len(names)):
        if names[at] == first and not names[at - 1]:
            raise InputError(f"{table.name} has a second table from column {at + 1} on. {MEND}")
    above = [[cell.casefold() for cell in row] for row in table.preamble]
    for row, cells in _headers_below(con, table):
        fits = (all(map(str.__contains__, [*own, *[""] * len(cells)], cells)) for own in above)
        if not any(fits):
            refuse(table, row)


def refuse(table: Table, row: int) -> NoReturn:
    raise InputError(f"{table.name} has a second table from row {row:,} on. {MEND}")


def later_titles(con: sql.Connection, table: Table) -> dict[int, str]:
    """By row: the lone cells right above a header that comes again, unless they head the first."""
    rows = [row - step for row, _ in _headers_below(con, table) for step in (2, 1)]
    cells = ", ".join(map(table.cell, table.header))
    found = con.sql(f"""
        SELECT row, list_filter([{cells}], lambda cell: cell NOT NULL) AS filled FROM {table.source}
        WHERE {sql.one_of("row", rows)} AND len(filled) = 1 ORDER BY row""").fetchall()
    known = {cell for own in table.preamble for cell in own}
    return {row: title for row, (title,) in found if title not in known}


def header_row(table: Table) -> list[str]:
    """The names as the file writes them, in lower case. None if it has no header."""
    row = (
        [" ".join(cell.split()).casefold() for cell in table.preamble[-1]] if table.preamble else []
    )
    is_header = any(name == own.casefold() for name, own in zip(row, table.header, strict=False))
    return row[: len(table.header)] if is_header else []


def _headers_below(con: sql.Connection, table: Table) -> list[tuple[int, list[str]]]:
    """The rows that begin with the header's first name, or that hold its names in another order."""
    names = header_row(table)
    if not any(names):
        return []
    at = next(at for at, name in enumerate(names) if name)
    cells = ", ".join(f"coalesce({table.cell(column)}, '')" for column in table.header)
    # Cells that are held as times are no names.
    opening, _ = table.halves(table.header[at])
    opens = sql.one_of(opening, filter(None, table.preamble[-1]))
    # Nearly every file has no such row, which one column shows.
    if not sql.row(con, f"SELECT 1 FROM {table.source} WHERE {opens} LIMIT 1"):
        return []
    found = con.sql(f"""
        SELECT row, [{cells}] FROM {table.source} WHERE {opens}
        ORDER BY row LIMIT {MOST_HEADERS}""").fetchall()
    rows = [(row, [" ".join(cell.split()).casefold() for cell in own]) for row, own in found]
    return [
        (row, own)
        for row, own in rows
        if sum(map(bool, own)) > 1 and (own[at] == names[at] or sorted(own) == sorted(names))
    ]
