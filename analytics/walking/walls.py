"""What walls mean for walking: the shortest way round them, and the floor that they leave."""

from typing import Any

import numpy as np
import shapely
from scipy.sparse import csgraph

from ridelens.analytics.walking.shapes import PREPARED, holds

CLEARANCE_M = 0.05
"""How near a way passes a corner."""
STRAY_M = 0.3
"""How far into an obstacle a sensor may place someone who stands beside it."""
SOLID_SHARE = 0.1
"""An outline is an obstacle if people are seen in it under this share as densely as in the zone."""


class Walls:
    """A visibility graph on the corners that a taut string could bend round."""

    def __init__(self, lines: list[bytes]) -> None:
        self.lines = shapely.union_all(shapely.from_wkb(lines))
        shapely.prepare(self.lines)
        thick = shapely.buffer(self.lines, CLEARANCE_M, cap_style="square", join_style="mitre")
        thick = shapely.orient_polygons(shapely.simplify(thick, CLEARANCE_M / 2))
        corners = []
        for ring in shapely.get_rings(shapely.get_parts(thick)):
            points = shapely.get_coordinates(ring)[:-1]
            before, after = points - np.roll(points, 1, 0), np.roll(points, -1, 0) - points
            corners.append(points[before[:, 0] * after[:, 1] > before[:, 1] * after[:, 0]])
        self.corners = np.concatenate(corners)
        sight = np.array([self._in_sight(corner) for corner in self.corners])
        self.between = csgraph.shortest_path(sight, directed=False)

    def shortest(self, start: np.ndarray, end: np.ndarray) -> float:
        """In metres. Where walls leave no way, the plan is wrong there, and the line is taken."""
        straight = float(np.hypot(*(end - start)))
        with PREPARED:
            if not self.lines.intersects(shapely.linestrings([start, end])):
                return straight
            way = (self._in_sight(start)[:, None] + self.between + self._in_sight(end)).min()
        return float(way) if np.isfinite(way) else straight

    def floor_m2(self, zone: Any, points: np.ndarray) -> float:
        """The zone's area without what walls close off. `points` has rows of x, y where people
        were seen. They tell a kiosk from the outline of the hall itself."""
        x, y = points[holds(zone, *points.T)].T
        floor = zone
        for outline in shapely.get_parts(shapely.polygonize(shapely.get_parts(self.lines))):
            within = holds(outline.buffer(-STRAY_M), x, y).sum()
            if within * zone.area < SOLID_SHARE * len(x) * outline.intersection(zone).area:
                floor = floor.difference(outline)
        return floor.area or zone.area

    def _in_sight(self, point: np.ndarray) -> np.ndarray:
        """The distance to each corner; infinite if a wall is in between."""
        ends = np.stack([np.broadcast_to(point, self.corners.shape), self.corners], axis=1)
        blocked = shapely.intersects(self.lines, shapely.linestrings(ends))
        return np.where(blocked, np.inf, np.hypot(*(self.corners - point).T))
