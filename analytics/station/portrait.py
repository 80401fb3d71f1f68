"""What a station's page and a line's have in common. They compute nothing of their own: each part is
cut from another analysis, and is withheld where it is withheld there."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Analysis, drawn, lazy, table
from ridelens.analytics.engine.sending import WHOLE, Basis, Follows, Sentence, Whole
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.joining import among
from ridelens.analytics.model.ridership import PAIRS, Rows
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.analytics.model.sources import Detail
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.trends.analysis import Trends
from ridelens.analytics.trends.wording import month_name
from ridelens.analytics.trips.analysis import Trips
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.events import Event

A = TypeVar("A", bound=Analysis)
F = TypeVar("F", bound=Filters)
Part = Callable[[Any], pd.DataFrame]

LISTED, FORECAST_DAYS = 5, 28
FLOW = ["origin", "destination", "as_shown", "origin_name", "destination_name"]


def or_empty(*columns: str) -> Callable[[Part], Part]:
    """A part has these columns, and no rows where the data cannot give it."""

    def decorate(part: Part) -> Part:
        @wraps(part)
        def cut(result: Any) -> pd.DataFrame:
            with suppress(CannotAnswer):
                return part(result)[list(columns)].reset_index(drop=True)
            return pd.DataFrame(columns=list(columns))

        return cut

    return decorate


def as_in_trends(name: str, *keys: str, labels: tuple[str, ...] = ()) -> Follows:
    return Follows(name, keys, labels, lambda r: r.trends)


def as_flows(overview: Callable[[Any], Overview]) -> tuple[Follows, Follows]:
    return Follows("od", PAIRS, within=overview), Follows("od.as_shown", PAIRS, within=overview)


@dataclass(frozen=True)
class OfTheMonth:
    """The people behind a month's figures. They are counted only when something is sent."""

    trends: Trends

    def people(self) -> float:
        rows = self.trends.behind_months()
        return float(
            min(rows.people[(rows.month == str(self.trends.month)) & (rows.people > 0)], default=0)
        )


