"""Work that follows cards runs shard by shard, in bounded memory, and leaves tables on disk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.analytics.cache import stage
from ridelens.analytics.scans import result_key, scan
from ridelens.data import sql, words, workers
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


@dataclass(frozen=True)
class Rows:
    """Some rows, each with a `card`: of a table that work left, or of the rides themselves."""

    dataset: Dataset
    where: str = "true"
    work: Work | None = None
    table: str = "rides"
    segment: tuple[Work, int] | None = None
    """Only the cards that this work has put in this segment."""

    @property
    def sql(self) -> str:
        source, where = self.work.sql(self.table) if self.work else self.table, f"({self.where})"
        if self.segment:
            placed, number = self.segment
            card = "card" if self.work else "id"
            where += (
                f" AND card IN (SELECT {card} FROM {placed.sql('cards')} WHERE segment = {number})"
            )
        return f"(FROM {source} WHERE {where})"

    def only(self, condition: str) -> "Rows":
        return replace(self, where=f"({self.where}) AND ({condition})")

    def select(self, columns: str, order: str = "ALL") -> pd.DataFrame:
        """A cached summary, grouped by whichever columns are not aggregates."""
        return _select(self, columns, order)


@stage
def _select(rows: Rows, columns: str, order: str) -> pd.DataFrame:
    return scan(rows.dataset, f"SELECT {columns} FROM {rows.sql} GROUP BY ALL ORDER BY {order}")


def left_out(rows: Rows, noun: str) -> list[str]:
    """The note on those of the rows that have no pair of stations."""
    count = rows.only("destination IS NULL OR origin = destination").select("count(*) AS n").n[0]
    why = "with no destination, or ending at the station of departure"
    return [f"Left out: {words.count(count, noun)} {why}."] if count else []
