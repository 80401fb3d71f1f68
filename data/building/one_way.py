"""Which stop patterns of a station list are run only in the order listed."""

import numpy as np
import pandas as pd

from ridelens.data import geo, runs


def mark(stops: pd.DataFrame, stations: pd.DataFrame) -> pd.DataFrame:
    """The `stops`, with `one_way` also set on each pattern whose line lists the way back.

    A feed's patterns are one-way already. A list that gives one order of stops, or only branches,
    means both directions. `stations` has lat and lon, and is indexed by id.
    """
    stops = stops.reset_index(drop=True)
    ordered = stops[~stops.one_way].dropna(subset="position").sort_values("position")
    ordered = ordered.join(stations[["lat", "lon"]], on="station")
    for _, line in ordered.groupby("line"):
        patterns = [pattern for _, pattern in line.groupby("course")]
        for pattern in patterns:
            if any(_opposes(pattern, other) for other in patterns if other is not pattern):
                stops.loc[pattern.index, "one_way"] = True
    return stops


def _opposes(pattern: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether `other` runs most of the pattern's stretches backwards, at stops the same or near."""
    here, there = (geo.on_sphere(stops.lat, stops.lon) for stops in (pattern, other))
    away = np.nan_to_num(geo.distance_m(here[:, None], there[None]), nan=np.inf)
    away[pattern.station.to_numpy(object)[:, None] == other.station.to_numpy(object)] = -1
    steps = np.diff(away.argmin(axis=1)[away.min(axis=1) <= runs.SAME_NAME_M])
    return bool(2 * (steps < 0).sum() > len(pattern) - 1)
