"""Each fast routine against a slow one that reads like its definition."""

import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ridelens.analytics.walking import alerts, crossings, density, features, pmi, rules, stops
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.analytics.walking.shapes import Outlines
from ridelens.analytics.walking.walls import Walls
from tests.walking.making import HALVES, judge, points_of, wanderers


def prepared(rows):
    return judge(HALVES).paths(points_of(rows))


def pieces(paths, walk):
    places = (paths.x + 1j * paths.y)[paths.of(walk)]
    return np.split(places, np.flatnonzero(paths.into[paths.of(walk)] == 0)[1:])


def slow_pieces(rows):
    left, bottom, right, top = judge(HALVES).hall.bounds
    rows = rows.drop_duplicates("t")
    rows = rows[rows.x.between(left, right) & rows.y.between(bottom, top)]
    seen = list(zip(rows.t, rows.x + 1j * rows.y, strict=True))

    def jump(a, b):
        return abs(b[1] - a[1]) > max(1, 5 * (b[0] - a[0]))

    triples = zip(seen, seen[1:], seen[2:], strict=False)
    spikes = [b for a, b, c in triples if jump(a, b) and jump(b, c) and not jump(a, c)]
    seen = [point for point in seen if point not in spikes]
    runs = [[seen[0]]]
    for a, b in itertools.pairwise(seen):
        if jump(a, b) or (b[0] - a[0] > 5 and abs(b[1] - a[1]) > 2):
            runs.append([])
        runs[-1].append(b)
    for run in runs:
        times, places = zip(*run, strict=True)
        even = np.interp(np.arange(times[0], times[-1] + 1e-6, 0.2), times, places)
        reaches = [min(2, at, len(even) - 1 - at) for at in range(len(even))]
        yield [even[at - reach : at + reach + 1].mean() for at, reach in enumerate(reaches)]


@given(wanderers())
def test_cleaning_resampling_and_smoothing(rows):
    paths = prepared(rows)
    for walk, (_, own) in enumerate(rows.groupby("track")):
        for fast, slow in zip(pieces(paths, walk), slow_pieces(own), strict=True):
            assert fast == pytest.approx(slow, abs=1e-6)


@given(wanderers(), st.sampled_from([0.2, 0.4, 1.0]))
def test_cells_and_visits(rows, cell_m):
    paths = prepared(rows)
    found = features.occupation(paths, cell_m)
    for walk in range(paths.walks):
        places = np.concatenate(pieces(paths, walk)) / cell_m + (1e-7 + 1e-7j)
        visits, unfinished = [], {}
        for cell in ((math.floor(p.real), math.floor(p.imag)) for p in places):
            unfinished = {c: v for c, v in unfinished.items() if math.dist(c, cell) < 2}
            if cell not in unfinished:
                unfinished[cell] = [cell, 0]
                visits.append(unfinished[cell])
            unfinished[cell][1] += 0.2
        times, counts = [v[1] for v in visits], Counter(v[0] for v in visits)
        expected = [
            len(counts),
            max(counts.values() or [0]),
            np.mean(times or 0),
            max(times or [0]),
        ]
        assert [found[f][walk] for f in ("f1", "f2", "f6", "f7")] == pytest.approx(expected)


@given(wanderers())
def test_speed_heading_and_jerk(rows):
    paths = prepared(rows)
    found = features.motion(paths)
    for walk in range(paths.walks):
        steps = [np.diff(piece) for piece in pieces(paths, walk)]
        every = np.concatenate(steps)
        speeds = [[abs(s[at : at + 5]).sum() for at in range(len(s) - 4)] for s in steps]
        jerk = [v[at] - 2 * v[at + 5] + v[at + 10] for v in speeds for at in range(len(v) - 10)]
        expected = [0, 0, np.ptp(jerk) if len(jerk) else 0]
        if abs(every).sum() > 1e-6:
            resultant = abs(np.average(np.exp(1j * np.angle(every)), weights=abs(every)))
            spread = math.sqrt(-2 * math.log(min(max(resultant, 1e-3), 1)))
            expected[:2] = np.std([v for piece in speeds for v in piece] or 0), math.degrees(spread)
        assert [found[f][walk] for f in ("f3", "f4", "f5")] == pytest.approx(expected, abs=1e-4)


