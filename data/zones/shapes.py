"""The polygons of a table, and whether they are in degrees or in a hall's metres."""

from typing import Any

import numpy as np

from ridelens.data import words
from ridelens.data.reading.table import Table

PROJECTED_FROM = 1e5
SMALLEST_ZONE = 1.5
"""Width and depth together, in metres. Most districts are smaller than this in degrees."""
SMALLEST_HALL = 4
DRAWN_CORNERS, SURVEYED_CORNERS = 20, 70
"""A zone is drawn with a few corners, or as a circle of 65. A border has more."""


def polygon(text: Any) -> Any:
    import shapely

    shape = shapely.from_geojson(text, on_invalid="ignore") if isinstance(text, str) else None
    if shape is None or shape.is_empty or shape.geom_type not in ("Polygon", "MultiPolygon"):
        return None
    return shapely.make_valid(shapely.force_2d(shape))


def any_shape(table: Table, column: str) -> str:
    """SQL for each feature's shape. That of a point is staged as its coordinates."""
    return f"coalesce({table.cell(column)}, {table.cell(table.find('coordinates'))})"


def may_be(table: Table) -> set[str]:
    """`districts`, `zones`, both if the shapes do not settle it, or neither if there are none."""
    column = table.find("geometry")
    texts = table.sample[column].dropna().head(50) if column else ()
    shapes = [shape for shape in map(polygon, texts) if shape is not None]
    if not shapes:
        return set()
    import shapely

    west, south, east, north = shapely.total_bounds(shapes)
    reach = max(-west, east, -south, north)
    if not are_degrees(shapes):
        return {"districts" if reach > PROJECTED_FROM else "zones"}
    boxes, corners = shapely.bounds(shapes), np.median(shapely.get_num_coordinates(shapes))
    size = np.median((boxes[:, 2:] - boxes[:, :2]).sum(axis=1))
    if size < SMALLEST_ZONE or corners > SURVEYED_CORNERS:
        return {"districts"}
    # A floor plan starts near its origin. Districts lie side by side, as zones rarely all do.
    if max(east - west, north - south) < SMALLEST_HALL < reach / 3:
        adjoin = len(shapes) > 1 and shapely.union_all(shapes).geom_type == "Polygon"
        return {"districts"} if adjoin else {"districts", "zones"}
    return {"zones"} if corners <= DRAWN_CORNERS else {"districts", "zones"}


def are_degrees(shapes: Any) -> bool:
    """Whether they could be."""
    import shapely

    west, south, east, north = shapely.total_bounds(shapes)
    return bool(max(-west, east) <= 180 and max(-south, north) <= 90)


def without_shape(features: int) -> list[str]:
    """A note on the features that were left out, if any were."""
    return (
        [f"Left out, for lack of a shape: {words.count(features, 'feature')}."] if features else []
    )
