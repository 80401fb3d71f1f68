"""The words in which an analysis declares what may be sent of it. `redaction` acts on them.

The people behind a number are whoever made it: cards, or riders where there are no card ids, or
walks. Nothing is sent that rests on some of them but fewer than 5.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import pandas as pd

LEAST_PEOPLE = 5


class Countable(Protocol):
    def people(self) -> float: ...


@dataclass(frozen=True)
class Cited:
    """Rows of a table, by their labels. What cites them is withheld if any of them is."""

    table: str
    """Where a table has several `Cells`, `table.amount` names the one that is meant."""
    rows: Sequence[Hashable]


Basis = int | float | Countable | Cited
"""What something rests on: a number of people, rows whose people can be counted, or cells."""


class Sentence(str):
    """A sentence of the page, with what it rests on beyond the result as a whole. It is sent as it
    is, or not at all."""

    rests_on: tuple[Basis, ...]

    def __new__(cls, text: str, *rests_on: Basis) -> Self:
        sentence = super().__new__(cls, text)
        sentence.rests_on = rests_on
        return sentence


@dataclass(frozen=True)
class Never:
    """It is not sent."""

    reason: str = "it shows single people"


@dataclass(frozen=True)
class Whole:
    """It is sent as it is, or not at all: for curves, fits, and whatever counts no people."""

    rests_on: Callable[[Any], Basis] | None = None
    """Of the result: what it rests on, if that is less than the whole result does."""


NEVER, WHOLE = Never(), Whole()


@dataclass(frozen=True)
class Total:
    """Rows that add up to something that is sent too, so one of them is never withheld alone."""

    by: tuple[str, ...] | Callable[[Any], pd.DataFrame] = ()
    """The columns in which the rows of one sum agree. Or a function of the result that gives such
    columns, indexed by the labels of the rows; a row may then lie in several sums, or in none."""
    of: str = ""
    """The table whose rows hold these sums, named as in `Cited`. By default they are simply known."""
    called: tuple[str, ...] = ()
    """What that table calls the columns, if their names differ."""
    times: str = ""
    """The column that each amount is multiplied by in the sum, if any."""
    may_fall_short: bool = False
    """Whether a total in `of` may hold more than these rows, as boardings hold round trips."""
    goes_first: bool = False
    """Whether the total in `of` is withheld in preference to a further one of these rows."""


GRAND_TOTAL = Total()


@dataclass(frozen=True)
class Cells:
    """Each row counts people, and is withheld if they are too few."""

    noun: str
    """What the rows are, in the plural: 'flows'."""
    keys: tuple[str, ...]
    """The columns that say which row it is. They stay, and so do their `_name` columns."""
    amount: str
    """The column that tells which row is the next smallest."""
    people: str | Callable[[Any], pd.DataFrame]
    """The column that counts the people behind each row. Or a function of the result that gives the
    keys and `people`; of several rows with the same keys, the one with the fewest decides."""
    totals: tuple[Total, ...] = (GRAND_TOTAL,)
    columns: tuple[str, ...] = ()
    """The columns that are withheld. By default, all but the keys and `labels`."""
    labels: tuple[str, ...] = ()
    """Further columns that describe a row and count nobody."""
    anonymous: bool = False
    """Whether the keys themselves trace a journey. Files then do not list the withheld rows."""


@dataclass(frozen=True)
class Follows:
    """Each row is withheld if the row with the same keys is withheld from another table."""

    table: str
    keys: tuple[str, ...]
    labels: tuple[str, ...] = ()
    """Further columns that describe a row and count nobody."""
    within: Callable[[Any], Any] = lambda result: result
    """Of the result: the result that has the other table, if that is another."""
    absent_is_nobody: bool = False
    """Whether a row that the other table lacks counts nobody, and is sent. Otherwise it is withheld."""


Rule = Never | Whole | Cells | Follows
