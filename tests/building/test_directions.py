"""Exits, loads and mended taps follow the way that vehicles run."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.model import routing
from ridelens.analytics.model.habits import mending
from ridelens.analytics.model.network import stations
from tests.building.feeds import feed, in_a_row, rides, stop
from tests.support import load, metres, rides_of

NORTH, SOUTH = ["An", "Bn", "Cn", "Dn"], ["Ds", "Cs", "Bs", "As"]
STREET = [*in_a_row(NORTH), *in_a_row(SOUTH[::-1], east=25)]
RING = [
    stop(id_, 900 * np.sin(at), 900 * np.cos(at))
    for id_, at in zip("ABCDEF", np.arange(6) * np.pi / 3, strict=True)
]


def as_list(stops, runs):
    rows = [
        (id_, line, n, at) for n, (line, path) in enumerate(runs) for at, id_ in enumerate(path)
    ]
    calls = pd.DataFrame(rows, columns=["stop_id", "line", "course", "position"])
    return calls.merge(pd.DataFrame(stops))


def ways(dataset):
    """The stretches of each pair that is served."""
    called, found = routing.calls(dataset).station, {}
    for leg in routing.legs(dataset).itertuples():
        passed = itertools.pairwise(called[leg.first : leg.last + 1])
        found.setdefault((leg.origin, leg.destination), []).extend(passed)
    return {pair: Counter(stretches) for pair, stretches in found.items()}


def along(*paths):
    return Counter(stretch for path in paths for stretch in itertools.pairwise(path))


def taps(*origins):
    return rides(*((origin, "5") for origin in origins), columns=("origin", "line")).assign(
        card="c"
    )


def exits(dataset):
    return [destination for _, destination in rides_of(dataset, "start, destination")]


@pytest.mark.parametrize("layout", ["feed", "list", "one pattern"])
def test_an_exit_lies_ahead_on_the_side_boarded(workspace, layout):
    runs = [("5", NORTH + SOUTH)] if layout == "one pattern" else [("5", NORTH), ("5", SOUTH)]
    network = as_list(STREET, runs) if layout == "list" else feed(workspace, STREET, runs)
    assert exits(load(workspace, network, taps("An", "Cs"))) == ["Cn", "As"]
    assert exits(load(workspace, network, taps("An", "As"))) == [None, None]


def test_a_tap_known_only_by_its_point_may_have_been_across_the_street(workspace):
    points = taps("As", "Cn").merge(pd.DataFrame(STREET), left_on="origin", right_on="stop_id")
    table = points[["card", "start", "line", "stop_lat", "stop_lon"]]
    table = table.set_axis(["card", "time", "line", "lat", "lon"], axis=1)
    gtfs = feed(workspace, STREET, [("5", NORTH), ("5", SOUTH)])
    assert ways(load(workspace, gtfs, table)) == {
        ("As", "Cn"): along(NORTH[:3]),
        ("Cn", "As"): along(SOUTH[1:]),
    }


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_directed_exits_and_ways_equal_their_definition(workspace, seed):
    """One line of a ring and two other patterns, among stops that are not near each other."""
    random = np.random.default_rng(seed)
    cells = random.permutation(25)[:10]
    stops = [
        stop(f"S{n}", *(np.array(divmod(cell, 5)) * 450 + random.random(2) * 100))
        for n, cell in enumerate(cells)
    ]
    where = {row["stop_id"]: (row["stop_lat"], row["stop_lon"]) for row in stops}
    ring, *others = (random.permutation(list(where))[:5].tolist() for _ in range(3))
    boarded = random.choice(ring + others[0] + others[1], 30).tolist()

    def paths_from(origin):
        for path in (ring + ring, *others):
            if origin in path:
                ahead = path[path.index(origin) :][:5]
                yield from (ahead[:end] for end in range(1, len(ahead) + 1))

    expected, possible = [], {}
    for origin, target in itertools.pairwise([*boarded, boarded[0]]):
        away, end = min((metres(where[p[-1]], where[target]), p[-1]) for p in paths_from(origin))
        expected.append(end if away <= 1000 and end != origin else None)
        if expected[-1]:
            possible[origin, end] = [along(p) for p in paths_from(origin) if p[-1] == end]
    gtfs = feed(workspace, stops, [("5", path) for path in (ring + ring[:1], *others)])
    dataset = load(workspace, gtfs, taps(*boarded))
    assert exits(dataset) == expected
    assert ways(dataset).keys() == possible.keys()
    assert all(way in possible[pair] for pair, way in ways(dataset).items())


def test_a_few_express_trips_do_not_take_a_lines_riders(workspace):
    stops = [stop("A"), stop("B", 500, 400), stop("C", 1000), stop("D", 1000, 900)]
    gtfs = feed(workspace, stops, [("X", "ABC"), ("X", "ABC"), ("X", "AC"), ("Y", "CD")])
    found = ways(load(workspace, gtfs, rides(("A", "C"), ("A", "D"))))
    assert found == {("A", "C"): along("ABC"), ("A", "D"): along("ABCD")}


def test_a_feeds_ring_is_ridden_one_way_and_a_lists_the_shorter_way(workspace):
    table, runs = rides(("A", "F"), ("E", "B"), ("F", "B")), [("L", "ABCDEFA")]
    found = ways(load(workspace, feed(workspace, RING, runs), table))
    assert found == {(path[0], path[-1]): along(path) for path in ("ABCDEF", "EFAB", "FAB")}
    found = ways(load(workspace, as_list(RING, runs), table))
    assert (found["A", "F"], found["F", "B"]) == (along("AF"), along("FAB"))


def test_nobody_rides_against_a_one_way_line_but_a_lists_branches_run_both_ways(workspace):
    stops, runs = in_a_row("ABCD"), [("X", "ABC"), ("X", "ABD")]
    assert ways(load(workspace, feed(workspace, stops, runs), rides(("C", "A")))) == {}
    assert ways(load(workspace, as_list(stops, runs), rides(("C", "A")))) == {
        ("C", "A"): along("CBA")
    }


def test_riders_change_across_the_street_and_stay_aboard_round_a_ring(workspace):
    stops = [*RING, stop("spur", 0, 3000), stop("opposite", 820, 450)]
    gtfs = feed(workspace, stops, [("L", "ABCDEFA"), ("S", ["opposite", "spur"])])
    found = ways(load(workspace, gtfs, rides(("F", "spur"), ("B", "spur"))))
    assert found["F", "spur"] == along("FAB", ["opposite", "spur"])
    assert found["B", "spur"] == along(["opposite", "spur"])


def test_taps_are_mended_along_their_own_direction_and_round_a_ring(workspace):
    class Rides:
        def __init__(self, card, line, origin, destination):
            self.card, self.line, self.origin, self.destination = card, line, origin, destination

        def take(self, rows):
            return Rides(*(column[rows] for column in vars(self).values()))

    def mended(gtfs, usual, rare):
        table = rides(*[(*usual, "5")] * 5, (*rare, "5"))
        dataset = load(workspace, gtfs, table)
        ids, zeros = stations(dataset).index, np.zeros(6, int)
        timeline = Rides(
            zeros, zeros, ids.get_indexer(table.origin), ids.get_indexer(table.destination)
        )
        ends = mending.mend(timeline, mending.positions(dataset), frequent_rides=4, slip_stops=1)
        return tuple(ids[end[-1]] for end in ends)

    back = ["Dn", *SOUTH[1:]]
    assert mended(
        feed(workspace, STREET, [("5", NORTH), ("5", back)]), ("Dn", "As"), ("Cs", "As")
    ) == (
        "Dn",
        "As",
    )
    both_ways = feed(workspace, in_a_row("ABC"), [("5", "ABC"), ("5", "CBA")])
    assert mended(both_ways, "AB", "BA") == ("B", "A")
    assert mended(feed(workspace, RING, [("5", "ABCDEFA")]), "AD", "FD") == ("A", "D")
