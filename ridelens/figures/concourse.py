"""A hall's crowding, its gates and its queues."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.walking import density, timing
from ridelens.analytics.walking.analysis import Walking
from ridelens.data import words
from ridelens.figures import charts, hall_maps, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.hall_maps import LEVEL_COLOURS, PLACE

GATE = theme.GREEN
MOST_ROWS, MOST_LINES = 14, 6
ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}


def _has_density(result: Walking) -> bool:
    return len(result.levels) > 0


def _fullest(result: Walking) -> list[str]:
    return list(result.levels.zone.unique()[:MOST_ROWS])


@exhibit(
    "walking.level_map",
    "Where it gets crowded",
    lambda r: f"each {r.wide_grid.side_m:g} m square at its fullest",
    when=_has_density,
)
def level_map(result: Walking) -> go.Figure:
    return hall_maps.plan(
        result, hall_maps.by_level(**hall_maps.on_grid(result.wide_grid, result.densest))
    )


@exhibit(
    "walking.density_over_time",
    "Level of service by zone",
    lambda result: hall_maps.step_aside(result, result.density_timeline),
    when=_has_density,
)
def density_over_time(result: Walking) -> go.Figure:
    rows, zones = result.density_timeline, _fullest(result)
    wide = hall_maps.by_step(rows, rows.zone, "density").reindex(columns=zones)
    return theme.figure(
        hall_maps.by_level(wide.to_numpy(float).T, x=wide.index, ygap=2),
        height=max(240, 80 + 30 * len(zones)),
        xaxis={
            "title_text": hall_maps.time_title(rows.is_clock.iloc[0]),
            "tickangle": 0,
            "nticks": 6,
        },
        yaxis={**theme.name_axis(zones, 16), "autorange": "reversed", "ticksuffix": " "},
    )


@exhibit("walking.time_at_levels", "Time at each level", when=_has_density)
def time_at_levels(result: Walking) -> go.Figure:
    zones = _fullest(result)
    rows = result.levels[result.levels.zone.isin(zones)]
    bars = [
        go.Bar(
            x=own.share, y=list(range(len(zones))), orientation="h", name=level, customdata=own.minutes,
            marker_color=theme.rgba(LEVEL_COLOURS[level], 0.35 if level == "A" else 1),
            text=[words.percent(share) if share >= 0.08 else "" for share in own.share],
            textposition="inside", insidetextanchor="middle",
            hovertemplate=f"%{{x:.1%}}, %{{customdata:,.1~f}} min: {density.FEELS[level]}",
        )
        for level, own in rows.groupby("level")
    ]  # fmt: skip
    return theme.figure(
        *bars,
        barmode="stack",
        height=100 + 28 * len(zones),
        showlegend=True,
        legend_traceorder="normal",
        xaxis={"tickformat": ".0%", "range": [0, 1], "title_text": "Share of the time watched"},
        yaxis={**theme.name_axis(zones, 16), "autorange": "reversed", "ticksuffix": " "},
    )


@exhibit(
    "walking.speed_by_density",
    "Speed against density",
    "larger dots hold more windows",
    when=lambda result: len(result.speed_by_density) > 0,
)
def speed_by_density(result: Walking) -> go.Figure:
    rows = result.speed_by_density.dropna()
    colours = [LEVEL_COLOURS[level] for level in density.level(rows.density.to_numpy())]
    size = 8 + 14 * np.sqrt(rows.windows / rows.windows.max())
    return theme.figure(
        go.Scatter(
            x=rows.density, y=rows.speed, mode="lines+markers", line={"color": theme.GREY, "width": 1},
            marker={"size": size, "color": colours, "opacity": 1}, customdata=rows.windows,
            hovertemplate="%{y:.2f} m/s at %{x} per m², in %{customdata:,} windows<extra></extra>",
            cliponaxis=False,
        ),
        xaxis={"title_text": "People per m² in a zone", "rangemode": "tozero"},
        yaxis={"title_text": "Metres a second", "rangemode": "tozero"},
    )  # fmt: skip


def _has_gates(result: Walking) -> bool:
    return bool(result.gates.own)


def _ways(rows: pd.DataFrame) -> pd.Series:
    return rows.gate + " " + rows.direction.map(ARROWS)


def _count(walks: float) -> str:
    return "withheld" if pd.isna(walks) else f"{walks:,.0f}"


@exhibit("walking.gate_map", "Gates", "with the walks that cross each way", when=_has_gates)
def gate_map(result: Walking) -> go.Figure:
    gates = result.gates.own
    figure = hall_maps.plan(result, hall_maps.outlined(gates, GATE, 5), labels=False)
    middle = sum(result.hall.view[::2]) / 2
    for name, own in result.crossings.groupby("gate"):
        ways = " ".join(f"{ARROWS[r.direction]}{_count(r.walks)}" for r in own.itertuples())
        left, _, right, top = gates[name].bounds
        side = "left" if left + right < 2 * middle else "right"
        beside = {"x": left if side == "left" else right, "xanchor": side}
        text = f"<b>{theme.text(name, 18)}</b><br>{ways}"
        above = {"y": top, "yanchor": "bottom", "yshift": 4}
        figure.add_annotation(hall_maps.label(gates[name], text, GATE, **beside, **above))
    return figure


@exhibit("walking.gate_flows", "Flow at its peak", "with the mean in brackets", when=_has_gates)
def gate_flows(result: Walking) -> go.Figure:
    rows = result.crossings.head(MOST_ROWS)
    notes = [
        f"{words.figure(row.peak_per_metre_minute)} ({words.figure(row.per_metre_minute)})"
        for row in rows.itertuples()
    ]
    unit = "Walks per metre and minute"
    return charts.ranking(
        _ways(rows), rows.peak_per_metre_minute, unit, notes, GATE, in_own_order=True
    )


def _lines(
    rows: pd.DataFrame, series: pd.Series, names: list[str], value: str, unit: str
) -> go.Figure:
    wide = hall_maps.by_step(rows, series, value).reindex(columns=names[:MOST_LINES])
    lines = [
        go.Scatter(
            x=wide.index, y=wide[name], name=theme.text(name, 24), mode="lines+markers",
            line={"color": colour, "width": 2}, marker_size=3,
            hovertemplate=f"%{{y:.1f}} {unit.lower()}",
        )
        for name, colour in theme.colours(wide.columns).items()
    ]  # fmt: skip
    return theme.figure(
        *lines,
        height=280,
        showlegend=True,
        xaxis_title_text=hall_maps.time_title(rows.is_clock.iloc[0]),
        yaxis={"title_text": unit, "rangemode": "tozero"},
    )


@exhibit(
    "walking.flow_over_time",
    "Flow over time",
    lambda result: hall_maps.step_aside(result, result.flow_timeline),
    when=lambda result: len(result.flow_timeline) > 0,
)
def flow_over_time(result: Walking) -> go.Figure:
    rows, ways = result.flow_timeline, list(_ways(result.crossings))
    return _lines(rows, _ways(rows), ways, "per_metre_minute", "Per metre and minute")


def _has_queues(result: Walking) -> bool:
    return len(result.queues) > 0


@exhibit("walking.queue_map", "Stopping places", "with the people who stop there", when=_has_queues)
def queue_map(result: Walking) -> go.Figure:
    places = result.places.every
    filled = {"fill": "toself", "fillcolor": theme.rgba(PLACE, 0.35)}
    figure = hall_maps.plan(result, hall_maps.outlined(places, PLACE, 2, **filled))
    for row in result.queues.itertuples():
        text = f"<b>{theme.text(row.place, 18)}:</b> {_count(row.walks)}"
        above = {"y": places[row.place].bounds[3], "yanchor": "bottom"}
        figure.add_annotation(hall_maps.label(places[row.place], text, PLACE, **above))
    return figure


@exhibit(
    "walking.waits", "How long people wait", "the median, and the longest tenth", when=_has_queues
)
def waits(result: Walking) -> go.Figure:
    rows = result.queues.head(MOST_ROWS)
    notes = [
        f"{timing.duration(row.median_s)}; 1 in 10 over {timing.duration(row.p90_s)}"
        for row in rows.itertuples()
    ]
    return charts.ranking(rows.place, rows.median_s, "Median wait", notes, PLACE, 18, True)


@exhibit(
    "walking.queue_lengths",
    "How many are waiting",
    lambda result: hall_maps.step_aside(result, result.waiting_timeline),
    when=lambda result: len(result.waiting_timeline) > 0,
)
def queue_lengths(result: Walking) -> go.Figure:
    rows = result.waiting_timeline
    return _lines(rows, rows.place, list(result.queues.place), "people", "People waiting")
