"""The sources of a dataset as views."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ridelens.data import sql
from ridelens.data.building import clock_changes
from ridelens.data.store.columns import SOURCE_TABLES, typed_columns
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
    paths = {n: folders[source.id] / f"{table}.parquet" for n, source in numbered.items()}
    parts = []
    for numbers in _with_equal_columns(con, paths):
        files = sql.parquet(*(paths[number] for number in numbers))
        which = "file_index::INTEGER"
        if numbers[-1] - numbers[0] == len(numbers) - 1:
            which = f"{numbers[0]} + {which}" if len(numbers) > 1 else str(numbers[0])
        else:
            which = f"{numbers}[{which} + 1]"
        parts.append(f"SELECT {typed_columns(con, table, files)}, {which} AS source FROM {files}")
    return clock_changes.moved(f"FROM ({' UNION ALL '.join(parts)})", table, numbered, zone)


def _with_equal_columns(con: sql.Connection, paths: Mapping[int, Path]) -> list[list[int]]:
    """Their numbers, in sets. DuckDB's `union_by_name` would open every file for every query."""
    if len(paths) == 1:
        return [list(paths)]
    columns = dict(
        con.execute(f"""
            SELECT parse_path(file_name)[-2], list((name, duckdb_type) ORDER BY name)::TEXT
            FROM parquet_schema({sql.paths(*paths.values())}) GROUP BY file_name""").fetchall()
    )
    sets: dict[str, list[int]] = {}
    for number, path in paths.items():
        sets.setdefault(columns[path.parent.name], []).append(number)
    return list(sets.values())
