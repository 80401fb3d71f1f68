"""Find segments in a sample of cards, and place every card in one."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.jobs import ShardedJob
from ridelens.analytics.model import timeline
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.segments import features, space
from ridelens.analytics.model.segments.features import Cards
from ridelens.analytics.model.segments.settings import Segmentation
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import report
from ridelens.data.store.dataset import Dataset

SUGGESTED = range(2, 9)
MIDDLING = 5
FIRST_STEP = range(2, 4)
BANDS = (6, 20)
DAYS_A_MONTH = 30
STARTS = 6
LDA_CARDS = 2_500


@dataclass(frozen=True)
class Split:
    """Cards go to the part with the highest score: points @ weights + bias."""

    weights: NDArray[np.float32]
    bias: NDArray[np.float32]
    tried: dict[int, float] = field(default_factory=dict)
    """Calinski-Harabasz for each number of parts."""

    def parts(self, cards: Cards) -> NDArray[np.intp]:
        counted = cards.counts @ self.weights[: -space.EXTRA_COLUMNS] / cards.rides[:, None]
        scores = counted + space.extras(cards) @ self.weights[-space.EXTRA_COLUMNS :] + self.bias
        return scores.argmax(axis=1)


@dataclass(frozen=True)
class SegmentModel:
    least: float
    band_above: float
    """Rides in the period: the fewest that a card must have, and where the upper band begins."""
    first: dict[int, Split]
    """By band, if there are two steps."""
    last: dict[tuple[int, int], Split]
    """By band and first-step group."""
    numbers: dict[tuple[int, int], NDArray[np.intp]]
    """The segment of each of its parts, counted from 1 by size."""

    @property
    def size(self) -> int:
        return sum(map(len, self.numbers.values()))

    def segments(self, cards: Cards) -> NDArray[np.int16]:
        """0 for a card with too few rides."""
        band = np.where(cards.rides < self.least, -1, cards.rides > self.band_above)
        group, found = np.zeros(len(band), int), np.zeros(len(band), np.int16)
        for number, split in self.first.items():
            group = np.where(band == number, split.parts(cards), group)
        for key, split in self.last.items():
            mine = (band == key[0]) & (group == key[1])
            found[mine] = self.numbers[key][split.parts(cards)[mine]]
        return found


def rides_needed(dataset: Dataset, segmentation: Segmentation) -> tuple[float, float]:
    if not segmentation.bands:
        return segmentation.min_rides, np.inf
    months = 7 * weeks_of(dataset, segmentation.filters) / DAYS_A_MONTH
    return max(segmentation.min_rides, BANDS[0] * months), BANDS[1] * months


def whole_days(dataset: Dataset, filters: Filters) -> pd.DatetimeIndex:
    """Of the period, whatever the other filters."""
    period = Filters(
        from_date=filters.from_date, to_date=filters.to_date, without_days=filters.without_days
    )
    return timeline.RIDES_BY_CARD.select(dataset, period).dates


def has_a_week(dates: pd.DatetimeIndex) -> bool:
    return len(dates) > 0 and (dates[-1] - dates[0]).days >= 6


def weeks_of(dataset: Dataset, filters: Filters) -> float:
    """Four weeks of files that have only working days are four weeks."""
    dates = whole_days(dataset, filters)
    return len(dates) / dates.day_of_week.nunique() if has_a_week(dates) else max(len(dates), 1) / 7


@cached
def sample(dataset: Dataset, filters: Filters, least: float, size: int) -> Cards:
    """The described cards with the lowest lots, in that order."""
    job = features.job(dataset, filters)
    cut = dataset.select(f"""
        SELECT coalesce(max(lot), 0) AS lot FROM (SELECT lot FROM {job.sql("cards")}
        WHERE weekday_rides + weekend_rides >= {least} ORDER BY lot LIMIT {size})""").lot[0]
    shards = (Cards.read(job, shard) for shard in dataset.shards)
    cards = Cards.join(
        [cards.take((cards.rides >= least) & (cards.lot <= cut)) for cards in shards]
    )
    if len(cards.lot) < 2 * SUGGESTED[-1]:
        raise CannotAnswer(
            f"Too few cards to find segments: that takes {2 * SUGGESTED[-1]} with {least:.0f} rides "
            "or more."
        )
    return cards.take(np.argsort(cards.lot, kind="stable"))


def sample_for(dataset: Dataset, segmentation: Segmentation) -> Cards:
    return sample(
        dataset,
        segmentation.filters,
        rides_needed(dataset, segmentation)[0],
        segmentation.sample_cards,
    )


@cached
def fitted(dataset: Dataset, segmentation: Segmentation) -> SegmentModel:
    """An estimate has the whole dataset's default segments, from which all others take their colours."""
    if dataset.sample and segmentation == Segmentation():
        return fitted(dataset.whole, segmentation)
    return fit(dataset, segmentation, sample_for(dataset, segmentation))


