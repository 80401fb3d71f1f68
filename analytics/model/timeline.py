"""Each card's rides in time order, as arrays of small integers: what all per-card work starts from."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ridelens.analytics.engine.jobs import ShardedJob
from ridelens.analytics.model.network import stations
from ridelens.data import days
from ridelens.data.days import DAY_TYPES
from ridelens.data.store.dataset import Dataset

DAY = 86_400
Ints = NDArray[np.signedinteger]


@dataclass(frozen=True)
class Timeline:
    """One shard's rides, sorted by card and time. -1 is 'not known'."""

    card: Ints
    """Its row in the shard's table `cards`."""
    start: Ints
    end: Ints
    """Seconds since 1970, by the wall clock. A ride with no end time ends as it starts."""
    origin: Ints
    destination: Ints
    """Rows of the dataset's stations."""
    line: Ints
    rider_type: Ints
    """Places in the dataset's facts."""

    @classmethod
    def of(cls, dataset: Dataset, shard: int) -> "Timeline":
        return cls(**job(dataset).arrays("timeline", shard))

    def take(self, rows: NDArray) -> "Timeline":
        return Timeline(*(getattr(self, field.name)[rows] for field in fields(self)))

    def service_seconds(self, dataset: Dataset) -> Ints:
        """Shifted so that whole days are service days."""
        return self.start - 3600 * dataset.rules.day_start

    def described(self, dataset: Dataset, shard: int) -> dict[str, pa.Array]:
        """The columns that the filters read, and a card number that no other shard uses."""
        day, second = np.divmod(self.service_seconds(dataset), DAY)
        return {
            "card": pa.array(self.card * np.int64(len(dataset.shards)) + shard, mask=self.card < 0),
            "day": pa.array(day.astype(np.int32)).cast(pa.date32()),
            "hour": pa.array((second // 3600 + dataset.rules.day_start).astype(np.int8)),
            "day_type": texts(day_types(dataset, day), DAY_TYPES),
            "rider_type": texts(self.rider_type, dataset.facts.rider_types),
            "line": texts(self.line, dataset.facts.lines),
        }


def job(dataset: Dataset) -> ShardedJob:
    return ShardedJob("Putting each card's rides in order", sort_rides, dataset)


def sort_rides(dataset: Dataset, shard: int) -> dict[str, pa.Table]:
    with dataset.connect(shard) as con:
        rides = con.sql("""
            SELECT card, epoch_us(start) AS start, epoch_us(coalesce("end", start)) AS "end",
                   origin, destination, line, rider_type, sequence
            FROM rides""").to_arrow_table()
    cards = pc.unique(rides["card"]).drop_null()
    known = stations(dataset).index
    names = {
        "card": cards,
        "origin": known,
        "destination": known,
        "line": dataset.facts.lines,
        "rider_type": dataset.facts.rider_types,
    }
    columns = {name: codes(rides[name], values) for name, values in names.items()}
    micros, sequence = rides["start"].to_numpy(), rides["sequence"].to_numpy()
    columns |= {"start": micros // 10**6, "end": rides["end"].to_numpy() // 10**6}
    del rides

    key = (columns["card"].astype(np.int64) << 32) + columns["start"]
    order = np.argsort(key)
    same = np.diff(key[order]) == 0
    tied = np.flatnonzero(np.r_[same, False] | np.r_[False, same]) if len(key) else order
    rows = order[tied]
    order[tied] = rows[np.lexsort((sequence[rows], micros[rows], key[rows]))]
    numbers = np.arange(len(cards)) * len(dataset.shards) + shard
    return {
        "timeline": pa.table({name: column[order] for name, column in columns.items()}),
        "cards": pa.table({"card": numbers, "id": cards}),
    }


def codes(column: pa.ChunkedArray, values: Sequence[str]) -> Ints:
    found = pc.index_in(column, pa.array(values).cast(pa.string()))
    return pc.fill_null(found, -1).to_numpy()


def texts(numbers: Ints, values: Sequence[str]) -> pa.Array:
    indices = pa.array(numbers.astype(np.int32, copy=False), mask=numbers < 0)
    return pa.DictionaryArray.from_arrays(indices, pa.array(values, pa.string()))


def day_number(date: dt.date) -> int:
    return (date - dt.date(1970, 1, 1)).days


def day_types(dataset: Dataset, day: Ints) -> Ints:
    """Places in DAY_TYPES, for days counted from 1970."""
    first, last = (int(day.min()), int(day.max())) if len(day) else (0, 0)
    return days.day_types(np.arange(first, last + 1), dataset.holidays)[day - first]
