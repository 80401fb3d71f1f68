"""The floor as a grid: where people are, how fast they go, and where abnormal walks go astray."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import ndimage

from ridelens.analytics.walking.paths import HZ, Bounds, Paths, opens

SQUARES_M = (0.25, 0.5, 1, 2, 5, 10, 20, 50, 100, 1000)
MOST_SQUARES = 70
"""Along the longer side."""
LEAST_PROGRESS = 0.2
"""In m/s, towards where the walk ends. Anyone slower is standing, circling or heading away."""


@dataclass(frozen=True)
class Squares:
    """They are numbered along each row, from the lower left."""

    left: float
    bottom: float
    side_m: float
    columns: int
    rows: int

    @classmethod
    def over(cls, view: Bounds, least_m: float = 0) -> "Squares":
        left, bottom, right, top = view
        fitting = max(max(right - left, top - bottom) / MOST_SQUARES, least_m)
        side = next((side for side in SQUARES_M if side >= fitting), fitting)
        return cls(left, bottom, side, *(math.ceil(m / side) for m in (right - left, top - bottom)))

    @property
    def count(self) -> int:
        return self.columns * self.rows

    @property
    def x(self) -> np.ndarray:
        """The middles of the columns."""
        return self.left + (np.arange(self.columns) + 0.5) * self.side_m

    @property
    def y(self) -> np.ndarray:
        return self.bottom + (np.arange(self.rows) + 0.5) * self.side_m

    def under(self, paths: Paths) -> np.ndarray:
        """The square of each sample, or -1."""
        column = np.floor((paths.x - self.left) / self.side_m)
        row = np.floor((paths.y - self.bottom) / self.side_m)
        inside = (column >= 0) & (column < self.columns) & (row >= 0) & (row < self.rows)
        return np.where(inside, row * self.columns + column, -1).astype(np.int32)

    def table(self, values: np.ndarray, walks: np.ndarray) -> pd.DataFrame:
        """row, column, value, walks: the squares that have a value, and the walks behind it."""
        at = np.flatnonzero((walks > 0) & ~np.isnan(values))
        row, column = np.divmod(at, self.columns)
        return pd.DataFrame({"row": row, "column": column, "value": values[at], "walks": walks[at]})

    def hotspot(self, walks: np.ndarray) -> tuple[float, float, int] | None:
        """x and y of the place where these counts are thickest, and the count there."""
        if not walks.any():
            return None
        at = ndimage.gaussian_filter(walks.reshape(self.rows, -1).astype(float), 1).argmax()
        row, column = divmod(at, self.columns)
        return float(self.x[column]), float(self.y[row]), int(walks[at])


def astray(paths: Paths, grid: Squares) -> dict[str, np.ndarray]:
    """walk, square: where each walk makes no headway. A walk counts once a square, so that one long
    wait does not outshine a corner that puzzles many."""
    to_go = np.hypot(paths.x - paths.each["x1"][paths.walk], paths.y - paths.each["y1"][paths.walk])
    is_lost = np.zeros(len(to_go), bool)
    is_lost[HZ:] = (to_go[:-HZ] - to_go[HZ:] < LEAST_PROGRESS) & (paths.into[HZ:] >= HZ)
    walk, square = _once(paths, grid, grid.under(paths), is_lost)
    return {"walk": walk, "square": square}


def use(paths: Paths, grid: Squares, chosen: np.ndarray) -> np.ndarray:
    """Five rows over the squares, of the chosen walks: their seconds there and how many they are;
    the samples that have a speed, the sum of those speeds, and how many walks they are of."""
    square = grid.under(paths)
    there = chosen[paths.walk] & (square >= 0)
    timed = there & ~np.isnan(paths.speed)
    counted = [
        (square[there], paths.lasting()[there]),
        (_once(paths, grid, square, there)[1], None),
        (square[timed], None),
        (square[timed], paths.speed[timed]),
        (_once(paths, grid, square, timed)[1], None),
    ]
    return np.array([np.bincount(at, weights, grid.count) for at, weights in counted], float)


def _once(
    paths: Paths, grid: Squares, square: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The different pairs of walk and square among these samples."""
    samples = samples & (square >= 0)
    pairs = paths.walk[samples].astype(np.int64) * grid.count + square[samples]
    walk, square = np.divmod(pd.unique(pairs[opens(pairs)]), grid.count)
    return walk.astype(np.int32), square.astype(np.int32)
