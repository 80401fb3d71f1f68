"""Rows that say the same ride twice, in one file or in two.

A row with a card repeats an earlier one if all its cells are equal. Without a card, twins in one
file may be two people, so both stay. Across files, the nth twin of one file meets the nth of the
other, and is the same ride if the files overlap: in the time that both cover, half of the smaller
one's rows or more have such a twin. One card cannot start two rides in the same minute, so its
twins need no such evidence.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ridelens.data import reasons, sql

SAME_RIDE = ("card", "start", '"end"', "origin", "destination", "action")
CLEAR_OVERLAP = 5
"""Rows whose other cells differ are taken for the same rides only from this many on."""


def find_twins(con: sql.Connection, path: Path) -> None:
    """Write the `rows` of one part that have an earlier twin. `earlier` is that twin's source, or
    NULL for an exact repeat within a file."""
    ride = ", ".join(SAME_RIDE)
    readable = "(FROM rows WHERE problem IS NULL)"
    hashes = np.sort(con.sql(f"SELECT hash({ride}) FROM {readable}").to_arrow_table()[0])
    con.register("doubled", pa.table({"twin": hashes[1:][hashes[1:] == hashes[:-1]]}))
    con.execute(f"""
        CREATE TABLE twins AS
        SELECT *, card IS NOT NULL AND row_number() OVER (
                PARTITION BY source, {ride}, start_offset, line, rider_type, riders, fare, serial,
                             ride_id, rest
                ORDER BY row) > 1 AS is_repeat
        FROM {readable} SEMI JOIN doubled ON twin = hash({ride})""")
    sql.write_parquet(
        con,
        f"""WITH ranked AS (
                SELECT *, row_number() OVER (
                    PARTITION BY source, {ride} ORDER BY line, rider_type, serial, rest, row) AS nth
                FROM twins WHERE NOT is_repeat)
            SELECT a.source AS earlier, b.source, b.row,
                   a.rest = b.rest AND a.serial IS NOT DISTINCT FROM b.serial AS exact,
                   b.card IS NOT NULL AND (exact OR NOT b.hourly) AS certain
            FROM ranked a JOIN ranked b
              ON a.source < b.source AND a.nth = b.nth
             AND {" AND ".join(f"a.{part} IS NOT DISTINCT FROM b.{part}" for part in SAME_RIDE)}
            WHERE a.line IS NULL OR b.line IS NULL OR a.line = b.line
            UNION ALL SELECT NULL, source, row, true, true FROM twins WHERE is_repeat""",
        path,
    )


def overlapping_files(con: sql.Connection, twins: str) -> list[tuple[int, int]]:
    """The pairs of sources that overlap, from all `rows` and the `twins` of every part."""
    con.execute(f"""
        CREATE TABLE pairs AS
        SELECT earlier, source AS later, count(*) AS twins, bool_and(exact) AS exact
        FROM {twins} GROUP BY ALL HAVING NOT bool_and(certain)""")
    if not sql.row(con, "FROM pairs LIMIT 1"):
        return []
    return con.execute(f"""
        WITH minutes AS (
            SELECT source, date_trunc('minute', start) AS minute, count(*) AS rows
            FROM rows WHERE problem IS NULL GROUP BY ALL
        ), spans AS (
            SELECT source, min(minute) AS first, max(minute) AS last FROM minutes GROUP BY source
        ), hours AS (
            SELECT earlier, later, sum(rows) FILTER (m.source = earlier) AS a_rows,
                   sum(rows) FILTER (m.source = later) AS b_rows
            FROM (SELECT earlier, later, unnest([earlier, later]) AS own FROM pairs)
            JOIN spans a ON a.source = earlier JOIN spans b ON b.source = later
            JOIN minutes m ON m.source = own
            WHERE minute BETWEEN greatest(a.first, b.first) AND least(a.last, b.last)
            GROUP BY earlier, later, date_trunc('hour', minute)
        )
        SELECT earlier, later FROM hours JOIN pairs USING (earlier, later)
        WHERE a_rows > 0 AND b_rows > 0 GROUP BY earlier, later, twins, exact
        HAVING 2 * twins >= sum(least(a_rows, b_rows)) AND (exact OR twins >= {CLEAR_OVERLAP})
        """).fetchall()


def repeats(twins: str, overlapping: list[tuple[int, int]]) -> str:
    """The query for (source, row, reason)."""
    overlap = sql.one_of("earlier || ' ' || source", (f"{a} {b}" for a, b in overlapping))
    return f"""
        SELECT DISTINCT source, row,
               CASE WHEN earlier IS NULL THEN '{reasons.REPEAT}' ELSE '{reasons.OVERLAP}' END AS reason
        FROM {twins} WHERE certain OR {overlap}"""
