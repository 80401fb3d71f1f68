"""From rows to rides: pair single taps, and set aside what is no sound ride."""

from collections.abc import Mapping

from ridelens.data import reasons, sql
from ridelens.data.building.clock_changes import ZoneClock
from ridelens.data.rules import Rules

SEQUENCE = "CAST(source AS BIGINT) * 10000000000 + row"
"""The order in which rows were read."""

COLUMNS = "source, row, card, start, origin, line, rider_type, riders, hourly"


def judge(con: sql.Connection, rules: Rules, clock: ZoneClock, has_taps: bool) -> None:
    """Create `judged`: a row for each ride and for each row that is part of none.

    A ride made of two taps has `exit_source` and `exit_row`. One that is not `is_kept` has a `reason`.
    """
    of_a_row = {
        "problem NOT NULL": "problem",
        "action IN ('other', 'void') OR riders = 0": f"'{reasons.NOT_TRAVEL}'",
        "riders < 0": f"'{reasons.NEGATIVE}'",
        "dropped.reason NOT NULL": "dropped.reason",
        "action = 'lone_exit'": f"'{reasons.LONE_EXIT}'",
    }
    con.execute(f"""
        CREATE VIEW screened AS
        SELECT rows.*, {_verdict(of_a_row)} FROM rows LEFT JOIN dropped USING (source, row)""")
    at_gate = f"""coalesce(action IN ('entry', 'exit') AND is_kept
                           OR action = 'lone_exit' AND reason = '{reasons.LONE_EXIT}', false)"""
    candidates = f"""
        SELECT {COLUMNS}, fare, "end", destination, action, is_kept, reason,
               {clock.seconds("start", '"end"', "start_offset", "end_offset")} AS seconds,
               coalesce(serial, {SEQUENCE}) AS sequence,
               CAST(NULL AS INTEGER) AS exit_source, CAST(NULL AS BIGINT) AS exit_row
        FROM screened"""
    if has_taps:
        _pair(con, f"FROM screened WHERE {at_gate}", clock, rules.max_minutes)
        candidates += f" WHERE NOT {at_gate} UNION ALL BY NAME FROM paired"

    excluded = sql.one_of("lower(rider_type)", (name.lower() for name in rules.exclude_types))
    of_a_ride = {
        "NOT c.is_kept": "c.reason",
        "origin IS NULL": f"'{reasons.NO_ORIGIN}'",
        "seconds < 0": f"'{reasons.ENDS_EARLY}'",
        f"seconds < {rules.min_seconds} AND NOT hourly": f"'{reasons.TOO_SHORT}'",
        excluded: f"'{reasons.EXCLUDED}'",
    }
    con.execute(f"""
        CREATE VIEW judged AS
        SELECT * EXCLUDE (is_kept, reason), {_verdict(of_a_ride)} FROM ({candidates}) c""")


def _verdict(faults: Mapping[str, str]) -> str:
    """SQL for `is_kept` and `reason`, from conditions and their reasons. The first that holds counts.
    With the two apart, the reason is worked out only for the few rows that have one."""
    is_kept = " AND ".join(f"({fault}) IS NOT TRUE" for fault in faults)
    cases = " ".join(f"WHEN {fault} THEN {reason}" for fault, reason in faults.items())
    return f"{is_kept} AS is_kept, CASE {cases} END AS reason"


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
               action = 'entry' AS is_kept,
               CASE WHEN action <> 'entry' THEN '{reasons.LONE_EXIT}' END AS reason,
               {clock.seconds("start", "exit.start", "start_offset", "exit.start_offset")} AS seconds,
               coalesce(serial, {SEQUENCE}) AS sequence,
               exit.source AS exit_source, exit.row AS exit_row
        FROM marked""")


KEPT = """
    SELECT card, start, "end", CAST(seconds AS FLOAT) AS seconds, origin, destination, line,
           rider_type, riders, fare, false AS inferred, sequence, action
    FROM judged WHERE is_kept"""
"""The query for the kept rides."""

SET_ASIDE = """
    WITH aside AS MATERIALIZED (
        SELECT source, row, exit_source, exit_row, reason FROM judged WHERE NOT is_kept)
    SELECT source, row, reason, card, coalesce(written, CAST(start AS VARCHAR)) AS start,
           coalesce(written_end, CAST("end" AS VARCHAR)) AS "end", origin, destination, line,
           rider_type, cells
    FROM (SELECT source, row, reason FROM aside UNION ALL
          SELECT exit_source, exit_row, reason FROM aside WHERE exit_row NOT NULL)
    JOIN written_rows USING (source, row)
    ORDER BY source, row"""
"""The query for the rows set aside, as written. A faulty ride of two taps takes both with it."""
