"""From rows to rides: pair single taps, and set aside what is no sound ride."""

from ridelens.data import reasons, sql
from ridelens.data.building.clock_changes import ZoneClock
from ridelens.data.rules import Rules

SEQUENCE = "CAST(source AS BIGINT) * 10000000000 + row"
"""The order in which rows were read."""

COLUMNS = "source, row, card, start, origin, line, rider_type, riders, hourly"


def judge(con: sql.Connection, rules: Rules, clock: ZoneClock, has_taps: bool) -> None:
    """Create `judged`: a row for each ride and for each row that is part of none.

    A ride made of two taps has `exit_source` and `exit_row`. `reason` is NULL for a kept ride.
    """
    con.execute(f"""
        CREATE VIEW screened AS
        SELECT rows.*, coalesce(
            problem, CASE WHEN action IN ('other', 'void') OR riders = 0 THEN '{reasons.NOT_TRAVEL}'
                          WHEN riders < 0 THEN '{reasons.NEGATIVE}' END,
            dropped.reason, CASE WHEN action = 'lone_exit' THEN '{reasons.LONE_EXIT}' END) AS reason
        FROM rows LEFT JOIN dropped USING (source, row)""")
    at_gate = f"""coalesce(action IN ('entry', 'exit') AND reason IS NULL
                           OR action = 'lone_exit' AND reason = '{reasons.LONE_EXIT}', false)"""
    candidates = f"""
        SELECT {COLUMNS}, fare, "end", destination, action, reason,
               {clock.seconds("start", '"end"', "start_offset", "end_offset")} AS seconds,
               coalesce(serial, {SEQUENCE}) AS sequence,
               CAST(NULL AS INTEGER) AS exit_source, CAST(NULL AS BIGINT) AS exit_row
        FROM screened"""
    if has_taps:
        _pair(con, f"FROM screened WHERE {at_gate}", clock, rules.max_minutes)
        candidates += f" WHERE NOT {at_gate} UNION ALL BY NAME FROM paired"

    excluded = sql.one_of("lower(rider_type)", (name.lower() for name in rules.exclude_types))
    con.execute(f"""
        CREATE VIEW judged AS
        SELECT * REPLACE (coalesce(reason, CASE
            WHEN origin IS NULL THEN '{reasons.NO_ORIGIN}'
            WHEN seconds < 0 THEN '{reasons.ENDS_EARLY}'
            WHEN seconds < {rules.min_seconds} AND NOT hourly THEN '{reasons.TOO_SHORT}'
            WHEN {excluded} THEN '{reasons.EXCLUDED}' END) AS reason)
        FROM ({candidates})""")


def _pair(con: sql.Connection, taps: str, clock: ZoneClock, max_minutes: int) -> None:
    """Per card in time order, an entry whose next tap is an exit within the limit is a ride."""
    to_next = clock.seconds("start", "next.start", "start_offset", "next.start_offset")
    from_last = clock.seconds("last.start", "start", "last.start_offset", "start_offset")
    limit = max_minutes * 60
    con.execute(f"""
        CREATE TABLE paired AS
        WITH neighbours AS (
            SELECT *,
                lead(struct_pack(action, start, start_offset, origin, line, rider_type, fare, source,
                                 row))
                    OVER card AS next,
                lag(struct_pack(action, start, start_offset)) OVER card AS last
            FROM ({clock.in_order(con, taps, max_minutes)})
            WINDOW card AS (PARTITION BY card ORDER BY moment, serial, source, row)
        ), marked AS (
            SELECT *, CASE WHEN card IS NOT NULL AND action = 'entry' AND next.action = 'exit'
                            AND {to_next} <= {limit} THEN next END AS exit
            FROM neighbours
            WHERE NOT coalesce(card IS NOT NULL AND action = 'exit' AND last.action = 'entry'
                               AND {from_last} <= {limit}, false)
        )
        SELECT source, row, card, start, origin, riders, hourly, action,
               coalesce(line, exit.line) AS line, coalesce(rider_type, exit.rider_type) AS rider_type,
               coalesce(fare + exit.fare, fare, exit.fare) AS fare,
               exit.start AS "end", exit.origin AS destination,
               CASE WHEN action <> 'entry' THEN '{reasons.LONE_EXIT}' END AS reason,
               {clock.seconds("start", "exit.start", "start_offset", "exit.start_offset")} AS seconds,
               coalesce(serial, {SEQUENCE}) AS sequence,
               exit.source AS exit_source, exit.row AS exit_row
        FROM marked""")


KEPT = """
    SELECT card, start, "end", CAST(seconds AS FLOAT) AS seconds, origin, destination, line,
           rider_type, riders, fare, false AS inferred, sequence, action
    FROM judged WHERE reason IS NULL"""
"""The query for the kept rides."""

SET_ASIDE = """
    WITH aside AS MATERIALIZED (
        SELECT source, row, exit_source, exit_row, reason FROM judged WHERE reason IS NOT NULL)
    SELECT source, row, reason, card, coalesce(written, CAST(start AS VARCHAR)) AS start,
           coalesce(written_end, CAST("end" AS VARCHAR)) AS "end", origin, destination, line,
           rider_type, cells
    FROM (SELECT source, row, reason FROM aside UNION ALL
          SELECT exit_source, exit_row, reason FROM aside WHERE exit_row NOT NULL)
    JOIN written_rows USING (source, row)
    ORDER BY source, row"""
"""The query for the rows set aside, as written. A faulty ride of two taps takes both with it."""
