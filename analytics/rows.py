"""Rides, trips or cards as a value that keys caches and turns into SQL."""

from dataclasses import dataclass, replace
from typing import Protocol

import pandas as pd

from ridelens.analytics import scans
from ridelens.analytics.cache import stage
from ridelens.data import days, words
from ridelens.data.store.dataset import Dataset

PAIRS = ("origin", "destination")
PLACES = (*PAIRS, "inferred")
"""What every analysis tallies the rides' stations by, so that one tally serves them all."""
MOST_TALLIED_CELLS = 20_000_000
"""Days by hours by fare types by stations or their pairs. More would hardly shorten the rows."""


class Source(Protocol):
    def sql(self, table: str) -> str: ...


@dataclass(frozen=True)
class Rows:
    """Some rows: of a table that work left, or of the rides themselves."""

    dataset: Dataset
    where: str = "true"
    work: Source | None = None
    table: str = "rides"
    cards: tuple["Rows", ...] = ()
    """Only the cards that are in each of these."""

    @property
    def sql(self) -> str:
        source, card = (self.work.sql(self.table), "card") if self.work else (self.table, "id")
        among = "".join(f" AND card IN (SELECT {card} FROM {own.sql})" for own in self.cards)
        return f"(FROM {source} WHERE ({self.where}){among})"

    def only(self, condition: str) -> "Rows":
        return replace(self, where=f"({self.where}) AND ({condition})")

    def of_cards(self, cards: "Rows") -> "Rows":
        return replace(self, cards=(*self.cards, cards))

    def tallied(self, *by: str) -> "Rows":
        """The same rows, with the columns that filters read and `by`, each standing for `n` of
        them. The tally is made once, without `where`, so a move of a filter scans no rides."""
        every = replace(self, where="true")
        cells = _cells(self.dataset, sum(column in PAIRS for column in by))
        if cells > MOST_TALLIED_CELLS:
            return Rows(self.dataset, self.where, Singly(every, by))
        return Rows(
            self.dataset, self.where, Tally(every, ("day", "hour", "rider_type", "line", *by))
        )

    def select(self, columns: str, order: str = "ALL") -> pd.DataFrame:
        """A cached summary, grouped by whichever columns are not aggregates."""
        return _select(self, columns, order)

    def scan(self, query: str) -> pd.DataFrame:
        """A query on these rows that leaves few. Unless they are a tally, it is kept on disk."""
        quick = isinstance(self.work, Tally | PerCard) and self.work.is_short
        return self.dataset.select(query) if quick else scans.scan(self.dataset, query)


@dataclass(frozen=True)
class Tally:
    rows: Rows
    by: tuple[str, ...]
    is_short = True

    def sql(self, table: str) -> str:
        dataset = self.rows.dataset
        query = (
            f"SELECT {', '.join(self.by)}, count(*)::INTEGER AS n FROM {self.rows.sql} GROUP BY ALL"
        )
        # In order, its runs of equal values are a third quicker to read.
        query += " ORDER BY ALL" * (dataset.facts.rides >= scans.KEPT_FROM_RIDES)
        counted = scans.stored(dataset, query)
        if "day" not in self.by:
            return counted
        return f"(SELECT *, {days.day_type('day', dataset.holidays)} AS day_type FROM {counted})"


@dataclass(frozen=True)
class Singly:
    """In place of a tally that would not pay."""

    rows: Rows
    by: tuple[str, ...]

    def sql(self, table: str) -> str:
        columns = ", ".join(("day", "day_type", "hour", "rider_type", "line", *self.by))
        return f"(SELECT {columns}, 1 AS n FROM {self.rows.sql})"


@dataclass(frozen=True)
class PerCard:
    """Rows, each with what is known of its card."""

    rows: Rows
    cards: Rows

    @property
    def is_short(self) -> bool:
        return isinstance(self.rows.work, Tally)

    def sql(self, table: str) -> str:
        return f"(FROM {self.rows.sql} JOIN {self.cards.sql} USING (card))"


@stage
def _cells(dataset: Dataset, ends: int) -> int:
    if not ends:
        return 0
    stations = dataset.select("FROM stations WHERE boardings + alightings > 0")
    types = max(len(dataset.facts.rider_types), 1)
    return 24 * len(days_with_rides(dataset)) * types * len(stations) ** ends


@stage
def _select(rows: Rows, columns: str, order: str) -> pd.DataFrame:
    return rows.scan(f"SELECT {columns} FROM {rows.sql} GROUP BY ALL ORDER BY {order}")


def count(rows: Rows, condition: str) -> int:
    """How many of the rows meet the condition, from a tally."""
    meeting = rows.tallied(f"{condition} AS meets").only("meets")
    return int(meeting.select("coalesce(sum(n), 0)::BIGINT AS rows").rows[0])


def days_with_rides(dataset: Dataset, where: str = "true") -> pd.DataFrame:
    """day, day_type."""
    return Rows(dataset, where).tallied().select("day, day_type::TEXT AS day_type")


def left_out(rows: Rows, noun: str) -> list[str]:
    """The note on those of the rows that have no pair of stations."""
    unpaired = count(rows, "coalesce(origin = destination, true)")
    why = "with no destination, or ending at the station of departure"
    return [f"Left out: {words.count(unpaired, noun)} {why}."] if unpaired else []
