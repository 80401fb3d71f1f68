"""funHDDC (Bouveyron and Jacques, 2011): a Gaussian mixture in which each cluster has its own
principal subspace, and one noise variance outside it. The basis is taken to be orthonormal."""

import numpy as np

from ridelens.analytics.model.clusters.funfem import FLOOR, Fit, normalise

SCREE = 0.2
MOST_PASSES = 40
TOLERANCE = 1e-3


def scree(variances: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Cattell's test on falling eigenvalues: keep those up to the last drop that is a fifth of the
    largest. A cluster keeps few enough for its members to leave some noise to measure."""
    drops, kept = -np.diff(variances), np.arange(1, variances.shape[-1])
    steep = (drops >= SCREE * drops.max(-1, keepdims=True)) & (kept <= sizes[:, None] - 2)
    return np.maximum((steep * kept).max(-1), 1)


def log_densities(rows: np.ndarray, memberships: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of prior times density by cluster and row, and each subspace's dimension."""
    (n, p), sizes = rows.shape, memberships.sum(1)
    away = rows - (memberships @ rows / sizes[:, None])[:, None]
    variances, turn = np.linalg.eigh((away * (memberships / sizes[:, None])[..., None]).mT @ away)
    variances, turn = variances[:, ::-1], turn[..., ::-1]
    dimensions = scree(variances, sizes)
    inside = np.arange(p) < dimensions[:, None]
    noise = (variances * ~inside).sum(1) / (p - dimensions)
    variances = np.maximum(np.where(inside, variances, noise[:, None]), FLOOR * rows.var(0).sum())
    distances = ((away @ (turn / np.sqrt(variances)[:, None])) ** 2).sum(-1)
    volume = np.log(2 * np.pi * variances).sum(1, keepdims=True)
    return np.log(sizes / n)[:, None] - (distances + volume) / 2, dimensions


def fit(rows: np.ndarray, starts: np.ndarray, clusters: int) -> list[Fit]:
    """A fit for each start (a row of labels) in which every cluster keeps three members."""
    return [found for labels in starts if (found := _fit(rows, labels, clusters))]


def _fit(rows: np.ndarray, labels: np.ndarray, clusters: int) -> Fit | None:
    memberships, p = 1.0 * (labels == np.arange(clusters)[:, None]), rows.shape[1]
    logliks = [-np.inf]
    while len(logliks) <= MOST_PASSES:
        if memberships.sum(1).min() < 2.5:
            return None
        scores, d = log_densities(rows, memberships)
        memberships, loglik = normalise(scores)
        logliks.append(float(loglik))
        if abs(logliks[-1] - logliks[-2]) < TOLERANCE:
            break
    free = clusters * (p + 3) - 1 + (d * (p - (d + 1) / 2) + d).sum()
    return Fit(memberships.T, logliks[-1], round(free), len(logliks) - 1)
