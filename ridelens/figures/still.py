"""A Map as a Plotly figure, which needs no WebGL and no basemap: for reports, slides and images."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ridelens.figures import theme
from ridelens.figures.maps import Map
from ridelens.figures.view import GAP_PX, View

GROUND = "#f1f3f5"
MARGIN_PX = 40
CURVE_POINTS, HEAD_AT = 9, 5


def still(plan: Map, width: int, height: int) -> go.Figure:
    assert plan.focus
    view, ground = View.fitting(plan.focus, width, height - MARGIN_PX), plan.ground or Map()

    def pixels(path: Any) -> np.ndarray:
        return np.column_stack(view.pixels(*np.reshape(path, (-1, 2)).T))

    traces = [
        go.Scatter(
            **_joined(pixels(shape["rings"][0]) for shape in shapes),
            mode="lines",
            fill="toself",
            fillcolor=theme.rgba(colour, opacity),
            line={"color": "white", "width": 1},
            hoverinfo="skip",
        )
        for (colour, opacity), shapes in _alike(plan.shapes, lambda s: (s["colour"], s["opacity"]))
    ]
    lines = [*(ground.lines if plan.has_lines else []), *plan.lines]
    flows = [
        {**flow, "path": _course(pixels(flow["path"] or flow["ends"]), flow)} for flow in plan.flows
    ]
    for (colour, opacity, thickness), alike in _alike(
        [*({**line, "path": pixels(line["path"])} for line in lines), *flows],
        lambda n: (n["colour"], round(20 * n["opacity"]) / 20, round(2 * n["width"]) / 2),
    ):
        stroke = {"color": theme.rgba(colour, opacity), "width": thickness}
        paths = _joined(line["path"] for line in alike)
        traces.append(go.Scatter(**paths, mode="lines", line=stroke, hoverinfo="skip"))

    tipped = [flow for flow in flows if flow["tip"]]
    ahead = [flow["path"][HEAD_AT + 1] - flow["path"][HEAD_AT - 1] for flow in tipped]
    heads: dict[str, Any] = {
        "symbol": "triangle-up",
        "angle": [round(math.degrees(math.atan2(*step))) for step in ahead],
        "size": [8 + 1.6 * flow["width"] if flow["arrow"] else 0 for flow in tipped],
    }
    dots = [*(ground.dots if plan.has_stations else []), *plan.dots]
    discs: dict[str, Any] = {
        "size": [2 * dot["radius"] for dot in dots],
        "line": {"color": "white", "width": 1 if len(dots) < 800 else 0},
    }
    for items, points, marker in (
        (tipped, [flow["path"][HEAD_AT] for flow in tipped], heads),
        (dots, pixels([(dot["lon"], dot["lat"]) for dot in dots]), discs),
    ):
        marker = {
            "line": {"width": 0},
            **marker,
            "opacity": 1,
            "color": [theme.rgba(i["colour"], min(i["opacity"] + 0.1, 1)) for i in items],
        }
        tips = [theme.text(item["tip"]).replace("\n", "<br>") for item in items]
        where = {axis: values[:-1] for axis, values in _joined([points]).items()}
        traces.append(
            go.Scatter(**where, mode="markers", marker=marker, hovertext=tips, hoverinfo="text")
        )
    for trace in traces:
        trace.showlegend = False
    for key in plan.legend:
        look = {"mode": "lines", "line": {"color": key.colour, "width": key.size}}
        if key.shape == "dot":
            look = {"mode": "markers", "marker": {"color": key.colour, "size": key.size}}
        traces.append(go.Scatter(x=[None], y=[None], name=theme.text(key.label), **look))

    labels = [
        dict(zip("xy", view.pixels(label["lon"], label["lat"]), strict=True))
        | {
            "text": theme.text(label["text"]),
            "showarrow": False,
            "xanchor": "left" if label["side"] > 0 else "right",
            "xshift": label["side"] * GAP_PX,
            "bgcolor": "rgba(255,255,255,0.6)",
        }
        for label in view.clear_labels(plan.labels, width, height - MARGIN_PX)
    ]
    return theme.figure(
        *traces,
        height=height,
        annotations=[*labels, _scale(view, width)],
        plot_bgcolor=GROUND,
        showlegend=True,
        margin_t=36,
        xaxis={"visible": False, "range": [-width / 2, width / 2]},
        yaxis={"visible": False, "range": [20 - height / 2, height / 2 - 20], "scaleanchor": "x"},
    )


def _joined(paths: Iterable[Any]) -> dict[str, list[float | None]]:
    """As one trace, with a gap after each."""
    points = [at for path in paths for at in (*np.round(path, 1).tolist(), None)]
    return {axis: [at and at[number] for at in points] for number, axis in enumerate("xy")}


def _course(ends: np.ndarray, flow: dict) -> np.ndarray:
    if len(ends) > 2:
        return _beside(ends, flow["width"] / 2 + 1)
    start, end = ends
    right = np.array([end[1] - start[1], start[0] - end[0]])
    beside = (flow["width"] / 2 + 1) / (np.hypot(*right) or 1) if flow["beside"] else 0
    t = np.linspace(0, 1, CURVE_POINTS)[:, None]
    return start + t * (end - start) + (beside + flow["bow"] * t * (1 - t)) * right


def _beside(path: np.ndarray, away: float) -> np.ndarray:
    """To the right of a path, with at least as many points as a curve."""
    steps = np.linspace(0, len(path) - 1, (len(path) - 1) * -(-CURVE_POINTS // (len(path) - 1)) + 1)
    points = np.column_stack([np.interp(steps, range(len(path)), axis) for axis in path.T])
    dx, dy = np.gradient(points, axis=0).T
    return points + away * np.column_stack([dy, -dx]) / np.maximum(np.hypot(dx, dy), 1e-9)[:, None]


def _scale(view: View, width: int) -> dict[str, Any]:
    km = width * 40_075 * math.cos(math.radians(view.lat)) / (512 * 2**view.zoom)
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "showarrow": False}
    return {
        **corner,
        "text": f"About {km:,.{km < 10:d}f} km across; north is up",
        "font": {"size": 12, "color": "#5b6773"},
    }


def _alike(items: list[dict], key: Callable[[dict], tuple]) -> Iterable[tuple[tuple, list[dict]]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.items()
