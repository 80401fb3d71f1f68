"""Workbooks, Parquet and JSON: typed values, written out as the text that a CSV would hold."""

import datetime as dt
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ridelens.data.errors import InputError
from ridelens.data.reading import limits
from ridelens.data.reading.header import HEAD_ROWS, find_header, unique_names
from ridelens.data.reading.staging import TextRows, stage
from ridelens.data.reading.table import Table

EXACT_BELOW = 10**15
"""A floating-point number, and so a spreadsheet, keeps 15 digits."""


def read_workbook(name: str, path: Path, folder: Path) -> Iterator[Table]:
    digest = _digest(path)
    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            for title in book.sheet_names:
                sheet = book.get_sheet_by_name(title, load_merged_cells=False)
                limits.check_columns(name, sheet.width)
                rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                if header := find_header(rows[:HEAD_ROWS]):
                    above, width = header.rows_above_data, len(header.names)
                    cells = TextRows.from_rows(range(above + 1, len(rows) + 1), rows[above:], width)
                    label = f"{name}, sheet {title}" if len(book.sheet_names) > 1 else name
                    table = stage(label, header.names, [cells], folder, f"{digest} {title}")
                    yield replace(table, container=name, preamble=header.preamble)
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}") from error


def read_parquet(name: str, path: Path, folder: Path) -> Table:
    def runs(file: pq.ParquetFile) -> Iterator[TextRows]:
        first = 1
        for batch in file.iter_batches(250_000):
            yield TextRows(np.arange(first, first + len(batch)), [_texts(c) for c in batch.columns])
            first += len(batch)

    try:
        with pq.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            limits.check_size(
                name, sum(g.total_byte_size for g in groups), limits.UNPACKED_BYTES, " unpacked"
            )
            header = unique_names(file.schema_arrow.names)
            return stage(name, header, runs(file), folder, _digest(path))
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"{name} cannot be read as Parquet: {error}") from error


def read_json(name: str, path: Path, folder: Path) -> Table | None:
    """The longest collection of records, however deep it lies. Covers GeoJSON points."""
    collections: dict[str, list[dict[str, str]]] = defaultdict(list)
    try:
        _collect(json.loads(path.read_bytes()), "", collections)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be read as JSON: {error}") from error
    if not collections:
        return None
    records = max(collections.values(), key=len)
    fields = list(dict.fromkeys(field for record in records for field in record))
    limits.check_columns(name, len(fields))
    rows = [[record.get(field, "") for field in fields] for record in records]
    cells = TextRows.from_rows(range(1, len(rows) + 1), rows, len(fields))
    return stage(name, unique_names(fields), [cells], folder, _digest(path))


def _collect(node: Any, place: str, collections: dict[str, list[dict[str, str]]]) -> None:
    members: list[tuple[dict[str, str], dict[str, Any]]]
    if isinstance(node, dict) and node.get("type") == "Feature":
        node = [node]
    if isinstance(node, list):
        members = [({}, item) for item in node if isinstance(item, dict)]
    elif not isinstance(node, dict):
        return
    elif len(node) > 1 and all(isinstance(item, dict) for item in node.values()):
        members = [({"key": label}, item) for label, item in node.items()]
    else:
        for label, item in node.items():
            _collect(item, f"{place}/{label}", collections)
        return
    for label_field, record in members:
        collections[place].append(_flat(record) | label_field)
        for field, item in record.items():
            if isinstance(item, list):
                _collect(item, f"{place}/{field}", collections)


def _flat(record: dict[str, Any]) -> dict[str, str]:
    flat: dict[str, str] = {}
    for field, value in record.items():
        if isinstance(value, dict) and field == "geometry" and value.get("type") != "Point":
            flat[field] = json.dumps(value)
        elif isinstance(value, dict):
            flat |= _flat(value)
        elif not isinstance(value, list):
            flat[field] = _text(value)
        elif all(isinstance(item, int | float) for item in value):
            flat[field] = ",".join(map(str, value[:2]))
    return flat


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < EXACT_BELOW else f"{value:.15e}"
    if isinstance(value, dt.datetime):
        # A workbook holds times as fractions of a day, which can fall just short of the second.
        return str((value + dt.timedelta(seconds=0.5)).replace(microsecond=0))
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date.min, value) - dt.datetime.min
    if isinstance(value, dt.timedelta):
        seconds = round(value.total_seconds())
        return f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
    return "" if value is None else str(value)


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.nulls(len(column), pa.string())
    if pa.types.is_duration(column.type) or pa.types.is_binary(column.type):
        values = (v.decode("latin-1") if isinstance(v, bytes) else v for v in column.to_pylist())
        return pa.array(map(_text, values), pa.string())
    if pa.types.is_floating(column.type):
        exact = pc.less(pc.abs(column.cast(pa.float64())), float(EXACT_BELOW))
        whole = pc.if_else(pc.and_(pc.equal(pc.floor(column), column), exact), column, None)
        return pc.coalesce(whole.cast(pa.int64()).cast(pa.string()), column.cast(pa.string()))
    return column.cast(pa.string())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
