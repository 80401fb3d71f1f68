"""Lays rides along the network: shared among the vehicles that serve them, in the hours of passing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import routing
from ridelens.analytics.model.service.supply import ALL_DAY, Supply
from ridelens.analytics.model.service.timetable import HOUR, matches
from ridelens.data.store.dataset import Dataset

CHANGE_SECONDS = 300
NO_TIME = -1


@dataclass(frozen=True, eq=False)
class Ways:
    """How a set of rides travels."""

    dataset: Dataset
    rides: pd.DataFrame
    """line, origin, destination, ride (its number)."""
    legs: pd.DataFrame
    """ride, first, last, begins (the ride), boards, alights (neither at the closing point of a ring),
    is_own (whether the ride names the leg's line), in order."""

    @classmethod
    def of(cls, dataset: Dataset, legs: pd.DataFrame) -> "Ways":
        """From `routing.legs`."""
        ride = legs.groupby(routing.RIDE, sort=False).ngroup()
        lines = routing.calls(dataset).line
        is_own = lines.take(legs["first"]).to_numpy() == legs.line.to_numpy()
        numbered = legs.assign(ride=ride, is_own=is_own).sort_values(
            "ride", kind="stable", ignore_index=True
        )
        return cls(
            dataset, numbered.drop_duplicates("ride")[[*routing.RIDE, "ride"]], _with_ends(numbered)
        )


def _with_ends(legs: pd.DataFrame) -> pd.DataFrame:
    ends = legs.assign(
        begins=~legs.ride.duplicated(),
        boards=~legs.stays,
        alights=~legs.stays.shift(-1, fill_value=False),
    )
    return ends[["ride", "first", "last", "begins", "boards", "alights", "is_own"]]


def assign(moves: pd.DataFrame, ways: Ways, supply: Supply | None) -> pd.DataFrame:
    """move (the place of its row), share, first, last, slot, begins, boards, alights, departures: the part of
    each move that is aboard from one call to another within one hour, and the vehicles that it could take.

    `moves` has ride, second (of boarding, from the start of the service day, or NO_TIME) and day_type
    (its place among the supply's). With no supply, all of a move counts in the hour of boarding.
    """
    if supply is None:
        on = _on_legs(moves, ways.legs, np.zeros(len(ways.legs), int))
        own = (
            ways.legs[["first", "last", "begins", "boards", "alights"]]
            .take(on.leg)
            .reset_index(drop=True)
        )
        return own.assign(move=on.move, share=1.0, slot=slot_of(on.second), departures=0.0)
    on = _on_legs(moves, ways.legs, _delays(ways.legs, supply))
    shared = _shared(on, ways.legs, _options(ways, supply), supply)
    is_free = (
        ways.legs.eval("boards & alights & ~is_own").to_numpy()
        & supply.is_scheduled[ways.legs["first"]]
    )
    stranded = np.unique(shared.row[(shared.departures == 0) & is_free[shared.leg]])
    if len(stranded) and len(others := _other_ways(on.take(stranded), ways, supply)):
        shared = pd.concat([shared[~shared.row.isin(others.row)], others], ignore_index=True)
    return _by_hour(shared, supply)


def from_the_middle(moves: pd.DataFrame, ways: Ways, supply: Supply) -> pd.DataFrame:
    """For moves whose `second` is that of the middle of the ride, and not of boarding."""
    seconds = np.bincount(ways.legs.ride, _seconds(ways.legs, supply)).astype(int)
    return moves.assign(second=(moves.second - seconds[moves.ride] // 2) % (24 * HOUR))


def slot_of(second: pd.Series) -> np.ndarray:
    return np.where(second == NO_TIME, ALL_DAY, second.to_numpy() // HOUR % 24)


def _on_legs(moves: pd.DataFrame, legs: pd.DataFrame, delays: np.ndarray) -> pd.DataFrame:
    """move, leg, second (of boarding it), day_type."""
    move, leg = matches(moves.ride.to_numpy(), legs.ride.to_numpy())
    second = moves.second.to_numpy()[move]
    columns = {
        "move": move,
        "leg": leg,
        "second": np.where(second == NO_TIME, NO_TIME, second + delays[leg]),
        "day_type": moves.day_type.to_numpy()[move],
    }
    return pd.DataFrame(columns, copy=False)


def _seconds(legs: pd.DataFrame, supply: Supply) -> pd.Series:
    """By leg: the change to it, if there is one, and then the ride."""
    is_change = legs.boards & ~legs.begins
    return CHANGE_SECONDS * is_change + supply.elapsed[legs["last"]] - supply.elapsed[legs["first"]]


def _delays(legs: pd.DataFrame, supply: Supply) -> np.ndarray:
    """By leg: the seconds from the start of the ride until it is boarded."""
    aboard = supply.elapsed[legs["last"]] - supply.elapsed[legs["first"]]
    return _seconds(legs, supply).groupby(legs.ride).cumsum().to_numpy() - aboard


@cached
def _options(ways: Ways, supply: Supply) -> pd.DataFrame:
    return routing.options(ways.dataset, ways.legs, supply.is_scheduled)


def _shared(
    on: pd.DataFrame, legs: pd.DataFrame, options: pd.DataFrame, supply: Supply
) -> pd.DataFrame:
    """Each leg's riders, among its options by their departures in the hour. If there are none, the day's
    decide; and if there are none all day, the riders stay on the leg itself."""
    row, option = matches(on.leg.to_numpy(), options.leg.to_numpy())
    first, day_type = options["first"].to_numpy()[option], on.day_type.to_numpy()[row]
    weight = supply.departures[day_type, first, slot_of(on.second)[row]].astype(float)
    departures = total = np.bincount(row, weight, len(on))
    if len(idle := np.flatnonzero(departures[row] == 0)):
        weight[idle] = supply.departures[day_type[idle], first[idle], ALL_DAY]
        never = idle[np.bincount(row[idle], weight[idle], len(on))[row[idle]] == 0]
        weight[never] = first[never] == legs["first"].to_numpy()[on.leg.to_numpy()[row[never]]]
        total = np.bincount(row, weight, len(on))
    if not weight.all():
        row, option, first, weight = (each[weight > 0] for each in (row, option, first, weight))
    leg = on.leg.to_numpy()[row]
    columns = {
        "row": row,
        "leg": leg,
        "move": on.move.to_numpy()[row],
        "share": weight / total[row],
        "first": first,
        "last": options["last"].to_numpy()[option],
        "second": on.second.to_numpy()[row],
        "begins": legs.begins.to_numpy()[leg],
        "boards": legs.boards.to_numpy()[leg],
        "alights": legs.alights.to_numpy()[leg],
        "departures": departures[row],
    }
    return pd.DataFrame(columns, copy=False)


def _other_ways(stranded: pd.DataFrame, ways: Ways, supply: Supply) -> pd.DataFrame:
    """`_shared`, for legs on which nothing leaves in their hour, by way of what does run then. Their
    `row` is the label of the row in `stranded`. A way round is not taken."""
    called, graph = routing.calls(ways.dataset), routing.graph(ways.dataset)
    stranded = stranded.assign(slot=slot_of(stranded.second))
    stranded["ride"] = stranded.groupby(["day_type", "slot", "leg"]).ngroup()
    asked = (
        stranded.drop_duplicates("ride")
        .set_index("ride")
        .join(ways.legs[["first", "last"]], on="leg")
    )
    asked = asked.assign(
        origin=asked["first"].map(called.station), destination=asked["last"].map(called.station)
    )
    legs = pd.concat(
        graph.ways(own, (supply.departures[day_type, :, slot] > 0) | ~supply.is_scheduled)
        for (day_type, slot), own in asked.groupby(["day_type", "slot"])
    ).sort_index(kind="stable")
    metres = routing.metres(called, legs).groupby(level=0).sum()
    direct = metres.index[
        metres <= routing.LONGEST_OPTION * routing.metres(called, asked)[metres.index]
    ]
    legs = _with_ends(
        routing.ridden(legs[legs.index.isin(direct)].reset_index(names="ride")).assign(is_own=False)
    )
    if legs.empty:
        return legs
    on = _on_legs(stranded, legs, _delays(legs, supply))
    shared = _shared(on, legs, routing.options(ways.dataset, legs, supply.is_scheduled), supply)
    own = stranded.take(shared.move)
    begins = shared.begins & ways.legs.begins.to_numpy()[own.leg]
    return shared.assign(row=own.index, move=own.move.to_numpy(), begins=begins)


def _by_hour(shared: pd.DataFrame, supply: Supply) -> pd.DataFrame:
    """Cuts each leg at the first stop that its vehicle leaves in a later hour."""
    parts, rest = [], shared.drop(columns=["row", "leg"])
    while True:
        first, last, second = (rest[column].to_numpy() for column in ("first", "last", "second"))
        hour_ends = supply.elapsed[first] + HOUR - second % HOUR
        is_cut = (supply.elapsed[last - 1] >= hour_ends) & (second != NO_TIME)
        cut, end = np.searchsorted(supply.elapsed, hour_ends[is_cut]), last.copy()
        end[is_cut] = cut
        parts.append(
            rest.assign(last=end, alights=rest.alights & ~is_cut, slot=slot_of(rest.second))
        )
        if not len(cut):
            return pd.concat(parts, ignore_index=True)
        later = second[is_cut] + supply.elapsed[cut] - supply.elapsed[first[is_cut]]
        rest = rest[is_cut].assign(first=cut, second=later, begins=False, boards=False)
