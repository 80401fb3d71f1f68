"""Loads from rides or an origin-destination table, laid along the lines."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached, lasting
from ridelens.analytics.model import routing
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.loads import sums
from ridelens.analytics.model.loads.carried import Who, coded
from ridelens.analytics.model.loads.moves import SAME_RIDE, Moves
from ridelens.analytics.model.loads.people import few_people
from ridelens.analytics.model.ridership import DECIMALS, Rows
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.service import supply
from ridelens.analytics.model.service.timetable import has_service, timetable
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset


@dataclass(frozen=True)
class Routed:
    """With a timetable, riders are shared among the vehicles that serve them, and count in the hour of
    passing. Without one, they count in the hour of boarding."""

    moves: Moves
    hours: tuple[int, ...] = ()
    """This filter is applied in memory."""

    @classmethod
    def of(cls, selection: Selection) -> "Routed":
        return cls(Moves(selection.changed(hours=())), selection.filters.hours)

    def of_closed(self, stations: tuple[str, ...]) -> tuple["Routed", "Routed"]:
        """The rides that begin or end at these stations: as they are, and moved next door."""
        moves = replace(self.moves, closed=stations)
        return replace(self, moves=moves), replace(self, moves=replace(moves, is_moved=True))

    @property
    def selection(self) -> Selection:
        return self.moves.selection

    @property
    def has_hours(self) -> bool:
        return self.moves.has_hours

    @property
    def boardings(self) -> Rows:
        own = self.selection if self.moves.counts else self.selection.changed(hours=self.hours)
        return replace(own.rows, cards=self.moves.cards)

    @property
    def rows(self) -> Rows:
        return self.boardings.only("origin <> destination")

    def stretches(self) -> pd.DataFrame:
        return _stretches(self.moves.dataset.whole)

    def by_run(self) -> pd.DataFrame:
        every, unserved = _count(self.moves)
        if every.empty and len(unserved) and not self.moves.closed:
            raise CannotAnswer(
                "No listed line serves these rides' stations. Check their spellings on the Data page."
            )
        return self._within_hours(every)

    def offered(self) -> pd.DataFrame:
        return self._within_hours(supply.offered(self.selection, self.has_hours))

    def unserved(self) -> float:
        """The rides that no listed line serves."""
        return self._within_hours(_count(self.moves)[1]).riders.sum()

    def by_fare_type(self) -> pd.DataFrame:
        return self._within_hours(sums.by_fare_type(self.moves)).join(
            self.stretches().stretch, on="call"
        )

    def boarders(self) -> pd.DataFrame:
        found = self._within_hours(few_people(self.moves, "ons")).query("is_in_mean")
        return found.join(self.stretches()[["stretch", "line", "origin"]], on="call")

    @cached
    def people(self, who: Who, *by: str) -> pd.DataFrame:
        people = "count(DISTINCT nullif(card, 0)) + coalesce(sum(riders) FILTER (card = 0), 0)"
        return self.moves.dataset.select(
            f"""SELECT {", ".join(by)}, round({people}, {DECIMALS}) AS people
                FROM few JOIN stretches USING (call) GROUP BY ALL""",
            few=self._within_hours(few_people(self.moves, who)),
            stretches=self.stretches().reset_index(names="call"),
        )

    def _within_hours(self, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.hours:
            return rows
        return rows[
            Filters(hours=self.hours).keeps_hours(rows.hour.to_numpy(float, na_value=np.nan))
        ]


@lasting
def _stretches(dataset: Dataset) -> pd.DataFrame:
    """Indexed by the call that each begins at."""
    called = routing.calls(dataset)
    # A pattern that is listed one way has no number, unless a timetable gives it one.
    way = called.backwards.astype(int).mask(called.one_way, called.run + 2)
    if has_service(dataset):
        table, call = timetable(dataset), supply.network_calls(dataset)
        ways = table.calls.pattern.map(table.trips.groupby("pattern").direction.first())
        is_known = (call >= 0) & ways.notna()
        way[call[is_known]] = ways[is_known].to_numpy(int)
    rows = routing.stretches(dataset).assign(
        way=way, direction=called.groupby("run").station.transform("last")
    )
    return rows[["stretch", "run", "line", "way", "direction", "position", "origin", "destination"]]


@cached
def _count(moves: Moves) -> tuple[pd.DataFrame, pd.DataFrame]:
    loads, unserved = sums.riders(moves)
    stretches = coded(_stretches(moves.dataset.whole)).loc[loads.pop("call")]
    return stretches.reset_index(drop=True).join(loads), unserved


@dataclass(frozen=True)
class Unserved:
    """Those of the rides that no listed line serves."""

    rows: Rows

    def people(self) -> float:
        rows = self.rows
        query = f"SELECT {rows.people_column} FROM {rows.sql()} r ANTI JOIN legs l ON {SAME_RIDE}"
        return float(rows.dataset.select(query, legs=routing.legs(rows.dataset)).people[0])
