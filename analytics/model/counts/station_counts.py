"""Entries and exits by station, day and hour, from count files or from rides."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Need
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.counts import gaps, station_list
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.network import stations, stops
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, Rows
from ridelens.data import days, sql, words
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset

DIRECTIONS = ("entries", "exits")
EXIT_TIME = 'coalesce("end", start)'
"""An exit counts when the ride ends or, if that time is not known, when it starts."""
SATURDAY, SUNDAY, HOLIDAY = 5, 6, 7
"""Day types are positions in `days.DAY_TYPES`."""
CLASSES = np.array([0, 0, 0, 0, 0, 1, 2, 2])
"""The day types that are alike: working days, Saturdays, and Sundays with holidays."""


def has_counts(dataset: Dataset) -> bool:
    return bool(dataset.parts("counts", "counts"))


RIDES_OR_COUNTS = Need(
    lambda dataset: dataset.facts.rides > 0 or has_counts(dataset),
    "This needs rides, taps, or counts of entries by station and hour. Load any of them.",
)


class CountSettings(Filters):
    counted_from: Literal["counts", "rides"] | None = setting(
        None,
        "Work from",
        "For a dataset that has both. By default counts, unless fare types or lines are filtered.",
    )


@dataclass(frozen=True)
class Period:
    """The counts of these settings, from `first` up to but without `end`."""

    dataset: Dataset
    settings: CountSettings
    first: dt.date | None = None
    end: dt.date | None = None

    def counts(self) -> "Counts":
        return counts_of(self.dataset, self.settings).between(self.first, self.end)


def period_of(
    dataset: Dataset,
    settings: CountSettings,
    first: dt.date | None = None,
    end: dt.date | None = None,
) -> Period:
    shared = {name: getattr(settings, name) for name in CountSettings.model_fields}
    return Period(dataset, CountSettings.model_construct(**shared), first, end)


@dataclass(frozen=True)
class Counts:
    values: np.ndarray
    """By direction, station, day and hour. In a `window`, the days that are gaps hold NaN."""
    directions: tuple[str, ...]
    stations: pd.DataFrame
    """name, lat, lon; indexed by id."""
    days: pd.DatetimeIndex
    types: np.ndarray
    hours: np.ndarray
    """Of the service day, so 24 is the hour after midnight."""
    lines: pd.DataFrame
    """station, line."""
    notes: tuple[str, ...] = ()

    def between(self, first: dt.date | None, end: dt.date | None) -> Self:
        """The days from `first` up to, and without, `end`."""
        start, stop = (day and self.days.searchsorted(pd.Timestamp(day)) for day in (first, end))
        return self.on(slice(start, stop))

    def on(self, kept: slice | np.ndarray) -> Self:
        values = self.values[:, :, kept]
        return replace(self, values=values, days=self.days[kept], types=self.types[kept])

    def window(self) -> Self:
        """Only the directions, stations and hours that have riders, and with the gaps marked."""
        directions, places, hours = (
            self.values.any(axis=others) for others in ((1, 2, 3), (0, 2, 3), (0, 1, 2))
        )
        values = self.values[directions][:, places][..., hours].astype(float)
        values[gaps.find(values, self.types, CLASSES[self.types])] = np.nan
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
        # Whatever is lacking has the index -1, which is the padding.
        return np.pad(self.values, (0, 1), constant_values=np.nan)[np.ix_(*at)]


def day_types(dataset: Dataset, dates: pd.DatetimeIndex) -> np.ndarray:
    holidays = days.holidays_between(dataset.rules, dates.min().date(), dates.max().date())
    return days.day_types(dates, holidays).astype(int)


def find_station(places: pd.DataFrame, text: str) -> int:
    """The position of the station with this id or, failing that, this name."""
    for spelled in (places.index, places["name"]):
        if len(found := np.flatnonzero(spelled == text)):
            return int(found[0])
    raise InputError(f"There is no station {text} with riders in this period.")


def source(dataset: Dataset, settings: CountSettings) -> Literal["counts", "rides"]:
    by_ride = bool(settings.rider_types or settings.lines)
    chosen = settings.counted_from or ("counts" if has_counts(dataset) and not by_ride else "rides")
    if not (has_counts(dataset) if chosen == "counts" else dataset.facts.rides):
        raise CannotAnswer(f"This dataset has no {chosen}.")
    if chosen == "counts" and by_ride:
        raise CannotAnswer("Only rides can be filtered by fare type or line. Clear those filters.")
    return chosen


def counts_of(dataset: Dataset, settings: CountSettings) -> Counts:
    return _filtered(dataset, source(dataset, settings), settings.filters)


@cached
def _filtered(dataset: Dataset, kind: str, filters: Filters) -> Counts:
    if kind == "counts":
        counts = from_files(dataset)
    else:
        counts = from_rides(dataset, Filters(rider_types=filters.rider_types, lines=filters.lines))
    counts = counts.between(
        filters.from_date, filters.to_date and filters.to_date + dt.timedelta(1)
    )
    if filters.day_types and len(counts.days):
        counts = counts.on(
            days.calendar_between(
                dataset.rules, counts.days.min().date(), counts.days.max().date()
            ).matches(counts.days, filters.day_types)
        )
    if filters.hours:
        kept = filters.keeps_hours(counts.hours)
        counts = replace(counts, values=counts.values[..., kept], hours=counts.hours[kept])
    if not counts.values.any():
        raise CannotAnswer(NO_RIDES_LEFT.replace("rides", kind))
    return counts


@cached
def from_rides(dataset: Dataset, filters: Filters) -> Counts:
    rides = Rows(dataset, filters.where(dataset))
    exits = rides.tallied("destination", f"date_trunc('hour', {EXIT_TIME}) AS time")
    hourly = f"""
        SELECT 'entries' AS direction, origin AS station, day + to_hours(hour) AS time,
               sum(n) AS number FROM {rides.tallied("origin").sql()} GROUP BY ALL
        UNION ALL
        SELECT 'exits', destination, time, sum(n)
        FROM {exits.sql()} WHERE destination IS NOT NULL GROUP BY ALL"""
    facts, notes = dataset.facts, []
    if 0 < facts.with_destination < 0.98 * facts.rides:
        share = words.percent(facts.with_destination, facts.rides)
        notes.append(f"Exits are those of the {share} of rides whose destination is known.")
    lines = stops(dataset)[["station", "line"]].drop_duplicates()
    with dataset.connect() as con:
        if lines.empty and facts.lines:
            lines = con.sql("SELECT DISTINCT origin AS station, line FROM rides").df().dropna()
        return _arrange(dataset, con, hourly, stations(dataset), lines, notes)


@cached
def from_files(dataset: Dataset) -> Counts:
    """Where files overlap in a station's hour, the newest counts. Files of different lines add."""
    files = sql.parquet(*dataset.parts("counts", "counts"))
    with dataset.connect() as con:
        written = con.sql(f"SELECT DISTINCT station, name, line FROM {files} ORDER BY ALL").df()
        spellings, places, lines = station_list.match(dataset, written.astype("str"))
        con.register("spellings", spellings.rename_axis("written").reset_index(name="meant"))
        con.execute(f"""
            CREATE TABLE given AS
            SELECT meant AS station, direction, time, line, number, file
            FROM (SELECT *, file_index AS file FROM {files}) JOIN spellings ON station = written;
            CREATE TABLE replaced AS
            SELECT old.rowid AS id,
                   bool_and(new.line IS NOT DISTINCT FROM old.line AND new.number <> old.number) AS differs
            FROM given old JOIN given new USING (station, direction, time)
            WHERE new.file > old.file AND coalesce(lower(new.line) = lower(old.line), true)
            GROUP BY 1""")
        overlap, differing = sql.row(con, "SELECT count(*), count_if(differs) FROM replaced")
        notes = []
        if overlap:
            notes.append(
                f"Files overlap in {words.count(overlap, 'hourly count')}, which count once"
                + (f"; in {differing:,} they differ, and the newest holds." if differing else ".")
            )
        hourly = """SELECT direction, station, time, sum(number) AS number FROM given
                    WHERE rowid NOT IN (SELECT id FROM replaced) GROUP BY ALL"""
        return _arrange(dataset, con, hourly, places, lines, notes)


def _arrange(
    dataset: Dataset,
    con: sql.Connection,
    hourly: str,
    places: pd.DataFrame,
    lines: pd.DataFrame,
    notes: list[str],
) -> Counts:
    start = dataset.rules.day_start
    con.register("numbered", pd.DataFrame({"station": places.index, "place": range(len(places))}))
    found = con.sql(f"""
        SELECT (direction = 'exits')::TINYINT AS direction, place::INTEGER AS place,
               {days.service_day("time", start)} AS day,
               {days.service_hour("time", start)} - {start} AS hour, number::FLOAT AS number
        FROM ({hourly}) JOIN numbered USING (station) WHERE number > 0""").df()
    if found.empty:
        raise CannotAnswer("No riders are left to count. Widen the filters, or load more.")
    place, used = pd.factorize(found.place, sort=True)
    day, dates = pd.factorize(found.day, sort=True)
    values = np.zeros((2, len(used), len(dates), 24), np.float32)
    values[found.direction, place, day, found.hour] = found.number
    return Counts(
        values,
        DIRECTIONS,
        places.iloc[used][["name", "lat", "lon"]],
        dates,
        day_types(dataset, dates),
        np.arange(start, start + 24),
        lines,
        tuple(notes),
    )
