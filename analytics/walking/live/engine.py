"""Points in, a board out, in memory that does not grow with time."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ridelens.analytics.walking import pmi
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.paths import opens
from ridelens.data.tracks.pauses import REUSE_SECONDS
from ridelens.data.tracks.stored import Points

TRAIL_SECONDS = 3
CHECKS = ("duplicates", "outside", "jumps")


@dataclass(frozen=True)
class Verdict:
    track: str
    origin: str
    destination: str
    window: int
    end: float
    abnormal: bool
    is_fragment: bool
    checks: tuple[int, ...]


@dataclass
class _Walk:
    last: float
    chunks: list[np.ndarray] = field(default_factory=list)
    """Rows of t, x, y."""
    verdict: Verdict | None = None


class Engine:
    """A walk has ended once its person is unseen for longer than a gap, and is judged then.

    Its points are kept for as long as its id could come back. If it does, the verdict is taken
    back and the whole walk is judged anew, so the counts end up as those of the stored tracks.
    """

    def __init__(self, judge: Judge, fixed: Mapping[str, bool] | None = None) -> None:
        """`fixed` are the verdicts that users gave, by track."""
        self.judge, self.settings, self.fixed = judge, judge.settings, fixed or {}
        self.now = -math.inf
        self.tally: Counter[str] = Counter()
        """Since the start: walks, abnormal, fragments, and each of `CHECKS`."""
        self.latest: Verdict | None = None
        self._walking: dict[str, _Walk] = {}
        self._ended: dict[str, _Walk] = {}
        self._windows: dict[int, dict[tuple[str, str], list[int]]] = {}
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
        The history is moved to lie just before the new time, so routes keep their usual levels."""
        self.end_walks()
        shift = self._window(now) - 1 - self.window
        self._windows = {window + shift: routes for window, routes in self._windows.items()}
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
            (*route, window, *count)
            for window, routes in self._windows.items()
            for route, count in routes.items()
            if count[0]
        ]
        counts = pd.DataFrame(rows, columns=[*pmi.ROUTE, "window", "tracks", "abnormal"])
        return counts.astype(dict.fromkeys(["window", "tracks", "abnormal"], np.int64))

    def trails(self) -> list[np.ndarray]:
        """The last few seconds of everyone who is walking, as rows of t, x, y."""
        found = []
        for walk in self._walking.values():
            walk.chunks[:] = [rows := np.concatenate(walk.chunks)]
            found.append(rows[rows[:, 0] >= walk.last - TRAIL_SECONDS])
        return found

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
        for walk in walks:
            walk.chunks[:] = [np.concatenate(walk.chunks)]
        rows = np.concatenate([walk.chunks[0] for walk in walks])
        number = np.repeat(np.arange(len(walks)), [len(walk.chunks[0]) for walk in walks])
        t, x, y = rows[np.lexsort((rows[:, 0], number))].T
        found = self.judge.verdicts(self.judge.paths(Points(number, t, x, y, len(walks))))
        for at, (name, walk) in enumerate(zip(names, walks, strict=True)):
            walk.verdict = Verdict(
                name,
                found["origin"][at],
                found["destination"][at],
                self._window(walk.last),
                walk.last,
                self.fixed.get(name, bool(found["abnormal"][at])),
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
        routes = self._windows.setdefault(verdict.window, {})
        count = routes.setdefault((verdict.origin, verdict.destination), [0, 0])
        count[0] += sign
        count[1] += sign * verdict.abnormal
        if sign > 0 and not (self.latest and self.latest.end > verdict.end):
            self.latest = verdict
        elif self.latest is verdict:
            self.latest = None

    def _tidy(self) -> None:
        self._tidied = self.now
        oldest = self.window - self.settings.recent_windows - pmi.usual_windows(self.settings)
        self._windows = {w: routes for w, routes in self._windows.items() if w >= oldest}
        expired = self.now - REUSE_SECONDS - 60
        self._ended = {name: walk for name, walk in self._ended.items() if walk.last >= expired}
