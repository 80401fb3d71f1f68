"""The ways to forecast from the last few weeks. Each takes past days and returns the days ahead.

Values are by direction, station, day and hour, with NaN for gaps. A forecast is NaN where the
station has no day that is anything like the one asked for.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.week import HOLIDAY, Week
from ridelens.data import interest

COMPONENTS = 3

HALF_LIFE_DAYS = 14
ODD_DAY = 0.15
"""A day on which the whole network is this far from usual is not learned from."""
CLIP = 1.5
"""Counts are held within this many standard deviations of their median."""
NETWORK_CLIP = 0.05
DISPERSION, DRIFT = 2, 0.06
"""A count of mean m varies by DISPERSION x m + (DRIFT x m)² from week to week."""
WEEKDAYS_DIFFER, WEEKEND_DIFFERS = 0.07, 0.2
"""By how much a station's own weekday is expected to depart from the pooled curve."""
STEADYING_RIDERS = 100
SMALL_COUNT = 10


@dataclass(frozen=True)
class Days:
    numbers: np.ndarray
    """Counted from any fixed day."""
    types: np.ndarray
    week: Week

    def __getitem__(self, which: Any) -> "Days":
        return Days(self.numbers[which], self.types[which], self.week)

    @property
    def is_working(self) -> np.ndarray:
        return self.week.is_working(self.types)


Method = Callable[[np.ndarray, Days, Days], np.ndarray]


def _by_type(
    values: np.ndarray, past: Days, summary: Callable[[np.ndarray, int], np.ndarray]
) -> np.ndarray:
    each = [summary(values[:, :, past.types == kind], 2) for kind in range(HOLIDAY + 1)]
    return _complete(np.stack(each, 2), past.week)


def _complete(by_type: np.ndarray, week: Week) -> np.ndarray:
    """Fill the day types that a station lacks from those like them, provided that the network has
    such days at all. A holiday is halfway between the day of rest and the holidays seen."""
    by_type = by_type.copy()
    by_type[:, :, HOLIDAY] = gaps.mean(by_type[:, :, [week.rest_day, HOLIDAY]], 2)
    for alike in ([*week.working], [*week.weekend, HOLIDAY]):
        own = by_type[:, :, alike]
        is_lacking = np.isnan(own) & ~np.isnan(own).all(1, keepdims=True)
        by_type[:, :, alike] = np.where(is_lacking, gaps.mean(own, 2)[:, :, None], own)
    return by_type


def _latest(values: np.ndarray, axis: int) -> np.ndarray:
    position = np.where(np.isnan(values), -1, np.arange(values.shape[axis])[:, None])
    return gaps.mean(values, axis, position == position.max(axis, keepdims=True, initial=0))


def last_week(values: np.ndarray, past: Days, ahead: Days) -> np.ndarray:
    return _by_type(values, past, _latest)[:, :, ahead.types]


def weekday_mean(values: np.ndarray, past: Days, ahead: Days) -> np.ndarray:
    return _by_type(values, past, gaps.mean)[:, :, ahead.types]


def weekday_median(values: np.ndarray, past: Days, ahead: Days) -> np.ndarray:
    return _by_type(values, past, gaps.median)[:, :, ahead.types]


def components(values: np.ndarray, past: Days, ahead: Days) -> np.ndarray:
    """The paper's method. Each series' days are reduced to principal component scores, and each
    score is forecast as the level of the day's type plus an autoregression of its own."""
    values = np.where(ordinary_days(values, past)[:, None], values, np.nan)
    week = _by_type(values, past, gaps.mean)
    usual = week[:, :, past.types]
    days = np.where(np.isnan(values), usual, values)
    mean = gaps.mean(days, 2)[:, :, None]
    centred = np.nan_to_num(days - mean)
    shapes = np.linalg.eigh(centred.mT @ centred)[1][..., -COMPONENTS:]

    # Days that are missing from the calendar depart from nothing.
    since = past.numbers - past.numbers[0]
    departures = np.zeros((*values.shape[:2], shapes.shape[-1], since[-1] + 1))
    departures[..., since] = (np.nan_to_num(values - usual) @ shapes).mT
    # Yule and Walker's estimate.
    lagged, spread = (departures[..., 1:] * departures[..., :-1]).sum(-1), (departures**2).sum(-1)
    carry = gaps.ratio(lagged, spread * (spread > 1e-12), 0)
    lead = (ahead.numbers - past.numbers[-1])[:, None]
    scores = (week[:, :, ahead.types] - mean) @ shapes
    scores += carry[:, :, None] ** lead * departures[:, :, None, :, -1]
    return np.maximum(mean + scores @ shapes.mT, 0)