def fit(
    dataset: Dataset,
    segmentation: Segmentation,
    cards: Cards,
    like: SegmentModel | None = None,
    seed: int = 0,
) -> SegmentModel:
    """With `like`, each split has as many parts as that model's."""
    least, above = rides_needed(dataset, segmentation)
    first, last, sizes = {}, {}, {}
    for band in np.unique(cards.rides > above).astype(int).tolist():
        own = cards.take((cards.rides > above) == band)
        group = np.zeros(len(own.lot), int)
        if segmentation.two_steps:
            tries = (
                [len(like.first[band].bias)] if like and band in like.first else list(FIRST_STEP)
            )
            first[band] = _split(
                dataset, segmentation.changed(segment_method="k_means"), own, "first", tries, seed
            )
            group = first[band].parts(own)
        for key in ((band, number) for number in np.unique(group).tolist()):
            members = own.take(group == key[1])
            tries = [segmentation.clusters] if segmentation.clusters else list(SUGGESTED)
            if like and key in like.last:
                tries = [len(like.last[key].bias)]
            last[key] = _split(
                dataset,
                segmentation,
                members,
                "second" if segmentation.two_steps else "only",
                tries,
                seed,
            )
            sizes[key] = np.bincount(last[key].parts(members), minlength=len(last[key].bias))
    ranks = np.argsort(np.argsort(-np.concatenate(list(sizes.values())), kind="stable")) + 1
    numbers = np.split(ranks, np.cumsum(list(map(len, sizes.values())))[:-1])
    return SegmentModel(least, above, first, last, dict(zip(sizes, numbers, strict=True)))


def _split(
    dataset: Dataset,
    segmentation: Segmentation,
    cards: Cards,
    step: str,
    tries: list[int],
    seed: int,
) -> Split:
    """Of these numbers of parts, the one with the highest Calinski-Harabasz index."""
    from sklearn.metrics import calinski_harabasz_score

    weight = space.weights(segmentation, step)
    where = space.Space.of(space.points(cards), space.blocks(dataset, segmentation), weight)
    distinct = len({row.tobytes() for row in where.placed[:200]})
    found: dict[int, Split] = {}
    tried: dict[int, float] = {}
    for parts in dict.fromkeys(min(parts, distinct) for parts in tries):
        report(len(found) / len(tries), "Finding segments")
        if segmentation.segment_method == "lda":
            found[parts] = _lda(
                cards, space.blocks(dataset, segmentation, smooth=False), weight, parts, seed
            )
        else:
            found[parts] = _k_means(where, parts, seed)
        labels = found[parts].parts(cards)
        scorable = 1 < len(np.unique(labels)) < len(labels)
        tried[parts] = float(calinski_harabasz_score(where.placed, labels)) if scorable else 0
    count = max(tried, key=tried.__getitem__)
    if (
        step == "only"
        and not segmentation.bands
        and MIDDLING in tried
        and has_no_peak(tried, len(labels))
    ):
        count = MIDDLING
    best = found[count]
    used = np.unique(best.parts(cards))
    return Split(
        best.weights[:, used].astype(np.float32), best.bias[used].astype(np.float32), tried
    )


def has_no_peak(tried: dict[int, float], cards: int) -> bool:
    """Where riders shade into each other the index just falls from 2 on, although two segments
    explain under a quarter of the variance. Its maximum then says nothing."""
    two = tried.get(2, 0)
    return len(tried) > 1 and two == max(tried.values()) and two / (two + cards - 2) < 0.25


def _k_means(where: space.Space, parts: int, seed: int) -> Split:
    """The nearest centre c is the one with the highest x.c - |c|^2 / 2."""
    from sklearn.cluster import KMeans

    centres = KMeans(parts, n_init=STARTS, random_state=seed).fit(where.placed).cluster_centers_
    return Split(where.projection @ centres.T, -(centres**2).sum(axis=1) / 2)


def _lda(
    cards: Cards, made: dict[str, sparse.csr_array], weight: dict[str, float], parts: int, seed: int
) -> Split:
    """A card is a document whose words are its hours, zones and tickets. It goes to the topic
    under which they are likeliest."""
    from sklearn.decomposition import LatentDirichletAllocation

    counted = [
        made[name] * weight[name]
        for name in ("hours", "zones", "tickets")
        if name in made and name in weight
    ]
    words = sparse.hstack(counted, "csr")
    documents = cards.counts[:LDA_CARDS] @ words[: -space.EXTRA_COLUMNS]
    topics: Any = LatentDirichletAllocation(
        parts, max_iter=12, max_doc_update_iter=30, random_state=seed
    )
    topics = topics.fit(documents).components_
    return Split(
        words @ np.log(topics / topics.sum(axis=1, keepdims=True)).T, np.zeros(parts, np.float32)
    )


def placed(dataset: Dataset, segmentation: Segmentation) -> ShardedJob:
    return ShardedJob(
        "Placing every card", assign, dataset, (segmentation.filters, fitted(dataset, segmentation))
    )


def assign(
    dataset: Dataset, shard: int, filters: Filters, model: SegmentModel
) -> dict[str, pa.Table]:
    """`cards` (card, id, segment, rides), and `sums` (segment, column, rides, cards)."""
    cards = Cards.read(features.job(dataset, filters), shard)
    segment = model.segments(cards)
    counts, width = cards.counts, cards.counts.shape[1]
    cell = np.repeat(segment.astype(np.intp) * width, np.diff(counts.indptr)) + counts.indices
    rides, riders = np.bincount(cell, counts.data), np.bincount(cell)
    filled = np.flatnonzero(riders)
    sums = {
        "segment": filled // width,
        "column": filled % width,
        "rides": rides[filled],
        "cards": riders[filled],
    }
    ids = timeline.job(dataset).read("cards", shard)["id"].take(cards.number // len(dataset.shards))
    return {
        "cards": pa.table(
            {
                "card": cards.number,
                "id": ids,
                "segment": segment,
                "rides": cards.rides.astype(np.int32),
            }
        ),
        "sums": pa.table(sums),
    }
