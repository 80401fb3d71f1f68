"""Find segments in a sample of cards, and place every card in one."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.cache import stage
from ridelens.analytics.filters import Filters
from ridelens.analytics.rows import days_with_rides
from ridelens.analytics.segments import features, space
from ridelens.analytics.segments.features import Cards
from ridelens.analytics.segments.settings import Recipe
from ridelens.analytics.shards import Work
from ridelens.analytics.trips import timeline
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


@dataclass(frozen=True, eq=False)
class Model:
    least: float
    band_above: float
    """Rides in the period: the fewest that a card must have, and where the upper band begins."""
    first: dict[int, Split]
    """By band, if there are two steps."""
    last: dict[tuple[int, int], Split]
    """By band and first-step group."""
    numbers: dict[tuple[int, int], NDArray[np.intp]]
    """The segment of each of its parts, counted from 1 by size."""

    def __repr__(self) -> str:
        """Short, and yet different for every model: results on disk are filed under it."""
        arrays: list[Any] = [
            a for s in (*self.first.values(), *self.last.values()) for a in (s.weights, s.bias)
        ]
        content = b"".join(array.tobytes() for array in [*arrays, *self.numbers.values()])
        return f"Model({self.least}, {self.band_above}, {hashlib.sha256(content).hexdigest()})"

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


def rides_needed(dataset: Dataset, recipe: Recipe) -> tuple[float, float]:
    if not recipe.bands:
        return recipe.min_rides, np.inf
    months = days_of(dataset, recipe.filters) / DAYS_A_MONTH
    return max(recipe.min_rides, BANDS[0] * months), BANDS[1] * months


def days_of(dataset: Dataset, filters: Filters) -> int:
    period = Filters(from_date=filters.from_date, to_date=filters.to_date)
    return len(days_with_rides(dataset, period.where()))


@stage
def sample(dataset: Dataset, filters: Filters, least: float, size: int) -> Cards:
    """The described cards with the lowest lots, in that order."""
    work = features.work(dataset, filters)
    cut = dataset.select(f"""
        SELECT coalesce(max(lot), 0) AS lot FROM (SELECT lot FROM {work.sql("cards")}
        WHERE weekday_rides + weekend_rides >= {least} ORDER BY lot LIMIT {size})""").lot[0]
    shards = (Cards.read(work, shard) for shard in dataset.shards)
    cards = Cards.join(
        [cards.take((cards.rides >= least) & (cards.lot <= cut)) for cards in shards]
    )
    if len(cards.lot) < 2 * SUGGESTED[-1]:
        raise CannotAnswer(
            f"Too few cards to find segments: {len(cards.lot)} have {least:.0f} rides or more."
        )
    return cards.take(np.argsort(cards.lot, kind="stable"))


def sample_for(dataset: Dataset, recipe: Recipe) -> Cards:
    return sample(dataset, recipe.filters, rides_needed(dataset, recipe)[0], recipe.sample_cards)


@stage
def fitted(dataset: Dataset, recipe: Recipe) -> Model:
    return fit(dataset, recipe, sample_for(dataset, recipe))


def fit(
    dataset: Dataset, recipe: Recipe, cards: Cards, like: Model | None = None, seed: int = 0
) -> Model:
    """With `like`, each split has as many parts as that model's."""
    least, above = rides_needed(dataset, recipe)
    first, last, sizes = {}, {}, {}
    for band in np.unique(cards.rides > above).astype(int).tolist():
        own = cards.take((cards.rides > above) == band)
        group = np.zeros(len(own.lot), int)
        if recipe.two_steps:
            tries = (
                [len(like.first[band].bias)] if like and band in like.first else list(FIRST_STEP)
            )
            first[band] = _split(
                dataset, recipe.changed(segment_method="k_means"), own, "first", tries, seed
            )
            group = first[band].parts(own)
        for key in ((band, number) for number in np.unique(group).tolist()):
            members = own.take(group == key[1])
            tries = [recipe.clusters] if recipe.clusters else list(SUGGESTED)
            if like and key in like.last:
                tries = [len(like.last[key].bias)]
            last[key] = _split(
                dataset, recipe, members, "second" if recipe.two_steps else "only", tries, seed
            )
            sizes[key] = np.bincount(last[key].parts(members), minlength=len(last[key].bias))
    ranks = np.argsort(np.argsort(-np.concatenate(list(sizes.values())), kind="stable")) + 1
    numbers = np.split(ranks, np.cumsum(list(map(len, sizes.values())))[:-1])
    return Model(least, above, first, last, dict(zip(sizes, numbers, strict=True)))


def _split(
    dataset: Dataset, recipe: Recipe, cards: Cards, step: str, tries: list[int], seed: int
) -> Split:
    """Of these numbers of parts, the one with the highest Calinski-Harabasz index."""
    from sklearn.metrics import calinski_harabasz_score

    weight = space.weights(recipe, step)
    where = space.Space.of(space.points(cards), space.blocks(dataset, recipe), weight)
    distinct = len({row.tobytes() for row in where.placed[:200]})
    found: dict[int, Split] = {}
    tried: dict[int, float] = {}
    for parts in dict.fromkeys(min(parts, distinct) for parts in tries):
        report(len(found) / len(tries), "Finding segments")
        if recipe.segment_method == "lda":
            found[parts] = _lda(
                cards, space.blocks(dataset, recipe, smooth=False), weight, parts, seed
            )
        else:
            found[parts] = _k_means(where, parts, seed)
        labels = found[parts].parts(cards)
        scorable = 1 < len(np.unique(labels)) < len(labels)
        tried[parts] = float(calinski_harabasz_score(where.placed, labels)) if scorable else 0
    count = max(tried, key=tried.__getitem__)
    if (
        step == "only"
        and not recipe.bands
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


def placed(dataset: Dataset, recipe: Recipe) -> Work:
    return Work("Placing every card", assign, dataset, (recipe.filters, fitted(dataset, recipe)))


def assign(dataset: Dataset, shard: int, filters: Filters, model: Model) -> dict[str, pa.Table]:
    """`cards` (card, id, segment, rides), and `sums` (segment, column, rides, cards)."""
    cards = Cards.read(features.work(dataset, filters), shard)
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
    ids = (
        timeline.work(dataset).read("cards", shard)["id"].take(cards.number // len(dataset.shards))
    )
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
