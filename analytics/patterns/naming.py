"""A plain name for a pattern, from the groups that carry most of its rides."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from ridelens.analytics.model.names import distinct
from ridelens.analytics.patterns.usage import ANY_DAY, DAYS, EVERYONE
from ridelens.data import words
from ridelens.data.days import HOLIDAY, WEEK, Calendar

MOST = 0.85
MOST_SPANS = 3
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


def names(patterns: list[list[Group]], calendar: Calendar) -> list[str]:
    """They all differ: namesakes get their hours, and failing that a number."""
    found = pd.Series([name(groups, calendar) for groups in patterns], dtype="str")
    hours = pd.Series([words.hour_spans(g.hour for g in own) for own in patterns], dtype="str")
    is_telling = found.duplicated(keep=False) & (hours.str.count(",") < MOST_SPANS)
    return list(distinct(found.mask(is_telling, found + " (" + hours + ")").to_dict()).values())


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
    main = _main((PERIOD_OF[group.hour % 24], group.rides) for group in groups)
    periods = [period for period in PERIODS if period in main]
    if periods == ["early mornings", "mornings"]:
        periods = [main[0]]
    day = _days(groups, calendar)
    if len(periods) <= 2:
        return f"{day} {words.listing(periods)}" if day else f"{words.listing(periods)} all week"
    span = "all day" if len(periods) > 3 or "nights" in periods else "daytime"
    several = re.sub(r"day\b|weekend", r"\g<0>s", day)
    return f"{several}, {span}" if day else f"{span}, all week"


def _days(groups: list[Group], calendar: Calendar) -> str:
    """'weekend', 'weekday', 'Monday and Friday', 'Monday to Thursday'; or nothing, for every day.
    Where working days or the others carry nearly all the rides, it is of those alone."""
    if any(group.day_type == ANY_DAY for group in groups):
        return ""
    is_working = {day: set(calendar.spelled_out([day])) <= set(calendar.working) for day in DAYS}
    kinds = _main((str(is_working[group.day_type]), group.rides) for group in groups)
    own = {group.day_type for group in groups if str(is_working[group.day_type]) in kinds}
    days = tuple(day for day in calendar.spelled_out(own) if day != HOLIDAY)
    usual = {calendar.working: "weekday", calendar.weekend: "weekend", WEEK: "", (): "holiday"}
    if days in usual:
        return usual[days]
    first, last = WEEK.index(days[0]), WEEK.index(days[-1])
    if len(days) > 2 and last - first == len(days) - 1:
        return f"{days[0]} to {days[-1]}"
    return words.listing(days if len(days) <= 3 else (day[:3] for day in days), len(WEEK))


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
