"""A Map as a Plotly figure, which needs no WebGL and no basemap: for reports, slides and images."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import plotly.graph_objects as go

from ridelens.figures import theme
from ridelens.figures.deck import View, heading
from ridelens.figures.maps import ARROW_AT, Map

GROUND = "#f1f3f5"
MARGIN_PX = 40


def still(plan: Map, width: int, height: int) -> go.Figure:
    view = View.fitting(plan.focus, width, height - MARGIN_PX)
    traces = []

    def joined(paths: Iterable[list[list[float]]]) -> dict[str, list[float | None]]:
        points: list[Any] = [
            p for path in paths for p in (*(view.pixels(*at) for at in path), None)
        ]
        return {axis: [p and round(p[at], 1) for p in points] for at, axis in enumerate("xy")}

    for (colour, opacity), shapes in _alike(plan.shapes, lambda s: (s["colour"], s["opacity"])):
        outline = {"color": theme.GREY, "width": 1}
        rings = joined(shape["rings"][0] for shape in shapes)
        traces.append(
            go.Scatter(
                **rings,
                mode="lines",
                fill="toself",
                fillcolor=theme.rgba(colour, opacity),
                line=outline,
                hoverinfo="skip",
            )
        )
    for (colour, opacity, pixels), lines in _alike(
        plan.lines, lambda n: (n["colour"], round(n["opacity"], 1), round(2 * n["width"]) / 2)
    ):
        stroke = {"color": theme.rgba(colour, opacity), "width": pixels}
        traces.append(
            go.Scatter(
                **joined(line["path"] for line in lines),
                mode="lines",
                line=stroke,
                hoverinfo="skip",
            )
        )

    arrows = [line for line in plan.lines if line["arrow"]]
    heads: dict[str, Any] = {
        "symbol": "triangle-up",
        "angle": [90 - heading(a["path"]) for a in arrows],
        "size": [8 + 1.6 * a["width"] for a in arrows],
    }
    dots: dict[str, Any] = {
        "size": [2 * dot["radius"] for dot in plan.dots],
        "line": {"color": "white", "width": 1},
    }
    for items, points, marker in (
        (arrows, [a["path"][ARROW_AT] for a in arrows], heads),
        (plan.dots, [[dot["lon"], dot["lat"]] for dot in plan.dots], dots),
    ):
        marker = {
            "line": {"width": 0},
            **marker,
            "opacity": 1,
            "color": [theme.rgba(i["colour"], min(i["opacity"] + 0.1, 1)) for i in items],
        }
        tips = [theme.text(item["tip"]).replace("\n", "<br>") for item in items]
        where = {axis: values[:-1] for axis, values in joined([points]).items()}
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
            "yshift": 17,
            "bgcolor": "rgba(255,255,255,0.85)",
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
