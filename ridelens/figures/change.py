"""The figures of Before and after. A change that may be noise is grey."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.model.names import Names
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map

REAL_FIRST = "real changes first"
ROSE, FELL = theme.BLUE, theme.RED
KEYS = [
    Key("dot", 12, ROSE, "Rose"),
    Key("dot", 12, FELL, "Fell"),
    Key("dot", 12, theme.GREY, "Within the noise"),
]


def _unit(result: Change) -> str:
    return f"Change in {result.unit.lower()} a day"


def _at_stations(result: Change) -> str:
    return "Boardings" if result.unit == "Rides" else result.unit


def _with(table: str) -> Callable[[Change], bool]:
    return lambda result: table in result.filled


def _colours(rows: pd.DataFrame) -> list[str]:
    return np.where(rows.real.eq(True), np.where(rows.change > 0, ROSE, FELL), theme.GREY).tolist()


def _tips(rows: pd.DataFrame) -> list[str]:
    tips = [
        f"{r.before:,.1f} → {r.after:,.1f} a day ({r.low:+,.1f} to {r.high:+,.1f})"
        for r in rows.itertuples()
    ]
    return list(map(str, charts.known_names(tips, rows.change)))


def _bars(rows: pd.DataFrame, across: bool, **place: object) -> go.Bar:
    interval = {"array": rows.high - rows.change, "color": theme.GREY, "thickness": 1.5, "width": 3}
    along = (
        {"x": rows.change, "error_x": interval, "orientation": "h"}
        if across
        else {"y": rows.change, "error_y": interval}
    )
    return go.Bar(
        marker_color=_colours(rows), hovertext=_tips(rows), hoverinfo="text", **along, **place
    )


def _ranking(
    result: Change,
    rows: pd.DataFrame,
    names: Iterable[object],
    most: int = 30,
    kind: str = "",
    key: str = "",
) -> go.Figure:
    withheld = np.flatnonzero(rows.change.isna())
    opens = charts.opening(kind, rows[key or kind], rows.change) if kind else None
    return theme.figure(
        _bars(rows, True, y=list(range(len(rows))), meta=opens),
        *charts.crosses(np.zeros(len(withheld)), withheld, showlegend=False),
        showlegend=False,
        height=80 + 32 * len(rows),
        xaxis={"title_text": _unit(result), "zeroline": True, "zerolinecolor": theme.GREY},
        yaxis={
            **theme.name_axis(charts.known_names(names, rows.change), most),
            "autorange": "reversed",
        },
    )


@exhibit(
    "change.hours",
    "Hours that rose and fell",
    "with 95% intervals",
    main=True,
    for_source=_with("hours"),
)
def hours(result: Change) -> go.Figure:
    rows = result.hours
    return theme.figure(
        _bars(rows, False, x=rows.hour, showlegend=False),
        *charts.crosses(rows.hour[rows.change.isna()]),
        height=340,
        xaxis=theme.hour_axis(rows.hour),
        yaxis={"title_text": _unit(result), "zeroline": True, "zerolinecolor": theme.GREY},
    )


@exhibit(
    "change.change_map",
    "Where it changed",
    lambda r: "boardings and flows" if "flows" in r.filled else _at_stations(r).lower(),
    main=True,
    for_source=_with("stations"),
)
def change_map(result: Change) -> Map:
    plan, rows = Map(), result.mapped_stations.dropna(subset="change").set_index("station")
    plan.add_network(result.dataset, dots=False)
    flows = result.mapped_flows
    for colour, own in ((ROSE, flows[flows.change > 0]), (FELL, flows[flows.change < 0])):
        plan.legend = [] if len(own) else plan.legend
        plan.add_flows(
            own, "size", result.places, "ride", colour, flows["size"].max(), per="a day", widest=7
        )
    _add_places(plan, rows, result)
    plan.legend = [
        *KEYS,
        *(Key(k.shape, k.size, theme.GREY, f"{k.label} a day") for k in plan.legend[:1]),
    ]
    return plan


def _add_places(plan: Map, rows: pd.DataFrame, result: Change) -> None:
    rows = (
        rows.astype({"real": bool})
        .join(result.places[["name", "lat", "lon"]])
        .sort_values(["real", "size"])
    )
    tips = rows["name"] + "\n" + pd.Series(_tips(rows), rows.index, "str")
    radius = (13 * np.sqrt(rows["size"] / max(rows["size"].max(), 1e-9))).clip(
        2, np.where(rows.real, 13, 4)
    )
    plan.add_dots(rows.assign(tip=tips), radius, _colours(rows), 0.75)
    plan.add_labels(rows[rows.real].dropna(subset="lat")[::-1])
    plan.look_at(rows, rows.before + rows.after)


def _is_measured(result: Change) -> bool:
    return bool(result.done_to[1])


@exhibit(
    "change.effect_map",
    "Against the rest",
    "the season is taken out",
    for_source=lambda r: _is_measured(r) and r.done_to[0] == "station",
)
def effect_map(result: Change) -> Map:
    plan, rows = Map(legend=list(KEYS)), result.mapped_against_the_rest.dropna(subset="change")
    plan.add_network(result.dataset, dots=False)
    _add_places(plan, rows.set_index("place"), result)
    return plan


@exhibit(
    "change.against_the_rest",
    "Each against the rest",
    "with 95% intervals",
    main=True,
    for_source=_is_measured,
)
def against_the_rest(result: Change) -> go.Figure:
    rows = result.ranked_against_the_rest
    figure = _ranking(result, rows, rows.place_name, 24, result.done_to[0], "place")
    return figure.update_xaxes(
        title_text=f"Change in {result.unit.lower()} a {result.day_measured}"
    )


@exhibit("change.effect", "Day by day", lambda r: r.who, main=True, for_source=_is_measured)
def effect(result: Change) -> go.Figure:
    rows, hover = result.effect_days, "%{x|%a %-d %b %Y}: %{y:,.0f}<extra></extra>"
    looks = {
        "expected": ("Had it gone as the rest", {"color": theme.GREY, "dash": "dot"}),
        "rides": ("Counted", {"color": theme.BLUE, "width": 2.5}),
    }
    lines = [
        go.Scatter(
            x=own.day,
            y=own[column],
            name=name,
            mode="lines",
            line=line,
            hovertemplate=hover,
            showlegend=side == "before",
        )
        for column, (name, line) in looks.items()
        for side, own in rows.groupby("side")
    ]
    hidden = charts.crosses(rows.day[rows.rides.isna()])
    return theme.figure(
        *lines, *hidden, height=400, yaxis={"title_text": result.unit, "rangemode": "tozero"}
    )


@exhibit("change.flows", "Flows", REAL_FIRST)
def flows(result: Change) -> go.Figure:
    rows = result.ranked_flows
    figure = _ranking(result, rows, charts.pair_names(rows))
    figure.layout.height = 70 + 38 * len(rows)
    return figure.update_yaxes(
        ticktext=charts.two_line_names(rows, rows.change, 32), tickfont_size=13
    )


@exhibit(
    "change.stations",
    lambda r: f"{_at_stations(r)} by station",
    REAL_FIRST,
    for_source=_with("stations"),
)
def stations(result: Change) -> go.Figure:
    rows = result.ranked_stations
    return _ranking(result, rows, rows.station_name, kind="station")


@exhibit("change.lines", "Lines", REAL_FIRST, for_source=_with("lines"))
def lines(result: Change) -> go.Figure:
    rows = result.ranked_lines
    return _ranking(result, rows, rows.line.map(Names.of(result.dataset).line), kind="line")


@exhibit(
    "change.total",
    lambda r: f"{r.unit} a day",
    "with like days weighted alike",
    main=True,
    for_source=lambda r: "hours" not in r.filled,
)
def total(result: Change) -> go.Figure:
    names = [words.period(*period) for period in result.periods]
    means = pd.Series([result.total.before[0], result.total.after[0]])
    colours = [theme.GREY, theme.BLUE]
    return charts.ranking(names, means, f"{result.unit} a day", None, colours, in_own_order=True)


@exhibit("change.rider_types", "Fare types")
def rider_types(result: Change) -> go.Figure:
    rows = result.ranked_rider_types
    return _ranking(result, rows, rows.rider_type.map(Names.of(result.dataset).fare_type))


@exhibit("change.day", "The day, before and after", for_source=_with("hours"))
def day(result: Change) -> go.Figure:
    rows = result.hours
    curves = [
        go.Scatter(
            x=rows.hour,
            y=rows[side],
            name=f"{side.capitalize()}: {words.period(*period)}",
            mode="lines",
            line=line,
            hovertemplate="%{y:,.0f}",
        )
        for side, period, line in zip(
            ("before", "after"),
            result.periods,
            ({"color": theme.GREY, "width": 5}, {"color": theme.BLUE, "width": 2.5}),
            strict=True,
        )
    ]
    return theme.figure(
        *curves,
        *charts.crosses(rows.hour[rows.change.isna()]),
        height=340,
        hovermode="x unified",
        xaxis=theme.hour_axis(rows.hour),
        yaxis_title_text=f"{result.unit} a day",
    )


@exhibit("change.days", "Day by day")
def days(result: Change) -> go.Figure:
    rows, size = result.days, 7 if len(result.days) < 400 else 4
    parts = (
        ("Before", rows.compared & (rows.side == "before"), {"color": theme.GREY}),
        ("After", rows.compared & (rows.side == "after"), {"color": theme.BLUE}),
        (
            "Left out",
            ~rows.compared,
            {"color": theme.ORANGE, "symbol": "circle-open", "line_width": 2},
        ),
    )
    dots = [
        go.Scatter(
            x=rows.day[own],
            y=rows.rides[own],
            name=name,
            mode="markers",
            marker={"size": size, **look},
            hovertemplate="%{x|%a %-d %b %Y}: %{y:,.0f}<extra></extra>",
        )
        for name, own, look in parts
        if own.any()
    ]
    return theme.figure(
        *dots,
        *charts.crosses(rows.day[rows.rides.isna()]),
        height=280,
        xaxis_tickformat="%-d %b %Y",
        yaxis={"title_text": result.unit, "rangemode": "tozero"},
    )
