"""From the table `counted` to a source's files, and to the account of them."""

from pathlib import Path

from ridelens.data import sql, words
from ridelens.data.counts import amounts, meters, wide
from ridelens.data.counts.clocks import Clocks
from ridelens.data.days import service_day
from ridelens.data.reading import account, places
from ridelens.data.reading.declarations import Plan, Reading

QUIET_SHARE = 0.05
"""An hourly table may lump the night together. Up to this share, it counts in its first hour."""
DAY_WORDS = {"working": "working day", "weekend": "day of the weekend", "Holiday": "holiday"}


def write(con: sql.Connection, plan: Plan, when: Clocks, are_meters: bool, folder: Path) -> Reading:
    reading = Reading(plan.table.rows, date_order=when.order, from_utc=when.from_utc)
    step = _step(con)
    (lumped,) = sql.row(
        con,
        f"""SELECT sum(number) FILTER (minute IS NULL OR coalesce(minutes, {step}) > 60)
                   / sum(number) FROM counted""",
    )
    has_hours = (lumped or 0) <= QUIET_SHARE and not sql.row(
        con, "FROM counted WHERE minute IS NULL LIMIT 1"
    )
    moment = "first_day + to_minutes(minute::BIGINT)"
    is_day = "coalesce(first_day = last_day, false)"
    timed = f"{is_day} AND {has_hours or are_meters}"
    times = f"""
        CASE WHEN {timed} THEN {f"coalesce({moment}, first_day)" if are_meters else f"date_trunc('hour', {moment})"} END AS time,
        CASE WHEN {timed} THEN {max(meters.usual_minutes(con), 60) if are_meters else 60} END::INTEGER AS minutes,
        CASE WHEN NOT ({timed}) THEN first_day END AS first_day,
        CASE WHEN NOT ({timed}) THEN last_day END AS last_day,
        CASE WHEN NOT {is_day} THEN day_type END::TEXT AS day_type,
        NOT {is_day} AND c.is_mean AS is_mean,
        CASE WHEN NOT {is_day} AND {has_hours} THEN (floor(minute / 60) + 24) % 24 END::TINYINT AS hour"""
    ends = ("station", "destination")
    if plan.kind == "flows" and wide.matrix(plan.table) and not amounts.rows_are_origins(plan):
        ends = ("destination", "station")
    if plan.kind == "flows":
        labels = f"{ends[0]} AS origin, {ends[1]} AS destination, line, rider_type, sum(number) AS riders"
    else:
        meter = "concat_ws(' ', line, rider_type, meter)" if are_meters else "NULL::TEXT"
        number = "min(number)" if are_meters else "sum(number)"
        labels = f"station, min(name) AS name, line, rider_type, direction, {number} AS number, {meter} AS meter"
    path = folder / f"{plan.kind}.parquet"
    sql.write_parquet(
        con,
        f"SELECT {labels}, {times} FROM counted c GROUP BY ALL".replace(
            "first_day END", "c.first_day END"
        ),
        path,
    )
    places.write_counted(con, plan, folder / "places.parquet")

    rows = sql.parquet(path)
    if plan.kind == "flows":
        rows = (
            f"(SELECT *, origin AS station, riders AS number, 'entries' AS direction FROM {rows})"
        )
    elif are_meters:
        rows = meters.passages(rows)
        reading.notes.append(
            "The numbers are readings of running counters, so riders are the steps between them. "
            "Resets are left out."
        )
    if not has_hours and sql.row(
        con, "FROM counted WHERE minute IS NOT NULL OR part IS NOT NULL LIMIT 1"
    ):
        reading.notes.append(
            "Its parts of the day are longer than an hour, so they are added up to days."
        )
    _account(con, plan, rows, reading)
    return reading


def _step(con: sql.Connection) -> int:
    """The length of intervals that a table marks by their start: it shows if they fill the day."""
    found = con.execute(
        "SELECT DISTINCT minute::INTEGER % 1440 FROM counted WHERE minute NOT NULL ORDER BY 1"
    ).fetchall()
    starts = [minute for (minute,) in found]
    step = 1440 // max(len(starts), 1)
    fills = len(starts) > 2 and starts == list(range(starts[0], 1440, step)) and starts[0] < step
    return step if fills or starts == [0] else 60


def _account(con: sql.Connection, plan: Plan, rows: str, reading: Reading) -> None:
    con.execute(f"CREATE VIEW written AS FROM {rows}")
    night = service_day("time", plan.rules.day_start)
    stations, lines, reading.first_day, reading.last_day, days, minutes = sql.row(
        con,
        f"""SELECT count(DISTINCT station), count(DISTINCT line), min(coalesce(first_day, time::DATE)),
                  greatest(min(time::DATE), max(coalesce(last_day, {night}))), median(last_day - first_day + 1), median(minutes)
           FROM written""",
    )
    groups = con.execute("""
        SELECT day_type, is_mean, count(DISTINCT first_day) AS periods,
               sum(number) FILTER (direction = 'entries'), sum(number) FILTER (direction = 'exits')
        FROM written GROUP BY ALL ORDER BY 4 DESC, 1""").fetchall()
    nouns = (
        ("ride", "rides", "", "") if plan.kind == "flows" else ("entry", "entries", "exit", "exits")
    )
    parts = []
    for day_type, is_mean, count, *totals in groups:
        day = DAY_WORDS.get(day_type, day_type or "day")
        each = [n and n / max(count, 1) if is_mean else n for n in totals]
        on = (
            f" on a mean {day}"
            if is_mean
            else f" on {day.replace('day', 'days', 1) if day_type else ''}"
            if day_type
            else ""
        )
        parts.append(account.directions(each[0], each[1], nouns) + on)
    where = f"on {words.count(lines, 'line')}" if lines else "in the whole network"
    if stations:
        where = f"{'from' if plan.kind == 'flows' else 'at'} {words.count(stations, 'station')}"
    grain = (
        "hour"
        if minutes and minutes <= 60
        else next(
            (
                name
                for name, most in (
                    ("day", 1),
                    ("week", 7),
                    ("month", 31),
                    ("quarter", 92),
                    ("year", 366),
                )
                if (days or 1) <= most
            ),
            "",
        )
    )
    is_series = reading.first_day and not any(is_mean for _, is_mean, *_ in groups) and grain
    by_hour = con.execute(f"""
        SELECT coalesce(hour, CASE WHEN {bool(minutes and minutes <= 60)} THEN hour(time) END) AS own, sum(number) FROM written
        WHERE own IS NOT NULL AND direction = (SELECT min(direction) FROM written) GROUP BY 1""").fetchall()
    what = f"{'; '.join(parts)}{',' if len(parts) > 1 else ''} {where}{f', by {grain}' if is_series else ''}"
    reading.account = account.sentence(what, reading.first_day, reading.last_day, dict(by_hour))
