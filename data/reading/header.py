"""Find a table's header below whatever titles stand above it."""

import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ridelens.data.reading.vocabulary import UNKNOWN, key, senses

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
    rows = [tuple(map(str.strip, row)) for row in head]
    filled = [list(filter(None, row)) for row in rows]
    if not any(filled):
        return None
    usual = statistics.median_high([len(cells) for cells in filled if cells][-20:])
    wide = [index for index, cells in enumerate(filled) if 2 * len(cells) > usual]

    candidates = []
    for index in wide:
        known = sum(_is_label(cell) for cell in filled[index])
        values = [cell for cell in filled[index] if VALUE.fullmatch(cell)]
        if _heads_a_matrix(rows, index):
            return Header(unique_names(rows[index]), index + 1, known, tuple(rows[: index + 1]))
        has_corner = len(values) < len(filled[index]) or not rows[index][0]
        if not values or (has_corner and _are_headings(values, known)):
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


def _heads_a_matrix(rows: Sequence[tuple[str, ...]], index: int) -> bool:
    """Whether the row names, in the same order, what a column below it names."""
    for column in range(min(len(rows[index]) - 2, 3)):
        across = [cell for cell in rows[index][column + 1 :] if cell][:3]
        below = (row[column] for row in rows[index + 1 :] if len(row) > column and row[column])
        down = list(itertools.islice(below, 3))
        across, down = ([re.sub(r"\.0+$", "", cell) for cell in cells] for cells in (across, down))
        if len(set(down)) == 3 and across == down:
            return True
    return False


def _are_headings(cells: Sequence[str], known: int) -> bool:
    """Whether these are the headings of a wide table: a run of hours, days, months or years."""
    numbers = [tuple(map(int, re.findall(r"\d+", cell))) for cell in cells]
    steps = [
        {abs(b - a) for a, b in zip(this, following, strict=False)} - {0}
        for this, following in itertools.pairwise(numbers)
    ]
    are_dates = all(any(1980 <= number <= 2099 for number in own) for own in numbers)
    even = sum(step in ({1}, {15}, {30}, {100}) for step in steps)
    if len(cells) >= 4 and all(re.fullmatch(r"[\d:.]{1,5} ?- ?[\d:.]{1,5}", c) for c in cells[:4]):
        return True
    return len(steps) >= (
        1 if are_dates and known else 2 if are_dates else 5
    ) and even >= 0.7 * len(steps)


def _is_label(cell: str) -> bool:
    words = senses(cell) if 1 < len(cell) <= 40 and not cell.endswith(":") else ()
    return 0 < len(words) <= 5 and 2 * words.count(UNKNOWN) <= len(words)
