"""A plain name for a pattern, from the groups that carry most of its rides."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from ridelens.analytics.patterns.usage import ANY_DAY, DAYS, EVERYONE
from ridelens.data import words
from ridelens.data.days import HOLIDAY, WEEKEND, WORKING, Calendar

MOST = 0.85
PERIODS = {
    "early mornings": range(4, 6),
    "mornings": range(6, 11),
    "middays": range(11, 14),
    "afternoons": range(14, 17),
    "evenings": range(17, 21),
    "nights": (21, 22, 23, 0, 1, 2, 3),
}
PERIOD_OF = {hour: period for period, hours in PERIODS.items() for hour in hours}


class Group(NamedTuple):
    day_type: str
    hour: int
    rider_type: str
    rides: float


def name(groups: list[Group], calendar: Calendar) -> str:
    """'Pupils, weekday mornings'."""
    types = _main((group.rider_type, group.rides) for group in groups)
    when = _when(groups, calendar)
    if types == [EVERYONE]:
        return when[0].upper() + when[1:]
    who = words.listing(types) if len(types) <= 2 else "Mixed riders"
    return f"{who[0].upper()}{who[1:]}, {when}"


def family(groups: pd.DataFrame, rider_types: Sequence[str]) -> pd.Series:
    """What tells groups apart at a glance: their fare type or, if there is but one, their time of day."""
    if len(rider_types) > 1:
        return groups.rider_type
    return (groups.hour % 24).map(PERIOD_OF).astype("str").str.capitalize()


def in_common(groups: list[Group]) -> str:
    """What all of its groups share, which is how the paper sorts its patterns."""
    labels = {"day_type": "day", "hour": "hour", "rider_type": "fare type"}
    same = [labels[part] for part in labels if len({getattr(g, part) for g in groups}) == 1]
    if groups[0].rider_type == EVERYONE:
        same.remove("fare type")
    return f"Same {words.listing(same)}" if same else "Nothing in common"


def _when(groups: list[Group], calendar: Calendar) -> str:
    days = sorted(_main((group.day_type, group.rides) for group in groups), key=DAYS.index)
    main = _main((PERIOD_OF[group.hour % 24], group.rides) for group in groups)
    periods = [period for period in PERIODS if period in main]
    if periods == ["early mornings", "mornings"]:
        periods = [main[0]]
    day = _days(days, calendar)
    if len(periods) <= 2:
        return f"{day} {words.listing(periods)}" if day else f"{words.listing(periods)} all week"
    span = "all day" if len(periods) > 3 or "nights" in periods else "daytime"
    return f"{day}s, {span}".replace(" and ", "s and ") if day else f"{span}, all week"


def _days(days: list[str], calendar: Calendar) -> str:
    """'weekend', 'weekday', 'Monday and Friday'; or nothing, for days of all kinds."""
    if ANY_DAY in days:
        return ""
    held, working = set(calendar.spelled_out(days)), set(calendar.working)
    is_named = len(days) <= 2 and not {WORKING, WEEKEND} & set(days)
    if held == set(calendar.weekend) or not (is_named or held & working):
        return "weekend"
    if is_named:
        return words.listing(day.lower() if day == HOLIDAY else day for day in days)
    return "weekday" if held <= working else ""


def _main(weighted: Iterable[tuple[str, float]]) -> list[str]:
    """The fewest values that carry most of the rides, largest first."""
    rides: dict[str, float] = defaultdict(float)
    for value, count in weighted:
        rides[value] += count
    main, carried = [], 0.0
    for value, count in sorted(rides.items(), key=lambda item: -item[1]):
        if carried < MOST * sum(rides.values()):
            main.append(value)
            carried += count
    return main
