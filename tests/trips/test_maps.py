"""The map of flows at every zoom, the tiles of areas, and the names on figures."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens import Areas, Loads
from ridelens.analytics.areas import tiles
from ridelens.analytics.model.network import stations
from ridelens.data import geo, words
from ridelens.figures import areas as figures
from ridelens.figures import loads
from tests.support import load, records


def town(workspace, seed, stops=90):
    random = np.random.default_rng(seed)
    spots = random.normal([59.9, 10.7], [0.02, 0.04], (stops, 2)).round(4)
    spots[1:2] = spots[0]
    known = pd.DataFrame(
        {"station": [f"S{n}" for n in range(stops)], "lat": spots[:, 0], "lon": spots[:, 1]}
    )
    ends = random.choice(known.station, (1500, 2))
    starts = pd.Timestamp("2025-03-03 06:00") + pd.to_timedelta(np.arange(1500) * 40, "s")
    return load(
        workspace,
        pd.DataFrame({"start": starts, "origin": ends[:, 0], "destination": ends[:, 1]}),
        known,
    )


@settings(max_examples=6)
@given(st.integers(0, 99), st.sampled_from([None, "S5"]), st.sampled_from(["arriving", "leaving"]))
def test_flows_gather_as_their_areas_do_and_no_trip_is_lost(workspace, seed, area, heading):
    dataset, places = town(workspace, seed), []
    for zoom in (-2, -1, 0, 1):
        result = Areas.of(dataset, radius_m=100, map_zoom=zoom, area=area, heading=heading)
        place_of, expected = result.gathering.place_of, Counter()
        for origin, destination, trips in records(
            result.in_view[["origin", "destination", "as_shown"]]
        ):
            expected[place_of[origin], place_of[destination]] += trips
        assert {(a, b): n for a, b, n in records(result.gathered)} == expected
        assert result.circles.as_shown.sum() == result.totals.as_shown[0]
        drawn = {
            (flow["origin"], flow["destination"]) for flow in figures.flow_map.draw(result).flows
        }
        assert zoom > 0 or drawn == {(a, b) for a, b in expected if a != b}
        assert not area or (place_of == result.area).sum() == 1
        places.append(len(result.gathering.places))
    assert places == sorted(set(places))


@settings(max_examples=10)
@given(st.integers(0, 99), st.sampled_from([2, 3, 40]), st.sampled_from([0, 700, 3000]))
def test_tiles_hold_their_stations_and_do_not_overlap(workspace, seed, stops, radius):
    dataset = town(workspace, seed, stops)
    area_of, known = Areas.of(dataset, radius_m=radius).grouping.area_of, stations(dataset)
    shapes = tiles.of_areas(dataset, area_of, False)
    assert set(shapes.index) == set(area_of)
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes.to_numpy()).sum())
    away = shapely.distance(shapes[area_of].to_numpy(), shapely.points(known.lon, known.lat))
    assert away.max() < 1e-5


def test_loads_are_bands_beside_the_line(demo):
    flows = loads.load_map.draw(Loads.of(demo)).flows
    assert len(flows) == len(Loads.of(demo).fullest)
    assert all(flow["beside"] and not flow["bow"] and not flow["arrow"] for flow in flows)


@given(st.lists(st.text("ab (1)", max_size=40), max_size=8), st.integers(12, 30))
def test_names_that_differ_are_never_shortened_to_the_same(names, most):
    assert len(set(words.abridged(names, most))) == len(set(names))


def test_names_lose_what_they_share():
    ends = ["Harbour Road", "Hill Street", "Mill Lane"]
    assert words.abridged([f"Metro Station {end} Northbound" for end in ends], 16) == ends
    gates = [f"Avenida Presidente Juan Domingo Perón {number}" for number in (1200, 3400)]
    assert words.abridged(gates, 24) == ["Avenida…1200", "Avenida…3400"]
    assert words.abridged(["North Gate", "North Park"], 24) == ["North Gate", "North Park"]


def test_gcj02_is_converted_when_the_user_says_so(workspace):
    """The pairs are the test values of the library eviltransform."""
    true = np.array([[31.1774276, 121.5272106], [22.543847, 113.912316], [39.911954, 116.377817]])
    shifted = [
        [31.17530398, 121.53154186],
        [22.54079613, 113.91717648],
        [39.91334546, 116.38404722],
    ]
    known = pd.DataFrame(shifted, columns=["lat", "lon"]).assign(station=["A", "B", "C"])
    rides = "start,origin\n2025-03-03 08:01,A\n2025-03-03 08:02,B\n2025-03-03 08:03,C"

    def metres_off(**rules):
        found = stations(load(workspace, rides, known, **rules))
        return geo.distance_m(geo.on_sphere(found.lat, found.lon), geo.on_sphere(*true.T))

    assert metres_off().min() > 400
    assert metres_off(gcj02="stations").max() < 0.5
