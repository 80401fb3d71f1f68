"""What the analyses have in common that set everyone aboard against the vehicles."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import WHOLE, Follows, Sentence
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.loads import load_factors
from ridelens.analytics.model.loads.carried import Carried, Who
from ridelens.analytics.model.loads.load_factors import CELL
from ridelens.analytics.model.loads.on_board import OnBoard
from ridelens.analytics.model.loads.routed import Routed
from ridelens.analytics.model.loads.tables import LineLoads, OfLoads, WantedForLoads
from ridelens.analytics.model.ridership import NO_RIDES_LEFT
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.service import supply, typed
from ridelens.analytics.model.service.settings import LoadLimit
from ridelens.analytics.model.service.timetable import SERVICE
from ridelens.analytics.model.sources import RiderSource
from ridelens.data import words
from ridelens.data.errors import CannotAnswer

L = TypeVar("L", bound=LoadLimit)


class WantedWithService(WantedForLoads):
    def lacks(self, source: RiderSource) -> str:
        has_vehicles = source.kind == "visits" or SERVICE.is_met(source.dataset)
        return super().lacks(source) or ("" if has_vehicles else "have no timetable beside them")

    @property
    def what_to_load(self) -> str:
        return (
            "This needs rides or an origin-destination table, with a GTFS feed or with the order of the "
            "stops and typed headways. Counts on vehicles will do too."
        )


def follows_loads(*labels: str) -> Follows:
    """For a table with a row of `loads` behind each of its own."""
    return Follows("loads.as_shown", tuple(CELL), labels, lambda r: r.everyone, True)


def on_the_day(who: Who, *by: str) -> Callable[[Any], pd.DataFrame]:
    """For `Cells`: the people on the days of the mean."""
    return lambda r: r.carried.people(who, *by, "is_in_mean").query("is_in_mean")


class AgainstService(OfLoads[L]):
    """The filter on lines chooses stretches, not riders, since a rider may enter on one line and ride
    another."""

    works_from = WantedWithService(("pairs",))

    @property
    def selection(self) -> Selection:
        if not self.settings.lines:
            return super().selection
        return type(self)(self.dataset, self.settings.changed(lines=())).selection

    @lazy
    def everyone(self) -> LineLoads:
        if lacking := self.whom_it_lacks:
            raise CannotAnswer(f"Crowding counts everyone aboard. Clear the filter on {lacking}.")
        filters = self.settings.filters.changed(lines=(), counted_from=self.selection.source.key)
        return LineLoads(self.dataset, filters)

    @property
    def carried(self) -> Routed | OnBoard:
        return self.everyone.carried

    @property
    def served(self) -> pd.DataFrame:
        return with_service(self.carried, self.settings.lines)

    @drawn(WHOLE)
    def has_places(self) -> bool:
        return bool(self.served.places.notna().any())

    @drawn(WHOLE)
    def is_counted(self) -> bool:
        return isinstance(self.carried, OnBoard)

    @property
    def limit(self) -> float:
        """A hair over the setting, so that a load which meets it exactly is not over it."""
        return self.settings.load_limit / 100 + 1e-9

    @property
    def notes(self) -> list[Sentence]:
        every, served = load_factors.by_stretch(self.carried), self.served
        said = [*self.everyone.notes, *load_factors.notes(self.carried.selection)]
        if self.is_counted:
            said += typed.notes(self.dataset)
        if self.settings.lines:
            every = every[every.line.isin(self.settings.lines)]
        sums = every.groupby("line")[["riders", "vehicles"]].sum()
        reasons = {
            "the data has no riders there on these days": sums.index[sums.riders == 0],
            "no vehicles are known": sums.index[(sums.riders > 0) & (sums.vehicles == 0)],
        }
        for why, lines in reasons.items():
            if len(lines):
                said.append(Sentence(f"Left out, since {why}: {self._listed(lines)}."))
        if self.has_places and len(unknown := served.line[served.places.isna()].unique()):
            said.append(
                Sentence(f"The places in a vehicle are not known for {self._listed(unknown)}.")
            )
        if stranded := served.ons[served.vehicles == 0].sum():
            text = (
                f"Of the boardings, {words.percent(stranded, served.ons.sum())} are at a stop "
                "and hour at which "
                "the timetable has no vehicle. They have no load factor."
            )
            said.append(Sentence(text))
        return said

    def _listed(self, lines: Any) -> str:
        return words.listing(map(self.called.line_phrase, lines), 4)


@cached
def with_service(carried: Carried, lines: tuple[str, ...]) -> pd.DataFrame:
    """`load_factors.by_stretch`, on those of the chosen lines that have both riders and vehicles."""
    rows = load_factors.by_stretch(carried)
    sums = rows.groupby("line")[["riders", "vehicles"]].sum()
    if not sums.riders[sums.index.isin(lines or sums.index)].any():
        raise CannotAnswer(NO_RIDES_LEFT)
    kept = sums.index[
        (sums.riders > 0) & (sums.vehicles > 0) & sums.index.isin(lines or sums.index)
    ]
    if kept.empty:
        why = " ".join(supply.notes(carried.selection))
        raise CannotAnswer(
            f"No vehicles are known on the lines and days of these riders. {why}".strip()
        )
    if len(kept) < len(sums):
        rows = rows[rows.line.isin(kept)]
    rows = rows.reset_index(drop=True)
    if not MeanDay.of(carried.selection).selection:
        # On a part of a day, an hour without any rider is one that the file does not cover.
        rows = rows[rows.groupby("hour", dropna=False).riders.transform("sum") > 0]
    return rows.reset_index(drop=True)
