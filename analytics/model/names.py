"""What fare types, lines, areas, segments and clusters are called: by their users, or else by us."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.data.errors import InputError
from ridelens.data.store import names as stored
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.names import GivenName, NamedKind
from ridelens.data.store.workspace import Workspace

LONGEST = 60
LINE_COLUMNS = ("line", "from_line", "to_line")


@dataclass(frozen=True)
class Subjects:
    """The things of one kind that a page shows, and that a user can name. Each has a key."""

    kind: NamedKind
    suggested: Mapping[Any, str]
    given: Mapping[Any, list[GivenName]]
    """The stored names that each one bears."""
    shown: Mapping[Any, str]
    recognised_by: Callable[[Any], dict[str, Any]]
    """From a key to the fields of a `GivenName` that will find that subject again."""

    def rename(self, dataset: Dataset, names: Mapping[Any, str]) -> Dataset:
        """Store these names, by key. An empty one brings the suggested name back."""
        names = {key: " ".join(name.split()) for key, name in names.items()}
        after = {**self.shown, **{key: name or self.suggested[key] for key, name in names.items()}}
        for name in filter(None, names.values()):
            if len(name) > LONGEST:
                raise InputError(f"A name can have up to {LONGEST} characters.")
            if list(after.values()).count(name) > 1:
                raise InputError(f"Two of them would be called “{name}”. Names must differ.")
        replaced = [old for key in names for old in self.given.get(key, [])]
        new = [
            GivenName(kind=self.kind, name=name, **self.recognised_by(key))
            for key, name in names.items()
            if name
        ]

        def stays(old: GivenName) -> bool:
            return old not in replaced and not (
                old.kind == self.kind and old.name in names.values()
            )

        return stored.edit(
            Workspace.holding(dataset), dataset.name, lambda now: [*filter(stays, now), *new]
        )


@dataclass(frozen=True)
class Names:
    """A dataset's names. A cached function that reads them must take them as an argument."""

    version: tuple[str, str | None]
    stored: tuple[GivenName, ...] = field(compare=False)
    fare_types: Subjects = field(compare=False)
    lines: Subjects = field(compare=False)

    @staticmethod
    def of(dataset: Dataset) -> "Names":
        return _read(dataset.with_documents(), dataset.manifest.documents.get(stored.DOCUMENT))

    def fare_type(self, value: str) -> str:
        return self.fare_types.shown.get(value, value)

    def line(self, value: str) -> str:
        return self.lines.shown.get(value, value)

    def line_phrase(self, value: str) -> str:
        """For a sentence: 'line 12', but 'Red Line' and 'Airport express'."""
        name = self.line(value) or "the line"
        is_phrase = re.search(r"\bline\b", name, re.IGNORECASE) or (name != value and " " in name)
        return name if is_phrase else f"line {name}"

    def line_beside_a_number(self, value: str) -> str:
        """'Red', but 'line 12'."""
        return self.line_phrase(value) if self.line(value).isdecimal() else self.line(value)

    def beside(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, with a name column for their fare types and lines if users have named any."""
        namers = {"rider_type": self.fare_type} if self.fare_types.given else {}
        namers |= dict.fromkeys(LINE_COLUMNS, self.line) if self.lines.given else {}
        return rows.assign(**{
            f"{column}_name": rows[column].astype(object).map(name)
            for column, name in namers.items()
            if column in rows
        })  # fmt: skip

    def of_groups(
        self, kind: NamedKind, suggested: Mapping[int, str], group_of: Callable[[], pd.Series]
    ) -> Subjects:
        """For groups that sliders make anew. `group_of` gives each member's group, by its id.

        A name goes to the group that holds the largest part of what was named, provided that most
        of that group was in it.
        """
        claims = []
        for given in (each for each in self.stored if each.kind == kind):
            groups = group_of()
            inside, outside = (
                groups[groups.index.isin(ids)].value_counts().reindex(suggested, fill_value=0)
                for ids in (given.members, given.others)
            )
            if len(heirs := inside[inside > outside]):
                heir = heirs.idxmax()
                claims.append((inside[heir] / (inside.sum() + outside[heir]), heir, given))
        bearers = {key: [given] for _, key, given in sorted(claims, key=lambda claim: claim[0])}

        def recognised_by(key: int) -> dict[str, Any]:
            groups = group_of()
            inside = (groups == key).to_numpy()
            return {"members": tuple(groups.index[inside]), "others": tuple(groups.index[~inside])}

        shown = {**suggested, **{key: own[0].name for key, own in bearers.items()}}
        return Subjects(kind, suggested, bearers, distinct(shown), recognised_by)


def by_value(names: Iterable[GivenName], kind: NamedKind, suggested: Mapping[str, str]) -> Subjects:
    """For subjects that the files spell out."""
    given = {each.value: [each] for each in names if each.kind == kind and each.value in suggested}
    shown = {**suggested, **{value: own[0].name for value, own in given.items()}}
    return Subjects(kind, suggested, given, distinct(shown), lambda value: {"value": value})


def with_ids(names: pd.Series, ids: pd.Series) -> pd.Series:
    """A name that several bear gets the id after it."""
    return names.mask(names.duplicated(keep=False), names + " (" + ids + ")")


def distinct(names: Mapping[Any, str]) -> dict[Any, str]:
    """The second to bear a name gets (2) after it, and so on."""
    rows = pd.Series(list(names.values()), dtype="str")
    number = rows.groupby(rows).cumcount() + 1
    return dict(
        zip(names, rows.mask(number > 1, rows + " (" + number.astype("str") + ")"), strict=True)
    )


@cached
def _read(dataset: Dataset, version: str | None) -> Names:
    given, facts = stored.read(dataset), dataset.facts
    # A bare code would be taken for a count.
    types = {
        value: value if any(map(str.isalpha, value)) else f"Fare type {value}"
        for value in facts.rider_types
    }
    listed = dataset.select("SELECT DISTINCT line FROM stops WHERE line IS NOT NULL").line
    lines = {line: line for line in sorted({*facts.lines, *listed})}
    files = {
        PurePosixPath(source.name).name.partition(".")[0] for source in dataset.manifest.sources
    }
    lines |= _from_file_names([line for line in lines if line in files])
    return Names(
        (dataset.version, version),
        given,
        by_value(given, "fare_type", types),
        by_value(given, "line", lines),
    )


def _from_file_names(lines: list[str]) -> dict[str, str]:
    """For lines that go by their file's name: as few of its last words as tell them apart."""
    parts = {line: re.split(r"[_\s]+", line) for line in lines}
    for count in range(1, max(map(len, parts.values()), default=0) + 1):
        tails = {line: " ".join(own[-count:]) for line, own in parts.items()}
        if len(set(tails.values())) == len(tails):
            return {line: re.sub(r"(?<=[a-z]{3})(?=\d)", " ", tail) for line, tail in tails.items()}
    return {}
