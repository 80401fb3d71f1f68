"""The figures of Trips and transfers."""

import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import stations
from ridelens.analytics.trips.analysis import MANY_RIDES, Trips
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Map


def _with_waits(rows: pd.DataFrame) -> list[str]:
    return [
        f"{count:,.0f}" + (f" · {wait:.0f} min" if pd.notna(wait) else "")
        for count, wait in zip(rows.transfers, rows.median_wait, strict=True)
    ]


@exhibit(
    "trips.transfer_map", "Where riders change", main=True, when=lambda result: result.has_transfers
)
def transfer_map(result: Trips) -> Map:
    plan, known, counts = (
        Map(),
        stations(result.dataset),
        result.stations.set_index("station").transfers,
    )
    plan.add_network(result.dataset)
    plan.add_sized(known.loc[counts.index], counts, "transfer", theme.ORANGE)
    plan.look_at(known[known.used], known.boardings[known.used])
    return plan


@exhibit(
    "trips.transfer_stations",
    "Busiest transfer stations",
    "with the median wait",
    main=True,
    when=lambda result: result.has_transfers,
)
def transfer_stations(result: Trips) -> go.Figure:
    top = result.stations.head(6 if result.has_lines else 12)
    return charts.ranking(
        top.station_name,
        top.transfers,
        "Transfers",
        _with_waits(top),
        theme.ORANGE,
        opens=("station", top.station),
    )


@exhibit("trips.line_pairs", "Between which lines", "with the median wait")
def line_pairs(result: Trips) -> go.Figure:
    top = result.line_pairs.head(6)
    line = Names.of(result.dataset).line
    names = [f"{line(a)} → {line(b)}" for a, b in zip(top.from_line, top.to_line, strict=True)]
    return charts.ranking(names, top.transfers, "Transfers", _with_waits(top), theme.ORANGE)


@exhibit("trips.by_rides", "Trips by number of rides")
def by_rides(result: Trips) -> go.Figure:
    trips = result.by_few_rides.set_index("rides").trips
    names = [f"{n} or more" if n == MANY_RIDES else words.count(n, "ride") for n in trips.index]
    return charts.ranking(
        names,
        trips,
        "Trips",
        [f"{words.percent(n, result.trip_count)} ({n:,.0f})" for n in trips],
        in_own_order=True,
    )


@exhibit("trips.waits", "How long they wait")
def waits(result: Trips) -> go.Figure:
    bars = go.Bar(
        x=result.waits.minutes + 0.5,
        y=result.waits.transfers,
        customdata=result.waits.minutes,
        marker_color=theme.ORANGE,
        showlegend=False,
        hovertemplate="%{customdata} min: %{y:,.0f} transfers<extra></extra>",
    )
    return theme.figure(
        bars,
        *charts.crosses(result.waits.minutes[result.waits.transfers.isna()] + 0.5),
        height=260,
        bargap=0.1,
        xaxis_title_text="Minutes between two rides",
        yaxis_title_text="Transfers",
    )


@exhibit(
    "trips.curve",
    "Does the longest transfer matter?",
    "where the curve is flat, the choice changes little",
)
def curve(result: Trips) -> go.Figure:
    minutes, trips = result.settings.transfer_minutes, result.trip_count
    line = go.Scatter(
        x=result.curve.transfer_minutes,
        y=result.curve.trips,
        mode="lines+markers",
        line={"color": theme.BLUE, "width": 3},
        hovertemplate="%{x} min: %{y:,.0f} trips<extra></extra>",
    )
    mark = go.Scatter(
        x=[minutes], y=[trips], mode="markers+text", text=[f"{trips:,} trips"], textposition="top right",
        marker={"size": 14, "color": theme.RED}, hoverinfo="skip", cliponaxis=False,
    )  # fmt: skip
    return theme.figure(
        line, mark, height=300, showlegend=False, margin_t=24,
        xaxis_title_text="Longest transfer (minutes)", yaxis_title_text="Trips",
    )  # fmt: skip
