"""What the figures of a hall share: its plan, squares on it, levels of service, and time."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import shapely

from ridelens.analytics.walking import density, timing
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.floor import Squares
from ridelens.figures import charts, floor_plan, theme

HALF_PX = 400
LEVEL_COLOURS = dict(
    zip(
        density.LEVELS,
        (theme.SKY, theme.BLUE, "#f0d442", theme.ORANGE, theme.RED, "#8c1d5a"),
        strict=True,
    )
)
PLACE = theme.PINK
COLOUR_BAR = {"thickness": 10, "outlinewidth": 0, "len": 0.8, "nticks": 5, "xpad": 4}


def plan(result: Walking, *traces: Any, extra: int = 20, **layout: Any) -> go.Figure:
    height = floor_plan.height_for(result.hall, HALF_PX, 330) + extra
    return floor_plan.plan(result.hall, result.floor_plan, *traces, height=height, **layout)


def on_grid(grid: Squares, squares: pd.DataFrame) -> dict[str, np.ndarray]:
    """Withheld squares stay blank: marks on them would trace single walks."""
    values = np.full((grid.rows, grid.columns), np.nan, np.float32)
    values[squares.row, squares.column] = squares.value
    return {"z": values, "x": grid.x, "y": grid.y}


def heat(
    grid: Squares, squares: pd.DataFrame, unit: str, scale: Any, top: float, low: float = 0
) -> go.Heatmap:
    title = {"text": unit, "side": "right", "font": {"size": theme.FONT_SIZE}}
    return go.Heatmap(
        **on_grid(grid, squares),
        zmin=low,
        zmax=top,
        colorscale=scale,
        colorbar={"title": title, **COLOUR_BAR},
        hovertemplate=f"%{{z:.3~r}} {unit.lower()}<extra></extra>",
        hoverongaps=False,
    )


def by_level(z: np.ndarray, **more: Any) -> go.Heatmap:
    """Of densities. Each level takes a sixth of the scale, and A fades towards an empty floor."""
    edges = [0, *(1 / np.array(density.LEAST_M2)), 5]
    scale = [
        (step / 6, theme.rgba(colour, 1 if at else 0.06 + 0.55 * step))
        for at, colour in enumerate(LEVEL_COLOURS.values())
        for step in (at, at + 1)
    ]
    title = {"text": "Level of service", "side": "right", "font": {"size": theme.FONT_SIZE}}
    ticks = {"tickvals": np.arange(6) + 0.5, "ticktext": density.LEVELS, "ticks": ""}
    return go.Heatmap(
        z=np.interp(z, edges, range(7)),
        customdata=z,
        zmin=0,
        zmax=6,
        colorscale=scale,
        colorbar={"title": title, **COLOUR_BAR, **ticks},
        hovertemplate="%{customdata:.2f} people per m²<extra></extra>",
        hoverongaps=False,
        **more,
    )


def outlined(shapes: dict[str, Any], colour: str, width: float = 2, **more: Any) -> go.Scatter:
    """Lines as they are, and the edges of areas."""
    lines = shapely.get_parts([s.boundary if s.area else s for s in shapes.values()] or None)
    return floor_plan.strokes(map(shapely.get_coordinates, lines), colour, width, **more)


def label(shape: Any, text: str, colour: str, **more: Any) -> dict[str, Any]:
    """`text` is ready for Plotly."""
    at = shape.point_on_surface() if shape.area else shape.interpolate(0.5, normalized=True)
    style = {**floor_plan.LABEL, "bordercolor": colour, "borderpad": 2, "showarrow": False}
    return {"x": at.x, "y": at.y, "text": text, **style, **more}


def along_time(start: pd.Series, seconds: int, is_clock: bool) -> pd.Series:
    """The middles of steps, for an axis that `time_title` names."""
    middle = start + seconds / 2
    return pd.to_datetime(middle, unit="s") if is_clock else middle / 60


def time_title(is_clock: bool) -> str:
    return "Time" if is_clock else "Minutes into the recording"


def by_step(rows: pd.DataFrame, series: pd.Series, value: str) -> pd.DataFrame:
    """Of `timing.thinned` rows: a column for each series, with a blank row for a step unwatched."""
    step, is_clock = int(rows.step.iloc[0]), bool(rows.is_clock.iloc[0])
    wide = rows.assign(series=series).pivot(index="step_start", columns="series", values=value)
    every = pd.Series(np.arange(wide.index.min(), wide.index.max() + 1, step))
    return wide.reindex(every).set_axis(along_time(every, step, is_clock))


def step_aside(result: Walking, rows: pd.DataFrame) -> str:
    step, seconds = int(rows.step.iloc[0]), result.settings.window_seconds
    text = f"every {timing.duration(step)}"
    text = text if step == seconds else f"the highest {timing.duration(seconds)} of {text}"
    return f"{text}, in {rows.recording.iloc[0]}" if result.recordings > 1 else text


def pmi_bars(rows: pd.DataFrame, names: pd.Series, chosen: Any, of: str = "") -> go.Figure:
    """Each bar is a PMI, with its errands apart. `of` is `astray_` where the interval, the number and
    the order are of the rest alone."""
    value, low, high = (rows[f"{of}{column}"] for column in ("pmi", "low", "high"))
    flagged, at = rows.astray if of else rows.abnormal, list(range(len(rows)))
    texts = [
        f"<b>{share:.0f}</b> ({count:,.0f} of {walks:,.0f})" if pd.notna(share) else ""
        for share, count, walks in zip(value, flagged, rows.tracks, strict=True)
    ]
    colours = np.where(chosen, theme.rgba(theme.RED, 0.8), theme.rgba(theme.BLUE, 0.55))
    bar = {"y": at, "orientation": "h", "customdata": rows[["pmi", "low", "high"]]}
    hover = (
        "%{x:.1f} of a PMI of %{customdata[0]:.1f} (%{customdata[1]:.1f} to %{customdata[2]:.1f})"
    )
    bars = [
        go.Bar(x=rows.astray_pmi, name="Stop or stray", marker_color=colours, showlegend=False, **bar),
        go.Bar(x=rows.pmi - rows.astray_pmi, name="Errands", marker_color=theme.rgba(PLACE, 0.35), **bar),
    ]  # fmt: skip
    whisker = {"array": high - value, "arrayminus": value - low, "color": floor_plan.WALL}
    interval = go.Scatter(
        x=value, y=at, mode="markers", marker={"size": 1, "color": floor_plan.WALL},
        error_x={**whisker, "thickness": 1.5, "width": 3}, hoverinfo="skip", showlegend=False,
    )  # fmt: skip
    right = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
    return theme.figure(
        *(each.update(hovertemplate=hover) for each in bars),
        interval,
        barmode="stack",
        showlegend=bool(rows.errands.any()),
        height=100 + 32 * len(rows),
        margin_r=max(7 * max(map(len, texts)) - 45, 8),
        annotations=[{"y": row, "text": text, **right} for row, text in enumerate(texts)],
        xaxis={
            "title_text": "Abnormal walks in 100",
            "range": [0, 1.03 * max(high.max(), rows.pmi.max())],
            "tickangle": 0,
        },
        yaxis={
            **theme.name_axis(charts.known_names(names, value), 26),
            "range": [len(rows) - 0.5, -0.5],
            "ticksuffix": " ",
        },
    )
