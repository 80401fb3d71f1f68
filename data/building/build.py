"""Derive a dataset's tables from its sources and its rules. Nothing else goes in, so a change of
either is simply a new build."""

import math
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ridelens.data import sql, workers
from ridelens.data.building import counted, exits, facts, repeats, rides, voids
from ridelens.data.building.clock_changes import ZoneClock
from ridelens.data.building.overlaps import matching
from ridelens.data.building.sources import attach, read, writing
from ridelens.data.building.spelling import Respelling, respell
from ridelens.data.progress import Progress
from ridelens.data.rules import Rules
from ridelens.data.store.manifest import Build, Source, new_id

SHARD_ROWS = 5_000_000
PARTITIONED_FROM_SHARDS = 4
"""With fewer shards than this, all rows are worked on together, as one part. Otherwise the rows
are first partitioned by shard, and each shard is a part."""


@dataclass(frozen=True)
class Job:
    """All that the work on one part of the rows needs to know, wherever it runs."""

    sources: Sequence[Source]
    folders: Mapping[str, Path]
    rules: Rules
    spelling: Respelling
    shards: int
    out: Path

    @property
    def work(self) -> Path:
        return self.out.with_suffix(".work")

    @property
    def is_partitioned(self) -> bool:
        return self.shards >= PARTITIONED_FROM_SHARDS

    @property
    def parts(self) -> range:
        return range(self.shards if self.is_partitioned else 1)

    @property
    def shard_of_row(self) -> str:
        """Twins, and all rows of a card, land in one shard."""
        return f"CASE WHEN card IS NULL THEN hash(start) ELSE hash(card) END % {self.shards}"

    def partition(self, number: int) -> None:
        target = sql.literal(self.work / f"partitioned-{number}")
        with sql.connect(self.work) as con:
            source = {number: self.sources[number]}
            rows = read(con, "rows", source, self.folders, self.rules.timezone)
            con.execute(f"""
                SET preserve_insertion_order = false;
                COPY (SELECT *, {self.shard_of_row} AS shard FROM ({rows}))
                TO {target} (FORMAT parquet, PARTITION_BY shard)""")

    @contextmanager
    def connect(self, part: int | None = None) -> Iterator[sql.Connection]:
        """With the rows of one part or of all: `written_rows` as read, and `rows` respelled."""
        with sql.connect(self.work) as con:
            con.execute("SET preserve_insertion_order = false")
            attach(con, self.sources, self.folders, self.rules.timezone, ["rows"])
            rows = "read_rows"
            if self.is_partitioned and part is not None:
                files = list(self.work.glob(f"partitioned-*/shard={part}/*.parquet"))
                rows = sql.parquet(*files) if files else "read_rows LIMIT 0"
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
            con.execute(f"CREATE TABLE dropped AS FROM {sql.parquet(*self.work.glob('repeats-*'))}")
            has_several = len(writing("rows", self.sources)) > 1
            if has_several and (elsewhere := matching.find(con, self.sources, asking)):
                con.execute(f"INSERT INTO dropped {elsewhere}")
            if voided := voids.find(con, self.rules.max_minutes):
                con.execute(f"INSERT INTO dropped {voided}")
            sql.write_parquet(con, "FROM dropped", self.work / "dropped.parquet")

    def store(self, clock: ZoneClock, inferring: bool, part: int) -> None:
        with self.connect(part) as con, ThreadPoolExecutor(1) as background:
            con.execute(
                f"CREATE TABLE dropped AS FROM {sql.parquet(self.work / 'dropped.parquet')}"
            )
            has_taps = any(source.kind == "taps" for source in self.sources)
            rides.judge(con, self.rules, clock, has_taps)
            shards = [part] if self.is_partitioned else range(self.shards)
            setting_aside = background.submit(self._set_aside, sql.sibling(con), shards)
            kept = rides.KEPT
            if inferring:
                for table in exits.NEEDED:
                    con.execute(
                        f"CREATE VIEW {table} AS FROM {sql.parquet(self.work / f'{table}.parquet')}"
                    )
                kept = exits.with_exits(con, kept, self.rules)
            sql.write_many(
                con,
                f"SELECT * EXCLUDE (action) FROM ({kept})",
                *(self.out / f"rides-{shard}.parquet" for shard in shards),
                to=self.shard_of_row,
            )
            setting_aside.result()

    def _set_aside(self, con: sql.Connection, shards: Sequence[int]) -> None:
        """Every shard has its file, and the first takes the rows."""
        for shard in shards:
            rows = rides.SET_ASIDE if shard == shards[0] else f"{rides.SET_ASIDE} LIMIT 0"
            sql.write_parquet(con, rows, self.out / f"set_aside-{shard}.parquet")


def build(
    sources: Sequence[Source],
    folders: Mapping[str, Path],
    rules: Rules,
    out: Path,
    progress: Progress,
    asking: Collection[str] = (),
) -> Build:
    """Write the tables that `Dataset` describes into the new folder `out`.

    Raises a Question if it is unclear whether a source whose id is in `asking` has the riders of an
    earlier one. So a build with no new source asks nothing.
    """
    travel = writing("rows", sources)
    shards = range(max(math.ceil(sum(source.rows for source in travel.values()) / SHARD_ROWS), 1))

    def step(doing: str, start: float, end: float) -> Callable[[float], None]:
        return lambda done: progress(start + done * (end - start), doing)

    with sql.connect(out.parent) as con:
        progress(0, "Matching stations")
        attach(con, sources, folders, rules.timezone)
        job = Job(sources, folders, rules, respell(con, sources, rules), len(shards), out)
        job.spelling.create_rows(con, "read_rows")
        out.mkdir(parents=True)
        job.work.mkdir()
        if inferring := exits.prepare(con, rules):
            for table in exits.NEEDED:
                sql.write_parquet(con, f"FROM {table}", job.work / f"{table}.parquet")
        if job.is_partitioned:
            workers.each(job.partition, list(travel), step("Splitting rows by card", 0.05, 0.3))
        workers.each(job.find_repeats, job.parts, step("Looking for repeated rows", 0.3, 0.5))
        job.find_dropped(asking)
        store = partial(job.store, ZoneClock.during_rows(con, rules.timezone), inferring)
        workers.each(store, job.parts, step("Storing rides", 0.5, 0.9))
        shutil.rmtree(job.work, ignore_errors=True)

        progress(0.9, "Counting")
        for table in ("rides", "set_aside"):
            con.execute(f"CREATE VIEW {table} AS FROM {sql.parquet(*out.glob(f'{table}-*'))}")
        con.execute("SET preserve_insertion_order = false")
        holdings = counted.store(con, sources, job.spelling, rules, asking, out)
        facts.write_daily(con, rules, out)
        facts.write_network(con, holdings, out)
        return Build(
            id=new_id(), shards=len(shards), facts=facts.gather(con, sources, holdings, rules)
        )
