"""The directed network that inferred exits, mended taps and line loads all follow."""

import numpy as np
import pandas as pd

from ridelens.data import geo

ACROSS_THE_STREET_M = 100
SAME_NAME_M = 300
SAME_SPOT_M = 5
"""Two ids this near are one stop to a rider, who may leave it in the direction of either."""


def neighbours(stations: pd.DataFrame) -> pd.DataFrame:
    """station, other, metres: stops that are one place for changing, each pair both ways round.

    `stations` has name, lat and lon, and is indexed by id. Stops are one place if they lie across
    a street from each other, or a little further apart under one name.
    """
    from scipy.spatial import KDTree

    located = stations.dropna(subset=["lat", "lon"])
    where, names = geo.on_sphere(located.lat, located.lon), located["name"].to_numpy(object)
    pairs = KDTree(where).query_pairs(SAME_NAME_M, output_type="ndarray")
    a, b = np.concatenate([pairs, pairs[:, ::-1]]).T
    metres = geo.distance_m(where[a], where[b])
    found = pd.DataFrame({"station": located.index[a], "other": located.index[b], "metres": metres})
    found = found[(metres <= ACROSS_THE_STREET_M) | (names[a] == names[b])]
    return found.sort_values(["station", "other"], ignore_index=True)


def calls(stops: pd.DataFrame, nearby: pd.DataFrame) -> pd.DataFrame:
    """A row for each stop of each run, a run being one stop pattern of a line in one direction.

    `stops` has line, stop_pattern, position, station and one_way, and `nearby` are `neighbours`.
    Columns: run, line ('' if it has no name), station, position, one_way, backwards, and ring
    (whether riders can stay aboard from the run's last call to its first). The listed patterns
    come first, then backwards each that is not one-way.
    """
    listed = stops.dropna(subset="position").astype({"line": "str"}).fillna({"line": ""})
    listed = listed.assign(rank=pd.to_numeric(listed.stop_pattern, errors="coerce"))
    listed = listed.sort_values(["line", "rank", "stop_pattern", "position", "station"])
    listed["run"] = listed.groupby(["line", "stop_pattern"], sort=False).ngroup()
    # Two platforms of one station are one call.
    listed = listed[(listed.station != listed.station.shift()) | (listed.run != listed.run.shift())]
    near = set(zip(nearby.station, nearby.other, strict=True))
    rings = [run for run, path in listed.groupby("run").station if _is_ring(path.tolist(), near)]
    listed = listed.assign(ring=listed.run.isin(rings), backwards=False)
    back = listed[~listed.one_way][::-1]
    back = back.assign(run=back.run + listed.run.nunique(), backwards=True)
    found = pd.concat([listed, back]).sort_values("run", kind="stable", ignore_index=True)
    return found[["run", "line", "station", "position", "one_way", "backwards", "ring"]]


def _is_ring(path: list[str], near: set[tuple[str, str]]) -> bool:
    """It ends where it began, and not by coming back along the way that it left."""

    def one_place(a: str, b: str) -> bool:
        return a == b or (a, b) in near

    return len(path) > 3 and one_place(path[0], path[-1]) and not one_place(path[1], path[-2])
