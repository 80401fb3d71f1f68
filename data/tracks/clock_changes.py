"""A walk keeps the clock that it began on, so that its duration is true when the clocks change."""

import pandas as pd

from ridelens.data import sql
from ridelens.data.tracks.pauses import FOLLOW_SECONDS, REUSE_SECONDS

QUARTER = 900
"""Clocks change on a quarter of an hour."""


def keep_first_clock(con: sql.Connection, zone: str) -> None:
    """Amend `time` in the table `written`: by its `utc_offset`, or, where it has none, by `zone`."""
    if zone:
        _offsets_from_zone(con, zone)
    (changes,) = sql.row(con, "SELECT min(utc_offset) < max(utc_offset) FROM written")
    if not changes:
        return
    con.execute(f"""
        UPDATE written SET time = moment + first_offset FROM (
            SELECT row, moment, first(utc_offset) OVER (
                PARTITION BY recording, track, use ORDER BY moment) AS first_offset
            FROM (SELECT *, count(*) FILTER (pause > {REUSE_SECONDS}) OVER walk AS use
                  FROM (SELECT *, moment - lag(moment) OVER walk AS pause
                        FROM (SELECT *, time - utc_offset AS moment FROM written
                              WHERE moment IS NOT NULL)
                        WINDOW walk AS (PARTITION BY recording, track ORDER BY moment))
                  WINDOW walk AS (PARTITION BY recording, track ORDER BY moment))) AS walks
        WHERE written.row = walks.row AND utc_offset <> first_offset""")


def _offsets_from_zone(con: sql.Connection, zone: str) -> None:
    """An hour that comes twice is taken as the first. But a track that has the hour's last moments
    and its first, with the rest of the hour between them, walked on from the one into the other."""
    quarters = con.sql(f"""
        SELECT DISTINCT floor(time / {QUARTER}) * {QUARTER} AS quarter FROM written
        WHERE utc_offset IS NULL AND time BETWEEN 0 AND 1e10""").df()
    clocks = pd.DatetimeIndex(pd.to_datetime(quarters.quarter, unit="s"))
    for name, is_summer in (("earlier", True), ("later", False)):
        local = clocks.tz_localize(zone, [is_summer] * len(clocks), "shift_forward")
        quarters[name] = (local.tz_localize(None) - local.tz_convert(None)).total_seconds()
    if len({*quarters.earlier, *quarters.later}) < 2:
        return
    con.register("quarters", quarters)
    con.execute(f"""
        UPDATE written SET utc_offset = found FROM (
            SELECT row, CASE WHEN time <= arg_max(time, pause) OVER walk
                              AND max(pause) OVER walk > {FOLLOW_SECONDS}
                              AND max(time) OVER walk - min(time) OVER walk
                                  >= earlier - later - {FOLLOW_SECONDS}
                             THEN later ELSE earlier END AS found
            FROM (SELECT *, floor(time / 86400) AS day, lead(time) OVER (
                             PARTITION BY recording, track, earlier, later, day ORDER BY time
                         ) - time AS pause
                  FROM written JOIN quarters ON quarter = floor(time / {QUARTER}) * {QUARTER}
                  WHERE utc_offset IS NULL)
            WINDOW walk AS (PARTITION BY recording, track, earlier, later, day)) AS offsets
        WHERE written.row = offsets.row""")
