"""Each of a source's days beside what is usual for it, and the days that compare like with like."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.history import unusual
from ridelens.analytics.model.history.almanac import Almanac, almanac
from ridelens.analytics.model.history.by_day import at_any_date, by_day
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.sources import RiderSource

TELLING = 0.05
"""A day near a feast is unlike others if such days mostly depart by this much."""
BEYOND_CHANCE = 3
"""And by so many times the median departure of a day, over the root of the years seen."""
RECURS = 3


def calendar_of(source: RiderSource) -> Almanac:
    assert source.span
    return almanac(source.dataset, *source.span)


def days_of(selection: Selection) -> pd.DataFrame:
    """By whole day, whatever the filters on dates: rides, weekday (from 0), holiday, usual, unusual,
    and feast (whether a feast nearby usually makes it differ). A holiday is never unusual, and nor
    is a day that is as low near its feast as in other years."""
    return _days_of(at_any_date(selection))


@cached
def _days_of(selection: Selection) -> pd.DataFrame:
    source, counted = selection.source, by_day(selection)
    dates, calendar = source.whole_days(), calendar_of(source)
    at = calendar.dates.get_indexer(dates)
    days = pd.DataFrame(
        {"rides": counted.on(dates).sum(0), "weekday": calendar.weekdays[at]}, dates
    )
    days = days.assign(holiday=calendar.is_holiday[at], occasion=calendar.occasions[at])
    plain = days[~days.holiday]
    is_short = plain.weekday.value_counts().median() < unusual.FEWEST_ALIKE
    plain = plain.assign(
        kind=calendar.week.classes(plain.weekday.to_numpy()) if is_short else plain.weekday
    )
    first = unusual.judged(plain)
    apart = np.log((plain.rides + 1) / (first.usual + 1))
    near_feasts = apart.where(plain.occasion > 0).groupby(plain.occasion)
    effect, seen = near_feasts.transform("median").fillna(0), near_feasts.transform("size")
    factor = np.exp(effect.where(seen >= RECURS, 0))
    again = unusual.judged(plain.assign(rides=plain.rides / factor))
    least = np.maximum(TELLING, BEYOND_CHANCE * apart.abs().median() / np.sqrt(seen))
    return days.drop(columns="occasion").assign(
        usual=again.usual * factor,
        unusual=(first.unusual & again.unusual).reindex(dates, fill_value=False),
        feast=(effect.abs() > least).reindex(dates, fill_value=False),
    )


def compared(selection: Selection) -> pd.Series:
    """The weekday of each day that compares like with like, by date. Holidays, unusual days and days
    that a feast bears on are not among them. The whole network decides which those are, so that
    every station and line is compared on the same days."""
    days = days_of(Selection(selection.source, Filters()))
    return days.weekday[
        days.index.isin(selection.dates) & ~(days.holiday | days.unusual | days.feast)
    ]
