"""Distances on the globe."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

EARTH_RADIUS_M = 6_371_008.8


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    @property
    def metres(self) -> NDArray[np.float64]:
        """Across and down."""
        degrees = np.array([self.east - self.west, self.north - self.south])
        return degrees * metres_a_degree((self.south + self.north) / 2)

    def joined(self, other: "Box | None") -> "Box":
        return Box(*np.minimum(self, other)[:2], *np.maximum(self, other)[2:]) if other else self

    def scaled(self, factor: float, lon: float | None = None, lat: float | None = None) -> "Box":
        """About its own middle, or moved to this one."""
        west, south, east, north = self
        lon = (west + east) / 2 if lon is None else lon
        lat = (south + north) / 2 if lat is None else lat
        across, down = factor * (east - west) / 2, factor * (north - south) / 2
        return Box(lon - across, max(lat - down, -85), lon + across, min(lat + down, 85))

    def holds(self, lon: ArrayLike, lat: ArrayLike) -> NDArray[np.bool_]:
        lon, lat = np.asarray(lon), np.asarray(lat)
        return (lon >= self.west) & (lon <= self.east) & (lat >= self.south) & (lat <= self.north)


def metres_a_degree(lat: float) -> NDArray[np.float64]:
    """Of longitude and of latitude."""
    return np.radians(EARTH_RADIUS_M) * np.array([np.cos(np.radians(lat)), 1])


def on_sphere(lat: ArrayLike, lon: ArrayLike) -> NDArray[np.float64]:
    """Points in space, in metres. Their straight distance ranks as the great-circle one does."""
    phi, lam = np.radians(np.asarray(lat, float)), np.radians(np.asarray(lon, float))
    unit = np.stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)], axis=-1)
    return EARTH_RADIUS_M * unit


def arc_m(chord_m: ArrayLike) -> NDArray[np.float64]:
    """The great-circle distance between two points that lie `chord_m` apart in space."""
    half = np.minimum(np.asarray(chord_m) / (2 * EARTH_RADIUS_M), 1)
    return 2 * EARTH_RADIUS_M * np.arcsin(half)


def distance_m(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """The great-circle distance between points given by `on_sphere`."""
    return arc_m(np.linalg.norm(a - b, axis=-1))


def gather(points: NDArray[np.float64], radius_m: float) -> NDArray[np.intp]:
    """For each point, the index of its core.

    In the order given, each point not yet taken becomes a core and takes every free point nearer
    than `radius_m`.
    """
    from scipy.spatial import KDTree

    core = np.full(len(points), -1, dtype=np.intp)
    tree = KDTree(points)
    chord = 2 * EARTH_RADIUS_M * np.sin(radius_m / (2 * EARTH_RADIUS_M))
    for index, point in enumerate(points):
        if core[index] < 0:
            if radius_m > 0:
                near = np.array(tree.query_ball_point(point, np.nextafter(chord, 0)), dtype=np.intp)
                core[near[core[near] < 0]] = index
            core[index] = index
    return core
