import datetime as dt
import gc
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import ridelens.figures.exhibit  # noqa: F401 (it teaches size_of about figures)
from ridelens.analytics.engine import cache, keys
from ridelens.analytics.engine.memory import KeptResults
from ridelens.analytics.engine.sizes import size_of
from ridelens.analytics.model import ridership
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.overview.analysis import Overview, OverviewSettings
from ridelens.analytics.patterns.analysis import Patterns, PatternSettings
from ridelens.analytics.regularity.analysis import Regularity
from ridelens.data import days
from ridelens.data.store import results
from tests.patterns.test_analysis import made_rides
from tests.support import load, records, write
from tests.trips import slow


def test_a_restart_finds_the_scans_of_a_large_dataset_and_a_load_does_not(workspace, monkeypatch):
    def tables(dataset):
        overview, patterns = (
            Overview(dataset, OverviewSettings()),
            Patterns(dataset, PatternSettings()),
        )
        return overview.totals, overview.week, overview.od, patterns.members

    monkeypatch.setattr("ridelens.data.store.dataset.LARGE_FROM_RIDES", 0)
    dataset = load(workspace, made_rides(0))
    before = tables(dataset)
    cache.forget()
    with monkeypatch.context() as patched:
        patched.setattr(results, "_write", None)
        assert all(a.equals(b) for a, b in zip(before, tables(dataset), strict=True))
    more = load(workspace, write(workspace, made_rides(1), "more.csv"), name=dataset.name)
    assert tables(more)[0].rides[0] > before[0].rides[0]


def test_results_are_bounded_by_the_bytes_that_they_hold(monkeypatch):
    monkeypatch.setattr(cache, "_memory", KeptResults(3_000_000))
    computed = []

    @cache.cached
    def megabyte(number):
        computed.append(number)
        return {"values": [np.zeros(10**6, np.uint8)]}

    for number in (1, 2, 1, 3, 1, 2):
        megabyte(number)
    assert computed == [1, 2, 3, 2]


def test_lasting_results_keep_up_to_half_of_the_room():
    memory = KeptResults(4_500_000)

    def keep(*names):
        for name in names:
            memory.keep(name, np.zeros(10**6, np.uint8), is_lasting=name.isupper())
        return "".join(sorted(memory))

    assert keep(*"ABcdefg") == "ABfg"
    assert keep("C") == "BCfg"
    for name in "hijklmn":
        assert len(memory["C"]) and keep(name)
    assert keep() == "Clmn"


def test_small_results_keep_up_to_a_tenth_of_the_room():
    memory = KeptResults(5_000_000)
    for number in range(80):
        memory.keep(f"small {number}", np.zeros(8_000, np.uint8), is_lasting=False)
    for name in "abcdefghijklmn":
        memory.keep(name, np.zeros(1_100_000, np.uint8), is_lasting=False)
    small = [name for name in memory if name.startswith("small")]
    assert small == [f"small {number}" for number in range(80 - len(small), 80)]
    assert 45 <= len(small) <= 50 and set(memory) - set(small) == set("klmn")


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 12)), max_size=30))
def test_the_longest_unused_results_go_first(uses):
    """Results with odd names are lasting."""
    kept, most, plainly = KeptResults(2_050_000), 20, {}
    gone, when_used = 0, {}
    for number, size in uses:
        when_used[str(number)] = gone
        if (name := str(number)) in plainly:
            plainly[name] = plainly.pop(name)
            assert len(kept[name]) == plainly[name] * 100_000
            continue
        kept.keep(name, np.zeros(size * 100_000, np.int8), bool(number % 2))
        plainly[name] = size
        while sum(plainly.values()) > most:
            lasting = [each for each in plainly if int(each) % 2]
            is_forgotten = any(gone - when_used[each] > most for each in lasting)
            is_lasting = is_forgotten or 2 * sum(map(plainly.get, lasting)) > most
            gone += plainly.pop(next(each for each in plainly if int(each) % 2 == is_lasting))
        assert set(kept) == set(plainly)


