"""The shapes of areas. They never overlap."""

from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached, lasting
from ridelens.analytics.model.areas import districts
from ridelens.analytics.model.network import stations
from ridelens.data import geo
from ridelens.data.store.dataset import Dataset

REACH_M = (150, 1500)
"""A station's ground reaches as far as stations usually lie apart, within these bounds."""
FINEST = 100
"""It is no less than this part of the network's breadth, or it could not be seen."""


def of_areas(dataset: Dataset, area_of: pd.Series, are_districts: bool) -> pd.Series:
    """The shapes of the areas of these stations. An area without coordinates has none."""
    if are_districts:
        return _of_districts(dataset.whole).reindex(area_of.unique()).dropna()
    return _of_stations(dataset, area_of)


def _of_stations(dataset: Dataset, area_of: pd.Series) -> pd.Series:
    """By area: the ground that is nearer to one of its stations than to any other with riders."""
    import shapely

    cells, reach, metres = _cells(dataset.whole)
    number, areas = pd.factorize(area_of.reindex(cells.index))
    order = np.argsort(number, kind="stable")[np.count_nonzero(number < 0) :]
    if not len(order):
        return pd.Series([], dtype=object)
    together = shapely.multipolygons(cells.to_numpy()[order], indices=number[order])
    tiles: Any = shapely.coverage_union_all(together[:, None], axis=1)
    # Each browser gets its own prepared copy, since one must not be used by two threads.
    shapely.prepare(reach := shapely.from_wkb(reach))
    at_edge = ~shapely.contains(reach, tiles)
    tiles[at_edge] = shapely.intersection(tiles[at_edge], reach)
    return pd.Series(shapely.transform(tiles, lambda xy: xy / metres), areas)


@lasting
def _cells(dataset: Dataset) -> tuple[pd.Series, bytes, np.ndarray]:
    """Each station's Voronoi cell and the reach of all, in metres; and the metres in a degree."""
    import shapely
    from scipy.spatial import KDTree

    known = stations(dataset).query("used").dropna(subset="lat")
    if known.empty:
        return pd.Series([], dtype=object), b"", np.ones(2)
    metres = geo.metres_a_degree(known.lat.median())
    # Two stations at one spot get half of its cell each.
    twin = known.groupby(["lon", "lat"]).cumcount().to_numpy()[:, None]
    points = known[["lon", "lat"]].to_numpy() * metres + twin * [0.5, 0.3]
    apart = KDTree(points).query(points, 3)[0][:, 2]
    radius = np.clip(max(np.median(apart), np.ptp(points, axis=0).max() / FINEST), *REACH_M)
    discs = shapely.buffer(shapely.points(points), radius, quad_segs=5)
    # Every corner of the reach slows the cutting of every tile.
    reach = shapely.union_all(discs).simplify(radius / (50 if len(points) < 500 else 5))
    corners = reach.envelope.buffer(4 * REACH_M[1]).envelope.exterior.coords[:4]
    cells = shapely.voronoi_polygons(shapely.multipoints([*points, *corners]), ordered=True)
    return pd.Series(shapely.get_parts(cells)[: len(known)], known.index), reach.wkb, metres


@cached
def _of_districts(dataset: Dataset) -> pd.Series:
    """Each district, less any smaller one that overlaps it."""
    import shapely

    shapes = districts(dataset)["shape"]
    shapes = shapes.iloc[np.argsort(-shapely.area(shapes.to_numpy()), kind="stable")]
    whole = shapely.make_valid(shapes.to_numpy())
    tiles = whole.copy()
    for larger, smaller in shapely.STRtree(whole).query(whole, "intersects").T:
        if larger < smaller:
            tiles[larger] = tiles[larger].difference(whole[smaller])
    return pd.Series(tiles, shapes.index)
