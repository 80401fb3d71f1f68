"""Costly results, kept on disk beside the build that they came from, so a restart finds them."""

import os
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import filelock
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.data import sql
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import write_errors

LEAST_BYTES = 2 * 10**9
BYTES_PER_RIDE = 120
"""The results of a dataset may take this much, or `LEAST_BYTES`. The longest unused go first."""
IN_USE_SECONDS = 300


def is_kept(dataset: Dataset, key: str) -> bool:
    return (dataset.tables / "results" / key).exists()


def kept(dataset: Dataset, key: str, compute: Callable[[], Mapping[str, pa.Table]]) -> Path:
    """The folder with a Parquet file for each table of `compute`, which runs only if need be."""
    shelf = dataset.tables / "results"
    folder = shelf / key
    with write_errors():
        if not folder.exists():
            dataset.check_current()
            shelf.mkdir(mode=0o700, exist_ok=True)
            with filelock.FileLock(shelf / f"{key}.lock", mode=0o600):
                if not folder.exists():
                    _write(compute(), folder)
                    _trim(shelf, max(LEAST_BYTES, BYTES_PER_RIDE * dataset.facts.rides))
        os.utime(folder)
    return folder


def _write(tables: Mapping[str, pa.Table], folder: Path) -> None:
    draft = folder.with_suffix(".new")
    draft.mkdir(mode=0o700, exist_ok=True)
    for name, table in tables.items():
        coded = [field.name for field in table.schema if not pa.types.is_primitive(field.type)]
        with (draft / f"{name}.parquet").open("wb") as file:
            pq.write_table(
                table,
                file,
                sql.ROW_GROUP,
                use_dictionary=coded,
                write_statistics=False,
                compression="lz4",
            )
            file.flush()
            os.fsync(file.fileno())
    draft.rename(folder)


def _trim(shelf: Path, most_bytes: int) -> None:
    total = 0
    # Another process may be trimming too.
    with suppress(FileNotFoundError), os.scandir(shelf) as entries:
        folders = ((entry.stat().st_mtime, entry.path) for entry in entries if entry.is_dir())
        for used, path in sorted(folders, reverse=True):
            total += _bytes(path)
            if total > most_bytes and time.time() - used > IN_USE_SECONDS:
                folder = Path(path)
                shutil.rmtree(folder.rename(folder.with_suffix(".old")))
                folder.with_suffix(".lock").unlink(missing_ok=True)


@lru_cache(20_000)
def _bytes(folder: str) -> int:
    """A result never changes."""
    return sum(file.stat().st_size for file in Path(folder).iterdir())
