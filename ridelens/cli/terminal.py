"""Flags in, messages out. Everything but results goes to standard error."""

import re
import shutil
import sys

from ridelens.data.errors import InputError

CLEAR_LINE = "\r\x1b[K"
_last_step = [""]


def pairs(texts: list[str] | None, flag: str) -> dict[str, str]:
    found = {}
    for text in texts or []:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{flag} is written NAME=VALUE, and {text} has no equals sign.")
        found[name.strip()] = value
    return found


def printable(text: str) -> str:
    """Without the control characters by which a file's text could steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def say(text: str) -> None:
    print((CLEAR_LINE if sys.stderr.isatty() else "") + printable(text), file=sys.stderr)


def show_progress(done: float, doing: str) -> None:
    if sys.stderr.isatty():
        line = printable(f"{done:4.0%} {doing}")[: shutil.get_terminal_size().columns - 1]
        print(CLEAR_LINE + line, end="\r", file=sys.stderr, flush=True)
    elif doing != _last_step[0]:
        _last_step[0] = doing
        say(f"{doing} ...")
