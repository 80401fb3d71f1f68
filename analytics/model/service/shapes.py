"""Where the timetable's stop patterns run: along their shapes, or else straight from stop to stop."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.service import feeds
from ridelens.analytics.model.service.timetable import timetable
from ridelens.data import geo
from ridelens.data.store.dataset import Dataset

FURTHEST_M = 500
"""A shape that misses one of a pattern's stops by more is not of that pattern."""
DRAWN_M = 12
"""A map's path keeps this near to the shape."""


@dataclass(frozen=True, eq=False)
class Shape:
    points: NDArray[np.float64]
    """lon, lat."""
    metres: NDArray[np.float64]
    """Of each point, from the first."""

    def between(self, start: float, end: float) -> NDArray[np.float64]:
        inner = self.points[(self.metres > start) & (self.metres < end)]
        first, last = np.array(
            [np.interp([start, end], self.metres, axis) for axis in self.points.T]
        ).T
        return np.vstack([first, inner, last])


@dataclass(frozen=True, eq=False)
class Laid:
    metres: pd.Series
    """By call of the timetable: how far along its shape, or its straight stretches, it lies. Missing
    for a pattern that has neither a shape nor coordinates for two stops."""
    shapes: dict[int, Shape]
    """By pattern."""


@lasting
def laid(dataset: Dataset) -> Laid:
    """A pattern follows the shape that most of its trips name."""
    if dataset.sample:
        return laid(dataset.whole)
    table = timetable(dataset)
    calls = table.calls.join(stations(dataset)[["lon", "lat"]], on="station")
    metres, followed = _straight(calls), {}
    lon_lat, rows_of = calls[["lon", "lat"]].to_numpy(float), calls.groupby("pattern").indices
    for feed in feeds.every(dataset):
        own = table.trips[table.trips.pattern.isin(calls.pattern[calls.source == feed.source])]
        named = own.groupby(["pattern", "shape"]).size().sort_values(ascending=False, kind="stable")
        points = dataset.select(f"FROM {feed.table('shapes')}")
        every, points_of = points[["lon", "lat"]].to_numpy(), points.groupby("shape").indices
        for pattern, name in named.index[~named.index.get_level_values(0).duplicated()]:
            rows = rows_of[pattern]
            if len(points_of.get(name, ())) > 1 and not np.isnan(lon_lat[rows]).any():
                shape = _shape(every[points_of[name]])
                if (along := locate(shape, lon_lat[rows])) is not None:
                    metres[rows], followed[pattern] = along, shape
    return Laid(pd.Series(metres), followed)


def _straight(calls: pd.DataFrame) -> NDArray[np.float64]:
    """A stop without coordinates is taken to lie at the one before it."""
    placed = calls.groupby("pattern")[["lat", "lon"]].ffill()
    where = geo.on_sphere(placed.lat, placed.lon)
    step = pd.Series(geo.distance_m(where, np.roll(where, 1, axis=0))).where(
        calls.pattern.diff() == 0
    )
    is_known = calls.groupby("pattern").lat.transform("count") > 1
    return step.fillna(0).groupby(calls.pattern).cumsum().where(is_known).to_numpy(copy=True)


def _shape(points: NDArray[np.float64]) -> Shape:
    where = geo.on_sphere(points[:, 1], points[:, 0])
    return Shape(points, np.r_[0, geo.distance_m(where[1:], where[:-1]).cumsum()])


def locate(shape: Shape, stops: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """How far along the shape each stop lies: in their order, and together as near as can be. On a
    loop, the nearest point alone may be on the other lap."""
    scale = geo.metres_a_degree(stops[:, 1].mean())
    (x, y), (stop_x, stop_y) = (((own - stops[0]) * scale).T for own in (shape.points, stops))
    dx, dy, to_x, to_y = np.diff(x), np.diff(y), stop_x[:, None] - x[:-1], stop_y[:, None] - y[:-1]
    part = ((to_x * dx + to_y * dy) / np.maximum(dx * dx + dy * dy, 1e-9)).clip(0, 1)
    away = np.sqrt((to_x - part * dx) ** 2 + (to_y - part * dy) ** 2)
    segment = away.argmin(axis=1)
    if (np.diff(segment) < 0).any() or segment[0] == segment[-1]:
        total = away.copy()
        for stop in range(1, len(stops)):
            total[stop] += np.minimum.accumulate(total[stop - 1])
        segment[-1] = total[-1].argmin()
        for stop in range(len(stops) - 2, -1, -1):
            segment[stop] = total[stop, : segment[stop + 1] + 1].argmin()
    own = np.arange(len(stops)), segment
    along = shape.metres[segment] + part[own] * np.diff(shape.metres)[segment]
    is_backwards = (np.diff(along) < -FURTHEST_M / 5).any()
    return None if away[own].max() > FURTHEST_M or is_backwards else np.maximum.accumulate(along)


@lasting
def stretch_km(dataset: Dataset) -> pd.Series:
    """By call of the timetable: the length of the stretch that begins there."""
    return -laid(dataset).metres.groupby(timetable(dataset).calls.pattern).diff(-1) / 1000


@lasting
def paths(dataset: Dataset) -> dict[tuple[str, str], list[list[float]]]:
    """By origin and destination: the lon and lat of each stretch whose shape is not straight."""
    import shapely

    if not dataset.facts.has_timetable:
        return {}
    calls, found = timetable(dataset).calls, laid(dataset)
    calls = calls.assign(start=found.metres, end=found.metres.shift(-1)).dropna(subset="onward")
    calls = calls[calls.pattern.isin(list(found.shapes))].drop_duplicates(["station", "onward"])
    tolerance, drawn = DRAWN_M / geo.metres_a_degree(0)[1], {}
    for call in calls.itertuples():
        path = shapely.linestrings(found.shapes[call.pattern].between(call.start, call.end))
        if (
            len(
                points := shapely.get_coordinates(path.simplify(tolerance, preserve_topology=False))
            )
            > 2
        ):
            drawn[call.station, call.onward] = points.round(5).tolist()
    return drawn
