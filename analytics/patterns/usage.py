"""The only scans of the rides: counts by usage group and OD pair."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, NO_TYPE, PLACES, Rows, scanned
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

EVERYONE = "All riders"


@dataclass(frozen=True)
class Usage:
    groups: pd.DataFrame
    """day_type, hour, rider_type, rides; numbered from 0."""
    pairs: pd.DataFrame
    """origin, destination; numbered from 0."""
    rides: sparse.csr_array
    """Groups by pairs."""
    unpaired: int
    """Rides left out for having no destination, or ending where they began."""


@dataclass(frozen=True)
class DailyUsage:
    day_types: NDArray[np.intp]
    """A code for the type of each day."""
    rides: sparse.csr_array
    """The filled cells of `Usage.rides`, in its order, by days."""


def rider_type(dataset: Dataset) -> str:
    return f"coalesce(rider_type, '{NO_TYPE if dataset.facts.rider_types else EVERYONE}')"


@cached
def count(dataset: Dataset, filters: Filters) -> Usage:
    groups, pairs, cells, total = map(
        scanned(_scan, dataset, filters).__getitem__, ("groups", "pairs", "cells", "total")
    )
    if cells.empty:
        no_pairs = "None of these rides goes from one station to another."
        raise CannotAnswer(no_pairs if total.rides[0] else NO_RIDES_LEFT)
    rides = sparse.csr_array((cells.rides, (cells.g, cells.p)), shape=(len(groups), len(pairs)))
    rides.sort_indices()
    return Usage(groups, pairs, rides, int(total.rides[0] - groups.rides.sum()))


def _scan(dataset: Dataset, filters: Filters) -> dict[str, pd.DataFrame]:
    with dataset.connect() as con:
        con.execute(f"""
            CREATE TABLE counted AS
            SELECT day_type, hour, {rider_type(dataset)} AS rider_type, origin, destination,
                   sum(n)::BIGINT AS rides
            FROM {Rows(dataset, filters.where(dataset)).tallied(*PLACES).sql()} GROUP BY ALL;
            CREATE VIEW cells AS FROM counted WHERE origin <> destination;
            CREATE TABLE groups AS
            SELECT rider_type, day_type, hour, sum(rides)::BIGINT AS rides,
                   row_number() OVER (ORDER BY rider_type, day_type, hour) - 1 AS g
            FROM cells GROUP BY rider_type, day_type, hour;
            CREATE TABLE pairs AS
            SELECT origin, destination, row_number() OVER (ORDER BY origin, destination) - 1 AS p
            FROM cells GROUP BY origin, destination""")
        queries = {
            "total": "SELECT coalesce(sum(rides), 0)::BIGINT AS rides FROM counted",
            "groups": "SELECT day_type, hour, rider_type, rides FROM groups ORDER BY g",
            "pairs": "SELECT origin, destination FROM pairs ORDER BY p",
            "cells": """SELECT g::INTEGER AS g, p::INTEGER AS p, cells.rides::INTEGER AS rides FROM cells
                JOIN groups USING (day_type, hour, rider_type) JOIN pairs USING (origin, destination)""",
        }
        return {name: con.sql(query).df() for name, query in queries.items()}


@cached
def count_by_day(dataset: Dataset, filters: Filters) -> DailyUsage:
    usage = count(dataset, filters)
    with dataset.connect() as con:
        con.register("groups", usage.groups.drop(columns="rides").reset_index(names="g"))
        con.register("pairs", usage.pairs.reset_index(names="p"))
        found = con.sql(f"""
            SELECT g * {len(usage.pairs)} + p AS cell, day - DATE '1970-01-01' AS day,
                   sum(n)::INTEGER AS rides
            FROM (SELECT day, day_type::TEXT AS day_type, hour, {rider_type(dataset)} AS rider_type,
                         origin, destination, n
                  FROM {Rows(dataset, filters.where(dataset)).tallied(*PLACES).sql()})
            JOIN (SELECT * REPLACE (day_type::TEXT AS day_type) FROM groups)
                USING (day_type, hour, rider_type)
            JOIN pairs USING (origin, destination) GROUP BY ALL""").df()
    filled = usage.rides.tocoo()
    cell = pd.Index(filled.row.astype(np.int64) * len(usage.pairs) + filled.col).get_indexer(
        found.cell
    )
    day, days = pd.factorize(found.day, sort=True)
    day_types = np.zeros(len(days), np.intp)
    day_types[day] = usage.groups.day_type.cat.codes.to_numpy()[filled.row[cell]]
    return DailyUsage(
        day_types, sparse.csr_array((found.rides, (cell, day)), (filled.nnz, len(days)))
    )
