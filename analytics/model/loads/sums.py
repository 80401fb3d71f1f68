"""Assigned moves, summed by stretch and hour. A stretch goes by the call at which it begins."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import expansion, routing
from ridelens.analytics.model.loads.assignment import Columns, slot_of, taken
from ridelens.analytics.model.loads.carried import AMOUNTS, AT_STOPS
from ridelens.analytics.model.loads.moves import Moves
from ridelens.analytics.model.ridership import DECIMALS, NO_TYPE
from ridelens.analytics.model.service.supply import SLOTS
from ridelens.data import sql, workers

MOST_UNSUMMED = 4_000_000


def riders(every: Moves) -> tuple[pd.DataFrame, pd.DataFrame]:
    """call, hour, the AMOUNTS and AT_STOPS; and by hour, the riders that no line serves."""
    calls = len(routing.calls(every.dataset))
    weights = ["riders", "expanded"] if expansion.applies(every.dataset) else ["riders"]
    # Those who get on less those who get off, by whether the day is whole, and whether it is in the mean.
    changes = {name: np.zeros((2, 2, calls, SLOTS)) for name in weights}
    at_stops, lost = {name: np.zeros((calls, SLOTS)) for name in AT_STOPS}, np.zeros(SLOTS)

    def add(batch: tuple[Columns, Columns]) -> None:
        moves, aboard = batch
        unserved, move = moves["ride"] < 0, aboard["move"]
        np.add.at(lost, slot_of(moves["second"][unserved]), moves["riders"][unserved])
        on, off = (aboard[end] * SLOTS + aboard["slot"] for end in ("first", "last"))
        days = (2 * moves["is_whole"] + moves["is_in_mean"])[move] * (calls * SLOTS)
        for name in weights:
            amounts = moves[name][move] * aboard["share"]
            np.add.at(changes[name].ravel(), days + on, amounts)
            np.subtract.at(changes[name].ravel(), days + off, amounts)
        amounts *= moves["is_in_mean"][move]
        for name, own in _boarding(aboard, amounts).items():
            np.add.at(at_stops[name].ravel(), on, own)
        np.add.at(at_stops["offs"].ravel(), off - SLOTS, amounts * aboard["alights"])

    every.reading(lambda: workers.overlapped(every.batches(), add))
    expanded = changes[weights[-1]]
    parts = (
        changes["riders"].sum((0, 1)),
        expanded.sum((0, 1)),
        expanded[1].sum(0),
        expanded[:, 1].sum(0),
    )
    by_call = {
        name: own.cumsum(axis=0).round(DECIMALS) + 0
        for name, own in zip(AMOUNTS, parts, strict=True)
    }
    by_call |= at_stops
    call, slot = np.nonzero(by_call["riders"] > 0)
    loads = pd.DataFrame({"call": call, "hour": every.hours(slot)})
    loads = loads.assign(**{name: own[call, slot] for name, own in by_call.items()})
    if every.rows.is_whole and not (loads.riders % 1).any():
        loads = loads.astype({"riders": int})
    slot = np.flatnonzero(lost)
    return loads, pd.DataFrame({"hour": every.hours(slot), "riders": lost[slot].round(DECIMALS)})


def _boarding(aboard: Columns, amounts: np.ndarray) -> Columns:
    ons, departures = amounts * aboard["boards"], aboard["departures"]
    headways = np.divide(ons, departures, out=np.zeros(len(ons)), where=departures > 0)
    return {"ons": ons, "headways": headways, "begun": ons * aboard["begins"]}


def fare_types(every: Moves) -> tuple[pd.Index, str]:
    """Their names, and SQL for the column `fare_type` with the number of each row's."""
    types = pd.Index([NO_TYPE, *every.dataset.facts.rider_types], "str")
    listed = ", ".join(map(sql.literal, types))
    return types, f"coalesce(list_position([{listed}], rider_type) - 1, 0) AS fare_type"


@cached
def by_fare_type(every: Moves) -> pd.DataFrame:
    """call, hour, rider_type, ons, headways, begun."""
    types, number = fare_types(every)

    found = [pd.DataFrame({"cell": 0, "ons": 0.0, "headways": 0.0, "begun": 0.0}, [])]

    def add(batch: tuple[Columns, Columns]) -> None:
        moves, aboard = batch
        aboard = taken(aboard, aboard["boards"] & moves["is_in_mean"][aboard["move"]])
        own = _boarding(aboard, moves["expanded"][aboard["move"]] * aboard["share"])
        cell = (aboard["first"].astype(int) * SLOTS + aboard["slot"]) * len(types) + moves[
            "fare_type"
        ][aboard["move"]]
        found.append(pd.DataFrame(own | {"cell": cell}))
        if sum(map(len, found[1:])) > max(len(found[0]), MOST_UNSUMMED):
            found[:] = [summed()]

    def summed() -> pd.DataFrame:
        query = "SELECT cell, sum(COLUMNS(* EXCLUDE cell)) AS '\\0' FROM found GROUP BY cell ORDER BY cell"
        return every.dataset.select(query, found=pd.concat(found))

    every.reading(lambda: workers.overlapped(every.batches(number), add), number)
    sums = summed().set_index("cell")
    cell, fare_type = np.divmod(sums.index.to_numpy(), len(types))
    named = {
        "call": cell // SLOTS,
        "hour": every.hours(cell % SLOTS),
        "rider_type": types.take(fare_type),
    }
    return sums.reset_index(drop=True).assign(**named)
