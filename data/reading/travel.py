"""A table of rides or taps, as typed rows in the store's own columns."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from ridelens.data import reasons, sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading import account, dates, directions, one_table, times, values
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.places import Places
from ridelens.data.reading.table import ROW_BITS, Table
from ridelens.data.store.columns import typed_columns
from ridelens.data.writing import write_parts

ENOUGH_ROWS = 20
ENDS_EARLY = """
    epoch_us("end") - coalesce(end_offset - start_offset, 0) * 1000000::BIGINT < epoch_us(start)"""
HOUR = 3_600_000_000


def read_travel(plan: Plan, folder: Path) -> Reading:
    """Write rows.parquet, a row for every row of the table, and places.parquet, into `folder`."""
    return read_parts(plan, [folder])[0]


def read_parts(plan: Plan, folders: Sequence[Path]) -> list[Reading]:
    """`read_travel` for each of the table's parts, with a folder for each."""
    table, kind, columns, options = plan.table, plan.kind, plan.columns, plan.options
    reading = Reading(table.rows)
    time_role = "start" if kind == "rides" else "time"
    with sql.connect(folders[0].parent) as con, ThreadPoolExecutor(1) as background:
        one_table.check(con, table)
        for role in {"card", "origin", "destination", "station"} & set(columns):
            values.check_whole(con, table, columns[role])
        reader = times.TimeReader(con, table, options, plan.rules.timezone)
        start, end = times.start_and_end(reader, columns, time_role)
        con.execute(f"""
            CREATE VIEW timed AS
            SELECT * REPLACE ({_plausible("start")} AS start, {_plausible('"end"')} AS "end")
            FROM (SELECT cells.*, {start.instant} AS start, {end.instant} AS "end",
                         {start.offset} AS start_offset, {end.offset} AS end_offset
                  FROM {reader.rows(plan.order_hint)})""")
        reading.date_order, reading.from_utc = reader.order, reader.from_utc

        action = None
        if kind == "taps":
            readable = "timed WHERE start IS NOT NULL AND NOT overflowing"
            action, reading.notes = directions.action(con, table, columns, options, readable)
        places = Places(con, plan)
        reading.notes += places.notes
        listed = [folder / "places.parquet" for folder in folders]
        place = partial(background.submit, places.write, sql.sibling(con), listed)
        placing = None if places.needs_typed_rows else place()

        given = {
            "start": "start",
            "end": '"end"' if "end" in columns else None,
            "start_offset": "start_offset" if start.offset != times.NO_OFFSET else None,
            "end_offset": "end_offset" if end.offset != times.NO_OFFSET else None,
            "origin": places.origin,
            "destination": places.destination if kind == "rides" else None,
            "line": places.line_of_taps(action) if action else places.line,
            "action": action,
        } | _from_cells(con, table, columns, time_role)
        stored = ", ".join(f"{value} AS {sql.identifier(c)}" for c, value in given.items() if value)
        rows = [folder / "rows.parquet" for folder in folders]
        write_parts(
            con,
            f"""SELECT {table.part} AS part, {table.own_row} AS row, {stored}
                FROM (SELECT *, {", ".join(places.degrees)} FROM timed)""",
            rows,
            varied=["card", "written", "written_end", "ride_id"],
            coded=_few_values(con, table, places, given),
        )
        typed = typed_columns(con, "rows", sql.parquet(rows[0]))
        con.execute(f"""
            CREATE VIEW typed AS
            SELECT *, origin IS NULL AS lacks_origin, {ENDS_EARLY} AS ends_early
            FROM (SELECT {typed}, file_index AS part FROM {sql.parquet(*rows)})""")
        placing = placing or place()
        readings = [replace(reading, notes=list(reading.notes)) for _ in folders]
        _tally(con)
        _judge(con, table, columns, readings, time_role)
        _note_unread_ends(con, table, columns, readings)
        for own in readings:
            own.hourly |= start.hourly
            if own.hourly:
                own.notes.append("Times are given to the hour only.")
        _account(con, kind, readings)
        placing.result()
    return readings


