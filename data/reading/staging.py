"""From runs of cells to a staged `Table`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ridelens.data import workers
from ridelens.data.reading import cutting, limits
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import MISSING
from ridelens.data.store.manifest import new_id

STAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
STAMP_BYTES = 19
CLOCK = re.compile(r".*\d:\d\d:\d\d.*")
MARK_STARTS = {text[0].encode() for text in MISSING}
JUDGED_CELLS, JUDGED_IN_SMALL_FILE = 50_000, 500
TIME = pa.timestamp("us")


@dataclass(frozen=True)
class TextRows:
    """A run of rows: their numbers in the file, and one array of text per column."""

    numbers: np.ndarray
    columns: Sequence[pa.Array]
    surplus: pa.Array | None = None
    """Of rows with more cells than the header has names, those further cells."""

    @classmethod
    def from_rows(
        cls, numbers: Sequence[int], rows: Sequence[Sequence[str]], width: int
    ) -> "TextRows":
        columns = [
            pa.array([row[at] if at < len(row) else None for row in rows], pa.string())
            for at in range(width)
        ]
        surplus = [", ".join(filter(None, map(str.strip, row[width:]))) or None for row in rows]
        return cls(np.array(numbers, np.int64), columns, pa.array(surplus, pa.string()))


@dataclass
class _Seen:
    """What the runs so far have shown; see the fields of `Table`."""

    plain: set[int]
    wholly_stamped: set[int]
    marked: set[int] = field(default_factory=set)
    rows: int = 0
    overflows: bool = False
    first_cells: dict[int, str] = field(default_factory=dict)


def stage(
    name: str, header: tuple[str, ...], runs: Iterable[TextRows], folder: Path, digest: str
) -> Table:
    """Write the cells, leaving out blank rows. One run is written while the next is read."""
    limits.check_columns(name, len(header))
    filled = (run for run in runs if len(run.numbers))
    first = next(filled, None) or TextRows.from_rows([0], [[]], len(header))
    clocks = _columns_like(CLOCK, first, range(len(header)))
    stamped = _columns_like(STAMP, first, clocks)
    cut = [at for at in clocks if at not in stamped]
    texts = [f"c{at}" for at in range(len(header))]
    pieces = {f"{piece}{at}": kind for at in cut for piece, kind in cutting.PIECES.items()}
    schema = pa.schema([
        ("row", pa.int64()), ("surplus", pa.string()),
        *((text, pa.string()) for text in texts), *((f"t{at}", TIME) for at in stamped),
        *pieces.items(),
    ])  # fmt: skip
    path, seen = folder / f"{new_id()}.parquet", _Seen(set(range(len(header))), set(stamped))
    repeating = [texts[at] for at in range(len(header)) if _repeats(first.columns[at])]
    steady = dict.fromkeys(["row", *(f"t{at}" for at in stamped)], "DELTA_BINARY_PACKED")

    def tidied(run: TextRows) -> pa.Table:
        rows = pa.table(_arrays(run, stamped, cut, seen), schema=schema)
        seen.rows += len(rows)
        return rows

    with pq.ParquetWriter(
        path,
        schema,
        use_dictionary=[*repeating, *pieces],
        column_encoding=steady,
        write_statistics=False,
        compression="none",
        store_schema=False,
    ) as writer:
        workers.overlapped(chain([first], filled), tidied, writer.write_table)
    return Table(
        name,
        header,
        path,
        seen.rows,
        digest,
        plain=frozenset(seen.plain),
        stamped=frozenset(stamped),
        wholly_stamped=frozenset(seen.wholly_stamped),
        cut=frozenset(cut),
        marked=frozenset(seen.marked),
        overflows=seen.overflows,
        first_cells=tuple(seen.first_cells.get(at, "") for at in range(len(header))),
    )


def _columns_like(pattern: re.Pattern[str], first: TextRows, among: Iterable[int]) -> list[int]:
    return [
        at
        for at in among
        if holds(first.columns[at], b":")
        and any(pattern.fullmatch(cell or "") for cell in first.columns[at][:20].to_pylist())
    ]


def _repeats(column: pa.Array) -> bool:
    """Whether its first cells repeat so much that a dictionary pays. Cards in order of time do not."""
    first = column[: JUDGED_CELLS if len(column) > JUDGED_CELLS else JUDGED_IN_SMALL_FILE]
    return 2 * len(first.unique()) <= len(first)


def holds(column: pa.Array, sequence: bytes) -> bool:
    """A quick look at a column's bytes, to spare most columns a pass over their cells."""
    return sequence in _bytes(column)


