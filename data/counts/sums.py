"""Keep subtotals and repeated rows from being counted twice.

All of it works on the table `counted`: row, station, destination, name, line, rider_type, rest (the
row's other labels), direction, number, and the columns of WHEN.
"""

from ridelens.data import sql, words
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading.vocabulary import TOTAL

PLAIN_TOTAL = (
    r"(?i)(^|[\s(])((grand |sub ?-?)?totals?( general)?|gesamt\w*|ergebnis)[):]?$|"
    r"^(all|all stations|todos|todas|전체|계)$|(合计|合計|总计|總計|小计|小計|총계|합계|소계)$"
)
"""A label that can be nothing else. One that merely starts like a total may be a station: Suma."""
WHEN = "first_day, last_day, day_type, minute, part"
KEY = f"station, destination, line, rider_type, rest, direction, {WHEN}"
AT_CLOCK_CHANGE = """coalesce(floor(minute / 60) IN (1, 2) AND isodow(first_day) = 7
                              AND month(first_day) IN (3, 4, 10, 11), false)"""
FEW = 0.05
TRIED_ROWS = 500_000


def is_plain_total(text: str) -> str:
    return f"coalesce(regexp_matches({text}, '{PLAIN_TOTAL}'), false)"


def is_total(text: str) -> str:
    return f"({is_plain_total(text)} OR coalesce(regexp_matches({text}, '{TOTAL}'), false))"


def drop_total_stations(con: sql.Connection) -> int:
    """Of the 'stations' that start like a total, drop those that are as large as one, or that go on
    to name a station or a line. Returns the number of their rows."""
    con.execute(f"""
        CREATE TABLE totals AS
        WITH sizes AS (SELECT station, any_value(line) AS line, sum(number) AS size,
                              {is_total("station")} AS suspect FROM counted GROUP BY station)
        SELECT station FROM sizes a WHERE suspect AND EXISTS (
            FROM sizes b WHERE NOT b.suspect AND (
                ends_with(a.station, ' ' || b.station) OR ends_with(a.station, ' ' || b.line)
                OR (SELECT CASE WHEN a.station ILIKE 'sum%' THEN a.size = sum(size)
                                ELSE a.size >= max(size) END FROM sizes WHERE NOT suspect)))""")
    listed = "FROM counted WHERE station IN (FROM totals)"
    (rows,) = sql.row(con, f"SELECT count(DISTINCT row) {listed}")
    con.execute(f"DELETE {listed}")
    return rows


def drop_repeats(con: sql.Connection, name: str, options: CountOptions) -> list[str]:
    """Of rows that are alike in everything, one counts. Those that differ only in their numbers
    may be two gates, or a figure and its correction, so the user says. But they are added if they
    lie in the hour that a change of clocks repeats, if all but one are too small to be another
    figure for the same riders, or if they are a few among totals of long periods, where a line
    passes a stop twice."""
    con.execute(f"""
        CREATE TABLE repeated AS
        SELECT hash({KEY}) AS key, min(row) AS first, max(row) AS last,
               min(number) <> max(number) AS differ, bool_or({AT_CLOCK_CHANGE}) AS at_clock_change,
               sum(number) <= 1.05 * max(number) AS is_stray,
               bool_or(first_day = last_day) AS is_day
        FROM counted GROUP BY key HAVING first < last""")
    rows, clashes, days, strays = sql.row(
        con,
        """SELECT (SELECT count(*) FROM counted), count(*), count_if(is_day), count_if(is_stray)
           FROM repeated WHERE differ AND NOT at_clock_change""",
    )
    are_few = 0 < clashes <= FEW * rows
    if are_few and not options.repeated_rows and (not days or strays == clashes):
        return [f"In {words.count(clashes, 'case')}, rows of one place and time are added up."]
    clash = sql.row(
        con,
        f"""SELECT first, last, coalesce(station, line, 'the network'), first_day, minute
            FROM repeated JOIN counted ON row = first AND key = hash({KEY})
            WHERE differ AND NOT at_clock_change ORDER BY first, first_day, minute LIMIT 1""",
    )
    if clash and not options.repeated_rows:
        first, last, station, day, minute = clash
        at = "" if minute is None else f" at {minute // 60 % 24:02.0f}:{minute % 60:02.0f}"
        raise Question(
            f"{name}: rows {first:,} and {last:,} give different numbers for {station}{at}"
            f"{f' on {words.date(day)}' if day else ''}. How do they count?",
            "repeated_rows",
            {"add": "Add them: they are different gates, say", "last": "The last one is right"},
        )
    if options.repeated_rows == "add":
        return []
    only_then = not sql.row(con, "FROM repeated WHERE NOT at_clock_change LIMIT 1")
    earlier = (
        f"hash({KEY}) = key AND row < last AND NOT (at_clock_change AND (differ OR {only_then}))"
    )
    (rows,) = sql.row(con, f"SELECT count(DISTINCT row) FROM counted, repeated WHERE {earlier}")
    con.execute(f"DELETE FROM counted USING repeated WHERE {earlier}")
    return [f"{words.count(rows, 'repeated row')} counted once."] if rows else []


def drop_hidden_totals(con: sql.Connection) -> list[str]:
    """A station or line that is not marked as a total, yet is the sum of all the others. Published
    numbers are rounded, so it need not be exactly, least of all if it is called `All` something."""
    for label in ("station", "destination", "line"):
        sizes = con.sql(f"SELECT {label}, sum(number) FROM counted GROUP BY 1 ORDER BY 2 DESC")
        (name, size), *others = sizes.fetchall()
        if name is None or len(others) < 3 or size < 40:
            continue
        gap = abs(size - sum(number for _, number in others)) / size
        is_called_all = name.lower().startswith("all ") and gap <= 0.1
        if is_called_all or (gap <= 0.01 and _is_always_a_sum(con, label, name)):
            con.execute(f"DELETE FROM counted WHERE {label} = {sql.literal(name)}")
            return [f"{name} is the sum of the other rows, and is left out."]
    return []


def _is_always_a_sum(con: sql.Connection, label: str, total: str) -> bool:
    across = "station" if label == "destination" else "destination"
    groups, sums, others = sql.row(
        con,
        f"""SELECT count(*), count_if(abs(2 * own - whole) <= 1 + 0.005 * own), max(parts) FROM (
                SELECT sum(number) FILTER ({label} = {sql.literal(total)}) AS own,
                       sum(number) AS whole, count_if(number > 0) - 1 AS parts
                FROM counted GROUP BY {across}, direction, {WHEN})""",
    )
    return sums >= 0.9 * groups and groups * others >= 8


def refuse_hidden_totals(con: sql.Connection, name: str) -> None:
    """A row that is not marked as a total, yet time after time equals the sum of its fellows."""
    for within, fewest, others in (
        ("station", 3, "the other rows of that station"),
        ("line", 4, "the other stations"),
    ):
        groups, halves, row = sql.row(
            con,
            f"""SELECT count(*), count_if(is_sum), min(row) FILTER (is_sum) FROM (
                    SELECT 2 * max(number) = sum(number) AS is_sum, arg_max(row, number) AS row
                    FROM counted WHERE row <= {TRIED_ROWS}
                    GROUP BY {within}, destination, direction, {WHEN}
                    HAVING count_if(number > 0) >= {fewest} AND sum(number) >= 40)""",
        )
        if groups >= 10 and halves >= 0.9 * groups:
            raise InputError(
                f"{name}, row {row:,}: its number is the sum of {others}, and so it goes "
                "throughout, so riders would be counted twice. Remove the subtotals, or label "
                "them Total."
            )
