"""The figures of the Walking page."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.paths import some
from ridelens.analytics.walking.topics.routes import CUTS, TRACKS_DRAWN
from ridelens.data import words
from ridelens.figures import charts, floor_plan, hall_maps, theme
from ridelens.figures.concourse import density_over_time as density_over_time
from ridelens.figures.concourse import flow_over_time as flow_over_time
from ridelens.figures.concourse import gate_flows as gate_flows
from ridelens.figures.concourse import gate_map as gate_map
from ridelens.figures.concourse import level_map as level_map
from ridelens.figures.concourse import queue_lengths as queue_lengths
from ridelens.figures.concourse import queue_map as queue_map
from ridelens.figures.concourse import speed_by_density as speed_by_density
from ridelens.figures.concourse import time_at_levels as time_at_levels
from ridelens.figures.concourse import waits as waits
from ridelens.figures.exhibit import exhibit
from ridelens.figures.hall_maps import heat, plan
from ridelens.figures.walking_change import changes as changes
from ridelens.figures.walking_change import day_parts as day_parts
from ridelens.figures.walking_change import density_change as density_change
from ridelens.figures.walking_change import stations as stations
from ridelens.figures.walking_change import trouble_change as trouble_change

ROUTES_COLOURED = 6


def _which(result: Walking) -> str:
    return result.settings.walk_route or "all routes"


def _trouble(result: Walking, squares: pd.DataFrame) -> go.Heatmap:
    top = max([4, *squares.value.dropna()])
    return heat(result.grid, squares, "Abnormal walks", theme.ramp(theme.RED), top)


def _near_the_top(squares: pd.DataFrame) -> float:
    return squares.value.quantile(0.98) if len(squares) else 1


@exhibit(
    "walking.trouble_spot",
    "Where people stop or stray",
    lambda result: result.focus.route,
    main=True,
)
def trouble_spot(result: Walking) -> go.Figure:
    places = result.places.every
    usual, spot = result.usual_paths.line.dropna(), result.ring.dropna()
    ring = {"size": 44, "symbol": "circle-open", "color": theme.RED, "line": {"width": 3}}
    return plan(
        result,
        floor_plan.strokes(
            usual, theme.rgba(theme.BLUE, 0.35), 1, name="Normal walks", showlegend=len(usual) > 0
        ),
        hall_maps.outlined(
            places, hall_maps.PLACE, name="Stopping places", showlegend=bool(places)
        ),
        _trouble(result, result.focus_trouble),
        go.Scatter(
            x=spot.x, y=spot.y, mode="markers", marker=ring, hoverinfo="skip", showlegend=False
        ),
        extra=55,
        showlegend=True,
        legend_itemsizing="constant",
    )


@exhibit(
    "walking.route_ranking", "PMI by route", "ranked without errands, with 95% intervals", main=True
)
def route_ranking(result: Walking) -> go.Figure:
    routes = result.ranked_routes
    return hall_maps.pmi_bars(routes, routes.route, routes.is_focus, "astray_")


def _timeline_aside(result: Walking) -> str:
    recording, seconds, _ = result.timeline_span
    among = f", in {recording}" if result.recordings > 1 else ""
    return f"{result.focus.route}, every {seconds:,} s{among}"


@exhibit("walking.pmi_over_time", "PMI over time", _timeline_aside)
def pmi_over_time(result: Walking) -> go.Figure:
    rows, (_, seconds, is_clock) = result.timeline.copy(), result.timeline_span
    rows["x"] = hall_maps.along_time(rows.start, seconds, is_clock)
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
        xaxis_title_text=hall_maps.time_title(is_clock),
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
    return plan(
        result, *(traces if rest else traces[1:]), extra=130, legend=legend, showlegend=True
    )


@exhibit(
    "walking.trouble_map", "Where abnormal walking happens", lambda r: f"{_which(r)}, errands aside"
)
def trouble_map(result: Walking) -> go.Figure:
    return plan(result, _trouble(result, result.trouble))


@exhibit("walking.presence_map", "Where people are", lambda r: f"on squares of {r.grid.side_m:g} m")
def presence_map(result: Walking) -> go.Figure:
    squares = result.presence
    minutes = heat(result.grid, squares, "Person-minutes", theme.ramp(), _near_the_top(squares))
    return plan(result, minutes)


@exhibit("walking.speed_map", "How fast they walk", lambda r: f"mean {r.mean_speed:.2f} m/s")
def speed_map(result: Walking) -> go.Figure:
    squares = result.speeds
    scale = [(0, theme.RED), (0.45, theme.rgba(theme.ORANGE, 0.6)), (1, theme.rgba(theme.SKY, 0.6))]
    return plan(
        result, heat(result.grid, squares, "Metres a second", scale, _near_the_top(squares))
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
