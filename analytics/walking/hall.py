"""The place that is walked in: its extent, its zones and its walls."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import shapely
from scipy import ndimage
from scipy.cluster.vq import kmeans2

from ridelens.analytics.walking.paths import Bounds, opens
from ridelens.analytics.walking.walls import PREPARED, Walls
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import stored
from ridelens.data.tracks.documents import DrawnZones
from ridelens.data.tracks.stored import Points

CENTRAL_NAMES = r"(?i)a0|cent(re|er|ral)( (zone|area))?"
NO_CENTRE = "none"
END_REACH_M = 1.0
END_SHARE = 0.005
"""A place is an entrance if this share of all ends of tracks lies within reach of it."""
MOST_CELLS = 1000


@dataclass(frozen=True, eq=False)
class Hall:
    zones: dict[str, Any]
    zones_from: Literal["loaded", "drawn", "proposed"]
    walls: Walls | None
    view: Bounds
    """What a plan shows."""
    bounds: Bounds
    """Points beyond these are the sensor's errors."""

    def centre(self, chosen: str | None) -> str | None:
        if chosen is None:
            return next((name for name in self.zones if re.fullmatch(CENTRAL_NAMES, name)), None)
        if chosen in self.zones or chosen == NO_CENTRE:
            return chosen if chosen in self.zones else None
        raise InputError(f"There is no zone {chosen}. There are: {words.listing(self.zones, 12)}.")

    def entrance(self, x: np.ndarray, y: np.ndarray, centre: str | None) -> np.ndarray:
        """The zone that holds each point, edges included, or ''. Of several, the smallest."""
        found = np.full(len(x), "", object)
        for name in self.zones:
            if name != centre:
                found[self.holds(name, x, y)] = name
        return found

    def holds(self, zone: str, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        with PREPARED:
            return shapely.intersects_xy(self.zones[zone], x, y)


def survey(dataset: Dataset, points: Points | None) -> Hall:
    """Zones as drawn, else as loaded, else as the ends of the tracks suggest."""
    drawn = DrawnZones.of(dataset)
    zones = {
        n: shapely.from_geojson(json.dumps(s)) for n, s in (drawn.zones if drawn else {}).items()
    }
    loaded = stored.zones(dataset, drawn.replaces if drawn else ())
    zones |= {name: shapely.from_wkb(shape) for name, shape in loaded.items()}
    walls = Walls(lines) if (lines := stored.walls(dataset)) else None
    return lay_out(points, zones, walls, is_drawn=bool(drawn))


def lay_out(
    points: Points | None, zones: dict[str, Any], walls: Walls | None, is_drawn: bool = False
) -> Hall:
    shapes = [*zones.values(), *([walls.lines] if walls else [])]
    # Zones alone may line one wall, and say little about how deep the hall is.
    bounds = _padded(shapes + _crowd(points, 0.005), 0.25, 5 if points else 100)
    is_proposed = not zones and not is_drawn and points is not None
    if is_proposed and points:
        zones = propose_zones(points, bounds)
    seen = [shape.intersection(shapely.box(*bounds)) for shape in _crowd(points, 0.0005)]
    view = _padded([*shapes, *zones.values(), *seen], 0.02, 0.5)
    # Largest first, so that a small zone inside a large one is laid over it.
    zones = dict(sorted(zones.items(), key=lambda zone: (-zone[1].area, zone[0])))
    origin: Any = "drawn" if is_drawn else "proposed" if is_proposed else "loaded"
    return Hall(zones, origin, walls, view, bounds)


def _crowd(points: Points | None, tail: float) -> list[Any]:
    """The box that holds all but the outermost points."""
    if points is None:
        return []
    places = np.column_stack([points.x, points.y])
    low, high = (
        np.quantile(places, tail, 0, method="higher"),
        np.quantile(places, 1 - tail, 0, method="lower"),
    )
    return [shapely.box(*(np.minimum(low, high) - 0.01), *(np.maximum(low, high) + 0.01))]


def _padded(shapes: list[Any], share: float, least: float) -> Bounds:
    left, bottom, right, top = shapely.total_bounds(shapes).tolist() if shapes else (0, 0, 0, 0)
    margin = max(share * max(right - left, top - bottom), least)
    return left - margin, bottom - margin, right + margin, top + margin


def propose_zones(points: Points, bounds: Bounds) -> dict[str, Any]:
    """An outline round each crowd of first and last points, numbered clockwise from the left."""
    first = opens(points.walk)
    starts, stops = (
        np.column_stack([points.x[at], points.y[at]]) for at in (first, np.roll(first, -1))
    )
    ends = np.concatenate([starts, stops])
    ends = ends[((ends >= bounds[:2]) & (ends <= bounds[2:])).all(axis=1)]
    if not len(ends):
        return {}
    widest = max(float(np.median(np.hypot(*(stops - starts).T))), 2 * END_REACH_M)
    crowds = [part for crowd in _crowds(ends) for part in _no_wider(crowd, widest)]
    hulls = [shapely.multipoints(c).convex_hull for c in sorted(crowds, key=len, reverse=True)]

    shapes: list[Any] = []
    for number, hull in enumerate(hulls):
        taken = shapely.union_all([*shapes, *(h.buffer(0.05, 1) for h in hulls[number + 1 :])])
        shape = hull.buffer(END_REACH_M, quad_segs=2).simplify(0.1).difference(taken)
        if not shape.is_empty:
            shapes.append(max(shapely.get_parts(shape), key=lambda part: part.area))
    x, y = (ends.min(axis=0) + ends.max(axis=0)) / 2
    shapes.sort(key=lambda shape: -np.arctan2(shape.centroid.y - y, shape.centroid.x - x))
    return {f"Zone {number}": shape for number, shape in enumerate(shapes, 1)}


def _crowds(ends: np.ndarray) -> list[np.ndarray]:
    """The ends in each connected patch where they lie thickly."""
    size = max(END_REACH_M / 2, float(np.ptp(ends, axis=0).max()) / MOST_CELLS)
    cells = tuple(((ends - ends.min(axis=0)) // size).astype(int).T)
    counts = np.zeros([axis.max() + 1 for axis in cells])
    np.add.at(counts, cells, 1)
    disc = np.hypot(*np.mgrid[-2:3, -2:3]) <= 2.3
    dense = ndimage.convolve(counts, disc.astype(float), mode="constant") >= END_SHARE * len(ends)
    crowd = ndimage.label(dense, np.ones((3, 3)))[0][cells]
    return [ends[crowd == number] for number in np.unique(crowd[crowd > 0])]


def _no_wider(ends: np.ndarray, widest: float) -> list[np.ndarray]:
    """A crowd that is wider than the usual walk is long holds both ends of walks: split it."""
    along = ends[:, np.ptp(ends, axis=0).argmax()]
    if np.ptp(along) <= widest:
        return [ends]
    _, side = kmeans2(ends, ends[[along.argmin(), along.argmax()]], minit="matrix")
    return [part for half in (0, 1) for part in _no_wider(ends[side == half], widest)]
