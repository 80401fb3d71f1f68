"""One forecast from one origin. It is handed the training days, and can see nothing else."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.forecast import bands, methods
from ridelens.analytics.forecast.methods import Days
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.station_counts import Counts, Period
from ridelens.analytics.model.counts.week import Week, day_types
from ridelens.data import words
from ridelens.data.days import calendar_between
from ridelens.data.errors import CannotAnswer

FEWEST_WEEKS = 2
MOST_TRIAL_WEEKS = 3


class TooLittleHistory(CannotAnswer):
    pass


def days_of(dates: pd.DatetimeIndex, types: np.ndarray, week: Week) -> Days:
    return Days(dates.to_numpy().astype("datetime64[D]").astype(int), types, week)


def error(forecast: np.ndarray, actual: np.ndarray) -> float:
    """WAPE: the absolute errors as a share of the riders, where both are known."""
    missed = abs(forecast - actual)
    return float(gaps.ratio(np.nansum(missed), actual[~np.isnan(missed)].sum(), np.nan))


@dataclass(frozen=True)
class Training:
    counts: Counts
    trial_days: np.ndarray
    """Which of its days were forecast, a week at a time, from the days before."""
    trials: dict[str, np.ndarray]
    errors: dict[str, float]
    best: str

    @property
    def days(self) -> Days:
        return days_of(self.counts.days, self.counts.types, self.counts.week)


def history(period: Period) -> Counts:
    """The period's days with their gaps marked, provided that they are enough to learn from."""
    assert period.first and period.end
    counts = period.counts()
    counts = counts.window() if len(counts.days) else counts
    whole = ~np.isnan(counts.values).all((0, 1, 3))
    dates = counts.days[whole]
    # A weekday must come round again, for a forecast to be tried on it.
    if len(dates) < FEWEST_WEEKS * max(dates.day_of_week.nunique(), 1) or np.ptp(dates).days < 7:
        raise TooLittleHistory(
            f"A forecast needs at least {FEWEST_WEEKS} weeks ({7 * FEWEST_WEEKS} days) of history, "
            f"and does better with 4. In the {(period.end - period.first).days // 7} weeks before "
            f"{words.date(period.end)} there are counts for {words.count(len(dates), 'day')}."
        )
    return counts.on(whole)


def _trial_error(trial: np.ndarray, actual: np.ndarray) -> float:
    """By the hour alone, a forecast of nobody would win wherever most hours are empty."""
    return (error(trial, actual) + error(trial.sum(-1), actual.sum(-1))) / 2


@cached
def train(period: Period) -> Training:
    """Try every method on the last weeks of the training days."""
    counts = history(period)
    values, days = counts.values, days_of(counts.days, counts.types, counts.week)
    back = (days.numbers[-1] - days.numbers) // 7
    weeks = np.unique(back)
    weeks = weeks[: int(np.clip(len(weeks) - FEWEST_WEEKS, 1, MOST_TRIAL_WEEKS))][::-1]
    made = [
        methods.every_method(values[:, :, back > week], days[back > week], days[back == week])
        for week in weeks
    ]
    trials = {name: np.concatenate([each[name] for each in made], 2) for name in methods.LABELS}
    tried = np.isin(back, weeks)
    # No method can foresee a strike or an undeclared holiday, so such days would choose by luck.
    ordinary = methods.ordinary_days(values, days)
    actual = np.where(ordinary[:, None] | ~ordinary[tried].any(), values, np.nan)[:, :, tried]
    errors = {name: _trial_error(trial, actual) for name, trial in trials.items()}
    # However well they have done, these two would carry a strike or a storm into the forecast.
    unsafe = {"last_week": not ordinary[back == 0].all(), "weekday_mean": not ordinary.all()}
    eligible = [name for name in errors if not unsafe.get(name)]
    best = min(eligible, key=lambda name: round(errors[name], 9))
    return Training(counts, tried, trials, errors, best)


@dataclass(frozen=True)
class Banded:
    """By direction, series, day and hour."""

    forecast: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def covers(self, actual: np.ndarray) -> tuple[int, int]:
        """How many known values lie within the band, and of how many."""
        inside = (self.low - 1e-6 <= actual) & (actual <= self.high + 1e-6)
        return int(inside.sum()), int((~np.isnan(actual + self.low)).sum())


def add_up(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Sums over groups of stations (rows of `members`); NaN where no member is known."""
    sums, known = (
        np.einsum("gs,dsth->dgth", members, part, optimize=True)
        for part in (np.nan_to_num(values), ~np.isnan(values) * 1.0)
    )
    return np.where(known > 0, sums, np.nan)


@dataclass(frozen=True)
class Outlook:
    training: Training
    dates: pd.DatetimeIndex
    ahead: Days
    forecasts: dict[str, np.ndarray]

    def banded(self, method: str, members: np.ndarray | None = None, daily: bool = False) -> Banded:
        """The forecast of each station, or of each group of them; by the hour, or by the day."""
        training = self.training
        forecast, tried = self.forecasts[method], training.trials[method]
        actual = training.counts.values[:, :, training.trial_days]
        if members is not None:
            # A station that was closed must be missing from both sums.
            tried, actual = add_up(tried + 0 * actual, members), add_up(actual + 0 * tried, members)
            forecast = (
                self.of_groups(members) if method == "components" else add_up(forecast, members)
            )
        if daily:
            tried, actual, forecast = (v.sum(-1, keepdims=True) for v in (tried, actual, forecast))
        days = training.days
        limits = bands.band(
            tried, actual, days[training.trial_days], forecast, self.ahead, days.numbers[-1]
        )
        return Banded(forecast, *limits)

    def rows(self, banded: Banded, series: pd.Index, daily: bool = False) -> pd.DataFrame:
        counts, times = self.training.counts, self.dates.to_numpy()[:, None]
        if not daily:
            times = times + counts.hours.astype("timedelta64[h]")
        index = pd.MultiIndex.from_product(
            [series, counts.directions, times.ravel()],
            names=[series.name, "direction", "day" if daily else "time"],
        )
        columns = {name: v.swapaxes(0, 1).ravel().round(2) for name, v in vars(banded).items()}
        return pd.DataFrame(columns, index).dropna(subset="forecast").reset_index()

    def of_groups(self, members: np.ndarray) -> np.ndarray:
        """The paper's method on each group's own curves. A closed station counts as on a usual day."""
        values, days = self.training.counts.values, self.training.days
        whole = np.where(np.isnan(values), methods.weekday_mean(values, days, days), values)
        return methods.components(add_up(whole, members), days, self.ahead)


@cached
def outlook(period: Period, days: int) -> Outlook:
    """The forecast of the `days` days from the period's end."""
    training = train(period)
    dates = pd.date_range(period.end, periods=days)
    types = day_types(period.dataset, dates)
    calendar = calendar_between(period.dataset.rules, dates.min().date(), dates.max().date())
    wanted = calendar.matches(dates, period.selection.filters.day_types)
    ahead = days_of(dates[wanted], types[wanted], training.counts.week)
    forecasts = methods.every_method(training.counts.values, training.days, ahead)
    return Outlook(training, dates[wanted], ahead, forecasts)


def actuals(period: Period, made: Outlook, end: dt.date) -> np.ndarray:
    """What happened on a forecast's days, as far as they lie before `end`."""
    counts = replace(period, end=end).counts()
    return counts.window().laid_out(made.training.counts, made.dates)
