"""Numbers and lists as sentences spell them."""

import datetime as dt
import re
from collections.abc import Iterable


def count(number: float, noun: str, plural: str = "") -> str:
    """'1 ride', '2,500 rides'."""
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def percent(part: float, whole: float = 1) -> str:
    """A share that never rounds to none or all unless it is."""
    share = part / whole if whole else 0
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def listing(items: Iterable[object], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def date(day: dt.date) -> str:
    return f"{day.day} {day:%b %Y}"


def period(first: dt.date, last: dt.date) -> str:
    return date(first) if first == last else f"{date(first)} to {date(last)}"


def clock(hour: int) -> str:
    """An hour of the service day as a clock shows it: 25 is 01:00."""
    return f"{hour % 24:02d}:00"


def hour_spans(hours: Iterable[int]) -> str:
    """'07–09, 17–18' for the hours 7, 8 and 17."""
    held = sorted(set(hours))
    starts = [hour for hour in held if hour - 1 not in held]
    ends = [hour for hour in held if hour + 1 not in held]
    return ", ".join(f"{a % 24:02d}–{b % 24 + 1:02d}" for a, b in zip(starts, ends, strict=True))


def shorten(name: str, most: int) -> str:
    """A long name loses first a code in brackets before it, then its end."""
    if len(name) > most:
        name = re.sub(r"^[(\[][\w -]*\d[)\]]\s*(?=\S)", "", name)
    return name if len(name) <= most else name[: most - 1].rstrip() + "…"
