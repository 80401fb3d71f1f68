"""Service days, their types, and which of them the country works on."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridelens.data import sql
from ridelens.data.rules import Rules

DayType = Literal[
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "Holiday"
]
DAY_TYPES: tuple[str, ...] = get_args(DayType)
HOLIDAY = DAY_TYPES[7]
WEEK = DAY_TYPES[:7]
WORKING, WEEKEND = "working", "weekend"
"""The two groups of days. Which days they hold is the `Calendar`'s to say. A holiday is in neither."""


@dataclass(frozen=True)
class Calendar:
    """The country's working days, weekends and holidays over some period."""

    weekend: tuple[str, ...] = ("Saturday", "Sunday")
    """The usual days off, as they are at the end of the period."""
    holidays: tuple[dt.date, ...] = ()
    swapped: tuple[dt.date, ...] = ()
    """Dates that go against the usual week: a Sunday that is worked to make up for a holiday, or a
    Friday from before the country moved its weekend."""

    @property
    def working(self) -> tuple[str, ...]:
        """The usual working days."""
        return tuple(day for day in WEEK if day not in self.weekend)

    def spelled_out(self, names: Iterable[str]) -> tuple[str, ...]:
        """The day types that these day types and groups usually stand for."""
        groups = {WORKING: self.working, WEEKEND: self.weekend}
        found = {day for name in names for day in groups.get(name, [name])}
        return tuple(day for day in DAY_TYPES if day in found)

    def condition(self, names: Sequence[str]) -> str:
        """SQL on the columns `day` and `day_type`: whether a date is of these types or groups."""
        usual = sql.one_of("day_type", self.spelled_out(names))
        if not self.swapped or not {WORKING, WEEKEND} & set(names):
            return usual
        kept = [
            day
            for day, is_kept in zip(self.swapped, self.matches(self.swapped, names), strict=True)
            if is_kept
        ]
        swapped = sql.one_of("day", self.swapped)
        return f"(CASE WHEN {swapped} THEN {sql.one_of('day', kept)} ELSE {usual} END)"

    def types(self, dates: ArrayLike | Sequence[dt.date]) -> NDArray[np.str_]:
        """Of each date: Monday to Sunday, or Holiday."""
        days = np.asarray(dates, "datetime64[D]")
        weekday = (days - np.datetime64("1970-01-05")).astype(int) % 7
        is_holiday = np.isin(days, np.array(self.holidays, "datetime64[D]"))
        return np.where(is_holiday, HOLIDAY, np.array(WEEK)[weekday])

    def groups(self, dates: ArrayLike | Sequence[dt.date]) -> NDArray[np.str_]:
        """Of each date: working, weekend, or Holiday."""
        days, types = np.asarray(dates, "datetime64[D]"), self.types(dates)
        is_swapped = np.isin(days, np.array(self.swapped, "datetime64[D]"))
        is_off = np.isin(types, self.weekend) != is_swapped
        return np.select([types == HOLIDAY, is_off], [HOLIDAY, WEEKEND], WORKING)

    def is_working(self, dates: ArrayLike | Sequence[dt.date]) -> NDArray[np.bool_]:
        return self.groups(dates) == WORKING

    def matches(
        self, dates: ArrayLike | Sequence[dt.date], names: Sequence[str]
    ) -> NDArray[np.bool_]:
        """`condition`, for each of these dates. With no names, every date matches."""
        names = names or DAY_TYPES
        return np.isin(self.types(dates), names) | np.isin(self.groups(dates), names)


def service_day(time: str, day_start: int) -> str:
    """SQL for the service day of a timestamp."""
    return f"CAST(make_timestamp(epoch_us({time}) - {day_start * 3_600_000_000}) AS DATE)"


def service_hour(time: str, day_start: int) -> str:
    """SQL for the hour of the service day, from `day_start` to `day_start` + 23."""
    return f"CAST((hour({time}) + {24 - day_start}) % 24 + {day_start} AS TINYINT)"


def day_type(day: str, holidays: Sequence[dt.date]) -> str:
    """SQL for a day's type, as an enum that sorts from Monday to Holiday."""
    names = ", ".join(f"'{name}'" for name in DAY_TYPES)
    types = f"CAST([{names}] AS ENUM({names})[])"
    return f"({types})[CASE WHEN {sql.one_of(day, holidays)} THEN 8 ELSE isodow({day}) END]"


def day_types(days: ArrayLike, holidays: Sequence[dt.date]) -> NDArray[np.int8]:
    """`day_type` of each of these dates, as its position in DAY_TYPES."""
    types = Calendar(holidays=tuple(holidays)).types(days)
    return (types[:, None] == np.array(DAY_TYPES)).argmax(axis=1).astype(np.int8)


@lru_cache(maxsize=64)
def calendar_between(rules: Rules, first: dt.date | None, last: dt.date | None) -> Calendar:
    """Without dates, it has only the weekend that the country keeps today."""
    own = {day for day in rules.holidays if first and last and first <= day <= last}
    if not rules.country:
        return Calendar(holidays=tuple(sorted(own)))
    import holidays

    code, _, region = rules.country.partition("-")
    years = range(first.year, last.year + 1) if first and last else ()
    country = holidays.country_holidays(code, subdiv=region or None, years=years)
    if not (first and last):
        return Calendar(tuple(WEEK[day] for day in sorted(country.weekend)))
    last_week = (last - dt.timedelta(back) for back in range(7))
    weekend = {day.weekday() for day in last_week if country.is_weekend(day)}
    off = own | {day for day in country if first <= day <= last}
    dates = (first + dt.timedelta(n) for n in range((last - first).days + 1))
    swapped = [
        day
        for day in dates
        if day not in off and country.is_working_day(day) == (day.weekday() in weekend)
    ]
    return Calendar(tuple(WEEK[day] for day in sorted(weekend)), tuple(sorted(off)), tuple(swapped))


def feasts(rules: Rules, first_year: int, last_year: int) -> dict[dt.date, str]:
    """By date, in order: the holidays on their own dates, before any is moved off a weekend. Each
    has a name that it keeps from year to year. Easter week is among them in any country, since
    schools close for it in many that do not make it a holiday."""
    from dateutil.easter import easter

    years = range(first_year, last_year + 1)
    found = {day: f"{day:%m-%d}" for day in rules.holidays}
    for year in years:
        found |= {easter(year) - dt.timedelta(back): f"Easter {back}" for back in (0, 3)}
    if rules.country:
        import holidays

        code, _, region = rules.country.partition("-")
        public = dict(holidays.country_holidays(code, region or None, years, observed=False))
        for day, name in public.items():
            # Each day of a feast of several days is its own.
            before = sum(public.get(day - dt.timedelta(back)) == name for back in range(1, 7))
            found[day] = f"{name} {before}"
    return dict(sorted(found.items()))