@given(wanderers(), st.sampled_from([2, 3, 10]), st.sampled_from([0.3, 1.0, 2.0]))
def test_stays(rows, seconds, radius):
    paths, span = prepared(rows), seconds * 5
    for walk, found in enumerate(rules.longest_stay(paths, seconds, radius)):
        longest = 0
        for piece in pieces(paths, walk):
            begins = [
                (abs(piece[at : at + span + 1] - piece[at]) <= radius).all()
                for at in range(len(piece) - span)
            ]
            for is_stay, run in itertools.groupby(begins):
                longest = max(longest, is_stay * (seconds + (len(list(run)) - 1) / 5))
        assert found == pytest.approx(longest)


def corners(piece, tolerance):
    if not abs(np.diff(piece)).sum():
        return []
    line = shapely.LineString(np.c_[piece.real, piece.imag])
    return list(line.simplify(tolerance, preserve_topology=False).coords)


def slow_legs(piece):
    def split(part):
        leg = part[-1] - part[0]
        ahead = ((part - part[0]) * leg.conjugate()).real / max(abs(leg), 1e-9)
        pairs = itertools.combinations(range(len(part)), 2)
        i, j = max(pairs, key=lambda pair: ahead[pair[0]] - ahead[pair[1]], default=(0, 0))
        if ahead[i] - ahead[j] < 1:
            return [leg]
        return split(part[: i + 1]) + split(part[i : j + 1]) + split(part[j:])

    at = [list(piece).index(complex(*corner)) for corner in corners(piece, 0.5)]
    return [leg for a, b in itertools.pairwise(at) for leg in split(piece[a : b + 1])]


@given(wanderers(), st.sampled_from([0.5, 2.0]), st.sampled_from([90, 135]))
def test_turns_and_loops(rows, leg_m, degrees):
    paths = prepared(rows)
    found = rules.legs(paths)
    for walk, fast in enumerate(rules.turns_back(found, leg_m, degrees)):
        turns, loop = 0, 0
        for piece in pieces(paths, walk):
            legs = slow_legs(piece)
            long = [leg for leg in legs if abs(leg) >= leg_m]
            turns += sum(
                abs(np.angle(b / a, deg=True)) >= degrees for a, b in itertools.pairwise(long)
            )
            fine = corners(piece, 0.05)
            segments = [shapely.LineString(pair) for pair in itertools.pairwise(fine)]
            for (i, a), (j, b) in itertools.combinations(enumerate(segments), 2):
                if j > i + 1 and a.intersects(b):
                    ring = [a.intersection(b).coords[0], *fine[i + 1 : j + 1]]
                    loop = max(loop, shapely.Polygon(ring).area)
        assert fast == turns
        assert found["loop_m2"][walk] == pytest.approx(loop, abs=1e-6)


@given(st.integers(0, 10**6))
def test_shortest_ways_round_walls(seed):
    random = np.random.default_rng(seed)
    boxes = [shapely.box(x, y, x + 3, y + 6) for x, y in random.uniform(2, 14, (3, 2))]
    blocks = shapely.union_all(boxes)
    start, end = (0, random.uniform(0, 20)), (20, random.uniform(0, 20))
    graph, solid = nx.Graph(), blocks.buffer(-1e-6)
    for a, b in itertools.combinations(
        [start, end, *map(tuple, shapely.get_coordinates(blocks))], 2
    ):
        if a != b and not solid.intersects(shapely.LineString([a, b])):
            graph.add_edge(a, b, weight=math.dist(a, b))
    found = Walls([box.boundary.wkb for box in boxes]).shortest(np.array(start), np.array(end))
    assert found == pytest.approx(nx.dijkstra_path_length(graph, start, end), abs=0.4)


@given(st.integers(1, 500), st.floats(0, 1))
def test_the_interval_is_wilsons(tracks, share):
    abnormal = round(tracks * share)
    found = pmi.index(np.array(abnormal), np.array(tracks))
    expected = stats.binomtest(abnormal, tracks).proportion_ci(method="wilson")
    assert [found["low"], found["high"]] == pytest.approx(100 * np.array(expected), abs=1e-4)