def test_columns_that_results_share_are_weighed_once():
    memory = KeptResults(10**7)
    table = pd.DataFrame({"riders": np.zeros(10**5), "line": ["12345678"] * 10**5})
    for name, rows in {"a": table, "b": table, "c": table.assign(more=1.0)}.items():
        memory.keep(name, rows, is_lasting=False)
    del memory["a"]
    assert list(memory) == ["b", "c"]
    assert memory.bytes == pytest.approx(table.memory_usage(deep=True).sum() + 8 * 10**5, rel=0.01)
    del memory["b"], memory["c"]
    assert memory.bytes == 0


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
    filtered = ridership.Rows(dataset, Filters().with_text(when | which).where(dataset))
    keys = "day, day_type, hour, rider_type, line, origin, destination"
    expected = records(filtered.select(f"{keys}, count(*)"))
    for kept_from, most_cells in ((0, 10**9), (10**9, 10**9), (0, 0)):
        cache.forget()
        monkeypatch.setattr("ridelens.data.store.dataset.LARGE_FROM_RIDES", kept_from)
        monkeypatch.setattr(ridership, "MOST_TALLIED_CELLS", most_cells)
        assert records(filtered.tallied(*ridership.PAIRS).select(f"{keys}, sum(n)")) == expected


def test_a_new_filter_reads_no_ride(workspace, monkeypatch):
    monkeypatch.setattr("ridelens.data.store.dataset.LARGE_FROM_RIDES", 0)
    dataset = load(workspace, made_rides(0))
    whole = Overview.of(dataset)
    early = whole.hours.hour.min()
    assert len(whole.od)
    (dataset.tables / "rides-0.parquet").unlink()
    part = Overview.of(dataset, hours=[int(early)])
    assert part.stations.boardings.sum() == part.days.rides.sum() == whole.hours.rides[0]


@pytest.mark.parametrize(
    "megabyte",
    [
        pa.table({"a": np.zeros(10**6, np.uint8)}),
        pd.DataFrame({"a": ["x" * 992] * 1000}),
        sparse.csr_array(np.ones((1, 83_000))),
        {"figure": "x" * 10**6},
        [{"tip": "x" * 750 + str(n)} for n in range(1000)],
        go.Figure(go.Scatter(x=np.zeros(94_000))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_kind_of_result_weighs_what_it_holds(megabyte):
    assert size_of(megabyte) == pytest.approx(10**6, rel=0.3)


def test_tables_of_analyses_lie_within_the_one_bound(workspace):
    dataset = load(workspace, made_rides(0))
    table = weakref.ref(Overview.of(dataset).od)
    assert Overview.of(dataset).od is table()
    cache.forget()
    gc.collect()
    assert table() is None


def test_a_new_holiday_in_the_code_leaves_no_old_answer_on_disk(workspace, monkeypatch):
    name = load(workspace, pd.DataFrame(slow.made_rides(0, cards=12))).name

    def trips():
        cache.forget()
        return Regularity.of(workspace.open(name)).summary.trips.sum()

    before = trips()
    monkeypatch.setattr(
        days, "calendar_between", lambda *_: days.Calendar(holidays=(dt.date(2025, 3, 4),))
    )
    assert trips() < before


def test_a_key_changes_with_any_file_of_analytics_or_data(tmp_path, monkeypatch):
    assert [folder.name for folder in keys.SOURCES] == ["analytics", "data"]
    monkeypatch.setattr(keys, "SOURCES", [tmp_path])
    monkeypatch.setattr(keys, "code_version", keys.code_version.__wrapped__)
    before = keys.key(records, 1)
    (tmp_path / "days.py").write_text("HOLIDAY = 7")
    assert keys.key(records, 1) != before


def test_a_document_is_part_of_a_dataset_for_those_who_read_it_and_for_no_others(workspace):
    dataset = load(workspace, made_rides(0))
    flows = Overview.of(dataset).od
    note = cache.cached(lambda dataset: dataset.document("note"))
    assert note(dataset) is None
    edited = workspace.edit_document(dataset.name, "note", lambda _: b"Hello")
    assert (edited != dataset, note(edited)) == (True, b"Hello")
    assert Overview.of(edited).od is flows
    with pytest.raises(LookupError, match="without being declared"):
        Overview.of(edited).dataset.document("note")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-50]),
        lambda path: path.write_bytes(bytes(path.stat().st_size)),
        Path.unlink,
    ],
    ids=["cut short", "zeroed", "missing"],
)
def test_a_damaged_result_on_disk_is_made_again(workspace, monkeypatch, damage):
    monkeypatch.setattr("ridelens.data.store.dataset.LARGE_FROM_RIDES", 0)
    dataset = load(workspace, pd.DataFrame(slow.made_rides(0, cards=12)))

    def tables():
        cache.forget()
        return records(Regularity.of(dataset).summary), records(Overview.of(dataset).totals)

    before, files = tables(), list(dataset.tables.glob("results/*/*.parquet"))
    assert len(files) > 5
    for path in files:
        damage(path)
    assert tables() == before
