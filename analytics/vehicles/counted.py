"""The tables of Vehicles that no slider changes. It says what their columns are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import counters
from ridelens.analytics.model.network import named, stations
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, scan
from ridelens.analytics.model.service import typed
from ridelens.analytics.model.service.supply import LONGEST_HEADWAY
from ridelens.analytics.vehicles import recurring
from ridelens.data.days import WORKING
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

WAY = ["line", "direction"]
DEPARTURE = ("line", "direction", "day_type", "origin", "departure")
BUNCHED_SHARE = 0.25
LEAST_SERVED = 0.8
"""Headways are taken at the stops that have this share of the calls of the line's busiest."""

HEADWAYS = f"""
    WITH calls AS (
        SELECT day, day_type::TEXT AS day_type, hour, coalesce(line, '') AS line,
               coalesce(direction, '') AS direction, station, min(time) AS time
        FROM visits WHERE time NOT NULL AND station NOT NULL GROUP BY 1, 2, 3, 4, 5, 6, trip
    ), served AS (
        SELECT line, direction, station FROM calls GROUP BY line, direction, station
        QUALIFY count(*) >= {LEAST_SERVED} * max(count(*)) OVER (PARTITION BY line, direction)
    ), gaps AS (
        SELECT *, date_diff('second', lag(time) OVER stop, time)::DOUBLE AS gap
        FROM calls SEMI JOIN served USING (line, direction, station)
        WINDOW stop AS (PARTITION BY day, line, direction, station ORDER BY time)
        QUALIFY gap <= {LONGEST_HEADWAY}
    ), by_stop AS (
        SELECT day, day_type, hour, line, direction, list(gap) AS gaps, avg(gap) AS mean
        FROM gaps GROUP BY day, day_type, hour, line, direction, station)
    SELECT day, day_type, hour, line, direction, sum(len(gaps))::BIGINT AS headways,
           sum(list_sum(gaps)) AS seconds, sum(list_dot_product(gaps, gaps)) AS squares,
           sum(len([gap FOR gap IN gaps IF gap < {BUNCHED_SHARE} * mean]))::BIGINT AS bunched
    FROM by_stop GROUP BY ALL"""


@cached
def _headways_by_day(dataset: Dataset) -> pd.DataFrame:
    return scan(dataset, HEADWAYS)


