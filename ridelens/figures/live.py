"""The hall as it is now: routes coloured by their PMI, and people moving."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ridelens.analytics.walking.live.board import RAISED_PMI, Board
from ridelens.data.tracks.documents import FloorPlan
from ridelens.figures import floor_plan, hall_maps, theme
from ridelens.figures.maps import Key

PEOPLE = theme.GREEN
KEYS = [
    Key("line", 3, theme.BLUE, f"Under {RAISED_PMI}, errands aside"),
    Key("line", 3, theme.ORANGE, f"{RAISED_PMI} or more"),
    Key("line", 7, theme.RED, "Alert"),
    Key("line", 3, theme.GREY, "No figure"),
    Key("dot", 8, PEOPLE, "A person"),
]


def colour_of(route: Any, is_stale: bool) -> str:
    if is_stale or not route.recent_tracks:
        return theme.GREY
    is_raised = 100 * route.astray >= RAISED_PMI * route.recent_tracks
    return theme.RED if route.alert else theme.ORANGE if is_raised else theme.BLUE


def hall_now(board: Board, image: FloorPlan | None, routes: int, is_stale: bool) -> go.Figure:
    hall, trails = board.judge.hall, [] if is_stale else board.trails
    arrows = []
    for route in board.routes.head(routes)[::-1].itertuples():
        points = _curve(*(hall.zones[name] for name in (route.origin, route.destination)))
        colour, width = colour_of(route, is_stale), 7 if route.alert else 3
        head = {
            "symbol": "arrow",
            "angleref": "previous",
            "color": colour,
            "opacity": 1,
            "line_width": 0,
        }
        sizes = np.where(np.arange(len(points)) == 2 * len(points) // 3, 11 + 2 * width, 0)
        arrows.append(
            go.Scatter(
                x=points.real, y=points.imag, mode="lines+markers", marker={**head, "size": sizes},
                line={"color": colour, "width": width}, hoverinfo="text", text=theme.text(route.route),
            )
        )  # fmt: skip
    heads = np.array([trail[trail[:, 0].argmax()] for trail in trails]).reshape(-1, 3)
    people = {"size": 8, "color": PEOPLE}
    crowded = {
        name: hall.zones[name] for name in board.zones.zone[board.zones.alert] if not is_stale
    }
    return floor_plan.plan(
        hall,
        image,
        hall_maps.outlined(crowded, theme.RED, fill="toself", fillcolor=theme.rgba(theme.RED, 0.3)),
        floor_plan.strokes((trail[:, 1:] for trail in trails), theme.rgba(PEOPLE, 0.35), 2),
        go.Scatter(x=heads[:, 1], y=heads[:, 2], mode="markers", marker=people, hoverinfo="skip"),
        *arrows,
        height=floor_plan.height_for(hall, 400, 350),
        axes=False,
        showlegend=False,
    )


def _curve(origin: Any, destination: Any) -> np.ndarray:
    """It bends to the right, so that the way there and the way back lie apart."""
    start, end = (complex(*zone.point_on_surface().coords[0]) for zone in (origin, destination))
    along = np.linspace(0, 1, 19)
    if start == end:
        return start + np.sqrt(origin.area) / 4 * np.exp(2j * np.pi * along)
    return start + (end - start) * (along - 0.3j * along * (1 - along))
