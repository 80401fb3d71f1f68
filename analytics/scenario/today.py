"""Today's riders and vehicles, as arrays that a slider can work on at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import areas
from ridelens.analytics.model.loads import load_factors
from ridelens.analytics.model.loads.against_service import with_service
from ridelens.analytics.model.loads.carried import Carried, as_text, cell_of
from ridelens.analytics.model.loads.routed import Routed
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.service import running, supply
from ridelens.data.store.dataset import Dataset

Numbers = NDArray[np.float64]
BOARDING = ["ons", "headways", "begun"]


@dataclass(frozen=True, eq=False)
class Boarded:
    """cell, ons, rides (that begin), waiting (the sum of the ons' minutes), and categories."""

    by_cell: pd.DataFrame
    """With line, station and district."""
    carried: Carried
    cells: pd.DataFrame
    """Those of `Today`."""

    @cached
    def by_fare_type(self) -> pd.DataFrame:
        """With rider_type. It takes a second pass over the rides."""
        rows = self.carried.by_fare_type()
        sums = load_factors.on_the_mean_day(self.carried, rows, BOARDING).set_axis(cell_of(rows))
        found = _in_cells(sums.assign(rider_type=rows.rider_type.array), self.cells)
        return found.astype({"rider_type": "category"})


@dataclass(frozen=True, eq=False)
class Today:
    cells: pd.DataFrame
    """The rows of `with_service` that have an hour, with line_hour (the row of `line_hours`) and
    irregularity (the wait, over that with even headways)."""
    line_hours: pd.DataFrame
    """The cell with the most riders, for each line and hour."""
    boarded: Boarded


@dataclass(frozen=True, eq=False)
class Closure:
    """The riders of a closed station, as they are and as they would be if all went next door."""

    riders: tuple[Numbers, Numbers]
    """By cell."""
    boarded: tuple[Boarded, Boarded]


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
    return Today(
        cells, as_text(cells.loc[fullest]).reset_index(drop=True), _boarded(carried, cells)
    )


def _irregularity(carried: Carried, cells: pd.DataFrame) -> Numbers:
    """E[h²] / E[h]², from the timetable of a usual one of the days."""
    dataset = carried.selection.source.dataset.whole
    if not (isinstance(carried, Routed) and dataset.facts.has_timetable):
        return np.ones(len(cells))
    dates = supply.mean_dates(carried.selection)[0]
    services = pd.Series(running.on(dataset, dates).services.sum(axis=1), dates)
    found = supply.irregularity(dataset, np.datetime64(running.median_day(services)))
    return (
        found.irregularity.set_axis(cell_of(found)).reindex(cell_of(cells), fill_value=1).to_numpy()
    )


def _in_cells(sums: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """From the BOARDING, indexed by `cell_of`, to the columns of `Boarded`."""
    found = sums.assign(cell=pd.Index(cell_of(cells)).get_indexer(sums.index))
    found = found[found.cell >= 0].dropna().rename(columns={"begun": "rides"})
    found["waiting"] = 30 * found.pop("headways") * cells.irregularity.to_numpy()[found.cell]
    return found.reset_index(drop=True)


def _boarded(carried: Carried, cells: pd.DataFrame) -> Boarded:
    sums = load_factors.riders_by_cell(carried)[BOARDING]
    sums = _in_cells(sums[sums.ons > 0], cells).set_index("cell").sort_index()
    sums = sums.assign(line=cells.line, station=cells.origin).dropna()
    line, station = (sums[name].cat.remove_unused_categories() for name in ("line", "station"))
    district = district_of(carried.selection.source.dataset).reindex(station.cat.categories)
    district = pd.Categorical(district.astype("str")).take(station.cat.codes)
    sums = sums.assign(line=line, station=station, district=district).reset_index(names="cell")
    return Boarded(sums, carried, cells)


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
        return load_factors.riders_by_cell(own).riders.reindex(cell_of(cells)).fillna(0).to_numpy()

    return Closure((riders(now), riders(moved)), (_boarded(now, cells), _boarded(moved, cells)))
