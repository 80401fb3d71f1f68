"""From the table `counted` to a source's file of counts or flows."""

from pathlib import Path

from ridelens.data import sql
from ridelens.data.counts import amounts, meters, wide
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.periods import DAY_MINUTES

QUIET_SHARE = 0.05
"""An hourly table may lump the night together. Up to this share, it counts in its first hour."""


def write(con: sql.Connection, plan: Plan, are_meters: bool, path: Path) -> list[str]:
    """Write the columns that `store.columns` lists, and return notes."""
    has_hours = _has_hours(con)
    moment = "first_day + to_minutes(coalesce(minute, 0)::BIGINT)"
    time, minutes = f"date_trunc('hour', {moment})", 60
    if are_meters:
        time, minutes = moment, meters.usual_minutes(con)
    rows = f"""
        SELECT *, coalesce(first_day = last_day, false) AS is_day,
               is_day AND {has_hours or are_meters} AS is_timed
        FROM counted"""
    sql.write_parquet(
        con,
        f"""SELECT {_flows(plan) if plan.kind == "flows" else _counts(are_meters)},
                   CASE WHEN is_timed THEN {time} END AS time,
                   CASE WHEN is_timed THEN {minutes} END AS minutes,
                   CASE WHEN NOT is_timed THEN first_day END AS first_day,
                   CASE WHEN NOT is_timed THEN last_day END AS last_day,
                   CASE WHEN NOT is_day THEN day_type END AS day_type,
                   is_mean AND NOT is_day AS is_mean,
                   CASE WHEN NOT is_day AND {has_hours}
                        THEN (floor(minute / 60) + 24) % 24 END::TINYINT AS hour
            FROM ({rows}) GROUP BY ALL""",
        path,
    )
    has_parts = sql.row(con, "FROM counted WHERE minute > 0 OR part IS NOT NULL LIMIT 1")
    if has_parts and not has_hours and not are_meters:
        return ["Its parts of the day are longer than an hour, so they are added up to days."]
    return []


def _flows(plan: Plan) -> str:
    origin, destination = "station", "destination"
    if wide.matrix(plan.table) and not amounts.rows_are_origins(plan):
        origin, destination = destination, origin
    ends = f"{origin} AS origin, {destination} AS destination"
    return f"{ends}, line, rider_type, sum(number) AS riders"


def _counts(are_meters: bool) -> str:
    labels = "station, min(name) AS name, line, rider_type, direction"
    if are_meters:
        return f"{labels}, min(number) AS number, concat_ws(' ', line, rider_type, meter) AS meter"
    return f"{labels}, sum(number) AS number, NULL::TEXT AS meter"


def _has_hours(con: sql.Connection) -> bool:
    if sql.row(con, "FROM counted WHERE minute IS NULL LIMIT 1"):
        return False
    longer = f"sum(number) FILTER (coalesce(minutes, {_interval(con)}) > 60)"
    (share,) = sql.row(con, f"SELECT {longer} / nullif(sum(number), 0) FROM counted")
    return (share or 0) <= QUIET_SHARE


def _interval(con: sql.Connection) -> int:
    """The minutes in intervals that are marked by their start alone. It shows if they fill the day."""
    found = con.sql(f"SELECT DISTINCT minute::INTEGER % {DAY_MINUTES} FROM counted ORDER BY 1")
    starts = [minute for (minute,) in found.fetchall()]
    step = DAY_MINUTES // len(starts)
    fills = len(starts) > 2 and starts == list(range(starts[0] % step, DAY_MINUTES, step))
    return step if fills or starts == [0] else 60
