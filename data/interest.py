"""Who still wants a piece of work. What nobody wants is dropped, and its queries are interrupted.

Work on the command line and from Python is always wanted.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

POLL_SECONDS = 0.02
CELLS_OF_A_PASS = 1_000_000


class Superseded(BaseException):
    """Nobody wants this work any more. That is no failure, so `except Exception` lets it pass."""


class NeedsPass(Exception):
    """An answer is wanted at once, and this one needs a pass: over the rides of a large dataset, or
    over the hours or the pairs of thousands of stations."""


class Interest:
    """A browser's wish for a result. Or a piece of work, which is wanted while any of its
    `clients` is."""

    def __init__(self, *clients: "Interest", at_once: bool = False) -> None:
        self.clients, self.at_once = list(clients), at_once
        self.is_in_pass = False
        self._until = -math.inf if clients else math.inf

    @property
    def is_wanted(self) -> bool:
        return time.monotonic() < self._until or any(each.is_wanted for each in self.clients)

    @property
    def is_of_a_browser(self) -> bool:
        return self.clients[0].is_of_a_browser if self.clients else self is not ALWAYS

    @property
    def is_withdrawn(self) -> bool:
        return self._until < math.inf

    def withdraw(self, after_seconds: float = 0) -> None:
        """The delay lets a successor that asks the same take the work over."""
        self._until = min(self._until, time.monotonic() + after_seconds)

    def begin_pass(self) -> None:
        """Those who want their answer at once do not wait for this."""
        if self.at_once:
            raise NeedsPass
        if self.clients:
            self.clients[0].begin_pass()
        self.is_in_pass = True


ALWAYS = Interest()
_current: ContextVar[Interest] = ContextVar("interest", default=ALWAYS)
_queries: dict[Callable[[], None], Interest] = {}
_querying = threading.Condition()


def current() -> Interest:
    return _current.get()


@contextmanager
def serving(interest: Interest) -> Iterator[None]:
    token = _current.set(interest)
    try:
        yield
    finally:
        _current.reset(token)


def check() -> None:
    if not current().is_wanted:
        raise Superseded


def going_over(cells: int) -> None:
    """Before a step in memory. Over so many cells, it is a pass."""
    check()
    if cells >= CELLS_OF_A_PASS:
        current().begin_pass()


@contextmanager
def interruptible(interrupt: Callable[[], None]) -> Iterator[None]:
    """Within this, `interrupt` is called from another thread once the work is not wanted."""
    check()
    was_interrupted = threading.Event()

    def stop() -> None:
        was_interrupted.set()
        interrupt()

    with _querying:
        _start_watching()
        _queries[stop] = current()
        _querying.notify()
    try:
        yield
    except Exception:
        if was_interrupted.is_set():
            raise Superseded from None
        raise
    finally:
        with _querying:
            del _queries[stop]


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="interrupter", daemon=True).start()


def _watch() -> None:
    while True:
        with _querying:
            _querying.wait_for(lambda: _queries)
            for interrupt, interest in _queries.items():
                if not interest.is_wanted:
                    interrupt()
        time.sleep(POLL_SECONDS)
