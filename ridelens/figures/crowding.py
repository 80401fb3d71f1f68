"""The figures of Crowding."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.crowding.analysis import Crowding
from ridelens.analytics.model.names import Names
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.captions import line_shown
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map

MAPPED_STRETCHES = 1_500
MOST_LINES, MOST_STRETCHES = 15, 70


def _estimate(result: Crowding) -> str:
    return "; hours are an estimate" if result.are_hours_estimated else ""


def _unit(result: Crowding) -> str:
    return "share of the places taken" if result.has_places else "riders a vehicle"


def _fullness(result: Crowding, rows: pd.DataFrame) -> list[str]:
    if result.has_places:
        return [f"{share:.0%}" for share in rows.load_factor]
    return [f"{words.figure(riders)} a vehicle" for riders in rows.per_vehicle]


def _when(rows: pd.DataFrame) -> list[str]:
    return ["" if pd.isna(hour) else f" at {words.clock(hour)}" for hour in rows.hour]


def _colours(result: Crowding, rows: pd.DataFrame) -> np.ndarray:
    full, asked = 100 * rows.load_factor.round(9), result.settings
    classes = [full > max(100, asked.load_limit), full > asked.load_limit, full < asked.empty_below]
    return np.select(classes, [theme.RED, theme.ORANGE, theme.GREY], theme.BLUE)


def _of_the_map(result: Crowding) -> str:
    which = (
        f"the {MAPPED_STRETCHES:,} fullest stretches, each"
        if len(result.fullest) > MAPPED_STRETCHES
        else "each stretch"
    )
    return (
        f"{which} in its fullest hour{_estimate(result)}"
        if result.has_hours
        else "over the whole day"
    )


@exhibit("crowding.load_map", "How full the vehicles are", _of_the_map, main=True, expands=True)
def load_map(result: Crowding) -> Map:
    rows, plan, asked = (
        result.fullest.head(MAPPED_STRETCHES)[::-1],
        Map(),
        result.settings,
    )
    rows = rows.dropna(subset=result.measure)
    amount, widest = rows[result.measure], 11 if len(rows) < 400 else 6
    tips = [
        f"{full}{when}, {Names.of(result.dataset).line(line)}"
        for full, when, line in zip(_fullness(result, rows), _when(rows), rows.line, strict=True)
    ]
    width = (widest * amount / amount.max()).fillna(0).clip(lower=1.5)
    plan.add_network(result.dataset, dots=False)
    plan.add_bands(
        result.dataset,
        rows.assign(width=width, colour=_colours(result, rows), tip=tips, amount=amount),
    )
    if not result.has_places:
        plan.legend = [
            Key("line", widest, theme.BLUE, f"{words.count(amount.max(), 'rider')} a vehicle")
        ]
        return plan
    classes = {
        theme.GREY: f"Under {asked.empty_below}% full",
        theme.BLUE: f"Up to {asked.load_limit}%",
        **({theme.ORANGE: "Up to 100%"} if asked.load_limit < 100 else {}),
        theme.RED: f"Over {max(asked.load_limit, 100)}%",
    }
    plan.legend = [Key("line", 6, colour, label) for colour, label in classes.items()]
    return plan


@exhibit(
    "crowding.crowded",
    lambda result: "The most crowded service" if result.is_crowded else "The fullest service",
    lambda result: "by riders" if result.is_crowded else "",
    main=True,
    expands=True,
)
def crowded(result: Crowding) -> go.Figure:
    top = result.leading
    values, unit = top[result.measure], words.capital(_unit(result))
    below = words.abridged(map(Names.of(result.dataset).line_beside_a_number, top.line), 14)
    if result.is_crowded:
        values, unit = top.riders, f"Riders {result.mean_day.per}"
        lines = words.abridged(map(Names.of(result.dataset).line_beside_a_number, top.line), 8)
        below = [
            f"{words.figure(riders)} · {line}" for riders, line in zip(values, lines, strict=True)
        ]
    notes = [
        f"{full}{when}<br>{theme.text(line)}"
        for full, when, line in zip(_fullness(result, top), _when(top), below, strict=True)
    ]
    figure = charts.flow_ranking(top, values, unit, list(_colours(result, top)), 20, notes)
    return figure.update_traces(textfont_size=13, selector={"type": "bar"})


def _heat(
    result: Crowding, rows: pd.DataFrame, down: range, hours: range, **more: Any
) -> list[Any]:
    """Blue up to the limit, and orange to red beyond. Where nothing runs, there is no cell."""
    rows = rows[rows.vehicles > 0]
    values = charts.grid(rows, result.measure, row=down, hour=hours)
    runs = charts.grid(rows, "vehicles", row=down, hour=hours) > 0
    hover = "%{z:.0%} full" if result.has_places else "%{z:,.1~f} riders a vehicle"
    cells = charts.heat(
        values, "Places<br>taken" if result.has_places else "Riders a<br>vehicle", hover, **more
    )
    withheld = charts.crosses_on(cells, showlegend=False)
    cells.z = values.where(runs).to_numpy(float)
    if result.has_places:
        limit = result.settings.load_limit / 100 + 1e-9
        blues = [(0, theme.rgba(theme.BLUE, 0.06)), (2 / 3, theme.rgba(theme.BLUE, 0.85))]
        cells.update(zmax=1.5 * limit, colorscale=[*blues, (2 / 3, theme.ORANGE), (1, theme.RED)])
        cells.colorbar.update(tickformat=".0%", tickvals=[0, limit / 2, limit, 1.5 * limit - 1e-6])
    return [cells, *withheld]


def _hours(rows: pd.DataFrame) -> range:
    served = rows.hour[rows.vehicles > 0]
    return range(served.min(), served.max() + 1)


def _two_ways(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """The two directions with the most stops."""
    ways = rows.groupby("way", sort=False).size().nlargest(2).index.sort_values()
    return [rows[rows.way == way] for way in ways]


def _leaving(stretches: pd.DataFrame) -> pd.Series:
    """A second way out of a stop, such as a branch's, says where it leads."""
    onward = stretches.origin_name.str[:9] + " → " + stretches.destination_name
    return stretches.origin_name.mask(stretches.origin_name.duplicated(), onward)


