import errno
import os
import resource
import stat
import subprocess
import sys
from textwrap import dedent

import pytest

from ridelens.analytics.overview.analysis import Overview
from ridelens.data import loading
from ridelens.data.demo.generate import make_demo, write_files
from ridelens.data.errors import InputError, StoreError
from ridelens.data.store.workspace import Workspace
from tests.support import ROOT, load, rides_of, write


def ride(origin):
    return f"card,start,origin\n1,2025-03-10 08:00:01,{origin}"


def ridelens(*arguments, **options):
    command = [sys.executable, "-m", "ridelens", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("victim", ["loading.build", "manifest.write"])
def test_a_killed_load_changes_nothing_and_its_litter_is_cleared(workspace, victim):
    before = load(workspace, ride("A"), name="x")
    script = f"""
        import os, pathlib
        from ridelens.data import loading
        from ridelens.data.store import manifest
        {victim} = lambda *_: os.kill(os.getpid(), 9)
        path = pathlib.Path({str(write(workspace, ride("B")))!r})
        loading.load_files(loading.Workspace.default(), "x", "rides", [path])"""
    assert subprocess.run([sys.executable, "-c", dedent(script)], cwd=ROOT).returncode == -9
    assert workspace.open("x") == before
    assert rides_of(workspace.open("x"), "origin") == [("A",)]

    assert rides_of(load(workspace, ride("C"), name="x"), "origin") == [("A",), ("C",)]
    assert len(list((before.folder / "sources").iterdir())) == 2
    assert not list((workspace.root / "scratch").iterdir())


def test_a_disk_that_fills_while_reading_gives_a_message(workspace, tmp_path):
    before = load(workspace, ride("A"), name="x")
    write_files(tmp_path / "big", 30_000)
    small_disk = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))  # noqa: E731
    loader = ridelens("load", "x", "rides", tmp_path / "big" / "rides.csv", preexec_fn=small_disk)
    assert "Nothing was changed" in loader.communicate()[1]
    assert (loader.returncode, workspace.open("x")) == (2, before)


def test_a_disk_that_fills_at_the_last_moment_gives_a_message(workspace, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = load(workspace, ride("A"), name="x")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StoreError, match="No space left"):
        load(workspace, ride("B"), name="x")
    assert workspace.open("x") == before


def test_loads_at_the_same_time_all_land(workspace):
    loaders = [ridelens("load", "x", "rides", write(workspace, ride(origin))) for origin in "ABC"]
    assert [(loader.communicate(), loader.returncode)[1] for loader in loaders] == [0, 0, 0]
    assert rides_of(workspace.open("x"), "origin") == [("A",), ("B",), ("C",)]


def test_any_load_can_be_undone_and_no_cache_outlives_a_change(workspace):
    for origin in "ABC":
        assert Overview.of(load(workspace, ride(origin), name="x")).stations.station.max() == origin
    assert Overview.of(loading.undo(workspace, "x")).stations.station.tolist() == ["A", "B"]
    assert Overview.of(loading.undo(workspace, "x", 1)).stations.station.tolist() == ["B"]
    assert loading.undo(workspace, "x").facts.rides == 0
    with pytest.raises(InputError, match="no load to undo"):
        loading.undo(workspace, "x")


def test_a_reader_keeps_its_version_while_a_load_lands(workspace):
    reading = load(workspace, ride("A"), name="x")
    load(workspace, ride("B"), name="x")
    assert rides_of(reading, "origin") == [("A",)]


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../up", "a/b", "a\\b", "/etc", "C:x", "x.", "nul", "a\0", "x" * 61]
)
def test_a_name_cannot_lead_out_of_the_workspace(workspace, name):
    for use in (workspace.open, workspace.delete, lambda name: loading.create(workspace, name)):
        with pytest.raises(InputError, match="cannot be called"):
            use(name)


def test_names_in_any_script_and_homes_with_odd_paths_work(tmp_path):
    workspace = Workspace(tmp_path / "it's [x]=1 *" / "home")
    assert rides_of(load(workspace, ride("A"), name="高松 Ñ 2.0"), "origin") == [("A",)]
    workspace.delete("高松 Ñ 2.0")
    assert workspace.names() == []


def test_only_its_owner_can_read_a_dataset(workspace):
    folder = load(workspace, ride("A")).folder
    assert not [
        path for path in [folder, *folder.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o077
    ]


def test_made_up_and_real_data_never_mix(workspace):
    load(workspace, ride("A"), name="mine")
    with pytest.raises(InputError, match="holds your own data"):
        make_demo(workspace, "mine", 100)
    make_demo(workspace, "demo", 100)
    with pytest.raises(InputError, match="holds made-up data"):
        load(workspace, ride("A"), name="demo")


def test_documents_outlast_loads_and_leave_caches_valid(workspace):
    before = load(workspace, ride("A"), name="x")
    for _ in range(2):
        edited = workspace.edit_document("x", "notes", lambda old: (old or b"") + b"a")
    assert edited.with_documents() == before.with_documents()
    assert load(workspace, ride("B"), name="x").document("notes") == b"aa"
    assert workspace.edit_document("x", "notes", lambda old: None).document("notes") is None


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 99}', "newer ridelens"), ("{", "damaged")]
)
def test_a_manifest_that_cannot_be_read_is_named_and_left_alone(workspace, content, cause):
    manifest = load(workspace, ride("A"), name="x").folder / "manifest.json"
    manifest.write_text(content)
    with pytest.raises(StoreError, match=cause):
        load(workspace, ride("B"), name="x")
    assert manifest.read_text() == content
