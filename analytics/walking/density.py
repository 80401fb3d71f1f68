"""People per square metre, and Fruin's level of service for walkways."""

import numpy as np
import pandas as pd

from ridelens.analytics.walking import shapes, timing
from ridelens.analytics.walking.floor import Squares
from ridelens.analytics.walking.hall import Hall
from ridelens.analytics.walking.paths import Paths, opens

LEVELS = tuple("ABCDEF")
LEAST_M2 = (3.25, 2.32, 1.39, 0.93, 0.46)
"""The floor that each person has at the levels A to E."""
FEELS = {
    "A": "people walk as they like",
    "B": "people now and then give way",
    "C": "passing others is restricted",
    "D": "most people are slowed down",
    "E": "people shuffle",
    "F": "people touch and barely move",
}
SUMS = ["seconds", "timed", "speeds", "walks"]


def level(density: np.ndarray | float) -> np.ndarray:
    """From people per m²."""
    return np.array(LEVELS)[np.searchsorted(1 / np.array(LEAST_M2), density)]


def in_zones(paths: Paths, hall: Hall, seconds: int, recording: np.ndarray) -> pd.DataFrame:
    """zone (its place in `hall.zones`), recording, window, and the `SUMS`: person-seconds, samples
    that have a speed, the sum of those speeds, and different walks. `recording` numbers each walk's."""
    inside = [np.flatnonzero(shapes.holds(z, paths.x, paths.y)) for z in hall.zones.values()]
    zone = np.repeat(np.arange(len(inside)), list(map(len, inside)))
    at = np.concatenate([np.empty(0, int), *inside])
    return _sums(paths, at, zone, seconds, recording).rename(columns={"where": "zone"})


def on_squares(paths: Paths, grid: Squares, seconds: int, recording: np.ndarray) -> pd.DataFrame:
    """The same by square."""
    square = grid.under(paths)
    at = np.flatnonzero(square >= 0)
    return _sums(paths, at, square[at], seconds, recording).rename(columns={"where": "square"})


def _sums(
    paths: Paths, at: np.ndarray, where: np.ndarray, seconds: int, recording: np.ndarray
) -> pd.DataFrame:
    walk, window, speed = (
        paths.walk[at],
        timing.window_at(paths.times(at), seconds),
        paths.speed[at],
    )
    starts, timed = np.flatnonzero(opens(where, walk, window)), ~np.isnan(speed)
    values = paths.lasting()[at], timed, np.where(timed, speed, 0)
    passes = pd.DataFrame({
        "where": where[starts], "recording": recording[walk[starts]], "window": window[starts],
        "walk": walk[starts],
        **{n: np.add.reduceat(v, starts, dtype=float) for n, v in zip(SUMS, values, strict=False)},
    })  # fmt: skip
    passes["walks"] = ~passes.duplicated(["where", "recording", "window", "walk"])
    return passes.groupby(["where", "recording", "window"], as_index=False)[SUMS].sum()
