"""Patterns from origin-destination tables."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.patterns import stability
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.data.errors import CannotAnswer
from tests.building.written import add
from tests.patterns.test_analysis import made_rides
from tests.support import load, records

KEYS = ["origin", "destination", "rider_type"]


def hourly(rides):
    table = rides.groupby([rides.start.dt.floor("h").rename("time"), *KEYS]).size()
    return table.reset_index(name="riders").assign(minutes=60)


def by_day_type(rides):
    day_type = (rides.start - pd.Timedelta(hours=4)).dt.day_name().rename("day_type")
    table = rides.groupby([day_type, rides.start.dt.hour.rename("hour"), *KEYS]).size()
    return table.reset_index(name="riders")


@settings(max_examples=4)
@given(st.integers(0, 1000), st.sampled_from([None, 0.3, 0.6]), st.sampled_from([(), (8, 17)]))
def test_a_table_gives_the_patterns_of_its_rides(workspace, seed, threshold, hours):
    rides, asked = made_rides(seed), {"threshold": threshold, "hours": hours, "resamples": 5}
    one_by_one = Patterns.of(load(workspace, rides), **asked)
    dated, undated = (
        Patterns.of(add(workspace, f"{name}{seed}", "flows", table(rides)), **asked)
        for name, table in (("dated", hourly), ("undated", by_day_type))
    )
    assert len(one_by_one.patterns)
    assert (dated.finding, dated.notes[0]) == (one_by_one.finding, one_by_one.notes[0])
    for name in ("patterns", "members", "pairs"):
        assert records(dated[name]) == records(one_by_one[name])
        without_firm = (r[name].drop(columns="firm", errors="ignore") for r in (undated, dated))
        assert records(next(without_firm)) == records(next(without_firm))
    assert records(dated.stability) == records(one_by_one.stability)
    assert [stability.what_is_drawn(r.evidence) for r in (dated, undated)] == ["days", "rides"]
    assert undated.patterns.firm.any()


def test_average_days_keep_their_fractions_and_are_weighted_to_a_week(workspace):
    table = by_day_type(made_rides(1, 6000)).query("origin != destination")
    table = table.assign(day_type=table.day_type.isin(["Saturday", "Sunday"]))
    table = table.groupby(["day_type", "hour", *KEYS], as_index=False).riders.sum()
    table = table.assign(
        day_type=table.day_type.map({True: "weekend", False: "working"}),
        riders=table.riders / 1.6,
        is_mean=True,
    )
    result = Patterns.of(add(workspace, "means", "flows", table), threshold=0.5)
    groups = result.evidence.usage().groups
    means = table.groupby("day_type").riders.sum()
    week = {"working": 5 * means["working"], "weekend": 2 * means["weekend"]}
    assert groups.groupby("day_type").rides.sum().to_dict() == pytest.approx(week)
    assert f"{sum(week.values()):,.0f} rides in an average week" in result.finding
    working = result.with_settings(day_types=["working"])
    assert f"{means['working']:,.0f} rides a working day" in working.finding
    assert set(result.members.day_type) == {"working", "weekend"}
    assert result.patterns["name"].str.contains("week").all()


def test_a_table_without_hours_says_so(workspace):
    dataset = add(workspace, "od", "flows", [{"origin": "A", "destination": "B", "riders": 9}])
    with pytest.raises(CannotAnswer, match=r"have no hours\. Load .* table, with .* hours"):
        Patterns.of(dataset)
