"""Which types of day are alike in the dataset's country. Types are positions in `days.DAY_TYPES`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.data import days
from ridelens.data.store.dataset import Dataset

HOLIDAY = days.DAY_TYPES.index(days.HOLIDAY)


@dataclass(frozen=True)
class Week:
    weekend: tuple[int, ...] = (5, 6)

    @classmethod
    def of(cls, dataset: Dataset) -> "Week":
        return cls(tuple(map(days.DAY_TYPES.index, dataset.calendar.weekend)))

    @property
    def working(self) -> tuple[int, ...]:
        return tuple(day for day in range(HOLIDAY) if day not in self.weekend)

    @property
    def rest_day(self) -> int:
        """The last day of the weekend, which a holiday is taken to be like."""
        return self.weekend[-1]

    def is_working(self, types: np.ndarray) -> np.ndarray:
        return np.array([day not in self.weekend for day in range(HOLIDAY)] + [False])[types]

    def classes(self, types: np.ndarray) -> np.ndarray:
        """A number that like days share: working days, and each day of the weekend, with holidays
        joining the day of rest."""
        return np.select([self.is_working(types), types == HOLIDAY], [-1, self.rest_day], types)


def day_types(dataset: Dataset, dates: pd.DatetimeIndex) -> np.ndarray:
    """Of any dates, future ones too. A weekend day that is worked has the type of the day before
    the weekend, and a weekday that is not has that of the weekend's first day."""
    calendar = days.calendar_between(dataset.rules, dates.min().date(), dates.max().date())
    types, week = days.day_types(dates, calendar.holidays).astype(int), Week.of(dataset)
    is_worked, first_off = calendar.is_working(dates), week.weekend[0]
    is_usual = (is_worked == week.is_working(types)) | (types == HOLIDAY)
    return np.select([is_usual, is_worked], [types, (first_off - 1) % 7], first_off)
