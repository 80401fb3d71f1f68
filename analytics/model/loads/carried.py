"""What every source of loads gives."""

from typing import Literal, Protocol

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Need
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import stop_order
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.filters import HOURS
from ridelens.analytics.model.network import named, stations
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, Rows
from ridelens.analytics.model.selection import Selection
from ridelens.data.errors import CannotAnswer

POSITIONS = Need(
    lambda dataset: stop_order.ordered(dataset).position.notna().any(),
    "Line loads need the order of the stops. Load a GTFS feed, or a station list with a line and "
    "a position for each stop.",
)
AMOUNTS = ["riders", "expanded", "on_whole_days", "in_mean"]
"""As recorded; weighted to the official totals; and the parts of that which lie on whole days, and
on the days of the `MeanDay`."""
AT_STOPS = ["ons", "offs", "headways", "begun"]
"""On the days of the `MeanDay`: those who board at a stretch's origin, those who alight at its
destination, the sum of the hours between the vehicles that each who boards could take, and the ons
that begin a ride, and so are no change of vehicle."""

STATIONS = ("direction", "origin", "destination")
"""The columns of a stretch that hold stations."""

Who = Literal["aboard", "ons", "offs"]


class Carried(Protocol):
    """The riders of a selection, on the stretches that they pass over."""

    @property
    def selection(self) -> Selection: ...

    @property
    def has_hours(self) -> bool: ...

    def stretches(self) -> pd.DataFrame:
        """stretch (its number, which the runs of a line share), run, line, way (the line's direction,
        by number), direction (the run's last station), position, origin, destination."""

    def by_run(self) -> pd.DataFrame:
        """The columns of `stretches`, hour (missing where it is not known), the AMOUNTS and AT_STOPS.
        Its text may be `coded`."""

    def offered(self) -> pd.DataFrame:
        """As `supply.offered`."""

    def by_fare_type(self) -> pd.DataFrame:
        """stretch, hour, rider_type, and as in `by_run` ons, headways and begun."""

    def boarders(self) -> pd.DataFrame:
        """stretch, line, origin, hour, rider_type, card (a number; 0 for riders without one), riders: of
        those who board on the days of the mean, as many as sending needs to know of."""

    def people(self, who: Who, *by: str) -> pd.DataFrame:
        """By any of line, origin, destination, hour and is_in_mean: the people on such stretches,
        counted at least as far as sending needs to know."""


def coded(stretches: pd.DataFrame) -> pd.DataFrame:
    """With lines and stations as categories. A large network has half a million stretches by the
    hour, and repeating or grouping their text would take longer than finding their riders."""
    places = pd.CategoricalDtype(
        pd.concat(stretches[end] for end in STATIONS).drop_duplicates().sort_values()
    )
    numbers = dict.fromkeys(["stretch", "run"], np.int32)
    return stretches.astype({"line": "category"} | dict.fromkeys(STATIONS, places) | numbers)


def as_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Undoes `coded`."""
    return rows.astype(dict.fromkeys(rows.select_dtypes("category"), "str"))


def with_names(carried: Carried, rows: pd.DataFrame) -> pd.DataFrame:
    """`coded` rows as a table for users."""
    return as_text(named(rows, stations(carried.selection.source.dataset), *STATIONS))


@cached
def by_stretch(carried: Carried) -> pd.DataFrame:
    """`by_run`, where the stop patterns of a line that share a stretch add up on it. Its per_day is
    missing if the selection has no days."""
    rows, selection = carried.by_run(), carried.selection
    if rows.empty:
        raise CannotAnswer(NO_RIDES_LEFT)
    row, _ = pd.factorize(cell_of(rows))
    cells, first = (np.flatnonzero(~own.duplicated()) for own in (pd.Series(row), rows.stretch))
    heading = np.zeros(rows.stretch.max() + 1, int)
    heading[rows.stretch.iloc[first]] = first
    loads = rows[["stretch", "line", "direction", "position", "origin", "destination"]]
    loads = loads.take(heading[rows.stretch.iloc[cells]]).reset_index(drop=True)
    sums = {name: np.bincount(row, rows[name]).astype(rows[name].dtype) for name in AMOUNTS}
    loads = loads.assign(hour=rows.hour.array.take(cells), **sums)
    loads["per_day"] = loads.pop("on_whole_days") / (selection.days or np.nan)
    loads["as_shown"] = loads.pop("in_mean") / MeanDay.of(selection).days
    return loads


def cell_of(rows: pd.DataFrame) -> np.ndarray:
    """A number for each row's stretch and hour."""
    return rows.stretch.to_numpy() * (HOURS + 1) + rows.hour.to_numpy(int, na_value=HOURS)


def is_on_a_whole_day(selection: Selection) -> str:
    """SQL on the column `day`."""
    return selection.on_whole_days(Rows(selection.source.dataset)).where
