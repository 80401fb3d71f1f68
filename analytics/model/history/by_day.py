"""A source's riders day by day: in all, or by station, line, fare type or pair of stations."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.ridership import NO_TYPE, PAIRS, PLACES, Rows
from ridelens.analytics.model.selection import Selection

STATION = "coalesce(origin, destination)"
"""Of boarding, or of leaving where only exits are counted."""
KEYS = {
    "station": STATION,
    "line": f"coalesce(line, '{NO_TYPE}')",
    "rider_type": f"coalesce(rider_type, '{NO_TYPE}')",
}
"""SQL for the keys that are no plain column."""
FEW_GROUPS = 16
EPOCH = dt.date(1970, 1, 1)


@dataclass(frozen=True)
class ByDay:
    keys: pd.DataFrame
    """In order."""
    days: pd.DatetimeIndex
    """Every date that the source has."""
    riders: sparse.csr_array
    """By key and day."""

    def summed(self, groups: pd.Series, squared: bool = False) -> pd.DataFrame:
        """By key and group, where `groups` gives some days' groups by date."""
        group, names = groups.factorize(sort=True)
        at = self.days.get_indexer(groups.index), group
        members = sparse.csr_array((np.ones(len(groups)), at), (len(self.days), len(names)))
        riders = self.riders.astype(float).power(2 if squared else 1)
        sums = (
            riders @ members.toarray() if len(names) < FEW_GROUPS else (riders @ members).toarray()
        )
        return pd.DataFrame(sums, columns=names)

    def on(self, days: pd.DatetimeIndex) -> np.ndarray:
        return self.riders[:, self.days.get_indexer(days)].toarray().astype(float)


def at_any_date(selection: Selection) -> Selection:
    return selection.changed(from_date=None, to_date=None, day_types=(), without_days=())


def daily_rows(selection: Selection, *keys: str) -> Rows:
    """Rows with `n`, the day and what these keys read. Rides are summed by day when they are stored,
    so only a filter on hours, or a key that those sums lack, reads the rides again."""
    rows = selection.riders
    if selection.source.kind == "rides" and not selection.filters.hours and {*keys} <= {*KEYS}:
        return replace(rows, table="daily")
    return rows.tallied(*PLACES if {"station", *PAIRS} & {*keys} else ())


def by_day(selection: Selection, *keys: str) -> ByDay:
    """Of all dates, whatever the filters on those, so that moving one reads nothing again."""
    return _by_day(at_any_date(selection), keys)


@cached
def _by_day(selection: Selection, keys: tuple[str, ...]) -> ByDay:
    rows = daily_rows(selection, *keys)
    return rows.reading(partial(_read, rows, keys, selection.source.coverage().index))


def _read(rows: Rows, keys: tuple[str, ...], days: pd.DatetimeIndex) -> ByDay:
    named = {key: KEYS.get(key, key) for key in keys} or {"part": "'all'"}
    known = [f"{value} IS NOT NULL" for value in ("day", *named.values())]
    known += ["origin <> destination"] if keys == PAIRS else []
    columns = ", ".join(named)
    # Millions of pairs take half the memory as integers.
    number = "INTEGER" if keys == PAIRS and rows.is_whole else "DOUBLE"
    with rows.dataset.connect() as con:
        con.execute(f"""
            CREATE TABLE cells AS
            SELECT {", ".join(f"{value} AS {key}" for key, value in named.items())},
                   (day - DATE '{EPOCH}')::INTEGER AS day, sum(n)::{number} AS riders
            FROM {rows.sql()} WHERE {" AND ".join(known)} GROUP BY ALL HAVING sum(n) > 0;
            CREATE TABLE keys AS
            SELECT *, (row_number() OVER (ORDER BY {columns}) - 1)::INTEGER AS number
            FROM (SELECT DISTINCT {columns} FROM cells)""")
        found = con.sql(f"SELECT {columns} FROM keys ORDER BY number").df()
        cells = con.sql(
            f"SELECT number, day, riders FROM cells JOIN keys USING ({columns})"
        ).fetchnumpy()
    day = np.searchsorted(days.to_numpy("datetime64[D]").astype(int), cells["day"]).astype(np.int32)
    riders = sparse.csr_array((cells["riders"], (cells["number"], day)), (len(found), len(days)))
    return ByDay(found, days, riders)
