import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens import Journeys
from ridelens.data.errors import CannotAnswer
from tests.building.feeds import in_a_row, stop
from tests.service.made_up import every, feed, rides
from tests.support import load, records

IDS = "ABCDEFGH"


def timed(table, minutes):
    return table.assign(end=table.start + pd.to_timedelta(np.round(60 * np.asarray(minutes)), "s"))


@settings(max_examples=6)
@given(
    st.lists(
        st.tuples(st.sampled_from(["AB", "AC", "CA"]), st.integers(2, 40), st.integers(1, 4)),
        min_size=3,
        max_size=20,
    ),
    st.booleans(),
)
def test_times_are_the_quantiles_of_all_riders(workspace, made, is_weighted):
    table = timed(
        rides(*((480 + n, *pair) for n, (pair, *_) in enumerate(made))), [row[1] for row in made]
    )
    table["riders"] = [row[2] if is_weighted else 1 for row in made]
    result = Journeys.of(load(workspace, table, kind="rides", columns={"riders": "riders"}))
    each = table.assign(minutes=[row[1] for row in made]).loc[table.index.repeat(table.riders)]
    expected = each.groupby(["origin", "destination"]).minutes.agg(
        [len, np.median, lambda own: np.quantile(own, 0.9)]
    )
    found = result.pairs.set_index(["origin", "destination"]).sort_index()
    assert found[["rides", "median_minutes", "p90_minutes"]].to_numpy() == pytest.approx(
        expected.to_numpy()
    )
    assert result.totals.median_minutes[0] == pytest.approx(each.minutes.median())


def test_distance_and_the_timetables_time_follow_the_line(workspace):
    stops = [stop("A"), stop("B", 3000), stop("C", 3000, 4000)]
    table = timed(rides((480, "A", "C", "X")), [30])
    columns = ["km", "speed_kmh", "scheduled_minutes"]
    along = Journeys.of(load(workspace, feed(workspace, stops, every(30, "X", "ABC")), table)).pairs
    assert records(along[columns].round(1)) == [(7, 14, 20)]
    straight = Journeys.of(load(workspace, pd.DataFrame(stops), table)).pairs
    assert records(straight[columns].round(1)) == [(5, 10, None)]


@pytest.mark.parametrize("is_planted", [True, False])
def test_a_slow_pair_and_an_unreliable_one_are_found_and_no_others(workspace, is_planted):
    random, pairs = np.random.default_rng(3), list(itertools.permutations(IDS, 2))
    table = rides(*((480, a, b, None, 60) for a, b in pairs))
    minutes = (
        4
        + 2 * abs(table.origin.map(IDS.index) - table.destination.map(IDS.index))
        + random.gamma(2, 1, len(table))
    )
    if is_planted:
        pair = table.origin + table.destination
        minutes += 6 * (pair == "BE") + 25 * ((pair == "GC") & (random.random(len(table)) < 0.25))
    result = Journeys.of(load(workspace, pd.DataFrame(in_a_row(IDS)), timed(table, minutes)))
    assert records(result.slowest[["origin", "destination"]]) == [("B", "E")] * is_planted
    assert records(result.least_reliable[["origin", "destination"]]) == [("G", "C")] * is_planted
    assert ("from Stop B to Stop E" if is_planted else "no pair is clearly slow") in result.finding
    assert result.with_settings(least_rides=100).slowest.empty


def test_without_end_times_it_says_what_to_load(workspace):
    with pytest.raises(CannotAnswer, match="when rides end"):
        Journeys.of(load(workspace, rides((480, "A", "B"))))
