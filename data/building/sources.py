"""The sources of a dataset as views."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ridelens.data import sql
from ridelens.data.building import clock_changes
from ridelens.data.store.columns import SOURCE_TABLES
from ridelens.data.store.manifest import BUILT_FROM, Source


def writing(table: str, sources: Sequence[Source]) -> dict[int, Source]:
    """The sources that have this table, by their numbers."""
    return {n: source for n, source in enumerate(sources) if table in BUILT_FROM[source.kind]}


def attach(
    con: sql.Connection,
    sources: Sequence[Source],
    folders: Mapping[str, Path],
    zone: str,
    tables: Iterable[str] = SOURCE_TABLES,
) -> None:
    """A view `read_<table>` over each kind of source file. `zone` is the dataset's time zone."""
    for table in tables:
        if numbered := writing(table, sources):
            con.execute(f"CREATE VIEW read_{table} AS {read(con, table, numbered, folders, zone)}")
        else:
            con.execute(f"CREATE TABLE read_{table} ({SOURCE_TABLES[table]}, source INTEGER)")


def read(
    con: sql.Connection,
    table: str,
    numbered: Mapping[int, Source],
    folders: Mapping[str, Path],
    zone: str,
) -> str:
    """The query for this table of these sources, with the number of each row's source."""
    paths = (folders[source.id] / f"{table}.parquet" for source in numbered.values())
    files = sql.parquet(*paths, options="union_by_name = true")
    numbers = list(numbered)
    which = f"{numbers}[CAST(file_index AS INTEGER) + 1]" if len(numbers) > 1 else numbers[0]
    rows = f"SELECT {typed_columns(con, table, files)}, {which} AS source FROM {files}"
    return clock_changes.moved(rows, table, numbered, zone)


def typed_columns(con: sql.Connection, table: str, files: str) -> str:
    """SQL for each of a source table's columns, in its type. One that the files lack is NULL."""
    con.execute(f"CREATE OR REPLACE TEMP TABLE declared ({SOURCE_TABLES[table]})")
    declared, held = con.table("declared"), con.sql(f"FROM {files}").columns
    return ", ".join(
        f"CAST({sql.identifier(name) if name in held else 'NULL'} AS {kind}) AS {sql.identifier(name)}"
        for name, kind in zip(declared.columns, declared.types, strict=True)
    )
