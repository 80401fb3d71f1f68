"""PowerPoint slides: the words as text that can be edited, the figure as a picture.

Each piece of text is measured, and takes the room that it needs. The picture gets the rest.
"""

import io
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Inches, Pt

from ridelens.report import images
from ridelens.report.deck import Deck
from ridelens.report.slides import INK, Slide

WIDTH, HEIGHT, MARGIN, GAP = 13.333, 7.5, 0.55, 0.07
TOP, BOTTOM, FULL = 0.3, HEIGHT - 0.25, WIDTH - 2 * MARGIN
NOTE_COLUMN = 3.6
"""A note of more than two lines stands beside the picture, this wide. All lengths are inches."""
TITLE_ONLY = 5
BLUE, GREY, AMBER = "#0b6bb0", "#4d5965", "#8a4b00"


@dataclass(frozen=True)
class Style:
    points: int
    colour: str = INK
    bold: bool = False

    @property
    def line(self) -> float:
        return 1.2 * self.points / 72

    def lines(self, text: str, width: float) -> list[str]:
        """The text, cut where its lines will break at the latest. Joined, they are the text."""
        room = width * 72 / (self.points * (0.56 if self.bold else 0.5))
        found = []
        for paragraph in _plain(text).split("\n"):
            ems = sum(
                2 if unicodedata.east_asian_width(c) in "WF" else 1.3 if c.isupper() else 1
                for c in paragraph
            )
            letters = max(int(room * len(paragraph) / max(ems, 1)), 1)
            *broken, last = textwrap.wrap(paragraph, letters, drop_whitespace=False) or [""]
            found += [*broken, f"{last}\n"]
        return found

    def height(self, text: str, width: float = FULL) -> float:
        return len(self.lines(text, width)) * self.line + GAP if text else 0


TOPIC, COVER, HEADLINE = Style(13, BLUE), Style(36, bold=True), Style(23, bold=True)
TITLE, BODY, NOTE = Style(15, bold=True), Style(15), Style(14)
WITHHELD, SMALL = Style(11, AMBER), Style(10, GREY)


def to_pptx(deck: Deck) -> bytes:
    show = Presentation()
    show.slide_width, show.slide_height = Inches(WIDTH), Inches(HEIGHT)
    show.core_properties.title, show.core_properties.author = _plain(deck.title), "ridelens"
    mark = ["Made-up data"] if deck.dataset.manifest.made_up else []
    _add_text(show, ["ridelens", *mark], deck.title, "\n\n".join(deck.cover_notes), COVER)
    pictures = iter(images.draw([(s.figure, "png") for s in deck.slides if s.figure is not None]))
    for slide in deck.slides:
        _add_figure(show, [slide.topic, *slide.scope, *mark], slide, pictures)
    if deck.withheld:
        listed = "\n".join(f"• {line}" for line in deck.withheld)
        _add_text(show, ["ridelens", *mark], "What is withheld", listed)
    show.save(content := io.BytesIO())
    return content.getvalue()


def _add_page(show: Any, topic: list[str], headline: str, style: Style) -> tuple[Any, float]:
    """A slide, and where the room under its headline begins."""
    page = show.slides.add_slide(show.slide_layouts[TITLE_ONLY])
    top = _write(page, " · ".join(topic), TOPIC, TOP)
    return page, _write(page, headline, style, top, shape=page.shapes.title)


def _add_text(
    show: Any, topic: list[str], headline: str, text: str, style: Style = HEADLINE
) -> None:
    """As many slides as the text fills."""
    while text:
        page, top = _add_page(show, topic, headline, style)
        fitting, text = _split(text, BODY, FULL, BOTTOM - top - 0.2)
        _write(page, fitting, BODY, top + 0.2)


def _add_figure(show: Any, topic: list[str], slide: Slide, pictures: Iterator[bytes]) -> None:
    page, top = _add_page(show, topic, slide.headline, HEADLINE)
    if slide.finding:
        top = _write(page, slide.title, TITLE, top)
    withheld, small_print = " ".join(slide.withheld), " ".join(slide.small_print)
    bottom = BOTTOM - SMALL.height(small_print)
    _write(page, small_print, SMALL, bottom)
    if slide.figure is None:
        top = _write(page, withheld, Style(15, AMBER), top + 0.2)
    else:
        bottom -= WITHHELD.height(withheld)
        _write(page, withheld, WITHHELD, bottom)

    width, rest = FULL, ""
    if len(NOTE.lines(slide.note, FULL)) <= 2:
        top = _write(page, slide.note, NOTE, top)
    else:
        width -= NOTE_COLUMN + 0.2
        fitting, rest = _split(slide.note, NOTE, NOTE_COLUMN, bottom - top)
        _write(page, fitting, NOTE, top, left=WIDTH - MARGIN - NOTE_COLUMN)
    if slide.figure is not None:
        size = slide.figure.layout
        scale = min(width / size.width, max(bottom - top - GAP, 1) / size.height)
        left = MARGIN + (width - scale * size.width) / 2
        picture = io.BytesIO(next(pictures))
        page.shapes.add_picture(picture, Inches(left), Inches(top), Inches(scale * size.width))
    _add_text(show, topic, f"{slide.title}: the note, continued", rest)


def _split(text: str, style: Style, width: float, height: float) -> tuple[str, str]:
    """As much of the text as fits, and the rest."""
    lines, room = style.lines(text, width), max(int((height - GAP) / style.line), 1)
    return "".join(lines[:room]).rstrip(), "".join(lines[room:]).strip()


def _write(
    page: Any, text: str, style: Style, top: float, left: float = MARGIN, shape: Any = None
) -> float:
    """From `left` to the right margin. Returns where the room under it begins."""
    if not text:
        return top
    width = WIDTH - MARGIN - left
    box = tuple(map(Inches, (left, top, width, style.height(text, width) - GAP)))
    shape = shape or page.shapes.add_textbox(*box)
    shape.left, shape.top, shape.width, shape.height = box
    frame = shape.text_frame
    frame.word_wrap, frame.vertical_anchor, frame.text = True, MSO_ANCHOR.TOP, _plain(text)
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT
        for font in (paragraph.font, *(run.font for run in paragraph.runs)):
            font.name, font.size, font.bold = "Arial", Pt(style.points), style.bold
            font.color.rgb = RGBColor.from_string(style.colour[1:])
    return top + style.height(text, width)


def _plain(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f]", " ", "\n".join(text.splitlines()))
