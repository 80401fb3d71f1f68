"""A table of text cells, staged as Parquet, whatever form its file had."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ridelens.data import sql
from ridelens.data.reading import limits
from ridelens.data.reading.vocabulary import MISSING, key
from ridelens.data.store.workspace import new_id

SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Cells:
    """A run of rows: their numbers in the file, and one array of text per column."""

    numbers: np.ndarray
    columns: Sequence[pa.Array]
    overflowing: np.ndarray | None = None
    """Rows with more cells than the header has names."""

    @classmethod
    def from_rows(
        cls, numbers: Sequence[int], rows: Sequence[Sequence[str]], width: int
    ) -> "Cells":
        columns = [
            pa.array([row[at] if at < len(row) else None for row in rows], pa.string())
            for at in range(width)
        ]
        overflowing = [any(cell.strip() for cell in row[width:]) for row in rows]
        return cls(np.array(numbers, np.int64), columns, np.array(overflowing, bool))


@dataclass(frozen=True)
class Table:
    name: str
    """As messages call it: the file, with the sheet or zip member if there is one."""
    header: tuple[str, ...]
    path: Path
    """Columns `row`, `overflowing`, then `c0`, `c1`, ... Cells are trimmed; empty ones are NULL."""
    rows: int
    digest: str
    encoding: str = ""
    container: str = ""
    """The workbook or zip that it came in, where other tables may be the ones that matter."""
    preamble: tuple[tuple[str, ...], ...] = ()
    """The rows above the data: titles, comments, and the header."""

    @property
    def layout(self) -> frozenset[str]:
        return layout(self.header)

    @property
    def source(self) -> str:
        return sql.parquet(self.path)

    def find(self, name: str) -> str | None:
        """The column of this name, whatever its case, spaces and accents."""
        return next((column for column in self.header if key(column) == key(name)), None)

    def cell(self, column: str | None) -> str:
        """SQL for a column's text; NULL where it holds a mark for 'missing'."""
        if column is None:
            return "CAST(NULL AS VARCHAR)"
        cell = f"c{self.header.index(column)}"
        return f"(CASE WHEN {sql.one_of(cell, MISSING)} THEN NULL ELSE {cell} END)"

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Rows from all through the file, in order, under the header's names."""
        step = max(self.rows // SAMPLE_ROWS, 1)
        cells = ", ".join(map(self.cell, self.header))
        with sql.connect() as con:
            sample = con.sql(f"""
                SELECT {cells} FROM {self.source}
                WHERE hash(row) % {step} = 0 AND NOT overflowing ORDER BY row""").df()
        return sample.set_axis(self.header, axis=1).astype("str")


def layout(header: Iterable[str]) -> frozenset[str]:
    """Equal for files that have the same columns, in any order and case."""
    return frozenset(map(key, header))


def stage(name: str, width: int, runs: Iterable[Cells], folder: Path) -> tuple[Path, int]:
    """Write the cells, leaving out blank rows. Returns the file and its number of rows."""
    limits.check_columns(name, width)
    fields = [("row", pa.int64()), ("overflowing", pa.bool_())]
    schema = pa.schema(fields + [(f"c{at}", pa.string()) for at in range(width)])
    path, rows = folder / f"{new_id()}.parquet", 0
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as writer:
        for run in runs:
            overflowing = run.overflowing
            if overflowing is None:
                overflowing = np.zeros(len(run.numbers), bool)
            columns, filled = [], pa.array(overflowing)
            for column in run.columns:
                text = _tidy(column)
                has_text = pc.fill_null(pc.not_equal(text, ""), False)
                columns.append(
                    text if has_text.false_count == 0 else pc.if_else(has_text, text, None)
                )
                filled = pc.or_(filled, has_text)
            batch = pa.table([run.numbers, overflowing, *columns], schema=schema)
            writer.write_table(batch.filter(filled) if filled.false_count else batch)
            rows += filled.true_count
    return path, rows


def holds(column: pa.Array, sequence: bytes) -> bool:
    """A quick look at a column's bytes, to spare most columns a pass over their cells."""
    data = column.buffers()[2]
    return data is not None and sequence in data.to_pybytes()


def _tidy(column: pa.Array) -> pa.Array:
    """Without padding, with plain spaces, and with full-width numbers in plain digits."""
    column = pc.utf8_trim(column, " \t\r\n\0\x1a\u00a0\u202f\u3000\u200b\ufeff")
    if holds(column, b"\xc2\xa0"):
        column = pc.replace_substring(column, "\u00a0", " ")
    if holds(column, b"\xef\xbc"):
        is_number = pc.match_substring_regex(column, r"^[0-9０-９.．,，:：/／+＋\-－ 　]+$")
        column = pc.if_else(is_number, pc.utf8_normalize(column, "NFKC"), column)
    return column
