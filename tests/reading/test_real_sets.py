"""The public data sets, as they are, against figures computed independently with pandas."""

import pytest

from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.quality.analysis import Quality
from ridelens.data import loading
from ridelens.data.errors import Question
from tests.support import load, real, records


def funnel(dataset):
    return dict(records(Quality.of(dataset).funnel))


def peak(dataset):
    return records(Overview.of(dataset).hours.nlargest(1, "rides"))[0]


def top(dataset, count=3):
    return records(Overview.of(dataset).od[["origin", "destination", "rides"]].head(count))


def test_mibici(mibici, shelf):
    assert funnel(mibici) == {"read": 155_557, "too short": 4_598, "kept": 150_959}
    assert Overview.of(mibici).totals.cards[0] == 3_633
    assert top(mibici) == [("16", "11", 335), ("11", "16", 298), ("51", "65", 291)]
    assert "Niños héroes" in mibici.query("SELECT name FROM stations WHERE station = '3'").name[0]
    with loading.trying_rules(
        shelf, mibici, mibici.rules.changed(min_seconds=0, day_start=0)
    ) as whole:
        assert records(Overview.of(whole).totals)[0][:4] == (155_557, 3_656, 121, 90)
        assert peak(whole) == (18, 12_290)
        assert Quality.of(whole).unlisted.station.tolist() == ["124"]


def test_citibike(citibike):
    assert funnel(citibike) == {
        "read": 45_778,
        "ends before it starts": 16,
        "too short": 631,
        "kept": 45_131,
    }
    assert citibike.facts.located_stations == 69
    first = Overview.of(citibike).od.iloc[0]
    assert (first.origin_name, first.destination_name) == ("McGinley Square", "Sip Ave")


def test_shenzhen(workspace):
    dataset = load(workspace, real("taps/shenzhen"), min_seconds=0)
    steps = funnel(dataset)
    assert (steps["read"], steps["repeats another row"], steps["exit without an entry"]) == (
        37_000,
        1,
        8_775,
    )
    assert dataset.facts.with_destination == 412
    assert top(dataset) == [
        ("赤尾", "华强北", 16),
        ("罗湖站", "老街", 13),
        ("罗湖站", "国贸站", 12),
    ]
    offered = Quality.of(dataset).unlisted.set_index("station")
    assert offered.sure.sum() == 26
    assert offered.suggestion[["罗湖站", "马鞍山"]].tolist() == ["罗湖", "马安山"]


def test_shanghai(workspace):
    with pytest.raises(Question, match="Does a zero fare mark an entry"):
        load(workspace, real("taps/shanghai"))
    dataset = load(workspace, real("taps/shanghai"), zero_fare="entry", min_seconds=0)
    assert funnel(dataset) == {"read": 1_000, "exit without an entry": 1, "kept": 999}
    assert (dataset.facts.with_destination, dataset.facts.rides) == (491, 491 + 17)
    assert records(Overview.of(dataset).totals)[0][2] == 234

    sure = Quality.of(dataset).unlisted.query("sure")
    merged = loading.merge_stations(
        workspace, dataset.name, dict(records(sure[["station", "suggestion"]]))
    )
    assert Overview.of(merged).totals.stations[0] == 213
    assert merged.facts.located_stations >= 208


def test_sube(workspace):
    dataset = load(workspace, real("taps/sube"), max_minutes=1440, infer_exits="none")
    facts, aside = dataset.facts, Quality.of(dataset).set_aside
    assert facts.hourly
    assert funnel(dataset)["read"] == 28_669
    # One boarding without coordinates takes its exit tap with it.
    assert facts.rides + (aside.reason == "no origin").sum() - 1 == 25_718
    assert facts.with_destination + 1 == 2_242
    assert top(dataset, 1) == [("34.7620S 58.3980W", "34.6280S 58.3800W", 24)]
    assert peak(dataset)[0] == 17
    assert dataset.query("SELECT max(abs(lat + 34.6)) AS far FROM stations").far[0] < 1


def test_most_of_subes_missing_exits_are_inferred(workspace):
    _, inferred, unknown = Quality.of(load(workspace, real("taps/sube"))).exits.rides
    assert inferred / (inferred + unknown) > 0.56


@pytest.mark.parametrize(
    ("direction", "rides", "busiest", "pairs"),
    [
        (0, 4_356, (8, 634), [("0", "6", 94), ("0", "9", 82), ("3", "5", 74)]),
        (1, 5_127, (18, 648), [("30", "32", 102), ("26", "35", 87), ("30", "35", 82)]),
    ],
)
def test_xiamen(workspace, direction, rides, busiest, pairs):
    path = real(f"taps/xiamen/passenger_dataframe_direction{direction}.csv")
    with pytest.raises(Question, match="On which day"):
        load(workspace, path)
    dataset = load(workspace, path, date="2020-06-01")
    assert (funnel(dataset), peak(dataset), top(dataset)) == (
        {"read": rides, "kept": rides},
        busiest,
        pairs,
    )


def test_xiamens_two_directions_share_no_stop_and_lose_no_ride(workspace):
    totals = Overview.of(load(workspace, real("taps/xiamen"), date="2020-06-01")).totals
    assert (totals.rides[0], totals.stations[0]) == (4_356 + 5_127, 72)


@pytest.mark.parametrize(
    ("name", "stations", "lines"), [("gtfs-cairns", 416, 22), ("kotoden", 52, 3)]
)
def test_station_lists(workspace, name, stations, lines):
    found = load(workspace, real(f"taps/{name}")).query(
        "SELECT count(*), count(lat), (SELECT count(DISTINCT line) FROM stops), max(abs(lat)) < 40 FROM stations"
    )
    assert records(found) == [(stations, stations, lines, True)]
