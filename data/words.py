"""Numbers and lists as sentences spell them."""

import datetime as dt
import os
import re
from collections.abc import Iterable

AREA = " area"
"""What follows a station's name, to name the stations round it."""


def count(number: float, noun: str, plural: str = "") -> str:
    """'1 ride', '2,500 rides'."""
    return f"{figure(number)} {noun if figure(number) == '1' else plural or several(noun)}"


def figure(number: float) -> str:
    """'2,500', '3.4', '0.02'. A fraction is rounded, but never to nothing."""
    if 0 < number < 0.095:
        return f"{number:.1g}"
    return f"{number:.1f}".removesuffix(".0") if abs(number) < 10 else f"{number:,.0f}"


def several(noun: str) -> str:
    """'rides', 'days', 'entries'."""
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def capital(text: str) -> str:
    """With its first letter in upper case, and the others as they are."""
    return text[:1].upper() + text[1:]


def percent(part: float, whole: float = 1) -> str:
    """A share that never rounds to none or all unless it is."""
    share = part / whole if whole else 0
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def signed_percent(share: float) -> str:
    """'+2.1%', '−88%'."""
    text = f"{share:+.1%}" if abs(share) < 0.0995 else f"{share:+,.0%}"
    return "0.0%" if text[1:] == "0.0%" else text.replace("-", "−")


def compact(number: float) -> str:
    """To three figures, where room is short: '950', '7,675', '13.5k', '6.13M'."""
    if not abs(number) >= 9_999.5:
        return figure(number)
    rounded = float(f"{number:.3g}")
    size, letter = next(
        each for each in ((1e9, "bn"), (1e6, "M"), (1e3, "k")) if abs(rounded) >= each[0]
    )
    return f"{rounded / size:g}{letter}"


def signed(number: float) -> str:
    """'+2,500', '−3.4'."""
    return f"{'−' if number < 0 else '+'}{figure(abs(number))}"


def ordinal(number: float) -> str:
    """'2nd', '11th'."""
    last = 0 if 11 <= number % 100 <= 13 else int(number % 10)
    return f"{number:,.0f}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def listing(items: Iterable[object], most: int = 5, joint: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def date(day: dt.date) -> str:
    return f"{day.day} {day:%b %Y}"


def period(first: dt.date, last: dt.date) -> str:
    return date(first) if first == last else f"{date(first)} to {date(last)}"


def during(first: dt.date, last: dt.date) -> str:
    """'on 3 Mar 2025', 'in March 2025', 'in 2025', 'from 3 Mar 2025 to 9 Mar 2025'."""
    if first == last:
        return f"on {date(first)}"
    if first.day == 1 and first.year == last.year and (last + dt.timedelta(1)).day == 1:
        if first.month == last.month:
            return f"in {first:%B %Y}"
        if (first.month, last.month) == (1, 12):
            return f"in {first.year}"
    return f"from {period(first, last)}"


def clock(hour: int) -> str:
    """An hour of the service day as a clock shows it: 25 is 01:00."""
    return f"{hour % 24:02d}:00"


def hour_spans(hours: Iterable[int]) -> str:
    """'07–09, 17–18' for the hours 7, 8 and 17."""
    held = sorted(set(hours))
    starts = [hour for hour in held if hour - 1 not in held]
    ends = [hour for hour in held if hour + 1 not in held]
    return ", ".join(f"{a % 24:02d}–{b % 24 + 1:02d}" for a, b in zip(starts, ends, strict=True))


def dates(days: Iterable[dt.date], most: int = 4) -> str:
    """'9 Mar 2016 and 21 Mar 2016 to 26 Mar 2016': runs of days are joined."""
    held, day = sorted(set(days)), dt.timedelta(1)
    firsts = [each for each in held if each - day not in held]
    lasts = [each for each in held if each + day not in held]
    return listing(map(period, firsts, lasts), most)


def without_code(name: str) -> str:
    """A station's name without a code in brackets before it."""
    return re.sub(r"^[(\[][\w -]*\d[)\]]\s*(?=\S)", "", name)


def shorten(name: str, most: int) -> str:
    """A long name loses first a code in brackets before it, then its end. An area stays an area."""
    if len(name) > most:
        name = without_code(name)
    end = AREA if name.endswith(AREA) else ""
    return name if len(name) <= most else name[: most - 1 - len(end)].rstrip() + "…" + end


def abridged(things: Iterable[object], most: int) -> list[str]:
    """Names that stand together, each `shorten`ed. They first lose the words that all of them share
    at either end, and two that differ never come out the same."""
    names = list(map(str, things))
    every = list(dict.fromkeys(names))
    if all(len(name) <= most for name in every):
        return names
    plain = list(map(without_code, every))
    texts = _without_shared_words(plain if len(set(plain)) == len(every) else every)
    cut = list(map(_cut_apart(texts, most).__getitem__, texts))
    short = {
        name: own if cut.count(own) == 1 else name for name, own in zip(every, cut, strict=True)
    }
    return [short[name] for name in names]


def _without_shared_words(texts: list[str]) -> list[str]:
    parts = [text.split(" ") for text in texts]
    for end in (0, -1):
        while len(parts) > 2 and min(map(len, parts)) > 1 and len({own[end] for own in parts}) == 1:
            if f" {parts[0][end]}" == AREA:
                break
            for own in parts:
                own.pop(end)
    return [" ".join(own) for own in parts]


def _cut_apart(texts: list[str], most: int) -> dict[str, str]:
    """Those that would have the same stub keep its beginning, and go on where they differ."""
    by_stub: dict[str, list[str]] = {}
    for text in texts:
        by_stub.setdefault(shorten(text, most), []).append(text)
    cut = {}
    for stub, alike in by_stub.items():
        if len(alike) == 1:
            cut[alike[0]] = stub
            continue
        shared = os.path.commonprefix(alike)  # noqa: RUF071 (these are no paths)
        start = max(shared.rfind(" ") + 1, len(shared) - most // 4)
        lead = f"{shared[: min(most // 3, start)].rstrip()}…" if start else ""
        cut |= {text: lead + shorten(text[start:], most - len(lead)) for text in alike}
    return cut
