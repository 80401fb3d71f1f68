"""Where people stop, the places where many do, and the errands and queues there."""

import math
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ridelens.analytics.walking import rules, shapes
from ridelens.analytics.walking.paths import HZ, Bounds, Paths
from ridelens.analytics.walking.shapes import Outlines

STOP_SECONDS, STOP_M = 10, 1.0
"""Not the sliders of a stay: what counts as abnormal must not move the places."""
REACH_M = 1.5
LEAST_WALKS, LEAST_SHARE, TIMES_EVEN = 15, 0.002, 3
"""So many walks must stop within reach of a spot, and this share of all walks, and so many times
as many as if stops were spread evenly over the hall."""
SHUFFLE_SECONDS = 30
"""Stops at one place with no more than this between them are one wait."""


def find(paths: Paths) -> dict[str, np.ndarray]:
    """walk, start, end, x, y of each stop, in the order of walks and then of time."""
    first, last = rules.stays(paths, STOP_SECONDS, STOP_M)
    spans, start = np.column_stack([first, last]).ravel(), paths.times(first)
    x, y = (np.add.reduceat(axis, spans)[::2] / (last - first) for axis in (paths.x, paths.y))
    end = start + (last - first) / HZ
    return {"walk": paths.walk[first], "start": start, "end": end, "x": x, "y": y}


def propose_places(stops: pd.DataFrame, walks: int, view: Bounds) -> dict[str, Any]:
    """An outline round each crowd of stops, the busiest first."""
    # One person who fidgets for an hour is not many people.
    patches = (stops[["x", "y"]] // (2 * REACH_M)).assign(walk=stops.walk)
    spots = stops.loc[~patches.duplicated(), ["x", "y"]].to_numpy()
    evenly = len(spots) * math.pi * REACH_M**2 / shapely.box(*view).area
    least = max(LEAST_WALKS, LEAST_SHARE * walks, min(TIMES_EVEN * evenly, len(spots) / 5))
    if len(spots) < least:
        return {}
    hulls = [shapely.multipoints(c).convex_hull for c in shapes.crowds(spots, REACH_M, least)]
    outlines = shapely.get_parts(shapely.union_all(shapely.buffer(hulls, 1, quad_segs=2)))
    served = {
        outline: stops.walk[shapes.holds(outline, *stops[["x", "y"]].to_numpy().T)].nunique()
        for outline in shapely.simplify(outlines, 0.1)
    }
    busiest = sorted((each for each in served if served[each] >= least), key=lambda o: -served[o])
    return {f"Place {number}": outline for number, outline in enumerate(busiest, 1)}


def errands(stops: Any, places: Outlines, walks: int) -> np.ndarray:
    """For each walk, the last place at which it stopped, or ''. `stops` is as `find` gives it."""
    place = shapes.names_at(places.every, np.asarray(stops["x"]), np.asarray(stops["y"]))
    found = np.full(walks, "", object)
    found[np.asarray(stops["walk"])[place != ""]] = place[place != ""]
    return found


def waits(stops: pd.DataFrame, places: Outlines) -> pd.DataFrame:
    """walk, place, start, end: from a first stop at a place to the end of the last in a row."""
    named = stops.assign(place=shapes.names_at(places.every, *stops[["x", "y"]].to_numpy().T))
    own = named[named.place != ""]
    before = own.shift()
    is_other = (own.walk != before.walk) | (own.place != before.place)
    wait = (is_other | (own.start - before.end > SHUFFLE_SECONDS)).cumsum()
    found = own.groupby(wait).agg({"walk": "first", "place": "first", "start": "min", "end": "max"})
    return found.reset_index(drop=True)


def most_at_once(start: np.ndarray, end: np.ndarray) -> tuple[int, float]:
    """The most waits that overlap, and when that is first reached."""
    start = np.sort(start)
    waiting = np.searchsorted(start, start, "right") - np.searchsorted(np.sort(end), start, "right")
    return int(waiting.max()), float(start[waiting.argmax()])
