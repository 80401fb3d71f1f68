"""Millions of rows to one Parquet file, or dealt out to several."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.data import sql, workers

MOST_CODES = 30_000
"""Each row group repeats the whole list of a column's values."""


def write_many(
    con: sql.Connection,
    query: str,
    *paths: Path,
    to: str = "",
    without: Sequence[str] = (),
    varied: Sequence[str] = (),
    coded: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Store a query's result.

    Parameters:
        to: With several paths, SQL for the number of each row's.
        without: Columns that only `to` reads.
        varied: Columns that seldom repeat a value, so that a dictionary would not pay.
        coded: All the values of some columns of text. Those are handed over as numbers, which
            halves their cost, and stored as text all the same.
    """
    stored = f"* EXCLUDE ({', '.join(without)})" if without else "*"
    if codes := [
        _code(con, *own) for own in (coded or {}).items() if 0 < len(own[1]) <= MOST_CODES
    ]:
        stored += f" REPLACE ({', '.join(codes)})"
    if len(paths) == 1:
        rows = f"SELECT {stored} FROM ({query})"
        con.execute(
            f"COPY ({rows}) TO {sql.literal(paths[0])} (FORMAT parquet, PARQUET_VERSION V2)"
        )
    else:
        _deal_out(con, f"SELECT ({to})::INTEGER, {stored} FROM ({query})", paths, varied)


def _deal_out(
    con: sql.Connection, query: str, paths: Sequence[Path], varied: Sequence[str]
) -> None:
    """Each row to the path that its first column numbers. Arrow does that in three quarters of the
    time that DuckDB's PARTITION_BY takes."""
    con.execute("SET streaming_buffer_size = '32MB'")
    batches = con.sql(query).to_arrow_reader(sql.ROW_GROUP * min(len(paths), 3))
    schema = batches.schema.remove(0)
    steady = [field.name for field in schema if field.type in ("int64", "timestamp[us]")]
    options = {
        "use_dictionary": [name for name in schema.names if name not in (*steady, *varied)],
        "column_encoding": dict.fromkeys(steady, "DELTA_BINARY_PACKED"),
        "write_statistics": [field.name for field in schema if field.type == "timestamp[us]"],
        "store_schema": False,
    }
    with ExitStack() as stack:
        writers = [stack.enter_context(pq.ParquetWriter(path, schema, **options)) for path in paths]
        threads = stack.enter_context(ThreadPoolExecutor(workers.MOST_THREADS))

        def write(batch: pa.RecordBatch) -> None:
            place, batch = batch[0].to_numpy(), batch.remove_column(0)

            def write_own(number: int) -> None:
                own = np.flatnonzero(place == number)
                is_one_run = own[-1] - own[0] < len(own)
                writers[number].write_batch(
                    batch.slice(own[0], len(own)) if is_one_run else batch.take(own)
                )

            list(threads.map(write_own, np.flatnonzero(np.bincount(place))))

        workers.overlapped(batches, write)


def _code(con: sql.Connection, column: str, values: Sequence[str]) -> str:
    """SQL for the column as an ENUM. TRY_CAST is the quick one; CAST fails on an unlisted value,
    which would else be lost."""
    # DuckDB stores '' for each value that a row group lacks, and a cast that fails is very slow.
    con.register("listed_values", pa.table({"value": list(dict.fromkeys([*values, ""]))}))
    con.execute(f"CREATE OR REPLACE TYPE {column}_code AS ENUM (FROM listed_values)")
    return f"coalesce(TRY_CAST({column} AS {column}_code), CAST({column} AS {column}_code)) AS {column}"
