"""What a counter does not count is unknown, and is never shown as nobody."""

import numpy as np

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.profiles.analysis import Profiles
from tests.counts.made_up import day, network
from tests.support import load


def without_exits(workspace, *stations):
    rows = network()
    rows.loc[rows.station.isin(stations), "exits"] = np.nan
    return load(workspace, rows)


def test_a_station_without_exits_has_no_profile_and_no_forecast_of_them(workspace):
    dataset = without_exits(workspace, "home0")
    profiles = Profiles.of(dataset, clusters=3)
    assert "home0" not in set(profiles["stations"].station)
    assert "Left out, as counted in one direction alone: home0." in profiles.notes

    forecast = Forecast.of(dataset, station="home0", direction_shown="exits")
    assert forecast.finding == "home0 has no exits in its history, so they have no forecast."
    assert set(forecast["daily"].query("station == 'home0'").direction) == {"entries"}


def test_where_many_stations_lack_exits_all_are_compared_by_their_entries(workspace):
    dataset = without_exits(workspace, "home0", "home1", "office0", "office1", "park0")
    stations = Profiles.of(dataset, clusters=3)["stations"]
    assert len(stations) == 12
    assert (stations.groupby(stations.station.str[:-1]).cluster.nunique() == 1).all()


def test_a_station_that_the_later_files_leave_out_is_not_simply_said_to_have_lost_its_riders(
    workspace,
):
    rows = network(days=28)
    dataset = load(workspace, rows[(rows.station != "home0") | (rows.time < day(14))])
    assert Change.of(dataset).finding.endswith(
        "It has no counts after, so it has closed or is missing from the files."
    )
