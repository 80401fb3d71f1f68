"""The stretches that a ride passes over."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.network import neighbours, stations, stops
from ridelens.data import geo, runs, sql, workers
from ridelens.data.store.dataset import Dataset

USUAL_STRETCH_M = 1000
CHANGE_STRETCHES = 2.5
"""A change of line weighs as much as this many stretches of the network's usual length."""
WALKING_WEIGHT = 5
"""A metre on foot, between the stops of one place, weighs as much as this many aboard."""
LONGEST_DETOUR = 2
"""A way over other stops that is this many times as long as a stretch is another way."""
RIDE = ["line", "origin", "destination"]
BEST = """QUALIFY 1 = row_number() OVER (PARTITION BY asked.line, origin, destination
                                        ORDER BY other_line, walks, length, first, last)"""


@cached
def calls(dataset: Dataset) -> pd.DataFrame:
    """The dataset's `runs.calls`, each with its `metres` along the run."""
    found = runs.calls(stops(dataset), neighbours(dataset))
    where = stations(dataset).reindex(found.station)
    places = geo.on_sphere(where.lat, where.lon)
    length = pd.Series(geo.distance_m(places, np.roll(places, 1, axis=0))).where(
        found.run.diff() == 0
    )
    usual = length.median() if length.notna().any() else USUAL_STRETCH_M
    length = length.fillna(usual).clip(lower=1)
    length.update(_past_skipped_stops(found.assign(length=length)))
    return found.assign(metres=length.groupby(found.run).cumsum())


def _past_skipped_stops(called: pd.DataFrame) -> pd.Series:
    """By call: the length of the stretch before it, where a busier pattern has stops in between.

    An express follows the same tracks. Measured in a straight line it would seem the shorter way,
    and its few trips would get all the riders.
    """
    called = called[called.one_way].reset_index(names="call")
    along = called.groupby("run")
    called = called.assign(metres=along.length.cumsum(), before=along.station.shift())
    stopping = called[["line", "run", "station", "call", "metres"]]
    stretches = called.groupby(["line", "before", "station"], as_index=False)[
        ["run", "length"]
    ].min()
    ways = stretches.rename(columns={"run": "own_run"}).merge(stopping)
    ways = ways[ways.run < ways.own_run].merge(
        stopping.rename(columns={"station": "before", "call": "first", "metres": "start"})
    )
    ways = ways.assign(way=ways.metres - ways.start + 1)
    ways = ways[(ways.call > ways["first"] + 1) & (ways.way < LONGEST_DETOUR * ways.length)]
    ways = ways.groupby(["line", "before", "station"], as_index=False).way.min()
    return called.merge(ways).set_index("call").way


@cached
def legs(dataset: Dataset) -> pd.DataFrame:
    """line, origin, destination, first, last: the rows of `calls` between which such riders travel.

    A ride goes only the way that a vehicle runs. It stays on one run if one serves both its ends:
    of its own line before others, from and to its very stops before others of the same places,
    then the shortest. Otherwise it takes the shortest way, with changes. A ride across the closing
    point of a ring has a leg on each side of it.
    """
    if dataset.sample:
        return legs(dataset.whole)
    return workers.run(partial(_route, dataset)) if dataset.is_large else _route(dataset)


def _route(dataset: Dataset) -> pd.DataFrame:
    called, nearby = calls(dataset), neighbours(dataset)
    with dataset.connect() as con:
        con.register("called", called.reset_index(names="call"))
        con.register("neighbours", nearby)
        con.execute("""
            CREATE TABLE asked AS SELECT DISTINCT coalesce(line, '') AS line, origin, destination
            FROM (SELECT line, origin, destination FROM rides UNION ALL
                  SELECT line, origin, destination FROM counted WHERE kind = 'flows')
            WHERE origin <> destination""")
        found = _on_one_run(con)
    direct, changing = found.dropna(subset="first"), found[found["first"].isna()][RIDE]
    across = direct[direct["first"] > direct["last"]]
    ways = pd.concat([
        direct.drop(across.index),
        across.assign(last=across.run_end),
        across.assign(first=across.run_start),
        changing.merge(_shortest_ways(called, nearby, changing)),
    ])  # fmt: skip
    ways = ways[[*RIDE, "first", "last"]].astype({"first": int, "last": int})
    return ways[ways["first"] < ways["last"]]


