"""The places in a table of rides or taps."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from ridelens.data import reasons, sql
from ridelens.data.reading import coordinates, positions, values
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.table import Table
from ridelens.data.writing import write_parts

NO_STATION = (
    r"(?i)^[\[(]?(?:no (?:exit|entry|touch|tap)[ -]?\w*|unknown|"
    r"not (?:known|available|applicable)|\?+)[\])]?$"
)
"""What exports write in place of a station."""
BEFORE_ROUTE, AFTER_ROUTE = (
    r"(?:route|line|ligne|linie|l[ií]nea|linha|ruta)\s*",
    "(?:路|号?[线線]|系統|번)",
)
ROUTE = rf"(?i)(?:{BEFORE_ROUTE})?[a-z]{{0,2}}\d{{1,4}}[a-z]?{AFTER_ROUTE}?\s*(?:[(（].*)?"
"""Such as Route 12, 74路 or M370."""
WORDED_SHARE = 0.1
"""Codes like M370 may be stops. They are routes where this share of them also have a word for one."""


def stop_of_trip(table: Table, columns: Mapping[str, str]) -> str:
    """SQL for the station. A bare number along a trip is another place on each trip."""
    station = values.identifier(table, columns.get("station"))
    if not {"trip", "position"} <= columns.keys():
        return station
    trip, position = (values.identifier(table, columns[role]) for role in ("trip", "position"))
    return f"coalesce({station}, 'Trip ' || {trip} || ', stop ' || {position})"


def write_counted(con: sql.Connection, plan: Plan, path: Path) -> None:
    """The places of the table `counted`: row, station, destination."""
    table, columns = plan.table, plan.columns
    prefixes = (
        {"station": "origin_", "destination": "destination_"}
        if plan.kind == "flows"
        else {"station": ""}
    )
    selects = []
    for end, prefix in prefixes.items():
        lat, lon, _ = coordinates.locate(con, plan, prefix)
        name = values.label(table, columns.get(f"{prefix}name"))
        selects.append(f"""
            SELECT station, {name} AS name, {lat} AS lat, {lon} AS lon
            FROM (SELECT {end} AS station, unnest([min(row), max(row)]) AS row FROM counted GROUP BY 1)
            JOIN {table.source} USING (row)""")
    sql.write_parquet(
        con,
        f"""SELECT station, min(name) AS name, min(lat) AS lat, arg_min(lon, lat) AS lon,
                   false AS is_point, NULL::TEXT AS line, NULL::DOUBLE AS position, 0::BIGINT AS boardings
            FROM ({" UNION ALL ".join(selects)}) WHERE station IS NOT NULL GROUP BY station""",
        path,
    )


def _points(end: str) -> str:
    """Hardly two fixes of a receiver are alike, so places that are only points come from their names."""
    lat, lon = (
        f"{part}[:-2]::DOUBLE * CASE WHEN {part}[-1] IN ('S', 'W') THEN -1 ELSE 1 END"
        for part in (f"split_part({end}, ' ', 1)", f"split_part({end}, ' ', 2)")
    )
    return f"""
        SELECT part, {end} AS station, NULL::TEXT AS name, {lat} AS lat, {lon} AS lon, true AS is_point,
               NULL::TEXT AS line, NULL::DOUBLE AS position, {end == "origin"} AS boards, count(*) AS rows
        FROM typed WHERE problem IS DISTINCT FROM '{reasons.OVERFLOWING}' GROUP BY part, {end}"""


class Places:
    """Where each row boards and alights: a station id, a position on a line, or coordinates.

    Its SQL works on rows that have its `degrees`, so that a cell is read as a number only once.
    """

    def __init__(self, con: sql.Connection, plan: Plan) -> None:
        table, kind, columns, options = plan.table, plan.kind, plan.columns, plan.options
        self.con, self.plan, self.table = con, plan, table
        self.notes: list[str] = []
        self.selects: list[str] = []
        self.degrees: list[str] = []
        self.stations: dict[str, str] = {}
        """By stored column, a query for all its values, if those take no pass over the rows."""
        self.needs_typed_rows = False
        """Whether `write` reads the view `typed`."""
        self.positional = options.positions
        if self.positional is None:
            self.positional = positions.are_positions(table, columns)

        self.line = values.identifier(table, columns.get("line"))
        if "line" not in columns:
            line = options.line
            if self.positional and not line:
                # Two files for one day are two lines or directions, whose stops must not mix.
                line = PurePosixPath(table.name).name.split(".")[0] if options.date else ""
            self.line = f"CAST({sql.literal(line or None)} AS VARCHAR)"
        if self.positional:
            self.notes.append("Stops are read as positions along their line.")

        if kind == "taps":
            self.origin = self._place(columns, "station", "")
            self.destination = "CAST(NULL AS VARCHAR)"
        else:
            self.origin = self._place(columns, "origin", "origin_")
            self.destination = self._place(columns, "destination", "destination_")
            if "end" in columns:
                unknown = f"{self.destination} = 'NA' AND {table.cell(columns['end'])} = 'NA'"
                self.destination = f"CASE WHEN {unknown} THEN NULL ELSE {self.destination} END"

    def line_of_taps(self, action: str) -> str:
        """SQL for the line. Where buses write their route in the column of stations, it is that."""
        columns = self.plan.columns
        if (
            "station" not in columns
            or "line" in columns
            or self.plan.options.line
            or self.positional
        ):
            return self.line
        cell = values.identifier(self.table, columns["station"])
        is_route = f"regexp_full_match({cell}, '{ROUTE}')"
        parts = self.con.sql(f"""
            SELECT part FROM station_cells WHERE {is_route} GROUP BY part
            HAVING sum(rows) FILTER (regexp_matches({cell}, '(?i)^{BEFORE_ROUTE}|\\d{AFTER_ROUTE}'))
                   >= {WORDED_SHARE} * sum(rows)""").fetchall()
        if not parts:
            return self.line
        of_parts = sql.one_of(self.table.part, (part for (part,) in parts))
        return f"CASE WHEN {of_parts} AND {action} = 'boarding' AND {is_route} THEN {cell} END"

    def _named(self, columns: dict[str, str], role: str, cells: str) -> str:
        """SQL for the station as written. `cells` has every different cell of its column."""
        if role == "station":
            return stop_of_trip(self.table, columns)
        named = values.identifier(self.table, columns.get(role))
        found = (
            f"SELECT DISTINCT {named} FROM {cells} WHERE regexp_matches({named}, '{NO_STATION}')"
        )
        if role in columns and (marks := [mark for (mark,) in self.con.sql(found).fetchall()]):
            return f"CASE WHEN NOT {sql.one_of(named, marks)} THEN {named} END"
        return named

    def _count_cells(self, columns: dict[str, str], role: str, prefix: str) -> None:
        """Create the table `<role>_cells`: the rows of each part, by what they write of this place."""
        own = [role, "trip", "position", *(prefix + c for c in ("name", "lat", "lon", "point"))]
        used = map(columns.get, [*own, "line"] if self.positional else own)
        cells = dict.fromkeys(half for c in used if c for half in self.table.halves(c) if half)
        self.con.execute(f"""
            CREATE TABLE {role}_cells AS
            SELECT {self.table.part} AS part, {", ".join(cells)}, count(*) AS rows FROM {self.table.source}
            WHERE NOT overflowing GROUP BY ALL""")

    def _place(self, columns: dict[str, str], role: str, prefix: str) -> str:
        lat, lon, notes = coordinates.as_degrees(self.con, self.plan, prefix)
        self.notes += notes
        self.degrees.append(degrees := f"{lat} AS {role}_lat, {lon} AS {role}_lon")
        lat, lon = coordinates.if_valid(f"{role}_lat", f"{role}_lon")
        is_given = role in columns or f"{prefix}lat" in columns or "trip" in columns
        is_bare = {role, "trip", f"{prefix}name"}.isdisjoint(columns) and not self.positional
        if is_given and not is_bare:
            self._count_cells(columns, role, prefix)
        written = station = self._named(columns, role, f"{role}_cells")
        line, position = "CAST(NULL AS VARCHAR)", "CAST(NULL AS DOUBLE)"
        if self.positional:
            line, position = self.line, f"TRY_CAST({written} AS DOUBLE)"
            station = f"coalesce({line}, '') || ':' || {written}"
        if f"{prefix}lat" in columns and (role not in columns or role == "station"):
            point = f"""printf('%.4f%s %.4f%s', abs({lat}), CASE WHEN {lat} < 0 THEN 'S' ELSE 'N' END,
                               abs({lon}), CASE WHEN {lon} < 0 THEN 'W' ELSE 'E' END)"""
            station = f"coalesce({station}, {point})"
        end = "destination" if role == "destination" else "origin"
        if is_given and is_bare:
            self.needs_typed_rows = True
            self.selects.append(_points(end))
        elif is_given:
            name = self.table.cell(columns.get(f"{prefix}name"))
            cells = f"(SELECT *, {degrees} FROM {role}_cells)"
            if not self.table.overflows:
                self.stations[end] = f"SELECT DISTINCT {station} FROM {cells}"
            self.selects.append(f"""
                SELECT part, {station} AS station, {name} AS name,
                       {lat} AS lat, {lon} AS lon, {written} IS NULL AS is_point,
                       {line} AS line, {position} AS position, {role != "destination"} AS boards, rows
                FROM {cells}""")
        return station

    def write(self, con: sql.Connection, paths: Sequence[Path]) -> None:
        """For each part of the table: a row for each place, with the name and the coordinates that
        most of its rows give."""
        write_parts(
            con,
            f"""SELECT part, station, first(name ORDER BY rows DESC, name) FILTER (name NOT NULL) AS name,
                       first(lat ORDER BY rows DESC, lat, lon) FILTER (lat NOT NULL) AS lat,
                       first(lon ORDER BY rows DESC, lat, lon) FILTER (lat NOT NULL) AS lon,
                       bool_and(is_point) AS is_point, min(line) AS line, min(position) AS position,
                       CAST(coalesce(sum(rows) FILTER (boards), 0) AS BIGINT) AS boardings
                FROM (SELECT * EXCLUDE (rows), sum(rows) AS rows
                      FROM ({" UNION ALL ".join(self.selects)}) GROUP BY ALL)
                WHERE station IS NOT NULL GROUP BY part, station""",
            paths,
        )
