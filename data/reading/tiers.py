"""Headers of more than one row: groups above the names, and units below them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ridelens.data.reading.header import VALUE, Header, unique_names
from ridelens.data.reading.vocabulary import meanings

Rows = Sequence[Sequence[str]]
Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last of some merged cells, each as its row and column, counted from 0."""

UNIT = re.compile(
    r"(?i)[\[(].{0,15}[\])]|[mck]?m(/s.?.?|/h)?|m?s|secs?|min|h|px|pixels?|deg|°|rad|%|-|#"
    r"|(milli|centi)?(seconds?|met(er|re)s?)|frames?|hh:mm(:ss)?|[$€£¥]|eur|usd|gbp|pax"
)


def with_groups(header: Header, head: Rows, merged: Sequence[Range] = ()) -> Header:
    """Join `Boarding | Alighting` over `Time | Stop | Time | Stop` into four names. A title or a
    caption above the names is left out of them."""
    if not _is_named(header):
        return header
    width = len(header.names)
    rows = [[*map(str.strip, row[:width]), *[""] * (width - len(row))] for row in head]
    found = last = header.rows_above_data - 1
    while last + 2 < len(rows) and _heads_a_tier(rows, last, merged):
        last += 1
    names = rows[last]
    for at in reversed(range(last)):
        groups = _groups(rows[at], names, at, merged)
        joined = [
            name if name == group or name.startswith(f"{group} ") else f"{group} {name}".strip()
            for group, name in zip(groups, names, strict=True)
        ]
        if not (_repeats(joined) < _repeats(names) or _are_known(rows[at], at, merged)):
            break
        names = joined
    if last == found and unique_names(names) == header.names:
        return header
    preamble = (*map(tuple, rows[:last]), tuple(names))
    return replace(header, names=unique_names(names), rows_above_data=last + 1, preamble=preamble)


def units_below(header: Header, head: Rows) -> tuple[str, ...]:
    """The row under the header, if it holds nothing but units and numbers follow; else nothing."""
    first, *later = head[header.rows_above_data :][:10] or [()]
    units = tuple(cell.strip() for cell in first)
    if not (_is_named(header) and all(map(UNIT.fullmatch, filter(None, units)))):
        return ()
    measures = []
    for at, (name, unit) in enumerate(zip(header.names, units, strict=False)):
        cells = [row[at].strip() for row in later if at < len(row) and row[at].strip()]
        if unit.strip("[(-#)]"):
            # A line or a stop may well be called M or S.
            is_label = {"id", "line", "station", "name"}.intersection(meanings(name))
            measures.append(bool(cells) and all(map(VALUE.fullmatch, cells)) and not is_label)
    is_code = any(len(unit) == 1 and unit.isupper() for unit in units)
    return units if measures and all(measures) and not is_code else ()


def _spans(at: int, merged: Sequence[Range]) -> list[range]:
    """The columns of each range that is merged along this row."""
    return [
        range(left, right + 1)
        for (top, left), (bottom, right) in merged
        if top <= at <= bottom and left < right
    ]


def _groups(
    row: Sequence[str], names: Sequence[str], at: int, merged: Sequence[Range]
) -> list[str]:
    """What stands over each name. Where merging is not known, a cell reaches to the next."""
    groups, spans = list(row), _spans(at, merged)
    for column in range(1, len(row)):
        reaches = not spans or any(column in span[1:] for span in spans)
        if reaches and names[column] and not row[column]:
            groups[column] = groups[column - 1]
    return groups


def _heads_a_tier(rows: Rows, at: int, merged: Sequence[Range]) -> bool:
    """Whether the row below this one holds names too, and not the first data."""
    upper, lower = rows[at], rows[at + 1]
    if not any(name and not group for group, name in zip(upper, lower, strict=True)):
        return False
    if any(top <= at < bottom for (top, _), (bottom, _) in merged):
        return True
    under: dict[str, list[str]] = {}
    for group, name in zip(_groups(upper, lower, at, merged), lower, strict=True):
        under.setdefault(group, []).append(name)
    sets = [tuple(names) for names in under.values() if len(set(names)) == len(names) > 1]
    # Two numbers may come again by chance; a run of hours or days does not.
    sets = [names for names in sets if len(names) > 3 or not any(map(VALUE.fullmatch, names))]
    recurs = any(
        name == cell and not VALUE.fullmatch(name)
        for row in rows[at + 2 :]
        for name, cell in zip(lower, row, strict=True)
        if name
    )
    return len(set(sets)) < len(sets) and not recurs


def _repeats(names: Sequence[str]) -> int:
    filled = [name for name in names if name]
    return len(filled) - len(set(filled))


def _are_known(row: Sequence[str], at: int, merged: Sequence[Range]) -> bool:
    """Whether several merged cells of this row each say something about their columns."""
    groups = [row[span[0]] for span in _spans(at, merged) if span[0] < len(row)]
    return len(groups) > 1 and all(meanings(g) and "?" not in meanings(g) for g in groups)


def _is_named(header: Header) -> bool:
    return header.names != unique_names([""] * len(header.names))
