"""Keep subtotals and repeated rows from being counted twice.

All of it works on the table `counted`: row, station, name, line, rest (the row's other labels),
direction, time, number.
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
KEY = "station, line, rest, direction, time"


def is_total(text: str) -> str:
    return f"coalesce(regexp_matches({text}, '{PLAIN_TOTAL}') OR regexp_matches({text}, '{TOTAL}'), false)"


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
    are added if they lie in the hour that a change of clocks repeats; otherwise the user says."""
    con.execute(f"""
        CREATE TABLE repeated AS
        SELECT {KEY}, min(row) AS first, max(row) AS last, min(number) <> max(number) AS differ,
               hour(time) IN (1, 2) AND isodow(time) = 7 AS at_clock_change
        FROM counted GROUP BY {KEY} HAVING count(*) > 1""")
    clash = sql.row(
        con,
        """SELECT first, last, station, time FROM repeated WHERE differ AND NOT at_clock_change
           ORDER BY first, time LIMIT 1""",
    )
    if clash and not options.repeated_rows:
        first, last, station, time = clash
        raise Question(
            f"{name}: rows {first:,} and {last:,} give different numbers for {station} at "
            f"{time:%H:%M} on {words.date(time)}. How do they count?",
            "repeated_rows",
            {"add": "Add them: they are different gates, say", "last": "The last one is right"},
        )
    if options.repeated_rows == "add":
        return []
    same = " AND ".join(f"c.{part} IS NOT DISTINCT FROM r.{part}" for part in KEY.split(", "))
    earlier = f"{same} AND c.row < r.last AND NOT (differ AND at_clock_change)"
    (rows,) = sql.row(
        con, f"SELECT count(DISTINCT c.row) FROM counted c, repeated r WHERE {earlier}"
    )
    con.execute(f"DELETE FROM counted c USING repeated r WHERE {earlier}")
    return [f"{words.count(rows, 'repeated row')} counted once."] if rows else []


def refuse_hidden_totals(con: sql.Connection, name: str) -> None:
    """A row that is not marked as a total, yet time after time equals the sum of its fellows."""
    for within, others in (
        ("station, direction, time", "the other rows of that station"),
        ("line, direction, time", "the other stations"),
    ):
        groups, halves, row = sql.row(
            con,
            f"""SELECT count(*), count_if(is_sum), min(row) FILTER (is_sum) FROM (
                    SELECT 2 * max(number) = sum(number) AS is_sum, arg_max(row, number) AS row
                    FROM counted GROUP BY {within}
                    HAVING count_if(number > 0) >= 3 AND sum(number) >= 40)""",
        )
        if groups >= 10 and halves >= 0.9 * groups:
            raise InputError(
                f"{name}, row {row:,}: its number is the sum of {others}, and so it goes "
                "throughout, so riders would be counted twice. Remove the subtotals, or label "
                "them Total."
            )
