"""A figure with its title, declared once for pages and for whatever is sent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import plotly.graph_objects as go

from ridelens.analytics import expansion
from ridelens.analytics.analysis import RIDES
from ridelens.data.errors import CannotAnswer
from ridelens.figures.maps import Map

Picture: TypeAlias = go.Figure | Map
Text = str | Callable[[Any], str]


@dataclass(frozen=True)
class Exhibit:
    """Lives in figures/<analysis name>.py. It is drawn from an analysis's result and nothing
    else, so that the settings alone bring the same picture back."""

    make: Callable[[Any], Picture]
    title: Text
    aside: Text
    """Small print beside the title."""
    main: bool
    """Whether it is among the main findings of its analysis."""
    expands: bool
    """Whether it shows rides weighted to the official totals, where those are loaded."""
    when: Callable[[Any], bool] | None
    """Whether the result has anything for it to show."""
    private: bool
    """Whether it shows single people, and so is never sent."""

    def draw(self, result: Any) -> Picture:
        """Copy the picture before changing it."""
        if self.private and result.unsent:
            raise CannotAnswer("It shows single people, so it is not sent.")
        if self.when and not self.when(result):
            raise CannotAnswer("With these settings, this figure has nothing to show.")
        if self.name not in result.pictures:
            result.pictures[self.name] = self.make(result)
        return result.pictures[self.name]

    @property
    def name(self) -> str:
        return f"{self.make.__module__.rpartition('.')[2]}.{self.make.__name__}"

    def caption(self, result: Any) -> tuple[str, str]:
        title, aside = (t if isinstance(t, str) else t(result) for t in (self.title, self.aside))
        if expansion.applies(result.dataset) and RIDES in result.needs:
            basis = "expanded to official totals" if self.expands else "as recorded"
            aside = f"{aside}; {basis}" if aside else basis
        return title, aside


def exhibit(
    title: Text,
    aside: Text = "",
    *,
    main: bool = False,
    expands: bool = False,
    private: bool = False,
    when: Callable[[Any], bool] | None = None,
) -> Callable[[Any], Exhibit]:
    return lambda make: Exhibit(make, title, aside, main, expands, when, private)
