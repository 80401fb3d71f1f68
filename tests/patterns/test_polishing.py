from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from ridelens.analytics.patterns import chance, links, matrices, sweep
from ridelens.analytics.patterns.polishing import maximal_cliques, polish
from tests.patterns import slow

thresholds = st.integers(1, 100).map(lambda step: step / 100)
forms = st.sampled_from([0, 1, 1000])


def matrix(edges, nodes):
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(edges)
    return nx.to_numpy_array(graph, dtype=bool) | np.eye(nodes, dtype=bool)


def in_form(steps):
    """Makes matrices of any size sparse, if their product takes at most so many steps for a cell."""
    return mock.patch.multiple(matrices, FEWEST_SPARSE=1, MOST_STEPS_PER_CELL=steps)


def edges_of(graph):
    return {frozenset(edge) for edge in zip(*matrices.edges(graph.adjacency()), strict=True)}


def test_the_papers_worked_example():
    result = polish(matrix([(1, 4), (1, 5), (4, 5), (2, 3), (2, 5), (2, 6)], 7), threshold=0.4)
    assert maximal_cliques(result.rounds[-1]) == [(1, 4, 5), (2, 3), (2, 6)]
    assert (len(result.rounds), result.cycle) == (2, 0)


@pytest.mark.parametrize("steps", [0, 1000])
def test_a_graph_that_never_settles_keeps_the_edges_common_to_its_cycle(steps):
    edges = [tuple(map(int, edge)) for edge in "02 03 05 13 15 23 24 34 36 46 56".split()]  # noqa: SIM905
    with in_form(steps):
        result = polish(matrix(edges, 7), threshold=0.4)
    assert result.cycle == 2
    one, other, kept = map(edges_of, result.rounds[-3:])
    assert one != other
    assert kept == one & other == set(map(frozenset, slow.polish(nx.Graph(edges), 0.4).edges))


def test_ratios_are_compared_exactly():
    shared, union = np.tril_indices(301)[::-1]
    for step in range(1, 101):
        assert np.array_equal(
            shared[1:] / union[1:] >= step / 100, 100 * shared[1:] >= step * union[1:]
        )


@given(st.integers(0, 16), st.floats(0, 1), st.integers(0, 999), thresholds, forms)
def test_polishing_equals_its_definition(nodes, density, seed, threshold, steps):
    graph = nx.gnp_random_graph(nodes, density**2, seed)
    with in_form(steps):
        result = polish(matrix(graph.edges, nodes), threshold=threshold)
    expected = slow.polish(graph, threshold)
    assert edges_of(result.rounds[-1]) == set(map(frozenset, expected.edges))
    assert result.rounds[-1].edges == expected.number_of_edges()
    assert set(map(frozenset, maximal_cliques(result.rounds[-1]))) == slow.cliques(expected)


def test_a_large_graph_is_polished_part_by_part_with_the_same_result():
    graph = nx.random_partition_graph([90, 70, 60, 50] + [6] * 12, 0.2, 0, seed=1)
    result = polish(matrix(graph.edges, len(graph)), threshold=0.2)
    assert edges_of(result.rounds[-1]) == set(map(frozenset, slow.polish(graph, 0.2).edges))


def test_a_nearly_complete_graph_gives_its_two_cliques():
    joined = np.ones((1300, 1300), bool)
    joined[0, 1] = joined[1, 0] = False
    assert [len(c) for c in maximal_cliques(polish(joined, threshold=0.5).rounds[0])] == [
        1299,
        1299,
    ]


@given(st.integers(2, 45), st.integers(1, 30), st.floats(0.02, 0.6), st.integers(0, 999), forms)
def test_the_sweep_equals_networkx(groups, pairs, filled, seed, steps):
    linked = np.random.default_rng(seed).random((groups, pairs)) < filled
    with in_form(steps):
        likeness = links.compare(sparse.csr_array(linked.astype(np.float32)))
        swept = sweep.sweep(likeness, np.ones(len(likeness.groups)))
    sets = {group: set(np.flatnonzero(row)) for group, row in enumerate(linked)}
    for row in swept.iloc[seed % 17 :: 17].itertuples():
        expected = slow.sweep_point(slow.join(sets, row.threshold))
        assert (row.clustering, row.density) == pytest.approx(expected, nan_ok=True)


@given(st.integers(2, 30), st.floats(0.02, 0.4), st.integers(0, 999), thresholds)
def test_a_sparse_likeness_says_the_same_as_a_dense_one(groups, filled, seed, threshold):
    linked = sparse.csr_array(np.random.default_rng(seed).random((groups, 25)) < filled, dtype="f4")
    found = []
    for steps in (-1, 1000):
        with in_form(steps):
            likeness = links.compare(linked)
        joined = likeness.joined(threshold)
        cliques = maximal_cliques(polish(joined, threshold=threshold).rounds[-1])
        patterns = [tuple(likeness.groups[list(clique)]) for clique in cliques]
        found.append(
            (
                matrices.dense(joined),
                likeness.jaccard(slice(None)),
                chance.surprise(likeness, patterns),
            )
        )
        assert sparse.issparse(joined) == (steps > 0 and len(likeness.groups) > 0)
    for one, other in zip(*found, strict=True):
        assert np.array_equal(one, other)
