"""The difference between two means per day, and whether it is more than days vary anyway."""

import numpy as np
import pandas as pd

MANY_CELLS = 10_000
COLUMNS = ("before", "after", "change", "low", "high", "p", "q")


def nothing(keys: list[str]) -> pd.DataFrame:
    """What `compare` gives where there is no cell, with its keys."""
    types = {**dict.fromkeys(keys, "str"), **dict.fromkeys(COLUMNS, "float64")}
    return pd.DataFrame(columns=list(types)).astype(types)


def marked(compared: pd.DataFrame, false_share: float) -> pd.DataFrame:
    """`real` in place of `q`. Of those that are, about `false_share` may be false."""
    return compared.assign(q=compared.q <= false_share).rename(columns={"q": "real"})


def weights(days: np.ndarray) -> np.ndarray:
    """Of each kind of day, the same on both sides."""
    return days.sum(axis=1, keepdims=True) / days.sum()


def compare(
    total: np.ndarray, squares: np.ndarray, days: np.ndarray, alike: float = 1
) -> pd.DataFrame:
    """For each cell: before, after, change, low and high (its 95% interval), p, q.

    `total` and `squares` are sums of the daily counts by cell, kind of day and side, and `days` counts
    the days by kind and side. Both means weigh the kinds of day alike. The test is Welch's,
    stratified; q is p as Benjamini-Hochberg adjusts it. What days vary by beyond counting lasts from
    one to the next, so it is multiplied by `alike`, and tells that much less.
    """
    weight, mean = weights(days), total / days
    before, after = (weight * mean).sum(axis=1).T
    parts = weight**2 * (squares - total * mean).clip(0) / (days - 1) / days
    counting = weight**2 * mean / days
    # Days that happen to be all the same say nothing of the noise, so counting noise stands in.
    flat = parts.sum(axis=(1, 2)) < 1e-12
    parts[flat] = counting[flat]
    measured = parts.sum(axis=(1, 2))
    variance = measured + (alike - 1) * (measured - counting.sum(axis=(1, 2))).clip(0)
    freedom = measured**2 / (parts**2 / (days - 1)).sum(axis=(1, 2))
    freedom = np.maximum(freedom * measured / variance, np.minimum(freedom, 3))
    return tested(before, after, after - before, np.sqrt(variance), freedom)


def tested(
    before: np.ndarray,
    after: np.ndarray,
    change: np.ndarray,
    error: np.ndarray,
    freedom: np.ndarray,
) -> pd.DataFrame:
    from scipy import special

    p = 2 * special.stdtr(freedom, -np.abs(change) / error)
    if len(p) > MANY_CELLS:
        # Looking the quantile up takes longer than all the rest.
        grid = np.linspace(1 / freedom.max(), 1 / freedom.min(), 2_000)
        margin = np.interp(1 / freedom, grid, special.stdtrit(1 / grid, 0.975)) * error
    else:
        margin = special.stdtrit(freedom, 0.975) * error
    columns = before, after, change, change - margin, change + margin, p, adjusted(p)
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def adjusted(p: np.ndarray) -> np.ndarray:
    from scipy import stats

    return stats.false_discovery_control(p) if len(p) else p
