"""The sweep over thresholds, and the choice of one."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.patterns import matrices
from ridelens.analytics.patterns.links import Likeness, jaccard
from ridelens.analytics.patterns.matrices import Matrix
from ridelens.analytics.patterns.polishing import Clique

THRESHOLDS = np.arange(1, 101) / 100


def sweep(likeness: Likeness, shares: NDArray[np.float64]) -> pd.DataFrame:
    """For each threshold, the unpolished graph without its isolated groups.

    Columns: threshold, groups, edges, clustering (the mean local coefficient, 0 for degree 1),
    density, and share (the sum of `shares` over the groups).
    """
    count, sizes = len(likeness.groups), likeness.shared.diagonal()
    first, second = matrices.edges(likeness.joined(THRESHOLDS[0]))
    index = jaccard(matrices.dense(likeness.shared[first, second]), sizes[first], sizes[second])
    level = np.searchsorted(THRESHOLDS, index, "right").astype(np.uint8) - 1
    order = np.argsort(level, kind="stable")
    bounds = np.searchsorted(level[order], np.arange(len(THRESHOLDS) + 1))

    joined: Matrix = sparse.csr_array((count, count), dtype=np.float32)
    if not matrices.pays_to_be_sparse(np.bincount(np.r_[first, second]), count):
        joined = matrices.dense(joined)
    degree, triangles = np.zeros(count), np.zeros(count)
    rows = []
    for at in reversed(range(len(THRESHOLDS))):
        new = order[bounds[at] : bounds[at + 1]]
        a, b = np.r_[first[new], second[new]], np.r_[second[new], first[new]]
        degree += np.bincount(a, minlength=count)
        if isinstance(joined, np.ndarray) and len(a) > count * count / 50:
            joined[a, b] = 1
            triangles = np.einsum("ij,ij->i", joined @ joined.T, joined, dtype=np.float64) / 2
        elif len(a):
            triangles += _new_triangles(joined, a, b)
            joined = _with_edges(joined, a, b)
        groups, edges = np.count_nonzero(degree), int(degree.sum()) // 2
        local = triangles / np.maximum(degree * (degree - 1) / 2, 1)
        clustering = round(local.sum() / groups, 12) if groups else np.nan
        density = edges / (groups * (groups - 1) / 2) if groups else np.nan
        rows.append((THRESHOLDS[at], groups, edges, clustering, density, shares[degree > 0].sum()))
    columns = ["threshold", "groups", "edges", "clustering", "density", "share"]
    return pd.DataFrame(rows[::-1], columns=columns)


def _with_edges(joined: Matrix, a: NDArray, b: NDArray) -> Matrix:
    if isinstance(joined, sparse.csr_array):
        return joined + sparse.csr_array((np.ones(len(a), np.float32), (a, b)), joined.shape)
    joined[a, b] = 1
    return joined


def _new_triangles(old: Matrix, a: NDArray, b: NDArray) -> NDArray[np.float64]:
    """The triangles that each node gains from the edges a-b (each given in both directions).

    With O the old matrix and N the new edges, this is the diagonal of ((O + N)^3 - O^3) / 2.
    """
    touched, row = np.unique(a, return_inverse=True)
    count = old.shape[0]
    new = sparse.csr_array((np.ones(len(a), np.float32), (row, b)), shape=(len(touched), count))
    new_old = new @ old
    one_new, two_new = new_old * old[touched], new_old[row, b]
    gained = one_new.sum(axis=0, dtype=np.float64) + 2 * np.bincount(b, two_new, count)
    gained += np.bincount(a, two_new, count)
    three_new = (new[:, touched] @ new).multiply(new).sum(axis=1)
    gained[touched] += 2 * one_new.sum(axis=1, dtype=np.float64) + three_new
    return gained / 2


def by_papers_rule(swept: pd.DataFrame) -> pd.DataFrame:
    """Thresholds that give any edge: highest clustering first, then lowest density."""
    return swept.dropna().sort_values(
        ["clustering", "density", "threshold"], ascending=[False, True, True]
    )


def choose(
    swept: pd.DataFrame,
    shares: NDArray[np.float64],
    patterns_at: Callable[[float], Sequence[Clique]],
) -> float:
    """The paper's rule, among thresholds whose patterns cover half of the rides with none holding
    over a third of their groups; if there is no such threshold, the nearest miss."""

    def miss(threshold: float) -> float:
        patterns = patterns_at(threshold)
        if not patterns:
            return 2
        groups = list({group for pattern in patterns for group in pattern})
        largest = max(map(len, patterns)) / len(groups)
        return round(max(0.5 - shares[groups].sum(), 0) + max(largest - 1 / 3, 0), 12)

    ranked = by_papers_rule(swept)
    # An isolated group stays isolated, so a threshold misses by at least this much, unpolished.
    at_least = (0.5 - ranked.share).clip(lower=0).round(12).to_numpy()
    best = (np.inf, 0, float(THRESHOLDS[0]))
    for rank in np.argsort(at_least, kind="stable"):
        if (at_least[rank], rank) < best[:2]:
            threshold = float(ranked.threshold.iloc[rank])
            best = min(best, (miss(threshold), int(rank), threshold))
    return best[2]
