"""The figures of Counted vehicles."""

from collections.abc import Callable, Iterator

import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.vehicles.analysis import Vehicles
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.captions import line_shown
from ridelens.figures.exhibit import exhibit

COLOURS = (theme.BLUE, theme.GREEN)


def _by_direction(result: Vehicles, rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, str, str]]:
    """The chosen line's rows, with a name and a colour."""
    for (direction, towards), colour in zip(result.towards.items(), COLOURS, strict=False):
        own = rows[(rows.line == result.line) & (rows.direction == direction)]
        yield own, f"Towards {theme.text(towards, 26)}", colour


def _hour_axis(hours: pd.Series) -> dict:
    return theme.hour_axis(range(int(hours.min()), int(hours.max()) + 2))


def _has(table: str) -> Callable[[Vehicles], bool]:
    return lambda result: (getattr(result, table).line == result.line).any()


@exhibit(
    "vehicles.trips",
    lambda result: f"Every trip of {line_shown(result)}",
    "its mean load, from the lowest day to the highest",
    main=True,
    when=lambda result: result.of_line.days.any(),
)
def trips(result: Vehicles) -> go.Figure:
    rows = result.of_line[result.of_line.days > 0]
    rows = rows.assign(hour=[int(clock[:-3]) + int(clock[-2:]) / 60 for clock in rows.departure])
    traces = []
    for own, name, colour in _by_direction(result, rows):
        spread = {
            "array": own.highest_load - own.mean_load,
            "arrayminus": own.mean_load - own.lowest_load,
        }
        traces.append(go.Scatter(
            x=own.hour,
            y=own.mean_load,
            name=name,
            mode="markers",
            marker={"color": colour, "size": 7 if len(rows) < 300 else 5},
            error_y={**spread, "color": theme.rgba(colour, 0.3), "width": 0, "thickness": 1.5},
            customdata=[
                f"{row.departure} from {theme.text(row.origin_name)}, {words.count(row.days, 'day')}"
                for row in own.itertuples()
            ],
            hovertemplate="%{customdata}: %{y:,.1~f} riders<extra></extra>",
        ))  # fmt: skip
    figure = theme.figure(
        *traces,
        *charts.crosses(rows.hour[rows.mean_load.isna()]),
        height=430,
        showlegend=True,
        xaxis={**_hour_axis(rows.hour), "title_text": "Departure"},
        yaxis={"title_text": "Riders on the fullest stretch", "rangemode": "tozero"},
    )
    if pd.notna(places := rows.places.iloc[0]):
        limit = result.settings.load_limit
        charts.add_limit(figure, places * limit / 100, f"{limit}% of {places:g} places")
    return figure


@exhibit(
    "vehicles.overloaded",
    lambda result: "Regularly over the limit" if result.is_overloaded else "The fullest trips",
    when=lambda result: len(result.leading) > 0,
)
def overloaded(result: Vehicles) -> go.Figure:
    is_over, top = result.is_overloaded, result.leading
    line = Names.of(result.dataset).line
    names = [
        f"{row.departure} {words.shorten(row.origin_name, 12)} ({words.shorten(line(row.line), 7)})"
        for row in top.itertuples()
    ]
    notes = [
        words.figure(row.mean_load) + (f" · {row.days_over:g}/{row.days:g} days" if is_over else "")
        for row in top.itertuples()
    ]
    return charts.ranking(
        names, top.mean_load, "Mean load", notes, theme.ORANGE if is_over else theme.BLUE, 30
    )


def _by_hour(
    result: Vehicles, rows: pd.DataFrame, solid: str, dotted: str, called: str, unit: str
) -> go.Figure:
    traces = []
    for own, name, colour in _by_direction(result, rows):
        hover = "%{y:.1f} minutes"
        traces += [
            go.Scatter(
                x=own.hour,
                y=own[solid],
                name=name,
                mode="lines+markers",
                line_color=colour,
                hovertemplate=hover,
            ),
            go.Scatter(
                x=own.hour,
                y=own[dotted],
                name=called,
                mode="lines",
                line={"color": colour, "dash": "dot"},
                hovertemplate=hover,
                showlegend=False,
            ),
        ]
    hours = _hour_axis(rows.hour[rows.line == result.line])
    return theme.figure(
        *traces, showlegend=True, xaxis=hours, yaxis={"title_text": unit, "rangemode": "tozero"}
    )


@exhibit("vehicles.headways", "Actual headways", "dotted: the mean wait", when=_has("headways"))
def headways(result: Vehicles) -> go.Figure:
    return _by_hour(result, result.headways, "mean_minutes", "wait_minutes", "Wait", "Minutes")


@exhibit(
    "vehicles.bunching", "Bunching", "vehicles that follow close on another", when=_has("headways")
)
def bunching(result: Vehicles) -> go.Figure:
    bars = [
        go.Bar(
            x=own.hour,
            y=own.bunched / own.headways,
            name=name,
            marker_color=colour,
            customdata=own.bunched,
            hovertemplate="%{y:.1%}: %{customdata:,} calls",
        )
        for own, name, colour in _by_direction(result, result.headways)
    ]
    hours = _hour_axis(result.headways.hour[result.headways.line == result.line])
    share = {"title_text": "Share of the calls", "tickformat": ".1~%", "rangemode": "nonnegative"}
    return theme.figure(*bars, showlegend=True, xaxis=hours, yaxis=share)


@exhibit(
    "vehicles.run_times",
    "Run times",
    "the median; dotted: one trip in ten takes longer",
    when=_has("run_times"),
)
def run_times(result: Vehicles) -> go.Figure:
    return _by_hour(
        result, result.run_times, "median_minutes", "p90_minutes", "9 in 10", "Minutes, end to end"
    )


@exhibit(
    "vehicles.punctuality",
    "Punctuality",
    lambda result: (
        f"on time is from {result.settings.early_minutes:g} early to "
        f"{words.count(result.settings.late_minutes, 'minute')} late"
    ),
    main=True,
    when=_has("punctuality_by_hour"),
)
def punctuality(result: Vehicles) -> go.Figure:
    rows = result.punctuality_by_hour[result.punctuality_by_hour.line == result.line]
    parts = {
        "on_time": ("On time", theme.BLUE),
        "early": ("Early", theme.SKY),
        "late": ("Late", theme.RED),
    }
    bars = [
        go.Bar(
            x=rows.hour,
            y=rows[part] / rows.calls,
            name=name,
            marker_color=colour,
            customdata=rows[part],
            hovertemplate="%{y:.0%}: %{customdata:,} calls",
        )
        for part, (name, colour) in parts.items()
    ]
    share = {"title_text": "Share of the calls", "tickformat": ".0%"}
    return theme.figure(
        *bars,
        barmode="stack",
        showlegend=True,
        legend_traceorder="normal",
        xaxis=_hour_axis(rows.hour),
        yaxis=share,
    )
