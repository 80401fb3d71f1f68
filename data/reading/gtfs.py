"""GTFS feeds among a set of files, each staged as a station list with its timetable and, if it has
them, counts."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ridelens.data import sql
from ridelens.data.errors import InputError
from ridelens.data.reading import gtfs_timetable, values
from ridelens.data.reading.gtfs_lines import name_lines
from ridelens.data.reading.table import Table
from ridelens.data.store.manifest import new_id

FILES = {
    "agency": ("", "agency_id agency_name"),
    "stops": (
        "stop_id",
        "stop_code stop_name stop_lat stop_lon zone_id parent_station location_type",
    ),
    "routes": ("route_id", "agency_id route_short_name route_long_name route_type"),
    "trips": ("route_id trip_id", "direction_id service_id shape_id"),
    "stop_times": ("trip_id stop_sequence", "stop_id arrival_time departure_time"),
    "feed_info": ("", "feed_start_date"),
    "calendar": ("", f"service_id start_date end_date {' '.join(gtfs_timetable.WEEKDAYS)}"),
    "calendar_dates": ("", "service_id date exception_type"),
    "frequencies": ("", "trip_id start_time end_time headway_secs"),
    "shapes": ("", "shape_id shape_pt_lat shape_pt_lon shape_pt_sequence"),
}
"""The columns that are read from each file: required, then optional."""
WHOLE_NUMBERS = {
    *gtfs_timetable.WEEKDAYS,
    "start_date",
    "end_date",
    "date",
    "exception_type",
    "direction_id",
    "headway_secs",
}
COUNTS = "board_alight"
"""The file of GTFS-ride that holds the counts by trip and stop."""
UNREAD = """areas attributions booking_rules fare_attributes fare_leg_join_rules fare_leg_rules
    fare_media fare_products fare_rules fare_transfer_rules levels location_group_stops
    location_groups networks pathways rider_categories route_networks stop_areas timeframes
    transfers translations calendar_attributes directions fare_rider_categories farezone_attributes
    realtime_routes realtime_stops realtime_trips route_attributes stop_attributes timepoints
    agency_jp office_jp pattern_jp routes_jp ride_feed_info trip_capacity"""
"""The other files of GTFS, GTFS+, GTFS-JP and GTFS-ride that hold no riders."""

ROLES = (
    *("station", "name", "lat", "lon", "zone", "parent"),
    *("line", "line_code", "course", "position"),
)
HEADER = (*ROLES, "code", "agency", "valid_from")


def is_staged(header: Sequence[str]) -> bool:
    """Whether a table with this header is a feed's station list."""
    return tuple(header[: len(ROLES)]) == ROLES


def stage_feeds(
    name: str,
    members: Iterable[str],
    stage: Callable[[str], list[Table]],
    folder: Path,
    packed: bool = False,
) -> tuple[list[Table], list[str]]:
    """The tables of the feeds among `members`, and the members that are part of none.

    `members` are paths within the zip or folder `name`, and `stage` reads one of them. Each
    directory holds at most one feed. In a zip (`packed`), every .txt file beside a feed is its own.
    """
    members = list(members)
    known = {*FILES, COUNTS, *UNREAD.split()}
    directories: dict[PurePosixPath, dict[str, str]] = {}
    for member in members:
        path = PurePosixPath(member)
        is_text = path.suffix.lower() == ".txt"
        if (is_text and (packed or path.stem.lower() in known)) or path.name == "locations.geojson":
            files = directories.setdefault(path.parent, {})
            if files.setdefault(path.stem.lower(), member) != member:
                raise InputError(f"There are two files called {path.name} in one GTFS feed.")
    feeds = {
        directory: files
        for directory, files in sorted(directories.items())
        if "stops" in files and files.keys() & {"agency", "routes", "trips", "stop_times"}
    }
    tables = []
    for directory, files in feeds.items():
        called = str(name / directory) if len(feeds) > 1 else name or "GTFS feed"
        staged = {part: stage(files[part]) for part in (*FILES, COUNTS) if part in files}
        tables += _tables(called, {part: t[0] for part, t in staged.items() if t}, folder)
    taken = {member for files in feeds.values() for member in files.values()}
    return tables, [member for member in members if member not in taken]


