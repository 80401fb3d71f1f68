"""Find a table's header below whatever titles stand above it."""

import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ridelens.data.reading.vocabulary import key, meanings

HEAD_ROWS = 100
VALUE = re.compile(r"[-+]?\d[\d.,:/ TZeE+-]*")


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    rows_above_data: int
    known_words: int
    preamble: tuple[tuple[str, ...], ...]


def find_header(head: Sequence[Sequence[str]]) -> Header | None:
    """The row, above the data, that holds most known words. None if the rows are all empty.

    A table that has no header gets the names `column 1`, `column 2` and so on.
    """
    rows = [tuple(cell.strip() for cell in row) for row in head]
    filled = [[cell for cell in row if cell] for row in rows]
    if not any(filled):
        return None
    usual = statistics.median_high([len(cells) for cells in filled if cells][-20:])
    wide = [index for index, cells in enumerate(filled) if 2 * len(cells) > usual]

    candidates = []
    for index in wide:
        known = sum(_is_label(cell) for cell in filled[index])
        values = [cell for cell in filled[index] if VALUE.fullmatch(cell)]
        if not values or (len(values) < len(filled[index]) and _count_up(values)):
            candidates.append((known, len(filled[index]), -index))
        elif len(filled[index]) >= usual and candidates:
            break
    if candidates:
        known, _, place = max(candidates)
        if known or -place == wide[0]:
            return Header(unique_names(rows[-place]), 1 - place, known, tuple(rows[: 1 - place]))
    width = max(len(rows[index]) for index in wide)
    return Header(unique_names([""] * width), wide[0], 0, tuple(rows[: wide[0]]))


def unique_names(cells: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while key(name) in names:
            name = f"{name} {number}"
        names[key(name)] = name
    return tuple(names.values())


def _count_up(cells: Sequence[str]) -> bool:
    """Whether these are the headings of a wide table: a run of days, or of hours."""
    numbers = [tuple(map(int, re.findall(r"\d+", cell))) for cell in cells]
    steps = [
        {b - a for a, b in zip(this, following, strict=False)} - {0}
        for this, following in itertools.pairwise(numbers)
    ]
    return len(steps) >= 5 and sum(step in ({1}, {15}, {30}) for step in steps) >= 0.7 * len(steps)


def _is_label(cell: str) -> bool:
    words = meanings(cell) if len(cell) <= 40 and not cell.endswith(":") else ()
    return 0 < len(words) <= 5 and 2 * words.count("?") <= len(words)
