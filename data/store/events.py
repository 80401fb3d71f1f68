"""The users' calendar of events, such as a strike, works or a fare rise."""

import datetime as dt
from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from ridelens.data import words
from ridelens.data.errors import InputError, StoreError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Record
from ridelens.data.store.workspace import Workspace

DOCUMENT = "events"
LONGEST_NAME = 60
EventKind = Literal["passing", "closure", "lasting"]
KINDS: dict[EventKind, str] = {
    "passing": "Unusual days: a strike, a storm, a festival",
    "closure": "A closure of stations or lines",
    "lasting": "A lasting change: a fare rise, a new timetable",
}


class Event(Record):
    name: str
    kind: EventKind = "passing"
    first: dt.date
    last: dt.date | None = None
    """None for a lasting change, and for a closure whose end is not known."""
    stations: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    """With neither stations nor lines, it is of the whole network."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not 0 < len(self.name) <= LONGEST_NAME:
            raise ValueError(f"An event needs a name, of up to {LONGEST_NAME} characters.")
        if not all(1900 <= day.year <= 2100 for day in (self.first, self.last or self.first)):
            raise ValueError("An event's dates must lie between 1900 and 2100.")
        if self.last and self.last < self.first:
            raise ValueError("An event cannot end before it begins.")
        if self.last and self.kind == "lasting":
            raise ValueError("A lasting change has no last day.")
        return self

    @classmethod
    def checked(cls, **values: object) -> Self:
        """From what a user typed. Unusual days with no last day are one day."""
        values["name"] = " ".join(str(values.get("name") or "").split())
        if values.get("kind", "passing") == "passing":
            values["last"] = values.get("last") or values.get("first")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            if not problem["loc"]:
                raise InputError(problem["msg"].removeprefix("Value error, ")) from None
            name = problem["loc"][0]
            wanted = (
                words.listing(KINDS, joint="or") if name == "kind" else "a date, like 2025-12-24"
            )
            raise InputError(f"An event's {name} must be {wanted}.") from None

    @property
    def is_everywhere(self) -> bool:
        return not (self.stations or self.lines)

    @property
    def when(self) -> str:
        return (
            words.period(self.first, self.last) if self.last else f"from {words.date(self.first)}"
        )


class _Calendar(Record):
    format: int = Field(default=1, le=1)
    events: tuple[Event, ...] = ()


def read(dataset: Dataset) -> tuple[Event, ...]:
    """In order of date. They are no part of `Dataset.identity`, so a new one scans no rides again."""
    has_any = DOCUMENT in dataset.manifest.documents
    return _parse(dataset.diagnosis.document(DOCUMENT) if has_any else None)


def add(dataset: Dataset, *events: Event) -> Dataset:
    known = set(dataset.select("SELECT station FROM stations").station)
    lines = {*dataset.facts.lines, *dataset.select("SELECT DISTINCT line FROM stops").line}
    for event in events:
        for noun, named, there in (
            ("station", event.stations, known),
            ("line", event.lines, lines),
        ):
            for absent in (each for each in named if each not in there):
                raise InputError(f"{dataset.name} has no {noun} {absent}.")
    return _edit(dataset, lambda now: [*now, *events])


def remove(dataset: Dataset, event: Event) -> Dataset:
    return _edit(dataset, lambda now: [other for other in now if other != event])


def _edit(dataset: Dataset, change: Callable[[list[Event]], list[Event]]) -> Dataset:
    def edited(content: bytes | None) -> bytes | None:
        events = sorted(dict.fromkeys(change(list(_parse(content)))), key=lambda event: event.first)
        return _Calendar(events=tuple(events)).model_dump_json().encode() if events else None

    return Workspace.holding(dataset).edit_document(dataset.name, DOCUMENT, edited)


def _parse(content: bytes | None) -> tuple[Event, ...]:
    try:
        return _Calendar.model_validate_json(content or b"{}").events
    except ValidationError as error:
        raise StoreError(
            "This dataset's events are damaged, or were stored by a newer ridelens."
        ) from error
