"""The figures of Trends."""

import calendar
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import stations
from ridelens.analytics.trends.analysis import Trends
from ridelens.analytics.trends.parts import OTHERS, PARTS
from ridelens.analytics.trends.wording import month_name
from ridelens.data import words
from ridelens.figures import charts, league, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map
from ridelens.figures.revenue import retention as retention
from ridelens.figures.revenue import revenue as revenue
from ridelens.figures.revenue import revenue_by_fare_type as revenue_by_fare_type
from ridelens.figures.revenue import revenue_by_line as revenue_by_line
from ridelens.figures.revenue import riders as riders

ROSE, FELL = theme.BLUE, theme.RED
LONGEST_SUM = 8
MOST_YEARS = 7
MONTH_HOVER = "%{x|%B %Y}: %{y:,.0f}<extra></extra>"


def _unit(result: Trends) -> str:
    return words.capital(words.several(result.noun))


def _shown_months(result: Trends) -> pd.DataFrame:
    return result.months[result.months.month.isin(result.known_months)]


def _is_typical(result: Trends) -> bool:
    """Whether it has typical days, which have no sums."""
    return not result.has_dates and result.months.rides.isna().all()


def _has_months(result: Trends) -> bool:
    return len(result.known_months) > 1


def _over_time_title(result: Trends) -> str:
    return f"{_unit(result)} {'a day' if result.step == 'month' else 'by ' + result.step}"


def _over_time_aside(result: Trends) -> str:
    return {"month": "by month, like with like", "week": "whole weeks"}.get(result.step, "")


@exhibit(
    "trends.over_time",
    _over_time_title,
    _over_time_aside,
    main=True,
    for_source=lambda r: len(r.days) > 1 or _has_months(r),
)
def over_time(result: Trends) -> go.Figure:
    """The month is marked, and so is the one that it is compared with."""
    if result.step == "year":
        return _by_year(result)
    marked = {str(result.month): theme.ORANGE, str(result.reference): theme.DARK_GREY}
    if result.step == "month":
        rows = _shown_months(result).set_index("month")
        rows = rows.reindex(pd.period_range(rows.index[0], rows.index[-1], freq="M").astype("str"))
        x, y, month, hover = charts.month_middles(rows.index), rows.per_day, rows.index, MONTH_HOVER
        hidden = x[rows.whole.eq(True) & y.isna()]
    elif result.step == "week":
        rows = result.weeks[result.weeks.days >= result.weeks.days.median()]
        x, y = pd.DatetimeIndex(rows.week + pd.Timedelta(days=3)), rows.rides
        month, hover, hidden = (
            x.strftime("%Y-%m"),
            "The week round %{x|%-d %b %Y}: %{y:,.0f}<extra></extra>",
            x[y.isna()],
        )
    else:
        rows = result.days[result.days.whole]
        x, y = pd.DatetimeIndex(rows.day), rows.rides
        month, hover, hidden = (
            rows.month,
            "%{x|%a %-d %b %Y}: %{y:,.0f}<extra></extra>",
            x[y.isna()],
        )
    is_long = len(x) > 400
    traces = [
        go.Scatter(
            x=x,
            y=y,
            mode="lines",
            line={"color": theme.BLUE, "width": 1 if is_long else 2.5},
            hovertemplate=hover,
            showlegend=False,
        )
    ]
    for name, colour in marked.items():
        if (own := np.asarray(month == name)).any():
            marker = {"color": colour, "size": 12 if own.sum() == 1 else 4 if is_long else 7}
            traces.append(
                go.Scatter(
                    x=x[own],
                    y=y[own],
                    name=month_name(name),
                    mode="markers",
                    marker=marker,
                    hovertemplate=hover,
                )
            )
    return theme.figure(
        *traces, *charts.crosses(hidden), height=340, showlegend=True, yaxis_rangemode="tozero"
    )


def _by_year(result: Trends) -> go.Figure:
    rows = result.years
    is_typical = _is_typical(result)
    notes = ["" if pd.isna(growth) else words.signed_percent(growth) for growth in rows.on_year]
    bars = go.Bar(
        x=[
            f"{year}{'' if whole else '<br>in part'}"
            for year, whole in zip(rows.year, rows.whole, strict=True)
        ],
        y=rows.per_working_day if is_typical else rows.rides,
        marker_color=np.where(rows.whole, theme.BLUE, theme.GREY),
        text=notes,
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{y:,.0f}<extra></extra>",
    )
    unit = f"{_unit(result)} a working day" if is_typical else _unit(result)
    axis = {"type": "category", "title_text": "With the growth on the year before, like with like"}
    return theme.figure(bars, height=340, margin_t=24, xaxis=axis, yaxis_title_text=unit)


def _since(result: Trends) -> str:
    return f"since {result.reference.strftime('%b %Y')}" if result.reference else ""