def _few_values(
    con: sql.Connection, table: Table, places: Places, given: dict[str, str | None]
) -> dict[str, list[str]]:
    """All the values of each column of labels, where a file has more rows than that."""
    queries = places.stations | {
        column: f"SELECT DISTINCT {given[column]} FROM {table.source}"
        for column in ("line", "rider_type")
        if given.get(column)
    }
    found = {column: sql.values(con, query) for column, query in queries.items()}
    most = table.rows / max(len(table.parts), 1)
    return {column: own for column, own in found.items() if len(own) <= most}


def _from_cells(
    con: sql.Connection, table: Table, columns: dict[str, str], time_role: str
) -> dict[str, str | None]:
    """SQL for the stored columns other than times and places. None if the table has nothing for one."""
    readers = {
        "rider_type": values.identifier,
        "fare": values.decimal,
        "serial": values.whole_number,
        "ride_id": values.identifier,
    }
    card = f"nullif({values.identifier(table, columns.get('card'))}, 'NA')"
    whole_row = ", ".join(f"coalesce({table.as_written(c)}, '')" for c in table.header)
    others = sorted(set(table.header) - set(columns.values()), key=str.casefold)
    return {
        "card": f"CASE WHEN NOT overflowing THEN {card} END" if "card" in columns else None,
        **{role: read(table, columns[role]) for role, read in readers.items() if role in columns},
        "riders": _riders(con, table, columns["riders"]) if "riders" in columns else None,
        "rest": f"hash({', '.join(map(table.cell, others))})" if others else None,
        "problem": f"""CASE WHEN overflowing THEN '{reasons.OVERFLOWING}'
                            WHEN start IS NOT NULL THEN NULL
                            WHEN {values.is_caption(table)} THEN '{reasons.CAPTION}'
                            ELSE '{reasons.NO_START}' END""",
        "written": _as_written(table, columns, time_role, "date"),
        "written_end": _as_written(table, columns, "end", "end_date"),
        "cells": f"""CASE WHEN overflowing OR start IS NULL
                          THEN concat_ws(', ', {whole_row}, {table.surplus}) END""",
    }


def _as_written(table: Table, columns: dict[str, str], role: str, date_role: str) -> str | None:
    """SQL for a time's cells. It is NULL for those that are held as times."""
    if role not in columns or (table.is_wholly_stamped(columns[role]) and date_role not in columns):
        return None
    _, stamp = table.halves(columns[role])
    written = (
        f"CASE WHEN {stamp} IS NULL THEN {table.as_written(columns[role])} END"
        if stamp
        else table.as_written(columns[role])
    )
    if date_role not in columns:
        return written
    return f"nullif(concat_ws(' ', {table.as_written(columns[date_role])}, {written}), '')"


def _riders(con: sql.Connection, table: Table, column: str) -> str:
    """SQL for a row's weight. A blank cell is one rider."""
    cell = f"nullif({table.cell(column)}, 'NA')"
    number = values.riders(table, [column])(cell)
    fault = sql.row(
        con,
        f"""SELECT row, {cell} FROM {table.source} WHERE {cell} IS NOT NULL AND {number} IS NULL
               AND NOT overflowing AND NOT {values.is_caption(table)} ORDER BY row LIMIT 1""",
    )
    if fault:
        raise InputError(
            f"{table.name}, row {fault[0]:,}: “{fault[1][:60]}” in {column} is not a number of riders."
        )
    return f"coalesce({number}, 1)::DOUBLE"


def _tally(con: sql.Connection) -> None:
    """Create `tally`, which says in a few rows all that is asked of the `typed` ones."""
    con.execute(f"""
        CREATE TABLE tally AS
        SELECT * EXCLUDE (hours), hour(last) AS hour, epoch_us(last) % {HOUR} <> 0 AS is_off_hour
        FROM (SELECT part, problem, action, epoch_us(start) // {HOUR} AS hours, lacks_origin,
                     ends_early, count(*) AS rows, sum(riders) AS riders, max(start) AS last
              FROM typed GROUP BY ALL)""")


