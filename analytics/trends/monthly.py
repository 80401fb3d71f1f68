"""Riders by month, and their comparison like with like.

A month is reduced to a mean for each weekday. Two months are compared on one week of those means, so
five Saturdays are no growth, and the changes of the parts add up to that of the whole.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.week import Week
from ridelens.analytics.model.history import ordinary
from ridelens.analytics.model.history.by_day import KEYS, by_day
from ridelens.analytics.model.history.persistence import variance_factor
from ridelens.analytics.model.ridership import DECIMALS, NO_RIDES_LEFT, PLACES
from ridelens.analytics.model.selection import Selection, dates_of
from ridelens.data.days import WEEK
from ridelens.data.errors import CannotAnswer

LEAST_COVERED = 0.5
"""A month with fewer of its days than this is compared with no other."""
MOSTLY_OPEN = 0.75


@dataclass(frozen=True)
class Monthly:
    keys: pd.Index
    months: pd.PeriodIndex
    totals: np.ndarray
    """By key and month. NaN for typical days, which have no sum."""
    weekdays: np.ndarray
    """By key, month and weekday: the mean of the days compared. NaN where the month has none."""

    def week(self, month: pd.Period | None) -> np.ndarray:
        """By key and weekday."""
        if month is None or month not in self.months:
            return np.full((len(self.keys), 7), np.nan)
        return self.weekdays[:, self.months.get_loc(month)]

    def alike(self, month: pd.Period, other: pd.Period | None) -> tuple[np.ndarray, np.ndarray]:
        """By key: riders a day in each of two months, on the weekdays that both have."""
        own, theirs = self.week(month), self.week(other)
        return gaps.mean(own + 0 * theirs, 1), gaps.mean(theirs + 0 * own, 1)

    def growth(self, month: pd.Period, other: pd.Period | None) -> np.ndarray:
        """By key, as a share: -0.1 is a fall by a tenth."""
        return gaps.ratio(*self.alike(month, other), np.nan) - 1

    def grouped(self, groups: pd.Series) -> "Monthly":
        """`groups` gives each key's group."""
        number, names = groups.reindex(self.keys).factorize(sort=True)
        totals, weekdays = (
            np.zeros((len(names), *v.shape[1:])) for v in (self.totals, self.weekdays)
        )
        np.add.at(totals, number, self.totals)
        np.add.at(weekdays, number, self.weekdays)
        return replace(self, keys=names, totals=totals, weekdays=weekdays)


def month_of(selection: Selection) -> str:
    """SQL for a row's month."""
    return f"strftime({'day' if 'dates' in selection.source.has else 'first_day'}, '%Y-%m')"


@cached
def dates_with_riders(selection: Selection) -> pd.DatetimeIndex:
    """All the source's dates within the filters, whole days or not."""
    dates = selection.within_filters(selection.source.coverage().index)
    if not by_day(selection).on(dates).any():
        raise CannotAnswer(NO_RIDES_LEFT)
    return dates


@cached
def coverage(selection: Selection) -> pd.DataFrame:
    """By month: days (the whole days that it has), and share (those, of the days that it could have)."""
    calendar, asked = selection.source.dataset.calendar, selection.filters
    if "dates" not in selection.source.has:
        months = pd.PeriodIndex(selection.by_period.select("first_day").first_day, freq="M")
        return pd.DataFrame({"days": np.nan, "share": 1.0}, months)
    months = dates_with_riders(selection).to_period("M").unique()
    every = pd.DatetimeIndex(
        np.concatenate([pd.date_range(m.start_time, m.end_time) for m in months])
    )
    is_possible = calendar.matches(every, asked.day_types)
    is_possible &= asked.changed(from_date=None, to_date=None).keeps_dates(every)
    # A service that does not run on Sundays lacks no Sunday.
    is_possible &= (
        np.isin(calendar.groups(every), calendar.groups(selection.dates)) | selection.dates.empty
    )
    days, possible = (
        own.to_period("M").value_counts().reindex(months, fill_value=0)
        for own in (selection.dates, every[is_possible])
    )
    return pd.DataFrame({"days": days, "share": days / possible.clip(lower=1)})


