"""The places of the map of flows. Areas that would lie too near each other on it are drawn as one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import network
from ridelens.data import geo
from ridelens.data.store.dataset import Dataset

FEW_AREAS = 48
"""So many are all kept apart, unless the map is zoomed out."""
PLACES_ACROSS = (11, 8)
"""How many places have room across the map, and down it."""


@dataclass(frozen=True)
class Gathering:
    within_m: float
    """0 if no area was gathered."""
    place_of: pd.Series
    """By area: the busiest of those that it is drawn with."""
    places: pd.DataFrame
    """name, lat, lon, areas (how many it holds); by place, busiest first."""


@cached
def home(dataset: Dataset) -> geo.Box | None:
    """What the map shows before it is zoomed. No slider changes that."""
    used = network.stations(dataset).query("used")
    return network.extent(used, used.boardings + used.alightings)


def gather(areas: pd.DataFrame, whole: geo.Box | None, zoom: int, apart: str | None) -> Gathering:
    """`areas` are by id, busiest first. Each in turn takes the free ones near it, but for the one that
    is kept `apart`."""
    place_of, located = (
        areas.index.to_series(),
        areas.dropna(subset="lat").drop(index=[apart], errors="ignore"),
    )
    within_m = 0.0
    if whole and len(located) and (zoom < 0 or len(located) > FEW_AREAS):
        within_m = float(np.max(whole.metres / PLACES_ACROSS)) / 2**zoom
        points = geo.on_sphere(located.lat, located.lon)
        place_of[located.index] = located.index[geo.gather(points, within_m)]
    held = place_of.value_counts()
    places = areas.loc[areas.index.isin(held.index), ["name", "lat", "lon"]].assign(areas=held)
    return Gathering(within_m if len(places) < len(areas) else 0, place_of, places)
