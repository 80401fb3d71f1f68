"""funFEM (Bouveyron, Côme and Jacques, 2015): a Gaussian mixture whose clusters differ within one
discriminative subspace, and are plain noise outside it.

The basis is taken to be orthonormal. All starts run side by side: arrays lead with the start.
"""

from dataclasses import dataclass

import numpy as np

from ridelens.data import interest

INSIDES = ("Dk", "D", "Akj", "Ak", "Aj", "A")
MODELS = tuple(inside + noise for inside in INSIDES for noise in ("Bk", "B"))
LAST_PASS = 50
TOLERANCE = 1e-6
RANK_CUT = 1.49e-8
FLOOR = 1e-12
"""Of the total variance: the least that a cluster's may be, so that twins do not divide by zero."""


@dataclass(frozen=True)
class Fit:
    memberships: np.ndarray
    """By row and cluster."""
    loglik: float
    parameters: int
    passes: int = 0

    @property
    def labels(self) -> np.ndarray:
        return self.memberships.argmax(1)

    @property
    def bic(self) -> float:
        """Larger is better."""
        return self.loglik - self.parameters * np.log(len(self.memberships)) / 2


def parameters(model: str, clusters: int, width: int) -> int:
    k, d = clusters, clusters - 1
    inside, _, own_noise = model.partition("B")
    spread = {"Dk": k * d * k / 2, "D": d * k / 2, "Akj": k * d, "Ak": k, "Aj": d, "A": 1}[inside]
    return round(d + k * d + d * (width - k / 2) + spread + (k if own_noise else 1))


def normalise(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From log densities by cluster and row to memberships, and the log-likelihood."""
    top = scores.max(-2, keepdims=True)
    # Below this, weights are nothing anyway, and arithmetic on them is very slow.
    weights = np.exp(np.maximum(scores - top, -200))
    total = weights.sum(-2, keepdims=True)
    return weights / total, (top + np.log(total)).sum((-2, -1))


def axes(
    rows: np.ndarray, memberships: np.ndarray, inverse: np.ndarray | None = None
) -> np.ndarray:
    """The F step: the first K - 1 left singular vectors of pinv(G'G) G'H H'G.

    That matrix has rank K. With G'H = QR it is pinv(G'G) G'H R' times Q', which changes no left
    singular vector; so a p x K decomposition does the work of a p x p one.
    """
    inverse = _inverse(rows) if inverse is None else inverse
    between = (memberships @ rows / np.sqrt(memberships.sum(-1, keepdims=True))).mT
    narrow = inverse @ between @ np.linalg.qr(between).R.mT
    return np.linalg.svd(narrow, full_matrices=False)[0][..., : memberships.shape[-2] - 1]


def _inverse(rows: np.ndarray) -> np.ndarray:
    return np.linalg.pinv(rows.T @ rows, RANK_CUT, hermitian=True)


def fit(
    rows: np.ndarray, starts: np.ndarray, clusters: int, model: str, last_pass: int = LAST_PASS
) -> list[Fit]:
    """A fit for each start (a row of labels) that does not lose a cluster on its way."""
    inverse, centred = _inverse(rows), rows - rows.mean(0)
    free = parameters(model, clusters, rows.shape[1])
    memberships = (starts[:, None] == np.arange(clusters)[:, None]).astype(float)
    running, fits = np.arange(len(starts)), {}
    logliks, limits = np.zeros((2, last_pass + 1, len(starts)))
    for j in range(last_pass + 1):
        interest.check()
        whole = (memberships.sum(-1) > 1 + 1e-9).all(-1)
        running, memberships = running[whole], memberships[whole]
        if not len(running):
            break
        scores = _scores(centred, axes(rows, memberships, inverse), memberships, model)
        memberships, logliks[j, running] = normalise(scores)
        done = np.full(len(running), j == last_pass)
        limits[j] = logliks[0]
        if j >= 2:
            with np.errstate(divide="ignore", invalid="ignore"):
                step = logliks[j] - logliks[j - 1]
                limits[j] = logliks[j - 1] + step / (1 - step / (logliks[j - 1] - logliks[j - 2]))
                done |= ((abs(limits[j] - limits[j - 1]) < TOLERANCE) | np.isnan(limits[j]))[
                    running
                ]
        for start, final in zip(running[done], memberships[done], strict=True):
            fits[start] = Fit(final.T.copy(), float(logliks[j, start]), free, j + 1)
        running, memberships = running[~done], memberships[~done]
    return [fits[start] for start in sorted(fits)]


def _scores(rows: np.ndarray, axes: np.ndarray, t: np.ndarray, model: str) -> np.ndarray:
    """The M and E steps on centred rows: the log of prior times density, by cluster and row."""
    (n, p), d = rows.shape, axes.shape[-1]
    inside, _, own_noise = model.partition("B")
    sizes = t.sum(-1, keepdims=True)
    x, means = rows @ axes, t @ rows / sizes
    centres, lengths = means @ axes, (rows**2).sum(1)
    floor = FLOOR * lengths.mean()

    def distances(points: np.ndarray, middles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        constant = (weights * middles**2).sum(-1, keepdims=True)
        return weights @ (points**2).mT - 2 * (weights * middles) @ points.mT + constant

    apart = lengths - 2 * means @ rows.T + (means**2).sum(-1, keepdims=True)
    outside = apart - distances(x, centres, np.ones_like(centres))
    if own_noise:
        noise = (t * outside).sum(-1, keepdims=True) / (sizes - 1)
    else:
        noise = (lengths.sum() - (x**2).sum((1, 2), keepdims=True)) / (n - 1)
    noise = np.maximum(noise / (p - d), floor)

    if inside.startswith("D"):
        away = x[:, None] - centres[:, :, None]
        spread = (x.mT @ x / (n - 1))[:, None]
        if inside == "Dk":
            spread = (away * t[..., None]).mT @ away / (sizes[..., None] - 1)
        variances, turn = np.linalg.eigh(spread)
        variances = np.maximum(variances, floor)
        within = ((away @ (turn / np.sqrt(variances)[..., None, :])) ** 2).sum(-1)
    else:
        variances = (x**2).sum(1, keepdims=True) / (n - 1)
        if "k" in inside:
            variances = (t @ x**2 - sizes * centres**2) / (sizes - 1)
        if "j" not in inside:
            variances = variances.mean(-1, keepdims=True)
        variances = np.broadcast_to(np.maximum(variances, floor), centres.shape)
        within = distances(x, centres, 1 / variances)
    volume = np.log(variances).sum(-1, keepdims=True) + (p - d) * np.log(noise)
    return np.log(sizes / n) - (within + outside / noise + (volume + p * np.log(2 * np.pi))) / 2
