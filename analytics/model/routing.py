"""The stretches that a ride passes over."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.model import stop_order
from ridelens.analytics.model.changing import CallGraph
from ridelens.analytics.model.network import neighbours, stations
from ridelens.data import geo, runs, sql, workers
from ridelens.data.store.dataset import Dataset

USUAL_STRETCH_M = 1000
LONGEST_OPTION = 1.25
"""Riders take a vehicle whose way is up to this many times as long as the shortest."""
LONGEST_DETOUR = 2
"""A way over other stops that is this many times as long as a stretch is another way."""
RIDE = ["line", "origin", "destination"]
BEST = """QUALIFY 1 = row_number() OVER (PARTITION BY asked.line, origin, destination
                                        ORDER BY other_line, walks, length, first, last)"""


@lasting
def calls(dataset: Dataset) -> pd.DataFrame:
    """The dataset's `runs.calls`, each with its `metres` along the run."""
    if dataset.sample:
        return calls(dataset.whole)
    found = runs.calls(stop_order.ordered(dataset), neighbours(dataset))
    where = stations(dataset).reindex(found.station)
    places = geo.on_sphere(where.lat, where.lon)
    length = pd.Series(geo.distance_m(places, np.roll(places, 1, axis=0))).where(
        found.run.diff() == 0
    )
    usual = length.median() if length.notna().any() else USUAL_STRETCH_M
    length = length.fillna(usual).clip(lower=1)
    length.update(_past_skipped_stops(found.assign(length=length)))
    return found.assign(metres=length.groupby(found.run).cumsum())


@lasting
def stretches(dataset: Dataset) -> pd.DataFrame:
    """The `calls` that have a next, with origin, destination and stretch: a number that is the same wherever
    one line runs between the same two stops."""
    called = calls(dataset)
    rows = called.assign(origin=called.station, destination=called.groupby("run").station.shift(-1))
    rows = rows.dropna(subset="destination")
    return rows.assign(stretch=rows.groupby(RIDE, sort=False).ngroup())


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


@lasting
def legs(dataset: Dataset) -> pd.DataFrame:
    """line, origin, destination, first, last: the rows of `calls` between which such riders travel, in
    order; and stays (whether they were aboard already).

    A ride goes only the way that a vehicle runs. It stays on one run if one serves both its ends:
    of its own line before others, from and to its very stops before others of the same places,
    then the shortest. Otherwise it takes the shortest way, with changes. A ride across the closing
    point of a ring has a leg on each side of it.
    """
    if dataset.sample:
        return legs(dataset.whole)
    return workers.run(partial(_route, dataset)) if dataset.is_large else _route(dataset)


def _route(dataset: Dataset) -> pd.DataFrame:
    return route(
        dataset,
        dataset.select("""
            SELECT DISTINCT coalesce(line, '') AS line, origin, destination
            FROM (SELECT line, origin, destination FROM rides UNION ALL
                  SELECT line, origin, destination FROM counted WHERE kind = 'flows')
            WHERE origin <> destination"""),
    )


def route(dataset: Dataset, asked: pd.DataFrame) -> pd.DataFrame:
    """`legs`, for these distinct rows of line, origin and destination."""
    called = calls(dataset)
    with sql.connect() as con:
        con.register("called", called.reset_index(names="call"))
        con.register("neighbours", neighbours(dataset))
        con.register("rides", asked)
        con.execute("CREATE TABLE asked AS SELECT COLUMNS(*)::TEXT FROM rides")
        found = _on_one_run(con).assign(stays=False)
    direct, changing = found.dropna(subset="first"), found[found["first"].isna()][RIDE]
    across = direct[direct["first"] > direct["last"]]
    ways = pd.concat([
        direct.drop(across.index),
        across.assign(last=across.run_end),
        across.assign(first=across.run_start, stays=True),
        changing.join(graph(dataset).ways(changing), how="inner") if len(changing) else None,
    ])  # fmt: skip
    ways = ways[[*RIDE, "first", "last", "stays"]].astype({"first": int, "last": int})
    if len(guessed := stop_order.inferred(dataset).line.unique()):
        # Where only some lines are known, the others' riders must not be put on them.
        line = called.line.take(ways["first"]).set_axis(ways.index)
        ways = ways.drop(ways.index[(line.isin(guessed) & (line != ways.line)).to_numpy()])
    return ridden(ways.reset_index(names="ride")).drop(columns="ride")


def ridden(ways: pd.DataFrame) -> pd.DataFrame:
    """Those of the legs that have any stretch. `ride` says whose each is, and a ride's first leg is
    boarded."""
    ways = ways[ways["first"] < ways["last"]]
    return ways.assign(stays=ways.stays & ways.duplicated("ride")).reset_index(drop=True)


@lasting
def graph(dataset: Dataset) -> CallGraph:
    return CallGraph(calls(dataset), neighbours(dataset))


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


def metres(called: pd.DataFrame, ridden: pd.DataFrame) -> pd.Series:
    """The length of each leg."""
    along = called.metres.to_numpy()
    return pd.Series(along[ridden["last"]] - along[ridden["first"]], ridden.index)


def options(
    dataset: Dataset, ridden: pd.DataFrame, is_scheduled: NDArray[np.bool_]
) -> pd.DataFrame:
    """leg (the place of its row), first, last: the runs that would do as well for each leg, itself among
    them. They call at the same two spots, by a way that is not much longer. A leg on the line that its
    ride names has only that line's runs, and one that `is_fixed` has no other."""
    called = calls(dataset)
    spots = (
        neighbours(dataset).query(f"metres <= {runs.SAME_SPOT_M}").groupby("station").other.min()
    )
    twin = called.station.map(spots).astype("str").fillna(called.station)
    spot = pd.factorize(called.station.where(called.station < twin, twin))[0]
    line, run, along = pd.factorize(called.line)[0], called.run.to_numpy(), called.metres.to_numpy()
    own = pd.DataFrame(
        {
            "leg": np.arange(len(ridden)),
            "first": ridden["first"].to_numpy(),
            "last": ridden["last"].to_numpy(),
        }
    )
    is_open, is_own = ~ridden.is_fixed.to_numpy(), ridden.is_own.to_numpy()
    stopping = pd.DataFrame({"a": called.index, "spot": spot, "line": line})[is_scheduled]
    asked = own.assign(spot=spot[own["first"]], line=line[own["first"]])
    found = pd.concat([
        asked[is_open & is_own].merge(stopping),
        asked[is_open & ~is_own].drop(columns="line").merge(stopping),
    ])  # fmt: skip
    found = found[run[found.a] != run[found["first"]]]
    ends = pd.DataFrame({"b": called.index, "run": run, "spot": spot})
    found = found.assign(run=run[found.a], spot=spot[found["last"]]).merge(ends).query("b > a")
    found["metres"] = along[found.b] - along[found.a]
    found = found[found.metres <= LONGEST_OPTION * metres(called, found)]
    found = found.sort_values(["metres", "a"]).drop_duplicates(["leg", "run"])
    others = found[["leg", "a", "b"]].set_axis(own.columns, axis=1)
    return pd.concat([own, others]).sort_values("leg", kind="stable", ignore_index=True)
