import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from ridelens.analytics.forecast import bands, methods
from ridelens.analytics.forecast.methods import Days
from ridelens.analytics.model.counts.week import Week

PAST, AHEAD = (Days(numbers, numbers % 7, Week()) for numbers in (np.arange(28), np.arange(28, 35)))
SEEDS = st.integers(0, 10_000)


def counts(seed, stations=2, days=28):
    random = np.random.default_rng(seed)
    week = (
        random.uniform(100, 400, (1, stations, 1, 6))
        * np.array([1, 1, 1, 1, 1.1, 0.6, 0.4])[:, None]
    )
    return random.poisson(week[:, :, np.arange(days) % 7]) * 1.0, week


@given(SEEDS, st.sets(st.integers(0, 27), max_size=3))
def test_baselines_are_what_their_names_say(seed, missing):
    values, _ = counts(seed)
    values[0, 0, list(missing)] = np.nan
    weekdays = pd.DataFrame(values[0, 0]).groupby(PAST.types)
    for name, twin in (
        ("last_week", "last"),
        ("weekday_mean", "mean"),
        ("weekday_median", "median"),
    ):
        np.testing.assert_allclose(
            methods.SINGLE[name](values, PAST, AHEAD)[0, 0], weekdays.agg(twin)
        )


@given(SEEDS)
def test_components_are_forecast_score_by_score(seed):
    values, _ = counts(seed)
    assume(methods.ordinary_days(values, PAST).all())
    pca = PCA(3).fit(values[0, 1])
    ahead = []
    for score in pca.transform(values[0, 1]).T:
        level = score.reshape(4, 7).mean(0)
        rest = score - np.tile(level, 4)
        carry = rest[1:] @ rest[:-1] / (rest @ rest)
        ahead.append(level + rest[-1] * carry ** np.arange(1, 8))
    made = methods.components(values, PAST, AHEAD)[0, 1]
    np.testing.assert_allclose(made, pca.inverse_transform(np.array(ahead).T))


@pytest.mark.parametrize("name", methods.SINGLE)
def test_an_exact_week_is_forecast_exactly(name):
    _, week = counts(0)
    made = methods.SINGLE[name](week[:, :, PAST.types], PAST, AHEAD)
    np.testing.assert_allclose(made, week, rtol=0.003)


def test_pooling_beats_the_median_and_ignores_a_strike():
    values, week = counts(0, stations=40)
    values[:, :, 22] *= 0.3
    pooled, median = (
        abs(method(values, PAST, AHEAD) - week).mean()
        for method in (methods.pooled, methods.weekday_median)
    )
    assert pooled < 0.9 * median


def test_pooling_does_not_lose_the_riders_of_quiet_stations_who_come_in_groups():
    values = np.random.default_rng(0).poisson(0.05, (1, 200, 28, 20)) * 4.0
    assert methods.pooled(values, PAST, AHEAD).mean() == pytest.approx(0.2, rel=0.05)


def test_bands_cover_four_in_five_at_every_size():
    random = np.random.default_rng(0)
    means = np.geomspace(20, 20_000, 60)[None, :, None, None] * np.ones((1, 1, 35, 20))
    actual = random.poisson(means * random.lognormal(0, 0.05, means.shape)) * 1.0
    low, high = bands.band(
        bands.misses(means[:, :, :28], actual[:, :, :28], PAST), means[:, :, 28:], AHEAD, 27
    )
    inside = (low <= actual[:, :, 28:]) & (actual[:, :, 28:] <= high)
    assert inside.reshape(3, -1).mean(1) == pytest.approx([0.8] * 3, abs=0.04)
