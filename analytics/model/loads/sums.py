"""Assigned moves, summed by stretch and hour. A stretch goes by the call at which it begins."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import LEAST_PEOPLE
from ridelens.analytics.model import routing
from ridelens.analytics.model.loads.assignment import slot_of
from ridelens.analytics.model.loads.carried import AMOUNTS, AT_STOPS, Who
from ridelens.analytics.model.loads.moves import CARD, Moves
from ridelens.analytics.model.ridership import DECIMALS, NO_TYPE
from ridelens.analytics.model.service.supply import SLOTS
from ridelens.data import sql


def riders(every: Moves) -> tuple[pd.DataFrame, pd.DataFrame]:
    """call, hour, the AMOUNTS and AT_STOPS; and by hour, the riders that no line serves."""
    calls = len(routing.calls(every.dataset))
    sums, lost = {name: np.zeros(calls * SLOTS) for name in (*AMOUNTS, *AT_STOPS)}, np.zeros(SLOTS)

    def add_up() -> None:
        for moves, aboard in every.batches():
            unserved = moves[moves.ride < 0]
            np.add.at(lost, slot_of(unserved.second), unserved.riders)
            move, share, slot = (aboard[column].to_numpy() for column in ("move", "share", "slot"))
            on, off = (aboard[end].to_numpy() * SLOTS + slot for end in ("first", "last"))
            expanded = moves.expanded.to_numpy()[move] * share
            in_mean = expanded * moves.is_in_mean.to_numpy()[move]
            on_whole_days = expanded * moves.is_whole.to_numpy()[move]
            amounts = moves.riders.to_numpy()[move] * share, expanded, on_whole_days, in_mean
            for name, own in zip(AMOUNTS, amounts, strict=True):
                np.add.at(sums[name], on, own)
                np.subtract.at(sums[name], off, own)
            for name, own in _boarding(aboard, in_mean).items():
                np.add.at(sums[name], on, own)
            np.add.at(sums["offs"], off - SLOTS, in_mean * aboard.alights.to_numpy())

    every.reading(add_up)
    by_call = {name: own.reshape(calls, SLOTS) for name, own in sums.items()}
    by_call |= {name: by_call[name].cumsum(axis=0).round(DECIMALS) + 0 for name in AMOUNTS}
    call, slot = np.nonzero(by_call["riders"] > 0)
    loads = pd.DataFrame({"call": call, "hour": every.hours(slot)})
    loads = loads.assign(**{name: own[call, slot] for name, own in by_call.items()})
    if every.rows.is_whole and not (loads.riders % 1).any():
        loads = loads.astype({"riders": int})
    slot = np.flatnonzero(lost)
    return loads, pd.DataFrame({"hour": every.hours(slot), "riders": lost[slot].round(DECIMALS)})


def _boarding(aboard: pd.DataFrame, amounts: np.ndarray) -> dict[str, np.ndarray]:
    ons, departures = amounts * aboard.boards.to_numpy(), aboard.departures.to_numpy()
    headways = np.divide(ons, departures, out=np.zeros(len(ons)), where=departures > 0)
    return {"ons": ons, "headways": headways}


def _fare_types(every: Moves) -> tuple[pd.Index, str]:
    """Their names, and SQL for the column `fare_type` with the number of each row's."""
    types = pd.Index([NO_TYPE, *every.dataset.facts.rider_types], "str")
    listed = ", ".join(map(sql.literal, types))
    return types, f"coalesce(list_position([{listed}], rider_type) - 1, 0) AS fare_type"


@cached
def by_fare_type(every: Moves) -> pd.DataFrame:
    """call, hour, rider_type, ons, headways, rides."""
    types, number = _fare_types(every)

    def add_up() -> pd.DataFrame:
        found = [
            pd.DataFrame(columns=["ons", "headways", "rides"], index=np.zeros(0, int), dtype=float)
        ]
        for moves, aboard in every.batches(number):
            in_mean = (moves.expanded * moves.is_in_mean).to_numpy()[aboard.move]
            own = pd.DataFrame(_boarding(aboard, in_mean * aboard.share.to_numpy()))
            own["rides"] = own.ons * aboard.begins
            cell = (aboard["first"] * SLOTS + aboard.slot) * len(types)
            own.index = cell + moves.fare_type.to_numpy()[aboard.move]
            found.append(own[own.ons > 0].groupby(level=0, sort=False).sum())
        return pd.concat(found).groupby(level=0).sum()

    sums = every.reading(add_up, number)
    cell, fare_type = np.divmod(sums.index.to_numpy(), len(types))
    named = {
        "call": cell // SLOTS,
        "hour": every.hours(cell % SLOTS),
        "rider_type": types.take(fare_type),
    }
    return sums.reset_index(drop=True).assign(**named)


@cached
def few_people(every: Moves, who: Who) -> pd.DataFrame:
    """call, hour, is_in_mean, card (see `CARD`), riders, and for the ons rider_type: of each stretch's
    cards, only as many as sending needs to know of."""
    types, number = _fare_types(every)
    columns = f"{CARD}, {number if who == 'ons' else '0 AS fare_type'}"
    calls, among = {
        "aboard": ("range(first, last)", "true"),
        "ons": ("[first]", "boards"),
        "offs": ("[last - 1]", "alights"),
    }[who]

    def fewest(rows: str, keys: str) -> str:
        return f"""SELECT {keys}, card, sum(riders) AS riders FROM ({rows}) GROUP BY {keys}, card
                   QUALIFY row_number() OVER (PARTITION BY {keys} ORDER BY card) <= {LEAST_PEOPLE + 1}"""

    keys = "slot, is_in_mean, fare_type"
    legs = fewest(f"FROM own WHERE {among}", f"first, last, {keys}")
    more = f"SELECT unnest({calls}) AS call, {keys}, card, riders FROM ({legs})"
    query = fewest(f"{more} UNION ALL FROM found", f"call, {keys}")

    def gather() -> pd.DataFrame:
        empty = {
            "call": 0,
            "slot": 0,
            "is_in_mean": False,
            "fare_type": 0,
            "card": 0,
            "riders": 0.0,
        }
        found = pd.DataFrame(empty, [])
        for moves, aboard in every.batches(columns):
            own = (
                moves[["is_in_mean", "fare_type", "card", "riders"]]
                .take(aboard.move)
                .set_axis(aboard.index)
            )
            own = aboard.join(own).assign(riders=own.riders * aboard.share)
            found = every.dataset.select(query, own=own, found=found)
        return found

    found = every.reading(gather, columns)
    hour, rider_type = (
        every.hours(found.pop("slot").to_numpy(int)),
        types.take(found.pop("fare_type")),
    )
    return found.assign(hour=hour, rider_type=rider_type)
