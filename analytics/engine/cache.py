"""The one cache. Results stay in memory within one bound, and costly tables also stay on disk.

Both are filed under `keys.key`, so a result is never used after anything that it depends on has
changed. Whatever is missing or damaged is made again.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import pandas as pd
import pyarrow.parquet as pq

from ridelens.analytics.engine import sharing
from ridelens.analytics.engine.keys import key
from ridelens.analytics.engine.memory import KeptResults
from ridelens.data import workers
from ridelens.data.store import results
from ridelens.data.store.dataset import Dataset

P = ParamSpec("P")
T = TypeVar("T")

Task = Callable[..., results.Tables]
"""A module's own function that takes a dataset first, and returns tables by name."""

LEAST_BYTES, BYTES_PER_RIDE = 500_000_000, 12
"""The bound is the first, or so much for each row of the largest dataset that has been read."""

_memory = KeptResults(LEAST_BYTES)
_filing = threading.Lock()


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Keep a function's results in memory, for all browsers together.

    Pass it only the settings that it reads: that is what keeps a result valid while other sliders
    move. Callers must not change what they get back.
    """
    return _cached(function, is_lasting=False)


def lasting(function: Callable[P, T]) -> Callable[P, T]:
    """`cached`, for a costly step that most values of the filters share, such as the routes through a
    network. The large tables of a few such values would otherwise push it out."""
    return _cached(function, is_lasting=True)


def _cached(function: Callable[P, T], is_lasting: bool) -> Callable[P, T]:
    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        name = key(function, *args, **kwargs)
        with _filing, suppress(KeyError):
            return _memory[name]
        compute = partial(function, *args, **kwargs)
        return sharing.once(name, partial(_remember, name, compute, is_lasting))

    return call


def kept(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
    """The result of a cached function, if that is in memory now."""
    name = key(function, *args, **kwargs)
    with _filing, suppress(KeyError):
        return _memory[name]
    return None


def _remember(name: str, compute: Callable[[], T], is_lasting: bool) -> T:
    value = compute()
    with _filing:
        _memory.keep(name, value, is_lasting)
    return value


def folder(task: Task, dataset: Dataset, *args: Any) -> Path:
    """A folder on disk with a Parquet file for each of the task's tables. It outlasts a restart.
    On a large dataset the task is a pass, and waits for its turn in the pool."""
    name = key(task, dataset, *args)
    find = partial(results.folder, dataset, name, partial(task, dataset, *args))
    _memory.most_bytes = max(_memory.most_bytes, BYTES_PER_RIDE * dataset.facts.rows_kept)
    if not dataset.is_large or results.is_sound(dataset, name):
        return find()
    return sharing.once(name, partial(workers.run, find))


def has_folder(task: Task, dataset: Dataset, *args: Any) -> bool:
    return results.is_sound(dataset, key(task, dataset, *args))


def frames(task: Task, dataset: Dataset, *args: Any) -> dict[str, pd.DataFrame]:
    """The tables in `folder`, read back."""
    files = folder(task, dataset, *args).glob("*.parquet")
    with dataset.reading():
        return {path.stem: pq.ParquetFile(path).read().to_pandas() for path in files}


def forget(*functions: Callable[..., Any]) -> None:
    """Drop from memory the results of these functions or, if none is given, of all."""
    names = {function.__name__ for function in functions}
    with _filing:
        for entry in list(_memory):
            if not names or entry.rpartition("-")[0] in names:
                del _memory[entry]
