"""How long work reports on itself, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ridelens.data import interest

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and what is happening now."""


def silent(done: float, doing: str) -> None:
    """The listener that shows nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A listener for one step, which fills `start` to `end` of the whole."""
    return lambda done, doing: progress(start + done * (end - start), doing)


_listener: ContextVar[Progress] = ContextVar("listener", default=silent)


def report(done: float, doing: str) -> None:
    """For cached stages, whose arguments are their key and so cannot include a listener."""
    interest.check()
    _listener.get()(done, doing)


@contextmanager
def listening(progress: Progress) -> Iterator[None]:
    token = _listener.set(progress)
    try:
        yield
    finally:
        _listener.reset(token)
