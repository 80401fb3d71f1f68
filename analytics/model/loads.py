"""Riders on each stretch between neighbouring stops."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Need
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import LEAST_PEOPLE
from ridelens.analytics.model import expansion, routing
from ridelens.analytics.model.filters import HOURS, Filters
from ridelens.analytics.model.network import named, stations, stops
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, PEOPLE, PLACES, Rows
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

POSITIONS = Need(
    lambda dataset: stops(dataset).position.notna().any(),
    "Line loads need the order of the stops. Load a GTFS feed, or a station list with a line and "
    "a position for each stop.",
)
STRETCH = ["line", "origin", "destination"]
SAME_LEG = "l.line = coalesce(r.line, '') AND l.origin = r.origin AND l.destination = r.destination"


@cached
def stretches(dataset: Dataset) -> pd.DataFrame:
    """run, line, direction (the run's last station), position, origin, destination, by first call."""
    called = routing.calls(dataset)
    along = called.groupby("run").station
    rows = called.assign(direction=along.transform("last"), destination=along.shift(-1))
    rows = rows.rename(columns={"station": "origin"}).dropna(subset="destination")
    return rows[["run", "line", "direction", "position", "origin", "destination"]]


@cached
def count(rows: Rows) -> tuple[pd.DataFrame, pd.Series]:
    """Riders by stretch and hour, and by hour the rides that no line serves."""
    dataset, rows = rows.dataset, rows.only("origin <> destination")
    moves = dataset.select(
        f"""SELECT first, last, hour, sum(rides) AS rides, sum(expanded) AS expanded
            FROM (SELECT line, origin, destination, hour, sum(n) AS rides,
                         sum(n * {expansion.weight(dataset)}) AS expanded
                  FROM {rows.tallied(*PLACES).sql()} GROUP BY ALL) r
            LEFT JOIN legs l ON {SAME_LEG}
            GROUP BY ALL""",
        legs=routing.legs(dataset),
    )
    lost, moves = moves[moves["first"].isna()], moves.dropna(subset="first")
    aboard = np.zeros((len(routing.calls(dataset)), HOURS, 2))
    for end, sign in (("first", 1), ("last", -1)):
        np.add.at(
            aboard,
            (moves[end].to_numpy(int), moves.hour),
            sign * moves[["rides", "expanded"]].to_numpy(),
        )
    aboard = aboard.cumsum(axis=0)
    call, hour = np.nonzero(aboard[..., 0] > 0)
    loads = (
        stretches(dataset)
        .loc[call]
        .assign(
            hour=hour,
            riders=aboard[call, hour, 0].astype(int),
            expanded=aboard[call, hour, 1].round(6),
        )
    )
    return loads.reset_index(drop=True), lost.groupby("hour").rides.sum()


def by_run(all_day: Rows, filters: Filters) -> pd.DataFrame:
    """`count`, within the filters' hours. `all_day` are the rides within every other filter."""
    every, unserved = count(all_day)
    loads = every[filters.keeps_hours(every.hour)]
    if every.empty and len(unserved):
        raise CannotAnswer(
            "No listed line serves these rides' stations. Check their spellings on the Data page."
        )
    if loads.empty:
        raise CannotAnswer(NO_RIDES_LEFT)
    return loads


def by_stretch(all_day: Rows, filters: Filters) -> pd.DataFrame:
    """`by_run`, where the stop patterns of a line that share a stretch add up on it."""
    rows = by_run(all_day, filters)
    heading = rows.groupby(STRETCH)[["run", "direction", "position"]].transform("first")
    grouped = rows.assign(**heading).groupby(
        ["run", "line", "direction", "position", "origin", "destination", "hour"], sort=False
    )
    loads = grouped[["riders", "expanded"]].sum().reset_index().drop(columns="run")
    return named(loads, stations(all_day.dataset), "direction", "origin", "destination")


@dataclass(frozen=True)
class Unserved:
    """Those of the rides that no listed line serves."""

    rows: Rows

    def people(self) -> int:
        query = f"SELECT {PEOPLE} FROM {self.rows.sql()} r ANTI JOIN legs l ON {SAME_LEG}"
        return int(self.rows.dataset.select(query, legs=routing.legs(self.rows.dataset)).people[0])


@cached
def people_aboard(rows: Rows, *by: str) -> pd.DataFrame:
    """The cards that pass over each stretch, counted only as far as sending needs to know."""
    keys = ", ".join(["first", "last", *by])
    return rows.dataset.select(
        f"""WITH riding AS (
                SELECT DISTINCT {keys}, card, CASE WHEN card IS NULL THEN n END AS n
                FROM (SELECT *, row_number() OVER () AS n FROM {rows.sql()}) r JOIN legs l ON {SAME_LEG}
            ), few AS (
                FROM riding QUALIFY row_number() OVER (PARTITION BY {keys}) <= {LEAST_PEOPLE})
            SELECT {", ".join([*STRETCH, *by])}, {PEOPLE}
            FROM (SELECT *, unnest(range(first, last)) AS call FROM few)
            JOIN stretches USING (call) GROUP BY ALL""",
        legs=routing.legs(rows.dataset),
        stretches=stretches(rows.dataset).reset_index(names="call"),
    )
