"""What a forecast may learn from: the days before its origin, and the users' events."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.station_counts import Counts, Period, counts_of
from ridelens.analytics.model.counts.week import day_types
from ridelens.analytics.model.history import events as of_events
from ridelens.analytics.model.history.almanac import YEAR
from ridelens.analytics.model.joining import among
from ridelens.analytics.model.selection import Selection
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.events import Event

FEWEST_WEEKS, RECENT_WEEKS, MOST_WEEKS = 2, 4, 8 * 52
CLOSED_AFTER_DAYS = 5
"""A station that has had no riders on so many days, up to the last, is closed."""


class TooLittleHistory(CannotAnswer):
    pass


@dataclass(frozen=True)
class Learning:
    selection: Selection
    origin: dt.date
    weeks: int | None
    """Without this, trend and season are learned from all the history, and all else from the
    `RECENT_WEEKS`."""
    events: tuple[Event, ...]

    @property
    def recent(self) -> Period:
        return self._last(self.weeks or RECENT_WEEKS)

    @property
    def whole(self) -> Period:
        return self._last(self.weeks or MOST_WEEKS)

    def _last(self, weeks: int) -> Period:
        return Period(self.selection, self.origin - dt.timedelta(weeks=weeks), self.origin)

    def earlier(self, weeks: int) -> "Learning":
        """As it would have been then, when later events were not known."""
        origin = self.origin - dt.timedelta(weeks=weeks)
        return replace(
            self, origin=origin, events=tuple(e for e in self.events if e.first < origin)
        )

    def touched(self, event: Event, places: pd.Index, dates: pd.DatetimeIndex) -> np.ndarray:
        """By place and date."""
        where = of_events.places_of(event, self.selection.source, places)
        return np.outer(where, of_events.days_of(event, dates))

    def disturbed(self, places: pd.Index, dates: pd.DatetimeIndex) -> np.ndarray:
        """By place and date: whether an event makes it no day to learn from."""
        found = np.zeros((len(places), len(dates)), bool)
        for event in self.events:
            if event.kind != "lasting":
                found |= self.touched(event, places, dates)
        return found


@dataclass(frozen=True)
class History:
    """Both counts have the same directions and stations, and NaN for gaps."""

    daily: Counts
    """Every date up to the origin, with one place on the axis of hours."""
    recent: Counts
    """The recent weeks' days that have counts, by the hour if the source has hours."""
    as_counted: np.ndarray
    """The values of `daily` with the days of events in them."""
    is_closed: np.ndarray
    """By direction and station, where no event explains it."""


@cached
def daily_counts(selection: Selection) -> Counts:
    counts = counts_of(selection)
    return replace(counts, values=gaps.day_totals(counts.values)[..., None], hours=counts.hours[:1])


@cached
def history(learning: Learning) -> History:
    recent = _enough(learning.recent)
    counted = daily_counts(learning.selection).between(learning.whole.first, learning.origin)
    last_year = counted.between(learning.origin - dt.timedelta(YEAR), None).values
    like = counted.window()
    is_used = among(like.stations.index, counted.stations.index[last_year.any((0, 2, 3))])
    dates = pd.date_range(like.days[0], learning.origin - dt.timedelta(1))
    daily = replace(like, stations=like.stations[is_used], days=dates)
    values = like.laid_out(daily, dates)

    # Against all the years, a station that has lost most of its riders would pass for closed.
    recent = replace(
        recent,
        values=recent.laid_out(replace(daily, hours=recent.hours), recent.days),
        directions=daily.directions,
        stations=daily.stations,
    )
    at, totals = dates.get_indexer(recent.days), gaps.day_totals(recent.values)[..., None]
    totals[np.isnan(values[:, :, at]) & (totals < gaps.UNLIKELY)] = np.nan
    values[:, :, at] = totals

    disturbed = learning.disturbed(daily.stations.index, dates)
    last = at[-CLOSED_AFTER_DAYS:]
    is_explained = disturbed[:, last].any(1)
    is_closed = np.isnan(values[:, :, last]).all((2, 3)) | ~(np.nansum(totals, (2, 3)) > 0)
    learned = np.where(disturbed[..., None], np.nan, values)
    recent.values[np.isnan(learned[:, :, at, 0])] = np.nan
    is_known = ~np.isnan(recent.values[..., 0]).all((0, 1))
    if (~np.isnan(learned).all((0, 1, 3))).sum() < 7 or not is_known.any():
        raise TooLittleHistory(
            "Events leave too few days to learn from. Switch off “Use the events”."
        )
    daily = replace(daily, values=learned, types=day_types(learning.recent.dataset, dates))
    return History(daily, recent.on(is_known), values, is_closed & ~is_explained)


def _enough(period: Period) -> Counts:
    """The period's days with their gaps marked, provided that they are enough to learn from."""
    assert period.first and period.end
    counts = period.counts()
    counts = counts.window() if len(counts.days) else counts
    whole = ~np.isnan(counts.values[..., :1]).all((0, 1, 3))
    dates = counts.days[whole]
    # A weekday must come round again, for a forecast to be tried on it.
    if len(dates) < FEWEST_WEEKS * max(dates.day_of_week.nunique(), 1) or np.ptp(dates).days < 7:
        raise TooLittleHistory(
            f"A forecast needs at least {FEWEST_WEEKS} weeks ({7 * FEWEST_WEEKS} days) of history, "
            f"and does better with 4. In the {(period.end - period.first).days // 7} weeks before "
            f"{words.date(period.end)} there are counts for {words.count(len(dates), 'day')}."
        )
    return counts.on(whole)
