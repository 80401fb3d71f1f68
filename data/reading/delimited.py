"""CSV, TSV and their kin."""

import codecs
import csv
import hashlib
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ridelens.data.errors import InputError
from ridelens.data.reading import limits
from ridelens.data.reading.header import HEAD_ROWS, Header, find_header
from ridelens.data.reading.table import Cells, Table, holds, stage
from ridelens.data.store.workspace import new_id

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows Western",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB)",
    "cp949": "Korean",
}
SEPARATORS = "\t;|,"
ALIGNED = re.compile(r"\s*[-+.\deE]+(?:[ \t]+[-+.\deE]+){2,}\s*")

csv.field_size_limit(2**30)


def read_delimited(
    name: str, blocks: Iterable[bytes], folder: Path, encoding: str | None
) -> Table | None:
    """Stage a text file, given as blocks that end with a line. None if it is blank."""
    text = folder / f"{new_id()}.txt"
    digest, encoding = _write_utf8(name, blocks, text, encoding)
    _blanks_to_tabs(text)
    found = _find_separator(text)
    if found is None:
        return None
    separator, header = found
    table = stage(name, header.names, _cells(name, text, separator, header), folder, digest)
    text.unlink()
    return replace(table, encoding=encoding, preamble=header.preamble)


def guess_encoding(block: bytes) -> str | None:
    """The library judges by the look of the text, so it is shown the words and not the numbers."""
    if b"\0" not in block:
        cells = dict.fromkeys(
            cell for cell in re.split(rb"[,;\t\r\n]", block) if not cell.isascii()
        )
        block = (b" ".join(itertools.islice(cells, 500)) + b" ") * 8
    found = charset_normalizer.from_bytes(block, cp_isolation=list(ENCODINGS), threshold=100)
    return min((match.encoding for match in found), key="utf_8".__ne__, default=None)


def _write_utf8(
    name: str, blocks: Iterable[bytes], path: Path, encoding: str | None
) -> tuple[str, str]:
    digest, lines, line_length = hashlib.sha256(), 0, 0
    decoder = None
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    with path.open("wb") as file:
        for block in itertools.chain(blocks, [b""]):
            digest.update(block)
            # Every encoding on offer agrees on ASCII, so the guess waits for something else.
            if decoder is None and not (block.isascii() and b"\0" not in block):
                encoding = encoding or guess_encoding(block)
                if encoding is None:
                    raise InputError(f"{name} is not text, a workbook, Parquet, JSON, zip or gzip.")
                decoder = codecs.getincrementaldecoder(encoding)()
            try:
                text = decoder.decode(block, final=not block) if decoder else block.decode()
            except UnicodeError as error:
                row = lines + block.count(b"\n", 0, getattr(error, "start", 0)) + 1
                raise InputError(
                    f"{name}, row {row:,}: this is not {ENCODINGS.get(encoding or '', encoding)} "
                    "text. Choose another encoding."
                ) from None
            text = newlines.decode(text if file.tell() else text.lstrip("\ufeff"), final=not block)
            line_length = _check_lines(name, text, lines, line_length)
            lines += int(np.count_nonzero(np.frombuffer(encoded := text.encode(), np.uint8) == 10))
            file.write(encoded)
        file.write(b"\n")
    return digest.hexdigest(), encoding or "utf_8"


def _check_lines(name: str, text: str, lines_before: int, open_line: int) -> int:
    """Refuse a line past the limit, and return the length of the one that is still open."""
    at = -open_line
    while len(text) - at > limits.LINE_CHARACTERS:
        end = text.rfind("\n", max(at, 0), at + limits.LINE_CHARACTERS + 1)
        if end < 0:
            row = lines_before + text.count("\n", 0, max(at, 0)) + 1
            raise InputError(
                f"{name}, row {row:,}: the line is longer than the limit of "
                f"{limits.LINE_CHARACTERS:,} characters."
            )
        at = end + 1
    return len(text) - (text.rfind("\n") + 1 or at)


