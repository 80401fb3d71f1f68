"""Rides, trips or cards as a value that keys the cache and turns into SQL."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

from ridelens.analytics.engine import cache
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import LEAST_PEOPLE, Sentence
from ridelens.data import days, sql, words
from ridelens.data.progress import report
from ridelens.data.store.dataset import Dataset

NO_TYPE = "Not given"
"""Stands for the fare type of rides that have none."""
NO_RIDES_LEFT = "No rides are left with these filters. Widen them."
PAIRS = ("origin", "destination")
PLACES = (*PAIRS, "inferred")
"""What every analysis tallies the rides' stations by, so that one tally serves them all."""
MOST_TALLIED_CELLS = 20_000_000
"""Days by hours by fare types by stations or their pairs. More would hardly shorten the rows."""
LARGE_FROM_RIDES = 2_000_000
"""A scan of so many takes seconds, so what it leaves is cached on disk."""
PEOPLE = "count(DISTINCT card) + count(*) FILTER (card IS NULL) AS people"
"""A ride with no card id counts as a card of its own."""


class TableSource(Protocol):
    def sql(self, table: str) -> str: ...


@dataclass(frozen=True)
class Rows:
    """Some rows: of the rides themselves, or of a table that was made from them."""

    dataset: Dataset
    where: str = "true"
    source: TableSource | None = None
    table: str = "rides"
    cards: tuple["Rows", ...] = ()
    """Only the cards that are in each of these."""

    def sql(self) -> str:
        """A table expression. Any job that the rows come from is run first."""
        source, card = (self.source.sql(self.table), "card") if self.source else (self.table, "id")
        among = "".join(f" AND card IN (SELECT {card} FROM {own.sql()})" for own in self.cards)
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
            return Rows(self.dataset, self.where, Untallied(every, by))
        return Rows(
            self.dataset, self.where, Tally(every, ("day", "hour", "rider_type", "line", *by))
        )

    @cached
    def select(self, columns: str, order: str = "ALL") -> pd.DataFrame:
        """A summary, grouped by whichever columns are not aggregates."""
        return self.scan(f"SELECT {columns} FROM {self.sql()} GROUP BY ALL ORDER BY {order}")

    def scan(self, query: str) -> pd.DataFrame:
        """A query on these rows that leaves few. A tally is short, so that is simply read again."""
        source = self.source.rows.source if isinstance(self.source, PerCard) else self.source
        return (
            self.dataset.select(query) if isinstance(source, Tally) else scan(self.dataset, query)
        )

    @cached
    def people(self) -> int:
        """The cards behind the rows, counted only as far as sending needs to know."""
        first = self.dataset.select(f"SELECT {PEOPLE} FROM (FROM {self.sql()} LIMIT 10000)")
        enough = first.people[0] >= LEAST_PEOPLE
        return int((first if enough else self.select(PEOPLE)).people[0])

    @cached
    def people_by(self, *columns: str, **expressions: str) -> pd.DataFrame:
        """The cards behind each combination of these columns and named SQL expressions."""
        keys = [*columns, *(f'{value} AS "{name}"' for name, value in expressions.items())]
        return self.scan(f"""
            SELECT * EXCLUDE (card), {PEOPLE}
            FROM (SELECT {", ".join(keys)}, card FROM {self.sql()}) GROUP BY ALL""")


@dataclass(frozen=True)
class Tally:
    rows: Rows
    by: tuple[str, ...]

    def sql(self, table: str) -> str:
        dataset, by = self.rows.dataset, ", ".join(self.by)
        query = f"SELECT {by}, count(*)::INTEGER AS n FROM {self.rows.sql()} GROUP BY ALL"
        counted = f"({query})"
        if is_large(dataset):
            # In order, its runs of equal values are a third quicker to read.
            folder = cache.folder(_tally, dataset, f"{query} ORDER BY ALL")
            counted = sql.parquet(folder / "rows.parquet")
        if "day" not in self.by:
            return counted
        return f"(SELECT *, {days.day_type('day', dataset.holidays)} AS day_type FROM {counted})"


@dataclass(frozen=True)
class Untallied:
    """The rows one by one, with the columns of a tally, where a tally would not pay."""

    rows: Rows
    by: tuple[str, ...]

    def sql(self, table: str) -> str:
        columns = ", ".join(("day", "day_type", "hour", "rider_type", "line", *self.by))
        return f"(SELECT {columns}, 1 AS n FROM {self.rows.sql()})"


@dataclass(frozen=True)
class PerCard:
    """Rows, each with what is known of its card."""

    rows: Rows
    cards: Rows

    def sql(self, table: str) -> str:
        return f"(FROM {self.rows.sql()} JOIN {self.cards.sql()} USING (card))"


def is_large(dataset: Dataset) -> bool:
    return dataset.facts.rides >= LARGE_FROM_RIDES


def scanned(task: cache.Task, dataset: Dataset, *args: Any) -> dict[str, pd.DataFrame]:
    """The DataFrames of a task that reads many rides and leaves few rows."""
    if not is_large(dataset):
        return dict(task(dataset, *args))
    report(0, "Counting rides")
    return cache.frames(task, dataset, *args)


def scan(dataset: Dataset, query: str) -> pd.DataFrame:
    """`scanned`, for one query."""
    return scanned(_query, dataset, query)["rows"]


def _query(dataset: Dataset, query: str) -> dict[str, pd.DataFrame]:
    return {"rows": dataset.select(query)}


def _tally(dataset: Dataset, query: str) -> dict[str, pa.Table]:
    report(0, "Counting rides")
    with dataset.connect() as con:
        return {"rows": con.sql(query).to_arrow_table()}


@cached
def _cells(dataset: Dataset, ends: int) -> int:
    if not ends:
        return 0
    stations = dataset.select("FROM stations WHERE boardings + alightings > 0")
    types = max(len(dataset.facts.rider_types), 1)
    return 24 * len(days_with_rides(dataset)) * types * len(stations) ** ends


def count(rows: Rows, condition: str) -> int:
    """How many of the rows meet the condition, from a tally."""
    meeting = rows.tallied(f"{condition} AS meets").only("meets")
    return int(meeting.select("coalesce(sum(n), 0)::BIGINT AS rows").rows[0])


def days_with_rides(dataset: Dataset, where: str = "true") -> pd.DataFrame:
    """day, day_type."""
    return Rows(dataset, where).tallied().select("day, day_type::TEXT AS day_type")


UNPAIRED = "coalesce(origin = destination, true)"


def left_out(rows: Rows, noun: str, number: int | None = None) -> list[Sentence]:
    """The note on those of the rows that have no pair of stations. Give their `number` if known."""
    unpaired = count(rows, UNPAIRED) if number is None else number
    why = "with no destination, or ending at the station of departure"
    text = f"Left out: {words.count(unpaired, noun)} {why}."
    return [Sentence(text, rows.only(UNPAIRED))] if unpaired else []


def looked_up(column: str, values: pd.Series) -> str:
    """SQL that turns a column of ids into the values of a Series indexed by them, or NULL."""
    if values.empty:
        return "NULL"
    ids, found = (", ".join(map(sql.literal, each.tolist())) for each in (values.index, values))
    return f"[{found}][enum_code(TRY_CAST({column} AS ENUM({ids}))) + 1]"