@given(st.integers(0, 10**6))
def test_levels_and_alerts(seed):
    random = np.random.default_rng(seed)
    settings = WalkingSettings(recent_windows=3, usual_minutes=10, alert_odds=100)
    counts = pd.DataFrame({"series": 0, "window": range(-4, 50)})
    counts["tracks"] = random.integers(1, 9, len(counts))
    in_spell = counts.window.between(11, random.integers(12, 40))
    counts["abnormal"] = random.binomial(counts.tracks, np.where(in_spell, 0.6, 0.1))
    counts = counts.sample(frac=0.8, random_state=seed).sort_index()
    seen, spell, paused, tainted = [], None, set(), set()
    for row in alerts.levels(counts, settings).itertuples():
        if spell is not None:
            paused |= set(range(seen[-1].window + 1, row.window + 1))
        seen.append(row)
        ages = [len(set(range(r.window + 1, row.window + 1)) - paused) for r in seen]
        recent = [r for r in seen if row.window - r.window < 3]
        usual = [
            r
            for r, age in zip(seen, ages, strict=True)
            if r not in recent and r.window not in tainted and age < 13
        ]
        (now, flagged), (before, odd) = (
            (sum(r.tracks for r in part), sum(r.abnormal for r in part)) for part in (recent, usual)
        )
        table = [[flagged, now - flagged], [odd, before - odd]]
        is_rare = flagged >= 3 and stats.fisher_exact(table, alternative="greater").pvalue < 0.01
        if spell is not None:
            spell.append(row)
            own = sum(r.abnormal for r in spell) / sum(r.tracks for r in spell)
            spell = spell if is_rare or flagged / now > (odd / before + own) / 2 else None
        elif is_rare and before >= 20:
            spell = recent
        if spell is not None:
            tainted |= {r.window for r in recent}
        assert (row.recent_tracks, row.recent_abnormal, row.usual_tracks) == (now, flagged, before)
        assert row.alert == (spell is not None and flagged >= 3)


@given(wanderers(), st.sampled_from([10, 60]))
def test_people_in_zones(rows, seconds):
    by, paths = judge(HALVES), prepared(rows)
    times, lasting = paths.times(np.arange(len(paths.x))), paths.lasting()
    spent, people = Counter(), {}
    for zone, shape in enumerate(by.hall.zones.values()):
        for at, walk in enumerate(paths.walk):
            if shape.intersects(shapely.Point(paths.x[at], paths.y[at])):
                key = zone, round(times[at], 3) // seconds
                spent[key] += lasting[at]
                people.setdefault(key, set()).add(walk)
    found = density.in_zones(paths, by.hall, seconds, np.zeros(9, int)).set_index(
        ["zone", "window"]
    )
    assert found.seconds.to_dict() == pytest.approx(dict(spent))
    assert found.walks.to_dict() == {key: len(walks) for key, walks in people.items()}


@given(wanderers(), st.floats(0, 6.28))
def test_crossings(rows, angle):
    paths, turn = prepared(rows), np.exp(1j * angle)
    ends = complex(rows.x.median(), rows.y.median()) + turn * np.array([-3 + 0.013j, 2 + 0.013j])
    gate, expected = shapely.LineString(np.c_[ends.real, ends.imag]), set()
    for walk in np.unique(paths.walk):
        for piece in pieces(paths, walk):
            net = 0
            for a, b in itertools.pairwise([*piece, None]):
                if b is None or gate.distance(shapely.Point(a.real, a.imag)) >= 0.5:
                    pass_over, net = (net, 0)
                    expected |= (
                        {(walk, crossings.ways(gate)[np.sign(pass_over)])} if pass_over else set()
                    )
                if b is not None and gate.crosses(
                    shapely.LineString([(a.real, a.imag), (b.real, b.imag)])
                ):
                    net += np.sign(((b - a) / turn).imag)
    found = crossings.find(paths, Outlines({"gate": gate}))
    assert set(zip(found["walk"], found["direction"], strict=True)) == expected


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 20)), min_size=1, max_size=12))
def test_the_longest_queue(waits):
    waiting = [sum(start <= time < start + long for start, long in waits) for time in range(60)]
    start, long = np.array(waits).T
    assert stops.most_at_once(start, start + long) == (max(waiting), np.argmax(waiting))
