from tests.counts.made_up import network
from tests.support import load


def test_clusters_and_a_station_look_up(tab, site):
    tab.open(f"{site}/profiles?dataset=demo&starts=10&clusters=4").sees("Suggested:")
    assert "Of 43 stations" in tab.finding.inner_text()
    tab.choose("Station", "Bank Street").sees("Bank Street riders an hour")
    assert "station=" in tab.page.url
    assert not tab.outside


def test_counts_with_no_list_and_names_that_look_like_markup(tab, site, shelf):
    rows = network(days=7).drop(columns="exits")
    load(shelf, rows.assign(station="<b>*" + rows.station + "*</b>"), name="marked")
    tab.open(f"{site}/profiles?dataset=marked&clusters=3&starts=10&station=gone")
    tab.sees("For a map, load a station list").sees("There is no station gone")
    assert "<b>*home" in tab.text
