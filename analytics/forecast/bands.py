"""80% bands. Arrays are by direction, series, day and hour."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from ridelens.analytics.forecast.methods import Days
from ridelens.analytics.forecast.seasonal import STEADYING_RIDERS, Expected
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.week import HOLIDAY

LEVEL = 0.8
MOST_BINS, FEWEST_IN_BIN = 10, 60
STEADYING_ERRORS = 20
"""A series' own errors widen or narrow its band, as if it had this many average ones too."""
GROWTH_PER_WEEK = 0.1
ON_HOLIDAYS = 0.12
"""Holidays are too few to measure, so their bands reach this share of the root either way."""


@dataclass(frozen=True)
class Banded:
    forecast: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def part(self, where: Any) -> "Banded":
        return Banded(self.forecast[where], self.low[where], self.high[where])

    def covers(self, actual: np.ndarray) -> tuple[int, int]:
        """How many known values lie within the band, and of how many."""
        inside = (self.low - 1e-6 <= actual) & (actual <= self.high + 1e-6)
        return int(inside.sum()), int((~np.isnan(actual + self.low)).sum())


def of_model(
    expected: Expected, each: np.ndarray, made: np.ndarray, members: np.ndarray | None
) -> Banded:
    """By the day, from the variances of trend and season. `each` is the forecast of every station,
    and `made` the same or that of groups of `members`.

    The network's error is common to all. The errors of stations' shares cancel in part in a group,
    and wholly in the network.
    """
    own = expected.of_shares.variances.reshape(each.shape) * (each + STEADYING_RIDERS) ** 2
    own = np.where(each > 0, own, 0)
    if members is not None:
        own = np.einsum("gs,dsth->dgth", members, own, optimize=True)
    own *= 1 - gaps.ratio(made, np.nansum(each, (0, 1)), 0).clip(max=1)
    variance = own + expected.of_network.variances[0, :, None] * made**2
    raised = made + STEADYING_RIDERS
    factor = np.exp(NormalDist().inv_cdf(0.5 + LEVEL / 2) * np.sqrt(variance) / raised)
    low, high = (limit - STEADYING_RIDERS for limit in (raised / factor, raised * factor))
    return Banded(made, low.clip(0, made), np.maximum(high, made))


@dataclass(frozen=True)
class Misses:
    """How far earlier forecasts were off. That is measured between square roots, where chance varies
    small and large counts alike."""

    by_size: dict[bool, tuple[np.ndarray, np.ndarray]]
    """For working days and for the others, as `_by_size` gives it."""
    factors: np.ndarray
    """By direction and series: what those errors are multiplied by."""

    def of(self, row: int) -> "Misses":
        return replace(self, factors=self.factors[:, [row]])


def misses(tried: np.ndarray, actual: np.ndarray, days: Days) -> Misses:
    """From what was `tried` for earlier `days`, and their `actual` values."""
    roots = np.sqrt(tried)
    errors = abs(np.sqrt(actual, dtype=float) - roots)
    errors[:, :, days.types == HOLIDAY] = np.nan
    usual, by_size = np.full_like(errors, np.nan), {}
    for working in (True, False):
        past = days.is_working == working
        like = past if np.isfinite(errors[:, :, past]).any() else np.ones_like(past)
        if np.isfinite(errors[:, :, like]).any():
            by_size[working] = _by_size(roots[:, :, like], errors[:, :, like])
            usual[:, :, past] = np.interp(roots[:, :, past], *by_size[working])
    relative = np.where(np.isnan(errors), np.nan, gaps.ratio(errors, usual, 1))
    known = ~np.isnan(relative)
    if not known.any():
        return Misses(by_size, np.ones((*tried.shape[:2], 1, 1)))
    held = np.minimum(relative, 3)
    own = np.nansum(held, (2, 3), keepdims=True) + STEADYING_ERRORS * held[known].mean()
    own /= known.sum((2, 3), keepdims=True) + STEADYING_ERRORS
    return Misses(by_size, own * np.quantile((relative / own)[known], LEVEL, method="higher"))


def band(
    missed: Misses, forecast: np.ndarray, ahead: Days, last: int
) -> tuple[np.ndarray, np.ndarray]:
    """Low and high for `forecast`. `last` is the number of the last day with counts."""
    root, width = np.sqrt(forecast), np.full_like(forecast, np.nan)
    for working, (sizes, means) in missed.by_size.items():
        coming = ahead.is_working == working
        width[:, :, coming] = np.interp(root[:, :, coming], sizes, means)
    width *= missed.factors

    # Chance, worth about 0.6 here, does not grow with the horizon; drift does.
    weeks = ((ahead.numbers - last - 1) // 7)[:, None]
    drift = np.maximum(width**2 - 0.6**2, 0)
    width = np.sqrt(width**2 + drift * ((1 + GROWTH_PER_WEEK * weeks) ** 2 - 1))
    width = np.maximum(width, ON_HOLIDAYS * root * (ahead.types == HOLIDAY)[:, None])
    return np.maximum(root - width, 0) ** 2, (root + width) ** 2


def _by_size(roots: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean size and the typical error of equally many forecasts, from small to large."""
    known = ~np.isnan(errors)
    roots, errors = roots[known], errors[known]
    count = int(np.clip(len(roots) // FEWEST_IN_BIN, 1, MOST_BINS))
    # The largest forecasts are few, and matter most, so the top bin is halved again.
    top = [0.95, 0.98] if len(roots) > 100 * FEWEST_IN_BIN else []
    cuts = np.r_[np.arange(1, count) / count, top]
    bins = np.searchsorted(np.quantile(roots, cuts), roots)
    used = np.unique(bins)
    return (
        np.array([roots[bins == at].mean() for at in used]),
        np.array([np.quantile(errors[bins == at], LEVEL) for at in used]),
    )
