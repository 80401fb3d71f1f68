"""Which days the files cover from start to end. Only those count as a day in a mean."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.data.days import Calendar

WHOLE, PART, STRAY = "whole", "part", "stray"
"""A stray date lies outside the period that the files are about. It has a few misdated rows, or
the small hours with which an export begins."""
NOON, EVENING, MIDNIGHT = 12, 16, 24
BUSY_DAY = 200
"""So many riders do not miss the morning or the evening by chance."""
MISSED_SHARE, MISSED_SHARE_OF_UNLIKE_DAYS = 0.1, 0.5
"""A day is cut short if the hours that it lacks carry more than this on other days."""
CHANCE = 0.001
"""With few riders, hours may be empty by chance. That must be less likely than this."""
TRICKLE, LONE_TRICKLE = 0.02, 0.1
"""Shares of a usual day's riders, under which a date is stray: at the edge of a run of days, and
alone."""
HANDFUL = 5
LONE_DAYS, FAR_DAYS = 31, 5 * 365


def coverage(hourly: pd.DataFrame, calendar: Calendar) -> pd.Series:
    """By date, WHOLE, PART or STRAY. From rows of day, hour (missing in daily totals) and riders.

    A quiet day amid others is whole: a strike is not a gap in the files.
    """
    daily = hourly.groupby("day").riders.sum()
    found = pd.Series(WHOLE, pd.DatetimeIndex(daily.index))
    if len(found) > 1:
        found[_are_stray(found.index, daily.to_numpy(float))] = STRAY
    kept = found.index[found == WHOLE]
    timed = hourly[hourly.day.isin(kept) & hourly.hour.notna()]
    if not timed.empty:
        by_hour = timed.groupby(["day", "hour"]).riders.sum().unstack(fill_value=0)
        by_hour = by_hour.reindex(kept, fill_value=0)
        is_cut = _are_cut_short(by_hour, calendar.is_working(kept))
        has_daytime = by_hour.loc[:, by_hour.columns < MIDNIGHT].any(axis=1).to_numpy()
        if has_daytime.sum() == 1:
            is_cut = is_cut | (has_daytime & _lacks_half_a_day(by_hour))
        if has_daytime.any() or len(found) > 1:
            found[kept[is_cut]] = np.where(has_daytime[is_cut], PART, STRAY)
    return found


def _gaps(dates: pd.DatetimeIndex) -> tuple[NDArray, NDArray]:
    """The days from each date back to the one before it, and on to the next."""
    steps = np.diff(dates.to_numpy("datetime64[D]")).astype(float)
    return np.r_[np.inf, steps], np.r_[steps, np.inf]


def _are_stray(dates: pd.DatetimeIndex, riders: NDArray) -> NDArray[np.bool_]:
    """Dates that a wrong clock or a late upload gave to a few rows."""
    ordered = np.sort(riders)
    usual = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
    before, after = _gaps(dates)
    run = np.cumsum(before > 1)
    is_busy = pd.Series(riders >= TRICKLE * usual)
    is_amid = is_busy.groupby(run).cummax() & is_busy[::-1].groupby(run[::-1]).cummax()[::-1]
    nearest = np.minimum(before, after)
    is_few = riders < max(LONE_TRICKLE * usual, min(HANDFUL, usual))
    is_far = (nearest > FAR_DAYS) & (nearest == 1).any() & (riders < riders.sum() / 2)
    return ~is_amid.to_numpy() | ((nearest > LONE_DAYS) & is_few) | is_far


def _lacks_half_a_day(by_hour: pd.DataFrame) -> NDArray[np.bool_]:
    """For a day that has no other to be compared with."""
    hours = by_hour.columns.to_numpy(int)
    morning, evening = (by_hour.loc[:, own].any(axis=1) for own in (hours < NOON, hours >= EVENING))
    return ((by_hour.sum(axis=1) >= BUSY_DAY) & ~(morning & evening)).to_numpy()


def _are_cut_short(by_hour: pd.DataFrame, is_working: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Days on which an export begins late or ends early. One that ends at midnight is whole."""
    riders, hours = by_hour.to_numpy(float), by_hour.columns.to_numpy(int)
    before, after = _gaps(pd.DatetimeIndex(by_hour.index))
    is_used = riders > 0
    first = hours[is_used.argmax(axis=1)]
    last = hours[::-1][is_used[:, ::-1].argmax(axis=1)]
    only_after_midnight = first >= MIDNIGHT
    # The small hours of the next export's first date are no sign that the files go on.
    begins = (before > 1) | only_after_midnight
    ends = ((after > 1) | np.r_[only_after_midnight[1:], False]) & (last < MIDNIGHT - 1)
    missed = (begins[:, None] & (hours < first[:, None])) | (
        ends[:, None] & (hours > last[:, None])
    )

    usual = np.tile(riders.sum(axis=0), (len(riders), 1))
    most = np.full(len(riders), MISSED_SHARE_OF_UNLIKE_DAYS)
    for alike in (is_working, ~is_working):
        if (alike & ~only_after_midnight).sum() > 1:
            usual[alike], most[alike] = riders[alike].sum(axis=0), MISSED_SHARE
    share = (usual * missed).sum(axis=1) / usual.sum(axis=1).clip(min=1e-9)
    is_no_chance = (1 - share).clip(min=0) ** riders.sum(axis=1) < CHANCE
    return (share > most) & (is_no_chance | only_after_midnight)
