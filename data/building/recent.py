"""A load that adds the latest days builds only those, and takes over the rides before them.

The result is that of a whole build. Wherever a new file could change an older ride, such as by
giving a station another spelling, nothing is taken over.
"""

import datetime as dt
import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb

from ridelens.data import days, reasons, sql
from ridelens.data.building import exits
from ridelens.data.building.clock_changes import ZoneClock
from ridelens.data.building.spelling import Respelling
from ridelens.data.rules import Rules
from ridelens.data.store.dataset import daily_sums
from ridelens.data.store.manifest import Build, Facts, Source

MOST_SHARE = 0.25
"""Once the recent rows pass this share of all rows, all are built anew, in even shards."""
CLOCK_SLACK = dt.timedelta(hours=3)
"""More than clocks ever change by."""
NEVER = dt.datetime(9999, 1, 1)


@dataclass(frozen=True)
class Earlier:
    """The dataset's last build. It had the same rules, and its sources are the first of the new."""

    build: Build
    tables: Path
    sources: int


@dataclass(frozen=True)
class Recent:
    """The rides from `since` on are built, and those before it are taken from `earlier`."""

    earlier: Earlier
    since: dt.datetime
    reach: dt.timedelta
    """How far in time one tap bears on the pairing of another."""

    @property
    def own(self) -> str:
        """SQL for the rows that are judged anew."""
        return f"(source >= {self.earlier.sources} OR start >= TIMESTAMP '{self.since}')"

    @property
    def bearing(self) -> str:
        """SQL for the earlier sources' rows that are judged anew, or bear on those that are."""
        return f"start >= TIMESTAMP '{self.since - self.reach}'"

    def needed(self, source: int) -> str:
        """SQL for the rows of this source that the build reads."""
        return "true" if source >= self.earlier.sources else self.bearing

    def _stored(self, *tables: str) -> str:
        return sql.parquet(*(self.earlier.tables / f"{table}.parquet" for table in tables))

    @property
    def repeats(self) -> str:
        """The query for the repeated rows of the earlier sources."""
        return f"FROM {self._stored('dropped')} WHERE reason = '{reasons.REPEAT}'"

    def leaves_the_rest(self, con: sql.Connection, dropped: Path) -> bool:
        """Whether the older rows are dropped just as before. A new file may mend a ride's date."""
        then, now = self._stored("dropped"), sql.parquet(dropped)
        changed = f"""
            FROM ((FROM {then} EXCEPT FROM {now}) UNION ALL (FROM {now} EXCEPT FROM {then}))
            WHERE source < {self.earlier.sources}"""
        return not sql.row(con, changed) or not sql.row(
            con,
            f"""FROM read_rows SEMI JOIN ({changed}) USING (source, row)
                WHERE start < TIMESTAMP '{self.since + self.reach}' LIMIT 1""",
        )

    def set_aside(self, judged: str, shards: Sequence[int]) -> str:
        """The query for these shards' rows set aside: the recent ones as `judged`, and the others
        as before. It reads the view `recent_rows`."""
        before = self._stored(*(f"set_aside-{shard}" for shard in shards))
        own = f"(SELECT source, row FROM recent_rows WHERE {self.own})"
        return f"""
            FROM {before} ANTI JOIN {own} USING (source, row)
            UNION ALL FROM ({judged}) SEMI JOIN {own} USING (source, row) ORDER BY source, row"""

    def daily(self, day_start: int) -> str:
        """The query for the sums by day. It reads the view `rides`."""
        rides = f"(FROM rides WHERE start >= TIMESTAMP '{self.since}')"
        return f"""FROM {self._stored("daily")} WHERE day < DATE '{self.since.date()}'
                   UNION ALL {daily_sums(rides, day_start)}"""

    def older_from(self, con: sql.Connection, out: Path, facts: Facts) -> str:
        """`Build.older_from`. It is empty if a station has moved, or the rides have gained weights."""
        places = "SELECT station, lat, lon FROM"
        now = sql.parquet(out / "stations.parquet")
        has_moved = sql.row(con, f"{places} {self._stored('stations')} EXCEPT {places} {now}")
        then = self.earlier.build
        return (
            "" if has_moved or facts.weighted != then.facts.weighted else then.older_from or then.id
        )

    def take_over_rides(self, out: Path) -> None:
        for shard in range(self.earlier.build.shards):
            name = f"rides-{shard}.parquet"
            shutil.copyfile(self.earlier.tables / name, out / name)


def find(con: sql.Connection, earlier: Earlier, rules: Rules) -> Recent | None:
    """The days that the new sources of `read_rows` touch. None if they are much of the dataset."""
    longest = dt.timedelta(minutes=rules.max_minutes)
    reach = 2 * longest + CLOCK_SLACK
    # A new void may take back an entry that came the longest ride before it.
    first = f"min(start) - to_seconds({(reach + longest).total_seconds()})"
    touched = days.service_day(first, rules.day_start)
    (since,) = sql.row(
        con,
        f"""SELECT {touched} + INTERVAL {rules.day_start} HOUR FROM read_rows
            WHERE source >= {earlier.sources}""",
    )
    recent = Recent(earlier, min(since or NEVER, earlier.build.recent_since or NEVER), reach)
    read = f"count(*) FILTER ({recent.own} OR {recent.bearing})"
    (share,) = sql.row(con, f"SELECT {read} / count(*) FROM read_rows")
    return recent if share <= MOST_SHARE else None


@dataclass(frozen=True)
class Basis:
    """All that decides what a row becomes, but for the rules and the rows around it."""

    sources: Sequence[Source]
    spelling: Respelling
    of_all: tuple[object, ...]

    @classmethod
    def of(
        cls,
        con: sql.Connection,
        sources: Sequence[Source],
        spelling: Respelling,
        clock: ZoneClock,
        inferring: bool,
    ) -> "Basis":
        tables = [
            sql.row(con, f"SELECT count(*), sum(hash(t)) FROM (SELECT {columns} FROM {table}) t")
            for table, columns in (exits.NEEDED.items() if inferring else ())
        ]
        return cls(sources, spelling, (_code(), clock, *tables))

    def digest(self, sources: int) -> str:
        """For the rows of the first so many sources."""
        lines, stations = self.spelling.lines, self.spelling.stations
        lines = lines[lines.source < sources]
        stations = stations[(stations.scope < sources) | stations.scope.isin(lines.scope)]
        changes = [
            sorted(map(repr, rows.itertuples(index=False, name=None)))
            for rows in (lines, stations, self.spelling.types)
        ]
        ids = [source.id for source in self.sources[:sources]]
        return hashlib.sha256(repr((ids, changes, self.of_all)).encode()).hexdigest()


@cache
def _code() -> str:
    """Another release may build other rides, and another DuckDB may put a card in another shard."""
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return duckdb.__version__ + hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
