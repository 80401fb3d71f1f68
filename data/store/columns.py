"""The columns of each table that a reader writes into a source's folder."""

from typing import Literal

from ridelens.data import sql

Grain = Literal["hour", "day", "period", "typical"]
"""How well the time of counted riders is known: a date and an hour, a date, a longer period, or a
mean day of some type. The last two may have an hour too."""

WHEN = """time TIMESTAMP, minutes INTEGER, first_day DATE, last_day DATE, day_type TEXT,
    is_mean BOOLEAN, hour TINYINT"""
"""When counted riders travelled. A row has either `time` and `minutes`, or some of the rest.

- time, minutes: the wall-clock start of the interval, and its length. Finer counts are summed to
  60. An interval that is longer belongs to a day, but to no hour.
- first_day, last_day: the days that the row covers. They are equal for a daily total, and NULL if
  the file does not say.
- day_type: `working`, `weekend`, or one of `days.DAY_TYPES`, if the row is about such days alone.
- is_mean: whether the number is of one mean day, and not a total.
- hour: of the clock, from 0 to 23.
"""

SOURCE_TABLES = {
    "rows": """row BIGINT, card TEXT, start TIMESTAMP, "end" TIMESTAMP, start_offset INTEGER,
        end_offset INTEGER, origin TEXT, destination TEXT, line TEXT, rider_type TEXT, action TEXT,
        riders DOUBLE, fare DOUBLE, serial BIGINT, ride_id TEXT, rest UBIGINT, problem TEXT,
        written TEXT, written_end TEXT, cells TEXT""",
    "places": """station TEXT, name TEXT, lat DOUBLE, lon DOUBLE, is_point BOOLEAN, line TEXT,
        position DOUBLE, boardings BIGINT""",
    "stations": """row BIGINT, station TEXT, name TEXT, zone TEXT, parent TEXT, line TEXT,
        line_code TEXT, course TEXT, lat DOUBLE, lon DOUBLE, position DOUBLE, code TEXT,
        agency TEXT, valid_from DATE""",
    "totals": "line TEXT, boardings BIGINT",
    "counts": f"""station TEXT, name TEXT, line TEXT, rider_type TEXT, direction TEXT,
        number DOUBLE, meter TEXT, {WHEN}""",
    "flows": f"origin TEXT, destination TEXT, line TEXT, rider_type TEXT, riders DOUBLE, {WHEN}",
    "visits": """row BIGINT, trip TEXT, station TEXT, line TEXT, direction TEXT, position DOUBLE,
        day DATE, time TIMESTAMP, scheduled TIMESTAMP, entries DOUBLE, exits DOUBLE, load DOUBLE""",
}
"""
- rows: `written` and `written_end` are the times as the file spells them, where that is not how
  they would be written back. `cells` is the whole row, if it has a `problem`. `rest` is a hash of the
  cells that have no role. A column for which the user's file has nothing may be left out.
  Without `riders`, each row is one rider.
- counts: `direction` is `entries` or `exits`. A line's or the whole network's row has no station.
  With a `meter`, the number is what that running counter showed at `time`.
- visits: a vehicle's call at a stop. `day` is its service day, if the file gives one.
"""

TIMETABLE = ("trips", "stop_times", "weeks", "exceptions", "shapes")
"""The further tables of a station list that came from a GTFS feed with a timetable.

- trips: timing (its stop times), pattern (the `row` of the list at which its stops begin), service,
  direction, shape, start (seconds from the start of its day). Frequencies are spelled out, as trips
  that share a timing.
- stop_times: timing, position, arrival and departure (seconds from the trip's start).
- weeks: service, first_day, last_day, weekdays (whether it runs on each, from Monday).
- exceptions: service, day, runs.
- shapes: shape, lon, lat, in order.
"""


def typed_columns(con: sql.Connection, table: str, files: str) -> str:
    """SQL for each of a source table's columns, in its type, also for those that the files lack."""
    con.execute(f"CREATE OR REPLACE TEMP TABLE declared ({SOURCE_TABLES[table]})")
    declared, held = con.table("declared"), con.sql(f"FROM {files}").columns
    values = {"riders": "1"} | {name: sql.identifier(name) for name in held}
    return ", ".join(
        f"CAST({values.get(name, 'NULL')} AS {kind}) AS {sql.identifier(name)}"
        for name, kind in zip(declared.columns, declared.types, strict=True)
    )
