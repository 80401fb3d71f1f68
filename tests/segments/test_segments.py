import json
from collections import Counter
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.engine import cache
from ridelens.analytics.model.segments import fitting, space
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.segments.analysis import Segments
from ridelens.data.building import build
from ridelens.data.demo.generate import make_demo
from ridelens.data.errors import CannotAnswer
from tests.support import load, write
from tests.trips import slow


def slow_features(rides, zone_of):
    """One card's features; those that are zero or unknown are left out."""
    found, hours = Counter(), {"weekday": Counter(), "weekend": Counter()}
    for ride in rides.itertuples():
        day = slow.day_of(ride)
        part = "weekday" if day.weekday() < 5 else "weekend"
        hours[part][ride.start.hour] += 1
        found.update(
            [f"{day:%a}_{ride.start:%H}".lower(), f"{part}_{ride.start:%H}", f"{part}_rides"]
        )
        found.update([f"zone_{zone_of[ride.origin]}", f"ticket_{ride.rider_type}"])
    for part, names in (
        ("weekday", ["weekday_peak_1", "weekday_peak_2"]),
        ("weekend", ["weekend_peak"]),
    ):
        if counts := hours[part]:
            found[f"{part}_flexibility"] = max(counts.values()) / counts.total()
            for name, hour in zip(
                names, sorted(counts, key=lambda h: (-counts[h], (h - 4) % 24)), strict=False
            ):
                found[name] = hour
    return dict(found)


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from([3, 9]))
def test_features_equal_the_slow_twin(workspace, monkeypatch, seed, days):
    monkeypatch.setattr(build, "SHARD_ROWS", 50)
    rides = pd.DataFrame(slow.made_rides(seed, days=days))
    rides["rider_type"] = np.where(rides.start.dt.minute < 30, "Pass", "Single")
    zone_of = dict(zip("ABCDEF", "NNNSSE", strict=True))
    table = Segments.of(
        load(workspace, rides, slow.STOPS.assign(zone=list(zone_of.values())))
    ).features
    assert table.card.tolist() == sorted(set(rides.card))
    for card, row in table.set_index("card").iterrows():
        found = {name: value for name, value in row.dropna().items() if value or "peak" in name}
        assert found == pytest.approx(slow_features(rides[rides.card == card], zone_of))


def agreement(result, truth):
    found = result.cards.merge(truth.cards)
    return adjusted_rand_score(found.kind, found.segment)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_planted_kinds_come_back(workspace, seed):
    dataset, truth = make_demo(workspace, rides=100_000, seed=seed)
    assert agreement(Segments.of(dataset), truth) >= 0.85
    assert agreement(Segments.of(dataset, collection="168_hours"), truth) >= 0.85


@pytest.mark.parametrize(
    "variant",
    [{"segment_method": "lda", "clusters": 6}, {"two_steps": True}, {"bands": True, "clusters": 4}],
    ids=["lda", "two steps", "bands"],
)
def test_every_variant_accounts_for_every_card_and_keeps_the_kinds_apart(demo_and_truth, variant):
    demo, truth = demo_and_truth
    result = Segments.of(demo, sample_cards=1500, **variant)
    assert (result.coverage.cards.sum(), result.coverage.rides.sum()) == (
        len(truth.cards),
        demo.facts.rides,
    )
    assert result.segments["name"].is_unique
    found = result.cards.merge(truth.cards)
    assert pd.crosstab(found.segment, found.kind).max(axis=1).sum() > 0.8 * len(found)
    if "bands" in variant:
        frequent = (
            result.features.set_index("card").eval("weekday_rides + weekend_rides") > 20 * 56 / 30
        )
        assert frequent[found.card].groupby(found.segment.to_numpy()).nunique().max() == 1


def test_the_folded_model_sends_each_card_to_its_nearest_centre(demo):
    segmentation = Segments.of(demo, clusters=5).settings.segmentation
    cards = fitting.sample_for(demo, segmentation)
    placed = space.Space.of(
        space.points(cards), space.blocks(demo, segmentation), space.weights(segmentation)
    ).placed
    segments = fitting.fitted(demo, segmentation).segments(cards)
    centres = np.array([placed[segments == number].mean(axis=0) for number in range(1, 6)])
    nearest = np.linalg.norm(placed[:, None] - centres, axis=2).argmin(axis=1) + 1
    assert (nearest == segments).mean() > 0.999


