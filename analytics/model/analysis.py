"""What analyses of riders have in common."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar, Self, TypeVar

import pandas as pd

from ridelens.analytics.engine.analysis import Analysis, drawn, lazy
from ridelens.analytics.engine.sending import WHOLE, Basis, Sentence
from ridelens.analytics.model import estimate, network
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.names import Names, Subjects
from ridelens.analytics.model.ridership import PLACES, Rows
from ridelens.analytics.model.selection import Selection, Wanted, holiday_notes
from ridelens.data import sql, words
from ridelens.data.errors import RidelensError
from ridelens.data.store import events
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.events import Event

F = TypeVar("F", bound=Filters)

ONE_DAY = "from one day"
"""The shortcut of an analysis of the largest flows or the fullest stretches. It takes that where the
sample of cards is too thin for them."""


class RiderAnalysis(Analysis[F]):
    """An analysis whose settings include the filters."""

    works_from: ClassVar[Wanted | None] = None
    """What it wants of a source of riders. Without this, it works from the rides alone."""
    is_estimated: ClassVar[bool] = False
    """Whether a sample of cards, scaled up, gives its tables. It would not give those of a test."""

    def __init__(self, dataset: Dataset, settings: F) -> None:
        super().__init__(dataset, settings)
        settings.check(dataset)

    @classmethod
    def check(cls, dataset: Dataset) -> None:
        if cls.works_from:
            cls.works_from.able(dataset.with_documents())
        super().check(dataset)

    def estimate(self) -> Self | None:
        """A segment's cards are known only in the whole dataset."""
        if not self.is_estimated:
            return super().estimate()
        is_worth_it = self.dataset.facts.rides > 2 * estimate.SAMPLED_RIDES and self.is_of_rides
        if not is_worth_it or getattr(self.settings, "segment", None):
            return None
        sample = estimate.sampled(self.dataset)
        if self.shortcut == ONE_DAY and estimate.cards_a_station(sample) < estimate.CARDS_A_STATION:
            return None if self.reads_habits else self._of_one_day()
        return type(self)(sample, self.settings)

    def _of_one_day(self) -> Self | None:
        """Of the days that the mean day is of, the nearest to the middle of the dataset. So most
        filters share it."""
        with suppress(RidelensError):
            if (days := self.mean_day.selection) and len(days.dates) >= estimate.FEWEST_DAYS:
                every = days.source.whole_days()
                day = days.dates[abs(days.dates - every[len(every) // 2]).argmin()].date()
                alone = self.settings.changed(
                    from_date=day, to_date=day, day_types=(), without_days=()
                )
                return self.of(estimate.of_day(self.dataset, day), alone).as_shortcut()
        return None

    @property
    def reads_habits(self) -> bool:
        """Whether it goes by what cards do from day to day, which one day cannot show."""
        return False

    @property
    def called(self) -> Names:
        return Names.of(self.dataset.whole)

    def also_reads(self) -> tuple[object, ...]:
        return self.called, self.dataset.manifest.documents.get(events.DOCUMENT)

    @drawn(WHOLE)
    def events(self) -> tuple[Event, ...]:
        """Those that its figures mark. An event elsewhere than the filters' places is none of them."""
        return self.events_at(self.settings.stations, self.settings.lines)

    def events_at(self, stations: Sequence[str], lines: Sequence[str]) -> tuple[Event, ...]:
        """Those of the whole network, and those of these stations or lines. With neither, all."""
        every = events.read(self.dataset)
        if not (stations or lines):
            return every
        stops = network.stops(self.dataset)
        near = stops[stops.station.isin(stations) | stops.line.isin(lines)]
        places, routes = {*stations, *near.station}, {*lines, *near.line}
        return tuple(
            event
            for event in every
            if event.is_everywhere or places & {*event.stations} or routes & {*event.lines}
        )

    def with_names(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.called.beside(rows)

    @property
    def subjects(self) -> Subjects | None:
        """What it finds that users can name: its areas, segments or clusters."""
        return None

    @property
    def selection(self) -> Selection:
        """The one source that it works from, within the filters."""
        wanted = self.works_from or Wanted(kinds=("rides",))
        if getattr(self.settings, "segment", None):
            wanted = replace(wanted, details=(*wanted.details, "cards"))
        return wanted.select(self.dataset, self.settings.filters)

    @drawn(WHOLE)
    def is_of_rides(self) -> bool:
        """Only rides are expanded to official totals."""
        return not self.works_from or self.selection.source.kind == "rides"

    @property
    def rows(self) -> Rows:
        """What it works on. By default, the source's riders within the filters."""
        return self.selection.rows

    @property
    def notes(self) -> list[Sentence]:
        return [*self.selection.notes, *holiday_notes(self.selection.source)]

    @lazy
    def unplaced(self) -> Sentence:
        """For its maps: the riders whose station has no coordinates. Empty if there are none."""
        known, source = network.stations(self.dataset), self.selection.source
        if known.lat.isna().all() or not known.used[known.lat.isna()].any():
            return Sentence("")
        end = "origin" if "entries" in source.has else "destination"
        rows = self.selection.riders
        riders = rows.tallied(*PLACES).select(f"{end} AS station, sum(n)::DOUBLE AS n").dropna()
        lacking = riders[riders.station.map(known.lat).isna() & (riders.n > 0)]
        if lacking.empty:
            return Sentence("")
        noun = words.several("boarding" if source.noun == "ride" else source.noun)
        place = "place" if known.is_route.any() else "station"
        return Sentence(
            f"Not on the map: {words.count(len(lacking), place)} with no coordinates, where "
            f"{words.percent(lacking.n.sum(), riders.n.sum())} of {noun} are made.",
            rows.only(sql.one_of(end, lacking.station.tolist())),
        )

    @drawn(WHOLE)
    def mean_day(self) -> MeanDay:
        return MeanDay.of(self.selection)

    @property
    def rests_on(self) -> Basis:
        return self.rows

    @property
    def people(self) -> str:
        if not self.is_of_rides:
            return "riders"
        return "cards" if self.dataset.facts.with_card else "rides"

    @property
    def scope(self) -> dict[str, Sentence]:
        return self.settings.scope(self.dataset)

    def named(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """The rows, with a name column beside each of these columns of station ids."""
        return network.named(rows, network.stations(self.dataset), *columns)
