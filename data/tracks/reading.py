"""From a table of tracks to seconds and metres, asking for what the file leaves open."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ridelens.data import sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading import times, values
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.options import DateOrder
from ridelens.data.reading.survey import looks_like
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import TOTAL
from ridelens.data.tracks.clock_changes import keep_first_clock
from ridelens.data.tracks.units import Scale, TrackOptions, measure_pace

SINCE_1970 = 1e9
LEAST_READABLE = 0.5


@dataclass(frozen=True)
class Typed:
    """What `read_rows` found out beside the rows."""

    is_clock: bool
    date_order: DateOrder | None
    notes: list[str]
    from_utc: bool


def read_tracks(plan: Plan, folder: Path) -> Reading:
    """Write points.parquet: row, recording, track, t (seconds; from 1970 if `is_clock`), x and y
    (metres), is_clock."""
    table = plan.table
    with sql.connect(folder.parent) as con:
        typed = read_rows(con, plan, check_pace=True)
        kept = sql.write_parquet(
            con, f"SELECT *, {typed.is_clock} AS is_clock FROM points", folder / "points.parquet"
        )
        tracks, first, last = sql.row(
            con, "SELECT count(DISTINCT (recording, track)), min(t), max(t) FROM points"
        )
    period = _period(first, last, typed.is_clock)
    account = f"{words.count(tracks, 'track')} with {words.count(kept, 'point')}, {period}."
    return Reading(
        table.rows,
        date_order=typed.date_order,
        notes=typed.notes,
        account=account,
        from_utc=typed.from_utc,
    )


def _period(first: float, last: float, is_clock: bool) -> str:
    if is_clock:
        start, end = (dt.datetime(1970, 1, 1) + dt.timedelta(seconds=t) for t in (first, last))
        day = "" if start.date() == end.date() else f" on {words.date(start)}"
        return f"from {start:%H:%M}{day} to {end:%H:%M} on {words.date(end)}"
    length, unit = (
        (last - first, "second") if last - first < 120 else ((last - first) / 60, "minute")
    )
    return f"over {words.count(round(length), unit)}"


def read_rows(con: sql.Connection, plan: Plan, *, check_pace: bool) -> Typed:
    """Create the view `points`. A sensor's few latest rows are too few to `check_pace` on."""
    table, roles = plan.table, plan.columns
    options = TrackOptions(**dict(plan.options))
    reader = times.TimeReader(con, table, options, plan.rules.timezone)
    clock, offset = _clock(reader, roles) or (None, "NULL")
    x, y = (_number(table, roles[axis]) for axis in "xy")
    if "box_height" in roles:
        # Somebody stands at the middle of the lower edge of the box round them.
        y += f" + {_number(table, roles['box_height'])}"
    if "box_width" in roles:
        x += f" + {_number(table, roles['box_width'])} / 2"
    track = track_id(con, table, roles["track"])
    con.execute(f"""
        CREATE TABLE written AS
        SELECT row, overflowing, {values.identifier(table, roles.get("recording"))} AS recording,
               {track} AS track, {clock or _number(table, roles["time"])} AS time,
               CAST({offset} AS INTEGER) AS utc_offset, {x} AS x, {y} AS y,
               regexp_matches(track, '{TOTAL}') AS is_total
        FROM {reader.rows(plan.order_hint)};
        CREATE VIEW sound AS FROM written
        WHERE NOT overflowing AND NOT is_total AND time + x + y IS NOT NULL""")
    if clock:
        keep_first_clock(con, plan.rules.timezone)
    notes = _unreadable(con, plan) if check_pace else []
    scale = Scale(table, roles, options, bool(clock), measure_pace(con) if check_pace else None)
    seconds, metres = scale.settle(notes)
    con.execute(f"""
        CREATE VIEW points AS
        SELECT row, recording, track, round(time * {seconds!r}::DOUBLE, 6) AS t,
               round(x * {metres}::DOUBLE, 6) AS x, round(y * {metres}::DOUBLE, 6) AS y FROM sound""")
    return Typed(bool(clock), reader.order, notes, reader.from_utc)


def track_id(con: sql.Connection, table: Table, column: str) -> str:
    """Scientific programs write the id 12 as 1.2000e+01. Only far longer ids have been rounded."""
    cell = table.cell(column)
    if sql.row(
        con, f"FROM {table.source} WHERE regexp_matches({cell}, '[eE]\\+[1-9]\\d$') LIMIT 1"
    ):
        values.check_whole(con, table, column)
    return f"""CASE WHEN regexp_full_match({cell}, '\\d[.,]\\d+[eE]\\+0\\d')
                    THEN CAST({values.decimal(table, column)} AS BIGINT)::TEXT
                    ELSE {values.identifier(table, column)} END"""


def _number(table: Table, column: str) -> str:
    """With a decimal point or comma, and with thousands marked where the column shows how."""
    cell, seen = table.cell(column), table.sample[column].dropna()
    for group, point in ((",", "."), (".", ",")):
        grouped = (
            rf"[-−]?\d{{1,3}}(\{group}\d{{3}})+\{point}\d+|[-−]?\d{{1,3}}(\{group}\d{{3}}){{2,}}"
        )
        if seen.str.fullmatch(grouped).any():
            bare = f"replace(replace(replace({cell}, '{group}', ''), ',', '.'), '−', '-')"
            return f"CASE WHEN isfinite(TRY_CAST({bare} AS DOUBLE)) THEN TRY_CAST({bare} AS DOUBLE) END"
    return values.decimal(table, column)


def _clock(reader: times.TimeReader, roles: dict[str, str]) -> tuple[str, str] | None:
    """SQL for the seconds since 1970 on the wall clock, and for how many that is ahead of UTC.
    None if the times merely count up."""
    seen = reader.table.sample[roles["time"]]
    if looks_like(seen) not in ("instant", "clock", "date"):
        numbers = pd.to_numeric(seen.str.replace(",", "."), errors="coerce")
        usual, span = numbers.median(), numbers.quantile(0.9) - numbers.quantile(0.1)
        is_serial = times.EXCEL_DAYS[0] <= usual <= times.EXCEL_DAYS[1] and 0 < span < 1
        if not (usual >= SINCE_1970 or is_serial):
            return None
        if is_serial:
            days = values.decimal(reader.table, roles["time"])
            before_1970 = (dt.date(1970, 1, 1) - reader.table.day_zero).days
            return f"round(({days} - {before_1970}) * 86400, 3)", "NULL"
    start, _ = times.start_and_end(reader, roles, "time")
    return f"epoch({start.instant})", start.offset


def _unreadable(con: sql.Connection, plan: Plan) -> list[str]:
    table = plan.table
    (sound,) = sql.row(con, "SELECT count(*) FROM sound")
    if sound == table.rows:
        return []
    row, *faults = sql.row(
        con,
        """SELECT row, overflowing, is_total, track IS NULL, time IS NULL, x IS NULL, y IS NULL FROM written
           WHERE row NOT IN (SELECT row FROM sound) ORDER BY row LIMIT 1""",
    )
    causes = ["it has more cells than the header", "it is a row of totals"] + [
        f"{plan.columns[role]} holds no readable {role}" for role in ("track", "time", "x", "y")
    ]
    first, lost = f"row {row:,}: {causes[faults.index(True)]}", table.rows - sound
    if sound < LEAST_READABLE * table.rows:
        raise InputError(
            f"{table.name}, {first}. Of its {words.count(table.rows, 'row')}, {lost:,} cannot be "
            "read. Check which column has which role."
        )
    return [f"{words.count(lost, 'row')} could not be read. The first is {first}."]
