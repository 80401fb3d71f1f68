"""The small figures of a station's page and a line's, which all fit one screen."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.station.portrait import LISTED, Portrait
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import Exhibit, Text, exhibit

HEIGHT, LETTERS = 172, 34
MONTHS_FOR_A_CURVE = 6


def part(name: str, table: str, title: Text, aside: Text = "") -> Callable[[Any], Exhibit]:
    """A figure that is there if its table has rows."""
    return exhibit(name, title, aside, when=lambda result: len(getattr(result, table)) > 0)


def small(*traces: Any, **layout: Any) -> go.Figure:
    return theme.figure(
        *traces, height=HEIGHT, yaxis_rangemode="tozero", **{"showlegend": False, **layout}
    )


def listed(
    names: Iterable[object],
    values: pd.Series,
    notes: Sequence[str] | None = None,
    colours: Sequence[str] | str = theme.BLUE,
    opens: tuple[str, Iterable[object]] | None = None,
) -> go.Figure:
    """A narrow ranking: each name and number is written on its pale bar."""
    texts, rows = notes or list(map(words.compact, values)), list(range(len(values)))
    names = list(names)
    room = LETTERS - (13 if notes else 5)
    labels = charts.known_names(map(theme.text, words.abridged(names, room)), values)
    longest = max(values.dropna(), default=1) or 1
    bars = go.Bar(
        x=values,
        y=rows,
        orientation="h",
        marker={"color": colours, "opacity": 0.28},
        hovertext=charts.known_names(map(theme.text, names), values),
        hoverinfo="text",
        meta=opens and charts.opening(*opens, values),
    )
    sides = (0.02, labels, "right"), (0.98, charts.known_names(texts, values), "left")
    written = [
        go.Scatter(
            x=[at] * len(rows),
            xaxis="x2",
            y=rows,
            text=text,
            mode="text",
            textposition=f"middle {side}",
            hoverinfo="skip",
        )
        for at, text, side in sides
    ]
    return theme.figure(
        bars,
        *written,
        height=HEIGHT,
        showlegend=False,
        margin={"l": 0, "r": 12, "t": 4, "b": 4},
        xaxis={"visible": False, "range": [0, longest]},
        xaxis2={"visible": False, "range": [0, 1], "overlaying": "x"},
        yaxis={"visible": False, "range": [LISTED - 0.5, -0.5]},
    )


def _unit(result: Portrait) -> str:
    return words.several(result.noun)


def trend(key: str) -> Exhibit:
    def aside(result: Portrait) -> str:
        return f"{_unit(result)} a day{'' if _by_day(result) else ', like with like'}"

    @exhibit(f"{key}.trend", "Trend", aside, when=lambda r: len(r.days) > 1 or len(r.months) > 1)
    def draw(result: Portrait) -> go.Figure:
        if _by_day(result):
            x, y, when = result.days.day, result.days.rides, "%a %-d %b %Y"
        else:
            x, y, when = charts.month_middles(result.months.month), result.months.per_day, "%b %Y"
        hover = f"%{{x|{when}}}: %{{y:,.0f}}<extra></extra>"
        line = go.Scatter(x=x, y=y, mode="lines", line_color=theme.BLUE, hovertemplate=hover)
        if not _by_day(result):
            return small(line, xaxis_nticks=5)
        few = {"tickvals": x} if len(x) < 5 else {"nticks": 5}
        return small(line, *charts.crosses(x[y.isna()]), xaxis={"tickformat": "%-d %b", **few})

    return draw


def _by_day(result: Portrait) -> bool:
    return len(result.months) < MONTHS_FOR_A_CURVE and len(result.days) > 1


def forecast(key: str) -> Exhibit:
    @part(f"{key}.forecast", "forecast", "Forecast", "with its 80% band")
    def draw(result: Portrait) -> go.Figure:
        days = result.forecast.set_index("day").asfreq("D")
        hover = "%{x|%a %-d %b}: %{y:,.0f}<extra></extra>"
        line = go.Scatter(
            x=days.index, y=days.forecast, mode="lines", line_color=theme.BLUE, hovertemplate=hover
        )
        return small(
            charts.band(days.low, days.high), line, xaxis={"tickformat": "%-d %b", "nticks": 4}
        )

    return draw


def fare_types(key: str) -> Exhibit:
    @part(f"{key}.fare_types", "rider_types", "Fare types", lambda r: r.totals_are_of)
    def draw(result: Portrait) -> go.Figure:
        types, colours = (
            result.rider_types.head(LISTED),
            theme.colours(result.dataset.facts.rider_types),
        )
        return listed(
            types.rider_type.map(Names.of(result.dataset).fare_type),
            types.rides,
            notes=[
                f"{words.percent(s)} ({words.compact(n)})"
                for s, n in zip(types.share, types.rides, strict=True)
            ],
            colours=[colours.get(name, theme.GREY) for name in types.rider_type],
        )

    return draw


def transfers(key: str) -> Exhibit:
    @part(f"{key}.transfers", "transfers", "Transfers", "and the typical wait")
    def draw(result: Any) -> go.Figure:
        rows, called = result.transfers, Names.of(result.dataset).line
        names = [
            " → ".join(called(line) if isinstance(line, str) else "Any" for line in pair)
            for pair in zip(rows.from_line, rows.to_line, strict=True)
        ]
        waits = ("" if pd.isna(wait) else f", {wait:.0f} min" for wait in rows.median_wait)
        return listed(
            names,
            rows.transfers,
            notes=[
                f"{words.compact(n)}{wait}" for n, wait in zip(rows.transfers, waits, strict=True)
            ],
        )

    return draw


def unusual(key: str) -> Exhibit:
    @part(f"{key}.unusual", "unusual", "Unusual days", "and what is usual")
    def draw(result: Portrait) -> go.Figure:
        rows = result.unusual.head(LISTED)
        notes = [
            f"{words.compact(riders)} ({words.compact(usual)})"
            for riders, usual in zip(rows.rides, rows.usual, strict=True)
        ]
        colours = [theme.BLUE if change > 0 else theme.RED for change in rows.rides - rows.usual]
        return listed(
            [f"{day:%a} {words.date(day)}" for day in rows.day],
            rows.rides,
            notes=notes,
            colours=colours,
        )

    return draw
