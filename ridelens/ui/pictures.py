"""A figure as the browser gets it, in JSON. `browser/figure.js` draws it."""

import json
import re
from collections.abc import Iterable
from html import escape, unescape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.keys import key
from ridelens.analytics.model.names import Names
from ridelens.figures import maps, theme
from ridelens.figures.exhibit import Picture
from ridelens.figures.maps import Key, Map

MARKS = ("shapes", "lines", "flows", "dots", "labels")


def packed(picture: Picture, result: Analysis | None = None) -> str:
    """Empty for a map with nothing to look at."""
    if isinstance(picture, Map):
        assert result is not None
        return _json(_map(picture, result)) if picture.focus else ""
    if picture.layout.meta == theme.SKETCH:
        return _json(_sketch(picture))
    return _json({"kind": "chart", "figure": picture.to_json(validate=False)})


def ground(result: Analysis) -> str:
    """The lines and stations under every map of a dataset. The browser asks for them once."""
    return _json(
        {"version": _ground_version(result), "marks": _marks(maps.network(result.dataset))}
    )


def _ground_version(result: Analysis) -> str:
    return key(ground, result.dataset.whole, Names.of(result.dataset.whole))


def legend(keys: Iterable[Key], text: str = "") -> str:
    marks = []
    for each in keys:
        width = 26 if each.shape == "line" else each.size
        style = f"width:{width:.0f}px;height:{max(each.size, 2):.0f}px;background:{each.colour}"
        marks.append(f'<span><i style="{style}"></i>{escape(each.label)}</span>')
    marks += [f"<span>{escape(text)}</span>"] if text else []
    return f'<div class="legend">{"".join(marks)}</div>' if marks else ""


def _json(content: dict[str, Any]) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def _marks(plan: Map) -> dict[str, Any]:
    """Each kind in columns, which are half as long as rows."""
    every = {kind: getattr(plan, kind) for kind in MARKS}
    return {
        kind: {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
        for kind, rows in every.items()
    }


def _map(plan: Map, result: Analysis) -> dict[str, Any]:
    version = _ground_version(result)
    return {
        "kind": "map",
        "marks": _marks(plan),
        "ground": {"version": version, "lines": plan.has_lines, "dots": plan.has_stations},
        "legend": legend(plan.legend, getattr(result, "unplaced", "")),
        "focus": plan.focus,
        "home": plan.home,
        "view": plan.view,
    }


def _sketch(figure: go.Figure) -> dict[str, Any]:
    strokes, dots = [], []
    for trace in figure.data:
        points = np.column_stack([trace.x, trace.y]).astype(float).round(4)
        if trace.mode == "lines":
            strokes.append({
                "ends": points.reshape(-1, 6)[:, :4].tolist(),
                "colour": trace.line.color,
                "width": trace.line.width,
                "isDashed": bool(trace.line.dash),
                "name": trace.name,
            })  # fmt: skip
        else:
            marker = trace.marker
            sizes = marker.size.astype(float).round(1).tolist()
            opacities = np.broadcast_to(marker.opacity, len(points)).tolist()
            tips = (unescape(tip.replace("<br>", "\n")) for tip in trace.hovertext)
            dots += [
                (*point, size, marker.color, opacity, tip)
                for point, size, opacity, tip in zip(
                    points.tolist(), sizes, opacities, tips, strict=True
                )
            ]
    numbers = [
        (badge.x, badge.y, re.sub("<.*?>", "", badge.text), badge.font.color, badge.bgcolor)
        for badge in figure.layout.annotations
    ]
    marks = {"strokes": strokes, "dots": dots, "numbers": numbers}
    return {"kind": "sketch", "hasLegend": figure.layout.showlegend, **marks}
