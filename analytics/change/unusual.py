"""Days that are unlike those around them: a holiday week, a strike, a storm."""

import numpy as np
import pandas as pd

AROUND = "57D"
"""A day, and four weeks on each side of it."""
FEWEST_ALIKE = 3
LEAST_DEPARTURE = np.log(1.15)
SPREADS = 4
NORMAL_MAD = 1.4826


def find(days: pd.DataFrame) -> pd.Series:
    """Whether each day is unusual. `days` has day, kind and rides, in order of date.

    A day is set against the median of its kind in the four weeks before and after it. It is unusual
    if it departs from that by 15% or more, by four times as much as days usually do, and by four
    times what counting alone would bring. A lasting change moves the median with it.
    """
    usual = pd.Series(np.nan, days.index)
    for _, alike in days.groupby("kind"):
        around = alike.rolling(AROUND, FEWEST_ALIKE, center=True, on="day")
        usual[alike.index] = around.rides.median()
    departure = np.log((days.rides + 1) / (usual + 1)).abs()
    spread = NORMAL_MAD * departure.median()
    limit = np.maximum(SPREADS * np.maximum(spread, 1 / np.sqrt(usual + 1)), LEAST_DEPARTURE)
    return departure > limit
