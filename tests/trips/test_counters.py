"""Line loads from counters on vehicles."""

from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens import Loads
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.manifest import new_id
from ridelens.figures import loads as figures
from tests.building.written import add
from tests.support import load, real, records


def trip(name, stops, start="2025-03-03 08:00", direction="0", **columns):
    """A call every 20 minutes."""
    times = pd.date_range(start, periods=len(stops), freq="20min")
    known = {
        "trip": name,
        "station": list(stops),
        "time": times,
        "direction": direction,
        "line": "X",
    }
    return pd.DataFrame(known | {"position": range(1, len(stops) + 1), "entries": 1} | columns)


def loads_of(workspace, *trips, **settings):
    return Loads.of(
        add(workspace, new_id(), "visits", pd.concat(trips, ignore_index=True)), **settings
    )


def by_stretch(result):
    return {a + b: n for a, b, n in records(result.fullest[["origin", "destination", "riders"]])}


counts = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=5, max_size=5)


@settings(max_examples=8)
@given(st.lists(st.tuples(st.booleans(), counts), max_size=4))
def test_loads_are_the_running_sum_of_ons_and_balanced_offs(workspace, made):
    trips, expected, aside = [], Counter(), 0
    always = [(False, [(3, 0), (3, 1), (3, 2), (3, 3), (0, 4)]), (False, [(9, 0)] * 5)]
    for number, (is_back, calls) in enumerate([*always, *made]):
        stops, aboard = "EDCBA" if is_back else "ABCDE", 0
        ons, offs = zip(*calls, strict=True)
        day = f"2025-03-0{3 + number} 08:00"
        trips.append(trip("same", stops, day, str(int(is_back)), entries=ons, exits=offs))
        on, off = sum(ons[:-1]), sum(offs[1:])
        if abs(on - off) > max(10, 0.3 * max(on, off)):
            aside += 1
            continue
        for at in range(4):
            aboard = max(aboard + ons[at] - (offs[at] * on / off if at and off else 0), 0)
            expected[stops[at], stops[at + 1], 8 + at // 3] += aboard
    result = loads_of(workspace, *trips)
    found = {
        row[:3]: row[3]
        for row in records(result.loads[["origin", "destination", "hour", "riders"]])
    }
    assert found == pytest.approx({cell: n for cell, n in expected.items() if n > 1e-6}, abs=1e-5)
    assert f"Set aside: {aside} trip" in " ".join(result.notes)


def test_a_counted_load_holds_and_each_direction_has_its_profile(workspace):
    result = loads_of(
        workspace,
        trip("1", "ABC", exits=0, load=[10, 30, 2]),
        trip("2", "CBA", "2025-03-03 17:00", "1", exits=0, load=[7, 5, 0]),
    )
    assert by_stretch(result) == {"AB": 10, "BC": 30, "CB": 7, "BA": 5}
    assert ["".join(run.origin) + run.direction.iloc[0] for run in result.directions] == [
        "ABC",
        "CBA",
    ]
    assert "B to C: 30 riders on 3 Mar 2025 on the counted trips" in result.finding
    assert by_stretch(result.with_settings(hours=[17])) == {"CB": 7, "BA": 5}


def test_a_vehicle_passes_the_stops_at_which_it_recorded_nothing(workspace):
    result = loads_of(
        workspace,
        trip("all", "ABCD", load=[1, 1, 1, 0]),
        trip("nobody at B", "ACD", position=[1, 3, 4], load=[10, 10, 0]),
        trip("direct road", "AD", load=[100, 0]),
        trip("broken off", "AB", load=[1000, 1000]),
    )
    assert by_stretch(result) == {"AB": 1011, "BC": 1011, "CD": 11, "AD": 100}


def test_a_ring_is_shown_from_its_first_stop_and_its_riders_count_once(workspace):
    result = loads_of(workspace, *(trip(name, "ABCA", load=[2, 9, 4, 3]) for name in "12"))
    assert by_stretch(result) == {"AB": 4, "BC": 18, "CA": 8}
    assert "".join(result.directions[0].origin) == "ABC"


def test_a_profile_adds_up_the_platforms_of_a_stop(workspace):
    stops = "stop_id,stop_name,lat,lon\nA,Quay,50.1,4.1\nP,Quay,50.1001,4.1\nB,Mill,50.2,4.1\nC,Park,50.3,4.1"
    load(workspace, stops, name="city")
    trips = pd.concat([trip("1", "ABC", load=[5, 6, 0]), trip("2", "PBC", load=[3, 4, 0])])
    result = Loads.of(add(workspace, "city", "visits", trips))
    assert by_stretch(result) == {"AB": 5, "PB": 3, "BC": 10}
    assert list(figures.profile.draw(result).data[0].y) == [8, 10]


def test_boardings_alone_give_no_load(workspace):
    with pytest.raises(CannotAnswer, match="neither loads nor alightings"):
        loads_of(workspace, trip("1", "ABC"))


def test_genevas_route_12(workspace):
    result = Loads.of(
        load(workspace, real("network/geneva/stop_visits_2012-10-03.csv.gz")), lines=["12"]
    )
    after = result.fullest.groupby("origin").riders.sum()
    fullest = [after[run.origin].agg(["idxmax", "max"]).tolist() for run in result.directions]
    assert fullest == [["MLRD04", 22_049], ["RIVE00", 20_090]]
