"""What each card's boardings say about it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.jobs import ShardedJob
from ridelens.analytics.model import areas, estimate, timeline
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.names import Names, distinct
from ridelens.analytics.model.network import stations
from ridelens.data import days, sql
from ridelens.data.store.dataset import Dataset

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
ONE_ZONE = 0.9
LISTED, DISTRICTS, AREAS = "the station list", "the loaded districts", "station areas"
WEEK = 7 * 24
TRAITS = (
    *("weekday_rides", "weekend_rides", "weekday_flexibility", "weekend_flexibility"),
    *("weekday_peak_1", "weekday_peak_2", "weekend_peak"),
)


def weekend_days(dataset: Dataset) -> NDArray[np.bool_]:
    """From Monday to Sunday: whether the day is of the country's weekend."""
    return np.isin(days.WEEK, dataset.calendar.weekend)


def to_48(dataset: Dataset) -> NDArray[np.float32]:
    """Adds the week's 168 hours up into 24 on weekdays and 24 at weekends."""
    is_off = weekend_days(dataset)
    return np.kron(np.column_stack([~is_off, is_off]), np.eye(24)).astype(np.float32)


@dataclass(frozen=True)
class Columns:
    """Where each block lies in a card's row of counts."""

    hours: slice
    tickets: slice
    stations: slice
    first_stations: slice
    """Days that began at each station."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Columns":
        known = len(stations(dataset))
        ends = np.cumsum([0, WEEK, len(dataset.facts.rider_types), known, known]).tolist()
        return cls(*map(slice, ends, ends[1:]))

    @property
    def width(self) -> int:
        return self.first_stations.stop


@dataclass(frozen=True)
class Cards:
    """A row for each card that has a boarding within the filters."""

    number: NDArray[np.int64]
    lot: NDArray[np.uint32]
    """Follows from the card's id alone, so a sample is the same however the rides are stored."""
    counts: sparse.csr_array
    traits: NDArray[np.float32]
    """The TRAITS. NaN where a card has no rides in that part of the week."""

    @classmethod
    def read(cls, job: ShardedJob, shard: int) -> "Cards":
        cards, cells = job.arrays("cards", shard), job.arrays("cells", shard)
        shape = len(cards["card"]), Columns.of(job.dataset).width
        starts = np.r_[0, np.cumsum(cards["cells"])].astype(np.int32)
        counts = sparse.csr_array(
            (cells["rides"].astype(np.float32), cells["column"], starts), shape
        )
        return cls(
            cards["card"], cards["lot"], counts, np.column_stack([cards[name] for name in TRAITS])
        )

    @classmethod
    def join(cls, parts: list["Cards"]) -> "Cards":
        number, lot, traits = (
            np.concatenate([getattr(p, n) for p in parts]) for n in ("number", "lot", "traits")
        )
        return cls(number, lot, sparse.vstack([part.counts for part in parts], "csr"), traits)

    def take(self, rows: NDArray | slice) -> "Cards":
        return Cards(self.number[rows], self.lot[rows], self.counts[rows], self.traits[rows])

    @property
    def rides(self) -> NDArray[np.float32]:
        return self.traits[:, 0] + self.traits[:, 1]


def job(dataset: Dataset, filters: Filters) -> ShardedJob:
    return ShardedJob("Describing each card", count, dataset, (filters,))


