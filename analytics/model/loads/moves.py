"""The rides or flows of a selection, read in batches and assigned to the network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.model import expansion, routing
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.loads import closure, hours_estimate
from ridelens.analytics.model.loads.assignment import NO_TIME, Columns, Ways, assignment, taken
from ridelens.analytics.model.loads.carried import is_on_a_whole_day
from ridelens.analytics.model.ridership import PAIRS, PLACES, Rows
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.service import supply
from ridelens.analytics.model.service.timetable import HOUR, has_service, timetable
from ridelens.data import interest, sql
from ridelens.data.store.dataset import Dataset

T = TypeVar("T")

SAME_RIDE = (
    "l.line = coalesce(r.line, '') AND l.origin = r.origin AND l.destination = r.destination"
)
MOMENTS = 6
"""Riders who are known only by the hour board at so many evenly spaced moments of it."""
BATCH_ROWS = 250_000
CARD = "CASE WHEN card NOT NULL THEN (hash(card) >> 2) + 1 ELSE 0 END::BIGINT AS card"
"""A number for each card, and 0 for riders without one."""


@dataclass(frozen=True)
class Moves:
    selection: Selection
    """Of all hours."""
    cards: tuple[Rows, ...] = ()
    """Only the cards that are in each of these."""
    closed: tuple[str, ...] = ()
    """Only the rides that begin or end at these stations."""
    is_moved: bool = False
    """Whether those rides begin or end next door instead."""

    @property
    def dataset(self) -> Dataset:
        return self.selection.source.dataset

    @property
    def counts(self) -> Selection | None:
        """The station counts from which its hours are estimated, if they are."""
        return hours_estimate.counts_for(self.selection)

    @property
    def has_hours(self) -> bool:
        return "hours" in self.selection.source.has or self.counts is not None

    @property
    def has_run_times(self) -> bool:
        return has_service(self.dataset) and bool(timetable(self.dataset).trips.seconds.any())

    @property
    def rows(self) -> Rows:
        rows = replace(self.selection.rows, cards=self.cards).only("origin <> destination")
        at_either_end = " OR ".join(sql.one_of(end, self.closed) for end in PAIRS)
        return rows.only(at_either_end) if self.closed else rows

    def hours(self, slots: np.ndarray) -> pd.Series:
        hours, is_unknown = pd.Series(slots + self.dataset.rules.day_start), slots == supply.ALL_DAY
        return hours.astype("Int64").mask(is_unknown) if is_unknown.any() else hours

    def reading(self, work: Callable[[], T], more: str = "") -> T:
        """For work that goes through the `batches`."""
        return self._read(more).reading(work)

    def batches(self, more: str = "") -> Iterator[tuple[Columns, Columns]]:
        """Moves, and their `Assignment`. Beside what that takes, a move has riders, expanded, is_whole (its
        day), is_in_mean, and the columns in `more`. One that no line serves has the ride -1."""
        running = supply.of(self.selection)
        ways = _ways(self.dataset.whole, self.closed if self.is_moved else ())
        assigned, has_middles = (
            assignment(ways, running is not None),
            self.counts and "exits" in self.counts.source.has,
        )
        query = self._query(running.day_types if running else (), more)
        with self.dataset.connect() as con:
            con.execute("SET preserve_insertion_order = false; SET streaming_buffer_size = '32MB'")
            con.register("numbered", ways.rides)
            if self.counts:
                con.register("shares", hours_estimate.shares(self.selection))
            for batch in con.sql(query).to_arrow_reader(BATCH_ROWS):
                interest.check()
                moves = {name: batch[name].to_numpy(False) for name in batch.schema.names}
                served = np.flatnonzero(moves["ride"] >= 0)
                own = taken({name: moves[name] for name in ("ride", "second", "day_type")}, served)
                aboard = assigned.of(
                    assigned.from_the_middle(own) if running and has_middles else own, running
                )
                yield moves, aboard | {"move": served[aboard["move"]]}

    @property
    def _is_to_the_second(self) -> bool:
        is_timed = self.selection.source.kind == "rides" and not self.dataset.facts.hourly
        return is_timed and self.has_run_times

    def _read(self, more: str) -> Rows:
        return self.rows if self._is_to_the_second or CARD in more else self.rows.tallied(*PLACES)

    def _query(self, day_types: tuple[str, ...], more: str) -> str:
        rows, start = self._read(more), self.dataset.rules.day_start
        hour, riders, joined = "r.hour", f"{rows.riders}::DOUBLE", ""
        if self.counts:
            hour, riders = "s.hour", f"{riders} * s.share"
            joined = "JOIN shares s ON s.origin = r.origin AND s.destination = r.destination"
        second = f"({hour}::INTEGER + {24 - start}) % 24 * {HOUR}"
        if self._is_to_the_second:
            second = f"(epoch_ms(start) // 1000 - {start * HOUR}) % {24 * HOUR}"
        listed = ", ".join(map(sql.literal, day_types))
        day_type = f"list_position([{listed}], coalesce(day_type::TEXT, '')) - 1"
        weight = expansion.weight(self.dataset) if self.selection.source.kind == "rides" else 1
        query = f"""
            SELECT coalesce(ride, -1)::INTEGER AS ride, coalesce({second}, {NO_TIME})::INTEGER AS second,
                   coalesce({day_type if len(day_types) > 1 else 0}, 0)::TINYINT AS day_type,
                   is_whole, is_in_mean, {riders} AS riders, {riders} * weight AS expanded, {more}
            FROM (SELECT *, {weight} AS weight,
                         coalesce({is_on_a_whole_day(self.selection)}, false) AS is_whole,
                         coalesce({MeanDay.of(self.selection).where}, false) AS is_in_mean
                  FROM {rows.sql()}) r {joined}
            LEFT JOIN numbered l ON {SAME_RIDE}"""
        if self._is_to_the_second:
            return query
        query = f"""SELECT * EXCLUDE (riders, expanded), sum(riders) AS riders, sum(expanded) AS expanded
                    FROM ({query}) GROUP BY ALL"""
        if not (self.has_run_times and self.has_hours):
            return query
        step = HOUR // MOMENTS
        return f"""
            SELECT m.* REPLACE (
                CASE WHEN second = {NO_TIME} THEN second ELSE second + moment END::INTEGER AS second,
                riders / {MOMENTS} AS riders, expanded / {MOMENTS} AS expanded)
            FROM ({query}) m, range({step // 2}, {HOUR}, {step}) moments(moment)"""


@lasting
def _ways(dataset: Dataset, closed: tuple[str, ...]) -> Ways:
    """Of all the dataset's rides or, if any stations are `closed`, of theirs when moved next door."""
    legs = closure.moved_legs(dataset, closed) if closed else routing.legs(dataset)
    return Ways.of(dataset, legs)
