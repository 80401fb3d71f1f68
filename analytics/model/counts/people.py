"""The people behind entries and exits: cards where rides are counted, and else riders."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import Basis, Sentence
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.counts.station_counts import EXIT_TIME, Period, at_any_time, caveats
from ridelens.analytics.model.counts.typical import OTHER, typical_days
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.hourless import left_out_for_no_hour
from ridelens.data import days, sql

S = TypeVar("S", bound=Filters)
PEOPLE = "count(DISTINCT card) + coalesce(sum(riders) FILTER (card IS NULL), 0) AS people"


@dataclass(frozen=True)
class Passengers:
    """Those who enter or exit in a period: everywhere, or at these stations in one direction."""

    period: Period
    stations: tuple[str, ...] | None = None
    direction: str | None = None

    def people(self) -> float:
        return float(self.people_by().people.sum())

    @cached
    def people_by(self, *keys: str, **expressions: str) -> pd.DataFrame:
        """By any of direction, station, days (the kind of day) and, where there are dates, day and
        time (the hour's start); and by named SQL expressions of those."""
        if "dates" in self.period.selection.source.has:
            passing, frames = self._on_dates()
        else:
            typical = typical_days(self.period.selection).assign(card=np.nan)
            passing, frames = "typical", {"typical": typical}
        conditions = ["true"]
        if self.stations is not None:
            conditions.append(sql.one_of("station::TEXT", self.stations))
        if chosen := self.period.selection.filters.stations:
            conditions.append(sql.one_of("station::TEXT", chosen))
        if self.direction:
            conditions.append(sql.one_of("direction::TEXT", [self.direction]))
        columns = [*keys, *(f'{value} AS "{name}"' for name, value in expressions.items())]
        return self.period.dataset.select(
            f"""SELECT {", ".join([*columns, PEOPLE])}
                FROM {passing} WHERE {" AND ".join(conditions)} GROUP BY ALL""",
            **frames,
        )

    def _on_dates(self) -> tuple[str, dict[str, pd.DataFrame]]:
        """A table expression, and the frames that it reads."""
        counts, start = self.period.counts(), self.period.dataset.rules.day_start
        kinds = np.where(counts.week.is_working(counts.types), days.WORKING, OTHER)
        frames = {"calendar": pd.DataFrame({"day": counts.days, "days": kinds})}
        if self.period.selection.source.kind == "rides":
            passing = self._rides()
        else:
            direction, station, day, hour = np.nonzero(counts.values)
            passing, frames["passing"] = "passing", pd.DataFrame({
                "direction": pd.Categorical.from_codes(direction, counts.directions),
                "station": pd.Categorical.from_codes(station, counts.stations.index),
                "time": counts.days.to_numpy()[day] + counts.hours[hour].astype("timedelta64[h]"),
                "card": np.nan,
                "riders": counts.values[direction, station, day, hour],
            })  # fmt: skip
        within = sql.one_of(days.service_hour("time", start), counts.hours.tolist())
        on_day = f"day = {days.service_day('time', start)}"
        return f"(FROM {passing} JOIN calendar ON {on_day} WHERE {within})", frames

    def _rides(self) -> str:
        rides = at_any_time(self.period.selection).rows
        return f"""(
            SELECT 'entries' AS direction, origin AS station, date_trunc('hour', start) AS time,
                   card, {rides.riders} AS riders FROM {rides.sql()}
            UNION ALL
            SELECT 'exits', destination, date_trunc('hour', {EXIT_TIME}), card, {rides.riders}
            FROM {rides.sql()} WHERE destination IS NOT NULL)"""


class CountAnalysis(RiderAnalysis[S]):
    """An analysis of entries and exits."""

    @property
    def period(self) -> Period:
        """The days that it is fitted on."""
        return Period(self.selection)

    @property
    def notes(self) -> list[Sentence]:
        texts = caveats(self.selection.source)
        return [*super().notes, *map(Sentence, texts), *left_out_for_no_hour(self.selection)]

    @property
    def rests_on(self) -> Basis:
        """Those of the busier direction: without card ids, an entry and an exit may be one."""
        people = Passengers(self.period).people_by("direction").people
        return float(people.max()) if len(people) else 0
