"""Kinds of chart that several pages use."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.data import words
from ridelens.figures import theme

WITHHELD = "Withheld"


def crosses(x: Iterable[Any], y: Iterable[Any] | None = None, **placing: Any) -> list[go.Scatter]:
    """A mark for each value that is withheld, by default on the baseline. No trace if none is."""
    if not (x := list(x)):
        return []
    marker = {"symbol": "x-thin", "size": 7, "line": {"color": theme.DARK_GREY, "width": 1.3}}
    return [
        go.Scatter(
            x=x, y=[0] * len(x) if y is None else list(y), mode="markers", marker=marker, name=WITHHELD,
            hoverinfo="name", cliponaxis=False, **{"showlegend": True, **placing},
        )
    ]  # fmt: skip


def crosses_on(cells: go.Heatmap, **placing: Any) -> list[go.Scatter]:
    """`crosses` for a heat map of a `grid`."""
    row, column = np.nonzero(np.isnan(np.asarray(cells.z, float)))
    y = row if cells.y is None else np.asarray(cells.y)[row]
    return crosses(np.asarray(cells.x)[column].tolist(), y.tolist(), **placing)


def grid(rows: pd.DataFrame, values: str, **axes: Iterable[Any]) -> pd.DataFrame:
    """The values by two columns, each given with its labels in order. A cell with no row is 0,
    and one that is withheld stays NaN."""
    down, across = (pd.Index(list(labels), name=name) for name, labels in axes.items())
    row, column = down.get_indexer(rows[down.name]), across.get_indexer(rows[across.name])
    inside, cells = (row >= 0) & (column >= 0), np.zeros((len(down), len(across)))
    cells[row[inside], column[inside]] = rows[values].to_numpy(float)[inside]
    return pd.DataFrame(cells, down, across)


def known_names(names: Iterable[object], values: Iterable[float]) -> list[object]:
    """In a ranking, a withheld row loses its name too: its place would tell its size."""
    return [WITHHELD if pd.isna(value) else name for name, value in zip(names, values, strict=True)]


def opening(kind: str, ids: Iterable[object], values: Iterable[float]) -> dict[str, Any] | None:
    """As a trace's `meta`: a click on one of its points opens that station's or line's page."""
    own = [
        None if pd.isna(value) or pd.isna(each) else each
        for each, value in zip(ids, values, strict=True)
    ]
    return {"opens": kind, "ids": own} if kind in ("station", "line") else None


def way_names(lines: Iterable[str], towards: Iterable[str]) -> list[str]:
    """For an axis of lines, each in one direction."""
    return [
        f"{line} → {end}"
        for line, end in zip(words.abridged(lines, 22), words.abridged(towards, 16), strict=True)
    ]


def add_limit(figure: go.Figure, value: float, name: str) -> go.Figure:
    """A level line, which is kept in view."""
    line = {"color": theme.ORANGE, "width": 2, "dash": "dash"}
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": value, "y1": value}
    figure.layout.shapes += (go.layout.Shape(**across, line=line, name=name, showlegend=True),)
    return figure


def month_middles(months: Iterable[str]) -> pd.DatetimeIndex:
    return pd.PeriodIndex(list(months), freq="M").to_timestamp() + pd.Timedelta(days=14)


def band(low: pd.Series, high: pd.Series) -> go.Scatter:
    """An 80% band, as one closed shape for each unbroken stretch."""
    known, x, y = low.notna(), [], []
    for _, stretch in low[known].groupby((~known).cumsum()[known]):
        x += [*stretch.index, *stretch.index[::-1], None]
        y += [*stretch, *high[stretch.index][::-1], None]
    style = {"fill": "toself", "fillcolor": theme.rgba(theme.BLUE, 0.25), "mode": "none"}
    return go.Scatter(x=x, y=y, name="80% band", hoverinfo="skip", **style)


