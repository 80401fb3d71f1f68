"""The figures of the Walking page."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.walking.analysis import CUTS, TRACKS_DRAWN, Walking
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.paths import some
from ridelens.data import words
from ridelens.figures import charts, floor_plan, theme
from ridelens.figures.exhibit import exhibit

HALF_PX = 400
ROUTES_COLOURED = 6


def _which(result: Walking) -> str:
    return result.settings.walk_route or "all routes"


def _plan(result: Walking, *traces: Any, extra: int = 55, **layout: Any) -> go.Figure:
    height = floor_plan.height_for(result.hall, HALF_PX, 400) + extra
    return floor_plan.plan(result.hall, result.floor_plan, *traces, height=height, **layout)


def _heat(result: Walking, squares: pd.DataFrame, unit: str, scale: Any, top: float) -> go.Heatmap:
    """Withheld squares stay blank: marks on them would trace single walks."""
    x, y, _ = result.grid
    values = np.full((len(y), len(x)), np.nan, np.float32)
    values[squares.row, squares.column] = squares.value
    return go.Heatmap(
        z=values,
        x=x,
        y=y,
        zmin=0,
        zmax=top,
        colorscale=scale,
        colorbar={
            "title": {"text": unit, "side": "right", "font": {"size": theme.FONT_SIZE}},
            "thickness": 10, "outlinewidth": 0, "len": 0.8, "nticks": 5, "xpad": 4,
        },
        hovertemplate=f"%{{z:.3~r}} {unit.lower()}<extra></extra>",
        hoverongaps=False,
    )  # fmt: skip


def _trouble(result: Walking, squares: pd.DataFrame) -> go.Heatmap:
    top = max([4, *squares.value.dropna()])
    return _heat(result, squares, "Abnormal walks", theme.ramp(theme.RED), top)


def _near_the_top(squares: pd.DataFrame) -> float:
    return squares.value.quantile(0.98) if len(squares) else 1


@exhibit(
    "walking.trouble_spot",
    "Where people stop or stray",
    lambda result: result.focus.route,
    main=True,
)
def trouble_spot(result: Walking) -> go.Figure:
    usual, spot = result.usual_paths.line.dropna(), result.ring.dropna()
    ring = {"size": 44, "symbol": "circle-open", "color": theme.RED, "line": {"width": 3}}
    return _plan(
        result,
        floor_plan.strokes(
            usual, theme.rgba(theme.BLUE, 0.35), 1, name="Normal walks", showlegend=len(usual) > 0
        ),
        _trouble(result, result.focus_trouble),
        go.Scatter(
            x=spot.x, y=spot.y, mode="markers", marker=ring, hoverinfo="skip", showlegend=False
        ),
        showlegend=True,
        legend_itemsizing="constant",
    )


@exhibit("walking.route_ranking", "PMI by route", "with its 95% interval", main=True)
def route_ranking(result: Walking) -> go.Figure:
    routes = result.ranked_routes
    rows = list(range(len(routes)))
    counts = [
        f"<b>{r.pmi:.0f}</b> ({r.abnormal:,.0f} of {r.tracks:,.0f})" if pd.notna(r.pmi) else ""
        for r in routes.itertuples()
    ]
    bars = go.Bar(
        x=routes.pmi,
        y=rows,
        orientation="h",
        marker_color=np.where(routes.is_focus, theme.rgba(theme.RED, 0.8), theme.rgba(theme.BLUE, 0.55)),
        error_x={
            "array": routes.high - routes.pmi, "arrayminus": routes.pmi - routes.low,
            "color": floor_plan.WALL, "thickness": 1.5, "width": 3,
        },
        customdata=routes[["low", "high"]],
        hovertemplate="PMI %{x:.1f}, from %{customdata[0]:.1f} to %{customdata[1]:.1f}<extra></extra>",
    )  # fmt: skip
    right = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
    return theme.figure(
        bars,
        height=70 + 32 * len(routes),
        margin_r=7 * max(map(len, counts)) - 45,
        annotations=[{"y": row, "text": text, **right} for row, text in enumerate(counts)],
        xaxis={
            "title_text": "Abnormal walks in 100",
            "range": [0, 1.03 * routes.high.max()],
            "tickangle": 0,
        },
        yaxis={
            **theme.name_axis(charts.known_names(routes.route, routes.pmi), 26),
            "autorange": "reversed",
            "ticksuffix": " ",
        },
    )


def _timeline_aside(result: Walking) -> str:
    recording, seconds, _ = result.timeline_span
    among = f", in {recording}" if result.recordings > 1 else ""
    return f"{result.focus.route}, every {seconds:,} s{among}"


@exhibit("walking.pmi_over_time", "PMI over time", _timeline_aside)
def pmi_over_time(result: Walking) -> go.Figure:
    rows, (_, seconds, is_clock) = result.timeline.copy(), result.timeline_span
    middle = rows.start + seconds / 2
    rows["x"] = pd.to_datetime(middle, unit="s") if is_clock else middle / 60
    # Under the axis, so that no one reads them as a PMI of 0.
    withheld = rows.x[rows.pmi.isna()]
    dots = [
        go.Scatter(
            x=part.x, y=part.pmi, name=name, mode="markers", cliponaxis=False,
            marker={"color": colour, "size": 5 + 7 * np.sqrt(part.tracks / rows.tracks.max())},
            error_y={
                "array": part.high - part.pmi, "arrayminus": part.pmi - part.low,
                "color": theme.rgba(colour, 0.3), "thickness": 3, "width": 0,
            },
            customdata=part[["abnormal", "tracks"]],
            hovertemplate="PMI %{y:.0f}: %{customdata[0]} of %{customdata[1]} walks<extra></extra>",
        )
        for name, colour, part in (
            ("A window, with its 95% interval (larger: more walks)", theme.BLUE, rows[rows.alert == 0]),
            ("Alert: clearly above its usual level", theme.RED, rows[rows.alert > 0]),
        )
        if len(part)
    ]  # fmt: skip
    return theme.figure(
        *dots,
        *charts.crosses(withheld, [-8] * len(withheld)),
        height=260,
        showlegend=True,
        yaxis={"title_text": "PMI", "range": [-12 if len(withheld) else -4, 104]},
        xaxis_title_text="Time" if is_clock else "Minutes into the recording",
    )


def _drawn(result: Walking) -> str:
    return f"{len(some(result.shown, TRACKS_DRAWN)):,} of {words.count(len(result.shown), 'walk')}"


@exhibit("walking.tracks_by_route", "Tracks by route", _drawn)
def tracks_by_route(result: Walking) -> go.Figure:
    paths = result.drawn_paths
    busiest = result.routes.sort_values(["tracks", "route"], ascending=[False, True]).route
    colours = theme.colours(busiest[:ROUTES_COLOURED])
    if result.settings.walk_route:
        colours = {result.settings.walk_route: colours.get(result.settings.walk_route, theme.BLUE)}
    rest = [line for route, lines in paths.items() if route not in colours for line in lines]
    traces = [
        floor_plan.strokes(
            rest, theme.rgba(theme.GREY, 0.3), 1, name="Other routes", legendrank=2000
        )
    ]
    for route, colour in colours.items():
        lines = paths.get(route, [])
        traces.append(
            floor_plan.strokes(lines, theme.rgba(colour, 0.6), 1, name=theme.text(route, 24))
        )
    legend = {"itemsizing": "constant", "yref": "container", "y": 0, "font": {"size": 13}}
    return _plan(
        result, *(traces if rest else traces[1:]), extra=130, legend=legend, showlegend=True
    )


@exhibit("walking.trouble_map", "Where abnormal walking happens", _which)
def trouble_map(result: Walking) -> go.Figure:
    return _plan(result, _trouble(result, result.trouble), extra=20)


@exhibit("walking.presence_map", "Where people are", lambda r: f"on squares of {r.grid[2]:g} m")
def presence_map(result: Walking) -> go.Figure:
    squares = result.presence
    heat = _heat(result, squares, "Person-minutes", theme.ramp(), _near_the_top(squares))
    return _plan(result, heat, extra=20)


@exhibit("walking.speed_map", "How fast they walk", lambda r: f"mean {r.mean_speed:.2f} m/s")
def speed_map(result: Walking) -> go.Figure:
    squares = result.speeds
    scale = [(0, theme.RED), (0.45, theme.rgba(theme.ORANGE, 0.6)), (1, theme.rgba(theme.SKY, 0.6))]
    return _plan(
        result, _heat(result, squares, "Metres a second", scale, _near_the_top(squares)), extra=20
    )


@exhibit(
    "walking.features_by_class",
    "F1 to F7 by class",
    "boxes hold the middle half, whiskers 5% to 95%",
)
def features_by_class(result: Walking) -> go.Figure:
    figure = theme.figure(height=480, margin_t=70, legend={"y": 1.08}, showlegend=True)
    titles = [f"{name.upper()} {label}" for name, (label, _) in FEATURES.items()]
    figure.set_subplots(
        2, 4, subplot_titles=titles, horizontal_spacing=0.085, vertical_spacing=0.14
    )
    for at, (name, (_, unit)) in enumerate(FEATURES.items()):
        place = {"row": at // 4 + 1, "col": at % 4 + 1}
        spread = result.feature_spread
        for _, row in spread[spread.feature == name].iterrows():
            walks = "withheld" if pd.isna(row.walks) else words.count(row.walks, "walk")
            box = go.Box(
                x=[int(row.abnormal)],
                name=f"{'Abnormal' if row.abnormal else 'Normal'} ({walks})",
                marker_color=theme.RED if row.abnormal else theme.BLUE,
                showlegend=not at,
                hoverinfo="y",
                **{part: [row[part]] for part in CUTS},
            )
            figure.add_trace(box, **place)
        axis = {"title": {"text": unit, "standoff": 4}, "rangemode": "tozero", "zeroline": False}
        figure.update_yaxes(**axis, gridcolor=theme.FAINT, **place)
    return figure.update_xaxes(visible=False).update_annotations(font_size=theme.FONT_SIZE)
