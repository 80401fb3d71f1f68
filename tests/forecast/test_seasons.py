"""Trend, season, holidays, breaks, closures and events."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from benchmarks.forecast import score_chicago
from ridelens.analytics.forecast import level
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.forecast.methods import Days
from ridelens.analytics.model.counts.week import Week
from ridelens.analytics.model.history.network_index import network_index
from ridelens.data.store import events
from ridelens.data.store.events import Event
from tests.support import load
from tests.trends.made_up import chicago, totals

ORIGIN = dt.date(2024, 1, 1)


def missed(result, rows, station=None):
    """The forecast of all its days, over what happened."""
    made = result.daily if station is None else result.daily[result.daily.station == station]
    both = made.merge(rows.rename(columns={"date": "day"}))
    return both.forecast.sum() / both.entries.sum()


def test_a_year_ahead_knows_growth_season_and_christmas(workspace):
    rows = totals(growth=0.04, season=0.2)
    result = Forecast.of(load(workspace, rows, country="GB"), origin=ORIGIN, days=366)
    actual = (
        rows[rows.date.between("2024-01-01", "2024-12-31")]
        .groupby(rows.date.dt.strftime("%Y-%m"))
        .entries.sum()
    )
    months = result.months.set_index("month")
    assert len(months) == 12 and months.days["2024-12"] == 31
    assert (months.forecast / actual).to_numpy() == pytest.approx(1, abs=0.05)
    assert (months.low < months.forecast).all() and (months.forecast < months.high).all()
    assert months.forecast.sum() == pytest.approx(result.daily.forecast.sum(), rel=1e-6)
    days = result.days_ahead.set_index("day").forecast
    assert days["2024-12-25"] / days["2024-12-18"] == pytest.approx(0.2, abs=0.06)
    assert result.with_settings(days=20).days_ahead.forecast.tolist() == pytest.approx(
        days[:20].tolist()
    )


def test_a_spring_that_has_no_year_before_is_followed(workspace):
    rows = totals("2024-02-01", "2024-05-12", growth=30, weather=0.05)
    result = Forecast.of(load(workspace, rows), origin=dt.date(2024, 4, 29), days=14)
    assert missed(result, rows) == pytest.approx(1, abs=0.1)
    assert missed(result.with_settings(forecast_method="pooled"), rows) < 0.85


def test_after_a_break_the_years_before_do_not_set_the_level_or_the_week(workspace):
    def crash(rows):
        return np.where(
            rows.date < "2023-11-20", 1, np.where(rows.date.dt.day_of_week < 5, 0.15, 0.3)
        )

    rows = totals(scale=crash)
    result = Forecast.of(load(workspace, rows), origin=dt.date(2024, 1, 8), days=28)
    both = (
        result.daily.merge(rows.rename(columns={"date": "day"}))
        .groupby("day")[["forecast", "entries"]]
        .sum()
    )
    assert (both.forecast / both.entries).to_numpy() == pytest.approx(1, abs=0.07)
    assert "shifted sharply around 20 Nov 2023" in result.notes[0]


@pytest.mark.parametrize("method", ["best", "pooled", "last_week"])
def test_a_closed_station_is_forecast_as_closed(workspace, method):
    rows = totals(
        "2023-06-01", "2023-12-31", scale=lambda r: (r.station != "S3") | (r.date < "2023-12-20")
    )
    result = Forecast.of(load(workspace, rows), station="S3", forecast_method=method)
    assert not result.daily.query("station == 'S3'").high.any()
    assert "S3 is forecast as closed" in result.finding
    assert (result.daily.query("station != 'S3'").low > 0).all()


def test_works_with_a_known_end_reopen_and_works_ahead_close(workspace):
    def works(rows):
        return ~((rows.station == "S3") & rows.date.between("2023-11-01", "2024-01-14"))

    rows = totals("2023-06-01", "2024-01-28", scale=works)
    planned = [("S3", "2023-11-01", "2024-01-14"), ("S4", "2024-01-20", None)]
    known = [
        Event.checked(name="Works", kind="closure", stations=[at], first=a, last=b)
        for at, a, b in planned
    ]
    result = Forecast.of(events.add(load(workspace, rows), *known), origin=ORIGIN, days=28)
    days = result.daily.pivot(index="day", columns="station", values="forecast")
    assert not days.S3[:"2024-01-14"].any() and not days.S4["2024-01-20":].any()
    assert missed(result, rows, "S3") == pytest.approx(1, abs=0.05)
    assert "expect about" in result.with_settings(station="S3").finding
    assert not result.with_settings(use_events=False).daily.query("station == 'S3'").forecast.any()


def test_a_strike_in_the_calendar_is_not_learned_and_a_festival_comes_again(workspace):
    def scale(rows):
        at_the_fair = (rows.station == "S2") & rows.date.isin(
            pd.to_datetime(["2023-08-09", "2024-01-10"])
        )
        return np.where(rows.date.between("2023-12-11", "2023-12-31"), 0.5, 1) * np.where(
            at_the_fair, 3, 1
        )

    rows = totals("2023-06-01", "2024-01-14", scale=scale)
    fairs = [
        Event.checked(name="Fair", first=day, stations=["S2"])
        for day in ("2023-08-09", "2024-01-10")
    ]
    strike = Event.checked(name="Strike", first="2023-12-11", last="2023-12-31")
    result = Forecast.of(events.add(load(workspace, rows), strike, *fairs), origin=ORIGIN, days=14)
    assert missed(result, rows) == pytest.approx(1, abs=0.03)
    assert missed(result.with_settings(use_events=False), rows) < 0.7
    fair = result.daily.query("station == 'S2'").set_index("day").forecast
    assert fair["2024-01-10"] / fair["2024-01-09"] == pytest.approx(3, rel=0.1)


def test_a_lasting_change_in_the_calendar_is_followed_at_once(workspace):
    rows = totals(
        "2023-06-01", "2024-01-28", scale=lambda rows: np.where(rows.date < "2023-12-27", 1, 0.88)
    )
    dataset = load(workspace, rows)
    told = events.add(dataset, Event.checked(name="Fare rise", kind="lasting", first="2023-12-27"))
    assert missed(Forecast.of(told, origin=ORIGIN, days=28), rows) == pytest.approx(1, abs=0.025)


def test_later_years_do_not_reach_a_forecast(workspace):
    rows = totals(season=0.2)
    whole, cut = (
        Forecast.of(load(workspace, own, country="GB"), origin=dt.date(2023, 6, 5), days=100).daily
        for own in (rows, rows[rows.date < "2023-06-05"])
    )
    pd.testing.assert_frame_equal(whole, cut)


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_the_projection_is_each_mixtures_conditional_mean_weighted_by_its_likelihood(seed):
    random = np.random.default_rng(seed)
    numbers = np.sort(random.choice(40, 30, replace=False))
    seen, ahead = (Days(own, own % 7, Week()) for own in (numbers, np.arange(40, 47)))
    logs = random.normal(0, 0.05, (1, 30)).cumsum(1) + random.normal(0, 0.05, 30)
    model = level.LevelModel(level.OF_THE_NETWORK.mixtures[::5], clip=1e9, trust=1)
    centred, means, weights = logs[0] - logs.mean(), [], []
    for mixture in model.mixtures:
        own = mixture.covariance(seen, seen, ())
        noise = centred @ np.linalg.solve(own, centred) / 27
        means.append(
            logs.mean() + mixture.covariance(ahead, seen, ()) @ np.linalg.solve(own, centred)
        )
        # Three of the thirty days go to the unknown means, whose variance does not scale with the noise.
        weights.append(multivariate_normal(cov=noise * own).logpdf(centred) + 1.5 * np.log(noise))
    weights = np.exp(weights - np.max(weights))
    found = level.project(model, logs, np.zeros((1, 37)), seen, ahead, ())
    np.testing.assert_allclose(found.logs[0], np.average(means, 0, weights), atol=1e-6)


def test_a_station_that_opens_does_not_move_the_index():
    busy = np.linspace(1, 2, 60)
    riders = np.outer([100, 200, 900], busy)
    riders[2, :30] = np.nan
    index, _ = network_index(riders)
    np.testing.assert_allclose(index / index[0], busy, rtol=0.01)


@pytest.mark.parametrize(("period", "chronos"), [("steady", 8.22), ("recovery", 12.80)])
def test_chicago_is_a_tenth_better_than_chronos(shelf, period, chronos):
    wape, coverage = score_chicago(chicago(shelf), period)
    assert wape < 0.9 * chronos
    assert 75 <= coverage <= 85


def test_citi_bikes_spring_is_not_forecast_low(citibike):
    assert abs(Forecast.of(citibike).accuracy.set_index("method").bias["chosen"]) < 10


def test_a_year_from_two_calm_months_allows_for_a_season_that_it_has_not_seen(workspace):
    result = Forecast.of(load(workspace, totals("2024-03-01", "2024-04-30")), days=364)
    last = result.months.iloc[-2]
    assert last.high / last.low > 1.25
    assert "knows nothing of the yearly season" in result.notes[0]
