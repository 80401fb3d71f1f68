"""A board or the main findings, gathered for sending."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ridelens.analytics import catalog
from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.trends.wording import month_name
from ridelens.data.errors import CannotAnswer, InputError, RidelensError
from ridelens.data.progress import report
from ridelens.data.store import boards
from ridelens.data.store.boards import Pin
from ridelens.data.store.dataset import Dataset
from ridelens.figures.exhibit import Exhibit
from ridelens.report import pins, sentences, slides, tables
from ridelens.report.slides import Slide


@dataclass
class Deck:
    dataset: Dataset
    title: str
    slides: list[Slide] = field(default_factory=list)
    results: list[Analysis] = field(default_factory=list)
    """One for each analysis and set of settings."""
    sheets: tables.Sheets = field(default_factory=tables.Sheets)
    withheld: list[str] = field(default_factory=list)
    """All that the slides and the sheets withhold, a line for each."""
    missing: list[str] = field(default_factory=list)
    """Why the data cannot give some of the figures."""

    @property
    def cover_notes(self) -> list[str]:
        return [*sentences.about(self.dataset), *(f"Not included. {why}" for why in self.missing)]


def make_deck(
    dataset: Dataset,
    board: str | None = None,
    links: dict[str, str] | None = None,
    *,
    with_slides: bool = True,
    with_sheets: bool = True,
    is_monthly: bool = False,
) -> Deck:
    """Of a board, or with the settings in `links`: of the month, or of the main findings."""
    stored = boards.boards(dataset)
    if board is not None and board not in stored:
        raise InputError(
            f"{dataset.name} has no board {board}. It has: {', '.join(stored) or 'none'}."
        )
    pinned = pins.main_pins(links or {}) if board is None else stored[board]
    deck, notes = Deck(dataset, board or f"{dataset.name}: main findings"), []
    if is_monthly:
        pinned = pins.monthly_pins(dataset, links or {})
        deck.title = f"{dataset.name}: ridership in {month_name(pinned[0].settings['month'])}"
    for number, pin in enumerate(pinned):
        topic = catalog.title(pin.analysis)
        report(number / len(pinned), f"Checking {topic}")
        try:
            exhibit, result = pins.revive(dataset, pin)
            sentences.sent_words(result)
            if result not in deck.results:
                deck.results.append(result)
            if pin.note:
                notes.append((f"Note on figure {number + 1}", pin.note))
            if with_slides and (board is not None or exhibit.applies_to(result)):
                _add_slide(deck, exhibit, result, pin, pinned[:number])
        except RidelensError as error:
            if board is None and not isinstance(error, CannotAnswer):
                raise
            _add_once(deck.missing, f"{topic}: {error}")
    if not deck.results:
        raise CannotAnswer(f"There is nothing to send. {' '.join(deck.missing[:1])}")
    if with_sheets:
        about = [*(("", line) for line in deck.cover_notes), *notes]
        deck.sheets = tables.gather(deck.results[: 1 if is_monthly else None], about)
        _add_once(deck.withheld, *deck.sheets.withheld)
    return deck


def _add_slide(
    deck: Deck, exhibit: Exhibit, result: Analysis, pin: Pin, earlier: Sequence[Pin]
) -> None:
    """A figure that is withheld keeps its slide if that has a finding or a note to show."""
    slide = replace(slides.slide(exhibit, result), note=pin.note)
    if slide.finding and pins.repeats_finding(deck.dataset, result, earlier):
        slide = replace(slide, finding=None)
    of_words = sentences.sent_words(result).withheld
    for line in slide.withheld:
        where = slide.topic if line in of_words else f"{slide.topic}, “{slide.title}”"
        _add_once(deck.withheld, f"{where}. {line}")
    is_first = all(other.topic != slide.topic for other in deck.slides)
    if slide.figure is not None or slide.finding or slide.note or is_first:
        deck.slides.append(slide)


def _add_once(lines: list[str], *new: str) -> None:
    lines += [line for line in dict.fromkeys(new) if line not in lines]
