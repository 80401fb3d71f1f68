"""When each number of a table of counts was counted: a time for its row, plus one for its column."""

from dataclasses import dataclass, field

import pandas as pd

from ridelens.data import sql
from ridelens.data.counts import headings
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import dates, times
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.options import DateOrder

EPOCH = pd.Timestamp("1970-01-01")


@dataclass
class Clocks:
    rows: str
    """The FROM clause on which the expressions work."""
    day: str
    """A row's date or instant, as a timestamp."""
    clock: str = "INTERVAL 0 MINUTE"
    """A row's time of day, where that stands apart."""
    minutes: dict[str, int] = field(default_factory=dict)
    """In a wide table: each column of numbers, with what it adds to its row's time."""
    order: DateOrder | None = None


def read_clocks(con: sql.Connection, plan: Plan, options: CountOptions) -> Clocks:
    table, columns = plan.table, plan.columns
    reader = times.TimeReader(con, table, options, plan.rules.timezone)
    by_hour, by_day = headings.hour_columns(table), headings.day_columns(table)
    for column in table.header:
        if (first := column.rpartition(" ")[0]) in (*by_hour, *by_day):
            raise InputError(
                f"{table.name} has two columns headed {first}. If they are entries and exits, say "
                "so in each heading, or save them as two files."
            )
    if by_hour:
        day = reader.time(columns.get("date") or columns["time"], is_date=True).instant
        minutes = dict(zip(by_hour, headings.run_on(_starts(plan, by_hour, options)), strict=True))
        rows = reader.rows(plan.order_hint)
        return Clocks(rows, f"date_trunc('day', {day})", minutes=minutes, order=reader.order)
    if "time" not in columns:
        raise InputError(
            f"{table.name} has dates but no times of day. Counts are needed by the hour or finer: "
            "in a column of times, or in a column for each hour."
        )

    labelled = _labelled_clock(con, plan, options)
    if by_day:
        spellings = [
            dates.WrittenDate(headings.day_text(c), 1, len(table.preamble)) for c in by_day
        ]
        days, order = dates.settle(table.name, spellings, options.date_order, plan.order_hint)
        if unread := [c for c in by_day if headings.day_text(c) not in days]:
            raise InputError(f"{table.name}: the heading {unread[0]} is no date in that order.")
        since = {c: pd.Timestamp(days[headings.day_text(c)]) - EPOCH for c in by_day}
        minutes = {column: gap.days * headings.DAY_MINUTES for column, gap in since.items()}
        clock = labelled or reader.time(columns["time"]).clock
        return Clocks(reader.rows(None), f"TIMESTAMP '{EPOCH}'", clock, minutes, order)
    if labelled and "date" in columns:
        day = reader.time(columns["date"], is_date=True).instant
        rows = reader.rows(plan.order_hint)
        return Clocks(rows, f"date_trunc('day', {day})", labelled, order=reader.order)
    start, _ = times.start_and_end(reader, columns, "time")
    return Clocks(reader.rows(plan.order_hint), start.instant, order=reader.order)


def _labelled_clock(con: sql.Connection, plan: Plan, options: CountOptions) -> str | None:
    """SQL for a column of labels such as '7', '07:15' or '07 ~ 08'. None if it holds other times."""
    cell = plan.table.cell(plan.columns["time"])
    found = con.execute(f"""
        SELECT {cell} AS label, count(*) FROM {plan.table.source} WHERE label IS NOT NULL
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 2000""").fetchall()
    # Longer bare numbers may be minutes or fractions of a day, which TimeReader tells apart.
    plain = [
        (text, rows) for text, rows in found if not text.replace(".", "").isdigit() or len(text) < 3
    ]
    labels = {text: rows for text, rows in plain if headings.span(text)}
    if options.clock_unit or 2 * sum(labels.values()) <= sum(rows for _, rows in found):
        return None
    starts = dict(zip(labels, _starts(plan, list(labels), options), strict=True))
    texts = ", ".join(map(sql.literal, starts))
    return f"to_minutes({list(starts.values())}[list_position([{texts}], {cell})])"


def _starts(plan: Plan, labels: list[str], options: CountOptions) -> list[int]:
    spans = [headings.span(label) or (0, 0) for label in labels]
    for label, (_, length) in zip(labels, spans, strict=True):
        if length > 60:
            raise InputError(
                f"{plan.table.name}: “{label}” spans more than an hour. Counts are needed by the "
                "hour or finer."
            )
    starts = [start for start, _ in spans]
    bare = not any(length for _, length in spans)
    if bare and set(starts) == set(range(60, 25 * 60, 60)) and not options.hours_mark:
        raise Question(
            f"{plan.table.name} numbers its hours from 1 to 24. Which hour is 8?",
            "hours_mark",
            {"end": "07:00 to 08:00", "start": "08:00 to 09:00"},
        )
    if bare and options.hours_mark == "end":
        return [start - 60 for start in starts]
    return starts
