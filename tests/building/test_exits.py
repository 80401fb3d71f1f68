import itertools

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.exits import hide_and_infer
from tests.support import load, metres, rides_of


def slow_exits(rides, stops, walk_m):
    where = {stop.station: (stop.lat, stop.lon) for stop in stops.itertuples()}
    day = (rides.start - pd.Timedelta(hours=4)).dt.date
    found = []
    for _, own in rides.sort_values("start").groupby(["card", day]):
        own = list(own.itertuples())
        for ride, following in itertools.pairwise([*own, own[0]]):
            on_line = stops.station[stops.line == ride.line]
            away, stop = min((metres(where[s], where[following.origin]), s) for s in on_line)
            inferred = len(own) > 1 and away <= walk_m and stop != ride.origin
            found.append((ride.card, str(ride.start), stop if inferred else None, inferred))
    return sorted(found)


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([0, 400, 1000]))
def test_inference_equals_its_definition(workspace, seed, walk_m):
    random = np.random.default_rng(seed)
    stops = pd.DataFrame({
        "station": [f"S{n}" for n in range(12)],
        "lat": (48.14 + random.random(12) / 40).round(6),
        "lon": (11.56 + random.random(12) / 40).round(6),
        "line": list("XYZ") * 4,
    })  # fmt: skip
    boarded = stops.iloc[random.integers(0, 12, 40)]
    rides = pd.DataFrame({
        "card": random.choice(list("abcdefg"), 40),
        "start": pd.Timestamp("2025-03-10") + pd.to_timedelta(random.choice(2880, 40, replace=False), "min"),
        "origin": boarded.station.to_numpy(),
        "line": boarded.line.to_numpy(),
    })  # fmt: skip
    dataset = load(workspace, rides, stops, walk_m=walk_m)
    assert rides_of(dataset, "card, start::TEXT, destination, inferred") == slow_exits(
        rides, stops, walk_m
    )


def test_a_missed_tap_off_on_a_line_with_exits_stays_a_boarding_unless_asked(workspace):
    rides = "card,start,origin,destination\n1,2025-03-10 08:00,A,\n1,2025-03-10 17:00,B,A"
    stops = "station,lat,lon\nA,48.14,11.56\nB,48.16,11.56"
    assert rides_of(load(workspace, rides, stops), "origin, destination")[0] == ("A", None)
    assert rides_of(load(workspace, rides, stops, infer_exits="all"), "origin, destination")[0] == (
        "A",
        "B",
    )


def test_hidden_exits_come_back(workspace, tmp_path, demo):
    score = hide_and_infer(workspace, demo, tmp_path)
    assert score.inferred > 0.75
    assert score.exact > 0.9