def _arrays(run: TextRows, stamped: list[int], cut: list[int], seen: _Seen) -> list[pa.Array]:
    """The columns of `Table.path`. What they show is added to `seen`."""
    size = len(run.numbers)
    surplus = pa.nulls(size, pa.string()) if run.surplus is None else run.surplus
    seen.overflows |= surplus.null_count < size
    texts, times, filled = [], [], surplus.is_valid().to_numpy(zero_copy_only=False)
    for at, column in enumerate(run.columns):
        data = _bytes(column)
        found = _times(column, data) if at in stamped else None
        if found is not None:
            text, has_text = pa.nulls(size, pa.string()), _lengths(column) > 0
        else:
            if not data.isascii() or any(mark in data for mark in (b".", b",", b"+")):
                seen.plain.discard(at)
            text, has_text, is_marked = _tidy(column, data)
            if has_text.any():
                seen.wholly_stamped.discard(at)
            if is_marked:
                seen.marked.add(at)
        if at not in seen.first_cells and has_text.any():
            seen.first_cells[at] = (text if found is None else column)[has_text.argmax()].as_py()
        texts.append(text)
        filled |= has_text
        if at in stamped:
            times.append(pa.nulls(size, TIME) if found is None else found)
    pieces = []
    for at in cut:
        head, tail, micros = cutting.cut(texts[at])
        pieces += [head, tail, micros]
        if not micros.to_numpy().any():
            texts[at] = pa.nulls(size, pa.string())
    arrays = [pa.array(run.numbers), surplus, *texts, *times, *pieces]
    return arrays if filled.all() else [array.filter(filled) for array in arrays]


def _bytes(column: pa.Array) -> bytes:
    data = column.buffers()[2]
    return b"" if data is None else data.to_pybytes()


def _lengths(column: pa.Array) -> np.ndarray:
    lengths = np.diff(cutting.bounds(column))
    return lengths * column.is_valid().to_numpy(False) if column.null_count else lengths


def _times(column: pa.Array, data: bytes) -> pa.Array | None:
    """The cells as times, if every one is spelled exactly as its time would be written back."""
    bounds, lengths = cutting.bounds(column), _lengths(column)
    gaps = data[bounds[0] + len("2025-03-17") : bounds[-1] : STAMP_BYTES]
    if gaps.strip(b" ") or np.count_nonzero(lengths == STAMP_BYTES) + column.null_count < len(
        column
    ):
        return None
    try:
        return column.cast(TIME)
    except pa.ArrowInvalid:
        return None


def _tidy(column: pa.Array, data: bytes) -> tuple[pa.Array, np.ndarray, bool]:
    """The cells without padding, with plain spaces and digits, and NULL if empty; which of them
    hold anything; and whether any is a mark for a missing value. The first and last bytes of the
    cells tell which steps are needed."""
    bounds, codes = cutting.bounds(column), np.frombuffer(data or b"0", np.uint8)

    def at(places: np.ndarray) -> np.ndarray:
        return codes.take(places, mode="clip")

    blank = ord(" ")
    if not data.isascii() or (
        codes.min() <= blank and min(at(bounds[:-1]).min(), at(bounds[1:] - 1).min()) <= blank
    ):
        column = pc.utf8_trim(column, " \t\r\n\0\x1a\u00a0\u202f\u3000\u200b\ufeff")
        if b"\xc2\xa0" in data:
            column = pc.replace_substring(column, "\u00a0", " ")
        if b"\xef\xbc" in data:
            is_number = pc.match_substring_regex(column, r"^[0-9０-９.．,，:：/／+＋\-－ 　]+$")
            column = pc.if_else(is_number, pc.utf8_normalize(column, "NFKC"), column)
        may_be_marked = True
    else:
        may_be_marked = any(
            mark in data and mark in at(bounds[:-1]).tobytes() for mark in MARK_STARTS
        )
    is_marked = may_be_marked and bool(pc.any(pc.is_in(column, pa.array(MISSING))).as_py())
    has_text = _lengths(column) > 0
    if np.count_nonzero(has_text) + column.null_count < len(column):
        column = pc.if_else(has_text, column, None)
    return column, has_text, is_marked
