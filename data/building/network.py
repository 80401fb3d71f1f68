"""One table of stations, from the station lists and from what the rides themselves say."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.data import geo
from ridelens.data.reading.vocabulary import fold
from ridelens.data.rules import Rules

DETAILS = ["name", "lat", "lon", "zone"]
FAR_M = 300_000


@dataclass(frozen=True)
class MatchedStations:
    stations: pd.DataFrame
    """station, name, lat, lon, zone, listed, off_map"""
    stops: pd.DataFrame
    """line, course (the stop pattern), position, station"""
    aliases: dict[str, str]
    """The station that a place, as written in the rows, belongs to, where the two differ."""


def resolve(
    places: pd.DataFrame, listed: pd.DataFrame, lines: Mapping[str, str], rules: Rules
) -> MatchedStations:
    """Match the `places` of the rows with the `listed` stations (both oldest first).

    `lines` gives the one spelling of each line. Ids stay as the rides write them, unless they name
    a platform of a parent station, are merged by the user, or differ from the list only in case.
    """
    places = places.assign(line=places.line.replace(lines))
    listed = listed.assign(line=listed.line.replace(lines))
    boardings = places.groupby("station").boardings.sum()
    places = places.groupby("station").last().assign(boardings=boardings)

    parent = _parents(listed)
    own_row = ~listed.station.isin(parent)
    listed = listed.assign(
        station=listed.station.map(lambda s: parent.get(s, s)).astype("str"), own=own_row
    )
    # The newest list wins, and a parent's own row wins over those of its platforms.
    by_weight = listed.sort_values(["source", "own", "row"], ascending=[True, True, False])
    known = by_weight.groupby("station")[DETAILS].last()
    stops = _stops(listed)

    alias = {place: place for place in places.index}
    on_line = places[places.position.notna()]
    alias |= _by_position(on_line, stops)
    alias |= _by_distance(places[places.is_point], known, rules.stop_m)
    merged = rules.merged()
    alias = {place: merged.get(to, to) for place, to in alias.items()}
    alias = {place: parent.get(to, to) for place, to in alias.items()}

    respelled, renamed = _by_spelling(set(alias.values()), known)
    alias = {place: respelled.get(to, to) for place, to in alias.items()}
    known = known.drop([old for old in merged if old in known.index]).rename(index=renamed)
    stops = stops.assign(station=stops.station.replace(merged).replace(renamed))

    places = places.assign(to=places.index.map(alias))
    unlisted = places.loc[on_line.index].pipe(lambda rows: rows[~rows.to.isin(known.index)])
    own_stops = unlisted[["line", "position", "to"]].rename(columns={"to": "station"})
    stops = pd.concat([stops, own_stops.assign(course="1")], ignore_index=True)

    said = places.assign(own=places.index == places.to).sort_values(["own", "boardings"])
    stations = known.combine_first(said.groupby("to")[["name", "lat", "lon"]].last())
    stations = stations.rename_axis("station").reset_index()
    unnamed = _stop_names(own_stops)
    stations["name"] = (
        stations["name"]
        .astype("str")
        .fillna(stations.station.map(lambda s: unnamed.get(s, s)).astype("str"))
    )
    stations["listed"] = stations.station.isin(known.index)
    changed = {place: to for place, to in alias.items() if place != to}
    return MatchedStations(_keep_on_map(stations), stops, changed)


def _stop_names(stops: pd.DataFrame) -> dict[str, str]:
    """For stops that are known only by their position. Long line names keep their telling end."""
    several = stops.line.nunique() > 1
    return {
        stop.station: f"Stop {stop.position:g}" + (f" ({str(stop.line)[-10:]})" if several else "")
        for stop in stops.itertuples()
    }


def _parents(listed: pd.DataFrame) -> dict[str, str]:
    rows = listed.dropna(subset="parent")
    return dict(zip(rows.station, rows.parent, strict=True))


def _stops(listed: pd.DataFrame) -> pd.DataFrame:
    """Each line as the newest list that has it describes it."""
    rows = listed.dropna(subset="line")
    rows = rows[rows.source == rows.groupby("line").source.transform("max")]
    rows = rows.assign(course=rows.course.fillna("1"))
    return rows[["line", "course", "position", "station"]].drop_duplicates()


def _by_position(places: pd.DataFrame, stops: pd.DataFrame) -> dict[str, str]:
    """The listed station at each (line, position). With one line, the bare number will do."""
    stops = stops.dropna(subset="position").drop_duplicates(["line", "position", "station"])
    stops = stops.drop_duplicates(["line", "position"], keep=False)
    at = dict(zip(zip(stops.line, stops.position, strict=True), stops.station, strict=True))
    alone = places.line.nunique(dropna=False) == 1
    return {
        place: at.get((line, position), place.rpartition(":")[2] if alone else place.lstrip(":"))
        for place, line, position in zip(places.index, places.line, places.position, strict=True)
    }


def _by_distance(points: pd.DataFrame, known: pd.DataFrame, stop_m: int) -> dict[str, str]:
    """A point goes to the nearest listed stop; the rest gather round the busiest of them."""
    if points.empty:
        return {}
    from scipy.spatial import KDTree

    points = points.sort_index().sort_values("boardings", ascending=False, kind="stable")
    where = geo.on_sphere(points.lat, points.lon)
    to = points.index.to_numpy(object, copy=True)
    free = np.ones(len(points), bool)
    if len(located := known.dropna(subset=["lat", "lon"])):
        chord, nearest = KDTree(geo.on_sphere(located.lat, located.lon)).query(where)
        free = geo.arc_m(chord) > stop_m
        to[~free] = located.index[nearest[~free]]
    to[free] = to[free][geo.gather(where[free], stop_m)]
    return dict(zip(points.index, to, strict=True))


def _by_spelling(used: set[str], known: pd.DataFrame) -> tuple[dict[str, str], dict[str, str]]:
    """Rides' ids that mean a listed station, and listed ids that give way to the rides' own."""

    def index(texts: pd.Series) -> dict[str, str]:
        folded = texts.dropna().map(fold).drop_duplicates(keep=False)
        return dict(zip(folded, folded.index, strict=True))

    by_id, by_name = index(known.index.to_series()), index(known["name"])
    respelled: dict[str, str] = {}
    renamed: dict[str, str] = {}
    for place in sorted(used - set(known.index)):
        if station := by_id.get(fold(place)):
            respelled[place] = station
        elif station := by_name.get(fold(place)):
            if station in used or station in respelled.values():
                respelled[place] = station
            else:
                respelled[place] = renamed.setdefault(station, place)
    return {place: renamed.get(to, to) for place, to in respelled.items()}, renamed


def _keep_on_map(stations: pd.DataFrame) -> pd.DataFrame:
    """Coordinates far from all others are swapped back if that mends them, and else dropped."""
    stations = stations.astype({"lat": float, "lon": float}).assign(off_map=False)
    located = stations.dropna(subset=["lat", "lon"])
    if len(located) < 3:
        return stations
    middle = geo.on_sphere(located.lat.median(), located.lon.median())
    away = geo.distance_m(geo.on_sphere(located.lat, located.lon), middle)
    limit = max(FAR_M, 10 * np.quantile(away, 0.75, method="lower"))
    far = located[away > limit]
    mended = (geo.distance_m(geo.on_sphere(far.lon, far.lat), middle) < limit) & (
        far.lon.abs() < 90
    )
    stations.loc[far.index, "lat"] = far.lon.where(mended)
    stations.loc[far.index, "lon"] = far.lat.where(mended)
    stations.loc[far.index, "off_map"] = ~mended
    return stations