def pooled(values: np.ndarray, past: Days, ahead: Days) -> np.ndarray:
    """Four Tuesdays are few. So what the whole network did in each hour is taken out first; then a
    station's Tuesday is drawn towards its mean working day, the more so the fewer riders it has."""
    week = np.full((*values.shape[:2], HOLIDAY + 1, values.shape[3]), np.nan)
    week[:, :, HOLIDAY] = gaps.mean(values[:, :, past.types == HOLIDAY], 2)
    weights = 0.5 ** ((past.numbers[-1] - past.numbers) / HALF_LIFE_DAYS)
    ordinary = ordinary_days(values, past)
    for kinds, differ in (
        (past.week.working, WEEKDAYS_DIFFER),
        (past.week.weekend, WEEKEND_DIFFERS),
    ):
        used = ordinary & np.isin(past.types, kinds)
        types, recency = past.types[used], weights[used, None]
        network = _network(values[:, :, used])
        own = values[:, :, used] / network
        for kind in np.unique(types):
            own[:, :, types == kind] = _clipped(own[:, :, types == kind])
        common = gaps.mean(own, 2, recency)
        for kind in np.unique(types):
            days = types == kind
            seen = gaps.mean(own[:, :, days], 2, recency[days])
            seen = np.where(np.isnan(seen), common, seen)
            sizes = [curve.sum(-1, keepdims=True) + STEADYING_RIDERS for curve in (seen, common)]
            prior = common * sizes[0] / sizes[1]
            real = (differ * prior) ** 2
            trust = gaps.ratio(real, real + _variance(prior) / days.sum(), 0)
            middle = gaps.median(network[:, :, days], 2)[:, :, None]
            reach = middle * _network_reach(values[:, :, used][:, :, days])
            factor = gaps.mean(
                network[:, :, days].clip(middle - reach, middle + reach), 2, recency[days]
            )
            week[:, :, kind] = (prior + trust * (seen - prior)) * factor
    return _complete(week, past.week)[:, :, ahead.types]


def _variance(mean: np.ndarray) -> np.ndarray:
    return DISPERSION * mean + (DRIFT * mean) ** 2


def _clipped(days: np.ndarray) -> np.ndarray:
    """Like days, held near their median. Small counts are skewed, so that cuts off some of their
    riders every day; the share that is usually cut goes back to them all."""
    middle = gaps.median(days, 2)[:, :, None]
    reach = CLIP * np.sqrt(_variance(middle + 1))
    held, small = days.clip(middle - reach, middle + reach), middle < SMALL_COUNT
    cut = gaps.ratio(np.nansum(days * small, (1, 3)), np.nansum(held * small, (1, 3)), np.nan)
    return held * np.where(small, np.nan_to_num(gaps.median(cut, 1), nan=1)[:, None, None, None], 1)


def _network(values: np.ndarray) -> np.ndarray:
    """Each day and hour of the network against its mean, over the stations counted that day."""
    usual = np.where(np.isnan(values), 0, gaps.mean(values, 2)[:, :, None]).sum(1, keepdims=True)
    factor = (np.nansum(values, 1, keepdims=True) + 1) / (usual + 1)
    return np.where(np.isnan(values).all(1, keepdims=True), np.nan, factor)


def _network_reach(values: np.ndarray) -> np.ndarray:
    """How far an hour of the network may stray from its median before it is held back."""
    riders = np.nansum(gaps.mean(values, 2), 1)[:, None, None]
    return np.hypot(NETWORK_CLIP, CLIP / np.sqrt(riders + 1))


def ordinary_days(values: np.ndarray, past: Days) -> np.ndarray:
    """Not a strike, a storm or a holiday that nobody declared. A day type keeps all its days if
    none is ordinary; and when the latest week is all odd, that is the new ordinary."""
    totals, ordinary = values.sum(-1), np.ones(len(past.types), bool)
    classes = np.where(past.is_working, -1, past.types)
    for each in np.unique(classes):
        own = totals[:, :, classes == each]
        usual = np.where(np.isnan(own), 0, gaps.median(own, 2)[..., None]).sum((0, 1))
        ordinary[classes == each] = abs(gaps.ratio(np.nansum(own, (0, 1)), usual, 0) - 1) < ODD_DAY
    latest = past.numbers > past.numbers[-1] - 7
    if not ordinary[latest].any():
        return latest | ~np.isin(past.types, past.types[latest])
    return ordinary | ~np.isin(past.types, past.types[ordinary])


SINGLE: dict[str, Method] = {
    "pooled": pooled,
    "components": components,
    "weekday_median": weekday_median,
    "weekday_mean": weekday_mean,
    "last_week": last_week,
}
COMBINED = ("pooled", "components")
SEASONAL = "seasonal"
LABELS = {
    SEASONAL: "Trend and season",
    "pooled": "Pooled weekday profile",
    "combination": "Combination",
    "components": "Component scores (the paper's)",
    "weekday_median": "Same-weekday median",
    "weekday_mean": "Same-weekday average",
    "last_week": "Same as last week",
}


def for_hours(method: str) -> str:
    """Trend and season give a day's total. The pooled profile spreads that over the hours."""
    return "pooled" if method == SEASONAL else method


def forecast(method: str, values: np.ndarray, past: Days, ahead: Days) -> np.ndarray:
    interest.going_over(values.size)
    values = values.astype(float, copy=False)
    if method == "combination":
        return np.mean([forecast(name, values, past, ahead) for name in COMBINED], 0)
    return SINGLE[method](values, past, ahead)
