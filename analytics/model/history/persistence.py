"""Days are not independent: neighbours share weather and school holidays."""

import numpy as np
import pandas as pd

from ridelens.analytics.model.counts import gaps

MOST_ALIKE = 0.8


def variance_factor(departures: pd.DataFrame, means_fitted: int) -> np.ndarray:
    """For each column: how many times as much a mean of its days varies as if they were independent.

    `departures` are by date, from so many fitted means. Each day is taken to keep a share r of the
    last one's departure, which gives (1 + r) / (1 - r). Fitting means pulls the measured r down,
    and that is made good.
    """
    ordered = departures.sort_index(kind="stable")
    follows = np.diff(ordered.index.to_numpy("datetime64[D]")).astype(int) == 1
    values = np.nan_to_num(ordered.to_numpy(float))
    if follows.sum() < 4:
        return np.ones(values.shape[1])
    measured = gaps.ratio((values[1:] * values[:-1])[follows].mean(0), (values**2).mean(0), 0)
    alike = np.clip(measured + (means_fitted + 3 * measured) / len(values), 0, MOST_ALIKE)
    return (1 + alike) / (1 - alike)
