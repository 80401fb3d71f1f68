"""Pictures for working on the Walking page: a single walk, and plans to draw on."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.walking import stages, timing
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.paths import lines_of, some
from ridelens.data.tracks.documents import FloorPlan
from ridelens.figures import concourse, floor_plan, hall_maps, theme

DOTS_DRAWN, WALKS_DRAWN = 1500, 300


def _dots(x: Any, y: Any, colour: str, name: str, size: int = 5) -> go.Scatter:
    marker = {"size": size, "color": theme.rgba(colour, 0.55)}
    style = {"mode": "markers", "hoverinfo": "skip", "unselected_marker_opacity": 1}
    return go.Scatter(x=x, y=y, name=name, marker=marker, **style)


def _to_draw_on(result: Walking, shapes: dict[str, Any], colour: str, *traces: Any) -> go.Figure:
    figure = floor_plan.plan(
        result.hall, result.floor_plan, *traces, hall_maps.outlined(shapes, colour, 3),
        height=floor_plan.height_for(result.hall, 560) + 70, showlegend=True, legend_itemsizing="constant",
    )  # fmt: skip
    for name, shape in shapes.items():
        above = {"y": shape.bounds[3], "yanchor": "bottom"}
        figure.add_annotation(hall_maps.label(shape, theme.text(name, 18), colour, **above))
    return figure


def track_ends(result: Walking) -> go.Figure:
    walks = some(result.walks, DOTS_DRAWN)
    x, y = np.r_[walks.x0, walks.x1], np.r_[walks.y0, walks.y1]
    missed = np.r_[walks.origin, walks.destination] == ""
    inside = _dots(x[~missed], y[~missed], theme.BLUE, "In an entrance")
    return _to_draw_on(
        result, {}, theme.GREY, inside, _dots(x[missed], y[missed], theme.RED, "In none")
    )


def stops(result: Walking) -> go.Figure:
    found = some(stages.all_stops(result.stored, result.judge.cleaning), DOTS_DRAWN)
    dots = _dots(found.x, found.y, theme.BLUE, "A stop")
    return _to_draw_on(result, result.places.every, hall_maps.PLACE, dots)


def passages(result: Walking) -> go.Figure:
    walks = some(result.stored.walks, WALKS_DRAWN)
    lines = lines_of(result.paths_of(walks.index), range(len(walks)))
    paths = floor_plan.strokes(lines, theme.rgba(theme.BLUE, 0.25), 1, name="Some walks")
    # A drag selects nothing on a plan that has only lines.
    starts = _dots(walks.x0, walks.y0, theme.BLUE, "Where they begin", 3)
    return _to_draw_on(result, result.gates.own, concourse.GATE, paths, starts)


def in_pixels(x: pd.Series, y: pd.Series, image: FloorPlan | None) -> go.Figure:
    """As on a screen, with y running down."""
    axis = {"showgrid": False, "constrain": "domain", "ticksuffix": " px"}
    figure = theme.figure(
        _dots(x, y, theme.RED, "", 4),
        height=400,
        xaxis=axis,
        yaxis={**axis, "scaleanchor": "x", "autorange": "reversed"},
    )
    if image:
        *_, width, height = image.bounds
        figure.add_layout_image(
            source=image.image,
            xref="x",
            yref="y",
            x=0,
            y=0,
            sizex=width,
            sizey=height,
            layer="below",
        ).update_layout(xaxis_range=[0, width], yaxis={"range": [height, 0], "autorange": False})
    return figure


def one_walk(result: Walking, walk: int) -> go.Figure:
    """From a ring to a square, with a disc where the person was slowest for longest."""
    row, paths = result.walks.loc[walk], result.paths_of(pd.Index([walk]))
    colour = theme.RED if row.abnormal else theme.BLUE
    ends = {"size": 9, "color": colour, "symbol": ["circle-open", "square"], "line_width": 2}
    traces = [
        floor_plan.strokes(lines_of(paths, [0], 0.05), colour, 2),
        go.Scatter(
            x=[row.x0, row.x1], y=[row.y0, row.y1], mode="markers", marker=ends, hoverinfo="text",
            text=[timing.stamp(time, row.is_clock) for time in (row.start, row.end)],
        ),
    ]  # fmt: skip
    if row.stay:
        at = paths.stillest(result.settings.stay_seconds)
        disc = {"size": 22, "color": theme.rgba(theme.ORANGE, 0.7)}
        traces.insert(
            0, go.Scatter(x=[paths.x[at]], y=[paths.y[at]], marker=disc, hoverinfo="skip")
        )
    hall = result.hall
    return floor_plan.plan(
        hall, result.floor_plan, *traces, height=190, labels=False, axes=False, showlegend=False,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )  # fmt: skip
