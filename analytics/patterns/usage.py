"""The only scans of the rides: counts by usage group and OD pair."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.ridership import (
    NO_RIDES_LEFT,
    NO_TYPE,
    PLACES,
    UNPAIRED,
    Rows,
    scanned,
)
from ridelens.analytics.model.selection import Selection
from ridelens.data import sql, workers
from ridelens.data.days import DAY_TYPES, WEEKEND, WORKING
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

EVERYONE = "All riders"
ANY_DAY = "any"
DAYS = (WORKING, *DAY_TYPES[:7], WEEKEND, DAY_TYPES[7], ANY_DAY)
"""What the day of a group can be. A table without dates may name a group of days, or none."""


@dataclass(frozen=True)
class Usage:
    groups: pd.DataFrame
    """day_type, hour, rider_type, rides; numbered from 0."""
    pairs: pd.DataFrame
    """origin, destination; numbered from 0."""
    rides: sparse.csr_array
    """Groups by pairs."""
    unpaired: float
    """Rides left out for having no destination, or ending where they began."""
    rows: int
    """How many were read, which bounds the size of `DailyUsage`."""


@dataclass(frozen=True)
class DailyUsage:
    day_types: NDArray[np.intp]
    """A code for the type of each day. A part day is a type of its own, and stands in for no other."""
    rides: sparse.csr_array
    """The filled cells of `Usage.rides`, in its order, by days."""


def rider_type(selection: Selection) -> str:
    return f"coalesce(rider_type, '{NO_TYPE if selection.source.rider_types else EVERYONE}')"


def day_type(selection: Selection) -> str:
    if "dates" in selection.source.has:
        return "day_type"
    return f"coalesce(day_type, '{ANY_DAY}')::ENUM({', '.join(map(sql.literal, DAYS))})"


def is_of_a_week(selection: Selection) -> bool:
    """Typical days of several types are weighted to an average week, where one working day stands
    for five. Simply added, they would give a Saturday the weight of all working days."""
    return selection.source.grain == "typical" and selection.periods.day_type.nunique() > 1


def _riders(selection: Selection) -> str:
    """SQL for what a tallied row adds to its group."""
    if not is_of_a_week(selection):
        return "n"
    calendar = selection.source.dataset.calendar
    return f"""n * CASE day_type WHEN '{WORKING}' THEN {len(calendar.working)}
                                WHEN '{WEEKEND}' THEN {len(calendar.weekend)} ELSE 1 END"""


@cached
def count(selection: Selection) -> Usage:
    tables = scanned(_scan, selection.source.dataset, selection)
    groups, pairs, cells, total = (tables[name] for name in ("groups", "pairs", "cells", "total"))
    if cells.empty:
        no_pairs = "None of these rides goes from one station to another."
        raise CannotAnswer(no_pairs if total.rides[0] else NO_RIDES_LEFT)
    rides = sparse.csr_array((cells.rides, (cells.g, cells.p)), shape=(len(groups), len(pairs)))
    rides.sort_indices()
    return Usage(groups, pairs, rides, total.unpaired[0].item(), int(total.rows[0]))


def _cell_type(rows: Rows) -> str:
    """Millions of cells take half the memory as integers."""
    return "INTEGER" if rows.is_whole else "DOUBLE"


def _scan(dataset: Dataset, selection: Selection) -> dict[str, pd.DataFrame]:
    rows = selection.rows.tallied(*PLACES)
    rides = rows.summed("rides")
    with dataset.connect() as con:
        con.execute(f"""
            CREATE TABLE summed AS
            SELECT {day_type(selection)} AS day_type, hour, {rider_type(selection)} AS rider_type,
                   origin, destination, {rows.summed(_riders(selection))} AS rides, count(*) AS rows
            FROM {rows.sql()} WHERE hour IS NOT NULL GROUP BY ALL;
            CREATE VIEW cells AS FROM summed WHERE origin <> destination;
            CREATE TABLE groups AS
            SELECT rider_type, day_type, hour, {rides} AS rides,
                   row_number() OVER (ORDER BY rider_type, day_type, hour) - 1 AS g
            FROM cells GROUP BY rider_type, day_type, hour;
            CREATE TABLE pairs AS
            SELECT origin, destination, row_number() OVER (ORDER BY origin, destination) - 1 AS p
            FROM cells GROUP BY origin, destination""")
        queries = {
            "total": f"""SELECT coalesce({rides}, 0) AS rides, coalesce(sum(rows), 0) AS rows,
                       coalesce({rows.summed(f"if({UNPAIRED}, rides, 0)")}, 0) AS unpaired
                FROM summed""",
            "groups": "SELECT day_type, hour, rider_type, rides FROM groups ORDER BY g",
            "pairs": "SELECT origin, destination FROM pairs ORDER BY p",
            "cells": f"""SELECT g::INTEGER AS g, p::INTEGER AS p, cells.rides::{_cell_type(rows)} AS rides
                FROM cells JOIN groups USING (day_type, hour, rider_type)
                JOIN pairs USING (origin, destination)""",
        }
        return {name: con.sql(query).df() for name, query in queries.items()}


@cached
def count_by_day(selection: Selection) -> DailyUsage:
    work = partial(_by_day, selection, count(selection))
    return workers.run(work) if selection.source.dataset.is_large else work()


def _by_day(selection: Selection, usage: Usage) -> DailyUsage:
    rows = selection.rows.tallied(*PLACES)
    with rows.dataset.connect() as con:
        con.register("groups", usage.groups.drop(columns="rides").reset_index(names="g"))
        con.register("pairs", usage.pairs.reset_index(names="p"))
        found = con.sql(f"""
            SELECT g * {len(usage.pairs)} + p AS cell, day - DATE '1970-01-01' AS day,
                   sum(n)::{_cell_type(rows)} AS rides
            FROM (SELECT day, day_type::TEXT AS day_type, hour, {rider_type(selection)} AS rider_type,
                         origin, destination, n
                  FROM {rows.sql()})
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
    is_part = ~np.isin(np.asarray(days, "datetime64[D]"), selection.dates.to_numpy("datetime64[D]"))
    day_types[is_part] = len(DAYS) + np.arange(is_part.sum())
    return DailyUsage(
        day_types, sparse.csr_array((found.rides, (cell, day)), (filled.nnz, len(days)))
    )
