"""Today's riders and vehicles, as arrays that a slider can work on at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import areas
from ridelens.analytics.model.loads import load_factors
from ridelens.analytics.model.loads.against_service import with_service
from ridelens.analytics.model.loads.carried import Carried
from ridelens.analytics.model.loads.load_factors import CELL
from ridelens.analytics.model.loads.routed import Routed
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.service import running, supply
from ridelens.analytics.model.service.supply import STRETCH
from ridelens.data.store.dataset import Dataset

Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Today:
    cells: pd.DataFrame
    """The rows of `with_service` that have an hour, with line_hour (the row of `line_hours`) and
    irregularity (the wait, over that with even headways)."""
    line_hours: pd.DataFrame
    """The cell with the most riders, for each line and hour."""
    boarded: pd.DataFrame
    """cell, ons, rides (that begin), waiting (the sum of the ons' minutes); and line, station, rider_type and
    district as categories."""


@dataclass(frozen=True, eq=False)
class Closure:
    """The riders of a closed station, as they are and as they would be if all went next door."""

    riders: tuple[Numbers, Numbers]
    """By cell."""
    boarded: tuple[pd.DataFrame, pd.DataFrame]


@cached
def today(carried: Carried, lines: tuple[str, ...]) -> Today:
    cells = (
        with_service(carried, lines)
        .dropna(subset="hour")
        .fillna({"riders": 0})
        .reset_index(drop=True)
    )
    by_hour = cells.groupby(["line", "hour"])
    cells = cells.assign(line_hour=by_hour.ngroup(), irregularity=_irregularity(carried, cells))
    fullest = cells.riders.where(cells.vehicles > 0, -1).groupby(cells.line_hour).idxmax()
    return Today(cells, cells.loc[fullest].reset_index(drop=True), _boarded(carried, cells))


def _irregularity(carried: Carried, cells: pd.DataFrame) -> Numbers:
    """E[h²] / E[h]², from the timetable of a usual one of the days."""
    dataset = carried.selection.source.dataset.whole
    if not (isinstance(carried, Routed) and dataset.facts.has_timetable):
        return np.ones(len(cells))
    dates = supply.mean_dates(carried.selection)[0]
    services = pd.Series(running.on(dataset, dates).services.sum(axis=1), dates)
    found = supply.headways(dataset, np.datetime64(running.median_day(services)))
    start = dataset.rules.day_start
    found = found.assign(
        hour=(found.hour - start) % 24 + start, ratio=found.squares / found.seconds**2
    )
    return cells.join(found.groupby(CELL).ratio.mean(), on=CELL).ratio.fillna(1).to_numpy(float)


def _boarded(carried: Carried, cells: pd.DataFrame) -> pd.DataFrame:
    rows = carried.by_fare_type().astype({"hour": "Int64"})
    rows = rows.assign(
        **load_factors.on_the_mean_day(carried, rows, ["ons", "headways", "rides"])
    ).dropna(subset="ons")
    rows = rows.merge(cells[[*CELL, "irregularity"]].reset_index(names="cell"))
    district = district_of(carried.selection.source.dataset)
    found = rows[["cell", "ons", "rides"]].assign(waiting=30 * rows.headways * rows.irregularity)
    keys = {
        "line": rows.line,
        "station": rows.origin,
        "rider_type": rows.rider_type,
        "district": rows.origin.map(district),
    }
    return found.assign(
        **{name: own.astype("str").astype("category") for name, own in keys.items()}
    )


def district_of(dataset: Dataset) -> pd.Series:
    """By station: its district, or else its zone in the station list."""
    if len(areas.districts(dataset)):
        return areas.by_district(dataset).area_of
    zones = stations(dataset).zone
    # Where fares go by the pair of stations, every station is a zone of its own.
    return zones if 2 * zones.nunique() <= zones.count() else zones.iloc[:0]


@cached
def closure(routed: Routed, lines: tuple[str, ...], closed: tuple[str, ...]) -> Closure:
    cells = today(routed, lines).cells
    now, moved = routed.of_closed(closed)

    def riders(own: Routed) -> Numbers:
        found = cells[[*STRETCH, "hour"]].merge(load_factors.riders_by_cell(own), "left")
        return found.riders.fillna(0).to_numpy(float)

    return Closure((riders(now), riders(moved)), (_boarded(now, cells), _boarded(moved, cells)))
