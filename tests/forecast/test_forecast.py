import pandas as pd
import pytest

from benchmarks.forecast import BOGOTA, SEOUL, score
from ridelens.analytics.engine.redaction import Redacted, Withheld
from ridelens.analytics.forecast import methods
from ridelens.analytics.forecast.analysis import NETWORK, Forecast
from ridelens.data.errors import CannotAnswer
from ridelens.figures import forecast as figures
from ridelens.figures.exhibit import Exhibit
from tests.counts import cities
from tests.counts.made_up import day, network, on
from tests.support import cli, load

ROWS = network(days=42)
ASKED = ["best", "combination", *methods.SINGLE]


@pytest.fixture(scope="module")
def town(shelf):
    return load(shelf, ROWS)


def test_nothing_from_the_origin_on_reaches_any_table(workspace, town):
    later = ROWS.time >= day(35)
    changed = ROWS.assign(entries=ROWS.entries.mask(later, 9_999), exits=ROWS.exits.mask(later, 0))
    changed = pd.concat([changed, changed[later & (ROWS.station == "home0")].assign(station="new")])
    results = [
        Forecast.of(dataset, origin=day(35).date(), clusters=3)
        for dataset in (town, load(workspace, changed), load(workspace, ROWS[~later]))
    ]
    for other in results[1:]:
        assert other.finding == results[0].finding
        for name in Forecast.tables():
            pd.testing.assert_frame_equal(other[name], results[0][name])


def test_nothing_before_the_training_weeks_reaches_the_forecast(workspace, town):
    recent = load(workspace, ROWS[ROWS.time >= day(14)])
    made = (Forecast.of(each, train_weeks=4).forecast for each in (recent, town))
    pd.testing.assert_frame_equal(*made)


@pytest.mark.parametrize(("method", "days"), [*((name, 1) for name in ASKED), ("best", 28)])
def test_every_station_direction_and_hour_has_a_forecast_within_its_band(town, method, days):
    rows = Forecast.of(town, forecast_method=method, days=days).forecast
    assert len(rows) == 12 * 2 * 19 * days
    assert rows.time.min() == day(42) + pd.Timedelta(hours=5)
    assert ((rows.low >= 0) & (rows.low <= rows.forecast) & (rows.forecast < rows.high)).all()


def test_the_network_is_the_sum_of_its_clusters_and_stations(town):
    result = Forecast.of(town, clusters=3, forecast_method="pooled")
    sums = result.groups.groupby("group").forecast.sum()
    assert [sums[NETWORK], sums.drop(NETWORK).sum()] == pytest.approx(
        [result.forecast.forecast.sum()] * 2, rel=1e-4
    )


def test_the_backtest_scores_the_forecast_that_would_have_been_made(town):
    then = Forecast.of(town, origin=day(35).date()).forecast
    both = then.merge(ROWS.melt(["station", "time"], var_name="direction"))
    row = Forecast.of(town).backtest.query("method == 'chosen'").iloc[-1]
    assert row.wape == pytest.approx(
        100 * (both.forecast - both.value).abs().sum() / both.value.sum(), 1e-3
    )
    assert row.coverage == pytest.approx(
        100 * both.value.between(both.low, both.high).mean(), abs=0.2
    )
    assert 75 < row.coverage < 87


def test_clustered_forecasts_beat_one_for_all(town):
    rows = Forecast.of(town, clusters=3).comparison
    assert rows.stations.tolist() == [4, 4, 4, 12]
    assert (rows.rmse_clustered < rows.rmse_unclustered / 5).all()
    assert (rows.station_rmse_own < rows.station_rmse_clustered).all()


@pytest.fixture(scope="module")
def patchy(shelf):
    rows = ROWS[~on(ROWS, 36) & ~((ROWS.station == "office0") & on(ROWS, *range(23, 40)))]
    return load(shelf, rows, holidays=day(44).date())


