"""Roughly how many bytes a cached result holds."""

import sys
from functools import singledispatch
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ridelens.data.store.dataset import Dataset

MEASURED_ITEMS = 50
"""Of a longer list, this many evenly spread items stand for all."""


@singledispatch
def size_of(value: Any) -> int:
    """Any object weighs as much as itself and its attributes."""
    return sys.getsizeof(value) + sum(map(size_of, getattr(value, "__dict__", {}).values()))


@size_of.register
def _(value: Dataset | FunctionType | type) -> int:
    return sys.getsizeof(value)


@size_of.register
def _(value: tuple | list | set) -> int:
    measured = list(value)[:: len(value) // MEASURED_ITEMS + 1]
    return sys.getsizeof(value) + sum(map(size_of, measured)) * len(value) // max(len(measured), 1)


@size_of.register
def _(value: dict) -> int:
    return sys.getsizeof(value) + sum(map(size_of, value.values()))


@size_of.register
def _(value: np.ndarray) -> int:
    return value.nbytes + sys.getsizeof(np.empty(0))


@size_of.register(pd.DataFrame)
@size_of.register(pd.Series)
@size_of.register(pd.Index)
def _(value: Any) -> int:
    return int(np.sum(value.memory_usage(deep=True)))


@size_of.register(pa.Table)
@size_of.register(pa.ChunkedArray)
@size_of.register(pa.Array)
def _(value: Any) -> int:
    return value.get_total_buffer_size()
