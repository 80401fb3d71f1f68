"""A table of text cells, staged as Parquet, whatever form its file had."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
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
    """Columns `row`, `overflowing`, then `c0`, `c1`, ... Cells are trimmed; missing ones are NULL."""
    rows: int
    digest: str
    encoding: str = ""
    container: str = ""
    """The workbook or zip that it came in, where other tables may be the ones that matter."""
    preamble: tuple[tuple[str, ...], ...] = ()
    """The rows above the data: titles, comments, and the header."""
    plain: frozenset[int] = frozenset()
    """Columns of ASCII with no point, comma or plus, in which no id needs respelling."""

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
        """SQL for a column's text."""
        return "CAST(NULL AS VARCHAR)" if column is None else f"c{self.header.index(column)}"

    def is_plain(self, column: str) -> bool:
        return self.header.index(column) in self.plain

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


def stage(
    name: str, header: tuple[str, ...], runs: Iterable[Cells], folder: Path, digest: str
) -> Table:
    """Write the cells, leaving out blank rows. One run is written while the next is read."""
    limits.check_columns(name, len(header))
    fields = [("row", pa.int64()), ("overflowing", pa.bool_())]
    schema = pa.schema(fields + [(f"c{at}", pa.string()) for at in range(len(header))])
    path, rows, plain = folder / f"{new_id()}.parquet", 0, set(range(len(header)))
    with (
        pq.ParquetWriter(
            path, schema, use_dictionary=False, write_statistics=False, compression="lz4"
        ) as writer,
        ThreadPoolExecutor(1) as background,
    ):
        writing = background.submit(bool)
        for run in (run for run in runs if len(run.numbers)):
            overflowing = (
                np.zeros(len(run.numbers), bool) if run.overflowing is None else run.overflowing
            )
            columns, filled = [], overflowing.copy()
            for at, column in enumerate(run.columns):
                data = _bytes(column)
                if not data.isascii() or any(mark in data for mark in (b".", b",", b"+")):
                    plain.discard(at)
                tidy, has_text = _tidy(column, data)
                columns.append(tidy)
                filled |= has_text
            batch = pa.table([run.numbers, overflowing, *columns], schema=schema)
            writing.result()
            writing = background.submit(
                writer.write_table, batch if filled.all() else batch.filter(filled)
            )
            rows += int(filled.sum())
        writing.result()
    return Table(name, header, path, rows, digest, plain=frozenset(plain))


def holds(column: pa.Array, sequence: bytes) -> bool:
    """A quick look at a column's bytes, to spare most columns a pass over their cells."""
    return sequence in _bytes(column)


def _bytes(column: pa.Array) -> bytes:
    data = column.buffers()[2]
    return b"" if data is None else data.to_pybytes()


def _tidy(column: pa.Array, data: bytes) -> tuple[pa.Array, np.ndarray]:
    """The cells without padding, with plain spaces and digits, and NULL if missing; and which of
    them held anything. The first and last bytes of the cells tell which steps are needed."""
    bounds = np.frombuffer(column.buffers()[1], np.int32)[column.offset :][: len(column) + 1]
    padded = np.frombuffer(data + b"0", np.uint8)
    first, last = padded[bounds[:-1]], padded[bounds[1:] - 1]
    if not data.isascii() or min(first.min(), last.min()) <= ord(" "):
        column = pc.utf8_trim(column, " \t\r\n\0\x1a\u00a0\u202f\u3000\u200b\ufeff")
        if b"\xc2\xa0" in data:
            column = pc.replace_substring(column, "\u00a0", " ")
        if b"\xef\xbc" in data:
            is_number = pc.match_substring_regex(column, r"^[0-9０-９.．,，:：/／+＋\-－ 　]+$")
            column = pc.if_else(is_number, pc.utf8_normalize(column, "NFKC"), column)
        may_be_marked = True
    else:
        may_be_marked = any(
            mark in first.tobytes() for mark in {text[0].encode() for text in MISSING}
        )
    has_text = pc.fill_null(pc.binary_length(column), 0).to_numpy() > 0
    known = has_text
    if may_be_marked:
        known = has_text & ~pc.is_in(column, pa.array(MISSING)).to_numpy(zero_copy_only=False)
    return column if known.all() else pc.if_else(known, column, None), has_text
