"""How far the segments can be trusted. All of this works on the sample."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.segments import features, fitting, space, wording
from ridelens.analytics.model.segments.settings import Segmentation
from ridelens.data.progress import listening, report, silent
from ridelens.data.store.dataset import Dataset

RARE, SPREADS = 0.02, 6
DRAWN_CARDS = 1_500
RESAMPLES = 10
RESAMPLED_CARDS = 4_000
COLLECTIONS = ("48_hours", "168_hours")


@cached
def cards_differ(dataset: Dataset, segmentation: Segmentation) -> bool:
    """Whether cards differ in their times, zones or tickets by more than if each ride were dealt to
    a random card: Pearson's statistic against its degrees of freedom."""
    cards, columns = fitting.sample_for(dataset, segmentation), features.Columns.of(dataset)
    times = pd.get_dummies(wording.times_of_week(features.weekend_days(dataset))).to_numpy(float)
    zones = features.zones(dataset, segmentation.radius_m).of_station[:, : space.MOST_ZONES]
    for counts in (
        cards.counts[:, columns.hours] @ times,
        (cards.counts[:, columns.stations] @ zones).toarray(),
        cards.counts[:, columns.tickets].toarray(),
    ):
        counts = counts[:, counts.sum(axis=0) > RARE * counts.sum()].astype(float)
        counts = counts[counts.any(axis=1)]
        if min(counts.shape) > 1:
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
            freedom = (len(counts) - 1) * (counts.shape[1] - 1)
            if ((counts - expected) ** 2 / expected).sum() > freedom + SPREADS * np.sqrt(
                2 * freedom
            ):
                return True
    return False


@cached
def plane(dataset: Dataset, segmentation: Segmentation) -> pd.DataFrame:
    from sklearn.decomposition import PCA

    cards = fitting.sample_for(dataset, segmentation).take(np.s_[:DRAWN_CARDS])
    placed = space.Space.of(
        space.points(cards), space.blocks(dataset, segmentation), space.weights(segmentation)
    ).placed
    x, y = PCA(2, random_state=0).fit_transform(np.pad(placed, ((0, 0), (0, 1)))).T
    return pd.DataFrame(
        {"segment": fitting.fitted(dataset, segmentation).segments(cards), "x": x, "y": y}
    )


def variance(dataset: Dataset, segmentation: Segmentation) -> pd.DataFrame:
    return _variance(
        dataset, segmentation.changed(clusters=None, time_weight=0.5, segment_method="k_means")
    )


@cached
def _variance(dataset: Dataset, segmentation: Segmentation) -> pd.DataFrame:
    points, curves = space.points(fitting.sample_for(dataset, segmentation)), []
    for collection in COLLECTIONS:
        variant = segmentation.changed(collection=collection)
        made = space.blocks(dataset, variant, smooth=False)
        values = np.hstack(
            [(points @ made[name]).toarray() for name in space.weights(variant) if name in made]
        )
        values = values[:, values.std(axis=0) > 1e-6]
        spread = (
            np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(values, rowvar=False)))[::-1]
            if values.size
            else np.ones(1)
        )
        curve = {
            "components": np.arange(len(spread)) + 1,
            "explained": spread.cumsum() / spread.sum(),
        }
        curves.append(pd.DataFrame({"collection": collection, **curve}))
    return pd.concat(curves, ignore_index=True)


@cached
def collections(dataset: Dataset, segmentation: Segmentation) -> pd.DataFrame:
    from sklearn.metrics import adjusted_rand_score

    cards, own = fitting.sample_for(dataset, segmentation), fitting.fitted(dataset, segmentation)
    variant = segmentation.changed(
        collection=next(c for c in COLLECTIONS if c != segmentation.collection)
    )
    both = {
        "segment": own.segments(cards),
        "other": fitting.fit(dataset, variant, cards, own).segments(cards),
    }
    counts = pd.DataFrame(both).value_counts(sort=False).reset_index(name="cards")
    return counts.assign(agreement=adjusted_rand_score(*both.values()))


@cached
def firmness(dataset: Dataset, segmentation: Segmentation) -> pd.DataFrame:
    cards, own = fitting.sample_for(dataset, segmentation), fitting.fitted(dataset, segmentation)
    segments, matches = own.segments(cards), []
    for seed in range(1, RESAMPLES + 1):
        report((seed - 1) / RESAMPLES, "Resampling cards")
        drawn = np.random.default_rng(seed).choice(
            len(segments), min(len(segments), RESAMPLED_CARDS)
        )
        with listening(silent):
            again = fitting.fit(dataset, segmentation, cards.take(drawn), own, seed).segments(cards)
        shared = pd.crosstab(segments, again)
        union = np.add.outer(shared.sum(axis=1).to_numpy(), shared.sum().to_numpy()) - shared
        matches.append((shared / union).max(axis=1))
    return (
        pd.concat(matches, axis=1).mean(axis=1).rename_axis("segment").reset_index(name="firmness")
    )
