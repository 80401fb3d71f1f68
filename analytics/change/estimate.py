"""The difference between two means per day, and whether it is more than days vary anyway."""

import numpy as np
import pandas as pd


def nothing(keys: list[str]) -> pd.DataFrame:
    """What `compare` gives where there is no cell."""
    numbers = dict.fromkeys(("before", "after", "change", "low", "high", "p", "q"), "float64")
    types = {**dict.fromkeys(keys, "str"), **numbers}
    return pd.DataFrame(columns=list(types)).astype(types)


def marked(compared: pd.DataFrame, false_share: float) -> pd.DataFrame:
    """`real` in place of `q`. Of those that are, about `false_share` may be false."""
    return compared.assign(q=compared.q <= false_share).rename(columns={"q": "real"})


def compare(sums: pd.DataFrame, days: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """For each cell: before, after, change, low and high (its 95% interval), p, q.

    `sums` has the keys, side ('before' or 'after'), kind (of day), total and squares (of the daily
    counts). `days` counts the days of each kind (rows) on each side (columns); a day on which a
    cell has no rides is a zero. Both means weigh the kinds of day alike. The test is Welch's,
    stratified; q is p as Benjamini-Hochberg adjusts it.
    """
    from scipy import stats

    cell = sums.groupby(keys, sort=True, dropna=False).ngroup().to_numpy()
    cells = sums[keys].groupby(cell).first()
    at = cell, days.index.get_indexer(sums.kind), days.columns.get_indexer(sums.side)
    total, squares = np.zeros((2, len(cells), *days.shape))
    total[at], squares[at] = sums.total, sums.squares

    count = days.to_numpy(float)
    weight = count.sum(axis=1, keepdims=True) / count.sum()
    mean = total / count
    before, after = (weight * mean).sum(axis=1).T
    parts = weight**2 * (squares - total * mean).clip(0) / (count - 1) / count
    # Days that happen to be all the same say nothing of the noise, so counting noise stands in.
    flat = parts.sum(axis=(1, 2)) < 1e-12
    parts[flat] = weight**2 * mean[flat] / count
    variance = parts.sum(axis=(1, 2))
    freedom = variance**2 / (parts**2 / (count - 1)).sum(axis=(1, 2))

    change, error = after - before, np.sqrt(variance)
    p = 2 * stats.t.sf(np.abs(change) / error, freedom)
    margin = stats.t.ppf(0.975, freedom) * error
    found = cells.assign(
        before=before,
        after=after,
        change=change,
        low=change - margin,
        high=change + margin,
        p=p,
        q=stats.false_discovery_control(p) if len(p) else p,
    )
    return found.reset_index(drop=True)
