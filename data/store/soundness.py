"""Which of a dataset's stored files can still be read.

A quick check reads only the footer of a Parquet file. That finds a file that is missing, cut short
or wholly overwritten. A thorough check decodes every value, which also finds rubbish in the middle.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import duckdb

from ridelens.data import sql
from ridelens.data.errors import StoreError
from ridelens.data.reading.kinds import kinds
from ridelens.data.store.columns import TIMETABLE
from ridelens.data.store.manifest import Build, Manifest, Source

JSON_DOCUMENTS = {
    "names": "the names that users gave",
    "boards": "the boards",
    "events": "the calendar of events",
    "walk-corrections": "the corrections to walks",
    "walk-floor-plan": "the floor plan",
    "walk-gates": "the drawn gates",
    "walk-places": "the stopping places",
    "walk-sensor": "the set-up of the sensor",
    "walk-model": "the classifier of walks",
    "walk-zones": "the drawn zones",
}
"""What messages call each document that holds JSON. Any other document only has to exist."""

GONE = (FileNotFoundError, IsADirectoryError, NotADirectoryError)


def damaged_sources(folder: Path, sources: Iterable[Source], thorough: bool) -> list[Source]:
    """Those of the sources of the dataset in `folder` that cannot be read."""

    def files(source: Source) -> list[Path]:
        # A later release may have stored a kind that this one does not know, and never reads.
        tables = kinds()[source.kind].writes if source.kind in kinds() else ()
        tables += TIMETABLE if source.has_timetable else ()
        return [folder / "sources" / source.id / f"{table}.parquet" for table in tables]

    return [source for source in sources if not are_sound(files(source), thorough)]


def is_build_sound(tables: Path, build: Build, thorough: bool) -> bool:
    names = ["stations", "stops", "official", "counted", "visits"]
    names += ["daily"] if (tables / "daily.parquet").exists() else []
    names += ["scheduled_stops"] if build.facts.has_timetable else []
    names += ["dropped"] if build.basis else []
    sharded = ["rides", "set_aside"] + (["recent"] if build.recent_since else [])
    names += [f"{table}-{n}" for table in sharded for n in range(build.shards)]
    return are_sound((tables / f"{name}.parquet" for name in names), thorough)


def are_sound(parquet_files: Iterable[Path], thorough: bool) -> bool:
    """A file that the system will not open, for lack of permission say, is not damaged: that
    raises a StoreError instead."""
    query = "SELECT max(hash(COLUMNS(*))) FROM {}" if thorough else "FROM {} LIMIT 0"
    with sql.reader({}) as con:
        for path in parquet_files:
            if _read_bytes(path, 1) is None:
                return False
            try:
                con.execute(query.format(sql.parquet(path))).fetchall()
            except (duckdb.OutOfMemoryException, duckdb.InterruptException):
                raise
            except (duckdb.Error, UnicodeDecodeError):
                # DuckDB's message may quote the rubbish, which Python then cannot decode.
                return False
    return True


def document_path(folder: Path, manifest: Manifest, name: str) -> Path:
    return folder / "documents" / manifest.documents[name] / "content"


def sound_document(folder: Path, manifest: Manifest, name: str) -> bytes | None:
    """The content of a document that the manifest names, or None if it is damaged."""
    content = _read_bytes(document_path(folder, manifest, name))
    if content is not None and name in JSON_DOCUMENTS:
        try:
            json.loads(content)
        except (ValueError, RecursionError):
            return None
    return content


def _read_bytes(path: Path, size: int | None = None) -> bytes | None:
    """A file's first `size` bytes, or all of them. None if the file is gone."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except GONE:
        return None
    except OSError as error:
        raise StoreError(f"{path} cannot be read: {error.strerror}.") from error
