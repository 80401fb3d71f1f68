"""A table of counts or flows, long, wide or pivoted, as one row for each place and time."""

from dataclasses import asdict
from pathlib import Path
from typing import cast

from ridelens.data import sql, words
from ridelens.data.counts import amounts, clocks, meters, outline, sums, telling, writing
from ridelens.data.counts.amounts import Amount
from ridelens.data.counts.clocks import PARTS, Clocks
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import dates, directions, lists, values
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.survey import NO_NUMBER, survey

MERGED_CELLS = 0.3
"""A column of labels with this share of blanks names each label once, above its rows."""
MOST_LEFT_OUT = 0.8
LABELS = ("station", "destination", "name", "line", "rider_type")
TIME_ROLES = ("year", "month", "date", "day_type", "time")


def read_counts(plan: Plan, folder: Path) -> Reading:
    """Write counts.parquet or flows.parquet, and places.parquet."""
    table, columns, options = plan.table, plan.columns, cast(CountOptions, plan.options)
    with sql.connect(folder.parent) as con:
        lists.refuse_overflow(con, plan)
        for role in {"station", "origin", "destination"} & columns.keys():
            values.check_whole(con, table, columns[role])
        when = clocks.read_clocks(con, plan, options, amounts.of(plan))
        others = telling.other_labels(plan, when.amounts)
        notes = _label_rows(con, plan, when, others)
        notes += _take_numbers(con, plan, when)
        if not sql.row(con, "FROM counted LIMIT 1"):
            raise InputError(f"{table.name} has no row with a station, a time and a number.")
        clocks.widen_periods(con, plan)
        (left_out,) = sql.row(con, f"SELECT {table.rows} - count(*) FROM labelled WHERE NOT is_sum")
        if (
            left_out > MOST_LEFT_OUT * table.rows
            and "level" not in columns
            and not options.only_rows
        ):
            raise InputError(
                f"{table.name}: {left_out:,} of its {table.rows:,} rows are totals, or lack a "
                "station or a time. Check which column has which role."
            )
        if left_out := left_out + sums.drop_total_stations(con):
            notes.append(f"{words.count(left_out, 'row')} of totals, or with no station, left out.")
        apart = telling.tell_apart(con, plan, others)
        are_meters = plan.kind == "counts" and meters.are_running(con, table.name, options.running)
        if not are_meters:
            if when.amounts:
                notes += sums.drop_repeats(con, table.name, options)
            notes += sums.drop_hidden_totals(con)
            sums.refuse_hidden_totals(con, table.name)
            notes += _move_nights(con) if when.clock_apart else []
        if apart:
            how = "are counted apart, then added" if are_meters else "are added up"
            notes.append(f"Rows that differ in {words.listing(apart)} {how}.")
        reading = writing.write(con, plan, when, are_meters, folder)
    used = {*columns.values(), *(amount.column for amount in when.amounts), *apart}
    reading.unused = tuple(column for column in table.header if column not in used)
    reading.notes = notes + reading.notes
    return reading


