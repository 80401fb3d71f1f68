"""A closed station, and where its riders would go instead."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import routing
from ridelens.analytics.model.network import neighbours
from ridelens.analytics.model.ridership import PAIRS
from ridelens.data.store.dataset import Dataset


def whole_place(dataset: Dataset, station: str) -> tuple[str, ...]:
    """The station, with its other platforms and the stop across the street."""
    nearby = neighbours(dataset)
    return station, *nearby.other[nearby.station == station]


@cached
def next_door(dataset: Dataset, closed: tuple[str, ...]) -> pd.DataFrame:
    """line, station, other, metres: the open stops before and after each closed one, nearest first."""
    called, found = routing.calls(dataset), []
    is_closed = called.station.isin(closed)
    others = called[["station", "metres"]].mask(is_closed).groupby(called.run)
    for beside in (others.ffill(), others.bfill()):
        own = called[["line", "station"]].assign(
            other=beside.station, metres=(beside.metres - called.metres).abs()
        )
        found.append(own[is_closed].dropna())
    return pd.concat(found).round().sort_values(["metres", "other"], ignore_index=True)


def moved_legs(dataset: Dataset, closed: tuple[str, ...]) -> pd.DataFrame:
    """`routing.legs` of the rides that begin or end there, as they go from or to the nearest stop of their
    line. A ride that would then begin where it ends has none."""
    doors, rides = next_door(dataset, closed), routing.legs(dataset)[routing.RIDE].drop_duplicates()
    rides = rides[rides.origin.isin(closed) | rides.destination.isin(closed)]
    if doors.empty:
        return routing.legs(dataset).head(0)
    nearest: dict[tuple[str, ...], str] = {}
    for door in doors.itertuples():
        for key in ((door.line, door.station), (door.line,), ()):
            nearest.setdefault(key, door.other)

    def instead(line: str, station: str) -> str:
        return (
            nearest.get((line, station), nearest.get((line,), nearest[()]))
            if station in closed
            else station
        )

    moved = rides.assign(
        **{end: pd.array(list(map(instead, rides.line, rides[end])), "str") for end in PAIRS}
    )
    legs = routing.route(dataset, moved[moved.origin != moved.destination].drop_duplicates())
    ways = moved.reset_index(names="ride").merge(legs.reset_index(names="turn")).sort_values("turn")
    return (
        rides.loc[ways.ride]
        .assign(**{name: ways[name].to_numpy() for name in ("first", "last", "stays")})
        .reset_index(drop=True)
    )
