"""Running counters on turnstiles."""

import itertools

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ridelens.data import sql
from ridelens.data.counts import meters
from ridelens.data.errors import Question
from tests.counts.test_grains import held
from tests.support import load


def slow_riders(readings, minutes):
    steps = [later - earlier for earlier, later in itertools.pairwise(readings)]
    steps = [step for step in steps if abs(step) <= meters.MOST_A_MINUTE * minutes]
    beside = zip([0, *steps], steps, [*steps[1:], 0], strict=False)
    return sum(abs(step) for before, step, after in beside if step >= 0 or min(before, after) < 0)


@given(st.lists(st.one_of(st.integers(0, 500), st.integers(0, 10**8)), min_size=1, max_size=12))
def test_riders_are_the_steps_that_a_gate_can_make(readings):
    times = pd.date_range("2025-03-17", periods=len(readings), freq="4h")
    rows = pd.DataFrame({"number": readings, "time": times}).assign(
        station="A", meter="1", direction="entries", minutes=240
    )
    with sql.reader({}) as con:
        con.register("rows", rows.sample(frac=1, random_state=0))
        (found,) = sql.row(con, f"SELECT coalesce(sum(number), 0) FROM {meters.passages('rows')}")
    assert found == slow_riders(readings, 240)


def turnstiles(first, start="2025-03-17", readings=19):
    times = pd.date_range(start, periods=readings, freq="4h")
    rows = [
        {"C/A": "R1", "SCP": f"00-00-0{gate}", "STATION": "Quay", "DATE": f"{time:%m/%d/%Y}",
         "TIME": f"{time:%T}", "DESC": "REGULAR", "ENTRIES": first * (gate + 1) + 100 * at}
        for gate in range(2) for at, time in enumerate(times)
    ]  # fmt: skip
    return pd.DataFrame(rows)


@pytest.mark.parametrize("first", [7_000_000, 40])
def test_counters_are_known_by_their_values_and_kept_apart_by_gate(workspace, first):
    assert held(load(workspace, turnstiles(first)), "grain, hour") == [("day", None, 2 * 1800)]


def test_a_reset_loses_only_its_own_interval(workspace):
    rows = turnstiles(7_000_000)
    rows.loc[10:18, "ENTRIES"] -= 7_000_900
    assert held(load(workspace, rows), "origin") == [("Quay", 3500)]


def test_daily_numbers_that_only_rise_are_asked_about(workspace):
    days = pd.date_range("2025-03-01", periods=20)
    rows = pd.DataFrame({"station": "A", "date": days, "entries": range(500, 2500, 100)})
    with pytest.raises(Question, match="only rise"):
        load(workspace, rows)
    totals = [held(load(workspace, rows, running=answer), "origin") for answer in (True, False)]
    assert totals == [[("A", 1900)], [("A", rows.entries.sum())]]


def test_columns_that_are_added_up_are_no_rising_series(workspace):
    days = pd.date_range("2025-03-01", periods=20)
    rows = pd.DataFrame(
        {"line": "X", "date": days, "full": [900, 800] * 10, "free": [200, 300] * 10}
    )
    assert held(load(workspace, rows, count_columns="full,free"), "line") == [("X", 22_000)]
