"""The towns round a point on the globe."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from ridelens.data import geo

FADING_M = 10_000
"""With each such distance, a town's people count e times less."""
LANDMARK_KM = 50
COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


@dataclass(frozen=True)
class Surroundings:
    lat: float
    lon: float
    town: str
    """The one that counts most."""
    country: str
    """Of the nearest town."""
    away_m: float
    """From the nearest town."""
    people: float

    def __str__(self) -> str:
        north, east = "N" if self.lat >= 0 else "S", "E" if self.lon >= 0 else "W"
        return f"Near {self.town}: {abs(self.lat):.1f} {north}, {abs(self.lon):.1f} {east}"


def around(lat: float, lon: float) -> Surroundings:
    towns = _towns()
    away = geo.distance_m(geo.on_sphere(towns.latitude, towns.longitude), geo.on_sphere(lat, lon))
    people = towns.population.to_numpy() * np.exp(-away / FADING_M)
    largest, nearest = towns.iloc[people.argmax()], towns.iloc[away.argmin()]
    town = f"{largest['name']} ({largest.countrycode})"
    return Surroundings(lat, lon, town, nearest.countrycode, away.min(), people.sum())


def bearings(lat: pd.Series, lon: pd.Series) -> pd.Series:
    """Each point by its nearest town, as in '1.2 km NE of Barracas'. Missing if none is near."""
    from scipy.spatial import KDTree

    towns = _towns()
    chord, at = KDTree(geo.on_sphere(towns.latitude, towns.longitude)).query(
        geo.on_sphere(lat, lon)
    )
    nearest, km = towns.iloc[at].set_axis(lat.index), geo.arc_m(chord) / 1000
    east = (lon - nearest.longitude) * np.cos(np.radians(lat))
    eighths = np.round(np.arctan2(east, lat - nearest.latitude) / (np.pi / 4)).astype(int)
    names = [
        f"{max(away, 0.1):.1f} km {COMPASS[way]} of {town}"
        for away, way, town in zip(km, eighths, nearest["name"], strict=True)
    ]
    return pd.Series(names, lat.index, "str").where(km <= LANDMARK_KM)


@cache
def _towns() -> pd.DataFrame:
    """name, countrycode, latitude, longitude, population: every town of 15,000 people or more. They
    are those columns of the list `cities15000` by GeoNames (geonames.org, CC BY 4.0)."""
    return pq.ParquetFile(Path(__file__).with_suffix(".parquet")).read().to_pandas()
