"""One timetable, from all of a dataset's GTFS feeds and the headways that users typed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Need
from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.model.joining import Join
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.service import feeds, typed
from ridelens.data import geo
from ridelens.data.store.dataset import Dataset

HOUR = 3_600


@dataclass(frozen=True, eq=False)
class Timetable:
    calls: pd.DataFrame
    """pattern, line, station, onward (the next station, if any): the stops of each pattern, in order."""
    trips: pd.DataFrame
    """timing, pattern, line, direction (0 or 1), service, start (seconds into its day), seconds (from
    its first departure to its last arrival; missing if not known), vehicles (how many it stands for:
    a typed headway need not divide the hour)."""
    times: pd.DataFrame
    """timing, call, arrival, departure (seconds from the start), in order. Trips may share a timing."""

    def departures(self, trips: pd.DataFrame) -> pd.DataFrame:
        """trip (the place of its row), call, second (of its day), seconds (until the next departure, or
        the last arrival), vehicles. A trip's last stop has no departure."""
        timing, arrival, departure = (
            self.times[c].to_numpy() for c in ("timing", "arrival", "departure")
        )
        is_last = np.diff(timing, append=-1) != 0
        trip, row = Join(timing[~is_last])(trips.timing.to_numpy())
        row = np.flatnonzero(~is_last)[row]
        leaves = np.where(is_last, arrival, departure)
        columns = {
            "trip": trip,
            "call": self.times.call.to_numpy()[row],
            "second": trips.start.to_numpy()[trip] + departure[row],
            "seconds": leaves[row + 1] - departure[row],
            "vehicles": trips.vehicles.to_numpy()[trip],
        }
        return pd.DataFrame(columns, copy=False)


def has_service(dataset: Dataset) -> bool:
    return dataset.facts.has_timetable or bool(typed.lines(dataset))


SERVICE = Need(
    has_service,
    "This needs to know what runs. Load a GTFS feed with its calendar (again, if an earlier release "
    "of ridelens read it), or give the order of the stops and type each line's headways.",
)


@lasting
def timetable(dataset: Dataset) -> Timetable:
    if dataset.sample:
        return timetable(dataset.whole)
    parts = [*feeds.tables(dataset), *typed.tables(dataset)]
    patterns = timings = calls_before = 0
    for calls, trips, times in parts:
        calls["pattern"] += patterns
        trips["pattern"] += patterns
        trips["timing"] += timings
        times["timing"] += timings
        times["call"] += calls_before
        patterns, timings = calls.pattern.max() + 1, trips.timing.max() + 1
        calls_before += len(calls)
    calls, trips, times = (pd.concat(own, ignore_index=True) for own in zip(*parts, strict=True))
    calls["onward"] = calls.groupby("pattern").station.shift(-1)
    trips["line"] = trips.pattern.map(calls.groupby("pattern").line.first())
    told = trips.groupby("pattern").direction.first().reindex(calls.pattern.unique())
    inferred = trips.pattern.map(_directions(calls, told, stations(dataset)))
    trips["direction"] = trips.direction.fillna(inferred).astype(int)
    # The patterns of a line share its typed headway.
    is_typed = trips.service < feeds.FIRST_SERVICE
    trips.loc[is_typed, "vehicles"] /= (
        trips[is_typed].groupby(["line", "direction"]).pattern.transform("nunique")
    )
    return Timetable(calls, trips, times)


def _directions(calls: pd.DataFrame, told: pd.Series, places: pd.DataFrame) -> pd.Series:
    """By pattern. Where a feed gives none, it is that of the line's first pattern if the two run the
    same way, and else the other."""
    found = told.astype(float)
    open_lines = calls.line[calls.pattern.map(found).isna()].unique()
    placed = calls[calls.line.isin(open_lines)].join(places[["lat", "lon"]], on="station")
    for _, line in placed.groupby("line"):
        patterns = dict(iter(line.groupby("pattern")))
        main = next((each for each in patterns if not np.isnan(found[each])), next(iter(patterns)))
        usual = np.nan_to_num(found[main])
        for pattern, own in patterns.items():
            if np.isnan(found[pattern]):
                found[pattern] = 1 - usual if _runs_against(own, patterns[main]) else usual
    return found


def _runs_against(pattern: pd.DataFrame, other: pd.DataFrame) -> bool:
    here, there = (geo.on_sphere(stops.lat, stops.lon) for stops in (pattern, other))
    away = np.nan_to_num(geo.distance_m(here[:, None], there[None]), nan=np.inf)
    away[pattern.station.to_numpy(object)[:, None] == other.station.to_numpy(object)] = -1
    nearest = away.argmin(axis=1)[np.isfinite(away.min(axis=1))]
    return bool(np.sign(np.diff(nearest)).sum() < 0)
