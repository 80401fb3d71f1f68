import datetime as dt
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.trends.analysis import Trends
from ridelens.data.errors import InputError
from ridelens.data.store import events
from tests.support import load, write
from tests.trends.made_up import STATIONS, WEEK, chicago, totals


@pytest.fixture(scope="module")
def growing(shelf):
    return load(shelf, totals(growth=0.05, season=0.15), country="GB")


def test_totals_by_day_week_month_and_year_are_the_files(growing):
    rows, result = totals(growth=0.05, season=0.15), Trends.of(growing)
    for name, by in (("months", "M"), ("years", "Y"), ("weeks", "W"), ("days", "D")):
        assert (
            result[name].rides.tolist()
            == rows.groupby(rows.date.dt.to_period(by)).entries.sum().tolist()
        )
    assert result.months.month[3] == "2021-04"
    april = rows[(rows.date.dt.strftime("%Y-%m") == "2023-06") & (rows.date.dt.day_of_week < 5)]
    assert result.months.set_index("month").per_working_day["2023-06"] == pytest.approx(
        april.entries.sum() / 22
    )


def test_planted_growth_and_season_are_found(growing):
    result = Trends.of(growing, base_year=2021)
    assert result.months.on_year.dropna().to_numpy() == pytest.approx(0.05, abs=0.025)
    assert result.years.on_year[1:].to_numpy() == pytest.approx(0.05, abs=0.005)
    assert result.years.recovery.iloc[-1] == pytest.approx(1.05**3, abs=0.01)
    season = result.season.set_index("month").season
    assert season["2022-04"] / season["2022-10"] == pytest.approx(1.145 / 0.855, abs=0.03)
    assert result.shifts.empty and result.unusual.empty


def test_five_saturdays_are_no_growth(workspace):
    dates = pd.date_range("2024-01-01", "2025-06-30")
    rows = pd.DataFrame(
        {"date": dates, "station": "A", "entries": (1000 * WEEK[dates.day_of_week]).round()}
    )
    result = Trends.of(load(workspace, rows))
    assert result.months.rides.pct_change(12).abs().max() > 0.02
    assert result.months[["on_month", "on_year"]].abs().max().max() < 1e-9
    assert "about level with June 2024" in result.finding


def test_an_early_easter_is_no_growth(workspace):
    weeks = [*pd.date_range("2024-03-25", "2024-04-01"), *pd.date_range("2025-04-14", "2025-04-21")]
    rows = totals(
        "2024-01-01", "2025-05-31", scale=lambda rows: np.where(rows.date.isin(weeks), 0.6, 1)
    )
    months = Trends.of(load(workspace, rows)).months.set_index("month")
    assert months.rides["2025-04"] < 0.93 * months.rides["2024-04"]
    assert months.on_year[["2025-03", "2025-04"]].abs().max() < 0.02


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_like_with_like_equals_its_definition_and_its_parts_add_up(shelf, seed):
    random = np.random.default_rng(seed)
    rows = totals("2024-05-01", "2024-07-31", seed, growth=0.5).sample(frac=0.97, random_state=seed)
    rows = rows.assign(
        line=random.choice(["a", "b"], len(rows)), rider_type=random.choice(["x", "y"], len(rows))
    )
    result = Trends.of(load(shelf, rows))
    days = rows.groupby(["date", "station"]).entries.sum().unstack(fill_value=0)
    days = days[days.index.isin(result.days.day[result.days.compared])]
    june, july = (
        own.groupby(own.index.day_of_week).mean().mean()
        for own in (days.loc["2024-06"], days.loc["2024-07"])
    )
    assert result.stations.set_index("station").change.to_dict() == pytest.approx(
        (july - june).to_dict()
    )
    assert result.months.on_month.iloc[-1] == pytest.approx(july.sum() / june.sum() - 1)
    for name in ("lines", "rider_types", "day_types", "causes"):
        assert getattr(result, name).change.sum() == pytest.approx(july.sum() - june.sum())


def test_growth_is_also_given_for_the_stations_open_in_both_months(workspace):
    rows = totals("2023-01-01", "2024-06-30")
    result = Trends.of(
        load(workspace, rows[~rows.station.isin(STATIONS[-6:]) | (rows.date >= "2024-01-01")])
    )
    latest = result.months.iloc[-1]
    assert (latest.on_year > 0.5, abs(latest.same_stations_on_year) < 0.02) == (True, True)
    assert "open in both months" in " ".join(result.notes)


def test_unusual_days_and_a_lasting_shift_are_listed_with_their_events(workspace):
    def scale(rows):
        return np.where(rows.date == "2022-05-10", 0.4, 1) * np.where(
            rows.date >= "2023-09-04", 0.8, 1
        )

    dataset = load(workspace, totals(season=0.15, scale=scale), country="GB")
    strike = events.Event.checked(name="Strike", first="2022-05-10")
    result = Trends.of(
        events.add(
            dataset, strike, events.Event.checked(name="Cuts", kind="lasting", first="2023-09-04")
        )
    )
    assert result.unusual[["day", "event"]].to_numpy().tolist() == [
        [pd.Timestamp("2022-05-10"), "Strike"]
    ]
    (shift,) = result.shifts.itertuples()
    assert (abs(shift.day - pd.Timestamp("2023-09-04")).days <= 2, shift.event) == (True, "Cuts")
    assert shift.change == pytest.approx(-0.2, abs=0.06)


def test_monthly_totals_have_trends_too(workspace):
    rows = totals(growth=0.1)
    by_month = rows.groupby(
        [rows.date.dt.strftime("%Y-%m").rename("month"), "station"]
    ).entries.sum()
    result = Trends.of(load(workspace, by_month.reset_index()))
    assert result.months.rides.tolist() == by_month.groupby("month").sum().tolist()
    assert result.years.on_year.iloc[-1] == pytest.approx(0.1, abs=0.01)
    assert "By the day, that is up" in result.finding and "fifth Saturday" in " ".join(result.notes)


