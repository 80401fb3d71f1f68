"""The sources of riders in a dataset. Any two may be of the same riders, so they are never added."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import whole_days
from ridelens.analytics.model.ridership import Counted, Rows, scan
from ridelens.data import sql, words
from ridelens.data.store.columns import Grain
from ridelens.data.store.dataset import Dataset

Detail = Literal["entries", "exits", "stations", "pairs", "hours", "dates", "cards"]
KINDS = ("rides", "flows", "counts", "visits")
NOUNS = {"flows": "flows", "counts": "counts", "visits": "counts on vehicles"}
GRAINS = {"hour": "hourly", "day": "daily", "typical": "typical", "period": "period"}
"""From the finest, each as a key spells it."""
SHAPE = {
    "kind": "kind",
    "grain": "grain",
    "level": """CASE WHEN has_stations THEN 'station'
        WHEN line IS NOT NULL THEN 'line' ELSE 'network' END""",
    "has_hours": "has_hours",
    "has_day_types": "day_type IS NOT NULL",
    "has_period": "coalesce(day, first_day) IS NOT NULL",
}
"""Rows that differ in any of these tell of the same riders in another way."""


@dataclass(frozen=True)
class RiderSource:
    """The rides, or the counted riders of one kind, grain and shape."""

    dataset: Dataset
    key: str
    """What `counted_from` calls it."""
    name: str
    """In the plural, to follow 'the': 'hourly counts'."""
    kind: str
    grain: Grain
    has: tuple[Detail, ...]
    first_day: dt.date | None
    last_day: dt.date | None
    lines: tuple[str, ...]
    rider_types: tuple[str, ...]
    where: str = ""
    """Its part of the view `counted`."""
    is_whole: bool = True
    parts: tuple["RiderSource", ...] = ()
    """Hourly and daily figures of different dates, which it joins."""

    @property
    def title(self) -> str:
        """Its name, with its period."""
        return f"{self.name} ({words.period(*self.span)})" if self.span else self.name

    @property
    def noun(self) -> str:
        """What it counts, in the singular."""
        if "entries" not in self.has:
            return "exit"
        if self.kind in ("rides", "flows"):
            return "ride"
        return "entry" if self.kind == "counts" and "stations" in self.has else "boarding"

    def rows(self, exits: bool = False, riders: str = "riders") -> Rows:
        """All its boardings or entries. Or all its exits, whose station is `destination`."""
        if self.kind == "rides":
            ended = "(FROM rides WHERE destination IS NOT NULL)"
            rides = Rows(self.dataset)
            return replace(rides, table=ended, weighted=rides.riders != "1") if exits else rides
        side = "is_exit" if exits and self.kind != "flows" else "NOT is_exit"
        counted = Counted(
            f"({self.where}) AND {side}",
            "dates" in self.has,
            self.is_whole and riders == "riders",
            "hours" in self.has,
            self.dataset.calendar.holidays,
            riders,
        )
        return Rows(self.dataset, source=counted)

    @cached
    def coverage(self) -> pd.Series:
        """For each of its dates, whether it is a whole day: see `whole_days`."""
        if self.dataset.sample:
            return replace(self, dataset=self.dataset.whole).coverage()
        rows = self.rows(exits="entries" not in self.has).only("day IS NOT NULL")
        # Intervals of several hours have no hour, but they do show where a file begins and ends.
        hour = "hour" if "hours" in self.has else "middle_hour"
        counted = rows.tallied() if "hours" in self.has else rows.tallied(hour)
        hourly = counted.select(f"day, {hour} AS hour, sum(n)::DOUBLE AS riders")
        found = whole_days.coverage(hourly, self.dataset.calendar)
        for part in self.parts:
            found.update(part.coverage())
        if self.parts:
            found[found.index.isin(self.parts[0].whole_days())] = whole_days.WHOLE
        return found

    @cached
    def whole_days(self) -> pd.DatetimeIndex:
        """The dates that it covers from start to end."""
        return self.coverage().index[self.coverage() == whole_days.WHOLE]

    def part_days(self) -> pd.DatetimeIndex:
        """Its other dates. Their riders count in totals, and in no mean."""
        return self.coverage().index.difference(self.whole_days())

    @property
    @cached
    def span(self) -> tuple[dt.date, dt.date] | None:
        """The period that it is about, without stray dates. None if the files do not say."""
        if "dates" in self.has:
            dates = self.coverage().index[self.coverage() != whole_days.STRAY]
            if len(dates):
                return dates.min().date(), dates.max().date()
        return (self.first_day, self.last_day) if self.first_day and self.last_day else None

    @cached
    def periods(self) -> pd.DataFrame:
        """Of a source without dates: first_day, last_day, day_type, each missing where not said."""
        return self.dataset.select(f"""
            SELECT DISTINCT first_day, last_day, day_type FROM counted WHERE {self.where}
            ORDER BY ALL""")


@cached
def sources_of(dataset: Dataset) -> tuple[RiderSource, ...]:
    """The rides first. Within a kind, the one that tells most comes first."""
    found = [_rides(dataset)] if dataset.facts.rides else []
    if dataset.facts.holdings:
        shapes = _shapes(dataset)
        counted = [_counted(dataset, shape, shapes) for shape in shapes.itertuples()]
        found += sorted([*counted, *_joined(counted)], key=_rank)
    return tuple(found)


def _rides(dataset: Dataset) -> RiderSource:
    facts = dataset.facts
    has: tuple[Detail, ...] = ("entries", "stations", "hours", "dates")
    has += ("exits", "pairs") if facts.with_destination else ()
    has += ("cards",) if facts.with_card else ()
    first, last = facts.first_ride_day, facts.last_ride_day
    lines, types = facts.lines, facts.rider_types
    if facts.holdings:
        own = Rows(dataset).tallied().select("line, rider_type")
        lines, types = tuple(own.line.dropna().unique()), tuple(own.rider_type.dropna().unique())
    return RiderSource(dataset, "rides", "rides", "rides", "hour", has, first, last, lines, types)


def _shapes(dataset: Dataset) -> pd.DataFrame:
    shape = ", ".join(f"{value} AS {name}" for name, value in SHAPE.items())
    query = f"""
        SELECT {shape}, bool_or(NOT is_exit AND riders > 0) AS has_entries,
               bool_or(is_exit AND riders > 0) AS has_exits,
               bool_and(riders = floor(riders)) AS is_whole,
               bool_and(coalesce(day(first_day) = 1 AND last_day = last_day(first_day), false))
                   AS is_monthly,
               min(coalesce(day, first_day)) AS first, max(coalesce(day, last_day)) AS last,
               coalesce(list(DISTINCT line) FILTER (line IS NOT NULL), []) AS lines,
               coalesce(list(DISTINCT rider_type) FILTER (rider_type IS NOT NULL), []) AS types
        FROM counted GROUP BY ALL HAVING has_entries OR has_exits ORDER BY ALL"""
    return scan(dataset, query)


def _counted(dataset: Dataset, shape: Any, shapes: pd.DataFrame) -> RiderSource:
    """Its key and name say only as much as tells it from others of its kind and grain."""
    alike = shapes[(shapes.kind == shape.kind) & (shapes.grain == shape.grain)]
    marks = {
        "by line": shape.level == "line",
        "of the network": shape.level == "network",
        "by hour": shape.has_hours and not alike.has_hours.all(),
        "of all days": not shape.has_day_types and alike.has_day_types.any(),
        "without dates": not shape.has_period and alike.has_period.any(),
    }
    said = [mark for mark, applies in marks.items() if applies]
    details: dict[Detail, bool] = {
        "entries": shape.has_entries,
        "exits": shape.has_exits or shape.kind == "flows",
        "stations": shape.level == "station",
        "pairs": shape.kind == "flows",
        "hours": shape.has_hours,
        "dates": shape.grain in ("hour", "day"),
    }
    return RiderSource(
        dataset,
        "_".join([GRAINS[shape.grain], shape.kind, *said]).replace(" ", "_"),
        _name(shape, " ".join([NOUNS[shape.kind], *said])),
        shape.kind,
        shape.grain,
        tuple(detail for detail, is_there in details.items() if is_there),
        shape.first.date() if shape.has_period else None,
        shape.last.date() if shape.has_period else None,
        tuple(sorted(shape.lines)),
        tuple(sorted(shape.types)),
        " AND ".join(
            f"({value}) = {sql.literal(getattr(shape, name))}" for name, value in SHAPE.items()
        ),
        shape.is_whole,
    )


def _name(shape: Any, noun: str) -> str:
    if shape.grain == "typical":
        return f"{noun} for a typical day"
    if shape.grain == "period" and not shape.has_period:
        return f"{noun.removesuffix(' without dates')} without dates"
    if shape.grain == "period":
        return f"monthly {noun}" if shape.is_monthly else f"{noun} for a whole period"
    is_as_counted = (shape.kind, shape.grain) == ("visits", "hour")
    return noun if is_as_counted else f"{GRAINS[shape.grain]} {noun}"


def _joined(sources: list[RiderSource]) -> list[RiderSource]:
    """Hourly and daily figures of which each has dates that the other lacks, as one run of days.
    Where both have a date, the daily total holds."""
    joined = []
    for hourly in (source for source in sources if source.grain == "hour"):
        key = hourly.key.replace("hourly", "daily", 1)
        daily = next((source for source in sources if source.key == key), None)
        if not daily or ("entries" in hourly.has) != ("entries" in daily.has):
            continue
        timed, totalled = hourly.whole_days(), daily.whole_days()
        if timed.difference(totalled).empty or totalled.difference(timed).empty:
            continue
        dates = daily.coverage().index
        is_totalled = sql.one_of("day + (hour // 24)::INTEGER", dates.date)
        joined.append(
            replace(
                daily,
                key=key.replace("daily", "dated", 1),
                name=f"hourly and {daily.name}",
                has=tuple(detail for detail in daily.has if detail in hourly.has),
                first_day=min(filter(None, (hourly.first_day, daily.first_day))),
                last_day=max(filter(None, (hourly.last_day, daily.last_day))),
                lines=tuple(sorted({*hourly.lines, *daily.lines})),
                rider_types=tuple(sorted({*hourly.rider_types, *daily.rider_types})),
                where=f"({daily.where}) OR ({hourly.where} AND NOT {is_totalled})",
                is_whole=hourly.is_whole and daily.is_whole,
                parts=(hourly, daily),
            )
        )
    return joined


def _rank(source: RiderSource) -> tuple:
    days = len(source.whole_days()) if "dates" in source.has else 0
    return (
        KINDS.index(source.kind),
        -days,
        list(GRAINS).index(source.grain),
        "hours" not in source.has,
        source.key,
    )
