"""A hall seen from above, in metres, for other figures to draw on."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go
import shapely

from ridelens.analytics.walking.hall import Hall
from ridelens.data.tracks.documents import FloorPlan
from ridelens.figures import theme

WALL = "#6b7785"
LABEL = {"font": {"size": 13, "color": "#1b2733"}, "bgcolor": "rgba(255,255,255,0.8)"}


def joined(lines: Iterable[np.ndarray]) -> dict[str, np.ndarray]:
    """Lines of x, y as one trace with gaps, which draws far faster than a trace each."""
    gap = np.full((1, 2), np.nan)
    points = np.concatenate([gap, *(part for line in lines for part in (line, gap))])
    return {"x": points[:, 0].astype(np.float32), "y": points[:, 1].astype(np.float32)}


def strokes(lines: Iterable[np.ndarray], colour: str, width: float, **more: Any) -> go.Scatter:
    style = {"mode": "lines", "hoverinfo": "skip", "showlegend": "name" in more} | more
    return go.Scatter(**joined(lines), line={"color": colour, "width": width}, **style)


def height_for(hall: Hall, width: int, most: int = 470) -> int:
    left, bottom, right, top = hall.view
    return int(np.clip(width * (top - bottom) / (right - left), 240, most))


def plan(
    hall: Hall,
    image: FloorPlan | None,
    *traces: Any,
    height: int,
    labels: bool = True,
    axes: bool = True,
    **layout: Any,
) -> go.Figure:
    """The traces, over the picture and under the zones and walls."""
    rings = shapely.get_parts(shapely.boundary(list(hall.zones.values()))) if hall.zones else []
    walls = shapely.get_parts(hall.walls.lines) if hall.walls else []
    left, bottom, right, top = hall.view
    axis = {
        "showgrid": False,
        "constrain": "domain",
        "ticksuffix": " m",
        "nticks": 6,
        "visible": axes,
    }
    names = [
        {"x": at.x, "y": at.y, "text": theme.text(name, 18), "showarrow": False, **LABEL}
        for name, shape in hall.zones.items()
        if labels and (at := _label_place(shape, hall))
    ]
    figure = theme.figure(
        *traces,
        strokes(map(shapely.get_coordinates, rings), theme.rgba(theme.GREY, 0.9), 1.2),
        strokes(map(shapely.get_coordinates, walls), WALL, 2.5 if axes else 1.5),
        height=height,
        xaxis={**axis, "range": [left, right]},
        yaxis={**axis, "range": [bottom, top], "scaleanchor": "x", "constraintoward": "top"},
        annotations=names,
        **layout,
    )
    if image:
        left, bottom, right, top = image.bounds
        figure.add_layout_image(
            source=image.image, xref="x", yref="y", x=left, y=top, sizex=right - left,
            sizey=top - bottom, sizing="stretch", layer="below", opacity=0.6,
        )  # fmt: skip
    return figure


def _label_place(shape: Any, hall: Hall) -> Any:
    """In the middle of a small zone; at the top of a large one, where it hides less."""
    left, bottom, right, top = hall.view
    middle = shape.point_on_surface()
    high = shapely.Point(middle.x, shape.bounds[3] - 0.035 * (top - bottom))
    is_large = shape.area > 0.05 * (right - left) * (top - bottom)
    return high if is_large and shape.contains(high) else middle
