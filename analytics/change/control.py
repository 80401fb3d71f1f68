"""Places that something was done to, measured against the rest over the same days.

Arrays of riders are by place and day. A day's `cell` is twice the number of its kind, and one more
if it lies after.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.change import estimate
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.history.persistence import variance_factor
from ridelens.data.errors import CannotAnswer

MANY_CONTROLS = 20
BUSY = 100
"""A control with so many riders on each side has a growth of its own that is worth a vote."""
OPENED_OR_CLOSED = 5
"""A place whose riders grew or shrank by this factor against the others' is no control."""
Z = 1.96


@dataclass(frozen=True)
class Measured:
    places: pd.DataFrame
    """The columns of `estimate.compare`, and expected (the riders a day after, had it gone as the
    rest did)."""
    together: pd.DataFrame
    """The same in one row, for all the treated places."""
    expected_days: np.ndarray
    """Of the treated places together."""
    growth: float
    """Of the rest, as a factor."""
    controls: int


def measure(
    riders: np.ndarray, dates: pd.DatetimeIndex, cell: np.ndarray, treated: np.ndarray
) -> Measured:
    members = 1.0 * (cell[:, None] == np.arange(cell.max() + 1))
    days = members.sum(0).reshape(-1, 2)
    weight = estimate.weights(days)
    riders = np.vstack([riders, riders[treated].sum(0)])
    sums = riders @ members
    before, after = (weight * sums.reshape(len(riders), -1, 2) / days).sum(1).T

    own = gaps.ratio(after + 1, before + 1, 1) * (before[:-1].sum() + 1) / (after[:-1].sum() + 1)
    is_control = (
        np.r_[~treated, False]
        & (abs(np.log(own)) < np.log(OPENED_OR_CLOSED))
        & (before > 0)
        & (after > 0)
    )
    if not is_control.any():
        raise CannotAnswer(
            "No others have riders in both periods, so there is nothing to measure against."
        )
    is_busy = is_control & (np.minimum(before * days[:, 0].sum(), after * days[:, 1].sum()) >= BUSY)
    has_many = is_busy.sum() >= MANY_CONTROLS
    growth = (
        np.median(after[is_busy] / before[is_busy])
        if has_many
        else after[is_control].sum() / before[is_control].sum()
    )

    rest = riders[is_control].sum(0)
    departures = riders - gaps.ratio(sums, rest @ members, 0)[:, cell] * rest
    scale = weight * np.array([growth, 1]) / days
    spread = (departures**2 @ members).reshape(len(riders), -1, 2) * days / (days - 1)
    alike = variance_factor(pd.DataFrame(departures.T, dates), 2)
    counting = (scale**2 * sums.reshape(len(riders), -1, 2)).sum((1, 2))
    variance = np.maximum((scale**2 * spread).sum((1, 2)) * alike, counting).clip(min=1e-12)

    expected = before * growth
    drift = _drift((after - expected)[is_control], variance[is_control], expected[is_control])
    error = np.sqrt(variance + (drift * expected) ** 2)
    freedom = np.where(drift, 1e6, np.maximum((days - 1).sum() / alike, 3))
    each, together = (
        estimate.tested(
            *(v[rows] for v in (before, after, after - expected, error, freedom))
        ).assign(expected=expected[rows])
        for rows in (slice(-1), slice(-1, None))
    )
    as_before = gaps.ratio(sums[-1], rest @ members, 0)[cell - cell % 2] * rest
    as_rest = np.where(cell % 2, growth * before[is_control].sum() / after[is_control].sum(), 1)
    return Measured(each, together, as_before * as_rest, float(growth), int(is_control.sum()))


def _drift(change: np.ndarray, variance: np.ndarray, expected: np.ndarray) -> float:
    """Places drift apart with nothing done to them, as when a school year ends. This is by how much, as
    a share of their riders: so much that 1 control in 20 would be called real."""
    from scipy import stats

    if len(change) >= MANY_CONTROLS:
        return float(np.quantile(np.sqrt(((change / Z) ** 2 - variance).clip(0)) / expected, 0.95))
    if len(change) < 2:
        return 0
    beyond = ((change**2 - variance) / expected**2).sum() / (len(change) - 1)
    return float(
        np.sqrt(max(beyond, 0) * (1 + 1 / len(change))) * stats.t.ppf(0.975, len(change) - 1) / Z
    )
