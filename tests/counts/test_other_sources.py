"""Profiles and forecasts from what is not an hourly count at the gates."""

import pandas as pd
import pytest

from ridelens import Forecast, Profiles
from ridelens.data.errors import CannotAnswer
from tests.building.written import add
from tests.counts.made_up import network
from tests.support import load, real, records

QUICK = {"clusters": 3, "starts": 5}


def long(rows):
    return rows.melt(
        [name for name in rows if name not in ("entries", "exits")],
        var_name="direction",
        value_name="number",
    )


def daily(rows, by):
    days = rows.groupby([by, rows.time.dt.date.rename("first_day")], as_index=False)
    totals = days.entries.sum().assign(last_day=lambda own: own.first_day)
    return long(totals)


@pytest.fixture(scope="module")
def rows():
    return network(each=2, days=21)


def test_visits_give_what_the_same_counts_give(workspace, rows):
    counts = load(workspace, rows)
    visits = add(workspace, "visits", "visits", rows.assign(trip=rows.time.astype("str")))
    for analysis, name in ((Profiles, "stations"), (Forecast, "forecast")):
        of_visits, of_counts = (analysis.of(each, **QUICK) for each in (visits, counts))
        assert records(of_visits[name]) == records(of_counts[name])
        assert "counted trips" in of_visits.notes[-1]


def test_flows_enter_at_their_origin_and_leave_at_their_destination(workspace, rows):
    stations = list(rows.station.unique())
    flows = rows[["time"]].assign(origin=rows.station, riders=rows.entries, minutes=60)
    flows["destination"] = rows.station.map(dict(zip(stations, stations[::-1], strict=True)))
    series = Forecast.of(add(workspace, "od", "flows", flows)).series.set_index(
        ["direction", "station"]
    )
    assert series.riders["entries"].to_dict() == flows.groupby("origin").riders.sum().to_dict()
    assert series.riders["exits"].to_dict() == flows.groupby("destination").riders.sum().to_dict()


@pytest.mark.parametrize("is_mean", [True, False])
def test_a_table_of_days_by_type_gives_the_profiles_of_their_dates(workspace, rows, is_mean):
    day_type = (
        rows.time.dt.day_name().mask(rows.time.dt.day_of_week < 5, "working").rename("day_type")
    )
    days = rows.groupby(["station", day_type, rows.time.dt.hour.rename("hour")])[
        ["entries", "exits"]
    ]
    table = (days.mean() if is_mean else days.sum()).reset_index()
    table = table.assign(is_mean=is_mean, first_day="2025-03-03", last_day="2025-03-23")
    undated = add(workspace, "typical", "counts", long(table))
    of_table, of_dates = (Profiles.of(each, **QUICK) for each in (undated, load(workspace, rows)))
    pd.testing.assert_frame_equal(of_table.curves, of_dates.curves, check_dtype=False)
    assert of_table.finding == of_dates.finding
    with pytest.raises(CannotAnswer, match="no single dates"):
        Forecast.of(undated)


def test_totals_of_an_unknown_period_give_no_mean_day(workspace, rows):
    table = rows.groupby(["station", rows.time.dt.hour.rename("hour")]).entries.sum().reset_index()
    with pytest.raises(CannotAnswer, match="how many days"):
        Profiles.of(add(workspace, "totals", "counts", long(table))).stations  # noqa: B018


@pytest.mark.parametrize("by", ["station", "line"])
def test_daily_totals_are_forecast_by_the_day_and_get_no_hours(workspace, by):
    rows = network(each=2, days=35).rename(columns={"station": by})
    totals = daily(rows, by)
    dataset = add(workspace, "daily", "counts", totals)
    result = Forecast.of(dataset, forecast_method="weekday_median", backtest_weeks=1)
    recent = totals[totals.first_day.astype("str") >= "2025-03-10"]
    medians = recent.groupby([by, recent.first_day.map(lambda day: day.weekday())]).number.median()
    assert result.daily.forecast.tolist() == medians.tolist()
    assert result.daily[by].tolist() == medians.index.get_level_values(by).tolist()
    assert result.groups.forecast.sum() == medians.sum() and "time" not in result.groups
    assert result.backtest.wape.max() < 10
    assert (
        result.with_settings(origin="2025-03-31").counted_days.riders.sum() == totals.number.sum()
    )
    with pytest.raises(CannotAnswer, match="no hours"):
        result["forecast"]
    with pytest.raises(CannotAnswer, match=r"daily counts .*have no .*hours"):
        Profiles.of(dataset)


def test_barts_average_weekday(workspace):
    path = real("network/bart/station_hours_weekday_201810.csv")
    result = Profiles.of(load(workspace, path))
    assert len(result.stations) == 48
    # The hours in which the gates are shut are left off.
    assert result.stations.per_day.sum() == pytest.approx(429_483, rel=0.001)
    assert result.stations.set_index("station").cluster_name["MONT"].startswith("Business")


def test_chicagos_daily_entries(workspace):
    path = real("network/chicago/data_2019.tsv.gz")
    result = Forecast.of(
        load(workspace, path), origin="2019-05-06", forecast_method="weekday_median"
    )
    rows = pd.read_csv(path, sep="\t", parse_dates=["date"], dtype={"station_id": "str"})
    rows = rows[rows.date.between("2019-04-08", "2019-05-05")]
    medians = rows.groupby(["station_id", rows.date.dt.day_of_week]).rides.median()
    assert result.series.riders.sum() == rows.rides.sum()
    assert result.daily.forecast.tolist() == medians.tolist()
