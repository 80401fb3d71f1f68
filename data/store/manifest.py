"""The one file that says what a dataset holds. docs/storage.md describes the format."""

import datetime as dt
import json
import os
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from ridelens.data import words
from ridelens.data.disk import patiently
from ridelens.data.errors import StoreError
from ridelens.data.rules import Rules
from ridelens.data.store.columns import Grain

FORMAT = 2
FILE_NAME = "manifest.json"

RIDERSHIP = ("rides", "taps", "flows", "counts", "visits")
"""The kinds of source that hold riders."""
BUILT_FROM = {
    "rides": ("rows", "places"),
    "taps": ("rows", "places"),
    "flows": ("flows", "places"),
    "counts": ("counts", "places"),
    "visits": ("visits", "places"),
    "stations": ("stations",),
    "totals": ("totals",),
}
"""The kinds that go into a build, with their tables. Others are queried as they were read."""


def new_id() -> str:
    return uuid.uuid4().hex[:16]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(Record):
    """One table of one file, as it was read."""

    id: str
    """Its folder under sources/."""
    name: str
    kind: str
    digest: str
    """SHA-256 of its content."""
    header: tuple[str, ...]
    columns: dict[str, str]
    options: dict[str, str]
    rows: int
    hourly: bool = False
    has_timetable: bool = False
    """Whether its folder also has the tables of `columns.TIMETABLE`."""
    notes: tuple[str, ...] = ()
    account: str = ""
    """The reading in a planner's words, with its total, period and busiest hour."""
    unused: tuple[str, ...] = ()
    """The columns that were not read."""
    kind_chosen: bool = False
    """Whether a user said what it holds."""
    looks: tuple[str, ...] = ()
    """For a table without a header: what the values of each column look like."""
    first_day: dt.date | None = None
    last_day: dt.date | None = None
    """The dates of its first and last rows, if it holds ridership and gives them."""
    subject: str = ""
    """A digest of its period, and of the directions, lines and day types that it was read as."""
    replaces: str = ""
    """The id of an earlier source, which is out of force as long as this one is loaded."""
    read_in_format: int = FORMAT

    def reads_again(self, earlier: "Source") -> bool:
        """Whether this is a new reading of the same table, and so takes the earlier one's place.

        Two files may have the same bytes and still be of other riders, if their names or the
        answers about them say so: in.csv and out.csv, or the counts of two dates.
        """
        if self.digest != earlier.digest:
            return False
        if self.read_in_format == 1:
            return self.kind == earlier.kind or {self.kind, earlier.kind} == {"rides", "taps"}
        return (
            self.name == earlier.name
            or self.subject == earlier.subject
            or self.kind != earlier.kind
            or self.options.get("date_order") != earlier.options.get("date_order")
            or self.options.get("timezone") != earlier.options.get("timezone")
        )


class Load(Record):
    """The files that arrived together, and are undone together."""

    number: int
    at: dt.datetime
    sources: tuple[Source, ...]

    @property
    def source_ids(self) -> set[str]:
        return {source.id for source in self.sources}


class Holding(Record):
    """The counted riders of one kind and grain, by station or not, by hour or not. Holdings may be
    of the same riders, and of the same as the rides, so they are never added together."""

    kind: Literal["flows", "counts", "visits"]
    grain: Grain
    entries: float
    exits: float
    """Those counted apart from entries. A flow is in `entries` alone."""
    rows: int
    first_day: dt.date | None
    last_day: dt.date | None
    has_stations: bool
    has_hours: bool
    day_types: tuple[str, ...]
    """Those that its files name: see `columns.WHEN`."""
    rider_types: tuple[str, ...]
    lines: tuple[str, ...]
    overlaps: int = 0
    """The rows that gave way to those of a newer file."""
    differing: int = 0
    """Those of them for which the newer file has another number."""

    @property
    def where(self) -> str:
        """SQL that is true for its rows of the view `counted`."""
        return (
            f"kind = '{self.kind}' AND grain = '{self.grain}' "
            f"AND has_stations = {self.has_stations} AND has_hours = {self.has_hours}"
        )

    @property
    def overlap_note(self) -> str:
        """A sentence on the files that overlap, if any do."""
        if not self.overlaps:
            return ""
        noun = self.kind.removesuffix("s")
        if self.kind != "visits":
            noun = {"hour": "hourly ", "day": "daily "}.get(self.grain, "") + noun
        note = f"Files overlap in {words.count(self.overlaps, noun)}, which count once"
        if self.differing:
            return f"{note}; in {self.differing:,} they differ, and the newest holds."
        return f"{note}."