class Portrait(RiderAnalysis[F]):
    key: ClassVar[str]
    """'station' or 'line'. The filter of that name, in the plural, is the subject's to set."""

    @drawn(WHOLE)
    def choices(self) -> pd.Series:
        """The names of those that have riders, by id."""
        raise NotImplementedError

    @drawn(WHOLE)
    def subject(self) -> str:
        raise NotImplementedError

    @drawn(WHOLE)
    def subject_name(self) -> str:
        return self.choices[self.subject]

    def of_all(self, analysis: type[A], **values: Any) -> A:
        """Another analysis, within the filters."""
        filters = self.settings.filters.changed(**{f"{self.key}s": ()})
        return analysis.of(self.dataset, **filters.model_dump() | values)

    def of_own(self, analysis: type[A], **values: Any) -> A:
        """The same, of the subject alone."""
        return self.of_all(analysis, **{f"{self.key}s": (self.subject,)}, **values)

    def source_with(self, detail: Detail, **filters: Any) -> str:
        return (
            Wanted((detail,))
            .select(self.dataset, self.settings.filters.changed(**filters))
            .source.key
        )

    @property
    def trends(self) -> Trends:
        return self.of_own(Trends)

    @drawn(WHOLE)
    def has_trends(self) -> bool:
        with suppress(CannotAnswer):
            return self.trends.selection is not None
        return False

    @property
    def selection(self) -> Selection:
        return (self.trends if self.has_trends else self.of_own(Overview)).selection

    @property
    def rows(self) -> Rows:
        return self.selection.riders

    @drawn(WHOLE)
    def noun(self) -> str:
        noun = self.selection.source.noun
        return "boarding" if noun == "ride" else noun

    @drawn(WHOLE)
    def events(self) -> tuple[Event, ...]:
        return self.of_own(Overview).events

    @property
    def scope(self) -> dict[str, Sentence]:
        return {name: text for name, text in super().scope.items() if name != f"{self.key}s"}

    def ranking(self, filters: dict[str, Any]) -> pd.Series:
        """The riders of each of its kind, by id, busiest first: in the latest month, if there are months."""
        riders = self._riders_by_id(filters)
        return riders[among(riders.index, self.choices.index)]

    def _riders_by_id(self, filters: dict[str, Any]) -> pd.Series:
        with suppress(CannotAnswer):
            rows = self.of_all(Trends, **filters)[f"{self.key}s"].set_index(self.key)
            if len(rows):
                return rows.rides.fillna(rows.per_day).loc[lambda riders: riders > 0]
        every = self.of_all(Overview)
        if self.key == "line":
            return every.lines.set_index("line").rides
        rows = every.stations if len(every.stations) else every.alightings
        return rows.set_index("station").iloc[:, -1]

    @property
    def kind(self) -> str:
        return ""

    @lazy
    def _latest(self) -> pd.Series:
        """month, rides, per_working_day, on_month, on_year, as far as they are known."""
        if self.has_trends:
            return self.trends.row
        return self.of_own(Overview).totals.iloc[0]

    def _behind_summary(self) -> Basis:
        return OfTheMonth(self.trends) if self.has_trends else self.rows

    @table(Whole(lambda r: r._behind_summary()))
    def summary(self) -> pd.DataFrame:
        """One row, for the latest month: id, name, month, rides, per_working_day, on_month and on_year
        (as in `trends`), rank (1 is the busiest; empty without riders), among (how many have riders),
        kind."""
        return pd.DataFrame([self._standing | {"kind": self.kind}])

    @lazy
    def _standing(self) -> dict[str, Any]:
        """The `summary` without the kind, which takes far longer to tell."""
        latest = self._latest.reindex(["month", "rides", "per_working_day", "on_month", "on_year"])
        asked = (
            {"month": latest.month, "counted_from": self.selection.source.key}
            if self.has_trends
            else {}
        )
        every = self.ranking(asked)
        rank = (every > every[self.subject]).sum() + 1 if self.subject in every else np.nan
        own = {"id": self.subject, "name": self.subject_name, **latest}
        return own | {"rank": rank, "among": len(every)}

    @property
    def _when(self) -> str:
        """The latest month, or those days of it that the files have."""
        trends, month = self.trends, self._latest.month
        if self._latest.whole or not trends.has_dates:
            return f" in {month_name(month)}"
        whole = trends.selection.dates
        every = trends.selection.within_filters(trends.selection.source.coverage().index)
        if len(own := whole[whole.to_period("M") == month]):
            return f" {words.during(own[0].date(), own[-1].date())}"
        if len(own := every[every.to_period("M") == month]):
            part = f"in part of {'the' if len(own) == 1 else 'each'} day"
            return f" {part} {words.during(own[0].date(), own[-1].date())}"
        return f" in {month_name(month)}"

    @property
    def finding(self) -> Sentence:
        row, name = pd.Series(self._standing), words.without_code(self.subject_name)
        when = self._when if self.has_trends else ""
        if np.isnan(row["rank"]):
            return Sentence(f"{name} had no riders{when}.", self._behind_summary())
        place = "the busiest" if row["rank"] == 1 else f"the {words.ordinal(row['rank'])} busiest"
        text = f"{name} is {place} of {words.count(row.among, self.key)}"
        if row.among == 1:
            text = f"{name} is the only {self.key} with riders"
        if pd.notna(row.per_working_day):
            text += f", with {words.count(row.per_working_day, self.noun)} a working day{when}"
        else:
            riders = self.rows.total() if np.isnan(row.rides) else row.rides
            text += f", with {words.count(riders, self.noun)}{when}"
        if self.has_trends and (other := self.trends.reference):
            text += f"; like with like, {self.trends.against(other)}"
        return Sentence(f"{text}.", self._behind_summary())

    @table(as_in_trends("months", "month"), as_in_trends("months.per_day", "month"))
    @or_empty("month", "rides", "per_working_day", "per_day", "on_year")
    def months(self) -> pd.DataFrame:
        """month, rides, per_working_day, per_day, on_year: as in `trends`."""
        return self.trends.months[self.trends.months.month.isin(self.trends.known_months)]

    @table(as_in_trends("days", "day", labels=("working",)), optional=True)
    @or_empty("day", "rides", "working")
    def days(self) -> pd.DataFrame:
        """day, rides, working: its whole days."""
        return self.trends.days[self.trends.days.whole]

    @table(as_in_trends("unusual", "day", labels=("event",)), optional=True)
    @or_empty("day", "rides", "usual", "change", "event")
    def unusual(self) -> pd.DataFrame:
        """day, rides, usual, change, event: as in `trends`."""
        return self.trends.unusual

    @table(WHOLE)
    @or_empty("day", "change", "event")
    def shifts(self) -> pd.DataFrame:
        """day, change, event: as in `trends`."""
        return self.trends.shifts

    @table(Follows("rider_types", ("rider_type",), within=lambda r: r.of_own(Overview)))
    @or_empty("rider_type", "rides", "share")
    def rider_types(self) -> pd.DataFrame:
        """rider_type, rides, share: as in `overview`."""
        own = self.of_own(Overview)
        return own.rider_types if "rider_types" in own.filled else own.rider_types[:0]

    @property
    def forecasting(self) -> Forecast:
        raise NotImplementedError

    @table(Whole(lambda r: r.forecasting.shown_passengers if len(r.forecast) else 0))
    @or_empty("day", "forecast", "low", "high")
    def forecast(self) -> pd.DataFrame:
        """day, forecast, low, high: four weeks, as in `forecast`."""
        return self.forecasting.days_ahead.dropna(subset="forecast")

    @property
    def trips(self) -> Trips:
        """Raises `CannotAnswer` without cards."""
        trips = self.of_all(Trips, counted_from=None)
        _ = trips.finding
        return trips

    @drawn(WHOLE)
    def totals_are_of(self) -> str:
        own = self.of_own(Overview)
        return own.basis or (words.period(*own.span) if own.span else "")

    @drawn(WHOLE)
    def flows_are_of(self) -> str:
        """The day that its flows are the mean of."""
        return self.of_all(Overview, counted_from=self.source_with("pairs")).mean_day.per
