import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

from ridelens.analytics.model.habits.density import clocks, days_near
from ridelens.analytics.regularity.analysis import Regularity
from ridelens.data.building import build
from tests.support import load, records
from tests.trips import slow

asked = st.fixed_dictionaries({
    "eps_minutes": st.sampled_from([0, 10, 20]),
    "min_days": st.integers(1, 5),
    "min_share": st.sampled_from([0, 0.4, 0.5, 0.6, 0.75]),
    "frequent_rides": st.integers(1, 4),
    "slip_stops": st.integers(0, 2),
})  # fmt: skip


@settings(max_examples=8)
@given(st.integers(0, 999), st.lists(asked, min_size=3, max_size=3))
def test_kinds_equal_the_slow_twin(workspace, monkeypatch, seed, several):
    monkeypatch.setattr(build, "SHARD_ROWS", 150)
    rides = slow.made_rides(seed, cards=12)
    dataset = load(workspace, pd.DataFrame(rides), slow.STOPS, infer_exits="none")
    for values in several:
        result, expected = Regularity.of(dataset, **values), slow.kinds(rides, **values)
        assert dict(records(result.cards[["card", "kind"]])) == expected
        assert result.summary.cards.tolist() == [
            list(expected.values()).count(k) for k in result.summary.kind
        ]


@given(st.lists(st.integers(0, 40), min_size=1, max_size=25), st.integers(1, 6), st.integers(1, 6))
def test_with_one_trip_a_day_the_time_test_is_dbscans_core_test(slots, eps, min_days):
    seconds, days = 300 * np.sort(slots), np.arange(len(slots))
    near = days_near(*clocks(np.zeros_like(days), days, seconds), eps_seconds=300 * eps)
    cores = (
        DBSCAN(eps=300 * eps, min_samples=min_days, metric="manhattan")
        .fit(seconds[:, None])
        .core_sample_indices_
    )
    assert np.flatnonzero(near >= min_days).tolist() == cores.tolist()


trips = st.tuples(st.integers(0, 2), st.integers(0, 3), st.sampled_from([*range(30), 280, 287]))


@given(st.lists(trips, min_size=1, max_size=30), st.sampled_from([0, 1, 2, 5, 24]))
def test_days_near_a_time_are_counted_once_however_many_trips_they_have(trips, eps):
    card, day, slot = np.array(sorted(trips)).T
    near = days_near(*clocks(card, day, 300 * slot), eps_seconds=300 * eps)
    assert near.tolist() == [
        len({d for c, d, s in trips if c == own and abs(s - at) <= eps})
        for own, at in sorted(zip(card, slot, strict=True))
    ]


def test_mibici(mibici):
    result = Regularity.of(mibici, return_m=0)
    assert records(result.summary[["kind", "cards"]]) == [
        ("both", 577),
        ("time", 308),
        ("place", 262),
        ("neither", 2_152),
    ]
    assert (
        result.by_travel_days.trips.sum() == result.hours.trips.sum() == result.summary.trips.sum()
    )


def test_the_demos_planted_regulars_are_found_with_their_homes_and_schools(demo_and_truth):
    demo, truth = demo_and_truth
    result = Regularity.of(demo)
    both = (
        (result.cards.set_index("card").kind == "both")
        .groupby(truth.cards.set_index("card").kind)
        .mean()
    )
    assert both[["commuter", "pupil", "night worker"]].min() > 0.95
    assert both["shopper"] < 0.05
    places = Regularity.of(demo, rider_types=["Pupils"]).places.query(
        "half == 'morning' and side == 'destination'"
    )
    assert places.station_name[:3].str.endswith("School").all()


def test_the_curves_pass_through_the_setting_and_move_the_right_way(workspace):
    result = Regularity.of(load(workspace, pd.DataFrame(slow.made_rides(1, cards=40))))
    for curve, name, now, sign in (
        (result.over_share, "min_share", 0.5, 1),
        (result.over_eps, "eps_minutes", 20, -1),
    ):
        assert curve[curve[name] == now].cards.tolist() == result.summary.cards.tolist()
        irregular = sign * curve[curve.kind == "neither"].cards
        assert irregular.is_monotonic_increasing and irregular.nunique() > 1


def test_a_short_period_says_so_and_holidays_are_no_working_days(workspace):
    rides = pd.DataFrame(slow.made_rides(0))
    week = {"from_date": "2025-03-03", "to_date": "2025-03-06"}
    assert not Regularity.of(load(workspace, rides), **week).finding.startswith("Too short")
    result = Regularity.of(load(workspace, rides, holidays="2025-03-04"), **week)
    assert result.finding.startswith("Too short to tell: this period has 3 whole working days")
    assert result.cards.travel_days.max() == 3
