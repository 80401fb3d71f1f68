"""The figures of Line loads."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import PAIRS
from ridelens.analytics.model.service import shapes
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.captions import line_shown
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Map

COLOURS = (theme.BLUE, theme.ORANGE)
MAPPED_STRETCHES = 1_500
BAND_PX = 12


def _pooled(result: Loads) -> str:
    return "lines that share a stretch are added up" if result.is_pooled else ""


def _stretches(result: Loads) -> pd.DataFrame:
    return result.together if result.is_pooled else result.fullest


def _between(rows: pd.DataFrame) -> pd.Series:
    """Along one line, stretches go by their stops' names, so the platforms of a stop add up."""
    return (rows.origin_name + "|" + rows.destination_name).rename("stretch")


def _along_line(result: Loads, rows: pd.DataFrame, *by: str) -> pd.Series:
    """The chosen line's riders by stretch. A sum over a withheld row stays withheld."""
    own = rows[_is_on_line(result, rows)]
    return own.groupby([_between(own), *by]).as_shown.sum(skipna=False)


def _is_on_line(result: Loads, rows: pd.DataFrame) -> pd.Series:
    if not result.is_pooled:
        return rows.line == result.line
    own = pd.MultiIndex.from_frame(pd.concat(result.directions)[[*PAIRS]])
    return pd.Series(pd.MultiIndex.from_frame(rows[[*PAIRS]]).isin(own), rows.index)


def _towards(run: pd.DataFrame) -> str:
    return f"Towards {theme.text(run.direction_name.iloc[0], 30)}"


def _stop_axis(run: pd.DataFrame) -> dict:
    names = [*run.origin_name, run.destination_name.iloc[-1]]
    if len({name.rpartition(" (")[2] for name in names}) == 1:
        names = [name.rpartition(" (")[0] or name for name in names]
    return {**theme.name_axis(names, 20), "tickfont_size": 13 if len(names) < 45 else 10}


@exhibit(
    "loads.profile", lambda result: f"Along {line_shown(result)}", _pooled, main=True, expands=True
)
def profile(result: Loads) -> go.Figure:
    """Where the way back has the same stops, both directions share one axis."""
    runs = result.directions
    there, back = runs[0].origin_name.tolist(), runs[-1].destination_name.tolist()
    mirrored = len(runs) == 2 and there == back[::-1]
    rows = 1 if mirrored else len(runs)
    amounts, bars, axes = _along_line(result, _stretches(result)), [], {}
    title = {"text": f"Riders {result.mean_day.per}", "font_size": theme.FONT_SIZE}
    marks: list[go.Scatter] = []
    for number, run in enumerate(runs):
        loads = run.assign(amount=amounts.reindex(_between(run), fill_value=0).to_numpy())
        loads = loads[::-1] if mirrored and number else loads
        own = "2" if number and not mirrored else ""
        bars.append(go.Bar(
            x=[at + 0.5 for at in range(len(loads))],
            y=loads.amount,
            xaxis=f"x{own}",
            yaxis=f"y{own}",
            name=_towards(run),
            marker_color=COLOURS[number],
            customdata=list(map(theme.text, charts.pair_names(loads, 40))),
            hovertemplate=f"%{{customdata}}: %{{y:,.1~f}} riders {result.mean_day.per}<extra></extra>",
        ))  # fmt: skip
        withheld = np.flatnonzero(loads.amount.isna()) + 0.5
        marks += charts.crosses(withheld, xaxis=f"x{own}", yaxis=f"y{own}", showlegend=not marks)
        if number < rows:
            grid = {"automargin": True, "showgrid": True, "gridcolor": theme.FAINT}
            axes[f"yaxis{own}"] = {**grid, "title": title}
            axes[f"xaxis{own}"] = {
                **_stop_axis(run),
                **grid,
                "range": [-0.2, len(run) + 0.2],
                "tickangle": -35 if len(run) < 25 else -90,
            }
    stacked = {"rows": rows, "columns": 1, "pattern": "independent", "ygap": 0.44}
    return theme.figure(
        *bars, *marks, height=330 * rows, showlegend=True, bargap=0.08, grid=stacked, **axes
    )