def _tables(name: str, files: Mapping[str, Table], folder: Path) -> list[Table]:
    if "stops" not in files or not files["stops"].rows:
        raise InputError(f"{name}: its stops.txt has no stops.")
    digest = hashlib.sha256(
        "".join(files[part].digest for part in FILES if part in files).encode()
    ).hexdigest()
    with sql.connect(folder) as con:
        _attach(con, files)
        _find_patterns(con)
        path = folder / f"{new_id()}.parquet"
        rows = _write_stops(con, path)
        _number_timings(con, path)
        timetable, notes = gtfs_timetable.write(con, name, folder / new_id())
        tables = [Table(name, HEADER, path, rows, digest, notes=notes, timetable=timetable)]
        if COUNTS in files and files[COUNTS].rows:
            tables.append(_with_timetable(con, files[COUNTS], folder / f"{new_id()}.parquet"))
    return tables


def _attach(con: sql.Connection, files: Mapping[str, Table]) -> None:
    """A view of each file. That of a missing file is empty."""
    for file, (required, optional) in FILES.items():
        table = files.get(file)
        if table and (lacking := [column for column in required.split() if not table.find(column)]):
            raise InputError(f"{table.name} lacks the column {lacking[0]}.")
        cells = ", ".join(
            f"{_cell(table, column) if table else 'NULL::VARCHAR'} AS {column}"
            for column in f"{required} {optional}".split()
        )
        rows = f"FROM {table.source}" if table else "WHERE false"
        con.execute(f"CREATE VIEW {file} AS SELECT {cells} {rows}")


def _cell(table: Table, column: str) -> str:
    """Text. A whole number loses what a spreadsheet may have added, as in 1.0 or 1,200."""
    found = table.find(column)
    if found and column in WHOLE_NUMBERS:
        return f"coalesce({values.whole_number(table, found)}::TEXT, {table.cell(found)})"
    return table.cell(found)


def _find_patterns(con: sql.Connection) -> None:
    """Create `timed` (the stop times, in seconds), `trip_stops` and `stop_patterns`."""
    con.execute(f"""
        CREATE TABLE numbered AS
        SELECT row_number() OVER (ORDER BY trip_id)::INTEGER AS timing, *
        FROM (SELECT DISTINCT ON (trip_id) * FROM trips ORDER BY ALL);
        CREATE TABLE timed AS
        SELECT timing, stop_id, row_number() OVER (
                   PARTITION BY timing ORDER BY TRY_CAST(stop_sequence AS BIGINT))::INTEGER AS position,
               {gtfs_timetable.seconds("arrival_time")} AS arrival,
               CASE WHEN TRY_CAST(stop_sequence AS BIGINT) IS NULL THEN -1
                    ELSE {gtfs_timetable.seconds("departure_time")} END AS departure
        FROM stop_times JOIN numbered USING (trip_id) WHERE stop_id IS NOT NULL;
        CREATE TABLE trip_stops AS
        FROM numbered JOIN (SELECT timing, list(stop_id ORDER BY position) AS stops FROM timed GROUP BY 1)
        USING (timing);
        CREATE TABLE stop_patterns AS
        SELECT route_id, stops, count(*) AS trips FROM trip_stops GROUP BY ALL""")


def _number_timings(con: sql.Connection, stops: Path) -> None:
    """Create `timings`: each trip of trips.txt, with the row of `stops` at which its pattern begins."""
    route, course = (f"c{HEADER.index(column)}" for column in ("line_code", "course"))
    con.execute(f"""
        CREATE TABLE timings AS
        SELECT timing, trip_id, pattern, service_id AS service, shape_id AS shape,
               CASE direction_id WHEN '0' THEN 0 WHEN '1' THEN 1 END::TINYINT AS direction
        FROM trip_stops JOIN courses USING (route_id, stops)
        JOIN (SELECT {route} AS route_id, {course}::BIGINT AS course, min(row) AS pattern
              FROM {sql.parquet(stops)} GROUP BY ALL) USING (route_id, course)""")


