"""What each tap is: an entry, an exit, a boarding with no tap off, or no travel at all."""

import re
from collections.abc import Mapping

from ridelens.data import sql, words
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import values
from ridelens.data.reading.options import ReadOptions
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import fold, meanings

VOID = r"\b(void(ed)?|cancel(l?ed)?|anulad[oa]|storno)\b"
NO_TRAVEL = (
    r"\b(purchase|add|new|capture|extend|combine|activate|adjust|other|unknown|top ?up|reload|"
    r"recharge|refund|recarga|carga|door|ramp|lift|kneel|bike|vehicle)\b|充值|チャージ|충전"
)
WITHOUT = r"\b(without|no|sin|sans|ohne|sem)\b"
BOARDING = r"\b(bus|tram|use|uso|validation|validacion)\b|巴士|公交|バス|버스"
ANSWERS = {
    "entry": "An entry",
    "exit": "An exit",
    "boarding": "A boarding, with no tap off",
    "other": "No travel (a top-up, say)",
}
MOST_VALUES = 50


def meaning(value: str) -> str | None:
    text = re.sub(r"[_-]", " ", fold(value))
    if re.search(VOID, text):
        return "void"
    if re.search(NO_TRAVEL, text):
        return "other"
    if "exit" in meanings(text):
        return "lone_exit" if re.search(WITHOUT, text) else "exit"
    if "entry" in meanings(text):
        return "entry"
    return "boarding" if re.search(BOARDING, text) else None


def action(
    con: sql.Connection, table: Table, columns: Mapping[str, str], options: ReadOptions, rows: str
) -> tuple[str, list[str]]:
    """SQL for each tap's action, and notes. `rows` are the rows that have a readable time."""
    if column := columns.get("direction"):
        return _by_direction(con, table, column, options, rows)
    if (column := columns.get("fare")) and options.zero_fare != "nothing":
        fare = values.decimal(table, column)
        if options.zero_fare == "entry":
            return f"CASE WHEN {fare} = 0 THEN 'entry' ELSE 'exit' END", []
        shares = f"SELECT avg(({fare} = 0)::INTEGER) AS free FROM {rows} GROUP BY {table.part}"
        if doubtful := sql.row(con, f"{shares} HAVING free BETWEEN 0.25 AND 0.75"):
            (free,) = doubtful
            raise Question(
                f"{table.name} does not say which taps are entries, and {words.percent(free)} of "
                f"them have a zero in {column}. Does a zero fare mark an entry?",
                "zero_fare",
                {
                    "entry": "Yes: riders pay as they leave",
                    "nothing": "No: every tap is a boarding",
                },
            )
    return "'boarding'", ["No column tells entries from exits, so every tap is a boarding."]


def _by_direction(
    con: sql.Connection, table: Table, column: str, options: ReadOptions, rows: str
) -> tuple[str, list[str]]:
    cell = values.identifier(table, column)
    found = con.execute(
        f"SELECT DISTINCT {cell} AS v FROM {rows} AND v IS NOT NULL ORDER BY v LIMIT {MOST_VALUES + 1}"
    ).fetchall()
    if len(found) > MOST_VALUES:
        raise InputError(
            f"{table.name}: {column} has over {MOST_VALUES} different values, so it cannot be the "
            "column that tells entries from exits."
        )
    told = {
        re.sub(r"^(\d+)[.,]00?$", r"\1", fold(value)): answer
        for answer in ANSWERS
        for value in getattr(options, f"{answer}_values")
    }
    meant = {value: told.get(fold(value)) or meaning(value) for (value,) in found}
    if unknown := [value for value, answer in meant.items() if answer is None]:
        marks = words.listing(unknown, MOST_VALUES)
        text = f"{table.name}: in the column {column}, what are the taps marked {marks}?"
        raise Question(text, "entry_values", ANSWERS, values=unknown)
    cases = "".join(
        f" WHEN {sql.literal(value)} THEN '{answer}'" for value, answer in meant.items()
    )
    wording = ANSWERS | {
        "lone_exit": "An exit that has no entry",
        "void": "Takes back the tap before",
        "other": "No travel",
    }
    notes = [
        f"{words.listing([v for v in meant if meant[v] == answer], 8)}: {text.lower()}."
        for answer, text in wording.items()
        if answer in meant.values()
    ]
    return (f"CASE {cell}{cases} ELSE 'boarding' END" if cases else "'boarding'"), notes
