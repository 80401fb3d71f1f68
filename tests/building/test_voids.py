import datetime as dt

from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.data import loading
from ridelens.data.store.manifest import new_id
from tests.building.written import add
from tests.support import records, rides_of

MORNING = dt.datetime(2025, 3, 3, 6)


def tap(minute, card, action, **more):
    start = MORNING + dt.timedelta(minutes=minute)
    return {"card": card, "start": start, "action": action, "origin": "A"} | more


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.sampled_from(["1", "2", None]), st.sampled_from(["boarding", "void"])),
        min_size=4,
        max_size=30,
    )
)
def test_a_void_takes_back_the_last_boarding_of_its_card(workspace, taps):
    standing = {"1": [], "2": [], None: []}
    for minute, (card, action) in enumerate(taps):
        if action == "boarding":
            standing[card].append((minute,))
        elif standing[card]:
            standing[card].pop()
    rows = [tap(minute, *each) for minute, each in enumerate(taps)]
    dataset = add(workspace, new_id(), "taps", rows)
    assert rides_of(dataset, "minute(start)") == sorted(
        m for left in standing.values() for m in left
    )


def test_a_void_leaves_the_next_entry_its_exit_and_an_old_ride_alone(workspace):
    actions = {0: "entry", 1: "void", 2: "entry", 20: "exit", 900: "void"}
    dataset = add(workspace, "x", "taps", [tap(m, "1", action) for m, action in actions.items()])
    assert rides_of(dataset, "seconds / 60") == [(18,)]
    assert dataset.facts.set_aside == {"not a ride": 2, "taken back": 1}


def test_rows_set_aside_are_shown_as_their_file_has_them(workspace):
    rows = [
        tap(0, "1", "entry", origin="Old", written="3/3/25 6:00"),
        tap(0.5, "1", "exit", origin="B", written="3/3/25 6:00:30"),
        {"problem": "no readable start", "written": "#REF!", "cells": "2, #REF!, A"},
        tap(5, "3", "entry"),
        tap(6, "4", "entry", origin="Old"),
    ]
    add(workspace, "x", "taps", rows)
    dataset = loading.merge_stations(workspace, "x", {"Old": "A"})
    assert records(dataset.query("SELECT row, start, origin, cells FROM set_aside ORDER BY 1")) == [
        (2, "3/3/25 6:00", "Old", None),
        (3, "3/3/25 6:00:30", "B", None),
        (4, "#REF!", None, "2, #REF!, A"),
    ]
