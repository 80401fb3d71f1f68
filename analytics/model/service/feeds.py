"""The stored timetables of a dataset's GTFS feeds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.data import sql
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import ride_sources

FIRST_SERVICE = 2
"""The services of feeds are numbered from here, after those of typed headways."""

Tables = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]
"""The calls, trips and times of a part of a `Timetable`, each numbered from 0."""


@dataclass(frozen=True)
class Feed:
    name: str
    folder: Path
    source: int
    agency: int
    """Equal for the versions of one feed."""
    services: tuple[str, ...]
    first_service: int

    def table(self, name: str) -> str:
        return sql.parquet(self.folder / f"{name}.parquet")

    @cached_property
    def numbers(self) -> pd.Series:
        """The number of each of its services, by id."""
        return pd.Series(self.first_service + np.arange(len(self.services)), self.services)


def scheduled_stops(dataset: Dataset) -> str:
    return sql.parquet(dataset.tables / "scheduled_stops.parquet")


@cached
def every(dataset: Dataset) -> tuple[Feed, ...]:
    """Those that have a timetable, in the order of their loading."""
    if not dataset.facts.has_timetable:
        return ()
    sources, found, number = ride_sources(dataset.manifest.loads), [], FIRST_SERVICE
    listed = dataset.select(
        f"SELECT DISTINCT source, feed FROM {scheduled_stops(dataset)} ORDER BY 1"
    )
    for source, agency in listed.itertuples(index=False):
        folder = dataset.folder / "sources" / sources[source].id
        trips = sql.parquet(folder / "trips.parquet")
        services = tuple(dataset.select(f"SELECT DISTINCT service FROM {trips} ORDER BY 1").service)
        found.append(Feed(sources[source].name, folder, source, agency, services, number))
        number += len(services)
    return tuple(found)


@cached
def lines(dataset: Dataset) -> pd.DataFrame:
    """line, route (its id in the feed)."""
    if not dataset.facts.has_timetable:
        return pd.DataFrame(columns=["line", "route"], dtype="str")
    return dataset.select(
        f"SELECT DISTINCT line, route FROM {scheduled_stops(dataset)} ORDER BY ALL"
    )


def tables(dataset: Dataset) -> Iterator[Tables]:
    """Its calls also have their `source`, and its trips their `shape`. Two platforms of one station
    are one call, which is the later."""
    for feed in every(dataset):
        calls = dataset.select(f"""
            SELECT source, pattern, position, line, station FROM {scheduled_stops(dataset)}
            WHERE source = {feed.source}
            QUALIFY station IS DISTINCT FROM lead(station) OVER (PARTITION BY pattern ORDER BY position)
            ORDER BY pattern, position""")
        trips = dataset.select(f"""
            SELECT t.*, seconds::DOUBLE AS seconds, 1::DOUBLE AS vehicles FROM {feed.table("trips")} t
            JOIN (SELECT timing, max(arrival) AS seconds FROM {feed.table("stop_times")} GROUP BY 1)
            USING (timing) ORDER BY timing, start""")
        times = dataset.select(
            f"""SELECT timing, call::INTEGER AS call, arrival, departure
                FROM {feed.table("stop_times")}
                JOIN (SELECT DISTINCT timing, pattern FROM {feed.table("trips")}) USING (timing)
                JOIN calls USING (pattern, position) ORDER BY timing, call""",
            calls=calls[["pattern", "position"]].reset_index(names="call"),
        )
        trips["service"] = trips.service.map(feed.numbers)
        yield calls.drop(columns="position"), trips.astype({"direction": float}), times
