"""Whether a pattern survives another threshold, and another draw of days."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.patterns import links, polishing, stages, usage
from ridelens.analytics.patterns.polishing import Clique
from ridelens.analytics.patterns.stages import Evidence
from ridelens.analytics.patterns.sweep import THRESHOLDS
from ridelens.data.progress import Progress

MOST_RESAMPLED_ROWS = 30_000_000
"""Resampling holds the counts of every day in memory."""

MATCH = 0.7
"""Two patterns match if the Jaccard index of their groups reaches this."""


def matched(patterns: sparse.csr_array, others: list[Clique]) -> NDArray[np.bool_]:
    """For each row of a membership matrix, whether one of the `others` matches it."""
    theirs = stages.membership(others, patterns.shape[1])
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
    daily, rides = usage.count_by_day(evidence.selection), evidence.usage().rides
    counts = daily.rides @ draw_days(daily.day_types, seed)
    return links.compare(
        evidence.link(sparse.csr_array((counts, rides.indices, rides.indptr), rides.shape))
    )


@cached
def _redrawn_patterns(
    evidence: Evidence, seed: int, threshold: float, polish: float
) -> list[Clique]:
    likeness = _redrawn(evidence, seed)
    result = polishing.polish(likeness.jaccard() >= threshold, threshold=polish)
    return stages.in_groups(result, likeness.groups)


def why_not_resampled(evidence: Evidence) -> str:
    """Empty if days can be resampled."""
    source = evidence.selection.source
    if "dates" not in source.has:
        return f"The {source.name} have no dates to resample."
    if evidence.usage().rows > MOST_RESAMPLED_ROWS:
        return "To resample days, narrow the filters to 30 million rides or rows."
    day_types = usage.count_by_day(evidence.selection).day_types
    # If most days have no other of their type, every draw is much the same.
    is_short = np.median(np.bincount(day_types)[day_types]) < 2
    return "There are too few days to resample." if is_short else ""


def recurrence(
    evidence: Evidence,
    patterns: sparse.csr_array,
    threshold: float,
    polish_threshold: float,
    resamples: int,
    progress: Progress,
) -> NDArray[np.float64]:
    """The share of draws in which each pattern is matched. NaN if days cannot be resampled."""
    if why_not_resampled(evidence):
        return np.full(patterns.shape[0], np.nan)
    hits = np.zeros(patterns.shape[0])
    for seed in range(resamples):
        progress(seed / resamples, "Resampling days")
        hits += matched(patterns, _redrawn_patterns(evidence, seed, threshold, polish_threshold))
    return hits / resamples
