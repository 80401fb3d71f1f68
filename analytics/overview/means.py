"""Riders a day, over whole days."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.selection import Selection, dates_of
from ridelens.data.days import DAY_TYPES, WEEKEND, WORKING

ORDER = (WORKING, *DAY_TYPES[:-1], WEEKEND, DAY_TYPES[-1])
UNLIKE, FEWEST_DAYS = 1.5, 20


@dataclass(frozen=True)
class Means:
    selection: Selection
    narrowed: Callable[[Rows], Rows]
    """Keeps the rows of the chosen segment."""

    @property
    def per_day(self) -> float | None:
        return self._mean(self.selection)

    @property
    def per_working_day(self) -> float | None:
        working = self.selection.on_working_days()
        return self._mean(working) if working else None

    @property
    def has_unlike_days(self) -> bool:
        """Whether there are working days and others."""
        working = self.selection.on_working_days()
        return working is not None and working.days != self.selection.days

    def _mean(self, selection: Selection) -> float | None:
        return self._whole(selection).total() / selection.days if selection.days else None

    def _whole(self, selection: Selection) -> Rows:
        return selection.on_whole_days(self.narrowed(selection.riders))

    @property
    def behind_per_day(self) -> list[Rows]:
        """The rows in the mean, and those that it gives away beside the total."""
        every, whole = self.narrowed(self.selection.riders), self._whole(self.selection)
        return [whole] if whole == every else [whole, every.only(f"NOT ({whole.where})")]

    @property
    def behind_working(self) -> list[Rows]:
        """Likewise, beside the total or beside the mean of all days."""
        if not (working := self.selection.on_working_days()):
            return []
        if not self.has_unlike_days:
            return self.behind_per_day
        every, whole = self.narrowed(self.selection.riders), self._whole(working)
        rest = f"NOT ({whole.where})"
        return [whole, every.only(rest), self._whole(self.selection).only(rest)]

    @property
    def periods(self) -> pd.DataFrame:
        """first_day, last_day, day_type, rides, per_day. Empty for a source with dates."""
        source = self.selection.source
        if "dates" in source.has:
            return pd.DataFrame(columns=["first_day", "last_day", "day_type", "rides", "per_day"])
        rows = self.selection.by_period
        periods = rows.tallied().select(f"first_day, last_day, day_type, {rows.summed()} AS rides")
        order = periods.day_type.map({name: at for at, name in enumerate(ORDER)})
        periods = periods.iloc[np.lexsort((order, periods.first_day))].reset_index(drop=True)
        if source.grain == "typical":
            return periods.assign(per_day=periods.rides)
        days = [
            len(dates_of(source.dataset, first, last, day_type)) if source.first_day else 0
            for first, last, day_type, _ in periods.itertuples(index=False)
        ]
        return periods.assign(per_day=periods.rides / np.where(days, days, np.nan))


def unlike_ends(days: pd.Series) -> tuple[pd.Series, pd.Series] | None:
    """The riders by date of the first and the last month that have days enough, if their medians differ
    by half, and by more than counting explains."""
    months = [own for _, own in days.groupby(days.index.to_period("M"))]
    months = [own for own in months if len(own) >= max(map(len, months)) / 2]
    if len(months) < 2 or len(days) < FEWEST_DAYS:
        return None
    low, high = sorted(own.median() for own in (months[0], months[-1]))
    return (
        (months[0], months[-1])
        if high > UNLIKE * low + 3 * np.sqrt(high / len(months[0]))
        else None
    )
