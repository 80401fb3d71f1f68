"""The key under which a result is cached, in memory and on disk."""

import dataclasses
import datetime as dt
import hashlib
import importlib.metadata
import threading
import uuid
import weakref
from collections.abc import Callable
from functools import cache, singledispatch
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from pydantic import BaseModel

import ridelens.analytics
import ridelens.data
from ridelens.data.store.dataset import Dataset

SOURCES = [Path(package.__path__[0]) for package in (ridelens.analytics, ridelens.data)]
LIBRARIES = ("duckdb", "holidays", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")

_tokens: weakref.WeakKeyDictionary[object, str] = weakref.WeakKeyDictionary()
_naming = threading.Lock()


def key(function: Callable[..., Any], *args: Any, **kwargs: Any) -> str:
    """The same in every process for the same call, the same data and the same code."""
    call = code_version(), describe(function), describe(args), describe(kwargs)
    return f"{function.__name__}-{hashlib.sha256(repr(call).encode()).hexdigest()[:24]}"


@cache
def code_version() -> str:
    """Changes with any line that computes results, and with the libraries that do."""
    digest = hashlib.sha256(repr(list(map(importlib.metadata.version, LIBRARIES))).encode())
    for folder in SOURCES:
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


@singledispatch
def describe(value: Any) -> object:
    """An argument as plain values, which differ whenever two arguments do.

    A dataclass stands for its compared fields. One that is declared with `eq=False` stands for
    itself alone, which suits large arrays that another cached function made.
    """
    if not dataclasses.is_dataclass(value):
        raise TypeError(f"A cached function cannot take a {type(value).__name__}.")
    if type(value).__eq__ is object.__eq__:
        return _token(value)
    compared = [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    return type(value).__name__, describe(compared)


@describe.register
def _(value: str | int | float | dt.date | np.generic | None) -> object:
    return value


@describe.register
def _(value: tuple | list) -> object:
    return [item if type(item) is str else describe(item) for item in value]


@describe.register
def _(value: dict) -> object:
    return describe(list(value.items()))


@describe.register
def _(value: np.ndarray) -> object:
    return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()


@describe.register
def _(value: BaseModel) -> object:
    return type(value).__name__, value.model_dump_json()


@describe.register
def _(value: Dataset) -> object:
    return value.identity


@describe.register
def _(value: FunctionType | type) -> object:
    is_nameless = "<" in value.__qualname__
    return _token(value) if is_nameless else f"{value.__module__}.{value.__qualname__}"


def _token(value: object) -> str:
    """A name that no other object ever gets. Unlike the object, it takes no memory to keep."""
    with _naming:
        if value not in _tokens:
            _tokens[value] = uuid.uuid4().hex
        return _tokens[value]
