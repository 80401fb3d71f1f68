"""Stations that something was done to, against the rest."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from benchmarks.trends import around, false_alarms
from ridelens.analytics.change.analysis import Change
from ridelens.analytics.model.history.persistence import variance_factor
from ridelens.data.errors import CannotAnswer, InputError
from tests.support import load
from tests.trends.made_up import STATIONS, chicago, totals

PERIODS = {"before_from": "2024-03-04", "after_from": "2024-04-15"}


def town(seed=0):
    """All grow by a fifth, and S5, with 1,300 riders, by a tenth more."""

    def scale(rows):
        return np.where(rows.date < "2024-04-15", 1, np.where(rows.station == "S5", 1.32, 1.2))

    return totals("2024-03-04", "2024-05-26", seed, scale)


def test_the_season_is_taken_out(workspace):
    dataset = load(workspace, town())
    result = Change.of(dataset, done_to_stations=["S5"], **PERIODS)
    (effect,) = result.effect.itertuples()
    assert effect.real and effect.low < 0.12 * 1300 * 1.038 < effect.high < 1.3 * effect.change
    assert result.stations.real.all() and result.against_the_rest.real.sum() == 1
    assert result.finding.startswith("Against the other stations, S5 gained")
    assert "within the noise" in result.with_settings(done_to_stations=["S6"]).finding
    with pytest.raises(CannotAnswer, match="nothing to measure against"):
        _ = result.with_settings(done_to_stations=STATIONS).finding
    with pytest.raises(InputError, match="no station Nowhere"):
        _ = result.with_settings(done_to_stations=["Nowhere"]).finding


def test_a_line_is_measured_as_itself_or_by_its_stations(workspace):
    rows, lines = (
        town(),
        pd.DataFrame({"station": STATIONS, "line": [f"L{n % 8}" for n in range(24)]}),
    )
    by_line, by_station = (
        Change.of(dataset, done_to_lines=["L5"], **PERIODS)
        for dataset in (
            load(workspace, rows.merge(lines)),
            load(workspace, rows, lines.assign(name=STATIONS)),
        )
    )
    assert (by_line.done_to[0], by_station.done_to) == ("line", ("station", ("S13", "S21", "S5")))
    for result in (by_line, by_station):
        assert result.effect.change[0] == pytest.approx(0.12 * 1300 * 1.038, rel=0.3)


@pytest.mark.parametrize("alike", [0, 0.6])
def test_the_factor_is_how_much_more_a_mean_of_like_days_varies(alike):
    noise = np.random.default_rng(0).normal(size=(90, 2000))
    for day in range(1, len(noise)):
        noise[day] += alike * noise[day - 1]
    days = pd.DataFrame(noise[20:], pd.date_range("2025-01-01", periods=70))
    true = days.mean().var() / (days.to_numpy().var() / 70)
    assert np.median(variance_factor(days - days.mean(), 1)) == pytest.approx(true, rel=0.15)


def test_a_spell_of_weather_is_rarely_called_a_change(workspace):
    results = (
        Change.of(load(workspace, totals("2024-06-03", "2024-08-25", seed, weather=0.04)))
        for seed in range(25)
    )
    assert sum(result.total.real[0] for result in results) <= 3


def test_wilson_and_argyle_gained_when_lawrence_and_berwyn_closed(shelf):
    rows = around(
        chicago(shelf), dt.date(2021, 5, 16), "40770", "40340"
    ).against_the_rest.set_index("place")
    assert set(rows.index[rows.real]) == {"40770", "40340", "40540", "41200"}
    assert rows.change[["40540", "41200"]].tolist() == pytest.approx([560, 400], rel=0.05)


def test_about_five_in_a_hundred_random_stations_are_called_real(shelf):
    assert 1 <= false_alarms(chicago(shelf), 100) <= 9
