import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.model.habits.kinds import KINDS
from ridelens.data.errors import InputError
from tests.support import load, records, write
from tests.trips import slow


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_areas_equal_the_slow_twin(workspace, seed):
    random = np.random.default_rng(seed)
    where = {
        str(n): (round(59.9 + random.random() / 30, 6), round(10.7 + random.random() / 15, 6))
        for n in range(25)
    }
    lines, boardings = ({stop: random.integers(1, 3) for stop in where} for _ in range(2))
    stops = [(stop, *where[stop], f"L{line}") for stop in where for line in range(lines[stop])]
    origins = [stop for stop in where for _ in range(boardings[stop])]
    rides = pd.DataFrame({"start": "2025-03-03 08:01", "origin": origins, "destination": "0"})
    dataset = load(workspace, rides, pd.DataFrame(stops, columns=["station", "lat", "lon", "line"]))
    for radius in (0, 400, 1000):
        found = dict(records(Areas.of(dataset, radius_m=radius).members[["station", "area"]]))
        assert found == slow.areas(where, lambda s: (-lines[s], -boardings[s], int(s)), radius)


@pytest.mark.parametrize("hours", [(), (23, 0)])
def test_flows_equal_the_slow_twins_and_the_parts_add_up(workspace, hours):
    rides = slow.made_rides(2, cards=20)
    dataset = load(workspace, pd.DataFrame(rides), slow.STOPS, infer_exits="none")
    result = Areas.of(dataset, hours=hours, most_flows=5)
    area = dict(records(result.members[["station", "area"]]))
    ends = [
        (t[0].origin, t[-1].destination)
        for t in slow.trips(rides)
        if not hours or t[0].start.hour in hours
    ]
    expected = Counter((area[a], area[b]) for a, b in ends if b and a != b)
    assert {(a, b): n for a, b, n in records(result.flows.iloc[:, :3])} == expected
    whole, drawn, hidden, within = result.totals.trips
    assert whole == drawn + hidden + within == expected.total()
    assert (within, len(result.mapped)) == (sum(n for (a, b), n in expected.items() if a == b), 5)
    assert f"Left out: {len(ends) - whole} trips" in " ".join(result.notes)


def test_the_kinds_of_rider_divide_the_flows(demo):
    parts = [Areas.of(demo, rider_kinds=[kind]).flows.trips.sum() for kind in KINDS]
    assert sum(parts) == Areas.of(demo).flows.trips.sum()


def test_a_chosen_area_says_where_its_riders_come_from_and_survives_a_new_radius(demo):
    result = Areas.of(demo, area="S08", hours=[7, 8], radius_m=0)
    assert "arrive in Exchange" in result.finding
    assert set(result.mapped.destination) == {"S08"}
    assert "arrive in the Central area" in result.with_settings(radius_m=1000).finding
    assert set(result.with_settings(heading="leaving", hours=()).mapped.origin) == {"S08"}


def district(name, south, north, west=11.4, east=11.6):
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return {
        "type": "Feature",
        "properties": {"NOM": name, "income": 31000},
        "geometry": {"type": "Polygon", "coordinates": [ring]},
    }


def geojson(workspace, *features):
    return write(
        workspace, json.dumps({"type": "FeatureCollection", "features": features}), "d.geojson"
    )


@pytest.mark.parametrize("kind", ["auto", "zones"])
def test_districts_take_the_place_of_the_radius(workspace, kind):
    name = load(workspace, pd.DataFrame(slow.made_rides(0)), slow.STOPS).name
    districts = geojson(
        workspace, district("South", 48.0, 48.115), district("Middle", 48.115, 48.13)
    )
    result = Areas.of(load(workspace, districts, name=name, kind=kind))
    assert result.members.area.tolist() == ["South"] * 3 + ["Middle"] * 2 + [
        "Outside the districts"
    ]
    assert result.flows.trips.sum() == result.with_settings(use_districts=False).flows.trips.sum()


def test_projected_districts_are_refused(workspace):
    with pytest.raises(InputError, match="not longitude and latitude"):
        load(workspace, geojson(workspace, district("A", 5_300_000, 5_310_000, 690_000, 700_000)))


def test_rides_without_cards_flow_as_they_are_and_expand(workspace):
    rides = "start,origin,destination\n" + "2025-03-03 08:01,A,F\n" * 2
    result = Areas.of(load(workspace, rides, slow.STOPS, official_total=10))
    assert (result.noun, records(result.flows[["trips", "expanded"]])) == ("ride", [(2, 10)])
