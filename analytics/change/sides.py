"""The two sides of a comparison: their sources, their periods and their like days."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ridelens.analytics.change.settings import ChangeSettings
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.history import unusual
from ridelens.analytics.model.history.by_day import by_day
from ridelens.analytics.model.history.persistence import variance_factor
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.data import geo, sql, words
from ridelens.data.days import DAY_TYPES, WORKING
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.store.dataset import Dataset

DateRange = tuple[dt.date, dt.date]
SIDES = ("before", "after")
WANTED = Wanted(("dates",), whole_days=4)
POOLED = "Working days"
DAY = dt.timedelta(1)
SAME_PLACE_M = 2_000
LEAST_SHARED = 0.1
"""Of each dataset's riders, the share that must be at stations which the other has too."""


@dataclass(frozen=True)
class Side:
    selection: Selection
    """Within every filter but the dates."""
    period: DateRange

    @property
    def dataset(self) -> Dataset:
        return self.selection.source.dataset

    @property
    def rows(self) -> Rows:
        """Its riders on whole days."""
        within = f"day BETWEEN DATE '{self.period[0]}' AND DATE '{self.period[1]}'"
        return self.selection.on_whole_days(self.selection.riders).only(within)

    @cached
    def days(self, pooled: bool) -> pd.DataFrame:
        """day, kind, rides. A whole day on which a chosen line has no rider is a zero, not a gap."""
        dates = self.selection.dates
        dates = dates[dates.slice_indexer(*map(pd.Timestamp, self.period))]
        days = pd.DataFrame({"day": dates, "day_type": self.dataset.calendar.types(dates)})
        if days.empty:
            return pd.DataFrame({"day": dates, "kind": pd.Series(dtype="str"), "rides": 0.0})
        query = f"SELECT {kind_of_day(self.dataset, pooled)} AS kind FROM days ORDER BY day"
        return pd.DataFrame({
            "day": dates,
            "kind": self.dataset.select(query, days=days).kind,
            "rides": by_day(self.selection).on(dates).sum(0),
        })  # fmt: skip

    @cached
    def unusual(self) -> pd.Series:
        """For each of its `days`. If most are unusual, they are what the user came to look at."""
        every = Side(self.selection, span(self.selection))
        days = every.days(pooled=False)
        if days.kind.value_counts().median() < unusual.FEWEST_ALIKE:
            days = every.days(pooled=True)
        found = self.days(pooled=False).day.isin(days.day[unusual.find(days)])
        return found & (found.mean() <= 0.5)


def kind_of_day(dataset: Dataset, pooled: bool) -> str:
    """SQL for the days that are alike. A Sunday that is worked is like no other Sunday."""
    calendar = dataset.calendar
    works, usually = calendar.condition((WORKING,)), sql.one_of("day_type", calendar.working)
    name = "day_type::TEXT"
    pool = f"WHEN {works} THEN '{POOLED}'" if pooled else ""
    return f"""CASE {pool} WHEN ({works}) = ({usually}) THEN {name}
        WHEN {works} THEN 'working ' || {name} ELSE {name} || ' off' END"""


def selection_before(other: Dataset, after: Selection) -> Selection:
    """Another dataset gives its source of the same kind, if it has one."""
    own = after.source
    if other.rules.day_start != own.dataset.rules.day_start:
        raise InputError(
            "The two datasets start their service days at different hours. Align their rules."
        )
    alike = [each for each in WANTED.able(other) if each.kind == own.kind]
    key = next((each.key for each in alike if each.key == own.key), own.kind if alike else None)
    before = WANTED.select(other, after.filters.changed(counted_from=key))
    if ("entries" in before.source.has) != ("entries" in own.has):
        raise CannotAnswer("One dataset counts only exits, and the other counts entries.")
    if "stations" in before.source.has and "stations" in own.has:
        _check_one_network(other, own.dataset)
    return before


