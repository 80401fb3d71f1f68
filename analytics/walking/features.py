"""The paper's seven features of a walk."""

import numpy as np

from ridelens.analytics.walking.paths import HZ, Paths, change, greatest, opens

FEATURES = {
    "f1": ("Cells visited", "cells"),
    "f2": ("Most visits to a cell", "visits"),
    "f3": ("Spread of speed", "m/s"),
    "f4": ("Spread of heading", "degrees"),
    "f5": ("Range of jerk", "m/s³"),
    "f6": ("Mean time in a cell", "s"),
    "f7": ("Longest time in a cell", "s"),
}
LEAST_RESULTANT = 1e-3
"""A walk that ends where it began would have an endless spread of heading."""


def motion(paths: Paths) -> dict[str, np.ndarray]:
    """F3, the SD of speed; F4, the circular SD of heading, sqrt(-2 ln R), in which a step weighs
    as much as it is long; F5, the range of the second derivative of speed. Also the length in
    metres, and the mean of the unsmoothed speed.

    F3 and F5 take speeds and differences over a whole second. From sample to sample, jerk would be
    the sensor's noise: three times as high at 5 Hz as at 2.
    """
    moved, timed, length = paths.into > 0, paths.into >= HZ, paths.total(paths.step)
    speed = sum((_earlier(paths.step, back) for back in range(1, HZ)), paths.step) * timed
    samples = paths.total(timed).clip(1)
    spread = (
        paths.total((speed - (paths.total(speed) / samples)[paths.walk]) ** 2 * timed) / samples
    )

    net = np.hypot(*(paths.total(change(axis) * moved) for axis in (paths.x, paths.y)))
    resultant = np.divide(net, length, out=np.ones(paths.walks), where=length > 1e-6)

    has_jerk = paths.into >= 3 * HZ
    jerk = (speed - 2 * _earlier(speed, HZ) + _earlier(speed, 2 * HZ))[has_jerk]
    walk = paths.walk[has_jerk]
    known = ~np.isnan(paths.speed)
    return {
        "f3": np.sqrt(spread),
        "f4": np.degrees(np.sqrt(2 * np.log(1 / resultant.clip(LEAST_RESULTANT, 1)))),
        "f5": greatest(walk, jerk, paths.walks) + greatest(walk, -jerk, paths.walks),
        "length_m": length,
        "speed": paths.total(np.where(known, paths.speed, 0)) / paths.total(known).clip(1),
    }


def _earlier(values: np.ndarray, samples: int) -> np.ndarray:
    return np.concatenate([np.zeros(samples), values])[: len(values)]


def occupation(paths: Paths, cell_m: float) -> dict[str, np.ndarray]:
    """F1, cells visited; F2, most visits to one cell; F6 and F7, mean and longest visit in seconds.

    Coming back to a cell is a new visit only after being in a cell that does not touch it.
    Anything less is flicker across its border, and adds to the visit before.
    """
    column, row = (np.floor(a / cell_m + 1e-7).astype(np.int64) for a in (paths.x, paths.y))
    starts = np.flatnonzero(opens(paths.walk, column, row))
    seconds = np.diff(starts, append=len(column)) / HZ
    walk, column, row = paths.walk[starts], column[starts], row[starts]

    order = np.lexsort((row, column, walk))
    new_cell = opens(walk[order], column[order], row[order])
    returns = np.flatnonzero(~new_cell)
    returns = returns[np.argsort(order[returns - 1])]
    left, back = order[returns - 1], order[returns]
    new_visit = new_cell.copy()
    spans = np.column_stack([left, back]).ravel()
    for axis in (column, row):
        for extreme in (np.maximum, np.minimum):
            new_visit[returns] |= np.abs(extreme.reduceat(axis, spans)[::2] - axis[left]) > 1

    walk, walks = walk[order], paths.walks
    visits = np.bincount((np.cumsum(new_cell) - 1)[new_visit])
    lasting = np.bincount(np.cumsum(new_visit) - 1, seconds[order])
    return {
        "f1": np.bincount(walk[new_cell], minlength=walks),
        "f2": greatest(walk[new_cell], visits, walks).astype(int),
        "f6": np.bincount(walk[new_visit], lasting, walks)
        / np.bincount(walk[new_visit], minlength=walks).clip(1),
        "f7": greatest(walk[new_visit], lasting, walks),
    }
