"""The figures of Regular riders."""

import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.habits.kinds import KINDS, LABELS
from ridelens.analytics.model.network import stations
from ridelens.analytics.regularity.analysis import TOP_PLACES, Regularity
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map

COLOURS = dict(zip(KINDS, (theme.BLUE, theme.GREEN, theme.ORANGE, theme.GREY), strict=True))
SIDES = {"origin": ("start", theme.BLUE), "destination": ("end", theme.RED)}


@exhibit(
    "regularity.shares",
    "Regular in what?",
    "on working days",
    main=True,
    when=lambda r: r.working_days >= r.settings.min_days,
)
def shares(result: Regularity) -> go.Figure:
    bars = [
        go.Bar(
            x=[row.card_share, row.trip_share],
            y=["Riders", "Trips"],
            orientation="h",
            name=LABELS[row.kind] if pd.notna(row.cards) else f"{LABELS[row.kind]} (withheld)",
            marker_color=COLOURS[row.kind],
            text=[
                f"<b>{words.percent(s)}</b><br>{n:,.0f}" if pd.notna(n) else ""
                for s, n in ((row.card_share, row.cards), (row.trip_share, row.trips))
            ],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"size": 15, "color": "white" if row.kind in ("both", "time") else "black"},
            hovertemplate="%{text}",
        )
        for row in result.summary.itertuples()
    ]
    return theme.figure(
        *bars, height=190, barmode="stack", bargap=0.15, legend_traceorder="normal",
        uniformtext={"minsize": 13, "mode": "hide"},
        xaxis={"visible": False, "range": [0, 1]}, yaxis={"autorange": "reversed", "showgrid": False},
    )  # fmt: skip


def _by_kind(rows: pd.DataFrame, x: str, y: str, trace: type, **style: object) -> list:
    return [
        trace(x=own[x], y=own[y], name=LABELS[kind], marker_color=COLOURS[kind], **style)
        for kind in KINDS
        if len(own := rows[rows.kind == kind])
    ]


def _by_travel_days(result: Regularity, amount: str, title: str) -> go.Figure:
    rows = result.by_travel_days
    bars = _by_kind(rows, "travel_days", amount, go.Bar)
    return theme.figure(
        *bars,
        *charts.crosses(rows.travel_days[rows[amount].isna()].unique()),
        height=270,
        barmode="stack",
        showlegend=False,
        hovermode="x unified",
        bargap=0.1,
        xaxis_title_text="Working days on which the card travels",
        yaxis_title_text=title,
    )


@exhibit("regularity.cards_by_days", "Riders by how often they travel")
def cards_by_days(result: Regularity) -> go.Figure:
    return _by_travel_days(result, "cards", "Riders")


@exhibit("regularity.trips_by_days", "Their trips")
def trips_by_days(result: Regularity) -> go.Figure:
    return _by_travel_days(result, "trips", "Trips")


@exhibit("regularity.hours", "When each kind travels")
def hours(result: Regularity) -> go.Figure:
    counted = result.hours
    span = range(counted.hour.min(), counted.hour.max() + 1)
    grid = charts.grid(counted, "as_shown", hour=span, kind=counted.kind.unique())
    rows = grid.stack().reset_index(name="trips")
    lines = _by_kind(
        rows, "hour", "trips", go.Scatter, mode="lines", line_width=3, hovertemplate="%{y:,.1~f}"
    )
    return theme.figure(
        *lines,
        *charts.crosses(counted.hour[counted.as_shown.isna()].unique()),
        height=290,
        hovermode="x unified",
        xaxis=theme.hour_axis(span),
        yaxis={"title_text": f"Trips {result.mean_day.per}", "rangemode": "tozero"},
    )


def _top(result: Regularity, half: str) -> pd.DataFrame:
    top = result.places[result.places.half == half].groupby("side").head(TOP_PLACES)
    return top.sort_values("side", ascending=False, kind="stable")


def _place_map(result: Regularity, half: str) -> Map:
    plan, known = Map(), stations(result.dataset)
    plan.add_network(result.dataset)
    top = (
        _top(result, half)
        .sort_values("cards", ascending=False)
        .join(known[["name", "lat", "lon"]], on="station")
    )
    if len(top := top.dropna(subset=["lat", "cards"])):
        most = result.places.cards.max()
        tips = [
            f"{r.name}\n{words.count(r.cards, 'regular rider')} {SIDES[r.side][0]} here"
            for r in top.itertuples()
        ]
        colours = [SIDES[side][1] for side in top.side]
        plan.add_dots(
            top.assign(tip=tips), (20 * (top.cards / most) ** 0.5).clip(lower=4), colours, 0.7
        )
        plan.add_labels(top)
        plan.legend = [
            Key("dot", 14, colour, f"They {verb} here") for verb, colour in SIDES.values()
        ]
    both = pd.concat([_top(result, "morning"), _top(result, "evening")]).dropna(subset="cards")
    plan.look_at(known.loc[both.station] if len(both) else known)
    return plan


def _place_names(top: pd.DataFrame) -> list[str]:
    return [
        f"{'From' if side == 'origin' else 'To'} {theme.shorten(name, 26)}"
        for side, name in zip(top.side, top.station_name, strict=True)
    ]


