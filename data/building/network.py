"""One table of stations, from the station lists and from what the ridership itself says."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.data import gcj02, geo
from ridelens.data.building import feeds, likeness, one_way
from ridelens.data.reading.vocabulary import fold
from ridelens.data.rules import Rules

DETAILS = ["name", "lat", "lon", "zone"]
FAR_M = 300_000
NAMESAKES_M = 1000
"""Stations of one name that lie this far apart are different places."""


@dataclass(frozen=True)
class MatchedStations:
    stations: pd.DataFrame
    """station, name, lat, lon, zone, listed, off_map"""
    stops: pd.DataFrame
    """line, course (the stop pattern), position, station, one_way"""
    feed_stops: pd.DataFrame
    """source, feed (its newest version), pattern, position, line, route, station: the stop patterns
    of every feed, earlier versions too."""
    snapped: pd.DataFrame
    """station: those that stand for points, which may have lain across the street."""
    aliases: dict[str, str]
    """The station that a place, as written in the rows, belongs to, where the two differ."""


def resolve(
    places: pd.DataFrame,
    listed: pd.DataFrame,
    served: Callable[[bool], pd.DataFrame],
    rules: Rules,
) -> MatchedStations:
    """Match the `places` of all ridership with the `listed` stations (both oldest first).

    Ids stay as the rows write them, unless they name a part of a parent station, are merged by
    the user, or differ from the list only in case. Looser likeness lends a place, and no more.
    `served` gives each place with its lines: of counted riders alone, or also of rides.
    """
    totals = places.groupby("station").agg({"boardings": "sum", "is_counted": "any"})
    places = places.groupby("station").last().assign(**totals)

    feed_stops = _feed_stops(listed)
    listed = _in_force(listed, places.index)
    parent = _parents(listed)
    own_row = ~listed.station.isin(parent)
    listed = listed.assign(
        station=listed.station.map(lambda s: parent.get(s, s)).astype("str"), own=own_row
    )
    # The newest list wins, and a parent's own row wins over those of its platforms.
    by_weight = listed.sort_values(
        ["retired", "source", "own", "row"], ascending=[False, True, True, False]
    )
    known = by_weight.groupby("station")[DETAILS].last()
    stops = _stops(listed[~listed.retired])

    alias = {place: place for place in places.index}
    on_line = places[places.position.notna()]
    alias |= _by_position(on_line, stops)
    alias |= _by_distance(places[places.is_point], known, rules.stop_m)
    merged = rules.merged()
    alias = {place: merged.get(to, to) for place, to in alias.items()}
    alias = {place: parent.get(to, to) for place, to in alias.items()}

    counted = {alias[place] for place in places.index[places.is_counted]}
    respelled, renamed = _by_spelling(set(alias.values()), counted, known)
    alias = {place: respelled.get(to, to) for place, to in alias.items()}
    known = known.drop([old for old in merged if old in known.index]).rename(index=renamed)
    stops = stops.assign(station=stops.station.replace(merged).replace(renamed))
    listed = listed.assign(station=listed.station.replace(renamed))

    places = places.assign(to=places.index.map(alias).astype("str"))
    said = places.assign(own=places.index == places.to).sort_values(["own", "boardings"])
    said = said.groupby("to")[["name", "lat", "lon"]].last()
    unlisted = places.loc[on_line.index].pipe(lambda rows: rows[~rows.to.isin(known.index)])
    own_stops = unlisted[["line", "position", "to"]].rename(columns={"to": "station"})
    lender = _lenders(said.drop([*known.index, *unlisted.to], errors="ignore"), known)

    stations = known.combine_first(said).rename_axis("station")
    stations = _with_lent_places(stations, lender, said.index, _stop_names(own_stops))
    stations["listed"] = stations.index.isin(known.index)
    stations.update(_namesakes(listed, served, alias, lender))
    stations = _keep_on_map(stations.reset_index())
    if "stations" in rules.gcj02:
        stations[["lon", "lat"]] = gcj02.to_wgs84(stations[["lon", "lat"]])

    stops, taken = _with_lent_lines(stops, lender, set(said.index))
    for changes in (parent, merged, renamed, taken):
        feed_stops["station"] = (
            feed_stops.station.map(changes).astype("str").fillna(feed_stops.station)
        )
    stops = pd.concat([stops, own_stops.assign(course="1", one_way=False)])
    return MatchedStations(
        stations,
        one_way.mark(stops, stations.set_index("station")),
        feed_stops,
        pd.DataFrame({"station": places.to[places.is_point].unique()}),
        {place: to for place, to in alias.items() if place != to},
    )


def _feed_stops(listed: pd.DataFrame) -> pd.DataFrame:
    """A pattern goes by the row at which it begins."""
    rows = listed[listed.feed != feeds.NO_FEED].dropna(subset="position")
    rows = rows.assign(
        pattern=rows.groupby(["source", "line_code", "course"]).row.transform("min"),
        route=rows.line_code,
        station=rows.parent.fillna(rows.station),
    )
    return rows[["source", "feed", "pattern", "position", "line", "route", "station"]]


def _in_force(listed: pd.DataFrame, used: pd.Index) -> pd.DataFrame:
    """Of a feed's earlier version, only the stops that were used and are no longer listed."""
    gone = listed.retired & ~listed.station.isin(listed.station[~listed.retired])
    parents = listed.parent[gone & listed.station.isin(used)]
    return listed[~listed.retired | gone & listed.station.isin([*used, *parents])]