@cached
def monthly(selection: Selection, key: str | None = None) -> Monthly:
    """In all, or by one of the `KEYS`."""
    if "dates" not in selection.source.has:
        return _of_periods(selection, key)
    counted, months = by_day(selection, *filter(None, [key])), coverage(selection).index
    dates, weekday = dates_with_riders(selection), ordinary.compared(selection)
    totals = counted.summed(pd.Series(months.get_indexer(dates.to_period("M")), dates))
    month = months.get_indexer(weekday.index.to_period("M"))
    cell = (7 * month + weekday)[coverage(selection).share.to_numpy()[month] >= LEAST_COVERED]
    means = counted.summed(cell) / cell.value_counts()
    weekdays = means.reindex(columns=range(7 * len(months))).to_numpy(float, copy=True)
    weekdays = weekdays.reshape(len(counted.keys), len(months), 7)
    working = [*Week.of(selection.source.dataset).working]
    is_lacking = np.isnan(weekdays[..., working]) & np.isin(working, weekday)
    usual = gaps.mean(weekdays[..., working], 2)[..., None]
    weekdays[..., working] = np.where(is_lacking, usual, weekdays[..., working])
    return Monthly(
        pd.Index(counted.keys.iloc[:, 0]), months, totals.to_numpy().round(DECIMALS), weekdays
    )


def _of_periods(selection: Selection, key: str | None) -> Monthly:
    dataset, months = selection.source.dataset, coverage(selection).index
    named = KEYS[key] if key else "'all'"
    rows = (
        selection.by_period.tallied(*PLACES if key == "station" else ())
        .select(f"{named} AS key, first_day, last_day, day_type, sum(n)::DOUBLE AS riders")
        .dropna(subset="key")
    )
    if not rows.riders.any():
        raise CannotAnswer(NO_RIDES_LEFT)
    keys, is_typical = pd.Index(rows.key.unique()), selection.source.grain == "typical"
    totals = np.full((len(keys), len(months)), np.nan if is_typical else 0.0)
    weekdays = np.full((len(keys), len(months), 7), np.nan)
    for (first, last, day_type), own in rows.groupby(
        ["first_day", "last_day", "day_type"], dropna=False
    ):
        at, riders = (
            months.get_loc(first.to_period("M")),
            own.set_index("key").riders.reindex(keys, fill_value=0),
        )
        totals[:, at] += riders.to_numpy()
        days = 1 if is_typical else max(len(dates_of(dataset, first, last, day_type)), 1)
        types = dataset.calendar.spelled_out([day_type]) if isinstance(day_type, str) else WEEK
        weekdays[:, at, np.isin(WEEK, types)] = riders.to_numpy()[:, None] / days
    return Monthly(keys, months, totals, weekdays)


@cached
def open_stations(selection: Selection) -> np.ndarray:
    """By station and month of `monthly`: whether it had riders, and few days that were gaps."""
    stations = monthly(selection, "station")
    has_riders = np.nansum(stations.weekdays, 2) > 0
    if "dates" not in selection.source.has or (weekday := ordinary.compared(selection)).empty:
        return has_riders
    riders, types = by_day(selection, "station").on(weekday.index), weekday.to_numpy()
    classes = Week.of(selection.source.dataset).classes(types)
    is_open = pd.DataFrame(~gaps.find(riders[None, ..., None], types, classes)[0].T)
    share = is_open.groupby(weekday.index.to_period("M")).mean().reindex(stations.months)
    return has_riders & (share.to_numpy().T >= MOSTLY_OPEN)


def same_station_growth(selection: Selection, month: pd.Period, other: pd.Period) -> float:
    """Of the stations that were open in both months."""
    stations, is_open = monthly(selection, "station"), open_stations(selection)
    if other not in stations.months:
        return np.nan
    both = is_open[:, stations.months.get_indexer([month, other])].all(1)
    now, before = (own[both].sum() for own in stations.alike(month, other))
    return now / before - 1 if before > 0 else np.nan


def noise(selection: Selection, months: tuple[pd.Period, pd.Period]) -> float:
    """The standard error of the growth from one month to the other. It is what their days vary by
    around a straight line, and never less than counting alone brings."""
    every = monthly(selection)
    totals = every.totals[0, every.months.get_indexer(list(months))]
    counting = float(np.nansum(1 / totals.clip(min=1)))
    if "dates" not in selection.source.has:
        return counting**0.5
    weekday = ordinary.compared(selection)
    weekday = weekday[weekday.index.to_period("M").isin(months)]
    rides, month = ordinary.days_of(selection).rides[weekday.index], weekday.index.to_period("M")
    shares = (rides / rides.groupby(month).transform("mean")).fillna(0)
    is_of = pd.get_dummies(month).to_numpy(float)
    fitted = np.c_[
        pd.get_dummies(weekday).to_numpy(float),
        is_of,
        is_of * weekday.index.day.to_numpy()[:, None],
    ]
    departures = shares - fitted @ np.linalg.lstsq(fitted, shares)[0]
    variance = (departures**2).sum() / max(len(shares) - fitted.shape[1], 1)
    variance *= variance_factor(departures.to_frame(), 4)[0] * (1 / month.value_counts()).sum()
    return max(variance, counting) ** 0.5
