"""Derive a dataset's tables from its sources and its rules. Nothing else goes in, so a change of
either is simply a new build."""

import math
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ridelens.data import sql, workers
from ridelens.data.building import counted, exits, facts, repeats, rides
from ridelens.data.building.sources import attach, writing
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
        return self.out / "work"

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

    def partition(self, source: int) -> None:
        rows = sql.parquet(self.folders[self.sources[source].id] / "rows.parquet")
        target = sql.literal(self.work / f"partitioned-{source}")
        with sql.connect(self.work) as con:
            con.execute(f"""
                SET preserve_insertion_order = false;
                COPY (SELECT *, {source} AS source, {self.shard_of_row} AS shard FROM {rows})
                TO {target} (FORMAT parquet, PARTITION_BY shard)""")

    @contextmanager
    def connect(self, part: int) -> Iterator[sql.Connection]:
        """With the view `rows`, of this part."""
        with sql.connect(self.work) as con:
            con.execute("SET preserve_insertion_order = false")
            attach(con, self.sources, self.folders)
            read = "read_rows"
            if self.is_partitioned:
                files = list(self.work.glob(f"partitioned-*/shard={part}/*.parquet"))
                read = sql.parquet(*files) if files else "(FROM read_rows LIMIT 0)"
            self.spelling.create_rows(con, read)
            yield con

    def find_twins(self, part: int) -> None:
        with self.connect(part) as con:
            repeats.find_twins(con, self.work / f"twins-{part}.parquet")

    def store(self, overlapping: list[tuple[int, int]], inferring: bool, part: int) -> None:
        with self.connect(part) as con, ThreadPoolExecutor(1) as background:
            twins = sql.parquet(self.work / f"twins-{part}.parquet")
            con.execute(f"CREATE TABLE repeats AS {repeats.repeats(twins, overlapping)}")
            rides.judge(con, self.rules, any(source.kind == "taps" for source in self.sources))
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
) -> Build:
    """Write the tables that `Dataset` describes into the new folder `out`."""
    travel = writing("rows", sources)
    shards = range(max(math.ceil(sum(source.rows for source in travel.values()) / SHARD_ROWS), 1))

    def step(doing: str, start: float, end: float) -> Callable[[float], None]:
        return lambda done: progress(start + done * (end - start), doing)

    with sql.connect(out.parent) as con:
        progress(0, "Matching stations")
        attach(con, sources, folders)
        job = Job(sources, folders, rules, respell(con, sources, rules), len(shards), out)
        job.spelling.create_rows(con, "read_rows")
        job.work.mkdir(parents=True)
        if inferring := exits.prepare(con, rules):
            for table in exits.NEEDED:
                sql.write_parquet(con, f"FROM {table}", job.work / f"{table}.parquet")
        if job.is_partitioned:
            workers.each(job.partition, list(travel), step("Splitting rows by card", 0.05, 0.3))
        workers.each(job.find_twins, job.parts, step("Looking for repeated rows", 0.3, 0.5))
        overlapping = repeats.overlapping_files(con, sql.parquet(*job.work.glob("twins-*")))
        workers.each(
            partial(job.store, overlapping, inferring), job.parts, step("Storing rides", 0.5, 0.9)
        )
        shutil.rmtree(job.work)

        progress(0.9, "Counting")
        for table in ("rides", "set_aside"):
            con.execute(f"CREATE VIEW {table} AS FROM {sql.parquet(*out.glob(f'{table}-*'))}")
        con.execute("SET preserve_insertion_order = false")
        holdings = counted.store(con, job.spelling, rules, out)
        facts.write_network(con, holdings, out)
        return Build(
            id=new_id(), shards=len(shards), facts=facts.gather(con, sources, holdings, rules)
        )
