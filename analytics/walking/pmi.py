"""The passenger mobility index, how sure it is, and whether it is unusually high."""

import math

import numpy as np
import pandas as pd
from scipy import special

from ridelens.analytics.walking.settings import WalkingSettings

ROUTE = ["origin", "destination"]
Z = 1.959964
LEAST_USUAL = 20
"""Walks that a route must have had before it has a usual level."""
LEAST_ABNORMAL = 3
"""Two people who wait for each other are no alert."""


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


def window_of(end: np.ndarray, settings: WalkingSettings) -> np.ndarray:
    return (end // settings.window_seconds).astype(np.int64)


def usual_windows(settings: WalkingSettings) -> int:
    return math.ceil(settings.usual_minutes * 60 / settings.window_seconds)


def levels(counts: pd.DataFrame, asked: pd.DataFrame, settings: WalkingSettings) -> pd.DataFrame:
    """For each (series, window) asked: the recent windows up to it, against the time before them.

    `counts` has series (a route's number), window, tracks, abnormal. The alert is a one-sided
    Fisher test, so it allows for how little may be known of the usual level too.
    """

    def key(rows: pd.DataFrame) -> np.ndarray:
        return (rows.series.to_numpy(np.int64) << 40) + rows.window.to_numpy(np.int64)

    order = np.argsort(key(counts))
    sums = np.cumsum(counts[["tracks", "abnormal"]].to_numpy(np.int64)[order], axis=0)
    sums = np.vstack([[0, 0], sums])
    now, then, long_ago = (
        sums[np.searchsorted(key(counts)[order], key(asked) - back, "right")]
        for back in np.cumsum([0, settings.recent_windows, usual_windows(settings)])
    )
    (tracks, abnormal), (before, abnormal_before) = (now - then).T, (then - long_ago).T
    known = before >= LEAST_USUAL
    usual = np.where(known, 100 * abnormal_before / before.clip(1), np.nan)
    alert = known & (abnormal >= LEAST_ABNORMAL) & (100 * abnormal > usual * tracks)
    for at in np.flatnonzero(alert):
        chance = fisher(abnormal[at], tracks[at], abnormal_before[at], before[at])
        alert[at] = chance * settings.alert_odds < 1
    return asked.assign(
        recent_tracks=tracks,
        recent_abnormal=abnormal,
        usual_tracks=before,
        usual=usual,
        alert=alert,
    )


def fisher(abnormal: int, tracks: int, abnormal_before: int, before: int) -> float:
    """The chance of so many abnormal walks or more among `tracks`, if nothing had changed."""

    def ways(count: int, chosen: np.ndarray | int) -> np.ndarray:
        return -np.log1p(count) - special.betaln(count - chosen + 1, chosen + 1)

    in_all = abnormal + abnormal_before
    drawn = np.arange(abnormal, min(tracks, in_all) + 1)
    each = ways(tracks, drawn) + ways(before, in_all - drawn) - ways(tracks + before, in_all)
    return float(np.exp(each).sum())
