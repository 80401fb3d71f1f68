"""The timetable of one date, summed. `Service` says what each table's columns are."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.service import feeds, running, shapes
from ridelens.analytics.model.service.supply import LONGEST_HEADWAY
from ridelens.analytics.model.service.timetable import HOUR, timetable
from ridelens.data.days import calendar_between
from ridelens.data.store.dataset import Dataset

WAY = ["line", "direction"]
DAYTIME = range(7, 19)
BLOCK_HOURS = 3
"""Frequency is judged over so many hours, since a headway need not divide one."""
STEP_SECONDS = 300


@cached
def usual_day(dataset: Dataset) -> dt.date:
    """Of the latest working days that both feed and riders cover, the one with the median number of trips.
    If they share none, of the feed's first."""
    facts, every = dataset.facts, running.feed_days(dataset)
    first, last = facts.first_day or dt.date.today(), facts.last_day or dt.date.today()
    ridden = np.arange(np.datetime64(first), np.datetime64(last) + 1)
    choices = [ridden[-56:]]
    if every:
        newest = max(every, key=lambda days: (days.span[0], days.feed.source))
        covered = np.concatenate([days.dates for days in every])
        shared = ridden[np.isin(ridden, covered) & bool(facts.first_day)]
        choices = [shared[-56:], newest.dates[:56]]
    each = timetable(dataset).trips.groupby("service").vehicles.sum()
    for dates in filter(len, choices):
        is_working = calendar_between(dataset.rules, dates[0].item(), dates[-1].item()).is_working(
            dates
        )
        dates = dates[is_working] if is_working.any() else dates
        trips = pd.Series(
            running.on(dataset, dates).services[:, each.index] @ each.to_numpy(), dates
        )
        if trips.any():
            return running.median_day(trips[trips > 0])
    return last


def _whole_if_all_are(amounts: pd.Series) -> pd.Series:
    """A typed headway may give a fraction of a vehicle."""
    amounts = amounts.round(6)
    return amounts if (amounts % 1).any() else amounts.astype(int)


def _clock(seconds: pd.Series) -> pd.Series:
    return seconds.map(lambda second: f"{second // HOUR:02d}:{second % HOUR // 60:02d}").astype(
        "str"
    )


