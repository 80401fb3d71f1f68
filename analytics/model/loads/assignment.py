"""Lays rides along the network: shared among the vehicles that serve them, in the hours of passing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.model import routing
from ridelens.analytics.model.joining import Join
from ridelens.analytics.model.service.supply import ALL_DAY, Supply, elapsed, is_scheduled
from ridelens.analytics.model.service.timetable import HOUR
from ridelens.data.store.dataset import Dataset

CHANGE_SECONDS = 300
NO_TIME = -1
ENDS = ("begins", "boards", "alights")

Columns = dict[str, np.ndarray]
"""A table of millions of rows, on which a DataFrame would spend as long as the work itself."""


def taken(rows: Columns, which: np.ndarray) -> Columns:
    which = np.flatnonzero(which) if which.dtype == bool else which
    return {name: column.take(which) for name, column in rows.items()}


def _stacked(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def slot_of(second: np.ndarray) -> np.ndarray:
    return np.where(second == NO_TIME, ALL_DAY, second // HOUR % 24)


@dataclass(frozen=True, eq=False)
class Ways:
    """How a set of rides travels."""

    dataset: Dataset
    rides: pd.DataFrame
    """line, origin, destination, ride (its number)."""
    legs: pd.DataFrame
    """ride, first, last, begins (the ride), boards, alights (neither at the closing point of a ring), is_own
    (whether the ride names the leg's line), in order."""

    @classmethod
    def of(cls, dataset: Dataset, legs: pd.DataFrame) -> "Ways":
        """From `routing.legs`."""
        ride = legs.groupby(routing.RIDE, sort=False).ngroup()
        is_own = routing.calls(dataset).line.take(legs["first"]).set_axis(legs.index) == legs.line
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
    return ends[["ride", "first", "last", *ENDS, "is_own"]].astype(
        {"first": np.int32, "last": np.int32}
    )


@lasting
def assignment(ways: Ways, has_supply: bool) -> "Assignment":
    return Assignment(ways.dataset, ways.legs, has_supply)


class Assignment:
    """With no supply, all of a move takes its own legs, and counts in the hour of boarding."""

    def __init__(self, dataset: Dataset, legs: pd.DataFrame, has_supply: bool) -> None:
        self.dataset = dataset
        self.legs: Columns = {name: legs[name].to_numpy() for name in legs}
        self.legs_of = Join(self.legs["ride"])
        self.delay = np.zeros(len(legs), np.int32)
        if has_supply:
            self.elapsed, self.is_scheduled = elapsed(dataset), is_scheduled(dataset)
            aboard = self.elapsed[self.legs["last"]] - self.elapsed[self.legs["first"]]
            seconds = CHANGE_SECONDS * (legs.boards & ~legs.begins) + aboard
            self.delay += seconds.groupby(legs.ride).cumsum().to_numpy() - aboard
            self.ride_seconds = np.bincount(legs.ride, seconds).astype(np.int32)
            is_whole = (legs.boards & legs.alights).to_numpy() & self.is_scheduled[legs["first"]]
            self.is_free = is_whole & ~self.legs["is_own"]
            options = routing.options(dataset, legs.assign(is_fixed=~is_whole), self.is_scheduled)
            self.options: Columns = {
                name: options[name].to_numpy(np.int32) for name in ("first", "last")
            }
            self.options_of = Join(options.leg.to_numpy())

    def of(self, moves: Columns, supply: Supply | None) -> Columns:
        """move (the place of its row), share, first, last, slot, the ENDS, departures: the part of each
        move that is aboard from one call to another within one hour, and the vehicles that it could
        take.

        `moves` has ride, second (of boarding, from the start of the service day, or NO_TIME) and
        day_type (its place among the supply's).
        """
        on = self._on_legs(moves)
        if not supply:
            own = taken({name: self.legs[name] for name in ("first", "last", *ENDS)}, on["leg"])
            whole = {"share": np.ones(len(on["leg"])), "departures": np.zeros(len(on["leg"]))}
            return own | whole | {"move": on["move"], "slot": slot_of(on["second"])}
        shared = self._shared(on, supply)
        idle = np.unique(shared["row"][shared["departures"] == 0])
        if len(stranded := idle[self.is_free[on["leg"][idle]]]) and (
            others := self._other_ways(on, stranded, supply)
        ):
            shared = _stacked([taken(shared, ~np.isin(shared["row"], others["row"])), others])
        del shared["row"]
        return _by_hour(shared, self.elapsed)

    def from_the_middle(self, moves: Columns) -> Columns:
        """For moves whose `second` is that of the middle of the ride, and not of boarding."""
        return moves | {
            "second": (moves["second"] - self.ride_seconds[moves["ride"]] // 2) % (24 * HOUR)
        }

    def _on_legs(self, moves: Columns) -> Columns:
        """move, leg, second (of boarding it), day_type."""
        move, leg = self.legs_of(moves["ride"])
        second = moves["second"][move]
        second = np.where(second == NO_TIME, NO_TIME, second + self.delay[leg])
        return {"move": move, "leg": leg, "second": second, "day_type": moves["day_type"][move]}

    def _shared(self, on: Columns, supply: Supply) -> Columns:
        """Each `row` of `on`, among its leg's options by their departures in the hour. If there are none, the
        day's decide; and if there are none all day, the riders stay on the leg itself."""
        row, option = self.options_of(on["leg"])
        has_choices = len(row) > len(on["leg"])
        found = (taken(on, row) if has_choices else on) | taken(self.options, option) | {"row": row}
        first, day_type, leg = found["first"], found.pop("day_type"), found.pop("leg")
        _, calls, slots = supply.departures.shape
        cell = (day_type.astype(np.int32) * calls + first) * slots + slot_of(found["second"])
        weight = supply.departures.take(cell).astype(float)
        found["departures"] = total = (
            np.bincount(row, weight)[row] if has_choices else weight.copy()
        )
        if len(idle := np.flatnonzero(total == 0)):
            weight[idle] = supply.departures[day_type[idle], first[idle], ALL_DAY]
            never = idle[np.bincount(row[idle], weight[idle])[row[idle]] == 0]
            weight[never] = first[never] == self.legs["first"][leg[never]]
            total = np.bincount(row, weight)[row]
        found |= {name: self.legs[name][leg] for name in ENDS} | {"share": weight / total}
        return found if weight.all() else taken(found, weight > 0)

    def _other_ways(self, on: Columns, stranded: np.ndarray, supply: Supply) -> Columns | None:
        """`_shared`, for those rows on whose leg nothing leaves in their hour, by way of what does run
        then. A way round is not taken."""
        called, graph, own = (
            routing.calls(self.dataset),
            routing.graph(self.dataset),
            taken(on, stranded),
        )
        asked = pd.DataFrame({"day_type": own["day_type"], "slot": slot_of(own["second"])})
        asked = asked.assign(**{end: self.legs[end][own["leg"]] for end in ("first", "last")})
        own["ride"] = asked.groupby(list(asked)).ngroup().to_numpy()
        asked = asked.set_axis(own["ride"]).drop_duplicates()
        asked = asked.assign(
            origin=asked["first"].map(called.station), destination=asked["last"].map(called.station)
        )
        legs = pd.concat(
            graph.ways(pairs, (supply.departures[day_type, :, slot] > 0) | ~self.is_scheduled)
            for (day_type, slot), pairs in asked.groupby(["day_type", "slot"])
        ).sort_index(kind="stable")
        metres = routing.metres(called, legs).groupby(level=0).sum()
        is_direct = metres <= routing.LONGEST_OPTION * routing.metres(called, asked)[metres.index]
        legs = routing.ridden(legs[is_direct[legs.index].to_numpy()].reset_index(names="ride"))
        if legs.empty:
            return None
        other = Assignment(self.dataset, _with_ends(legs.assign(is_own=False)), True)
        shared = other._shared(other._on_legs(own), supply)
        at = shared["move"]
        begins = shared["begins"] & self.legs["begins"][own["leg"][at]]
        return shared | {"row": stranded[at], "move": own["move"][at], "begins": begins}


def _by_hour(rest: Columns, elapsed: np.ndarray) -> Columns:
    """Cuts each leg at the first stop that its vehicle leaves in a later hour."""
    parts = []
    while True:
        first, last, second = rest["first"], rest["last"], rest.pop("second")
        hour_ends = elapsed[first] + HOUR - second % HOUR
        cut = np.flatnonzero((elapsed[last - 1] >= hour_ends) & (second != NO_TIME))
        parts.append(rest | {"slot": slot_of(second)})
        if not len(cut):
            return _stacked(parts)
        rest, at = taken(rest, cut), np.searchsorted(elapsed, hour_ends[cut]).astype(np.int32)
        last[cut], parts[-1]["alights"][cut] = at, False
        later = second[cut] + elapsed[at] - elapsed[first[cut]]
        rest |= {
            "first": at,
            "second": later,
            "begins": np.zeros(len(at), bool),
            "boards": np.zeros(len(at), bool),
        }
