"""Roughly how many bytes a cached result holds."""

import sys
from collections.abc import Iterator
from functools import singledispatch
from itertools import chain
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ridelens.data.store.dataset import Dataset

MEASURED_ITEMS = 50
"""Of a longer list, this many evenly spread items stand for all."""
SHARED_FROM_ROWS = 10_000

Part = tuple[int | None, int]
"""The address and the bytes of a large array, which other results may hold too. Whatever else a result
holds has no address."""


def size_of(value: Any) -> int:
    return sum(size for _, size in parts(value))


@singledispatch
def parts(value: Any) -> Iterator[Part]:
    """Any object weighs as much as itself and its attributes."""
    yield None, sys.getsizeof(value)
    for own in getattr(value, "__dict__", {}).values():
        yield from parts(own)


@parts.register
def _(value: Dataset | FunctionType | type) -> Iterator[Part]:
    yield None, sys.getsizeof(value)


@parts.register
def _(value: tuple | list | set) -> Iterator[Part]:
    yield None, sys.getsizeof(value)
    if len(value) <= MEASURED_ITEMS:
        yield from chain.from_iterable(map(parts, value))
    else:
        measured = list(value)[:: len(value) // MEASURED_ITEMS]
        yield None, sum(map(size_of, measured)) * len(value) // len(measured)


@parts.register
def _(value: dict) -> Iterator[Part]:
    yield None, sys.getsizeof(value)
    yield from chain.from_iterable(map(parts, value.values()))


@parts.register
def _(value: np.ndarray) -> Iterator[Part]:
    yield None, sys.getsizeof(np.empty(0))
    yield value.ctypes.data if value.size >= SHARED_FROM_ROWS else None, value.nbytes


@parts.register(pd.DataFrame)
def _(value: Any) -> Iterator[Part]:
    if len(value) < SHARED_FROM_ROWS:
        yield None, int(value.memory_usage(deep=True).sum())
        return
    yield None, value.index.memory_usage(deep=True)
    for _, column in value.items():
        if isinstance(column.array, pd.arrays.ArrowExtensionArray):
            yield from parts(pa.array(column.array))
        elif isinstance(column.dtype, np.dtype) and column.dtype != object:
            yield from parts(column.to_numpy())
        else:
            yield None, column.memory_usage(index=False, deep=True)


@parts.register(pd.Series)
@parts.register(pd.Index)
def _(value: Any) -> Iterator[Part]:
    yield None, int(value.memory_usage(deep=True))


@parts.register(pa.Table)
def _(value: Any) -> Iterator[Part]:
    yield from parts(value.columns)


@parts.register(pa.ChunkedArray)
def _(value: Any) -> Iterator[Part]:
    yield from chain.from_iterable(map(parts, value.chunks))


@parts.register(pa.Array)
def _(value: Any) -> Iterator[Part]:
    last = value.buffers()[-1]
    yield (
        last.address if last and len(value) >= SHARED_FROM_ROWS else None,
        value.get_total_buffer_size(),
    )
