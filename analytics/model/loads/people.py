"""The people on each stretch in each hour, counted only as far as sending needs to know."""

import math

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import LEAST_PEOPLE
from ridelens.analytics.model import routing
from ridelens.analytics.model.loads.assignment import Columns
from ridelens.analytics.model.loads.carried import Who
from ridelens.analytics.model.loads.moves import CARD, Moves
from ridelens.analytics.model.loads.sums import MOST_UNSUMMED, fare_types
from ridelens.analytics.model.service.supply import SLOTS

ENOUGH = LEAST_PEOPLE + 1


@cached
def few_people(every: Moves, who: Who) -> pd.DataFrame:
    """call, hour, is_in_mean, card (see `CARD`), riders, and for the ons rider_type. Where those have
    `ENOUGH` people, one row of so many riders without a card stands for them all."""
    types, number = fare_types(every)
    columns = f"{CARD}, {number if who == 'ons' else '0 AS fare_type'}"
    shape = len(routing.calls(every.dataset)), SLOTS, 2, len(types) if who == "ons" else 1
    has_enough = np.zeros(math.prod(shape), bool)

    def still_few(parts: list[pd.DataFrame]) -> pd.DataFrame:
        query = "SELECT cell, card, sum(riders) AS riders FROM found GROUP BY ALL"
        rows = every.dataset.select(query, found=pd.concat(parts))
        people = rows.riders.where(rows.card == 0, 1).groupby(rows.cell, sort=False).sum()
        has_enough[people.index[people >= ENOUGH]] = True
        return rows[~has_enough[rows.cell]]

    def gather() -> pd.DataFrame:
        found = [pd.DataFrame({"cell": 0, "card": 0, "riders": 0.0}, [])]
        for moves, aboard in every.batches(columns):
            leg, call = _calls(aboard, who)
            own = (moves[name][aboard["move"]] for name in ("is_in_mean", "fare_type"))
            within = np.ravel_multi_index((aboard["slot"], *own), shape[1:])
            cell = call.astype(np.int64) * math.prod(shape[1:]) + within[leg]
            wanted = np.flatnonzero(~has_enough[cell])
            leg, move = leg[wanted], aboard["move"][leg[wanted]]
            riders = moves["riders"][move] * aboard["share"][leg]
            found.append(
                pd.DataFrame({"cell": cell[wanted], "card": moves["card"][move], "riders": riders})
            )
            if sum(map(len, found[1:])) > max(len(found[0]), MOST_UNSUMMED):
                found = [still_few(found)]
        return still_few(found)

    few = every.reading(gather, columns)
    many = pd.DataFrame({"cell": np.flatnonzero(has_enough), "card": 0, "riders": float(ENOUGH)})
    rows = pd.concat([few, many], ignore_index=True)
    call, slot, is_in_mean, fare_type = np.unravel_index(rows.pop("cell"), shape)
    return rows.assign(
        call=call,
        hour=every.hours(slot),
        is_in_mean=is_in_mean > 0,
        rider_type=types.take(fare_type),
    )


def _calls(aboard: Columns, who: Who) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have these people, once for each stretch; and the call at which that begins."""
    if who != "aboard":
        leg = np.flatnonzero(aboard["boards" if who == "ons" else "alights"])
        return leg, aboard["first"][leg] if who == "ons" else aboard["last"][leg] - 1
    lengths = aboard["last"] - aboard["first"]
    leg = np.repeat(np.arange(len(lengths)), lengths)
    return leg, np.arange(len(leg)) + (aboard["last"] - lengths.cumsum())[leg]
