"""A figure with its title, declared once for pages and for whatever is sent."""

import importlib
import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import plotly.graph_objects as go

from ridelens.analytics.engine.sizes import Part, parts, size_of
from ridelens.analytics.model import expansion
from ridelens.data.errors import CannotAnswer
from ridelens.figures import events
from ridelens.figures.maps import Map

Picture: TypeAlias = go.Figure | Map
Text = str | Callable[[Any], str]


@dataclass(frozen=True)
class Exhibit:
    """Lives in figures/<analysis name>.py. It is drawn from an analysis's result and nothing
    else, so that the settings alone bring the same picture back.

    It reads only what the analysis declares, and draws the values as they come. A value that is
    withheld comes as NaN: `charts` marks those, and a sum over one must stay NaN.
    """

    name: str
    """The analysis and the figure, as in `overview.week`. Pins store it, so it never changes."""
    make: Callable[[Any], Picture] = field(compare=False)
    title: Text = field(compare=False)
    aside: Text = field(compare=False)
    """Small print beside the title."""
    main: bool
    """Whether it is among the main findings of its analysis."""
    expands: bool
    """Whether it shows rides weighted to the official totals, where those are loaded."""
    when: Callable[[Any], bool] | None = field(compare=False)
    """Whether the result has anything for it to show."""
    for_source: Callable[[Any], bool] | None = field(compare=False)
    """Whether the source of riders has what it shows. Unlike `when`, this computes no result."""
    has_slider: bool
    """Whether its slide offers the analysis's main slider."""

    def suits_source(self, result: Any) -> bool:
        return not self.for_source or self.for_source(result)

    def applies_to(self, result: Any) -> bool:
        return self.suits_source(result) and (not self.when or self.when(result))

    def draw(self, result: Any) -> Picture:
        self._check(result)
        picture = self.make(result)
        if isinstance(picture, go.Figure):
            events.mark(picture, getattr(result, "events", ()))
        return picture

    def caption(self, result: Any) -> tuple[str, str]:
        self._check(result)
        title, aside = (t if isinstance(t, str) else t(result) for t in (self.title, self.aside))
        if getattr(result, "is_of_rides", False) and expansion.applies(result.dataset):
            basis = "expanded to official totals" if self.expands else "as recorded"
            aside = f"{aside}; {basis}" if aside else basis
        return title, aside

    def _check(self, result: Any) -> None:
        if not self.applies_to(result):
            raise CannotAnswer("With these settings, this figure has nothing to show.")


@parts.register(go.Figure)
def _(figure: go.Figure) -> Iterator[Part]:
    yield None, size_of(figure.to_dict())


def exhibit(
    name: str,
    title: Text,
    aside: Text = "",
    *,
    main: bool = False,
    expands: bool = False,
    when: Callable[[Any], bool] | None = None,
    for_source: Callable[[Any], bool] | None = None,
    has_slider: bool = True,
) -> Callable[[Any], Exhibit]:
    return lambda make: Exhibit(
        name, make, title, aside, main, expands, when, for_source, has_slider
    )


def exhibits(analysis: str) -> dict[str, Exhibit]:
    """The figures of an analysis, by name. It has none if it has no module here."""
    module = f"{__package__}.{analysis}"
    if importlib.util.find_spec(module) is None:
        return {}
    members = vars(importlib.import_module(module)).values()
    return {member.name: member for member in members if isinstance(member, Exhibit)}
