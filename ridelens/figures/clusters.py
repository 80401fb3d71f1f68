"""What the figures of station clusters share: their colours, and rows of small panels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ridelens.analytics.model.clusters import kinds, naming
from ridelens.figures import theme

SHADES = {
    naming.TITLES[kinds.RESIDENTIAL]: ("#7cc7f2", "#2f93dc", "#1a5fb4", "#5b4fd0"),
    naming.TITLES[kinds.BUSINESS]: ("#e9c845", theme.ORANGE, theme.RED, "#b02e25"),
    naming.TITLES[kinds.MIXED]: ("#7fd0ab", "#22b083", "#00795a", "#4f8f2f"),
    naming.TITLES[kinds.LEISURE]: ("#e8a5cb", theme.PINK, "#a8438a", "#8d3fb0"),
    naming.VARIOUS: ("#c3cbd3", "#a3aeb8", "#8494a1", "#5f7d8c"),
}
"""A hue for each kind, from light for small stations to dark for very large ones."""
KIND_COLOURS = {kind: SHADES[title][1] for kind, title in naming.TITLES.items()}
SPARE = ("#9c6b4e", "#8a6fd1", "#a39b1c", "#00b0c0", "#e8707a", "#6b8e23", "#c7a17a", "#77808a")
QUALIFIERS = [phrase for pair in naming.TRAITS.values() for phrase in pair]
DAYS = {"working": "working days", "other": "other days", "all": "all days"}


def colours(names: Sequence[str]) -> list[str]:
    """A cluster's colour follows from its name, so it stays as sliders move and on every page."""
    found: dict[str, str] = {}
    for name in sorted(names):
        kind, *rest = name.split(", ")
        if not rest or (len(rest) == 1 and rest[0] in naming.SIZES):
            found[name] = SHADES[kind][list(naming.SIZES).index(rest[0]) if rest else 1]
        else:
            first = QUALIFIERS.index(rest[-1]) if rest[-1] in QUALIFIERS else -1
            free = (c for c in (*SPARE[first:], *SPARE) if c not in found.values())
            found[name] = next(free, theme.GREY)
    return [found[name] for name in names]


def curve_title(curve: tuple[str, str]) -> str:
    return f"{curve[0].capitalize()}, {DAYS[curve[1]]}"


def bundle(x: np.ndarray, rows: np.ndarray, colour: str, **style: Any) -> dict[str, Any]:
    """Many curves as one trace, which draws far faster than one each."""
    y = np.c_[rows, np.full(len(rows), np.nan)].ravel().astype(np.float32)
    xs = np.tile(np.r_[x, np.nan], len(rows)).astype(np.float32)
    line = {"color": colour, "width": 1}
    return {"x": xs, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", **style}


def hour_axis(hours: np.ndarray, every: int = 4) -> dict[str, Any]:
    """For curves drawn against the position of each hour, with its middle at +0.5."""
    axis = theme.hour_axis(hours.tolist(), every if len(hours) > 8 else 1)
    at = np.searchsorted(hours, axis["tickvals"]).tolist()
    return {"tickvals": at, "ticktext": axis["ticktext"], "range": [0, len(hours)], "tickangle": 0}


def panels(
    rows: Sequence[Sequence[Sequence[dict[str, Any]]]],
    titles: Sequence[str],
    x: dict[str, Any],
    y: dict[str, Any],
    *,
    row_px: int = 190,
    row_titles: Sequence[str] = (),
    same_y: bool = True,
    x_title: str = "Hour",
) -> go.Figure:
    """A grid of panels, each a list of traces, under the columns' titles."""
    above, below = 30 if row_titles else 4, 36
    inner = len(rows) * (row_px + above + below) - below
    gap, font = 0.02 if same_y else 0.065, {"size": theme.FONT_SIZE}
    width = (1 + gap) / len(titles)
    traces, layout, notes = [], {}, []

    def note(text: str, left: float, top: float, anchor: str, shift: int) -> None:
        place = {"x": left, "y": top, "xref": "paper", "yref": "paper", "yshift": shift}
        style = {"xanchor": anchor, "yanchor": "bottom", "showarrow": False, "font": font}
        notes.append({"text": text, **place, **style})

    for r, row in enumerate(rows):
        top = 1 - (r * (row_px + above + below) + above) / inner
        if row_titles:
            note(row_titles[r], 0, top, "left", 2)
        for c, panel in enumerate(row):
            n, first = (str(k + 1) if k else "" for k in (r * len(titles) + c, r * len(titles)))
            traces += [
                {"showlegend": False, **t, "xaxis": f"x{n}", "yaxis": f"y{n}"} for t in panel
            ]
            shared = {"tickfont": font, "zeroline": False, "automargin": True}
            layout[f"xaxis{n}"] = {
                **shared, "showgrid": False, **x, "anchor": f"y{n}",
                "domain": [c * width, min((c + 1) * width - gap, 1)],
                "title": {"text": x_title if r == len(rows) - 1 else "", "font": font, "standoff": 6},
            }  # fmt: skip
            layout[f"yaxis{n}"] = {
                **shared, "gridcolor": theme.FAINT, "nticks": 4, **y, "anchor": f"x{n}",
                "domain": [max(top - row_px / inner, 0), top],
                "title": {"text": "" if c else y.get("title", ""), "font": font, "standoff": 6},
                **({"matches": f"y{first}", "showticklabels": False} if same_y and c else {}),
            }  # fmt: skip
    for c, title in enumerate(titles):
        note(f"<b>{title}</b>", (c + 0.5) * width - gap / 2, 1, "center", 0)
    margin = {"l": 8, "r": 8, "t": 26, "b": 50}
    return theme.figure(*traces, height=inner + 76, annotations=notes, margin=margin, **layout)
