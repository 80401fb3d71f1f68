"""Who works through the shards."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

MOST_THREADS = 2
"""Each holds one shard in memory. DuckDB uses every core within a shard in any case."""


def each(work: Callable[[int], T], shards: Sequence[int], tell: Callable[[float], None]) -> list[T]:
    """`work` of each shard, in order. `tell` hears the share done, and may raise to stop."""
    tell(0)
    if len(shards) == 1:
        return [work(shards[0])]
    pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1))
    try:
        done: list[T] = []
        for result in pool.map(work, shards):
            done.append(result)
            tell(len(done) / len(shards))
        return done
    finally:
        pool.shutdown(cancel_futures=True)
