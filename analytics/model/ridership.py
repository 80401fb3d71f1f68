"""Rides, trips or cards as a value that keys the cache and turns into SQL."""

import datetime as dt
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ridelens.analytics.engine import cache
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.jobs import DailyJob, day_by_day
from ridelens.analytics.engine.sending import LEAST_PEOPLE, Sentence
from ridelens.data import days, sql, words, workers
from ridelens.data.progress import report
from ridelens.data.store.dataset import Dataset

T = TypeVar("T")

NO_TYPE = "Not given"
"""Stands for the fare type of rides that have none."""
NO_RIDES_LEFT = "No rides are left with these filters. Widen them."
PAIRS = ("origin", "destination")
PLACES = (*PAIRS, "inferred")
"""What every analysis tallies the rides' stations by, so that one tally serves them all."""
TALLIED = ("day", "hour", "rider_type", "line")
UNDATED = ("day_type", "first_day", "last_day")
"""What filters read of all rows, and also of rows that have no date."""
DECIMALS = 6
"""Sums of fractions are rounded to so many places, which removes only the noise of adding."""
MOST_TALLIED_CELLS = 20_000_000
"""Days by hours by fare types by stations or their pairs. More would hardly shorten the rows."""
SQL_TYPES = {str: "TEXT", int: "BIGINT", float: "DOUBLE", list: "DOUBLE[]"}
SHORT_TALLY = 1_000_000
"""Rows that are read within a tenth of a second."""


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
    weighted: bool = False
    """Whether a table that was made from the rides has their column `riders`."""

    @property
    def riders(self) -> str:
        """SQL for the riders that a row stands for. In a tally, that is `n`."""
        if isinstance(self.source, Tally | Untallied) or self.table == "daily":
            return "n"
        if isinstance(self.source, PerCard):
            return self.source.rows.riders
        of_rides = self.source is None and self.table == "rides"
        has_weights = of_rides and self.dataset.facts.weighted
        riders = "riders" if has_weights or self.weighted or self._counted else "1"
        return (
            f"({riders} * {self.dataset.scale})"
            if self.dataset.sample and not self._counted
            else riders
        )

    @property
    def is_whole(self) -> bool:
        """Whether every row stands for a whole number of riders."""
        return self._counted.is_whole if self._counted else _are_rides_whole(self.dataset)

    @property
    def _counted(self) -> "Counted | None":
        if isinstance(self.source, Tally | Untallied | PerCard):
            return self.source.rows._counted
        return self.source if isinstance(self.source, Counted) else None

    def summed(self, riders: str = "n") -> str:
        """SQL for a sum of riders: an integer where all are whole, and else exact."""
        return f"sum({riders})::BIGINT" if self.is_whole else f"round(sum({riders}), {DECIMALS})"

    @property
    def counted(self) -> str:
        """SQL for a count of rows that each stand for one card, or for one trip of a card."""
        return f"count(*) * {self.dataset.scale}"

    @property
    def people_column(self) -> str:
        """SQL for the column `people`: the cards, and the riders of rows that have no card."""
        if self.riders == "1":
            return "count(DISTINCT card) + count(*) FILTER (card IS NULL) AS people"
        cardless = f"coalesce(sum({self.riders}) FILTER (card IS NULL), 0)"
        return f"round(count(DISTINCT card) + {cardless}, {DECIMALS}) AS people"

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
        """The same rows, with the columns that filters read and `by`, each standing for `n`
        riders. The tally is made once, without `where`, so a move of a filter scans no rides."""
        # The filter on stations reads a column that a plain tally lacks.
        by += tuple(end for end in PAIRS if end not in by and f"{end} IN (" in self.where)
        every, ends = replace(self, where="true"), sum(column in PAIRS for column in by)
        if self._counted:
            by = (*(() if self._counted.is_dated else UNDATED), *by)
        # Counted riders are summed by station already.
        if ends and (self._counted or _cells(self.dataset, ends) > MOST_TALLIED_CELLS):
            return Rows(self.dataset, self.where, Untallied(every, by))
        return Rows(self.dataset, self.where, Tally(every, (*TALLIED, *by)))

    def total(self) -> float:
        """Their riders."""
        return self.tallied().select(f"coalesce({self.summed()}, 0) AS riders").riders[0].item()

    @cached
    def select(self, columns: str, order: str = "ALL") -> pd.DataFrame:
        """A summary, grouped by whichever columns are not aggregates."""
        return self.scan(f"SELECT {columns} FROM {self.sql()} GROUP BY ALL ORDER BY {order}")

    def scan(self, query: str) -> pd.DataFrame:
        """A query on these rows that leaves few. What a tally gives is not worth keeping on disk."""
        return self.read(query) if self._tally else scan(self.dataset, query)

    def read(self, query: str, **frames: pd.DataFrame) -> pd.DataFrame:
        """A query on these rows, and on the `frames`. If the rows are many, it is a pass."""
        return self.reading(partial(self.dataset.select, query, **frames))

    def reading(self, read: Callable[[], T]) -> T:
        """For any other work that reads these rows."""
        if not self.dataset.is_large or self.table == "daily":
            return read()
        return read() if self._tally and self._tally.is_short else workers.run(read)

    @property
    def _tally(self) -> "Tally | None":
        source = self.source.rows.source if isinstance(self.source, PerCard) else self.source
        return source if isinstance(source, Tally) else None

    @cached
    def people(self) -> float:
        """The people behind the rows, counted only as far as sending needs to know."""
        people = self.people_column
        first = self.dataset.select(f"SELECT {people} FROM (FROM {self.sql()} LIMIT 10000)")
        enough = first.people[0] >= LEAST_PEOPLE
        return (first if enough else self.select(people)).people[0].item()

    @cached
    def people_by(self, *columns: str, **expressions: str) -> pd.DataFrame:
        """The people behind each combination of these columns and named SQL expressions."""
        keys = [*columns, *(f'{value} AS "{name}"' for name, value in expressions.items())]
        card = "if(card IS NULL, NULL, hash(card)) AS card"
        # Where groups are many, this takes two thirds of the time of count(DISTINCT card).
        return self.scan(f"""
            SELECT * EXCLUDE (card, n),
                   round(coalesce(sum(if(card IS NULL, n, 1)), 0)::DOUBLE, {DECIMALS}) AS people
            FROM (SELECT * EXCLUDE (n), sum(n) AS n
                  FROM (SELECT {", ".join([*keys, card])}, {self.riders} AS n FROM {self.sql()})
                  GROUP BY ALL)
            GROUP BY ALL""")


