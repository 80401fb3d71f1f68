"""Daily riders from trend and season: the network's index, times each series' share of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.forecast import level
from ridelens.analytics.forecast.methods import Days
from ridelens.analytics.forecast.season import AFTER_A_BREAK, Season, season
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.history import shifts
from ridelens.analytics.model.history.almanac import YEAR, Almanac
from ridelens.analytics.model.history.network_index import network_index

RECENT_DAYS, FEWEST_DAYS = 182, 14
"""The level is learned from at most and at least so many days."""
BREAK = 0.25
"""A lasting shift of this size, as a logarithm, is a break."""
SETTLING_DAYS = 10
LIKE_A_WORKING_DAY = 0.6
"""A holiday that went so far from the day of rest towards a working day is set against the latter."""
TELLING_OCCASION = 0.04
GROWTH_GOES_ON = 0.5
"""The share of last year's growth that is expected again."""
STEADYING_RIDERS = 5
RETURN_DAYS, NEAR = 25, 0.15
"""A level that lies about `NEAR` that of the last year, or nearer, goes back in some such time."""
UNKNOWN_SEASON, UNKNOWN_SEASON_DAYS = 0.1, 45
"""Where no season is known, this standard deviation is added from four weeks on, in some such time."""
ON_OCCASIONS, ON_NEW_HOLIDAYS = 0.25, 0.2
"""Standard deviations that are added: as a share of an occasion's effect, and where it has no past."""


@dataclass(frozen=True)
class Factor:
    """How the network's index, or the shares, are forecast."""

    model: level.LevelModel
    returns: float
    """How far the level goes back to that of the last year."""
    widening: tuple[float, float]
    """Of the model's standard deviations: after a whole year without a break, and otherwise."""


NETWORK = Factor(level.OF_THE_NETWORK, 0.8, (1.1, 1.6))
SHARES = Factor(level.OF_SHARES, 0.6, (1, 1.2))


@dataclass(frozen=True)
class Expected:
    riders: np.ndarray
    """By series and day ahead."""
    of_network: level.Projection
    of_shares: level.Projection
    largest_break: pd.Timestamp | None
    has_season: bool


def expected(
    riders: np.ndarray, calendar: Almanac, is_open: np.ndarray, steps: Sequence[tuple[int, ...]]
) -> Expected:
    """`riders` is by series and day, with NaN for gaps, and `calendar` goes on past its last day.
    `is_open` is by series and day ahead. `steps` has for each series the days of known changes."""
    end = riders.shape[1]
    index, sizes = network_index(riders)
    index[index <= 0] = np.nan
    sharp = shifts.find(index, calendar[:end], BREAK)
    breaks = [shift.at for shift in sharp]
    is_known = ~np.isnan(index)
    is_counted = is_known & ~calendar.is_holiday[:end]
    counted = np.flatnonzero(is_counted if is_counted.sum() > 1 else is_known)
    # Jumps that all go upwards are a growth, whose slope would be lost with the days before them.
    settled = [breaks[-1] + SETTLING_DAYS] if any(shift.size < 0 for shift in sharp) else []
    first = max([counted[-1] + 1 - RECENT_DAYS, 0, *settled])
    first = min(first, counted[-FEWEST_DAYS:][0])
    like, shares = _weekdays_like(index, calendar), riders / index
    of_index = season(index[None], 1, calendar, like, breaks, first)
    of_shares = season(shares, index, calendar, like, breaks, first)

    seen = _telling(counted[counted >= first], first, calendar, of_index)
    days = tuple(
        Days(at - first, like[at], calendar.week) for at in (seen, np.arange(end, len(like)))
    )
    known = {own: tuple(at - first for at in own if seen[0] < at <= seen[-1]) for own in set(steps)}
    everywhere = tuple(set.intersection(*map(set, known.values())))

    growth = _growth(index, breaks)
    of_index = replace(of_index, last_year=of_index.last_year * np.exp(growth * YEAR / 2))
    network = _projected(NETWORK, np.log(index[None, seen]), of_index, days, [everywhere])
    network.logs[:] += growth * np.arange(len(like) - end)
    # The mean of a day lies above the mean of its logarithms, the more so the more days vary.
    network.logs[:] += network.variances[:, :7].min() / NETWORK.widening[1] ** 2 / 2
    if not of_index.of_weeks.any():
        later = (np.arange(len(like) - end) - 28).clip(min=0) / UNKNOWN_SEASON_DAYS
        network = network.with_common_error(UNKNOWN_SEASON * np.sqrt(1 - np.exp(-later)))
    is_new = calendar.is_holiday[end:] & ~of_index.is_known[end - first :]
    network.logs[:, is_new] += _earlier_holidays(index, calendar, first)
    network.variances[:, is_new] += ON_NEW_HOLIDAYS**2

    steadying = STEADYING_RIDERS / index[seen].mean()
    of_shares = replace(of_shares, last_year=of_shares.last_year + steadying)
    logs = np.log(_filled(shares, seen, like) + steadying)
    own = _projected(SHARES, logs, of_shares, days, [known[each] for each in steps])
    share = (np.exp(own.logs) - steadying).clip(min=0) * is_open
    share *= gaps.ratio(sizes @ is_open, share.sum(0), 0)
    largest = max(sharp, key=lambda shift: abs(shift.size), default=None)
    largest_break = calendar.dates[largest.at] if largest else None
    return Expected(
        share * np.exp(network.logs), network, own, largest_break, bool(of_index.of_weeks.any())
    )


