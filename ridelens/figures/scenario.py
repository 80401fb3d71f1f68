"""The figures of What if."""

import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.scenario.analysis import Scenario
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.captions import line_shown
from ridelens.figures.exhibit import exhibit

MOST_LINES = 20


def _estimate(result: Scenario) -> str:
    return "hours are an estimate" if result.are_hours_estimated else ""


def _hours(rows: pd.DataFrame) -> dict:
    return theme.hour_axis(range(rows.hour.min(), rows.hour.max() + 1), 3 if len(rows) > 8 else 1)


@exhibit(
    "scenario.vehicles",
    lambda result: f"Vehicles an hour on {line_shown(result)}",
    _estimate,
    main=True,
    expands=True,
    when=lambda result: result.kind != "closure",
)
def vehicles(result: Scenario) -> go.Figure:
    rows, hover = result.of_line, "%{y:.1~f} each way"
    traces = [
        go.Bar(
            x=rows.hour, y=rows.runs, name="Today", marker_color=theme.GREY, hovertemplate=hover
        ),
        go.Bar(
            x=rows.hour, y=rows.after, name="Then", marker_color=theme.BLUE, hovertemplate=hover
        ),
    ]
    if result.has_places:
        marker = {"symbol": "line-ew", "size": 13, "line": {"color": theme.ORANGE, "width": 3}}
        name = f"Needed for {result.settings.load_limit}%"
        traces.append(
            go.Scatter(
                x=rows.hour,
                y=rows.needed,
                name=name,
                mode="markers",
                marker=marker,
                hovertemplate=hover,
            )
        )
    return theme.figure(
        *traces,
        *charts.crosses(rows.hour[rows.after.isna()]),
        height=305,
        showlegend=True,
        xaxis=_hours(rows),
        yaxis_title_text="Each way",
    )


@exhibit(
    "scenario.crowding",
    lambda result: f"The fullest stretch of {line_shown(result)}",
    _estimate,
    main=True,
    expands=True,
    when=lambda result: result.has_places,
)
def crowding(result: Scenario) -> go.Figure:
    rows, limit = result.of_line, result.settings.load_limit
    sides = {"before": ("Today", theme.GREY, 6), "after": ("Then", theme.BLUE, 2.5)}
    traces = [
        go.Scatter(
            x=rows.hour,
            y=rows[f"load_factor_{side}"],
            name=name,
            mode="lines+markers",
            line={"color": colour, "width": width},
            hovertemplate="%{y:.0%} full",
        )
        for side, (name, colour, width) in sides.items()
    ]
    share = {"title_text": "Places taken", "tickformat": ".0%", "rangemode": "tozero"}
    figure = theme.figure(*traces, height=305, showlegend=True, xaxis=_hours(rows), yaxis=share)
    return charts.add_limit(figure, limit / 100, f"{limit}%")


@exhibit(
    "scenario.shortfall",
    "Vehicles needed, less those that run",
    lambda result: (
        "each way"
        + (f", on the {MOST_LINES} fullest lines" if len(result.lines) > MOST_LINES else "")
    ),
    expands=True,
    when=lambda result: result.kind == "needed" and len(result.lines) > 1,
)
def shortfall(result: Scenario) -> go.Figure:
    rows = result.needed[result.needed.line.isin(result.fullest_lines[:MOST_LINES])]
    rows = rows.assign(short=rows.needed - rows.runs)
    lines, hours = result.fullest_lines[:MOST_LINES], range(rows.hour.min(), rows.hour.max() + 1)
    short, runs = (charts.grid(rows, each, line=lines, hour=hours) for each in ("short", "runs"))
    texts = short.map(lambda n: words.signed(round(n)) if abs(n) > 0.5 else "").to_numpy()
    cells = charts.heat(
        short, "", "%{z:+.1~f} vehicles", text=texts, texttemplate="%{text}", showscale=False
    )
    withheld = charts.crosses_on(cells, showlegend=False)
    scale = [
        (0, theme.rgba(theme.BLUE, 0.55)),
        (0.5, theme.rgba(theme.GREY, 0.12)),
        (0.6, theme.rgba(theme.ORANGE, 0.6)),
        (1, theme.RED),
    ]
    cells.update(
        z=short.where(runs > 0).to_numpy(), zmin=-6, zmax=6, colorscale=scale, textfont_size=12
    )
    names = map(Names.of(result.dataset).line, lines)
    axis = {**theme.name_axis(names), "autorange": "reversed", "ticksuffix": " "}
    return theme.figure(
        cells, *withheld, height=70 + 28 * len(lines), xaxis=theme.hour_axis(hours), yaxis=axis
    )


@exhibit(
    "scenario.stations",
    "Where boardings change",
    lambda r: f"riders {r.mean_day.per}",
    main=True,
    expands=True,
    when=lambda result: result.kind == "closure",
)
def stations(result: Scenario) -> go.Figure:
    top = result.changed_stations
    colours = [theme.BLUE if change > 0 else theme.ORANGE for change in top.boardings_change]
    notes = list(map(words.signed, top.boardings_change))
    return charts.ranking(
        top.station_name,
        top.boardings_change.abs(),
        "Lost in orange, gained in blue",
        notes,
        colours,
        22,
    )


def _borne(result: Scenario, rows: pd.DataFrame, names: list[str]) -> go.Figure:
    def note(row: pd.Series) -> str:
        part = words.percent(row.riders_affected, row.boardings_before)
        share = f"{words.figure(row.riders_affected)} ({part})"
        if result.kind == "closure" or not row.riders_affected > 0:
            return share
        return f"{share} · {words.signed(60 * row.wait_hours_change / row.riders_affected)} min"

    unit = f"Riders affected {result.mean_day.per}" + (
        "" if result.kind == "closure" else ", and the change in their wait"
    )
    return charts.ranking(
        names, rows.riders_affected, unit, [note(row) for _, row in rows.iterrows()], most=20
    )


@exhibit(
    "scenario.fare_types",
    "Who bears it",
    "by fare type",
    expands=True,
    when=lambda result: "fare_types" in result.groups,
)
def fare_types(result: Scenario) -> go.Figure:
    top = result.fare_types.head(10)
    return _borne(result, top, list(map(Names.of(result.dataset).fare_type, top.rider_type)))


@exhibit(
    "scenario.districts",
    "Where they board",
    "by district",
    expands=True,
    when=lambda result: "districts" in result.groups,
)
def districts(result: Scenario) -> go.Figure:
    top = result.districts.head(10)
    return _borne(result, top, list(top.district))
