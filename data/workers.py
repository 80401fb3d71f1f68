"""Who works through files and shards: this process's one pool of threads, or a Spark cluster's executors.

Either way it is the same function that runs, on DuckDB and NumPy, and what it makes goes to the
workspace. Spark only hands out the work.
"""

import ctypes
import os
import shutil
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial, reduce
from itertools import chain, islice
from typing import Any, TypeVar

from ridelens.data import interest
from ridelens.data.errors import InputError, RidelensError

Item = TypeVar("Item")
T = TypeVar("T")

MOST_THREADS = min(2, os.cpu_count() or 1)
"""Each holds one shard in memory. DuckDB uses every core within a shard in any case."""
AHEAD = 4
CELLS_FOR_THREADS = range(1_000_000, 20_000_000)
"""A smaller step gains nothing from a thread, and two larger ones would add gigabytes."""
POOL = "ridelens-pool"
ROOMY_BYTES = 1_300_000_000
"""Two shards at once add up to 1.5 GB to this."""

_spark: ContextVar[Any] = ContextVar("spark", default=None)
_pool = ThreadPoolExecutor(MOST_THREADS, POOL)
_turns = threading.Condition()
_working: set[threading.Thread] = set()
_waiting: deque[threading.Thread] = deque()


def is_in_pool() -> bool:
    return threading.current_thread().name.startswith(POOL)


def run(work: Callable[[], T]) -> T:
    """A pass over a large dataset waits for its turn in the pool. If it is no longer wanted by then,
    it is dropped."""
    interest.current().begin_pass()
    return work() if is_in_pool() else _submit(work).result()


def _submit(work: Callable[[], T]) -> Future[T]:
    wanted_by = interest.current()

    def if_wanted() -> T:
        with (
            interest.serving(wanted_by),
            _in_turn() if wanted_by.is_of_a_browser else nullcontext(),
        ):
            interest.check()
            return work()

    return _pool.submit(if_wanted)


@contextmanager
def _in_turn() -> Iterator[None]:
    """A server that holds much memory already works through one shard at a time. Turns go in order of
    arrival, or the thread that has just finished would take the next one too, again and again."""
    import psutil

    def has_room() -> bool:
        return not _working or psutil.Process().memory_info().rss < ROOMY_BYTES

    with _turns:
        _waiting.append(thread := threading.current_thread())
        _turns.wait_for(lambda: _waiting[0] is thread and has_room())
        _working.add(_waiting.popleft())
        _turns.notify_all()
    try:
        yield
    finally:
        _hand_memory_back()
        with _turns:
            _working.remove(thread)
            _turns.notify_all()


def _hand_memory_back() -> None:
    """Arrow and the GNU C library each keep what was freed, which in a server adds up to gigabytes."""
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def each(
    work: Callable[[Item], T], items: Sequence[Item], tell: Callable[[float], None]
) -> list[T]:
    """`work` of each item, in order. `tell` hears the share done, and may raise to stop."""
    if not items:
        return []
    tell(0)
    if spark := _spark.get():
        outcomes = spark.parallelize(items, len(items)).map(partial(_attempt, work)).collect()
        for outcome in outcomes:
            if isinstance(outcome, RidelensError):
                raise outcome
        return outcomes
    if len(items) == 1 or is_in_pool():
        return list(map(work, items))
    # Only a few are queued at a time, so that other browsers' work gets its turn in between.
    begun: deque[Future[T]] = deque()
    done: list[T] = []
    try:
        while len(done) < len(items):
            for item in items[len(done) + len(begun) : len(done) + MOST_THREADS + 1]:
                begun.append(_submit(partial(work, item)))
            done.append(begun.popleft().result())
            tell(len(done) / len(items))
        return done
    finally:
        wait([future for future in begun if not future.cancel()])


def batches(items: Sequence[Item], size: Callable[[Item], float], most: float) -> list[list[Item]]:
    """Runs of items whose sizes add up to `most` or less. A larger item stands alone."""
    found: list[list[Item]] = []
    room = 0.0
    for item in items:
        if not found or size(item) > room:
            found.append([])
            room = most
        found[-1].append(item)
        room -= size(item)
    return found


def overlapped(items: Iterable[Any], *steps: Callable[[Any], Any]) -> None:
    """Each item goes through the steps, each of which takes what the one before gave. A step has a
    thread of its own and keeps the order, while this one makes the next item. A lone item starts no
    thread."""
    each = iter(items)
    first = list(islice(each, 2))
    if len(first) == 1:
        reduce(lambda value, step: step(value), steps, first[0])
        return
    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in steps]
        begun: deque[Future] = deque()
        for item in chain(first, each):
            future = threads[0].submit(steps[0], item)
            for thread, step in zip(threads[1:], steps[1:], strict=True):
                future = thread.submit(_after, future, step)
            begun.append(future)
            if len(begun) > AHEAD:
                begun.popleft().result()
        for future in begun:
            future.result()


def _after(before: Future[Item], step: Callable[[Item], T]) -> T:
    return step(before.result())


def side_by_side(work: Callable[[Item], T], items: Sequence[Item], cells: int) -> Iterator[T]:
    """`work` of each item, in order. It is for steps in NumPy that each go over so many `cells` in
    memory; those are no pass, and take no turn in the pool."""
    if cells not in CELLS_FOR_THREADS or is_in_pool():
        yield from map(work, items)
        return
    wanted_by = interest.current()

    def if_wanted(item: Item) -> T:
        with interest.serving(wanted_by):
            interest.check()
            return work(item)

    with ThreadPoolExecutor(MOST_THREADS) as threads:
        yield from threads.map(if_wanted, items)


def is_on_spark() -> bool:
    return _spark.get() is not None


def _attempt(work: Callable[[Item], T], item: Item) -> T | RidelensError:
    """A fault in the user's file comes back as it is, and is not retried as a failed task."""
    # Imported here, so that `ridelens --help` does not wait for DuckDB.
    from ridelens.data.disk import write_errors

    try:
        with write_errors():
            return work(item)
    except RidelensError as error:
        return error


@contextmanager
def on_spark(master: str | None) -> Iterator[None]:
    """Within this, `each` runs on the executors of the Spark master at this address."""
    if master is None:
        yield
        return
    try:
        from py4j.protocol import Py4JError
        from pyspark import SparkConf, SparkContext
        from pyspark.errors import PySparkException
    except ImportError:
        raise InputError(
            "--spark needs pyspark. In the ridelens folder, run: pip install '.[spark]'"
        ) from None
    if not shutil.which("java") and not os.environ.get("JAVA_HOME"):
        raise InputError("--spark needs Java 17 or newer. Install it, or set JAVA_HOME.")

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    if master.startswith("local"):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
    try:
        with SparkContext(
            master, "ridelens", conf=SparkConf().setAll(list(settings.items()))
        ) as spark:
            token = _spark.set(spark)
            try:
                yield
            finally:
                _spark.reset(token)
    except (Py4JError, PySparkException) as error:
        cause = [line for line in str(error).splitlines() if "Error" in line or "Exception" in line]
        raise InputError(
            f"Spark at {master} failed: {(cause or [str(error)])[0].strip(': ')[:400]} Every executor "
            "needs ridelens installed, and the workspace and the files at the same paths."
        ) from error
