"""One forecast from one origin, by the day and by the hour. Arrays are by direction, series, day and
hour, and those by the day have one place on the last axis."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.forecast import bands, methods, planned, seasonal
from ridelens.analytics.forecast.bands import Banded
from ridelens.analytics.forecast.learning import FEWEST_WEEKS, History, Learning, history
from ridelens.analytics.forecast.methods import SEASONAL, Days
from ridelens.analytics.forecast.settings import MOST_DAYS
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.station_counts import Counts
from ridelens.analytics.model.counts.week import Week
from ridelens.analytics.model.history.almanac import Almanac, almanac
from ridelens.data import interest
from ridelens.data.days import calendar_between

HOURLY_DAYS = 28
"""So many days are forecast by the hour."""
MOST_TRIAL_WEEKS = 3
STEADY, TOWARDS_THE_PROFILE = 0.05, 0.7
"""Without a season, a forecast that lies within about the first share of the pooled profile's is
drawn by the second towards it."""


def days_of(dates: pd.DatetimeIndex, types: np.ndarray, week: Week) -> Days:
    return Days(dates.to_numpy().astype("datetime64[D]").astype(int), types, week)


def _days(counts: Counts) -> Days:
    return days_of(counts.days, counts.types, counts.week)


def add_up(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Sums over groups of stations (rows of `members`); NaN where no member is known."""
    is_known = ~np.isnan(values)
    sums, known = (
        np.einsum("gs,dsth->dgth", members, part)
        for part in (np.where(is_known, values, 0), is_known)
    )
    return np.where(known > 0, sums, np.nan)


@dataclass(frozen=True)
class Reach:
    """All days from the origin, for four weeks or a year. A shorter forecast is a part of that, so
    the slider of days forecasts nothing again."""

    learning: Learning
    days: int

    @property
    def past(self) -> History:
        return history(self.learning)

    @property
    def calendar(self) -> Almanac:
        """Of the past days and those ahead."""
        last = self.learning.origin + dt.timedelta(self.days - 1)
        return almanac(self.learning.recent.dataset, self.past.daily.days[0].date(), last)

    @property
    def dates(self) -> pd.DatetimeIndex:
        return self.calendar.dates[-self.days :]

    @property
    def ahead(self) -> Days:
        return days_of(self.dates, self.calendar.types[-self.days :], self.calendar.week)

    @cached
    def is_open(self) -> np.ndarray:
        return planned.is_open(self.learning, self.past, self.dates)

    @cached
    def expected(self) -> seasonal.Expected:
        values, is_open = self.past.daily.values, self.is_open()
        interest.going_over(is_open.size)
        return seasonal.expected(
            values.reshape(-1, values.shape[2]),
            self.calendar,
            is_open.reshape(-1, self.days),
            planned.steps(self.learning, self.past),
        )

    @cached
    def by_day(self, method: str) -> np.ndarray:
        recent, name = self.past.recent, methods.for_hours(method)
        totals = gaps.day_totals(recent.values)[..., None]
        made = self._as_planned(methods.forecast(name, totals, _days(recent), self.ahead))
        # Where most hours are nearly empty, they tell nothing more of a day's total.
        is_telling = gaps.mean(totals.ravel(), 0) / len(recent.hours) >= methods.SMALL_COUNT
        if len(recent.hours) > 1 and (method != SEASONAL or is_telling):
            made[:, :, :HOURLY_DAYS] = self.by_hour(name).sum(-1, keepdims=True)
        return self._with_trend_and_season(made) if method == SEASONAL else made

    @cached
    def by_hour(self, method: str) -> np.ndarray:
        if self.days > HOURLY_DAYS:
            return replace(self, days=HOURLY_DAYS).by_hour(method)
        if method == SEASONAL:
            return self.by_day(method) * _shares(self.by_hour(methods.for_hours(method)))
        recent = self.past.recent
        return self._as_planned(methods.forecast(method, recent.values, _days(recent), self.ahead))

    def _as_planned(self, made: np.ndarray) -> np.ndarray:
        """A closed station is 0, unless the whole network has no such day."""
        made = made * planned.repeats(self.learning, self.past, self.dates)[..., None]
        closed = np.where(np.isnan(made).all((0, 1), keepdims=True), np.nan, 0)
        return np.where(self.is_open()[..., None], made, closed)

    def _with_trend_and_season(self, profile: np.ndarray) -> np.ndarray:
        made = self._as_planned(self.expected().riders.reshape(profile.shape))
        since = self.past.recent.days[0].date()
        has_changed = any(e.kind == "lasting" and since < e.first for e in self.learning.events)
        if not (self.expected().has_season or has_changed):
            own, flat = (
                np.nansum((v + 0 * made + 0 * profile)[:, :, :HOURLY_DAYS]) for v in (made, profile)
            )
            pull = TOWARDS_THE_PROFILE / (1 + (np.log((own + 1) / (flat + 1)) / STEADY) ** 4)
            made += pull * np.nan_to_num(profile - made)
        return np.where(np.isnan(profile).all((0, 1), keepdims=True), np.nan, made)