class Facts(Record):
    """What a page needs to know about the ridership without scanning it."""

    rides: int | float = 0
    """The riders in the view `rides`. Like the next four, it is an int if it is whole."""
    with_card: int | float = 0
    with_destination: int | float = 0
    inferred: int | float = 0
    with_fare: int | float = 0
    weighted: bool = False
    """Whether any row of `rides` stands for more or less than one rider."""
    hourly: bool = False
    first_ride_day: dt.date | None = None
    last_ride_day: dt.date | None = None
    first_day: dt.date | None = None
    """This and all that follows is of rides and holdings together."""
    last_day: dt.date | None = None
    rider_types: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    located_stations: int = 0
    has_timetable: bool = False
    """If so, the build has the table `scheduled_stops`."""
    rows_kept: int = 0
    set_aside: dict[str, int] = {}
    holdings: tuple[Holding, ...] = ()
    """The one with the most riders comes first."""


class Build(Record):
    """The rides that follow from the sources and the rules."""

    id: str
    """Its folder under builds/."""
    shards: int
    facts: Facts
    basis: str = ""
    """A digest by which a later build knows whether it may take over these rides."""
    recent_since: dt.datetime | None = None
    """If given, the rides from this time on are those of the files `recent-*`."""
    older_from: str = ""
    """The id of an earlier build with the same files `rides-*`, whose results on those still hold."""


class Manifest(Record):
    format: int = FORMAT
    version: str
    """Changes with every change to the loads or the rules, and never repeats."""
    made_up: bool = False
    rules: Rules = Rules()
    loads: tuple[Load, ...] = ()
    build: Build
    documents: dict[str, str] = {}
    """What users made in the dashboard, by name: each is a folder under documents/."""

    @property
    def sources(self) -> list[Source]:
        return sources_in_force(self.loads)

    @property
    def folder_ids(self) -> set[str]:
        """The name of every folder under sources/, builds/ and documents/ that it needs."""
        ids = {self.build.id, *self.documents.values()}
        return ids.union(*(load.source_ids for load in self.loads))


def sources_in_force(loads: tuple[Load, ...]) -> list[Source]:
    """Oldest first. A new reading of a table stands where the first one stood."""
    in_force: list[Source] = []
    places: dict[str, list[int]] = {}
    for source in (source for load in loads for source in load.sources):
        alike = places.setdefault(source.digest, [])
        if again := [place for place in alike if source.reads_again(in_force[place])]:
            unlike = [
                (in_force[p].name != source.name, in_force[p].kind != source.kind) for p in again
            ]
            in_force[again[unlike.index(min(unlike))]] = source
        else:
            alike.append(len(in_force))
            in_force.append(source)
    replaced = {source.replaces for load in loads for source in load.sources}
    return [source for source in in_force if source.id not in replaced]


def without(loads: tuple[Load, ...], gone: Collection[str]) -> tuple[Load, ...]:
    """The loads without the sources of these ids. A load that has no other is left out.

    What one of them had put out of force stays out, if a later source took that one's place.
    """
    earlier: list[Source] = []
    instead: dict[str, str] = {}
    kept = []
    for load in loads:
        sources = []
        for source in load.sources:
            last = next((old for old in reversed(earlier) if source.reads_again(old)), None)
            replaces = instead.get(source.replaces, source.replaces)
            if last and last.id in gone:
                replaces = replaces or last.replaces
            earlier.append(source.model_copy(update={"replaces": replaces}))
            if source.id in gone:
                instead[source.id] = instead.get(last.id, last.id) if last else replaces
            else:
                sources.append(earlier[-1])
        if sources:
            kept.append(load.model_copy(update={"sources": tuple(sources)}))
    return tuple(kept)


def ride_sources(loads: tuple[Load, ...]) -> list[Source]:
    """Those that go into a build, where each goes by its place in this list."""
    return [source for source in sources_in_force(loads) if source.kind in BUILT_FROM]


def read(folder: Path) -> Manifest:
    damaged = (
        f"The dataset {folder.name} is damaged: its {FILE_NAME} cannot be read. Restore its "
        "folder from a backup, or delete the dataset and load your files again."
    )
    try:
        stored = json.loads(patiently((folder / FILE_NAME).read_bytes))
        if stored["format"] > FORMAT:
            raise StoreError(
                f"The dataset {folder.name} was stored by a newer ridelens. Upgrade to open it."
            )
        return Manifest.model_validate(stored)
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise StoreError(damaged) from error


def write(folder: Path, manifest: Manifest) -> None:
    """Replace the manifest in one step: readers see the old dataset or the new one."""
    draft = folder / f"{FILE_NAME}.new"
    draft.touch(mode=0o600)
    with patiently(lambda: draft.open("wb")) as file:
        file.write(manifest.model_dump_json(indent=1).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
    patiently(draft.replace, folder / FILE_NAME)
