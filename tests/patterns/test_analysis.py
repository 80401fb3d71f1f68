import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.engine import cache
from ridelens.analytics.patterns import naming, stability, usage
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.data import workers
from ridelens.data.days import DAY_TYPES, Calendar
from ridelens.data.demo.generate import make_demo
from ridelens.data.demo.habits import KINDS
from ridelens.data.store.dataset import Dataset
from tests.patterns import slow
from tests.support import load


def made_rides(seed, count=1500):
    """Two weeks of rides in which the hour and the fare type sway the pair of stations."""
    random = np.random.default_rng(seed)
    hour, kind = random.choice([0, 3, 4, 8, 17], count), random.integers(0, 2, count)
    swayed = (hour + 3 * kind + random.integers(0, 2, count)) % 16
    pair = np.where(random.random(count) < 0.75, swayed, random.integers(0, 16, count))
    minutes = random.integers(0, 14, count) * 1440 + hour * 60 + random.integers(0, 60, count)
    return pd.DataFrame({
        "start": pd.Timestamp("2025-03-03") + pd.to_timedelta(minutes, "min"),
        "origin": [f"S{p // 4}" for p in pair],
        "destination": [f"S{p % 4}" for p in pair],
        "rider_type": np.array(["Adult", "Child"])[kind],
    })  # fmt: skip


def as_groups_and_pairs(rides):
    early = rides.start - pd.Timedelta(hours=4)
    groups = zip(early.dt.day_name(), early.dt.hour + 4, rides.rider_type, strict=True)
    pairs = zip(rides.origin, rides.destination, strict=True)
    return [(group, pair) for group, pair in zip(groups, pairs, strict=True) if pair[0] != pair[1]]


def covered(result):
    return result.members.drop_duplicates("group").rides.sum() / result.rides


def groups_of(result):
    by_pattern = result.members.groupby("pattern")[["day_type", "hour", "rider_type"]]
    return {
        number: frozenset(rows.itertuples(index=False, name=None)) for number, rows in by_pattern
    }


@settings(max_examples=10)
@given(
    st.integers(0, 999),
    st.integers(5, 80),
    st.integers(5, 80),
    st.booleans(),
    st.sampled_from([0.8, 1.65]),
)
def test_patterns_and_their_pairs_equal_the_slow_twins(
    workspace, seed, join, polish, two_sided, t_min
):
    rides = made_rides(seed)
    asked = {"threshold": join / 100, "polish_threshold": polish / 100, "two_sided": two_sided}
    result = Patterns.of(load(workspace, rides), t_min=t_min, **asked)
    plain = as_groups_and_pairs(rides)
    linked = slow.links(plain, t_min, two_sided)
    found = groups_of(result)
    assert set(found.values()) == slow.cliques(
        slow.polish(slow.join(linked, join / 100), polish / 100)
    )
    for number, groups in found.items():
        own = [pair for group, pair in plain if group in groups]
        assert result.patterns.rides[number - 1] == len(own)
        pairs = result.pairs[result.pairs.pattern == number]
        common = set.intersection(*(linked[group] for group in groups))
        listed = {(p.origin, p.destination): p.rides for p in pairs.itertuples() if p.linked_to_all}
        assert listed == {pair: own.count(pair) for pair in common}
        assert len(pairs) and pairs.rides.is_monotonic_decreasing


@pytest.mark.parametrize(("seed", "count"), [(0, 1500), (1, 700), (2, 300)])
def test_the_suggested_threshold_is_the_one_that_polishing_everything_finds(workspace, seed, count):
    rides = made_rides(seed, count)
    plain = as_groups_and_pairs(rides)
    assert Patterns.of(load(workspace, rides)).threshold == slow.choose(slow.links(plain), plain)


