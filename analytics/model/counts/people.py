"""The people behind entries and exits: cards where rides are counted, and else riders."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import Basis
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.counts.station_counts import (
    EXIT_TIME,
    SATURDAY,
    CountSettings,
    Period,
    period_of,
    source,
)
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.ridership import Rows
from ridelens.data import days, sql

S = TypeVar("S", bound=CountSettings)


@dataclass(frozen=True)
class Passengers:
    """Those who enter or exit in a period: everywhere, or at these stations in one direction."""

    period: Period
    stations: tuple[str, ...] | None = None
    direction: str | None = None

    def people(self) -> int:
        return int(self.people_by().people.sum())

    @cached
    def people_by(self, *keys: str, **of_station: str) -> pd.DataFrame:
        """By any of direction, station, day, time (the hour's start) and days (`working` or
        `other`), and by named SQL expressions of the station."""
        counts, start = self.period.counts(), self.period.dataset.rules.day_start
        kinds = np.where(counts.types < SATURDAY, "working", "other")
        frames = {"calendar": pd.DataFrame({"day": counts.days, "days": kinds})}
        if source(self.period.dataset, self.period.settings) == "rides":
            passing = self._rides()
        else:
            direction, station, day, hour = np.nonzero(counts.values)
            passing, frames["counted"] = "counted", pd.DataFrame({
                "direction": pd.Categorical.from_codes(direction, counts.directions),
                "station": pd.Categorical.from_codes(station, counts.stations.index),
                "time": counts.days.to_numpy()[day] + counts.hours[hour].astype("timedelta64[h]"),
                "card": np.nan,
                "riders": counts.values[direction, station, day, hour],
            })  # fmt: skip
        conditions = [sql.one_of(days.service_hour("time", start), counts.hours.tolist())]
        if self.stations is not None:
            conditions.append(sql.one_of("station::TEXT", self.stations))
        if self.direction:
            conditions.append(sql.one_of("direction::TEXT", [self.direction]))
        columns = [*keys, *(f'{value} AS "{name}"' for name, value in of_station.items())]
        people = "count(DISTINCT card) + coalesce(sum(riders) FILTER (card IS NULL), 0) AS people"
        return self.period.dataset.select(
            f"""SELECT {", ".join([*columns, people])}
                FROM {passing} JOIN calendar ON day = {days.service_day("time", start)}
                WHERE {" AND ".join(conditions)} GROUP BY ALL""",
            **frames,
        )

    def _rides(self) -> str:
        asked = self.period.settings
        chosen = Filters(rider_types=asked.rider_types, lines=asked.lines)
        rides = Rows(self.period.dataset, chosen.where(self.period.dataset)).sql()
        return f"""(
            SELECT 'entries' AS direction, origin AS station, date_trunc('hour', start) AS time,
                   card, 1 AS riders FROM {rides}
            UNION ALL
            SELECT 'exits', destination, date_trunc('hour', {EXIT_TIME}), card, 1
            FROM {rides} WHERE destination IS NOT NULL)"""


class CountAnalysis(RiderAnalysis[S]):
    """An analysis of entries and exits."""

    @property
    def period(self) -> Period:
        """The days that it is fitted on."""
        return period_of(self.dataset, self.settings)

    @property
    def rests_on(self) -> Basis:
        """Those of the busier direction: without card ids, an entry and an exit may be one."""
        people = Passengers(self.period).people_by("direction").people
        return int(people.max()) if len(people) else 0

    @property
    def people(self) -> str:
        return super().people if source(self.dataset, self.settings) == "rides" else "riders"