@exhibit(
    "loads.by_hour",
    lambda result: f"Hour by hour on {line_shown(result)}",
    _pooled,
    expands=True,
    when=lambda result: result.has_hours,
)
def by_hour(result: Loads) -> go.Figure:
    runs, own = result.directions, _along_line(result, result.loads, "hour").reset_index()
    hours = range(own.hour.min(), own.hour.max() + 1)
    height = 100 + min(22 * max(map(len, runs)), 700)
    figure = theme.figure(height=height, margin_t=28).set_subplots(
        1, len(runs), subplot_titles=list(map(_towards, runs)), horizontal_spacing=0.2
    )
    for column, run in enumerate(runs, 1):
        cells = charts.grid(own, "as_shown", stretch=_between(run).unique(), hour=hours)
        cells = cells.loc[_between(run)]
        heat = charts.heat(cells, "Riders", f"%{{x}}:00: %{{z:,.1~f}} riders {result.mean_day.per}")
        heat.update(
            y=[at + 0.5 for at in range(len(run))],
            zmax=own.as_shown.max(),
            showscale=column == 1,
        )
        for trace in (heat, *charts.crosses_on(heat, showlegend=False)):
            figure.add_trace(trace, 1, column)
        figure.update_yaxes(
            {**_stop_axis(run), "autorange": "reversed", "automargin": True, "zeroline": False},
            col=column,
        )
    figure.update_xaxes(
        {
            **theme.hour_axis(hours, 3 if len(hours) > 8 else 1),
            "showgrid": False,
            "automargin": True,
        }
    )
    return figure.update_annotations(font_size=theme.FONT_SIZE)


def _of_the_map(result: Loads) -> str:
    is_cut = (~_is_on_line(result, _stretches(result))).sum() > MAPPED_STRETCHES
    others = f", and the {MAPPED_STRETCHES:,} fullest other stretches" if is_cut else ""
    return f"riders {result.mean_day.per}; {line_shown(result)} in blue{others}"


@exhibit(
    "loads.load_map",
    "The whole network",
    _of_the_map,
    main=True,
    expands=True,
)
def load_map(result: Loads) -> Map:
    plan, known = Map(), stations(result.dataset)
    stretches = _stretches(result)
    is_chosen = _is_on_line(result, stretches)
    chosen, others = stretches[is_chosen], stretches[~is_chosen].head(MAPPED_STRETCHES)
    amount, noun, per = "as_shown", "rider", result.mean_day.per
    top = stretches[amount].max()
    widest = BAND_PX if len(stretches) < 400 else BAND_PX / 2
    style: dict[str, Any] = {"top": top, "per": per, "widest": widest}
    style["bands_along"] = shapes.paths(result.dataset.whole)
    plan.add_network(result.dataset, dots=False)
    plan.add_flows(others, amount, known, noun, theme.GREY, **style)
    plan.labels, plan.legend = [], []
    plan.add_flows(chosen, amount, known, noun, theme.BLUE, **style)
    stops = known[known.index.isin([*chosen.origin, *chosen.destination])]
    plan.add_dots(stops.assign(tip=stops["name"]), 2.5, theme.DARK_GREY, 1)
    return plan


@exhibit("loads.fullest", "The fullest stretches", "of all lines", expands=True)
def fullest(result: Loads) -> go.Figure:
    top = _stretches(result).head(8)
    colours = [theme.BLUE if is_on else theme.GREY for is_on in _is_on_line(result, top)]
    name = Names.of(result.dataset).line_beside_a_number
    lines = [words.count(n, "line") for n in top.lines] if result.is_pooled else map(name, top.line)
    notes = [
        f"{words.figure(riders)} · {theme.text(line, 12)}" if line else words.figure(riders)
        for riders, line in zip(top.as_shown, lines, strict=True)
    ]
    unit = f"Riders {result.mean_day.per}"
    return charts.flow_ranking(top, top.as_shown, unit, colours, 22, notes)
