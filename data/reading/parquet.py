"""Parquet: one file, or the parts of a table that Spark or a warehouse has written to a folder."""

import hashlib
import itertools
import re
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ridelens.data.errors import InputError
from ridelens.data.reading import limits
from ridelens.data.reading.header import unique_names
from ridelens.data.reading.staging import TextRows, stage
from ridelens.data.reading.table import Table
from ridelens.data.reading.typed import EXACT_BELOW, as_text, file_digest

PARTITION = re.compile(r"(\w+)=(.*)")
"""The name of a folder that gives a column its value, such as `service_date=2025-03-17`."""
NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def partition(path: PurePath) -> dict[str, str]:
    """The columns that the folders right above a part give it, outermost first."""
    folders = itertools.takewhile(bool, (PARTITION.fullmatch(up.name) for up in path.parents))
    found = [(match[1], unquote(match[2])) for match in folders if match]
    return {name: "" if value == NO_VALUE else value for name, value in reversed(found)}


def table_folder(path: Path) -> Path | None:
    """The folder of the table of which this file is a part, if it is one."""
    depth = len(partition(path))
    is_part = path.suffix.lower() == ".parquet" and (depth or path.name.startswith("part-"))
    return path.parents[depth] if is_part else None


def read_parquet(name: str, parts: Mapping[Path, Mapping[str, str]], folder: Path) -> Table:
    """One table from these files, each with its `partition`. Columns are matched by name."""

    def runs() -> Iterator[TextRows]:
        first = 1
        for path, given in parts.items():
            with pq.ParquetFile(path) as file:
                instants = _spark_instants(file)
                for batch in file.iter_batches(250_000):
                    size, cells = len(batch), _columns(pa.table(batch), instants)
                    columns = [
                        _texts(cells[field].combine_chunks())
                        if field in cells
                        else pa.repeat(given.get(field, ""), size)
                        for field in fields
                    ]
                    yield TextRows(np.arange(first, first + size), columns)
                    first += size

    fields: list[str] = []
    try:
        size = 0
        for path, given in parts.items():
            with pq.ParquetFile(path) as file:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                size += sum(group.total_byte_size for group in groups)
                own = _columns(file.schema_arrow.empty_table(), set())
                fields = list(dict.fromkeys([*fields, *own, *given]))
        limits.check_size(name, size, limits.UNPACKED_BYTES, " unpacked")
        return stage(name, unique_names(fields), runs(), folder, _digest(parts))
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"{name} cannot be read as Parquet: {error}") from error


def _digest(parts: Mapping[Path, Mapping[str, str]]) -> str:
    each = [file_digest(path) + "".join(given.values()) for path, given in parts.items()]
    is_one_file = len(parts) == 1 and not any(parts.values())
    return each[0] if is_one_file else hashlib.sha256(" ".join(sorted(each)).encode()).hexdigest()


def _spark_instants(file: pq.ParquetFile) -> set[str]:
    """Spark writes its timestamps in UTC, in an old type that has no way to say so."""
    if b"org.apache.spark.version" not in (file.metadata.metadata or {}):
        return set()
    return {column.path for column in file.schema if column.physical_type == "INT96"}


def _columns(table: pa.Table, instants: set[str]) -> dict[str, pa.ChunkedArray]:
    """By name, with a column for each field of a struct."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return {
        name: column.cast(pa.timestamp("ns", "UTC")) if name in instants else column
        for name, column in zip(unique_names(table.column_names), table.columns, strict=True)
    }


def _texts(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _texts(column.dictionary).take(column.indices)
    if isinstance(kind, pa.BaseExtensionType):
        return _texts(column.storage)
    if pa.types.is_nested(kind):
        return pa.nulls(len(column), pa.string())
    if "binary" in str(kind):
        return _binary_texts(column)
    if pa.types.is_duration(kind):
        return pa.array(map(as_text, column.to_pylist()), pa.string())
    if pa.types.is_decimal(kind) and kind.scale > 0:
        zero = pc.replace_substring_regex(column.cast(pa.string()), r"^0E-\d+$", "0")
        return pc.replace_substring_regex(zero, r"\.0+$|(\.\d*[1-9])0+$", r"\1")
    if pa.types.is_floating(kind):
        exact = pc.less(pc.abs(column.cast(pa.float64())), float(EXACT_BELOW))
        whole = pc.if_else(pc.and_(pc.equal(pc.floor(column), column), exact), column, None)
        return pc.coalesce(whole.cast(pa.int64()).cast(pa.string()), column.cast(pa.string()))
    if pa.types.is_timestamp(kind):
        seconds = column.cast(pa.timestamp("s", kind.tz), safe=False)
        column = seconds if seconds.cast(kind).equals(column) else column
    return column.cast(pa.string())


def _binary_texts(column: pa.Array) -> pa.Array:
    """Older writers store text as plain bytes. Other bytes are an id, or a hash of one."""

    def text(value: bytes) -> str:
        spelled = value.decode(errors="replace")
        if spelled.isprintable() and "\ufffd" not in spelled:
            return spelled
        return str(uuid.UUID(bytes=value)) if len(value) == 16 else value.hex()

    coded = column.dictionary_encode()
    return pa.array(map(text, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
