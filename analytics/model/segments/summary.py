"""What all the cards of each segment add up to, and the name that follows from it."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.names import Names, Subjects
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.segments import features, fitting, identity, wording
from ridelens.analytics.model.segments.settings import Segmentation
from ridelens.data.store.dataset import Dataset


def placed(dataset: Dataset, segmentation: Segmentation, table: str) -> Rows:
    """One of the tables of `fitting.assign`."""
    return Rows(dataset, source=fitting.placed(dataset, segmentation), table=table)


@cached
def sizes(dataset: Dataset, segmentation: Segmentation) -> pd.DataFrame:
    """cards and rides, by segment. Row 0 is the cards counted apart."""
    found = placed(dataset, segmentation, "cards").select(
        f"segment, count(*) * {dataset.scale} AS cards, sum(rides)::BIGINT * {dataset.scale} AS rides"
    )
    numbers = range(fitting.fitted(dataset, segmentation).size + 1)
    return found.set_index("segment").reindex(numbers, fill_value=0)


def block(
    dataset: Dataset, segmentation: Segmentation, name: str, amount: str = "rides"
) -> np.ndarray:
    """One block of the cards' counts, added up by segment as `sizes` numbers them."""
    columns = features.Columns.of(dataset)
    sums = placed(dataset, segmentation, "sums").select(
        'segment, "column", sum(rides) AS rides, sum(cards) AS cards'
    )
    grid = np.zeros((len(sizes(dataset, segmentation)), columns.width), np.int64)
    grid[sums.segment, sums.column] = sums[amount] * dataset.scale
    return grid[:, getattr(columns, name)]


@cached
def profiles(dataset: Dataset, segmentation: Segmentation, called: Names) -> list[wording.Profile]:
    """Everyone in a segment, then each segment."""
    weeks = fitting.weeks_of(dataset, segmentation.filters)
    dates = fitting.whole_days(dataset, segmentation.filters)
    zone_labels = features.zone_labels(dataset, segmentation.radius_m, called)
    zones = features.zones(dataset, segmentation.radius_m)
    hours, tickets, boarded = (
        block(dataset, segmentation, name) for name in ("hours", "tickets", "stations")
    )
    counted = sizes(dataset, segmentation).cards.to_numpy(copy=True)
    blocks = [hours, tickets, boarded @ zones.of_station, counted]
    for each in blocks:
        each[0] = each[1:].sum(axis=0)
    return [
        wording.Profile(
            week.reshape(7, 24),
            pd.Series(ticket, features.ticket_labels(dataset, called)),
            pd.Series(zone, zone_labels),
            float(week.sum() / cards),
            weeks if fitting.has_a_week(dates) else None,
            features.weekend_days(dataset),
        )
        for week, ticket, zone, cards in zip(*blocks, strict=True)
    ]


def subjects(dataset: Dataset, segmentation: Segmentation) -> Subjects:
    """The segments' names, by their numbers."""
    return _subjects(dataset, segmentation, Names.of(dataset))


@cached
def _subjects(dataset: Dataset, segmentation: Segmentation, called: Names) -> Subjects:
    everyone, *each = profiles(dataset, segmentation, called)
    suggested = dict(enumerate(wording.names(each, everyone), 1))
    return called.of_groups("segment", suggested, partial(identity.by_lot, dataset, segmentation))


@cached
def cards_by_feature(
    dataset: Dataset, segmentation: Segmentation, feature_of: np.ndarray
) -> pd.DataFrame:
    """segment, feature, people: the cards with any ride in a feature. `feature_of` numbers the
    feature of each column of a card's counts, with -1 for none."""
    column = np.flatnonzero(feature_of >= 0)
    shape = len(feature_of), feature_of.max() + 1
    adding = sparse.csr_array((np.ones(len(column)), (column, feature_of[column])), shape)
    model, parts = fitting.fitted(dataset, segmentation), []
    for shard in dataset.shards:
        cards = features.Cards.read(features.job(dataset, segmentation.filters), shard)
        card, feature = (cards.counts @ adding).nonzero()
        parts.append(
            pd.DataFrame(
                {"segment": model.segments(cards)[card], "feature": feature}
            ).value_counts()
        )
    return pd.concat(parts).groupby(["segment", "feature"]).sum().reset_index(name="people")
