"""The filters that every analysis of rides shares."""

import datetime as dt
import re
from typing import Any, Self

from pydantic import field_validator, model_validator

from ridelens.data import sql, words
from ridelens.data.days import DAY_TYPES, WORKING_DAYS, DayType
from ridelens.data.errors import InputError
from ridelens.data.settings import Settings, setting
from ridelens.data.store.manifest import Facts

DAY_GROUPS = {"working": WORKING_DAYS, "weekend": DAY_TYPES[5:7]}


class Filters(Settings):
    from_date: dt.date | None = setting(None, "From", "The first service day to include.")
    to_date: dt.date | None = setting(None, "To", "The last service day to include.")
    day_types: tuple[DayType, ...] = setting(
        (), "Days", "Only these days. A public holiday is not counted as its weekday."
    )
    hours: tuple[int, ...] = setting(
        (), "Hours", "Only rides that start in these hours: 7-9 runs from 07:00 to 09:59."
    )
    rider_types: tuple[str, ...] = setting((), "Fare types", "Only rides of these fare types.")
    lines: tuple[str, ...] = setting((), "Lines", "Only rides on these lines.")

    @field_validator("day_types", mode="before")
    @classmethod
    def _spell_out_days(cls, items: Any) -> Any:
        return tuple(day for item in items for day in DAY_GROUPS.get(item.lower(), [item]))

    @field_validator("hours", mode="before")
    @classmethod
    def _spell_out_hours(cls, items: Any) -> Any:
        """Clock hours from 0 to 23, so that 25 and 1 are the same filter."""
        hours: set[int] = set()
        for item in items:
            span = re.fullmatch(r"([0-3]?\d)(?:\s*[-–]\s*([0-3]?\d))?", str(item))
            if not span:
                raise ValueError("it must be hours such as 7,8 or 7-9")
            first, last = int(span[1]), int(span[2] or span[1])
            hours.update(hour % 24 for hour in range(first, last + 1 + 24 * (last < first)))
        return () if len(hours) == 24 else tuple(sorted(hours))

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise ValueError("from_date lies after to_date.")
        return self

    @property
    def filters(self) -> "Filters":
        """Of an analysis's settings, the filters alone: what a scan of the rides reads."""
        return Filters.model_construct(
            **{name: getattr(self, name) for name in Filters.model_fields}
        )

    def check(self, facts: Facts) -> None:
        """A mistyped name would silently give a part of the answer."""
        for name in ("rider_types", "lines"):
            known = getattr(facts, name)
            for value in getattr(self, name):
                if value not in known:
                    there = f"They are {words.listing(known, 12)}." if known else "It has none."
                    raise InputError(f"{value} is not among this dataset's {name}. {there}")

    def in_words(self, day_start: int) -> list[str]:
        """A phrase for each filter that is on."""
        phrases = [
            f"{word} {words.date(day)}"
            for word, day in (("From", self.from_date), ("To", self.to_date))
            if day
        ]
        if self.day_types:
            working = set(self.day_types) == set(WORKING_DAYS)
            phrases.append("Working days" if working else words.listing(self.day_types))
        if self.hours:
            hours = ((hour - day_start) % 24 + day_start for hour in self.hours)
            phrases.append(f"Hours {words.hour_spans(hours)}")
        lines = [f"Line {line}" for line in self.lines]
        return phrases + [words.listing(names) for names in (self.rider_types, lines) if names]

    def where(self) -> str:
        """The condition on the view `rides`."""
        conditions = ["true"]
        if self.from_date:
            conditions.append(f"day >= DATE '{self.from_date}'")
        if self.to_date:
            conditions.append(f"day <= DATE '{self.to_date}'")
        for column, values in (
            ("day_type", self.day_types),
            ("hour % 24", self.hours),
            ("rider_type", self.rider_types),
            ("line", self.lines),
        ):
            if values:
                conditions.append(sql.one_of(column, values))
        return " AND ".join(conditions)