@pytest.mark.parametrize("method", ASKED)
def test_gaps_are_not_zeros_and_a_holiday_is_no_working_day(patchy, method):
    made = Forecast.of(patchy, forecast_method=method).daily
    made = made.query("station == 'office0' and direction == 'entries'").forecast.tolist()
    usual = ROWS[ROWS.station == "office0"].groupby(ROWS.time.dt.day_of_week).entries.sum() / 6
    assert made == pytest.approx(usual[[0, 1, 6, 3, 4, 5, 6]].tolist(), rel=0.15)


def test_a_strike_in_the_last_week_is_not_carried_forward(workspace):
    rows = ROWS.assign(entries=(ROWS.entries * (1 + ROWS.time.dt.day_of_year / 50)).astype(int))
    rows.loc[on(rows, 37), ["entries", "exits"]] //= 3
    days = Forecast.of(load(workspace, rows)).daily.groupby("day").forecast.sum()
    assert days[day(44)] == pytest.approx(days[day(43)], rel=0.04)


def test_an_event_is_listed_as_unusual_and_nothing_else(workspace):
    rows = ROWS.copy()
    rows.loc[(rows.station == "park1") & on(rows, 38), "exits"] *= 2
    found = Forecast.of(load(workspace, rows)).unusual
    assert found[["station", "direction", "day"]].to_numpy().tolist() == [
        ["park1", "exits", day(38)]
    ]


def test_too_little_history_says_how_much_is_needed(workspace):
    with pytest.raises(CannotAnswer, match=r"at least 2 weeks.*counts for 9 days"):
        _ = Forecast.of(load(workspace, ROWS[ROWS.time < day(9)])).forecast


def test_two_weeks_of_one_station_give_a_forecast_but_no_backtest(workspace):
    rows = ROWS[(ROWS.time < day(14)) & (ROWS.station == "home0")].drop(columns="exits")
    result = Forecast.of(load(workspace, rows))
    empty = {name for name in result.tables() if result[name].empty}
    assert empty == {"backtest", "accuracy", "track", "comparison", "unusual"}
    assert result.forecast.high.notna().all()
    assert "needs 3 weeks" in result.why_no_backtest
    for each in vars(figures).values():
        if isinstance(each, Exhibit):
            assert each.make(result) is not None


def test_filters_choose_the_days_and_hours_forecast(town):
    rows = Forecast.of(town, day_types=("working",), hours=("7-9",)).forecast
    assert (set(rows.time.dt.day_of_week), set(rows.time.dt.hour)) == ({0, 1, 2, 3, 4}, {7, 8, 9})


def test_rides_on_the_command_line(demo, shelf, monkeypatch):
    monkeypatch.setenv("RIDELENS_HOME", str(shelf.root))
    rows = cli("run", "demo", "forecast", "--set", "days=14", "--table", "forecast").table
    assert list(rows)[:6] == ["station", "direction", "time", "forecast", "low", "high"]
    entries = rows.forecast[rows.direction == "entries"].astype(float).sum()
    assert entries == pytest.approx(demo.facts.rides / 4, rel=0.03)


@pytest.mark.parametrize(
    ("city", "median"), [(SEOUL, 5.05), (BOGOTA, 9.45)], ids=["seoul", "bogota"]
)
def test_the_default_beats_the_best_baseline_on_real_counts(shelf, city, median):
    wape, coverage = score(getattr(cities, city.name)(shelf), city)
    assert wape < median - 0.1
    assert 75 <= coverage <= 85


@pytest.mark.parametrize("fewest", [4, 5])
def test_last_weeks_small_counts_are_not_sent_as_a_forecast(workspace, fewest):
    rows = ROWS.assign(entries=ROWS.entries + 5, exits=ROWS.exits + 5)
    rows.loc[rows.time.idxmax(), "entries"] = fewest
    dataset = load(workspace, rows)
    assert len(Redacted(Forecast.of(dataset)).table("forecast"))
    repeated = Redacted(Forecast.of(dataset, forecast_method="last_week"))
    if fewest == 5:
        assert repeated.table("forecast").forecast.min() == 5
    else:
        with pytest.raises(Withheld, match="fewer than 5"):
            repeated.table("forecast")
