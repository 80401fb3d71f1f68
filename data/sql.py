"""DuckDB connections, and the only ways in which users' text and paths get into a query."""

import atexit
import glob
import tempfile
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from ridelens.data import interest, workers

Connection = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "2.5GB"
"""Past this, a query spills to disk."""

ROW_GROUP = 122_880

BRIEF_SECONDS = 0.4
"""Opening a database takes 20 ms, so one that was used only briefly is emptied and used again. One
that worked for longer, or on a shard, is closed, since only that hands its memory back."""

_opening = threading.Lock()
_idle: deque[Connection] = deque(maxlen=3)


@contextmanager
def connect(spill_under: Path | None = None) -> Iterator[Connection]:
    """A private in-memory database that never downloads an extension."""
    with _opening:
        database = _idle.pop() if _idle else None
    began, database = time.monotonic(), database or _open()
    with _spill_folder(spill_under) as spill, ExitStack() as closing:
        closing.enter_context(database)
        with _begin(database, spill) as con, interest.interruptible(con.interrupt):
            yield con
        if time.monotonic() - began < BRIEF_SECONDS and not workers.is_in_pool():
            _idle.append(database.execute("DETACH work; RESET preserve_insertion_order"))
            closing.pop_all()


@contextmanager
def reader(views: Mapping[str, str]) -> Iterator[Connection]:
    """A connection whose views are there already, for queries that store nothing.

    It offers the `views`, each given as a name and a query. All readers share one database, and
    so one limit on memory.
    """
    with _opening:
        schema = _schema_with(tuple(views.items()))
        con = sibling(_shared()).execute(f"USE {schema}")
    with con, interest.interruptible(con.interrupt):
        yield con


@cache
def _schema_with(views: tuple[tuple[str, str], ...]) -> str:
    """The name of a schema in the shared database. Creating a view opens its files, so each set
    of views is created only once."""
    schema = f"views_{uuid.uuid4().hex}"
    with sibling(_shared()) as con:
        con.execute(f"BEGIN; CREATE SCHEMA {schema}")
        for name, query in views:
            con.execute(f"CREATE VIEW {schema}.{name} AS {query}")
        con.execute("COMMIT")
    return schema


@cache
def _shared() -> Connection:
    spill = _spill_folder(None)
    atexit.register(spill.cleanup)
    _begin(database := _open(), spill.name).close()
    return database


def _spill_folder(under: Path | None) -> tempfile.TemporaryDirectory[str]:
    """One that cannot be removed, because another program has it open, fails no query."""
    return tempfile.TemporaryDirectory(prefix="ridelens-", dir=under, ignore_cleanup_errors=True)


def _open() -> Connection:
    con = duckdb.connect(
        config={
            "async_threads": 0,
            "autoinstall_known_extensions": False,
            "enable_external_file_cache": False,
            "memory_limit": MEMORY_LIMIT,
        }
    )
    return con.execute("SET GLOBAL TimeZone = 'UTC'")


def _begin(database: Connection, spill: str) -> Connection:
    return sibling(
        database.execute(f"ATTACH ':memory:' AS work; SET temp_directory = {literal(spill)}")
    )


def sibling(con: Connection) -> Connection:
    """Another connection to the same tables and views, for another thread."""
    return con.cursor().execute("SET enable_progress_bar = false; USE work")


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


def agree(one: str, other: str, *columns: str) -> str:
    """Whether two rows are equal in these columns, as far as both have a value."""
    return " AND ".join(f"coalesce({one}.{c} = {other}.{c}, true)" for c in columns)


def parquet(*files: Path, options: str = "") -> str:
    """A table expression for these files."""
    more = f", {options}" if options else ""
    return f"read_parquet({paths(*files)}, hive_partitioning = false{more})"


def paths(*files: Path) -> str:
    """SQL for a list of exactly these files, whatever characters their paths hold."""
    return f"[{', '.join(literal(glob.escape(str(path))) for path in files)}]"


def write_parquet(con: Connection, query: str, path: Path) -> int:
    """Store a query's result, and return its number of rows."""
    return row(con, f"COPY ({query}) TO {literal(path)} (FORMAT parquet)")[0]


def records(con: Connection, query: str) -> list[dict[str, Any]]:
    """The rows of a query, each by the names of its columns."""
    found = con.sql(query)
    return [dict(zip(found.columns, values, strict=True)) for values in found.fetchall()]


def values(con: Connection, query: str) -> list[Any]:
    """The values in a query's only column, without NULL."""
    return [value for (value,) in con.sql(query).fetchall() if value is not None]


def row(con: Connection, query: str) -> tuple[Any, ...]:
    """The first row of a query, or () if it has none."""
    rows = con.execute(query).fetchall()
    return rows[0] if rows else ()
