"""The Overview and Before and after on public counts and flows, against their publishers' rows."""

import pandas as pd
import pytest

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.overview.analysis import Overview
from tests.counts import cities
from tests.support import load, real, records


@pytest.fixture(scope="module")
def chicago(shelf):
    return load(shelf, *sorted(real("network/chicago").glob("data_*")), country="US")


def test_seouls_hourly_counts(shelf):
    result = Overview.of(cities.seoul(shelf))
    totals = result.totals[["rides", "exits", "whole_days"]]
    assert records(totals) == [(593_034_734, 593_612_968, 122)]
    assert records(result.hours.nlargest(1, "rides")) == [(18, 63_408_413)]
    assert result.stations.boardings[0] == 12_930_913


def test_chicagos_daily_entries(chicago):
    totals = Overview.of(chicago).totals[["rides", "stations", "whole_days"]]
    assert records(totals) == [(1_069_039_605, 145, 2_526)]
    year = Overview.of(chicago, from_date="2019-01-01", to_date="2019-12-31")
    assert year.finding.startswith("179,071,205 entries in 2019")
    assert records(year.stations[["name", "boardings"]])[0] == ("Lake/State", 6_450_839)
    # The agency counts a few federal holidays as weekdays.
    assert year.totals.per_working_day[0] == pytest.approx(581_940, rel=0.005)


def test_chicago_before_and_after_two_stations_closed(chicago):
    periods = {"before_from": "2021-04-12", "before_to": "2021-05-14"}
    periods |= {"after_from": "2021-05-17", "after_to": "2021-06-17"}
    result = Change.of(chicago, day_types=["working"], **periods)
    stations = result.stations.set_index("station_name")
    assert set(stations.index[stations.real & (stations.after < stations.before / 10)]) == {
        "Lawrence",
        "Berwyn",
    }
    rows = pd.read_csv(real("network/chicago/data_2021.tsv.gz"), sep="\t", parse_dates=["date"])
    wilson = rows[(rows.stationname == "Wilson") & (rows.daytype == "W")].set_index("date").rides
    wilson = wilson.sort_index()
    rise = wilson["2021-05-17":"2021-06-17"].mean() - wilson["2021-04-12":"2021-05-14"].mean()
    assert stations.change["Wilson"] == pytest.approx(rise, rel=0.02)


def test_barts_typical_days_stay_apart_from_each_other_and_from_the_month(shelf):
    bart = load(shelf, real("network/bart/Ridership_201810.xlsx"), matrix_rows="destinations")
    result = Overview.of(bart)
    assert result.finding.startswith("426,829 rides on an average working day in October 2018")
    assert result.periods.rides.tolist() == pytest.approx([426_828.82, 178_174.75, 127_129.75])
    assert records(result.od[["origin", "destination"]])[0] == ("BP", "MT")
    sunday = Overview.of(bart, day_types=["Sunday"])
    assert sunday.totals.per_day[0] == pytest.approx(127_129.75)
    month = Overview.of(bart, counted_from="period_flows").totals
    assert records(month[["rides", "whole_days"]]) == [(10_978_799, 31)]


def test_genevas_counters(shelf):
    result = Overview.of(load(shelf, *sorted(real("network/geneva").glob("stop_visits_*"))))
    totals = result.totals[["rides", "exits", "whole_days", "per_working_day"]]
    assert records(totals) == [(4_013_201, 3_895_584, 7, 678_080)]
    assert records(result.lines)[:2] == [("12", 716_008), ("14", 664_700)]
    assert records(result.hours.nlargest(1, "rides")) == [(17, 408_401)]
