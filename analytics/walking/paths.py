"""From what a sensor recorded to even, smooth paths, so that features measure the person.

Each number depends on its own walk alone, to the last bit, so a walk gets the same verdict
whichever others it is computed with.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import shapely

from ridelens.data.tracks.stored import Points

HZ = 5
SMOOTH_SAMPLES = 2
"""On either side of the middle one."""
LONGEST_BEAT = 2
JUMP_M = 1.0
"""A shorter step is noise, however fast a fast sensor makes it look."""

Bounds = tuple[float, float, float, float]
T = TypeVar("T")


@dataclass(frozen=True)
class Cleaning:
    hall: Bounds
    """Points beyond these are the sensor's errors."""
    gap_seconds: float
    bridge_m: float
    jump_speed: float


@dataclass(frozen=True, eq=False)
class Paths:
    """Samples at `HZ`. A walk is cut into pieces at jumps, and at gaps that were not bridged."""

    walks: int
    walk: np.ndarray
    piece: np.ndarray
    x: np.ndarray
    y: np.ndarray
    step: np.ndarray
    """Metres from the sample before; 0 for the first of a piece."""
    into: np.ndarray
    """How many samples of its piece lie before each."""
    speed: np.ndarray
    """Unsmoothed, from the sample before to the one after; NaN at the ends of a piece."""
    began: np.ndarray
    ended: np.ndarray
    """The times of each piece's first and last points."""
    beat: np.ndarray
    """The seconds between the sensor's points in each piece; 0 if it has only one."""
    each: dict[str, np.ndarray]
    """For each walk: start, end, x0, y0, x1, y1 (its first and last points as recorded), and the
    counts duplicates, outside, jumps, bridged, gaps, with the metres `unseen` in the gaps."""

    def run(self, step: Callable[..., T], *arguments: Any) -> T:
        return step(self, *arguments)

    def times(self, samples: np.ndarray) -> np.ndarray:
        return self.began[self.piece[samples]] + self.into[samples] / HZ

    def lasting(self) -> np.ndarray:
        """The seconds that each sample stands for: up to the next, or to the end of its piece. People
        come and go between two points of a sensor, so each end of a piece gets half a beat more."""
        seconds, last = np.full(len(self.x), 1 / HZ), np.flatnonzero(np.roll(self.into, -1) == 0)
        seconds[last] = (self.ended - self.times(last)).clip(0) + self.beat / 2
        seconds[self.into == 0] += self.beat / 2
        return seconds

    def of(self, walk: int) -> slice:
        return slice(*np.searchsorted(self.walk, [walk, walk + 1]))

    def stillest(self, seconds: float) -> int:
        """The sample that begins the span of this length with the least movement."""
        span, gone = round(seconds * HZ), np.cumsum(self.step)
        return int(np.where(self.into[span:] >= span, gone[span:] - gone[:-span], np.inf).argmin())

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.walk, values, self.walks).astype(float)


