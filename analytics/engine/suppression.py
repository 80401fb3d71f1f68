"""Which further cells must be withheld, so that no total gives a withheld cell away."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

FIXED = 1e-7
"""A cell that can move by less than this, with every sum kept, follows from the sums."""


def complete(
    sums: sparse.csr_array, amounts: NDArray[np.float64], few: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The cells to withhold: those with too `few` people, and the next smallest beside them.

    Each row of `sums` weighs some cells, and the reader is taken to know what it comes to. The
    parts of a total have positive weights, and the cells that hold it have negative ones.
    """
    withheld = few.copy()
    members = abs(sums).sign()
    while True:
        inside = members @ withheld
        open_sums = np.flatnonzero(inside == 1)
        added = _next_smallest(sums[open_sums], amounts, withheld)
        if not len(added):
            # Several totals together can fix a cell that none of them fixes alone.
            open_sums = np.flatnonzero(members @ (few & _is_fixed(sums, withheld)))
            added = _next_smallest(sums[open_sums], amounts, withheld)
        if not len(added):
            return withheld
        # One cell may close several sums, so the few that are left open go one at a time.
        withheld[added if len(added) > 20 else added[amounts[added].argmin()]] = True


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
    from scipy.sparse.linalg import lsqr

    fixed = np.zeros(len(withheld), bool)
    if sums.nnz and withheld.any():
        weights = sums[:, np.flatnonzero(withheld)].T
        change = np.random.default_rng(0).normal(size=weights.shape[0])
        altering = weights @ lsqr(weights, change, atol=1e-14, btol=1e-14, iter_lim=2_000)[0]
        fixed[withheld] = abs(change - altering) < FIXED
    return fixed
