"""The order of a line's stops: as it is listed, or else as the places of its boardings show it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model.network import stations, stops
from ridelens.data import geo, words
from ridelens.data.store.dataset import Dataset

FEWEST_STOPS, MOST_STOPS = 12, 1_500
CORRIDOR_M = 400
"""A stop this near to the path lies on it. The two directions may take parallel streets."""
LEAST_ON_PATH = 0.9
"""The share of its boardings, and of its stops, that must."""
MOST_SHARP_TURNS = 0.08
"""For each stop. A path through scattered points has many more."""
LEAST_STRAIGHTNESS = 0.45
"""The distance between its ends, over its length. A ring would be cut open in the wrong place."""


@lasting
def ordered(dataset: Dataset) -> pd.DataFrame:
    """`network.stops`, with those of the `inferred` lines."""
    found = inferred(dataset)
    return pd.concat([stops(dataset), found], ignore_index=True) if len(found) else stops(dataset)


@lasting
def inferred(dataset: Dataset) -> pd.DataFrame:
    """The stops of those lines that no list has, and whose boardings lie along one path."""
    if dataset.sample:
        return inferred(dataset.whole)
    known, listed = stations(dataset), stops(dataset)
    unlisted = known[~known.listed].dropna(subset="lat")
    if unlisted.empty or set(dataset.facts.lines) <= set(listed.line):
        return listed.head(0)
    used = dataset.select("""SELECT line, origin AS station, sum(n) AS boardings FROM daily
                             WHERE line NOT NULL GROUP BY ALL ORDER BY ALL""")
    used = used[~used.line.isin(listed.line)].join(unlisted[["lon", "lat"]], on="station")
    used["position"] = np.nan
    for _, own in used.groupby("line"):
        located = own.dropna(subset="lat")
        if located.boardings.sum() >= LEAST_ON_PATH * own.boardings.sum() > 0:
            xy = located[["lon", "lat"]].to_numpy() * geo.metres_a_degree(located.lat.mean())
            metres = along_one_path(xy, located.boardings.to_numpy())
            used.loc[located.index, "position"] = pd.Series(metres).rank(method="first").to_numpy()
    return used.dropna(subset="position").assign(stop_pattern="1", one_way=False)[listed.columns]


def along_one_path(xy: NDArray[np.float64], boardings: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far along the path each point lies. It is NaN for a point off the path, and for all if
    they show no path. The path is the longest through the points' minimum spanning tree."""
    import shapely

    unknown = np.full(len(xy), np.nan)
    if not FEWEST_STOPS <= len(xy) <= MOST_STOPS:
        return unknown
    sound = xy[~_are_stray(xy, boardings)]
    points, path = shapely.points(xy), shapely.linestrings(sound[_longest_path(sound)])
    is_on = shapely.distance(path, points) <= CORRIDOR_M
    corners = shapely.get_coordinates(path.simplify(CORRIDOR_M / 2))
    steps = np.diff(corners, axis=0)
    sharp_turns = ((steps[1:] * steps[:-1]).sum(axis=1) < 0).sum()
    length = np.hypot(*steps.T).sum()
    is_a_line = (
        min(is_on.mean(), np.average(is_on, weights=boardings)) >= LEAST_ON_PATH
        and sharp_turns <= MOST_SHARP_TURNS * len(xy)
        and np.hypot(*steps.sum(axis=0)) >= max(LEAST_STRAIGHTNESS * length, 6 * CORRIDOR_M)
    )
    return (
        np.where(is_on, shapely.line_locate_point(path, points), np.nan) if is_a_line else unknown
    )


def _are_stray(xy: NDArray[np.float64], boardings: NDArray[np.float64]) -> NDArray[np.bool_]:
    """A faulty position lies far from all others, and has next to no boardings."""
    from scipy.spatial import KDTree

    nearest = KDTree(xy).query(xy, 2)[0][:, 1]
    is_alone = nearest > 4 * max(np.quantile(nearest, 0.75), CORRIDOR_M)
    return is_alone & (boardings <= max(0.01 * boardings.sum(), 1))


def _longest_path(xy: NDArray[np.float64]) -> list[int]:
    from scipy.sparse import csgraph
    from scipy.spatial import distance_matrix

    tree = csgraph.minimum_spanning_tree(distance_matrix(xy, xy) + 1)
    start = csgraph.dijkstra(tree, directed=False, indices=0).argmax()
    away, before = csgraph.dijkstra(tree, directed=False, indices=start, return_predecessors=True)
    path = [away.argmax()]
    while path[-1] != start:
        path.append(before[path[-1]])
    return path


def notes(dataset: Dataset) -> list[Sentence]:
    if not (lines := inferred(dataset).line.nunique()):
        return []
    text = (
        f"The order of stops is inferred from where riders board, on {lines:,} of "
        f"{words.count(len(dataset.facts.lines), 'line')}. A GTFS feed would give the true one."
    )
    return [Sentence(text)]
