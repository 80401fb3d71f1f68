"""Entries and exits by station, day and hour, from any source that has dates."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached, lasting
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.week import Week, day_types
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.network import stations, stops
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.sources import RiderSource
from ridelens.analytics.model.whole_days import PART
from ridelens.data import days, interest, words
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.store.dataset import Dataset

DIRECTIONS = ("entries", "exits")
COUNTS_FIRST = ("counts", "rides", "visits", "flows")
"""Gates count everyone, so they are the best source of entries and exits."""
EXIT_TIME = 'coalesce("end", start)'
"""An exit counts when the ride ends or, if that time is not known, when it starts."""
NETWORK = "Whole network"
NO_RIDERS_LEFT = "No riders are left with these filters. Widen them."


@dataclass(frozen=True)
class Period:
    """The counts of a selection, from `first` up to but without `end`."""

    selection: Selection
    first: dt.date | None = None
    end: dt.date | None = None

    @property
    def dataset(self) -> Dataset:
        return self.selection.source.dataset

    def counts(self) -> "Counts":
        return counts_of(self.selection).between(self.first, self.end)


@dataclass(frozen=True)
class Counts:
    values: np.ndarray
    """By direction, station, day and hour. In a `window`, the days that are gaps hold NaN. Hourly
    counts are of single precision, so they are added up with `dtype=float`."""
    directions: tuple[str, ...]
    stations: pd.DataFrame
    """name, lat, lon; indexed by id. Totals by line have lines in their place."""
    days: pd.DatetimeIndex
    types: np.ndarray
    week: Week
    hours: np.ndarray
    """Of the service day, so 24 is the hour after midnight. Daily totals have one place on this
    axis, which stands for the whole day."""

    def between(self, first: dt.date | None, end: dt.date | None) -> Self:
        """The days from `first` up to, and without, `end`."""
        start, stop = (day and self.days.searchsorted(pd.Timestamp(day)) for day in (first, end))
        return self.on(slice(start, stop))

    def on(self, kept: slice | np.ndarray) -> Self:
        if isinstance(kept, np.ndarray) and kept.all():
            return self
        values = self.values[:, :, kept]
        return replace(self, values=values, days=self.days[kept], types=self.types[kept])

    def window(self) -> Self:
        """Only the directions, stations and hours that have riders, and with the gaps marked."""
        interest.going_over(self.values.size)
        served = self.values.any(2)
        directions, places, hours = (np.any(served, others) for others in ((1, 2), (0, 2), (0, 1)))
        values = self.values
        for axis, kept in ((0, directions), (1, places), (3, hours)):
            values = values if kept.all() else values.compress(kept, axis)
        values = values.copy() if values is self.values else values
        values[gaps.find(values, self.types, self.week.classes(self.types))] = np.nan
        return replace(
            self,
            values=values,
            directions=tuple(np.array(self.directions)[directions].tolist()),
            stations=self.stations[places],
            hours=self.hours[hours],
        )

    def laid_out(self, like: "Counts", dates: pd.DatetimeIndex) -> np.ndarray:
        """These values, for the directions, stations and hours of `like` and for these dates."""
        at = [
            pd.Index(have).get_indexer(wanted)
            for have, wanted in (
                (list(self.directions), list(like.directions)),
                (self.stations.index, like.stations.index),
                (self.days, dates),
                (self.hours, like.hours),
            )
        ]
        values = self.values
        for axis, own in enumerate(at):
            if not np.array_equal(own, np.arange(values.shape[axis])):
                # Whatever is lacking has the index -1, which is the padding.
                padding = [(0, int(other == axis)) for other in range(values.ndim)]
                values = np.pad(values, padding, constant_values=np.nan).take(own, axis)
        return values.copy() if values is self.values else values


def find_station(places: pd.DataFrame, text: str) -> int:
    """The position of the station with this id or, failing that, this name."""
    for spelled in (places.index, places["name"]):
        if len(found := np.flatnonzero(spelled == text)):
            return int(found[0])
    raise InputError(f"There is no station {text} with enough riders in this period.")


def places_of(source: RiderSource) -> pd.DataFrame:
    """name, lat, lon: of the stations or else the lines that it counts by, or of the network."""
    if "stations" in source.has:
        return stations(source.dataset)[["name", "lat", "lon"]]
    names = {line: f"Line {line}" for line in source.lines} or {NETWORK: NETWORK}
    places = pd.Series(names, name="name").rename_axis("station").to_frame()
    return places.assign(lat=np.nan, lon=np.nan)


@cached
def lines_at(source: RiderSource) -> pd.DataFrame:
    """station, line. Counted riders' own lines hold before the listed ones, and those of rides
    serve only if none are listed."""
    listed = stops(source.dataset)[["station", "line"]].drop_duplicates()
    if not source.lines or (source.kind == "rides" and len(listed)):
        return listed
    own = source.rows(exits="entries" not in source.has)
    side = "origin" if "entries" in source.has else "destination"
    lines = own.tallied(side).select(f"{side} AS station, line").dropna()
    return pd.concat([lines, listed[~listed.station.isin(lines.station)]], ignore_index=True)


def caveats(source: RiderSource) -> list[str]:
    """What this source's entries and exits are not."""
    facts = source.dataset.facts
    if source.kind == "rides" and 0 < facts.with_destination < 0.98 * facts.rides:
        share = words.percent(facts.with_destination, facts.rides)
        return [f"Exits are those of the {share} of rides whose destination is known."]
    if source.kind == "flows" and "hours" in source.has:
        return ["The table gives a ride one hour, so its entry and its exit both count in that."]
    if source.kind == "visits":
        return ["Entries and exits are the boardings and alightings of the counted trips alone."]
    return []


