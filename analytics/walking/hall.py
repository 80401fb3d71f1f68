"""The place that is walked in: its extent, its zones and its walls."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from scipy.cluster.vq import kmeans2

from ridelens.analytics.walking import shapes
from ridelens.analytics.walking.paths import Bounds
from ridelens.analytics.walking.shapes import Outlines
from ridelens.analytics.walking.walls import Walls
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import stored
from ridelens.data.tracks.drawn import DrawnZones

CENTRAL_NAMES = r"(?i)a0|cent(re|er|ral)( (zone|area))?"
NO_CENTRE = "none"
END_REACH_M = 1.0
END_SHARE = 0.005
"""A place is an entrance if this share of all ends of tracks lies within reach of it."""
THROUGH_SHARE = 0.05
TOUCH_M = 0.5
"""Zones with no more room between them than one person takes are one place."""


@dataclass(frozen=True, eq=False)
class Hall:
    outlines: Outlines
    walls: Walls | None
    view: Bounds
    """What a plan shows."""
    bounds: Bounds
    """Points beyond these are the sensor's errors."""
    one_place: set[tuple[str, str]]
    """The pairs of zones that touch, and each zone with itself."""
    floor_m2: dict[str, float]
    """Each zone's area without its obstacles, in the order of `zones`."""

    @cached_property
    def zones(self) -> dict[str, Any]:
        return self.outlines.every

    def centre(self, chosen: str | None) -> str | None:
        if chosen is None:
            return next((name for name in self.zones if re.fullmatch(CENTRAL_NAMES, name)), None)
        if chosen in self.zones or chosen == NO_CENTRE:
            return chosen if chosen in self.zones else None
        raise InputError(f"There is no zone {chosen}. There are: {words.listing(self.zones, 12)}.")

    def entrance(self, x: np.ndarray, y: np.ndarray, centre: str | None) -> np.ndarray:
        """The zone that holds each point, edges included, or ''. Of several, the smallest."""
        return shapes.names_at({n: z for n, z in self.zones.items() if n != centre}, x, y)


def survey(dataset: Dataset, tracks: stored.Tracks | None) -> Hall:
    """Zones as drawn and loaded, or as the ends of the tracks suggest."""
    walls = Walls(lines) if (lines := stored.walls(dataset)) else None
    if tracks is None:
        return lay_out(shapes.in_force(dataset, DrawnZones, dict, np.empty((0, 2))), walls)
    points = tracks.spread()
    starts, stops = (tracks.walks[[f"x{end}", f"y{end}"]].to_numpy() for end in "01")
    bounds = lay_out(Outlines(), walls, points).bounds
    zones = shapes.in_force(
        dataset, DrawnZones, lambda: propose_zones(starts, stops, bounds), np.r_[starts, stops]
    )
    hall = lay_out(zones, walls, points)
    # Proposals are widened, and may so come to touch. Two with a main route between them stay two.
    routes = Counter(
        zip(*(hall.entrance(ends[:, 0], ends[:, 1], None) for ends in (starts, stops)), strict=True)
    )
    apart = {
        (a, b)
        for a, b in itertools.permutations(zones.proposed, 2)
        if routes[a, b] + routes[b, a] >= THROUGH_SHARE * len(starts)
    }
    return replace(hall, one_place=hall.one_place - apart)


def lay_out(zones: Outlines, walls: Walls | None, points: np.ndarray | None = None) -> Hall:
    """`points` has rows of x, y where people were seen."""
    known = [*zones.own.values(), *([walls.lines] if walls else [])]
    # Zones alone may line one wall, and say little about how deep the hall is.
    bounds = _padded(known + _crowd(points, 0.005), 0.25, 100 if points is None else 5)
    seen = [shape.intersection(shapely.box(*bounds)) for shape in _crowd(points, 0.0005)]
    view = _padded([*known, *zones.proposed.values(), *seen], 0.02, 0.5)
    names, outlines = list(zones.every), np.array(list(zones.every.values()), object)
    touching = np.argwhere(shapely.distance(outlines[:, None], outlines) <= TOUCH_M + 1e-9)
    floor_m2 = {
        name: zone.area if walls is None or points is None else walls.floor_m2(zone, points)
        for name, zone in zones.every.items()
    }
    return Hall(zones, walls, view, bounds, {(names[a], names[b]) for a, b in touching}, floor_m2)


def _crowd(points: np.ndarray | None, tail: float) -> list[Any]:
    """The box that holds all but the outermost points."""
    if points is None:
        return []
    low = np.quantile(points, tail, 0, method="higher")
    high = np.quantile(points, 1 - tail, 0, method="lower")
    return [shapely.box(*(np.minimum(low, high) - 0.01), *(np.maximum(low, high) + 0.01))]


def _padded(parts: list[Any], share: float, least: float) -> Bounds:
    left, bottom, right, top = shapely.total_bounds(parts).tolist() if parts else (0, 0, 0, 0)
    margin = max(share * max(right - left, top - bottom), least)
    return left - margin, bottom - margin, right + margin, top + margin


def propose_zones(starts: np.ndarray, stops: np.ndarray, bounds: Bounds) -> dict[str, Any]:
    """An outline round each crowd of first and last points, numbered clockwise from the left."""
    ends = np.concatenate([starts, stops])
    ends = ends[((ends >= bounds[:2]) & (ends <= bounds[2:])).all(axis=1)]
    if not len(ends):
        return {}
    widest = max(float(np.median(np.hypot(*(stops - starts).T))), 2 * END_REACH_M)
    thick = shapes.crowds(ends, END_REACH_M, END_SHARE * len(ends))
    crowds = [part for crowd in thick for part in _no_wider(crowd, widest)]
    hulls = [shapely.multipoints(c).convex_hull for c in sorted(crowds, key=len, reverse=True)]

    zones: list[Any] = []
    for number, hull in enumerate(hulls):
        taken = shapely.union_all([*zones, *(h.buffer(0.05, 1) for h in hulls[number + 1 :])])
        shape = hull.buffer(END_REACH_M, quad_segs=2).simplify(0.1).difference(taken)
        if not shape.is_empty:
            zones.append(max(shapely.get_parts(shape), key=lambda part: part.area))
    x, y = (ends.min(axis=0) + ends.max(axis=0)) / 2
    zones.sort(key=lambda shape: -np.arctan2(shape.centroid.y - y, shape.centroid.x - x))
    return {f"Zone {number}": shape for number, shape in enumerate(zones, 1)}


def _no_wider(ends: np.ndarray, widest: float) -> list[np.ndarray]:
    """A crowd that is wider than the usual walk is long holds both ends of walks: split it."""
    along = ends[:, np.ptp(ends, axis=0).argmax()]
    if np.ptp(along) <= widest:
        return [ends]
    _, side = kmeans2(ends, ends[[along.argmin(), along.argmax()]], minit="matrix")
    return [part for half in (0, 1) for part in _no_wider(ends[side == half], widest)]
