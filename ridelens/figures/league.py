"""A ranking drawn as a table, with a small curve in each row, or a bar if the months are too few."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.data import words
from ridelens.figures import charts, theme

ROW_PX = 31
CURVE_WIDTH = 1.5
"""In columns."""
FLAT = 0.1
"""A curve that moves by less than this share does not fill its row."""


def table(
    names: pd.Series,
    sizes: pd.Series,
    curves: pd.DataFrame,
    columns: Mapping[str, pd.Series],
    growth: Mapping[str, pd.Series],
    opens: dict[str, Any] | None,
) -> go.Figure:
    """`columns` are of text, and `growth` of shares. A row whose size is withheld shows nothing."""
    rows, is_hidden = list(range(len(names))), sizes.isna().to_numpy()
    cells: dict[str, tuple[pd.Series, Any]] = {
        title: (texts, None) for title, texts in columns.items()
    }
    for title, shares in growth.items():
        if shares.notna().any():
            colours = np.where(shares < 0, theme.RED, theme.BLUE)
            cells[title] = shares.map(words.signed_percent, na_action="ignore"), colours
    traces = [
        go.Scatter(
            x=[CURVE_WIDTH + at + 1] * len(rows),
            y=rows,
            text=np.where(is_hidden, "", texts.astype(object).fillna("–")),
            mode="text",
            textposition="middle left",
            textfont={"size": theme.FONT_SIZE, "color": colours},
            cliponaxis=False,
            hoverinfo="none",
            meta=opens,
        )
        for at, (texts, colours) in enumerate(cells.values())
    ]
    titles = {CURVE_WIDTH + at + 1: title for at, title in enumerate(cells)}
    heads = [{"x": x, "text": f"<b>{title}</b>", "xanchor": "right"} for x, title in titles.items()]
    if curves.shape[1] > 2:
        traces.append(_curves(curves.to_numpy(float), is_hidden))
        heads.append({"x": 0, "text": f"<b>{curves.shape[1]} months</b>", "xanchor": "left"})
    else:
        widths = CURVE_WIDTH * sizes.astype(float) / (sizes.max() or 1)
        traces.append(
            go.Bar(x=widths, y=rows, orientation="h", marker_color=theme.BLUE, hoverinfo="skip")
        )
    return theme.figure(
        *traces,
        height=45 + ROW_PX * len(rows),
        showlegend=False,
        margin_t=30,
        annotations=[
            {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, **head}
            for head in heads
        ],
        xaxis={
            "visible": False,
            "range": [-0.1, max(titles) + 0.05],
        },
        yaxis={
            **theme.name_axis(charts.known_names(words.abridged(names, 40), sizes), None),
            "range": [len(rows) - 0.5, -0.5],
        },
    )


def _curves(values: np.ndarray, is_hidden: np.ndarray) -> go.Scatter:
    """Each on its own scale, and all in one trace."""
    known = pd.DataFrame(np.where(is_hidden[:, None], np.nan, values))
    low, high = known.min(axis=1), known.max(axis=1)
    height = known.sub((low + high) / 2, axis=0).div(np.maximum(high - low, FLAT * high), axis=0)
    y = np.pad(
        np.arange(len(values))[:, None] - 0.7 * height.to_numpy(),
        ((0, 0), (0, 1)),
        constant_values=np.nan,
    )
    x = np.tile(np.r_[np.linspace(0, CURVE_WIDTH, values.shape[1]), np.nan], len(values))
    return go.Scatter(
        x=x, y=y.ravel(), mode="lines", line={"color": theme.BLUE, "width": 1.5}, hoverinfo="skip"
    )
