import itertools
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.trips.analysis import Trips
from ridelens.data.errors import CannotAnswer
from tests.support import load, real, records

LINES = {"X": "ABCD", "Y": "EFCG", "Z": "GHI"}
STOPS = pd.DataFrame(
    [(stop, line, at) for line, stops in LINES.items() for at, stop in enumerate(stops)],
    columns=["station", "line", "position"],
)
STRETCHES = [
    (line, a, b)
    for line, stops in LINES.items()
    for way in (stops, stops[::-1])
    for a, b in itertools.pairwise(way)
]


def way(here, goal, came_from=None):
    """The network is a tree, so there is one way."""
    if here == goal:
        return []
    for stretch in STRETCHES:
        if (
            stretch[1] == here
            and stretch[2] != came_from
            and (rest := way(stretch[2], goal, here)) is not None
        ):
            return [stretch, *rest]
    return None


stop = st.sampled_from("ABCDEFGHI")


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(st.integers(7, 9), stop, stop, st.sampled_from(["X", "Y", None])), max_size=25
    )
)
def test_loads_equal_walking_each_ride_along_its_way(workspace, rides):
    rides = [(8, "A", "I", "X"), *rides]
    table = pd.DataFrame(
        [(f"2025-03-03 {h}:10", *rest) for h, *rest in rides],
        columns=["start", "origin", "destination", "line"],
    )
    loads = Loads.of(load(workspace, table, STOPS)).loads
    found = {
        row[:4]: row[4]
        for row in records(loads[["line", "origin", "destination", "hour", "riders"]])
    }
    assert found == Counter((*stretch, hour) for hour, a, b, _ in rides for stretch in way(a, b))


def test_of_two_lines_between_the_same_stations_a_ride_takes_its_own(workspace):
    stops = "station,line,position\nA,Fast,1\nC,Fast,2\nA,Slow,1\nB,Slow,2\nC,Slow,3"
    rides = "start,origin,destination,line\n2025-03-03 08:01,C,A,Slow\n2025-03-03 08:01,A,C,\n2025-03-03 08:01,A,Q,"
    result = Loads.of(load(workspace, rides, stops))
    assert records(result.loads[["line", "direction", "origin"]]) == [
        ("Fast", "C", "A"),
        ("Slow", "A", "C"),
        ("Slow", "A", "B"),
    ]
    assert "No listed line serves 1 ride" in result.notes[1]


@pytest.mark.parametrize("direction", [0, 1])
def test_xiamens_loads_are_its_running_sum_of_boardings_less_alightings(workspace, direction):
    path = real(f"taps/xiamen/passenger_dataframe_direction{direction}.csv")
    rides = pd.read_csv(path)
    change = (
        rides["Boarding station"]
        .value_counts()
        .sub(rides["Alighting station"].value_counts(), fill_value=0)
    )
    aboard = change.sort_index().cumsum()
    loads = Trips.of(load(workspace, path, date="2020-06-01")).loads
    assert loads.groupby("position").riders.sum().to_dict() == aboard[aboard > 0].to_dict()


def test_without_the_order_of_stops_it_says_what_to_load(workspace):
    with pytest.raises(CannotAnswer, match="GTFS"):
        Loads.of(load(workspace, "start,origin,destination\n2025-03-03 08:01,A,B"))
