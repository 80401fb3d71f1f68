"""CSV, TSV and their kin."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ridelens.data.errors import InputError
from ridelens.data.reading import tiers
from ridelens.data.reading.decoding import Text
from ridelens.data.reading.header import HEAD_ROWS, Header, find_header
from ridelens.data.reading.staging import TextRows, holds, stage
from ridelens.data.reading.table import Table

SEPARATORS = "\t;|,"
NUMBER = re.compile(r"[-+]?\.?\d[-+.\deE]*")
WORD = re.compile(r"[\[(]\S*|\S+(?: +[\[(]\S*[\])])?")
"""Between blanks, and with its unit if it is a name such as `x [m]`."""
QUOTED_LINE = re.compile(r'(?m)^"((?:[^"\n]|"")*)"$')
LONGEST_QUOTE_BYTES = 8 << 20
END = "\x04end"
"""Opens a row that is put after each piece. A quotation that is still open swallows it."""

csv.field_size_limit(2**30)


def read_delimited(
    name: str, blocks: Iterable[bytes], folder: Path, encoding: str | None
) -> Table | None:
    """Stage a text file, given as blocks that cut no character in two. None if it is blank."""
    text = Text(name, blocks, encoding)
    head, pieces = _peek(text.pieces())
    if _is_aligned(head):
        head, pieces = _peek(map(_blanks_to_tabs, pieces))
    elif _has_quoted_lines(head):
        head, pieces = _peek(_unquote_lines(piece.decode()).encode() for piece in pieces)
    if (found := _find_separator(head)) is None:
        return None
    separator, header = found
    rows = list(csv.reader(head, delimiter=separator))
    header = tiers.with_groups(header, rows)
    if units := tiers.units_below(header, rows):
        header = replace(header, rows_above_data=header.rows_above_data + 1)
    table = stage(name, header.names, _cells(name, pieces, separator, header), folder, "")
    return replace(
        table,
        digest=text.digest.hexdigest(),
        encoding=text.encoding or "utf_8",
        foreign_names=text.names,
        preamble=header.preamble,
        units=units,
    )


def _peek(pieces: Iterator[bytes]) -> tuple[list[str], Iterator[bytes]]:
    """The first lines, and all the pieces still."""
    seen: list[bytes] = []
    lines: list[bytes] = []
    for piece in pieces:
        seen.append(piece)
        lines += itertools.islice(io.BytesIO(piece), HEAD_ROWS - len(lines))
        if len(lines) == HEAD_ROWS:
            break
    return [line.decode() for line in lines], itertools.chain(seen, pieces)


def _is_aligned(head: list[str]) -> bool:
    """Whether these are columns, mostly of numbers, lined up with blanks as sensors write them."""
    lines = [line for line in head if line.strip() and not line.startswith("#")]
    lines = lines[2:] or lines[1:]
    if not any(" " in line for line in lines) or any(re.search("[;|,]", line) for line in lines):
        return False
    rows = [line.split() for line in lines]
    numbers = [sum(bool(NUMBER.fullmatch(cell)) for cell in row) for row in rows]
    if min(numbers) < 3:
        return False
    # Between tabs, a name or a date and time may hold a blank.
    has_tabs = any("\t" in line for line in lines)
    is_even = len(set(map(len, rows))) == 1 and 2 * min(numbers) > len(rows[0])
    return numbers == list(map(len, rows)) or (is_even and not has_tabs)


def _blanks_to_tabs(piece: bytes) -> bytes:
    split = WORD.findall if b"[" in piece or b"(" in piece else str.split
    return b"".join(
        line if line.startswith(b"#") else "\t".join(split(line.decode())).encode() + b"\n"
        for line in io.BytesIO(piece)
    )


def _has_quoted_lines(head: list[str]) -> bool:
    """Whether whole rows stand in quotation marks, as a spreadsheet saves what it did not split."""
    quoted = [_unquote_lines(line) for line in head[1:] if QUOTED_LINE.match(line)]
    found = _find_separator(list(map(_unquote_lines, head))) if quoted else None
    if found is None or (width := len(found[1].names)) == 1:
        return False
    whole = sum(len(row) == width for row in csv.reader(quoted, delimiter=found[0]))
    return 2 * whole > len(quoted)


def _unquote_lines(text: str) -> str:
    return QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)


def _find_separator(lines: list[str]) -> tuple[str, Header] | None:
    """The separator that gives the most telling header, then the most even rows."""
    readings: list[tuple[tuple[bool, int, int], str, Header]] = []
    used = [separator for separator in SEPARATORS if any(separator in line for line in lines)]
    for separator in sorted(SEPARATORS, key=lambda separator: separator not in used):
        if separator not in used and any(reading[0][0] for reading in readings):
            break
        rows = list(csv.reader(lines, delimiter=separator))
        if header := find_header(rows):
            width = len(header.names)
            even = sum(len(row) == width for row in rows) * (width - 1)
            readings.append(((width > 1, header.known_words, even), separator, header))
    readings.sort(key=lambda reading: SEPARATORS.index(reading[1]))
    return max(readings, key=lambda reading: reading[0])[1:] if readings else None


def _cells(
    name: str, pieces: Iterable[bytes], separator: str, header: Header
) -> Iterator[TextRows]:
    """Even rows come from Arrow; it hands uneven ones over, to be split here and not lost. A piece
    that ends inside a quotation is read again with the next."""
    width, before, unclosed = len(header.names), 0, b""
    end = f"{END}{separator * (width - 1)}\n".encode()

    def runs(piece: bytes, even: pa.Table, uneven: dict[int, str]) -> Iterator[TextRows]:
        numbers = before + 1 + np.arange(len(even) + len(uneven))
        numbers = np.delete(numbers, [number - 1 for number in uneven])
        above = int(np.searchsorted(numbers, header.rows_above_data, "right"))
        batches = even.slice(above).combine_chunks().to_batches()
        columns = batches[0].columns if batches else []
        rows = {
            before + number: next(
                csv.reader([text], delimiter=separator, skipinitialspace=True), []
            )
            for number, text in uneven.items()
            if before + number > header.rows_above_data
        }
        quoted = b'"' in piece
        found = [TextRows(numbers[above:], list(map(_unquote, columns)) if quoted else columns)]
        if rows:
            found.append(TextRows.from_rows(list(rows), list(rows.values()), width))
        for cells in found:
            yield _check_quotes(name, cells, separator) if quoted else cells

    for more in pieces:
        piece, unclosed = unclosed + more, b""
        even, uneven = _parse(piece + end, separator, width)
        rows = len(even) + len(uneven)
        if rows not in uneven and even[0][-1].as_py() == END:
            yield from runs(piece, even[:-1], uneven)
            before += rows - 1
        elif len(unclosed := piece) > LONGEST_QUOTE_BYTES + len(more):
            raise InputError(
                f"{name}, row {before + rows:,}: a quotation mark is opened and never closed."
            )
    if unclosed:
        yield from runs(unclosed, *_parse(unclosed, separator, width))


def _parse(piece: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows that have `width` cells, and the text of the others by their number."""
    names, uneven = [f"c{at}" for at in range(width)], {}

    def hand_over(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    even = pyarrow.csv.read_csv(
        pa.BufferReader(piece),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(piece) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, invalid_row_handler=hand_over
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    return even, uneven


def _unquote(column: pa.Array) -> pa.Array:
    """Arrow keeps the quotes of a cell that has a space before them."""
    if not holds(column, b'"'):
        return column
    return pc.replace_substring_regex(column, r'^ +"([^"]*)" *$', r"\1")


def _check_quotes(name: str, cells: TextRows, separator: str) -> TextRows:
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
