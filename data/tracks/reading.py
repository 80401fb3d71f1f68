"""From a table of tracks to seconds and metres, asking for what the file leaves open."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from ridelens.data import sql, words
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import times, values
from ridelens.data.reading.options import DateOrder, ReadOptions
from ridelens.data.reading.plan import Plan, Reading
from ridelens.data.reading.proposal import looks_like
from ridelens.data.reading.table import Table
from ridelens.data.settings import setting
from ridelens.data.tracks import columns

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
UNIT_WORDS = {"m": "Metres", "cm": "Centimetres", "mm": "Millimetres"}
TIME_WORDS = {"seconds": "Seconds", "milliseconds": "Milliseconds", "frames": "Frames of a video"}
WALKING_PACE = (0.4, 2.5)
"""In m/s. Only metres and seconds give this pace, so a file that has it need not name them."""
BELIEVABLE_PACE = (0.03, 4.0)
"""From a queue to a crowd that runs."""
SINCE_1970 = 1e9
LEAST_READABLE = 0.5


class TrackOptions(ReadOptions):
    unit: Literal["m", "cm", "mm"] | None = setting(
        None, "Unit of x and y", "For tracks whose file does not say, or says it wrongly."
    )
    time_unit: Literal["seconds", "milliseconds", "frames"] | None = setting(
        None, "The times of tracks count", "For tracks whose times are bare numbers."
    )
    frame_rate: float | None = setting(
        None, "Frames a second", "For tracks timed by frame number.", low=0.01, high=10_000
    )
    any_pace: bool = setting(
        False, "Accept any pace", "Load tracks even if nobody could walk that fast or that slowly."
    )

    def to_text(self) -> dict[str, str]:
        """What is stored here is taken over for the next file with these columns. Recordings
        differ in rate and unit, so those answers are not: the source's notes state them."""
        return {k: v for k, v in super().to_text().items() if k in ReadOptions.model_fields}


@dataclass(frozen=True)
class Typed:
    """What `read_rows` found out beside the rows."""

    is_clock: bool
    date_order: DateOrder | None
    notes: list[str]


def read_tracks(plan: Plan, folder: Path) -> Reading:
    """Write points.parquet: row, recording, track, t (seconds; from 1970 if `is_clock`), x and y
    (metres), is_clock."""
    table = plan.table
    with sql.connect(folder.parent) as con:
        typed = read_rows(con, plan, check_pace=True)
        kept = sql.write_parquet(
            con, f"SELECT *, {typed.is_clock} AS is_clock FROM points", folder / "points.parquet"
        )
        (tracks,) = sql.row(con, "SELECT count(DISTINCT (recording, track)) FROM points")
    notes = [f"{words.count(kept, 'point')} of {words.count(tracks, 'track')}.", *typed.notes]
    return Reading(table.rows, date_order=typed.date_order, notes=notes)


def read_rows(con: sql.Connection, plan: Plan, *, check_pace: bool) -> Typed:
    """Create the view `points`. A sensor's few latest rows are too few to `check_pace` on."""
    table, roles = plan.table, plan.columns
    options = TrackOptions(**dict(plan.options))
    reader = times.TimeReader(con, table, options)
    clock = _clock(reader, roles)
    track = track_id(con, table, roles["track"])
    con.execute(f"""
        CREATE TABLE written AS
        SELECT row, overflowing, {values.identifier(table, roles.get("recording"))} AS recording,
               {track} AS track, {clock or _number(table, roles["time"])} AS time,
               {_number(table, roles["x"])} AS x, {_number(table, roles["y"])} AS y
        FROM {reader.rows(plan.order_hint)};
        CREATE VIEW sound AS FROM written
        WHERE NOT overflowing AND track IS NOT NULL AND time + x + y IS NOT NULL""")
    notes = _unreadable(con, plan) if check_pace else []
    scale = _Scale(table, roles, options, bool(clock), _pace(con) if check_pace else None)
    seconds, metres = scale.settle(notes)
    con.execute(f"""
        CREATE VIEW points AS
        SELECT row, recording, track, round(time * {seconds!r}::DOUBLE, 6) AS t,
               round(x * {metres}::DOUBLE, 6) AS x, round(y * {metres}::DOUBLE, 6) AS y FROM sound""")
    return Typed(bool(clock), reader.order, notes)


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


def _clock(reader: times.TimeReader, roles: dict[str, str]) -> str | None:
    """SQL for the seconds since 1970 on the wall clock; None if the times merely count up."""
    seen = reader.table.sample[roles["time"]]
    if looks_like(seen) not in ("instant", "clock", "date"):
        numbers = pd.to_numeric(seen.str.replace(",", "."), errors="coerce")
        usual, span = numbers.median(), numbers.quantile(0.9) - numbers.quantile(0.1)
        is_serial = times.EXCEL_DAYS[0] <= usual <= times.EXCEL_DAYS[1] and 0 < span < 1
        if not (usual >= SINCE_1970 or is_serial):
            return None
        if is_serial:
            days = values.decimal(reader.table, roles["time"])
            return f"round(({days} - 25569) * 86400, 3)"
    start, _ = times.start_and_end(reader, roles, "time")
    return f"epoch({start.instant})"


