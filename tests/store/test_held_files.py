"""On Windows, a file that another program has open cannot be renamed, replaced or removed."""

import os
from collections import Counter

import pytest

from ridelens.data import disk, loading
from ridelens.data.errors import StoreError
from ridelens.data.store import results
from tests.support import load, rides_of

RIDE = "card,start,origin\n1,2025-03-{day} 08:00:01,A"


def hold(monkeypatch, tries, calls=("rename", "replace", "unlink", "rmdir")):
    """Refuse each of these calls this many times for each path. Returns the calls by path."""
    asked = Counter()

    def refusing(call):
        def held(path, *arguments, **options):
            asked[call.__name__, str(path)] += 1
            if asked[call.__name__, str(path)] % (tries + 1):
                raise PermissionError(13, "The file is being used by another process")
            return call(path, *arguments, **options)

        return held

    monkeypatch.setattr(disk, "WAITS", (0,) * len(disk.WAITS))
    for name in calls:
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    return asked


def test_files_held_for_a_moment_fail_no_change(workspace, monkeypatch):
    asked = hold(monkeypatch, 2)
    for day in (10, 11):
        dataset = load(workspace, RIDE.format(day=day), name="x")
    assert rides_of(dataset, "day(start)") == [(10,), (11,)]
    assert results.folder(dataset, "key", lambda: {"t": dataset.query("FROM rides")}).is_dir()
    assert loading.undo(workspace, "x").facts.rides == 1
    workspace.delete("x")
    assert workspace.names() == []
    assert {call for call, _ in asked} == {"rename", "replace", "unlink", "rmdir"}


def test_a_file_held_for_good_gives_a_message_and_changes_nothing(workspace, monkeypatch):
    before = load(workspace, RIDE.format(day=10), name="x")
    hold(monkeypatch, 1000, ["replace"])
    with pytest.raises(StoreError, match=r"used by another process.*Close"):
        load(workspace, RIDE.format(day=11), name="x")
    assert workspace.open("x") == before
