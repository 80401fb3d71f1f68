"""format-1-hub is a workspace that the release of format 1 wrote. Never write that folder again.

It has rides in UTC for two time zones, overlapping counts, a file loaded twice, one loaded as two
kinds, and walks with a model, a correction and drawn zones. The figures are that release's own.
"""

import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import dedent

import pytest

from ridelens.analytics.walking.analysis import Walking
from ridelens.data import loading
from ridelens.data.errors import StoreError
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks.drawn import DrawnZones
from tests.support import ROOT, load, rides_of, write

RIDES = [
    ("1", "2025-03-03 08:00:05", 3),
    ("2", "2025-03-03 17:00:00", 1),
    ("3", "2025-03-04 07:00:05", 1),
]


@pytest.fixture
def folder(workspace):
    shutil.copytree(Path(__file__).with_name("format-1-hub"), workspace.root)
    return workspace.folder("hub")


def stored(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_whole(dataset):
    (counts,) = dataset.facts.holdings
    found = rides_of(dataset, "card, start::TEXT, riders")
    return found == RIDES and (counts.entries, counts.exits) == (112, 6)


def old_file(folder, name, table):
    loads = json.loads((folder / "manifest.json").read_bytes())["loads"]
    ids = [source["id"] for each in loads for source in each["sources"] if source["name"] == name]
    return folder / "sources" / ids[-1] / f"{table}.parquet"


def test_it_gives_the_results_that_it_gave(workspace, folder):
    before = stored(folder)
    hub = workspace.open("hub")
    assert is_whole(hub)
    assert (hub.manifest.format, hub.rules.timezone, hub.facts.rides) == (2, "Europe/Lisbon", 5)
    assert hub.facts.holdings[0].overlap_note == (
        "Files overlap in 1 hourly count, which count once; in 1 they differ, and the newest holds."
    )
    assert [s.kind for s in hub.manifest.sources if s.name == "both.csv"] == ["counts", "stations"]
    walking = Walking.of(hub)
    assert (len(walking.walks), walking.walks.abnormal.sum()) == (236, 10)
    assert walking.tracks.decided_by.value_counts().to_dict() == {"model": 232, "corrected": 1}
    zones = DrawnZones.of(hub)
    assert "Kiosk" in zones.shapes
    assert zones.replaces == tuple(s.id for s in hub.manifest.sources if s.kind == "zones")

    del before[folder / "manifest.json"]
    assert before.items() <= stored(folder).items()
    assert workspace.open("hub") == hub


def test_every_old_load_can_still_be_undone(workspace, folder):
    entries = []
    for _ in range(5):
        holdings = loading.undo(workspace, "hub").facts.holdings
        entries.append(sum(holding.entries for holding in holdings))
    assert entries == [112, 105, 60, 60, 0]


def test_several_readers_get_one_and_the_same_dataset(workspace, folder):
    with ThreadPoolExecutor(3) as pool:
        opened = list(pool.map(lambda _: Workspace(workspace.root).open("hub"), range(3)))
    assert len(set(opened)) == 1
    assert is_whole(opened[0])


def test_a_kill_at_the_last_moment_leaves_format_1_to_start_from(workspace, folder):
    before = stored(folder)
    script = """
        import os
        from ridelens.data.store import manifest, workspace
        manifest.write = lambda *_: os.kill(os.getpid(), 9)
        workspace.Workspace.default().open("hub")"""
    assert subprocess.run([sys.executable, "-c", dedent(script)], cwd=ROOT).returncode == -9
    assert before.items() <= stored(folder).items()
    assert is_whole(workspace.open("hub"))
    assert len(list((folder / "builds").iterdir())) == 2


def test_a_full_disk_gives_a_message_and_the_dataset_can_still_be_deleted(
    workspace, folder, monkeypatch
):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = stored(folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StoreError, match="No space left"):
        workspace.open("hub")
    assert stored(folder) == before
    workspace.delete("hub")
    assert workspace.names() == []


def test_a_damaged_build_is_simply_made_again(workspace, folder):
    shutil.rmtree(folder / "builds")
    assert is_whole(workspace.open("hub"))


def test_a_damaged_source_is_named_and_mended_as_ever(workspace, folder):
    os.truncate(old_file(folder, "late.csv", "counts"), 10)
    with pytest.raises(StoreError, match=r"stored copy of late\.csv cannot be read"):
        rides_of(workspace.open("hub"))
    late = "station,time,entries\nA,2025-03-03 09:00,25\nA,2025-03-03 10:00,40"
    assert is_whole(load(workspace, write(workspace, late, "late.csv"), name="hub"))
