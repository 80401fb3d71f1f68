"""The columns that have no role, yet tell rows of one place and time apart.

Rows that differ in a gate or a branch are different riders, and add up. Rows that differ in what
they measure, or in a year, do not, so the user says which to read.
"""

from typing import NoReturn, cast

from ridelens.data import sql, words
from ridelens.data.counts.amounts import Amount
from ridelens.data.counts.options import CountOptions
from ridelens.data.counts.sums import KEY
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import periods, values
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.survey import OF_TIME, Column, survey
from ridelens.data.reading.vocabulary import meanings, side
from ridelens.data.settings import as_text

TRIED_ROWS = 200_000
LEAST_GAIN = 0.01
"""A column that parts fewer of the rows than this only describes them."""
MOST_CHOICES = 12


def other_labels(plan: Plan, amounts: list[Amount]) -> list[str]:
    """Those that may: not sums, not measures, and not row numbers."""
    used = {*plan.columns.values(), *(amount.column for amount in amounts), *plan.proposal.spread}

    def is_figure(column: Column) -> bool:
        is_counted = column.names_riders or column.words & {
            "total",
            "mean",
            "measure",
            "load",
            "fare",
        }
        is_varied = column.distinct > 0.9 * len(column.cells) or (column.numbers % 1 > 0).any()
        return column.looks == "number" and bool(is_counted or is_varied)

    return [c.name for c in survey(plan.table).values() if c.name not in used and not is_figure(c)]


def _answers(plan: Plan) -> dict[str, str]:
    found = {}
    for answer in cast(CountOptions, plan.options).only_rows:
        name, _, value = answer.partition("=")
        if not (column := plan.table.find(name)):
            raise InputError(f"{plan.table.name} has no column {name}.")
        found[column] = value
    return found


def conditions(plan: Plan) -> list[str]:
    """SQL for the rows that the user wants read."""
    return [
        f"{plan.table.cell(column)} IS NOT DISTINCT FROM {sql.literal(value)}"
        for column, value in _answers(plan).items()
        if value
    ]


def tell_apart(con: sql.Connection, plan: Plan, others: list[str]) -> tuple[list[str], bool]:
    """Put the columns that are needed into `rest` and `meter` of `counted`. Returns them, and
    whether any rows were alike without them."""
    (repeated,) = sql.row(con, f"SELECT count(*) - count(DISTINCT hash({KEY})) FROM counted")
    if not repeated or not others:
        return [], bool(repeated)
    cells = {column: values.identifier(plan.table, column) for column in others}
    con.execute(f"""
        CREATE TABLE tried AS
        SELECT key, {", ".join(f"{cell} AS t{at}" for at, cell in enumerate(cells.values()))}
        FROM (SELECT row, hash({KEY}) AS key FROM counted
              QUALIFY count(*) OVER (PARTITION BY key) > 1 ORDER BY key LIMIT {TRIED_ROWS})
        JOIN labelled USING (row)""")
    chosen: list[int] = []
    rows, known = sql.row(con, "SELECT count(*), count(DISTINCT key) FROM tried")
    while known < rows:
        held = "".join(f", t{at}" for at in chosen)
        tries = ", ".join(f"count(DISTINCT hash(key{held}, t{at}))" for at in range(len(others)))
        found = sql.row(con, f"SELECT {tries} FROM tried")
        # A column of numbers parts rows by chance, so one of names comes first.
        gains = [at for at in range(len(others)) if found[at] - known > LEAST_GAIN * rows]
        if not gains:
            break
        best = max(
            gains, key=lambda at: (not survey(plan.table)[others[at]].may_be_riders, found[at], -at)
        )
        chosen, known = [*chosen, best], found[best]
    apart = [others[at] for at in sorted(chosen)]
    for column in apart:
        seen = survey(plan.table)[column]
        if column not in _answers(plan) and (not may_be_added(seen) or _may_be_sides(plan, seen)):
            _ask_which_rows(plan, seen)
    if apart:
        con.execute(f"""
            UPDATE counted SET meter = concat_ws(' ', counted.meter, own.meter),
                               rest = hash(counted.rest, own.meter)
            FROM (SELECT row, concat_ws(' ', {", ".join(cells[c] for c in apart)}) AS meter FROM labelled) own
            WHERE own.row = counted.row""")
    return apart, True


def may_be_added(column: Column) -> bool:
    """Not if its values are other days or years, or other things that were measured."""
    seen = column.values.unique()
    if column.words & {"station", "line", "name", "start", "end", "vehicle", "trip"}:
        return True
    read = [periods.read(text)[0].known for text in seen[:MOST_CHOICES]]
    if any(known & {"part", "minute"} for known in read) and column.looks != "number":
        return True
    dated = sum(bool(known & {"year", "month", "day_type"}) for known in read)
    is_dated = dated >= max(2, 0.5 * len(read)) and column.values.str.contains(r"\pL|\d{4}").all()
    if column.words & (OF_TIME - {"time"}) or is_dated:
        return False
    said = [meanings(text) for text in seen]
    measures = any(
        each & {"measure", "mean", "load", "scheduled"} or each == {"fare"} for each in said
    )
    counts_others = 0 < sum("riders" in each for each in said) < len(said)
    return len(seen) > MOST_CHOICES or not (measures or counts_others)


def _may_be_sides(plan: Plan, column: Column) -> bool:
    """Two or three unknown labels may mean entry and exit, unless something else tells those."""
    names = [*plan.proposal.spread, *(c.name for c in plan.proposal.of("count"))]
    is_told = plan.kind == "flows" or plan.columns.keys() & {"direction", "entries", "exits"}
    if is_told or any(map(side, names)) or "station" not in plan.columns:
        return False
    return column.distinct <= 3 and column.words <= {"?", "type", "action", "id"}


def _ask_which_rows(plan: Plan, column: Column) -> NoReturn:
    seen = list(column.values.value_counts().index)
    before = cast(CountOptions, plan.options).only_rows
    choices = {
        as_text([*before, f"{column.name}={text}"]): f"Only {text}" for text in seen[:MOST_CHOICES]
    }
    choices[as_text([*before, f"{column.name}="])] = "All of them, added up"
    raise Question(
        f"{plan.table.name} has a row for each of {words.listing(seen, 4)} in {column.name}. "
        "Which rows are to be read?",
        "only_rows",
        choices,
    )
