"""The method's steps, chained and cached. Only `usage` reads rides; sliders start further down."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.cache import stage
from ridelens.analytics.filters import Filters
from ridelens.analytics.patterns import links, polishing, sweep, usage
from ridelens.analytics.patterns.polishing import Clique
from ridelens.data.store.dataset import Dataset


@dataclass(frozen=True)
class Basis:
    """All that the likeness of groups depends on: everything but the two thresholds."""

    dataset: Dataset
    filters: Filters
    t_min: float
    two_sided: bool

    @property
    def usage(self) -> usage.Usage:
        return usage.count(self.dataset, self.filters)

    def link(self, rides: sparse.csr_array) -> sparse.csr_array:
        return links.link(rides, t_min=self.t_min, two_sided=self.two_sided)


@dataclass(frozen=True)
class Alike:
    links: sparse.csr_array
    groups: NDArray[np.intp]
    """The groups that have a link. These are the nodes of the graphs."""
    jaccard: NDArray[np.float64]


@stage
def alike(basis: Basis) -> Alike:
    linked = basis.link(basis.usage.rides)
    likeness = links.compare(linked)
    return Alike(linked, likeness.groups, likeness.jaccard())


def shares(basis: Basis) -> NDArray[np.float64]:
    """Each group's share of the rides."""
    rides = basis.usage.groups.rides.to_numpy()
    return rides / rides.sum()


@stage
def swept(basis: Basis) -> pd.DataFrame:
    found = alike(basis)
    return sweep.sweep(found.jaccard, shares(basis)[found.groups])


@stage
def polished(basis: Basis, threshold: float, polish_threshold: float) -> polishing.Polished:
    return polishing.polish(alike(basis).jaccard >= threshold, threshold=polish_threshold)


@stage
def patterns(basis: Basis, threshold: float, polish_threshold: float) -> list[Clique]:
    """Each pattern as the numbers of its groups."""
    return in_groups(polished(basis, threshold, polish_threshold), alike(basis).groups)


def in_groups(result: polishing.Polished, groups: NDArray[np.intp]) -> list[Clique]:
    cliques = polishing.maximal_cliques(result.rounds[-1])
    return [tuple(groups[list(clique)].tolist()) for clique in cliques]


@stage
def chosen_threshold(basis: Basis, polish_threshold: float | None) -> float:
    return sweep.choose(
        swept(basis), shares(basis), lambda at: patterns(basis, at, polish_threshold or at)
    )


def membership(cliques: list[Clique], groups: int) -> sparse.csr_array:
    """Patterns by groups, with a 1 for each member."""
    members = np.array([group for clique in cliques for group in clique], np.intp)
    starts = np.cumsum([0, *map(len, cliques)])
    return sparse.csr_array(
        (np.ones(len(members), np.int64), members, starts), (len(cliques), groups)
    )
