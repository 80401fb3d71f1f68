"""DuckDB connections, and the only ways in which users' text and paths get into a query."""

import glob
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "2.5GB"
"""Past this, a query spills to disk."""


@contextmanager
def connect(spill_under: Path | None = None) -> Iterator[Connection]:
    """A private in-memory database that never downloads an extension."""
    with (
        tempfile.TemporaryDirectory(prefix="ridelens-", dir=spill_under) as spill,
        duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "memory_limit": MEMORY_LIMIT,
                "temp_directory": spill,
            }
        ) as con,
    ):
        con.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        yield con


def literal(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool | int | float):
        return str(value)
    return "'" + str(value).replace("'", "''").replace("\0", "") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def one_of(expression: str, values: Iterable[object]) -> str:
    listed = ", ".join(map(literal, values))
    return f"{expression} IN ({listed})" if listed else "false"


def parquet(*paths: Path, options: str = "") -> str:
    """A table expression for exactly these files, whatever characters their paths hold."""
    listed = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{listed}], hive_partitioning = false{options and ', ' + options})"


def write_parquet(con: Connection, query: str, path: Path) -> int:
    """Store a query's result, and return its number of rows."""
    return row(con, f"COPY ({query}) TO {literal(path)} (FORMAT parquet)")[0]


def row(con: Connection, query: str) -> tuple[Any, ...]:
    """The first row of a query, or () if it has none."""
    rows = con.execute(query).fetchall()
    return rows[0] if rows else ()
