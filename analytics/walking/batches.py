"""Stored walks, a few million samples at a time, so that a day of them fits in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.walking.paths import HZ, Cleaning, Paths, opens, prepare
from ridelens.data import progress, workers
from ridelens.data.tracks.stored import Tracks

T = TypeVar("T")

SAMPLES = 3_000_000
MOST_KEPT = 2
"""The paths of more batches would push all else out of the cache."""


@dataclass(frozen=True)
class WalkBatch:
    """The walks from `first` up to `stop`. Its paths number them from 0."""

    tracks: Tracks
    cleaning: Cleaning
    first: int
    stop: int
    is_kept: bool
    _held: list[Paths] = field(default_factory=list, compare=False)

    @property
    def rows(self) -> slice:
        return slice(self.first, self.stop)

    @property
    def paths(self) -> Paths:
        if not self._held:
            self._held.append(cached(_paths)(self) if self.is_kept else _paths(self))
        return self._held[0]

    def run(self, step: Callable[..., T], *arguments: Any) -> T:
        """As `Paths.run`, but cached. So a slider computes only the step that reads it."""
        return _run(self, step, arguments)


def _paths(batch: WalkBatch) -> Paths:
    return prepare(batch.tracks.points(range(batch.first, batch.stop)), batch.cleaning)


@cached
def _run(batch: WalkBatch, step: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Over many batches it is a pass, which waits for its turn and is not made ahead for a slider."""

    def work() -> Any:
        return step(batch.paths, *arguments)

    return work() if batch.is_kept else workers.run(work)


def batches(tracks: Tracks, cleaning: Cleaning, doing: str) -> Iterator[WalkBatch]:
    edges = _edges(tracks, SAMPLES)
    count = len(edges) - 1
    for number in range(count):
        progress.report(number / count, doing)
        yield WalkBatch(tracks, cleaning, edges[number], edges[number + 1], count <= MOST_KEPT)


@cached
def _edges(tracks: Tracks, samples: int) -> list[int]:
    walks = tracks.walks
    sizes = np.maximum(walks.points, (walks.end - walks.start) * HZ).to_numpy()
    return [*np.flatnonzero(opens(np.cumsum(sizes) // samples)).tolist(), len(walks)]


def joined(parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The columns of each batch, end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def renumbered(batch: WalkBatch, columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """With the column `walk` as all batches together number the walks."""
    return columns | {"walk": columns["walk"] + batch.first}
