"""From the paths that a user names to staged tables: folders, zips and gzips are opened here."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ridelens.data import workers
from ridelens.data.errors import InputError
from ridelens.data.progress import Progress, silent
from ridelens.data.reading import gtfs, limits, structured
from ridelens.data.reading.delimited import read_delimited
from ridelens.data.reading.table import Table
from ridelens.data.store.workspace import new_id

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".geojson")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".gz", ".zip", ".parquet", *WORKBOOKS, *JSON)
BLOCK_BYTES = 4 << 20
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, NotImplementedError)


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the data files that lie directly in the folders named."""
    files = []
    for path in paths:
        try:
            if path.is_dir():
                inside = sorted(p for p in path.iterdir() if _is_data(p.name) and p.is_file())
                if not inside:
                    raise InputError(f"The folder {path} holds no CSV, Excel, Parquet or zip file.")
                files += inside
            elif path.is_file():
                files.append(path)
            else:
                raise InputError(f"There is no file or folder {path}.")
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    return files


def stage_files(
    paths: Sequence[Path], folder: Path, encoding: str | None = None, progress: Progress = silent
) -> list[Table]:
    """Every table in these files and folders, staged in `folder`."""
    files = [path.absolute() for path in find_files(paths)]
    if len(files) == 1 and not workers.is_on_spark():
        return _stage_file(folder, encoding, progress, files[0])
    stage = partial(_stage_file, folder, encoding, silent)
    found = workers.each(stage, files, lambda done: progress(done, "Reading files"))
    return [table for tables in found for table in tables]


def _stage_file(folder: Path, encoding: str | None, progress: Progress, path: Path) -> list[Table]:
    try:
        size, file = path.stat().st_size, path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    with file:
        limits.check_size(path.name, size, limits.FILE_BYTES)
        opener = _Opener(folder, encoding, file, size, progress)
        found = [table for table in opener.tables(path.name, file, path) if table.rows]
    if not found:
        raise InputError(f"{path.name} has no rows of data.")
    return found


def _is_data(name: str) -> bool:
    file = PurePosixPath(name)
    hidden = file.name.startswith((".", "~$")) or "__MACOSX" in file.parts
    return file.suffix.lower() in SUFFIXES and not hidden and file.stem.lower() != "readme"


@dataclass
class _Opener:
    """Opens one of the user's files, and whatever is packed in it."""

    folder: Path
    encoding: str | None
    file: IO[bytes]
    size: int
    progress: Progress
    unpacked: int = 0

    def tables(
        self, name: str, stream: IO[bytes], path: Path | None = None, depth: int = 0
    ) -> Iterator[Table]:
        """What a file is follows from its first bytes, since names are often wrong."""
        if depth > 3:
            raise InputError(f"{name} is packed more than three times over. Unpack it first.")
        magic = self._read(name, stream, 8)
        stream.seek(0)
        on_disk = partial(self._on_disk, name, stream, path)
        found: Table | None = None
        if magic.startswith(b"\x1f\x8b"):
            with gzip.open(stream) as inner:
                yield from self.tables(name, inner, None, depth + 1)  # type: ignore[arg-type]
        elif magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._zip(name, on_disk(), depth)
        elif magic.startswith(b"\xd0\xcf\x11\xe0"):
            yield from structured.read_workbook(name, on_disk(limits.IN_MEMORY_BYTES), self.folder)
        elif magic.startswith(b"PAR1"):
            found = structured.read_parquet(name, on_disk(), self.folder)
        elif name.lower().removesuffix(".gz").endswith(JSON):
            found = structured.read_json(name, on_disk(limits.IN_MEMORY_BYTES), self.folder)
        else:
            found = read_delimited(name, self._blocks(name, stream), self.folder, self.encoding)
        if found:
            yield found

    def _zip(self, name: str, path: Path, depth: int) -> Iterator[Table]:
        try:
            archive = zipfile.ZipFile(path)
        except DAMAGE as error:
            raise InputError(f"{name} is damaged or cut short: {error}.") from error
        with archive:
            members = archive.namelist()
            size = sum(member.file_size for member in archive.infolist())
            if "[Content_Types].xml" in members or "content.xml" in members:
                limits.check_unpacked(name, self.size, size, limits.IN_MEMORY_BYTES)
                yield from structured.read_workbook(name, path, self.folder)
                return
            limits.check_unpacked(name, self.size, size)
            if len(members) > limits.FILES_IN_ZIP:
                raise InputError(f"{name} holds over {limits.FILES_IN_ZIP:,} files, the limit.")

            def inside(member: str) -> list[Table]:
                try:
                    stream = archive.open(member)
                except DAMAGE as error:
                    cause = "it needs a password" if "password" in str(error) else error
                    raise InputError(f"{name} cannot be unpacked: {cause}.") from error
                with stream:
                    return list(self.tables(f"{name}/{member}", stream, None, depth + 1))

            data = sorted(filter(_is_data, members))
            feeds, others = gtfs.stage_feeds(name, data, inside, self.folder, packed=True)
            yield from feeds
            for member in others:
                yield from (replace(table, container=name) for table in inside(member))

    def _blocks(self, name: str, stream: IO[bytes]) -> Iterator[bytes]:
        while block := self._read(name, stream, BLOCK_BYTES):
            self.unpacked += len(block)
            limits.check_unpacked(name, self.size, self.unpacked)
            done = self.file.tell() / max(self.size, 1)
            self.progress(min(done, 1), f"Reading {name}")
            yield block

    def _read(self, name: str, stream: IO[bytes], size: int) -> bytes:
        try:
            block = stream.read(size)
            # End with a line, so that no character is cut in two; UTF-16 has no need.
            whole = size == BLOCK_BYTES and b"\0" not in block
            return block + stream.readline(BLOCK_BYTES) if whole else block
        except DAMAGE as error:
            raise InputError(f"{name} is damaged or cut short: {error}.") from error

    def _on_disk(
        self, name: str, stream: IO[bytes], path: Path | None, limit: int = limits.UNPACKED_BYTES
    ) -> Path:
        if path is None:
            path = self.folder / new_id()
            with path.open("wb") as file:
                for block in self._blocks(name, stream):
                    limits.check_size(name, file.tell(), limit, " unpacked")
                    file.write(block)
        limits.check_size(name, path.stat().st_size, limit)
        return path
