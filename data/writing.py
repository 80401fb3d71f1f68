"""Millions of rows to one Parquet file, or dealt out to several."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.data import sql, workers

Coded = Mapping[str, Sequence[str]]
"""All the values of some columns of text. Those are handed over as numbers, which halves their cost,
and stored as text all the same."""

ALL_AT_ONCE = 1 << 20
MOST_CODES = 30_000
"""Each row group repeats the whole list of a column's values."""


def write_many(
    con: sql.Connection,
    query: str,
    *paths: Path,
    to: str = "",
    without: Sequence[str] = (),
    coded: Coded | None = None,
) -> None:
    """Store a query's result in one file or in a few, however large it is.

    Parameters:
        to: With several paths, SQL for the number of each row's.
        without: Columns that only `to` reads.
    """
    stored = _stored(con, without, coded)
    if len(paths) == 1:
        rows = f"SELECT {stored} FROM ({query})"
        con.execute(
            f"COPY ({rows}) TO {sql.literal(paths[0])} (FORMAT parquet, PARQUET_VERSION V2)"
        )
    else:
        _deal_out(con, f"SELECT ({to})::INTEGER, {stored} FROM ({query})", paths)


def write_parts(
    con: sql.Connection,
    query: str,
    paths: Sequence[Path],
    varied: Sequence[str] = (),
    coded: Coded | None = None,
) -> None:
    """Store each row in the path that its column `part` numbers. With several paths, the rows must
    fit in memory. The `varied` columns seldom repeat a value, so a dictionary would not pay."""
    if len(paths) == 1:
        write_many(con, query, *paths, without=["part"], coded=coded)
        return
    found = con.sql(f"SELECT part, {_stored(con, ['part'], coded)} FROM ({query})")
    rows = found.to_arrow_table(ALL_AT_ONCE)
    part, rows = rows[0].to_numpy(), rows.remove_column(0)
    if (np.diff(part) < 0).any():
        order = np.argsort(part, kind="stable")
        part, rows = part[order], rows.take(order)
    bounds, options = np.searchsorted(part, range(len(paths) + 1)), _options(rows.schema, varied)
    for path, (first, end) in zip(paths, pairwise(bounds), strict=True):
        pq.write_table(rows[first:end], path, sql.ROW_GROUP, **options)


def _stored(con: sql.Connection, without: Sequence[str], coded: Coded | None) -> str:
    """SQL for the columns to store."""
    stored = f"* EXCLUDE ({', '.join(without)})" if without else "*"
    codes = [_code(con, *own) for own in (coded or {}).items() if 0 < len(own[1]) <= MOST_CODES]
    return f"{stored} REPLACE ({', '.join(codes)})" if codes else stored


def _options(schema: pa.Schema, varied: Sequence[str] = ()) -> dict[str, Any]:
    """For Arrow's writer."""
    steady = [field.name for field in schema if field.type in ("int64", "timestamp[us]")]
    return {
        "use_dictionary": [name for name in schema.names if name not in (*steady, *varied)],
        "column_encoding": dict.fromkeys(steady, "DELTA_BINARY_PACKED"),
        "write_statistics": [field.name for field in schema if field.type == "timestamp[us]"],
        "store_schema": False,
    }


def _deal_out(con: sql.Connection, query: str, paths: Sequence[Path]) -> None:
    """Each row to the path that its first column numbers. Arrow does that in three quarters of the
    time that DuckDB's PARTITION_BY takes."""
    con.execute("SET streaming_buffer_size = '32MB'")
    batches = con.sql(query).to_arrow_reader(sql.ROW_GROUP * min(len(paths), 3))
    schema = batches.schema.remove(0)
    with ExitStack() as stack:
        writers = [
            stack.enter_context(pq.ParquetWriter(path, schema, **_options(schema)))
            for path in paths
        ]
        threads = stack.enter_context(ThreadPoolExecutor(workers.MOST_THREADS))

        def write(batch: pa.RecordBatch) -> None:
            place, batch = batch[0].to_numpy(), batch.remove_column(0)

            def write_own(number: int) -> None:
                writers[number].write_batch(batch.take(np.flatnonzero(place == number)))

            list(threads.map(write_own, np.flatnonzero(np.bincount(place))))

        workers.overlapped(batches, write)


def _code(con: sql.Connection, column: str, values: Sequence[str]) -> str:
    """SQL for the column as an ENUM. TRY_CAST is the quick one; CAST fails on an unlisted value,
    which would else be lost."""
    # DuckDB stores '' for each value that a row group lacks, and a cast that fails is very slow.
    con.register("listed_values", pa.table({"value": list(dict.fromkeys([*values, ""]))}))
    con.execute(f"CREATE OR REPLACE TYPE {column}_code AS ENUM (FROM listed_values)")
    return f"coalesce(TRY_CAST({column} AS {column}_code), CAST({column} AS {column}_code)) AS {column}"
