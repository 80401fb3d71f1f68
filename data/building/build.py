"""Derive a dataset's tables from its sources and its rules. Nothing else decides them, so a change
of either is simply a new build."""

import math
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ridelens.data import sql, workers
from ridelens.data.building import counted, exits, facts, recent
from ridelens.data.building.clock_changes import ZoneClock
from ridelens.data.building.job import Job
from ridelens.data.building.sources import StoredTable, writing
from ridelens.data.building.spelling import respell
from ridelens.data.progress import Progress
from ridelens.data.rules import Rules
from ridelens.data.store.columns import SOURCE_TABLES
from ridelens.data.store.dataset import stored_rides
from ridelens.data.store.manifest import Build, Source, new_id

SHARD_ROWS = 5_000_000
PARTITIONED_FROM_SHARDS = 4
"""With fewer shards than this, all rows are worked on together."""


def build(
    sources: Sequence[Source],
    folders: Mapping[str, Path],
    rules: Rules,
    out: Path,
    progress: Progress,
    asking: Collection[str] = (),
    earlier: recent.Earlier | None = None,
) -> Build:
    """Write the tables that `Dataset` describes into the new folder `out`. Rides that the new
    sources leave as they are in `earlier` are taken from there.

    Raises a Question if it is unclear whether a source whose id is in `asking` has the riders of an
    earlier one. So a build with no new source asks nothing.
    """
    rows = sum(source.rows for source in writing("rows", sources).values())
    shards = max(math.ceil(rows / SHARD_ROWS), 1)
    with sql.connect(out.parent) as con:
        progress(0, "Matching stations")
        stored = {
            name: StoredTable.of(con, name, sources, folders, rules.timezone)
            for name in SOURCE_TABLES
        }
        for own in stored.values():
            own.attach(con)
        spelling = respell(con, sources, rules)
        spelling.create_rows(con, "read_rows")
        out.mkdir(parents=True)
        inferring, clock = exits.prepare(con, rules), ZoneClock.during_rows(con, rules.timezone)
        basis = recent.Basis.of(con, sources, spelling, clock, inferring)

        by_shard = shards >= PARTITIONED_FROM_SHARDS
        job = Job(sources, stored["rows"], rules, spelling, out, shards, by_shard)
        if rows and earlier and basis.digest(earlier.sources) == earlier.build.basis:
            latest = _of_recent_days(con, job, earlier, asking, progress)
        else:
            latest = None
        if latest is None:
            _find_dropped(job, asking, progress)
        job = latest or job
        for table, columns in exits.NEEDED.items() if inferring else ():
            sql.write_parquet(con, f"SELECT {columns} FROM {table}", job.work / f"{table}.parquet")
        store = partial(job.store, clock, inferring)
        workers.each(store, job.parts, _step(progress, "Storing rides", 0.5, 0.9))
        shutil.rmtree(job.work, ignore_errors=True)

        progress(0.9, "Counting")
        since = job.recent.since if job.recent and job.recent.since != recent.NEVER else None
        con.execute(f"""
            CREATE VIEW rides AS FROM {stored_rides(out, range(job.shards), since)};
            CREATE VIEW set_aside AS FROM {sql.parquet(*out.glob("set_aside-*"))};
            SET preserve_insertion_order = false""")
        holdings = counted.store(con, sources, spelling, rules, asking, out)
        facts.write_daily(con, rules, out, job.recent)
        facts.write_network(con, holdings, out)
        gathered = facts.gather(con, sources, holdings)
        return Build(
            id=new_id(),
            shards=job.shards,
            facts=gathered,
            basis=basis.digest(len(sources)),
            recent_since=since,
            older_from=job.recent.older_from(con, out, gathered) if job.recent else "",
        )


def _of_recent_days(
    con: sql.Connection,
    whole: Job,
    earlier: recent.Earlier,
    asking: Collection[str],
    progress: Progress,
) -> Job | None:
    """The job for the recent days alone, with its dropped rows found and the older rides in place.
    None if all rides must be built."""
    if (days := recent.find(con, earlier, whole.rules)) is None:
        return None
    shards = earlier.build.shards
    by_shard = shards * recent.MOST_SHARE >= PARTITIONED_FROM_SHARDS
    job = replace(whole, shards=shards, by_shard=by_shard, recent=days)
    _find_dropped(job, asking, progress)
    if not days.leaves_the_rest(con, job.dropped):
        shutil.rmtree(job.work)
        return None
    days.take_over_rides(job.out)
    return job


def _find_dropped(job: Job, asking: Collection[str], progress: Progress) -> None:
    job.work.mkdir()
    if job.is_partitioned:
        travel = job.rows.sources
        batches = workers.batches(list(travel), lambda number: travel[number].rows, SHARD_ROWS)
        workers.each(job.partition, batches, _step(progress, "Splitting rows by card", 0.05, 0.3))
    workers.each(
        job.find_repeats, job.parts, _step(progress, "Looking for repeated rows", 0.3, 0.5)
    )
    job.find_dropped(asking)


def _step(progress: Progress, doing: str, start: float, end: float) -> Callable[[float], None]:
    return lambda done: progress(start + done * (end - start), doing)
