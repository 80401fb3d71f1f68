"""Read the rows that a sensor appends to a file, or to the files of a folder."""

import glob
import hashlib
import itertools
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import pandas as pd
from pydantic import Field

from ridelens.data import sql
from ridelens.data.errors import InputError, Question
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.delimited import read_delimited
from ridelens.data.reading.header import HEAD_ROWS
from ridelens.data.reading.limits import LINE_CHARACTERS
from ridelens.data.reading.plan import make_plan
from ridelens.data.reading.table import Table
from ridelens.data.rules import Rules
from ridelens.data.tracks.documents import Part
from ridelens.data.tracks.reading import read_rows

BYTES_AT_ONCE = 4 << 20
TEXT_FILE = re.compile(r"(?i)[^.~].*\.(csv|tsv|txt|dat|log)([-_.][-_.\dT]+|\.old|\.bak)?")
PACKED = (
    b"\x1f\x8b",
    b"PK\x03\x04",
    b"BZh",
    b"\xfd7zXZ",
    b"\x28\xb5\x2f\xfd",
    b"7z\xbc\xaf",
    b"PAR1",
)
"""How gzip, zip and Excel, bzip2, xz, zstd, 7-Zip and Parquet files begin."""
NO_ROWS = pd.DataFrame(
    {"track": pd.Series(dtype=str)} | dict.fromkeys("txy", pd.Series(dtype=float))
)


@dataclass
class _Stream:
    """A file's content, under whatever name it goes by now."""

    head: bytes
    """Its lines up to and with its first row of data."""
    heading: bytes
    """The lines above its data, or those of the file before if it has none of its own."""
    offset: int = 0
    plan: Plan | None = None


class Bookmark(Part):
    """How far a `Tail` has read, so that another can go on from there."""

    since: float | None = None
    """Files that were last written before this are passed over."""
    offsets: dict[str, int] = Field(default_factory=dict)
    """Bytes read, by the hash of each file's first lines."""


