"""The passenger mobility index, and how sure it is."""

import numpy as np
import pandas as pd

ROUTE = ["origin", "destination"]
Z = 1.959964


def route_name(origin: object, destination: object) -> str:
    return f"{origin} → {destination}"


def index(abnormal: np.ndarray, tracks: np.ndarray) -> dict[str, np.ndarray]:
    """PMI = 100 * abnormal / tracks, with its 95% Wilson interval. NaN where nobody walked."""
    count = np.where(tracks > 0, tracks, np.nan)
    share, pull = abnormal / count, Z**2 / count
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return {
        "pmi": 100 * abnormal / count,
        "low": 100 * np.clip(middle - reach, 0, share),
        "high": 100 * np.clip(middle + reach, share, 1),
    }


def with_index(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.assign(**index(counts.abnormal.to_numpy(float), counts.tracks.to_numpy(float)))


def by_group(walks: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The keys, tracks, abnormal, pmi, low, high; errands, astray, and the index of those astray
    alone as astray_pmi, astray_low and astray_high."""
    grouped = walks.groupby(keys, observed=True)
    rows = with_index(grouped.abnormal.agg(tracks="size", abnormal="sum"))
    astray = grouped.astray.sum()
    rest = index(astray.to_numpy(float), rows.tracks.to_numpy(float))
    rows = rows.assign(errands=rows.abnormal - astray, astray=astray)
    return rows.assign(**{f"astray_{name}": values for name, values in rest.items()}).reset_index()
