import cachetools
import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.engine import cache
from ridelens.analytics.model import ridership
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.overview.analysis import Overview, OverviewSettings
from ridelens.analytics.patterns.analysis import Patterns, PatternSettings
from ridelens.data.store import results
from tests.patterns.test_analysis import made_rides
from tests.support import load, records
from tests.trips import slow


def test_a_restart_finds_the_scans_of_a_large_dataset_and_a_load_does_not(workspace, monkeypatch):
    def tables(dataset):
        overview, patterns = (
            Overview(dataset, OverviewSettings()),
            Patterns(dataset, PatternSettings()),
        )
        return overview.totals, overview.week, overview.od, patterns.members

    monkeypatch.setattr(ridership, "LARGE_FROM_RIDES", 0)
    dataset = load(workspace, made_rides(0))
    before = tables(dataset)
    cache.forget()
    with monkeypatch.context() as patched:
        patched.setattr(results, "_write", None)
        assert all(a.equals(b) for a, b in zip(before, tables(dataset), strict=True))
    assert (
        tables(load(workspace, made_rides(1), name=dataset.name))[0].rides[0] > before[0].rides[0]
    )


def test_stages_are_bounded_by_the_bytes_that_they_hold(monkeypatch):
    monkeypatch.setattr(cache, "_results", cachetools.LRUCache(3_000_000, getsizeof=cache.size_of))
    computed = []

    @cache.cached
    def megabyte(number):
        computed.append(number)
        return {"values": [np.zeros(10**6, np.uint8)]}

    for number in (1, 2, 1, 3, 1, 2):
        megabyte(number)
    assert computed == [1, 2, 3, 2]


@settings(max_examples=8)
@given(
    st.integers(0, 99),
    st.sampled_from([{}, {"hours": "7-9"}, {"day_types": "Holiday,Monday"}]),
    st.sampled_from([{}, {"from_date": "2025-03-05"}, {"rider_types": "Adults"}]),
)
def test_tallies_answer_as_the_rides_do(workspace, monkeypatch, seed, when, which):
    rides = pd.DataFrame(slow.made_rides(seed, cards=12))
    rides["rider_type"] = np.random.default_rng(seed).choice(["Adults", "Pupils", None], len(rides))
    dataset = load(workspace, rides, holidays="2025-03-04", infer_exits="none")
    filtered = ridership.Rows(dataset, Filters().with_text(when | which).where())
    keys = "day, day_type, hour, rider_type, line, origin, destination"
    expected = records(filtered.select(f"{keys}, count(*)"))
    for kept_from, most_cells in ((0, 10**9), (10**9, 10**9), (0, 0)):
        cache.forget()
        monkeypatch.setattr(ridership, "LARGE_FROM_RIDES", kept_from)
        monkeypatch.setattr(ridership, "MOST_TALLIED_CELLS", most_cells)
        assert records(filtered.tallied(*ridership.PAIRS).select(f"{keys}, sum(n)")) == expected


def test_a_new_filter_reads_no_ride(workspace, monkeypatch):
    monkeypatch.setattr(ridership, "LARGE_FROM_RIDES", 0)
    dataset = load(workspace, made_rides(0))
    whole = Overview.of(dataset)
    early = whole.hours.hour.min()
    assert len(whole.od)
    (dataset.tables / "rides-0.parquet").unlink()
    part = Overview.of(dataset, hours=[int(early)])
    assert part.stations.boardings.sum() == part.days.rides.sum() == whole.hours.rides[0]
