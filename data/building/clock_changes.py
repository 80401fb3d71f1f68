"""The dataset's time zone: true durations across a change of clocks, and times moved to it."""

import datetime as dt
import zoneinfo
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ridelens.data import sql
from ridelens.data.store.manifest import Source

TIMES = {
    "rows": ("start", '"end"'),
    "counts": ("time",),
    "flows": ("time",),
    "visits": ("time", "scheduled"),
}
LONGEST_RIDE = dt.timedelta(days=31)
DAY, QUARTER_HOUR = dt.timedelta(days=1), dt.timedelta(minutes=15)


@dataclass(frozen=True)
class ClockChange:
    at: dt.datetime
    """In UTC."""
    before: int
    after: int
    """Seconds ahead of UTC."""

    @property
    def unsure(self) -> tuple[dt.datetime, dt.datetime]:
        """The wall-clock times that come twice, or that only a clock left unchanged shows."""
        first, last = sorted(self.at + dt.timedelta(seconds=s) for s in (self.before, self.after))
        return first, last


@dataclass(frozen=True)
class ZoneClock:
    """The changes of a zone's clocks during a dataset's rides. Without any, it adds no work."""

    changes: tuple[ClockChange, ...] = ()

    @classmethod
    def during_rows(cls, con: sql.Connection, zone: str) -> "ZoneClock":
        """For those of `read_rows` that do not say their own offset from UTC."""
        if not zone:
            return cls()
        first, last = sql.row(
            con, "SELECT min(start), max(start) FROM read_rows WHERE start_offset IS NULL"
        )
        return cls(_changes(zone, first - DAY, last + LONGEST_RIDE)) if first else cls()

    def offset(self, time: str, is_late: bool) -> str:
        """SQL for the offset of a wall-clock time. An unsure one is read by the old clock, or if
        `is_late` by the new."""

        def among(changes: Sequence[ClockChange], before: int) -> str:
            if not changes:
                return str(before)
            half = len(changes) // 2
            middle = changes[half]
            return f"""CASE WHEN {time} < TIMESTAMP '{middle.unsure[not is_late]}'
                THEN {among(changes[:half], before)}
                ELSE {among(changes[half + 1 :], middle.after)} END"""

        return among(self.changes, self.changes[0].before if self.changes else 0)

    def seconds(self, start: str, end: str, start_offset: str, end_offset: str) -> str:
        """SQL for the true time between two wall-clock times, which may say their own offsets.
        Where one of them is unsure, it is the shortest that is not negative."""
        shown = f"(epoch_us({end}) - epoch_us({start})) / 1e6"
        if not self.changes:
            return f"{shown} - coalesce({end_offset} - {start_offset}, 0)"
        starts, ends = ([self.offset(t, late) for late in (False, True)] for t in (start, end))
        shifts = (f"({b}) - ({a})" for a in starts for b in ends)
        possible = ", ".join(f"CASE WHEN {shift} <= {shown} THEN {shift} END" for shift in shifts)
        by_zone = f"""CASE WHEN {starts[0]} <> {ends[1]} OR {starts[1]} <> {ends[0]}
                           THEN greatest({possible}) END"""
        return f"{shown} - coalesce({end_offset} - {start_offset}, {by_zone}, 0)"

    def in_order(self, con: sql.Connection, taps: str, max_minutes: int) -> str:
        """The query `taps`, with `moment`, which orders each card's taps as they happened.

        In the hour that comes twice, an exit may show an earlier time than its entry. If no entry
        comes before it and an entry without an exit follows, it was in the second of the two hours.
        """
        offset = f"coalesce(start_offset, {self.offset('start', False)})"
        repeated = [change.unsure for change in self.changes if change.after < change.before]
        if not repeated:
            return f"SELECT *, start - to_seconds({offset}) AS moment FROM ({taps})"

        def near(time: str, minutes: int) -> str:
            margin = dt.timedelta(minutes=minutes)
            return " OR ".join(
                f"{time} >= '{first - margin}' AND {time} < '{last + margin}'"
                for first, last in repeated
            )

        con.execute(f"""
            CREATE TABLE second_time AS
            SELECT source, row, true AS is_late
            FROM ({taps}) WHERE start_offset IS NULL AND ({near("start", max_minutes)})
            WINDOW card AS (PARTITION BY card ORDER BY start, serial, source, row)
            QUALIFY action = 'exit' AND lag(action) OVER card IS DISTINCT FROM 'entry'
                AND lead(action) OVER card = 'entry'
                AND lead(action, 2) OVER card IS DISTINCT FROM 'exit'
                AND ({near("start", 0)}) AND ({near("lead(start) OVER card", 0)})""")
        return f"""
            SELECT t.*, start - to_seconds(
                CASE WHEN is_late THEN {self.offset("start", True)} ELSE {offset} END) AS moment
            FROM ({taps}) t LEFT JOIN second_time USING (source, row)"""


def _changes(zone: str, first: dt.datetime, last: dt.datetime) -> tuple[ClockChange, ...]:
    clock = zoneinfo.ZoneInfo(zone)

    def offset(utc: dt.datetime) -> int:
        local = utc.replace(tzinfo=dt.UTC).astimezone(clock)
        return int((local.replace(tzinfo=None) - utc).total_seconds())

    found = []
    day = dt.datetime.combine(first.date(), dt.time())
    while day < last:
        before, after = offset(day), offset(day + DAY)
        if before != after:
            at = day
            while offset(at) == before:
                at += QUARTER_HOUR
            found.append(ClockChange(at, before, after))
        day += DAY
    return tuple(found)


def moved(read: str, table: str, numbered: Mapping[int, Source], zone: str) -> str:
    """The query `read` of a source table, with the times of each source that was turned from UTC into
    another zone than `zone` moved to this one."""
    turned = {
        number: source.options["timezone"]
        for number, source in numbered.items()
        if zone and source.options.get("timezone", zone) != zone
    }
    if not turned or table not in TIMES:
        return read
    here, replaced = sql.literal(zone), []
    if table == "rows":
        for time, offset in zip(TIMES[table], ("start_offset", "end_offset"), strict=True):
            utc = f"({time} - to_seconds({offset}))"
            local = f"({utc} AT TIME ZONE 'UTC' AT TIME ZONE {here})"
            moves = f"CASE WHEN {sql.one_of('source', turned)} AND {offset} NOT NULL THEN"
            replaced += [
                f"{moves} {local} ELSE {time} END AS {time}",
                f"{moves} date_diff('second', {utc}, {local})::INTEGER ELSE {offset} END AS {offset}",
            ]
    else:
        for time in TIMES[table]:
            cases = " ".join(
                f"WHEN {number} THEN {time} AT TIME ZONE {sql.literal(old)} AT TIME ZONE {here}"
                for number, old in turned.items()
            )
            replaced.append(f"CASE source {cases} ELSE {time} END AS {time}")
    return f"SELECT * REPLACE ({', '.join(replaced)}) FROM ({read})"