def _label_rows(con: sql.Connection, plan: Plan, when: Clocks, others: list[str]) -> list[str]:
    """Create `labelled`: the cells, with each row's station, time and so on, and `is_sum`."""
    table, columns, notes = plan.table, dict(plan.columns), []
    if "origin" in columns:
        columns["station"] = columns["origin"]

    def filled(expression: str, column: str | None) -> str:
        cells = survey(table)[column].cells if column else None
        if cells is None or cells.isna().mean() < MERGED_CELLS or cells.isna().iloc[0]:
            return expression
        latest = f"CASE WHEN {table.cell(column)} IS NOT NULL THEN {{'is': {expression}}} END"
        return f"(last_value({latest} IGNORE NULLS) OVER (ORDER BY row))['is']"

    labels = {
        role: filled(values.label(table, columns.get(role)), columns.get(role)) for role in LABELS
    }
    if "line" not in columns:
        labels["line"] = f"{sql.literal(plan.options.line)}::TEXT"
    rows, part = when.rows, "NULL"
    if "station" in columns and columns["station"] == columns.get("time"):
        under, note = outline.stations_by_row(con, table, columns, cast(CountOptions, plan.options))
        con.register("under", under)
        labels["station"], part, rows = (
            "under.station",
            "under.part",
            f"{rows} JOIN under USING (row)",
        )
        notes.append(note)
    by = {
        "year": columns.get("date") or columns.get("year"),
        "month": columns.get("date") or columns.get("month"),
        "day": columns.get("date"),
        "day_type": columns.get("day_type"),
    }
    parts = {
        name: f"CAST({filled(when.parts.get(name, 'NULL'), by.get(name) if name in when.parts else None)} AS {kind})"
        for name, kind in PARTS.items()
    }

    signs = [f"NOT ({condition})" for condition in telling.conditions(plan)]
    for role in {"station", "destination"} & columns.keys():
        cell = table.cell(columns[role])
        signs += [
            f"regexp_matches({cell}, '{sums.PLAIN_TOTAL}')",
            f"{cell} = {sql.literal(columns[role])}",
        ]
    for role in {*TIME_ROLES, "direction"} & columns.keys():
        if columns[role] != columns.get("station"):
            cell = table.cell(columns[role])
            signs += [f"{cell} = {sql.literal(columns[role])}"]
            signs += (
                [sums.is_total(cell)]
                if survey(table)[columns[role]].looks != "instant" or not table.stamped
                else [sums.is_total(table.halves(columns[role])[0])]
            )
    for column in {*others, *filter(None, map(columns.get, ("line", "rider_type")))}:
        marked, cell = sums.is_total(table.cell(column)), table.cell(column)
        # Where every row says 'Total', or 'All', that is just what the file counts.
        if sql.row(con, f"FROM {table.source} WHERE {cell} NOT NULL AND NOT {marked} LIMIT 1"):
            signs.append(f"regexp_matches({cell}, '{sums.PLAIN_TOTAL}')")
    signs += [
        f"{table.cell(columns[role])} IS NULL" for role in {"direction", "time"} & columns.keys()
    ]
    needed = [role for role in ("station", "destination") if role in columns] or [
        role for role in ("line",) if role in columns
    ]
    undated = (
        " OR ".join(f"{name} IS NULL" for name in ("year", "month", "day") if name in when.parts)
        or "false"
    )
    written = (
        ", ".join(table.cell(columns[role]) for role in TIME_ROLES if role in columns) or "NULL"
    )
    con.execute(f"""
        CREATE TABLE labelled AS
        SELECT * REPLACE (is_sum OR {" OR ".join(f"{role} IS NULL" for role in needed) or "false"}
                          OR ({undated}) AND (written = '' OR {sums.is_total("station")}) AS is_sum)
        FROM (SELECT cells.*, {", ".join(f"{value} AS {name}" for name, value in (labels | parts).items())},
                     {when.until} AS until, hash({part}, {when.offset}) AS rest,
                     concat_ws(' ', {written}) AS written,
                     coalesce({" OR ".join(signs) or "false"}, false) AS is_sum
              FROM {rows})""")
    return notes


def _cell(plan: Plan, amount: Amount, number: str, direction: str) -> str:
    """SQL for one column's cell of a row, with all that its heading says."""
    said = {
        name: f"{sql.literal(value)}::{PARTS[name]}" for name, value in asdict(amount.when).items()
    }
    said |= {role: f"{sql.literal(amount.labels.get(role))}::TEXT" for role in LABELS}
    said |= {
        "heading": sql.literal(amount.column),
        "written": f"nullif({plan.table.cell(amount.column)}, 'NA')" if amount.column else "'1'",
        "number": number,
        "is_mean": sql.literal(amount.is_mean),
        "direction": sql.literal(amount.direction) if amount.direction else direction,
    }
    return "{" + ", ".join(f"'{name}': {value}" for name, value in said.items()) + "}"


