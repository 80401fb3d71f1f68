"""The sources of a dataset as views."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ridelens.data import sql
from ridelens.data.building import clock_changes
from ridelens.data.store.columns import SOURCE_TABLES, typed_columns
from ridelens.data.store.manifest import BUILT_FROM, Source


def writing(table: str, sources: Sequence[Source]) -> dict[int, Source]:
    """The sources that have this table, by their numbers."""
    return {n: source for n, source in enumerate(sources) if table in BUILT_FROM[source.kind]}


@dataclass(frozen=True)
class StoredTable:
    """One table of all the sources that have it. They are known by their numbers."""

    name: str
    sources: Mapping[int, Source]
    zone: str
    """The dataset's time zone."""
    paths: Mapping[int, Path]
    alike: Sequence[tuple[str, list[int]]]
    """SQL for the columns, and the sources whose files have just those. DuckDB's `union_by_name`
    would open every file for every query."""

    @classmethod
    def of(
        cls,
        con: sql.Connection,
        name: str,
        sources: Sequence[Source],
        folders: Mapping[str, Path],
        zone: str,
    ) -> "StoredTable":
        own = writing(name, sources)
        paths = {n: folders[source.id] / f"{name}.parquet" for n, source in own.items()}
        alike = [
            (typed_columns(con, name, sql.parquet(paths[numbers[0]])), numbers)
            for numbers in _with_equal_columns(con, paths)
        ]
        return cls(name, own, zone, paths, alike)

    def query(self, numbers: Iterable[int]) -> str:
        """For the rows of these sources, each with the number of its `source`."""
        wanted, parts = {number: self.sources[number] for number in numbers}, []
        for columns, alike in self.alike:
            if own := [number for number in alike if number in wanted]:
                files = sql.parquet(*(self.paths[number] for number in own))
                parts.append(f"SELECT {columns}, {_source_of_row(own)} AS source FROM {files}")
        rows = f"FROM ({' UNION ALL '.join(parts)})"
        return clock_changes.moved(rows, self.name, wanted, self.zone)

    def attach(self, con: sql.Connection) -> None:
        """Create the view `read_<name>`."""
        if self.sources:
            con.execute(f"CREATE VIEW read_{self.name} AS {self.query(self.sources)}")
        else:
            con.execute(
                f"CREATE TABLE read_{self.name} ({SOURCE_TABLES[self.name]}, source INTEGER)"
            )


def _source_of_row(numbers: list[int]) -> str:
    """A constant or a sum costs DuckDB less than looking into a list."""
    if len(numbers) == 1:
        return str(numbers[0])
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} + file_index::INTEGER"
    return f"{numbers}[file_index::INTEGER + 1]"


def _with_equal_columns(con: sql.Connection, paths: Mapping[int, Path]) -> list[list[int]]:
    if len(paths) <= 1:
        return [[number] for number in paths]
    columns = dict(
        con.execute(f"""
            SELECT parse_path(file_name)[-2], list((name, duckdb_type) ORDER BY name)::TEXT
            FROM parquet_schema({sql.paths(*paths.values())}) GROUP BY file_name""").fetchall()
    )
    sets: dict[str, list[int]] = {}
    for number, path in paths.items():
        sets.setdefault(columns[path.parent.name], []).append(number)
    return list(sets.values())
