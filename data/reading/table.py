"""A table of text cells, staged as Parquet, whatever form its file had."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ridelens.data import sql
from ridelens.data.reading.vocabulary import MISSING, key

SAMPLE_ROWS = 2_000
ROW_BITS = 40
DAY_ZERO = dt.date(1899, 12, 30)


@dataclass(frozen=True)
class Table:
    name: str
    """As messages call it: the file, with the sheet or zip member if there is one."""
    header: tuple[str, ...]
    path: Path
    """Columns `row`, `surplus`, then `c0`, `c1`, ... Cells are trimmed; empty ones are NULL."""
    rows: int
    digest: str
    encoding: str = ""
    container: str = ""
    """The workbook or zip that it came in, where other tables may be the ones that matter."""
    preamble: tuple[tuple[str, ...], ...] = ()
    """The rows above the data: titles, comments, and the header."""
    plain: frozenset[int] = frozenset()
    """Columns of ASCII with no point, comma or plus, in which no id needs respelling."""
    stamped: frozenset[int] = frozenset()
    """Columns of times, with a twin `t0`, `t1`, ... It holds the runs of rows that were all spelled
    like 2025-03-17 08:05:00, and their text is NULL."""
    wholly_stamped: frozenset[int] = frozenset()
    """Those of them that have no other rows."""
    cut: frozenset[int] = frozenset()
    """Columns of times in other spellings, with twins `head0`, `tail0` and `micros0`: see `cutting`.
    Where the first two spell a run of rows, the file does not repeat its text."""
    marked: frozenset[int] = frozenset()
    """Columns in which some cells hold a mark for a missing value, such as NULL or #VALUE!."""
    overflows: bool = False
    """Whether any row has more cells than the header. The column `surplus` holds the further ones."""
    foreign_names: tuple[bytes, ...] = ()
    """Of text that is not Unicode, a few cells as the file has them, to judge `encoding` by."""
    units: tuple[str, ...] = ()
    """Each column's unit, if a row under the header gives them."""
    day_zero: dt.date = DAY_ZERO
    """The day from which a spreadsheet's dates count, where they are bare numbers."""
    notes: tuple[str, ...] = ()
    """What the user should know about the file itself."""
    timetable: Path | None = None
    """Of a GTFS feed that has one: the folder with the tables of `columns.TIMETABLE`."""
    first_cells: tuple[str, ...] = ()
    """Each column's first cell that holds anything, or '' if none does."""
    parts: tuple[Path, ...] = ()
    """If it stands for several like tables: the `path` of each."""

    @property
    def layout(self) -> frozenset[str]:
        return layout(self.header)

    @property
    def part(self) -> str:
        """SQL for the number of the part that a row is from."""
        return f"(row >> {ROW_BITS})" if self.parts else "(0::BIGINT)"

    @property
    def own_row(self) -> str:
        """SQL for its number within that part."""
        return f"(row & {2**ROW_BITS - 1})" if self.parts else "row"

    @property
    def source(self) -> str:
        """SQL for the rows, each of which may be `overflowing`. A mark is NULL in `c0`, and is kept
        in a twin `w0`."""
        replaced = [
            f"coalesce(c{at}, head{at} || if(ends_with(head{at}, ':'), tail{at}, '')) AS c{at}"
            for at in sorted(self.cut)
        ]
        if self.parts:
            replaced.append(f"row + (file_index::BIGINT << {ROW_BITS}) AS row")
        cells = f"* REPLACE ({', '.join(replaced)})" if replaced else "*"
        files = sql.parquet(*self.parts or [self.path])
        rows = f"(SELECT {cells}, {self.surplus} NOT NULL AS overflowing FROM {files})"
        if not self.marked:
            return rows
        marked = [f"c{at}" for at in self.marked] + [f"head{at}" for at in self.marked & self.cut]
        known = ", ".join(
            f"CASE WHEN NOT {sql.one_of(column, MISSING)} THEN {column} END AS {column}"
            for column in marked
        )
        written = ", ".join(f"c{at} AS w{at}" for at in sorted(self.marked))
        return f"(SELECT * REPLACE ({known}), {written} FROM {rows})"

    def find(self, name: str) -> str | None:
        """The column of this name, whatever its case, spaces and accents."""
        return next((column for column in self.header if key(column) == key(name)), None)

    def cell(self, column: str | None) -> str:
        """SQL for a column's text; NULL where it is empty or marked as missing."""
        if column is None:
            return "CAST(NULL AS VARCHAR)"
        text, time = self.halves(column)
        return f"coalesce({text}, CAST({time} AS VARCHAR))" if time else text

    def as_written(self, column: str | None) -> str:
        """SQL for a column's text, with marks such as #VALUE! kept."""
        if column is None or (at := self.header.index(column)) not in self.marked:
            return self.cell(column)
        return f"coalesce(w{at}, {self.cell(column)})"

    @property
    def surplus(self) -> str:
        """SQL for the cells of a row that lie beyond the header's last name, joined by commas."""
        return "surplus" if self.overflows else self.cell(None)

    def halves(self, column: str) -> tuple[str, str | None]:
        """SQL for the cells that are held as text, and for any that are held as times."""
        at = self.header.index(column)
        text = self.cell(None) if at in self.wholly_stamped else f"c{at}"
        return text, f"t{at}" if at in self.stamped else None

    def pieces(self, column: str) -> tuple[str, str, str] | None:
        """SQL for the head, the tail and the microseconds, if the column is `cut`."""
        at = self.header.index(column)
        return (f"head{at}", f"tail{at}", f"micros{at}") if at in self.cut else None

    def is_wholly_stamped(self, column: str) -> bool:
        return self.header.index(column) in self.wholly_stamped

    def is_plain(self, column: str) -> bool:
        return self.header.index(column) in self.plain

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Rows from all through the file, in order, under the header's names."""
        step = max(self.rows // SAMPLE_ROWS, 1)
        cells = ", ".join(map(self.cell, self.header))
        with sql.reader({}) as con:
            sample = con.sql(f"""
                SELECT {cells} FROM {self.source}
                WHERE hash(row) % {step} = 0 AND NOT overflowing ORDER BY row""").df()
        return sample.set_axis(self.header, axis=1).astype("str")


def layout(header: Iterable[str]) -> frozenset[str]:
    """Equal for files that have the same columns, in any order and case."""
    return frozenset(map(key, header))
