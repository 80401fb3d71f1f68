"""From a file's bytes to whole lines of text."""

import codecs
import hashlib
import io
import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ridelens.data.errors import InputError, Question
from ridelens.data.reading import encodings, limits
from ridelens.data.reading.encodings import ENCODINGS

TOSS_UP = 0.9
"""A reading that the library rates this close to its best is as likely, and the user is asked."""
WESTERN_TOSS_UP = 0.4
"""The library underrates Western text that has few accents, such as Italian."""


def guess_encoding(name: str, block: bytes) -> str:
    """The library judges by the look of the text, so it is shown the words and not the numbers.
    UTF-16, which has zero bytes, cannot be cut into words unread."""
    # Imported here, since it takes a tenth of a second and plain ASCII has no need of it.
    import chardet

    cells = [block] if b"\0" in block else encodings.foreign_cells(block)
    text = b" ".join(cells)
    known = [*ENCODINGS, "utf_8_sig", "utf_16_le", "utf_16_be"]
    best, *others = chardet.detect_all(
        text, ignore_threshold=True, include_encodings=known, compat_names=False
    )
    if best["encoding"] is None:
        raise InputError(f"{name} is not text, a workbook, Parquet, JSON, zip or gzip.")
    alike = [
        each
        for each in [best, *others]
        if each["confidence"]
        >= best["confidence"] * (WESTERN_TOSS_UP if each["encoding"] == "cp1252" else TOSS_UP)
    ]
    if len({text.decode(str(each["encoding"]), "replace") for each in alike}) > 1:
        raise _which_encoding(f"{name} does not say how its letters are encoded.", cells)
    return best["encoding"].replace("-", "_").removesuffix("_sig")


def _which_encoding(cause: str, cells: list[bytes]) -> Question:
    choices = encodings.choices(encodings.telling_names(cells))
    return Question(f"{cause} Which encoding reads rightly?", "encoding", choices)


class Text:
    """A file's text. Its `encoding` and `digest` hold once all `pieces` have been read."""

    def __init__(self, name: str, blocks: Iterable[bytes], encoding: str | None) -> None:
        self.name, self.blocks, self.encoding = name, blocks, encoding
        self.digest = hashlib.sha256()
        self.names: tuple[bytes, ...] = ()
        self._decoder: codecs.IncrementalDecoder | None = None
        self._lines = 0

    def pieces(self) -> Iterator[bytes]:
        """Runs of whole lines in UTF-8, each line ending in a line feed."""
        newlines, begun = io.IncrementalNewlineDecoder(None, translate=True), ""
        for number, block in enumerate(itertools.chain(self._digested(), [b""])):
            text = begun + newlines.decode(self._decode(block), final=not block)
            text = text if number else text.lstrip("\ufeff")
            self._check_lines(text)
            if number and not block and not text:
                return
            lines = text if block else text + "\n"
            end = lines.rfind("\n") + 1
            piece, begun = lines[:end].encode(), lines[end:]
            self._lines += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == 10))
            yield piece

    def _digested(self) -> Iterator[bytes]:
        """A small file, which is one block, starts no thread."""
        with ThreadPoolExecutor(1) as background:
            for number, block in enumerate(self.blocks):
                if number:
                    background.submit(self.digest.update, block)
                else:
                    self.digest.update(block)
                yield block

    def _decode(self, block: bytes) -> str:
        # Every encoding on offer agrees on ASCII, so the guess waits for something else.
        if self._decoder is None and not (block.isascii() and b"\0" not in block):
            self.encoding = self.encoding or guess_encoding(self.name, block)
            if not self.encoding.startswith("utf"):
                self.names = encodings.telling_names(encodings.foreign_cells(block))
            self._decoder = codecs.getincrementaldecoder(self.encoding)()
        try:
            return self._decoder.decode(block, not block) if self._decoder else block.decode()
        except UnicodeError as error:
            start = getattr(error, "start", 0)
            row = self._lines + block.count(b"\n", 0, start) + 1
            tried = ENCODINGS.get(self.encoding or "", self.encoding)
            cells = encodings.foreign_cells(block[block.rfind(b"\n", 0, start) + 1 :])
            cause = f"{self.name}, row {row:,}: this is not {tried} text."
            raise _which_encoding(cause, cells) from None

    def _check_lines(self, text: str) -> None:
        at = 0
        while len(text) - at > limits.LINE_CHARACTERS:
            end = text.rfind("\n", at, at + limits.LINE_CHARACTERS + 1)
            if end < 0:
                row = self._lines + text.count("\n", 0, at) + 1
                raise InputError(
                    f"{self.name}, row {row:,}: the line is longer than the limit of "
                    f"{limits.LINE_CHARACTERS:,} characters."
                )
            at = end + 1
