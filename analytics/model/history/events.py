"""Which series and days an event bears on."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ridelens.analytics.model.counts.station_counts import lines_at
from ridelens.analytics.model.sources import RiderSource
from ridelens.data.store.events import Event


def days_of(event: Event, dates: pd.DatetimeIndex) -> np.ndarray:
    return (dates >= pd.Timestamp(event.first)) & (dates <= pd.Timestamp(event.last or "2200"))


def places_of(event: Event, source: RiderSource, places: pd.Index) -> np.ndarray:
    """For each of the source's stations or, if it counts by line, its lines. A line's closure
    closes only the stations that no other line serves."""
    if event.is_everywhere:
        return np.ones(len(places), bool)
    if "stations" not in source.has:
        return places.isin(event.lines)
    touched = places.isin(event.stations)
    if event.lines:
        served = lines_at(source)
        own = served.line.isin(event.lines).groupby(served.station)
        on_lines = own.all() if event.kind == "closure" else own.any()
        touched |= places.isin(on_lines.index[on_lines])
    return touched


def names_on(events: Iterable[Event], dates: pd.DatetimeIndex, within_days: int = 0) -> list[str]:
    """For each date, the unusual days that hold it and the other events that begin or end near it."""
    names: list[list[str]] = [[] for _ in dates]
    for event in events:
        if event.kind == "passing" and not within_days:
            is_near = days_of(event, dates)
        else:
            ends = [pd.Timestamp(day) for day in (event.first, event.last) if day]
            is_near = np.any([abs((dates - end).days) <= within_days for end in ends], 0)
        for at in np.flatnonzero(is_near):
            names[at].append(event.name)
    return [", ".join(own) for own in names]