def passages(selection: Selection, when: str) -> str:
    """SQL for direction, station, `when` and riders, of a source that is not the rides."""
    by_station, by_hour = (detail in selection.source.has for detail in ("stations", "hours"))

    def side(direction: str, rows: Rows, end: str) -> str:
        rows = rows.only("hour IS NOT NULL") if by_hour else rows
        place = end if by_station else f"coalesce(line, '{NETWORK}')"
        return f"""SELECT '{direction}' AS direction, {place} AS station, {when},
                          sum(riders) AS riders FROM {rows.sql()} GROUP BY ALL"""

    entries = side("entries", selection.rows, "origin")
    return f"{entries} UNION ALL {side('exits', selection.exits, 'destination')}"


def at_any_time(selection: Selection) -> Selection:
    """Filters on time and place go by each entry's and each exit's own, so they are applied later."""
    asked = selection.filters
    return Selection(selection.source, Filters(rider_types=asked.rider_types, lines=asked.lines))


@cached
def counts_of(selection: Selection) -> Counts:
    """Without the days that the files cover only in part."""
    filters, rules = selection.filters, selection.source.dataset.rules
    counts = _every_day(at_any_time(selection)).between(
        filters.from_date, filters.to_date and filters.to_date + dt.timedelta(1)
    )
    if filters.stations:
        chosen = counts.stations.index.isin(filters.stations)
        counts = replace(counts, values=counts.values[:, chosen], stations=counts.stations[chosen])
    if selection.is_pooled and len(counts.stations) > 1:
        one = counts.stations[:0].reindex([NETWORK]).assign(name=NETWORK)
        counts = replace(counts, values=counts.values.sum(1, keepdims=True), stations=one)
    if (whole := selection.source.whole_days()).empty:
        raise CannotAnswer(f"This needs whole days, and the {selection.source.name} cover none.")
    # Whether an earlier date is stray depends on later ones, which a forecast must not see. Such a
    # date is a gap all the same.
    coverage = selection.source.coverage()
    counts = counts.on(
        ~counts.days.isin(coverage.index[coverage == PART]) & (counts.days <= whole[-1])
    )
    if filters.without_days:
        counts = counts.on(filters.keeps_dates(counts.days))
    if filters.day_types and len(counts.days):
        calendar = days.calendar_between(rules, counts.days[0].date(), counts.days[-1].date())
        counts = counts.on(calendar.matches(counts.days, filters.day_types))
    if filters.hours:
        kept = filters.keeps_hours(counts.hours)
        counts = replace(counts, values=counts.values.compress(kept, 3), hours=counts.hours[kept])
    if not counts.values.any():
        raise CannotAnswer(NO_RIDERS_LEFT)
    return counts


def _of_rides(rides: Rows) -> str:
    """`passages` by day and hour, of rides."""
    start = rides.dataset.rules.day_start
    exits = rides.tallied("destination", f"date_trunc('hour', {EXIT_TIME}) AS time")
    return f"""
        SELECT 'entries' AS direction, origin AS station, day, hour, sum(n) AS riders
        FROM {rides.tallied("origin").sql()} GROUP BY ALL
        UNION ALL
        SELECT 'exits', destination, {days.service_day("time", start)} AS own_day,
               {days.service_hour("time", start)} AS own_hour, sum(n)
        FROM {exits.sql()} WHERE destination IS NOT NULL GROUP BY ALL"""


@lasting
def _every_day(selection: Selection) -> Counts:
    if selection.source.kind != "rides":
        return _counted(selection)
    # The tallies are passes of their own, so they are made before this one takes its turn.
    _of_rides(selection.rows)
    return selection.rows.tallied("origin").reading(partial(_counted, selection))


def _counted(selection: Selection) -> Counts:
    source, dataset = selection.source, selection.source.dataset
    start, places = dataset.rules.day_start, places_of(source)
    rows = _of_rides(selection.rows) if source.kind == "rides" else passages(selection, "day, hour")
    found = dataset.select(
        f"""SELECT (direction = 'exits')::TINYINT AS direction, place::INTEGER AS place, day,
                   coalesce(hour - {start}, 0) AS hour, riders::FLOAT AS riders
            FROM ({rows}) JOIN numbered USING (station) WHERE riders > 0""",
        numbered=pd.DataFrame({"station": places.index, "place": range(len(places))}),
    )
    if found.empty:
        raise CannotAnswer(NO_RIDERS_LEFT)
    place, used = pd.factorize(found.place, sort=True)
    day, dates = pd.factorize(found.day, sort=True)
    hours = np.arange(start, start + (24 if "hours" in source.has else 1))
    values = np.zeros((2, len(used), len(dates), len(hours)), np.float32)
    values[found.direction, place, day, found.hour] = found.riders
    types = day_types(dataset, dates)
    return Counts(values, DIRECTIONS, places.iloc[used], dates, types, Week.of(dataset), hours)
