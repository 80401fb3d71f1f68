"""The figures of Rider segments."""

import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import stations
from ridelens.analytics.segments.analysis import Segments
from ridelens.data import words
from ridelens.data.days import DAY_TYPES
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Map

COLLECTIONS = {"48_hours": "48 hours and totals", "168_hours": "168 hours"}
PALETTE = (*theme.PALETTE, "#00b0c0", "#e8707a")


def colour(result: Segments, segment: int) -> str:
    return PALETTE[result.colour_numbers[segment] % len(PALETTE)]


def _labels(result: Segments) -> list[str]:
    return [f"{row.segment}. {row.name}" for row in result.segments.itertuples()]


def _own(result: Segments, rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.segment == result.chosen.segment]


def _are_told_apart(result: Segments) -> bool:
    return result.are_told_apart


def _name(result: Segments) -> str:
    return result.chosen["name"]


@exhibit(
    "segments.sizes",
    "The segments",
    "share of riders, and of rides",
    main=True,
    when=_are_told_apart,
)
def sizes(result: Segments) -> go.Figure:
    found = result.segments
    notes = [
        f"{words.percent(row.card_share)} ({row.cards:,.0f}) · {words.percent(row.ride_share)} of rides"
        for row in found.itertuples()
    ]
    figure = charts.ranking(
        _labels(result),
        found.cards,
        "Riders",
        notes,
        [colour(result, n) for n in found.segment],
        60,
    )
    return figure.update_layout(
        height=50 + 28 * len(found), xaxis_range=[0, 1.5 * found.cards.max()]
    )


@exhibit("segments.week", "Their week", _name, main=True, when=_are_told_apart)
def week(result: Segments) -> go.Figure:
    start = result.dataset.rules.day_start
    hours = range(start, start + 24)
    clock = [hour % 24 for hour in hours]
    grid = charts.grid(_own(result, result.week), "rides", day=DAY_TYPES[:7], hour=clock)
    cells = charts.heat(
        grid.set_axis(hours, axis=1),
        "Rides",
        "%{y} %{customdata}: %{z:,} rides",
        colour(result, result.chosen.segment),
    )
    cells.update(y=[day[:3] for day in grid.index], customdata=[list(map(words.clock, hours))] * 7)
    return theme.figure(
        cells,
        *charts.crosses_on(cells),
        height=220,
        xaxis=theme.hour_axis(hours, 3),
        yaxis={"autorange": "reversed", "showgrid": False},
    )


@exhibit("segments.boarding_map", "Where they board", _name)
def boarding_map(result: Segments) -> Map:
    plan, known, rides = (
        Map(),
        stations(result.dataset),
        _own(result, result.boardings).set_index("station").rides,
    )
    plan.add_network(result.dataset, dots=False)
    plan.add_sized(known.loc[rides.index], rides, "boarding", colour(result, result.chosen.segment))
    return plan


@exhibit("segments.differences", "What sets them apart", "share of their rides, and of everyone's")
def differences(result: Segments) -> go.Figure:
    rows = _own(result, result.differences)
    notes = [
        f"{words.percent(row.share)} (all: {words.percent(row.everyone)})"
        for row in rows.itertuples()
    ]
    figure = charts.ranking(
        rows.feature, rows.share, "Share of rides", notes, colour(result, result.chosen.segment), 30
    )
    return figure.update_xaxes(range=[0, 2 * max(rows.share.dropna(), default=1)])


@exhibit("segments.tickets", "Their tickets", _name)
def tickets(result: Segments) -> go.Figure:
    rows = result.top_tickets
    notes = [f"{words.percent(rides, result.chosen.rides)} ({rides:,.0f})" for rides in rows.rides]
    colours = theme.colours(result.dataset.facts.rider_types)
    return charts.ranking(
        rows.rider_type.map(Names.of(result.dataset).fare_type),
        rows.rides,
        "Rides",
        notes,
        [colours[name] for name in rows.rider_type],
    )