@dataclass(frozen=True)
class CountedTrips:
    dataset: Dataset
    where: str
    """SQL on day, day_type, hour and line."""

    def every(self) -> pd.DataFrame:
        """Their rows of `counters.trips`."""
        rows = counters.trips_where(self.dataset, self.where)
        if rows.empty:
            raise CannotAnswer(NO_RIDES_LEFT)
        return rows

    @cached
    def _timed(self) -> pd.DataFrame:
        """With `second` (of its day, as scheduled if that is given) and `regular` (which departure it is)."""
        rows = self.every().rename(columns={"way": "direction"})
        days = rows.day.fillna(rows.departure.dt.normalize())
        is_working = self.dataset.calendar.is_working(days)
        rows = rows.assign(
            day_type=rows.day_type.mask(is_working, WORKING).fillna(WORKING),
            second=(rows.scheduled.fillna(rows.departure) - days).dt.total_seconds().fillna(0),
        )
        # A trip may leave from another platform of its stop.
        places = self._by_name(rows).assign(day=days)
        return rows.assign(regular=recurring.numbered(places))

    def _by_name(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = stations(self.dataset)["name"]
        return rows.assign(origin=rows.origin.map(names), destination=rows.destination.map(names))

    @cached
    def trips(self) -> pd.DataFrame:
        rows = self._timed()
        places = rows.line.map(typed.places(self.dataset)).astype(float)
        rows = rows.assign(drift=(rows.ons - rows.offs).where(rows.has_exits), places=places)
        columns = [
            "day",
            *WAY,
            "trip",
            "departure",
            "origin",
            "destination",
            "minutes",
            "boardings",
            "alightings",
        ]
        columns += ["drift", "peak_load", "peak_station", "places", "regular", "hour"]
        return rows[columns].assign(load_factor=rows.peak_load / places)

    @cached
    def departures(self) -> pd.DataFrame:
        """Indexed by `regular`."""
        rows = self._timed().groupby("regular").agg(
            **{key: (key, "first") for key in DEPARTURE[:-1]},
            departure=("second", "median"),
            days=("peak_load", "count"),
            mean_load=("peak_load", "mean"),
            lowest_load=("peak_load", "min"),
            highest_load=("peak_load", "max"),
            load_spread=("peak_load", "std"),
        )  # fmt: skip
        rows = rows.sort_values([*WAY, "day_type", "departure"], kind="stable")
        minute, places = (
            (rows.departure // 60).astype(int),
            rows.line.map(typed.places(self.dataset)).astype(float),
        )
        clock = (
            (minute // 60).astype("str").str.zfill(2)
            + ":"
            + (minute % 60).astype("str").str.zfill(2)
        )
        rows = rows.assign(departure=clock, places=places, load_factor=rows.mean_load / places)
        return named(rows, stations(self.dataset), "origin")

    @cached
    def lines(self) -> pd.DataFrame:
        trips = self.trips()
        ends = (
            trips.groupby([*WAY, "destination"], as_index=False)
            .size()
            .sort_values("size", kind="stable")
        )
        rows = trips.groupby(WAY).agg(
            trips=("trip", "size"),
            boardings=("boardings", "sum"),
            boardings_per_trip=("boardings", "mean"),
            mean_peak_load=("peak_load", "mean"),
            highest_load=("peak_load", "max"),
        )
        rows.insert(0, "towards", ends.groupby(WAY).destination.last())
        return rows.sort_values("boardings", ascending=False, kind="stable").reset_index()

    @cached
    def headways(self) -> pd.DataFrame:
        return self.dataset.select(
            f"""SELECT line, direction, hour, n AS headways, mean / 60 AS mean_minutes,
                       sqrt(greatest(squares - mean * mean, 0)) / mean AS variation, bunched,
                       squares / mean / 120 AS wait_minutes
                FROM (SELECT line::TEXT AS line, direction::TEXT AS direction, hour,
                             sum(headways)::BIGINT AS n,
                             sum(seconds) / n AS mean, sum(days.squares) / n AS squares,
                             sum(bunched)::BIGINT AS bunched
                      FROM (SELECT * REPLACE (day::DATE AS day) FROM by_day) days
                      WHERE {self.where} GROUP BY 1, 2, 3)
                WHERE mean > 0 ORDER BY ALL""",
            by_day=_headways_by_day(self.dataset),
        )

    @cached
    def run_times(self) -> pd.DataFrame:
        trips, ends = (
            self._by_name(self.trips()).query("minutes > 0"),
            [*WAY, "origin", "destination"],
        )
        commonest = trips.groupby(ends, as_index=False).size().sort_values("size", kind="stable")
        own = (
            trips.merge(commonest.drop_duplicates(WAY, keep="last")[ends])
            .groupby([*WAY, "hour"])
            .minutes
        )
        return pd.DataFrame(
            {"trips": own.size(), "median_minutes": own.median(), "p90_minutes": own.quantile(0.9)}
        ).reset_index()

    @property
    def _scheduled_calls(self) -> str:
        return f"""(SELECT coalesce(line, '') AS line, hour, date_diff('second', scheduled, time) AS delay
                    FROM visits WHERE delay NOT NULL AND {self.where})"""

    @cached
    def delays(self) -> pd.DataFrame:
        """line, hour, delay (seconds), calls. A file whose times are all as scheduled has no actual ones."""
        query = (
            f"SELECT *, count(*) AS calls FROM {self._scheduled_calls} GROUP BY ALL ORDER BY ALL"
        )
        rows = scan(self.dataset, query)
        return rows if np.any(rows.delay) else rows.head(0)

    @cached
    def usual_delays(self) -> pd.DataFrame:
        return scan(
            self.dataset,
            f"""SELECT line, median(delay) AS median_delay_seconds, avg(delay) AS mean_delay_seconds
                FROM {self._scheduled_calls} GROUP BY line""",
        ).set_index("line")
