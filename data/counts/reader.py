"""A table of counts, long, wide or pivoted, as one row for each station, direction and hour."""

import re
from pathlib import Path
from typing import cast

from ridelens.data import sql, words
from ridelens.data.counts import headings, outline, sums
from ridelens.data.counts.clocks import Clocks, read_clocks
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import dates, directions, lists, values
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.proposal import looks_like
from ridelens.data.reading.vocabulary import fold, meanings

FRACTION = r"[.,]([1-9]\d?|0[1-9]|\d{4,})$"
"""What follows a decimal mark, unless it is three digits, which are thousands."""
MERGED_CELLS = 0.3
"""A column of labels with this share of blanks names each label once, above its rows."""


def read_counts(plan: Plan, folder: Path) -> Reading:
    """Write counts.parquet: station, name, line, direction, time (the hour's start), number."""
    table, options = plan.table, cast(CountOptions, plan.options)
    with sql.connect(folder.parent) as con:
        lists.refuse_overflow(con, plan)
        values.check_whole(con, table, plan.columns["station"])
        clocks = read_clocks(con, plan, options)
        notes = _label_rows(con, plan, clocks, options)
        notes += _take_numbers(con, plan, clocks, options)
        (left_out,) = sql.row(con, f"SELECT {table.rows} - count(*) FROM labelled WHERE NOT is_sum")
        if left_out := left_out + sums.drop_total_stations(con):
            notes.append(f"{words.count(left_out, 'row')} of totals, or with no station, left out.")
        notes += sums.drop_repeats(con, table.name, options)
        sums.refuse_hidden_totals(con, table.name)
        if not clocks.minutes or headings.day_columns(table):
            notes += _move_nights(con, clocks)
        path = folder / "counts.parquet"
        sql.write_parquet(
            con,
            """SELECT station, min(name) AS name, line, direction, 60 AS minutes,
                      NULL::TEXT AS rider_type, NULL::TEXT AS day_type, NULL::DATE AS first_day,
                      NULL::DATE AS last_day,
                      date_trunc('hour', time) AS time, sum(number)::BIGINT AS number
               FROM counted GROUP BY ALL""",
            path,
        )
        sql.write_parquet(
            con,
            """SELECT station, min(name) AS name, false AS is_point, sum(number) AS boardings
               FROM counted GROUP BY station""",
            folder / "places.parquet",
        )
        held = con.execute(f"""
            SELECT direction, sum(number), count(DISTINCT station), min(time), max(time)
            FROM {sql.parquet(path)} GROUP BY 1 ORDER BY 1""").fetchall()
    if not held:
        raise InputError(f"{table.name} has no row with a station, a time and a number.")
    found = [
        f"{total:,} {direction} at {words.count(stations, 'station')}, from {words.date(first)} "
        f"{first:%H:%M} to the hour of {words.date(last)} {last:%H:%M}."
        for direction, total, stations, first, last in held
    ]
    return Reading(table.rows, date_order=clocks.order, notes=found + notes)


def _label_rows(
    con: sql.Connection, plan: Plan, clocks: Clocks, options: CountOptions
) -> list[str]:
    """Create `labelled`: the cells, with each row's station, time and so on, and `is_sum`."""
    table, columns, notes = plan.table, plan.columns, []
    time = columns.get("time") or columns["date"]

    def filled(expression: str, column: str | None) -> str:
        if column is None or table.sample[column].isna().mean() < MERGED_CELLS:
            return expression
        latest = f"CASE WHEN {table.cell(column)} IS NOT NULL THEN {{'is': {expression}}} END"
        return f"(last_value({latest} IGNORE NULLS) OVER (ORDER BY row))['is']"

    def label(column: str | None) -> str:
        return filled(headings.label(table, column), column)

    others = [c for c in _other_labels(plan) if c not in clocks.minutes]
    station, rows = label(columns["station"]), clocks.rows
    rest = [values.identifier(table, column) for column in others]
    if columns["station"] == columns.get("time"):
        under, note = outline.stations_by_row(con, table, columns, options)
        con.register("under", under)
        station, rest, rows = "under.station", ["part"], f"{rows} JOIN under USING (row)"
        notes.append(note)

    signs = [f"regexp_matches({table.cell(columns['station'])}, '{sums.PLAIN_TOTAL}')"]
    signs.append(f"{table.cell(columns['station'])} = {sql.literal(columns['station'])}")
    for column in {*others, *map(columns.get, ("time", "date", "line", "direction"))} - {None}:
        marked, cell = sums.is_total(table.cell(column)), table.cell(column)
        if column in others or column == columns.get("line"):
            # Where every row says 'Total', or 'All', that is just what the file counts.
            if not sql.row(
                con, f"FROM {table.source} WHERE {cell} NOT NULL AND NOT {marked} LIMIT 1"
            ):
                continue
            marked = f"regexp_matches({cell}, '{sums.PLAIN_TOTAL}')"
        signs.append(marked)
    blanks = [columns.get("direction"), None if headings.hour_columns(table) else time]
    signs += [f"{table.cell(column)} IS NULL" for column in blanks if column]
    con.execute(f"""
        CREATE TABLE labelled AS
        SELECT cells.*, {station} AS station, {label(columns.get("name"))} AS name,
               {label(columns.get("line"))} AS line, hash({", ".join(rest) or "0"}) AS rest,
               {filled(clocks.day, columns.get("date"))} + ({clocks.clock}) AS time,
               coalesce({" OR ".join(signs)}, false) AS is_sum
        FROM {rows};
        UPDATE labelled SET is_sum = true WHERE station IS NULL
                                             OR time IS NULL AND {sums.is_total("station")}""")
    return notes


