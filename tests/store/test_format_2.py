"""A workspace as format 2 wrote it. Never write that folder again: a new format gets its own."""

import shutil
from pathlib import Path

import pytest

from ridelens.data import loading
from ridelens.data.store import boards
from ridelens.report import pins
from tests.support import records, rides_of


@pytest.fixture
def town(workspace):
    shutil.copytree(Path(__file__).with_name("format-2"), workspace.root)
    return workspace.open("town")


@pytest.mark.parametrize("rebuilt", [False, True])
def test_it_opens_whole(town, workspace, rebuilt):
    town = loading.repair(workspace, "town") if rebuilt else town
    assert rides_of(town, "start::TEXT, origin, riders, fare") == [
        ("2025-03-03 08:00:05", "A", 2.5, 3)
    ]
    assert records(town.query("SELECT reason, card FROM set_aside")) == [("too short", "2")]
    sums = "SELECT kind, grain, day_type, sum(riders) FROM counted WHERE NOT is_exit GROUP BY ALL"
    assert records(town.query(f"{sums} ORDER BY kind")) == [
        ("counts", "day", "Monday", 300),
        ("flows", "typical", "working", 30.5),
        ("visits", "hour", "Monday", 7),
    ]
    assert records(town.query("SELECT station, exits FROM visits ORDER BY time")) == [
        ("A", 0),
        ("B", 7),
    ]
    (pin,) = boards.boards(town)["Council"]
    exhibit, result = pins.revive(town, pin)
    assert (pin.note, exhibit.draw(result) is not None) == ("See A", True)


def test_its_replaced_file_comes_back_and_its_times_follow_the_zone(town, workspace):
    loading.undo(workspace, "town", 3)
    moved = loading.change_rules(workspace, "town", lambda r: r.changed(timezone="Europe/Lisbon"))
    assert rides_of(moved, "hour, riders") == [(7, 9)]
