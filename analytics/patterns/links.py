"""Steps 1 and 2: the OD pairs that each usage group favours, and how alike two groups are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ridelens.data.errors import CannotAnswer

MOST_GROUPS = 6_000
"""Every two linked groups are compared, so memory grows with the square of their number."""


def link(rides: sparse.csr_array, *, t_min: float, two_sided: bool) -> sparse.csr_array:
    """The group-by-pair matrix with a 1 where t = (O - E) / sqrt(O) reaches `t_min`.

    O is the rides of the group on the pair, and E = group total x pair total / all rides.
    """
    by_pair = np.bincount(rides.indices, rides.data, rides.shape[1])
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
    shared: NDArray[np.unsignedinteger]

    def jaccard(self) -> NDArray[np.float64]:
        return jaccard(self.shared, self.shared.diagonal())


def compare(links: sparse.csr_array) -> Likeness:
    groups = np.flatnonzero(np.diff(links.indptr))
    if len(groups) > MOST_GROUPS:
        raise CannotAnswer(
            f"There are {len(groups):,} groups of day, hour and fare type to compare, and the "
            f"limit is {MOST_GROUPS:,}. Choose fewer fare types in the filters."
        )
    by_pair = links[groups].tocsc()
    # A pair linked to many groups is quicker in a dense product, the others in a sparse one.
    popular = np.diff(by_pair.indptr) > len(groups) / 20
    few = by_pair[:, ~popular]
    shared = (few @ few.T).toarray()
    many = np.flatnonzero(popular)
    for start in range(0, len(many), 4096):
        block = by_pair[:, many[start : start + 4096]].toarray()
        shared += block @ block.T
    return Likeness(groups, shared.astype(np.min_scalar_type(int(shared.max(initial=0)))))


def jaccard(shared: NDArray, sizes: NDArray) -> NDArray[np.float64]:
    """shared / union, for every two sets.

    Comparing this with a threshold is exact: division rounds 2/5 to the same double as 0.4, and
    unequal ratios of such small counts lie far more than a rounding apart.
    """
    union = np.add.outer(sizes, sizes, dtype=np.float64)
    union -= shared
    return np.divide(shared, union, out=union)