def _write_stops(con: sql.Connection, path: Path) -> int:
    """A row for each stop of each stop pattern, and one for each stop that no trip serves.

    A stop pattern is one distinct sequence of stops on a line. The column `course` numbers a
    line's stop patterns from 1, starting with the one that has the most trips. The `parent` of a
    platform, an entrance or a boarding area is its station.
    """
    con.execute("""
        CREATE TABLE run_by AS
        SELECT DISTINCT ON (route_id) routes.*, agency_name
        FROM routes LEFT JOIN agency ON agency.agency_id = routes.agency_id
                                        OR (SELECT count(*) FROM agency) = 1
        ORDER BY route_id""")
    routes = con.sql("""
        SELECT run_by.*, coalesce(names, []) AS stop_names
        FROM run_by LEFT JOIN (
            SELECT route_id, list(DISTINCT coalesce(stop_name, stop_id)) AS names
            FROM (SELECT route_id, unnest(stops) AS stop_id FROM stop_patterns)
            JOIN stops USING (stop_id) GROUP BY 1) USING (route_id)
        WHERE route_id IS NOT NULL ORDER BY route_id""").df()
    con.register("lines", name_lines(routes))
    con.execute("""
        CREATE TABLE courses AS
        SELECT *, row_number() OVER (PARTITION BY line ORDER BY trips DESC, stops, route_id) AS course
        FROM stop_patterns JOIN (SELECT COLUMNS(*)::VARCHAR FROM lines) USING (route_id)""")
    cells = ", ".join(f"CAST({column} AS VARCHAR) AS c{at}" for at, column in enumerate(HEADER))
    return sql.write_parquet(
        con,
        f"""
        WITH calls AS (
            SELECT line, route_id AS line_code, course, unnest(stops) AS stop_id,
                   generate_subscripts(stops, 1) AS position
            FROM courses
        ), listed AS (
            SELECT s.stop_id AS station, s.stop_code AS code, s.stop_name AS name,
                   s.stop_lat AS lat, s.stop_lon AS lon, s.zone_id AS zone,
                   coalesce(above.parent_station, s.parent_station) AS parent,
                   line, line_code, course, position,
                   (SELECT agency_name FROM run_by GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1)
                       AS agency,
                   coalesce((SELECT min(feed_start_date) FROM feed_info),
                            (SELECT min(start_date) FROM calendar),
                            (SELECT min(date) FROM calendar_dates)) AS valid_from,
                   coalesce(s.location_type, '0') NOT IN ('0', '1') AS is_part
            FROM stops s LEFT JOIN calls ON calls.stop_id = s.stop_id
            LEFT JOIN stops above ON above.stop_id = s.parent_station
            WHERE NOT is_part OR s.parent_station IS NOT NULL
        )
        SELECT row_number() OVER (ORDER BY is_part, line, course, position, station) AS row,
               {cells}
        FROM listed""",
        path,
    )


def _with_timetable(con: sql.Connection, counts: Table, path: Path) -> Table:
    """The counts, with each trip's route and direction and its scheduled time at the stop."""
    trip, sequence, stop = (
        counts.cell(counts.find(column)) for column in ("trip_id", "stop_sequence", "stop_id")
    )
    con.execute(f"""
        CREATE TABLE joined AS
        SELECT c.*, route_id, direction_id,
               coalesce(by_sequence.departure_time, by_stop.departure_time) AS departure_time
        FROM {counts.source} c
        LEFT JOIN (SELECT DISTINCT ON (trip_id) * FROM trips) t ON t.trip_id = {trip}
        LEFT JOIN (SELECT trip_id, TRY_CAST(stop_sequence AS BIGINT) AS sequence,
                          min(departure_time) AS departure_time
                   FROM stop_times GROUP BY ALL) by_sequence
          ON by_sequence.trip_id = {trip} AND by_sequence.sequence = TRY_CAST({sequence} AS BIGINT)
        LEFT JOIN (SELECT trip_id, stop_id, min(departure_time) AS departure_time
                   FROM stop_times GROUP BY ALL HAVING count(*) = 1) by_stop
          ON by_stop.trip_id = {trip} AND by_stop.stop_id = {stop}""")
    offered = ("route_id", "direction_id", "departure_time")
    added = [
        column
        for column in offered
        if not counts.find(column) and sql.row(con, f"FROM joined WHERE {column} NOT NULL LIMIT 1")
    ]
    cells = "".join(f", {column} AS c{at}" for at, column in enumerate(added, len(counts.header)))
    query = f"SELECT * EXCLUDE ({', '.join(offered)}){cells} FROM joined ORDER BY row"
    sql.write_parquet(con, query, path)
    return replace(counts, header=(*counts.header, *added), path=path)
