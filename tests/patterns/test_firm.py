"""Which patterns are firm, and following one as the settings change."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from ridelens.analytics.patterns import chance, layout, links, matrices
from ridelens.analytics.patterns.analysis import Patterns
from tests.patterns.test_analysis import groups_of, made_rides
from tests.support import load


@given(st.integers(0, 999), st.floats(0.2, 0.7))
def test_surprise_equals_its_definition(seed, density):
    random = np.random.default_rng(seed)
    linked = random.random((9, 20)) < density
    sets = {group: set(np.flatnonzero(row)) for group, row in enumerate(linked) if row.any()}
    pattern = tuple(sorted(random.choice(list(sets), 3, replace=False).tolist()))

    def over_pairs(groups, amount):
        return sum(amount(sets[a], sets[b]) for a, b in itertools.combinations(groups, 2))

    def shared(a, b):
        return len(a & b)

    def product(a, b):
        return len(a) * len(b)

    seen = over_pairs(pattern, shared)
    expected = over_pairs(pattern, product) * over_pairs(sets, shared) / over_pairs(sets, product)
    plain = seen * math.log(seen / expected) - seen + expected if seen > expected else 0
    likeness = links.compare(sparse.csr_array(linked.astype(np.float32)))
    assert chance.surprise(likeness, [pattern]) == pytest.approx([plain])


@given(st.integers(0, 999), st.sampled_from([0.3, 20]))
def test_a_shuffle_keeps_each_groups_rides(seed, mean):
    rides = sparse.csr_array(np.random.default_rng(seed).poisson(mean, (8, 30)))
    mixed = chance.shuffled(rides, seed)
    assert mixed.sum(axis=1).tolist() == rides.sum(axis=1).tolist()
    assert mean > 1 or mixed.sum(axis=0).tolist() == rides.sum(axis=0).tolist()


def test_a_firm_pattern_recurs_and_the_finding_counts_only_those(mibici):
    result = Patterns.of(mibici)
    found = result.patterns.merge(result.stability)
    assert (found.recurs[found.firm == 1] >= 0.5).all() and 0 < found.firm.sum() < len(found)
    firm = result.members[result.members.pattern.isin(found.pattern[found.firm == 1])]
    share = firm.drop_duplicates("group").rides.sum() / result.rides
    assert result.finding.startswith(f"{found.firm.sum()} firm travel patterns cover {share:.0%}")


def test_one_week_has_firm_patterns_only_across_days(workspace):
    rides = made_rides(1, 6000)
    result = Patterns.of(load(workspace, rides[rides.start < "2025-03-10 04:00"]), threshold=0.3)
    days = result.members.groupby("pattern").day_type.nunique().to_numpy()
    assert result.patterns.firm.any() and (days[result.patterns.firm == 1] > 1).all()


def test_names_differ(citibike, demo):
    for dataset, threshold in itertools.product((citibike, demo), (0.1, 0.3)):
        assert Patterns.of(dataset, threshold=threshold).patterns["name"].is_unique


def test_a_pattern_is_followed_by_its_groups_or_is_said_to_have_gone(demo):
    first, outcomes = Patterns.of(demo), set()
    for number, threshold in itertools.product((1, 9, 12, 13, 20), (0.2, 0.51, 0.7)):
        was = groups_of(first)[number]
        now = Patterns.of(demo, pattern=number, pattern_of=first.picked_with, threshold=threshold)
        matches = [n for n, own in groups_of(now).items() if len(own & was) / len(own | was) >= 0.7]
        assert now.chosen in (matches or [0])
        assert (f"“{first.pattern(number)['name']}” has gone" in now.gone) == (not matches)
        outcomes.add("gone" if not matches else "same" if now.chosen == number else "renumbered")
    assert outcomes == {"gone", "same", "renumbered"}


@pytest.mark.parametrize("sparse_ones", [0, 1, 2])
def test_the_edges_drawn_are_those_that_polishing_kept_added_and_cut(
    demo, sparse_ones, monkeypatch
):
    before, *_, after = Patterns.of(demo).polished.rounds
    whole = [matrices.dense(graph.adjacency()) for graph in (before, after)]
    was, now = ({*map(tuple, np.argwhere(np.triu(own, 1)))} for own in whole)
    forms = itertools.cycle([sparse_ones > 0, sparse_ones > 1])
    monkeypatch.setattr(matrices, "pays_to_be_sparse", lambda *_: next(forms))
    expected = {"kept": was & now, "added": now - was, "cut": was - now}
    drawn = layout.sample_edges(before, after, 10**6)
    assert {name: {*map(tuple, edges)} for name, edges in drawn.items()} == expected
    assert layout.changes(before, after) == {name: len(own) for name, own in expected.items()}
    assert all(expected.values())
