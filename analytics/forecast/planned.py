"""What the users' events say of the days ahead."""

import numpy as np
import pandas as pd

from ridelens.analytics.forecast.learning import History, Learning
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.history import unusual
from ridelens.analytics.model.history.events import days_of, places_of


def is_open(learning: Learning, past: History, dates: pd.DatetimeIndex) -> np.ndarray:
    """By direction, station and date."""
    found = np.repeat(~past.is_closed[..., None], len(dates), -1)
    for event in learning.events:
        if event.kind == "closure":
            found &= ~learning.touched(event, past.daily.stations.index, dates)
    return found


def steps(learning: Learning, past: History) -> list[tuple[int, ...]]:
    """For each series, the positions in the past days at which a lasting change began."""
    daily = past.daily
    found: list[tuple[int, ...]] = [()] * len(daily.stations)
    for event in (event for event in learning.events if event.kind == "lasting"):
        at = int(daily.days.searchsorted(pd.Timestamp(event.first)))
        where = places_of(event, learning.selection.source, daily.stations.index)
        found = [
            (*own, at) if is_there else own for own, is_there in zip(found, where, strict=True)
        ]
    return found * len(daily.directions)


def repeats(learning: Learning, past: History, dates: pd.DatetimeIndex) -> np.ndarray:
    """By station and date: the factor for unusual days whose name has been seen before. It is the
    median of what such days did to the same places."""
    daily = past.daily
    factors = np.ones((len(daily.stations), len(dates)))
    passing = [event for event in learning.events if event.kind == "passing"]
    for event in (event for event in passing if days_of(event, dates).any()):
        namesakes = (each for each in passing if each.name.casefold() == event.name.casefold())
        then = np.any([days_of(each, daily.days) for each in namesakes], 0)
        where = places_of(event, learning.selection.source, daily.stations.index)
        if then.any() and where.any():
            counted = past.as_counted[:, where].sum(-1)
            is_known = ~np.isnan(counted).all((0, 1))
            days = pd.DataFrame({"kind": daily.types, "rides": np.nansum(counted, (0, 1))})
            usual = unusual.judged(days[is_known]).usual.reindex(days.index)
            effect = gaps.median(
                gaps.ratio(days.rides[then].to_numpy(), usual[then].to_numpy(), np.nan), 0
            )
            factors[np.outer(where, days_of(event, dates))] = np.nan_to_num(effect, nan=1)
    return factors
