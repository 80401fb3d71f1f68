"""Tables that spread their riders over many columns: one for each hour, day, month, type of day,
station or destination."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

import pandas as pd

from ridelens.data.counts.sums import PLAIN_TOTAL
from ridelens.data.reading import periods
from ridelens.data.reading.periods import When
from ridelens.data.reading.survey import NO_RIDERS, OF_TIME, Column, are_unique, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import TOTAL, key, meanings, side, words_of

FEWEST_HOURS = 4
ABOUT_RIDERS = frozenset({"entry", "exit", "riders", "total", "mean", "user", "action"})


@lru_cache(maxsize=4096)
def is_total(heading: str) -> bool:
    return bool(pd.Series([heading], dtype="str").str.contains(f"{PLAIN_TOTAL}|{TOTAL}").iloc[0])


def other_words(text: str) -> tuple[str, ...]:
    """What a heading says beyond that it counts riders."""
    return tuple(word for word in words_of(text) if not meanings(word) & ABOUT_RIDERS)


@lru_cache(maxsize=16)
def by_time(table: Table) -> dict[str, When]:
    """The largest set of columns whose headings differ only in their time and direction."""
    numeric = [c for c in survey(table).values() if c.looks in ("number", "empty")]
    groups: dict[object, dict[str, When]] = defaultdict(dict)
    whens = periods.as_one_series({c.name: periods.read(c.name)[0] for c in numeric})
    for column in numeric:
        when, rest = whens[column.name], periods.read(column.name)[1]
        is_other = meanings(rest) & (NO_RIDERS - OF_TIME)
        if when.known and not is_other and "%" not in column.name:
            shape = when.known - {"minutes"}
            groups[shape, other_words(rest), "mean" in column.words][column.name] = when
    ranked = sorted(
        groups.values(),
        key=lambda own: (len(own), any(survey(table)[c].names_riders for c in own)),
        reverse=True,
    )
    # Columns of 0 and 1 mark the days on which a service runs.
    ranked = [own for own in ranked if not _are_marks(table, own)]
    found = _without_subtotals(ranked[0]) if ranked else {}
    times = set(found.values())
    are_bare = all(name.isdigit() for name in found)
    are_hours = all(when.minute is not None and not when.minutes for when in times)
    if len(times) < (FEWEST_HOURS if are_hours else 2):
        return {}
    is_numbered = are_hours and not any(
        re.search(r"[:h시時时]|[ap]m", name.lower()) for name in found
    )
    if is_numbered and 2 * len(found) < sum(column.may_be_riders for column in numeric):
        # Among many stations, a few may have numbers for their codes.
        return {}
    if are_bare and are_hours:
        # Among 1900 and 2100, 2000 is no year.
        spans = {c.name: periods.span(c.name) for c in numeric if c.name.isdigit()}
        found = {name: When(minute=span[0]) for name, span in spans.items() if span}
        return _numbered(table, found, [c.name for c in numeric if c.name.isdigit()])
    if are_hours or all(when.known <= {"minute", "minutes"} for when in times):
        found = _run_on(found)
    return found | _also_needed(table, found)


def _are_marks(table: Table, found: dict[str, When]) -> bool:
    return all(
        when.day_type and survey(table)[name].is_within(0, 1) for name, when in found.items()
    )


def _without_subtotals(found: dict[str, When]) -> dict[str, When]:
    """A band of hours that holds the start of another is a sum."""
    starts = {
        (when.minute, when.minutes or 0) for when in found.values() if when.minute is not None
    }
    return {
        name: when
        for name, when in found.items()
        if not any(
            0 <= minute - (when.minute or 0) < (when.minutes or 0) and minutes < (when.minutes or 0)
            for minute, minutes in starts
        )
    }


def _also_needed(table: Table, found: dict[str, When]) -> dict[str, When]:
    """The parts of a day that the total holds too, and a period's total beside its mean days."""
    own = [survey(table)[name] for name in found]
    rest = [c for c in survey(table).values() if c not in own and c.may_be_riders]
    when = next(iter(found.values()))
    totals = [c for c in rest if (c.names_riders or "total" in c.words) and "mean" not in c.words]
    if when.known == {"day_type"}:
        # A total of the whole period is more than a week of such days.
        week = sum(column.total for column in own) * 3
        whole = [c for c in totals if c.total > week and not periods.read(c.name)[0].known]
        return {column.name: When() for column in whole if len(whole) == 1}
    others = [c for c in rest if c not in totals]
    is_short = when.known <= {"minute", "minutes", "part"} and not any(
        is_sum_of(c, own) for c in totals
    )
    if is_short and any(is_sum_of(total, own + others) for total in totals):
        return {column.name: When(part=column.name) for column in others}
    return {}


def _numbered(table: Table, hours: dict[str, When], names: list[str]) -> dict[str, When]:
    """Headings 1, 2, 3 and so on may also be the days of a month, or the months of a year."""
    numbers = sorted(map(int, names))
    if numbers in [list(range(1, last + 1)) for last in (28, 29, 30, 31)]:
        return {name: When(day=int(name)) for name in names}
    has_dates = any(column.looks in ("date", "instant") for column in survey(table).values())
    if numbers == list(range(1, 13)) and not has_dates:
        return {name: When(month=int(name)) for name in names}
    return _run_on(hours) if len(hours) >= 0.8 * len(names) else {}


