import pandas as pd
import pytest

from benchmarks.profiles import agreement
from ridelens.analytics.engine import cache
from ridelens.analytics.profiles.analysis import Profiles
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.figures import clusters
from ridelens.figures import profiles as figures
from ridelens.figures.exhibit import Exhibit
from tests.counts import cities
from tests.counts.made_up import network, on
from tests.support import cli, load, real

PLANTED = {"home": "Residential", "office": "Business district", "park": "Leisure and shopping"}


@pytest.fixture(scope="module")
def planted(shelf):
    return load(shelf, network(each=12, days=14))


def kinds(result):
    rows = result.stations
    return set(zip(rows.station.str.rstrip("0123456789"), rows.cluster_name, strict=True))


@pytest.mark.parametrize("method", ["funfem", "funhddc", "kmeans"])
@pytest.mark.parametrize("family", ["fourier", "splines"])
def test_planted_kinds_come_back_and_are_named(planted, method, family):
    result = Profiles.of(
        planted, clusters=3, scale="shape", cluster_method=method, basis_family=family
    )
    assert kinds(result) == set(PLANTED.items())


def test_the_planted_number_is_suggested(planted):
    sweep = Profiles.of(planted, starts=15).sweep
    assert sweep.clusters[sweep.suggested].tolist() == [3]


def test_a_result_repeats(planted):
    first = Profiles.of(planted).stations
    cache.forget()
    pd.testing.assert_frame_equal(Profiles(planted, Profiles.settings_class()).stations, first)


def test_gaps_do_not_lower_a_mean_day(workspace):
    rows = network(days=14)
    closed = rows[~on(rows, 2)].copy()
    closed.loc[(closed.station == "home0") & on(closed, 7, 8, 9), ["entries", "exits"]] = 0
    result = Profiles.of(load(workspace, closed), clusters=3)
    counted = rows[(rows.station == "home0") & on(rows, 0, 1, 3, 4, 10, 11)]
    assert result.stations.per_day[0] == pytest.approx(counted.entries.sum() / 6, abs=0.06)
    assert "leave out 3 days" in " ".join(result.notes)


def test_a_holiday_is_no_working_day(workspace):
    rows = network(days=7)
    result = Profiles.of(load(workspace, rows, holidays="2025-03-04"), clusters=3)
    counted = rows[(rows.station == "home0") & on(rows, 0, 2, 3, 4)]
    assert result.stations.per_day[0] == pytest.approx(counted.entries.sum() / 4, abs=0.06)


@pytest.mark.parametrize("each", [2, 4])
def test_entries_alone_on_one_day_give_every_table_and_figure(workspace, each):
    result = Profiles.of(load(workspace, network(each, days=1).drop(columns="exits")))
    assert result.found.days.curves == (("entries", "working"),)
    assert all(len(result[name]) for name in result.tables() if name != "lines")
    for each in vars(figures).values():
        if isinstance(each, Exhibit) and each.main:
            assert each.make(result) is not None


def test_identical_stations_are_one_cluster(workspace):
    one = network(each=1, days=7).query("station == 'home0'")
    result = Profiles.of(load(workspace, pd.concat(one.assign(station=name) for name in "ABCDEF")))
    assert set(result.stations.cluster) == {1}
    assert "too alike" in " ".join(result.notes)


def test_too_few_stations_are_explained(workspace):
    with pytest.raises(CannotAnswer, match="need 4 stations"):
        _ = Profiles.of(load(workspace, network(each=1, days=2))).finding


def test_look_up(planted):
    result = Profiles.of(planted, clusters=3, station="office3")
    assert result.alike.station.str.startswith("office").all()
    assert "office3" not in set(result.alike.station)
    assert result.memberships.groupby("station").probability.sum().tolist() == pytest.approx(
        [1] * 36
    )
    with pytest.raises(InputError, match="no station Atlantis"):
        _ = Profiles.of(planted, clusters=3, station="Atlantis").alike


def test_rides_on_the_command_line(demo, shelf, monkeypatch):
    monkeypatch.setenv("RIDELENS_HOME", str(shelf.root))
    rows = cli("run", "demo", "profiles", "--table", "stations").table.set_index("station_name")
    assert set(rows.cluster) == set("123456")
    assert rows.cluster_name["Bank Street"].startswith("Business")
    assert rows.cluster_name["Seaview"].startswith("Residential")


def test_seoul_agrees_with_the_paper(shelf):
    paper = pd.read_csv(real("counts/seoul/paper-clusters.csv"))
    assert agreement(Profiles.of(cities.seoul(shelf)).stations, paper) >= 0.5


@pytest.mark.parametrize("change", [{"clusters": 5}, {"clusters": 7}, {"basis": 13}])
def test_seouls_clusters_keep_their_names_and_colours(shelf, change):
    before, after = (Profiles.of(cities.seoul(shelf), **values) for values in ({}, change))
    assert (before.stations.cluster_name == after.stations.cluster_name).mean() > 0.6
    old, new = (
        dict(zip(r.found.names, clusters.colours(r.found.names), strict=True))
        for r in (before, after)
    )
    assert all(new[name] == old[name] for name in old.keys() & new.keys())
    assert len(set(new.values())) == after.settings.clusters
