"""Riders on each stretch between neighbouring stops."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Need
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import LEAST_PEOPLE
from ridelens.analytics.model import expansion, routing
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.filters import HOURS
from ridelens.analytics.model.network import named, stations, stops
from ridelens.analytics.model.ridership import DECIMALS, NO_RIDES_LEFT, PLACES, Rows
from ridelens.analytics.model.selection import Selection
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

POSITIONS = Need(
    lambda dataset: stops(dataset).position.notna().any(),
    "Line loads need the order of the stops. Load a GTFS feed, or a station list with a line and "
    "a position for each stop.",
)
STRETCH = ["line", "origin", "destination"]
AMOUNTS = ["riders", "expanded", "on_whole_days", "in_mean"]
"""As recorded; weighted to the official totals; and the parts of that which lie on whole days, and
on the days of the `MeanDay`."""
SAME_LEG = "l.line = coalesce(r.line, '') AND l.origin = r.origin AND l.destination = r.destination"


class Carried(Protocol):
    """The riders of a selection, on the stretches that they pass over."""

    @property
    def selection(self) -> Selection: ...

    def stretches(self) -> pd.DataFrame:
        """run, line, direction (the run's last station), position, origin, destination."""

    def by_run(self) -> pd.DataFrame:
        """The columns of `stretches`, hour (missing where it is not known) and the AMOUNTS."""

    def people_aboard(self, *by: str) -> pd.DataFrame:
        """By any of line, origin, destination, hour and is_in_mean: the people on such stretches,
        counted at least as far as sending needs to know."""


def by_stretch(carried: Carried) -> pd.DataFrame:
    """`by_run`, where the stop patterns of a line that share a stretch add up on it. Its per_day is
    missing if the selection has no days."""
    rows, selection = carried.by_run(), carried.selection
    if rows.empty:
        raise CannotAnswer(NO_RIDES_LEFT)
    heading = rows.groupby(STRETCH)[["run", "direction", "position"]].transform("first")
    grouped = rows.assign(**heading).groupby(
        ["run", "line", "direction", "position", "origin", "destination", "hour"],
        sort=False,
        dropna=False,
    )
    loads = grouped[AMOUNTS].sum().reset_index().drop(columns="run")
    loads["per_day"] = loads.pop("on_whole_days") / (selection.days or np.nan)
    loads["as_shown"] = loads.pop("in_mean") / MeanDay.of(selection).days
    return named(loads, stations(selection.source.dataset), "direction", "origin", "destination")


def is_on_a_whole_day(selection: Selection) -> str:
    """SQL on the column `day`."""
    return selection.on_whole_days(Rows(selection.source.dataset)).where


@dataclass(frozen=True)
class Routed:
    """Rides or flows, laid along the listed lines. A rider counts in the hour of boarding."""

    selection: Selection
    cards: tuple[Rows, ...] = ()
    """Only the cards that are in each of these."""

    @property
    def boardings(self) -> Rows:
        return replace(self.selection.rows, cards=self.cards)

    @property
    def rows(self) -> Rows:
        return self.boardings.only("origin <> destination")

    def stretches(self) -> pd.DataFrame:
        return _stretches(self.selection.source.dataset)

    def by_run(self) -> pd.DataFrame:
        every, unserved = self._all_day()
        if every.empty and len(unserved):
            raise CannotAnswer(
                "No listed line serves these rides' stations. Check their spellings on the Data page."
            )
        return self._within_hours(every)

    def unserved(self) -> float:
        """The rides that no listed line serves."""
        return self._within_hours(self._all_day()[1]).riders.sum()

    def _all_day(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The filter on hours is applied in memory."""
        return _count(replace(self, selection=self.selection.changed(hours=())))

    def _within_hours(self, rows: pd.DataFrame) -> pd.DataFrame:
        filters = self.selection.filters
        if not filters.hours:
            return rows
        return rows[filters.keeps_hours(rows.hour.to_numpy(float, na_value=np.nan))]

    @cached
    def people_aboard(self, *by: str) -> pd.DataFrame:
        rows, keys = (
            self.rows,
            ", ".join(["first", "last", *sorted({"hour", "is_in_mean"} & set(by))]),
        )
        return rows.read(
            f"""WITH riding AS (
                    SELECT {keys}, card, sum({rows.riders}) AS riders
                    FROM (SELECT *, {MeanDay.of(self.selection).where} AS is_in_mean
                          FROM {rows.sql()}) r
                    JOIN legs l ON {SAME_LEG} GROUP BY ALL
                ), few AS (
                    FROM riding QUALIFY row_number() OVER (
                        PARTITION BY {keys} ORDER BY card NULLS FIRST) <= {LEAST_PEOPLE})
                SELECT {", ".join(by)}, {replace(rows, weighted=True).people_column}
                FROM (SELECT *, unnest(range(first, last)) AS call FROM few)
                JOIN stretches USING (call) GROUP BY ALL""",
            legs=routing.legs(rows.dataset),
            stretches=self.stretches().reset_index(names="call"),
        )


@cached
def _stretches(dataset: Dataset) -> pd.DataFrame:
    """Indexed by the call that each begins at."""
    called = routing.calls(dataset)
    along = called.groupby("run").station
    rows = called.assign(direction=along.transform("last"), destination=along.shift(-1))
    rows = rows.rename(columns={"station": "origin"}).dropna(subset="destination")
    return rows[["run", "line", "direction", "position", "origin", "destination"]]


@cached
def _count(routed: Routed) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Riders by stretch and hour, and by hour the riders that no line serves."""
    rows, dataset = routed.rows, routed.rows.dataset
    are_rides = routed.selection.source.kind == "rides"
    expanded = f"sum(n * {expansion.weight(dataset) if are_rides else '1::DOUBLE'})"
    counted = rows.tallied(*PLACES)
    moves = counted.read(
        f"""SELECT first, last, coalesce(hour, {HOURS}) AS hour, sum(riders) AS riders,
                   sum(expanded) AS expanded, coalesce(sum(on_whole_days), 0) AS on_whole_days,
                   coalesce(sum(in_mean), 0) AS in_mean
            FROM (SELECT line, origin, destination, hour, sum(n) AS riders, {expanded} AS expanded,
                         {expanded} FILTER ({is_on_a_whole_day(routed.selection)}) AS on_whole_days,
                         {expanded} FILTER ({MeanDay.of(routed.selection).where}) AS in_mean
                  FROM {counted.sql()} GROUP BY ALL) r
            LEFT JOIN legs l ON {SAME_LEG}
            GROUP BY ALL""",
        legs=routing.legs(dataset),
    )
    lost, moves = moves[moves["first"].isna()], moves.dropna(subset="first")
    # The last place on the axis of hours is for riders whose hour is not known.
    aboard = np.zeros((len(routing.calls(dataset)), HOURS + 1, len(AMOUNTS)))
    for end, sign in (("first", 1), ("last", -1)):
        np.add.at(aboard, (moves[end].to_numpy(int), moves.hour), sign * moves[AMOUNTS].to_numpy())
    aboard = aboard.cumsum(axis=0).round(DECIMALS)
    call, hour = np.nonzero(aboard[..., 0] > 0)
    loads = routed.stretches().loc[call].reset_index(drop=True).assign(hour=hour)
    loads[AMOUNTS] = aboard[call, hour]
    loads = loads.astype({"riders": int if rows.is_whole else float})
    return _with_known_hours(loads), _with_known_hours(lost)


def _with_known_hours(rows: pd.DataFrame) -> pd.DataFrame:
    is_unknown = rows.hour == HOURS
    return (
        rows.assign(hour=rows.hour.astype("Int64").mask(is_unknown)) if is_unknown.any() else rows
    )


@dataclass(frozen=True)
class Unserved:
    """Those of the rides that no listed line serves."""

    rows: Rows

    def people(self) -> float:
        rows = self.rows
        query = f"SELECT {rows.people_column} FROM {rows.sql()} r ANTI JOIN legs l ON {SAME_LEG}"
        return float(rows.dataset.select(query, legs=routing.legs(rows.dataset)).people[0])