def _on_one_run(con: sql.Connection) -> pd.DataFrame:
    """The rows of `asked`, with first, last, run_start and run_end where one run serves them."""

    def best(asked: str, ends: str) -> str:
        return f"""
            SELECT asked.*, a.call AS first, b.call AS last, a.run_start, a.run_end,
                   a.line <> asked.line AS other_line, a.walked + b.walked AS walks,
                   round(b.metres - a.metres + CASE WHEN b.call < a.call THEN a.lap ELSE 0 END) AS length
            FROM {asked} asked JOIN {ends} a ON a.station = origin
            JOIN {ends} b ON b.station = destination AND b.run = a.run
            WHERE a.call < b.call OR a.ring AND a.call > b.call {BEST}"""

    con.execute(f"""
        CREATE TABLE nearby AS SELECT station::TEXT AS station, other::TEXT AS other FROM neighbours;
        CREATE TABLE calls AS
        SELECT call, run, line::TEXT AS line, station::TEXT AS station, metres, ring, 0 AS walked,
               min(call) OVER run AS run_start, max(call) OVER run AS run_end,
               max(metres) OVER run - min(metres) OVER run AS lap
        FROM called WINDOW run AS (PARTITION BY run);
        CREATE TABLE calls_nearby AS
        FROM calls UNION ALL
        SELECT calls.* REPLACE (other AS station, 1 AS walked) FROM calls JOIN nearby USING (station);
        CREATE TABLE exact AS {best("asked", "calls")};
        CREATE TABLE left_over AS
        FROM asked ANTI JOIN (FROM exact WHERE NOT other_line OR line NOT IN (SELECT line FROM calls))
                   USING (line, origin, destination)
                   ANTI JOIN nearby ON station = origin AND other = destination""")
    return con.sql(f"""
        FROM asked LEFT JOIN (
            FROM (FROM exact UNION ALL ({best("left_over", "calls_nearby")})) asked {BEST}
        ) USING (line, origin, destination)""").df()


def _shortest_ways(called: pd.DataFrame, nearby: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    """Through a graph whose nodes are the stations, by id, and the calls, by number."""
    rows = []
    nearby = nearby[nearby.station.isin(called.station) | nearby.other.isin(called.station)]
    reached = pd.concat([called.station, nearby.station])
    asked = asked[asked.origin.isin(reached) & asked.destination.isin(reached)]
    lengths = called.metres.diff().where(called.run.diff() == 0).dropna()
    if len(asked) and len(lengths):
        import networkx

        change = CHANGE_STRETCHES * lengths.median()
        graph = networkx.DiGraph()
        graph.add_weighted_edges_from((call - 1, call, length) for call, length in lengths.items())
        for ring in called[called.ring].groupby("run").groups.values():
            graph.add_edge(int(ring[-1]), int(ring[0]), weight=0)
        for call, station in called.station.items():
            graph.add_weighted_edges_from([(station, call, change), (call, station, 0)])
        graph.add_weighted_edges_from(
            zip(nearby.station, nearby.other, WALKING_WEIGHT * nearby.metres, strict=True)
        )
        for origin, destinations in asked.groupby("origin").destination.unique().items():
            paths = networkx.single_source_dijkstra_path(graph, origin)
            for destination in destinations:
                rows += [(origin, destination, *leg) for leg in _legs(paths.get(destination, []))]
    ways = pd.DataFrame(rows, columns=["origin", "destination", "first", "last"])
    return ways.astype({"origin": "str", "destination": "str"})


def _legs(path: Sequence[int | str]) -> list[list[int]]:
    """The first and last of each series of successive calls in a path."""
    found: list[list[int]] = []
    previous = None
    for node in path:
        if isinstance(node, int):
            if previous == node - 1:
                found[-1][1] = node
            else:
                found.append([node, node])
        previous = node
    return found
