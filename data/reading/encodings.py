"""The encodings on offer, and how a file's names read in each."""

import itertools
import re
from collections.abc import Sequence
from contextlib import suppress

from ridelens.data import words

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows Western",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB)",
    "big5hkscs": "Chinese (Big5)",
    "cp949": "Korean",
}
CELLS_JUDGED = 500
NAMES_SHOWN = 3


def foreign_cells(block: bytes) -> list[bytes]:
    """The first distinct cells that hold more than ASCII."""
    cells = (cell.strip(b' "') for cell in re.split(rb"[,;\t\r\n]", block) if not cell.isascii())
    return list(itertools.islice(dict.fromkeys(cells), CELLS_JUDGED))


def telling_names(cells: Sequence[bytes]) -> tuple[bytes, ...]:
    """A few cells that between them show as many different letters as can be."""
    unseen, rest = set(range(128, 256)), sorted(cells, key=len)
    names: list[bytes] = []
    while rest and len(names) < NAMES_SHOWN:
        names.append(max(rest, key=lambda cell: len(unseen.intersection(cell[:40]))))
        unseen.difference_update(names[-1])
        rest.remove(names[-1])
    return tuple(names)


def reading(names: Sequence[bytes], encoding: str) -> str:
    """Such as `Central European: Łódź Fabryczna, Żabieniec`. Without names, the label alone."""
    label = ENCODINGS.get(encoding, encoding)
    shown = ", ".join(words.shorten(name.decode(encoding, "replace"), 40) for name in names)
    return f"{label}: {shown}" if shown else label


def choices(names: Sequence[bytes]) -> dict[str, str]:
    """The `reading` in each encoding that these names can be written in."""
    found = {}
    for encoding in ENCODINGS:
        with suppress(UnicodeError):
            b"\n".join(names).decode(encoding)
            found[encoding] = reading(names, encoding)
    if names:
        found.pop("utf_16", None)
    return found
