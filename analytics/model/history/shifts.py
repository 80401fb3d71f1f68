"""Lasting shifts: the days from which riders stayed at another level, beyond the season."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.model.history.almanac import YEAR, Almanac

SPAN, FEWEST = 28, 10
"""The days that are compared on each side, and the fewest of them that must be known."""
APART = 35
"""Two shifts lie at least so many days apart."""
YEARS = 3
DWARFED = 5
SUDDEN = 0.55
"""The share of a shift that shows between the `FEWEST` days on each side. Of steady growth it is a third."""


@dataclass(frozen=True)
class Shift:
    at: int
    """The position of its first day."""
    size: float
    """The logarithm of the level after, over that before."""


def levels(riders: np.ndarray, calendar: Almanac) -> pd.Series:
    """The logarithm of each ordinary day's riders, less what is usual for its weekday."""
    logs = pd.Series(np.where(calendar.is_ordinary, np.log(riders + 1), np.nan))
    around = logs.rolling(SPAN + 1, FEWEST, center=True).mean()
    return logs - (logs - around).groupby(calendar.weekdays).transform("median")


def find(riders: np.ndarray, calendar: Almanac, least: float) -> list[Shift]:
    """In order of date. The median of the four weeks from a shift on differs from that of the four
    before by `least`, and does so too once the same weeks of other years are allowed for. Most of
    that comes at once, which tells it from steady growth."""
    level = levels(riders, calendar)
    before = level.rolling(SPAN, FEWEST).median().shift(1)
    after = level[::-1].rolling(SPAN, FEWEST).median()[::-1]
    step = after - before
    others = [step.shift(YEAR * back) for back in range(-YEARS, YEARS + 1) if back]
    # What the season can bring is near the most that other years saw, in the same direction.
    seen = pd.concat([*others, 0 * step], axis=1).mul(np.sign(step), axis=0)
    seasonal = seen.quantile(0.75, axis=1).clip(lower=0)
    size = (step.abs() - seasonal).fillna(0).to_numpy(copy=True)
    found, known = [], level.dropna()
    while size.max() > least:
        near = int(size.argmax())
        start, stop = max(near - 21, 0), near + 21
        side = np.sign((level[start:stop] - (before[near] + after[near]) / 2) * step[near])
        # The day that leaves the fewest days on the wrong side of the middle.
        at = start + int(np.r_[0, side.fillna(0).cumsum()].argmin())
        sudden = known.loc[at:].head(FEWEST).median() - known.loc[: at - 1].tail(FEWEST).median()
        if sudden / step[near] > SUDDEN:
            found.append(Shift(at, float(step[near])))
        size[max(min(at, near) - APART, 0) : max(at, near) + APART] = 0
    return sorted(found, key=lambda shift: shift.at)


def lasts(shift: Shift, level: pd.Series) -> bool:
    """Whether it also shows between the second four weeks on each side, so that it is neither the
    start nor the end of a short dip, nor the tail of a far larger shift. One near the end of the
    data cannot be told yet, and counts. `level` is from `levels`."""
    before = level[max(shift.at - 2 * SPAN, 0) : max(shift.at - SPAN, 0)].median()
    after = level[shift.at + SPAN : shift.at + 2 * SPAN].median()
    share = (after - before) / shift.size
    return bool(np.isfinite(before) and not (share < SUDDEN or share > DWARFED))