def test_stability_equals_its_definition(workspace):
    rides = made_rides(4)
    result = Patterns.of(load(workspace, rides), threshold=0.3, resamples=5)

    def patterns(rows, threshold):
        graph = slow.join(slow.links(as_groups_and_pairs(rows)), threshold)
        return slow.cliques(slow.polish(graph, threshold))

    def matches(groups, others):
        return any(10 * len(groups & other) >= 7 * len(groups | other) for other in others)

    paired = rides[rides.origin != rides.destination]
    day = (paired.start - pd.Timedelta(hours=4)).dt.normalize()
    days = sorted(set(day))
    draws = []
    for seed in range(5):
        # The files cover only a part of the first and of the last, which are drawn as they are.
        kinds = np.array([98, *(day.weekday() for day in days[1:-1]), 99])
        times = dict(zip(days, stability.draw_days(kinds, seed), strict=True))
        draws.append(patterns(paired.loc[paired.index.repeat(day.map(times))], 0.3))
    at = {step: patterns(rides, step / 100) for step in range(1, 101)}
    assert len(result.stability) > 2
    for row in result.stability.itertuples():
        groups = groups_of(result)[row.pattern]
        holds = {step for step in at if matches(groups, at[step])}.__contains__
        assert row.threshold_from == min(itertools.takewhile(holds, range(30, 0, -1))) / 100
        assert row.threshold_to == max(itertools.takewhile(holds, range(30, 101))) / 100
        assert row.recurs == np.mean([matches(groups, draw) for draw in draws])


@pytest.mark.parametrize("seed", [1, 2])
def test_each_planted_habit_comes_back_as_a_pattern(workspace, seed):
    dataset, _ = make_demo(workspace, rides=200_000, seed=seed)
    result = Patterns.of(dataset)
    for name, kind in KINDS.items():
        habit = kind.habit
        days = [day for day, chance in zip(DAY_TYPES, habit.week, strict=False) if chance >= 0.7]
        planted = {(day, int(habit.out), kind.fare_type) for day in days}
        number, groups = next(item for item in groups_of(result).items() if planted <= item[1])
        assert {rider_type for *_, rider_type in groups} == {kind.fare_type}, name
        assert all(abs(hour - habit.out) < 4.5 for _, hour, _ in groups), name
        assert set(result.pairs[result.pairs.pattern == number].destination_name) & set(
            habit.places
        )


def test_the_list_narrows_to_the_smallest_fare_type_without_changing_the_patterns(demo):
    every, few = Patterns.of(demo), Patterns.of(demo, patterns_of="Disabled riders")
    assert few.patterns.equals(every.patterns)
    assert (
        few.listed["name"]
        .iloc[0]
        .startswith("Disabled riders, Monday, Wednesday and Friday mornings")
    )
    assert few.finding.startswith("Disabled riders: ")
    assert Patterns.of(demo, threshold=1).threshold_for("Disabled riders") is not None


def test_sliders_never_touch_the_rides_and_the_layout_holds_still(demo, monkeypatch):
    before = Patterns.of(demo).nodes[["group", "x", "y"]]
    monkeypatch.setattr(Dataset, "connect", None)
    assert Patterns.of(demo, threshold=0.13).nodes[["group", "x", "y"]].equals(before)
    assert len(Patterns.of(demo, t_min=2.5).patterns)


def test_the_summaries_count_every_pattern(demo):
    result = Patterns.of(demo)
    assert result.by_size.patterns.sum() == result.by_shared.patterns.sum() == len(result.patterns)
    pupils = result.by_rider_type.query("rider_type == 'Pupils'").patterns.sum()
    assert pupils == len(Patterns.of(demo, patterns_of="Pupils").listed)


def test_mibici_gets_a_useful_threshold_where_the_papers_rule_does_not(mibici):
    result = Patterns.of(mibici)
    assert (result.threshold, len(result.patterns)) == (0.12, 20)
    assert round(covered(result), 2) == 0.86
    assert result.sweep.query("paper_pick").threshold.item() == 0.58