def _towards(rows: pd.DataFrame) -> str:
    return f"Towards {theme.text(rows.direction_name.iloc[0], 30)}"


@exhibit(
    "crowding.by_hour",
    lambda result: f"Hour by hour on {line_shown(result)}",
    lambda result: f"{_unit(result)}, on leaving each stop{_estimate(result)}",
    main=True,
    expands=True,
    when=lambda result: result.has_hours,
)
def by_hour(result: Crowding) -> go.Figure:
    own = result.of_line.dropna(subset="hour")
    ways, hours = _two_ways(own), _hours(own)
    figure = theme.figure(margin_t=28).set_subplots(
        1, len(ways), subplot_titles=list(map(_towards, ways)), horizontal_spacing=0.2
    )
    longest = 0
    for column, rows in enumerate(ways, 1):
        rows = rows.assign(row=rows.groupby(["origin", "destination"], sort=False).ngroup())
        stretches = rows.drop_duplicates("row").head(MOST_STRETCHES)
        top = {} if result.has_places else {"zmax": own.per_vehicle.max()}
        for trace in _heat(
            result, rows, range(len(stretches)), hours, showscale=column == 1, **top
        ):
            figure.add_trace(trace, 1, column)
        axis = {
            **theme.name_axis(_leaving(stretches), 22),
            "tickfont_size": 13 if len(stretches) < 35 else 10,
        }
        figure.update_yaxes(
            {**axis, "autorange": "reversed", "automargin": True, "zeroline": False}, col=column
        )
        longest = max(longest, len(stretches))
    figure.update_xaxes(
        {
            **theme.hour_axis(hours, 3 if len(hours) > 8 else 1),
            "showgrid": False,
            "automargin": True,
        },
        title_font_size=theme.FONT_SIZE,
    )
    figure.layout.height = 100 + min(22 * longest, 760)
    return figure.update_annotations(font_size=theme.FONT_SIZE)


def _of_all_lines(result: Crowding) -> str:
    cut = f", of the {MOST_LINES} fullest lines" if len(result.lines) > MOST_LINES else ""
    return f"{_unit(result)} on the fullest stretch{cut}{_estimate(result)}"


