"""The figures of the Overview."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names, with_ids
from ridelens.analytics.model.network import stations, without_routes
from ridelens.analytics.model.ridership import NO_TYPE
from ridelens.analytics.overview.analysis import RANKED_FLOWS, Overview
from ridelens.data import words
from ridelens.data.days import HOLIDAY, WEEKEND, WORKING
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Map

without_slider = partial(exhibit, has_slider=False)
"""The main slider changes the map of flows alone."""
DAY_MS = 86_400_000
MOST_BARS = 200
"""More days than this are drawn as dots."""
RANKED_LINES = 12
PART = "part"
DAYS = {
    WORKING: ("Working day", theme.BLUE),
    WEEKEND: ("Weekend", theme.ORANGE),
    HOLIDAY: ("Holiday", theme.GREEN),
    PART: ("Part of a day", theme.GREY),
}


def _unit(result: Overview) -> str:
    """'Rides', 'Entries'."""
    return words.several(result.noun).capitalize()


def _basis(result: Overview) -> str:
    return result.basis


def _with(table: str) -> Callable[[Overview], bool]:
    return lambda result: table in result.filled


def _day_name(day_type: str) -> str:
    return DAYS[day_type][0] if day_type in DAYS else day_type


@without_slider(
    "overview.rides_by_day", lambda r: f"{_unit(r)} by day", main=True, for_source=_with("days")
)
def rides_by_day(result: Overview) -> go.Figure:
    assert result.span
    first, last = map(pd.Timestamp, result.span)
    days = result.days[result.days.day.between(first, last)]
    groups = np.where(days.whole, result.dataset.calendar.groups(days.day), PART)
    is_long = (last - first).days > MOST_BARS
    hover = f"%{{x|%a %-d %b %Y}}: %{{y:,.0f}} {_unit(result).lower()}<extra></extra>"
    marks = []
    for group, (name, colour) in DAYS.items():
        if len(rows := days[groups == group]):
            shared = {"x": rows.day, "y": rows.rides, "name": name, "hovertemplate": hover}
            marks.append(
                go.Scatter(mode="markers", marker={"color": colour, "size": 4}, **shared)
                if is_long
                else go.Bar(marker_color=colour, width=0.85 * DAY_MS, **shared)
            )
    figure = theme.figure(
        *marks,
        *charts.crosses(days.day[days.rides.isna()]),
        height=290,
        yaxis={"title_text": _unit(result), "rangemode": "tozero"},
        legend_itemsizing="constant",
        barmode="overlay",
        showlegend=True,
    )
    few = {"tickvals": days.day} if len(days) < 8 else {}
    # Plotly would leave a margin of half the gap between two holidays.
    margin = max(pd.Timedelta(hours=16), (last - first) / 100)
    return figure.update_xaxes(
        tickformat="%b %Y" if is_long else "%-d %b", range=[first - margin, last + margin], **few
    )


@without_slider(
    "overview.periods",
    lambda r: f"{_unit(r)} {'on an average day' if r.basis else 'by period'}",
    main=True,
    for_source=_with("periods"),
)
def periods(result: Overview) -> go.Figure:
    """Types of day lie side by side, and are never stacked."""
    rows, unit = result.periods, _unit(result)
    names = (
        rows.day_type.astype("str").fillna("A day" if result.basis else "All days").map(_day_name)
    )
    if rows.first_day.nunique() < 2:
        return charts.ranking(names, rows.rides, unit, in_own_order=True)
    hover = f"%{{customdata}}: %{{y:,.0f}} {unit.lower()}<extra></extra>"
    marks = []
    for name, colour in theme.colours(names.unique()).items():
        own = rows[names == name]
        spans = [words.period(*span) for span in zip(own.first_day, own.last_day, strict=True)]
        length = own.last_day - own.first_day
        shared = {"y": own.rides, "name": name, "customdata": spans, "hovertemplate": hover}
        shared |= {"x": own.first_day + length / 2, "marker_color": colour}
        marks.append(
            go.Scatter(mode="lines+markers", **shared)
            if result.basis or names.nunique() > 1
            else go.Bar(width=0.85 * DAY_MS * (length.dt.days + 1), **shared)
        )
    return theme.figure(
        *marks,
        *charts.crosses(rows.first_day[rows.rides.isna()]),
        height=290,
        xaxis_tickformat="%b %Y",
        yaxis={"title_text": unit, "rangemode": "tozero"},
        showlegend=names.nunique() > 1 or rows.rides.hasnans,
    )


@without_slider("overview.week", "The week, hour by hour", main=True, for_source=_with("week"))
def week(result: Overview) -> go.Figure:
    """Without any whole day it shows the riders as counted, and not a mean."""
    rows, unit = result.week, _unit(result)
    hours = range(rows.hour.min(), rows.hour.max() + 1)
    column, pace = ("per_day", "a day") if result.whole_day_types else ("rides", "in all")
    day_types = result.whole_day_types or rows.day_type.unique()
    grid = charts.grid(rows, column, day_type=day_types, hour=hours)
    hover = f"%{{y}}, %{{customdata}}: %{{z:,.0f}} {unit.lower()} {pace}"
    heat = charts.heat(grid, f"{unit}<br>{pace}", hover)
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


@without_slider(
    "overview.hours",
    lambda r: f"{_unit(r)} by hour",
    _basis,
    main=True,
    for_source=lambda r: "hours" in r.filled and ("week" not in r.filled or r.is_of_one_day),
)
def hours(result: Overview) -> go.Figure:
    rows = result.hours
    bars = go.Bar(
        x=rows.hour,
        y=rows.rides,
        marker_color=theme.BLUE,
        customdata=list(map(words.clock, rows.hour)),
        hovertemplate=f"%{{customdata}}: %{{y:,.0f}} {_unit(result).lower()}<extra></extra>",
        showlegend=False,
    )
    return theme.figure(
        bars,
        *charts.crosses(rows.hour[rows.rides.isna()]),
        height=290,
        xaxis=theme.hour_axis(rows.hour),
        yaxis_title_text=_unit(result),
    )


def _true_lines(result: Overview) -> pd.DataFrame:
    return result.lines[result.lines.line != NO_TYPE]


@without_slider(
    "overview.lines",
    "Busiest lines",
    _basis,
    for_source=_with("lines"),
    when=lambda result: not _true_lines(result).empty,
)
def lines(result: Overview) -> go.Figure:
    busiest = _true_lines(result).head(RANKED_LINES)
    return charts.ranking(
        busiest.line.map(Names.of(result.dataset).line),
        busiest.rides,
        _unit(result),
        opens=("line", busiest.line),
    )


@without_slider("overview.fare_types", "Fare types", _basis)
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
        types.rider_type.map(Names.of(result.dataset).fare_type),
        types.rides,
        _unit(result),
        [f"{words.percent(s)} ({n:,.0f})" for s, n in zip(types.share, types.rides, strict=True)],
        [colours.get(name, theme.GREY) for name in types.rider_type],
    )


def _at_stations(result: Overview) -> tuple[pd.DataFrame, pd.Series]:
    if result.noun == "exit":
        return result.alightings, result.alightings.alightings
    rows = without_routes(result.stations, result.dataset)
    return rows, rows.boardings


def _station_noun(result: Overview) -> str:
    return "boarding" if result.noun == "ride" else result.noun


@without_slider(
    "overview.station_map",
    lambda r: f"{words.several(_station_noun(r)).capitalize()} by station",
    _basis,
    for_source=_with("stations"),
)
def station_map(result: Overview) -> Map:
    plan, (used, riders) = Map(), _at_stations(result)
    plan.add_network(result.dataset, dots=False)
    riders = riders.set_axis(used.station)
    plan.add_sized(used.set_index("station"), riders, _station_noun(result), theme.BLUE)
    return plan


@without_slider(
    "overview.busiest_stations", "Busiest stations", _basis, for_source=_with("stations")
)
def busiest_stations(result: Overview) -> go.Figure:
    types = len(result.dataset.facts.rider_types) if "rider_types" in result.filled else 0
    most, (used, riders) = max(11 - min(types + 1, 8), 4), _at_stations(result)
    unit = words.several(_station_noun(result)).capitalize()
    names = with_ids(used["name"], used.station)
    return charts.ranking(
        names.head(most),
        riders.head(most),
        unit,
        most=34,
        opens=("station", used.station.head(most)),
    )


def _rides_a_day(result: Overview) -> str:
    return f"rides {result.mean_day.per}"


@exhibit(
    "overview.flow_map",
    "The top flows",
    _rides_a_day,
    when=lambda result: result.has_flows,
    for_source=_with("od"),
    main=True,
    expands=True,
)
def flow_map(result: Overview) -> Map:
    plan, flows = Map(), result.top_flows.head(result.settings.top_flows)
    plan.add_network(result.dataset)
    plan.add_flows(flows, "as_shown", stations(result.dataset), "ride", per=result.mean_day.per)
    return plan


@without_slider("overview.top_flows", "Busiest pairs of stations", expands=True)
def top_flows(result: Overview) -> go.Figure:
    flows, unit = result.top_flows.head(RANKED_FLOWS), words.capital(_rides_a_day(result))
    return charts.ranking(charts.pair_names(flows), flows.as_shown, unit, most=44)


@without_slider("overview.od_matrix", "From station to station", _rides_a_day, expands=True)
def od_matrix(result: Overview) -> go.Figure:
    names = stations(result.dataset)["name"]
    return charts.matrix(result.od, result.matrix_stations, names)
