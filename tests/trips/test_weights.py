"""A row of several riders gives what they give one by one, the first of them holding the card."""

import numpy as np
import pandas as pd
import pytest

from ridelens import Areas, Loads, Patterns, Profiles, Regularity, Segments, Trips
from tests.support import load, records

STOPS = pd.DataFrame({"station": list("ABCDE"), "line": "X", "position": range(5)})
TABLES = {
    Trips: ("by_rides", "transfers", "waits", "curve", "loads"),
    Areas: ("flows", "totals"),
    Loads: ("loads", "fullest"),
    Patterns: ("patterns", "members", "pairs"),
    Regularity: ("summary", "hours"),
    Segments: ("segments", "week"),
    Profiles: ("stations",),
}


def parties(riders):
    random, count = np.random.default_rng(0), 900
    day, minute = np.divmod(random.choice(7 * 360, count, replace=False), 360)
    start = pd.Timestamp("2025-03-03 07:00") + pd.to_timedelta(day * 1440 + minute, "min")
    return pd.DataFrame({
        "card": pd.Series(random.integers(0, 40, count)).map("c{}".format).mask(random.random(count) < 0.2),
        "start": start,
        "end": start + pd.Timedelta(minutes=1),
        "origin": random.choice(list("ABCDE"), count),
        "destination": random.choice(list("ABCDE"), count),
        "riders": random.choice(riders, count),
    })  # fmt: skip


@pytest.fixture(scope="module")
def twins(shelf):
    rows = parties([1, 1, 2, 3])
    singly = rows.loc[rows.index.repeat(rows.riders)].drop(columns="riders")
    singly["card"] = singly.card.mask(singly.index.duplicated())
    return [load(shelf, each, STOPS) for each in (rows, singly)]


@pytest.mark.parametrize("analysis", TABLES)
def test_weighted_rows_give_what_their_riders_give_one_by_one(twins, analysis):
    assert [dataset.facts.weighted for dataset in twins] == [True, False]
    quick = {"clusters": 2} if analysis in (Segments, Profiles) else {}
    weighted, singly = (analysis.of(dataset, **quick) for dataset in twins)
    assert (weighted.finding, weighted.notes) == (singly.finding, singly.notes)
    for name in TABLES[analysis]:
        assert records(weighted[name]) == records(singly[name]), name


def test_fractions_are_neither_rounded_nor_lost(workspace):
    rows = parties([0.25, 1.5, 20_000.125])
    dataset = load(workspace, rows, STOPS)
    moving = rows[rows.origin != rows.destination]
    stretches = (moving.origin.map(ord) - moving.destination.map(ord)).abs()
    assert Loads.of(dataset).loads.riders.sum() == (moving.riders * stretches).sum()
    assert Patterns.of(dataset).rides == moving.riders.sum()
    trips = Trips.of(dataset, transfer_minutes=0)
    assert trips.by_rides.trips.sum() == trips.curve.trips[0] == rows.riders.sum()
    assert Areas.of(dataset, transfer_minutes=0).flows.trips.sum() == moving.riders.sum()
    assert Segments.of(dataset, clusters=2).coverage.rides.sum() == rows.card.count()
