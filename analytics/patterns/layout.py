"""Where to draw each group. The places follow from likeness alone, so no threshold moves them."""

import math

import numpy as np
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.patterns import links, matrices, stages
from ridelens.analytics.patterns.polishing import Graph

LOTS = 2**16 - 1


@cached
def places(evidence: stages.Evidence) -> NDArray[np.float64]:
    """x and y between 0 and 1 for each node, with like groups near each other (t-SNE)."""
    likeness = stages.alike(evidence).likeness
    count = len(likeness.groups)
    if count < 8:
        angle = 2 * np.pi * np.arange(count) / max(count, 1)
        return (np.column_stack([np.cos(angle), np.sin(angle)]) + 1) / 2
    from sklearn.manifold import TSNE

    # The square root spreads out the small indices that real networks have.
    apart = np.empty((count, count), np.float32)
    for rows in links.in_blocks(count):
        apart[rows] = 1 - np.sqrt(likeness.jaccard(rows))
    # Where a group is like only a few, any further neighbours would be picked at random.
    like = np.median(np.count_nonzero(apart < 1, axis=1))
    found = TSNE(
        metric="precomputed",
        init="random",
        perplexity=min(25, count / 4, max(like / 3, 2)),
        max_iter=375,
        angle=1,
        random_state=0,
    ).fit_transform(apart)
    # A few far groups would leave the rest a small knot in the middle.
    low, high = np.quantile(found, [0.04, 0.96], axis=0)
    found = found.clip(low - (high - low) / 10, high + (high - low) / 10)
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
def _lots(count: int) -> NDArray[np.uint16]:
    return np.random.default_rng(0).integers(LOTS, size=(count, count), dtype=np.uint16)


def sample_edges(before: Graph, after: Graph, most: int) -> dict[str, NDArray[np.intp]]:
    """The edges that polishing `kept`, `added` and `cut`: the same share of each, and about `most`
    in all. An edge that is drawn stays drawn as that share grows."""
    was, now = before.adjacency(), after.adjacency()
    either, count = was + now, len(before.twin_of)
    share = min(most / max((int(either.sum()) - count) // 2, 1), 1)
    a, b = matrices.edges(either * (_lots(count) < math.ceil(share * LOTS)))
    was, now = (matrices.dense(graph[a, b]) for graph in (was, now))
    edges = np.column_stack([a, b])
    return {"kept": edges[was & now], "added": edges[now & ~was], "cut": edges[was & ~now]}


def changes(before: Graph, after: Graph) -> dict[str, int]:
    """How many edges were `kept`, `added` and `cut`."""
    both = before.adjacency() * after.adjacency()
    kept = (int(both.sum()) - len(before.twin_of)) // 2
    return {"kept": kept, "added": after.edges - kept, "cut": before.edges - kept}
