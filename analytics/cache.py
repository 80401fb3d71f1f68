"""Remember what stages have computed, within a bound on memory."""

import dataclasses
import inspect
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import cachetools
import numpy as np
import pandas as pd
from cachetools.keys import hashkey

P = ParamSpec("P")
T = TypeVar("T")

MEMORY_BYTES = 1_500_000_000


def size_of(value: Any) -> int:
    """Roughly the bytes that a stage's result holds."""
    if isinstance(value, np.ndarray):
        return value.nbytes + 100
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True)))
    if hasattr(value, "indptr"):
        return value.data.nbytes + value.indices.nbytes + value.indptr.nbytes
    if dataclasses.is_dataclass(value):
        return size_of(list(vars(value).values()))
    if isinstance(value, dict):
        return size_of(list(value.values()))
    if isinstance(value, list | tuple):
        return 100 + sum(map(size_of, value))
    return 100


_results: cachetools.LRUCache = cachetools.LRUCache(MEMORY_BYTES, getsizeof=size_of)
_computing = threading.Condition()


def stage(function: Callable[P, T]) -> Callable[P, T]:
    """Cache a function on its arguments, for all browsers together.

    Pass a stage only the settings that it reads: that is what keeps it valid while other sliders
    move. A Dataset argument stands for its version. Callers must not change what they get back.
    """

    def key(*args: Any, **kwargs: Any) -> Any:
        return hashkey(function, *args, **kwargs)

    return cast(Callable[P, T], cachetools.cached(_results, key, condition=_computing)(function))


def forget(only: Callable[..., Any] | None = None) -> None:
    """Drop the results of one stage, or of all."""
    with _computing:
        for key in list(_results):
            if only is None or key[0] is inspect.unwrap(only):
                del _results[key]
