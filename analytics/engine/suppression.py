"""Which further cells must be withheld, so that no total gives a withheld cell away."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr, norm

NOTHING = 1e-7
"""A weight or a change that is smaller than this is rounding."""
MOST_STEPS = 20_000
ONE_BY_ONE = 20
"""One cell may protect several sums, so once this few are open, cells go one at a time."""


def complete(
    sums: sparse.csr_array,
    is_exact: NDArray[np.bool_],
    amounts: NDArray[np.float64],
    few: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    """The cells to withhold: those with too `few` people, and the next smallest beside them.

    Each row of `sums` weighs some cells, and the reader is taken to know what it comes to. The
    parts of a total have positive weights, and the cells that hold it have negative ones. No sum
    is left with one withheld cell, and no combination of those that are exact fixes one of the few.
    """
    withheld, members, exact = few.copy(), abs(sums).sign(), sums[np.flatnonzero(is_exact)]
    while True:
        added = _next_smallest(sums[np.flatnonzero(members @ withheld == 1)], amounts, withheld)
        if not len(added):
            for cell in np.flatnonzero(few & _is_fixed(exact, withheld)).tolist():
                giving = _giving(exact, withheld, amounts > 0, cell)
                if len(added := _next_smallest(giving, amounts, withheld)):
                    break
        if not len(added):
            return withheld
        withheld[added if len(added) > ONE_BY_ONE else added[amounts[added].argmin()]] = True


def _next_smallest(
    sums: sparse.csr_array, amounts: NDArray[np.float64], withheld: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """Of each sum, the smallest part that is still sent. Failing that, the total itself."""
    cells = sums.tocoo()
    usable = ~withheld[cells.col] & (amounts[cells.col] > 0)
    row, cell, is_total = cells.row[usable], cells.col[usable], cells.data[usable] < 0
    order = np.lexsort((cell, amounts[cell], is_total, row))
    first = np.unique(row[order], return_index=True)[1]
    return np.unique(cell[order][first])


def _is_fixed(sums: sparse.csr_array, withheld: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Take a random change to the withheld cells, less whatever part of it would alter a sum. A
    cell that is then left unchanged has only one possible value."""
    change = np.random.default_rng(0).normal(size=len(withheld))
    altering = _nearest_combination(sums, withheld, change)
    return withheld & (abs(change - altering) < NOTHING)


def _giving(
    sums: sparse.csr_array, withheld: NDArray[np.bool_], is_filled: NDArray[np.bool_], cell: int
) -> sparse.csr_array:
    """The cells from which a fixed cell is worked out, as the parts of one sum. If there are several ways,
    they are those that every way needs, provided that there are any."""
    alone = (np.arange(len(withheld)) == cell).astype(float)
    used = abs(_nearest_combination(sums, withheld, alone)) > NOTHING
    # A combination without any withheld cell turns one way into another.
    mixed = np.random.default_rng(0).normal(size=sums.shape[0]) @ sums
    is_replaceable = abs(mixed - _nearest_combination(sums, withheld, mixed)) > NOTHING
    needed = used & is_filled & ~withheld & ~is_replaceable
    return sparse.csr_array([needed if needed.any() else used], dtype=float)


def _nearest_combination(
    sums: sparse.csr_array, withheld: NDArray[np.bool_], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The weights of all cells in that combination of sums which weighs the withheld cells most
    nearly as asked."""
    unknown = np.flatnonzero(withheld)
    if not sums.nnz:
        return np.zeros(len(withheld))
    own = sums[:, unknown]
    # With sums of equal length, the solver needs far fewer steps.
    scale = 1 / np.maximum(norm(own, axis=1), NOTHING)
    even = (sparse.diags_array(scale) @ own).T
    times = lsqr(even, weights[unknown], atol=1e-14, btol=1e-14, iter_lim=MOST_STEPS)[0]
    return (times * scale) @ sums