@exhibit(
    "crowding.lines",
    "Every line through the day",
    _of_all_lines,
    expands=True,
    when=lambda r: r.has_hours and len(r.lines) > 1,
)
def lines(result: Crowding) -> go.Figure:
    rows = result.lines.head(MOST_LINES)[["line"]].merge(result.peaks.dropna(subset="hour"))
    rows["row"] = rows.groupby(["line", "way"], sort=False).ngroup()
    ways, hours = rows.drop_duplicates("row"), _hours(rows)
    names = charts.way_names(map(Names.of(result.dataset).line, ways.line), ways.direction_name)
    return theme.figure(
        *_heat(result, rows, range(len(ways)), hours),
        height=max(70 + 24 * len(ways), 220),
        xaxis=theme.hour_axis(hours, 2 if len(hours) > 8 else 1),
        yaxis={**theme.name_axis(names, None), "autorange": "reversed", "ticksuffix": " "},
    )


@exhibit(
    "crowding.along",
    lambda result: f"Ons, offs and load along {line_shown(result)}",
    lambda r: f"riders {r.mean_day.per}",
    expands=True,
)
def along(result: Crowding) -> go.Figure:
    ways = _two_ways(result.along_line)
    figure = theme.figure(
        height=340 * len(ways), showlegend=True, margin_t=56, legend_y=1.04, bargap=0.25
    )
    figure.set_subplots(
        len(ways), 1, subplot_titles=list(map(_towards, ways)), vertical_spacing=0.22
    )
    for number, rows in enumerate(ways, 1):
        names = list(map(theme.text, rows.station_name))
        shared = {"x": list(range(len(rows))), "customdata": names, "showlegend": number == 1}
        shared["hovertemplate"] = "%{customdata}: %{y:,.1~f}"
        traces = [
            go.Scatter(
                y=rows.load,
                name="Aboard on leaving",
                mode="lines",
                line={"color": theme.BLUE, "shape": "hv", "width": 3},
                **shared,
            ),
            go.Bar(y=rows.ons, name="Ons", marker_color=theme.GREEN, **shared),
            go.Bar(y=rows.offs, name="Offs", marker_color=theme.ORANGE, **shared),
            *charts.crosses(np.flatnonzero(rows.ons.isna()), showlegend=number == 1),
        ]
        figure.add_traces(traces, number, 1)
        axis = {
            **theme.name_axis(rows.station_name, 18),
            "tickfont_size": 12 if len(rows) < 45 else 9,
        }
        figure.update_xaxes({**axis, "tickangle": -35, "automargin": True}, row=number)
    figure.update_yaxes(
        gridcolor=theme.FAINT,
        zeroline=False,
        automargin=True,
        title_text="Riders",
        title_font_size=theme.FONT_SIZE,
    )
    return figure.update_annotations(font_size=theme.FONT_SIZE)


@exhibit(
    "crowding.emptiest",
    "The emptiest service",
    lambda result: f"trips under {result.settings.empty_below}% full, and their riders",
    expands=True,
    when=lambda result: len(result.emptiest) > 0,
)
def emptiest(result: Crowding) -> go.Figure:
    top = result.emptiest.head(10)
    notes = [
        f"{row.trips:,.0f} ({words.percent(row.share)})"
        + (
            " · riders withheld"
            if pd.isna(row.riders)
            else f" · {words.count(row.riders, 'rider')}"
        )
        for row in top.itertuples()
    ]
    names = map(Names.of(result.dataset).line, top.line)
    return charts.ranking(
        names, top.trips, f"Trips {result.mean_day.per}", notes, theme.GREY, 22, True
    )


@exhibit(
    "crowding.productivity",
    "Boardings per vehicle-hour",
    expands=True,
    when=lambda r: r.lines.vehicle_hours.gt(0).any(),
)
def productivity(result: Crowding) -> go.Figure:
    rows = result.lines[result.lines.vehicle_hours > 0].head(10)
    names = map(Names.of(result.dataset).line, rows.line)
    return charts.ranking(
        names, rows.boardings_per_vehicle_hour, "On the fullest lines", most=22, in_own_order=True
    )
