"""Riders and vehicles before and after a change, and their sums."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.scenario.today import Boarded, Closure, Numbers, Today

SIDES = ("before", "after")
NOISE = 1e-9


def vehicles_needed(riders: Numbers, places: Numbers, target: float, least: int = 0) -> Numbers:
    """riders / (target load factor × places), rounded up, and never under `least`."""
    return np.maximum(np.ceil(riders / (target * places) - NOISE), least)


@dataclass(frozen=True, eq=False)
class Outcome:
    today: Today
    growth: float
    """Of all demand, before and after."""
    limit: float
    vehicles: Numbers
    """By cell, after."""
    closure: Closure | None = None
    next_door: float = 0

    def _riders(self, side: str) -> Numbers:
        riders = self.today.cells.riders.to_numpy(float)
        if self.closure and side == "after":
            now, moved = self.closure.riders
            riders = (riders - now + self.next_door * moved).clip(0)
        return self.growth * riders

    def _vehicles(self, side: str) -> Numbers:
        return self.vehicles if side == "after" else self.today.cells.vehicles.to_numpy(float)

    @cached_property
    def load_factors(self) -> dict[str, Numbers]:
        """By side and cell."""
        places = self.today.cells.places.to_numpy()
        return {side: _ratio(self._riders(side), self._vehicles(side) * places) for side in SIDES}

    @property
    def is_changed(self) -> NDArray[np.bool_]:
        """By cell."""
        riders, vehicles = (
            abs(each("after") - each("before")) for each in (self._riders, self._vehicles)
        )
        return (riders > NOISE) | (vehicles > NOISE)

    def of_service(self, group: NDArray[np.integer], groups: int) -> dict[str, Numbers]:
        """By the `group` of each cell: the highest load factor, and the vehicle-hours."""
        cells, found = self.today.cells, {}
        each = _ratio(cells.vehicle_hours.to_numpy(float), self._vehicles("before"))
        is_timed = np.bincount(group, ~np.isnan(each), groups) > 0
        for side in SIDES:
            found[f"load_factor_{side}"] = highest = np.full(groups, np.nan)
            np.fmax.at(highest, group, self.load_factors[side])
            hours = np.bincount(group, np.nan_to_num(each * self._vehicles(side)), groups)
            found[f"vehicle_hours_{side}"] = np.where(is_timed, hours, np.nan)
        return found

    def of_riders(self, by: str | NDArray[np.bool_]) -> pd.DataFrame:
        """By a category of `Boarded`, or for those who board in the cells that are marked."""
        before, after = (self._vehicles(side) for side in SIDES)
        longer = np.nan_to_num(_ratio(before, after))
        per_on = {
            "boardings_before": np.ones(len(before)),
            "boardings_after": (after > 0) | (before == 0),
            "crowded_before": self.load_factors["before"] > self.limit,
            "crowded_after": self.load_factors["after"] > self.limit,
            "met_before": before > 0,
            "met_after": after > 0,
            "riders_affected": abs(after - before) > NOISE,
        }
        per_ride = {f"rides_{side}": per_on[f"boardings_{side}"] for side in SIDES}
        per_minute = {
            "waiting_before": before > 0,
            "waiting_after": longer,
            "wait_hours_change": np.where(after > 0, longer - 1, 0) / 60,
        }

        def summed(every: Boarded) -> pd.DataFrame:
            boarded = (
                every.by_fare_type()
                if isinstance(by, str) and by == "rider_type"
                else every.by_cell
            )
            cell = boarded.cell.to_numpy()
            if isinstance(by, str):
                group, names = (
                    boarded[by].cat.codes.to_numpy(np.intp) + 1,
                    boarded[by].cat.categories,
                )
            else:
                group, names = by[cell].astype(np.intp), pd.RangeIndex(1)
            sums = {
                name: np.bincount(group, boarded[amount].to_numpy() * factor[cell], len(names) + 1)[
                    1:
                ]
                for amount, factors in (
                    ("ons", per_on),
                    ("rides", per_ride),
                    ("waiting", per_minute),
                )
                for name, factor in factors.items()
            }
            return self.growth * pd.DataFrame(sums, names)

        rows = summed(self.today.boarded)
        if self.closure:
            now, moved = map(summed, self.closure.boarded)
            change = (self.next_door * moved).sub(now, fill_value=0).filter(like="_after")
            rows = rows.add(change, fill_value=0).assign(riders_affected=now.rides_before).fillna(0)
        for side in SIDES:
            met = rows.pop(f"met_{side}")
            rows[f"wait_minutes_{side}"] = rows.pop(f"waiting_{side}") / met.where(met > NOISE)
        return rows


def with_changes(rows: pd.DataFrame) -> pd.DataFrame:
    """Each measure as _before, _after and _change, and then the other columns."""
    found: dict[str, pd.Series] = {}
    for measure in sorted(name.removesuffix("_after") for name in rows if name.endswith("_after")):
        before, after = (rows[f"{measure}_{side}"] for side in SIDES)
        found |= {before.name: before, after.name: after, f"{measure}_change": after - before}
    return (pd.DataFrame(found | {name: rows[name] for name in rows if name not in found})).round(
        6
    ) + 0


def _ratio(amount: Numbers, per: Numbers) -> Numbers:
    return np.divide(amount, per, out=np.full(len(amount), np.nan), where=per > 0)
