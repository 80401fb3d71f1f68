"""Whether a pattern survives another threshold, and another draw of days."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.patterns import links, matrices, polishing, stages
from ridelens.analytics.patterns.polishing import Clique
from ridelens.analytics.patterns.stages import Evidence
from ridelens.analytics.patterns.sweep import THRESHOLDS
from ridelens.data import interest, workers
from ridelens.data.progress import Progress

MATCH = 0.7
"""Two patterns match if the Jaccard index of their groups reaches this."""
RECURS = 0.5
"""A pattern recurs if it is matched in this share of the draws."""


def matched(patterns: sparse.csr_array, others: list[Clique]) -> NDArray[np.bool_]:
    """For each row of a membership matrix, whether one of the `others` matches it."""
    theirs = matrices.membership(others, patterns.shape[1])
    shared = (patterns @ theirs.T).tocoo()
    union = np.diff(patterns.indptr)[shared.row] + np.diff(theirs.indptr)[shared.col] - shared.data
    return np.bincount(shared.row[shared.data / union >= MATCH], minlength=patterns.shape[0]) > 0


def threshold_ranges(
    evidence: Evidence,
    patterns: sparse.csr_array,
    threshold: float,
    polish_threshold: float | None,
    progress: Progress,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The ends of the unbroken run of thresholds, around this one, that match each pattern."""
    ends: list[NDArray[np.float64]] = []
    for onward in (THRESHOLDS[threshold > THRESHOLDS][::-1], THRESHOLDS[threshold < THRESHOLDS]):
        end, alive = np.full(patterns.shape[0], threshold), np.ones(patterns.shape[0], bool)
        for other in onward.tolist():
            progress(
                (len(ends) + 1 - alive.mean()) / 2 if len(alive) else 1, "Trying other thresholds"
            )
            alive &= matched(patterns, stages.patterns(evidence, other, polish_threshold or other))
            if not alive.any():
                break
            end[alive] = other
        ends.append(end)
    return ends[0], ends[1]


def draw_days(day_types: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    """How often each day is drawn, with replacement. Each type keeps its number of days."""
    random = np.random.default_rng(seed)
    like_days = (np.flatnonzero(day_types == kind) for kind in np.unique(day_types))
    drawn = np.concatenate([random.choice(days, len(days)) for days in like_days])
    return np.bincount(drawn, minlength=len(day_types))


@cached
def _redrawn(evidence: Evidence, seed: int) -> links.Likeness:
    if evidence.selection.source.dataset.is_large:
        interest.current().begin_pass()
    rides, daily = evidence.usage().rides, evidence.usage().daily
    if daily and has_days_to_draw(evidence):
        counts = daily.rides @ draw_days(daily.day_types, seed).astype(daily.rides.dtype)
    else:
        counts = np.random.default_rng(seed).poisson(rides.data)
    return links.compare(
        evidence.link(sparse.csr_array((counts, rides.indices, rides.indptr), rides.shape))
    )


@cached
def _redrawn_patterns(
    evidence: Evidence, threshold: float, polish: float, seed: int
) -> list[Clique]:
    likeness = _redrawn(evidence, seed)
    result = polishing.polish(likeness.joined(threshold), threshold=polish)
    return stages.in_groups(result, likeness.groups)


@cached
def has_days_to_draw(evidence: Evidence) -> bool:
    """Otherwise the rides themselves are drawn again."""
    selection = evidence.selection
    if evidence.usage().daily is None:
        return False
    _, days = np.unique(
        selection.source.dataset.calendar.types(selection.dates), return_counts=True
    )
    # If most days have no other of their type, every draw is much the same.
    return 2 * days[days > 1].sum() > days.sum()


def what_is_drawn(evidence: Evidence) -> str:
    return "days" if has_days_to_draw(evidence) else "rides"


def recurrence(
    evidence: Evidence,
    patterns: sparse.csr_array,
    threshold: float,
    polish_threshold: float,
    resamples: int,
    progress: Progress,
) -> NDArray[np.float64]:
    """The share of draws in which each pattern is matched."""
    hits = np.zeros(patterns.shape[0])
    seeds = range(resamples if len(hits) else 0)
    find = partial(_redrawn_patterns, evidence, threshold, polish_threshold)
    for seed, found in enumerate(
        workers.side_by_side(find, seeds, int(evidence.usage().rides.nnz))
    ):
        progress(seed / resamples, "Seeing which patterns recur")
        hits += matched(patterns, found)
    return hits / resamples
