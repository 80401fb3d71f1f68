"""Where to draw each group. The places follow from likeness alone, so no threshold moves them."""

import numpy as np
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.patterns import stages
from ridelens.analytics.patterns.polishing import Graph


@cached
def places(evidence: stages.Evidence) -> NDArray[np.float64]:
    """x and y between 0 and 1 for each node, with like groups near each other (t-SNE)."""
    jaccard = stages.alike(evidence).jaccard
    count = len(jaccard)
    if count < 8:
        angle = 2 * np.pi * np.arange(count) / max(count, 1)
        return (np.column_stack([np.cos(angle), np.sin(angle)]) + 1) / 2
    from sklearn.manifold import TSNE

    # The square root spreads out the small indices that real networks have.
    found = TSNE(
        metric="precomputed",
        init="random",
        perplexity=min(25, count / 4),
        max_iter=500,
        angle=0.7,
        random_state=0,
    ).fit_transform(1 - np.sqrt(jaccard))
    return _spread(_to_unit(found), gap=min(0.62 / np.sqrt(count), 0.06))


def _to_unit(points: NDArray[np.float64]) -> NDArray[np.float64]:
    return (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)


def _spread(points: NDArray[np.float64], gap: float) -> NDArray[np.float64]:
    """Push near points apart, so that tight knots open up and their edges can be seen."""
    from scipy.spatial import KDTree

    points = points + np.random.default_rng(0).normal(0, gap / 100, points.shape)
    for _ in range(80):
        a, b = KDTree(points).query_pairs(gap, output_type="ndarray").T
        apart = points[a] - points[b]
        push = 0.3 * apart * (gap / np.linalg.norm(apart, axis=1, keepdims=True) - 1)
        np.add.at(points, a, push)
        np.add.at(points, b, -push)
    return _to_unit(points)


@cached
def _lots(count: int) -> NDArray[np.float32]:
    lots = np.random.default_rng(0).random((count, count), np.float32)
    lots[np.tril_indices(count)] = np.inf
    return lots


def sample_edges(graph: Graph, share: float) -> NDArray[np.intp]:
    """About this share of the edges. An edge that is drawn stays drawn as the share grows."""
    a, b = np.nonzero(_lots(len(graph.twin_of)) < share)
    return np.column_stack([a, b])[graph.joined[graph.twin_of[a], graph.twin_of[b]]]
