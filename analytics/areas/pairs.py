"""Trips between stations: the one scan, from which any size of area gives its flows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.filters import HOURS, Filters
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import PAIRS, Rows, looked_up
from ridelens.data import geo
from ridelens.data.store.dataset import Dataset

AMOUNTS = ["trips", "expanded", "as_shown"]
BANDS_KM = (0.5, 1, 2, 3, 4, 6, 8, 10, 15, 20, 30, 50, 100, 20_100)
"""Where each band of distance ends. No two places lie further apart than the last."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Trips by hour and pair of stations, which are rows of the dataset's stations. The hour is
    HOURS where it is not known."""

    hour: np.ndarray
    origin: np.ndarray
    destination: np.ndarray
    trips: np.ndarray
    expanded: np.ndarray
    as_shown: np.ndarray

    def within(self, hours: tuple[int, ...]) -> np.ndarray:
        """Which of them the filter on hours leaves."""
        return np.append(Filters(hours=hours).keeps_hours(range(HOURS)), not hours)[self.hour]


def count(rows: Rows, weight: str, day: MeanDay) -> Pairs:
    """`weight` is SQL for what a trip is expanded by."""
    return _count(rows, weight, day.mean(f"n * {weight}"))


@cached
def _count(rows: Rows, weight: str, as_shown: str) -> Pairs:
    counted = rows.tallied(*PAIRS)
    found = counted.scan(f"""
        WITH numbered AS (
            SELECT station, (row_number() OVER (ORDER BY station) - 1)::INTEGER AS number FROM stations)
        SELECT hour, a.number AS origin, b.number AS destination, trips, expanded, as_shown
        FROM (SELECT coalesce(hour, {HOURS})::TINYINT AS hour, origin, destination,
                     {rows.summed()} AS trips, sum(n * {weight}) AS expanded,
                     {as_shown} AS as_shown
              FROM {counted.sql()} WHERE origin <> destination GROUP BY ALL)
        JOIN numbered a ON a.station = origin JOIN numbered b ON b.station = destination""")
    return Pairs(*(found[column].to_numpy() for column in found))


@cached
def between_areas(pairs: Pairs, area: np.ndarray, hours: tuple[int, ...]) -> pd.DataFrame:
    """origin, destination and the AMOUNTS, largest `expanded` first. Areas go by the numbers that `area`
    gives each station."""
    keep, shape = pairs.within(hours) if hours else slice(None), (area.max() + 1,) * 2
    ends = area[pairs.origin[keep]], area[pairs.destination[keep]]
    sums = {
        amount: sparse.csr_array((getattr(pairs, amount)[keep], ends), shape).tocoo()
        for amount in AMOUNTS
    }
    columns = {"origin": sums["trips"].row, "destination": sums["trips"].col}
    columns |= {amount: own.data for amount, own in sums.items()}
    order = np.argsort(-columns["expanded"], kind="stable")
    return pd.DataFrame({name: values[order] for name, values in columns.items()})


@cached
def bands(dataset: Dataset, pairs: Pairs) -> np.ndarray:
    """Each pair's place in BANDS_KM, as the crow flies. Past the last if it has no coordinates."""
    known = stations(dataset)
    points = geo.on_sphere(known.lat, known.lon)
    km = geo.distance_m(points[pairs.origin], points[pairs.destination]) / 1000
    return np.searchsorted(BANDS_KM, km).astype(np.int8)


def band_end(dataset: Dataset) -> str:
    """SQL for where a trip's band ends, in km."""
    known = stations(dataset).dropna(subset=["lat", "lon"])
    points = pd.Series(geo.on_sphere(known.lat, known.lon).tolist(), known.index)
    ends = (f"({looked_up(end, points)})::DOUBLE[3]" for end in ("origin", "destination"))
    across = 2 * geo.EARTH_RADIUS_M
    km = f"{across / 1000} * asin(array_distance({', '.join(ends)}) / {across})"
    cases = " ".join(f"WHEN km <= {end} THEN {end}" for end in BANDS_KM)
    return f"[CASE {cases} END::DOUBLE FOR km IN [{km}]][1]"
