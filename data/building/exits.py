"""Infer where a ride ended from where its card boards next (trip chaining)."""

import numpy as np
import pandas as pd

from ridelens.data import days, geo, sql
from ridelens.data.building import onward
from ridelens.data.rules import Rules

NEEDED = {
    "stations": "station, lat, lon",
    "usage": "line, tap_on_only",
    "served": "line, station, lat, lon",
    "onward": "line, origin, stop",
}
"""The tables that `with_exits` reads, and their columns."""
TAP_ON_ONLY_BELOW = 0.1
"""A line counts as tap-on only if it has fewer recorded exits than this for each boarding."""


def prepare(con: sql.Connection, rules: Rules) -> bool:
    """Create what inference needs of all shards together. False if there is nothing to infer.

    `served` (line, station) holds each line's listed stops, or else the places where it was used.
    `onward` says which of them lie ahead of a stop, on lines whose direction is known.
    """
    if rules.infer_exits == "none" or not sql.row(con, "FROM stations WHERE lat NOT NULL LIMIT 1"):
        return False
    con.execute(f"""
        CREATE TABLE usage AS
        SELECT line, count(*) FILTER (destination NOT NULL OR action = 'exit') < {TAP_ON_ONLY_BELOW} *
                     count_if(action IS DISTINCT FROM 'exit') AS tap_on_only,
               bool_or(card NOT NULL AND action = 'boarding') AS has_boardings,
               bool_or(card NOT NULL AND destination IS NULL) AS has_gaps
        FROM rows WHERE problem IS NULL GROUP BY line""")
    wanted = (
        "has_gaps" if rules.infer_exits == "all" else "has_gaps AND tap_on_only OR has_boardings"
    )
    if not sql.row(con, f"FROM usage WHERE {wanted} LIMIT 1"):
        return False
    con.execute("""
        CREATE TABLE served AS
        SELECT line, station, lat, lon FROM (
            SELECT line, station FROM stops UNION
            SELECT line, origin FROM rows WHERE line NOT IN (SELECT line FROM stops WHERE line NOT NULL)
        ) JOIN stations USING (station) WHERE lat NOT NULL AND line NOT NULL ORDER BY line, station""")
    onward.create(con)
    return True


def with_exits(con: sql.Connection, rides: str, rules: Rules) -> str:
    """The query `rides`, with a destination filled in and marked wherever one can be inferred.

    A ride ends at the stop of its line nearest to the card's next boarding of the service day, or,
    for the day's last ride, its first; if that is within `walk_m` and is not where it boarded.
    Where the line's direction is known, only the stops ahead count.
    """
    # From a stop whose place is unknown, nothing says that the ride did not board at the target.
    open_ended = """card IS NOT NULL AND destination IS NULL
                    AND origin IN (SELECT station FROM stations WHERE lat NOT NULL)"""
    if rules.infer_exits == "tap_on_only":
        open_ended += " AND (action = 'boarding' OR tap_on_only)"
    con.execute(f"""
        CREATE TABLE chained AS
        SELECT r.*, CASE WHEN {open_ended} AND count(*) OVER (day ROWS BETWEEN UNBOUNDED PRECEDING
                              AND UNBOUNDED FOLLOWING) > 1
                    THEN coalesce(lead(origin) OVER day, first_value(origin) OVER day) END AS target
        FROM ({rides}) r LEFT JOIN usage ON usage.line IS NOT DISTINCT FROM r.line
        WINDOW day AS (PARTITION BY card, {days.service_day("start", rules.day_start)}
                       ORDER BY start, sequence)""")
    chained, boarded = "chained", "NULL::VARCHAR"
    if sql.row(con, "FROM onward LIMIT 1"):
        chained = """(FROM chained LEFT JOIN (SELECT DISTINCT line, origin, true AS directed
                                              FROM onward) USING (line, origin))"""
        boarded = "CASE WHEN directed THEN origin END"
    wanted = con.sql(f"""
        SELECT line, boarded, target, lat, lon
        FROM (SELECT DISTINCT line, {boarded} AS boarded, target FROM {chained})
        JOIN stations ON station = target WHERE lat NOT NULL""").df()
    directed = wanted.boarded.notna()
    nearest = _nearest_stops(wanted[~directed], con.sql("FROM served").df(), rules.walk_m)
    con.register("nearest", nearest)
    joins = """LEFT JOIN (SELECT COLUMNS(*)::VARCHAR FROM nearest) n
               ON n.line IS NOT DISTINCT FROM c.line AND n.target = c.target AND n.stop <> c.origin"""
    stop, extra = "n.stop", "target"
    if directed.any():
        con.register("ahead", onward.nearest_stops(con, wanted[directed], rules.walk_m))
        joins += """ LEFT JOIN (SELECT COLUMNS(*)::VARCHAR FROM ahead) a
                     ON a.line = c.line AND a.boarded = c.origin AND a.target = c.target"""
        stop, extra = "CASE WHEN directed THEN a.stop ELSE n.stop END", "target, directed"
    return f"""
        SELECT c.* EXCLUDE ({extra})
                   REPLACE (coalesce(destination, {stop}) AS destination, {stop} NOT NULL AS inferred)
        FROM {chained if directed.any() else "chained"} c {joins}"""


def _nearest_stops(wanted: pd.DataFrame, served: pd.DataFrame, walk_m: int) -> pd.DataFrame:
    """(line, target, stop). A ride with no line can end anywhere, so its target is its stop."""
    from scipy.spatial import KDTree

    stop = wanted.target.where(wanted.line.isna()).to_numpy(object, copy=True)
    targets = geo.on_sphere(wanted.lat, wanted.lon)
    asked = wanted.groupby("line").indices
    for line, stops in served.groupby("line"):
        if (rows := asked.get(line)) is not None:
            chord, nearest = KDTree(geo.on_sphere(stops.lat, stops.lon)).query(targets[rows])
            names, itself = stops.station.to_numpy(object), wanted.target.iloc[rows]
            found = np.where(itself.isin(names), itself, names[nearest])
            stop[rows] = np.where(geo.arc_m(chord) <= walk_m, found, None)
    return wanted[["line", "target"]].assign(stop=pd.array(stop, dtype="str")).dropna(subset="stop")
