"""The pairs of files that have rides in the same hours, and their rows in a form to compare."""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise

from ridelens.data import sql
from ridelens.data.building.repeats import UNIQUE_IDS
from ridelens.data.building.sources import writing
from ridelens.data.store.manifest import Source

SECOND, MINUTE, HOUR = 1000, 60_000, 3_600_000
"""Times are compared in milliseconds."""
OPTIONAL = ("card", "finish", "destination", "line", "rider_type", "ride_id")
"""These are compared only if both files of a pair have them."""


def may_be_any(sources: Sequence[Source]) -> bool:
    """Whether two files share a date. Times that came in UTC may since have moved to another."""
    own = writing("rows", sources).values()
    if any("timezone" in source.options for source in own):
        return len(own) > 1
    periods = sorted((s.first_day or dt.date.min, s.last_day or dt.date.max) for s in own)
    return any(first <= last for (_, last), (first, _) in pairwise(periods))


def find(con: sql.Connection) -> bool:
    """From the view `rows` and the table `dropped`, create these tables. False if there is no pair.

    - pairs: pair, earlier, later (sources), unit (the coarser precision of the two), first and last
      (the time that both cover), both_<column> for each of OPTIONAL, same_types, rounding
    - pair_hours: pair, hour, fewer (the rows of the file that has fewer in that hour)
    - compared: the rows of those hours, and all rows of a file that lies mostly in them
    """
    con.execute(f"""
        CREATE TABLE file_hours AS
        SELECT source, epoch_ms(start) // {HOUR} AS hour, count(*) AS rows,
               epoch_ms(min(start)) AS first, epoch_ms(max(start)) AS last
        FROM rows WHERE problem IS NULL GROUP BY ALL;
        CREATE TABLE pair_hours AS
        SELECT a.source::BIGINT << 32 | b.source AS pair, a.source AS earlier, b.source AS later,
               hour, least(a.rows, b.rows) AS fewer
        FROM file_hours a JOIN file_hours b USING (hour) WHERE a.source < b.source""")
    if _are_any(con):
        con.execute("""
            CREATE TABLE file_lines AS
            SELECT source, list(line) AS lines, count(line) = count(*) AS are_all_known
            FROM (SELECT DISTINCT source, line FROM rows WHERE problem IS NULL) GROUP BY source;
            DELETE FROM pair_hours USING file_lines a, file_lines b
            WHERE a.source = earlier AND b.source = later AND a.are_all_known AND b.are_all_known
              AND NOT list_has_any(a.lines, b.lines)""")
    if not _are_any(con):
        return False
    _create_compared(con)
    _create_pairs(con)
    return True


def _are_any(con: sql.Connection) -> bool:
    return bool(sql.row(con, "FROM pair_hours LIMIT 1"))


def _create_compared(con: sql.Connection) -> None:
    """Texts become hashes, without the leading zeros that a spreadsheet drops."""
    texts = ", ".join(
        f"CASE WHEN {text} NOT NULL THEN hash(ltrim({text}, '0')) END AS {text}"
        for text in ("card", "origin", "destination", "line", "rider_type", "ride_id")
    )
    con.execute("""
        CREATE TABLE compared_hours AS
        SELECT source, hour FROM file_hours LEFT JOIN (
            SELECT DISTINCT unnest([earlier, later]) AS source, hour, true AS is_shared
            FROM pair_hours) USING (source, hour)
        WINDOW file AS (PARTITION BY source)
        QUALIFY is_shared OR 2 * sum(rows) FILTER (is_shared) OVER file >= sum(rows) OVER file""")
    (first,) = sql.row(con, f"SELECT epoch_ms(min(hour) * {HOUR}) FROM compared_hours")
    con.execute(f"""
        CREATE TABLE compared AS
        SELECT source, row, hour, hourly, epoch_ms(start) AS start, epoch_ms("end") AS finish,
               {texts}, hash(action) AS action, riders, fare, rest
        FROM (SELECT *, epoch_ms(start) // {HOUR} AS hour FROM rows
              WHERE problem IS NULL AND start >= TIMESTAMP '{first}')
        SEMI JOIN compared_hours USING (source, hour) ANTI JOIN dropped USING (source, row);
        UPDATE compared SET ride_id = NULL FROM (
            SELECT source, ride_id, action, count(*) AS rows FROM compared WHERE ride_id NOT NULL
            GROUP BY source, ride_id, action
            WINDOW file AS (PARTITION BY source)
            QUALIFY rows > 1 OR count(*) FILTER (rows = 1) OVER file
                                < {UNIQUE_IDS} * sum(rows) OVER file) shared
        WHERE (compared.source, compared.ride_id, compared.action)
              = (shared.source, shared.ride_id, shared.action)""")


def _create_pairs(con: sql.Connection) -> None:
    con.execute(f"""
        CREATE TABLE files AS
        SELECT source, CASE WHEN bool_or(hourly) THEN {HOUR}
                            WHEN bool_and(start % {MINUTE} = 0) THEN {MINUTE}
                            WHEN bool_and(start % {SECOND} = 0) THEN {SECOND} ELSE 1 END AS unit,
               list(DISTINCT rider_type) AS types,
               {", ".join(f"count({column}) > 0 AS has_{column}" for column in OPTIONAL)}
        FROM compared GROUP BY source;
        CREATE TABLE pairs AS
        WITH spans AS (
            FROM files JOIN (SELECT source, min(first) AS first, max(last) AS last FROM file_hours
                             GROUP BY source) USING (source))
        SELECT pair, earlier, later, a.unit AS earlier_unit, b.unit AS later_unit,
               greatest(a.unit, b.unit) AS unit, 0 AS rounding,
               greatest(a.first, b.first) AS first, least(a.last, b.last) AS last,
               list_has_any(a.types, b.types) AS same_types,
               {", ".join(f"a.has_{c} AND b.has_{c} AS both_{c}" for c in OPTIONAL)}
        FROM (SELECT DISTINCT pair, earlier, later FROM pair_hours)
        JOIN spans a ON a.source = earlier JOIN spans b ON b.source = later""")


def sides(pairs: str, hours: str) -> str:
    """The query for the rows of these pairs in these (pair, hour), at each pair's precision.

    Its columns are pair, rounding, unit, is_later, source, row, hour, start, finish (both in units),
    is_within (the time that both files cover), and the others of `compared`.
    """
    optional = ", ".join(
        f"CASE WHEN both_{column} THEN {column} END AS {column}"
        for column in ("card", "destination", "line", "ride_id")
    )
    return f"""
        SELECT pair, rounding, unit, source = later AS is_later, source, row, hour,
               (c.start + rounding) // unit AS start,
               CASE WHEN both_finish THEN (finish + rounding) // unit END AS finish,
               (c.start + rounding) // unit
                   BETWEEN (first + rounding) // unit AND (last + rounding) // unit AS is_within,
               CASE WHEN same_types THEN rider_type END AS rider_type,
               {optional}, origin, action, riders, rest
        FROM (SELECT *, unnest([earlier, later]) AS source FROM {pairs} JOIN {hours} USING (pair))
        JOIN compared c USING (source, hour)"""