def greatest(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    """The largest value of each group, or 0 if it has none. `group` is sorted."""
    found = np.zeros(groups)
    starts = np.flatnonzero(opens(group))
    found[group[starts]] = np.maximum.reduceat(values, starts)
    return found


def opens(*keys: np.ndarray) -> np.ndarray:
    """Whether each row differs from the one before in any of the keys."""
    new = np.zeros(len(keys[0]), bool)
    new[:1] = True
    for key in keys:
        new[1:] |= key[1:] != key[:-1]
    return new


def change(values: np.ndarray) -> np.ndarray:
    """Each value less the one before; 0 for the first."""
    found = np.zeros(len(values))
    np.subtract(values[1:], values[:-1], out=found[1:])
    return found


def prepare(points: Points, cleaning: Cleaning) -> Paths:
    """Drop what cannot be a person's position, bridge gaps, resample and smooth."""

    def count(where: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(points.walk[where], weights, points.walks)

    fresh = opens(points.walk, points.t)
    each = {"duplicates": count(~fresh)}
    points = points.where(fresh)
    first = np.flatnonzero(opens(points.walk))
    last = np.append(first, len(points.t))[1:] - 1
    for end, rows in (("0", first), ("1", last)):
        each |= {f"x{end}": points.x[rows], f"y{end}": points.y[rows]}
    each |= {"start": points.t[first], "end": points.t[last]}

    left, bottom, right, top = cleaning.hall
    inside = (points.x >= left) & (points.x <= right) & (points.y >= bottom) & (points.y <= top)
    each["outside"] = count(~inside)
    points = points.where(inside)

    spikes = _spikes(points, cleaning.jump_speed)
    each["jumps"] = count(spikes)
    points = points.where(~spikes)

    new, seconds, metres = _steps(points)
    jumps = ~new & _too_fast(metres, seconds, cleaning.jump_speed)
    gaps = ~new & ~jumps & (seconds > cleaning.gap_seconds)
    lost = gaps & (metres > cleaning.bridge_m)
    each["jumps"] += count(jumps)
    each |= {
        "bridged": count(gaps & ~lost),
        "gaps": count(lost),
        "unseen": count(lost, metres[lost]),
    }
    return _resample(points, new | jumps | lost, each)


def _steps(points: Points) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    metres = np.sqrt(change(points.x) ** 2 + change(points.y) ** 2)
    return opens(points.walk), change(points.t).round(5), metres


def _too_fast(metres: np.ndarray, seconds: np.ndarray, speed: float) -> np.ndarray:
    return (metres > JUMP_M) & (metres > speed * seconds)


def _spikes(points: Points, jump_speed: float) -> np.ndarray:
    """Single points that are jumped to and from, while their neighbours fit each other."""
    new, seconds, metres = _steps(points)
    jump = ~new & _too_fast(metres, seconds, jump_speed)
    at = np.flatnonzero(jump[:-1] & jump[1:])
    across = np.hypot(points.x[at + 1] - points.x[at - 1], points.y[at + 1] - points.y[at - 1])
    spikes = np.zeros(len(jump), bool)
    spikes[at] = ~_too_fast(across, seconds[at] + seconds[at + 1], jump_speed)
    return spikes


def _resample(points: Points, cuts: np.ndarray, each: dict[str, np.ndarray]) -> Paths:
    piece_of_point = np.cumsum(cuts, dtype=np.int32) - 1
    ticks = ((points.t - points.t[cuts][piece_of_point]) * HZ).round(4)
    # A point supplies the samples after the point before it, up to its own time.
    supplied = np.where(cuts, 1, change(np.floor(ticks))).astype(np.intp)
    point = np.repeat(np.arange(len(ticks)), supplied)
    piece = piece_of_point[point]
    sizes = np.bincount(piece)
    into = (np.arange(len(piece)) - np.repeat(np.cumsum(sizes) - sizes, sizes)).astype(np.int32)
    room = np.minimum(into, np.repeat(sizes - 1, sizes) - into)
    back = (ticks[point] - into) / np.where(cuts, 1, change(ticks).clip(1e-9))[point]
    x, y = (axis[point] - back * change(axis)[point] for axis in (points.x, points.y))

    speed = np.full(len(x), np.nan, np.float32)
    speed[1:-1] = np.sqrt((x[2:] - x[:-2]) ** 2 + (y[2:] - y[:-2]) ** 2) * HZ / 2
    speed[room == 0] = np.nan
    x, y = _smooth(x, room), _smooth(y, room)
    step = np.sqrt(change(x) ** 2 + change(y) ** 2) * (into > 0)
    first, last = np.flatnonzero(cuts), np.flatnonzero(np.roll(cuts, -1))
    began, ended = points.t[first], points.t[last]
    # The shorter of the outermost steps, since one may be a bridged gap.
    inward = (
        points.t[np.minimum(first + 1, last)] - began,
        ended - points.t[np.maximum(last - 1, first)],
    )
    beat = np.minimum(*inward).clip(max=LONGEST_BEAT)
    walk = points.walk[point]
    return Paths(points.walks, walk, piece, x, y, step, into, speed, began, ended, beat, each)


def _smooth(values: np.ndarray, room: np.ndarray) -> np.ndarray:
    """A centred mean, whose window shrinks evenly at the ends of a piece."""
    total = values.copy()
    for reach in range(1, SMOOTH_SAMPLES + 1):
        inner = slice(reach, -reach)
        total[inner] += (values[: -2 * reach] + values[2 * reach :]) * (room[inner] >= reach)
    return total / (2 * np.minimum(room, SMOOTH_SAMPLES) + 1)


def lines_of(paths: Paths, walks: Iterable[int], tolerance: float = 0.1) -> list[np.ndarray]:
    """Each piece of these walks, with no more corners than a screen shows."""
    lines = []
    for rows in map(paths.of, walks):
        places = np.column_stack([paths.x[rows], paths.y[rows]])
        pieces = np.split(places, np.flatnonzero(paths.into[rows] == 0)[1:])
        lines += [shapely.linestrings(piece) for piece in pieces if len(piece) > 1]
    simple = shapely.simplify(lines, tolerance, preserve_topology=False) if lines else []
    return list(map(shapely.get_coordinates, simple))


def some(walks: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spread over them all, and the same each time."""
    return walks.iloc[:: -(-len(walks) // most) or 1]
