"""Trips, regularity and flows: the first computation, and the sliders after it."""

import statistics
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.bench import Bench, seconds
from ridelens.analytics.areas.analysis import Areas, AreaSettings
from ridelens.analytics.model.habits.density import clocks, days_near
from ridelens.analytics.model.habits.kinds import RegularitySettings
from ridelens.analytics.model.timeline import DAY, Timeline
from ridelens.analytics.model.trips import TripSettings
from ridelens.analytics.regularity.analysis import Regularity
from ridelens.analytics.trips.analysis import Trips
from ridelens.data.store.dataset import Dataset

SAMPLED_CARDS = 1_000


def from_scratch(bench: Bench, dataset: Dataset, work: Callable[[], object]) -> float:
    bench.forget(dataset)
    return seconds(work)


def run(bench: Bench) -> None:
    demo = bench.demo
    bench.report_time(
        "Chaining, from stored rides",
        from_scratch(bench, demo, lambda: Trips(demo, TripSettings()).by_rides),
    )
    for label, dataset in (("Demo city", demo), ("7,056 stops", bench.large_city)):
        regular = from_scratch(
            bench, dataset, partial(read, Regularity, RegularitySettings, ["summary"], dataset)
        )
        bench.report_time(f"{label}: regularity, from stored rides, chaining included", regular)
        ours, dbscan = time_test_seconds(dataset)
        ratios = f"{dbscan / ours:.0f} × our time test, {dbscan / regular:.0f} × all of regularity"
        bench.report(f"{label}: DBSCAN's time test, card by card", f"{dbscan:.0f} s: {ratios}")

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


def time_test(*trips: np.ndarray) -> None:
    days_near(*clocks(*trips), eps_seconds=1200)


def time_test_seconds(dataset: Dataset) -> tuple[float, float]:
    """Ours and DBSCAN's, on the same sorted start times. DBSCAN's is scaled up from a sample."""
    from sklearn.cluster import DBSCAN

    ours, cards = 0.0, 0
    for shard in dataset.shards:
        rides = Timeline.of(dataset, shard)
        day, second = np.divmod(rides.service_seconds(dataset), DAY)
        ours += seconds(partial(time_test, rides.card, day, second))
        starts = np.flatnonzero(np.diff(rides.card)) + 1
        cards += len(starts) + 1
    by_card = np.split(second[:, None], starts)
    sample = by_card[:: max(len(by_card) // SAMPLED_CARDS, 1)]
    took = seconds(lambda: [DBSCAN(eps=1200, min_samples=4).fit(times) for times in sample])
    return ours, took * cards / len(sample)