def ranking(
    names: Iterable[object],
    values: pd.Series,
    unit: str,
    notes: Sequence[str] | None = None,
    colours: Sequence[str] | str = theme.BLUE,
    most: int = 28,
    in_own_order: bool = False,
    opens: tuple[str, Iterable[object]] | None = None,
) -> go.Figure:
    """Horizontal bars, first at the top, each with its number. Say `in_own_order` if the order
    is not by size. `opens` is a kind and ids: see `opening`."""
    names = list(names)
    labels: Sequence[object] = words.abridged(names, most)
    if not in_own_order:
        names, labels = known_names(names, values), known_names(labels, values)
    texts = notes or list(map(words.figure, values))
    bar = go.Bar(
        x=values,
        y=list(range(len(names))),
        orientation="h",
        marker_color=colours,
        text=known_names(texts, values),
        textposition="outside",
        textfont_size=theme.FONT_SIZE,
        cliponaxis=False,
        customdata=[theme.text(name) for name in names],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
        meta=opens and opening(*opens, values),
    )
    withheld = np.flatnonzero(pd.isna(values))
    longest = max(pd.Series(values).dropna(), default=1)
    room = max(1.55 if notes else 1.25, min(1 + 0.055 * max(map(len, texts), default=0), 2))
    return theme.figure(
        bar,
        *crosses(np.full(len(withheld), longest / 50), withheld, showlegend=False),
        showlegend=False,
        height=70 + 30 * len(names),
        xaxis={
            "title_text": unit,
            "range": [0, room * longest],
            "showticklabels": False,
        },
        yaxis={**theme.name_axis(labels, None), "autorange": "reversed", "ticksuffix": " "},
    )


def _ends(flows: pd.DataFrame, most: int) -> Iterable[tuple[str, str]]:
    names = words.abridged([*flows.origin_name, *flows.destination_name], most)
    return zip(names[: len(flows)], names[len(flows) :], strict=True)


def pair_names(flows: pd.DataFrame, most: int = 20) -> list[str]:
    return [f"{a} → {b}" for a, b in _ends(flows, most)]


def flow_ranking(
    flows: pd.DataFrame,
    values: pd.Series,
    unit: str,
    colours: Sequence[str] | str = theme.BLUE,
    most: int = 32,
    notes: Sequence[str] | None = None,
) -> go.Figure:
    """A `ranking` with each flow's two ends on a line each, which leaves room for long names."""
    figure = ranking(pair_names(flows, 2 * most), values, unit, notes, colours)
    figure.layout.height = 60 + 42 * len(flows)
    return figure.update_yaxes(ticktext=two_line_names(flows, values, most), tickfont_size=13)


def two_line_names(flows: pd.DataFrame, values: pd.Series, most: int) -> list[object]:
    names = (f"{theme.text(a)} <br>→ {theme.text(b)}" for a, b in _ends(flows, most))
    return known_names(names, values)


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
    flows: pd.DataFrame, busiest: pd.Index, names: pd.Series, unit: str = "Rides", most: int = 22
) -> go.Figure:
    """Origins by destinations, on a mean day, among the `busiest` places."""
    values = grid(flows, "as_shown", origin=busiest, destination=busiest).to_numpy(copy=True)
    withheld = crosses(*np.nonzero(np.isnan(values))[::-1])
    if not (flows.origin.isin(busiest) & (flows.origin == flows.destination)).any():
        np.fill_diagonal(values, np.nan)
    labels = [theme.text(name) for name in names[busiest]]
    pairs = np.array([[f"{a} → {b}" for b in labels] for a in labels], object)
    hover = f"%{{customdata}}: %{{z:,.1~f}} {unit.lower()}"
    cells = heat(pd.DataFrame(values), unit, hover, customdata=pairs)
    axis = {
        **theme.name_axis(names[busiest], most),
        "tickfont_size": 13 if len(busiest) <= 30 else 10,
    }
    return theme.figure(
        cells,
        *withheld,
        height=min(200 + 20 * len(busiest), 900),
        xaxis={**axis, "title_text": "To", "tickangle": -45},
        yaxis={**axis, "title_text": "From", "autorange": "reversed"},
    )
