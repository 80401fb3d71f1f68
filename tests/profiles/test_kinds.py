"""A station's kind is its own, whatever its cluster."""

import pandas as pd
import pytest

from ridelens.analytics.profiles.analysis import Profiles
from tests.counts import cities
from tests.counts.made_up import network
from tests.support import load

KINDS = {"home": "residential", "office": "business", "park": "leisure"}


@pytest.mark.parametrize("columns", [["entries", "exits"], ["entries"]])
def test_large_stations_of_all_kinds_share_a_cluster_that_is_named_for_none(workspace, columns):
    large = network(each=2, riders=30_000, seed=1)
    rows = pd.concat([network(each=6), large.assign(station=large.station + "x")])
    result = Profiles.of(load(workspace, rows[["station", "time", *columns]]), clusters=2)
    stations = result.stations
    assert stations.kind.tolist() == stations.station.str.extract("([a-z]+)")[0].map(KINDS).tolist()
    assert result.finding.startswith("Of 24 stations, 8 behave like residential areas, 8 like")
    for name, own in stations.groupby("cluster_name"):
        has_majority = own.kind.value_counts(normalize=True).max() > 0.5
        assert name.startswith("Various kinds") != has_majority
    assert stations.cluster_name.str.startswith("Various kinds").any()


def test_mornings_alone_tell_no_kind(workspace):
    result = Profiles.of(load(workspace, network()), hours=["5-10"])
    assert "takes both mornings and evenings" in result.finding


def test_each_weekday_has_its_own_curve(workspace):
    rows = network(each=2)
    found = Profiles.of(load(workspace, rows), station="park1").weekdays
    own = rows[rows.station == "park1"]
    expected = own.groupby([own.time.dt.day_name(), own.time.dt.hour]).exits.mean()
    found = found[found.direction == "exits"].set_index(["day_type", "hour"]).riders
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_in_seoul_city_hall_is_no_sillim_and_no_mixed_station_is_two_to_one(shelf):
    result = Profiles.of(cities.seoul(shelf))
    kinds = result.stations.set_index("station_name").kind
    assert kinds[["시청", "신림", "이태원"]].tolist() == ["business", "residential", "leisure"]
    days = result.found.days
    entries, exits = (
        days.curve(way, "working")[:, days.hours <= 9].sum(1) for way in ("entries", "exits")
    )
    assert pd.Series(entries / exits)[result.stations.kind == "mixed"].between(0.5, 2).all()
