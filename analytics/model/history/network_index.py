"""How busy the network was each day, whichever of its stations were open or counted."""

import numpy as np

from ridelens.analytics.model.counts import gaps

ROUNDS = 4


def network_index(riders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index of each day and the size of each series, from riders by series and day.

    A day's index, times the sizes of the series that are known on it, is their riders. So a station
    that opens, closes or goes uncounted does not move it. It is NaN where nothing is known.
    """
    known, counted = 1.0 * ~np.isnan(riders), np.nan_to_num(riders)
    index = total = counted.sum(0)
    for _ in range(ROUNDS):
        sizes = gaps.ratio(counted.sum(1), known @ np.nan_to_num(index), 0)
        index = gaps.ratio(total, sizes @ known, np.nan)
    return index, sizes
