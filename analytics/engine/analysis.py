"""The shape that every analysis has."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.keys import describe
from ridelens.analytics.engine.sending import Basis, Rule, Sentence
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.rules import Rules
from ridelens.data.settings import Settings
from ridelens.data.store.dataset import Dataset

S = TypeVar("S", bound=Settings)
T = TypeVar("T")


@dataclass(frozen=True)
class Need:
    """Something that a dataset must have, and what to tell the user if it does not."""

    is_met: Callable[[Dataset], bool]
    otherwise: str

    def check(self, dataset: Dataset) -> None:
        if not self.is_met(dataset):
            raise CannotAnswer(self.otherwise)


class lazy(Generic[T]):
    """An attribute of an analysis that is computed when first read, and kept in the cache."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.name, self.compute = compute.__name__, cached(compute)
        self.__doc__ = compute.__doc__

    def __get__(self, result: Any, owner: Any = None) -> T:
        if result is None:
            return cast(T, self)
        value = result.__dict__[self.name] = self.compute(result)
        return value


class Declared(lazy[T]):
    """A lazy attribute with rules for what may be sent of it."""

    def __init__(
        self, compute: Callable[[Any], T], rules: tuple[Rule, ...], is_table: bool, optional: bool
    ) -> None:
        if not rules or not all(isinstance(rule, Rule) for rule in rules):
            raise TypeError(f"{compute.__qualname__} does not declare what may be sent of it.")
        super().__init__(compute)
        self.rules, self.is_table, self.optional = rules, is_table, optional


def table(
    rule: Rule, *more: Rule, optional: bool = False
) -> Callable[[Callable[[Any], pd.DataFrame]], Declared[pd.DataFrame]]:
    """Declare a named table, and what may be sent of it. Its docstring lists its columns.

    A figure is withheld whole when every row of a table that it reads is, unless that is `optional`.
    """
    if not isinstance(rule, Rule):
        raise TypeError("A table declares what may be sent of it, as in @table(WHOLE).")
    return lambda compute: Declared(compute, (rule, *more), True, optional)


def drawn(
    rule: Rule, *more: Rule, optional: bool = False
) -> Callable[[Callable[[Any], T]], Declared[T]]:
    """Declare anything else that figures read. It is like `table`, but is no table of its own."""
    return lambda compute: Declared(compute, (rule, *more), False, optional)


