"""Times as text, in any usual spelling.

A time is cut after its first colon. The *head*, such as `17/03/2025 8:`, and the *tail*, such as
`05:00 PM`, each take few different values, so only those are parsed, and rows look them up.
"""

from dataclasses import dataclass

from ridelens.data import sql
from ridelens.data.reading import dates

LAST_HOUR = 48
"""A timetable counts on past midnight: 25:10 is ten past one."""

PARTS = (
    r"(?i)^(?:(.*?)[\s\x{a0}T,_:@]+)??(上午|下午|午前|午後|오전|오후)?\s*"
    r"(\d{1,2})[:h時时](\d{1,2})(?:[:分](?:(\d{1,2}(?:[.,]\d+)?)秒?)?)?[\s\x{a0}\x{202f}]*"
    r"([ap]\.?\s?m\.?)?\s*(z|(?:utc|gmt)?\s?[+-]\d{1,2}(?::?\d\d)?|[a-z]{3,4})?$"
)
PART_NAMES = ["date", "half", "hour", "minute", "second", "meridiem", "zone"]
RESPELLINGS = (
    (r"^(\d{8})[ T_-]?(\d\d)(\d\d)(\d\d)(\.\d+)?([Z+-].*)?$", r"\1 \2:\3:\4\5\6"),
    (r"^(\d{8})[ T_-](\d\d)(\d\d)([Z+-].*)?$", r"\1 \2:\3\4"),
    (r"(\d)[ T](\d\d?)\.(\d\d)\.(\d\d)", r"\1 \2:\3:\4"),
    (r"(\d)[ T](\d\d?)\.(\d\d)$", r"\1 \2:\3"),
    (r"(?i)^([^:]*[-/.]\d+[ T])(\d\d?)(\s?[ap]m)?h?$", r"\1\2:00\3"),
    (r"(?i)^(\d\d?)(\s?[ap]m)$", r"\1:00\2"),
)
"""Compact times, dotted times and bare hours, as hours and minutes with a colon."""
MOST_DATES = 100_000

Pieces = tuple[str, str, str]
"""SQL for a row's head, for its tail, and for any microseconds that the tail leaves out."""


@dataclass(frozen=True)
class WrittenTimes:
    """One column's heads and tails, as the tables `<name>_head` and `<name>_tail`."""

    name: str
    pieces: Pieces
    found: list[dates.WrittenDate]
    """An empty text stands for the rows that have a clock alone."""
    clockless: dict[str, int]
    """The rows that have only a date, by its text."""
    offsets: frozenset[int]
    counts_to_twelve: bool
    """Whether any time says which half of the day it is in."""

    @property
    def joins(self) -> str:
        """To follow a FROM clause. They need the table `dates`, of text and date."""
        head, tail, _ = self.pieces
        return f"""
            LEFT JOIN (SELECT head.*, epoch_us(dates.date::DATE) AS midnight FROM {self.name}_head head
                       LEFT JOIN dates ON dates.text = head.date) {self.name}_head
                ON {self.name}_head.text = {head}
            LEFT JOIN {self.name}_tail ON {self.name}_tail.text = {tail}"""

    @property
    def _micros(self) -> str:
        head, tail = f"{self.name}_head", f"{self.name}_tail"
        afternoon = f"coalesce({head}.afternoon, {tail}.afternoon)"
        hour = f"""CASE WHEN {afternoon} IS NULL OR {head}.hour > 12 THEN {head}.hour
                        ELSE {head}.hour % 12 + 12 * {afternoon}::INTEGER END"""
        micros = f"{head}.micros + {tail}.micros + {self.pieces[2]}"
        return f"({hour if self.counts_to_twelve else f'{head}.hour'}) * 3600000000 + {micros}"

    @property
    def instant(self) -> str:
        return f"make_timestamp({self.name}_head.midnight + {self._micros})"

    @property
    def clock_alone(self) -> str:
        return f"CASE WHEN {self.name}_head.date = '' THEN to_microseconds({self._micros}) END"

    @property
    def offset(self) -> str:
        return f"coalesce({self.name}_head.ahead, {self.name}_tail.ahead)"


