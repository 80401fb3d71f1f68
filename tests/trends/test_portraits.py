"""A station's page and a line's say what the other analyses say."""

import pandas as pd
import pytest

import ridelens
from ridelens.analytics.line.analysis import Line
from ridelens.analytics.station.analysis import Station
from ridelens.data.errors import InputError
from ridelens.figures import overview as overview_figures
from ridelens.figures.exhibit import exhibits
from tests.support import load, real
from tests.trends.made_up import chicago, totals


def test_each_part_of_a_stations_page_is_its_analysis_own(demo):
    page = Station.of(demo, station="Market Square")
    (row,), stations = page.summary.itertuples(), ridelens.Trends.of(demo).stations
    own = stations[stations.station == row.id].iloc[0]
    assert (row.rank, row.rides, row.on_year) == (
        own.name + 1,
        own.rides,
        pytest.approx(own.on_year),
    )
    assert row.kind == ridelens.Profiles.of(demo).stations.set_index("station").kind[row.id]
    ahead = ridelens.Forecast.of(demo, days=28).daily.query(
        "station == @row.id and direction == 'entries'"
    )
    assert page.forecast.forecast.tolist() == pytest.approx(ahead.forecast.tolist(), abs=0.01)
    flows = ridelens.Overview.of(demo).od
    assert (
        page.origins.as_shown.tolist()
        == flows[flows.destination == row.id].as_shown.nlargest(5).tolist()
    )
    assert (
        page.transfers.transfers[0]
        == ridelens.Trips.of(demo).transfers.query("station == @row.id").transfers.max()
    )
    assert all(each.applies_to(page) for each in exhibits("station").values())


def test_a_lines_page(demo):
    page = Line.of(demo, line_shown="Amber", lines=["Red"])
    own = ridelens.Trends.of(demo).lines.set_index("line").loc["Amber"]
    assert (page.summary.rides[0], page.summary.on_year[0]) == (
        own.rides,
        pytest.approx(own.on_year),
    )
    assert set(page.fullest.line) == {"Amber"} and page.hours.share.sum() == pytest.approx(1)
    assert all(each.applies_to(page) for each in exhibits("line").values())
    with pytest.raises(InputError, match="There is no line Pink"):
        _ = Line.of(demo, line_shown="Pink").finding


def test_a_table_without_dates_has_a_rank_and_flows(workspace):
    flows = pd.DataFrame(
        {"origin": ["A", "B", "B"], "destination": ["B", "A", "C"], "riders": [50, 70, 20]}
    )
    page = Station.of(load(workspace, flows, kind="flows"), station="A")
    assert page.finding.startswith("A is the 2nd busiest of 2 stations, with 50 boardings")
    assert page.origins.origin.tolist() == ["B"] and page.forecast.empty


def test_a_week_is_not_called_a_month_and_shows_no_shifts(workspace):
    page = Station.of(load(workspace, totals("2024-10-07", "2024-10-13"), kind="counts"))
    assert page.finding.endswith("a working day from 7 Oct 2024 to 13 Oct 2024.")
    assert not page.trends.can_tell_shifts and not page.trends.comparable


def test_without_a_year_before_the_month_before_is_compared_with(workspace):
    trends = ridelens.Trends.of(load(workspace, totals("2024-09-01", "2024-10-31"), kind="counts"))
    assert (trends.compared_with, str(trends.reference)) == ("month_before", "2024-09")


def test_a_closed_station_says_so(shelf):
    page = Station.of(chicago(shelf), station="40770")
    assert page.finding == "Lawrence (Red Line) had no riders in November 2021."
    assert not page.forecast.high.any()


def taps_at(workspace, **places):
    """Boardings on buses, beside five entries at the gates of Central."""
    rows = [f"m{n},2025-03-04 08:0{n}:00,Central,entry" for n in range(5)]
    rows += [
        f"{place}{n},2025-03-04 08:{n:02d}:00,{place.replace('_', ' ')},bus"
        for place, taps in places.items()
        for n in range(taps)
    ]
    return load(workspace, "\n".join(["card,time,station,direction", *rows]), kind="taps")


def test_a_route_in_the_column_of_stations_is_a_line_and_no_station(workspace):
    dataset = taps_at(workspace, Route_12=9, M370=7, Market=2)
    assert dataset.facts.lines == ("Route 12", "M370") and dataset.facts.rides == 23
    assert Station.of(dataset).finding.startswith("Central is the busiest of 2 stations, with 5 ")
    assert Line.of(dataset).summary[["id", "rides", "among"]].values.tolist() == [
        ["Route 12", 9, 2]
    ]
    assert ridelens.Overview.of(dataset).stations["name"][0] == "Aboard Route 12"


def test_rankings_hold_only_true_lines_and_stations(workspace):
    dataset = taps_at(workspace, Route_12=9, M370=3, Market=2)
    by_line = ridelens.Trends.of(dataset, ranked_by="line")
    assert by_line.ranked.part.tolist() == ["Route 12", "M370"]
    assert by_line.lines.rides.tolist() == [9, 7, 3]
    assert by_line.with_settings(ranked_by="station").ranked.part.tolist() == ["Central", "Market"]
    busiest = overview_figures.lines.draw(ridelens.Overview.of(dataset))
    assert list(busiest.data[0].x) == [9, 3]
    assert not overview_figures.lines.applies_to(
        ridelens.Overview.of(dataset, stations=["Central"])
    )


def test_codes_with_no_word_for_a_route_are_stops(workspace):
    dataset = taps_at(workspace, B12=9, M370=7)
    assert not dataset.facts.lines and Station.of(dataset).subject == "B12"


def test_shenzhens_busiest_station_is_a_station(workspace):
    dataset = load(workspace, real("taps/shenzhen"))
    when = "boardings in part of the day on 1 Sep 2018."
    assert Station.of(dataset).finding == f"罗湖站 is the busiest of 168 stations, with 235 {when}"
    assert Line.of(dataset).finding == f"Line 74路 is the busiest of 271 lines, with 429 {when}"
