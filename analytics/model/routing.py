"""The stretches that a ride passes over."""

import itertools

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.network import stations, stops
from ridelens.data import geo
from ridelens.data.store.dataset import Dataset

USUAL_STRETCH_M = 1000
CHANGE_STRETCHES = 2.5
"""A change of line weighs as much as this many stretches of the network's usual length."""


@cached
def calls(dataset: Dataset) -> pd.DataFrame:
    """A row for each stop of each run, a run being one stop pattern of a line in one direction.

    Columns: run, line ('' if it has no name), station, position, backwards, metres (along the run).
    The listed patterns come first, then each of them backwards.
    """
    listed = stops(dataset).dropna(subset="position").astype({"line": "str"}).fillna({"line": ""})
    listed = listed.assign(rank=pd.to_numeric(listed.stop_pattern, errors="coerce"))
    listed = listed.sort_values(["line", "rank", "stop_pattern", "position", "station"])
    listed["run"] = listed.groupby(["line", "stop_pattern"], sort=False).ngroup()
    # Two platforms of one station are one call.
    listed = listed[(listed.station != listed.station.shift()) | (listed.run != listed.run.shift())]
    back = listed[::-1].assign(run=listed.run + listed.run.max() + 1, backwards=True)
    found = pd.concat([listed.assign(backwards=False), back]).sort_values("run", kind="stable")
    found = found[["run", "line", "station", "position", "backwards"]].reset_index(drop=True)

    where = stations(dataset).reindex(found.station)
    places = geo.on_sphere(where.lat, where.lon)
    length = pd.Series(geo.distance_m(places, np.roll(places, 1, axis=0))).where(
        found.run.diff() == 0
    )
    usual = length.median() if length.notna().any() else USUAL_STRETCH_M
    return found.assign(metres=length.fillna(usual).clip(lower=1).groupby(found.run).cumsum())


@cached
def legs(dataset: Dataset) -> pd.DataFrame:
    """line, origin, destination, first, last: the rows of `calls` between which such rides run.

    A ride stays on one run if one serves both its stations: of its own line before others, as
    listed before backwards, then the shortest. Otherwise it takes the shortest way, with changes.
    """
    with dataset.connect() as con:
        con.register("calls", calls(dataset).reset_index(names="call"))
        con.execute("""
            CREATE TABLE asked AS SELECT DISTINCT coalesce(line, '') AS line, origin, destination
            FROM rides WHERE origin <> destination""")
        found = con.sql("""
            SELECT asked.*, a.call AS first, b.call AS last
            FROM asked LEFT JOIN (calls a JOIN calls b ON a.run = b.run AND a.call < b.call)
              ON a.station = origin AND b.station = destination
            QUALIFY 1 = row_number() OVER (
                PARTITION BY asked.line, origin, destination
                ORDER BY a.line <> asked.line, a.backwards AND a.line IN (
                             SELECT line FROM calls GROUP BY line HAVING count(DISTINCT run) > 2),
                         round(b.metres - a.metres), a.call)""").df()
    changing = found[found["first"].isna()][["line", "origin", "destination"]]
    ways = changing.merge(_shortest_ways(calls(dataset), changing))
    return pd.concat([found.dropna(subset="first"), ways]).astype({"first": int, "last": int})


def _shortest_ways(called: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    rows = []
    asked = asked[asked.origin.isin(called.station) & asked.destination.isin(called.station)]
    if len(asked):
        import networkx

        lengths = called.metres.diff().where(called.run.diff() == 0).dropna()
        change = CHANGE_STRETCHES * lengths.median()
        graph = networkx.DiGraph()
        graph.add_weighted_edges_from((call - 1, call, length) for call, length in lengths.items())
        for call, station in called.station.items():
            graph.add_weighted_edges_from([(station, call, change), (call, station, 0)])
        for origin, destinations in asked.groupby("origin").destination.unique().items():
            paths = networkx.single_source_dijkstra_path(graph, origin)
            for destination in destinations:
                for aboard, nodes in itertools.groupby(
                    paths.get(destination, []), lambda n: isinstance(n, int)
                ):
                    if aboard:
                        first, *_, last = nodes
                        rows.append((origin, destination, first, last))
    ways = pd.DataFrame(rows, columns=["origin", "destination", "first", "last"])
    return ways.astype({"origin": "str", "destination": "str"})