def _changes(
    result: Trends, names: pd.Series, changes: pd.Series, has_others: bool = False, **more: Any
) -> go.Figure:
    """Bars either side of zero, and the whole that they add up to."""
    values = pd.concat([changes, result.whole_change.change], ignore_index=True).astype(float)
    labels = [*charts.known_names(words.abridged(names, 22), changes), "<b>In all</b>"]
    # The sum of a hundred small rows would leave the named ones no length. Sums then have only numbers.
    is_sum = np.arange(len(values)) >= len(changes) - has_others
    is_dwarfing = values[is_sum].abs().max() > LONGEST_SUM * values[~is_sum].abs().max()
    drawn = values.mask(is_sum & is_dwarfing, 0)
    bars = go.Bar(
        x=drawn,
        y=list(range(len(values))),
        orientation="h",
        marker_color=[*np.where(changes > 0, ROSE, FELL), theme.DARK_GREY],
        text=charts.known_names((words.signed(value) for value in values), values),
        textposition="outside",
        textfont_size=theme.FONT_SIZE,
        cliponaxis=False,
        hoverinfo="none",
        **more,
    )
    known = drawn.dropna()
    low, high = min(known.min(), 0), max(known.max(), 0)
    room = 0.5 * (high - low) or 1
    ticks = [label if at == len(changes) else theme.text(label) for at, label in enumerate(labels)]
    return theme.figure(
        bars,
        height=60 + 31 * len(values),
        xaxis={
            "title_text": f"{_unit(result)} a day",
            "range": [low - room * (low < 0), high + room],
            "showticklabels": False,
            "zeroline": True,
            "zerolinecolor": theme.GREY,
        },
        yaxis={
            "tickvals": list(range(len(ticks))),
            "ticktext": ticks,
            "autorange": "reversed",
            "showgrid": False,
        },
    )


@exhibit(
    "trends.causes",
    lambda r: f"The change by {PARTS[r.part]}",
    _since,
    main=True,
    for_source=lambda r: bool(r.part and r.reference),
)
def causes(result: Trends) -> go.Figure:
    rows = result.causes
    ids = rows.part.where(rows.part != OTHERS)
    return _changes(
        result,
        rows.part_name,
        rows.change,
        ids.hasnans,
        meta=charts.opening(result.part, ids, rows.change),
    )


@exhibit(
    "trends.day_types", "The change by type of day", _since, when=lambda r: len(r.day_types) > 1
)
def day_types(result: Trends) -> go.Figure:
    rows = result.day_types
    names = [
        f"{name} ({words.signed_percent(now / before - 1)})" if before > 0 else name
        for name, now, before in zip(rows.day_type, rows.per_day, rows.before, strict=True)
    ]
    return _changes(result, pd.Series(names), rows.change)


@exhibit(
    "trends.ranking",
    lambda r: f"The busiest {words.several(PARTS[r.part])}",
    lambda r: f"{month_name(r.month)}; growth is like with like",
    main=True,
    for_source=lambda r: bool(r.part),
    when=lambda r: not r.ranked.empty,
)
def ranking(result: Trends) -> go.Figure:
    rows, month = result.ranked, result.month
    is_typical = _is_typical(result)
    riders = rows.per_day if is_typical else rows.rides
    columns = {"A day" if is_typical else _unit(result): riders.map("{:,.0f}".format)}
    if result.base_year and result.base_year != month.year - 1:
        columns[f"Of {result.base_year}"] = rows.recovery.map("{:.0%}".format).where(
            rows.recovery.notna()
        )
    growth = {
        f"On {(month - 1).strftime('%b')}": rows.on_month,
        f"On {(month - 12).strftime('%b %Y')}": rows.on_year,
    }
    curves = result.curves.pivot(index="part", columns="month", values="per_day").reindex(rows.part)
    return league.table(
        rows.part_name,
        riders,
        curves,
        columns,
        growth,
        charts.opening(result.part, rows.part, riders),
    )


@exhibit(
    "trends.change_map",
    "Where it changed",
    _since,
    when=lambda r: "station" in r.parts and bool(r.reference and r.dataset.facts.located_stations),
)
def change_map(result: Trends) -> Map:
    rows = (
        result.stations.dropna(subset="change")
        .set_index("station")
        .join(stations(result.dataset)[["name", "lat", "lon"]])
    )
    rows, plan = rows.iloc[np.argsort(-rows.change.abs(), kind="stable")], Map()
    plan.add_network(result.dataset, dots=False)
    growth = (
        (rows.change / rows.before.where(rows.before > 0))
        .map(words.signed_percent, na_action="ignore")
        .fillna("new")
    )
    tips = [
        f"{name}\n{words.signed(change)} a day ({share})"
        for name, change, share in zip(rows["name"], rows.change, growth, strict=True)
    ]
    top, biggest = (
        max(rows.change.abs().max(), 1e-9),
        15 * min(1, max(0.35, (60 / max(len(rows), 1)) ** 0.4)),
    )
    radius = (biggest * np.sqrt(rows.change.abs() / top)).clip(lower=1.5)
    plan.add_dots(rows.assign(tip=tips), radius, np.where(rows.change > 0, ROSE, FELL), 0.75)
    plan.add_labels(rows[rows.change.abs() > top / 5])
    plan.look_at(rows, rows.per_day + rows.before)
    size = Key("dot", 2 * biggest, theme.GREY, f"{words.count(top, result.noun)} a day")
    plan.legend = [Key("dot", 12, ROSE, "Rose"), Key("dot", 12, FELL, "Fell"), size]
    return plan


