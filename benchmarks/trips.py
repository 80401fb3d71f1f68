"""Trips, regularity and flows: the first computation, and the sliders after it."""

import shutil
import statistics
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from benchmarks.bench import Bench, seconds
from ridelens.analytics import cache
from ridelens.analytics.areas.analysis import Areas, AreaSettings
from ridelens.analytics.regularity.analysis import Regularity, RegularitySettings
from ridelens.analytics.trips.analysis import Trips, TripSettings
from ridelens.data.store.dataset import Dataset

SAMPLED_CARDS = 1_000


def from_scratch(dataset: Dataset, work: Callable[[], object]) -> float:
    cache.forget()
    shutil.rmtree(dataset.tables / "results", ignore_errors=True)
    return seconds(work)


def run(bench: Bench) -> None:
    demo = bench.demo
    bench.report_time(
        "Chaining, from stored rides",
        from_scratch(demo, lambda: Trips(demo, TripSettings()).by_rides),
    )
    regular = from_scratch(demo, lambda: Regularity(demo, RegularitySettings()).summary)
    bench.report_time("Regularity, from stored rides, chaining included", regular)
    slow = dbscan_seconds(demo)
    bench.report(
        f"DBSCAN card by card, from {SAMPLED_CARDS:,} cards",
        f"{slow:.0f} s, {slow / regular:.0f} × regularity",
    )
    chained = seconds(lambda: Regularity(demo, RegularitySettings(eps_minutes=25)).summary)
    bench.report(
        "Regularity, from rides already in order",
        f"{chained:.2f} s; DBSCAN takes {slow / chained:.0f} × that",
    )

    for label, dataset in (("Demo city", demo), ("7,056 stops", bench.large_city)):
        regularity = partial(
            read,
            Regularity,
            RegularitySettings,
            ("summary", "hours", "places", "irregular"),
            dataset,
        )
        areas = partial(read, Areas, AreaSettings, ("flows", "totals", "areas"), dataset)
        regularity(), areas()
        for page, name, values in (
            (regularity, "min_share", (0.3, 0.4, 0.6, 0.7, 0.8)),
            (regularity, "min_days", (2, 3, 5, 6, 8)),
            (areas, "radius_m", (300, 600, 800, 1500, 2000)),
            (areas, "hours", ((7,), (8,), (17,), (6, 7, 8, 9), (12,))),
        ):
            moves = [seconds(partial(page, **{name: value})) for value in values]
            bench.report(
                f"{label}: a move of `{name}`",
                f"median {statistics.median(moves):.2f} s, slowest {max(moves):.2f} s",
            )


def read(
    analysis: Any, settings: Any, tables: Iterable[str], dataset: Dataset, **values: Any
) -> None:
    result = analysis(dataset, settings(**values))
    for table in tables:
        result[table]


def dbscan_seconds(dataset: Dataset) -> float:
    """The time test alone, on times that are already split by card, scaled up to all cards."""
    from sklearn.cluster import DBSCAN

    times = dataset.query(
        "SELECT list(epoch(start::TIME) / 60) AS minutes FROM rides GROUP BY card ORDER BY card"
    )
    sample = [minutes[:, None] for minutes in times.minutes[:SAMPLED_CARDS]]
    took = seconds(lambda: [DBSCAN(eps=20, min_samples=4).fit(minutes) for minutes in sample])
    return took * len(times) / len(sample)
