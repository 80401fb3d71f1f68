"""Kinds of chart that several pages use."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.figures import theme


def ranking(
    names: Iterable[object],
    values: pd.Series,
    unit: str,
    notes: Sequence[str] | None = None,
    colours: Sequence[str] | str = theme.BLUE,
    most: int = 28,
) -> go.Figure:
    """Horizontal bars, first at the top, each with its number."""
    names = list(names)
    bar = go.Bar(
        x=values,
        y=list(range(len(names))),
        orientation="h",
        marker_color=colours,
        text=notes or [f"{value:,.0f}" for value in values],
        textposition="outside",
        textfont_size=theme.FONT_SIZE,
        cliponaxis=False,
        customdata=[theme.text(name) for name in names],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
    )
    room = 1.55 if notes else 1.25
    return theme.figure(
        bar,
        height=70 + 30 * len(names),
        xaxis={
            "title_text": unit,
            "range": [0, room * max(values, default=1)],
            "showticklabels": False,
        },
        yaxis={**theme.name_axis(names, most), "autorange": "reversed", "ticksuffix": " "},
    )


def pair_names(flows: pd.DataFrame, most: int = 20) -> list[str]:
    return [
        f"{theme.shorten(a, most)} → {theme.shorten(b, most)}"
        for a, b in zip(flows.origin_name, flows.destination_name, strict=True)
    ]


def traffic(flows: pd.DataFrame, amount: str) -> pd.Series:
    """By place: what leaves it and what arrives there, together."""
    ends = pd.concat([flows.groupby(side)[amount].sum() for side in ("origin", "destination")])
    return ends.groupby(level=0).sum()


def heat(
    grid: pd.DataFrame, unit: str, hover: str, colour: str = theme.BLUE, **more: Any
) -> go.Heatmap:
    return go.Heatmap(
        z=grid.to_numpy(float),
        x=list(grid.columns),
        zmin=0,
        colorscale=theme.ramp(colour),
        xgap=1,
        ygap=1,
        colorbar={"title": {"text": unit}, "thickness": 12, "outlinewidth": 0},
        hovertemplate=f"{hover}<extra></extra>",
        hoverongaps=False,
        **more,
    )


def matrix(
    flows: pd.DataFrame,
    amount: str,
    names: pd.Series,
    count: int,
    unit: str = "Rides",
    most: int = 22,
) -> go.Figure:
    """Origins by destinations, for the places with most traffic."""
    busiest = traffic(flows, amount).nlargest(count).index
    among = flows[flows.origin.isin(busiest) & flows.destination.isin(busiest)]
    grid = among.pivot(index="origin", columns="destination", values=amount)
    values = grid.reindex(index=busiest, columns=busiest).fillna(0).to_numpy(float, copy=True)
    if not (among.origin == among.destination).any():
        np.fill_diagonal(values, np.nan)
    labels = [theme.text(name) for name in names[busiest]]
    pairs = np.array([[f"{a} → {b}" for b in labels] for a in labels], object)
    hover = f"%{{customdata}}: %{{z:,.0f}} {unit.lower()}"
    cells = heat(pd.DataFrame(values), unit, hover, customdata=pairs)
    axis = {
        **theme.name_axis(names[busiest], most),
        "tickfont_size": 13 if len(busiest) <= 30 else 10,
    }
    return theme.figure(
        cells,
        height=min(200 + 20 * len(busiest), 900),
        xaxis={**axis, "title_text": "To", "tickangle": -45},
        yaxis={**axis, "title_text": "From", "autorange": "reversed"},
    )
