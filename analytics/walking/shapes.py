"""Named shapes on a floor plan: which are in force, and what lies in them."""

import itertools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import stored
from ridelens.data.tracks.drawn import DrawnShapes

PREPARED = threading.Lock()
"""Held while a shared shape is queried: GEOS builds its index lazily, and not thread-safely."""


@dataclass(frozen=True, eq=False)
class Outlines:
    own: dict[str, Any] = field(default_factory=dict)
    """Loaded or drawn."""
    proposed: dict[str, Any] = field(default_factory=dict)

    @property
    def every(self) -> dict[str, Any]:
        """Largest first, so that a small shape inside a large one is laid over it."""
        shapes = self.proposed | self.own
        return dict(sorted(shapes.items(), key=lambda shape: (-shape[1].area, shape[0])))


def users_shapes(dataset: Dataset, kind: type[DrawnShapes]) -> tuple[dict[str, Any], bool]:
    """Those drawn and loaded, and whether a file has been loaded since the last edit."""
    drawn = kind.of(dataset)
    files = stored.shapes(dataset, kind.KIND, drawn.replaces if drawn else ()) if kind.KIND else {}
    loaded = {name: shapely.from_wkb(shape) for name, shape in files.items()}
    return _parsed(drawn.shapes if drawn else {}) | loaded, bool(loaded)


def in_force(
    dataset: Dataset,
    kind: type[DrawnShapes],
    propose: Callable[[], dict[str, Any]],
    evidence: np.ndarray,
) -> Outlines:
    """Proposals give way: all of them to a loaded file, and each to what is drawn over it.
    `evidence` has rows of x, y: the points that they were proposed from."""
    (own, is_loaded), drawn = users_shapes(dataset, kind), kind.of(dataset)
    proposals = {} if is_loaded else _parsed(drawn.proposed) if drawn else propose()
    taken, left = shapely.union_all(list(own.values())).buffer(0.001), {}
    for name, shape in proposals.items():
        rest = shape.difference(taken) if shape.intersects(taken) else shape
        if rest is shape or holds(rest, *evidence.T).sum() > holds(shape, *evidence.T).sum() / 2:
            names = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
            left[next(free for free in names if free not in own)] = rest
    return Outlines(own, left)


def _parsed(shapes: dict[str, Any]) -> dict[str, Any]:
    return {name: shapely.from_geojson(json.dumps(shape)) for name, shape in shapes.items()}


def holds(shape: Any, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each point lies in the shape or on its edge."""
    left, bottom, right, top = shape.bounds
    inside = (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
    if shape.area < shape.envelope.area:
        with PREPARED:
            inside[inside] = shapely.intersects_xy(shape, x[inside], y[inside])
    return inside


def names_at(shapes: dict[str, Any], x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The shape that holds each point, or ''. Of several, the last."""
    found = np.full(len(x), "", object)
    for name, shape in shapes.items():
        found[holds(shape, x, y)] = name
    return found


def crowds(points: np.ndarray, reach_m: float, least: float) -> list[np.ndarray]:
    """The points of each connected patch in which `least` of them lie within reach of a spot."""
    from scipy import ndimage

    size = max(reach_m / 2, float(np.ptp(points, axis=0).max()) / 1000)
    cells = tuple(((points - points.min(axis=0)) // size).astype(int).T)
    counts = np.zeros([axis.max() + 1 for axis in cells])
    np.add.at(counts, cells, 1)
    disc = np.hypot(*np.mgrid[-2:3, -2:3]) <= 2.3
    dense = ndimage.convolve(counts, disc.astype(float), mode="constant") >= least
    crowd = ndimage.label(dense, np.ones((3, 3)))[0][cells]
    return [points[crowd == number] for number in np.unique(crowd[crowd > 0])]
