"""A pinned figure, brought back to life with its finding and its small print."""

import importlib
from dataclasses import dataclass, field
from typing import Any

import plotly.graph_objects as go

from ridelens.analytics import catalog
from ridelens.analytics.analysis import Analysis
from ridelens.analytics.filters import Filters
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, InputError, RidelensError
from ridelens.data.progress import report
from ridelens.data.settings import as_text
from ridelens.data.store import boards
from ridelens.data.store.boards import Pin
from ridelens.data.store.dataset import Dataset
from ridelens.figures.exhibit import Exhibit
from ridelens.figures.maps import Map
from ridelens.figures.still import still

WIDTH, HEIGHT = 1000, 440
INK = "#1b2733"


@dataclass(frozen=True)
class Slide:
    topic: str
    finding: str
    title: str
    note: str
    figure: go.Figure
    small_print: list[str]


@dataclass
class Deck:
    dataset: Dataset
    title: str
    slides: list[Slide] = field(default_factory=list)
    results: list[Analysis] = field(default_factory=list)
    """One for each analysis and set of settings, as sent."""
    missing: list[str] = field(default_factory=list)

    @property
    def source(self) -> str:
        return f"Data: {self.dataset.name}, {self.dataset.summary}."

    @property
    def about(self) -> list[str]:
        """Its data, period and rules."""
        files = words.listing((source.name for source in self.dataset.manifest.sources), 8)
        rules = self.dataset.rules.changed(merges=())
        return [
            f"{self.source} Files: {files}.",
            f"Rules: {_in_words(rules, set()) or 'the defaults'}.",
            "Flows and cells of fewer than 5 cards (5 rides, without card ids) are withheld.",
        ]


def exhibits(analysis: str) -> dict[str, Exhibit]:
    try:
        module = importlib.import_module(f"ridelens.figures.{analysis}")
    except ModuleNotFoundError:
        return {}
    return {member.name: member for member in vars(module).values() if isinstance(member, Exhibit)}


def revive(dataset: Dataset, pin: Pin) -> tuple[Exhibit, Analysis]:
    analysis = catalog.find(pin.exhibit.partition(".")[0])
    if (exhibit := exhibits(analysis.name).get(pin.exhibit)) is None:
        raise InputError(f"There is no figure {pin.exhibit}.")
    return exhibit, analysis.of(dataset, analysis.settings_class().with_text(pin.settings))


def slide(exhibit: Exhibit, result: Analysis, note: str = "") -> Slide:
    sent = result.for_sending()
    picture = exhibit.draw(sent)
    if isinstance(picture, Map):
        if not picture.focus:
            raise CannotAnswer("These stations have no coordinates.")
        picture = still(picture, WIDTH, HEIGHT + 70)
    withheld = list(sent.withheld.values())
    figure = go.Figure(picture).update_layout(
        width=WIDTH, height=max(picture.layout.height or 0, HEIGHT), font_color=INK, paper_bgcolor="white",
        font_family="Helvetica, Arial, sans-serif",
    )  # fmt: skip
    title = " · ".join(filter(None, exhibit.caption(sent)))
    return Slide(
        result.title,
        sent.finding,
        title,
        note,
        figure,
        [*withheld, *sent.notes, settings_in_words(result)],
    )


def settings_in_words(result: Analysis) -> str:
    settings = result.settings
    filters = (
        settings.in_words(result.dataset.rules.day_start) if isinstance(settings, Filters) else []
    )
    changed = _in_words(settings, set(Filters.model_fields))
    rest = f"{changed}; the rest at" if changed else "all at"
    return f"Filters: {', '.join(filters) or 'none'}. Settings: {rest} their defaults."


def _in_words(settings: Any, apart_from: set[str]) -> str:
    specs = settings.specs()
    return "; ".join(
        f"{specs[name].label}: {as_text(getattr(settings, name))} {specs[name].unit}".strip()
        for name in settings.to_text()
        if name not in apart_from
    )


def main_pins(links: dict[str, str], allowed_by: Dataset | None = None) -> list[Pin]:
    """The main figures of every analysis, with those of these settings that it has."""
    pins = []
    for analysis in catalog.in_order():
        if allowed_by and not all(need.is_met(allowed_by) for need in analysis.needs):
            continue
        specs = analysis.settings_class.specs()
        settings = {name: links[spec.link] for name, spec in specs.items() if spec.link in links}
        pins += [
            Pin(exhibit=name, settings=settings)
            for name, e in exhibits(analysis.name).items()
            if e.main
        ]
    return pins


def make_deck(
    dataset: Dataset, board: str | None = None, links: dict[str, str] | None = None
) -> Deck:
    """Of a board, or of the main findings that the data allows."""
    stored = boards.boards(dataset)
    if board is not None and board not in stored:
        raise InputError(
            f"{dataset.name} has no board {board}. It has: {', '.join(stored) or 'none'}."
        )
    pins = main_pins(links or {}) if board is None else stored[board]
    deck = Deck(dataset, board or f"{dataset.name}: main findings")
    for number, pin in enumerate(pins):
        topic = catalog.title(pin.exhibit.partition(".")[0])
        report(number / len(pins), f"Drawing {topic}")
        try:
            exhibit, result = revive(dataset, pin)
            deck.slides.append(slide(exhibit, result, pin.note))
        except RidelensError as error:
            if board is None and not isinstance(error, CannotAnswer):
                raise
            if f"{topic}: {error}" not in deck.missing:
                deck.missing.append(f"{topic}: {error}")
            continue
        if not any(
            type(other) is type(result) and other.settings == result.settings
            for other in deck.results
        ):
            deck.results.append(result.for_sending())
    if not deck.slides:
        raise CannotAnswer(f"There is nothing to send. {' '.join(deck.missing[:1])}")
    return deck
