"""The figures of a station's page."""

import plotly.graph_objects as go

from ridelens.analytics.station.analysis import Station
from ridelens.data import words
from ridelens.figures import portraits, theme
from ridelens.figures.portraits import listed, part, small

trend, forecast = portraits.trend("station"), portraits.forecast("station")
fare_types, transfers = portraits.fare_types("station"), portraits.transfers("station")
unusual = portraits.unusual("station")
DAYS = {"working": "on a working day", "other": "on a day off", "all": "on a mean day"}


@part("station.day", "hours", "Its day", lambda r: f"an hour, {DAYS[r.hours.days[0]]}")
def day(result: Station) -> go.Figure:
    rows = result.hours[result.hours.days == result.hours.days[0]]
    curves = [
        go.Scatter(
            x=own.hour,
            y=own.riders,
            name=direction.capitalize(),
            mode="lines",
            line_color=theme.BLUE if direction == "entries" else theme.ORANGE,
            customdata=list(map(words.clock, own.hour)),
            hovertemplate="%{customdata}: %{y:,.0f}",
        )
        for direction, own in rows.groupby("direction")
    ]
    return small(
        *curves, showlegend=True, xaxis=theme.hour_axis(rows.hour.unique(), 3) | {"title_text": ""}
    )


@part("station.destinations", "destinations", "Where they go", lambda r: r.flows_are_of)
def destinations(result: Station) -> go.Figure:
    rows = result.destinations
    return listed(rows.destination_name, rows.as_shown, opens=("station", rows.destination))


@part("station.origins", "origins", "Where they come from", lambda r: r.flows_are_of)
def origins(result: Station) -> go.Figure:
    rows = result.origins
    return listed(
        rows.origin_name, rows.as_shown, colours=theme.ORANGE, opens=("station", rows.origin)
    )
