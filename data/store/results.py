"""Costly results, kept on disk beside the build that they came from, so a restart finds them."""

import os
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import filelock
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.data import sql
from ridelens.data.disk import patiently, write_errors
from ridelens.data.store.dataset import OLDER, Dataset

LEAST_BYTES = 2 * 10**9
BYTES_PER_RIDE = 120
"""The results of a dataset may take this much for each row kept, or `LEAST_BYTES`.
The longest unused go first."""
IN_USE_SECONDS = 300
STAMP = "stamp"
"""The file that lists a result's tables, each with its size and the time of its writing."""

Tables = Mapping[str, pa.Table | pd.DataFrame | pa.RecordBatchReader]
"""A reader is for a table that is too large to hold."""


def is_sound(dataset: Dataset, key: str) -> bool:
    """Whether the result is there, with every file just as it was written."""
    result = _place(dataset, key)
    try:
        return (result / STAMP).read_text() == _stamp(result)
    except (OSError, ValueError):
        return False


def folder(dataset: Dataset, key: str, compute: Callable[[], Tables]) -> Path:
    """The folder with a Parquet file for each table of `compute`, which runs only if need be."""
    result = _place(dataset, key)
    shelf = result.parent
    with write_errors():
        if not is_sound(dataset, key):
            dataset.check_current()
            shelf.mkdir(mode=0o700, exist_ok=True)
            with filelock.FileLock(result.with_suffix(".lock"), mode=0o600):
                if not is_sound(dataset, key):
                    _write(compute(), result)
                    _trim(shelf, max(LEAST_BYTES, BYTES_PER_RIDE * dataset.facts.rows_kept))
        os.utime(result)
    return result


def take_over(dataset: Dataset, before: Dataset) -> None:
    """Give a new build the results on the older rides that it shares with the last. They are hard
    links, which take no room. Where a disk has none, they are made again when wanted."""
    if dataset.tables == before.tables or dataset.older != before.older:
        return
    for result in before.tables.glob(f"results/{OLDER}-*/"):
        with suppress(OSError):
            if not result.suffix:
                (shelf := dataset.tables / "results").mkdir(mode=0o700, exist_ok=True)
                shutil.copytree(result, shelf / result.name, copy_function=os.link)


def _place(dataset: Dataset, key: str) -> Path:
    return dataset.tables / "results" / (f"{OLDER}-{key}" if dataset.part == OLDER else key)


def _stamp(result: Path) -> str:
    files = ((path.name, path.stat()) for path in sorted(result.glob("*.parquet")))
    return repr([(name, file.st_size, file.st_mtime_ns) for name, file in files])


def _write(tables: Tables, result: Path) -> None:
    draft = result.with_suffix(".new")
    draft.mkdir(mode=0o700, exist_ok=True)
    for name, rows in tables.items():
        table = pa.Table.from_pandas(rows) if isinstance(rows, pd.DataFrame) else rows
        coded = [field.name for field in table.schema if not pa.types.is_primitive(field.type)]
        options = {"use_dictionary": coded, "write_statistics": False, "compression": "lz4"}
        with (draft / f"{name}.parquet").open("wb") as file:
            with pq.ParquetWriter(file, table.schema, **options) as writer:
                for part in [table] if isinstance(table, pa.Table) else table:
                    writer.write(part, sql.ROW_GROUP)
            file.flush()
            os.fsync(file.fileno())
    (draft / STAMP).write_text(_stamp(draft))
    if result.exists():
        patiently(shutil.rmtree, result)
    patiently(draft.rename, result)


def _trim(shelf: Path, most_bytes: int) -> None:
    total = 0
    # Another process may be trimming too, or have a result open. The next trim takes what is left.
    with suppress(FileNotFoundError, PermissionError), os.scandir(shelf) as entries:
        folders = ((entry.stat().st_mtime, entry.path) for entry in entries if entry.is_dir())
        for used, path in sorted(folders, reverse=True):
            total += _bytes(path)
            if total > most_bytes and time.time() - used > IN_USE_SECONDS:
                result = Path(path)
                shutil.rmtree(result.rename(result.with_suffix(".old")))
                result.with_suffix(".lock").unlink(missing_ok=True)


@lru_cache(20_000)
def _bytes(result: str) -> int:
    """A result never changes."""
    return sum(file.stat().st_size for file in Path(result).iterdir())
