"""The figures of Forecasts."""

import datetime as dt

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.forecast import backtest, outlook
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit

COUNTED = "#7d8894"
BAND = theme.rgba(theme.BLUE, 0.25)
DAY = "%a %-d %b"


def _what(result: Forecast) -> str:
    return f"{result.direction_name}, {result.subject[0]}"


def _by_hour(result: Forecast, dates: pd.DatetimeIndex, values: np.ndarray) -> pd.Series:
    """Hours without service are zeros. Days that are not known stay blank."""
    start, hours = result.dataset.rules.day_start, result.made.training.counts.hours
    full = np.zeros((len(dates), 24)) * values[:, :1]
    full[:, hours - start] = values
    times = dates.to_numpy()[:, None] + np.arange(start, start + 24).astype("timedelta64[h]")
    return pd.Series(full.ravel(), times.ravel()).asfreq("h")


def _counted(result: Forecast, dates: pd.DatetimeIndex, values: np.ndarray) -> pd.Series:
    group = result.made.training.counts.stations.index.isin(result.subject[1])
    return _by_hour(result, dates, outlook.add_up(values, group[None] * 1.0)[result.direction, 0])


def _line(values: pd.Series, name: str, when: str, **line: object) -> go.Scatter:
    hover = f"%{{x|{when}}}: %{{y:,.0f}}<extra>{name}</extra>"
    return go.Scatter(
        x=values.index, y=values, name=name, mode="lines", line=line, hovertemplate=hover
    )


def _band(low: pd.Series, high: pd.Series) -> go.Scatter:
    """One closed shape for each unbroken stretch."""
    known, x, y = low.notna(), [], []
    for _, stretch in low[known].groupby((~known).cumsum()[known]):
        x += [*stretch.index, *stretch.index[::-1], None]
        y += [*stretch, *high[stretch.index][::-1], None]
    style = {"fill": "toself", "fillcolor": BAND, "mode": "none", "hoverinfo": "skip"}
    return go.Scatter(x=x, y=y, name="80% band", **style)


@exhibit("Hour by hour", _what, main=True)
def hourly(result: Forecast) -> go.Figure:
    made, counts, when = result.made, result.made.training.counts, f"{DAY}, %H:%M"
    forecast, low, high = (
        _by_hour(result, made.dates, v) for v in vars(result.shown(False)).values()
    )
    recent = counts.days > counts.days[-1] - pd.Timedelta(days=min(max(len(made.dates) // 2, 2), 7))
    traces = [
        _line(
            _counted(result, counts.days[recent], counts.values[:, :, recent]),
            "Counted",
            when,
            color=COUNTED,
        ),
        _band(low, high),
        _line(forecast, "Forecast", when, color=theme.BLUE, width=2.5),
    ]
    end = result.origin + dt.timedelta(result.settings.days)
    happened = _counted(result, made.dates, outlook.actuals(result.period, made, end))
    if happened.notna().any():
        traces.append(
            _line(happened, "What happened", when, color=theme.RED, width=1.5, dash="dot")
        )
    unit = f"{result.direction_name.capitalize()} an hour"
    days = pd.date_range(counts.days[recent][0], made.dates[-1])
    noons = days[:: -(-len(days) // 11)] + pd.Timedelta(hours=13)
    return theme.figure(
        *traces,
        height=330,
        xaxis={"tickvals": noons, "tickformat": "%a<br>%-d %b"},
        yaxis={"title_text": unit, "rangemode": "tozero"},
    )


@exhibit("Day by day", lambda result: "each day has its own 80% band", main=True)
def daily(result: Forecast) -> go.Figure:
    made, counts = result.made, result.made.training.counts
    group = counts.stations.index.isin(result.subject[1])[None] * 1.0
    past = outlook.add_up(counts.values[:, :, -28:], group)[result.direction, 0].sum(-1)
    forecast, low, high = (values[:, 0] for values in vars(result.shown(True)).values())
    hover, width = f"%{{x|{DAY}}}: %{{y:,.0f}}", 0.8 * 86_400_000
    return theme.figure(
        go.Bar(
            x=counts.days[-28:],
            y=past,
            name="Counted",
            marker_color=theme.GREY,
            width=width,
            hovertemplate=f"{hover}<extra></extra>",
        ),
        go.Bar(
            x=made.dates,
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
        height=280,
        barmode="overlay",
        xaxis_tickformat="%-d %b",
        yaxis_title_text=f"{result.direction_name.capitalize()} a day",
    )


@exhibit("Earlier forecasts, and what happened", lambda r: f"{r.direction_name} a day", main=True)
def track_record(result: Forecast) -> go.Figure:
    if result.track.empty:
        return theme.figure(height=120, xaxis_title_text=result.why_no_backtest)
    days = result.track.drop_duplicates("day").set_index("day").sort_index().asfreq("D")
    happened = _line(days.actual, "What happened", DAY, color=theme.RED).update(mode="markers")
    return theme.figure(
        _band(days.low, days.high),
        _line(days.forecast, "Forecast", DAY, color=theme.BLUE, width=2.5),
        happened,
        height=300,
        xaxis_tickformat="%-d %b",
        yaxis_rangemode="tozero",
    )


@exhibit("Against other ways to forecast", "shorter is better")
def against_baselines(result: Forecast) -> go.Figure:
    scores = result.accuracy.dropna(subset="wape").sort_values("wape", kind="stable")
    return charts.ranking(
        scores.method.map(backtest.LABELS),
        scores.wape,
        "Miss in a station’s hour",
        [f"{wape:.1f}%" for wape in scores.wape],
        [theme.BLUE if name == backtest.CHOSEN else theme.GREY for name in scores.method],
        32,
    )


def _tested(result: Forecast) -> str:
    return f"the paper’s method, tested from {words.date(result.rounds[0].made.dates[0])}"


@exhibit("Does clustering help?", lambda result: _tested(result) if result.rounds else "")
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
