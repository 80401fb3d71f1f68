"""Which area each station belongs to."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.network import stations, stops
from ridelens.data import geo, sql
from ridelens.data.settings import Settings, setting
from ridelens.data.store.dataset import Dataset

OUTSIDE = "Outside the districts"


class AreaSize(Settings):
    radius_m: int = setting(
        1000,
        "Size of an area",
        "The best-served station takes every free station nearer than this. 0 keeps stations apart.",
        unit="m",
        low=0,
        high=5000,
        step=50,
    )


@dataclass(frozen=True)
class Grouping:
    area_of: pd.Series
    """By station, in the order of the dataset's stations."""
    areas: pd.DataFrame
    """name, lat, lon, stations; indexed by area."""


@cached
def ranked(dataset: Dataset) -> pd.DataFrame:
    """Stations by importance: most lines, then most boardings, then the smaller id."""
    served = stops(dataset).dropna(subset="line")
    if served.empty:
        served = dataset.select(
            "SELECT line, origin AS station FROM rides UNION SELECT line, origin FROM counted"
        )
    known = stations(dataset)
    order = known.assign(
        lines=served.groupby("station").line.nunique().reindex(known.index, fill_value=0),
        number=pd.to_numeric(known.index.to_series(), errors="coerce"),
    )
    return order.sort_values(
        ["lines", "boardings", "number", "station"], ascending=[False, False, True, True]
    )


@cached
def by_radius(dataset: Dataset, radius_m: int) -> Grouping:
    """An area is named by its core. A station with no coordinates is an area of its own."""
    known, located = stations(dataset), ranked(dataset).dropna(subset="lat")
    area_of = known.index.to_series()
    if len(located):
        area_of[located.index] = located.index[
            geo.gather(geo.on_sphere(located.lat, located.lon), radius_m)
        ]
    sizes = area_of.value_counts()
    areas = known.loc[sizes.index, ["name", "lat", "lon"]].assign(stations=sizes)
    return Grouping(area_of.rename("area"), areas.rename_axis("area"))


@cached
def districts(dataset: Dataset) -> pd.DataFrame:
    """shape and each numeric attribute, by name. Zones serve too, unless they belong to tracks."""
    import shapely

    parts = dataset.parts("districts", "zones")
    if not parts and not dataset.parts("tracks", "tracks"):
        parts = dataset.parts("zones", "zones")
    if not parts:
        return pd.DataFrame({"shape": []})
    rows = dataset.select(f"FROM {sql.parquet(*parts)}").drop_duplicates("name", keep="last")
    attributes = pd.DataFrame(map(json.loads, rows.attributes), index=rows["name"])
    return attributes.assign(shape=shapely.from_wkb([bytes(wkb) for wkb in rows.geometry]))


@cached
def by_district(dataset: Dataset) -> Grouping:
    """A district stands at the middle of its stations. Of several that hold one, the smallest wins."""
    import shapely

    known, shapes = stations(dataset), districts(dataset)["shape"]
    shapes = shapes.iloc[np.argsort(-shapely.area(shapes.to_numpy()), kind="stable")]
    tree: Any = shapely.STRtree(shapely.points(known.lon.fillna(999), known.lat.fillna(999)))
    district, station = tree.query(shapes.to_numpy(), "intersects")
    names = np.full(len(known), OUTSIDE, object)
    names[station] = shapes.index[district]
    area_of = pd.Series(names, known.index, "str", "area")
    areas = known.groupby(area_of).agg(
        lat=("lat", "mean"), lon=("lon", "mean"), stations=("name", "size")
    )
    areas.loc[areas.index == OUTSIDE, ["lat", "lon"]] = np.nan
    return Grouping(area_of, areas.assign(name=areas.index))
