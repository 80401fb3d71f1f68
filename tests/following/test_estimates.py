"""An estimate is the analysis of a sample of whole cards, with every count scaled up."""

import hashlib

import pandas as pd
import pytest

from ridelens import (
    Areas,
    Change,
    Crowding,
    Journeys,
    Loads,
    Overview,
    Patterns,
    Regularity,
    Scenario,
    Segments,
    Trips,
)
from ridelens.analytics.model import estimate
from ridelens.data import interest
from ridelens.data.interest import Interest, NeedsPass
from ridelens.figures.exhibit import exhibits
from tests.support import load
from tests.trips import slow

ONE_IN = 4


def is_drawn(card):
    lot = int.from_bytes(hashlib.md5(card.encode()).digest()[8:], "little") >> 32
    return lot < 2**32 // ONE_IN


@pytest.fixture(scope="module")
def city_and_sample(shelf):
    """The second is loaded from the sampled cards alone."""
    rides = pd.DataFrame(slow.made_rides(3, cards=160)).dropna(subset="card")
    return [
        load(shelf, own, slow.STOPS, infer_exits="none")
        for own in (rides, rides[rides.card.map(is_drawn)])
    ]


def estimated(monkeypatch, analysis, dataset, **settings):
    monkeypatch.setattr(estimate, "SAMPLED_RIDES", dataset.facts.rides // ONE_IN + 1)
    monkeypatch.setattr(estimate, "CARDS_A_STATION", 0)
    return analysis.of(dataset, **settings).estimate()


@pytest.mark.parametrize(
    ("analysis", "counts"),
    [
        (
            Trips,
            {"by_rides": "trips", "stations": "transfers", "waits": "transfers", "curve": "trips"},
        ),
        (
            Regularity,
            {"summary": "cards trips", "hours": "trips", "places": "cards", "over_eps": "cards"},
        ),
        (Areas, {"flows": "trips expanded", "distances": "trips"}),
        (Loads, {"fullest": "riders expanded"}),
        (
            Overview,
            {"totals": "rides cards", "days": "rides", "stations": "boardings", "od": "rides"},
        ),
    ],
)
def test_it_equals_the_analysis_of_the_sampled_cards(
    city_and_sample, monkeypatch, analysis, counts
):
    city, sample = city_and_sample
    own = {"radius_m": 0} if analysis is Areas else {}
    fast, twin = estimated(monkeypatch, analysis, city, **own), analysis.of(sample, **own)
    for table, columns in counts.items():
        for column in columns.split():
            expected = sorted(ONE_IN * twin[table][column][twin[table][column] > 0])
            assert expected and sorted(fast[table][column][fast[table][column] > 0]) == expected


@pytest.mark.parametrize(
    "analysis", [Trips, Regularity, Areas, Loads, Overview, Segments, Journeys]
)
def test_every_figure_can_be_estimated_and_every_count_is_of_the_right_size(
    demo, monkeypatch, analysis
):
    fast, exact = estimated(monkeypatch, analysis, demo), analysis.of(demo)
    for exhibit in exhibits(analysis.name).values():
        assert not exhibit.applies_to(exact) or exhibit.draw(fast)
    amounts = ["rides", "trips", "cards", "riders", "transfers", "as_shown", "expanded", "per_day"]
    # The first have a row for each card or trip, or count the sample of a fit.
    tables = set(exact.tables()) - {
        "cards",
        "trips",
        "features",
        "plane",
        "collections",
        "by_rides",
        "slowest",
        "least_reliable",
    }
    for table in tables:
        sums = [result[table].filter(amounts).sum() for result in (fast, exact)]
        assert sums[0].tolist() == pytest.approx(sums[1].tolist(), rel=0.3), table


def test_what_a_sample_cannot_tell_has_no_estimate(demo, monkeypatch):
    assert estimated(monkeypatch, Areas, demo, segment=1) is None
    assert not any(estimated(monkeypatch, each, demo).dataset.sample for each in (Patterns, Change))


@pytest.mark.parametrize("analysis", [Areas, Loads, Crowding, Scenario])
def test_the_largest_flow_is_not_told_from_a_few_cards_a_station(demo, monkeypatch, analysis):
    totals = Overview.of(demo).totals.iloc[0]

    def with_cards_a_station(cards):
        monkeypatch.setattr(
            estimate, "SAMPLED_RIDES", cards * totals.stations * totals.rides / totals.cards
        )
        return analysis.of(demo).estimate()

    thin = with_cards_a_station(5)
    day = thin.settings.from_date
    assert thin.estimate_mark == "Estimate from one day" and day.weekday() < 5
    exact = analysis.of(demo, from_date=day, to_date=day)
    assert thin.dataset.sample and thin.finding == exact.finding
    assert Overview.of(demo).estimate().dataset.sample and with_cards_a_station(15).dataset.sample


@pytest.mark.parametrize("asked", [{"transfer_minutes": 20}, {"day_types": "weekend"}])
def test_one_day_has_the_flows_that_the_whole_dataset_gives_for_it(demo, monkeypatch, asked):
    monkeypatch.setattr(estimate, "CARDS_A_STATION", 10**6)
    monkeypatch.setattr(estimate, "SAMPLED_RIDES", demo.facts.rides // ONE_IN)
    thin = Areas.of(demo, **asked).estimate()
    assert thin.takes_shortcut and Areas.of(demo, rider_kinds="neither").estimate() is None
    flows = [
        each.flows.set_index(["origin", "destination"])
        for each in (thin, Areas.of(demo, thin.settings))
    ]
    pd.testing.assert_frame_equal(*flows, check_like=True)


def test_the_estimate_of_later_demand_forecasts_the_total_alone(demo, monkeypatch):
    fast = estimated(monkeypatch, Scenario, demo, weeks_ahead=20).growth
    exact = Scenario.of(demo, weeks_ahead=20).growth
    assert fast[0] != exact[0] and fast == (pytest.approx(exact[0], rel=0.05), exact[1])


def test_only_a_pass_over_a_large_dataset_is_refused_at_once(city_and_sample, monkeypatch):
    monkeypatch.setattr("ridelens.data.store.dataset.LARGE_FROM_RIDES", 0)
    city = city_and_sample[0]
    assert Regularity.of(city).finding
    sampled = estimated(monkeypatch, Regularity, city, transfer_minutes=5)
    with interest.serving(Interest(at_once=True)):
        assert Regularity.of(city, min_share=0.2).finding and sampled.finding
        with pytest.raises(NeedsPass):
            assert Regularity.of(city, transfer_minutes=5).finding