def _other_labels(plan: Plan) -> list[str]:
    """Columns with no role that may tell rows apart, such as a gate: not sums, not row numbers."""
    sample = plan.table.sample
    return [
        column
        for column in plan.table.header
        if column not in plan.columns.values()
        and not (
            looks_like(sample[column]) == "number"
            and ("riders" in meanings(column) or sample[column].nunique() > 0.9 * len(sample))
        )
    ]


def _take_numbers(
    con: sql.Connection, plan: Plan, clocks: Clocks, options: CountOptions
) -> list[str]:
    """Create `counted`, with a row for each cell that holds a number."""
    table, columns = plan.table, plan.columns
    notes: list[str] = []
    said: dict[str, str | None] = {c: headings.direction_of(c) for c in clocks.minutes} or {
        columns[role]: role for role in ("entries", "exits") if role in columns
    }
    if not said and "count" not in columns:
        text = f"{table.name}: no column was recognised as the entries. Which one is it?"
        raise Question(text, "entries", {column: column for column in table.header}, is_role=True)
    said = said or {columns["count"]: None}
    by_row = "NULL"
    if "direction" in columns:
        action, _ = directions.action(con, table, columns, options, "labelled WHERE NOT is_sum")
        by_row = f"CASE {action} WHEN 'other' THEN NULL WHEN 'exit' THEN 'exits' ELSE 'entries' END"
    elif None in said.values():
        direction, notes = _file_direction(plan, options)
        by_row = sql.literal(direction)
    cells = ", ".join(
        f"""{{'heading': {sql.literal(column)}, 'written': nullif({table.cell(column)}, 'NA'),
              'number': {values.whole_number(table, column)},
              'minutes': {clocks.minutes.get(column, 0)}::BIGINT,
              'direction': {sql.literal(direction) if direction else "by_row"}}}"""
        for column, direction in said.items()
    )
    when = [table.cell(c) for c in dict.fromkeys(map(columns.get, ("date", "time"))) if c]
    con.execute(f"""
        CREATE TABLE counted AS
        SELECT row, station, name, line, rest, cell.direction, cell.number,
               time + to_minutes(cell.minutes) AS time,
               CASE WHEN coalesce(cell.number, -1) < 0 OR regexp_matches(cell.written, '{FRACTION}')
                    THEN '“' || left(cell.written, 60) || '” in ' || cell.heading
                         || ' is not a whole number of riders' END AS fault
        FROM (SELECT row, station, name, line, rest, time, unnest([{cells}]) AS cell
              FROM (SELECT *, {by_row}::TEXT AS by_row FROM labelled WHERE NOT is_sum))
        WHERE cell.written IS NOT NULL AND cell.direction IS NOT NULL""")
    fault = sql.row(
        con,
        f"""SELECT row, coalesce(fault, '“' || left(concat_ws(' ', {", ".join(when)}), 60)
                                        || '” is not a date and time')
            FROM (SELECT row, fault FROM counted WHERE fault IS NOT NULL OR time IS NULL
                     OR year(time) NOT BETWEEN {dates.FIRST_YEAR} AND {dates.LAST_YEAR})
            JOIN labelled USING (row) ORDER BY ALL LIMIT 1""",
    )
    if fault:
        raise InputError(f"{table.name}, row {fault[0]:,}: {fault[1]}.")
    (blank,) = sql.row(
        con,
        f"SELECT count(*) * {len(said)} - (SELECT count(*) FROM counted) FROM labelled WHERE NOT is_sum",
    )
    if blank:
        notes.append(
            f"No number in {words.count(blank, 'cell')}: read as no riders, or as a gap where much "
            "of a usual day is blank."
        )
    return notes


def _file_direction(plan: Plan, options: CountOptions) -> tuple[str, list[str]]:
    """What a table counts when no column says so: its sheet, its name or its title may."""
    if options.counted:
        return options.counted, []
    table = plan.table
    titles = " ".join(cell for row in table.preamble[:-1] for cell in row)
    for text in (table.name.rpartition(", sheet ")[2], table.name, titles):
        parts = re.findall(r"[^\W\d_]+", fold(text))
        said = {
            word: headings.direction_of(word) or headings.direction_of(word[:-1]) for word in parts
        }
        plain = {said[word] for word in said if len(word) > 3 or not word.isascii()} - {None}
        if len(plain) == 1:
            return str(*plain), [f"Taken as {str(*plain)}, going by its name or title."]
        if plain or {"out", "off"} & set(said):
            raise Question(
                f"{table.name}: no column says whether these are entries or exits. Which are they?",
                "counted",
                {"entries": "Entries", "exits": "Exits"},
            )
    return "entries", ["Nothing in it speaks of exits, so it is taken as entries (see `counted`)."]


def _move_nights(con: sql.Connection, clocks: Clocks) -> list[str]:
    """Where each date's rows run from morning to evening and then on to 00:00, those last hours
    are the night after that date. A full timestamp is always taken at its word."""
    if clocks.clock == Clocks.clock:
        return []
    con.execute("""
        CREATE VIEW runs AS SELECT
            min(row) FILTER (hour(time) < 4) AS night, min(row) FILTER (hour(time) >= 18) AS evening,
            min(row) FILTER (hour(time) BETWEEN 4 AND 17) AS morning
        FROM counted GROUP BY station, line, rest, direction, time::DATE""")
    (share,) = sql.row(
        con,
        """SELECT avg((morning < evening AND evening < night)::INTEGER) FROM runs
           WHERE morning + evening + night IS NOT NULL""",
    )
    if (share or 0) < 0.95:
        return []
    con.execute("UPDATE counted SET time = time + INTERVAL 1 DAY WHERE hour(time) < 4")
    return ["The hours after midnight close each date's rows, so they are the night after it."]
