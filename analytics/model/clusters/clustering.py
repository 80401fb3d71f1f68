"""From rows of coefficients to the best of many seeded starts, by any of the three methods."""

import numpy as np

from ridelens.analytics.model.clusters import funfem, funhddc
from ridelens.analytics.model.clusters.funfem import Fit

SEED = 0
ROWS_PER_COLUMN = 4
MEANS_EVERY = 5
"""One start in this many comes from k-means."""
AS_GOOD = 0.03
"""Silhouettes this close tell nothing apart."""
MOST_TRIED = 800
"""On more stations than this, the starts are tried on a sample."""
FEW_TRIED, FEW_STARTS, FEW_PASSES = 200, 3, 4
"""For an estimate: the sample, the starts, and the passes over all stations."""
SAME, RECURS = 0.8, 3
"""A result recurs if this many starts end in it, to within this adjusted Rand index."""


def most_clusters(rows: np.ndarray) -> int:
    """A cluster needs two members, and funFEM a dimension for each."""
    return max(min(len(rows) // 2, len(np.unique(rows.round(6), axis=0)), rows.shape[1]), 1)


def narrowed(rows: np.ndarray, clusters: int) -> np.ndarray:
    """With about as many coefficients as stations, some subspace separates any labels at all, and
    each start would stay as it was. So a small network keeps only its leading dimensions."""
    width = max(len(rows) // ROWS_PER_COLUMN, clusters + 1)
    if width >= rows.shape[1]:
        return rows
    return rows @ np.linalg.svd(rows, full_matrices=False)[2][:width].T


def _k_means(rows: np.ndarray, clusters: int, random: np.random.Generator) -> np.ndarray:
    from scipy.cluster.vq import ClusterError, kmeans2

    try:
        return kmeans2(rows, clusters, 20, minit="++", missing="raise", rng=random)[1]
    except ClusterError:
        return _ward(rows, clusters)


def _ward(rows: np.ndarray, clusters: int) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster, ward

    return fcluster(ward(rows), clusters, "maxclust") - 1


def starting_labels(rows: np.ndarray, clusters: int, count: int) -> np.ndarray:
    """Ward's labels, then k-means and random ones. Random starts often end best."""
    random = np.random.default_rng(SEED)
    starts = [_ward(rows, clusters)]
    for at in range(1, count):
        if at % MEANS_EVERY == 1:
            starts.append(_k_means(rows, clusters, random))
        else:
            starts.append(random.permutation(len(rows)) % clusters)
    return np.array(starts)


def _tried(rows: np.ndarray, most: int = MOST_TRIED) -> np.ndarray:
    """The rows that starts are tried on. A few very large stations may be a cluster of their own,
    so a tenth of the sample is of those furthest from the mean."""
    lots = np.random.default_rng(SEED).random(len(rows))
    lots[np.argsort(-np.linalg.norm(rows - rows.mean(0), axis=1))[: most // 10]] = -1
    return np.sort(np.argsort(lots)[:most])


def k_means(rows: np.ndarray, clusters: int, starts: int) -> Fit:
    """Scored as a mixture of equal spheres, so that it has a BIC like the others."""
    from sklearn.cluster import KMeans

    found = KMeans(clusters, n_init=starts, random_state=SEED).fit(rows[_tried(rows)])
    if len(rows) > MOST_TRIED:
        found = KMeans(clusters, init=found.cluster_centers_).fit(rows)
    sizes = np.bincount(found.labels_)
    variance = max(found.inertia_ / rows.size, funfem.FLOOR)
    loglik = sizes @ np.log(sizes / len(rows)) - rows.size * (np.log(2 * np.pi * variance) + 1) / 2
    return Fit(np.eye(clusters)[found.labels_], float(loglik), clusters * (rows.shape[1] + 1))


def best_fit(rows: np.ndarray, clusters: int, method: str, model: str, starts: int) -> Fit | None:
    """The likeliest fit that recurs, or else the likeliest. None if every start lost a cluster.

    funFEM's likelihood swings from pass to pass, so the very highest is often a fluke of one
    start, which another seed would not find.
    """
    if method == "kmeans" or clusters == 1:
        return k_means(rows, clusters, starts)

    def fits_from(rows: np.ndarray, labels: np.ndarray) -> list[Fit]:
        if method == "funfem":
            fits = funfem.fit(rows, labels, clusters, model)
        else:
            fits = funhddc.fit(rows, labels[: max(starts // 3, 2)], clusters)
        return _with_all_clusters(fits)

    tried = _tried(rows)
    ranked = _best_first(fits_from(rows[tried], starting_labels(rows[tried], clusters, starts)))
    if len(tried) == len(rows):
        return next(iter(ranked), None)
    for fit in ranked:
        if found := fits_from(rows, _joining(fit, tried, len(rows))):
            return found[0]
    return None


def quick_fit(rows: np.ndarray, clusters: int, model: str) -> Fit | None:
    """For an estimate: funFEM from a few starts on a small sample, which the other stations then join."""
    tried = _tried(rows, FEW_TRIED)
    starts = starting_labels(rows[tried], clusters, FEW_STARTS)
    fits = funfem.fit(rows[tried], starts, clusters, model)
    joined = (
        funfem.fit(rows, _joining(fit, tried, len(rows)), clusters, model, FEW_PASSES)
        for fit in _best_first(_with_all_clusters(fits))
    )
    return next((fit for own in joined for fit in _with_all_clusters(own)), None)


def _with_all_clusters(fits: list[Fit]) -> list[Fit]:
    return [
        fit for fit in fits if np.bincount(fit.labels, minlength=fit.memberships.shape[1]).min() > 1
    ]


def _joining(fit: Fit, tried: np.ndarray, stations: int) -> np.ndarray:
    """Stations outside the sample start in no cluster, and join one in the first pass."""
    labels = np.full((1, stations), -1)
    labels[0, tried] = fit.labels
    return labels


def _best_first(fits: list[Fit]) -> list[Fit]:
    if not fits:
        return []
    recurs = (agreement(np.array([fit.labels for fit in fits])) >= SAME).sum(1) >= RECURS
    return [fits[at] for at in np.lexsort(([-fit.loglik for fit in fits], ~recurs))]


def agreement(labels: np.ndarray) -> np.ndarray:
    """The adjusted Rand index of every two rows of labels, each with two clusters or more."""
    members = np.eye(labels.max() + 1)[labels]
    shared = np.einsum("ank,bnl->abkl", members, members, optimize=True)
    together = (shared * (shared - 1)).sum((2, 3))
    own, n = np.diag(together), labels.shape[1]
    chance = np.outer(own, own) / (n * (n - 1))
    return (together - chance) / ((own[:, None] + own) / 2 - chance)


def suggest(bic: np.ndarray, silhouette: np.ndarray) -> int:
    """Among those whose BIC is in the top half of its range, the position of the first whose
    silhouette is as good as any. BIC alone keeps rising, and silhouette alone nearly always says two."""
    separation = np.where(bic >= bic.max() - np.ptp(bic) / 2, silhouette, -np.inf)
    return int((separation >= separation.max() - AS_GOOD).argmax())
