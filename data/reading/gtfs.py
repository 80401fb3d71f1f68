"""A GTFS feed as a station list: stops, their parents, and their order along each line."""

import hashlib
from collections.abc import Container, Mapping
from pathlib import Path

from ridelens.data import sql
from ridelens.data.errors import InputError
from ridelens.data.reading.table import Table
from ridelens.data.store.workspace import new_id

FILES = {
    "stops.txt": (
        ["stop_id"],
        ["stop_name", "stop_lat", "stop_lon", "zone_id", "parent_station", "location_type"],
    ),
    "routes.txt": (["route_id"], ["route_short_name"]),
    "trips.txt": (["route_id", "trip_id"], []),
    "stop_times.txt": (["trip_id", "stop_sequence"], ["stop_id"]),
}
"""The columns that are read from each file: required, then optional."""

HEADER = (
    "station",
    "name",
    "lat",
    "lon",
    "zone",
    "parent",
    "line",
    "line_code",
    "course",
    "position",
)


def is_feed(names: Container[str]) -> bool:
    return "stops.txt" in names and ("routes.txt" in names or "agency.txt" in names)


def stops_table(name: str, files: Mapping[str, Table], folder: Path) -> Table:
    """A row for each stop of each stop pattern, and one for each stop that no trip serves.

    A stop pattern is one distinct sequence of stops on a line. The column `course` numbers a
    line's stop patterns from 1, starting with the one that has the most trips.
    """
    path = folder / f"{new_id()}.parquet"
    with sql.connect(folder) as con:
        for file, (required, optional) in FILES.items():
            table = files.get(file)
            if table and (lacking := [column for column in required if not table.find(column)]):
                raise InputError(f"{table.name} lacks the column {lacking[0]}.")
            cells = ", ".join(
                f"{table.cell(table.find(column)) if table else 'NULL::VARCHAR'} AS {column}"
                for column in required + optional
            )
            rows = f"FROM {table.source}" if table else "WHERE false"
            con.execute(f"CREATE VIEW {file.removesuffix('.txt')} AS SELECT {cells} {rows}")
        cells = ", ".join(f"CAST({column} AS VARCHAR) AS c{at}" for at, column in enumerate(HEADER))
        count = sql.write_parquet(
            con,
            f"""
            WITH lines AS (
                SELECT route_id, CASE WHEN count(route_short_name) OVER (
                    PARTITION BY route_short_name) = 1 THEN route_short_name ELSE route_id END AS line
                FROM routes
            ), runs AS (
                SELECT route_id, list(stop_id ORDER BY TRY_CAST(stop_sequence AS INTEGER)) AS stops
                FROM stop_times JOIN trips USING (trip_id)
                WHERE stop_id IS NOT NULL GROUP BY route_id, trip_id
            ), stop_patterns AS (
                SELECT route_id, stops,
                       row_number() OVER (PARTITION BY route_id ORDER BY count(*) DESC, stops) course
                FROM runs GROUP BY route_id, stops
            ), calls AS (
                SELECT line, route_id AS line_code, course, unnest(stops) AS stop_id,
                       generate_subscripts(stops, 1) AS position
                FROM stop_patterns JOIN lines USING (route_id)
            ), listed AS (
                SELECT stop_id AS station, stop_name AS name, stop_lat AS lat, stop_lon AS lon,
                       zone_id AS zone, parent_station AS parent, line, line_code, course, position
                FROM stops LEFT JOIN calls USING (stop_id)
                WHERE coalesce(location_type, '0') IN ('0', '1')
            )
            SELECT row_number() OVER (ORDER BY line, course, position, station) AS row,
                   false AS overflowing, {cells}
            FROM listed""",
            path,
        )
    digest = hashlib.sha256("".join(table.digest for table in files.values()).encode()).hexdigest()
    return Table(name, HEADER, path, count, digest)
