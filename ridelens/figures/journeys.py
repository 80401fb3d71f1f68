"""The figures of Journey times."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.journeys.analysis import Journeys
from ridelens.analytics.model.names import Names
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit


def _dots(rows: pd.DataFrame, name: str, colour: str, opacity: float, most: float) -> go.Scatter:
    size = (22 * np.sqrt(rows.rides / most)).clip(lower=4).fillna(4)
    return go.Scatter(
        x=rows.km,
        y=rows.median_minutes,
        name=name,
        mode="markers",
        marker={"color": colour, "opacity": opacity, "size": size.round(1), "line_width": 0},
        customdata=[
            f"{theme.text(row.origin_name)} → "
            f"{theme.text(row.destination_name)}<br>{words.count(row.rides, 'ride')}"
            for row in rows.itertuples()
        ],
        hovertemplate="%{customdata}, %{x:.1f} km in %{y:.1f} minutes<extra></extra>",
    )


@exhibit(
    "journeys.distance",
    "Time against distance",
    "a dot is a pair of stations, sized by its rides",
    main=True,
    when=lambda result: result.has_distances,
)
def distance(result: Journeys) -> go.Figure:
    rows = result.busiest.dropna(subset="rides")
    usual = rows.dropna(subset="usual_minutes").sort_values("km")
    line = {"color": theme.DARK_GREY, "width": 2, "dash": "dash"}
    traces = [
        _dots(rows, "Pairs", theme.BLUE, 0.35, rows.rides.max()),
        go.Scatter(
            x=usual.km,
            y=usual.usual_minutes,
            name="Usual for the distance",
            mode="lines",
            line=line,
            hoverinfo="skip",
        ),
        _dots(
            result.slowest.dropna(subset="rides"),
            "Clearly slower",
            theme.ORANGE,
            0.85,
            rows.rides.max(),
        ),
    ]
    return theme.figure(
        *traces,
        height=430,
        showlegend=True,
        legend_itemsizing="constant",
        xaxis={"title_text": "Kilometres", "rangemode": "tozero"},
        yaxis={"title_text": "Median minutes", "rangemode": "tozero"},
    )


def _ranked(top: pd.DataFrame, minutes: pd.Series, usual: pd.Series) -> go.Figure:
    notes = [
        f"{words.figure(own)} min<br>not {words.figure(other)}"
        for own, other in zip(minutes, usual, strict=True)
    ]
    return charts.flow_ranking(
        top, top.excess_hours, "By all the time lost", theme.ORANGE, 22, notes
    )


@exhibit(
    "journeys.slowest",
    "Slowest for their distance",
    main=True,
    when=lambda result: len(result.slowest) > 0,
)
def slowest(result: Journeys) -> go.Figure:
    top = result.slowest.head(8)
    return _ranked(top, top.median_minutes, top.usual_minutes)


@exhibit(
    "journeys.least_reliable",
    "Least reliable for their distance",
    "the minutes to allow on top, to be in time 9 days in 10",
    when=lambda result: len(result.least_reliable) > 0,
)
def least_reliable(result: Journeys) -> go.Figure:
    top = result.least_reliable.head(8)
    return _ranked(top, top.p90_minutes - top.median_minutes, top.usual_buffer)


@exhibit("journeys.hours", "Through the day", "by the hour of boarding", main=True)
def hours(result: Journeys) -> go.Figure:
    rows = result.busy_hours
    lines = {
        "p90_minutes": ("9 in 10 take up to", theme.ORANGE, "solid"),
        "median_minutes": ("Median", theme.BLUE, "solid"),
    }
    if result.has_timetable:
        lines["scheduled_minutes"] = "Timetable", theme.DARK_GREY, "dash"
    traces = [
        go.Scatter(
            x=rows.hour,
            y=rows[column],
            name=name,
            mode="lines+markers",
            line={"color": colour, "dash": dash},
            hovertemplate="%{y:.1f} minutes",
        )
        for column, (name, colour, dash) in lines.items()
    ]
    return theme.figure(
        *traces,
        *charts.crosses(rows.hour[rows.rides.isna()]),
        height=360,
        showlegend=True,
        xaxis=theme.hour_axis(range(rows.hour.min(), rows.hour.max() + 1), 3),
        yaxis={"title_text": "Minutes", "rangemode": "tozero"},
    )


@exhibit(
    "journeys.lines",
    "Speed by line",
    "the median, on the busiest lines",
    when=lambda result: result.has_distances and len(result.lines) > 1,
)
def lines(result: Journeys) -> go.Figure:
    top = result.busiest_lines
    notes = [
        f"{words.figure(row.speed_kmh)} · {words.figure(row.median_minutes)} min a ride"
        for row in top.itertuples()
    ]
    return charts.ranking(
        map(Names.of(result.dataset).line, top.line), top.speed_kmh, "km/h, from tap to tap", notes
    )