def _take_numbers(con: sql.Connection, plan: Plan, when: Clocks) -> list[str]:
    """Create `counted`, with a row for each cell that holds a number."""
    table, columns, options = plan.table, plan.columns, cast(CountOptions, plan.options)
    notes: list[str] = []
    by_row = "'entries'"
    if "direction" in columns:
        action, _ = directions.action(con, table, columns, options, "labelled WHERE NOT is_sum")
        by_row = f"CASE {action} WHEN 'other' THEN NULL WHEN 'void' THEN NULL WHEN 'exit' THEN 'exits' ELSE 'entries' END"
    elif plan.kind == "counts" and not all(amount.direction for amount in when.amounts):
        direction, notes = amounts.file_direction(plan, when.amounts)
        by_row = sql.literal("entries" if direction == "both" else direction)
    cells = [_cell(plan, Amount(""), "1::DOUBLE", "by_row")]
    if when.amounts:
        number = values.riders(table, [amount.column for amount in when.amounts])
        scale = amounts.scale(table, when.amounts)
        if scale > 1:
            notes.append(f"Each 1 stands for {scale:,.0f} riders, as a heading or title says.")
        if options.counted == "both":
            scale /= 2
            notes.append("The numbers hold entries and exits together, so half of each is taken.")
        cells = [
            _cell(plan, amount, f"{number(table.cell(amount.column))} * {scale}", "by_row")
            for amount in when.amounts
        ]
    if not options.year_starts and _has_split_years(con, when):
        raise Question(
            f"{table.name} has years that run over New Year. In which month do they start?",
            "year_starts",
            {"4": "April", "7": "July", "10": "October"},
        )
    merged = [
        f"coalesce(cell.{name}, {name}, {sql.literal(getattr(when.titled, name))}) AS {name}"
        for name in PARTS
    ]
    merged += [f"coalesce(cell.{role}, {role}) AS {role}" for role in LABELS]
    unread = " OR ".join([
        *(f"{name} IS NULL" for name in ("day", "day_type") if name in when.parts),
        *(["first_day IS NULL"] if when.knows("year") else []),
        *(["minute IS NULL AND part IS NULL"] if "minute" in when.parts else []),
        f"year(first_day) NOT BETWEEN {dates.FIRST_YEAR} AND {dates.LAST_YEAR}",
    ])  # fmt: skip
    con.execute(f"""
        CREATE TABLE counted AS
        SELECT row, {", ".join(LABELS)}, rest, direction, number, day_type, minute, minutes, part, heading, is_mean,
               {clocks.days(when, options)}, NULL::TEXT AS meter,
               CASE WHEN coalesce(number, -1) < 0 THEN left(written, 60) END AS no_number,
               coalesce({unread}, false) AS no_time
        FROM (SELECT row, rest, until, {", ".join(merged)}, cell.direction, cell.number, cell.heading, cell.written, cell.is_mean
              FROM (SELECT row, rest, until, {", ".join([*LABELS, *PARTS])}, unnest([{", ".join(cells)}]) AS cell
                    FROM (SELECT *, {by_row}::TEXT AS by_row FROM labelled WHERE NOT is_sum)))
        WHERE written IS NOT NULL AND direction IS NOT NULL
          AND (number IS NOT NULL OR NOT regexp_matches(written, '{NO_NUMBER}'))""")
    return notes + _check_cells(con, plan, len(cells))


def _has_split_years(con: sql.Connection, when: Clocks) -> bool:
    if any(each.months == 12 for each in (when.titled, *(a.when for a in when.amounts))):
        return True
    return "months" in when.parts and bool(sql.row(con, "FROM labelled WHERE months = 12 LIMIT 1"))


def _check_cells(con: sql.Connection, plan: Plan, in_a_row: int) -> list[str]:
    name = plan.table.name
    # The 31st of a short month, and a note under the table, hold no riders.
    con.execute("DELETE FROM counted WHERE no_time AND coalesce(number, 0) = 0")
    if fault := sql.row(
        con,
        "SELECT row, written FROM labelled WHERE row = (SELECT min(row) FROM counted WHERE no_time)",
    ):
        raise InputError(f"{name}, row {fault[0]:,}: “{fault[1][:60]}” is not a date and time.")
    fault = sql.row(
        con,
        "SELECT row, no_number, heading, count(*) OVER () FROM counted WHERE no_number NOT NULL ORDER BY row LIMIT 1",
    )
    if fault and not cast(CountOptions, plan.options).other_cells:
        row, written, heading, cells = fault
        raise Question(
            f"{name}, row {row:,}: “{written}” in {heading} is not a number of riders. Mend the "
            f"file, or shall such cells count as blank? It has {cells:,}.",
            "other_cells",
            {"blank": "Count them as blank"},
        )
    con.execute("DELETE FROM counted WHERE no_number NOT NULL")
    (blank,) = sql.row(
        con,
        f"SELECT count(*) * {in_a_row} - (SELECT count(*) FROM counted) FROM labelled WHERE NOT is_sum",
    )
    if not blank or ("direction" in plan.columns and in_a_row == 1):
        return []
    return [
        f"No number in {words.count(blank, 'cell')}: read as no riders, or as a gap where much "
        "of a usual day is blank."
    ]


def _move_nights(con: sql.Connection) -> list[str]:
    """Where each date's rows run from morning to evening and then on to 00:00, those last hours
    are the night after that date. A full timestamp is always taken at its word."""
    (share,) = sql.row(
        con,
        """SELECT avg((morning < evening AND evening < night)::INTEGER) FROM (
               SELECT min(row) FILTER (minute < 4 * 60) AS night,
                      min(row) FILTER (minute >= 18 * 60) AS evening,
                      min(row) FILTER (minute >= 4 * 60 AND minute < 18 * 60) AS morning
               FROM counted WHERE first_day = last_day
               GROUP BY station, destination, line, rider_type, rest, direction, first_day)
           WHERE morning + evening + night IS NOT NULL""",
    )
    if (share or 0) < 0.95:
        return []
    con.execute("UPDATE counted SET minute = minute + 24 * 60 WHERE minute < 4 * 60")
    return ["The hours after midnight close each date's rows, so they are the night after it."]
