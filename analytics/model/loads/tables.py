"""The tables of loads, which Line loads shows and the analyses of service build on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Sentence, Total
from ridelens.analytics.model import counters, daily, stop_order
from ridelens.analytics.model.analysis import F, RiderAnalysis
from ridelens.analytics.model.loads import hours_estimate, load_factors
from ridelens.analytics.model.loads.carried import (
    POSITIONS,
    as_text,
    by_stretch,
    cell_of,
    with_names,
)
from ridelens.analytics.model.loads.moves import Moves
from ridelens.analytics.model.loads.on_board import OnBoard, counted_lines
from ridelens.analytics.model.loads.routed import Routed, Unserved
from ridelens.analytics.model.ridership import PAIRS, Rows, left_out
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.analytics.model.service import supply
from ridelens.analytics.model.service.supply import STRETCH
from ridelens.analytics.model.service.timetable import has_service
from ridelens.analytics.model.sources import RiderSource
from ridelens.data import words
from ridelens.data.errors import CannotAnswer

WHAT_TO_LOAD = (
    "Load rides or an origin-destination table together with the order of the stops (a GTFS feed, "
    "or a station list with a line and a position for each stop), or counts on vehicles."
)


def aboard(
    noun: str, keys: tuple[str, ...], adds_up_to: tuple[str, Sequence[str]] | None, *labels: str
) -> tuple[Cells, Cells]:
    """The rules for a table of loads. `adds_up_to` is another such table, with its keys."""

    def totals(column: str) -> tuple[Total, ...]:
        return (Total(tuple(adds_up_to[1]), f"{adds_up_to[0]}.{column}"),) if adds_up_to else ()

    rule = Cells(
        noun,
        keys,
        "riders",
        lambda r: r.carried.people("aboard", *keys),
        totals("riders"),
        (),
        labels,
    )
    on_the_day = daily.mean_day_cells(
        rule, lambda r: r.carried.people("aboard", *keys, "is_in_mean"), totals("as_shown")
    )
    return rule, replace(on_the_day, columns=("as_shown", "load_factor"))


class WantedForLoads(Wanted):
    """Pairs of stations on listed lines, or else what counters on vehicles tell."""

    def lacks(self, source: RiderSource) -> str:
        if source.kind == "visits" and "cards" not in self.details:
            has_loads = not counted_lines(source.dataset).hops.empty
            return "" if has_loads else "have neither loads nor alightings that match the boardings"
        is_ordered = POSITIONS.is_met(source.dataset)
        return super().lacks(source) or ("" if is_ordered else "lack the order of the stops")

    @property
    def what_to_load(self) -> str:
        return super().what_to_load if "cards" in self.details else WHAT_TO_LOAD


class OfLoads(RiderAnalysis[F]):
    """An analysis that works from the riders on each stretch."""

    works_from = WantedForLoads(("pairs",))

    @property
    def selection(self) -> Selection:
        """A table without hours honours a filter on them, if they can be estimated."""
        if self.settings.hours and hours_estimate.counts_for(all_day := self._of_all_hours):
            return all_day
        return super().selection

    @property
    def _of_all_hours(self) -> Selection:
        return type(self)(self.dataset, self.settings.changed(hours=())).selection

    @property
    def carried(self) -> Routed | OnBoard:
        selection = self.selection
        if selection.source.kind == "visits":
            if self.settings.stations:
                raise CannotAnswer(
                    "Counts on vehicles do not say where those aboard got on. Clear the filter on "
                    "stations."
                )
            return OnBoard(selection)
        asked = self.settings
        cards = asked.of_segment(selection.rows).cards if isinstance(asked, SegmentFilter) else ()
        return Routed(Moves(selection.changed(hours=()), cards), self.settings.hours)

    @property
    def rows(self) -> Rows:
        return self.carried.rows if isinstance(self.carried, Routed) else self.selection.rows

    @drawn(WHOLE)
    def has_hours(self) -> bool:
        return self.carried.has_hours

    @drawn(WHOLE)
    def are_hours_estimated(self) -> bool:
        return isinstance(self.carried, Routed) and bool(self.carried.moves.counts)

    @property
    def is_by_passing(self) -> bool:
        return isinstance(self.carried, OnBoard) or self.carried.moves.has_run_times

    @property
    def whom_it_lacks(self) -> str:
        """The filter that leaves out some of those aboard, if any does."""
        chosen = {"fare types": "rider_types", "stations": "stations", "a segment": "segment"}
        return next(
            (noun for noun, name in chosen.items() if getattr(self.settings, name, None)), ""
        )

    @property
    def notes(self) -> list[Sentence]:
        carried, notes = self.carried, [Sentence(self._timing), *super().notes]
        if isinstance(carried, OnBoard):
            counted = counters.trips_where(self.dataset, counters.within(self.selection))
            text = "Trips that were not counted add nothing to these loads."
            return [*notes, Sentence(text), *counters.notes(counted)]
        if rides := carried.unserved():
            text = f"No listed line serves {words.count(rides, 'ride')}, which are left out."
            notes.append(Sentence(text, Unserved(self.rows)))
        if has_service(self.dataset) and not self.selection.source.lines:
            notes.append(Sentence("A ride that several lines serve is shared by their departures."))
        notes += [*stop_order.notes(self.dataset), *supply.notes(carried.selection)]
        return [*notes, *left_out(carried.boardings, "ride")]

    @property
    def _timing(self) -> str:
        source = self.selection.source
        hours = f"A rider counts in the hour of {'passing' if self.is_by_passing else 'boarding'}."
        if counts := hours_estimate.counts_for(self.carried.selection):
            why = f"the {source.name} have none, and follow the {counts.source.name}"
            hours = f"Hours are an estimate: {why}. {hours}"
        elif not self.has_hours:
            hours = f"The {source.name} have no hours."
            if source.kind == "flows":
                hours += " Station counts by hour, loaded beside them, would give an estimate."
        return f"{self.mean_day.note} {hours}".strip()


class LineLoads(OfLoads[F]):
    @table(
        *aboard(
            "hourly loads",
            (*STRETCH, "hour"),
            ("fullest", STRETCH),
            "direction",
            "position",
            "vehicles",
        )
    )
    def loads(self) -> pd.DataFrame:
        """line, direction (the station that it heads for), position, origin, destination, hour (of
        passing, or of boarding if there are no run times; empty if the source has none), riders (over
        all days), expanded, per_day (expanded, over all whole days), as_shown (expanded, on the day
        that the page names), and the stations' names. Where service is known, also vehicles (on that
        day) and load_factor (1 is every place taken)."""
        loads = with_names(self.carried, by_stretch(self.carried))
        if not self.carried.offered().empty:
            served = load_factors.by_stretch(self.carried)[["vehicles", "load_factor"]]
            loads = loads.join(served.loc[cell_of(loads)].reset_index(drop=True))
            loads = loads.assign(load_factor=np.nan) if self.whom_it_lacks else loads
        return loads.drop(columns="stretch")

    @table(*aboard("stretches", tuple(STRETCH), ("together", PAIRS)))
    def fullest(self) -> pd.DataFrame:
        """line, origin, destination, riders, per_day (expanded), expanded, as_shown, and names.
        Fullest first, as shown."""
        return self._summed(STRETCH)

    @table(*aboard("stretches of all lines", PAIRS, None, "lines"))
    def together(self) -> pd.DataFrame:
        """origin, destination, riders, per_day, expanded, as_shown, names, and lines (how many run there):
        `fullest`, summed over the lines that share a stretch."""
        lines = self.carried.stretches().groupby([*PAIRS]).line.nunique().rename("lines")
        return self._summed([*PAIRS]).join(lines, on=[*PAIRS])

    def _summed(self, keys: list[str]) -> pd.DataFrame:
        columns = ["riders", "per_day", "expanded", "as_shown"]
        amounts = by_stretch(self.carried).groupby(keys, as_index=False)[columns]
        ranked = amounts.sum(min_count=1).sort_values(
            "as_shown", ascending=False, kind="stable", key=lambda amount: amount.round(6)
        )
        return self.named(as_text(ranked).reset_index(drop=True), "origin", "destination")
