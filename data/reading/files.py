"""From the paths that a user names to staged tables: folders, zips and gzips are opened here."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ridelens.data import workers
from ridelens.data.errors import InputError, NoRows
from ridelens.data.progress import Progress, silent
from ridelens.data.reading import bundling, gtfs, limits, parquet
from ridelens.data.reading.delimited import read_delimited
from ridelens.data.reading.records import read_json
from ridelens.data.reading.table import Table
from ridelens.data.reading.workbooks import read_workbook
from ridelens.data.store.manifest import new_id

BLOCK_BYTES = 8 << 20
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, NotImplementedError)
OPENS_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


def stage_files(
    paths: Sequence[Path], folder: Path, encoding: str | None = None, progress: Progress = silent
) -> list[Table]:
    """Every table in these files and folders, staged in `folder`."""
    each = bundling.bundles([path.absolute() for path in paths])
    if len(each) == 1 and not workers.is_on_spark():
        return _stage_bundle(folder, encoding, progress, each[0])
    stage = partial(_stage_bundle, folder, encoding, silent)
    found = workers.each(stage, each, lambda done: progress(done, "Reading files"))
    return [table for tables in found for table in tables]


def _stage_bundle(
    folder: Path, encoding: str | None, progress: Progress, bundle: tuple[Path, ...]
) -> list[Table]:
    stage, name = partial(_stage_file, folder, encoding, progress), bundling.name(bundle)
    if len(bundle) == 1:
        found = stage(bundle[0])
    elif parquet.table_folder(bundle[0]):
        parts = {path: parquet.partition(path) for path in bundle}
        try:
            found = [parquet.read_parquet(name, parts, folder)]
        except PermissionError as error:
            raise InputError(f"A part of {name} cannot be opened: {error.strerror}.") from error
    else:
        named = {path.name: path for path in bundle}
        found, others = gtfs.stage_feeds(name, named, lambda file: stage(named[file]), folder)
        found += [table for file in others for table in stage(named[file])]
    if not any(table.rows for table in found):
        raise NoRows(f"{name} has no rows of data.")
    return [table for table in found if table.rows]


def _stage_file(folder: Path, encoding: str | None, progress: Progress, path: Path) -> list[Table]:
    try:
        size, file = path.stat().st_size, path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    with file:
        limits.check_size(path.name, size, limits.FILE_BYTES)
        return list(_Opener(folder, encoding, file, size, progress).tables(path.name, file, path))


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
        magic = self._read(name, stream, 64)
        stream.seek(0)
        on_disk = partial(self._on_disk, name, stream, path)
        found: Table | None = None
        if magic.startswith(b"\x1f\x8b"):
            with gzip.open(stream) as inner:
                yield from self.tables(name, inner, None, depth + 1)  # type: ignore[arg-type]
        elif magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._zip(name, on_disk(), depth)
        elif magic.startswith(b"\xd0\xcf\x11\xe0"):
            yield from read_workbook(name, on_disk(limits.IN_MEMORY_BYTES), self.folder)
        elif magic.startswith(b"PAR1"):
            found = parquet.read_parquet(
                name, {on_disk(): parquet.partition(path or PurePosixPath(name))}, self.folder
            )
        elif name.lower().removesuffix(".gz").endswith(bundling.JSON) or OPENS_JSON.match(magic):
            found = read_json(name, on_disk(limits.IN_MEMORY_BYTES), self.folder)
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
                yield from read_workbook(name, path, self.folder)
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

            data = sorted(filter(bundling.is_data, members))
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
