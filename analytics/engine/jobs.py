"""A job that follows cards runs shard by shard, in bounded memory, and leaves tables on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.analytics.engine import cache, keys, sharing
from ridelens.data import interest, sql, workers
from ridelens.data.progress import report
from ridelens.data.store.dataset import Dataset


@dataclass(frozen=True)
class ShardedJob:
    """A task, called with the dataset, a shard's number and the settings. Nothing runs until one
    of its tables is read."""

    doing: str = field(compare=False)
    task: cache.Task
    dataset: Dataset
    settings: tuple[Any, ...] = ()

    def folder(self, shard: int) -> Path:
        return cache.folder(self.task, self.dataset, shard, *self.settings)

    def read(self, table: str, shard: int, columns: list[str] | None = None) -> pa.Table:
        path = self.folder(shard) / f"{table}.parquet"
        with self.dataset.reading(), pq.ParquetFile(path) as file:
            return file.read(columns)

    def arrays(self, table: str, shard: int) -> dict[str, np.ndarray]:
        found = self.read(table, shard)
        return {name: found[name].to_numpy() for name in found.column_names}

    def sql(self, table: str) -> str:
        """A table expression over all shards."""
        shards = self.dataset.shards
        missing = [
            shard
            for shard in shards
            if not cache.has_folder(self.task, self.dataset, shard, *self.settings)
        ]
        if missing:
            sharing.once(keys.key(ShardedJob._run, self), partial(self._run, missing))
        return sql.parquet(*(self.folder(shard) / f"{table}.parquet" for shard in shards))

    def _run(self, shards: list[int]) -> None:
        if self.dataset.is_large:
            interest.current().begin_pass()
        workers.each(self.folder, shards, lambda done: report(done, self.doing))


@dataclass(frozen=True)
class DailyJob:
    """A `ShardedJob` whose rows each have a `day`, and follow from that day's rides alone. So when days
    are added, it runs on those, and the rows of the older days are kept."""

    doing: str = field(compare=False)
    task: cache.Task
    dataset: Dataset
    settings: tuple[Any, ...] = ()

    def sql(self, table: str) -> str:
        return day_by_day(
            self.dataset,
            lambda part: ShardedJob(self.doing, self.task, part, self.settings).sql(table),
        )


def day_by_day(dataset: Dataset, table_of: Callable[[Dataset], str]) -> str:
    """One table expression from those of the dataset's `parts_by_day`."""
    parts = (f"FROM {table_of(part)} WHERE {days}" for part, days in dataset.parts_by_day)
    return f"({' UNION ALL '.join(parts)})"
