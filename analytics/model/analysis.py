"""What analyses of riders have in common."""

from typing import TypeVar

import pandas as pd

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.sending import Basis, Sentence
from ridelens.analytics.model import network
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.ridership import Rows
from ridelens.data.store.dataset import Dataset

F = TypeVar("F", bound=Filters)


class RiderAnalysis(Analysis[F]):
    """An analysis whose settings include the filters."""

    def __init__(self, dataset: Dataset, settings: F) -> None:
        super().__init__(dataset, settings)
        settings.check(dataset.facts)

    @property
    def rows(self) -> Rows:
        """What it works on. By default, the rides within the filters."""
        return Rows(self.dataset, self.settings.where())

    @property
    def rests_on(self) -> Basis:
        return self.rows

    @property
    def people(self) -> str:
        return "cards" if self.dataset.facts.with_card else "rides"

    @property
    def scope(self) -> dict[str, Sentence]:
        return self.settings.scope(self.dataset)

    def named(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """The rows, with a name column beside each of these columns of station ids."""
        return network.named(rows, network.stations(self.dataset), *columns)
