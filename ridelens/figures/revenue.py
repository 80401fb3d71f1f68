"""The figures of Trends that come from rides alone: revenue, and cards gained and lost."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.trends.analysis import Trends
from ridelens.analytics.trends.parts import RANKED
from ridelens.analytics.trends.wording import month_name
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit

MOST_COHORTS = 24


def _month_bars(rows: pd.DataFrame, values: pd.Series, **look: object) -> go.Bar:
    """A month that is not whole is paler."""
    tips = [
        f"{month_name(month)}{'' if whole else ', in part'}"
        for month, whole in zip(rows.month, rows.whole, strict=True)
    ]
    return go.Bar(
        x=charts.month_middles(rows.month),
        y=values,
        width=24 * 86_400_000,
        marker_opacity=np.where(rows.whole, 1, 0.55),
        customdata=tips,
        **{"hovertemplate": "%{customdata}: %{y:,.0f}", **look},
    )


def _by_month_axis(rows: pd.DataFrame) -> dict[str, object]:
    if len(rows) > 12:
        return {}
    names = [
        f"{pd.Period(month).strftime('%b %Y')}{'' if whole else '<br>in part'}"
        for month, whole in zip(rows.month, rows.whole, strict=True)
    ]
    middles, room = charts.month_middles(rows.month), pd.Timedelta(days=20 if len(rows) > 2 else 45)
    ends = [middles.min() - room, middles.max() + room]
    return {"tickvals": middles, "ticktext": names, "range": ends}


@exhibit(
    "trends.revenue",
    "Revenue by month",
    "and average fare",
    main=True,
    for_source=lambda r: r.has_fares,
)
def revenue(result: Trends) -> go.Figure:
    rows = result.revenue_by_month
    fares = ["" if pd.isna(fare) else f"{fare:,.2f}" for fare in rows.average_fare]
    hover = "%{customdata}: %{y:,.0f}, at %{text} a ride<extra></extra>"
    bars = _month_bars(
        rows,
        rows.revenue,
        marker_color=theme.GREEN,
        text=fares,
        textposition="outside",
        cliponaxis=False,
        hovertemplate=hover,
        showlegend=False,
    )
    hidden = charts.crosses(charts.month_middles(rows.month[rows.revenue.isna()]))
    return theme.figure(
        bars,
        *hidden,
        height=300,
        margin_t=24,
        xaxis=_by_month_axis(rows),
        yaxis_title_text="Revenue",
    )


def _earned_in(result: Trends) -> str:
    return (
        pd.Period(result.earning_month).strftime("%b %Y") if result.earning_month else "all months"
    )


def _revenue_ranking(rows: pd.DataFrame, names: pd.Series, **more: Any) -> go.Figure:
    notes = [
        f"{money:,.0f} (at {fare:,.2f})"
        for money, fare in zip(rows.revenue, rows.average_fare, strict=True)
    ]
    return charts.ranking(
        names, rows.revenue, "Revenue, and the average fare", notes, theme.GREEN, **more
    )


@exhibit(
    "trends.revenue_by_fare_type",
    "Revenue by fare type",
    _earned_in,
    when=lambda r: r.has_fares and len(r.earned_by_rider_type) > 1,
)
def revenue_by_fare_type(result: Trends) -> go.Figure:
    rows = result.earned_by_rider_type.head(RANKED)
    return _revenue_ranking(rows, rows.rider_type.map(Names.of(result.dataset).fare_type))


@exhibit(
    "trends.revenue_by_line",
    "Revenue by line",
    _earned_in,
    when=lambda r: r.has_fares and len(r.earned_by_line) > 1,
)
def revenue_by_line(result: Trends) -> go.Figure:
    rows = result.earned_by_line.head(RANKED)
    return _revenue_ranking(
        rows, rows.line.map(Names.of(result.dataset).line), opens=("line", rows.line)
    )


@exhibit("trends.riders", "Cards gained and lost", main=True, for_source=lambda r: r.has_cards)
def riders(result: Trends) -> go.Figure:
    rows = result.riders
    colours = {"kept": theme.BLUE, "returned": theme.SKY, "new": theme.GREEN, "lost": theme.RED}
    bars = [
        _month_bars(
            rows,
            rows[kind] * (-1 if kind == "lost" else 1),
            name=kind.capitalize(),
            marker_color=colour,
        )
        for kind, colour in colours.items()
    ]
    hidden = charts.crosses(charts.month_middles(rows.month[rows.cards.isna()]))
    return theme.figure(
        *bars,
        *hidden,
        height=320,
        barmode="relative",
        xaxis=_by_month_axis(rows),
        yaxis_title_text="Cards",
    )


@exhibit(
    "trends.retention",
    "How long new cards stay",
    "by the month of their first ride",
    when=lambda r: r.has_cards and r.retention.months_later.max() > 1,
)
def retention(result: Trends) -> go.Figure:
    rows = result.retention[result.retention.months_later.between(1, MOST_COHORTS)]
    grid = rows.pivot(index="cohort", columns="months_later", values="share").tail(MOST_COHORTS)
    cells = charts.heat(grid, "Still<br>riding", "%{y}, %{x} months later: %{z:.0%}", zmax=1)
    cells.update(
        y=[pd.Period(month).strftime("%b %Y") for month in grid.index], colorbar_tickformat=".0%"
    )
    if grid.size <= 150:
        cells.update(texttemplate="%{z:.0%}")
    return theme.figure(
        cells,
        height=320,
        xaxis={"title_text": "Months later", "dtick": 1},
        yaxis={"autorange": "reversed", "type": "category", "showgrid": False},
    )
