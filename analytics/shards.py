"""Work that follows cards runs shard by shard, in bounded memory, and leaves tables on disk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.analytics.scans import result_key
from ridelens.data import sql, workers
from ridelens.data.progress import report
from ridelens.data.store import results
from ridelens.data.store.dataset import Dataset

Task = Callable[..., Mapping[str, pa.Table]]
"""Called with a dataset, a shard number and settings. It must be a module's own function."""


@dataclass(frozen=True)
class Work:
    """A task with its settings. Nothing runs until one of its tables is read."""

    doing: str
    task: Task
    dataset: Dataset
    settings: tuple[Any, ...] = ()

    def __repr__(self) -> str:
        """The same in every process, since work may be a setting of other work."""
        return f"Work({self._key})"

    @cached_property
    def _key(self) -> str:
        return result_key(self.dataset, self.task, self.settings)

    def folder(self, shard: int) -> Path:
        compute = partial(self.task, self.dataset, shard, *self.settings)
        return results.kept(self.dataset, f"{self._key}-{shard}", compute)

    def read(self, table: str, shard: int, columns: list[str] | None = None) -> pa.Table:
        with pq.ParquetFile(self.folder(shard) / f"{table}.parquet") as file:
            return file.read(columns)

    def arrays(self, table: str, shard: int) -> dict[str, np.ndarray]:
        found = self.read(table, shard)
        return {name: found[name].to_numpy() for name in found.column_names}

    def sql(self, table: str) -> str:
        """A table expression over all shards."""
        shards = self.dataset.shards
        missing = [n for n in shards if not results.is_kept(self.dataset, f"{self._key}-{n}")]
        workers.each(self.folder, missing, lambda done: report(done, self.doing))
        return sql.parquet(*(self.folder(shard) / f"{table}.parquet" for shard in shards))
