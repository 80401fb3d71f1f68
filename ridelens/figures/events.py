"""The users' events, marked on any figure whose horizontal axis is of dates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.data.store.events import Event
from ridelens.figures import theme

COLOUR, LABEL = "#8a6fd1", "#6a4fb5"
ROWS, LABEL_SHARE = 3, 0.27
"""Labels stand in so many rows, and each takes this share of the axis."""
NAMED_FROM_PX = 230


def mark(figure: go.Figure, events: Sequence[Event]) -> go.Figure:
    """Unusual days and closures are shaded, and a lasting change is a line. Each is named where there
    is room, and under the pointer in any case."""
    along = (np.asarray(trace.x) for trace in figure.data if getattr(trace, "x", None) is not None)
    dated = [x for x in along if x.dtype.kind == "M" and len(x)]
    if not dated or not events:
        return figure
    first, last = pd.Timestamp(min(map(min, dated))), pd.Timestamp(max(map(max, dated)))
    is_hourly = any((x.astype("datetime64[D]") != x).any() and len(x) > 47 for x in dated)
    offset = pd.Timedelta(hours=0 if is_hourly and (last - first).days < 60 else -12)
    shapes, labels, free_from = [], [], [first] * ROWS
    for event in events:
        start = pd.Timestamp(event.first) + offset
        end = pd.Timestamp(event.last) + offset + pd.Timedelta(days=1) if event.last else last
        end = start if event.kind == "lasting" else end
        if start > last or end < first:
            continue
        start, end = max(start, first), min(end, last)
        line = {"color": theme.rgba(COLOUR, 0.55), "width": 1.5 if start == end else 0.7}
        place = {"x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
        shapes.append(
            {"type": "rect", "fillcolor": theme.rgba(COLOUR, 0.15), "line": line, **place}
        )
        is_late = start > last - LABEL_SHARE * (last - first)
        begins = start - is_late * LABEL_SHARE * (last - first)
        row = next((row for row, free in enumerate(free_from) if begins >= free), None)
        is_named = row is not None and (figure.layout.height or 450) >= NAMED_FROM_PX
        if row is not None:
            free_from[row] = begins + LABEL_SHARE * (last - first)
        labels.append({
            "x": start, "y": 0, "yref": "paper", "yanchor": "bottom", "yshift": 19 * (row or 0),
            "xanchor": ("right" if is_late else "left") if is_named else "center", "showarrow": False,
            "text": theme.text(event.name, 24) if is_named else "◆",
            "font": {"color": "white" if is_named else COLOUR, "size": 13},
            "hovertext": theme.text(f"{event.name}: {event.when}"),
            "bgcolor": LABEL if is_named else None,
        })  # fmt: skip
    layout = figure.layout
    return figure.update_layout(
        shapes=[*layout.shapes, *shapes], annotations=[*layout.annotations, *labels]
    )
