"""The figures of Areas and flows."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.areas import gathering, tiles
from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.areas.pairs import BANDS_KM
from ridelens.data import words
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map, round_steps

MOST_TILES = 1_200
"""Of more areas than this in view, those that are drawn as one share a tile."""
MOST_LINES = 2_500
AROUND = 2.5
"""What is drawn, against what is in view, so that a map can be moved."""
CIRCLE_PX = 15
HEADING_COLOURS = {"arriving": theme.BLUE, "leaving": theme.RED}


def _amount(trips: float) -> str:
    return charts.WITHHELD.lower() if np.isnan(trips) else words.figure(trips)


def _unit(result: Areas) -> str:
    """'trips a working day'."""
    return f"{result.noun}s {result.mean_day.per}"


def _scale(result: Areas) -> str:
    within_m = result.gathering.within_m
    near = f"{within_m / 1000:.1f} km" if within_m >= 950 else f"{round(within_m, -1):.0f} m"
    return _unit(result) + (f"; joined within {near}" if within_m else "")


@exhibit("areas.flow_map", "Flows between areas", _scale, main=True, expands=True)
def flow_map(result: Areas) -> Map:
    settings, home = result.settings, gathering.home(result.dataset.whole)
    places = result.gathering.places.dropna(subset="lat")
    if not home or places.empty:
        return Map()
    view = settings.map_zoom, settings.map_lon, settings.map_lat
    focus = home.scaled(0.5 ** view[0], *view[1:])
    plan, (flows, held) = Map(home=home, view=view), _flows_and_circles(result)
    is_near = focus.scaled(AROUND).holds(places.lon, places.lat) | (settings.map_zoom <= 0)
    near = places.index[is_near]
    more, is_joined = (places.areas - 1).astype("str"), places.areas > 1
    titled = places.assign(name=places["name"] + (" and " + more + " more").where(is_joined, ""))
    places = places.assign(label_end=(" +" + more).where(is_joined, ""))
    top_flow, top_circle = result.peaks if len(settings.hours) == 1 else (None, None)

    plan.add_network(result.dataset, dots=len(result.grouping.area_of) < 500)
    plan.has_lines = len(result.areas_all_day) <= gathering.FEW_AREAS
    _add_tiles(plan, result, titled.loc[near])
    circles = places.join(held[held != 0], how="inner")
    plan.add_labels(circles.loc[circles.index == result.area])
    plan.add_labels(circles[circles.index.isin(near)].sort_values("as_shown", ascending=False))
    between = flows[flows.origin != flows.destination]
    between = between[between.origin.isin(near) | between.destination.isin(near)]
    plan.add_flows(
        between.head(MOST_LINES),
        "as_shown",
        titled,
        result.noun,
        HEADING_COLOURS[settings.heading] if result.area else theme.BLUE,
        top_flow,
        per=result.mean_day.per,
        arrows=settings.most_flows,
    )
    del plan.legend[1:]
    _add_circles(plan, result, circles.assign(name=titled["name"]), top_circle)
    plan.focus = focus
    return plan


def _flows_and_circles(result: Areas) -> tuple[pd.DataFrame, pd.Series]:
    if result.gathering.within_m:
        return result.gathered, result.circles.set_index("place").as_shown
    if result.area:
        return result.in_view, result.in_view.set_index(result.circled_end).as_shown
    leaving = result.areas.set_index("area").leaving_as_shown.rename("as_shown")
    return result.in_view, leaving


def _add_tiles(plan: Map, result: Areas, places: pd.DataFrame) -> None:
    """Of the areas that are drawn at these places. A click on one that stands for several zooms in."""
    place_of, areas = result.gathering.place_of, result.areas_all_day
    areas = areas[place_of.isin(places.index)].assign(place=place_of)
    area_of = result.grouping.area_of[result.grouping.area_of.isin(areas.index)]
    if len(areas) > MOST_TILES and not result.by_district:
        area_of, ids = area_of.map(place_of), places.index.where(places.areas == 1, "")
        rows = places.assign(tip=places["name"], place=places.index, id=ids)
    else:
        now = (
            result.areas.set_index("area")
            .filter(like="as_shown")
            .reindex(areas.index, fill_value=0)
        )
        rows = areas.assign(id=areas.index, tip=[
            f"{a.name}\n{words.count(a.stations, 'station')}: {_amount(a.leaving_as_shown)} leave and "
            f"{_amount(a.arriving_as_shown)} arrive {result.mean_day.per}"
            for a in areas.join(now).itertuples()
        ])  # fmt: skip
    shapes = tiles.of_areas(result.dataset, area_of, result.by_district).rename("shape")
    rows = rows.join(shapes, how="inner")
    is_chosen = rows.index == result.area
    look = {
        "colour": np.where(is_chosen, theme.ORANGE, theme.GREY),
        "opacity": 0.22 + 0.15 * is_chosen,
    }
    plan.add_shapes(rows.set_index("id")[["shape", "tip", "place"]].assign(**look))


def _add_circles(plan: Map, result: Areas, circles: pd.DataFrame, top: float | None) -> None:
    if (circles := circles[circles.as_shown > 0]).empty:
        return
    verb = "start" if result.circled_end == "origin" else "end"
    top, per = top or circles.as_shown.max(), result.mean_day.per
    tips = [
        f"{name}\n{words.count(trips, result.noun)} {per} {verb} here"
        for name, trips in zip(circles["name"], circles.as_shown, strict=True)
    ]
    biggest = min(
        CIRCLE_PX,
        np.sqrt(CIRCLE_PX**2 * 14 * 4 ** max(plan.view[0], 0) / (circles.as_shown.sum() / top)),
    )
    rows = circles.assign(tip=tips, place=circles.index)
    rows.index = circles.index.where(circles.areas == 1, "")
    radius = (biggest * np.sqrt(circles.as_shown / top)).clip(lower=2).to_numpy()
    plan.add_dots(rows, radius, theme.ORANGE, 0.9)
    value = round_steps(top)[0]
    label = f"{words.count(value, result.noun)} {verb} here"
    plan.legend.append(Key("dot", 2 * biggest * (value / top) ** 0.5, theme.ORANGE, label))


@exhibit("areas.matrix", "From area to area", _unit, expands=True)
def matrix(result: Areas) -> go.Figure:
    names, unit = result.grouping.areas["name"], f"{result.noun.capitalize()}s"
    return charts.matrix(result.flows, result.matrix_areas, names, unit, most=30)


@exhibit("areas.largest", "The largest flows", expands=True)
def largest(result: Areas) -> go.Figure:
    top = result.between.head(7)
    return charts.flow_ranking(top, top.as_shown, words.capital(_unit(result)), most=26)


def _shares(rows: pd.DataFrame) -> list[str]:
    return [
        f"{words.percent(row.share)} ({words.figure(row.as_shown)})" for row in rows.itertuples()
    ]


def _partners(result: Areas, flows: pd.DataFrame, heading: str, side: str) -> go.Figure:
    top, unit = flows.head(8), words.capital(_unit(result))
    names = top[f"{side}_name"].mask(top.origin == top.destination, "Within the area")
    return charts.ranking(names, top.as_shown, unit, _shares(top), HEADING_COLOURS[heading], 22)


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
