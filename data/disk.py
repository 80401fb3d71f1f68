"""Failures to write to the workspace: waited out, or told as errors that a user can act on."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import duckdb

from ridelens.data.errors import StoreError

T = TypeVar("T")

WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
"""Seconds between tries."""


def patiently(action: Callable[..., T], *arguments: object) -> T:
    """Do this to a file, and try again for a few seconds while it is refused.

    Windows does not rename, replace or remove a file, or its folder, while another program has it
    open, as virus scanners and indexers do with every new file for a moment.
    """
    for seconds in WAITS:
        try:
            return action(*arguments)
        except PermissionError:
            time.sleep(seconds)
    return action(*arguments)


@contextmanager
def write_errors() -> Iterator[None]:
    """Within this, a full or unwritable disk raises a StoreError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        advice = "Check that its disk has room"
        if isinstance(error, PermissionError):
            advice = "Close any program that has its files open, and check that you may write there"
        raise StoreError(
            f"The workspace could not be written: {cause}. {advice}. Nothing was changed."
        ) from error
