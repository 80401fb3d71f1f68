"""Whether a pattern stands out from what the method finds when pairs are shuffled among the rides."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import kl_div

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.patterns import links, matrices, polishing, stages
from ridelens.analytics.patterns.polishing import Clique
from ridelens.analytics.patterns.stages import Evidence

MOST_SHUFFLES = 10
MOST_DRAWN = 5_000_000
"""Rides or cells in all shuffles together. On data so large, one shuffle is much like the next."""


def shuffled(rides: sparse.csr_array, seed: int) -> sparse.csr_array:
    """Groups by pairs, with each ride given the pair of a random ride. Groups keep their totals."""
    random = np.random.default_rng(seed)
    by_group, by_pair = rides.sum(axis=1), rides.sum(axis=0)
    sizes = np.rint(by_group).astype(np.int64)
    if sizes.sum() > np.prod(rides.shape, dtype=float):
        # Every pair has so many rides that drawing with replacement comes to the same.
        return sparse.csr_array(random.multinomial(sizes, by_pair / by_pair.sum(dtype=float)))
    ends = np.rint(np.cumsum(by_pair) * sizes.sum() / by_pair.sum()).astype(np.int64)
    pairs = np.repeat(np.arange(len(ends), dtype=np.int32), np.diff(ends, prepend=0))
    random.shuffle(pairs)
    starts = np.r_[0, np.cumsum(sizes)]
    for first, end in pairwise(starts):
        pairs[first:end].sort()
    is_new = np.r_[True, pairs[1:] != pairs[:-1], True][: len(pairs) + 1]
    is_new[starts] = True
    cells = np.flatnonzero(is_new)
    return sparse.csr_array(
        (np.diff(cells), pairs[cells[:-1]], np.searchsorted(cells, starts)), rides.shape
    )


def surprise(likeness: links.Likeness, patterns: list[Clique]) -> NDArray[np.float64]:
    """For each pattern, how far the links that its groups share exceed chance.

    With S the links shared by every two of its groups, and E what groups with as many links would
    share at random, it is S ln(S / E) - (S - E), or 0 where S is under E.
    """
    shared = likeness.shared
    degree = shared.diagonal().astype(float)
    overlap = (shared.sum(dtype=float) - degree.sum()) / max(degree.sum() ** 2 - degree @ degree, 1)
    sets = [np.searchsorted(likeness.groups, groups) for groups in patterns]
    members = matrices.membership(sets, len(degree))
    own = members @ degree
    seen = (matrices.sums_within(shared, members) - own) / 2
    expected = overlap * (own**2 - members @ degree**2) / 2
    return np.where(seen > expected, kl_div(seen, expected), 0)


@cached
def _shuffled_likeness(evidence: Evidence, seed: int) -> links.Likeness:
    return links.compare(evidence.link(shuffled(evidence.usage().rides, seed)))


@cached
def best_by_chance(
    evidence: Evidence,
    threshold: float,
    polish_threshold: float,
    most_shuffles: int = MOST_SHUFFLES,
) -> float:
    """The highest `surprise` of any pattern in any shuffle."""
    rides = evidence.usage().rides
    drawn = min(rides.sum(), np.prod(rides.shape, dtype=float))
    best = 0.0
    for seed in range(int(np.clip(MOST_DRAWN // drawn, 1, most_shuffles))):
        likeness = _shuffled_likeness(evidence, seed)
        polished = polishing.polish(likeness.joined(threshold), threshold=polish_threshold)
        found = stages.in_groups(polished, likeness.groups)
        best = max(best, surprise(likeness, found).max(initial=0))
    return best
