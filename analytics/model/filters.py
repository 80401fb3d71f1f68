"""The filters that every analysis of rides shares."""

import datetime as dt
import re
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pydantic import field_validator, model_validator

from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model import network
from ridelens.analytics.model.names import Names
from ridelens.data import sql, words
from ridelens.data.days import DAY_TYPES, WEEKEND, WORKING, DayType
from ridelens.data.errors import InputError
from ridelens.data.settings import Settings, setting
from ridelens.data.store.dataset import Dataset

DAY_GROUPS = {WORKING: "Working days", WEEKEND: "Weekends"}
HOURS = 36
"""Every hour of a service day is under this, however late the day starts."""
MOST_NAMED = 12


class Filters(Settings):
    from_date: dt.date | None = setting(None, "From", "The first service day to include.")
    to_date: dt.date | None = setting(None, "To", "The last service day to include.")
    day_types: tuple[Literal["working", "weekend", DayType], ...] = setting(
        (),
        "Days",
        "Only these days. Working days and weekends are the country's. A public holiday is "
        "not counted as its weekday.",
    )
    hours: tuple[int, ...] = setting(
        (), "Hours", "Only rides that start in these hours: 7-9 runs from 07:00 to 09:59."
    )
    rider_types: tuple[str, ...] = setting((), "Fare types", "Only rides of these fare types.")
    lines: tuple[str, ...] = setting((), "Lines", "Only rides on these lines.")
    stations: tuple[str, ...] = setting(
        (), "Stations", "Only riders who board or are counted at these stations, given by id."
    )
    without_days: tuple[str, ...] = setting(
        (),
        "Leave out",
        "Days that count in nothing, such as those of a strike. Each is a date, or a run of them "
        "as in 2025-03-03..2025-03-07.",
    )
    counted_from: str | None = setting(
        None,
        "Work from",
        "For a dataset with several sources of riders: rides, counts, flows or visits, or one "
        "table such as daily_counts. By default, the finest that can answer.",
    )

    @field_validator("day_types", mode="before")
    @classmethod
    def _groups_in_any_case(cls, items: Any) -> Any:
        return tuple(item.lower() if item.lower() in DAY_GROUPS else item for item in items)

    @field_validator("hours", mode="before")
    @classmethod
    def _spell_out_hours(cls, items: Any) -> Any:
        return spelled_out_hours(items)

    @field_validator("without_days", mode="before")
    @classmethod
    def _runs_of_days(cls, items: Any) -> Any:
        try:
            runs = sorted({_run(str(item)) for item in items})
        except ValueError:
            raise ValueError(
                "it must be dates such as 2025-03-03 or 2025-03-03..2025-03-07"
            ) from None
        return tuple(run_of_days(*run) for run in runs)

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise ValueError("from_date lies after to_date.")
        return self

    @property
    def filters(self) -> "Filters":
        """Of an analysis's settings, the filters alone: what a scan of the rides reads."""
        return self.part(Filters)

    @property
    def left_out(self) -> list[tuple[dt.date, dt.date]]:
        """The first and last day of each run in `without_days`."""
        return list(map(_run, self.without_days))

    def check(self, dataset: Dataset) -> None:
        """A mistyped name would silently give a part of the answer."""
        facts = dataset.facts
        for station in self.stations:
            if station not in network.stations(dataset.with_documents()).index:
                raise InputError(f"This dataset has no station with the id {station}.")
        for name in ("rider_types", "lines"):
            known = getattr(facts, name)
            for value in getattr(self, name):
                if value not in known:
                    there = f"They are {words.listing(known, 12)}." if known else "It has none."
                    raise InputError(f"{value} is not among this dataset's {name}. {there}")

    def scope(self, dataset: Dataset) -> dict[str, Sentence]:
        """A phrase for each filter that is on, by the name of its setting."""
        start, called = dataset.rules.day_start, Names.of(dataset)
        named = [DAY_GROUPS.get(name, name) for name in self.day_types]
        if self.is_of_working_days(dataset):
            named = [DAY_GROUPS[WORKING]]
        elif dataset.calendar.spelled_out(self.day_types) == DAY_TYPES:
            named = ["Every day"]
        hours = words.hour_spans((hour - start) % 24 + start for hour in self.hours)
        phrases = {
            "from_date": self.from_date and f"From {words.date(self.from_date)}",
            "to_date": self.to_date and f"To {words.date(self.to_date)}",
            "day_types": words.listing(named, 8),
            "hours": hours and f"Hours {hours}",
            "rider_types": words.listing(map(called.fare_type, self.rider_types), MOST_NAMED),
            "lines": words.listing(
                (words.capital(called.line_phrase(line)) for line in self.lines), MOST_NAMED
            ),
            "stations": self.stations and _at(self.stations, dataset),
            "without_days": self.without_days
            and f"Without {words.listing((words.period(*run) for run in self.left_out), 4)}",
        }
        return {name: Sentence(text) for name, text in phrases.items() if text}

    def is_of_working_days(self, dataset: Dataset) -> bool:
        """Whether the days are the working days, as a group or one by one."""
        calendar = dataset.calendar
        by_name = set(self.day_types) == set(calendar.working) and not calendar.swapped
        return by_name or self.day_types == (WORKING,)

    def keeps_hours(self, hours: ArrayLike) -> NDArray[np.bool_]:
        """Whether each of these hours of the service day lies within the filter."""
        return np.isin(np.asarray(hours) % 24, self.hours or range(24))

    def keeps_dates(self, dates: pd.DatetimeIndex) -> NDArray[np.bool_]:
        """Whether each lies within the period, and is not left out. Types of day have no say."""
        days = dates.to_numpy("datetime64[D]")
        first, last = self.from_date or dt.date.min, self.to_date or dt.date.max
        kept = (days >= np.datetime64(first)) & (days <= np.datetime64(last))
        for first, last in self.left_out:
            kept &= (days < np.datetime64(first)) | (days > np.datetime64(last))
        return kept

    def where(self, dataset: Dataset, station: str = "origin") -> str:
        """The condition on rows that have a date, such as those of the view `rides`. `station` is
        the column that the filter on stations reads."""
        conditions, hours = ["true"], np.flatnonzero(self.keeps_hours(range(HOURS))).tolist()
        if self.from_date:
            conditions.append(f"day >= DATE '{self.from_date}'")
        if self.to_date:
            conditions.append(f"day <= DATE '{self.to_date}'")
        conditions += [f"day NOT BETWEEN DATE '{a}' AND DATE '{b}'" for a, b in self.left_out]
        if self.day_types:
            conditions.append(dataset.calendar.condition(self.day_types))
        for column, values in (
            ("hour", hours if self.hours else ()),
            ("rider_type", self.rider_types),
            ("line", self.lines),
            (station, self.stations),
        ):
            if values:
                conditions.append(sql.one_of(column, values))
        return " AND ".join(conditions)


def spelled_out_hours(items: Any) -> tuple[int, ...]:
    """Clock hours from 0 to 23, so that 25 and 1 are the same filter."""
    hours: set[int] = set()
    for item in items:
        span = re.fullmatch(r"([0-3]?\d)(?:\s*[-–]\s*([0-3]?\d))?", str(item))
        if not span:
            raise ValueError("it must be hours such as 7,8 or 7-9")
        first, last = int(span[1]), int(span[2] or span[1])
        hours.update(hour % 24 for hour in range(first, last + (25 if last < first else 1)))
    return () if len(hours) == 24 else tuple(sorted(hours))


def run_of_days(first: dt.date, last: dt.date) -> str:
    """As `without_days` spells it."""
    return str(first) if first == last else f"{first}..{last}"


def _run(text: str) -> tuple[dt.date, dt.date]:
    first, last = (dt.date.fromisoformat(text.split("..", 1)[at].strip()) for at in (0, -1))
    if last < first:
        raise ValueError
    return first, last


def _at(stations: tuple[str, ...], dataset: Dataset) -> str:
    names = network.stations(dataset.with_documents())["name"]
    return f"At {words.listing((names.get(station, station) for station in stations), 4)}"