def _blanks_to_tabs(path: Path) -> None:
    """Columns of numbers that are lined up with blanks, as sensors write them, become TSV."""
    with path.open(encoding="utf-8", newline="") as file:
        head = (line for line in itertools.islice(file, HEAD_ROWS) if not line.startswith("#"))
        lines = [line for line in head if line.strip()][1:]
        if not any(" " in line for line in lines) or not all(map(ALIGNED.fullmatch, lines)):
            return
        file.seek(0)
        with path.with_suffix(".tsv").open("w", encoding="utf-8", newline="") as tabbed:
            tabbed.writelines(
                line if line.startswith("#") else "\t".join(line.split()) + "\n" for line in file
            )
    path.with_suffix(".tsv").replace(path)


def _find_separator(path: Path) -> tuple[str, Header] | None:
    """The separator that gives the most telling header, then the most even rows."""
    with path.open(encoding="utf-8", newline="") as file:
        lines = list(itertools.islice(file, HEAD_ROWS))
    readings = []
    for separator in SEPARATORS:
        rows = list(csv.reader(lines, delimiter=separator))
        if header := find_header(rows):
            width = len(header.names)
            even = sum(len(row) == width for row in rows) * (width - 1)
            readings.append(((width > 1, header.known_words, even), separator, header))
    return max(readings, key=lambda reading: reading[0])[1:] if readings else None


def _cells(name: str, path: Path, separator: str, header: Header) -> Iterator[Cells]:
    """Even rows come from Arrow; it hands uneven ones over, to be split here and not lost."""
    names = [f"c{at}" for at in range(len(header.names))]
    uneven: list[tuple[int, str]] = []

    def hand_over(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append((row.number, row.text))
        return "skip"

    def uneven_before(limit: float) -> Cells:
        taken = [row for row in uneven if row[0] < limit]
        del uneven[: len(taken)]
        taken = [row for row in taken if row[0] > header.rows_above_data]
        rows = [
            next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            for _, text in taken
        ]
        return Cells.from_rows([number for number, _ in taken], rows, len(names))

    number = 1
    try:
        with pyarrow.csv.open_csv(
            path,
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=8 << 20),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                ignore_empty_lines=False,
                newlines_in_values=True,
                invalid_row_handler=hand_over,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ) as reader:
            for batch in reader:
                numbers = np.arange(number, number + len(batch) + len(uneven))
                numbers = numbers[~np.isin(numbers, [row[0] for row in uneven])][: len(batch)]
                number = int(numbers[-1]) + 1 if len(numbers) else number
                above = int(np.searchsorted(numbers, header.rows_above_data, "right"))
                even = Cells(numbers[above:], [_unquote(c) for c in batch.slice(above).columns])
                for cells in (even, uneven_before(number)):
                    yield _check_quotes(name, cells, separator)
        yield _check_quotes(name, uneven_before(float("inf")), separator)
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{name}, after row {number - 1:,}: a quotation mark is opened and never closed."
        ) from error


def _unquote(column: pa.Array) -> pa.Array:
    """Arrow keeps the quotes of a cell that has a space before them."""
    if not holds(column, b'"'):
        return column
    return pc.replace_substring_regex(column, r'^ +"([^"]*)" *$', r"\1")


def _check_quotes(name: str, cells: Cells, separator: str) -> Cells:
    """A stray quotation mark swallows the rows below it into one cell."""
    for column in cells.columns:
        if holds(column, b"\n"):
            whole_row = pc.greater_equal(
                pc.count_substring(column, separator), len(cells.columns) - 1
            )
            swallowed = pc.and_(pc.match_substring(column, "\n"), whole_row)
            if (at := pc.index(swallowed, True).as_py()) >= 0:
                raise InputError(
                    f"{name}, row {cells.numbers[at]:,}: a quotation mark is opened and not "
                    "closed, so the rows below it run into one cell. Remove or close it."
                )
    return cells
