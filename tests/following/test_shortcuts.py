"""Where a sample of cards would not do, an estimate leaves the costly step out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from ridelens import Change, Forecast, Overview, Patterns, Profiles, Station
from ridelens.analytics.engine import cache
from ridelens.analytics.model.clusters import clustering
from ridelens.analytics.model.joining import among
from ridelens.data import interest
from ridelens.data.interest import NeedsPass
from ridelens.figures.exhibit import exhibits
from ridelens.ui.screen import FINDING, Screen


@pytest.mark.parametrize("analysis", [Change, Forecast, Patterns, Profiles])
def test_an_estimate_is_marked_and_leaves_the_exact_result_as_it_is(demo, analysis):
    before = analysis.of(demo).finding
    cache.forget()
    rough = analysis.of(demo).estimate()
    assert rough.finding and rough.estimate_mark.startswith("Estimate ")
    for exhibit in exhibits(analysis.name).values():
        assert not (exhibit.main and exhibit.applies_to(rough)) or exhibit.draw(rough)
    exact = analysis.of(demo)
    assert (exact.finding, exact.estimate_mark) == (before, "") and exact != rough


@pytest.mark.parametrize(
    "settings",
    [{}, {"station": "Westgate"}, {"stations": ["S01", "S02"]}, {"direction_shown": "exits"}],
)
def test_a_forecast_of_one_series_is_close_to_the_sum_of_its_stations(demo, settings):
    exact = Forecast.of(demo, **settings)
    rough = exact.estimate()
    assert len(rough.made.counts.stations) == 1 and rough.subject[0] == exact.subject[0]
    assert rough.days_ahead.forecast.sum() == pytest.approx(exact.days_ahead.forecast.sum(), 0.05)
    pd.testing.assert_frame_equal(rough.counted_days, exact.counted_days, rtol=1e-3)
    assert "earlier forecasts" not in rough.finding


def test_a_clusters_forecast_has_no_estimate(demo):
    assert Forecast.of(demo, cluster_shown=1).estimate() is None


def test_a_change_without_flows_has_the_exact_stations(demo):
    exact = Change.of(demo)
    rough = exact.estimate()
    assert rough.flows.empty and len(exact.flows)
    pd.testing.assert_frame_equal(rough.stations, exact.stations)


def test_a_quick_fit_finds_clusters_that_lie_apart():
    random = np.random.default_rng(0)
    planted = random.integers(4, size=3000)
    rows = 4 * random.normal(size=(4, 12))[planted] + random.normal(size=(3000, 12))
    assert adjusted_rand_score(planted, clustering.quick_fit(rows, 4, "AkjBk").labels) > 0.99


def framed(result, **slots):
    return Screen(result_of=lambda: result, slots=slots).frame({}, sorted(slots), may_wait=False)


def test_a_step_over_many_cells_gives_way_to_the_estimate(demo, monkeypatch):
    monkeypatch.setattr(interest, "CELLS_OF_A_PASS", 1)
    cache.forget()
    slots = {FINDING: lambda result: result.finding}
    assert framed(Forecast.of(demo), **slots)["isEstimate"]
    exact = Forecast.of(demo).finding
    made = framed(Forecast.of(demo), **slots)
    assert (made["slots"], made["isEstimate"]) == ({FINDING: exact}, False)


def test_without_an_estimate_the_finding_comes_before_the_slow_parts(demo):
    def slow(result):
        interest.going_over(interest.CELLS_OF_A_PASS)

    result = Station.of(demo)
    made = framed(result, finding=lambda shown: shown.finding, day=slow)
    assert (made["slots"], made["isEstimate"]) == ({FINDING: result.finding}, False)
    with pytest.raises(NeedsPass):
        framed(result, finding=slow)


def test_a_stations_flows_are_those_of_the_whole_table(demo):
    result = Overview.of(demo, day_types=["working"])
    every = result.od
    own = every[(every.origin == "S02") | (every.destination == "S02")]
    pd.testing.assert_frame_equal(result.od_at("S02"), own.reset_index(drop=True))


def test_among_is_isin():
    ids, others = pd.Series(["a", "b", None, "a", "c"]), pd.Series(["c", "a", "a", "z"])
    assert among(ids, others).tolist() == ids.isin(others).tolist()
