"""The only scan of the rides: counts by usage group and OD pair."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.model.filters import HOURS
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import (
    DECIMALS,
    NO_RIDES_LEFT,
    NO_TYPE,
    PAIRS,
    PLACES,
    UNPAIRED,
    Rows,
    place_among,
    scan,
)
from ridelens.analytics.model.selection import Selection
from ridelens.data import sql
from ridelens.data.days import DAY_TYPES, WEEKEND, WORKING, day_types
from ridelens.data.errors import CannotAnswer

EVERYONE = "All riders"
ANY_DAY = "any"
DAYS = (WORKING, *DAY_TYPES[:7], WEEKEND, DAY_TYPES[7], ANY_DAY)
"""What the day of a group can be. A table without dates may name a group of days, or none."""
MOST_DAILY_ROWS = 30_000_000
"""The counts of every day are held in memory."""


@dataclass(frozen=True)
class DailyUsage:
    dates: pd.DatetimeIndex
    day_types: NDArray[np.intp]
    """A code for the type of each day. A part day is a type of its own, and stands in for no other."""
    rides: sparse.csr_array
    """The filled cells of `Usage.rides`, in its order, by days."""

    @classmethod
    def of(cls, selection: Selection, dates: pd.DatetimeIndex, rides: sparse.csr_array) -> Self:
        types = day_types(dates, selection.source.dataset.holidays).astype(np.intp)
        is_part = ~dates.isin(selection.dates)
        types[is_part] = len(DAYS) + np.arange(is_part.sum())
        return cls(dates, types, rides)


@dataclass(frozen=True)
class Usage:
    groups: pd.DataFrame
    """day_type, hour, rider_type, rides; numbered from 0."""
    pairs: pd.DataFrame
    """origin, destination; numbered from 0."""
    rides: sparse.csr_array
    """Groups by pairs."""
    daily: DailyUsage | None
    """None without dates, or from more than `MOST_DAILY_ROWS`."""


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


def _rows(selection: Selection) -> Rows:
    return selection.rows.tallied(*PLACES).only("hour IS NOT NULL")


def unpaired(selection: Selection) -> float:
    """The rides that are left out for having no destination, or ending where they began."""
    rows = _rows(selection).only(UNPAIRED)
    return rows.select(f"coalesce({rows.summed(_riders(selection))}, 0) AS rides").rides[0].item()


def count(selection: Selection) -> Usage:
    rows = _rows(selection).only(f"NOT {UNPAIRED} AND n > 0")
    return rows.reading(lambda: _usage(selection, rows))


def _usage(selection: Selection, rows: Rows) -> Usage:
    cells, riders, day = _read(selection, rows)
    if not len(cells):
        no_pairs = "None of these rides goes from one station to another."
        raise CannotAnswer(no_pairs if unpaired(selection) else NO_RIDES_LEFT)

    known = stations(rows.dataset).index
    of_cells = _starts(cells)
    group, pair = np.divmod(cells[of_cells[:-1]], len(known) ** 2)
    of_groups = _starts(group)
    column, pairs = pd.factorize(pair, sort=True)
    counts = np.add.reduceat(riders, of_cells[:-1], dtype=riders.dtype).round(DECIMALS)
    rides = sparse.csr_array((counts, column.astype(np.int32), of_groups))
    groups = _groups(selection, group[of_groups[:-1]])
    origin, destination = map(known.take, np.divmod(pairs, len(known)))
    return Usage(
        groups.assign(rides=rides.sum(axis=1).round(DECIMALS)),
        pd.DataFrame({"origin": origin, "destination": destination}),
        rides,
        None if day is None else _by_day(selection, day, riders, of_cells),
    )


def _read(selection: Selection, rows: Rows) -> tuple[NDArray, NDArray, NDArray | None]:
    """The cells in order, their rides, and perhaps their days. A cell is one number for a group and a pair,
    since that sorts several times as fast as five columns."""
    known = stations(rows.dataset).index
    parts = [
        (place_among(rider_type(selection), _rider_types(selection)), 1),
        (f"enum_code({day_type(selection)})", len(_day_types(selection))),
        ("hour", HOURS),
        *((place_among(end, known), len(known)) for end in PAIRS),
    ]
    number = "0::BIGINT"
    for part, size in parts:
        number = f"({number} * {size} + {part})"
    cell = f"{number} AS cell"
    # Millions of cells take half the memory as integers.
    riders, kind = _riders(selection), "INTEGER" if rows.is_whole else "DOUBLE"
    if "dates" in selection.source.has and not _are_too_many(rows):
        columns = f"{cell}, ({riders})::{kind} AS rides, (day - DATE '1970-01-01')::INTEGER AS day"
        read = rows.dataset.select(f"SELECT {columns} FROM {rows.sql()}")
        return in_order(*(read[name].to_numpy() for name in ("cell", "rides", "day")))
    columns = f"{cell}, sum({riders})::{kind} AS rides"
    read = scan(rows.dataset, f"SELECT {columns} FROM {rows.sql()} GROUP BY cell ORDER BY cell")
    return read.cell.to_numpy(), read.rides.to_numpy(), None


def in_order(cells: NDArray, rides: NDArray, day: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """By cell. NumPy sorts numbers sooner than it finds their order, so each row's place goes
    along in the low bits of its cell, where that leaves room."""
    bits = len(cells).bit_length()
    if int(cells.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(cells, kind="stable")
        return cells[order], rides[order], day[order]
    both = cells << bits | np.arange(len(cells))
    both.sort()
    order = both & (2**bits - 1)
    return both >> bits, rides[order], day[order]


def _are_too_many(rows: Rows) -> bool:
    """They are counted only if the whole dataset has so many."""
    facts = rows.dataset.facts
    most = facts.rows_kept + sum(holding.rows for holding in facts.holdings)
    return most > MOST_DAILY_ROWS and rows.select("count(*) AS rows").rows[0] > MOST_DAILY_ROWS


def _rider_types(selection: Selection) -> list[str]:
    return sorted({*selection.source.dataset.facts.rider_types, NO_TYPE, EVERYONE})


def _day_types(selection: Selection) -> tuple[str, ...]:
    return DAY_TYPES if "dates" in selection.source.has else DAYS


def _starts(values: NDArray) -> NDArray[np.int32]:
    """Where each run of equal values starts, and where the last ends."""
    return np.flatnonzero(np.r_[True, values[1:] != values[:-1], True]).astype(np.int32)


def _groups(selection: Selection, numbers: NDArray) -> pd.DataFrame:
    types, days = _rider_types(selection), _day_types(selection)
    ticket, day, hour = np.unravel_index(numbers, (len(types), len(days), HOURS))
    return pd.DataFrame({
        "day_type": pd.Categorical.from_codes(day, days, ordered=True),
        "hour": hour.astype(np.int8),
        "rider_type": pd.Index(types).take(ticket),
    })  # fmt: skip


def _by_day(selection: Selection, day: NDArray, riders: NDArray, of_cells: NDArray) -> DailyUsage:
    column, days = pd.factorize(day, sort=True)
    rides = sparse.csr_array((riders, column.astype(np.int32), of_cells))
    return DailyUsage.of(selection, pd.to_datetime(days, unit="D"), rides)
