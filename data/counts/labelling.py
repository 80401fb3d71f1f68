"""What each row of a table of counts is about, and whether it is only a sum of others."""

from typing import cast

from ridelens.data import sql
from ridelens.data.counts import outline, sums, telling
from ridelens.data.counts.clocks import PARTS, Clocks
from ridelens.data.counts.options import CountOptions
from ridelens.data.reading import values
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.survey import survey
from ridelens.data.reading.table import Table

LABELS = ("station", "destination", "name", "line", "rider_type")
TIME_ROLES = ("year", "month", "date", "day_type", "time")
NO_MONTH = r"(\d{4})?"
"""Among months and days, a row that has only a year, or no time at all, is a sum."""
MERGED_CELLS = 0.3
"""A column of labels with this share of blanks names each label once, above its rows."""


def label_rows(con: sql.Connection, plan: Plan, when: Clocks, others: list[str]) -> list[str]:
    """Create `labelled`: the cells, with the LABELS and the PARTS of time, `until`, `rest`, the
    time as `written`, and `is_sum`."""
    table, columns, notes = plan.table, dict(plan.columns), []
    if "origin" in columns:
        columns["station"] = columns["origin"]
    found = dict.fromkeys(LABELS, table.cell(None))
    found["line"] = f"{sql.literal(plan.options.line)}::TEXT"
    rows, heading = when.rows, "NULL"
    for role in columns.keys() & LABELS:
        rows += _join_labels(con, table, role, columns[role])
        found[role] = _filled(table, f"{role}s.label", columns[role])
    if "station" in columns and columns["station"] == columns.get("time"):
        under, note = outline.stations_by_row(con, table, columns, cast(CountOptions, plan.options))
        con.register("under", under)
        found["station"], heading = "under.station", "under.part"
        rows += " JOIN under USING (row)"
        notes.append(note)
    for part, kind in PARTS.items():
        found[part] = f"CAST({when.parts.get(part, 'NULL')} AS {kind})"
    for part in when.parts.keys() & {"year", "month", "day", "day_type"}:
        found[part] = _filled(table, found[part], columns.get(part) or columns.get("date"))

    places = columns.keys() & {"station", "destination"} or columns.keys() & {"line"}
    placeless = _any([f"{role} IS NULL" for role in places])
    undated = _any([f"{part} IS NULL" for part in when.parts.keys() & {"year", "month", "day"}])
    written = [table.cell(columns[role]) for role in TIME_ROLES if role in columns]
    con.execute(f"""
        CREATE TABLE labelled AS
        SELECT * REPLACE (CASE WHEN is_sum OR {placeless} THEN true
                               WHEN {undated} THEN regexp_full_match(written, '{NO_MONTH}')
                                                   OR {sums.is_total("station")}
                               ELSE false END AS is_sum)
        FROM (SELECT cells.*, {", ".join(f"{value} AS {name}" for name, value in found.items())},
                     {when.until} AS until, hash({heading}, {when.offset}) AS rest,
                     concat_ws(' ', {", ".join(written) or "NULL"}) AS written,
                     coalesce({_any(_signs_of_sums(con, plan, columns, others))}, false) AS is_sum
              FROM {rows})""")
    return notes


def _any(conditions: list[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"


def _join_labels(con: sql.Connection, table: Table, role: str, column: str) -> str:
    """Each different cell is tidied once. Returns the join that gives `<role>s.label`."""
    halves = ", ".join(filter(None, table.halves(column)))
    con.execute(f"""
        CREATE TABLE {role}s AS
        SELECT DISTINCT {table.cell(column)} AS cell, {values.label(table, column)} AS label
        FROM (SELECT DISTINCT {halves} FROM {table.source})""")
    return f" LEFT JOIN {role}s ON {role}s.cell = {table.cell(column)}"


def _filled(table: Table, expression: str, column: str | None) -> str:
    """The expression, with blanks filled from above if the column is mostly of merged cells."""
    blank = survey(table)[column].cells.isna() if column else None
    if blank is None or blank.mean() < MERGED_CELLS or (blank.iloc[0] and table.rows == len(blank)):
        return expression
    latest = f"CASE WHEN {table.cell(column)} IS NOT NULL THEN {{'is': {expression}}} END"
    return f"(last_value({latest} IGNORE NULLS) OVER (ORDER BY row))['is']"


def _signs_of_sums(
    con: sql.Connection, plan: Plan, columns: dict[str, str], others: list[str]
) -> list[str]:
    """Conditions, any of which marks a row as a total, a repeated header, or one not asked for."""
    table = plan.table
    places = {columns[role] for role in columns.keys() & {"station", "destination"}}
    times = {columns[role] for role in columns.keys() & {*TIME_ROLES, "direction"}} - places
    details = {*others, *(columns[role] for role in columns.keys() & {"line", "rider_type"})}
    signs = [f"NOT ({condition})" for condition in telling.conditions(plan)]
    signs += [f"{table.cell(columns[r])} IS NULL" for r in columns.keys() & {"direction", "time"}]
    for column in sorted(places | times | details):
        text, _ = table.halves(column)
        is_total = sums.is_plain_total(text)
        if column in times:
            is_total = f"({sums.is_total(text)} OR {text} ILIKE 'all %')"
        totals, other_labels = sql.row(
            con,
            f"""SELECT list({text}) FILTER ({is_total} OR {text} = {sql.literal(column)}),
                       count_if(NOT {sums.is_total(text)})
                FROM (SELECT DISTINCT {text} FROM {table.source} WHERE {text} IS NOT NULL)""",
        )
        # Where every row says 'Total', or 'All', that is just what the file counts.
        if totals and (other_labels or column not in details):
            signs.append(sql.one_of(text, totals))
    return signs
