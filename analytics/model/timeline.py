"""Each card's rides in time order, as arrays of small integers: what all per-card work starts from."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ridelens.analytics.engine.jobs import ShardedJob
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.selection import Wanted
from ridelens.data import days
from ridelens.data.days import DAY_TYPES
from ridelens.data.store.dataset import Dataset

RIDES_BY_CARD = Wanted(("cards",), kinds=("rides",))
DAY = 86_400
Ints = NDArray[np.signedinteger]
CARDS_APART = """(
    SELECT * REPLACE (if(card IS NULL, riders, least(riders, 1)) AS riders) FROM rides
    UNION ALL
    SELECT * REPLACE (NULL AS card, riders - 1 AS riders) FROM rides
    WHERE card IS NOT NULL AND riders > 1)"""
"""Weighted rides. Of several riders in a row, one holds the card, and the rest ride without one."""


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
    riders: NDArray[np.float64] | None = None
    """Each ride's weight, if the dataset has weights. See `CARDS_APART`."""

    @classmethod
    def of(cls, dataset: Dataset, shard: int) -> "Timeline":
        return cls(**job(dataset).arrays("timeline", shard))

    def take(self, rows: NDArray) -> "Timeline":
        return Timeline(
            **{name: values[rows] for name, values in vars(self).items() if values is not None}
        )

    def service_seconds(self, dataset: Dataset) -> Ints:
        """Shifted so that whole days are service days."""
        return self.start - 3600 * dataset.rules.day_start

    def described(self, dataset: Dataset, shard: int) -> dict[str, pa.Array]:
        """The columns that the filters read, a card number that no other shard uses, and `riders`
        if the rides have weights."""
        day, second = np.divmod(self.service_seconds(dataset), DAY)
        return {
            "card": pa.array(self.card * np.int64(len(dataset.shards)) + shard, mask=self.card < 0),
            "day": pa.array(day.astype(np.int32)).cast(pa.date32()),
            "hour": pa.array((second // 3600 + dataset.rules.day_start).astype(np.int8)),
            "day_type": texts(day_types(dataset, day), DAY_TYPES),
            "rider_type": texts(self.rider_type, dataset.facts.rider_types),
            "line": texts(self.line, dataset.facts.lines),
            **({} if self.riders is None else {"riders": pa.array(self.riders)}),
        }


def job(dataset: Dataset) -> ShardedJob:
    return ShardedJob("Putting each card's rides in order", sort_rides, dataset)


def sort_rides(dataset: Dataset, shard: int) -> dict[str, pa.Table]:
    weighted = dataset.facts.weighted
    with dataset.connect(shard) as con:
        rides = con.sql(f"""
            SELECT card, epoch_us(start) AS start, epoch_us(coalesce("end", start)) AS "end",
                   origin, destination, line, rider_type, sequence{", riders" if weighted else ""}
            FROM {CARDS_APART if weighted else "rides"}""").to_arrow_table()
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
    if weighted:
        columns["riders"] = rides["riders"].to_numpy()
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
    return _by_day(day, lambda dates: days.day_types(dates, dataset.holidays))


def is_working(dataset: Dataset, day: Ints) -> NDArray[np.bool_]:
    """For days counted from 1970."""
    return _by_day(day, dataset.calendar.is_working)


def _by_day(day: Ints, of_dates: Callable[[Ints], NDArray]) -> NDArray:
    """Millions of rides have few dates, so each is looked up once."""
    first, last = (int(day.min()), int(day.max())) if len(day) else (0, 0)
    return of_dates(np.arange(first, last + 1))[day - first]
