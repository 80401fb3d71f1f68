"""A workspace as format 1 wrote it. Never write that folder again: a new format gets its own."""

import shutil
from pathlib import Path

import pytest

from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.quality.analysis import Quality
from ridelens.data import loading
from ridelens.data.store import boards
from ridelens.report import pins
from tests.support import load, records, rides_of

RIDES = [
    ("007", "2025-03-03 08:00:05", "2025-03-03 08:12:00", "A", "B"),
    ("007", "2025-03-03 17:30:00", "2025-03-03 17:41:00", "B", "A"),
    ("42", "2025-03-04 23:55:00", "2025-03-05 00:10:00", "A", "C"),
]


@pytest.fixture
def old(workspace):
    shutil.copytree(Path(__file__).with_name("format-1"), workspace.root)
    return workspace.open("town")


def test_it_opens_whole(old):
    assert rides_of(old) == RIDES
    assert records(Quality.of(old).funnel) == [
        ("read", 6),
        ("repeats another row", 1),
        ("too short", 1),
        ("kept", 4),
    ]
    assert Overview.of(old).days.day_type.tolist() == ["Monday", "Holiday"]
    assert Overview.of(old).weights.weight.tolist() == [10]
    assert Areas.of(old).members.area.tolist() == ["South", "South", "North"]
    (pin,) = boards.boards(old)["Council"]
    exhibit, result = pins.revive(old, pin)
    assert (exhibit.title, pin.note, result.settings.top_flows) == ("The top flows", "See A", 10)


def test_it_can_be_rebuilt_extended_and_undone(old, workspace):
    assert (
        loading.change_rules(
            workspace, "town", lambda rules: rules.changed(min_seconds=0)
        ).facts.rides
        == 4
    )
    overlapping = "card,start,end,origin,destination\n007,2025-03-03 08:00:05,2025-03-03 08:12,A,B\n9,2025-03-06 08:00,,C,A"
    assert load(workspace, overlapping, name="town").facts.rides == 5
    assert loading.undo(workspace, "town", 2).facts.rides == 4
