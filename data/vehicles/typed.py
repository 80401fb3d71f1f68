"""What users type about a line's vehicles, as the rules spell it. Each entry is LINE=VALUE."""

import re
from collections.abc import Iterable
from typing import NamedTuple

EVERY_LINE = "*"
MOST_PLACES, LONGEST_RUN_MINUTES = 5_000, 1_440
USUAL_HOURS = (5, 23)
DAY_GROUPS = ("working", "weekend")
NUMBER = r"\d+(?:\.\d+)?"
HEADWAY = re.compile(
    rf"(.+)=\s*({NUMBER})(?:\s*@\s*(\d+)(?:\s*[-–]\s*(\d+))?)?(?:\s*@\s*(\w+))?\s*"
)


class Headway(NamedTuple):
    """Red=5@7-9@working: every 5 minutes each way, from 07:00 to 09:59 on working days."""

    line: str
    minutes: float
    first_hour: int = USUAL_HOURS[0]
    last_hour: int = USUAL_HOURS[1]
    days: str = ""
    """One of DAY_GROUPS, or empty for every day. A holiday has the weekend's service."""

    def __str__(self) -> str:
        hours = f"{self.line}={self.minutes:g}@{self.first_hour}-{self.last_hour}"
        return f"{hours}@{self.days}" if self.days else hours


def headways(entries: Iterable[str]) -> list[Headway]:
    return list(map(_headway, entries))


def _headway(entry: str) -> Headway:
    if not (found := HEADWAY.fullmatch(entry)) or (found[5] or "").lower() not in ("", *DAY_GROUPS):
        raise ValueError("each must be written like Red=10, Red=5@7-9 or Red=20@7-22@weekend")
    first, last = (int(found[3]), int(found[4] or found[3])) if found[3] else USUAL_HOURS
    last += 24 if last < first else 0
    if not 1 <= float(found[2]) <= 240:
        raise ValueError("a headway must be from 1 to 240 minutes")
    if first > 27 or not 0 <= last - first < 24:
        raise ValueError("its hours must lie within one day, as in 5-23 or 22-1")
    return Headway(found[1].strip(), float(found[2]), first, last, (found[5] or "").lower())


def by_line(entries: Iterable[str], most: int) -> dict[str, float]:
    found = {}
    for entry in entries:
        line, _, number = (part.strip() for part in entry.rpartition("="))
        if not (line and re.fullmatch(NUMBER, number) and 1 <= float(number) <= most):
            raise ValueError(f"each must be written like Red=80, with a number from 1 to {most:,}")
        found[line] = float(number)
    return found
