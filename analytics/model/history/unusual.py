"""Days that are unlike those around them: a holiday week, a strike, a storm."""

import numpy as np
import pandas as pd

NEIGHBOURS, FEWEST_ALIKE = 4, 3
LEAST_DEPARTURE = np.log(1.25)
SPREADS = 5
SPREAD_OF_STEP = 1.4826 / np.sqrt(2)
"""From the median step between two like days to the standard deviation of one."""


def judged(days: pd.DataFrame) -> pd.DataFrame:
    """usual (the riders expected) and unusual, for each day. `days` has kind and rides, in order.

    A day is set against the median of the four like days before it, and that of the four after it.
    It must depart from both the same way, so a lasting change makes no day unusual: by a fifth down
    or a quarter up, by five times the usual spread, and by five times what counting alone brings.
    """
    level = np.log(days.rides + 1)
    alike = level.groupby(days.kind)

    def median_before(own: pd.Series) -> pd.Series:
        """The first has only the day that follows it."""
        return own.shift().rolling(NEIGHBOURS, 1).median().fillna(own.shift(-1))

    earlier = alike.transform(median_before)
    later = alike.transform(lambda own: median_before(own[::-1])[::-1])
    nearest = level.clip(np.minimum(earlier, later), np.maximum(earlier, later))
    spread = np.maximum(SPREAD_OF_STEP * alike.diff().abs().median(), np.exp(-nearest / 2))
    limit = np.maximum(SPREADS * spread, LEAST_DEPARTURE)
    is_unusual = ((level - nearest).abs() > limit) & (alike.transform("size") >= FEWEST_ALIKE)
    return pd.DataFrame({"usual": np.exp(nearest) - 1, "unusual": is_unusual})


def find(days: pd.DataFrame) -> pd.Series:
    return judged(days).unusual
