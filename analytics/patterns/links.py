"""Steps 1 and 2: the OD pairs that each usage group favours, and how alike two groups are."""

import itertools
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
    total, linked = by_pair.sum(), []
    for start, end in itertools.pairwise(rides.indptr.tolist()):
        observed, pair = rides.data[start:end], rides.indices[start:end]
        observed, pair = observed[observed > 0], pair[observed > 0]
        t = (observed - observed.sum(dtype=float) * by_pair[pair] / total) / np.sqrt(observed)
        linked.append(pair[(np.abs(t) if two_sided else t) >= t_min])
    pairs, starts = np.concatenate(linked), np.cumsum([0, *map(len, linked)])
    return sparse.csr_array((np.ones(len(pairs), np.float32), pairs, starts), shape=rides.shape)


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
