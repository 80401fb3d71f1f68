import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from ridelens.analytics.model.clusters import clustering, curves, funfem, funhddc
from tests.support import real

SEEDS = st.integers(0, 10_000)


def blobs(seed, clusters=3, n=45, p=6):
    random = np.random.default_rng(seed)
    labels = random.permutation(n) % clusters
    return random.normal(0, 2, (clusters, p))[labels] + random.normal(3, 1, (n, p)), labels


def one_pass(rows, t, model):
    """F, M and E as they are defined, with full p x p matrices."""
    p, d = rows.shape[1], t.shape[1] - 1
    h = t / np.sqrt(t.sum(0))
    v = np.linalg.svd(np.linalg.pinv(rows.T @ rows) @ rows.T @ h @ h.T @ rows)[0][:, :d]
    inside, _, own_noise = model.partition("B")
    scores = []
    for weights in t.T:
        mean = weights @ rows / weights.sum()
        own = (rows - mean).T * weights @ (rows - mean) / (weights.sum() - 1)
        spread = v.T @ (own if "k" in inside else np.cov(rows.T)) @ v
        if inside[0] == "A":
            spread = np.diag(np.diag(spread)) if "j" in inside else np.eye(d) * np.trace(spread) / d
        c = own if own_noise else np.cov(rows.T)
        noise = (np.trace(c) - np.trace(v.T @ c @ v)) / (p - d)
        covariance = v @ spread @ v.T + noise * (np.eye(p) - v @ v.T)
        scores.append(np.log(weights.mean()) + multivariate_normal(mean, covariance).logpdf(rows))
    total = logsumexp(scores, 0)
    return np.exp(scores - total).T, total.sum()


@given(SEEDS, st.sampled_from(funfem.MODELS), st.integers(2, 4))
def test_funfem_follows_its_definition(seed, model, clusters):
    rows, labels = blobs(seed, clusters)
    starts = np.array([labels, np.roll(labels, 1)])
    for start, fit in zip(starts, funfem.fit(rows, starts, clusters, model, 1), strict=True):
        memberships, _ = one_pass(rows, np.eye(clusters)[start], model)
        memberships, loglik = one_pass(rows, memberships, model)
        assert fit.loglik == pytest.approx(loglik)
        np.testing.assert_allclose(fit.memberships, memberships, atol=1e-6)


@pytest.mark.parametrize("model", funfem.MODELS)
def test_funfem_equals_the_r_package(model):
    given, labels, fits = (
        pd.read_csv(real(f"funfem/seoul-{name}.csv")) for name in ("coefficients", "labels", "fits")
    )
    arguments = given.iloc[:, 2:].to_numpy(), given.init.to_numpy()[None] - 1, 6, model
    (fit,), (first,) = funfem.fit(*arguments), funfem.fit(*arguments, last_pass=0)
    wanted = fits.set_index("model").loc[model]
    assert (fit.labels + 1).tolist() == labels[model].tolist()
    assert (fit.passes, fit.parameters) == (wanted.passes, wanted.n_params)
    assert [first.loglik, fit.loglik, fit.bic] == pytest.approx(
        [wanted.loglik_first, wanted.loglik, wanted.bic], abs=1e-3
    )


def test_a_start_that_loses_a_cluster_is_dropped():
    rows, labels = blobs(0)
    assert len(funfem.fit(rows, np.array([labels % 2, labels]), 3, "AkjBk")) == 1


@given(SEEDS)
def test_funhddc_is_a_mixture_of_flattened_gaussians(seed):
    rows, labels = blobs(seed)
    scores, dimensions = funhddc.log_densities(rows, np.eye(3)[labels].T)
    for k, d in enumerate(dimensions):
        own = rows[labels == k]
        values, vectors = np.linalg.eigh(np.cov(own.T, bias=True))
        drops = np.diff(values)[::-1]
        assert d == np.flatnonzero(drops >= 0.2 * drops.max())[-1] + 1
        values[:-d] = values[:-d].mean()
        density = multivariate_normal(own.mean(0), vectors * values @ vectors.T).logpdf(rows)
        np.testing.assert_allclose(scores[k], np.log(len(own) / len(rows)) + density)


@given(SEEDS)
def test_agreement_is_the_adjusted_rand_index(seed):
    labels = np.random.default_rng(seed).integers(0, 3, (2, 30))
    assert clustering.agreement(labels)[0, 1] == pytest.approx(adjusted_rand_score(*labels))


@pytest.mark.parametrize("family", ["fourier", "splines"])
def test_distances_between_rows_are_distances_between_curves(family):
    smooth = curves.smooth(np.random.default_rng(0).poisson(50, (2, 4, 20)) * 1.0, family, 10)
    a, b = smooth.at(np.arange(0.005, 20, 0.01))
    assert np.sum(np.diff(smooth.rows, axis=0) ** 2) == pytest.approx(
        ((a - b) ** 2).sum() / 100, 1e-3
    )
    assert smooth.coefficients.shape[2] == {"fourier": 11, "splines": 10}[family]


def test_functional_components_are_those_of_the_coefficients():
    smooth = curves.smooth(np.random.default_rng(0).poisson(50, (30, 1, 20)) * 1.0, "splines", 9)
    _, shares, scores = smooth.components(0, 2)
    plain = PCA(2).fit(smooth.rows)
    np.testing.assert_allclose(shares, plain.explained_variance_ratio_)
    np.testing.assert_allclose(abs(scores), abs(plain.transform(smooth.rows)), atol=1e-6)


@pytest.mark.parametrize("method", ["funfem", "funhddc", "kmeans"])
def test_a_sample_of_thousands_of_stops_keeps_a_cluster_of_a_few_large_ones(method):
    random = np.random.default_rng(0)
    planted = np.repeat([0, 1, 2, 3], [2000, 1500, 490, 10])
    centres = random.normal(0, 4, (4, 12)) * np.array([[1], [1], [1], [10]])
    rows = centres[planted] + random.normal(size=(len(planted), 12))
    fit = clustering.best_fit(rows, 4, method, "AkjBk", 20)
    assert clustering.agreement(np.array([planted, fit.labels]))[0, 1] > 0.99
    assert np.bincount(fit.labels).min() == 10
