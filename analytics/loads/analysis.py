from collections.abc import Sequence

import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Sentence, Total, Whole
from ridelens.analytics.loads.counters import OnBoard, counted_lines
from ridelens.analytics.model import daily
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.chance import is_clear_first
from ridelens.analytics.model.loads import POSITIONS, STRETCH, Routed, Unserved, by_stretch
from ridelens.analytics.model.ridership import PAIRS, Rows, left_out
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.model.sources import RiderSource
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting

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
        noun, keys, "riders", lambda r: r.carried.people_aboard(*keys), totals("riders"), (), labels
    )
    return rule, daily.mean_day_cells(
        rule, lambda r: r.carried.people_aboard(*keys, "is_in_mean"), totals("as_shown")
    )


class LoadSettings(SegmentFilter):
    load_line: str | None = setting(
        None, "Line", "The line whose profile is shown; by default the fullest."
    )


class WantedForLoads(Wanted):
    """Pairs of stations on listed lines, or else what counters on vehicles tell."""

    def lacks(self, source: RiderSource) -> str:
        if source.kind == "visits" and "cards" not in self.details:
            has_loads = not counted_lines(source.dataset).hops.empty
            return "" if has_loads else "have neither loads nor alightings along a trip"
        is_ordered = POSITIONS.is_met(source.dataset)
        return super().lacks(source) or ("" if is_ordered else "lack the order of the stops")

    @property
    def what_to_load(self) -> str:
        return super().what_to_load if "cards" in self.details else WHAT_TO_LOAD


class Loads(RiderAnalysis[LoadSettings]):
    """Riders on each stretch between neighbouring stops, by direction and hour."""

    name = "loads"
    title = "Line loads"
    settings_class = LoadSettings
    is_estimated = True
    works_from = WantedForLoads(("pairs",))

    @property
    def carried(self) -> Routed | OnBoard:
        if self.selection.source.kind == "visits":
            if self.settings.stations:
                raise CannotAnswer(
                    "Counts on vehicles do not say where those aboard got on. Clear the filter on "
                    "stations."
                )
            return OnBoard(self.selection)
        return Routed(self.selection, self.settings.of_segment(self.selection.rows).cards)

    @property
    def finding(self) -> Sentence:
        name, keys = ("together", [*PAIRS]) if self.is_pooled else ("fullest", STRETCH)
        top, is_counted = self._along_line.iloc[0], isinstance(self.carried, OnBoard)
        of_line = f" of {self.called.line_phrase(self.line)}" if self.line else ""
        if not top.as_shown:
            return Sentence(
                f"No stretch{of_line} has riders {self.mean_day.per}. Choose other days."
            )
        if not is_clear_first([top.riders]):
            return Sentence(f"No stretch{of_line} has enough riders to stand out.")
        if self.settings.load_line != self.line and self.fullest.line.nunique() > 1:
            of_line = "" if self.is_pooled else f", on {self.called.line_phrase(self.line)},"
        text = (
            f"The fullest stretch{of_line} runs from {top.origin_name} to {top.destination_name}: "
            f"{words.count(top.as_shown, 'rider')} {self.mean_day.per}"
        )
        if is_counted:
            text += " on the counted trips"
        if self.is_pooled and top.lines > 1:
            text += f" on its {top.lines} lines together"
        own = self.loads[(self.loads[keys] == top[keys]).all(axis=1)].dropna(subset="hour")
        if own.empty:
            return Sentence(f"{text}.", *daily.cite(name, [top.name]))
        hours = own.groupby("hour").as_shown.sum()
        return Sentence(
            f"{text}, {words.figure(hours.max())} of them {'' if is_counted else 'boarding '}in the hour "
            f"from {words.clock(hours.idxmax())}.",
            *daily.cite(name, [top.name]),
            *daily.cite("loads", own.index[own.hour == hours.idxmax()]),
        )

    @property
    def _along_line(self) -> pd.DataFrame:
        """The chosen line's rows of `fullest` or, if lines are pooled, of `together`."""
        if not self.is_pooled:
            return self.fullest[self.fullest.line == self.line]
        every = self.carried.stretches()
        own = pd.MultiIndex.from_frame(every.loc[every.line == self.line, [*PAIRS]])
        return self.together[pd.MultiIndex.from_frame(self.together[[*PAIRS]]).isin(own)]

    @property
    def notes(self) -> list[Sentence]:
        carried, notes = self.carried, [Sentence(self._timing), *super().notes]
        if isinstance(carried, OnBoard):
            return [*notes, Sentence("Trips that were not counted add nothing to these loads.")]
        if rides := carried.unserved():
            text = f"No listed line serves {words.count(rides, 'ride')}, which are left out."
            notes.append(Sentence(text, Unserved(self.rows)))
        if self.is_pooled:
            text = (
                f"The {self.selection.source.name} name no line, so lines that share a stretch are "
                "shown together. The tables by line give each ride to one line that serves it."
            )
            notes.append(Sentence(text))
        return [*notes, *left_out(carried.boardings, "ride")]

    @property
    def _timing(self) -> str:
        hours = f"the {self.selection.source.name} have no hours"
        if self.has_hours:
            moment = "passing" if isinstance(self.carried, OnBoard) else "boarding"
            hours = f"a rider counts in the hour of {moment}"
        return f"{self.mean_day.note} {words.capital(hours)}.".strip()

    @property
    def rows(self) -> Rows:
        return self.carried.rows if isinstance(self.carried, Routed) else self.selection.rows

    @drawn(WHOLE)
    def has_hours(self) -> bool:
        return "hours" in self.selection.source.has

    @drawn(WHOLE)
    def is_pooled(self) -> bool:
        """Whether lines share stretches and the source does not say which was taken. Then only the
        sum over a stretch's lines is known."""
        return not self.selection.source.lines and bool((self.together.lines > 1).any())

    @drawn(WHOLE)
    def line(self) -> str:
        asked = self.settings.load_line
        return (
            asked
            if asked is not None and asked in set(self.fullest.line)
            else self.fullest.line.iloc[0]
        )

    @table(
        *aboard("hourly loads", (*STRETCH, "hour"), ("fullest", STRETCH), "direction", "position")
    )
    def loads(self) -> pd.DataFrame:
        """line, direction (the station that it heads for), position, origin, destination, hour (of
        boarding, or of passing if counted on vehicles; empty if the source has none), riders (over
        all days), expanded, per_day (expanded, over all whole days), as_shown (expanded, on the day
        that the page names), and the stations' names."""
        return by_stretch(self.carried)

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
        amounts = self.loads.groupby(keys, as_index=False)[columns]
        ranked = amounts.sum(min_count=1).sort_values(
            "as_shown", ascending=False, kind="stable", key=lambda amount: amount.round(6)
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