def count(dataset: Dataset, shard: int, filters: Filters) -> dict[str, pa.Table]:
    """`cards`, and `cells`: their counts as a sparse matrix, row after row."""
    rides, columns = timeline.Timeline.of(dataset, shard), Columns.of(dataset)
    day = rides.service_seconds(dataset) // timeline.DAY
    boardings = {
        "station": rides.origin,
        "origin": timeline.texts(rides.origin, stations(dataset).index),
        "ticket": rides.rider_type,
        "opens_day": (np.diff(rides.card, prepend=-2) != 0) | (np.diff(day, prepend=-1) != 0),
    }
    with sql.connect() as con:
        con.register("boardings", pa.table(rides.described(dataset, shard) | boardings))
        con.register("ids", timeline.job(dataset).read("cards", shard))
        found = con.sql(f"""
            SELECT card, "column", count(*)::INTEGER AS rides
            FROM (SELECT card, unnest([
                      (isodow(day) - 1) * 24 + hour % 24,
                      {columns.tickets.start} + nullif(ticket, -1),
                      {columns.stations.start} + station,
                      CASE WHEN opens_day THEN {columns.first_stations.start} + station END
                  ])::INTEGER AS "column"
                  FROM boardings WHERE card IS NOT NULL AND {filters.where(dataset)})
            WHERE "column" IS NOT NULL GROUP BY ALL""").to_arrow_table()
        lots = (
            con.sql(f"SELECT {estimate.LOT.format('id')} FROM ids").to_arrow_table()[0].to_numpy()
        )
    card, column, rides_in_cell = (array.to_numpy() for array in found.columns)
    counts = sparse.csr_array(
        (rides_in_cell, (card // len(dataset.shards), column)), (len(lots), columns.width)
    )
    held = np.flatnonzero(np.diff(counts.indptr))
    counts = counts[held]
    cards = {
        "card": held * len(dataset.shards) + shard,
        "lot": lots[held],
        "cells": np.diff(counts.indptr),
    }
    traits = describe(counts[:, columns.hours] @ to_48(dataset), dataset.rules.day_start)
    return {
        "cards": pa.table(cards | dict(zip(TRAITS, traits, strict=True))),
        "cells": pa.table({"column": counts.indices.astype(np.int32), "rides": counts.data}),
    }


def describe(hours: NDArray, day_start: int) -> list[NDArray[np.float32]]:
    """The TRAITS, from rides by 48 hours. Of equally busy hours, the earlier in the day wins."""
    clock = np.roll(np.arange(24), -day_start)
    weekday, weekend = hours[:, clock].astype(np.float32), hours[:, 24 + clock].astype(np.float32)
    totals = [part.sum(axis=1) for part in (weekday, weekend)]
    with np.errstate(invalid="ignore"):
        flexibility = [
            part.max(axis=1) / total for part, total in zip((weekday, weekend), totals, strict=True)
        ]
    peaks, rows = [], np.arange(len(hours))
    for part in (weekday, weekday, weekend):
        busiest = part.argmax(axis=1)
        peaks.append(np.where(part[rows, busiest] > 0, clock[busiest], np.nan).astype(np.float32))
        part[rows, busiest] = 0
    return [*totals, *flexibility, *peaks]


@dataclass(frozen=True)
class Zones:
    source: str
    names: list[str]
    """Most boardings first. An area goes by its core station."""
    ids: list[str]
    of_station: sparse.csr_array
    """Stations by zones, with a 1 for each station's zone."""


@cached
def zones(dataset: Dataset, radius_m: int) -> Zones:
    """Listed zones, unless one holds nearly all boardings; else districts; else areas."""
    known = stations(dataset)
    listed = known.boardings.groupby(known.zone).sum()
    if 0 < listed.max() < ONE_ZONE * listed.sum():
        source, zone, names = LISTED, known.zone, None
    elif not areas.districts(dataset).empty:
        source, zone, names = DISTRICTS, areas.by_district(dataset).area_of, None
    else:
        found = areas.by_radius(dataset, radius_m)
        source, zone, names = AREAS, found.area_of, known["name"].mask(known.nameless, known.index)
    boardings = known.boardings.groupby(zone).sum().sort_values(ascending=False, kind="stable")
    order = boardings.index[boardings > 0]
    number = order.get_indexer(zone)
    inside = np.flatnonzero(number >= 0)
    matrix = sparse.csr_array(
        (np.ones(len(inside), np.float32), (inside, number[inside])), (len(known), len(order))
    )
    labels = order.to_series() if names is None else names[order]
    unique = labels.mask(labels.duplicated(keep=False), labels + " " + order)
    return Zones(source, unique.tolist(), order.tolist(), matrix)


def zone_labels(dataset: Dataset, radius_m: int, called: Names) -> list[str]:
    """What pages call each of the `zones`."""
    found = zones(dataset, radius_m)
    if found.source == LISTED:
        return [name if any(map(str.isalpha, name)) else f"zone {name}" for name in found.names]
    shown = areas.subjects(dataset, called, radius_m if found.source == AREAS else None).shown
    return list(distinct({zone: shown[zone] for zone in found.ids}).values())


def ticket_labels(dataset: Dataset, called: Names) -> list[str]:
    """To follow the words 'fare type'."""
    return [
        called.fare_type(value).removeprefix("Fare type ") for value in dataset.facts.rider_types
    ]


def as_table(cards: Cards, dataset: Dataset, by_zone: Zones) -> pd.DataFrame:
    columns = Columns.of(dataset)
    week = cards.counts[:, columns.hours]
    blocks = {
        tuple(f"{day}_{hour:02d}" for day in DAYS for hour in range(24)): week.toarray(),
        tuple(f"{part}_{hour:02d}" for part in ("weekday", "weekend") for hour in range(24)): week
        @ to_48(dataset),
        tuple(f"zone_{name}" for name in by_zone.names): (
            cards.counts[:, columns.stations] @ by_zone.of_station
        ).toarray(),
        tuple(f"ticket_{name}" for name in dataset.facts.rider_types): cards.counts[
            :, columns.tickets
        ].toarray(),
    }
    traits = pd.DataFrame(cards.traits, columns=list(TRAITS))
    traits = traits.astype({name: "Int32" for name in TRAITS if "flexibility" not in name})
    counted = (
        pd.DataFrame(block.astype(np.int32), columns=list(names)) for names, block in blocks.items()
    )
    return pd.concat([traits, *counted], axis=1)
