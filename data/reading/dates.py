"""Dates as text. Which number is the day is settled over all of a file's dates together."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ridelens.data import words
from ridelens.data.errors import Question
from ridelens.data.reading.options import DateOrder
from ridelens.data.reading.vocabulary import fold

ORDERS: tuple[DateOrder, ...] = ("day_first", "month_first", "year_first")
FIRST_YEAR, LAST_YEAR = 1980, 2099
"""Years outside these are placeholders, such as 1900, 1970 and 9999."""

_MONTH_STARTS = """jan|ene|gen feb|fev mar|maa|mrz|mrt apr|abr|avr may|mai|mag|mei jun|juin|giu
    jul|juil|lug aug|ago|aou sep|set oct|okt|out|ott nov dec|dez|dic"""
MONTHS = {
    start: number
    for number, starts in enumerate(_MONTH_STARTS.split(), 1)
    for start in starts.split("|")
}


@dataclass(frozen=True)
class WrittenDate:
    """One distinct text in a file's date columns."""

    text: str
    rows: int
    first_row: int


def readings(text: str) -> dict[DateOrder, dt.date]:
    """The date that the text means under each order that can read it."""
    folded = fold(text)
    named = [MONTHS.get(word[:4]) or MONTHS.get(word[:3]) for word in re.findall("[a-z]+", folded)]
    month = next(filter(None, reversed(named)), None)
    parts = re.findall("[0-9]+", folded)
    triples: dict[DateOrder, Sequence[str]] = {}
    if month and len(parts) == 2:
        year, day = parts if len(parts[0]) == 4 else reversed(parts)
        triples = dict.fromkeys(ORDERS, (year, str(month), day))
    elif len(parts) == 3 and len(parts[0]) == 4:
        triples = dict.fromkeys(ORDERS, parts)
    elif len(parts) == 3:
        a, b, c = parts
        triples = {"day_first": (c, b, a), "month_first": (c, a, b), "year_first": (a, b, c)}
    elif len(parts) == 1 and 5 <= len(parts[0]) <= 8:
        digits = parts[0].zfill(6 if len(parts[0]) <= 6 else 8)
        if len(digits) == 8 and _date(digits[:4], digits[4:6], digits[6:]):
            return readings(f"{digits[:4]}-{digits[4:6]}-{digits[6:]}")
        return readings(f"{digits[:2]}-{digits[2:4]}-{digits[4:]}")
    return {order: date for order, triple in triples.items() if (date := _date(*triple))}


def _date(year: str, month: str, day: str) -> dt.date | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    number = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 80 else 1900)
    try:
        return dt.date(number, int(month), int(day)) if FIRST_YEAR <= number <= LAST_YEAR else None
    except ValueError:
        return None


def settle(
    name: str, spellings: Sequence[WrittenDate], told: DateOrder | None, hint: DateOrder | None
) -> tuple[dict[str, dt.date], DateOrder | None]:
    """Each readable text with its date, and the order if one had to be chosen.

    `told` is the user's word and decides. `hint` comes from files like this one, and decides only
    what this file leaves open.
    """
    read = {spelling: readings(spelling.text) for spelling in spellings}

    def dates(order: DateOrder) -> dict[str, dt.date]:
        return {s.text: found[order] for s, found in read.items() if order in found}

    if told:
        return dates(told), told
    if dates("day_first") == dates("month_first") == dates("year_first"):
        return dates("day_first"), None

    def only(order: DateOrder, other: DateOrder) -> WrittenDate | None:
        return next((s for s, found in read.items() if order in found and other not in found), None)

    most = max(len(dates(order)) for order in ORDERS)
    orders = _likely([order for order in ORDERS if len(dates(order)) == most], read)
    day, month = only("day_first", "month_first"), only("month_first", "day_first")
    if day and month and orders != ["year_first"]:
        raise Question(
            f"{name} mixes two orders: row {day.first_row:,} has {day.text} and row "
            f"{month.first_row:,} has {month.text}. Which comes first? Rows that cannot be read "
            "that way will be set aside.",
            "date_order",
            {"day_first": "The day", "month_first": "The month"},
        )
    if len(orders) == 1 or hint in orders:
        order = hint if hint in orders else orders[0]
        return dates(order), order
    for spelling, found in read.items():
        if len({found.get(order) for order in orders} - {None}) > 1:
            raise Question(
                f"{name}, row {spelling.first_row:,}: which date is {spelling.text}?",
                "date_order",
                {order: words.date(found[order]) for order in orders if order in found},
            )
    return dates(orders[0]), None


def _likely(
    orders: list[DateOrder], read: dict[WrittenDate, dict[DateOrder, dt.date]]
) -> list[DateOrder]:
    """With two-digit years, drop a reading that takes the days for years."""
    if "year_first" not in orders or len(orders) == 1:
        return orders
    dates = {order: [found[order] for found in read.values() if order in found] for order in orders}
    past = [order for order in orders if max(dates[order]).year <= dt.date.today().year] or orders
    years = {order: len({date.year for date in dates[order]}) for order in past}
    return [order for order in past if years[order] <= max(2, min(years.values()))]