def _account(con: sql.Connection, kind: str, readings: Sequence[Reading]) -> None:
    parts = con.sql("""
        SELECT list(hour), list(starting), sum(exits), min(first)::DATE, max(last)::DATE FROM (
            SELECT part, hour, min(last) AS first, max(last) AS last,
                   coalesce(sum(riders) FILTER (action IS NULL OR action IN ('entry', 'boarding')), 0)
                       AS starting,
                   coalesce(sum(riders) FILTER (action IN ('exit', 'lone_exit')), 0) AS exits
            FROM tally WHERE problem IS NULL GROUP BY ALL)
        GROUP BY part ORDER BY part""").fetchall()
    for reading, (hours, starting, exits, first, last) in zip(readings, parts, strict=True):
        what = words.count(round(sum(starting)), "ride")
        if kind == "taps":
            what = account.both_ways(
                sum(starting), exits or None, ("tap on", "taps on"), ("tap off", "taps off")
            )
        reading.first_day, reading.last_day = first, last
        by_hour = dict(zip(hours, starting, strict=True))
        reading.account = account.sentence(what, first, last, by_hour)
    periods = con.sql("SELECT part, min(last)::DATE, max(last)::DATE FROM tally GROUP BY part")
    for part, first, last in periods.fetchall():
        readings[part].stored_days = first, last


def _plausible(instant: str) -> str:
    within = f"{instant} BETWEEN '{dates.FIRST_YEAR}-01-01' AND '{dates.LAST_YEAR}-12-31'"
    return f"CASE WHEN {within} THEN {instant} END"


def _judge(
    con: sql.Connection,
    table: Table,
    columns: dict[str, str],
    readings: Sequence[Reading],
    time_role: str,
) -> None:
    """Refuse a file in which one fault is the rule, since it was then misread as a whole."""
    time = columns[time_role]
    faults = {
        f"problem = '{reasons.OVERFLOWING}'": f"it has more cells than the header's "
        f"{len(table.header)}. A name may hold the separator",
        f"problem = '{reasons.NO_START}'": "{written} in " + time + " is not a date and time",
        "lacks_origin AND action IS DISTINCT FROM 'other'": "it names no station",
        "ends_early": f"it ends before it starts. Are {time} and {columns.get('end')} swapped?",
    }
    counts = ", ".join(f"sum(rows) FILTER ({fault})" for fault in faults)
    of_data = f"problem IS DISTINCT FROM '{reasons.CAPTION}'"
    parts = con.sql(f"""
        SELECT sum(rows), coalesce(sum(rows) FILTER (hour NOT NULL), 0), bool_or(is_off_hour), {counts}
        FROM tally WHERE {of_data} GROUP BY part ORDER BY part""").fetchall()
    if len(parts) < len(readings):
        raise InputError(f"{table.name} has no rows of data.")
    for part, (rows, timed, is_off_hour, *found) in enumerate(parts):
        for (fault, cause), faulty in zip(faults.items(), found, strict=True):
            if faulty == rows or (rows >= ENOUGH_ROWS and 2 * (faulty or 0) > rows):
                row, written = sql.row(
                    con,
                    f"""SELECT row, written FROM typed WHERE part = {part} AND {of_data} AND {fault}
                        ORDER BY row LIMIT 1""",
                )
                cause = cause.replace(
                    "{written}", f"“{written[:60]}”" if written else "an empty cell", 1
                )
                raise InputError(
                    f"{table.name}, row {row:,}: {cause}{'' if cause.endswith('?') else '.'} "
                    f"The same goes for {faulty:,} of its {words.count(rows, 'row')}."
                )
        readings[part].hourly = timed >= ENOUGH_ROWS and not is_off_hour


def _note_unread_ends(
    con: sql.Connection, table: Table, columns: dict[str, str], readings: Sequence[Reading]
) -> None:
    if "end" not in columns or not sql.row(
        con, "FROM tally WHERE ends_early IS NULL AND problem IS NULL"
    ):
        return
    parts = con.sql(f"""
        SELECT {table.part}, count(*), min({table.own_row}) FROM {table.source}
        WHERE {table.as_written(columns["end"])} NOT IN ('NA', 'NULL', '00:00', '00:00:00')
          AND row IN (SELECT row + (part::BIGINT << {ROW_BITS}) FROM typed
                      WHERE "end" IS NULL AND problem IS NULL)
        GROUP BY 1""").fetchall()
    for part, unread, row in parts:
        readings[part].notes.append(
            f"{words.count(unread, 'ride')} had an unreadable time in {columns['end']} (first "
            f"in row {row:,}), and count as having no end time."
        )
