"""Steps 1 and 2: the OD pairs that each usage group favours, and how alike two groups are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.patterns import matrices
from ridelens.analytics.patterns.matrices import Matrix
from ridelens.data.errors import CannotAnswer

MOST_GROUPS = 12_000
"""Every two linked groups are compared, so memory grows with the square of their number."""
ROWS_AT_ONCE = 500


def link(rides: sparse.csr_array, *, t_min: float, two_sided: bool) -> sparse.csr_array:
    """The group-by-pair matrix with a 1 where t = (O - E) / sqrt(O) reaches `t_min`.

    O is the rides of the group on the pair, and E = group total x pair total / all rides.
    """
    by_pair = rides.sum(axis=0, dtype=float)
    # t is below sqrt(O), which rules most cells of a large network out at once.
    cell = np.flatnonzero(rides.data > (0 if two_sided else 0.999 * max(t_min, 0) ** 2))
    starts = np.searchsorted(cell, rides.indptr)
    observed, pair = rides.data[cell], rides.indices[cell]
    by_group = np.repeat(rides.sum(axis=1, dtype=float), np.diff(starts))
    t = (observed - by_group * by_pair[pair] / by_pair.sum()) / np.sqrt(observed)
    linked = np.flatnonzero((np.abs(t) if two_sided else t) >= t_min)
    return sparse.csr_array(
        (np.ones(len(linked), np.float32), pair[linked], np.searchsorted(linked, starts)),
        shape=rides.shape,
    )


@dataclass(frozen=True)
class Likeness:
    """How many linked pairs every two groups share, for the groups that have any link."""

    groups: NDArray[np.intp]
    shared: Matrix

    def jaccard(self, rows: NDArray[np.intp] | slice) -> NDArray[np.float64]:
        """Of these groups, by their places in `groups`, with every group."""
        sizes = self.shared.diagonal()
        return jaccard(matrices.dense(self.shared[rows]), sizes[rows, None], sizes)

    def joined(self, threshold: float) -> Matrix:
        return reaches(self.shared, threshold)


def compare(links: sparse.csr_array) -> Likeness:
    groups = np.flatnonzero(np.diff(links.indptr))
    if len(groups) > MOST_GROUPS:
        raise CannotAnswer(
            f"There are {len(groups):,} groups of day, hour and fare type to compare, and the "
            f"limit is {MOST_GROUPS:,}. Choose fewer fare types in the filters."
        )
    by_pair = links[groups].tocsc()
    degrees = np.diff(by_pair.indptr)
    kind = np.min_scalar_type(int(np.diff(links.indptr).max(initial=0)))
    if matrices.pays_to_be_sparse(degrees, len(groups)):
        every = by_pair.astype(kind)
        return Likeness(groups, (every @ every.T).tocsr())
    # A pair linked to many groups is quicker in a dense product, the others in a sparse one.
    popular = degrees > len(groups) / 20
    few = by_pair[:, ~popular].astype(kind)
    shared = (few @ few.T).toarray()
    many = np.flatnonzero(popular)
    for start in range(0, len(many), 4096):
        block = by_pair[:, many[start : start + 4096]].toarray()
        for rows in in_blocks(len(groups)):
            shared[rows] += (block[rows] @ block.T).astype(kind)
    return Likeness(groups, shared)


def in_blocks(count: int) -> list[slice]:
    """Rows a few at a time, so that no step needs a second matrix over all groups."""
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, count, ROWS_AT_ONCE)]


def jaccard(shared: NDArray, size: NDArray, other_size: NDArray) -> NDArray[np.float64]:
    """shared / union.

    Comparing this with a threshold is exact: division rounds 2/5 to the same double as 0.4, and
    unequal ratios of such small counts lie far more than a rounding apart.
    """
    union = np.add(size, other_size, dtype=np.float64)
    union -= shared
    return np.divide(shared, union, out=union)


def reaches(shared: Matrix, threshold: float) -> Matrix:
    """Whether the Jaccard index of every two sets reaches the threshold. The diagonal of `shared` has
    their sizes."""
    sizes = shared.diagonal()
    if isinstance(shared, sparse.csr_array):
        own = np.repeat(sizes, matrices.filled(shared))
        kept = np.flatnonzero(jaccard(shared.data, own, sizes[shared.indices]) >= threshold)
        starts = np.searchsorted(kept, shared.indptr)
        return sparse.csr_array(
            (np.ones(len(kept), bool), shared.indices[kept], starts), shared.shape
        )
    found = np.zeros(shared.shape, bool)
    # Two sets must share that part of each, which rules most out before any division.
    least = np.ceil(threshold * sizes.astype(float) - 1e-6).astype(shared.dtype)
    for rows in in_blocks(len(shared)):
        block = shared[rows]
        possible = (block >= least[rows, None]) & (block >= least)
        if np.count_nonzero(possible) > block.size / 5:
            found[rows] = jaccard(block, sizes[rows, None], sizes) >= threshold
        else:
            a, b = np.divmod(np.flatnonzero(possible), len(shared))
            found[rows][a, b] = jaccard(block[a, b], sizes[rows][a], sizes[b]) >= threshold
    return found
