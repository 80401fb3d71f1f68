"""80% bands, from how far forecasts of the training days fell from what happened.

Errors are measured between square roots, where chance varies small and large counts alike.
Arrays are by direction, series, day and hour.
"""

import numpy as np

from ridelens.analytics.forecast.methods import Days
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.week import HOLIDAY

LEVEL = 0.8
MOST_BINS, FEWEST_IN_BIN = 10, 60
STEADYING_ERRORS = 20
"""A series' own errors widen or narrow its band, as if it had this many average ones too."""
GROWTH_PER_WEEK = 0.1
ON_HOLIDAYS = 0.12
"""Holidays are too few to measure, so their bands reach this share of the root either way."""


def band(
    tried: np.ndarray, actual: np.ndarray, days: Days, forecast: np.ndarray, ahead: Days, last: int
) -> tuple[np.ndarray, np.ndarray]:
    """Low and high for `forecast`, given what was `tried` for earlier `days`, and their `actual`
    values. `last` is the number of the last day with counts."""
    roots, root = np.sqrt(tried), np.sqrt(forecast)
    errors = abs(np.sqrt(actual) - roots)
    errors[:, :, days.types == HOLIDAY] = np.nan
    usual, width = np.full_like(errors, np.nan), np.full_like(forecast, np.nan)
    for working in (True, False):
        past, coming = days.is_working == working, ahead.is_working == working
        like = past if np.isfinite(errors[:, :, past]).any() else np.ones_like(past)
        if np.isfinite(errors[:, :, like]).any():
            sizes, means = _by_size(roots[:, :, like], errors[:, :, like])
            usual[:, :, past] = np.interp(roots[:, :, past], sizes, means)
            width[:, :, coming] = np.interp(root[:, :, coming], sizes, means)
    relative = np.where(np.isnan(errors), np.nan, gaps.ratio(errors, usual, 1))
    known = ~np.isnan(relative)
    if known.any():
        held = np.minimum(relative, 3)
        own = np.nansum(held, (2, 3), keepdims=True) + STEADYING_ERRORS * held[known].mean()
        own /= known.sum((2, 3), keepdims=True) + STEADYING_ERRORS
        width *= own * np.quantile((relative / own)[known], LEVEL, method="higher")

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