def _lenders(unlisted: pd.DataFrame, known: pd.DataFrame) -> dict[str, str]:
    """`likeness.lenders`, unless a station's own coordinates say that it is somewhere else."""
    lender = pd.Series(likeness.lenders(unlisted["name"], known), dtype="str")
    own, lent = unlisted.loc[lender.index], known.loc[lender]
    away = geo.distance_m(geo.on_sphere(own.lat, own.lon), geo.on_sphere(lent.lat, lent.lon))
    return lender[~(away > NAMESAKES_M)].to_dict()


def _with_lent_places(
    stations: pd.DataFrame, lender: dict[str, str], used: pd.Index, stop_names: dict[str, str]
) -> pd.DataFrame:
    """A listed name stands in only for a number, and only if no station in use has it. Any other
    id is the users' own name for the station."""
    lent = stations.loc[list(lender.values())].set_axis(pd.Index(lender, dtype="str"))
    is_free = ~pd.Index(lender.values()).isin(used)
    numbers = lent["name"][is_free & lent.index.str.fullmatch(r"\d+")].dropna()
    stations = stations.astype({"name": "str", "zone": "str", "lat": float, "lon": float})
    stations = stations.fillna({column: lent[column].dropna() for column in ("lat", "lon", "zone")})
    stations.loc[numbers.index, "name"] = numbers
    unnamed = pd.Series([stop_names.get(s, s) for s in stations.index], stations.index, "str")
    return stations.fillna({"name": unnamed})


def _with_lent_lines(
    stops: pd.DataFrame, lender: dict[str, str], used: set[str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A station takes its lender's place on the lines, unless others use that too. Then it is on
    those lines, without a position. Also returns who took each place."""
    lent = pd.DataFrame(lender.items(), columns=["borrower", "station"], dtype="str")
    alone = ~lent.station.duplicated(keep=False) & ~lent.station.isin(used)
    beside = lent[~alone].merge(stops).drop_duplicates(["borrower", "line"])
    beside = beside.assign(station=beside.borrower, position=np.nan)[stops.columns]
    taken = lent[alone].set_index("station").borrower.to_dict()
    taking = stops.station.map(taken).astype("str")
    return pd.concat([stops.assign(station=taking.fillna(stops.station)), beside]), taken


def _namesakes(
    listed: pd.DataFrame,
    served: Callable[[bool], pd.DataFrame],
    alias: dict[str, str],
    lender: dict[str, str],
) -> pd.DataFrame:
    """lat and lon by station. A list that goes by names may hold two places under one, and then
    the line tells which is meant."""
    rows = listed[listed.own].dropna(subset=["lat", "lon"])
    rows = rows[rows.source == rows.groupby("station").source.transform("max")]
    rows = rows[rows.groupby("station").lat.transform("nunique") > 1].dropna(subset="line")
    if rows.empty:
        return pd.DataFrame()
    first = rows.groupby("station")[["lat", "lon"]].transform("first")
    away = geo.distance_m(geo.on_sphere(rows.lat, rows.lon), geo.on_sphere(first.lat, first.lon))
    used = served(bool((away > NAMESAKES_M).any()))
    used = used.assign(station=used.station.map(alias).astype("str"))
    used["meant"] = used.station.map(lender).astype("str").fillna(used.station)
    found = used.merge(rows[["station", "line", "lat", "lon"]].rename(columns={"station": "meant"}))
    return found.sort_values("line", kind="stable").groupby("station")[["lat", "lon"]].first()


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
    rows = rows.assign(course=rows.course.fillna("1"), one_way=rows.feed != feeds.NO_FEED)
    return rows[["line", "course", "position", "station", "one_way"]].drop_duplicates()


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


def _by_spelling(
    used: set[str], counted: set[str], known: pd.DataFrame
) -> tuple[dict[str, str], dict[str, str]]:
    """Ids in use that mean another, and listed ids that give way to the name in use.

    Tables of counts are often kept by hand, so their spellings of a station that no list has are
    one if they differ only in case or accents.
    """

    def index(texts: pd.Series) -> dict[str, str]:
        folded = texts.dropna().map(fold).drop_duplicates(keep=False)
        return dict(zip(folded, folded.index, strict=True))

    by_id, by_name = index(known.index.to_series()), index(known["name"])
    respelled: dict[str, str] = {}
    renamed: dict[str, str] = {}
    unlisted: dict[str, str] = {}
    for place in sorted(used - set(known.index), key=lambda place: (place in counted, place)):
        if station := by_id.get(fold(place)):
            respelled[place] = station
        elif station := by_name.get(fold(place)):
            if station in used or station in respelled.values():
                respelled[place] = station
            else:
                respelled[place] = renamed.setdefault(station, place)
        elif unlisted.setdefault(fold(place), place) != place and place in counted:
            respelled[place] = unlisted[fold(place)]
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
