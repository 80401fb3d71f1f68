"""What analyses of riders have in common."""

from dataclasses import replace
from typing import ClassVar, TypeVar

import pandas as pd

from ridelens.analytics.engine.analysis import Analysis, drawn
from ridelens.analytics.engine.sending import WHOLE, Basis, Sentence
from ridelens.analytics.model import network
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.data.store.dataset import Dataset

F = TypeVar("F", bound=Filters)


class RiderAnalysis(Analysis[F]):
    """An analysis whose settings include the filters."""

    works_from: ClassVar[Wanted | None] = None
    """What it wants of a source of riders. Without this, it works from the rides alone."""

    def __init__(self, dataset: Dataset, settings: F) -> None:
        super().__init__(dataset, settings)
        settings.check(dataset.facts)

    @classmethod
    def check(cls, dataset: Dataset) -> None:
        if cls.works_from:
            cls.works_from.able(dataset.with_documents())
        super().check(dataset)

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
        return self.selection.notes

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
