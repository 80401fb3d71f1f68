"""Which services run on a date. A feed that does not cover it stands in by the type of day."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model.service import feeds, typed
from ridelens.analytics.model.service.feeds import Feed
from ridelens.analytics.model.service.timetable import timetable
from ridelens.data import words
from ridelens.data.days import HOLIDAY, WEEK, Calendar, calendar_between
from ridelens.data.store.dataset import Dataset

Dates = NDArray[np.datetime64]

EARLIEST, LATEST = np.datetime64("1980-01-01"), np.datetime64("2100-12-31")
LEAST_OF_USUAL = 0.25
"""A feed's first and last days have this share of the trips of its busiest such weekday. Many feeds
have a few services that run on long after the rest."""
EDGE_DAYS = 2
"""Its calendar may begin or end with so many quieter days, such as a weekend or a holiday."""
NEAREST_WEEKS = 8


def weekday(dates: Dates) -> NDArray[np.int64]:
    return (dates - np.datetime64("1970-01-05")).astype(np.int64) % 7


@dataclass(frozen=True, eq=False)
class FeedDays:
    feed: Feed
    weeks: pd.DataFrame
    """service (its number), first, last, and a column for each weekday from 0."""
    exceptions: pd.DataFrame
    """service, day, runs."""
    trips: pd.Series
    """By each date that the feed covers."""

    @property
    def span(self) -> tuple[np.datetime64, np.datetime64]:
        return self.dates[0], self.dates[-1]

    @property
    def dates(self) -> Dates:
        return self.trips.index.to_numpy("datetime64[D]")

    def stand_in(self, day: np.datetime64, name: str, calendar: Calendar) -> np.datetime64:
        """Of its nearest dates of that weekday, the one with the median number of trips. If it has
        none, any working day stands for a working day, and either day of a weekend for the other."""
        group = calendar.weekend if name in calendar.weekend else calendar.working
        for names in ([name], group):
            alike = self.trips[np.isin(weekday(self.dates), [WEEK.index(each) for each in names])]
            if len(alike):
                nearest = (
                    alike.head(NEAREST_WEEKS) if day < self.span[0] else alike.tail(NEAREST_WEEKS)
                )
                return np.datetime64(median_day(nearest), "D")
        return np.datetime64("NaT", "D")


def median_day(trips: pd.Series) -> dt.date:
    return trips.index[trips == trips.quantile(0.5, interpolation="higher")][0].date()


def _runs(
    weeks: pd.DataFrame, exceptions: pd.DataFrame, dates: Dates, services: int
) -> NDArray[np.bool_]:
    """By date and service, as GTFS defines it."""
    distinct, back = np.unique(dates, return_inverse=True)
    runs, day = np.zeros((len(distinct), services), bool), distinct[:, None]
    is_within = (weeks["first"].to_numpy("datetime64[D]") <= day) & (
        day <= weeks["last"].to_numpy("datetime64[D]")
    )
    at, row = np.nonzero(is_within & weeks[list(range(7))].to_numpy(bool).T[weekday(distinct)])
    runs[at, weeks.service.to_numpy()[row]] = True
    at = pd.Index(distinct).get_indexer(exceptions.day)
    runs[at[at >= 0], exceptions.service.to_numpy()[at >= 0]] = exceptions.runs.to_numpy()[at >= 0]
    return runs[back]


def _service_count(dataset: Dataset) -> int:
    return feeds.FIRST_SERVICE + sum(len(feed.services) for feed in feeds.every(dataset))


@cached
def feed_days(dataset: Dataset) -> tuple[FeedDays, ...]:
    """Of each feed on some day of which anything runs."""
    found, services = [], _service_count(dataset)
    for feed in feeds.every(dataset):
        within = f"greatest(least({{}}, DATE '{LATEST}'), DATE '{EARLIEST}')".format
        weeks = dataset.select(f"""
            SELECT service, {within("first_day")} AS first, {within("last_day")} AS last,
                   {", ".join(f'weekdays[{day + 1}] AS "{day}"' for day in range(7))}
            FROM {feed.table("weeks")}""").rename(columns={str(day): day for day in range(7)})
        exceptions = dataset.select(f"""FROM {feed.table("exceptions")}
                                        WHERE day BETWEEN DATE '{EARLIEST}' AND DATE '{LATEST}'""")
        weeks, exceptions = (
            rows.assign(service=rows.service.map(feed.numbers)).dropna().astype({"service": int})
            for rows in (weeks, exceptions)
        )
        each = np.bincount(timetable(dataset).trips.service, minlength=services)
        if len(trips := _covered(weeks, exceptions, each)):
            found.append(FeedDays(feed, weeks, exceptions, trips))
    return tuple(found)


def _covered(
    weeks: pd.DataFrame, exceptions: pd.DataFrame, trips_of: NDArray[np.intp]
) -> pd.Series:
    ends = pd.concat([weeks["first"], weeks["last"], exceptions.day[exceptions.runs]])
    if ends.empty:
        return pd.Series()
    dates = pd.date_range(ends.min(), ends.max()).to_numpy("datetime64[D]")
    years = np.array_split(dates, len(dates) // 366 + 1)
    counts = np.concatenate(
        [_runs(weeks, exceptions, own, len(trips_of)) @ trips_of for own in years]
    )
    trips = pd.Series(counts, dates)
    most = trips.groupby(weekday(dates)).transform("max")
    busy = np.flatnonzero((trips > 0) & (trips >= LEAST_OF_USUAL * most))
    if not len(busy):
        return pd.Series()
    first = 0 if busy[0] <= EDGE_DAYS else busy[0]
    return trips.iloc[
        first : len(trips) if len(trips) - 1 - busy[-1] <= EDGE_DAYS else busy[-1] + 1
    ]


@dataclass(frozen=True)
class Running:
    services: NDArray[np.bool_]
    """By date and service."""
    stood_in: dict[FeedDays, int]
    """For how many of the dates each feed stands in."""


def on(dataset: Dataset, dates: Dates) -> Running:
    """Of a feed's versions, the one that began last among those that cover a date holds for it. If none
    does, the nearest stands in. A holiday then has the service of the weekend's last day."""
    dates, services = np.asarray(dates, "datetime64[D]"), _service_count(dataset)
    runs, stood_in = np.zeros((len(dates), services), bool), {}
    if not len(dates):
        return Running(runs, {})
    calendar = calendar_between(dataset.rules, dates.min().item(), dates.max().item())
    is_working, names = calendar.is_working(dates), calendar.types(dates)
    runs[:, typed.WORKING_SERVICE], runs[:, typed.WEEKEND_SERVICE] = is_working, ~is_working
    names = np.where(names == HOLIDAY, calendar.weekend[-1], names)
    every = feed_days(dataset.whole)
    for agency in {days.feed.agency for days in every}:
        versions = [days for days in every if days.feed.agency == agency]
        versions.sort(key=lambda days: (days.span[0], days.feed.source), reverse=True)
        away = np.array([abs(dates - dates.clip(*days.span)).astype(int) for days in versions])
        for number, days in enumerate(versions):
            own = np.flatnonzero(away.argmin(axis=0) == number)
            meant, outside = dates[own], away[number, own] > 0
            for is_early, name in set(
                zip(meant[outside] < days.span[0], names[own][outside], strict=True)
            ):
                alike = outside & (names[own] == name) & ((dates[own] < days.span[0]) == is_early)
                meant[alike] = days.stand_in(dates[own][alike][0], name, calendar)
            runs[own] |= _runs(days.weeks, days.exceptions, meant, services)
            if outside.any():
                stood_in[days] = int(outside.sum())
    return Running(runs, stood_in)


def usual_week(dataset: Dataset) -> Dates:
    """For figures that have no dates: seven days with no holiday, for which every feed stands in."""
    first = max((days.span[1] for days in feed_days(dataset.whole)), default=EARLIEST) + 2
    later = first + np.arange(366)
    calendar = calendar_between(dataset.rules, later[0].item(), later[-1].item())
    is_odd = np.isin(later, np.array([*calendar.holidays, *calendar.swapped], "datetime64[D]"))
    return later[np.convolve(is_odd, np.ones(9), "valid").argmin() + 1 :][:7]


def notes(dataset: Dataset, dates: Dates) -> list[Sentence]:
    said = []
    for days, count in on(dataset, dates).stood_in.items():
        lacks = f"{count:,} of these {len(dates):,} days" if count < len(dates) else "these days"
        said.append(
            f"{days.feed.name} runs from {words.period(*days.trips.index[[0, -1]])}, and does not "
            f"cover {words.date(dates[0].item()) if len(dates) == 1 else lacks}. Its usual service on "
            "the same day of the week stands in, and on a holiday that of the weekend's last day."
        )
    return list(map(Sentence, said))
