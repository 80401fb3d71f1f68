"""Points in, a board out, in memory that does not grow with time."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ridelens.analytics.walking import alerts, density, pmi, stops
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.paths import Paths, opens
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.analytics.walking.shapes import Outlines
from ridelens.data.tracks.pauses import REUSE_SECONDS
from ridelens.data.tracks.stored import Points

TRAIL_SECONDS = 3
CHECKS = ("duplicates", "outside", "jumps")
OPEN_SECONDS = REUSE_SECONDS + 300
"""No verdict on a walk that ended longer ago is taken back."""

Route = tuple[str, str]


@dataclass(frozen=True)
class Verdict:
    track: str
    origin: str
    destination: str
    window: int
    end: float
    abnormal: bool
    is_errand: bool
    is_fragment: bool
    checks: tuple[int, ...]


@dataclass
class _Walk:
    last: float
    chunks: list[np.ndarray] = field(default_factory=list)
    """Rows of t, x, y."""
    verdict: Verdict | None = None

    @property
    def rows(self) -> np.ndarray:
        """In the order of time."""
        if len(self.chunks) > 1:
            rows = np.concatenate(self.chunks)
            self.chunks[:] = [rows[np.argsort(rows[:, 0], kind="stable")]]
        return self.chunks[0]


class _RouteCounts:
    def __init__(self, settings: WalkingSettings) -> None:
        self.windows: dict[int, np.ndarray] = {}
        """Walks, abnormal ones, and those of them that are no errands."""
        self.settled = alerts.UsualLevel(settings), -math.inf
        """The level after the windows before this one, which can no longer change."""
        self.closed: tuple[alerts.UsualLevel, float] | None = None
        """The same up to a later window, for as long as no earlier one has changed."""

    def stepped(
        self, known: tuple[alerts.UsualLevel, float], until: float
    ) -> tuple[alerts.UsualLevel, float]:
        level, done = known[0].copy(), known[1]
        for window in sorted(w for w in self.windows if done <= w < until) if done < until else ():
            level.step(window, *self.windows[window][:2].tolist())
        return level, max(done, until)


class Engine:
    """A walk has ended once its person is unseen for longer than a gap, and is judged then.

    Its points are kept for as long as its id could come back. If it does, the verdict is taken
    back and the whole walk is judged anew, so the counts end up as those of the stored tracks.
    """

    def __init__(
        self, judge: Judge, places: Outlines | None = None, fixed: Mapping[str, bool] | None = None
    ) -> None:
        """`fixed` are the verdicts that users gave, by track."""
        self.judge, self.settings, self.fixed = judge, judge.settings, fixed or {}
        self.places = places or Outlines()
        self.now = -math.inf
        self.tally: Counter[str] = Counter()
        """Since the start: walks, abnormal, fragments, and each of `CHECKS`."""
        self.latest: Verdict | None = None
        self._walking: dict[str, _Walk] = {}
        self._ended: dict[str, _Walk] = {}
        self.routes: dict[Route, _RouteCounts] = defaultdict(lambda: _RouteCounts(self.settings))
        self._tidied = -math.inf

    def add(self, track: np.ndarray, rows: np.ndarray) -> None:
        """Take rows of t, x, y with the id of each, in roughly the order of time."""
        if not len(rows):
            return
        numbers, names = pd.factorize(track)
        order = np.lexsort((rows[:, 0], numbers))
        numbers, rows = numbers[order], rows[order]
        reused = np.diff(rows[:, 0], prepend=rows[0, 0]) > REUSE_SECONDS
        starts = np.flatnonzero(opens(numbers) | reused).tolist()
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
            name, chunk = names[numbers[start]], rows[start:stop].copy()
            walk = self._resume(name, chunk[0, 0])
            walk.chunks.append(chunk)
            walk.last = max(walk.last, chunk[-1, 0])
        self.advance(float(rows[:, 0].max()))

    def advance(self, now: float) -> None:
        self.now = max(self.now, now)
        self.end_walks(self.now - self.settings.gap_seconds)
        if self.now - self._tidied >= 60:
            self._tidy()

    def end_walks(self, before: float = math.inf) -> None:
        """Judge those who were last seen before this time."""
        self._end([name for name, walk in self._walking.items() if walk.last < before])

    def restart(self, now: float) -> None:
        """The source's clock has gone back, so it has begun anew, and ids mean other people.
        Routes keep their usual levels, but nothing from before is recent any more."""
        self.end_walks()
        for counts in self.routes.values():
            level, _ = counts.stepped(counts.settled, math.inf)
            level.restart(self._window(now))
            counts.windows, counts.settled, counts.closed = {}, (level, -math.inf), None
        self._ended.clear()
        self.now = self._tidied = now
        self.latest = None

    @property
    def window(self) -> int:
        return self._window(self.now) if math.isfinite(self.now) else 0

    @property
    def points_held(self) -> int:
        walks = [*self._walking.values(), *self._ended.values()]
        return sum(len(chunk) for walk in walks for chunk in walk.chunks)

    def counts(self) -> pd.DataFrame:
        """origin, destination, window, tracks, abnormal, as far back as a usual level reaches."""
        rows = [
            (*route, window, *count[:2])
            for route, own in self.routes.items()
            for window, count in own.windows.items()
        ]
        counts = pd.DataFrame(rows, columns=[*pmi.ROUTE, "window", "tracks", "abnormal"])
        return counts.astype(dict.fromkeys(["window", "tracks", "abnormal"], np.int64))

    def standing(self, route: Route) -> alerts.Standing:
        counts, now = self.routes[route], self.window
        counts.closed = counts.stepped(counts.closed or counts.settled, now)
        return counts.closed[0].copy().step(now, *self.history(route, 1)[0, :2].tolist())

    def history(self, route: Route, windows: int) -> np.ndarray:
        """The three counts of each of the latest windows."""
        found, first = np.zeros((windows, 3), int), self.window - windows + 1
        for window, count in self.routes[route].windows.items():
            if first <= window < first + windows:
                found[window - first] = count
        return found

    def crowding(self) -> pd.DataFrame:
        """zone, people, density, level: the means over the length of a window, up to now."""
        hall, seconds = self.judge.hall, self.settings.window_seconds
        since, people = self.now - seconds, np.zeros(len(hall.zones))
        every = [*self._walking.values(), *self._ended.values()]
        if recent := [walk.rows for walk in every if walk.last > since]:
            # From the last point before, so that a bridged gap counts.
            tails = [rows[max(rows[:, 0].searchsorted(since) - 1, 0) :] for rows in recent]
            paths = self._paths([rows - [since, 0, 0] for rows in tails])
            sums = density.in_zones(paths, hall, seconds, np.zeros(len(tails), int))
            people = (
                np.bincount(sums.zone, sums.seconds * (sums.window == 0), len(people)) / seconds
            )
        crowd = people / list(hall.floor_m2.values())
        found = {"zone": list(hall.zones), "people": people, "density": crowd}
        return pd.DataFrame(found | {"level": density.level(crowd)})

    def trails(self) -> list[np.ndarray]:
        """The last few seconds of everyone who is walking, as rows of t, x, y."""
        walking = self._walking.values()
        return [walk.rows[walk.rows[:, 0] >= walk.last - TRAIL_SECONDS] for walk in walking]

    def _paths(self, walks: list[np.ndarray]) -> Paths:
        number = np.repeat(np.arange(len(walks)), list(map(len, walks)))
        t, x, y = np.concatenate(walks).T
        return self.judge.paths(Points(number, t, x, y, len(walks)))

    def _window(self, time: float) -> int:
        return int(time // self.settings.window_seconds)

    def _resume(self, name: str, time: float) -> _Walk:
        if (walk := self._walking.get(name)) and time - walk.last > REUSE_SECONDS:
            self._end([name])
        elif walk:
            return walk
        walk = self._ended.pop(name, None)
        if walk and walk.verdict and time - walk.last <= REUSE_SECONDS:
            self._count(walk.verdict, -1)
        else:
            walk = _Walk(time)
        self._walking[name] = walk
        return walk

    def _end(self, names: list[str]) -> None:
        if not names:
            return
        walks = [self._walking.pop(name) for name in names]
        paths = self._paths([walk.rows for walk in walks])
        found = self.judge.verdicts(paths)
        errands = stops.errands(stops.find(paths), self.places, len(walks))
        for at, (name, walk) in enumerate(zip(names, walks, strict=True)):
            walk.verdict = Verdict(
                name,
                found["origin"][at],
                found["destination"][at],
                self._window(walk.last),
                walk.last,
                self.fixed.get(name, bool(found["abnormal"][at])),
                bool(errands[at]),
                bool(found["fragment"][at]),
                tuple(int(found[check][at]) for check in CHECKS),
            )
            self._count(walk.verdict, 1)
            self._ended[name] = walk

    def _count(self, verdict: Verdict, sign: int) -> None:
        for check, faults in zip(CHECKS, verdict.checks, strict=True):
            self.tally[check] += sign * faults
        if verdict.is_fragment:
            self.tally["fragments"] += sign
            return
        self.tally["walks"] += sign
        self.tally["abnormal"] += sign * verdict.abnormal
        counts = self.routes[verdict.origin, verdict.destination]
        own = np.array([1, verdict.abnormal, verdict.abnormal and not verdict.is_errand])
        counts.windows[verdict.window] = counts.windows.get(verdict.window, 0) + sign * own
        if not counts.windows[verdict.window][0]:
            del counts.windows[verdict.window]
        if counts.closed and verdict.window < counts.closed[1]:
            counts.closed = None
        if sign > 0 and not (self.latest and self.latest.end > verdict.end):
            self.latest = verdict
        elif self.latest is verdict:
            self.latest = None

    def _tidy(self) -> None:
        self._tidied = self.now
        settled = self._window(self.now - OPEN_SECONDS)
        oldest = min(settled, self.window - alerts.looks_back(self.settings))
        for counts in self.routes.values():
            counts.settled, counts.closed = counts.stepped(counts.settled, settled), None
            counts.windows = {w: count for w, count in counts.windows.items() if w >= oldest}
        expired = self.now - REUSE_SECONDS - 60
        self._ended = {name: walk for name, walk in self._ended.items() if walk.last >= expired}
