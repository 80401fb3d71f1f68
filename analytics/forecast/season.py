"""What the same weeks and the same holidays did in earlier years. Arrays are by series and day."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import convolve1d

from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.history.almanac import YEAR, Almanac

YEARS = 4
"""The latest so many years that are known have a say."""
DOUBT = 0.5
"""What n years agree on is believed to the share n / (n + DOUBT)."""
STEADYING_RIDERS = 30
BEFORE_A_BREAK, AFTER_A_BREAK = 14, 182
"""So many days tell nothing of the season."""
WORKING_DAYS = np.array([1, 2, 3, 2, 1])
WEEKEND_DAYS = np.convolve(np.kron([1, 3, 1], np.eye(7)[0])[:-6], [1, 2, 1])
"""The weights of a day's neighbours, which average its weather out."""
SAME_FEAST_DAYS = 30


@dataclass(frozen=True)
class Season:
    """Logarithms of factors, for the days from some first one on. 0 where nothing is known."""

    of_weeks: np.ndarray
    of_occasions: np.ndarray
    """Beyond that, and against the weekday that the day is `like`."""
    is_known: np.ndarray
    """By day: whether its occasion has been seen before."""
    last_year: np.ndarray
    """By weekday: the mean of the last year, or NaN if that holds a break or too few days."""


def season(
    values: np.ndarray,
    exposure: np.ndarray | float,
    calendar: Almanac,
    like: np.ndarray,
    breaks: Sequence[int],
    first: int,
) -> Season:
    """`values` times `exposure` are riders. `calendar` and `like` go on past the last of them."""
    end, days = values.shape[1], np.arange(first, len(calendar))
    is_ordinary, is_working = calendar.is_ordinary[:end], calendar.week.is_working(like)
    of_weeks, of_occasions = np.zeros((2, len(values), len(days)))
    is_known = np.zeros(len(days), bool)
    if end < YEAR - 7:
        return Season(of_weeks, of_occasions, is_known, np.full((len(values), 7), np.nan))
    usual = _yearly_means(values, like[:end], is_ordinary, breaks)
    departure = (values * exposure + STEADYING_RIDERS) / (usual * exposure + STEADYING_RIDERS)
    expected = np.empty_like(departure)
    for alike, weights in ((is_working, WORKING_DAYS), (~is_working, WEEKEND_DAYS)):
        smooth = _smoothed(np.where(alike[:end] & is_ordinary, departure, np.nan), weights)
        expected[:, alike[:end]] = smooth[:, alike[:end]]
        earlier = days[alike[days]] - YEAR * np.arange(1, len(calendar) // YEAR + 1)[:, None]
        seen = np.where(
            (earlier >= 0) & (earlier < end), smooth[:, earlier.clip(0, end - 1)], np.nan
        )
        of_weeks[:, alike[days]] = _agreed(seen)
    beyond = departure / expected
    was_counted = ~np.isnan(beyond).all(0)
    for day in days[~calendar.is_ordinary[days]]:
        is_same = was_counted & (calendar.occasions[:end] == calendar.occasions[day])
        if len(earlier := np.flatnonzero(is_same[: max(day - SAME_FEAST_DAYS, 0)])):
            of_occasions[:, day - first] = _agreed(beyond[:, earlier[::-1]])
            is_known[day - first] = True
    latest = [np.flatnonzero(like[:end] == weekday)[-1] for weekday in range(7)]
    last_year = np.where(usual[:, latest] > 0, usual[:, latest], np.nan)
    return Season(of_weeks, of_occasions, is_known, last_year)


def _agreed(factors: np.ndarray) -> np.ndarray:
    """The second axis is that of the years, the latest first."""
    years = np.cumsum(~np.isnan(factors), 1)
    middle = gaps.median(np.where(years <= YEARS, factors, np.nan), 1)
    count = years[:, -1].clip(max=YEARS)
    return np.log(np.nan_to_num(middle, nan=1)) * count / (count + DOUBT)


def _yearly_means(
    values: np.ndarray, like: np.ndarray, is_ordinary: np.ndarray, breaks: Sequence[int]
) -> np.ndarray:
    """For each day, the mean of its weekday in the year around it. No such year spans a break."""
    means = np.full(values.shape, np.nan)
    end = values.shape[1]
    for start, stop in itertools.pairwise([0, *breaks, end]):
        start, stop = start and start + AFTER_A_BREAK, stop - (BEFORE_A_BREAK if stop < end else 0)
        if stop - start < YEAR - 7:
            continue
        for weekday in range(7):
            days = start + np.flatnonzero(like[start:stop] == weekday)
            used = days[is_ordinary[days]]
            low = np.clip(days - YEAR // 2, start, max(stop - YEAR, start))
            low, high = np.searchsorted(used, [low, low + YEAR])
            sums, known = (
                np.pad(part.cumsum(1), ((0, 0), (1, 0)))
                for part in (np.nan_to_num(values[:, used]), ~np.isnan(values[:, used]))
            )
            count = known[:, high] - known[:, low]
            is_enough = count > 0.6 * (high - low)
            means[:, days] = gaps.ratio(sums[:, high] - sums[:, low], count * is_enough, np.nan)
    return means


def _smoothed(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Where no neighbour is known, as around a feast, the four weeks around the day stand in."""
    sums, known = np.nan_to_num(values), 1.0 * ~np.isnan(values)
    near, wide = (
        gaps.ratio(
            convolve1d(sums, own, mode="constant"), convolve1d(known, own, mode="constant"), np.nan
        )
        for own in (1.0 * weights, np.ones(29))
    )
    return np.where(np.isnan(near), wide, near)
