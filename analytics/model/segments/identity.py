"""Which segment is which when the settings change. Segments are compared by their sampled cards."""

import itertools

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.segments import fitting
from ridelens.analytics.model.segments.settings import FEWEST_SEGMENTS, MOST_SEGMENTS, Segmentation
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

COMPARED_CARDS = 2_000
LEAST_OVERLAP = 0.15


@cached
def by_lot(dataset: Dataset, segmentation: Segmentation) -> pd.Series:
    """The segments of the cards with the lowest lots, which all settings have in their sample."""
    cards = fitting.sample_for(dataset, segmentation).take(slice(COMPARED_CARDS))
    found = pd.Series(fitting.fitted(dataset, segmentation).segments(cards), cards.lot.astype(str))
    return found[~found.index.duplicated()].astype(int)


def _shared(dataset: Dataset, old: Segmentation, new: Segmentation) -> pd.DataFrame:
    """Cards, by their segment under the old settings and under the new."""
    was, now = by_lot(dataset, old).align(by_lot(dataset, new), join="inner")
    return pd.crosstab(was, now)


def follow(dataset: Dataset, old: Segmentation, number: int, new: Segmentation) -> tuple[int, bool]:
    """The segment that now holds the largest part of an old one, and whether each is mostly the
    other. It is 0 if none has any of its cards."""
    if old == new:
        return number, True
    shared = _shared(dataset, old, new)
    if number not in shared.index:
        return 0, False
    own = shared.loc[number]
    return int(own.idxmax()), 2 * own.max() > max(own.sum(), shared[own.idxmax()].sum())


@cached
def colours(dataset: Dataset, segmentation: Segmentation) -> dict[int, int]:
    """Each segment's place in a palette. It follows from the settings alone: the default segments
    have theirs by size, and all others inherit from settings one step nearer to the default."""
    from scipy.optimize import linear_sum_assignment

    numbers, kept = range(1, fitting.fitted(dataset, segmentation).size + 1), {}
    if parent := _nearer_the_default(dataset, segmentation):
        shared, theirs = _shared(dataset, parent, segmentation), colours(dataset, parent)
        for row, column in zip(*linear_sum_assignment(shared, maximize=True), strict=True):
            both = shared.iloc[row, column]
            if both >= LEAST_OVERLAP * (
                shared.iloc[row].sum() + shared.iloc[:, column].sum() - both
            ):
                kept[shared.columns[column]] = theirs[shared.index[row]]
    free = (place for place in itertools.count() if place not in kept.values())
    return {number: kept[number] if number in kept else next(free) for number in numbers}


def _nearer_the_default(dataset: Dataset, segmentation: Segmentation) -> Segmentation | None:
    default, count = Segmentation(), segmentation.clusters
    if segmentation == default:
        return None
    try:
        usual = fitting.fitted(dataset, default).size
    except CannotAnswer:
        return None
    if segmentation.changed(clusters=None) != default or count is None:
        count = fitting.fitted(dataset, segmentation).size
    elif count != usual:
        count += 1 if count < usual else -1
    count = min(max(count, FEWEST_SEGMENTS), MOST_SEGMENTS)
    parent = default if count == usual else Segmentation(clusters=count)
    return default if parent == segmentation else parent
