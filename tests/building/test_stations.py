import io
import zipfile

import pandas as pd
import pytest

from ridelens.analytics.quality.analysis import Quality
from ridelens.data import loading
from ridelens.data.errors import InputError, Question
from tests.support import load, real, records, rides_of, write


def boardings(*origins, **more):
    return pd.DataFrame({"start": "2025-03-10 08:00:01", "origin": origins, **more})


def places(dataset):
    return records(dataset.query("SELECT station, lat, lon FROM stations"))


@pytest.mark.parametrize(
    ("lat", "lon"),
    [
        (40.72, -74.04),
        (-34.6, -58.4),
        (34.35, 134.05),
        (48.14, 11.56),
        (51.5, -0.12),
        (-1.29, 36.82),
    ],
    ids=["Jersey City", "Buenos Aires", "Takamatsu", "Munich", "London", "Nairobi"],
)
def test_swapped_coordinates_are_mended_and_right_ones_left(workspace, lat, lon):
    for a, b in ((lat, lon), (lon, lat)):
        dataset = load(workspace, f"station;lat;lon\nA;{a};{b}".replace(".", ","))
        assert places(dataset) == [("A", lat, lon)]
        assert ("swapped back" in "".join(dataset.manifest.sources[0].notes)) == (a != lat)


def test_single_stray_coordinates_are_mended_or_kept_off_the_map(workspace):
    rows = [f"S{n},48.1{n},11.56" for n in range(9)] + [
        "swapped,11.5,48.2",
        "wild,-3.1,13.9",
        "zero,0,0",
    ]
    dataset = load(workspace, "\n".join(["station,lat,lon", *rows]), boardings("wild"))
    assert places(dataset)[-3:] == [
        ("swapped", 48.2, 11.5),
        ("wild", None, None),
        ("zero", None, None),
    ]
    assert "Coordinates far away" in set(Quality.of(dataset).warnings.check)


def test_rides_meet_the_list_by_id_in_any_case_or_by_name(workspace):
    listed = "id,name,lat,lon\nJC1,Harbour,48.1,11.5\nJC2,Old Town,48.2,11.5"
    dataset = load(workspace, boardings("jc1", "JC1", "Old Town"), listed)
    assert places(dataset) == [("JC1", 48.1, 11.5), ("Old Town", 48.2, 11.5)]
    assert rides_of(dataset, "origin") == [("JC1",), ("JC1",), ("Old Town",)]


def test_near_spellings_are_offered_and_merged_only_on_request(workspace):
    listed = "station\nKönigsplatz\nGate 1\n7\nHarbour"
    dataset = load(
        workspace,
        boardings("Konigs-platz", "Harbor", "Gate 2", "007", "Harbour Station", "Zoo"),
        listed,
    )
    offered = Quality.of(dataset).unlisted.sort_values("station")[["station", "suggestion", "sure"]]
    assert records(offered) == [
        ("007", "7", True),
        ("Gate 2", None, False),
        ("Harbor", "Harbour", False),
        ("Harbour Station", "Harbour", True),
        ("Konigs-platz", "Königsplatz", True),
        ("Zoo", None, False),
    ]
    before = rides_of(dataset)
    merged = loading.merge_stations(workspace, dataset.name, {"Harbor": "Harbour"})
    assert ("Harbor",) not in rides_of(merged, "origin")
    undone = loading.change_rules(workspace, dataset.name, lambda rules: rules.changed(merges=()))
    assert rides_of(undone) == before
    with pytest.raises(InputError, match="circle"):
        loading.merge_stations(workspace, dataset.name, {"Zoo": "Gate 2", "Gate 2": "Zoo"})


def test_positions_on_a_line_find_their_stations(workspace):
    rides = boardings(*[1, 2, 3, 4] * 10, line=["X"] * 20 + ["Y"] * 20)
    with pytest.raises(Question, match="Is stop 2 of line X the same place as stop 2 of line Y"):
        load(workspace, rides)
    listed = "station,line,position\nWest,X,1\nCross,X,2\nCross,Y,3"
    found = set(rides_of(load(workspace, rides, listed, positions="true"), "origin"))
    assert found == {(name,) for name in ["West", "Cross", "X:3", "X:4", "Y:1", "Y:2", "Y:4"]}


