"""One version of a dataset, open for queries."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from ridelens.data import days, sql, words
from ridelens.data.rules import Rules
from ridelens.data.store.damage import Diagnosis
from ridelens.data.store.manifest import Facts, Manifest


@dataclass(frozen=True)
class Dataset:
    """Immutable, and equal to another exactly when it is the same version: so it keys caches.

    Queries see these views:

    - rides: card, start, end, seconds, origin, destination, line, rider_type, inferred, sequence
      (which orders a card's rides that start at the same time), day, hour, day_type
    - set_aside: source (an index into `ride_sources`), row, reason, and the row's values
    - stations: station, name, lat, lon, zone, listed, off_map, boardings, alightings
    - stops: line, course (which of the line's stop patterns), position, station
    - official: line (NULL for the whole network), boardings
    """

    name: str
    version: str
    manifest: Manifest = field(compare=False, repr=False)
    folder: Path = field(compare=False, repr=False)
    tables: Path = field(compare=False, repr=False)
    withholding: bool = False
    """Whether models are fitted without the cells of a few cards, as they are for sending."""

    @property
    def facts(self) -> Facts:
        return self.manifest.build.facts

    @property
    def rules(self) -> Rules:
        return self.manifest.rules

    @property
    def shards(self) -> range:
        """All rides of a card lie in one shard."""
        return range(self.manifest.build.shards)

    @property
    def summary(self) -> str:
        facts, kinds = self.facts, dict.fromkeys(source.kind for source in self.manifest.sources)
        if not (facts.first_day and facts.last_day):
            return words.listing(kinds) or "empty"
        period = words.period(facts.first_day, facts.last_day)
        summary = f"{words.count(facts.rides, 'ride')}, {period}"
        return f"{summary} (made up)" if self.manifest.made_up else summary

    def parts(self, kind: str, table: str) -> list[Path]:
        """The Parquet file of this name that each source of this kind wrote, oldest first."""
        sources = (source for source in self.manifest.sources if source.kind == kind)
        return [self.folder / "sources" / source.id / f"{table}.parquet" for source in sources]

    def document(self, name: str) -> bytes | None:
        """See `Workspace.edit_document`. Documents are no part of `version`, so a stage that reads
        one takes `manifest.documents.get(name)` as an argument."""
        if name not in self.manifest.documents:
            return None
        return (self.folder / "documents" / self.manifest.documents[name] / "content").read_bytes()

    @cached_property
    def holidays(self) -> list[dt.date]:
        first, last = self.facts.first_day, self.facts.last_day
        return days.holidays_between(self.rules, first, last) if first and last else []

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
        rides, aside = (
            sql.parquet(*(self.tables / f"{table}-{number}.parquet" for number in shards))
            for table in ("rides", "set_aside")
        )
        start = self.rules.day_start
        return {
            "rides": f"""SELECT *, {days.day_type("day", self.holidays)} AS day_type
                FROM (SELECT *, {days.service_day("start", start)} AS day,
                             {days.service_hour("start", start)} AS hour FROM {rides})""",
            "set_aside": f"FROM {aside}",
            **{
                table: f"FROM {sql.parquet(self.tables / f'{table}.parquet')}"
                for table in ("stations", "stops", "official")
            },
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