def test_a_month_that_is_not_there_is_refused(growing):
    with pytest.raises(InputError, match="from 2021-01 to 2024-12"):
        _ = Trends.of(growing, month="2019-04").finding
    with pytest.raises(InputError, match="written like 2019-04"):
        Trends.of(growing, month="April")


def rides(seed, count=600):
    random = np.random.default_rng(seed)
    return pd.DataFrame({
        "card": random.integers(0, 150, count),
        "start": pd.Timestamp("2025-01-01 08:00") + pd.to_timedelta(random.integers(0, 120, count), "D")
        + pd.to_timedelta(np.arange(count), "min"),
        "origin": random.choice(["A", "B", "C"], count),
        "line": random.choice(["1", "2"], count),
        "rider_type": random.choice(["Adult", "Child"], count),
        "fare": random.choice([0, 1.25, 2.4, np.nan], count),
    })  # fmt: skip


@settings(max_examples=6)
@given(st.integers(0, 999), st.sampled_from([(), ("8-13",)]))
def test_revenue_and_riders_equal_their_definitions(shelf, seed, hours):
    rows = rides(seed)
    result = Trends.of(load(shelf, rows), hours=hours)
    rows = rows.assign(month=rows.start.dt.strftime("%Y-%m"))[
        (rows.start.dt.hour < 14) | (not hours)
    ]
    paid = rows.dropna(subset="fare").groupby(["month", "rider_type", "line"]).fare
    assert result.revenue.revenue.tolist() == pytest.approx(paid.sum().tolist())
    assert result.revenue.average_fare.tolist() == pytest.approx(paid.mean().tolist())
    for name in ("revenue_by_month", "revenue_by_line", "revenue_by_rider_type"):
        assert result[name].revenue.sum() == pytest.approx(rows.fare.sum())

    seen, last, cohorts, wanted = set(), set(), {}, []
    for month, cards in rows.groupby("month").card.agg(set).items():
        cohorts[month] = cards - seen
        wanted.append(
            [month, *map(len, (cards - seen, cards & last, cards & seen - last, last - cards))]
        )
        own = result.retention[result.retention.month == month].set_index("cohort").cards
        assert own.to_dict() == {first: len(cards & new) for first, new in cohorts.items() if new}
        seen, last = seen | cards, cards
    assert result.riders[["month", "new", "kept", "returned", "lost"]].to_numpy().tolist() == wanted
    assert result.with_settings(from_date="2025-03-01").riders.new.tolist() == [
        row[1] for row in wanted[2:]
    ]


def test_rides_per_resident_add_the_parts_of_a_district_up(workspace):
    def square(name, west, population):
        ring = [[west, 48], [west + 1, 48], [west + 1, 49], [west, 49], [west, 48]]
        shape = {"type": "Polygon", "coordinates": [ring]}
        return {
            "type": "Feature",
            "geometry": shape,
            "properties": {"name": name, "population": population},
        }

    features = [square("West", 10, 100), square("East", 11, 30), square("East", 12, 20)]
    districts = write(
        workspace,
        json.dumps({"type": "FeatureCollection", "features": features}),
        "districts.geojson",
    )
    rows = rides(0)
    dataset = load(
        workspace, rows, "station,lat,lon\nA,48.5,10.9\nB,48.5,11.1\nC,48.5,12.1", districts
    )
    found = (
        Trends.of(dataset, month="2025-02")
        .per_resident.set_index(["district", "rider_type"])
        .per_resident
    )
    children = rows[(rows.start.dt.month == 2) & (rows.rider_type == "Child")]
    assert found["East", "Child"] == (children.origin != "A").sum() / 50


def test_the_first_screen_reads_no_rides_once_the_days_are_known(demo, monkeypatch):
    result = Trends.of(demo, counted_from="rides", rider_types=["Seniors"], lines=["Blue"])
    result.selection.source.coverage()
    read, sql = [], Rows.sql
    monkeypatch.setattr(Rows, "sql", lambda rows: read.append(rows.table) or sql(rows))
    _ = result.finding, result.stations, result.lines, result.revenue
    assert set(read) == {"daily"}


def test_a_build_without_its_daily_sums_gives_the_same(workspace):
    with_sums, without = (load(workspace, rides(1)) for _ in range(2))
    (without.tables / "daily.parquet").unlink()
    for name in ("months", "stations", "revenue"):
        pd.testing.assert_frame_equal(Trends.of(with_sums)[name], Trends.of(without)[name])


def test_chicago(shelf):
    result = Trends.of(chicago(shelf), month="2020-04")
    years, months = result.years.set_index("year").rides, result.months.set_index("month")
    assert (years[2015], years[2019], months.rides["2019-04"]) == (
        198_041_408,
        179_071_205,
        14_995_232,
    )
    assert months.on_year["2020-04"] == pytest.approx(-0.877, abs=0.005)
    assert result.with_settings(month=None).base_year == 2019
    assert result.unusual.day[0].date() == dt.date(2019, 1, 30)
    crash = result.shifts.nsmallest(1, "change").iloc[0]
    assert f"{crash.day:%Y-%m}" == "2020-03" and not (result.shifts.day < "2020").any()


def test_a_mean_does_not_hide_fivefold_growth(citibike, mibici):
    assert (
        "going from 193 a working day in February 2021 to 753 in April 2021"
        in Overview.of(citibike).finding
    )
    assert "going from" not in Overview.of(mibici).finding
