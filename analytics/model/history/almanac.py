"""What the calendar says of each date in a run, past or future."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.counts.week import HOLIDAY, Week, day_types
from ridelens.data import days
from ridelens.data.store.dataset import Dataset

YEAR = 364
"""Days back to the same weekday of the year before."""
REACH = 4
"""So many days either side of a feast may be unlike other days."""


@dataclass(frozen=True)
class Almanac:
    dates: pd.DatetimeIndex
    """Without gaps."""
    types: np.ndarray
    """See `day_types`."""
    weekdays: np.ndarray
    """The type that each would have if it were no holiday."""
    occasions: np.ndarray
    """A number that days share if they lie alike to the same feast, such as the working day before
    Thanksgiving in every year. It is 0 for an ordinary day."""
    week: Week

    def __len__(self) -> int:
        return len(self.dates)

    def __getitem__(self, which: slice) -> Self:
        names = "dates", "types", "weekdays", "occasions"
        return replace(self, **{name: getattr(self, name)[which] for name in names})

    @property
    def is_holiday(self) -> np.ndarray:
        return self.types == HOLIDAY

    @property
    def is_ordinary(self) -> np.ndarray:
        return self.occasions == 0


@cached
def almanac(dataset: Dataset, first: dt.date, last: dt.date) -> Almanac:
    dates, week = pd.date_range(first, last), Week.of(dataset)
    types = day_types(dataset, dates)
    is_holiday = types == HOLIDAY
    weekdays = np.where(is_holiday, dates.day_of_week, types)
    feasts = pd.Series(days.feasts(dataset.rules, first.year - 1, last.year + 1))
    feasts.index = pd.DatetimeIndex(feasts.index)
    nearest = feasts.index.get_indexer(dates, "nearest")
    is_weekday = week.is_working(weekdays)
    # A holiday that is moved off a weekend stands for its feast.
    offset = np.where(is_holiday & is_weekday, 0, (dates - feasts.index[nearest]).days)
    keys = pd.MultiIndex.from_arrays([feasts.to_numpy()[nearest], offset, is_weekday, is_holiday])
    is_special = is_holiday | (abs(offset) <= REACH)
    return Almanac(dates, types, weekdays, np.where(is_special, keys.factorize()[0] + 1, 0), week)
