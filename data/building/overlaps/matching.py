"""Which rows of two files are one ride, and which version of it counts.

The later file's version counts if it says anything new: another value, one that was missing, or a
finer time. Otherwise the earlier one does.
"""

from collections.abc import Collection, Sequence

from ridelens.data import reasons, sql
from ridelens.data.building.overlaps import evidence, pairs
from ridelens.data.store.manifest import Source

HAS_CARD = f"card NOT NULL AND unit < {pairs.HOUR}"
"""One card does not start the same ride twice in a minute, so its twins need no other evidence."""
IS_SAME = "verdict = 'same'"
ROUNDS = (
    ("card, start, finish, origin, destination, line, riders", f"verdict <> 'different' OR {HAS_CARD}"),
    ("card, start, finish, origin, destination, rider_type", IS_SAME),
    ("card, start, origin", f"verdict <> 'different' AND {HAS_CARD}"),
    ("card, start", f"{IS_SAME} AND {HAS_CARD}"),
    ("card, start, origin, line, rider_type", IS_SAME),
    ("card, start, finish, destination, line, rider_type", IS_SAME),
    ("card, finish, origin, destination, line, rider_type", f"{IS_SAME} AND finish NOT NULL AND is_within"),
)  # fmt: skip
"""The columns in which rows must be alike, and the rows that take part. Each round has only the
rows that those before have left, and the later ones find a ride of which one cell was mended."""


def find(con: sql.Connection, sources: Sequence[Source], asking: Collection[str]) -> str | None:
    """The query for (source, row, reason) of the `rows` that count in another file, if any may."""
    if not (pairs.may_be_any(sources) and pairs.find(con)):
        return None
    evidence.judge(con, sources, asking)
    _create_unmatched(con)
    if not sql.row(con, "FROM unmatched LIMIT 1"):
        return None
    con.execute("CREATE TABLE matches (pair BIGINT, earlier_row BIGINT, later_row BIGINT)")
    _match_ids(con)
    for columns, taking_part in ROUNDS:
        _match_twins(con, columns, taking_part)
    return _set_aside(con)


def _create_unmatched(con: sql.Connection) -> None:
    """Of files that are different, only the hours in which a card has a twin are looked at."""
    con.execute(f"""
        CREATE TABLE matched_hours AS
        WITH minutes AS MATERIALIZED (
            SELECT source, hour, hash(card, origin, start // {pairs.MINUTE}) AS key FROM compared
            WHERE card NOT NULL AND source IN (
                SELECT unnest([earlier, later]) FROM verdicts WHERE verdict = 'different'))
        SELECT pair, a.hour FROM minutes a JOIN minutes b USING (key)
        JOIN verdicts ON earlier = a.source AND later = b.source
        UNION
        SELECT pair, hour FROM pair_hours JOIN verdicts USING (pair) WHERE verdict = 'twins'
        UNION
        SELECT pair, hour
        FROM (SELECT pair, unnest([earlier, later]) AS source FROM verdicts WHERE {IS_SAME} OR by_id)
        JOIN compared_hours USING (source);
        CREATE TABLE unmatched AS
        SELECT s.*, verdict, by_id FROM ({pairs.sides("verdicts", "matched_hours")}) s
        JOIN verdicts USING (pair)""")


def _match_ids(con: sql.Connection) -> None:
    """An id joins two rows that agree in two more things. Where all do, and they are not few, rows
    with different ids are different rides, however alike."""
    agreements = " + ".join(
        f"coalesce(a.{column} = b.{column}, false)::INTEGER"
        for column in ("card", "start", "finish", "origin", "destination")
    )
    con.execute(f"""
        CREATE TABLE namesakes AS
        SELECT pair, a.row AS earlier_row, b.row AS later_row, {agreements} >= 2 AS agree
        FROM unmatched a JOIN unmatched b USING (pair, ride_id, action)
        WHERE a.by_id AND b.is_later AND NOT a.is_later;
        DELETE FROM unmatched WHERE ride_id NOT NULL AND pair IN (
            SELECT pair FROM namesakes GROUP BY pair
            HAVING bool_and(agree) AND count(*) >= {evidence.FEW})""")
    _take(con, "SELECT pair, earlier_row, later_row FROM namesakes WHERE agree")


def _match_twins(con: sql.Connection, columns: str, taking_part: str) -> None:
    """The nth twin of one file meets the nth of the other."""
    _take(
        con,
        f"""SELECT pair, min(row) FILTER (NOT is_later) AS earlier_row,
                   min(row) FILTER (is_later) AS later_row
            FROM (SELECT pair, is_later, row, hash({columns}, action) AS key, row_number() OVER (
                      PARTITION BY pair, is_later, key ORDER BY rider_type, rest, row) AS nth
                  FROM unmatched WHERE {taking_part})
            GROUP BY pair, key, nth HAVING count(*) = 2""",
    )


def _take(con: sql.Connection, found: str) -> None:
    con.execute(f"""
        CREATE OR REPLACE TABLE found AS {found};
        INSERT INTO matches FROM found;
        DELETE FROM unmatched u USING found f
        WHERE u.pair = f.pair AND u.row = f.earlier_row AND NOT is_later;
        DELETE FROM unmatched u USING found f
        WHERE u.pair = f.pair AND u.row = f.later_row AND is_later""")


def _set_aside(con: sql.Connection) -> str:
    """A row gives way to an earlier one only if that one stays. So of any number of versions, one
    is kept."""
    values = ("card", "origin", "destination", "line", "rider_type", "riders", "fare")
    news = [f"b.{column} NOT NULL AND a.{column} IS DISTINCT FROM b.{column}" for column in values]
    news += [
        f"""b.{time} NOT NULL
            AND (a.{time} + rounding) // unit IS DISTINCT FROM (b.{time} + rounding) // unit"""
        for time in ("start", "finish")
    ]
    con.execute(f"""
        CREATE TABLE versions AS
        SELECT earlier, earlier_row, later, later_row,
               later_unit < earlier_unit OR {" OR ".join(news)} AS is_news
        FROM matches JOIN verdicts USING (pair)
        JOIN compared a ON a.source = earlier AND a.row = earlier_row
        JOIN compared b ON b.source = later AND b.row = later_row;
        CREATE TABLE outdated AS SELECT DISTINCT earlier, earlier_row FROM versions WHERE is_news""")
    return f"""
        SELECT source, row, min(reason) AS reason FROM (
            SELECT earlier AS source, earlier_row AS row, '{reasons.OUTDATED}' AS reason FROM outdated
            UNION ALL
            SELECT later, later_row, '{reasons.OVERLAP}'
            FROM versions ANTI JOIN outdated USING (earlier, earlier_row))
        GROUP BY source, row"""
