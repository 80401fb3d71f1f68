"""What is taken over from an earlier file with the same columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ridelens.data.reading.choosing import choose_kind
from ridelens.data.reading.header import unique_names
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.options import ONE_FILE_ONLY
from ridelens.data.reading.plan import AUTO
from ridelens.data.reading.survey import survey
from ridelens.data.reading.table import Table, layout
from ridelens.data.store.manifest import Load, Source

OF_THE_LOAD = frozenset({"overlap", "replace"})
"""Options that say how a file joins those already loaded, and not how it is read."""
TRAVEL = {"rides", "taps"}


@dataclass(frozen=True)
class Memory:
    source: Source
    """The latest file that had these columns."""
    answers: Mapping[str, str]
    """Those on which the files like it in its load agree."""
    date_order: str | None

    def roles(self, table: Table, given: Mapping[str, str]) -> dict[str, str]:
        """The earlier roles, but for the columns that the user has now given another."""
        moved = {table.find(column) for column in given.values()}
        known = kinds()[self.source.kind].roles
        return {
            role: column
            for role, column in self.source.columns.items()
            if role in known and (not column or table.find(column) not in moved)
        }

    def kind_holds(self, table: Table, given: Mapping[str, str]) -> bool:
        """A kind that a user chose holds. One that was guessed gives way to a better reading."""
        source = self.source
        if source.kind_chosen:
            return True
        kind, doubt = choose_kind(table, given)
        if not doubt:
            return kind == source.kind or {kind, source.kind} == TRAVEL
        # Format 1 accepted a guess that left columns unexplained.
        with_roles = self.roles(table, given) | dict(given)
        return source.read_in_format > 1 or choose_kind(table, with_roles) == (source.kind, None)


def recall(
    table: Table, its_looks: tuple[str, ...], loads: Sequence[Load], kind: str = AUTO
) -> Memory | None:
    """From the latest load that had a file like this table, and of this kind."""
    for load in reversed(loads):
        headers = {source.header for source in load.sources}
        same = {header for header in headers if layout(header) == table.layout}
        alike = [
            source
            for source in load.sources
            if source.header in same and source.looks == its_looks and kind in (AUTO, source.kind)
        ]
        if alike := [source for source in alike if source.name == table.name] or alike:
            agreed = _agreed(alike)
            specs = kinds()[alike[-1].kind].options.specs().keys() - ONE_FILE_ONLY - OF_THE_LOAD
            answers = {name: text for name, text in agreed.items() if name in specs}
            return Memory(alike[-1], answers, agreed.get("date_order"))
    return None


def has_header(table: Table) -> bool:
    return table.header != unique_names([""] * len(table.header))


def looks(table: Table) -> tuple[str, ...]:
    """What tells one table without a header from another of its width. It holds no value."""
    if has_header(table):
        return ()
    found, columns = [], list(survey(table).values())
    for at, column in enumerate(columns):
        twins = [
            number for number, other in enumerate(columns[:at], 1) if column.shares_values(other)
        ]
        if column.looks == "number":
            found.append(_kind_of_number(column.values))
        elif column.looks == "text" and twins:
            found.append(f"text as in column {twins[0]}")
        else:
            found.append(column.looks)
    return tuple(found)


def _kind_of_number(values: pd.Series) -> str:
    if values.str.contains(r"[.,]\d*[1-9]").any():
        return "fraction"
    widths = values.str.len()
    return f"{widths.max()} digits" if widths.min() == widths.max() >= 3 else "number"


def _agreed(sources: Sequence[Source]) -> dict[str, str]:
    given: dict[str, set[str]] = {}
    for source in sources:
        for name, text in source.options.items():
            given.setdefault(name, set()).add(text)
    return {name: texts.pop() for name, texts in given.items() if len(texts) == 1}
