"""Which days each number of the table `counted` covers."""

import datetime as dt
import itertools
from typing import cast

import pandas as pd

from ridelens.data import sql
from ridelens.data.counts.clocks import Clocks, month_order
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import Question
from ridelens.data.reading.declarations import Plan

DAY = dt.timedelta(1)
Span = tuple[dt.date, dt.date]


def days(con: sql.Connection, plan: Plan, when: Clocks) -> str:
    """SQL for first_day and last_day, from the parts of time as columns."""
    starts = cast(CountOptions, plan.options).year_starts
    if not starts and _has_split_years(con, when):
        raise Question(
            f"{plan.table.name} has years that run over New Year. In which month do they start?",
            "year_starts",
            {"4": "April", "7": "July", "10": "October"},
        )
    month = f"coalesce(month, CASE WHEN months = 12 THEN {starts or 1} ELSE 1 END)"
    year = f"year + CASE WHEN months = 12 AND {month} < {starts or 1} THEN 1 ELSE 0 END"
    first = f"try(make_date({year}, {month}, coalesce(day, 1)))"
    months = "CASE WHEN month IS NULL THEN 12 WHEN months = 3 THEN 3 ELSE 1 END"
    last = (
        f"CASE WHEN day IS NULL THEN (first_day + to_months({months}))::DATE - 1 ELSE first_day END"
    )
    return f"{first} AS first_day, coalesce(until, {last}) AS last_day"


def _has_split_years(con: sql.Connection, when: Clocks) -> bool:
    if any(each.months == 12 for each in (when.titled, *(a.when for a in when.amounts))):
        return True
    return "months" in when.parts and bool(sql.row(con, "FROM labelled WHERE months = 12 LIMIT 1"))


def widen(con: sql.Connection, plan: Plan) -> None:
    """Dates that are a week, a month, a quarter or a year apart stand for those periods."""
    if sql.row(con, "FROM counted WHERE minute IS NOT NULL AND day_type IS NULL LIMIT 1"):
        return
    found = con.sql("SELECT DISTINCT first_day FROM counted WHERE first_day = last_day ORDER BY 1")
    dated = [day for (day,) in found.fetchall()]
    if len(dated) < (1 if month_order(plan) else 2):
        return
    are_ends = any("end" in column.words for column in plan.proposal.of("date"))
    if spans := _months(dated) or _weeks(dated, are_ends):
        con.register("spans", pd.DataFrame(spans, columns=["first", "last"]).assign(day=dated))
        con.execute(
            "UPDATE counted SET first_day = first, last_day = last FROM spans WHERE first_day = day"
        )


def _gaps(dated: list[dt.date]) -> list[int]:
    return [(later - day).days for day, later in itertools.pairwise(dated)]


def _from(first: dt.date, months: int) -> Span:
    return first, (first + pd.DateOffset(months=months)).date() - DAY


def _months(dated: list[dt.date]) -> list[Span]:
    gaps = _gaps(dated)
    shortest = min(gaps, default=0)
    months = 12 if shortest >= 365 else 3 if shortest >= 89 else 1
    if all(day.day == 1 for day in dated):
        return [_from(day, months) for day in dated]
    if all((day + DAY).day == 1 for day in dated):
        return [((day + DAY - pd.DateOffset(months=months)).date(), day) for day in dated]
    if (
        len(gaps) >= 3
        and sum(26 <= gap <= 33 for gap in gaps) >= 0.9 * len(gaps)
        and shortest >= 26
    ):
        return [_from(day.replace(day=1), 1) for day in dated]
    return []


def _weeks(dated: list[dt.date], are_ends: bool) -> list[Span]:
    gaps = _gaps(dated)
    if len(gaps) < 3 or min(gaps) < 7 or gaps.count(7) < 0.7 * len(gaps):
        return []
    if are_ends:
        return [(day - 6 * DAY, day) for day in dated]
    # A series of weeks may go on by months.
    return [
        _from(day, 1) if day.day == 1 and 28 <= gap <= 31 else (day, day + 6 * DAY)
        for day, gap in zip(dated, [*gaps, gaps[-1]], strict=True)
    ]


def move_nights(con: sql.Connection) -> list[str]:
    """Where each date's rows run from morning to evening and then on to 00:00, those last hours
    are the night after that date. A full timestamp is always taken at its word."""
    (share,) = sql.row(
        con,
        """SELECT avg((morning < evening AND evening < night)::INTEGER) FROM (
               SELECT min(row) FILTER (minute < 4 * 60) AS night,
                      min(row) FILTER (minute >= 18 * 60) AS evening,
                      min(row) FILTER (minute >= 4 * 60 AND minute < 18 * 60) AS morning
               FROM counted WHERE first_day = last_day
               GROUP BY hash(station, destination, line, rider_type, rest, direction, first_day))
           WHERE morning + evening + night IS NOT NULL""",
    )
    if (share or 0) < 0.95:
        return []
    con.execute("UPDATE counted SET minute = minute + 24 * 60 WHERE minute < 4 * 60")
    return ["The hours after midnight close each date's rows, so they are the night after it."]