@exhibit(
    "segments.districts",
    "The districts where they start their day",
    "a picture of those places, not of the riders",
)
def districts(result: Segments) -> go.Figure:
    rows = _own(result, result.districts).query("everyone != 0").head(12)
    notes = [f"{row.value:,.6g} (all: {row.everyone:,.6g})" for row in rows.round(1).itertuples()]
    unit = "Against the districts where all riders start"
    figure = charts.ranking(
        rows.attribute,
        rows.value / rows.everyone,
        unit,
        notes,
        colour(result, result.chosen.segment),
    )
    return figure.add_vline(1, line={"dash": "dash", "color": theme.GREY})


@exhibit("segments.plane", "All segments at a glance", "a dot is a rider")
def plane(result: Segments) -> go.Figure:
    dots = [
        go.Scatter(
            x=rows.x,
            y=rows.y,
            mode="markers",
            marker={"color": colour(result, n), "size": 5, "opacity": 0.6},
            hoverinfo="skip",
        )
        for n, rows in result.plane.groupby("segment")
    ]
    middles = result.plane.groupby("segment")[["x", "y"]].median()
    numbers = [theme.badge(x, y, n, n == result.chosen.segment) for n, x, y in middles.itertuples()]
    hidden = {"showticklabels": False, "showgrid": False, "ticks": ""}
    return theme.figure(
        *dots, height=340, showlegend=False, annotations=numbers,
        xaxis={**hidden, "title_text": "First principal component"}, yaxis={**hidden, "title_text": "Second"},
    )  # fmt: skip


@exhibit("segments.choice", "How many segments?", "higher means better separated")
def choice(result: Segments) -> go.Figure:
    lines = [
        go.Scatter(
            x=rows.clusters,
            y=rows.calinski_harabasz,
            mode="lines+markers",
            name=f"Group {n}",
            line={"width": 3, "color": PALETTE[(n - 1) % len(PALETTE)]},
        )
        for n, rows in result.choice.groupby("branch")
    ]
    return theme.figure(
        *lines,
        height=340,
        xaxis={"title_text": "Segments", "dtick": 1},
        yaxis_title_text="Calinski-Harabasz index",
    )


@exhibit("segments.variance", "How much a few components explain")
def variance(result: Segments) -> go.Figure:
    lines = [
        go.Scatter(
            x=rows.components,
            y=rows.explained,
            mode="lines",
            name=COLLECTIONS[name],
            line={"width": 3, "color": shade},
        )
        for (name, rows), shade in zip(
            result.variance.groupby("collection", sort=False), theme.PALETTE, strict=False
        )
    ]
    return theme.figure(
        *lines, height=320, xaxis_title_text="Principal components",
        yaxis={"title_text": "Variance explained", "tickformat": ".0%", "range": [0, 1.02]},
    )  # fmt: skip


@exhibit(
    "segments.collections",
    "48 hours against 168",
    lambda result: f"agreement {result.agreement:.2f}, where 1 is the same",
)
def collections(result: Segments) -> go.Figure:
    rows = result.collections
    grid = charts.grid(rows, "cards", segment=sorted(set(rows.segment)), other=result.matches)
    cells = charts.heat(
        grid.set_axis(range(1, grid.shape[1] + 1), axis=1), "Riders", "%{z:,} riders of the sample"
    )
    own = COLLECTIONS[result.settings.collection]
    other = next(name for name in COLLECTIONS.values() if name != own)
    return theme.figure(
        cells.update(y=grid.index),
        *charts.crosses_on(cells),
        height=320,
        xaxis={"title_text": f"Segments by {other}", "dtick": 1},
        yaxis={"title_text": f"By {own}", "dtick": 1, "autorange": "reversed", "showgrid": False},
    )


@exhibit(
    "segments.firmness",
    "How firmly each recurs",
    "when riders are resampled; under 0.6 it may be chance",
)
def firmness(result: Segments) -> go.Figure:
    firm = result.firmness.set_index("segment").firmness.reindex(
        result.segments.segment, fill_value=0
    )
    notes = [f"{value:.2f}" for value in firm]
    figure = charts.ranking(
        _labels(result),
        firm,
        "Overlap with its best match (Jaccard)",
        notes,
        [colour(result, n) for n in firm.index],
        60,
    )
    return figure.update_xaxes(range=[0, 1.1])
