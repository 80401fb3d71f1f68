"""Scans of a large dataset take seconds, so what they leave is kept on disk."""

import hashlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, cast

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.data import sql
from ridelens.data.progress import report
from ridelens.data.store import results
from ridelens.data.store.dataset import Dataset

P = ParamSpec("P")

KEPT_FROM_RIDES = 2_000_000


def kept_scan(
    function: Callable[P, dict[str, pd.DataFrame]],
) -> Callable[P, dict[str, pd.DataFrame]]:
    """For a scan whose first argument is a dataset: on a large one, its tables outlast a restart."""

    @wraps(function)
    def scan(*args: P.args, **kwargs: P.kwargs) -> dict[str, pd.DataFrame]:
        dataset = cast(Dataset, args[0])
        if dataset.facts.rides < KEPT_FROM_RIDES:
            return function(*args, **kwargs)
        report(0, "Counting rides")

        def tables() -> dict[str, pa.Table]:
            return {
                name: pa.Table.from_pandas(rows) for name, rows in function(*args, **kwargs).items()
            }

        folder = results.kept(dataset, result_key(dataset, function, (args[1:], kwargs)), tables)
        return {path.stem: pq.ParquetFile(path).read().to_pandas() for path in folder.iterdir()}

    return scan


def scan(dataset: Dataset, query: str) -> pd.DataFrame:
    """A query that reads many rows and leaves few."""
    return _scan(dataset, query)["rows"]


@kept_scan
def _scan(dataset: Dataset, query: str) -> dict[str, pd.DataFrame]:
    return {"rows": dataset.select(query)}


def stored(dataset: Dataset, query: str) -> str:
    """A table expression for a query's result. On a large dataset it runs once, and is kept."""
    if dataset.facts.rides < KEPT_FROM_RIDES:
        return f"({query})"

    def tables() -> dict[str, pa.Table]:
        report(0, "Counting rides")
        with dataset.connect() as con:
            return {"rows": con.sql(query).to_arrow_table()}

    folder = results.kept(dataset, result_key(dataset, stored, query), tables)
    return sql.parquet(folder / "rows.parquet")


def result_key(dataset: Dataset, function: Callable[..., Any], settings: object) -> str:
    identity = _code(), function.__module__, function.__name__, dataset.version, settings
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:20]


@cache
def _code() -> str:
    """Results left by other code are not trusted."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
