import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Join:
    """A join on small whole numbers, against a column that holds them in order."""

    def __init__(self, ordered: NDArray[np.integer]) -> None:
        self.counts = np.bincount(ordered, minlength=ordered.max(initial=0) + 2).astype(np.int32)
        self.starts = (self.counts.cumsum() - self.counts).astype(np.int32)

    def __call__(self, keys: NDArray[np.integer]) -> tuple[NDArray, NDArray]:
        """The place of each key, and of each of its equals in the column."""
        starts, counts = self.starts.take(keys, mode="clip"), self.counts.take(keys, mode="clip")
        if (counts == 1).all():
            return np.arange(len(keys)), starts
        left = np.repeat(np.arange(len(keys)), counts)
        return left, np.arange(len(left)) + (starts - counts.cumsum() + counts)[left]


def among(ids: pd.Index | pd.Series, others: pd.Index | pd.Series) -> NDArray[np.bool_]:
    """As `ids.isin(others)`, which goes through texts one by one in Python."""
    return pd.Index(others).unique().get_indexer(pd.Index(ids)) >= 0
