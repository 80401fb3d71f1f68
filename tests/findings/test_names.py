"""Names that users give are stored, show everywhere, and follow their subject."""

import pandas as pd
import pytest

from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.engine.redaction import Redacted
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.model.names import Names
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.analytics.profiles.analysis import Profiles
from ridelens.analytics.segments.analysis import Segments
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.figures import overview
from tests.support import cli, load, real


@pytest.fixture
def city(workspace, rides, stops):
    return load(workspace, rides, stops, name="city")


def test_fare_types_and_lines_keep_their_values_and_show_their_names(city, workspace, monkeypatch):
    before = Overview.of(city).rider_types
    top = Loads.of(city).line
    Names.of(city).fare_types.rename(city, {"Pupils": "<b>School</b> pass"})
    Names.of(city).lines.rename(city, {top: "Airport express"})
    named = workspace.open("city")
    assert "on Airport express," in Loads.of(named).finding
    assert Patterns.of(named).patterns["name"].str.startswith("<b>School</b> pass, ").any()
    assert list(Overview.of(named, rider_types=["Pupils"], lines=[top]).scope.values()) == [
        "<b>School</b> pass",
        "Airport express",
    ]
    assert (
        "&lt;b&gt;School&lt;/b&gt; pass"
        in overview.fare_types.draw(Overview.of(named)).layout.yaxis.ticktext
    )
    for table in (
        Overview.of(named)["rider_types"],
        Redacted(Overview.of(named)).table("rider_types"),
    ):
        assert table.set_index("rider_type").rider_type_name["Pupils"] == "<b>School</b> pass"

    renamed = Names.of(named).fare_types.rename(named, {"Pupils": ""})
    Names.of(renamed)
    monkeypatch.setattr(Dataset, "select", None)
    assert Overview.of(renamed)["rider_types"].equals(before), "a name scans no rides"


def test_an_area_is_no_station_and_its_name_follows_its_size(city):
    result = Areas.of(city, area="S07")
    assert "arrive in the Central area" in result.finding
    named = result.subjects.rename(city, {result.area: "Old town"})
    names = {m: Areas.of(named, area="S07", radius_m=m).scope["area"] for m in (1000, 1100, 5000)}
    assert names == {
        1000: "Area: Old town",
        1100: "Area: Old town",
        5000: "Area: Old town and around",
    }
    assert Segments.of(named).differences.feature.eq("Boarding in Old town").any()
    wide = Areas.of(named, area="S07", radius_m=5000)
    named = wide.subjects.rename(named, {wide.area: "Inner city"})
    assert Areas.of(named, area=wide.area, radius_m=0).scope["area"] == "Area: Part of Inner city"


def test_a_segment_keeps_its_name_its_colour_and_the_choice_as_sliders_move(city):
    first = Segments.of(city)
    cards = set(first.cards.card[first.cards.segment == 4])
    named, numbers = first.subjects.rename(city, {4: "Night shift"}), set()
    for change in ({"clusters": 6}, {"clusters": 7}, {"clusters": 8}, {"time_weight": 0.9}):
        now = Segments.of(named, shown_segment=4, shown_of=first.picked_with, **change)
        own = now.cards[now.cards.card.isin(cards)].segment.mode()[0]
        assert (now.chosen.segment, now.chosen["name"]) == (own, "Night shift"), change
        assert now.colour_numbers[own] == first.colour_numbers[4]
        assert len(set(now.colour_numbers.values())) == len(now.segments)
        numbers.add(own)
    assert numbers != {4}, "the test is of a segment whose rank changes"
    assert Overview.of(named, segment=4).scope["segment"] == "Segment: Night shift"
    merged = Segments.of(named, shown_segment=4, shown_of=first.picked_with, clusters=2)
    assert "has gone" in merged.moved and "Night shift" not in set(merged.segments["name"])


def test_a_cluster_keeps_its_name_on_both_pages(city):
    first = Profiles.of(city, scale="shape", clusters=3)
    members = set(first.stations.station[first.stations.cluster == 1])
    named = first.subjects.rename(city, {1: "Dormitories"})
    stations = Profiles.of(named, scale="shape", clusters=4).stations
    bearers = set(stations.station[stations.cluster_name == "Dormitories"])
    assert len(bearers & members) > len(bearers) / 2
    assert "Dormitories" in set(Forecast.of(named, scale="shape", clusters=3).groups.group)


def test_names_differ_and_are_short(city):
    lines = Names.of(city).lines
    for names, cause in (({"Red": "Blue"}, "must differ"), ({"Red": "x" * 61}, "up to 60")):
        with pytest.raises(InputError, match=cause):
            lines.rename(city, names)


def test_on_the_command_line(city):
    assert "S07: Old town" in cli("name", "city", "areas", "S07=Old town").out
    assert "arrive in Old town" in cli("run", "city", "areas", "--set", "area=S07").out
    assert "2: Mine" in cli("name", "city", "segments", "2=Mine", "--set", "clusters=3").out
    refused = cli("name", "city", "lines", "Purple=x")
    assert refused.code == 2 and "Purple is not among the lines" in refused.err


def test_bare_codes_coordinates_and_file_names_get_plain_names(workspace):
    sube = load(workspace, real("taps/sube"))
    areas = Areas.of(sube).areas
    assert areas["name"].str.fullmatch(r"[\d.]+ km [NESW]{1,2} of \D+( \(\d\))?").all()
    assert areas["name"].is_unique and Names.of(sube).fare_type("1") == "Fare type 1"
    xiamen = load(workspace, real("taps/xiamen"), date="2020-06-01")
    assert "on direction 1," in Loads.of(xiamen).finding


def test_a_map_says_how_many_riders_have_no_place(workspace):
    rides = pd.DataFrame({"start": "2025-03-03 08:01", "origin": [*"AB", *"C" * 6]})
    dataset = load(workspace, rides, "station,lat,lon\nA,48.1,11.5\nB,48.2,11.5")
    assert "1 station with no coordinates, where 75% of boardings" in Overview.of(dataset).unplaced
