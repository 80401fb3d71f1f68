"""One look for every figure. Colours are safe for colour-blind readers, on light and on dark."""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from ridelens.data.words import abridged, shorten

BLUE, ORANGE, GREEN, RED, PINK, SKY = (
    "#1f7fc4",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
PALETTE = (BLUE, ORANGE, GREEN, PINK, RED, SKY, "#8a6fd1", "#a39b1c", "#9c6b4e", "#5f7d8c")
GREY, DARK_GREY = "#98a2ad", "#5b6773"
FAINT = "rgba(140,150,162,0.16)"
FONT_SIZE = 14
SKETCH = "sketch"
"""As a figure's `meta`: it has only strokes, dots and badges between 0 and 1, so a page draws it on a
canvas."""


def rgb(colour: str, alpha: float = 1) -> list[int]:
    return [*bytes.fromhex(colour.lstrip("#")), round(255 * alpha)]


def rgba(colour: str, alpha: float) -> str:
    red, green, blue, _ = rgb(colour)
    return f"rgba({red},{green},{blue},{alpha:g})"


def ramp(colour: str = BLUE) -> list[tuple[float, str]]:
    """From nearly clear to full colour, so that 'little' fades into either background."""
    return [(0, rgba(colour, 0.05)), (0.3, rgba(colour, 0.45)), (1, rgba(colour, 1))]


def colours(names: Iterable[str]) -> dict[str, str]:
    """Give this the names in an order that no slider changes, and they keep their colours."""
    return {name: PALETTE[at] if at < len(PALETTE) else GREY for at, name in enumerate(names)}


def text(value: object, most: int | None = None) -> str:
    """Users' text for Plotly, which would obey tags in it, and %{...} in a hover template."""
    plain = str(value) if most is None else shorten(str(value), most)
    return html.escape(plain, quote=False).replace("%{", "%\u200b{")


def figure(*traces: Any, height: int = 320, **layout: Any) -> go.Figure:
    """A figure in the house style. `layout` takes Plotly's keywords, such as xaxis_title."""
    font = {"size": FONT_SIZE}
    axis = {
        "tickfont": font,
        "title": {"font": font},
        "automargin": True,
        "zeroline": False,
        "separatethousands": True,
    }
    base = {
        "template": "none",
        "height": height,
        "font": font,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "xaxis": {**axis, "showgrid": False},
        "yaxis": {**axis, "gridcolor": FAINT},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": font},
        "hoverlabel": {"font": font},
        "dragmode": False,
    }
    return go.Figure(list(traces), _merged(base, layout))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """What `update_layout` would do, in a tenth of its time."""
    merged = dict(base)
    for name, value in changes.items():
        outer, _, inner = name.partition("_")
        if inner and not name.endswith("bgcolor"):
            name, value = outer, {inner: value}
        merged[name] = _merged(merged.get(name, {}), value) if isinstance(value, dict) else value
    return merged


def hour_axis(hours: Iterable[int], every: int = 2) -> dict[str, Any]:
    """Hours of the service day, labelled as the clock shows them."""
    ticks = [hour for hour in hours if hour % every == 0]
    return {
        "tickvals": ticks,
        "ticktext": [f"{hour % 24:02d}" for hour in ticks],
        "title_text": "Hour",
    }


def name_axis(names: Iterable[object], most: int | None = 24) -> dict[str, Any]:
    """An axis of positions 0, 1, ... labelled with names, which may repeat or look like numbers."""
    labels = list(map(text, abridged(names, most) if most else names))
    return {"tickvals": list(range(len(labels))), "ticktext": labels, "showgrid": False}


def badge(x: float, y: float, number: int, chosen: bool) -> dict[str, Any]:
    """An annotation that numbers a cluster of dots."""
    ink, paper = ("white", "#1b2733") if chosen else ("#1b2733", "rgba(255,255,255,0.9)")
    box = {"bgcolor": paper, "bordercolor": GREY, "borderpad": 2, "showarrow": False}
    return {
        "x": x,
        "y": y,
        "text": f"<b>{number}</b>",
        "font": {"size": FONT_SIZE, "color": ink},
        **box,
    }
