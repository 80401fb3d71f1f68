"""The one file that says what a dataset holds. docs/storage.md describes the format."""

import datetime as dt
import json
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from ridelens.data.errors import StoreError
from ridelens.data.rules import Rules
from ridelens.data.store.columns import Grain

FORMAT = 1
FILE_NAME = "manifest.json"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(Record):
    """One table of one file, as it was read."""

    id: str
    """Its folder under sources/."""
    name: str
    kind: str
    digest: str
    """SHA-256 of its content. A later reading of the same content replaces this one."""
    header: tuple[str, ...]
    columns: dict[str, str]
    options: dict[str, str]
    rows: int
    hourly: bool = False
    notes: tuple[str, ...] = ()
    account: str = ""
    """The reading in a planner's words, with its total, period and busiest hour."""
    unused: tuple[str, ...] = ()
    """The columns that were not read."""
    kind_chosen: bool = False
    """Whether a user said what it holds."""
    looks: tuple[str, ...] = ()
    """For a table without a header: what the values of each column look like."""


class Load(Record):
    """The files that arrived together, and are undone together."""

    number: int
    at: dt.datetime
    sources: tuple[Source, ...]

    @property
    def source_ids(self) -> set[str]:
        return {source.id for source in self.sources}


class Holding(Record):
    """The counted riders of one kind and grain. Holdings may be of the same riders, and of the
    same as the rides, so they are never added together."""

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


class Facts(Record):
    """What a page needs to know about the rides without scanning them."""

    rides: int = 0
    with_card: int = 0
    with_destination: int = 0
    inferred: int = 0
    hourly: bool = False
    first_day: dt.date | None = None
    last_day: dt.date | None = None
    rider_types: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    located_stations: int = 0
    rows_kept: int = 0
    set_aside: dict[str, int] = {}
    holdings: tuple[Holding, ...] = ()


class Build(Record):
    """The rides that follow from the sources and the rules."""

    id: str
    """Its folder under builds/."""
    shards: int
    facts: Facts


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
    """Oldest first. Of several readings of one table, only the latest counts."""
    latest: dict[tuple[str, str], Source] = {}
    for load in loads:
        for source in load.sources:
            latest["rides" if source.kind == "taps" else source.kind, source.digest] = source
    return list(latest.values())


def ride_sources(loads: tuple[Load, ...]) -> list[Source]:
    """Those that go into a build. Other kinds are queried as they were read."""
    return [s for s in sources_in_force(loads) if s.kind in ("rides", "taps", "stations", "totals")]


def read(folder: Path) -> Manifest:
    damaged = (
        f"The dataset {folder.name} is damaged: its {FILE_NAME} cannot be read. Restore its "
        "folder from a backup, or delete the dataset and load your files again."
    )
    try:
        stored = json.loads((folder / FILE_NAME).read_bytes())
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
    with draft.open("wb") as file:
        file.write(manifest.model_dump_json(indent=1).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / FILE_NAME)