def _check_one_network(one: Dataset, other: Dataset) -> None:
    """Two cities may both number their stations from 1, so an id counts only at the same place."""
    a, b = (known[known.used] for known in map(stations, (one, other)))
    ids = a.index.intersection(b.index)
    apart = geo.distance_m(*(geo.on_sphere(known.lat[ids], known.lon[ids]) for known in (a, b)))
    shared = ids[~(apart > SAME_PLACE_M)]
    riders = [known.boardings + known.alightings for known in (a, b)]
    if all(own[shared].sum() < LEAST_SHARED * own.sum() for own in riders):
        how_many = f"only {words.count(len(shared), 'station')}" if len(shared) else "no station"
        raise CannotAnswer(
            f"{one.name} and {other.name} have {how_many} in common, so they are not one network "
            "before and after. If only the ids have changed, merge the spellings on the Data page."
        )


def span(selection: Selection) -> DateRange:
    """From the first whole day within the filters to the last."""
    source = selection.source
    if (dates := selection.changed(day_types=()).dates).empty:
        within = " within the filter Period" if len(source.whole_days()) else ""
        raise CannotAnswer(
            f"The {source.name} of {source.dataset.name} cover no whole day{within}."
        )
    return dates.min().date(), dates.max().date()


def periods(
    asked: ChangeSettings, own: DateRange, of_other: DateRange | None
) -> tuple[DateRange, DateRange]:
    """`own` is the open dataset's `span`. Its periods are cut to the filter Period."""

    def within(side: str, first: dt.date, last: dt.date) -> DateRange:
        start, end = max(first, asked.from_date or first), min(last, asked.to_date or last)
        if start > end and first <= last:
            raise InputError(f"The filter Period leaves no day of the period {side}. Widen it.")
        return start, end

    first, last = own
    if of_other:
        before = asked.before_from or of_other[0], asked.before_to or of_other[1]
        return before, within("after", asked.after_from or first, asked.after_to or last)
    half = ((last - first).days + 1) // 2
    split = asked.after_from or (
        asked.before_to + DAY if asked.before_to else first + DAY * (half - half % 7 or half)
    )
    before = within("before", asked.before_from or first, asked.before_to or split - DAY)
    after = within("after", split, asked.after_to or last)
    if max(before[0], after[0]) <= min(before[1], after[1]):
        raise InputError("The two periods overlap. Choose periods that share no day.")
    return before, after


@dataclass(frozen=True, eq=False)
class LikeDays:
    pooled: bool
    """Whether working days are one kind, which is only if some weekday would otherwise be lost."""
    days: pd.DataFrame
    """side, day, kind, rides, unusual, compared."""
    counts: pd.DataFrame
    """The days compared, by kind and side. Each kind has two or more on both."""

    def kinds(self, side: str) -> pd.Series:
        """Of a side's compared days, by date."""
        return self.days[self.days.compared & (self.days.side == side)].set_index("day").kind

    @cached_property
    def variance_factor(self) -> float:
        """Of all riders together: see `persistence`."""
        days = self.days[self.days.compared]
        usual = days.groupby(["side", "kind"]).rides.transform("mean")
        departures = ((days.rides - usual) / usual).to_frame().set_axis(pd.DatetimeIndex(days.day))
        return float(variance_factor(departures, len(SIDES))[0])


@cached
def like_days(before: Side, after: Side, keep_unusual: bool) -> LikeDays:
    sides = dict(zip(SIDES, (before, after), strict=True))

    def by_kind(pooled: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        days = pd.concat(
            [
                side.days(pooled).assign(side=name, unusual=side.unusual())
                for name, side in sides.items()
            ],
            ignore_index=True,
        )
        days["compared"] = ~days.unusual | keep_unusual
        kept = days[days.compared]
        counts = pd.crosstab(kept.kind, kept.side).reindex(columns=list(SIDES), fill_value=0)
        usual = [name for name in (POOLED, *DAY_TYPES) if name in counts.index]
        return days, counts.reindex([*usual, *counts.index.difference(usual)])

    days, counts = by_kind(pooled=False)
    calendar = after.dataset.calendar
    is_short = (counts[counts.index.isin(calendar.working)] < 2).any(axis=None)
    if pooled := bool(is_short) or before.dataset.calendar.weekend != calendar.weekend:
        days, counts = by_kind(pooled=True)
    counts = counts[counts.min(axis=1) >= 2]
    if counts.empty:
        raise CannotAnswer(
            "To tell change from noise, each period needs at least two days of a like type."
        )
    return LikeDays(
        pooled, days.assign(compared=days.compared & days.kind.isin(counts.index)), counts
    )
