"""The method's steps, chained and cached. Only `usage` reads rides; sliders start further down."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.patterns import links, narrowing, polishing, sweep, usage
from ridelens.analytics.patterns.polishing import Clique


@dataclass(frozen=True)
class Evidence:
    """All that the likeness of groups depends on: everything but the two thresholds."""

    selection: Selection
    t_min: float
    two_sided: bool

    def usage(self) -> usage.Usage:
        return narrowing.usage_of(self.selection)

    def link(self, rides: sparse.csr_array) -> sparse.csr_array:
        return links.link(rides, t_min=self.t_min, two_sided=self.two_sided)


@dataclass(frozen=True)
class Alike:
    linked: sparse.csr_array
    likeness: links.Likeness

    @property
    def groups(self) -> NDArray[np.intp]:
        """The groups that have a link. These are the nodes of the graphs."""
        return self.likeness.groups


@cached
def alike(evidence: Evidence) -> Alike:
    linked = evidence.link(evidence.usage().rides)
    return Alike(linked, links.compare(linked))


def shares(evidence: Evidence) -> NDArray[np.float64]:
    """Each group's share of the rides."""
    rides = evidence.usage().groups.rides.to_numpy()
    return rides / rides.sum()


@cached
def swept(evidence: Evidence) -> pd.DataFrame:
    found = alike(evidence)
    return sweep.sweep(found.likeness, shares(evidence)[found.groups])


@cached
def polished(evidence: Evidence, threshold: float, polish_threshold: float) -> polishing.Polished:
    return polishing.polish(alike(evidence).likeness.joined(threshold), threshold=polish_threshold)


@cached
def patterns(evidence: Evidence, threshold: float, polish_threshold: float) -> list[Clique]:
    """Each pattern as the numbers of its groups."""
    return in_groups(polished(evidence, threshold, polish_threshold), alike(evidence).groups)


def in_groups(result: polishing.Polished, groups: NDArray[np.intp]) -> list[Clique]:
    cliques = polishing.maximal_cliques(result.rounds[-1])
    return [tuple(groups[list(clique)].tolist()) for clique in cliques]


@cached
def chosen_threshold(evidence: Evidence, polish_threshold: float | None) -> float:
    return sweep.choose(
        swept(evidence), shares(evidence), lambda at: patterns(evidence, at, polish_threshold or at)
    )