@dataclass(frozen=True)
class Counted:
    """A part of the view `counted`, with the columns of rides."""

    where: str
    is_dated: bool
    is_whole: bool
    has_hours: bool
    holidays: tuple[dt.date, ...]
    riders: str = "riders"
    """SQL for a row's riders."""

    def sql(self, table: str) -> str:
        day_type = days.day_type("day", self.holidays) if self.is_dated else "day_type"
        return f"""(
            SELECT NULL::TEXT AS card, origin, destination, line, rider_type, false AS inferred,
                   {self.riders} AS riders, NULL::DOUBLE AS fare, day, {day_type} AS day_type,
                   {"hour" if self.has_hours else "NULL::TINYINT"} AS hour, middle_hour,
                   first_day, last_day
            FROM counted WHERE {self.where})"""


@dataclass(frozen=True)
class Tally:
    rows: Rows
    by: tuple[str, ...]

    @property
    def query(self) -> str:
        riders = self.rows.riders
        n = "count(*)::INTEGER" if riders == "1" else f"sum({riders})::{_number_type(self.rows)}"
        return f"SELECT {', '.join(self.by)}, {n} AS n FROM {self.rows.sql()} GROUP BY ALL"

    @property
    def _is_daily(self) -> bool:
        """Whether each day's rows follow from that day's rides alone."""
        rows = self.rows
        of_rides = rows.source is None and rows.table == "rides"
        return (of_rides or isinstance(rows.source, DailyJob)) and not rows.cards

    def _file(self, part: Dataset) -> Path:
        """Of a large dataset, or of one of its `parts_by_day`."""
        source = self.rows.source
        source = replace(source, dataset=part) if isinstance(source, DailyJob) else source
        own = replace(self, rows=replace(self.rows, dataset=part, source=source))
        if not cache.has_folder(_tally, part, own):
            # The jobs that the rows come from share the pool, which a tally would hold.
            own.rows.sql()
        return cache.folder(_tally, part, own) / "rows.parquet"

    @property
    def is_short(self) -> bool:
        dataset = self.rows.dataset
        largest = dataset.parts_by_day[0][0] if self._is_daily else dataset
        return pq.read_metadata(self._file(largest)).num_rows < SHORT_TALLY

    def sql(self, table: str) -> str:
        dataset = self.rows.dataset
        if not dataset.is_large:
            counted = f"({self.query})"
        elif self._is_daily:
            counted = day_by_day(dataset, lambda part: sql.parquet(self._file(part)))
        else:
            counted = sql.parquet(self._file(dataset))
        if "day" not in self.by or "day_type" in self.by:
            return counted
        return f"(SELECT *, {days.day_type('day', dataset.holidays)} AS day_type FROM {counted})"