def habits(hours_and_stations):
    """Ten cards for each (hour, station), riding on eight weekdays."""
    days = pd.bdate_range("2025-03-03", periods=8)
    return pd.DataFrame([
        (f"{hour} {station} {n}", day + pd.Timedelta(hours=hour, minutes=n + 1), station)
        for hour, station in hours_and_stations for n in range(10) for day in days
    ], columns=["card", "start", "origin"])  # fmt: skip


@pytest.mark.parametrize(("weight", "part"), [(0, 1), (1, 0)])
def test_a_weight_of_zero_removes_its_block(workspace, weight, part):
    rides = habits([(hour, station) for hour in (8, 15) for station in "AB"])
    cards = Segments.of(load(workspace, rides), clusters=4, time_weight=weight).cards
    assert adjusted_rand_score(cards.card.str.split().str[part], cards.segment) == 1


def test_hours_are_circular(workspace):
    cards = Segments.of(
        load(workspace, habits([(23, "A"), (24, "A"), (12, "A")])), clusters=2
    ).cards
    assert adjusted_rand_score(cards.card.str.startswith("12"), cards.segment) == 1


def test_results_repeat_however_the_rides_are_stored(workspace, monkeypatch):
    rides = pd.DataFrame(slow.made_rides(5, cards=60))
    first = Segments.of(load(workspace, rides))
    expected = first.cards
    assert "no fare type column" in " ".join(first.notes)
    cache.forget()
    monkeypatch.setattr(build, "SHARD_ROWS", 400)
    assert Segments.of(load(workspace, rides[::-1])).cards.equals(expected)


def test_districts_describe_where_days_start(workspace):
    rides = habits([(8, "A"), (15, "F")])
    evenings = rides.assign(start=rides.start + pd.Timedelta(hours=5), origin="F")
    shapes = [
        {"type": "Feature", "properties": {"name": name, "income": income},
         "geometry": {"type": "Polygon", "coordinates": [[[11.4, a], [11.6, a], [11.6, b], [11.4, b], [11.4, a]]]}}
        for name, income, a, b in (("South", 20, 48, 48.13), ("North", 40, 48.13, 48.2))
    ]  # fmt: skip
    districts = write(
        workspace, json.dumps({"type": "FeatureCollection", "features": shapes}), "d.geojson"
    )
    result = Segments.of(
        load(workspace, pd.concat([rides, evenings]), slow.STOPS, districts), clusters=2
    )
    assert (sorted(result.districts.value), set(result.districts.everyone)) == ([20, 40], {30})
    assert result.zones.source == "the loaded districts"


def test_a_segment_filters_the_overview_and_the_flows_whatever_the_other_filters(demo):
    result = Segments.of(demo, clusters=3)
    segmentation = urlencode(result.settings.segmentation.to_text())
    for row in result.segments.itertuples():
        totals = Overview.of(demo, segment=row.segment, segment_of=segmentation).totals
        assert (totals.cards[0], totals.rides[0]) == (row.cards, row.rides)
    parts = [
        Areas.of(demo, segment=n, segment_of=segmentation, hours=[8]).flows.trips.sum()
        for n in (1, 2, 3)
    ]
    assert sum(parts) == pytest.approx(Areas.of(demo, hours=[8]).flows.trips.sum(), abs=5)


def test_the_checks_find_the_demos_segments_firm(demo):
    result = Segments.of(demo)
    assert result.firmness.firmness.median() > 0.9
    assert result.collections.agreement[0] > 0.85
    assert result.variance.groupby("collection").explained.last().tolist() == pytest.approx([1, 1])
    assert result.choice.loc[result.choice.calinski_harabasz.idxmax(), "clusters"] == len(
        result.segments
    )


def test_mibici_has_commuters_and_occasional_riders(mibici):
    names = " ".join(Segments.of(mibici, clusters=6).segments["name"]).lower()
    assert "commuters" in names
    assert "occasional" in names


def test_cards_that_all_ride_too_seldom_get_a_message(workspace):
    with pytest.raises(
        CannotAnswer, match="Too few cards to find segments: that takes 16 with 6 rides"
    ):
        Segments.of(load(workspace, "card,start,origin\n1,2025-03-03 08:01,A"))["segments"]
