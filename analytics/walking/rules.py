"""What the four rules measure: stays, turns back, loops and detours."""

import itertools

import numpy as np
import shapely
from scipy import ndimage

from ridelens.analytics.walking.paths import HZ, Paths, change, greatest, opens

LEG_TOLERANCE_M = 0.5
LEAST_BACK_M = 2 * LEG_TOLERANCE_M
LOOP_TOLERANCE_M = 0.05


def longest_stay(paths: Paths, seconds: float, radius_m: float) -> np.ndarray:
    """Seconds for each walk, 0 if it has no stay."""
    first, last = stays(paths, seconds, radius_m)
    return greatest(paths.walk[first], (last - first) / HZ, paths.walks)


def stays(paths: Paths, seconds: float, radius_m: float) -> tuple[np.ndarray, np.ndarray]:
    """The first and last sample of each. A stay begins at a sample if all those of the next
    `seconds` lie within `radius_m` of it; beginnings that follow each other are one stay."""
    span, x, y, limit = round(seconds * HZ), paths.x, paths.y, radius_m**2
    near = (x[span:] - x[:-span]) ** 2 + (y[span:] - y[:-span]) ** 2 <= limit
    at = np.flatnonzero(near & (paths.into[span:] >= span))
    if not len(at):
        return at, at

    # The box round a window settles most; only the rest is checked sample by sample.
    window = {"size": span + 1, "origin": -((span + 1) // 2)}
    across, along = (
        np.maximum(
            ndimage.maximum_filter1d(axis, **window)[at] - axis[at],
            axis[at] - ndimage.minimum_filter1d(axis, **window)[at],
        )
        ** 2
        for axis in (x, y)
    )
    sure = across + along <= limit
    unsure = at[~sure & (np.maximum(across, along) <= limit)]
    for ahead in range(1, span):
        later = unsure + ahead
        unsure = unsure[(x[later] - x[unsure]) ** 2 + (y[later] - y[unsure]) ** 2 <= limit]

    at = np.sort(np.concatenate([at[sure], unsure]))
    starts = np.flatnonzero(opens(at - np.arange(len(at))))
    return at[starts], at[starts] + np.diff(starts, append=len(at)) - 1 + span


def outlines(paths: Paths) -> tuple[np.ndarray, np.ndarray]:
    """Each piece that moves as a line, with its walk. A point's z is the number of its sample."""
    moves = np.bincount(paths.piece, paths.step) > 0
    if not len(kept := np.flatnonzero(moves[paths.piece])):
        return np.empty(0, object), paths.walk[kept]
    points = np.column_stack([paths.x[kept], paths.y[kept], kept])
    lines = shapely.linestrings(points, indices=(np.cumsum(moves) - 1)[paths.piece[kept]])
    return lines, paths.walk[paths.into == 0][moves]


def legs(paths: Paths) -> dict[str, np.ndarray]:
    """Each path as straight legs: walk, piece, dx, dy. Also each walk's largest loop in square
    metres, which needs the same lines.

    Douglas-Peucker cannot see someone go back and forth along a leg, so legs are split there too.
    """
    lines, walk = outlines(paths)
    simple = _simplified(lines, LEG_TOLERANCE_M)
    at = shapely.get_coordinates(simple, include_z=True)[:, 2].astype(np.intp)
    spare = change(np.cumsum(paths.step)[at]) - np.hypot(change(paths.x[at]), change(paths.y[at]))
    doubtful = np.flatnonzero((spare > LEAST_BACK_M) & (paths.into[at] > 0))
    hidden = [turn for leg in doubtful for turn in _reversals(paths, at[leg - 1], at[leg])]
    at = np.union1d(at, np.array(hidden, np.intp))
    is_leg = paths.into[at] > 0

    fine = _simplified(lines, LOOP_TOLERANCE_M)
    crossed = np.flatnonzero(~shapely.is_simple(fine) | shapely.is_closed(fine))
    areas = np.array([largest_loop(shapely.get_coordinates(each)) for each in fine[crossed]])
    return {
        "walk": paths.walk[at[is_leg]],
        "piece": paths.piece[at[is_leg]],
        "dx": change(paths.x[at])[is_leg],
        "dy": change(paths.y[at])[is_leg],
        "loop_m2": greatest(walk[crossed], areas, paths.walks),
    }


def _reversals(paths: Paths, first: int, last: int) -> list[int]:
    """The two ends of the longest retreat along a leg, and so on within the three parts."""
    found, spans = [], [(first, last)]
    while spans:
        first, last = spans.pop()
        x, y = (axis[first : last + 1] - axis[first] for axis in (paths.x, paths.y))
        ahead = (x * x[-1] + y * y[-1]) / max(np.hypot(x[-1], y[-1]), 1e-9)
        back = int((np.maximum.accumulate(ahead) - ahead).argmax())
        turn = int(ahead[: back + 1].argmax())
        if ahead[turn] - ahead[back] >= LEAST_BACK_M:
            found += [first + turn, first + back]
            spans += itertools.pairwise([first, *found[-2:], last])
    return found


def turns_back(found: dict[str, np.ndarray], leg_m: float, degrees: float) -> np.ndarray:
    """For each walk, the turns of at least `degrees` between its legs of at least `leg_m`."""
    long = np.hypot(found["dx"], found["dy"]) >= leg_m
    heading = np.degrees(np.arctan2(found["dy"][long], found["dx"][long]))
    sharp = np.abs((change(heading) + 180) % 360 - 180) >= degrees
    turned = sharp & ~opens(found["piece"][long])
    return np.bincount(found["walk"][long][turned], minlength=len(found["loop_m2"]))


def largest_loop(corners: np.ndarray) -> float:
    """The largest shoelace area between two segments of a line that meet each other."""
    points = (corners - corners[0]) @ [1, 1j]
    segments = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    first, second = shapely.STRtree(segments).query(segments)
    first, second = first[second > first + 1], second[second > first + 1]
    along, apart = np.diff(points), points[second] - points[first]
    with np.errstate(divide="ignore", invalid="ignore"):
        slant = _cross(along[first], along[second])
        share, other = _cross(apart, along[second]) / slant, _cross(apart, along[first]) / slant
    meet = (np.abs(share - 0.5) <= 0.5 + 1e-9) & (np.abs(other - 0.5) <= 0.5 + 1e-9)
    first, second = first[meet], second[meet]
    crossing = points[first] + share[meet] * along[first]
    swept = np.append(0, np.cumsum(_cross(points[:-1], points[1:])))
    closing = _cross(crossing, points[first + 1]) + _cross(points[second], crossing)
    return float(np.abs(swept[second] - swept[first + 1] + closing).max(initial=0) / 2)


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a.real * b.imag - a.imag * b.real


def _simplified(lines: np.ndarray, tolerance: float) -> np.ndarray:
    return shapely.simplify(lines, tolerance, preserve_topology=False)
