import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Sentence, Total, Whole
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.loads import (
    POSITIONS,
    STRETCH,
    Unserved,
    by_run,
    by_stretch,
    count,
    people_aboard,
    stretches,
)
from ridelens.analytics.model.needs import DESTINATIONS, RIDES
from ridelens.analytics.model.ridership import Rows, days_with_rides, left_out
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.data import words
from ridelens.data.settings import setting


class LoadSettings(SegmentFilter):
    load_line: str | None = setting(
        None, "Line", "The line whose profile is shown; by default the fullest."
    )


class Loads(RiderAnalysis[LoadSettings]):
    """Riders on each stretch between neighbouring stops, by direction and hour."""

    name = "loads"
    title = "Line loads"
    settings_class = LoadSettings
    needs = (RIDES, DESTINATIONS, POSITIONS)

    @property
    def finding(self) -> Sentence:
        top = self.fullest[self.fullest.line == self.line].iloc[0]
        own = self.loads[(self.loads[STRETCH] == top[STRETCH]).all(axis=1)]
        peak = own.loc[own.expanded.idxmax()]
        of_line = f" of line {top.line}" if top.line else ""
        return Sentence(
            f"The fullest stretch{of_line} runs from {top.origin_name} to {top.destination_name}: "
            f"{words.count(round(top.per_day), 'rider')} a day, {peak.expanded / self.days:,.0f} of them "
            f"boarding in the hour from {words.clock(peak.hour)}.",
            Cited("fullest", [top.name]),
            Cited("loads", [peak.name]),
        )

    @property
    def notes(self) -> list[Sentence]:
        days = words.count(self.days, "day")
        notes = [Sentence(f"Means over {days}; a rider counts in the hour of boarding.")]
        unserved = count(self._all_day)[1]
        if rides := unserved[self.settings.keeps_hours(unserved.index)].sum():
            text = f"No listed line serves {words.count(rides, 'ride')}, which are left out."
            notes.append(Sentence(text, Unserved(self.rows)))
        return notes + left_out(self._all_day.only(self.settings.where(self.dataset)), "ride")

    @property
    def rows(self) -> Rows:
        return self._all_day.only(f"origin <> destination AND {self.settings.where(self.dataset)}")

    @property
    def _all_day(self) -> Rows:
        """The rides within every filter but the hours, which are applied in memory."""
        return self.settings.of_segment(
            Rows(self.dataset, self.settings.filters.changed(hours=()).where(self.dataset))
        )

    @drawn(WHOLE)
    def days(self) -> int:
        """Those with any ride, of whatever fare type or line."""
        calendar = self.settings.filters.changed(hours=(), rider_types=(), lines=())
        return len(days_with_rides(self.dataset, calendar.where(self.dataset)))

    @drawn(WHOLE)
    def line(self) -> str:
        lines, asked = self.fullest.line, self.settings.load_line
        return asked if asked is not None and (lines == asked).any() else lines.iloc[0]

    @table(
        Cells(
            "hourly loads",
            (*STRETCH, "hour"),
            "riders",
            lambda r: people_aboard(r.rows, "hour"),
            totals=(Total(tuple(STRETCH), "fullest"),),
            labels=("direction", "position"),
        )
    )
    def loads(self) -> pd.DataFrame:
        """line, direction (the station that it heads for), position, origin, destination, hour (of
        boarding), riders (over all days), expanded, and the stations' names."""
        return by_stretch(self._all_day, self.settings)

    @table(Cells("stretches", tuple(STRETCH), "riders", lambda r: people_aboard(r.rows), totals=()))
    def fullest(self) -> pd.DataFrame:
        """line, origin, destination, riders, per_day (expanded), and names. Fullest first."""
        sums = self.loads.groupby(STRETCH, as_index=False)[["riders", "expanded"]].sum()
        sums = sums.assign(per_day=sums.pop("expanded") / self.days)
        ranked = sums.sort_values("per_day", ascending=False, kind="stable").reset_index(drop=True)
        return self.named(ranked, "origin", "destination")

    @drawn(Whole(lambda r: Cited("fullest", r.fullest.index[r.fullest.line == r.line][:1])))
    def directions(self) -> list[pd.DataFrame]:
        """The chosen line's two busiest runs, each as its stretches in order."""
        loads = by_run(self._all_day, self.settings)
        own = loads[loads.line == self.line]
        every = stretches(self.dataset)
        runs = sorted(own.groupby("run").riders.sum().nlargest(2).index)
        return [
            self.named(every[every.run == run], "direction", "origin", "destination")
            for run in runs
        ]
