"""What a sensor saw, kept beside its dataset in Parquet parts that never change."""

import datetime as dt
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.data.disk import patiently, write_errors
from ridelens.data.errors import StoreError
from ridelens.data.store.dataset import Dataset

FILE = "The sensor"
"""What its rows are called among the loaded files."""
ROWS = pa.schema([
    ("row", pa.int64()), ("recording", pa.string()), ("track", pa.string()),
    *((axis, pa.float64()) for axis in "txy"), ("is_clock", pa.bool_()),
])  # fmt: skip


@dataclass(frozen=True, order=True)
class KeptPart:
    first_row: int
    """Rows are numbered in the order in which they came."""
    rows: int
    day: dt.date

    @property
    def name(self) -> str:
        return f"{self.day}_{self.first_row}_{self.rows}.parquet"


def folder(dataset: Dataset) -> Path:
    """It has no folders within it, which a change to the dataset would clear away."""
    return dataset.folder / "sensor"


def lock(dataset: Dataset) -> filelock.BaseFileLock:
    """Held by the one process that follows the sensor. Another gets `filelock.Timeout`."""
    locks = dataset.folder.parent.parent / "locks"
    return filelock.FileLock(locks / f"~sensor of {dataset.name}", timeout=0)


def parts(dataset: Dataset) -> list[KeptPart]:
    """Oldest first."""
    found = []
    with suppress(FileNotFoundError):
        for path in folder(dataset).iterdir():
            with suppress(ValueError):
                day, first_row, rows = path.name.removesuffix(".parquet").split("_")
                found.append(KeptPart(int(first_row), int(rows), dt.date.fromisoformat(day)))
    return sorted(found)


def write(dataset: Dataset, name: str, content: bytes | pa.Buffer) -> None:
    """A file of the folder is there whole, or not at all."""
    draft = folder(dataset) / f"{name}.new"
    with write_errors():
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        patiently(draft.replace, draft.with_suffix(""))


def add(dataset: Dataset, rows: pd.DataFrame) -> None:
    """`rows` has the columns of `ROWS`, and the `day` of each, counted from 1970."""
    for _, own in rows.groupby((rows.day != rows.day.shift()).cumsum()):
        part = KeptPart(
            int(own.row.iloc[0]), len(own), dt.date(1970, 1, 1) + dt.timedelta(int(own.day.iloc[0]))
        )
        table = pa.Table.from_pandas(own, ROWS, preserve_index=False)
        pq.write_table(table, content := pa.BufferOutputStream(), compression="zstd")
        write(dataset, part.name, content.getvalue())


def read(dataset: Dataset, part: KeptPart) -> pd.DataFrame:
    path = folder(dataset) / part.name
    try:
        return pq.ParquetFile(path).read().to_pandas()
    except (OSError, pa.ArrowException) as error:
        raise StoreError(
            f"{path} cannot be read. Restore it from a backup, or delete it and lose its rows."
        ) from error


def remove(dataset: Dataset, doomed: list[KeptPart]) -> None:
    """The sorted copies that the Walking page made go too."""
    for part in doomed:
        patiently((folder(dataset) / part.name).unlink, True)
    for copy in _copies(dataset) if doomed else ():
        shutil.rmtree(copy, ignore_errors=True)


def expire(dataset: Dataset, keep_days: int) -> None:
    """By the time of storing, since a sensor's own clock may be anywhere."""
    oldest = time.time() - keep_days * 86_400
    stored = {part: (folder(dataset) / part.name).stat().st_mtime for part in parts(dataset)}
    remove(dataset, [part for part, at in stored.items() if at < oldest])


def _copies(dataset: Dataset) -> Iterator[Path]:
    return dataset.folder.glob("builds/*/results/joined_walks-*/")
