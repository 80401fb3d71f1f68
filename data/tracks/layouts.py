"""The layouts of PeTrack, ETH and MOT, and the units that a file's names and comments give."""

import re

import pandas as pd

from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import words_of

LENGTHS = {
    "m": r"m|met(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "mm": r"mm|millimet(er|re)s?",
    "px": r"(?<=\w )px|pixels?",
}
TIMES = {
    "frames": r"frames?|fr",
    "milliseconds": r"ms|msec|millis|milliseconds?",
    "seconds": r"s|secs?|seconds?",
}
ETH = {"time": "frame", "track": "id", "x": "x/m", "z": "z/m", "y": "y/m"}
MOT = {
    "time": "frame", "track": "id", "x": "left/px", "y": "top/px",
    "box_width": "width", "box_height": "height",
}  # fmt: skip


def known_layout(table: Table) -> dict[str, str]:
    """What the first columns hold, in order, each with its name. PeTrack gives the names in a
    comment, and ETH and MOT not at all. Empty for any other file."""
    if is_eth(table):
        return ETH
    if _is_mot(table):
        return MOT
    if table.header[0] == "column 1" or table.header[0].startswith("#"):
        for line in _comments(table):
            cells = line.lstrip("# ").split()
            if (
                re.match(r"(?i)#\s*(pers)?id\s+fr", line)
                and min(len(cells), len(table.header)) >= 4
            ):
                return dict(zip(("track", "time", "x", "y"), cells, strict=False))
    return {}


def is_eth(table: Table) -> bool:
    """Eight unnamed columns of numbers, in which height and vertical speed are zero."""
    if not (is_unnamed(table) and len(table.header) == 8):
        return False
    return bool((_numbers(table)[[4, 7]] == 0).all(axis=None))


def eth_speed(table: Table) -> float:
    """The median of the speeds that an ETH file states, in metres a second."""
    rows = _numbers(table)
    return float(((rows[6] ** 2 + rows[8] ** 2) ** 0.5).median())


def _is_mot(table: Table) -> bool:
    """Frame, id, a box and a confidence; then three times -1, or a class and the share in view."""
    if not (is_unnamed(table) and len(table.header) in (9, 10)):
        return False
    rows = _numbers(table)
    counted = (rows[[1, 2]] >= 0) & (rows[[1, 2]] % 1 == 0)
    are_boxes = counted.all(axis=None) and (rows[[5, 6]] > 0).all(axis=None)
    is_annotated = rows[7].isin([0, 1]).all() and rows[9].between(0, 1).all() and 10 not in rows
    return bool(are_boxes and (is_annotated or (rows.loc[:, 9:] == -1).all(axis=None)))


def is_unnamed(table: Table) -> bool:
    return all(name == f"column {number}" for number, name in enumerate(table.header, 1))


def length_unit(table: Table, column: str) -> str | None:
    commented = re.search(
        r"(?i)\b(?:in|units?:?)\s+(mm|cm|m|metres|meters|pixels)\b(?!/)", " ".join(_comments(table))
    )
    return _unit(_said(table, column), LENGTHS) or _unit(commented[1] if commented else "", LENGTHS)


def time_unit(table: Table, column: str) -> str | None:
    return _unit(_said(table, column), TIMES)


def frame_rate(table: Table) -> float | None:
    stated = re.search(r"(?i)(?:frame ?rate|fps)\W*(\d+(?:[.,]\d+)?)", " ".join(_comments(table)))
    return float(stated[1].replace(",", ".")) or None if stated else None


def _said(table: Table, column: str) -> str:
    """A column's name, and what a row of units has under it."""
    names = dict(zip(table.header, known_layout(table).values(), strict=False))
    units = dict(zip(table.header, table.units, strict=False))
    return f"{names.get(column, column)} {units.get(column, '')}"


def _unit(text: str, units: dict[str, str]) -> str | None:
    spelled = " ".join(words_of(text))
    for unit, pattern in units.items():
        if re.search(rf"\b({pattern})(id|no|nr)?\b", spelled):
            return unit
    return None


def _numbers(table: Table) -> pd.DataFrame:
    """The sample, with its columns numbered from 1."""
    numbers = table.sample.apply(pd.to_numeric, errors="coerce")
    return numbers.set_axis(range(1, len(table.header) + 1), axis=1)


def _comments(table: Table) -> list[str]:
    return [" ".join(row) for row in table.preamble if row and row[0].startswith("#")]
