"""One version of a dataset, open for queries."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Final, Literal

import pandas as pd

from ridelens.data import days, sql, words
from ridelens.data.rules import Rules
from ridelens.data.store.damage import Diagnosis
from ridelens.data.store.manifest import Facts, Holding, Manifest

LARGE_FROM_RIDES = 2_000_000
"""A pass over so many takes seconds, so what it leaves is cached on disk."""
OLDER: Final = "older"
RECENT: Final = "recent"


@dataclass(frozen=True)
class Sample:
    """The rides of one card in so many, or all those of one day, in a Parquet file."""

    rides: Path
    one_in: int


@dataclass(frozen=True, eq=False)
class Dataset:
    """One version of a dataset. It never changes, and equals another of the same `identity`.

    Queries see these views:

    - rides: card, start, end, seconds, origin, destination, line, rider_type, riders (how many the
      row stands for), fare (paid for the whole row), inferred, sequence (which orders a card's
      rides that start at the same time), day, hour, day_type
    - daily: the rides summed by day, origin, line and rider_type. n (their riders), fare, paying
      (the riders whose fare is given), day_type, destination (always NULL)
    - counted: the riders of flows, counts and visits. Each of `facts.holdings` picks its rows by
      kind, grain, has_stations and has_hours. is_exit, riders, origin (an entry's station),
      destination (an exit's), line, rider_type, day, hour, first_day and last_day (where there is
      no day), day_type, source, middle_hour (the hour at the middle of the row's interval, however
      long: it shows where a file begins and ends, and is no hour of travel)
    - visits: trip, station, line, direction, position, day, hour, day_type, time, scheduled,
      entries, exits, load, source, row
    - set_aside: source (an index into `ride_sources`), row, reason, and as the file has them card,
      start, end, origin, destination, line, rider_type and (for a row that cannot be read) cells
    - stations: station, name, lat, lon, zone, listed, off_map, used (by any rider), boardings and
      alightings (of the rides, or without rides of the largest holding)
    - stops: line, course (which of the line's stop patterns), position, station, one_way
    - official: line (NULL for the whole network), boardings
    """

    name: str
    version: str
    manifest: Manifest = field(repr=False)
    folder: Path = field(repr=False)
    tables: Path = field(repr=False)
    readable: tuple[str, ...] | None = field(default=None, repr=False)
    """The documents that may be read through this object; by default all."""
    sample: Sample | None = field(default=None, repr=False)
    """If given, `rides` has only these. All else, the `facts` too, is of the whole dataset."""
    part: Literal["older", "recent"] | None = field(default=None, repr=False)
    """If given, `rides` has only those of the files `rides-*`, or of `recent-*`. See `parts_by_day`."""

    @cached_property
    def identity(self) -> str:
        """Differs whenever anything that can be read through this object does."""
        if self.part == OLDER:
            build = self.manifest.build
            return repr(
                (str(self.folder), build.older_from or build.id, self.rules.model_dump_json())
            )
        documents = {
            name: stored
            for name, stored in sorted(self.manifest.documents.items())
            if self.readable is None or name in self.readable
        }
        return repr(
            (str(self.tables), self.version, documents, self.calendar, self.sample, self.part)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    def with_documents(self, *names: str) -> "Dataset":
        """The dataset with only these documents, so that a change to another leaves it the same."""
        if self.readable == names:
            return self
        for name in names:
            self._check_readable(name)
        return replace(self, readable=names)

    def _check_readable(self, document: str) -> None:
        if self.readable is not None and document not in self.readable:
            raise LookupError(f"The document {document} is read without being declared.")

    @property
    def facts(self) -> Facts:
        return self.manifest.build.facts

    @property
    def rules(self) -> Rules:
        return self.manifest.rules

    @property
    def shards(self) -> range:
        """All rides of a card lie in one shard."""
        return range(1 if self.sample else self.manifest.build.shards)

    @property
    def is_large(self) -> bool:
        rows = self.facts.rides + sum(holding.rows for holding in self.facts.holdings)
        return rows >= LARGE_FROM_RIDES and not self.sample

    @property
    def scale(self) -> int:
        """What a count of its rides or cards is multiplied by: 1, unless it is a sample."""
        return self.sample.one_in if self.sample else 1

    @cached_property
    def whole(self) -> "Dataset":
        """Itself, or what it is a sample or a part of."""
        return replace(self, sample=None, part=None) if self.sample or self.part else self

    @cached_property
    def older(self) -> "Dataset":
        """The rides that a load of further days takes over. It stays equal across such loads, so work
        on it may read only what stays too: the rides, the rules and their stations' coordinates."""
        return replace(self, part=OLDER, readable=())

    @cached_property
    def parts_by_day(self) -> list[tuple["Dataset", str]]:
        """For work in which no service day bears on another: the parts to do it on, each with SQL for
        the days that are to be taken from it."""
        if self.sample or self.part:
            return [(self, "true")]
        if (since := self.manifest.build.recent_since) is None:
            return [(self.older, "true")]
        recent = replace(self, part=RECENT, readable=())
        return [(self.older, f"day < DATE '{since.date()}'"), (recent, "true")]

    @property
    def summary(self) -> str:
        """What it holds, in a line: its rides and the largest holding of each kind."""
        facts, parts = self.facts, {}
        if facts.rides:
            rides = words.count(facts.rides, "ride")
            parts["rides"] = _dated(rides, facts.first_ride_day, facts.last_ride_day)
        for holding in facts.holdings:
            parts.setdefault(holding.kind, _in_words(holding))
        if not parts:
            return words.listing(dict.fromkeys(s.kind for s in self.manifest.sources)) or "empty"
        summary = "; ".join(parts.values())
        return f"{summary} (made up)" if self.manifest.made_up else summary

    def parts(self, kind: str, table: str) -> list[Path]:
        """The Parquet file of this name that each source of this kind wrote, oldest first."""
        sources = (source for source in self.manifest.sources if source.kind == kind)
        return [self.folder / "sources" / source.id / f"{table}.parquet" for source in sources]

    def document(self, name: str) -> bytes | None:
        """What users made on a page, if anything. See `Workspace.edit_document`."""
        self._check_readable(name)
        if name not in self.manifest.documents:
            return None
        return self.diagnosis.document(name)

    @cached_property
    def calendar(self) -> days.Calendar:
        return days.calendar_between(self.rules, self.facts.first_day, self.facts.last_day)

    @cached_property
    def holidays(self) -> list[dt.date]:
        return list(self.calendar.holidays)

    @contextmanager
    def connect(self, shard: int | None = None) -> Iterator[sql.Connection]:
        """A connection with the views, over every shard or over one."""
        with self.reading(), sql.connect() as con:
            for name, view in self._views(self.shards if shard is None else [shard]).items():
                con.execute(f"CREATE VIEW {name} AS {view}")
            yield con

    def query(self, query: str) -> pd.DataFrame:
        """Run DuckDB SQL on the views that this class lists, and return the result's rows."""
        with self.connect() as con:
            return con.sql(query).df()

    def select(self, query: str, **frames: pd.DataFrame) -> pd.DataFrame:
        """Like `query`, for one SELECT, without the 15 ms that it takes to connect. Beside the
        views, it may read the `frames` by their names."""
        with self.reading(), sql.reader(self._views(self.shards)) as con:
            for name, frame in frames.items():
                con.register(name, frame)
            return con.sql(query).df()

    def _views(self, shards: Sequence[int]) -> dict[str, str]:
        rides = stored_rides(self.tables, shards, self.manifest.build.recent_since)
        aside = _of_shards(self.tables, "set_aside", shards)
        if self.sample:
            rides = sql.parquet(self.sample.rides)
        elif self.part:
            rides = _of_shards(self.tables, "rides" if self.part == OLDER else "recent", shards)
        start, day_type = self.rules.day_start, days.day_type("day", self.holidays)
        sums = self.tables / "daily.parquet"
        daily = sql.parquet(sums) if sums.exists() else f"({daily_sums(rides, start)})"
        return {
            "rides": f"""SELECT *, {day_type} AS day_type
                FROM (SELECT *, {days.service_day("start", start)} AS day,
                             {days.service_hour("start", start)} AS hour FROM {rides})""",
            "counted": f"""SELECT * REPLACE (coalesce(({day_type})::TEXT, day_type) AS day_type)
                FROM {sql.parquet(self.tables / "counted.parquet")}""",
            "visits": f"""SELECT *, ({day_type})::TEXT AS day_type
                FROM {sql.parquet(self.tables / "visits.parquet")}""",
            "set_aside": f"FROM {aside}",
            **{
                table: f"FROM {sql.parquet(self.tables / f'{table}.parquet')}"
                for table in ("stations", "stops", "official")
            },
            "daily": f"SELECT *, NULL::TEXT AS destination, {day_type} AS day_type FROM {daily}",
        }

    @property
    def diagnosis(self) -> Diagnosis:
        return Diagnosis(self.folder, self.manifest)

    def reading(self) -> AbstractContextManager[None]:
        """Within this, a failure to read the dataset's files raises a StoreError that says how to
        mend it. `connect`, `query` and `select` use it already."""
        return self.diagnosis.of_queries(self.tables)

    def check_current(self) -> None:
        """Raise a StoreError if the build is gone. Either the dataset is damaged, or this version
        is old: its files outlast the next change to the dataset, but not the one after."""
        if not self.tables.exists():
            self.diagnosis.check(self.tables, thorough=False)


def stored_rides(tables: Path, shards: Sequence[int], recent_since: dt.datetime | None) -> str:
    """A table expression for the rides of these shards of the build in `tables`."""
    rides = _of_shards(tables, "rides", shards)
    if recent_since is None:
        return rides
    return f"""(FROM {rides} WHERE start < TIMESTAMP '{recent_since}'
                UNION ALL FROM {_of_shards(tables, "recent", shards)})"""


def _of_shards(tables: Path, table: str, shards: Sequence[int]) -> str:
    return sql.parquet(*(tables / f"{table}-{shard}.parquet" for shard in shards))


def daily_sums(rides: str, day_start: int) -> str:
    """SQL for the view `daily`. A build stores it, and where that file is missing it is worked out."""
    return f"""
        SELECT {days.service_day("start", day_start)} AS day, origin, line, rider_type,
               sum(riders) AS n, sum(fare) AS fare, sum(riders) FILTER (fare IS NOT NULL) AS paying
        FROM {rides} GROUP BY ALL"""


def _dated(text: str, first: dt.date | None, last: dt.date | None) -> str:
    return f"{text}, {words.period(first, last)}" if first and last else text


def _in_words(holding: Holding) -> str:
    entry, leaving = {
        "flows": (("ride between stations", "rides between stations"), ("exit", "exits")),
        "counts": (("entry", "entries"), ("exit", "exits")),
        "visits": (("boarding", "boardings"), ("alighting", "alightings")),
    }[holding.kind]
    riders, nouns = (holding.entries, entry) if holding.entries else (holding.exits, leaving)
    text = words.count(riders, *nouns)
    if holding.grain == "typical":
        # The mean days of several types, or of several months, have no sum.
        text = f"{nouns[1]} on a typical day"
    return _dated(text, holding.first_day, holding.last_day)
