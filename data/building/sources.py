"""The sources of a dataset as views."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ridelens.data import sql
from ridelens.data.store.columns import SOURCE_TABLES
from ridelens.data.store.manifest import BUILT_FROM, Source


def writing(table: str, sources: Sequence[Source]) -> dict[int, Source]:
    """The sources that have this table, by their numbers."""
    return {n: source for n, source in enumerate(sources) if table in BUILT_FROM[source.kind]}


def attach(con: sql.Connection, sources: Sequence[Source], folders: Mapping[str, Path]) -> None:
    """A view `read_<table>` over each kind of source file, with the number of its source."""
    for table, columns in SOURCE_TABLES.items():
        paths = {
            number: folders[source.id] / f"{table}.parquet"
            for number, source in writing(table, sources).items()
        }
        if paths:
            which = (
                f"{list(paths)}[CAST(file_index AS INTEGER) + 1]" if len(paths) > 1 else min(paths)
            )
            files = sql.parquet(*paths.values(), options="union_by_name = true")
            con.execute(f"""
                CREATE VIEW read_{table} AS
                SELECT {typed_columns(con, table, files)}, {which} AS source
                FROM {files}""")
        else:
            con.execute(f"CREATE TABLE read_{table} ({columns}, source INTEGER)")


def typed_columns(con: sql.Connection, table: str, files: str) -> str:
    """SQL for each of a source table's columns, in its type. One that the files lack is NULL."""
    con.execute(f"CREATE OR REPLACE TEMP TABLE declared ({SOURCE_TABLES[table]})")
    declared, held = con.table("declared"), con.sql(f"FROM {files}").columns
    return ", ".join(
        f"CAST({sql.identifier(name) if name in held else 'NULL'} AS {kind}) AS {sql.identifier(name)}"
        for name, kind in zip(declared.columns, declared.types, strict=True)
    )
