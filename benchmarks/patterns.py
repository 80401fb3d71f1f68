"""Travel patterns: from stored rides, and for each move of the slider."""

import statistics
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench, forget_results, seconds
from ridelens.analytics.engine import cache
from ridelens.analytics.patterns import stages
from ridelens.analytics.patterns.analysis import Patterns, PatternSettings
from ridelens.analytics.patterns.sweep import THRESHOLDS
from ridelens.data import sql
from ridelens.data.store.dataset import Dataset


def run(bench: Bench) -> None:
    measure(bench, "Demo city", bench.demo)
    measure(bench, "11 fare types", bench.loaded(f"types-{bench.rides}", lambda: many_types(bench)))


def many_types(bench: Bench) -> Path:
    """The same rides with the paper's 11 fare types, and a quarter of the cards travelling at any
    hour. That fills all of the paper's groups with look-alikes: the hard case for polishing."""
    path = bench.folder / f"types-{bench.rides}.parquet"
    with bench.demo.connect() as con:
        sql.write_parquet(
            con,
            """SELECT card, origin, destination,
                      start + to_hours(CASE WHEN hash(card) % 4 = 0 THEN (hash(card, 1) % 24)::INT ELSE 0 END)
                          AS start,
                      rider_type || ' ' || hash(card, 2) % (2 + (rider_type = 'Adults')::INT) AS rider_type
               FROM rides""",
            path,
        )
    return path


def measure(bench: Bench, label: str, dataset: Dataset) -> None:
    def page(threshold: float | None = None) -> Patterns:
        result = Patterns(dataset, PatternSettings(threshold=threshold))
        for table in ("patterns", "members", "pairs", "sweep", "by_shared"):
            result[table]
        return result

    cache.forget()
    cold = seconds(page)
    label = f"{label}, {len(page().evidence.usage().groups):,} groups"
    bench.report_time(f"{label}: stored rides to patterns, sweep included", cold)
    forget_results(Patterns, stages.polished, stages.patterns)
    moves = [seconds(partial(page, threshold)) for threshold in THRESHOLDS[2::5].tolist()]
    bench.report(
        f"{label}: slider move, over 20 thresholds",
        f"median {statistics.median(moves):.3f} s, slowest {max(moves):.3f} s",
    )
    bench.report(f"{label}: placing the groups, once", f"{seconds(lambda: page().nodes):.1f} s")
    bench.report(f"{label}: thresholds that hold", f"{seconds(lambda: page().stability):.1f} s")
