"""The figures of Service."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.service.analysis import Service
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map

MAPPED_STRETCHES = 4_000
MOST_LINES = 15


def _runs(result: Service) -> bool:
    return not result.lines.empty


def _of_the_map(result: Service) -> str:
    is_cut = len(result.stretches) > MAPPED_STRETCHES
    return (
        f"the {MAPPED_STRETCHES:,} stretches with the most vehicles"
        if is_cut
        else "all lines together"
    )


@exhibit("service.frequency_map", "How often vehicles come", _of_the_map, main=True, when=_runs)
def frequency_map(result: Service) -> Map:
    rows, plan = result.stretches.nlargest(MAPPED_STRETCHES, "vehicles")[::-1], Map()
    widest, minutes = 7 if len(rows) < 400 else 3.5, result.settings.frequent_minutes
    tips = [
        f"{words.count(vehicles, 'vehicle')} a day"
        + (f", every {words.figure(every)} minutes or better" if every > 0 else "")
        for vehicles, every in zip(rows.vehicles, rows.daytime_minutes, strict=True)
    ]
    width = (widest * np.sqrt(rows.vehicles / rows.vehicles.max())).clip(lower=1)
    colour = np.where(rows.is_frequent, theme.BLUE, theme.GREY)
    plan.add_network(result.dataset, dots=False)
    plan.add_bands(
        result.dataset, rows.assign(width=width, colour=colour, tip=tips, amount=rows.vehicles)
    )
    plan.legend = [
        Key("line", 5, theme.BLUE, f"Every {minutes} minutes or better, all day"),
        Key("line", 5, theme.GREY, "Less often"),
    ]
    return plan


def _busiest(result: Service) -> pd.DataFrame:
    sums = result.lines.groupby("line", as_index=False)[["trips", "vehicle_hours"]].sum(min_count=1)
    return sums.sort_values(["vehicle_hours", "trips"], ascending=False, kind="stable")


@exhibit("service.lines", "The lines with the most service", when=_runs)
def lines(result: Service) -> go.Figure:
    top = _busiest(result).head(10)
    names = list(map(Names.of(result.dataset).line, top.line))
    if top.vehicle_hours.isna().any():
        return charts.ranking(names, top.trips, "Trips", most=20)
    notes = [
        f"{words.figure(row.vehicle_hours)} · {words.count(row.trips, 'trip')}"
        for row in top.itertuples()
    ]
    return charts.ranking(names, top.vehicle_hours, "Vehicle-hours", notes, most=20)


def _of_headways(result: Service) -> str:
    cut = (
        f", on the {MOST_LINES} lines with the most service"
        if result.lines.line.nunique() > MOST_LINES
        else ""
    )
    return f"minutes between vehicles at the busiest stop{cut}"


@exhibit("service.headways", "Headways, hour by hour", _of_headways, main=True, when=_runs)
def headways(result: Service) -> go.Figure:
    ways = _busiest(result).head(MOST_LINES)[["line"]].merge(result.lines).reset_index(names="row")
    own = result.headways.merge(ways[["line", "direction", "row"]])
    hours = range(own.hour.min(), own.hour.max() + 1)
    departures, minutes = (
        charts.grid(own, each, row=ways.row, hour=hours)
        for each in ("departures", "headway_minutes")
    )
    texts = minutes.map(lambda gap: f"{gap:.0f}" if gap > 0 else "").to_numpy()
    cells = charts.heat(
        departures.where(departures > 0),
        "Vehicles<br>an hour",
        "%{z:.1~f} vehicles",
        text=texts,
        texttemplate="%{text}",
        textfont_size=12,
        zmax=1.5 * own.departures.max(),
        showscale=False,
    )
    names = charts.way_names(map(Names.of(result.dataset).line, ways.line), ways.towards_name)
    return theme.figure(
        cells,
        height=70 + 24 * len(ways),
        xaxis=theme.hour_axis(hours),
        yaxis={**theme.name_axis(names, None), "autorange": "reversed", "ticksuffix": " "},
    )


@exhibit(
    "service.fleet",
    "Vehicles on a trip",
    "without those on a layover",
    when=lambda result: len(result.fleet) > 0,
)
def fleet(result: Service) -> go.Figure:
    rows = result.fleet
    area = go.Scatter(
        x=rows.hour,
        y=rows.vehicles,
        mode="lines",
        fill="tozeroy",
        line={"color": theme.BLUE, "shape": "hv"},
        fillcolor=theme.rgba(theme.BLUE, 0.2),
        hovertemplate="%{y:,.1~f} vehicles<extra></extra>",
    )
    hours = range(int(rows.hour.min()), int(rows.hour.max()) + 1)
    return theme.figure(area, height=280, xaxis=theme.hour_axis(hours), yaxis_title_text="Vehicles")
