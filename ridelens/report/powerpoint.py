"""PowerPoint slides: the words as text that can be edited, the figure as a picture."""

import io
import re
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from ridelens.report import images
from ridelens.report.slides import INK, Deck

WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.55
TITLE_ONLY = 5


def to_pptx(deck: Deck) -> bytes:
    show = Presentation()
    show.slide_width, show.slide_height = Inches(WIDTH), Inches(HEIGHT)
    show.core_properties.title, show.core_properties.author = _plain(deck.title), "ridelens"
    mark = " · Made-up data" * deck.dataset.manifest.made_up

    def page(topic: str, title: str, size: int) -> Any:
        added = show.slides.add_slide(show.slide_layouts[TITLE_ONLY])
        _write(added, f"{topic}{mark}", 0.25, 0.35, 13, "#0b6bb0")
        _write(added, title, 0.55, 1, size, shape=added.shapes.title)
        return added

    cover = page("ridelens", deck.title, 36)
    _write(
        cover,
        "\n".join([*deck.about, *(f"Not included. {line}" for line in deck.missing)]),
        2,
        5,
        15,
    )
    for slide, picture in zip(
        deck.slides, images.draw([(s.figure, "png") for s in deck.slides]), strict=True
    ):
        added = page(slide.topic, slide.finding, 23)
        _write(added, " — ".join(filter(None, [slide.title, slide.note])), 1.5, 0.55, 15)
        size = slide.figure.layout
        scale = min((WIDTH - 2 * MARGIN) / size.width, 4.55 / size.height)
        left = Inches((WIDTH - scale * size.width) / 2)
        added.shapes.add_picture(io.BytesIO(picture), left, Inches(2.1), Inches(scale * size.width))
        _write(added, " ".join(slide.small_print), 6.7, 0.7, 10, "#4d5965")
    show.save(content := io.BytesIO())
    return content.getvalue()


def _write(
    slide: Any,
    text: str,
    top: float,
    height: float,
    size: int,
    colour: str = INK,
    shape: Any = None,
) -> None:
    box = tuple(map(Inches, (MARGIN, top, WIDTH - 2 * MARGIN, height)))
    shape = shape or slide.shapes.add_textbox(*box)
    shape.left, shape.top, shape.width, shape.height = box
    shape.text_frame.word_wrap, shape.text_frame.text = True, _plain(text)
    for paragraph in shape.text_frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT
        for run in paragraph.runs:
            run.font.size, run.font.bold, run.font.color.rgb = (
                Pt(size),
                size > 20,
                RGBColor.from_string(colour[1:]),
            )


def _plain(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f]", " ", text)
