"""From the labelled rows to the table `counted`, with a row for each cell that holds a number."""

from dataclasses import asdict
from typing import cast

import pyarrow as pa

from ridelens.data import sql, words
from ridelens.data.counts import amounts, spans
from ridelens.data.counts.amounts import Amount
from ridelens.data.counts.clocks import PARTS, Clocks
from ridelens.data.counts.labelling import LABELS
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import dates, directions, values
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.survey import NO_NUMBER


def take_numbers(con: sql.Connection, plan: Plan, when: Clocks) -> list[str]:
    """Create `counted`: row, the LABELS, rest, meter, direction, number, first_day, last_day,
    day_type, minute, minutes, part, is_mean."""
    notes: list[str] = []
    direction = _direction(con, plan, when, notes)
    found = when.amounts or [Amount("")]
    _create_headings(con, found)
    # With no column of numbers, a row is one rider.
    texts = [plan.table.cell(amount.column) if amount.column else "'1'" for amount in found]
    cells = f"unnest([{', '.join(texts)}]) AS text, unnest(range({len(texts)})) AS place"
    trips = amounts.trips_column(plan, when.amounts)
    times = values.riders(plan.table, [trips])(plan.table.cell(trips)) if trips else "1"
    notes += [f"The means of one trip are multiplied by {trips}."] if trips else []
    # What a heading says holds for its cell, then what the row says, then what the titles say.
    merged = [
        f"coalesce(h.{name}, r.{name}, {sql.literal(getattr(when.titled, name, None))}) AS {name}"
        for name in (*LABELS, *PARTS)
    ]
    con.execute(f"""
        CREATE TABLE counted AS
        SELECT row, {", ".join(LABELS)}, hash(rest, twin) AS rest, nullif(twin, 0)::TEXT AS meter,
               direction, number,
               {spans.days(con, plan, when)}, day_type, minute, minutes, part, is_mean,
               CASE WHEN coalesce(number, -1) < 0
                    THEN '“' || left(text, 60) || '” in ' || heading END AS no_number,
               coalesce({_is_untimed(when)}, false) AS no_time
        FROM (SELECT row, rest, until, {", ".join(merged)}, heading, text, is_mean, twin,
                     {_number(plan, when.amounts, notes)} * times AS number,
                     coalesce(h.direction, r.direction) AS direction
              FROM (SELECT row, rest, until, {", ".join([*LABELS, *PARTS])}, {direction} AS direction,
                           {times} AS times,
                           {cells if len(texts) > 1 else f"{texts[0]} AS text, 0 AS place"}
                    FROM labelled WHERE NOT is_sum) r
              JOIN headings h USING (place) WHERE text <> 'NA')
        WHERE direction IS NOT NULL
          AND CASE WHEN number IS NULL THEN NOT regexp_matches(text, '{NO_NUMBER}') ELSE true END""")
    _check(con, plan)
    rows = "(SELECT count(*) FROM labelled WHERE NOT is_sum)"
    (blank,) = sql.row(con, f"SELECT {rows} * {len(found)} - count(*) FROM counted")
    if blank and (len(found) > 1 or "direction" not in plan.columns):
        notes.append(
            f"No number in {words.count(blank, 'cell')}: read as no riders, or as a gap where much "
            "of a usual day is blank."
        )
    return notes


def _direction(con: sql.Connection, plan: Plan, when: Clocks, notes: list[str]) -> str:
    """SQL for a row's direction, for cells whose heading gives none. NULL if it is no travel."""
    if "direction" in plan.columns:
        rows = "labelled WHERE NOT is_sum"
        action, _ = directions.action(con, plan.table, plan.columns, plan.options, rows)
        return f"""CASE {action} WHEN 'exit' THEN 'exits' WHEN 'lone_exit' THEN 'exits'
                                 WHEN 'entry' THEN 'entries' WHEN 'boarding' THEN 'entries' END"""
    if plan.kind == "flows" or all(amount.direction for amount in when.amounts):
        return "'entries'"
    counted, why = amounts.file_direction(plan, when.amounts)
    notes += why
    return "'exits'" if counted == "exits" else "'entries'"


def _create_headings(con: sql.Connection, found: list[Amount]) -> None:
    """A row for each column of numbers, with all that its heading says. Columns whose headings say
    the same, as those of two doors do, are told apart by `twin`."""
    said = [(a.direction, a.when, a.labels) for a in found]
    types = {
        "place": "BIGINT",
        "heading": "TEXT",
        "direction": "TEXT",
        "is_mean": "BOOLEAN",
        "twin": "BIGINT",
    }
    types |= dict.fromkeys(LABELS, "TEXT") | PARTS
    rows = [
        {"place": place, "heading": a.column, "direction": a.direction, "is_mean": a.is_mean}
        | {"twin": said[:place].count(said[place])}
        | dict.fromkeys(LABELS)
        | a.labels
        | asdict(a.when)
        for place, a in enumerate(found)
    ]
    con.register("said", pa.Table.from_pylist(rows))
    typed = ", ".join(f"{name}::{kind} AS {name}" for name, kind in types.items())
    con.execute(f"CREATE TABLE headings AS SELECT {typed} FROM said")


def _number(plan: Plan, found: list[Amount], notes: list[str]) -> str:
    """SQL for the riders in the cell `text`."""
    if not found:
        return "1::DOUBLE"
    scale = amounts.scale(plan.table, found)
    if scale > 1:
        notes.append(f"Each 1 stands for {scale:,.0f} riders, as a heading or title says.")
    if cast(CountOptions, plan.options).counted == "both":
        scale /= 2
        notes.append("The numbers hold entries and exits together, so half of each is taken.")
    return f"{values.riders(plan.table, [amount.column for amount in found])('text')} * {scale}"


def _is_untimed(when: Clocks) -> str:
    """SQL for whether a cell lacks a part of the time that the others have."""
    faults = [f"day IS NOT NULL AND year NOT BETWEEN {dates.FIRST_YEAR} AND {dates.LAST_YEAR}"]
    faults += [f"{part} IS NULL" for part in when.parts.keys() & {"month", "day", "day_type"}]
    if when.knows("year"):
        faults.append("first_day IS NULL")
    if "minute" in when.parts:
        faults.append("minute IS NULL AND part IS NULL")
    return " OR ".join(faults)


def _check(con: sql.Connection, plan: Plan) -> None:
    name = plan.table.name
    # The 31st of a short month, and a note under the table, hold no riders.
    con.execute("DELETE FROM counted WHERE no_time AND coalesce(number, 0) = 0")
    (row,) = sql.row(con, "SELECT min(row) FROM counted WHERE no_time")
    if row:
        (written,) = sql.row(con, f"SELECT written FROM labelled WHERE row = {row}")
        raise InputError(f"{name}, row {row:,}: “{written[:60]}” is not a date and time.")
    faulty = "FROM counted WHERE no_number IS NOT NULL"
    row, first, cells = sql.row(con, f"SELECT min(row), arg_min(no_number, row), count(*) {faulty}")
    if cells and not cast(CountOptions, plan.options).other_cells:
        raise Question(
            f"{name}, row {row:,}: {first} is not a number of riders. Mend the file, or shall such "
            f"cells count as blank? It has {cells:,}.",
            "other_cells",
            {"blank": "Count them as blank"},
        )
    con.execute(f"DELETE {faulty}")