def _projected(
    part: Factor, logs: np.ndarray, of: Season, days: tuple[Days, ...], steps: list[tuple[int, ...]]
) -> level.Projection:
    """Series that have the same known changes are projected together."""
    seen, ahead = days
    projected, variances = np.empty((2, len(logs), len(ahead.numbers)))
    of_weeks = of.of_weeks[:, np.r_[seen.numbers, ahead.numbers]]
    for known in set(steps):
        rows = np.array([own == known for own in steps])
        found = level.project(part.model, logs[rows], of_weeks[rows], seen, ahead, known)
        projected[rows], variances[rows] = found.logs, found.variances

    last_year = np.log(of.last_year[:, ahead.types]) + of.of_weeks[:, ahead.numbers]
    apart = np.nan_to_num(last_year - projected) * np.array([[not own] for own in steps])
    is_near = 1 / (1 + (apart[:, :28].mean(1, keepdims=True) / NEAR) ** 4)
    in_time = 1 - np.exp(-np.arange(1, apart.shape[1] + 1) / RETURN_DAYS)
    occasions = of.of_occasions[:, ahead.numbers]
    widening = part.widening[0 if np.isfinite(of.last_year).any() else 1]
    return level.Projection(
        projected + part.returns * is_near * in_time * apart + occasions,
        variances * widening**2 + (ON_OCCASIONS * occasions) ** 2,
        found.correlation,
    )


def _telling(days: np.ndarray, first: int, calendar: Almanac, of_index: Season) -> np.ndarray:
    """Days around a feast tell the level only if that feast has left them alone before."""
    is_calm = of_index.is_known & (abs(of_index.of_occasions[0]) < TELLING_OCCASION)
    telling = days[calendar.is_ordinary[days] | is_calm[days - first]]
    return telling if len(telling) >= 2 * FEWEST_DAYS else days


def _weekdays_like(index: np.ndarray, calendar: Almanac) -> np.ndarray:
    """The weekday that each day is set against. For most holidays that is the day of rest."""
    past, week = calendar[: len(index)], calendar.week
    logs = pd.Series(np.log(index))
    working, rest = (
        logs.where(past.is_ordinary & alike).rolling(29, 1, center=True).median()
        for alike in (week.is_working(past.types), past.types == week.rest_day)
    )
    towards_work = ((logs - rest) / (working - rest)).groupby(past.occasions).median()
    is_worked = np.isin(calendar.occasions, towards_work.index[towards_work > LIKE_A_WORKING_DAY])
    is_worked &= len(index) >= YEAR - 7
    return np.where(calendar.is_holiday & ~is_worked, week.rest_day, calendar.weekdays)


def _earlier_holidays(index: np.ndarray, calendar: Almanac, first: int) -> float:
    """A holiday that has no past lies halfway between the day of rest and the latest holidays."""
    past, logs = calendar[first : len(index)], np.log(index[first:])
    on_weekdays = past.is_holiday & past.week.is_working(past.weekdays)
    holidays, rest = (
        gaps.median(logs[own], 0) for own in (on_weekdays, past.types == past.week.rest_day)
    )
    return float(np.nan_to_num(holidays - rest)) / 2


def _growth(index: np.ndarray, breaks: Sequence[int]) -> float:
    """By the day, as a logarithm. It takes two years without a break to tell."""
    if len(index) - max([0, *(at + AFTER_A_BREAK for at in breaks)]) < 2 * YEAR:
        return 0
    on_year = gaps.median(np.log(index[-YEAR:] / index[-2 * YEAR : -YEAR]), 0)
    return GROWTH_GOES_ON * float(np.nan_to_num(on_year)) / YEAR


def _filled(shares: np.ndarray, seen: np.ndarray, like: np.ndarray) -> np.ndarray:
    """The shares on the days seen. A gap takes the last known day of its weekday, or else the next."""
    filled = shares[:, seen]
    lacking = np.flatnonzero(np.isnan(filled).any(1))
    own = pd.DataFrame(shares[lacking].T)
    weekday = like[: len(own)]
    own = own.groupby(weekday).ffill().groupby(weekday).bfill().ffill().bfill().fillna(0)
    filled[lacking] = own.to_numpy()[seen].T
    return filled
