import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn
from ridelens.analytics.engine.sending import WHOLE, Cited, Sentence, Whole
from ridelens.analytics.model import daily, stop_order
from ridelens.analytics.model.analysis import ONE_DAY
from ridelens.analytics.model.chance import is_clear_first
from ridelens.analytics.model.loads.carried import by_stretch
from ridelens.analytics.model.loads.on_board import OnBoard
from ridelens.analytics.model.loads.tables import LineLoads
from ridelens.analytics.model.ridership import PAIRS
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.analytics.model.service.supply import STRETCH
from ridelens.analytics.model.service.timetable import has_service
from ridelens.data import words
from ridelens.data.settings import setting


class LoadSettings(SegmentFilter):
    load_line: str | None = setting(
        None, "Line", "The line whose profile is shown; by default the fullest."
    )


class Loads(LineLoads[LoadSettings]):
    """Riders on each stretch between neighbouring stops, by direction and hour."""

    name = "loads"
    title = "Line loads"
    settings_class = LoadSettings
    is_estimated = True
    shortcut = ONE_DAY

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
        if self.line in set(stop_order.inferred(self.dataset).line):
            text += " by an inferred order of stops"
        if is_counted:
            text += " on the counted trips"
        if self.is_pooled and top.lines > 1:
            text += f" on its {top.lines} lines together"
        loads = by_stretch(self.carried)
        own = loads[np.all([loads[key] == top[key] for key in keys], axis=0)].dropna(subset="hour")
        if own.empty:
            return Sentence(f"{text}.", *daily.cite(name, [top.name]))
        hours = own.groupby("hour").as_shown.sum()
        when = f"{'' if self.is_by_passing else 'boarding '}in the hour from {words.clock(hours.idxmax())}"
        about = "an estimated " if self.are_hours_estimated else ""
        return Sentence(
            f"{text}, {about}{words.figure(hours.max())} of them {when}.",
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
        if not self.is_pooled:
            return super().notes
        text = (
            f"The {self.selection.source.name} name no line, so lines that share a stretch are "
            "shown together."
        )
        if not has_service(self.dataset):
            text += " The tables by line give each ride to one line that serves it."
        return [*super().notes, Sentence(text)]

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