@dataclass(frozen=True)
class ServiceDay:
    dataset: Dataset
    date: dt.date

    @cached
    def trips(self) -> pd.DataFrame:
        """The rows of the timetable's `trips`, with km."""
        table = timetable(self.dataset)
        runs = running.on(self.dataset, np.array([self.date], "datetime64[D]")).services[0]
        trips = table.trips[runs[table.trips.service]].reset_index(drop=True)
        km = shapes.stretch_km(self.dataset).groupby(table.calls.pattern).sum(min_count=1)
        return trips.assign(km=trips.pattern.map(km))

    def _select(self, query: str) -> pd.DataFrame:
        """On the view `leaving`: trip, call, line, direction, station, onward, second, hour, vehicles,
        seconds, km, is_typed."""
        table, trips = timetable(self.dataset), self.trips()
        found = table.departures(trips)
        return self.dataset.select(
            f"""WITH leaving AS (
                    SELECT trip, call, line::TEXT AS line, direction, station::TEXT AS station,
                           onward::TEXT AS onward, second, second // {HOUR} AS hour, vehicles, km,
                           CASE WHEN is_timed THEN seconds END AS seconds, is_typed
                    FROM found JOIN trips USING (trip) JOIN calls USING (call))
                FROM ({query})""",
            found=found,
            trips=trips[["direction"]]
            .assign(is_timed=trips.seconds.notna(), is_typed=trips.service < feeds.FIRST_SERVICE)
            .reset_index(names="trip"),
            calls=table.calls[["line", "station", "onward"]]
            .assign(km=shapes.stretch_km(self.dataset))
            .reset_index(names="call"),
        )

    @cached
    def departures(self) -> pd.DataFrame:
        rows = self._select("""
            SELECT station, line, direction, hour, sum(vehicles) AS departures
            FROM leaving GROUP BY ALL ORDER BY ALL""")
        return rows.assign(departures=_whole_if_all_are(rows.departures))

    @cached
    def headways(self) -> pd.DataFrame:
        rows = self._select(f"""
            WITH busiest AS (
                SELECT line, direction, station FROM leaving GROUP BY line, direction, station
                QUALIFY 1 = row_number() OVER (
                    PARTITION BY line, direction ORDER BY count(DISTINCT trip) DESC, count(*), min(call))
            ), gaps AS (
                SELECT *, second::DOUBLE - lag(second) OVER way AS gap
                FROM leaving JOIN busiest USING (line, direction, station)
                WINDOW way AS (PARTITION BY line, direction ORDER BY second)
            ), sums AS (
                SELECT line, direction, hour, station, sum(vehicles) AS departures,
                       bool_or(is_typed) AS is_typed,
                       avg(gap) FILTER (gap <= {LONGEST_HEADWAY}) AS mean,
                       avg(gap * gap) FILTER (gap <= {LONGEST_HEADWAY}) AS squares
                FROM gaps GROUP BY ALL)
            SELECT line, direction, hour, station, departures,
                   CASE WHEN is_typed THEN 60 / departures ELSE mean / 60 END AS headway_minutes,
                   CASE WHEN is_typed THEN 30 / departures
                        ELSE squares / nullif(mean, 0) / 120 END AS wait_minutes
            FROM sums ORDER BY ALL""")
        return rows.assign(departures=_whole_if_all_are(rows.departures))

    @cached
    def hours(self) -> pd.DataFrame:
        trips = self.trips()
        starts = trips.groupby([*WAY, (trips.start // HOUR).rename("hour")]).vehicles.sum()
        run = self._select(f"""
            SELECT line, direction, hour, sum(vehicles * seconds) / {HOUR} AS vehicle_hours,
                   sum(vehicles * km) AS vehicle_km
            FROM leaving GROUP BY ALL ORDER BY ALL""").join(starts, on=[*WAY, "hour"])
        run.insert(3, "trips", _whole_if_all_are(run.pop("vehicles").fillna(0)))
        return run

    @cached
    def patterns(self) -> pd.DataFrame:
        """A short working calls only at stops of the main pattern, which is the one with the most stop
        times."""
        trips = self.trips()
        stops = timetable(self.dataset).calls.groupby("pattern").station.agg(list)
        rows = trips.groupby([*WAY, "pattern"], as_index=False).agg(
            trips=("vehicles", "sum"), minutes=("seconds", "mean"), km=("km", "first")
        )
        own = rows.pattern.map(stops)
        rows = rows.assign(
            stops=own.map(len), origin=own.map(lambda s: s[0]), destination=own.map(lambda s: s[-1])
        )
        rows = rows.assign(size=rows.stops * rows.trips).sort_values(
            [*WAY, "size"], ascending=[True, True, False]
        )
        main = rows.groupby(WAY).pattern.transform("first")
        kinds = [
            "main" if a == b else "short working" if set(stops[a]) <= set(stops[b]) else "branch"
            for a, b in zip(rows.pattern, main, strict=True)
        ]
        rows = rows.assign(
            kind=kinds, minutes=rows.minutes / 60, trips=_whole_if_all_are(rows.trips)
        )
        return rows[
            [*WAY, "origin", "destination", "kind", "stops", "trips", "minutes", "km"]
        ].reset_index(drop=True)

    @cached
    def lines(self) -> pd.DataFrame:
        trips = self.trips()
        own = trips.assign(
            hours=trips.vehicles * trips.seconds / HOUR, km=trips.vehicles * trips.km
        ).groupby(WAY)
        ends = self.patterns().groupby([*WAY, "destination"], as_index=False).trips.sum()
        daytime = self.headways().query(f"{DAYTIME[0]} <= hour <= {DAYTIME[-1]}")
        return pd.DataFrame({
            "towards": ends.sort_values("trips", kind="stable").groupby(WAY).destination.last(),
            "trips": _whole_if_all_are(own.vehicles.sum()),
            "vehicle_hours": own.hours.sum(min_count=1),
            "vehicle_km": own.km.sum(min_count=1),
            "first_departure": _clock(own.start.min()),
            "last_departure": _clock(own.start.max()),
            "headway_minutes": daytime.groupby(WAY).headway_minutes.median(),
        }).reset_index()  # fmt: skip

    @cached
    def stretches(self) -> pd.DataFrame:
        blocks = ", ".join(
            f"coalesce(sum(vehicles) FILTER (hour BETWEEN {hour} AND {hour + BLOCK_HOURS - 1}), 0)"
            for hour in DAYTIME[::BLOCK_HOURS]
        )
        rows = self._select(f"""
            SELECT station AS origin, onward AS destination, sum(vehicles) AS vehicles,
                   {60 * BLOCK_HOURS} / nullif(ceil(least({blocks}) - 1e-6), 0) AS daytime_minutes
            FROM leaving GROUP BY ALL ORDER BY ALL""")
        return rows.assign(vehicles=_whole_if_all_are(rows.vehicles))

    @cached
    def fleet(self) -> pd.DataFrame:
        trips = self.trips().dropna(subset="seconds")
        first, last = (
            np.ceil(each / STEP_SECONDS).to_numpy(int)
            for each in (trips.start, trips.start + trips.seconds)
        )
        size = last.max(initial=-1) + 1
        out = (
            np.bincount(first, trips.vehicles, size) - np.bincount(last, trips.vehicles, size)
        ).cumsum()
        steps = np.arange(first.min(initial=size), size)
        return pd.DataFrame(
            {
                "hour": steps * STEP_SECONDS / HOUR,
                "vehicles": _whole_if_all_are(pd.Series(out[steps])),
            }
        )
