"""Which area each station belongs to."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.names import Names, Subjects, by_value, distinct
from ridelens.analytics.model.network import stations, stops
from ridelens.data import gcj02, geo, sql, words
from ridelens.data.settings import Settings, setting
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.names import GivenName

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

    def called(self, subjects: Subjects) -> "Grouping":
        return replace(self, areas=self.areas.assign(name=self.areas.index.map(subjects.shown)))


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
    """An area is named after its core. A station with no coordinates is an area of its own."""
    if dataset.sample:
        return by_radius(dataset.whole, radius_m)
    known, located = stations(dataset), ranked(dataset).dropna(subset="lat")
    area_of = known.index.to_series()
    if len(located):
        area_of[located.index] = located.index[
            geo.gather(geo.on_sphere(located.lat, located.lon), radius_m)
        ]
    sizes = area_of.value_counts()
    cores = known.loc[sizes.index]
    around = cores["name"].map(words.without_code) + words.AREA
    names = cores["name"].mask((sizes > 1) & ~cores.nameless, around)
    # Stops that lie together were told apart by a number, which their one area does not need.
    bearings = names[cores.nameless].str.replace(r" \(\d+\)$", "", regex=True)
    names.update(pd.Series(distinct(bearings.to_dict()), dtype="str"))
    areas = cores[["lat", "lon"]].assign(stations=sizes)
    areas.insert(0, "name", names)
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
    shapes = shapely.from_wkb([bytes(wkb) for wkb in rows.geometry])
    if "districts" in dataset.rules.gcj02:
        shapes = shapely.transform(shapes, gcj02.to_wgs84)
    return attributes.assign(shape=shapes)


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


def subjects(dataset: Dataset, names: Names, radius_m: int | None) -> Subjects:
    """The areas of this size, or else the districts, with their names.

    A name goes to the area that now holds the core of what was named. If that has over twice the
    riders, or under half, the name says so.
    """
    if radius_m is None:
        return by_value(names.stored, "district", by_district(dataset).areas["name"].to_dict())
    grouping, known = by_radius(dataset, radius_m), stations(dataset)
    area_of, riders = grouping.area_of, known.boardings + known.alightings
    given: dict[str, list[GivenName]] = {}
    for each in names.stored:
        if each.kind == "area" and each.value in area_of:
            given.setdefault(area_of[each.value], []).append(each)
    suggested = grouping.areas["name"].to_dict()
    shown = dict(suggested)
    for area, own in given.items():
        named = riders[known.index.isin([station for each in own for station in each.members])]
        name, now = words.listing((each.name for each in own), 3), riders[area_of == area].sum()
        if now > 2 * named.sum():
            name = f"{name} and around"
        shown[area] = f"Part of {name}" if 2 * now < named.sum() else name
    return Subjects(
        "area",
        suggested,
        given,
        shown,
        lambda area: {"value": area, "members": tuple(area_of.index[area_of == area])},
    )


def phrase(name: str) -> str:
    """An area's name, for a sentence: 'the Highcliff area', 'the area 2 km S of Retiro'."""
    if name.endswith(words.AREA):
        return f"the {name}"
    return f"the area {name}" if re.match(r"[\d.]+ km \w+ of ", name) else name