@dataclass(frozen=True)
class Untallied:
    """The rows one by one, with the columns of a tally, where a tally would not pay."""

    rows: Rows
    by: tuple[str, ...]

    def sql(self, table: str) -> str:
        columns = ", ".join(dict.fromkeys((*TALLIED, "day_type", *self.by)))
        riders = self.rows.riders
        n = riders if riders == "1" else f"{riders}::{_number_type(self.rows)}"
        return f"(SELECT {columns}, {n} AS n FROM {self.rows.sql()})"


def _number_type(rows: Rows) -> str:
    return "BIGINT" if rows.is_whole else "DOUBLE"


@cached
def _are_rides_whole(dataset: Dataset) -> bool:
    fractions = "FROM rides WHERE riders <> floor(riders) LIMIT 1"
    return not dataset.facts.weighted or dataset.select(fractions).empty


@dataclass(frozen=True)
class PerCard:
    """Rows, each with what is known of its card."""

    rows: Rows
    cards: Rows

    def sql(self, table: str) -> str:
        return f"(FROM {self.rows.sql()} JOIN {self.cards.sql()} USING (card))"


def scan(dataset: Dataset, query: str) -> pd.DataFrame:
    """A query that reads many rides and leaves few rows. Of a large dataset, those stay on disk."""
    if not dataset.is_large:
        return dataset.select(query)
    report(0, "Counting rides")
    return cache.frames(_query, dataset, query)["rows"]


def _query(dataset: Dataset, query: str) -> dict[str, pd.DataFrame]:
    return {"rows": dataset.select(query)}


def _tally(dataset: Dataset, tally: Tally) -> dict[str, pa.Table]:
    """In order, its runs of equal values are a third quicker to read."""
    report(0, "Counting rides")
    with dataset.connect() as con:
        return {"rows": con.sql(f"{tally.query} ORDER BY ALL").to_arrow_table()}


@cached
def _cells(dataset: Dataset, ends: int) -> int:
    stations = dataset.select("FROM stations WHERE used")
    types = max(len(dataset.facts.rider_types), 1)
    return (
        24 * len(dataset.select("SELECT DISTINCT day FROM daily")) * types * len(stations) ** ends
    )


def count(rows: Rows, condition: str) -> float:
    """The riders of the rows that meet the condition, from a tally."""
    meeting = rows.tallied(f"{condition} AS meets").only("meets")
    return meeting.select(f"coalesce({rows.summed()}, 0) AS riders").riders[0].item()


UNPAIRED = "coalesce(origin = destination, true)"


def left_out(rows: Rows, noun: str, number: float | None = None) -> list[Sentence]:
    """The note on those of the rows that have no pair of stations. Give their `number` if known."""
    unpaired = count(rows, UNPAIRED) if number is None else number
    why = "with no destination, or ending at the station of departure"
    text = f"Left out: {words.count(unpaired, noun)} {why}."
    return [Sentence(text, rows.only(UNPAIRED))] if unpaired else []


def looked_up(column: str, values: pd.Series) -> str:
    """SQL that turns a column of ids into the values of a Series indexed by them, or NULL."""
    if values.empty:
        return "NULL"
    # DuckDB parses one long text much sooner than thousands of literals, and makes a join of this.
    ids, found = (
        f"unnest({sql.literal(json.dumps(own))}::JSON::{SQL_TYPES[type(own[0])]}[])"
        for own in (values.index.tolist(), values.tolist())
    )
    listed = f"SELECT {ids} AS listed_id, {found} AS listed_value"
    return f"(SELECT listed_value FROM ({listed}) WHERE listed_id = {column})"


def place_among(column: str, ids: Sequence[str]) -> str:
    """SQL for the place of a column's id among these, from 0. Another id is an error."""
    return f"enum_code(CAST({column} AS ENUM({', '.join(map(sql.literal, ids))})))"