class Tail:
    """A file is known by its first lines, not by its name or inode. So it is read once whether it
    is rotated by renaming or by copying, and from the top once it is emptied or replaced.

    A line counts only when its line break has been written.
    """

    def __init__(
        self,
        path: Path,
        history_seconds: float,
        columns: Mapping[str, str] | None = None,
        answers: Mapping[str, str] | None = None,
        bookmark: Bookmark | None = None,
    ) -> None:
        self.path, self.history_seconds = path, history_seconds
        self.columns, self.answers = columns, answers
        self.is_clock = False
        self.written_at = 0.0
        self.unreadable = 0
        self.bytes_behind = 0
        self._heading = b""
        self._streams: dict[bytes, _Stream] = {}
        self._since = bookmark.since if bookmark else None
        self._resumed = dict(bookmark.offsets) if bookmark else {}
        self._newest = 0.0

    @property
    def bookmark(self) -> Bookmark:
        read = {_hash(head): stream.offset for head, stream in self._streams.items()}
        return Bookmark(since=self._since, offsets=read or self._resumed)

    def files(self) -> list[Path]:
        """Oldest first. Of a file, that includes what it was rotated to, such as NAME.1."""
        try:
            if self.path.is_dir():
                found = [path for path in self.path.iterdir() if TEXT_FILE.fullmatch(path.name)]
            else:
                rotated = self.path.parent.glob(f"{glob.escape(self.path.name)}?*")
                found = [self.path, *(path for path in rotated if TEXT_FILE.fullmatch(path.name))]
        except OSError as error:
            raise InputError(f"{self.path} cannot be opened: {error.strerror}.") from error
        changed = {}
        for path in filter(Path.is_file, found):
            with suppress(FileNotFoundError):
                changed[path] = path.stat().st_mtime
        self._newest = max(changed.values(), default=0)
        since = self._since or self._newest - self.history_seconds
        recent = (path for path, at in changed.items() if at >= since)
        return sorted(recent, key=lambda path: (changed[path], path == self.path, path.name))

    def read(self) -> pd.DataFrame:
        """The new rows, or the next few megabytes of them: track, t, x, y."""
        longest: dict[bytes, tuple[int, Path]] = {}
        for path in self.files():
            with suppress(FileNotFoundError), self._open(path) as file:
                if (start := file.read(8)).startswith(PACKED):
                    raise InputError(
                        f"{path} is compressed, so it cannot be followed as it grows. Name the "
                        "plain text file that the sensor writes, or load this one on the Data page."
                    )
                if start.startswith((b"\xff\xfe", b"\xfe\xff")):
                    raise InputError(f"{path} is in UTF-16. Have the sensor write UTF-8.")
                file.seek(0)
                if head := _head(file):
                    longest[head] = max(longest.get(head, (0, path)), (file.seek(0, 2), path))
        # A file can be missing from one listing while it is renamed, so a few are remembered.
        gone = [head for head in self._streams if head not in longest]
        for head in gone[:-10]:
            del self._streams[head]

        found, self.bytes_behind = NO_ROWS, 0
        for head, (size, path) in longest.items():
            if head not in self._streams:
                self._heading = head[: head.rfind(b"\n", 0, -1) + 1] or self._heading
                self._streams[head] = _Stream(
                    head, self._heading, self._resumed.pop(_hash(head), 0)
                )
            stream = self._streams[head]
            if size < stream.offset:
                stream.offset, stream.plan = 0, None
            if found.empty and size > stream.offset:
                with suppress(FileNotFoundError):
                    found = self._next_rows(stream, path)
            self.bytes_behind += max(size - stream.offset, 0)
        if longest and self.bytes_behind < LINE_CHARACTERS:
            self._since = self._newest - self.history_seconds
        return found

    def _open(self, path: Path) -> IO[bytes]:
        try:
            return path.open("rb")
        except PermissionError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from error

    def _next_rows(self, stream: _Stream, path: Path) -> pd.DataFrame:
        with self._open(path) as file:
            if _head(file) != stream.head:
                return NO_ROWS
            start = file.seek(stream.offset or len(stream.head))
            block, written_at = file.read(BYTES_AT_ONCE), path.stat().st_mtime
        whole = block.rfind(b"\n") + 1
        if not whole and len(block) == BYTES_AT_ONCE:
            # A full block with no line end is taken as it is, or reading would never get past it.
            whole = len(block)
        if not whole and stream.offset:
            return NO_ROWS
        headings = set(stream.heading.splitlines(keepends=True))
        lines = block[:whole].splitlines(keepends=True)
        lines = [line for line in lines if line.strip() and line not in headings]
        rows = self._salvage(stream, path.name, list(filter(_is_sound, lines)))
        self.unreadable += max(len(lines) + (not stream.offset) - len(rows), 0)
        stream.offset = start + whole
        if len(rows):
            self.written_at = written_at
        return rows

    def _parse(self, stream: _Stream, name: str, lines: list[bytes]) -> pd.DataFrame:
        """By the readers that load a file, under the head that they need to understand it."""
        first_row = stream.head.splitlines(keepends=True)[-1]
        lines = [*stream.heading.splitlines(keepends=True), first_row, *lines]
        if not re.search(rb"[,;|]", first_row) and b"\t" not in first_row.strip():
            lines = [x if x.startswith(b"#") else b"\t".join(x.split()) + b"\n" for x in lines]
        with tempfile.TemporaryDirectory(prefix="ridelens-") as scratch, sql.connect() as con:
            text = b"".join(lines).decode(errors="replace").encode()
            table = read_delimited(name, [text], Path(scratch), "utf_8")
            assert table
            plan = self._plan(stream, table)
            typed = read_rows(con, plan, check_pace=False)
            seen = stream.heading.count(b"\n") + 1 if stream.plan or stream.offset else 0
            rows = con.sql(f"""
                SELECT concat_ws(' ', recording, track) AS track, t, x, y FROM points
                WHERE row > {seen} ORDER BY row""").df()
        if stream.plan is None:
            stream.plan, self.is_clock = replace(plan, order_hint=typed.date_order), typed.is_clock
        return rows

    def _salvage(self, stream: _Stream, name: str, lines: list[bytes]) -> pd.DataFrame:
        """Once a file is understood, no single line may hold up the rest."""
        try:
            return self._parse(stream, name, lines)
        except InputError as error:
            if stream.plan is None or (isinstance(error, Question) and error.is_role):
                raise
        if len(lines) < 2:
            return NO_ROWS
        halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        return pd.concat([self._salvage(stream, name, half) for half in halves], ignore_index=True)

    def _plan(self, stream: _Stream, table: Table) -> Plan:
        if stream.plan and stream.plan.table.header == table.header:
            return replace(stream.plan, table=table)
        rules = Rules().with_text({"timezone": (self.answers or {}).get("timezone", "")})
        return make_plan(table, "tracks", self.columns, self.answers, rules=rules)


def _hash(head: bytes) -> str:
    return hashlib.sha256(head).hexdigest()[:24]


def _head(file: IO[bytes]) -> bytes:
    """Empty until the first row of data is whole."""
    head = b""
    for line in itertools.islice(iter(lambda: file.readline(LINE_CHARACTERS), b""), HEAD_ROWS):
        head += line
        numbers = sum(bool(re.match(rb'"?-?\d', cell)) for cell in re.split(rb"[,;|\s]+", line))
        if line.endswith(b"\n") and numbers >= 3 and b"#" not in line[:4]:
            return head
    return b""


def _is_sound(line: bytes) -> bool:
    """A line cut off inside quotation marks would swallow the lines after it."""
    is_text = b"\0" not in line and len(line) < LINE_CHARACTERS
    return is_text and line.count(b'"') % 2 == 0 and bool(re.search(rb"\d", line))
