"""Who crosses a gate's line, when, and which way."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from ridelens.analytics.walking.paths import HZ, Paths, opens
from ridelens.analytics.walking.shapes import Outlines

CLEAR_M = 0.5
"""Crossings with no step this far from the line between them are one person standing on it."""


def ways(gate: Any) -> dict[int, str]:
    """What the two directions are called on the plan, by their sign."""
    along, across = shapely.get_coordinates(gate)[-1] - shapely.get_coordinates(gate)[0]
    names = ("up", "down") if abs(along) >= abs(across) else ("left", "right")
    first = 1 if (along if abs(along) >= abs(across) else across) > 0 else -1
    return {first: names[0], -first: names[1]}


def find(paths: Paths, gates: Outlines) -> dict[str, np.ndarray]:
    """gate, direction, walk, time: each walk's first crossing of each gate in each direction."""
    found = [pd.DataFrame({"gate": [], "direction": [], "walk": np.empty(0, int), "time": []})]
    for name, gate in gates.own.items():
        at, sign, back = _crossings(paths, gate)
        rows = pd.DataFrame({"gate": name, "direction": sign, "walk": paths.walk[at]})
        rows = rows.assign(
            direction=rows.direction.map(ways(gate)), time=paths.times(at) - back / HZ
        )
        found.append(rows.drop_duplicates(["walk", "direction"]))
    return {str(name): column.to_numpy() for name, column in pd.concat(found).items()}


def _crossings(paths: Paths, gate: Any) -> tuple[np.ndarray, ...]:
    """The sample after each; 1 if it leads to the line's left or -1 if to its right; and the share of
    the step that lies beyond the line."""
    corners = shapely.get_coordinates(gate)
    each = [_over(paths, *corners[side : side + 2]) for side in range(len(corners) - 1)]
    order = np.argsort(np.concatenate([at for at, *_ in each]), kind="stable")
    at, sign, back = (np.concatenate(part)[order] for part in zip(*each, strict=True))
    is_new = opens(paths.piece[at])
    for again in np.flatnonzero(~is_new):
        between = slice(at[again - 1], at[again])
        away = shapely.distance(gate, shapely.points(paths.x[between], paths.y[between]))
        is_new[again] = (away >= CLEAR_M).any()
    starts = np.flatnonzero(is_new)
    net = np.sign(np.add.reduceat(sign, starts))
    return at[starts][net != 0], net[net != 0], back[starts][net != 0]


def _over(paths: Paths, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, ...]:
    """The steps over one straight side."""
    (x, y), (along, across) = start, end - start
    side = along * (paths.y - y) - across * (paths.x - x)
    at = np.flatnonzero(((side[1:] > 0) != (side[:-1] > 0)) & (paths.into[1:] > 0)) + 1
    back = side[at] / (side[at] - side[at - 1])
    u, v = (axis[at] - back * (axis[at] - axis[at - 1]) for axis in (paths.x, paths.y))
    share = ((u - x) * along + (v - y) * across) / (along**2 + across**2)
    within = (share >= 0) & (share <= 1)
    return at[within], np.where(side[at[within]] > 0, 1, -1), back[within]
