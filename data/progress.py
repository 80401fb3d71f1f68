"""How long work reports on itself, without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and what is happening now."""


def silent(done: float, doing: str) -> None:
    """The listener that shows nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A listener for one step, which fills `start` to `end` of the whole."""
    return lambda done, doing: progress(start + done * (end - start), doing)