def _unreadable(con: sql.Connection, plan: Plan) -> list[str]:
    table = plan.table
    (sound,) = sql.row(con, "SELECT count(*) FROM sound")
    if sound == table.rows:
        return []
    row, *faults = sql.row(
        con,
        """SELECT row, overflowing, track IS NULL, time IS NULL, x IS NULL, y IS NULL FROM written
           WHERE row NOT IN (SELECT row FROM sound) ORDER BY row LIMIT 1""",
    )
    causes = ["it has more cells than the header"] + [
        f"{plan.columns[role]} holds no readable {role}" for role in ("track", "time", "x", "y")
    ]
    first, lost = f"row {row:,}: {causes[faults.index(True)]}", table.rows - sound
    if sound < LEAST_READABLE * table.rows:
        raise InputError(
            f"{table.name}, {first}. Of its {words.count(table.rows, 'row')}, {lost:,} cannot be "
            "read. Check which column has which role."
        )
    return [f"{words.count(lost, 'row')} could not be read. The first is {first}."]


@dataclass(frozen=True)
class _Pace:
    """Medians over the steps, in the file's own units."""

    speed: float
    interval: float
    whole_times: bool


def _pace(con: sql.Connection) -> _Pace | None:
    speed, interval, whole = sql.row(
        con,
        """SELECT median(step / dt) FILTER (step > 0), median(dt), bool_and(time % 1 = 0) FROM (
               SELECT time, time - lag(time) OVER w AS dt,
                      sqrt((x - lag(x) OVER w) ^ 2 + (y - lag(y) OVER w) ^ 2) AS step
               FROM (FROM sound LIMIT 500000) WINDOW w AS (PARTITION BY recording, track ORDER BY time))
           WHERE dt > 0""",
    )
    return _Pace(speed, interval, whole) if speed else None


@dataclass(frozen=True)
class _Scale:
    table: Table
    roles: dict[str, str]
    options: TrackOptions
    is_clock: bool
    pace: _Pace | None

    def settle(self, notes: list[str]) -> tuple[float, float]:
        """The seconds in one unit of time, and the metres in one unit of length."""
        table, pace, x, y = self.table, self.pace, self.roles["x"], self.roles["y"]
        unit = self.options.unit or columns.length_unit(table, x) or columns.length_unit(table, y)
        seconds = self._seconds(unit)
        if unit is None:
            if pace and not _within(pace.speed / seconds, WALKING_PACE):
                raise self._which_unit(
                    f"{table.name} does not give the unit of {x} and {y}.", seconds
                )
            unit = "m"
            notes.append("The file gives no unit; x and y were taken as metres.")
        if pace:
            speed = pace.speed * METRES[unit] / seconds
            if not (self.options.any_pace or _within(speed, BELIEVABLE_PACE)):
                raise self._doubt(unit, speed, seconds)
            notes.append(f"{_as_read(unit, seconds)}, people move at a median of {speed:.2f} m/s.")
        return seconds, METRES[unit]

    def _seconds(self, unit: str | None) -> float:
        options, pace, column = self.options, self.pace, self.roles["time"]
        if self.is_clock:
            return 1.0
        counted = options.time_unit or columns.time_unit(self.table, column)
        if counted is None and options.frame_rate and (not pace or pace.whole_times):
            counted = "frames"
        if counted is None and pace and pace.whole_times:
            speeds = [pace.speed * METRES[each] for each in ([unit] if unit else METRES)]
            if pace.interval > 2 or not any(_within(speed, WALKING_PACE) for speed in speeds):
                text = f"{self.table.name}: what do the numbers in {column} count?"
                raise Question(text, "time_unit", TIME_WORDS)
        if counted != "frames":
            return 0.001 if counted == "milliseconds" else 1.0
        if rate := options.frame_rate or columns.frame_rate(self.table):
            return 1 / rate
        text = f"{self.table.name} counts frames, but does not say how many there are a second."
        example = "25"
        if pace and columns.is_eth(self.table):
            example = f"{columns.eth_speed(self.table) / pace.speed:.0f}"
            text += f" The speeds that it lists suggest {example}."
        raise Question(f"{text} What is its frame rate?", "frame_rate", example=example)

    def _which_unit(self, cause: str, seconds: float) -> Question:
        speed = self.pace.speed / seconds if self.pace else 0
        choices = {
            unit: f"{word}: people move at {_rounded(speed * METRES[unit])} m/s"
            for unit, word in UNIT_WORDS.items()
        }
        return Question(f"{cause} Which unit is it?", "unit", choices)

    def _doubt(self, unit: str, speed: float, seconds: float) -> Question:
        cause = (
            f"{self.table.name} has a wrong unit or timing. {_as_read(unit, seconds)}, people would "
            f"walk at {_rounded(speed)} m/s."
        )
        if any(_within(speed / METRES[unit] * each, WALKING_PACE) for each in METRES.values()):
            return self._which_unit(cause, seconds)
        if seconds not in (1, 0.001):
            return Question(f"{cause} What is the frame rate?", "frame_rate", example="25")
        return Question(f"{cause} Load it all the same?", "any_pace", {"true": "Yes, it is right"})


def _as_read(unit: str, seconds: float) -> str:
    timing = {1: "", 0.001: " and milliseconds"}.get(
        seconds, f" at {1 / seconds:g} frames a second"
    )
    return f"Read in {UNIT_WORDS[unit].lower()}{timing}"


def _within(speed: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= speed <= bounds[1]


def _rounded(speed: float) -> str:
    return f"{speed:,.0f}" if speed >= 10 else f"{speed:.2g}"