def test_a_gtfs_feed_gives_parents_lines_and_the_order_of_stops(workspace):
    feed = {
        "stops": "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station\n"
        "P,Central,48.14,11.56,1,\nP1,Central 1,48.141,11.56,0,P\nE,Stairs,48.14,11.56,2,P\n"
        "Q,Quay,48.15,11.57,,\nR,Ring,48.16,11.58,,",
        "routes": "route_id,route_short_name\nr-7,7",
        "trips": "route_id,trip_id\nr-7,a\nr-7,b\nr-7,c",
        "stop_times": "trip_id,stop_id,stop_sequence\na,R,10\na,P1,2\na,Q,9\nb,P1,1\nb,Q,2\nb,R,3\nc,R,1\nc,P1,2",
    }
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        for name, text in feed.items():
            file.writestr(f"feed/{name}.txt", text)
    dataset = load(
        workspace, boardings("P1", line="r-7"), write(workspace, archive.getvalue(), "gtfs.zip")
    )
    assert rides_of(dataset, "origin, line") == [("P", "7")]
    assert dataset.query("SELECT name FROM stations").name.tolist() == ["Central", "Quay", "Ring"]
    courses = dataset.query(
        "SELECT string_agg(station, '' ORDER BY position) FROM stops GROUP BY course ORDER BY course"
    )
    assert records(courses) == [("PQR",), ("RP",)]


def test_madrid_swapped_is_mended_though_kenya_has_towns_too(workspace):
    assert places(load(workspace, "station,lat,lon\nA,-3.69,40.42")) == [("A", 40.42, -3.69)]


def test_where_both_readings_lie_in_a_town_the_country_or_the_user_decides(workspace):
    malindi = "station,lat,lon\nA,-3.3,40.1"
    assert places(load(workspace, malindi)) == [("A", -3.3, 40.1)]
    assert places(load(workspace, malindi, country="ES")) == [("A", 40.1, -3.3)]
    cairo = 'station,place\nA,"(30.04, 31.23)"\nB,"(30.05, 31.24)"'
    with pytest.raises(Question, match="either way round") as asked:
        load(workspace, cairo)
    assert asked.value.choices["true"].endswith("(EG): 30.0 N, 31.2 E")
    assert places(load(workspace, cairo, swapped="true"))[0] == ("A", 30.04, 31.23)


def test_a_pair_of_coordinates_may_hold_a_whole_or_tiny_number(workspace):
    listed = "station,place\nA,POINT (0 51.48)\nB,POINT (-5e-05 51.49)"
    assert places(load(workspace, listed, columns={"point": "place"})) == [
        ("A", 51.48, 0),
        ("B", 51.49, -0.00005),
    ]


def test_a_looser_likeness_lends_a_place_and_lines_but_merges_nothing(workspace):
    listed = "station,name,lat,lon,line,position\n7,Quay,48.1,11.5,X,1\nS2,Mill,48.2,11.5,X,2"
    dataset = load(workspace, boardings("007", "Mill (North)", "Mill (South)"), listed)
    assert records(dataset.query("SELECT station, name, lat FROM stations WHERE NOT listed")) == [
        ("007", "Quay", 48.1),
        ("Mill (North)", "Mill (North)", 48.2),
        ("Mill (South)", "Mill (South)", 48.2),
    ]
    assert records(dataset.query("SELECT station, position FROM stops ORDER BY 1")) == [
        ("007", 1),
        ("Mill (North)", None),
        ("Mill (South)", None),
        ("S2", 2),
    ]


def test_the_line_tells_the_namesakes_of_rides_apart(workspace):
    listed = "station,line,lat,lon\nMill,East,48.3,11.7\nMill,West,48.1,11.5"
    assert places(load(workspace, boardings("Mill", line="West"), listed)) == [("Mill", 48.1, 11.5)]


def test_a_list_says_what_it_holds(workspace):
    listed = "station,line,lat,lon\nA,X,48.1,11.5\nA,Y,48.1,11.5\nB,Y,,"
    accounts = [
        s.account for s in load(workspace, listed, "line,boardings\nX,900\nY,300").manifest.sources
    ]
    assert accounts == [
        "2 stations on 2 lines, 1 of them without coordinates.",
        "1,200 official boardings on 2 lines.",
    ]


def test_accents_part_two_lines_only_in_a_short_code(workspace):
    lines = ["Línea 1", "Línea 1", "linea 1", "A", "Å"]
    assert load(workspace, boardings(*"PQRST", line=lines)).facts.lines == ("Línea 1", "A", "Å")


def test_barts_codes_meet_its_feed_through_the_station_list(workspace):
    names = ("Ridership_201810.xlsx", "stations.csv", "bart_gtfs.zip")
    dataset = load(workspace, *(real(f"network/bart/{name}") for name in names))
    used = dataset.query("FROM stations WHERE boardings > 0").set_index("station")
    assert (len(used), used.lat.count(), used["name"]["EMBR"]) == (48, 48, "Embarcadero")


def test_chicagos_platforms_are_the_stations_of_its_counts(workspace):
    names = ("locations.csv", "data_2021.tsv.gz")
    found = load(workspace, *(real(f"network/chicago/{name}") for name in names)).query(
        "FROM stations"
    )
    assert len(found) == (found.boardings > 0).sum() == found["name"].nunique() == 143
    assert found.lat.between(41.7, 42.1).all()