def _run_on(hours: dict[str, When]) -> dict[str, When]:
    """In the order of a service day: 00:00 after 23:00 is 24:00."""
    minutes = [when.minute or 0 for when in hours.values()]
    evening = next((at for at, minute in enumerate(minutes) if minute >= 18 * 60), len(minutes))
    night = min(minutes[0], 12 * 60)
    return {
        name: replace(when, minute=minute + periods.DAY_MINUTES)
        if at > evening and minute < night
        else when
        for at, ((name, when), minute) in enumerate(zip(hours.items(), minutes, strict=True))
    }


@dataclass(frozen=True)
class Matrix:
    labels: str
    """The column that names the rows."""
    columns: tuple[str, ...]


@lru_cache(maxsize=16)
def matrix(table: Table) -> Matrix | None:
    """Columns that are headed by the stations that the rows name too."""
    columns = list(survey(table).values())
    numeric = [column.name for column in columns if column.looks in ("number", "empty")]
    for labels in columns[:4]:
        across = [name for name in numeric if name != labels.name and not is_total(name)]
        if len(across) < 2:
            continue
        named = {key(re.sub(r"\.0+$", "", value)) for value in labels.values.unique()}
        shared = [name for name in across if key(name) in named]
        if len(shared) >= max(2, 0.6 * len(across)) and len(shared) >= 0.5 * len(named):
            others = [c for c in across if c not in shared and not _is_sum_heading(c)]
            others = [
                c
                for c in others
                if survey(table)[c].may_be_riders and not survey(table)[c].is_unnamed
            ]
            return Matrix(labels.name, tuple(c for c in across if c in shared or c in others))
    return None


def _is_sum_heading(name: str) -> bool:
    return is_total(name) or not other_words(name)


def by_place(table: Table, times: list[Column]) -> list[str]:
    """Where there is one row for each time: the columns, each of a station or a line."""
    if not are_unique(times):
        return []
    columns = [c for c in survey(table).values() if c not in times]
    if any(c.looks == "text" and c.words & {"station", "line"} and not c.says for c in columns):
        return []
    numbers = [c for c in columns if c.looks == "number" and _may_be_a_place(c)]
    numbers = [c for c in numbers if not c.is_unnamed and not _are_years(c)]
    if 2 * len(sided := [c for c in numbers if side(c.name)]) > len(numbers):
        numbers = sided
    if _are_figures(sided):
        return []
    parts = [c for c in numbers if not is_sum_of(c, [other for other in numbers if other is not c])]
    if len(parts) == len(numbers) and (named := [c for c in numbers if c.names_riders]):
        parts = named if 2 * len(named) >= len(numbers) or len(numbers) < 6 else parts
    parts = [c for c in parts if not is_total(c.name)] or parts
    whole = [c for c in parts if (c.numbers % 1 == 0).mean() > 0.9 or c.names_riders]
    return [c.name for c in whole] if len(whole) >= max(2, 0.8 * len(parts)) else []


def _are_figures(sided: list[Column]) -> bool:
    """Whether these are the ons and offs of one place, and not each place's."""
    if len({side(column.name) for column in sided}) < 2:
        return False
    labels = Counter(other_words(column.name) for column in sided)
    return any("mean" in c.words for c in sided) or sum(n == 2 for n in labels.values()) < 2


def is_beside_places(column: Column, places: list[Column]) -> bool:
    """Whether a column of numbers is one that a table of stations may have: a part of the date, a
    row's number, a share, or the sum of all."""
    is_label = column.is_unnamed or column.is_row_number or column.words <= {*OF_TIME, "id"}
    is_sum = is_sum_of(column, places, 0.02) or (
        bool(side(column.name)) and not other_words(column.name)
    )
    return is_label or is_sum or _are_years(column) or "%" in column.name or not column.total


def _are_years(column: Column) -> bool:
    return (
        column.is_within(1980, 2099)
        and column.numbers.max() - column.numbers.min() < column.distinct
    )


def _may_be_a_place(column: Column) -> bool:
    """`Main Station` and `Line 2` are places, and `station` and `line` are not."""
    is_name = bool("?" in column.words or column.name.lower() == "bus") and not column.words & {
        "measure",
        "fare",
        "load",
    }
    is_count = bool((column.numbers >= 0).all()) and "%" not in column.name
    return (
        column.may_be_riders
        or bool(side(column.name) and is_count and other_words(column.name))
        or (is_name and is_count and not column.is_row_number and "id" not in column.words)
    )


def is_sum_of(column: Column, others: list[Column], within: float = 0.002) -> bool:
    """With only two others that can be chance, unless its name says so too."""
    is_named = column.names_riders or "total" in column.words
    parts = [other.total for other in others if other.total]
    if len(others) < (2 if is_named else 3) or len(parts) < (1 if is_named else 2):
        return False
    if column.total < 0.5 * sum(parts):
        return False
    total = pd.concat([other.numbers for other in others], axis=1).sum(axis=1)
    gap = (column.numbers - total.reindex(column.numbers.index)).abs()
    return bool((gap <= within * column.numbers).mean() >= 0.9)
