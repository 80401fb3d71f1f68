"""Work that several callers ask for at the same time is done once."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ridelens.data import interest, workers
from ridelens.data.interest import Interest

T = TypeVar("T")

_under_way: dict[str, tuple[Interest, Future]] = {}
_joining = threading.Lock()


def once(key: str, compute: Callable[[], T]) -> T:
    """The first caller computes, and goes on for as long as any caller waits. If it fails or gives
    up, the next takes over."""
    if workers.is_in_pool():
        # Whoever computes may be waiting for this very thread.
        return compute()
    caller = interest.current()
    while True:
        interest.check()
        with _joining:
            is_first = key not in _under_way
            work, outcome = _under_way.setdefault(key, (Interest(caller), Future()))
            if not is_first:
                work.clients.append(caller)
        if is_first:
            return _compute(key, compute)
        while not wait([outcome], interest.POLL_SECONDS).done:
            interest.check()
            if work.is_in_pass:
                caller.begin_pass()
        if not outcome.exception():
            return outcome.result()


def _compute(key: str, compute: Callable[[], T]) -> T:
    work, outcome = _under_way[key]
    try:
        with interest.serving(work):
            value = compute()
    except BaseException as error:
        _end(key)
        # The error itself would keep the arrays of its traceback alive.
        outcome.set_exception(RuntimeError(repr(error)))
        raise
    _end(key)
    outcome.set_result(value)
    return value


def _end(key: str) -> None:
    with _joining:
        del _under_way[key]
