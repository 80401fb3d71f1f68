"""Rows that say the same ride twice in one file.

A row repeats an earlier one if all its cells are equal, and it has a card or a ride id. Without
either, twins may be two people, so both stay.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ridelens.data import reasons, sql

SAME_RIDE = 'card, start, "end", origin, destination, action'
UNIQUE_IDS = 0.9
"""Ids are those of rides if this share of a file's rows have one of their own. Otherwise they are
of something that rides share, such as a vehicle's trip."""


def find(con: sql.Connection, path: Path) -> None:
    """Write source, row and reason for the repeats among the `rows` of one part."""
    named = "(FROM rows WHERE problem IS NULL AND (card NOT NULL OR ride_id NOT NULL))"
    # Half a hash takes half the memory, and the few rows that share one by chance are told apart.
    ride = "(hash(source, card, ride_id, start) >> 32)::UINTEGER"
    hashes = np.sort(con.sql(f"SELECT {ride} FROM {named}").to_arrow_table()[0])
    con.register("doubled", pa.table({"twin": hashes[1:][hashes[1:] == hashes[:-1]]}))
    con.execute(f"""
        CREATE TABLE twins AS
        SELECT source, row, card FROM {named} SEMI JOIN doubled ON twin = {ride}
        QUALIFY row_number() OVER (
            PARTITION BY source, {SAME_RIDE}, start_offset, line, rider_type, riders, fare, serial,
                         ride_id, rest
            ORDER BY row) > 1""")
    cardless = con.execute("SELECT DISTINCT source FROM twins WHERE card IS NULL").fetchall()
    identified = sql.one_of("source", (n for (n,) in cardless if _has_ride_ids(con, n)))
    sql.write_parquet(
        con,
        f"""SELECT source, row, '{reasons.REPEAT}' AS reason FROM twins
            WHERE card NOT NULL OR {identified}""",
        path,
    )


def _has_ride_ids(con: sql.Connection, source: int) -> bool:
    (has_ids,) = sql.row(
        con,
        f"""SELECT count(DISTINCT (ride_id, action)) >= {UNIQUE_IDS} * count(*) FROM read_rows
            WHERE source = {source} AND ride_id NOT NULL""",
    )
    return has_ids
