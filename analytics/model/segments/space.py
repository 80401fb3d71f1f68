"""Cards as points: blocks of features, each weighted to count equally.

Every step is linear in a card's shares of rides and its `extras`, so a model fitted on a sample
folds into one sparse product that places millions of cards.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.model.segments import features
from ridelens.analytics.model.segments.features import WEEK, Cards, Columns
from ridelens.analytics.model.segments.settings import Segmentation
from ridelens.data.store.dataset import Dataset

DAWN = 4
MOST_ZONES = 100
EXTRAS = {"totals": slice(0, 2), "flexibility": slice(2, 4), "peaks": slice(4, 10)}
EXTRA_COLUMNS = 10


def points(cards: Cards) -> sparse.csr_array:
    """A card's counts as shares of its rides, followed by its extras."""
    return sparse.hstack(
        [sparse.diags_array(1 / cards.rides) @ cards.counts, sparse.csr_array(extras(cards))], "csr"
    )


def extras(cards: Cards) -> NDArray[np.float32]:
    """Totals as logarithms; flexibility; and peaks as points on the clock face, since 23 lies next
    to 0. The last two shrink with the share of rides behind them, so no rides give no peak."""
    totals, flexibility, peaks = cards.traits[:, :2], cards.traits[:, 2:4], cards.traits[:, 4:]
    share = totals / cards.rides[:, None]
    # Whether the way out or the way home is the busier hour is chance, so they go in day order.
    one, other = (peaks[:, :2].T - DAWN) % 24
    peaks = np.column_stack([np.fmin(one, other) + DAWN, np.fmax(one, other) + DAWN, peaks[:, 2]])
    angle, behind = peaks * np.float32(np.pi / 12), share[:, [0, 0, 1]]
    parts = [np.log1p(totals), flexibility * share, np.sin(angle) * behind, np.cos(angle) * behind]
    return np.nan_to_num(np.hstack(parts), copy=False)


def blocks(
    dataset: Dataset, segmentation: Segmentation, smooth: bool = True
) -> dict[str, sparse.csr_array]:
    """For each block of the chosen collection, the matrix that makes it from `points`."""
    columns = Columns.of(dataset)
    pick = sparse.eye_array(columns.width + EXTRA_COLUMNS, format="csc", dtype=np.float32)
    week = np.eye(WEEK) if segmentation.collection == "168_hours" else features.to_48(dataset)
    if smooth:
        # An hour lends a quarter to each neighbour on the clock, so 07:55 is near to 08:05.
        day = sum(
            np.roll(np.eye(24), step, 0) * part for step, part in ((-1, 0.25), (0, 0.5), (1, 0.25))
        )
        week = np.kron(np.eye(7), day) @ week
    zones = features.zones(dataset, segmentation.radius_m).of_station[:, :MOST_ZONES]
    found = {
        "hours": pick[:, columns.hours] @ sparse.csr_array(week),
        "zones": pick[:, columns.stations] @ zones,
        "tickets": pick[:, columns.tickets],
        **{name: pick[:, columns.width :][:, part] for name, part in EXTRAS.items()},
    }
    return {name: block.tocsr() for name, block in found.items() if block.shape[1]}


def weights(segmentation: Segmentation, step: str = "only") -> dict[str, float]:
    """How much each block counts in the `first` or `second` of two steps, or in the `only` one."""
    if step == "first":
        return {"tickets": 1, "totals": 1}
    time = 2 * segmentation.time_weight
    # The busiest hours and their height are read off the hours, so they add detail, not votes.
    found = {"hours": time, "peaks": time / 2, "flexibility": time / 8, "zones": 2 - time}
    if step == "only":
        found |= {"tickets": 1, "totals": time / 2 if segmentation.collection == "48_hours" else 0}
    return {name: weight for name, weight in found.items() if weight > 0}


@dataclass(frozen=True)
class Space:
    projection: sparse.csr_array
    placed: NDArray[np.float32]
    """The sample in it."""

    @classmethod
    def of(
        cls, sample: sparse.csr_array, made: dict[str, sparse.csr_array], weight: dict[str, float]
    ) -> "Space":
        """Each block is scaled to a total variance of its weight: for n standardised columns, that
        is the usual 1/sqrt(n), and it does not blow up hours in which hardly anyone rides."""
        scaled = [sparse.csr_array((sample.shape[1], 1))]
        for name in (name for name in weight if name in made):
            variance = (sample @ made[name]).toarray().var(axis=0).sum()
            if variance > 1e-9:
                scaled.append(made[name] * np.sqrt(weight[name] / variance))
        projection = sparse.hstack(scaled, "csr")
        return cls(projection, (sample @ projection).toarray().astype(np.float32))
