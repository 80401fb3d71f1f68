import cachetools
import numpy as np

from ridelens.analytics import cache, scans
from ridelens.analytics.overview.analysis import Overview, OverviewSettings
from ridelens.analytics.patterns.analysis import Patterns, PatternSettings
from ridelens.data.store.dataset import Dataset
from tests.patterns.test_analysis import made_rides
from tests.support import load


def test_a_restart_finds_the_scans_of_a_large_dataset_and_a_load_does_not(workspace, monkeypatch):
    def tables(dataset):
        overview, patterns = (
            Overview(dataset, OverviewSettings()),
            Patterns(dataset, PatternSettings()),
        )
        return overview.totals, overview.week, overview.od, patterns.members

    monkeypatch.setattr(scans, "KEPT_FROM_RIDES", 0)
    dataset = load(workspace, made_rides(0))
    before = tables(dataset)
    for stage in ("_select", "count", "by_place"):
        for key in [key for key in cache._results if key[0].__name__ == stage]:
            cache.forget(key[0])
    with monkeypatch.context() as patched:
        patched.setattr(Dataset, "connect", None)
        assert all(a.equals(b) for a, b in zip(before, tables(dataset), strict=True))
    assert (
        tables(load(workspace, made_rides(1), name=dataset.name))[0].rides[0] > before[0].rides[0]
    )


def test_stages_are_bounded_by_the_bytes_that_they_hold(monkeypatch):
    monkeypatch.setattr(cache, "_results", cachetools.LRUCache(3_000_000, getsizeof=cache.size_of))
    computed = []

    @cache.stage
    def megabyte(number):
        computed.append(number)
        return {"values": [np.zeros(10**6, np.uint8)]}

    for number in (1, 2, 1, 3, 1, 2):
        megabyte(number)
    assert computed == [1, 2, 3, 2]
