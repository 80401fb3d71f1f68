"""Rows that say the same ride twice, in one file or in two."""

from ridelens.data import reasons, sql

SAME_RIDE = ("card", "start", '"end"', "origin", "destination", "action")
CLEAR_OVERLAP = 5
"""Rows whose other cells differ are taken for the same rides only from this many on."""


def find_repeats(con: sql.Connection) -> None:
    """Create the table `repeats` (source, row, reason) from the view `rows`.

    A row with a card repeats an earlier one if all its cells are equal. Without a card, twins in
    one file may be two people, so both stay. Across files, the nth twin of one file meets the nth
    of the other, and is the same ride if the files overlap: in the time that both cover, half of
    the smaller one's rows or more have such a twin. One card cannot start two rides in the same
    minute, so its twins need no such evidence.
    """
    ride = ", ".join(SAME_RIDE)
    con.execute(f"""
        CREATE VIEW readable AS FROM rows WHERE problem IS NULL;

        CREATE TABLE twins AS
        SELECT *, card IS NOT NULL AND row_number() OVER (
                PARTITION BY source, {ride}, start_offset, line, rider_type, riders, serial, rest
                ORDER BY row) > 1 AS is_repeat
        FROM readable SEMI JOIN (
            SELECT hash({ride}) AS twin FROM readable GROUP BY twin HAVING count(*) > 1
        ) ON twin = hash({ride});

        CREATE TABLE matches AS
        WITH ranked AS (
            SELECT *, row_number() OVER (
                PARTITION BY source, {ride} ORDER BY line, rider_type, serial, rest, row) AS nth
            FROM twins WHERE NOT is_repeat)
        SELECT a.source AS earlier, b.source, b.row,
               a.rest = b.rest AND a.serial IS NOT DISTINCT FROM b.serial AS exact,
               b.card IS NOT NULL AND NOT b.hourly AS certain, b.card IS NOT NULL AS has_card
        FROM ranked a JOIN ranked b
          ON a.source < b.source AND a.nth = b.nth
         AND {" AND ".join(f"a.{part} IS NOT DISTINCT FROM b.{part}" for part in SAME_RIDE)}
        WHERE a.line IS NULL OR b.line IS NULL OR a.line = b.line;

        CREATE TABLE repeats AS
        SELECT source, row, '{reasons.REPEAT}' AS reason FROM twins WHERE is_repeat""")
    if not sql.row(con, "FROM matches LIMIT 1"):
        return
    con.execute(f"""
        INSERT INTO repeats
        WITH minutes AS (
            SELECT source, date_trunc('minute', start) AS minute, count(*) AS rows
            FROM readable GROUP BY ALL
        ), spans AS (
            SELECT source, min(minute) AS first, max(minute) AS last FROM minutes GROUP BY source
        ), hours AS (
            SELECT earlier, later, sum(rows) FILTER (m.source = earlier) AS a_rows,
                   sum(rows) FILTER (m.source = later) AS b_rows
            FROM (SELECT DISTINCT earlier, source AS later, unnest([earlier, source]) AS own FROM matches)
            JOIN spans a ON a.source = earlier JOIN spans b ON b.source = later
            JOIN minutes m ON m.source = own
            WHERE minute BETWEEN greatest(a.first, b.first) AND least(a.last, b.last)
            GROUP BY earlier, later, date_trunc('hour', minute)
        ), shared AS (
            SELECT earlier, later AS source, sum(least(a_rows, b_rows)) AS rows
            FROM hours WHERE a_rows > 0 AND b_rows > 0 GROUP BY ALL
        ), overlapping AS (
            SELECT earlier, source FROM matches JOIN shared USING (earlier, source)
            GROUP BY earlier, source, rows
            HAVING 2 * count(*) >= rows AND (bool_and(exact) OR count(*) >= {CLEAR_OVERLAP})
        )
        SELECT DISTINCT source, row, '{reasons.OVERLAP}' FROM matches
        WHERE certain OR (has_card AND exact) OR (earlier, source) IN (FROM overlapping)""")
