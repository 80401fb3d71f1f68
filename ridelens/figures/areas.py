"""The figures of Areas and flows."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.analysis import stations
from ridelens.analytics.areas import grouping
from ridelens.analytics.areas.analysis import Areas
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map

OUTLINED = 80
"""With more areas, only those in the drawn flows get an outline and members."""
MOST_CORES = 1_000
MATRIX_AREAS = 12
HEADING_COLOURS = {"arriving": theme.BLUE, "leaving": theme.RED}


def outlines(result: Areas, areas: pd.Index) -> pd.Series:
    """A district's own shape, or a margin round an area's stations."""
    import shapely

    if result.by_district:
        return grouping.districts(result.dataset)["shape"].reindex(areas).dropna()
    known = stations(result.dataset).join(result.grouping.area_of).dropna(subset="lat")
    members = known[known.area.isin(areas)].sort_values("area")
    if members.empty:
        return pd.Series([], dtype=object)
    squeeze = np.array([np.cos(np.radians(members.lat.median())), 1])
    number, names = pd.factorize(members.area)
    points = shapely.multipoints(members[["lon", "lat"]].to_numpy() * squeeze, indices=number)
    margin = max(result.settings.radius_m, 100) * 0.17 / 111_000
    hulls: Any = shapely.buffer(shapely.convex_hull(points), margin, quad_segs=3)
    return pd.Series(shapely.transform(hulls, lambda xy: xy / squeeze), names)


@exhibit("Flows between areas", main=True, expands=True)
def flow_map(result: Areas) -> Map:
    plan, settings, known = Map(), result.settings, stations(result.dataset)
    # The ground comes from the whole day, so that it holds still while the hours play.
    whole = result.with_settings(hours=(), area=None)
    areas = whole.areas.set_index("area").dropna(subset="lat")
    if areas.empty:
        return plan
    in_flows = {*result.drawn.origin, *result.drawn.destination, result.area}
    shown = areas if len(areas) <= OUTLINED else areas[areas.index.isin(in_flows)]
    now = result.areas.set_index("area")[["leaving", "arriving"]].reindex(areas.index, fill_value=0)
    cores = areas.head(MOST_CORES).combine_first(shown).drop(columns=list(now)).join(now)
    tips = pd.Series([
        f"{a.name}\n{words.count(a.stations, 'station')}: {a.leaving:,.0f} leave, {a.arriving:,.0f} arrive"
        for a in cores.itertuples()
    ], cores.index)  # fmt: skip

    if len(areas) <= OUTLINED:
        plan.add_network(result.dataset, dots=False)
    for area, shape in outlines(result, shown.index).items():
        plan.add_shape(shape, theme.ORANGE if area == result.area else theme.GREY, tips[area], area)
    members = known.join(result.grouping.area_of)
    members = members[members.area.isin(shown.index) & (members.boardings + members.alightings > 0)]
    members = members.head(3 * MOST_CORES)
    plan.add_dots(members.assign(tip=members["name"]).set_index("area"), 2, theme.GREY)
    marked = cores.index.isin(shown.index)
    colours = np.where(marked, theme.ORANGE, theme.GREY)
    plan.add_dots(cores.assign(tip=tips), np.where(marked, 4.5, 1.5), colours, 0.9)

    if result.area in areas.index:
        plan.add_labels(areas.loc[[result.area]])
    colour = HEADING_COLOURS[settings.heading] if result.area else theme.BLUE
    top = result.peak_flow() if len(settings.hours) == 1 else None
    plan.add_flows(result.drawn, "expanded", areas, result.noun, colour, top)
    if len(areas) <= OUTLINED or not plan.focus:
        plan.focus = []
        plan.look_at(members, members.boardings + members.alightings)
    elif top:
        plan.focus = []
        day = result.with_settings(hours=()).drawn
        plan.look_at(areas[areas.index.isin({*day.origin, *day.destination})])
    plan.legend += [Key("dot", 10, theme.ORANGE, "Core"), Key("dot", 5, theme.GREY, "Member")]
    return plan


@exhibit("From area to area", "the busiest", expands=True)
def matrix(result: Areas) -> go.Figure:
    busiest = result.areas.area.head(MATRIX_AREAS)
    flows = result.flows[result.flows.origin.isin(busiest) & result.flows.destination.isin(busiest)]
    names = result.grouping.areas["name"]
    figure = charts.matrix(
        flows, "expanded", names, MATRIX_AREAS, f"{result.noun.capitalize()}s", most=14
    )
    figure.layout.height, figure.layout.xaxis.tickangle = 470, -90
    figure.data[0].colorbar.orientation, figure.data[0].colorbar.thickness = "h", 10
    return figure


@exhibit("The largest flows", expands=True)
def largest(result: Areas) -> go.Figure:
    top = result.between.head(10)
    return charts.ranking(
        charts.pair_names(top, 34), top.expanded, f"{result.noun.capitalize()}s", most=72
    )


def _partners(result: Areas, heading: str, side: str) -> go.Figure:
    flows = result.of_area(heading)
    top, total = flows.head(8), flows.expanded.sum()
    names = top[f"{side}_name"].mask(top.origin == top.destination, "Within the area")
    notes = [f"{words.percent(n, total)} ({n:,.0f})" for n in top.expanded]
    return charts.ranking(
        names, top.expanded, f"{result.noun.capitalize()}s", notes, HEADING_COLOURS[heading], 22
    )


@exhibit("Where its riders come from", expands=True)
def origins(result: Areas) -> go.Figure:
    return _partners(result, "arriving", "origin")


@exhibit("Where they go", expands=True)
def destinations(result: Areas) -> go.Figure:
    return _partners(result, "leaving", "destination")
