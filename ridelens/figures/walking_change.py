"""A hall before and after, by time of day, and among other stations."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.floor import Squares
from ridelens.analytics.walking.topics.change import MEASURES
from ridelens.figures import hall_maps, theme
from ridelens.figures.exhibit import exhibit

DIVERGING = [(0, theme.BLUE), (0.5, theme.rgba(theme.GREY, 0.04)), (1, theme.RED)]
TITLES = {"pmi": "PMI", "seconds": "Walking time (s)", "density": "People per m²"}
MOST_STATIONS = 25


def _is_compared(result: Walking) -> bool:
    return len(result.leading_changes) > 0


@exhibit(
    "walking.changes",
    "What changed",
    "after less before; coloured where the interval leaves out 0",
    when=_is_compared,
)
def changes(result: Walking) -> go.Figure:
    panels = list(result.leading_changes.groupby("measure", sort=False))
    most = max(len(rows) for _, rows in panels)
    figure = theme.figure(height=90 + 50 * most, margin_t=30, showlegend=False)
    titles = [f"<b>{TITLES[measure]}</b>" for measure, _ in panels]
    figure.set_subplots(1, len(panels), subplot_titles=titles, horizontal_spacing=0.04)
    figure.update_annotations(font_size=theme.FONT_SIZE + 1)
    for column, (measure, rows) in enumerate(panels, 1):
        form, place = MEASURES[measure][1], {"row": 1, "col": column}
        for at, row in enumerate(rows.itertuples()):
            is_real = pd.notna(row.change) and row.is_real
            colour = (theme.RED if row.change > 0 else theme.BLUE) if is_real else theme.GREY
            whisker = {"array": [row.high - row.change], "arrayminus": [row.change - row.low]}
            dot = go.Scatter(
                x=[row.change], y=[at], mode="markers", marker={"size": 10, "color": colour},
                error_x={**whisker, "color": colour, "thickness": 3, "width": 0},
                hovertemplate=f"%{{x:+.3~r}}, from {row.low:+.3g} to {row.high:+.3g}<extra></extra>",
            )  # fmt: skip
            both = f"{form.format(row.before)} to {form.format(row.after)}"
            text = f"{theme.text(row.where, 26)}: <b>{both if pd.notna(row.change) else 'withheld'}</b>"
            figure.add_trace(dot, **place).add_annotation(
                text=text,
                xref="x domain",
                x=0,
                xanchor="left",
                y=at,
                yshift=16,
                showarrow=False,
                **place,
            )
        reach = 1.1 * max(rows.low.abs().max(), rows.high.abs().max(), 1e-6)
        zero = {"zeroline": True, "zerolinecolor": theme.rgba(theme.GREY, 0.5), "showgrid": False}
        figure.update_xaxes(range=[-reach, reach], nticks=5, automargin=True, **zero, **place)
    return figure.update_yaxes(visible=False, range=[most - 0.6, -0.7])


def _difference(result: Walking, grid: Squares, squares: pd.DataFrame, unit: str) -> go.Figure:
    top = max([1e-3, *squares.value.abs().dropna()])
    return hall_maps.plan(result, hall_maps.heat(grid, squares, unit, DIVERGING, top, -top))


UNTESTED = "after less before, chance included"


@exhibit("walking.density_change", "Change in density", UNTESTED, when=_is_compared)
def density_change(result: Walking) -> go.Figure:
    return _difference(result, result.wide_grid, result.density_change, "People per m²")


@exhibit("walking.trouble_change", "Change in straying", UNTESTED, when=_is_compared)
def trouble_change(result: Walking) -> go.Figure:
    return _difference(result, result.grid, result.trouble_change, "Walks in 100")


@exhibit(
    "walking.stations",
    "Stations by PMI",
    "with its 95% interval",
    when=lambda result: len(result.stations) > 1,
)
def stations(result: Walking) -> go.Figure:
    rows = result.stations.head(MOST_STATIONS)
    return hall_maps.pmi_bars(rows, rows.station, rows.station == result.dataset.name)


@exhibit(
    "walking.day_parts",
    "PMI by time of day",
    "with its 95% interval",
    when=lambda result: len(result.day_parts) > 0,
)
def day_parts(result: Walking) -> go.Figure:
    rows = result.day_parts
    return hall_maps.pmi_bars(rows, rows.part, np.zeros(len(rows), bool))
