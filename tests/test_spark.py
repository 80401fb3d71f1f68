"""Spark on loopback, with executors in processes of their own, gives the local results."""

import importlib.util
import os
import shutil
import sys

import pandas as pd
import pytest

from ridelens.analytics import catalog
from ridelens.data import workers
from ridelens.data.building import build
from ridelens.data.demo.generate import write_files
from ridelens.data.errors import Question
from tests.support import ROOT, cli, load, unavailable

TABLES = {
    "quality": "funnel",
    "trips": "trips",
    "regularity": "cards",
    "areas": "flows",
    "segments": "cards",
    "trends": "riders",
    "journeys": "pairs",
}


def tables(dataset):
    return [catalog.find(name).of(dataset)[table] for name, table in TABLES.items()]


def test_executors_load_and_follow_cards_as_this_process_does(workspace, tmp_path, monkeypatch):
    if not importlib.util.find_spec("pyspark") or not shutil.which("java"):
        unavailable("needs the spark extra, and Java")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr(build, "SHARD_ROWS", 6_000)
    write_files(tmp_path / "city", 20_000)
    rides = pd.read_csv(tmp_path / "city" / "rides.csv", dtype=str)
    rides = rides.sort_values("start")
    files = rides[:11_000], rides[10_000:-300], tmp_path / "city" / "stations.csv"
    expected = tables(load(workspace, *files, rides[-300:]))

    with workers.on_spark("local-cluster[2,1,1024]"):
        assert os.getpid() not in workers.each(lambda _: os.getpid(), [1, 2], lambda done: None)
        load(workspace, *files, name="on spark")
        dataset = load(workspace, rides[-300:], name="on spark")
        assert dataset.manifest.build.recent_since
        found = tables(dataset)
        with pytest.raises(Question, match="which date is") as raised:
            load(workspace, "start,origin\n01/02/2025 08:00,A")
        with pytest.raises(Question, match="On which day"):
            load(workspace, "time,origin\n08:00,A")
    assert (len(dataset.shards), raised.value.option) == (4, "date_order")
    for ours, theirs in zip(expected, found, strict=True):
        pd.testing.assert_frame_equal(ours, theirs)
    left = set(dataset.tables.glob("results/*/"))
    assert cli("run", "on spark", "regularity", "--table", "summary").code == 0
    assert set(dataset.tables.glob("results/*/")) == left, "what Spark left is found again"


def test_without_the_extra_or_java_the_message_says_what_to_install(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setitem(sys.modules, "pyspark", None)
        ran = cli("run", "x", "trips", "--spark", "local[2]")
        assert (ran.code, "pip install '.[spark]'" in ran.err) == (2, True)
    if importlib.util.find_spec("pyspark"):
        monkeypatch.setenv("PATH", "")
        monkeypatch.delenv("JAVA_HOME", raising=False)
        assert "needs Java 17" in cli("run", "x", "trips", "--spark", "local[2]").err
