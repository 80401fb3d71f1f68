"""The figures of Forecasts."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.forecast import backtest
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit

COUNTED = "#7d8894"
MOST_BARS = 28
DAY = "%a %-d %b"


def _what(result: Forecast) -> str:
    return f"{result.direction_name}, {result.subject[0]}"


def _series(rows: pd.DataFrame, column: str) -> pd.Series:
    """By the hour, with a gap where there is no row."""
    return rows.set_index("time")[column].asfreq("h") if len(rows) else rows[column]


def _line(values: pd.Series, name: str, when: str, **line: object) -> go.Scatter:
    hover = f"%{{x|{when}}}: %{{y:,.0f}}<extra>{name}</extra>"
    return go.Scatter(
        x=values.index, y=values, name=name, mode="lines", line=line, hovertemplate=hover
    )


@exhibit("forecast.hourly", "Hour by hour", _what, main=True, for_source=lambda r: r.has_hours)
def hourly(result: Forecast) -> go.Figure:
    ahead, counted, when = result.hours_ahead, result.counted_hours, f"{DAY}, %H:%M"
    forecast, low, high = (_series(ahead, name) for name in ("forecast", "low", "high"))
    is_past = counted.day < pd.Timestamp(result.origin)
    traces = [
        _line(_series(counted[is_past], "riders"), "Counted", when, color=COUNTED),
        charts.band(low, high),
        _line(forecast, "Forecast", when, color=theme.BLUE, width=2.5),
    ]
    if not is_past.all():
        happened = _series(counted[~is_past], "riders")
        traces.append(
            _line(happened, "What happened", when, color=theme.RED, width=1.5, dash="dot")
        )
    traces += charts.crosses(counted.time[counted.riders.isna()])
    unit = f"{result.direction_name.capitalize()} an hour"
    last = max(ahead.day, default=result.origin)
    days = pd.date_range(min(counted.day, default=result.origin), last)
    noons = days[:: -(-len(days) // 11)] + pd.Timedelta(hours=13)
    return theme.figure(
        *traces,
        height=330,
        xaxis={"tickvals": noons, "tickformat": "%a<br>%-d %b"},
        yaxis={"title_text": unit, "rangemode": "tozero"},
    )


def _of_days(result: Forecast) -> str:
    return f"{_what(result)}; each day has its own 80% band"


@exhibit("forecast.daily", "Day by day", _of_days, main=True)
def daily(result: Forecast) -> go.Figure:
    counted, ahead = result.counted_days, result.days_ahead
    is_past = counted.day < pd.Timestamp(result.origin)
    past, later = counted[is_past], counted[~is_past].set_index("day").riders
    happened = _line(later, "What happened", DAY, color=theme.RED).update(mode="markers")
    forecast, low, high = ahead.forecast, ahead.low, ahead.high
    unit = f"{result.direction_name.capitalize()} a day"
    if result.settings.days > MOST_BARS:
        days, counts = (own.set_index("day").asfreq("D") for own in (ahead, past))
        return theme.figure(
            _line(counts.riders, "Counted", f"{DAY} %Y", color=COUNTED, width=1),
            charts.band(days.low, days.high),
            _line(days.forecast, "Forecast", f"{DAY} %Y", color=theme.BLUE, width=1.3),
            *([happened.update(marker_size=4)] if len(later) else []),
            *charts.crosses(counted.day[counted.riders.isna()]),
            height=330,
            yaxis={"title_text": unit, "rangemode": "tozero"},
        )
    hover, width = f"%{{x|{DAY}}}: %{{y:,.0f}}", 0.8 * 86_400_000
    return theme.figure(
        go.Bar(
            x=past.day,
            y=past.riders,
            name="Counted",
            marker_color=theme.GREY,
            width=width,
            hovertemplate=f"{hover}<extra></extra>",
        ),
        go.Bar(
            x=ahead.day,
            y=forecast,
            name="Forecast",
            marker_color=theme.BLUE,
            width=width,
            error_y={
                "array": high - forecast,
                "arrayminus": forecast - low,
                "color": theme.ORANGE,
                "width": 3,
            },
            customdata=np.c_[low, high],
            hovertemplate=f"{hover} (%{{customdata[0]:,.0f}} to %{{customdata[1]:,.0f}})<extra></extra>",
        ),
        *([happened] if len(later) else []),
        *charts.crosses(counted.day[counted.riders.isna()]),
        height=330,
        barmode="overlay",
        xaxis_tickformat="%-d %b",
        yaxis_title_text=unit,
    )


@exhibit(
    "forecast.months",
    "Month by month",
    "with 80% bands",
    main=True,
    for_source=lambda r: r.settings.days > MOST_BARS,
)
def months(result: Forecast) -> go.Figure:
    rows, months = result.months, pd.PeriodIndex(result.months.month, freq="M")
    is_part = (rows.days < months.days_in_month) & np.isin(rows.index, [0, len(rows) - 1])
    names = [
        month.strftime("%b %Y") + (f", {words.count(days, 'day')}" if part else "")
        for month, days, part in zip(months, rows.days, is_part, strict=True)
    ]
    notes = [
        f"{words.compact(row.forecast)} ({words.compact(row.low)}–{words.compact(row.high)})"
        for row in rows.itertuples()
    ]
    colours = np.where(is_part, theme.SKY, theme.BLUE).tolist()
    figure = charts.ranking(
        names, rows.forecast, result.direction_name.capitalize(), notes, colours, in_own_order=True
    )
    return figure.update_layout(margin_r=150, xaxis_range=[0, max(rows.forecast, default=1)])


@exhibit(
    "forecast.track_record",
    "Earlier forecasts, and what happened",
    lambda r: f"{r.direction_name} a day",
    main=True,
)
def track_record(result: Forecast) -> go.Figure:
    if result.track.empty:
        return theme.figure(height=120, xaxis_title_text=result.why_no_backtest)
    tested = result.track.drop_duplicates("day")
    days = tested.set_index("day").sort_index().asfreq("D")
    happened = _line(days.actual, "What happened", DAY, color=theme.RED).update(mode="markers")
    return theme.figure(
        charts.band(days.low, days.high),
        _line(days.forecast, "Forecast", DAY, color=theme.BLUE, width=2.5),
        happened,
        *charts.crosses(tested.day[tested.actual.isna()]),
        height=300,
        xaxis_tickformat="%-d %b",
        yaxis_rangemode="tozero",
    )


@exhibit("forecast.against_baselines", "Against other ways to forecast", "shorter is better")
def against_baselines(result: Forecast) -> go.Figure:
    scores = result.accuracy.dropna(subset="wape").sort_values("wape", kind="stable")
    return charts.ranking(
        scores.method.map(backtest.LABELS),
        scores.wape,
        f"Miss in a {result.noun}’s {'hour' if result.has_hours else 'day'}",
        [f"{wape:.1f}%" for wape in scores.wape],
        [theme.BLUE if name == backtest.CHOSEN else theme.GREY for name in scores.method],
        32,
    )


def _tested(result: Forecast) -> str:
    day = result.tested_from
    return f"the paper’s method, tested from {words.date(day)}" if day else ""


@exhibit(
    "forecast.clustered_or_not", "Does clustering help?", _tested, for_source=lambda r: r.has_hours
)
def clustered_or_not(result: Forecast) -> go.Figure:
    rows = result.comparison
    bars = [
        go.Bar(
            x=rows[column],
            y=list(range(len(rows))),
            orientation="h",
            name=name,
            marker_color=colour,
            texttemplate="%{x:,.3r}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
            textfont_size=theme.FONT_SIZE,
            constraintext="none",
        )
        for column, name, colour in (
            ("rmse_unclustered", "One forecast for all stations", theme.GREY),
            ("rmse_clustered", "One for each cluster", theme.BLUE),
        )
    ]
    return theme.figure(
        *bars,
        height=100 + 42 * len(rows),
        margin_r=50,
        xaxis_title_text="Error for the cluster’s mean station (RMSE, riders an hour)",
        yaxis={
            **theme.name_axis(rows.cluster_name, 44),
            "autorange": "reversed",
            "ticksuffix": " ",
        },
    )
