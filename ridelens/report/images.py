"""Figures as PNG and SVG, drawn by a Chrome, Edge or Chromium on this computer."""

import asyncio
import textwrap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import plotly.graph_objects as go

from ridelens.data.errors import CannotAnswer
from ridelens.figures import theme
from ridelens.report.slides import Slide

NO_BROWSER = (
    "Images and slides are drawn by Chrome, Edge or Chromium. Install one, or set BROWSER_PATH."
)


def can_draw() -> bool:
    from choreographer.browsers.chromium import Chromium

    return bool(Chromium.find_browser(skip_local=False))


def draw(jobs: Sequence[tuple[go.Figure, str]]) -> list[bytes]:
    """Each figure in its format, `png` or `svg`."""
    import kaleido

    if not jobs:
        return []
    if not can_draw():
        raise CannotAnswer(NO_BROWSER)

    async def all_of_them() -> list[bytes]:
        async with kaleido.Kaleido(mathjax=False) as camera:
            return [
                await camera.calc_fig(f, {"format": form, "scale": 2 if form == "png" else 1})
                for f, form in jobs
            ]

    # A notebook's thread has an event loop running already.
    with ThreadPoolExecutor(1) as own_thread:
        return own_thread.submit(asyncio.run, all_of_them()).result()


def captioned(slide: Slide, source: str) -> go.Figure:
    """An image travels alone, so it carries its title, its source and its small print."""
    paragraphs = slide.note, " ".join(slide.withheld), " ".join([source, *slide.small_print])
    figure = go.Figure(slide.figure)
    lines = [
        line for text in "\n".join(paragraphs).splitlines() for line in textwrap.wrap(text, 175)
    ]
    above = 50 + 15 * len(lines)
    title = {
        "text": f"<b>{theme.text(' · '.join([slide.title, *slide.scope]), 100)}</b>",
        "subtitle": {"text": "<br>".join(map(theme.text, lines)), "font": {"size": 11}},
        "font": {"size": 19},
        "pad": {"t": 12},
    }
    corner = {"xref": "container", "yref": "container", "x": 0.01, "y": 1, "yanchor": "top"}
    room = figure.layout.margin.t + above + 28
    return figure.update_layout(
        height=figure.layout.height + above, margin_t=room, title=title | corner
    )