def read(
    con: sql.Connection, name: str, text: str, source: str, cut: Pieces | None = None
) -> WrittenTimes:
    """`text` is SQL for the cells of a column of `source`, and `cut` for their pieces if
    it has those already."""
    for pieces in (cut or _pieces(text), (text, "'00'", "0")):
        _parse(con, name, pieces, source)
        # The first colon may come before the clock, as in a web server's 17/Mar/2025:08:05:00.
        uncut = f"SELECT text FROM {name}_head WHERE hour IS NULL AND text LIKE '%:' LIMIT 1000"
        if not any(dates.readings(head) for (head,) in con.sql(uncut).fetchall()):
            break
    found = con.sql(f"""
        SELECT date, sum(rows)::BIGINT, min(first_row), sum(rows * is_day::INTEGER)::BIGINT
        FROM {name}_head WHERE hour IS NOT NULL GROUP BY 1 ORDER BY 3 LIMIT {MOST_DATES}""").fetchall()
    both = f"(FROM {name}_head UNION ALL FROM {name}_tail)"
    return WrittenTimes(
        name,
        pieces,
        [dates.WrittenDate(*row[:3]) for row in found],
        {date: rows for date, _, _, rows in found if rows},
        frozenset(sql.values(con, f"SELECT DISTINCT ahead FROM {both}")),
        bool(sql.row(con, f"FROM {both} WHERE afternoon NOT NULL LIMIT 1")),
    )


def _pieces(text: str) -> Pieces:
    cut = f"strpos({text}, ':')"
    return (
        f"CASE WHEN {cut} = 0 THEN {text} ELSE left({text}, {cut}) END",
        f"CASE WHEN {cut} = 0 THEN '00' ELSE substr({text}, {cut} + 1) END",
        "0",
    )


def _parse(con: sql.Connection, name: str, pieces: Pieces, source: str) -> None:
    """A head gets the minutes 00 and a tail the hour 0, so that each is a time of its own."""
    head, tail, _ = pieces
    con.execute(f"""
        CREATE OR REPLACE TABLE {name}_halves AS
        SELECT head, tail, count(*) AS rows, min(row) AS first_row
        FROM (SELECT row, {head} AS head, {tail} AS tail FROM {source})
        GROUP BY GROUPING SETS (head, tail)""")
    heads = _parsed(name, "head", "CASE WHEN head LIKE '%:' THEN head || '00' ELSE head END")
    tails = _parsed(name, "tail", "'0:' || tail")
    con.execute(f"""
        CREATE OR REPLACE TABLE {name}_head AS {heads};
        CREATE OR REPLACE TABLE {name}_tail AS FROM ({tails}) WHERE date = '' AND hour = 0;
        DROP TABLE {name}_halves""")


def _parsed(name: str, half: str, time: str) -> str:
    respelled = "time"
    for pattern, replacement in RESPELLINGS:
        respelled = f"regexp_replace({respelled}, '{pattern}', '{replacement}')"
    # Text without a clock is a date alone, so it gets one that marks it as such.
    spelled = f"""CASE WHEN regexp_matches(time, '\\d:\\d') THEN time
                       WHEN regexp_matches({respelled}, '\\d[:h時时]\\d') THEN {respelled}
                       ELSE time || ' 0:0 DAY' END"""
    hour, minute = "TRY_CAST(p.hour AS BIGINT)", "TRY_CAST(p.minute AS INTEGER)"
    second = "coalesce(TRY_CAST(replace(p.second, ',', '.') AS DOUBLE), 0)"
    shift = "regexp_extract(p.zone, '([+-])(\\d\\d??):?(\\d\\d)?$', ['sign', 'h', 'm'])"
    return f"""
        SELECT text, rows, first_row, p.date, {hour} AS hour, p.zone = 'DAY' AS is_day,
               regexp_matches(nullif(p.half || lower(p.meridiem), ''), '^(p|下午|午後|오후)') AS afternoon,
               CASE WHEN {hour} < {LAST_HOUR} AND {minute} < 60 AND {second} < 61
                    THEN CAST(({minute} * 60 + {second}) * 1e6 AS BIGINT) END AS micros,
               CASE WHEN p.zone = '' THEN NULL WHEN upper(p.zone) IN ('Z', 'UTC', 'GMT') THEN 0
                    ELSE TRY_CAST({shift}.sign || '1' AS INTEGER) * (TRY_CAST({shift}.h AS INTEGER) * 3600
                         + coalesce(TRY_CAST({shift}.m AS INTEGER), 0) * 60) END AS ahead
        FROM (SELECT *, regexp_extract({spelled}, '{PARTS}', {PART_NAMES}) AS p
              FROM (SELECT {half} AS text, {time} AS time, rows, first_row
                    FROM {name}_halves WHERE {half} IS NOT NULL))"""