class Analysis(Generic[S]):
    """From a dataset and settings to a one-sentence finding and named tables.

    A subclass names itself and its settings class, and writes `finding`, `rests_on` and its
    `@table` methods. Pages, the command line and files to send all show the same result.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    settings_class: ClassVar[type[Settings]]
    needs: ClassVar[tuple[Need, ...]] = ()
    documents: ClassVar[tuple[str, ...]] = ()
    """The dataset's documents that it reads. It sees no others, so they leave its results cached."""
    main_setting: ClassVar[str] = ""
    """The slider that a meeting asks about."""
    shortcut: ClassVar[str] = ""
    """How it gets its estimate, if that is not from a sample. It follows 'Estimate'."""
    takes_shortcut = False
    """Whether this is that estimate."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "settings_class" not in vars(cls):
            return
        for spec in cls.settings_class.specs().values():
            if {spec.name, spec.link} & Rules.model_fields.keys():
                raise TypeError(f"The setting {spec.name} of {cls.__name__} has a rule's name.")
        cls.__doc__ = "\n\n".join([inspect.cleandoc(cls.__doc__ or cls.title), *_manual(cls)])

    def __init__(self, dataset: Dataset, settings: S) -> None:
        self.check(dataset)
        self.dataset = dataset.with_documents(*self.documents)
        self.settings = settings
        self._identity = describe((type(self), self.dataset, settings, self.also_reads()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analysis) and self._identity == other._identity

    @classmethod
    def check(cls, dataset: Dataset) -> None:
        """Raise `CannotAnswer`, with what is lacking, unless the dataset has all that it needs."""
        for need in cls.needs:
            need.check(dataset.with_documents(*cls.documents))

    @classmethod
    def can_answer(cls, dataset: Dataset) -> bool:
        try:
            cls.check(dataset)
        except CannotAnswer:
            return False
        return True

    @classmethod
    def of(cls, dataset: Dataset, settings: S | None = None, **values: Any) -> Self:
        """The result on a dataset. Its tables are computed when first read, and then cached.

        `values` are settings by name, and replace those in `settings` or the defaults.
        """
        return cls(dataset, cast(S, (settings or cls.settings_class()).changed(**values)))

    def with_settings(self, **values: Any) -> Self:
        """The result on the same dataset, with these settings changed."""
        return self.of(self.dataset, self.settings, **values)

    def estimate(self) -> Self | None:
        """A quicker and rougher result, for the screen alone, if it has such a thing."""
        return self.as_shortcut() if self.shortcut else None

    def as_shortcut(self) -> Self:
        rough = type(self)(self.dataset, self.settings)
        rough.takes_shortcut, rough._identity = True, (rough._identity, self.shortcut)
        return rough

    @property
    def estimate_mark(self) -> str:
        """What the screen says of an estimate. Empty for an exact result."""
        if self.takes_shortcut:
            return f"Estimate {self.shortcut}"
        return f"Estimate from 1 card in {self.dataset.scale:,}" if self.dataset.sample else ""

    @property
    def main_slider(self) -> str:
        """`main_setting`, unless the other settings make another matter more."""
        return self.main_setting

    @property
    def main_value(self) -> float:
        """Of `main_slider`, also where that is left to ridelens."""
        return getattr(self.settings, self.main_slider)

    @property
    def is_large(self) -> bool:
        """Whether a page computes only what is in view."""
        return self.dataset.is_large

    def also_reads(self) -> tuple[object, ...]:
        """Whatever else it reads, a change to which must not leave this result cached."""
        return ()

    def with_names(self, rows: pd.DataFrame) -> pd.DataFrame:
        """One of its tables as it is handed out, with the names that users gave."""
        return rows

    @property
    def finding(self) -> Sentence:
        """The headline, as one sentence of text."""
        raise NotImplementedError

    @property
    def notes(self) -> list[Sentence]:
        """What a reader of the finding must also know, such as what was left out."""
        return []

    @property
    def rests_on(self) -> Basis:
        """The people behind the whole result. If they are too few, nothing of it is sent."""
        raise NotImplementedError

    @property
    def people(self) -> str:
        """What `rests_on` counts, in the plural."""
        return "people"

    @property
    def scope(self) -> dict[str, Sentence]:
        """The settings that narrow whom the result is about, each as a phrase: 'Working days'."""
        return {}

    @property
    def picks(self) -> dict[str, Sentence]:
        """Other settings whose values are ids or numbers, each as the name that it stands for."""
        return {}

    @classmethod
    def declared(cls) -> dict[str, Declared]:
        """All that may be read of a result when it is sent."""
        return {
            name: member
            for base in reversed(cls.__mro__)
            for name, member in vars(base).items()
            if isinstance(member, Declared)
        }

    @classmethod
    def tables(cls) -> dict[str, str]:
        """Each table's name, with its columns and their units."""
        return {
            name: " ".join((member.__doc__ or "").split())
            for name, member in cls.declared().items()
            if member.is_table
        }

    def __getitem__(self, name: str) -> pd.DataFrame:
        """A table by its name. It is shared with the cache, so copy it before changing it."""
        if name not in self.tables():
            raise InputError(
                f"{self.name} has no table {name}. It has: {', '.join(self.tables())}."
            )
        return self.with_names(getattr(self, name))


@describe.register
def _(value: Analysis) -> object:
    return value._identity


def _manual(analysis: type[Analysis]) -> list[str]:
    """The part of an analysis's docstring that follows from its declarations."""
    settings = [f"    {spec.summary}" for spec in analysis.settings_class.specs().values()]
    tables = [f"    {name}: {text}" for name, text in analysis.tables().items()]
    return [
        f"Call {analysis.__name__}.of(dataset, **settings), then read .finding, .notes and tables.",
        "\n".join(["Settings:", *(settings or ["    None."])]),
        "\n".join(["Tables, as result[name], each a pandas DataFrame:", *tables]),
    ]
