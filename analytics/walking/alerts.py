"""Whether a route's PMI is clearly above its own usual level."""

import copy
import math
from collections import deque
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ridelens.analytics.walking.settings import WalkingSettings

LEAST_USUAL = 20
"""Walks that a route must have had before it has a usual level."""
LEAST_ABNORMAL = 3
"""Two people who wait for each other are no alert."""


class Standing(NamedTuple):
    recent_tracks: int
    recent_abnormal: int
    usual_tracks: int
    usual: float
    alert: bool


class UsualLevel:
    """One route's recent windows, against the time before them.

    A *spell* begins when a one-sided Fisher test finds the recent windows too high, and lasts until
    they are nearer to the usual level than to the spell's own. Its windows never join the usual
    level, which does not age meanwhile. So no spell, however long, silences its own alert.
    """

    def __init__(self, settings: WalkingSettings) -> None:
        self.settings = settings
        self._recent: deque[tuple[int, int, int]] = deque()
        self._usual: deque[tuple[int, int, int]] = deque()
        """Of window, tracks, abnormal. Here the windows are numbered less those of spells."""
        self._before = self._abnormal_before = 0
        self._spell: tuple[int, int] | None = None
        self._window = self._paused = 0
        self._spell_until = -math.inf

    def copy(self) -> "UsualLevel":
        other = copy.copy(self)
        other._recent, other._usual = self._recent.copy(), self._usual.copy()
        return other

    def step(self, window: int, tracks: int = 0, abnormal: int = 0) -> Standing:
        """Go on to a later window, in which so many walks ended."""
        self._age(window)
        self._recent.append((window, tracks, abnormal))
        _, now, flagged = map(sum, zip(*self._recent, strict=True))
        is_known = self._before >= LEAST_USUAL
        usual = self._abnormal_before / self._before if is_known else math.nan
        if self._spell:
            walks, odd = self._spell = self._spell[0] + tracks, self._spell[1] + abnormal
            if (
                now
                and flagged / now <= (usual + odd / walks) / 2
                and not self._is_rare(flagged, now)
            ):
                self._spell = None
        elif is_known and self._is_rare(flagged, now):
            self._spell = now, flagged
        if self._spell:
            self._spell_until = window
        alert = bool(self._spell) and flagged >= LEAST_ABNORMAL
        return Standing(now, flagged, self._before, 100 * usual, alert)

    def restart(self, window: int) -> None:
        """The clock has been set back to this window. Only the usual level is carried over."""
        self._age(self._window + self.settings.recent_windows)
        self._paused += window - self._window
        self._window, self._spell, self._spell_until = window, None, -math.inf

    def _age(self, window: int) -> None:
        while self._recent and self._recent[0][0] <= window - self.settings.recent_windows:
            old, tracks, abnormal = self._recent.popleft()
            if old > self._spell_until:
                self._usual.append((old - self._paused, tracks, abnormal))
                self._before += tracks
                self._abnormal_before += abnormal
        self._paused += window - self._window if self._spell else 0
        self._window = window
        oldest = window - self._paused - looks_back(self.settings)
        while self._usual and self._usual[0][0] <= oldest:
            _, tracks, abnormal = self._usual.popleft()
            self._before -= tracks
            self._abnormal_before -= abnormal

    def _is_rare(self, abnormal: int, tracks: int) -> bool:
        if abnormal < LEAST_ABNORMAL or abnormal * self._before <= self._abnormal_before * tracks:
            return False
        chance = fisher(abnormal, tracks, self._abnormal_before, self._before)
        return chance * self.settings.alert_odds < 1


def looks_back(settings: WalkingSettings) -> int:
    """The recent windows and the usual ones together."""
    return settings.recent_windows + math.ceil(
        settings.usual_minutes * 60 / settings.window_seconds
    )


def levels(counts: pd.DataFrame, settings: WalkingSettings) -> pd.DataFrame:
    """`counts` has series (a route's number), window, tracks and abnormal, in the order of windows.
    Adds the columns of `Standing`."""
    routes = {series: UsualLevel(settings) for series in counts.series.unique()}
    rows = counts[["series", "window", "tracks", "abnormal"]].to_numpy(np.int64).tolist()
    found = [routes[series].step(*counted) for series, *counted in rows]
    standing = pd.DataFrame(found, counts.index, list(Standing._fields))
    return counts.join(standing.astype(Standing.__annotations__))


@lru_cache(100_000)
def fisher(abnormal: int, tracks: int, abnormal_before: int, before: int) -> float:
    """The chance of so many abnormal walks or more among `tracks`, if nothing had changed."""

    def ways(count: int, chosen: np.ndarray | int) -> np.ndarray:
        return -np.log1p(count) - special.betaln(count - chosen + 1, chosen + 1)

    in_all = abnormal + abnormal_before
    drawn = np.arange(abnormal, min(tracks, in_all) + 1)
    each = ways(tracks, drawn) + ways(before, in_all - drawn) - ways(tracks + before, in_all)
    return float(np.exp(each).sum())
