"""The stops that lie ahead of a rider, on lines whose direction is known."""

import numpy as np
import pandas as pd

from ridelens.data import geo, runs, sql
from ridelens.data.building.written import frame


def create(con: sql.Connection) -> None:
    """Create `onward` (line, origin, stop) from `stations`, `stops` and `snapped`.

    A stop across the street from one that the vehicle has passed since the origin is left out:
    its riders got off the first time. Where the origin does not tell the direction, every stop of
    its place counts as the origin. That is so if the line goes nowhere from it, or if it stands
    for taps that had only coordinates.
    """
    con.execute("CREATE TABLE onward (line TEXT, origin TEXT, stop TEXT)")
    stops = frame(
        con,
        """SELECT * RENAME (course AS stop_pattern) FROM stops
           WHERE line IN (SELECT line FROM stops WHERE one_way)""",
    )
    if stops.empty:
        return
    nearby = runs.neighbours(frame(con, "FROM stations").set_index("station"))
    called = runs.calls(stops, nearby)
    along = called.groupby("run").run
    con.register("called", called.assign(step=along.cumcount(), steps=along.transform("size")))
    con.register("neighbours", nearby)
    con.execute(f"""
        INSERT INTO onward
        WITH nearby AS (SELECT station::TEXT AS station, other::TEXT AS other, metres FROM neighbours),
        passed_twice AS (
            SELECT a.run, a.step, b.step AS other_step
            FROM called a JOIN nearby USING (station) JOIN called b ON b.run = a.run AND b.station = other
            WHERE abs(a.step - b.step) > 1
        ), ahead AS MATERIALIZED (
            SELECT DISTINCT a.line, a.station AS origin, b.station AS stop
            FROM called a JOIN called b ON a.run = b.run AND (a.step < b.step OR a.ring)
            ANTI JOIN passed_twice p ON p.run = b.run AND p.step = b.step
                AND (p.other_step - a.step + a.steps) % a.steps < (b.step - a.step + a.steps) % a.steps
            WHERE a.station <> b.station
        )
        FROM ahead
        UNION
        SELECT line, station, stop FROM nearby JOIN ahead ON origin = other
        WHERE station <> stop AND (
            metres <= {runs.SAME_SPOT_M} OR station IN (FROM snapped)
            OR NOT EXISTS (FROM ahead own WHERE own.line = ahead.line AND own.origin = station))
        UNION
        SELECT line, station, station FROM called""")


def nearest_stops(con: sql.Connection, wanted: pd.DataFrame, walk_m: int) -> pd.DataFrame:
    """(line, boarded, target, stop): the stop ahead that is nearest to the target at lat and lon,
    if it is within `walk_m`, and nearer than the stop boarded."""
    located = frame(con, "SELECT station, lat, lon FROM stations WHERE lat NOT NULL")
    ids, where = pd.Index(located.station), geo.on_sphere(located.lat, located.lon)
    ahead = frame(
        con, "FROM onward SEMI JOIN stations ON stop = station AND lat NOT NULL ORDER BY ALL"
    )
    stops, choices = ids.get_indexer(ahead.stop), ahead.groupby(["line", "origin"]).indices
    boarded, targets = ids.get_indexer(wanted.boarded), ids.get_indexer(wanted.target)
    found = boarded.copy()
    for key, rows in wanted.groupby(["line", "boarded"]).indices.items():
        offered = np.append(boarded[rows[0]], stops[choices.get(key, [])])
        away = geo.distance_m(where[targets[rows], None], where[offered])
        away[targets[rows, None] == offered] = -1
        found[rows] = np.where(away.min(axis=1) <= walk_m, offered[away.argmin(axis=1)], offered[0])
    return wanted[["line", "boarded", "target"]].assign(stop=ids[found])[found != boarded]
