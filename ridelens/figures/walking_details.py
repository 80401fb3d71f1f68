"""Pictures for working on the Walking page: a single walk, and the ends of tracks."""

import numpy as np
import plotly.graph_objects as go

from ridelens.analytics.walking import wording
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.paths import lines_of, some
from ridelens.figures import floor_plan, theme

ENDS_DRAWN = 1500


def track_ends(result: Walking) -> go.Figure:
    hall, walks = result.hall, some(result.walks, ENDS_DRAWN)
    x, y = np.r_[walks.x0, walks.x1], np.r_[walks.y0, walks.y1]
    missed = np.r_[walks.origin, walks.destination] == ""
    dots = [
        go.Scatter(
            x=x[own], y=y[own], name=name, mode="markers", hoverinfo="skip",
            marker={"size": 5, "color": theme.rgba(colour, 0.55)}, unselected_marker_opacity=1,
        )
        for name, colour, own in (("In an entrance", theme.BLUE, ~missed), ("In none", theme.RED, missed))
    ]  # fmt: skip
    height = floor_plan.height_for(hall, 560) + 70
    legend = {"itemsizing": "constant"}
    return floor_plan.plan(
        hall, result.floor_plan, *dots, height=height, showlegend=True, legend=legend
    )


def one_walk(result: Walking, walk: int) -> go.Figure:
    """From a ring to a square, with a disc where the person was slowest for longest."""
    row, paths = result.walks.loc[walk], result.paths
    colour, rows = theme.RED if row.abnormal else theme.BLUE, paths.of(walk)
    ends = {"size": 9, "color": colour, "symbol": ["circle-open", "square"], "line_width": 2}
    traces = [
        floor_plan.strokes(lines_of(paths, [walk], 0.05), colour, 2),
        go.Scatter(
            x=[row.x0, row.x1], y=[row.y0, row.y1], mode="markers", marker=ends, hoverinfo="text",
            text=[wording.stamp(time, row.is_clock) for time in (row.start, row.end)],
        ),
    ]  # fmt: skip
    if row.stay:
        at = rows.start + paths.stillest(walk, result.settings.stay_seconds)
        disc = {"size": 22, "color": theme.rgba(theme.ORANGE, 0.7)}
        traces.insert(
            0, go.Scatter(x=[paths.x[at]], y=[paths.y[at]], marker=disc, hoverinfo="skip")
        )
    hall = result.hall
    return floor_plan.plan(
        hall, result.floor_plan, *traces, height=190, labels=False, axes=False, showlegend=False,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )  # fmt: skip
