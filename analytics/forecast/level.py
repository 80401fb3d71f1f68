"""Where a series stands and where it is heading, once the season is taken out.

A series of logarithms is taken to be the sum of: a mean for each weekday; a level that wanders; a
slope that fades; spells, such as of weather, that pass; and each day's own noise. How large each
part is, is not known. So every `Mixture` of a small set forecasts, and counts by how likely it makes
the days seen. This is a structural time-series model, solved for all series at once.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ridelens.analytics.forecast.methods import Days
from ridelens.analytics.model.counts import gaps

UNKNOWN = 1e3
"""The variance of what the data alone must tell."""
SPELL_LASTS = 0.85
"""The share of a spell that is left the next day."""
SLOPE_DAYS = 20
WEEKEND_WANDERS, WEEKDAY_WANDERS = 0.02, 0.001
"""By the day: working days against the weekend, and one weekday against the others."""
SEASON_SHARES = (0, 0.5, 1)
"""How much of the earlier years' season still holds."""
NEIGHBOURS = 5


@dataclass(frozen=True)
class Mixture:
    """Variances, where that of a working day's noise is 1."""

    wander: float
    spells: float
    weekend_noise: float
    slope: float
    weekdays: float

    def covariance(self, one: Days, other: Days, steps: Sequence[int]) -> np.ndarray:
        """Of every two days. They are numbered from the first one seen. At each of `steps`, the level
        starts anew."""
        return self.in_pairs(one[:, None], other, steps)

    def in_pairs(self, one: Days, other: Days, steps: Sequence[int]) -> np.ndarray:
        """The covariance of each of `one` with its counterpart in `other`."""
        a, b = one.numbers, other.numbers
        apart, since = abs(a - b), np.minimum(a, b)
        is_same = one.types == other.types
        are_working = one.is_working & other.is_working
        are_off = ~one.is_working & ~other.is_working
        total = UNKNOWN * (1.0 + (are_working | is_same) + sum(since >= step for step in steps))
        total += self.weekdays * is_same + self.spells * SPELL_LASTS**apart
        weekend = WEEKEND_WANDERS * (are_working + self.weekend_noise * are_off)
        total += since * (self.wander + weekend + WEEKDAY_WANDERS * is_same)
        if self.slope:
            fading = sum(np.exp(-day / SLOPE_DAYS) for day in (a, b)) - np.exp(-apart / SLOPE_DAYS)
            total += self.slope * SLOPE_DAYS**2 * (2 * since / SLOPE_DAYS - 1 + fading)
        return total + (apart == 0) * np.where(are_off, self.weekend_noise, 1)


def _mixtures(slopes: Sequence[float], weekdays: Sequence[float]) -> list[Mixture]:
    every = itertools.product((0.002, 0.02, 0.2), (0.3, 2), (1, 4), slopes, weekdays)
    return [Mixture(*each) for each in every]


@dataclass(frozen=True)
class LevelModel:
    mixtures: list[Mixture]
    clip: float
    """A day is held within so many standard deviations of its neighbours."""
    trust: float
    """The power to which likelihoods are raised."""


OF_THE_NETWORK = LevelModel(_mixtures((0, 0.001, 0.02), (10,)), clip=1.5, trust=1)
OF_SHARES = LevelModel(_mixtures((0,), (0.1, 10)), clip=2.5, trust=0.5)


@dataclass(frozen=True)
class Projection:
    """By series and day ahead."""

    logs: np.ndarray
    variances: np.ndarray
    correlation: np.ndarray
    """Between the errors of every two days ahead, under the likeliest mixture."""

    def with_common_error(self, deviations: np.ndarray) -> "Projection":
        """Of one series: with a further error that all days share, of this size on each."""
        own = np.sqrt(self.variances[0])
        errors = self.correlation * np.outer(own, own) + np.outer(deviations, deviations)
        spread = np.sqrt(np.diag(errors))
        return Projection(self.logs, spread[None] ** 2, errors / np.outer(spread, spread))


def project(
    model: LevelModel,
    logs: np.ndarray,
    season: np.ndarray,
    seen: Days,
    ahead: Days,
    steps: Sequence[int],
) -> Projection:
    """`logs` has no gaps. `season` has the days seen, and then those ahead."""
    count = len(seen.numbers)
    inverses, weights, variances, volumes = [], [], [], []
    for mixture in model.mixtures:
        own = mixture.covariance(seen, seen, steps)
        cross = mixture.covariance(ahead, seen, steps)
        inverses.append(np.linalg.inv(own))
        weights.append(cross @ inverses[-1])
        prior = mixture.in_pairs(ahead, ahead, steps)
        variances.append(prior - (weights[-1] * cross).sum(1))
        volumes.append(np.linalg.slogdet(own)[1])

    shares = SEASON_SHARES if season.any() else (0,)
    levels = np.stack(
        [_clipped(logs - share * season[:, :count], seen, model.clip) for share in shares]
    )
    means = levels.mean(-1, keepdims=True)
    levels -= means
    freedom = max(count - len(set(np.where(seen.is_working, -1, seen.types))) - len(steps), 1)
    # By mixture, share of the season and series.
    noise = np.stack([((levels @ inverse) * levels).sum(-1) for inverse in inverses]) / freedom
    noise = noise.clip(min=1e-12)
    likelihood = -model.trust * (freedom * np.log(noise) + np.array(volumes)[:, None, None]) / 2
    belief = np.exp(likelihood - likelihood.max((0, 1)))
    belief /= belief.sum((0, 1))

    by_share = belief.sum(0)
    projected = (by_share[..., None] * means).sum(0) + (shares @ by_share)[:, None] * season[
        :, count:
    ]
    for own, weight in zip(belief, weights, strict=True):
        projected += (own[..., None] * levels).sum(0) @ weight.T
    likeliest = int(belief.sum((1, 2)).argmax())
    mixture = model.mixtures[likeliest]
    errors = mixture.covariance(ahead, ahead, steps)
    errors -= weights[likeliest] @ mixture.covariance(seen, ahead, steps)
    spread = np.sqrt(np.diag(errors))
    return Projection(
        projected,
        (belief * noise).sum(1).T @ np.array(variances),
        errors / np.outer(spread, spread),
    )


def _clipped(logs: np.ndarray, days: Days, reach: float) -> np.ndarray:
    """A strike or a storm is drawn back towards the median of the days around it."""
    weekday = np.stack([gaps.median(logs[:, days.types == each], 1) for each in range(7)], 1)
    level = np.pad(logs - weekday[:, days.types], ((0, 0), (NEIGHBOURS, NEIGHBOURS)), "reflect")
    around = np.sort(sliding_window_view(level, 2 * NEIGHBOURS + 1, 1))[..., NEIGHBOURS]
    usual = weekday[:, days.types] + around
    limit = np.zeros_like(logs)
    for alike in (days.is_working, ~days.is_working):
        if alike.any():
            apart = np.quantile(abs(logs - usual)[:, alike], 0.8, axis=1, keepdims=True)
            limit[:, alike] = reach * apart / 1.28
    return logs.clip(usual - limit, usual + limit)
