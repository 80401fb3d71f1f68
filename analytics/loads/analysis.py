import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Sentence, Total, Whole
from ridelens.analytics.loads.counters import OnBoard, counted_lines
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.loads import POSITIONS, STRETCH, Routed, Unserved, by_stretch
from ridelens.analytics.model.ridership import PAIRS, Rows, left_out
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.model.sources import RiderSource
from ridelens.data import words
from ridelens.data.settings import setting

WHAT_TO_LOAD = (
    "Load rides or an origin-destination table together with the order of the stops (a GTFS feed, "
    "or a station list with a line and a position for each stop), or counts on vehicles."
)


class LoadSettings(SegmentFilter):
    load_line: str | None = setting(
        None, "Line", "The line whose profile is shown; by default the fullest."
    )


class WantedForLoads(Wanted):
    """Pairs of stations on listed lines, or else what counters on vehicles tell."""

    def _lacks(self, source: RiderSource) -> str:
        if source.kind == "visits" and "cards" not in self.details:
            has_loads = not counted_lines(source.dataset).hops.empty
            return "" if has_loads else "have neither loads nor alightings along a trip"
        is_ordered = POSITIONS.is_met(source.dataset)
        return super()._lacks(source) or ("" if is_ordered else "lack the order of the stops")

    def _none_has_it(self, every: tuple[RiderSource, ...]) -> str:
        if "cards" in self.details or not every:
            return super()._none_has_it(every)
        reasons = [f"The {own.name} {self._lacks(own)}." for own in every if not own.parts]
        return " ".join([*reasons, WHAT_TO_LOAD])


class Loads(RiderAnalysis[LoadSettings]):
    """Riders on each stretch between neighbouring stops, by direction and hour."""

    name = "loads"
    title = "Line loads"
    settings_class = LoadSettings
    works_from = WantedForLoads(("pairs",))

    @property
    def carried(self) -> Routed | OnBoard:
        if self.selection.source.kind == "visits":
            return OnBoard(self.selection)
        return Routed(self.selection, self.settings.of_segment(self.selection.rows).cards)

    @property
    def finding(self) -> Sentence:
        top = self._top
        is_counted = isinstance(self.carried, OnBoard)
        text = (
            f"The fullest stretch{f' of line {top.line}' if top.line else ''} runs from "
            f"{top.origin_name} to {top.destination_name}: {self._riders(top[self.amount])}"
            f"{' on the counted trips' if is_counted else ''}"
        )
        own = self.loads[(self.loads[STRETCH] == top[STRETCH]).all(axis=1)].dropna(subset="hour")
        if own.empty:
            return Sentence(f"{text}.", Cited("fullest", [top.name]))
        peak = own.loc[own[self.amount].idxmax()]
        return Sentence(
            f"{text}, {peak[self.amount]:,.0f} of them {'' if is_counted else 'boarding '}in the "
            f"hour from {words.clock(peak.hour)}.",
            Cited("fullest", [top.name]),
            Cited("loads", [peak.name]),
        )

    @property
    def _top(self) -> pd.Series:
        return self.fullest[self.fullest.line == self.line].iloc[0]

    def _riders(self, amount: float) -> str:
        return f"{words.count(round(amount), 'rider')} {self.per}"

    @property
    def notes(self) -> list[Sentence]:
        carried, notes = self.carried, [Sentence(self._basis), *super().notes]
        if isinstance(carried, OnBoard):
            text = "These are the loads of the counted trips. Trips that were not counted add none."
            return [*notes, Sentence(text)]
        if rides := carried.unserved():
            text = f"No listed line serves {words.count(rides, 'ride')}, which are left out."
            notes.append(Sentence(text, Unserved(self.rows)))
        return [*notes, *self._on_shared_track, *left_out(carried.boardings, "ride")]

    @property
    def _basis(self) -> str:
        hour = "of passing" if isinstance(self.carried, OnBoard) else "of boarding"
        hours = f"a rider counts in the hour {hour}" if self.has_hours else "there are no hours"
        return f"{self.span[0].upper()}{self.span[1:]}; {hours}."

    @property
    def _on_shared_track(self) -> list[Sentence]:
        """Without lines in the source, only the sum over the lines of a stretch is known."""
        top, every = self._top, self.carried.stretches()
        lines = every.line[(every[list(PAIRS)] == top[list(PAIRS)]).all(axis=1)].nunique()
        if self.selection.source.lines or lines < 2:
            return []
        shared = self.fullest[(self.fullest[list(PAIRS)] == top[list(PAIRS)]).all(axis=1)]
        text = (
            f"Together, the {lines} lines from {top.origin_name} to {top.destination_name} carry "
            f"{self._riders(shared[self.amount].sum())}. The {self.selection.source.name} name no "
            "line, so where several would do, one of them is given all the riders."
        )
        return [Sentence(text, Cited("fullest", shared.index))]

    @property
    def rows(self) -> Rows:
        return self.carried.rows if isinstance(self.carried, Routed) else self.selection.rows

    @drawn(WHOLE)
    def has_hours(self) -> bool:
        return "hours" in self.selection.source.has

    @drawn(WHOLE)
    def amount(self) -> str:
        """The column to show: a mean day's riders or, where there is no such day, all of them."""
        return "per_day" if self.selection.days else "expanded"

    @drawn(WHOLE)
    def per(self) -> str:
        """What `amount` is for: 'a working day'."""
        return f"a {self.selection.day}" if self.selection.days else "in all"

    @drawn(WHOLE)
    def span(self) -> str:
        """What `amount` comes from: 'means over 28 days'."""
        if not (days := self.selection.days):
            return "totals, since no whole day is known"
        if self.selection.source.grain == "typical":
            return f"one average {self.selection.day}"
        return f"means over {words.count(days, 'day')}"

    @drawn(WHOLE)
    def line(self) -> str:
        lines, asked = self.fullest.line, self.settings.load_line
        return asked if asked is not None and (lines == asked).any() else lines.iloc[0]

    @table(
        Cells(
            "hourly loads",
            (*STRETCH, "hour"),
            "riders",
            lambda r: r.carried.people_aboard("hour"),
            totals=(Total(tuple(STRETCH), "fullest"),),
            labels=("direction", "position"),
        )
    )
    def loads(self) -> pd.DataFrame:
        """line, direction (the station that it heads for), position, origin, destination, hour (of
        boarding, or of passing if counted on vehicles; empty if the source has none), riders (over
        all days), expanded, per_day (expanded, over whole days), and the stations' names."""
        return by_stretch(self.carried)

    @table(
        Cells("stretches", tuple(STRETCH), "riders", lambda r: r.carried.people_aboard(), totals=())
    )
    def fullest(self) -> pd.DataFrame:
        """line, origin, destination, riders, per_day (expanded), expanded, and names. Fullest
        first."""
        amounts = self.loads.groupby(STRETCH, as_index=False)[["riders", "per_day", "expanded"]]
        ranked = amounts.sum(min_count=1).sort_values(
            self.amount, ascending=False, kind="stable", key=lambda amount: amount.round(6)
        )
        return self.named(ranked.reset_index(drop=True), "origin", "destination")

    @drawn(Whole(lambda r: Cited("fullest", r.fullest.index[r.fullest.line == r.line][:1])))
    def directions(self) -> list[pd.DataFrame]:
        """The chosen line's two busiest runs, each as its stretches in order."""
        loads, every = self.carried.by_run(), self.carried.stretches()
        own = loads[loads.line == self.line]
        runs = sorted(own.groupby("run").riders.sum().nlargest(2).index)
        return [
            self.named(every[every.run == run], "direction", "origin", "destination")
            for run in runs
        ]
