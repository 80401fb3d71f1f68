"""One figure as it is sent, with its headline and its small print."""

from dataclasses import dataclass

import plotly.graph_objects as go

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.redaction import Redacted, Withheld
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.network import stations
from ridelens.data.errors import CannotAnswer
from ridelens.figures.charts import WITHHELD
from ridelens.figures.exhibit import Exhibit
from ridelens.figures.maps import Map
from ridelens.figures.still import MARGIN_PX, still
from ridelens.figures.view import View
from ridelens.report.sentences import sent_words

WIDTH, HEIGHT, MAP_HEIGHT = 1000, 440, 460
INK = "#1b2733"


@dataclass(frozen=True)
class Slide:
    topic: str
    scope: list[str]
    """The filters that it is narrowed by."""
    finding: str | None
    """None if that is withheld, or stands over an earlier figure."""
    title: str
    figure: go.Figure | None
    """None if it is withheld."""
    withheld: list[str]
    """What is withheld of the figure and of its sentences, and why."""
    small_print: list[str]
    note: str = ""

    @property
    def headline(self) -> str:
        return self.finding or self.title


@cached
def slide(exhibit: Exhibit, result: Analysis) -> Slide:
    words, redacted = sent_words(result), Redacted(result)
    title = exhibit.title if isinstance(exhibit.title, str) else "A figure"
    figure, withheld, of_map = None, [], []
    try:
        redacted.check()
        title = " · ".join(filter(None, exhibit.caption(redacted)))
        picture = exhibit.draw(redacted)
        is_own = not redacted.withheld or _content(picture) == _content(exhibit.draw(result))
        figure = _on_paper(picture)
        if isinstance(picture, Map) and isinstance(result, RiderAnalysis):
            of_map = _left_off(picture, result, redacted)
        if not is_own:
            text = f"Withheld: {'; '.join(redacted.withheld.values())}."
            has_crosses = any(trace.name == WITHHELD for trace in figure.data)
            withheld = [f"{text} Crosses mark their places." if has_crosses else text]
    except Withheld as reason:
        withheld = [] if words.is_all_withheld else [f"The figure is withheld: {reason}."]
    withheld = list(dict.fromkeys([*withheld, *words.withheld]))
    small_print = [*of_map, *words.notes, words.settings]
    return Slide(result.title, words.scope, words.finding, title, figure, withheld, small_print)


def _left_off(plan: Map, result: RiderAnalysis, redacted: Redacted) -> list[str]:
    assert plan.focus
    size = WIDTH, MAP_HEIGHT - MARGIN_PX
    beyond = View.fitting(plan.focus, *size).leaves_out(stations(result.dataset), *size)
    unplaced = "Riders at stations with no coordinates are not on the map; their share is withheld."
    if redacted.may_name(result.unplaced):
        unplaced = result.unplaced
    return list(filter(None, [unplaced, beyond]))


def _content(picture: go.Figure | Map) -> object:
    """Unlike whole figures, these parts compare 3 and 3.0 as equal."""
    return picture if isinstance(picture, Map) else (picture.data, picture.layout)


def _on_paper(picture: go.Figure | Map) -> go.Figure:
    if isinstance(picture, Map):
        if not picture.focus:
            raise CannotAnswer("These stations have no coordinates.")
        picture = still(picture, WIDTH, MAP_HEIGHT)
    return picture.update_layout(
        width=WIDTH, height=max(picture.layout.height or 0, HEIGHT), font_color=INK, paper_bgcolor="white",
        font_family="Helvetica, Arial, sans-serif",
    )  # fmt: skip