def _shares(by_hour: np.ndarray) -> np.ndarray:
    """Each hour's share of its day. A station that has none of late takes the network's."""
    network = np.nansum(by_hour, 1, keepdims=True)
    own, usual = (gaps.ratio(v, v.sum(-1, keepdims=True), np.nan) for v in (by_hour, network))
    return np.where(np.isnan(own), np.nan_to_num(usual, nan=1 / by_hour.shape[-1]), own)


def trial_weeks(recent: Counts) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each of the last training weeks, oldest first: the days before it, and its own."""
    back = (recent.days[-1] - recent.days).days.to_numpy() // 7
    weeks = np.unique(back)[:-1]
    weeks = weeks[: int(np.clip(len(weeks) + 1 - FEWEST_WEEKS, 1, MOST_TRIAL_WEEKS))]
    return [(back > week, back == week) for week in weeks[::-1]]


@dataclass(frozen=True)
class Trials:
    """The last training weeks, each forecast from the days before it."""

    tried: np.ndarray
    actual: np.ndarray
    days: Days


def trials(learning: Learning, method: str, members: np.ndarray | None = None) -> Trials:
    """Of each station, or of each group of them."""
    recent = history(learning).recent
    values, days = recent.values, _days(recent)
    if members is not None:
        values = _of_groups(recent, members)
    made, tried = [values[:, :, :0]], np.zeros(len(recent.days), bool)
    for before, own in trial_weeks(recent):
        made.append(methods.forecast(method, values[:, :, before], days[before], days[own]))
        tried |= own
    return Trials(np.concatenate(made, 2), values[:, :, tried], days[tried])


def _of_groups(recent: Counts, members: np.ndarray) -> np.ndarray:
    """A station that was closed counts as on a usual day."""
    values, days = recent.values, _days(recent)
    patchy = np.isnan(values[..., 0]).any((0, 2))
    usual = methods.weekday_mean(values[:, patchy], days, days)
    fill = np.where(np.isnan(values[:, patchy]), np.nan_to_num(usual), 0)
    return add_up(values, members) + np.nan_to_num(add_up(fill, members[:, patchy]))


@dataclass(frozen=True)
class Outlook:
    """The days asked for: so many from the origin, of the types that the filters leave."""

    learning: Learning
    days: int
    method: str

    @property
    def reach(self) -> Reach:
        return Reach(self.learning, HOURLY_DAYS if self.days <= HOURLY_DAYS else MOST_DAYS)

    @property
    def counts(self) -> Counts:
        """Of the recent training days."""
        return history(self.learning).recent

    @cached
    def wanted(self, by_hour: bool = False) -> np.ndarray:
        """Positions in the reach."""
        dates = self.reach.dates[: min(self.days, HOURLY_DAYS) if by_hour else self.days]
        calendar = calendar_between(
            self.learning.recent.dataset.rules, dates[0].date(), dates[-1].date()
        )
        return np.flatnonzero(calendar.matches(dates, self.learning.selection.filters.day_types))

    def dates(self, by_hour: bool = False) -> pd.DatetimeIndex:
        return self.reach.dates[self.wanted(by_hour)]

    def forecast(self, by_hour: bool = False) -> np.ndarray:
        made = self.reach.by_hour if by_hour else self.reach.by_day
        return made(self.method)[:, :, self.wanted(by_hour)]

    def banded(self, members: np.ndarray | None = None, by_hour: bool = False) -> Banded:
        """Of each station, or of each group of them."""
        whole, wanted = _banded(self.reach, self.method, members, by_hour), self.wanted(by_hour)
        return whole.part(np.s_[:, :, wanted])

    def banded_at(self, members: np.ndarray | None, at: tuple[int, int], by_hour: bool) -> Banded:
        """Of the series `at` a direction and row, by day and hour."""
        if members is not None or not by_hour:
            return self.banded(members, by_hour).part(at)
        own = self.reach.by_hour(self.method)[:, [at[1]]]
        misses = _misses(self.learning, methods.for_hours(self.method), None, True).of(at[1])
        return _within(misses, self.reach, own, True).part((at[0], 0, self.wanted(True)))

    def totals(self, members: np.ndarray | None, at: tuple[int, int], groups: np.ndarray) -> Banded:
        """Of the series `at` a direction and row: sums over groups of days, each a row of `groups`.
        Errors that last from day to day do not cancel."""
        days, wanted = self.banded(members).part((*at, slice(None), 0)), self.wanted()
        alike = self.reach.expected().of_network.correlation[np.ix_(wanted, wanted)]
        total = groups @ np.nan_to_num(days.forecast)
        below, above = (
            np.sqrt(
                (((reach := groups * np.nan_to_num(limit - days.forecast)) @ alike) * reach).sum(1)
            )
            for limit in (days.low, days.high)
        )
        return Banded(total, (total - below).clip(min=0), total + above)

    def rows(self, banded: Banded, series: pd.Index, by_hour: bool = False) -> pd.DataFrame:
        counts, times = self.counts, self.dates(by_hour).to_numpy()[:, None]
        if by_hour:
            times = times + counts.hours.astype("timedelta64[h]")
        index = pd.MultiIndex.from_product(
            [series, counts.directions, times.ravel()],
            names=[series.name, "direction", "time" if by_hour else "day"],
        )
        columns = {name: v.swapaxes(0, 1).ravel().round(2) for name, v in vars(banded).items()}
        return pd.DataFrame(columns, index).dropna(subset="forecast").reset_index()

    def actual(self, counts: Counts, end: dt.date, by_hour: bool = False) -> np.ndarray:
        """What these counts say happened on its days, as far as those lie before `end`."""
        seen = counts.between(self.learning.recent.first, end).window()
        return seen.laid_out(self.counts if by_hour else self.reach.past.daily, self.dates(by_hour))


def by_components(reach: Reach, members: np.ndarray) -> np.ndarray:
    """The paper's method on each group's own curves, by the hour."""
    recent, ahead = reach.past.recent, reach.ahead[np.arange(HOURLY_DAYS)]
    open_members = members * ~reach.past.is_closed.all(0)
    return methods.components(_of_groups(recent, open_members), _days(recent), ahead)


@cached
def _banded(reach: Reach, method: str, members: np.ndarray | None, by_hour: bool) -> Banded:
    interest.going_over(reach.past.recent.values.size if by_hour else 0)
    each = reach.by_hour(method) if by_hour else reach.by_day(method)
    made = each if members is None else add_up(each, members)
    if method == SEASONAL and not by_hour:
        return bands.of_model(reach.expected(), each, made, members)
    if method == "components" and members is not None:
        own = by_components(reach, members)
        made[:, :, :HOURLY_DAYS] = own if by_hour else own.sum(-1, keepdims=True)
    misses = _misses(reach.learning, methods.for_hours(method), members, by_hour)
    return _within(misses, reach, made, members is None)


@cached
def _misses(
    learning: Learning, method: str, members: np.ndarray | None, by_hour: bool
) -> bands.Misses:
    tried = trials(learning, method, members)
    forecast, actual = (
        v if by_hour else gaps.day_totals(v)[..., None] for v in (tried.tried, tried.actual)
    )
    return bands.misses(forecast, actual, tried.days)


def _within(misses: bands.Misses, reach: Reach, made: np.ndarray, are_stations: bool) -> Banded:
    """A station that is closed has no band."""
    ahead, last = reach.ahead[np.arange(made.shape[2])], _days(reach.past.recent).numbers[-1]
    low, high = bands.band(misses, made, ahead, last)
    is_closed = are_stations & (made.sum(-1, keepdims=True) == 0)
    return Banded(made, low, np.where(is_closed, 0, high))