def test_citibike_has_patterns_without_card_ids(citibike):
    result = Patterns.of(citibike)
    assert covered(result) >= 0.5
    assert result.patterns.groups.max() <= result.members.group.nunique() / 3


def test_too_few_rides_give_empty_tables_and_a_plain_finding(workspace):
    result = Patterns.of(load(workspace, "start,origin,destination\n2025-03-03 08:00,A,B"))
    assert result.finding.startswith("No travel pattern")
    assert {name for name in result.tables() if len(result[name])} == {"sweep"}


@pytest.mark.parametrize(
    ("days", "hours", "types", "expected"),
    [
        (DAY_TYPES[:5], [7], ["Pupils"], "Pupils, weekday mornings"),
        (DAY_TYPES[5:7], [24, 25], ["All riders"], "Weekend nights"),
        (["Sunday"], [8, 12, 15], ["child", "Adult"], "Child and Adult, Sundays, daytime"),
        (DAY_TYPES[:5:2], [9], ["A"], "A, Monday, Wednesday and Friday mornings"),
        (DAY_TYPES[:4], [8, 12, 15], ["A"], "A, Mondays to Thursdays, daytime"),
        ((*DAY_TYPES[:2], *DAY_TYPES[4:6]), [9], ["A"], "A, Mon, Tue, Fri and Sat mornings"),
        ((*DAY_TYPES[:5], "Holiday"), [9], ["A"], "A, weekday mornings"),
        (DAY_TYPES[:7], [18], list("ABCDE"), "Mixed riders, evenings all week"),
    ],
)
def test_names(days, hours, types, expected):
    assert (
        naming.name(
            [naming.Group(*g, 10) for g in itertools.product(days, hours, types)], Calendar()
        )
        == expected
    )


@pytest.mark.parametrize("most_daily_rows", [0, 10_000])
def test_each_ride_counts_in_its_group_pair_and_day(workspace, monkeypatch, most_daily_rows):
    monkeypatch.setattr(usage, "MOST_DAILY_ROWS", most_daily_rows)
    rides = made_rides(1).drop_duplicates()
    evidence = Patterns.of(load(workspace, rides)).evidence
    found = evidence.usage()
    groups = list(
        found.groups[["day_type", "hour", "rider_type"]].itertuples(index=False, name=None)
    )
    pairs, cells = list(found.pairs.itertuples(index=False, name=None)), found.rides.tocoo()
    keys = [(groups[g], pairs[p]) for g, p in zip(cells.row, cells.col, strict=True)]
    assert dict(zip(keys, cells.data, strict=True)) == Counter(as_groups_and_pairs(rides))
    assert usage.unpaired(evidence.selection) == (rides.origin == rides.destination).sum()
    assert (found.daily is None) == (not most_daily_rows)
    if found.daily:
        days = rides.groupby((rides.start - pd.Timedelta(hours=4)).dt.date)
        counts = [Counter(as_groups_and_pairs(own)) for _, own in days]
        expected = [[own[key] for key in keys] for own in counts]
        assert found.daily.rides.toarray().T.tolist() == expected


@settings(max_examples=20)
@given(st.lists(st.integers(0, 5), max_size=30), st.sampled_from([1, 2**60]))
def test_cells_are_put_in_order_with_their_rides_and_days(numbers, size):
    cells = np.array([number * size for number in numbers], np.int64)
    rides, day = np.arange(len(cells)) / 2, np.arange(len(cells))[::-1]
    plainly = sorted(zip(cells, rides, day, strict=True))
    assert list(zip(*usage.in_order(cells, rides, day), strict=True)) == plainly


def test_draws_that_are_made_side_by_side_are_the_same(workspace, monkeypatch):
    dataset = load(workspace, made_rides(1))
    one_by_one = Patterns.of(dataset, threshold=0.2).stability
    cache.forget()
    monkeypatch.setattr(workers, "CELLS_FOR_THREADS", range(10**9))
    assert len(one_by_one) and Patterns.of(dataset, threshold=0.2).stability.equals(one_by_one)
