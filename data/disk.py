"""Failures to write to the workspace, as errors that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from ridelens.data.errors import StoreError


@contextmanager
def write_errors() -> Iterator[None]:
    """Within this, a full or unwritable disk raises a StoreError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise StoreError(
            f"The workspace could not be written: {cause}. Check that its disk has room. "
            "Nothing was changed."
        ) from error