def _place_ranking(result: Regularity, half: str) -> go.Figure:
    top = _top(result, half)
    colours = [SIDES[side][1] for side in top.side]
    return charts.ranking(_place_names(top), top.cards, "Regular riders", colours=colours, most=32)


@exhibit(
    "regularity.morning_map",
    "Regular riders in the morning",
    "their top starts and ends",
    main=True,
    when=lambda result: result.has_places,
)
def morning_map(result: Regularity) -> Map:
    return _place_map(result, "morning")


@exhibit("regularity.evening_map", "And from noon on")
def evening_map(result: Regularity) -> Map:
    return _place_map(result, "evening")


@exhibit("regularity.morning_places", "Mornings")
def morning_places(result: Regularity) -> go.Figure:
    return _place_ranking(result, "morning")


@exhibit("regularity.evening_places", "From noon on")
def evening_places(result: Regularity) -> go.Figure:
    return _place_ranking(result, "evening")


def _band_names(result: Regularity) -> list[str]:
    ends = [*(first - 1 for first in result.day_bands[1:]), result.most_days]
    return [
        f"{first}–{last}" if first < last else str(first)
        for first, last in zip(result.day_bands, ends, strict=True)
    ]


@exhibit(
    "regularity.hours_by_days",
    "When regular riders set out",
    "those who are regular in time, by how often they travel",
    when=lambda result: result.has_usual_times,
)
def hours_by_days(result: Regularity) -> go.Figure:
    rows = result.hours_by_days
    span = range(rows.hour.min(), rows.hour.max() + 1)
    grid = charts.grid(rows, "share", days_from=result.day_bands, hour=span)
    cells = charts.heat(grid, "Of their<br>trips", "%{z:.1%} of their trips", theme.GREEN)
    cells.colorbar.tickformat = ".0%"
    days = {**theme.name_axis(_band_names(result)), "title_text": "Travel days"}
    return theme.figure(
        cells, *charts.crosses_on(cells), height=290, xaxis=theme.hour_axis(span), yaxis=days
    )


def _places_by_days(result: Regularity, half: str) -> go.Figure:
    top, rows = _top(result, half), result.places_by_days
    rows = rows[rows.half == half].assign(place=lambda own: own.side + own.station)
    grid = charts.grid(rows, "cards", place=top.side + top.station, days_from=result.day_bands)
    grid[top.cards.isna().to_numpy()] = float("nan")
    cells = charts.heat(grid.set_axis(range(grid.shape[1]), axis=1), "Riders", "%{z:,} riders")
    names = charts.known_names(_place_names(top), top.cards)
    return theme.figure(
        cells,
        *charts.crosses_on(cells),
        height=100 + 26 * len(grid),
        xaxis={**theme.name_axis(_band_names(result)), "title_text": "Travel days"},
        yaxis={**theme.name_axis(names, 26), "autorange": "reversed"},
    )


@exhibit("regularity.morning_by_days", "Mornings, by how often they travel")
def morning_by_days(result: Regularity) -> go.Figure:
    return _places_by_days(result, "morning")


@exhibit("regularity.evening_by_days", "From noon on, by how often they travel")
def evening_by_days(result: Regularity) -> go.Figure:
    return _places_by_days(result, "evening")


@exhibit(
    "regularity.irregular",
    "Where irregular riders go",
    "their top destinations, on each working day",
)
def irregular(result: Regularity) -> go.Figure:
    rows = result.irregular
    grid = charts.grid(
        rows, "trips", station=result.irregular_destinations, day=sorted(set(rows.day))
    )
    cells = charts.heat(grid, "Trips", "%{x}: %{z:,} trips", theme.PINK)
    cells.update(x=[words.date(day) for day in grid.columns])
    names = theme.name_axis(stations(result.dataset)["name"][grid.index], 30)
    return theme.figure(
        cells,
        *charts.crosses_on(cells),
        height=90 + 28 * len(grid),
        yaxis={**names, "autorange": "reversed"},
        xaxis={"type": "category", "nticks": 8, "tickangle": 0},
    )


def _over(rows: pd.DataFrame, name: str, now: float, title: str) -> go.Figure:
    # A stack cannot have a hole, so a value at which any kind is withheld is passed over.
    withheld = rows[name][rows.card_share.isna()].unique()
    bands = _by_kind(
        rows[~rows[name].isin(withheld)],
        name,
        "card_share",
        go.Scatter,
        mode="lines",
        stackgroup="all",
        hovertemplate="%{y:.1%}",
    )
    figure = theme.figure(
        *bands,
        *charts.crosses(withheld),
        height=280,
        showlegend=False,
        hovermode="x unified",
        xaxis_title_text=title,
        yaxis={"title_text": "Share of riders", "tickformat": ".0%", "range": [0, 1]},
    )
    return figure.add_vline(now, line={"dash": "dash", "color": theme.RED, "width": 2})


@exhibit("regularity.over_share", "If the share of days were different")
def over_share(result: Regularity) -> go.Figure:
    return _over(
        result.over_share,
        "min_share",
        result.settings.min_share,
        "On more than this share of travel days",
    )


@exhibit("regularity.over_eps", "If “the same time” were different")
def over_eps(result: Regularity) -> go.Figure:
    return _over(
        result.over_eps,
        "eps_minutes",
        result.settings.eps_minutes,
        "Same time means within (minutes)",
    )
