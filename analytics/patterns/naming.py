"""A plain name for a pattern, from the groups that carry most of its rides."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from ridelens.analytics.patterns.usage import EVERYONE
from ridelens.data import words
from ridelens.data.days import DAY_TYPES, HOLIDAY, WORKING_DAYS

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
    rides: int


def name(groups: list[Group]) -> str:
    """'Pupils, weekday mornings'."""
    types = _main((group.rider_type, group.rides) for group in groups)
    when = _when(groups)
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


def _when(groups: list[Group]) -> str:
    days = sorted(_main((group.day_type, group.rides) for group in groups), key=DAY_TYPES.index)
    main = _main((PERIOD_OF[group.hour % 24], group.rides) for group in groups)
    periods = [period for period in PERIODS if period in main]
    if periods == ["early mornings", "mornings"]:
        periods = [main[0]]
    if set(days) == {"Saturday", "Sunday"} or (len(days) > 2 and not set(days) & set(WORKING_DAYS)):
        day = "weekend"
    elif len(days) <= 2:
        day = words.listing(day.lower() if day == HOLIDAY else day for day in days)
    else:
        day = "weekday" if set(days) <= set(WORKING_DAYS) else ""
    if len(periods) <= 2:
        return f"{day} {words.listing(periods)}" if day else f"{words.listing(periods)} all week"
    span = "all day" if len(periods) > 3 or "nights" in periods else "daytime"
    return f"{day}s, {span}".replace(" and ", "s and ") if day else f"{span}, all week"


def _main(weighted: Iterable[tuple[str, int]]) -> list[str]:
    """The fewest values that carry most of the rides, largest first."""
    rides: Counter[str] = Counter()
    for value, count in weighted:
        rides[value] += count
    main, carried = [], 0
    for value, count in rides.most_common():
        if carried < MOST * rides.total():
            main.append(value)
            carried += count
    return main
