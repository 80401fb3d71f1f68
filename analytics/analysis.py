"""The shape that every analysis has."""

import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import cachetools
import pandas as pd

from ridelens.analytics.cache import stage
from ridelens.analytics.filters import Filters
from ridelens.analytics.privacy import Cells
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.settings import Settings
from ridelens.data.store.dataset import Dataset

S = TypeVar("S", bound=Settings)
T = TypeVar("T")

NO_TYPE = "Not given"
"""Stands for the fare type of rides that have none."""
NO_RIDES_LEFT = "No rides are left with these filters. Widen them."


@dataclass(frozen=True)
class Need:
    """Something that a dataset must have, and what to tell the user if it does not."""

    is_met: Callable[[Dataset], bool]
    otherwise: str

    def check(self, dataset: Dataset) -> None:
        if not self.is_met(dataset):
            raise CannotAnswer(self.otherwise)


RIDES = Need(lambda d: d.facts.rides > 0, "This dataset has no rides yet. Load rides or taps.")
DESTINATIONS = Need(
    lambda d: d.facts.with_destination > 0,
    "This needs to know where rides end. Load rides with a destination column, or taps with "
    "exits, or station coordinates so that exits can be inferred.",
)
CARDS = Need(
    lambda d: d.facts.with_card > 0,
    "This follows each card from ride to ride. Load rides or taps that have a card column.",
)
MINUTES = Need(
    lambda d: not d.facts.hourly,
    "This needs times to the minute, and some of this dataset's files give only the hour.",
)


class lazy(Generic[T]):
    """An attribute that is computed when first read.

    Before Python 3.12, functools.cached_property would make all browsers wait for one lock.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> T:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class table(lazy[pd.DataFrame]):
    """A lazy attribute that is a named table. Its docstring is its entry in the reference."""

    def __get__(self, instance: Any, owner: Any = None) -> pd.DataFrame:
        if instance.unsent is None or self.compute.__name__ in instance.derived:
            return super().__get__(instance, owner)
        rows = instance.__dict__[self.compute.__name__] = instance.withhold(self.compute.__name__)
        return rows


class Analysis(Generic[S]):
    """From a dataset and settings to a one-sentence finding and named tables.

    A subclass names itself and its settings class, and writes `finding` and its `@table` methods
    on top of `@stage` functions. Pages and the command line both get it from `of`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    settings_class: ClassVar[type[Settings]]
    needs: ClassVar[tuple[Need, ...]] = ()
    private: ClassVar[tuple[str, ...]] = ()
    """Tables with a row for each card or person. They are never sent."""
    derived: ClassVar[tuple[str, ...]] = ()
    """Tables that only add up other tables. For sending, they add up what is left of those."""

    def __init__(self, dataset: Dataset, settings: S) -> None:
        self.check(dataset)
        if isinstance(settings, Filters):
            settings.check(dataset.facts)
        self.dataset = dataset
        self.settings = settings
        self.unsent: Self | None = None
        """If this is a result for sending, the full one that it is made from."""
        self.pictures: dict[str, Any] = {}
        """Figures drawn from it, kept so that moving a slider back costs nothing."""
        self.withheld: dict[str, str] = {}
        """For each table read so far that lost rows, a sentence on how much."""

    @classmethod
    def check(cls, dataset: Dataset) -> None:
        for need in cls.needs:
            need.check(dataset)

    @classmethod
    def of(cls, dataset: Dataset, settings: S | None = None, **values: Any) -> Self:
        """The cached result for these settings, or for the defaults with `values` changed."""
        settings = cast(S, (settings or cls.settings_class()).changed(**values))
        others = *dataset.manifest.documents.values(), *cls.also_reads(dataset, settings)
        return cast(Self, _result(cls, dataset, settings, *others))

    @classmethod
    def also_reads(cls, dataset: Dataset, settings: S) -> tuple[Dataset, ...]:
        """Other datasets, a change to which must not leave this result cached."""
        return ()

    def with_settings(self, **values: Any) -> Self:
        other = self.of(self.dataset, self.settings, **values)
        return other.for_sending() if self.unsent else other

    def for_sending(self) -> Self:
        """The same result without its private tables, and without the small `cells`."""
        sent = type(self)(self.dataset, self.settings)
        sent.unsent = self.unsent or self
        return sent

    def cells(self) -> dict[str, "Cells"]:
        """The tables whose rows count riders, and so could point to a few of them."""
        return {}

    def withhold(self, name: str) -> pd.DataFrame:
        assert self.unsent
        if name in self.private:
            raise CannotAnswer("This shows single riders, so it is not sent.")
        rows, cells = self.unsent[name], self.unsent.cells().get(name)
        if cells is None or not (small := cells.too_few(rows)).any():
            return rows
        amount = words.count(round(rows.loc[small, cells.amount].sum()), cells.noun)
        if small.all():
            raise CannotAnswer(
                f"All {amount} lie in cells of fewer than 5 cards, which are withheld."
            )
        self.withheld[name] = (
            f"Withheld: {amount} in {words.count(small.sum(), 'cell')} of fewer than 5 cards."
        )
        return rows[~small].reset_index(drop=True)

    @property
    def finding(self) -> str:
        raise NotImplementedError

    @property
    def notes(self) -> list[str]:
        """What a reader of the finding must also know, such as what was left out."""
        return []

    @classmethod
    def tables(cls) -> dict[str, str]:
        """Each table's name, with its description."""
        return {
            name: " ".join((inspect.getdoc(member.compute) or "").split())
            for name, member in vars(cls).items()
            if isinstance(member, table)
        }

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.tables():
            raise InputError(
                f"{self.name} has no table {name}. It has: {', '.join(self.tables())}."
            )
        return getattr(self, name)

    def named(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """The rows, with a name column beside each of these columns of station ids."""
        names = stations(self.dataset)["name"]
        return rows.assign(**{f"{column}_name": rows[column].map(names) for column in columns})


@cachetools.cached(cachetools.LRUCache(24), lock=threading.Lock())
def _result(
    analysis: type[Analysis], dataset: Dataset, settings: Settings, *others: object
) -> Analysis:
    return analysis(dataset, settings)


@stage
def stations(dataset: Dataset) -> pd.DataFrame:
    """The dataset's stations, indexed by id."""
    return dataset.select("FROM stations").set_index("station")


@stage
def stops(dataset: Dataset) -> pd.DataFrame:
    """line, course, position, station."""
    return dataset.select("FROM stops")
