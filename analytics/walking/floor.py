"""The floor as a grid: where people are, how fast they go, and where abnormal walks go astray."""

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


@dataclass(frozen=True, eq=False)
class Floor:
    """Each pass of a walk over a square, as a row."""

    square_m: float
    x: np.ndarray
    y: np.ndarray
    """The middles of the columns and of the rows."""
    walk: np.ndarray
    square: np.ndarray
    seconds: np.ndarray
    timed: np.ndarray
    """Samples that have a speed."""
    speeds: np.ndarray
    """Their sum."""
    astray: np.ndarray

    def _total(self, values: np.ndarray, walks: np.ndarray) -> np.ndarray:
        sums = np.bincount(self.square, values * walks[self.walk], len(self.x) * len(self.y))
        return sums.reshape(len(self.y), len(self.x))

    def presence(self, walks: np.ndarray) -> np.ndarray:
        """Minutes that the chosen walks spent on each square."""
        return self._total(self.seconds, walks) / 60

    def speed(self, walks: np.ndarray) -> np.ndarray:
        """Mean speed; NaN on a square that saw under two seconds of walking."""
        timed = self._total(self.timed, walks)
        return self._total(self.speeds, walks) / np.where(timed >= 2 * HZ, timed, np.nan)

    def trouble(self, walks: np.ndarray) -> np.ndarray:
        """How many of the chosen walks made no headway on each square. A walk counts once a
        square, so that one long wait does not outshine a corner that puzzles many."""
        return self._walks_on(self.astray & walks[self.walk])

    def visitors(self, walks: np.ndarray) -> np.ndarray:
        """How many of the chosen walks pass over each square."""
        return self._walks_on(walks[self.walk])

    def timed_visitors(self, walks: np.ndarray) -> np.ndarray:
        """How many of them have a speed there."""
        return self._walks_on((self.timed > 0) & walks[self.walk])

    def _walks_on(self, passes: np.ndarray) -> np.ndarray:
        squares = len(self.x) * len(self.y)
        pairs = np.unique(self.walk[passes].astype(np.int64) * squares + self.square[passes])
        return np.bincount(pairs % squares, minlength=squares).reshape(len(self.y), len(self.x))

    def hotspot(self, walks: np.ndarray) -> tuple[float, float] | None:
        trouble = self.trouble(walks).astype(float)
        if not trouble.any():
            return None
        row, column = np.unravel_index(ndimage.gaussian_filter(trouble, 1).argmax(), trouble.shape)
        return float(self.x[column]), float(self.y[row])


def squares(values: np.ndarray, walks: np.ndarray) -> pd.DataFrame:
    """row, column, value, walks: the squares of a grid that have a value, and the walks behind it."""
    row, column = np.nonzero((walks > 0) & ~np.isnan(values))
    found = {"value": values[row, column], "walks": walks[row, column]}
    return pd.DataFrame({"row": row, "column": column, **found})


def lay_grid(paths: Paths, view: Bounds) -> Floor:
    left, bottom, right, top = view
    longer = max(right - left, top - bottom)
    size = next((s for s in SQUARES_M if longer / s <= MOST_SQUARES), longer / MOST_SQUARES)
    xs, ys = (
        np.arange(low + size / 2, high + size, size) for low, high in ((left, right), (bottom, top))
    )
    column, row = ((axis - low) // size for axis, low in ((paths.x, left), (paths.y, bottom)))
    inside = (column >= 0) & (column < len(xs)) & (row >= 0) & (row < len(ys))
    square = np.where(inside, row * len(xs) + column, -1).astype(np.int32)

    to_go = np.hypot(paths.x - paths.each["x1"][paths.walk], paths.y - paths.each["y1"][paths.walk])
    astray = np.zeros(len(to_go), bool)
    astray[HZ:] = (to_go[:-HZ] - to_go[HZ:] < LEAST_PROGRESS) & (paths.into[HZ:] >= HZ)
    timed = ~np.isnan(paths.speed)

    starts = np.flatnonzero(opens(paths.walk, square))
    seconds, samples, speeds, lost = (
        np.add.reduceat(values.astype(float), starts)[inside[starts]]
        for values in (inside / HZ, timed, np.where(timed, paths.speed, 0), astray)
    )
    starts = starts[inside[starts]]
    return Floor(
        size, xs, ys, paths.walk[starts], square[starts], seconds, samples, speeds, lost > 0
    )
