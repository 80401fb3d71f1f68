"""How files were read, in a few lines however many they are."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ridelens.data import words
from ridelens.data.reading.encodings import ENCODINGS
from ridelens.data.reading.table import layout
from ridelens.data.store.manifest import Source

MOST_ACCOUNTS = 12
"""Of more files than this, only the first and the last are told of."""
MOST_NOTES = 4
SHEET = ", sheet "


@dataclass(frozen=True)
class LikeSources:
    """Sources of one kind, with the same columns in the same roles."""

    sources: Sequence[Source]
    are_all: bool = True
    """Whether the heading above names no other file."""

    @property
    def names(self) -> str:
        return title([source.name for source in self.sources])

    @property
    def size(self) -> str:
        """Such as `1,200 rows of rides, UTF-8 text`."""
        rows = words.count(sum(source.rows for source in self.sources), "row")
        used = dict.fromkeys(filter(None, (s.options.get("encoding") for s in self.sources)))
        text = f", {words.listing(ENCODINGS.get(name, name) for name in used)} text" if used else ""
        return f"{rows} of {self.sources[0].kind}{text}"

    @property
    def accounts(self) -> list[tuple[str, str]]:
        """What each line is about, and what it says. A lone file needs no name."""
        told = [source for source in self.sources if source.account]
        told.sort(key=lambda source: source.first_day or dt.date.min)
        if len(self.sources) == 1 and self.are_all:
            return [("", source.account) for source in told]
        if len(told) <= MOST_ACCOUNTS:
            book = _workbook([source.name for source in self.sources]) if self.are_all else ""
            return [
                (source.name.removeprefix(book and book + SHEET), source.account) for source in told
            ]
        first, *_, last = told
        whole = words.count(sum(source.rows for source in told), "row")
        if days := [day for source in told for day in (source.first_day, source.last_day) if day]:
            whole += f", {words.period(min(days), max(days))}"
        return [
            (f"All {len(told):,} files", f"{whole}."),
            (f"The first, {first.name}", first.account),
            (f"The last, {last.name}", last.account),
        ]

    @property
    def unused(self) -> str:
        columns = dict.fromkeys(column for source in self.sources for column in source.unused)
        noun = "Column" if len(columns) == 1 else "Columns"
        return f"{noun} not used: {words.listing(columns, 20)}." if columns else ""

    @property
    def notes(self) -> list[str]:
        """Each once. Of those that differ only in their numbers, one stands for the rest."""
        alike: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for source in self.sources:
            for note in source.notes:
                alike[re.sub(r"\d[\d,.]*", "0", note)].append((source.name, note))
        lines = []
        for found in alike.values():
            names, notes = zip(*found, strict=True)
            if len(set(notes)) == 1:
                everywhere = self.are_all and len(names) >= len(self.sources)
                lines.append(notes[0] if everywhere else f"{words.listing(names, 3)}: {notes[0]}")
            elif len(found) <= MOST_NOTES:
                lines += [f"{name}: {note}" for name, note in found]
            else:
                lines.append(f"{names[0]}: {notes[0]} {len(found) - 1:,} more files have the like.")
        return lines


def like_sources(sources: Sequence[Source]) -> list[LikeSources]:
    groups: dict[tuple[object, ...], list[Source]] = defaultdict(list)
    for source in sources:
        roles = sorted((role, layout([name])) for role, name in source.columns.items() if name)
        groups[source.kind, layout(source.header), *roles].append(source)
    return [LikeSources(group) for group in groups.values()]


def title(names: Sequence[str]) -> str:
    """What a heading calls these tables."""
    if book := _workbook(names):
        return f"{book}, {len(names):,} sheets"
    return words.listing(names, 3)


def _workbook(names: Sequence[str]) -> str:
    """The one workbook of which these are several sheets, or ''."""
    books = {name.rpartition(SHEET)[0] for name in names}
    return books.pop() if len(books) == 1 and len(names) > 1 else ""


def left_out(names: Sequence[str]) -> str:
    return f"Left out, as nothing to load: {words.listing(names, 20)}." if names else ""