def _month_axis() -> dict[str, object]:
    return {"tickvals": list(range(1, 13)), "ticktext": list(calendar.month_abbr[1:])}


@exhibit(
    "trends.years",
    "Year on year",
    lambda r: f"{_unit(r).lower()} a day, like with like",
    when=lambda r: len({month[:4] for month in r.known_months}) > 1,
)
def years(result: Trends) -> go.Figure:
    rows = _shown_months(result)
    months, lines = pd.PeriodIndex(rows.month, freq="M"), []
    shown = sorted(set(months.year[months.year <= result.month.year]), reverse=True)[:MOST_YEARS]
    for year, colour in theme.colours(map(str, shown)).items():
        own = months.year == int(year)
        line = {"color": colour, "width": 4 if int(year) == result.month.year else 1.8}
        lines.append(
            go.Scatter(
                x=months.month[own],
                y=rows.per_day[own],
                name=year,
                mode="lines",
                line=line,
                hovertemplate="%{y:,.0f}",
            )
        )
    return theme.figure(
        *lines, height=320, hovermode="x unified", xaxis=_month_axis(), yaxis_rangemode="tozero"
    )


@exhibit(
    "trends.recovery",
    lambda r: f"Against {r.base_year}",
    "each month against the same one, like with like",
    when=lambda r: r.base_year is not None and int(r.known_months[-1][:4]) > r.base_year,
)
def recovery(result: Trends) -> go.Figure:
    rows = _shown_months(result)
    rows = rows[rows.month > f"{result.base_year}-12"]
    hover = "%{x|%B %Y}: %{y:.0%}<extra></extra>"
    bars = go.Bar(
        x=charts.month_middles(rows.month),
        y=rows.recovery,
        marker_color=theme.BLUE,
        hovertemplate=hover,
    )
    figure = theme.figure(bars, height=320, yaxis_tickformat=".0%")
    return figure.add_hline(1, line={"color": theme.DARK_GREY, "dash": "dot"})


@exhibit(
    "trends.trend",
    "Without the season",
    lambda r: f"{_unit(r).lower()} a day",
    when=lambda r: r.has_season,
)
def trend(result: Trends) -> go.Figure:
    rows = result.season
    looks = {
        "per_day": ("As counted", {"color": theme.GREY, "width": 1.5}),
        "adjusted": ("Without the season", {"color": theme.BLUE, "width": 3}),
    }
    lines = [
        go.Scatter(
            x=charts.month_middles(rows.month),
            y=rows[column],
            name=name,
            mode="lines",
            line=line,
            hovertemplate=MONTH_HOVER,
        )
        for column, (name, line) in looks.items()
    ]
    return theme.figure(*lines, height=320)


@exhibit(
    "trends.season", "The season", "each month against the mean one", when=lambda r: r.has_season
)
def season(result: Trends) -> go.Figure:
    rows = result.season
    factor = rows.season.groupby(pd.PeriodIndex(rows.month, freq="M").month).last() - 1
    bars = go.Bar(
        x=factor.index,
        y=factor,
        marker_color=np.where(factor > 0, ROSE, FELL),
        hovertemplate="%{y:+.1%}<extra></extra>",
    )
    return theme.figure(bars, height=320, xaxis=_month_axis(), yaxis_tickformat="+.0%")


@exhibit(
    "trends.per_resident",
    "Rides per resident",
    lambda r: month_name(r.month),
    when=lambda r: r.has_residents,
)
def per_resident(result: Trends) -> go.Figure:
    rows, districts = result.per_resident, result.districts_by_use
    types = list(dict.fromkeys([*result.dataset.facts.rider_types, *rows.rider_type]))
    grid = charts.grid(rows, "per_resident", district=districts, rider_type=types)
    bars = [
        go.Bar(
            x=grid[kind],
            y=list(range(len(districts))),
            orientation="h",
            name=theme.text(Names.of(result.dataset).fare_type(kind)),
            marker_color=colour,
            hovertemplate="%{x:,.2f}",
        )
        for kind, colour in theme.colours(types).items()
        if kind in set(rows.rider_type)
    ]
    return theme.figure(
        *bars,
        height=110 + 28 * len(districts),
        barmode="stack",
        xaxis_title_text=f"{_unit(result)} in the month, for each resident",
        yaxis={**theme.name_axis(districts), "autorange": "reversed", "ticksuffix": " "},
    )
