"""Chinese maps give GCJ-02 coordinates, which lie some hundred metres from the true ones, in WGS 84."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridelens.data.geo import Box

CHINA = Box(72.004, 0.8293, 137.8347, 55.8271)
"""Nothing is shifted outside this."""
AXIS_M, ECCENTRICITY_SQUARED = 6_378_245, 0.00669342162296594323
"""Of Krasovsky's ellipsoid."""


def to_wgs84(points: ArrayLike) -> NDArray[np.float64]:
    """Rows of longitude and latitude. The shift is known only the other way round, so each round
    takes it from the last guess. Four leave under a centimetre."""
    shifted = true = np.asarray(points, float)
    for _ in range(4):
        true = shifted - _shift(true)
    return true


def _shift(points: NDArray[np.float64]) -> NDArray[np.float64]:
    lon, lat = points.T
    x, y = lon - 105, lat - 35

    def waves(along: NDArray[np.float64], heights: dict[float, int]) -> NDArray[np.float64]:
        each = [height * np.sin(np.pi * along / length) for length, height in heights.items()]
        return 2 / 3 * np.sum(each, axis=0)

    ripple, root = waves(x, {1 / 6: 20, 1 / 2: 20}), np.sqrt(np.abs(x))
    east_m = 300 + x + 2 * y + 0.1 * (x * x + x * y + root)
    east_m += ripple + waves(x, {1: 20, 3: 40, 12: 150, 30: 300})
    north_m = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * root
    north_m += ripple + waves(y, {1: 20, 3: 40, 12: 160, 30: 320})
    flattened = 1 - ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    parallel_m = AXIS_M / np.sqrt(flattened) * np.cos(np.radians(lat))
    meridian_m = AXIS_M * (1 - ECCENTRICITY_SQUARED) / flattened**1.5
    degrees = np.degrees(np.column_stack([east_m / parallel_m, north_m / meridian_m]))
    return np.where(CHINA.holds(lon, lat)[:, None], degrees, 0)
