"""The figures of Areas and flows."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.areas.pairs import BANDS_KM
from ridelens.analytics.model.areas import districts
from ridelens.analytics.model.network import stations
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map

OUTLINED = 80
"""With more areas, only those in the drawn flows get an outline and members."""
MOST_CORES = 1_000
HEADING_COLOURS = {"arriving": theme.BLUE, "leaving": theme.RED}


def outlines(result: Areas, areas: pd.Index) -> pd.Series:
    """A district's own shape, or a margin round an area's stations."""
    import shapely

    if result.by_district:
        return districts(result.dataset)["shape"].reindex(areas).dropna()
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


def _amount(trips: float) -> str:
    return charts.WITHHELD.lower() if np.isnan(trips) else words.figure(trips)


def _unit(result: Areas) -> str:
    """'trips a working day'."""
    return f"{result.noun}s {result.mean_day.per}"


@exhibit("areas.flow_map", "Flows between areas", _unit, main=True, expands=True)
def flow_map(result: Areas) -> Map:
    plan, settings, known = Map(), result.settings, stations(result.dataset)
    areas, per = result.areas_all_day.dropna(subset="lat"), result.mean_day.per
    if areas.empty:
        return plan
    in_flows = {*result.mapped.origin, *result.mapped.destination, result.area}
    shown = areas if len(areas) <= OUTLINED else areas[areas.index.isin(in_flows)]
    now = result.areas.set_index("area").filter(like="as_shown").reindex(areas.index, fill_value=0)
    cores = areas.head(MOST_CORES).combine_first(shown).join(now)
    tips = pd.Series([
        f"{a.name}\n{words.count(a.stations, 'station')}: "
        f"{_amount(a.leaving_as_shown)} leave and {_amount(a.arriving_as_shown)} arrive {per}"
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
    top = result.peak_flow if len(settings.hours) == 1 else None
    plan.add_flows(result.mapped, "as_shown", areas, result.noun, colour, top, per=per)
    if result.area in areas.index and not top:
        plan.look_at(members[members.area == result.area])
    elif len(areas) <= OUTLINED or not plan.focus:
        plan.focus = []
        plan.look_at(members, members.boardings + members.alightings)
    elif top:
        plan.focus = []
        plan.look_at(areas[areas.index.isin(result.mapped_all_day)])
    plan.look_at(areas[areas.index == result.area])
    plan.legend += [Key("dot", 10, theme.ORANGE, "Core"), Key("dot", 5, theme.GREY, "Member")]
    return plan


@exhibit("areas.matrix", "From area to area", _unit, expands=True)
def matrix(result: Areas) -> go.Figure:
    names, unit = result.grouping.areas["name"], f"{result.noun.capitalize()}s"
    return charts.matrix(result.flows, result.matrix_areas, names, unit, most=30)


@exhibit("areas.largest", "The largest flows", expands=True)
def largest(result: Areas) -> go.Figure:
    top = result.between.head(7)
    return charts.flow_ranking(top, top.as_shown, words.capital(_unit(result)))


def _shares(rows: pd.DataFrame) -> list[str]:
    return [
        f"{words.percent(row.share)} ({words.figure(row.as_shown)})" for row in rows.itertuples()
    ]


def _partners(result: Areas, flows: pd.DataFrame, heading: str, side: str) -> go.Figure:
    top, unit = flows.head(8), words.capital(_unit(result))
    names = top[f"{side}_name"].mask(top.origin == top.destination, "Within the area")
    return charts.ranking(names, top.as_shown, unit, _shares(top), HEADING_COLOURS[heading], 28)


@exhibit("areas.origins", "Where its riders come from", expands=True)
def origins(result: Areas) -> go.Figure:
    return _partners(result, result.origins, "arriving", "origin")


@exhibit("areas.destinations", "Where they go", expands=True)
def destinations(result: Areas) -> go.Figure:
    return _partners(result, result.destinations, "leaving", "destination")


@exhibit(
    "areas.distances",
    lambda r: f"How far they {'come' if r.area and r.settings.heading == 'arriving' else 'go'}",
    "as the crow flies",
    expands=True,
    when=lambda result: result.has_distances,
)
def distances(result: Areas) -> go.Figure:
    rows, starts = result.distances, dict(zip(BANDS_KM, (0, *BANDS_KM), strict=False))
    names = [
        f"Over {starts[km]:g} km" if km == BANDS_KM[-1] else f"{starts[km]:g} to {km:g} km"
        for km in rows.km
    ]
    colour = HEADING_COLOURS[result.settings.heading] if result.area else theme.BLUE
    unit = words.capital(_unit(result))
    return charts.ranking(names, rows.as_shown, unit, _shares(rows), colour, in_own_order=True)
