"""The figures of a line's page."""

import plotly.graph_objects as go

from ridelens.analytics.line.analysis import Line
from ridelens.analytics.model.names import distinct
from ridelens.data import words
from ridelens.figures import charts, portraits, theme
from ridelens.figures.portraits import listed, part, small

trend, forecast = portraits.trend("line"), portraits.forecast("line")
fare_types, transfers = portraits.fare_types("line"), portraits.transfers("line")
unusual = portraits.unusual("line")


@part("line.day", "hours", "Its day", lambda r: f"share of {r.hours_are_of}")
def day(result: Line) -> go.Figure:
    rows = result.hours
    bars = go.Bar(
        x=rows.hour,
        y=rows.share,
        marker_color=theme.BLUE,
        customdata=list(map(words.clock, rows.hour)),
        hovertemplate="%{customdata}: %{y:.1%}<extra></extra>",
    )
    axis = theme.hour_axis(rows.hour, 3) | {"title_text": ""}
    return small(
        bars, *charts.crosses(rows.hour[rows.share.isna()]), xaxis=axis, yaxis_tickformat=".0%"
    )


@part("line.stations", "stations", "Busiest stations", lambda r: r.totals_are_of)
def stations(result: Line) -> go.Figure:
    rows = result.stations
    names = distinct(dict(rows["name"].items())).values()
    return listed(names, rows.boardings, opens=("station", rows.station))


@part("line.flows", "flows", "Largest flows", lambda r: r.flows_are_of)
def flows(result: Line) -> go.Figure:
    return listed(charts.pair_names(result.flows, 13), result.flows.as_shown)


@part("line.fullest", "fullest", "Fullest stretches", lambda r: r.loads_are_of)
def fullest(result: Line) -> go.Figure:
    return listed(charts.pair_names(result.fullest, 13), result.fullest.as_shown)
