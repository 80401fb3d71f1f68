"""Steps 3 and 4: polish a graph until it settles, and list its maximal cliques."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ridelens.analytics.patterns import matrices
from ridelens.analytics.patterns.links import reaches
from ridelens.analytics.patterns.matrices import Matrix
from ridelens.data.errors import CannotAnswer

MOST_CLIQUES = 20_000

Clique = tuple[int, ...]


@dataclass(frozen=True)
class Graph:
    """A graph in which twins, nodes with equal closed neighbourhoods, are merged.

    Twins stay twins under polishing, and lie in the same cliques. Polishing soon makes most nodes
    twins, so a graph of a million edges shrinks to a few rows.
    """

    twin_of: NDArray[np.intp]
    """Each node's row in `joined`."""
    joined: Matrix
    """Symmetric, and true on the diagonal."""

    @classmethod
    def of(cls, joined: Matrix, twin_of: NDArray[np.intp] | None = None) -> "Graph":
        seen: dict[bytes, int] = {}
        rows = matrices.row_keys(joined)
        merged = np.array([seen.setdefault(row, len(seen)) for row in rows], np.intp)
        if len(seen) < len(rows):
            first = np.unique(merged, return_index=True)[1]
            joined = joined[first][:, first]
        return cls(merged if twin_of is None else merged[twin_of], matrices.in_best_form(joined))

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.twin_of, minlength=self.joined.shape[0])

    @property
    def edges(self) -> int:
        return int(self.sizes @ self.joined @ self.sizes - len(self.twin_of)) // 2

    def adjacency(self) -> Matrix:
        """Node by node, with the diagonal true."""
        degrees = (self.joined @ self.sizes)[self.twin_of]
        is_sparse = matrices.pays_to_be_sparse(degrees, len(degrees))
        form = sparse.csr_array if is_sparse else matrices.dense
        return form(self.joined)[:, self.twin_of][self.twin_of]


@dataclass(frozen=True)
class Polished:
    rounds: list[Graph]
    """The graph as given, then after each round that changed it. The last is the result."""
    cycle: int
    """The number of graphs that polishing went round and round in; 0 if it settled."""


def polish(joined: Matrix, *, threshold: float) -> Polished:
    """Join the nodes whose closed neighbourhoods have Jaccard >= threshold, cut the rest, repeat.

    If that ends in a cycle of graphs, the result has the edges common to all of them. `joined` must
    be true on its diagonal.
    """
    rounds = [Graph.of(joined)]
    seen: dict[tuple[bytes, ...], int] = {}
    # Twins only ever merge, so two rounds with equal matrices have equal twins too.
    while (state := tuple(matrices.row_keys(rounds[-1].joined))) not in seen:
        seen[state] = len(rounds) - 1
        rounds.append(_round(rounds[-1], threshold))
    rounds.pop()
    cycle = rounds[seen[state] :]
    if len(cycle) == 1:
        return Polished(rounds, 0)
    common = np.logical_and.reduce([matrices.dense(graph.joined) for graph in cycle])
    return Polished([*rounds, Graph.of(common, cycle[0].twin_of)], len(cycle))


def _round(graph: Graph, threshold: float) -> Graph:
    sizes = graph.sizes.astype(np.float32)
    if isinstance(graph.joined, sparse.csr_array):
        shared = graph.joined @ sparse.diags_array(sizes) @ graph.joined
        return Graph.of(reaches(shared.tocsr(), threshold), graph.twin_of)
    joined = np.eye(len(sizes), dtype=bool)
    for rows in components(graph.joined):
        block = graph.joined[rows][:, rows].astype(np.float32)
        # The product of a matrix with its own transpose takes half the time.
        shared = block @ block.T if sizes[rows].max() == 1 else (block * sizes[rows]) @ block
        joined[np.ix_(rows, rows)] = reaches(shared, threshold)
    return Graph.of(joined, graph.twin_of)


def components(joined: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """Sets of nodes with no edge between them, without lone nodes. Small ones are lumped."""
    degree = matrices.filled(joined) - joined.diagonal()
    active = np.flatnonzero(degree)
    if len(active) < 300 or degree.max() > len(active) / 2:
        return [active] if len(active) else []
    label = connected_components(sparse.csr_array(joined), directed=False)[1]
    label = np.where(np.bincount(label)[label] < 30, -1, label)[active]
    return [active[label == value] for value in np.unique(label)]


def maximal_cliques(graph: Graph) -> list[Clique]:
    """Those of two or more nodes, each sorted, in sorted order."""
    order = np.argsort(graph.twin_of, kind="stable")
    bounds, nodes = [0, *np.cumsum(graph.sizes).tolist()], order.tolist()
    twins = [nodes[a:b] for a, b in itertools.pairwise(bounds)]
    edges = np.column_stack(matrices.edges(graph.joined))
    found = [[row] for row in np.setdiff1d(np.arange(len(twins)), edges)]
    if len(edges):
        import networkx

        cliques = networkx.find_cliques(networkx.Graph(edges.tolist()))
        found += itertools.islice(cliques, MOST_CLIQUES)
        if next(cliques, None):
            raise CannotAnswer(f"These thresholds give over {MOST_CLIQUES:,} patterns. Raise them.")
    whole = (sorted(node for row in clique for node in twins[row]) for clique in found)
    return sorted(tuple(clique) for clique in whole if len(clique) > 1)
