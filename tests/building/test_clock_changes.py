import datetime as dt
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.data import loading
from ridelens.data.store.manifest import new_id
from tests.building.written import add
from tests.support import load, records, rides_of

CHANGES = [
    ("America/New_York", "2025-11-02 06:00"),
    ("America/New_York", "2025-03-09 07:00"),
    ("Australia/Lord_Howe", "2025-04-05 15:00"),
    ("America/Santiago", "2025-04-06 03:00"),
]


def in_zone(workspace, name, zone):
    return loading.change_rules(workspace, name, lambda rules: rules.changed(timezone=zone))


@pytest.mark.parametrize("kind", ["rides", "taps"])
@settings(max_examples=5)
@given(
    st.sampled_from(CHANGES),
    st.lists(st.tuples(st.integers(-90, 70), st.integers(1, 29)), min_size=20, max_size=40),
)
def test_a_ride_across_a_change_of_clocks_has_its_true_length(workspace, kind, change, rides):
    zone, moment = ZoneInfo(change[0]), dt.datetime.fromisoformat(f"{change[1]}Z")

    def shown(minutes):
        return (moment + dt.timedelta(minutes=minutes)).astimezone(zone).replace(tzinfo=None)

    rides = [*rides, (-10, 20), (-300_000, 10), (300_000, 10)]
    rows = []
    for card, (start, length) in enumerate(rides):
        row = {"card": f"{card:02}", "origin": "A", "start": shown(start)}
        if kind == "rides":
            rows.append(row | {"end": shown(start + length)})
        else:
            rows.append(row | {"action": "entry"})
            rows.append(row | {"action": "exit", "start": shown(start + length)})
    dataset = in_zone(workspace, add(workspace, new_id(), kind, rows).name, zone.key)
    found = dataset.query("SELECT seconds / 60 AS minutes FROM rides ORDER BY card")
    assert found.minutes.tolist() == [length for _, length in rides]


def test_a_ride_of_days_and_one_that_ends_early_are_judged_rightly(workspace):
    text = """
        start,end,origin
        2025-03-28 12:00:01,2025-04-01 12:00:01,A
        2025-10-26 05:30:00,2025-10-26 05:10:00,A"""
    dataset = load(workspace, text, timezone="Europe/Madrid")
    assert rides_of(dataset, "seconds / 3600") == [(95,)]
    assert dataset.facts.set_aside == {"ends before it starts": 1}


def test_times_from_utc_follow_the_rule_and_local_ones_stay(workspace):
    noon, from_utc = dt.datetime(2025, 7, 1, 12), {"options": {"timezone": "Europe/Madrid"}}
    ride = {"start": noon, "end": noon + dt.timedelta(minutes=5)}
    offsets = {"start_offset": 7200, "end_offset": 7200}
    add(workspace, "x", "rides", [ride | offsets | {"origin": "turned"}], **from_utc)
    add(workspace, "x", "rides", [ride | {"origin": "local"}])
    count = {"station": "A", "direction": "entries", "number": 1, "time": noon, "minutes": 60}
    add(workspace, "x", "counts", [count], **from_utc)
    dataset = in_zone(workspace, "x", "America/New_York")
    assert rides_of(dataset, "origin, hour, seconds") == [("local", 12, 300), ("turned", 6, 300)]
    assert records(dataset.query("SELECT hour FROM counted")) == [(6,)]
    assert rides_of(in_zone(workspace, "x", "Europe/Madrid"), "hour") == [(12,), (12,)]
