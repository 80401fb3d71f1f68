"""Which counted trips are the same departure on different days."""

import numpy as np
import pandas as pd

ALIKE = ["line", "direction", "day_type", "origin"]
NEAR_SECONDS = 300
"""Without ids that recur or scheduled times, a trip leaves within this of its usual time."""
SAME_ID_SECONDS = 1_800
"""An id that recurs means one departure only if it keeps this near to one time of day."""


def numbered(trips: pd.DataFrame) -> pd.Series:
    """A number for each departure. `trips` has ALIKE, day, trip, scheduled and second (of the day).

    Trips are one departure if they are scheduled at the same time, or else have the same id. The rest are
    matched by their times.
    """
    by_id = trips.groupby([*ALIKE[:-1], "trip"], dropna=False)
    spread = by_id.second.transform("max") - by_id.second.transform("min")
    recurs = (by_id.second.transform("size") > 1) & (spread <= SAME_ID_SECONDS)
    # Ids that count up through each day recur too, and then mean another trip whenever one is missing.
    recurs &= recurs.groupby(trips.line).transform("mean") > 0.8
    is_scheduled = trips.scheduled.notna()
    found = pd.Series(-1, trips.index)
    found[recurs] = by_id.ngroup()[recurs]
    found[is_scheduled] = len(trips) + trips[is_scheduled].groupby([*ALIKE, "second"]).ngroup()
    rest = trips[found < 0]
    found[rest.index] = 2 * len(trips) + _by_time(rest.assign(alike=rest.groupby(ALIKE).ngroup()))
    return pd.Series(pd.factorize(found)[0], trips.index)


def _by_time(trips: pd.DataFrame) -> pd.Series:
    """The day with the most trips sets the departures. Each takes, from every other day, the nearest of the
    trips that are nearest to it. Those that are left over start again."""
    left = (
        trips[["alike", "day", "second"]]
        .assign(row=np.arange(len(trips)))
        .sort_values("second", kind="stable")
    )
    found = np.arange(len(trips))
    while len(left):
        days = (
            left.groupby(["alike", "day"], as_index=False).size().sort_values("size", kind="stable")
        )
        setting = left.merge(days.drop_duplicates("alike", keep="last")[["alike", "day"]])
        others = left[~left.row.isin(setting.row)]
        usual = setting[["alike", "second"]].assign(usual=setting.second, first=setting.row)
        near = pd.merge_asof(
            others, usual, on="second", by="alike", direction="nearest", tolerance=NEAR_SECONDS
        )
        near = near.assign(away=(near.second - near.usual).abs()).dropna(subset="first")
        taken = near.sort_values("away", kind="stable").drop_duplicates(["first", "day"])
        found[taken.row] = taken["first"]
        left = others[~others.row.isin(taken.row)]
    return pd.Series(found, trips.index)
