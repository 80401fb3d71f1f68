"""Features and segments for as many riders as the study had."""

import statistics
from functools import partial

from benchmarks.bench import Bench, seconds
from benchmarks.trips import read
from ridelens.analytics.model.segments.settings import SegmentSettings
from ridelens.analytics.segments.analysis import Segments
from ridelens.data.demo.generate import make_demo


def run(bench: Bench) -> None:
    from sklearn.metrics import adjusted_rand_score

    city = bench.large_city
    bench.forget(city)
    took, memory = bench.command("run", city.name, "segments", "--table", "segments")
    riders = Segments.of(city).coverage.cards.sum()
    bench.report(
        f"{riders:,} riders, {city.facts.rides:,} rides: whole process",
        f"{took:.1f} s, {memory:.1f} GB",
    )
    page = partial(
        read, Segments, SegmentSettings, ("segments", "week", "boardings", "differences"), city
    )
    moves = [seconds(partial(page, clusters=count)) for count in (3, 5, 7, 9, 11)]
    bench.report(
        "A new number of segments",
        f"median {statistics.median(moves):.2f} s, slowest {max(moves):.2f} s",
    )

    for label, dataset in (("7,056 stops", city), ("Demo city", bench.demo)):
        sampled = Segments.of(dataset)
        whole = sampled.with_settings(clusters=len(sampled.segments), sample_cards=10**9)
        agreement = adjusted_rand_score(sampled.cards.segment, whole.cards.segment)
        bench.report(
            f"{label}: sample against a fit on all {len(whole.cards):,} described cards",
            f"adjusted Rand index {agreement:.3f}",
        )

    scores = []
    for seed in range(10, 15):
        dataset, truth = make_demo(bench.workspace, "seeded", seed=seed)
        found = Segments.of(dataset).cards.merge(truth.cards)
        scores.append(adjusted_rand_score(found.kind, found.segment))
    bench.report(
        "The demo's planted kinds, on five seeds",
        f"adjusted Rand index {min(scores):.2f} to {max(scores):.2f}",
    )
