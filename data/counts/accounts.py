"""A file of counts or flows that has been read, in a planner's words."""

from pathlib import Path

from ridelens.data import sql, words
from ridelens.data.counts import meters
from ridelens.data.days import service_day
from ridelens.data.reading import account
from ridelens.data.reading.declarations import Plan, Reading

DAYS = {
    None: ("day", ""),
    "working": ("working day", "working days"),
    "weekend": ("day of the weekend", "weekends"),
    "Holiday": ("holiday", "holidays"),
}
GRAINS = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}


def describe(con: sql.Connection, plan: Plan, path: Path, reading: Reading) -> None:
    """Give the reading its account, and its first and last day."""
    rows = meters.passages(sql.parquet(path))
    if plan.kind == "flows":
        as_counts = "origin AS station, riders AS number, 'entries' AS direction"
        rows = f"(SELECT *, {as_counts} FROM {sql.parquet(path)})"
    con.execute(f"CREATE VIEW written AS FROM {rows}")
    stations, lines, first, last, days, is_hourly, has_means = sql.row(
        con,
        f"""SELECT count(DISTINCT station), count(DISTINCT line),
                   min(coalesce(first_day, time::DATE)),
                   max(coalesce(last_day, {service_day("time", plan.rules.day_start)})),
                   avg(coalesce(last_day - first_day + 1, 1)),
                   coalesce(avg((minutes <= 60)::INTEGER) >= 0.5, false), bool_or(is_mean)
            FROM written""",
    )
    reading.first_day, reading.last_day = first, first and max(first, last)
    parts = _totals(con, plan)
    what = "; ".join(parts) + ("," if len(parts) > 1 else "")
    if stations:
        what += f" {'from' if plan.kind == 'flows' else 'at'} {words.count(stations, 'station')}"
    else:
        what += f" on {words.count(lines, 'line')}" if lines else " in the whole network"
    grains = (
        ["hour"] if is_hourly else [n for n, size in GRAINS.items() if 0.85 <= days / size <= 1.3]
    )
    if first and grains and not has_means:
        what += f", by {grains[0]}"
    by_hour = con.sql(f"""
        SELECT {"hour(time)" if is_hourly else "hour"} AS own, sum(number) FROM written
        WHERE own IS NOT NULL AND direction = (SELECT min(direction) FROM written) GROUP BY 1""")
    reading.account = account.sentence(what, first, reading.last_day, dict(by_hour.fetchall()))


def _totals(con: sql.Connection, plan: Plan) -> list[str]:
    """One for each type of day. Means of several periods are averaged, not added."""
    groups = con.sql("""
        SELECT day_type, is_mean,
               CASE WHEN is_mean THEN greatest(count(DISTINCT first_day), 1) ELSE 1 END AS periods,
               sum(number) FILTER (direction = 'entries') / periods AS entries,
               sum(number) FILTER (direction = 'exits') / periods
        FROM written GROUP BY day_type, is_mean ORDER BY entries DESC, day_type""")
    parts = []
    for day_type, is_mean, _, entries, exits in groups.fetchall():
        text = account.both_ways(entries, exits, ("entry", "entries"), ("exit", "exits"))
        if plan.kind == "flows":
            text = words.count(round(entries), "ride")
        one, many = DAYS.get(day_type, (day_type, f"{day_type}s"))
        if is_mean:
            text += f" on a mean {one}"
        elif day_type:
            text += f" on {many}"
        parts.append(text)
    return parts
