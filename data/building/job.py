"""From the rows of rides and taps to stored rides, part by part."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ridelens.data import sql
from ridelens.data.building import exits, repeats, rides, voids
from ridelens.data.building.clock_changes import ZoneClock
from ridelens.data.building.overlaps import matching
from ridelens.data.building.recent import Recent
from ridelens.data.building.sources import StoredTable
from ridelens.data.building.spelling import Respelling
from ridelens.data.rules import Rules
from ridelens.data.store.manifest import Source
from ridelens.data.writing import write_many


@dataclass(frozen=True)
class Job:
    """All that the work on one part of the rows needs to know, wherever it runs."""

    sources: Sequence[Source]
    rows: StoredTable
    rules: Rules
    spelling: Respelling
    out: Path
    shards: int
    by_shard: bool
    """Whether each shard is a part. Otherwise all rows are worked on together."""
    recent: Recent | None = None

    @property
    def work(self) -> Path:
        return self.out.with_suffix(".work")

    @property
    def dropped(self) -> Path:
        return self.out / "dropped.parquet"

    @property
    def is_partitioned(self) -> bool:
        """Whether the rows to work on are first copied out of the sources, part by part."""
        return self.by_shard or self.recent is not None

    @property
    def parts(self) -> range:
        return range(self.shards if self.by_shard else 1)

    @property
    def shard_of_row(self) -> str:
        """Twins, and all rows of a card, land in one shard."""
        return f"CASE WHEN card IS NULL THEN hash(start) ELSE hash(card) END % {self.shards}"

    def partition(self, numbers: Sequence[int]) -> None:
        """Of the sources with these numbers."""
        target = sql.literal(self.work / f"partitioned-{numbers[0]}")
        with sql.connect(self.work) as con:
            rows = " UNION ALL ".join(self._needed(numbers))
            con.execute(f"""
                SET preserve_insertion_order = false;
                COPY (SELECT *, {self.shard_of_row if self.by_shard else 0} AS part FROM ({rows}))
                TO {target} (FORMAT parquet, PARTITION_BY part)""")

    def _needed(self, numbers: Sequence[int]) -> Iterator[str]:
        """Queries for these sources' rows. A plain bound on time lets DuckDB skip the older ones."""
        for bound, own in groupby(numbers, self.recent.needed if self.recent else lambda _: "true"):
            yield f"FROM ({self.rows.query(own)}) WHERE {bound}"

    def _partitioned(self, part: int | str) -> str:
        files = list(self.work.glob(f"partitioned-*/part={part}/*.parquet"))
        return sql.parquet(*files) if files else "read_rows LIMIT 0"

    @contextmanager
    def connect(self, part: int | None = None) -> Iterator[sql.Connection]:
        """With the rows of one part or of all: `written_rows` as read, and `rows` respelled."""
        with sql.connect(self.work) as con:
            con.execute("SET preserve_insertion_order = false")
            self.rows.attach(con)
            is_copied = self.is_partitioned and part is not None
            rows = self._partitioned(part or 0) if is_copied else "read_rows"
            con.execute(f"CREATE VIEW written_rows AS FROM {rows}")
            self.spelling.create_rows(con, "written_rows")
            yield con

    def find_repeats(self, part: int) -> None:
        with self.connect(part) as con:
            repeats.find(con, self.work / f"repeats-{part}.parquet")

    def find_dropped(self, asking: Collection[str]) -> None:
        """Write the rows that another row puts out of count: repeats within a file, rides that
        count in another file, and entries that a void takes back."""
        with self.connect() as con:
            found = f"FROM {sql.parquet(*self.work.glob('repeats-*'))}"
            if self.recent:
                found += f" UNION {self.recent.repeats}"
            con.execute(f"CREATE TABLE dropped AS {found}")
            if elsewhere := matching.find(con, self.sources, asking):
                con.execute(f"INSERT INTO dropped {elsewhere}")
            if voided := voids.find(con, self.rules.max_minutes):
                con.execute(f"INSERT INTO dropped {voided}")
            sql.write_parquet(con, "FROM dropped", self.dropped)

    def store(self, clock: ZoneClock, inferring: bool, part: int) -> None:
        with self.connect(part) as con, ThreadPoolExecutor(1) as background:
            con.execute(f"CREATE TABLE dropped AS FROM {sql.parquet(self.dropped)}")
            has_taps = any(source.kind == "taps" for source in self.sources)
            rides.judge(con, self.rules, clock, has_taps)
            shards = [part] if self.by_shard else range(self.shards)
            setting_aside = background.submit(self._set_aside, sql.sibling(con), shards)
            kept, name = rides.KEPT, "rides"
            if self.recent:
                kept, name = f"{kept} AND start >= TIMESTAMP '{self.recent.since}'", "recent"
            if inferring:
                for table in exits.NEEDED:
                    con.execute(
                        f"CREATE VIEW {table} AS FROM {sql.parquet(self.work / f'{table}.parquet')}"
                    )
                kept = exits.with_exits(con, kept, self.rules)
            write_many(
                con,
                kept,
                *(self.out / f"{name}-{shard}.parquet" for shard in shards),
                to=self.shard_of_row,
                without=["action"],
                coded=self.spelling.spelled,
            )
            setting_aside.result()

    def _set_aside(self, con: sql.Connection, shards: Sequence[int]) -> None:
        """Every shard has its file, and the first takes the rows."""
        aside = rides.SET_ASIDE
        if self.recent:
            con.execute(f"CREATE TEMP VIEW recent_rows AS FROM {self._partitioned('*')}")
            aside = self.recent.set_aside(aside, shards)
        for shard in shards:
            rows = aside if shard == shards[0] else f"{aside} LIMIT 0"
            sql.write_parquet(con, rows, self.out / f"set_aside-{shard}.parquet")
