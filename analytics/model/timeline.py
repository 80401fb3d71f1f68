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
from ridelens.data.store.dataset import RECENT, Dataset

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
        """Further days may have changed how the dataset numbers things since the rides were sorted."""
        sorting = job(dataset)
        columns = sorting.arrays("timeline", shard)
        (then,) = sorting.read("numbered", shard).to_pylist()
        for name, values in _numbered(dataset).items():
            if then[name] != values:
                now = codes(pa.array(then[name], pa.string()), values)
                columns[name] = np.r_[now, np.int32(-1)][columns[name]]
        return cls(**columns)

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
    doing, ((first, _), *later) = "Putting each card's rides in order", dataset.parts_by_day
    return ShardedJob(doing, join_parts, dataset) if later else ShardedJob(doing, sort_rides, first)


def _numbered(dataset: Dataset) -> dict[str, list[str]]:
    """What the numbers in these columns of a `Timeline` stand for."""
    known, facts = stations(dataset).index.tolist(), dataset.facts
    return {
        "origin": known,
        "destination": known,
        "line": list(facts.lines),
        "rider_type": list(facts.rider_types),
    }


def _stored(
    dataset: Dataset, columns: dict[str, NDArray], order: Ints, cards: pa.Table
) -> dict[str, pa.Table]:
    return {
        "timeline": pa.table({name: column[order] for name, column in columns.items()}),
        "cards": cards,
        "numbered": pa.Table.from_pylist([_numbered(dataset)]),
    }


def join_parts(dataset: Dataset, shard: int) -> dict[str, pa.Table]:
    """`sort_rides`, from the older rides and the recent ones, which are each in order already."""
    parts = [part for part, _ in dataset.parts_by_day]
    older, recent = (vars(Timeline.of(part, shard)) for part in parts)
    is_kept = older["start"] < np.datetime64(dataset.manifest.build.recent_since, "s").astype(int)
    columns = {
        name: np.r_[older.pop(name)[is_kept], values]
        for name, values in recent.items()
        if values is not None
    }
    order = np.argsort(columns["card"], kind="stable")
    return _stored(dataset, columns, order, job(parts[-1]).read("cards", shard))


def sort_rides(dataset: Dataset, shard: int) -> dict[str, pa.Table]:
    weighted = dataset.facts.weighted
    with dataset.connect(shard) as con:
        rides = con.sql(f"""
            SELECT card, epoch_us(start) AS start, epoch_us(coalesce("end", start)) AS "end",
                   origin, destination, line, rider_type, sequence{", riders" if weighted else ""}
            FROM {CARDS_APART if weighted else "rides"}""").to_arrow_table()
    # A card has the same number in every part.
    earlier = job(dataset.older).read("cards", shard)["id"].chunks if dataset.part == RECENT else []
    cards = pc.unique(pa.chunked_array([*earlier, *rides["card"].chunks], pa.string())).drop_null()
    names = {"card": cards, **_numbered(dataset)}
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
    return _stored(dataset, columns, order, pa.table({"card": numbers, "id": cards}))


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
