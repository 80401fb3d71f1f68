"""The figures of the Overview."""

import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.network import stations
from ridelens.analytics.overview.analysis import RANKED_FLOWS, Overview
from ridelens.data import words
from ridelens.data.days import DAY_TYPES, HOLIDAY, WORKING_DAYS
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Map


@exhibit("overview.rides_by_day", "Rides by day", main=True)
def rides_by_day(result: Overview) -> go.Figure:
    days = result.days
    kinds = {
        "Working day": (WORKING_DAYS, theme.BLUE),
        "Weekend": (DAY_TYPES[5:7], theme.ORANGE),
        "Holiday": ((HOLIDAY,), theme.GREEN),
    }
    bars = [
        go.Bar(
            x=rows.day,
            y=rows.rides,
            name=name,
            marker_color=colour,
            width=0.85 * 86_400_000,
            hovertemplate="%{x|%a %-d %b %Y}: %{y:,.0f} rides<extra></extra>",
        )
        for name, (types, colour) in kinds.items()
        if len(rows := days[days.day_type.isin(types)])
    ]
    figure = theme.figure(
        *bars,
        *charts.crosses(days.day[days.rides.isna()]),
        height=290,
        yaxis_title_text="Rides",
        barmode="overlay",
        showlegend=True,
    )
    few = {"tickvals": days.day} if len(days) < 8 else {}
    return figure.update_xaxes(tickformat="%-d %b", **few)


@exhibit("overview.week", "The week, hour by hour", main=True)
def week(result: Overview) -> go.Figure:
    rows = result.week
    hours = range(rows.hour.min(), rows.hour.max() + 1)
    grid = charts.grid(rows, "per_day", day_type=rows.day_type.unique(), hour=hours)
    heat = charts.heat(grid, "Rides<br>a day", "%{y}, %{customdata}: %{z:,.0f} rides a day")
    heat.update(
        y=[day[:3] for day in grid.index], customdata=[list(map(words.clock, hours))] * len(grid)
    )
    return theme.figure(
        heat,
        *charts.crosses_on(heat),
        height=290,
        xaxis=theme.hour_axis(hours),
        yaxis={"autorange": "reversed", "showgrid": False},
    )


@exhibit("overview.fare_types", "Fare types")
def fare_types(result: Overview) -> go.Figure:
    types = result.rider_types
    if len(types) > 10:
        rest = {
            "rider_type": f"{len(types) - 9} others",
            **types[9:][["rides", "share"]].sum(skipna=False),
        }
        types = pd.concat([types[:9], pd.DataFrame([rest])])
    colours = theme.colours(result.dataset.facts.rider_types)
    return charts.ranking(
        types.rider_type,
        types.rides,
        "Rides",
        [f"{words.percent(s)} ({n:,.0f})" for s, n in zip(types.share, types.rides, strict=True)],
        [colours.get(name, theme.GREY) for name in types.rider_type],
    )


@exhibit("overview.station_map", "Boardings by station")
def station_map(result: Overview) -> Map:
    plan, used = Map(), result.stations.set_index("station")
    plan.add_network(result.dataset, dots=False)
    plan.add_sized(used, used.boardings, "boarding", theme.BLUE)
    return plan


@exhibit("overview.busiest_stations", "Busiest stations")
def busiest_stations(result: Overview) -> go.Figure:
    room = 12 - min(len(result.dataset.facts.rider_types) + 1, 8)
    busiest = result.stations.head(max(room - 1, 4))
    return charts.ranking(busiest["name"], busiest.boardings, "Boardings", most=34)


@exhibit(
    "overview.flow_map",
    "The top flows",
    when=lambda result: result.has_flows,
    main=True,
    expands=True,
)
def flow_map(result: Overview) -> Map:
    plan, known = Map(), stations(result.dataset)
    plan.add_network(result.dataset)
    plan.add_flows(result.top_flows.head(result.settings.top_flows), "expanded", known, "ride")
    return plan


@exhibit("overview.top_flows", "Busiest pairs of stations", expands=True)
def top_flows(result: Overview) -> go.Figure:
    flows = result.top_flows.head(RANKED_FLOWS)
    return charts.ranking(charts.pair_names(flows), flows.expanded, "Rides", most=44)


@exhibit("overview.od_matrix", "From station to station", expands=True)
def od_matrix(result: Overview) -> go.Figure:
    names = stations(result.dataset)["name"]
    return charts.matrix(result.od, result.matrix_stations, names)
