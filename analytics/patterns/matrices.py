"""Matrices over all groups. On a metro most groups are alike in something, and the matrix is dense.
Among the thousands of groups of a bus network few are, and it is sparse."""

import itertools
from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix: TypeAlias = NDArray | sparse.csr_array

FEWEST_SPARSE = 300
MOST_STEPS_PER_CELL = 0.25


def pays_to_be_sparse(degrees: NDArray[np.integer], rows: int) -> bool:
    """For the product of a matrix with its transpose, given the filled cells of each column."""
    steps = np.square(degrees, dtype=float).sum()
    return rows >= FEWEST_SPARSE and steps <= MOST_STEPS_PER_CELL * rows**2


def dense(matrix: Matrix) -> NDArray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def filled(matrix: Matrix) -> NDArray[np.intp]:
    """The number of filled cells in each row."""
    if isinstance(matrix, np.ndarray):
        return np.count_nonzero(matrix, axis=1)
    return np.diff(matrix.indptr)


def in_best_form(joined: Matrix) -> Matrix:
    """Equal symmetric matrices get the same form."""
    if pays_to_be_sparse(filled(joined), joined.shape[0]):
        return sparse.csr_array(joined).sorted_indices()
    return dense(joined)


def row_keys(joined: Matrix) -> list[bytes]:
    """Equal for equal rows of booleans."""
    if isinstance(joined, np.ndarray):
        return [row.tobytes() for row in np.packbits(joined, axis=1)]
    columns = joined.sorted_indices().indices.astype(np.int32).tobytes()
    bounds = (4 * joined.indptr.astype(np.int64)).tolist()
    return [columns[a:b] for a, b in itertools.pairwise(bounds)]


def edges(joined: Matrix) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The two ends of each edge, the lower first."""
    upper = np.triu(joined, 1) if isinstance(joined, np.ndarray) else sparse.triu(joined, 1)
    first, second = upper.nonzero()
    return first, second


def sums_within(matrix: Matrix, members: sparse.csr_array) -> NDArray[np.float64]:
    """For each set of a `membership`, the sum over its rows and the same columns."""
    if isinstance(matrix, np.ndarray):
        sets = (members.indices[a:b] for a, b in itertools.pairwise(members.indptr))
        return np.array([matrix[np.ix_(own, own)].sum(dtype=float) for own in sets])
    return ((members @ matrix) * members).sum(axis=1, dtype=float)


def membership(sets: Sequence[Collection[int]], size: int) -> sparse.csr_array:
    """Sets by members, with a 1 for each member."""
    members = np.fromiter(itertools.chain.from_iterable(sets), np.intp)
    starts = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array((np.ones(len(members), np.int64), members, starts), (len(sets), size))
