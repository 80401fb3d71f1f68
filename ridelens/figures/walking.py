"""The figures of the Walking page."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.privacy import LEAST_CARDS
from ridelens.analytics.walking import pmi
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.features import FEATURES
from ridelens.data import words
from ridelens.figures import floor_plan, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.floor_plan import lines_of, some

HALF_PX = 400
ROUTES_RANKED, ROUTES_COLOURED = 8, 6
TRACKS_DRAWN = 400
MOST_BARS = 150


def _which(result: Walking) -> str:
    return result.settings.walk_route or "all routes"


def _plan(result: Walking, *traces: Any, extra: int = 55, **layout: Any) -> go.Figure:
    height = floor_plan.height_for(result.judge.hall, HALF_PX, 400) + extra
    return floor_plan.plan(result.judge.hall, result.floor_plan, *traces, height=height, **layout)


def _heat(result: Walking, grid: np.ndarray, unit: str, scale: Any, top: float) -> go.Heatmap:
    return go.Heatmap(
        z=grid.astype(np.float32),
        x=result.floor.x,
        y=result.floor.y,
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


def _trouble(result: Walking, walks: pd.DataFrame) -> go.Heatmap:
    grid = result.floor.trouble(result.mask(walks[walks.abnormal]))
    shown = np.where(grid >= (LEAST_CARDS if result.unsent else 1), grid, np.nan)
    return _heat(result, shown, "Abnormal walks", theme.ramp(theme.RED), max(grid.max(), 4))


@exhibit("Where people stop or stray", lambda result: result.focus.route, main=True)
def trouble_spot(result: Walking) -> go.Figure:
    walks = result.routed[result.routed.route == result.focus.route]
    usual = lines_of(
        result.paths, some(walks[~walks.abnormal], 60).index[: 0 if result.unsent else None]
    )
    x, y = result.hotspot or (None, None)
    ring = {"size": 44, "symbol": "circle-open", "color": theme.RED, "line": {"width": 3}}
    return _plan(
        result,
        floor_plan.strokes(usual, theme.rgba(theme.BLUE, 0.35), 1, name="Normal walks"),
        _trouble(result, walks),
        go.Scatter(x=[x], y=[y], mode="markers", marker=ring, hoverinfo="skip", showlegend=False),
        showlegend=True,
        legend_itemsizing="constant",
    )


@exhibit("PMI by route", "with its 95% interval", main=True)
def route_ranking(result: Walking) -> go.Figure:
    routes = result.routes
    chosen = routes.route == result.focus.route
    routes = routes[chosen | (routes.index < ROUTES_RANKED - (not chosen[:ROUTES_RANKED].any()))]
    rows = list(range(len(routes)))
    counts = [f"<b>{r.pmi:.0f}</b> ({r.abnormal:,} of {r.tracks:,})" for r in routes.itertuples()]
    bars = go.Bar(
        x=routes.pmi,
        y=rows,
        orientation="h",
        marker_color=np.where(chosen[routes.index], theme.rgba(theme.RED, 0.8), theme.rgba(theme.BLUE, 0.55)),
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
        yaxis={**theme.name_axis(routes.route, 26), "autorange": "reversed", "ticksuffix": " "},
    )


def _timeline(result: Walking) -> tuple[pd.DataFrame, int]:
    """The windows of the route in focus in its busiest recording, and the seconds in a bar."""
    windows, route = result.windows, result.focus
    own = windows[(windows.origin == route.origin) & (windows.destination == route.destination)]
    own = own[own.recording == own.groupby("recording").tracks.sum().idxmax()]
    seconds = result.settings.window_seconds
    return own, seconds * (int(np.ptp(own.start) / seconds) // MOST_BARS + 1)


def _has_windows(result: Walking) -> bool:
    windows, route = result.windows, result.focus
    return bool(
        ((windows.origin == route.origin) & (windows.destination == route.destination)).any()
    )


def _timeline_aside(result: Walking) -> str:
    own, seconds = _timeline(result)
    among = f", in {own.recording.iloc[0]}" * (result.routed.recording.nunique() > 1)
    return f"{result.focus.route}, every {seconds:,} s{among}"


@exhibit("PMI over time", _timeline_aside, when=_has_windows)
def pmi_over_time(result: Walking) -> go.Figure:
    own, seconds = _timeline(result)
    summed = own.groupby(own.start // seconds * seconds)[["tracks", "abnormal", "alert"]].sum()
    rows = pmi.with_index(summed)
    is_clock = result.routed.is_clock[result.routed.recording == own.recording.iloc[0]].iloc[0]
    middle = rows.index + seconds / 2
    rows["x"] = pd.to_datetime(middle, unit="s") if is_clock else middle / 60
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
        height=260,
        showlegend=True,
        yaxis={"title_text": "PMI", "range": [-4, 104]},
        xaxis_title_text="Time" if is_clock else "Minutes into the recording",
    )


def _drawn(result: Walking) -> str:
    return f"{len(some(result.shown, TRACKS_DRAWN)):,} of {words.count(len(result.shown), 'walk')}"


@exhibit("Tracks by route", _drawn, private=True)
def tracks_by_route(result: Walking) -> go.Figure:
    drawn = some(result.shown, TRACKS_DRAWN)
    busiest = result.routes.sort_values(["tracks", "route"], ascending=[False, True]).route
    colours = theme.colours(busiest[:ROUTES_COLOURED])
    if result.settings.walk_route:
        colours = {result.settings.walk_route: colours.get(result.settings.walk_route, theme.BLUE)}
    rest = lines_of(result.paths, drawn.index[~drawn.route.isin(colours)])
    traces = [
        floor_plan.strokes(
            rest, theme.rgba(theme.GREY, 0.3), 1, name="Other routes", legendrank=2000
        )
    ]
    for route, colour in colours.items():
        lines = lines_of(result.paths, drawn.index[drawn.route == route])
        traces.append(
            floor_plan.strokes(lines, theme.rgba(colour, 0.6), 1, name=theme.text(route, 24))
        )
    legend = {"itemsizing": "constant", "yref": "container", "y": 0, "font": {"size": 13}}
    return _plan(result, *traces[not rest :], extra=130, legend=legend, showlegend=True)


@exhibit("Where abnormal walking happens", _which)
def trouble_map(result: Walking) -> go.Figure:
    return _plan(result, _trouble(result, result.shown), extra=20)


@exhibit("Where people are", lambda r: f"on squares of {r.floor.square_m:g} m")
def presence_map(result: Walking) -> go.Figure:
    grid = result.floor.presence(result.mask(result.shown))
    top = np.quantile(grid[grid > 0], 0.98) if grid.any() else 1
    shown = np.where(grid >= (LEAST_CARDS if result.unsent else 1), grid, np.nan)
    return _plan(result, _heat(result, shown, "Person-minutes", theme.ramp(), top), extra=20)


@exhibit("How fast they walk", lambda r: f"mean {r.mean_speed:.2f} m/s")
def speed_map(result: Walking) -> go.Figure:
    grid = result.floor.speed(result.mask(result.shown))
    top = np.nanquantile(grid, 0.98) if np.isfinite(grid).any() else 1
    scale = [(0, theme.RED), (0.45, theme.rgba(theme.ORANGE, 0.6)), (1, theme.rgba(theme.SKY, 0.6))]
    return _plan(result, _heat(result, grid, "Metres a second", scale, top), extra=20)


@exhibit("F1 to F7 by class", "boxes hold the middle half, whiskers 5% to 95%")
def features_by_class(result: Walking) -> go.Figure:
    figure = theme.figure(height=480, margin_t=70, legend={"y": 1.08}, showlegend=True)
    titles = [f"{name.upper()} {label}" for name, (label, _) in FEATURES.items()]
    figure.set_subplots(
        2, 4, subplot_titles=titles, horizontal_spacing=0.085, vertical_spacing=0.14
    )
    for at, (name, (_, unit)) in enumerate(FEATURES.items()):
        place = {"row": at // 4 + 1, "col": at % 4 + 1}
        for abnormal, walks in result.shown.groupby("abnormal"):
            cuts = walks[name].quantile([0.05, 0.25, 0.5, 0.75, 0.95]).round(3)
            parts = ("lowerfence", "q1", "median", "q3", "upperfence")
            box = go.Box(
                x=[int(abnormal)],
                name=f"{'Abnormal' if abnormal else 'Normal'} ({words.count(len(walks), 'walk')})",
                marker_color=theme.RED if abnormal else theme.BLUE,
                showlegend=not at,
                hoverinfo="y",
                **{part: [cut] for part, cut in zip(parts, cuts, strict=True)},
            )
            figure.add_trace(box, **place)
        axis = {"title": {"text": unit, "standoff": 4}, "rangemode": "tozero", "zeroline": False}
        figure.update_yaxes(**axis, gridcolor=theme.FAINT, **place)
    return figure.update_xaxes(visible=False).update_annotations(font_size=theme.FONT_SIZE)
