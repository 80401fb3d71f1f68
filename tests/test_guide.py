"""What Start says of a dataset is true."""

import pytest

from ridelens.analytics import catalog
from ridelens.data.demo import service
from ridelens.data.demo.generate import CONCOURSE, make_demo
from ridelens.data.loading import load_files
from ridelens.data.store.workspace import Workspace
from ridelens.ui import guide


def test_every_analysis_has_a_question():
    assert sorted(name for own in guide.QUESTIONS.values() for name in own) == catalog.names()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    make_demo(
        Workspace(tmp_path_factory.mktemp("home")),
        "guide",
        rides=12_000,
        keep_files_in=(folder := tmp_path_factory.mktemp("guide")),
    )
    return {
        "Fare-card": folder / "rides.csv",
        "A GTFS": folder / service.FILES[0],
        "Counts on": folder / service.FILES[2],
        "Pedestrian": folder / CONCOURSE,
    }


@pytest.mark.parametrize("first", ["Pedestrian", "A GTFS", "Counts on"])
def test_each_file_that_is_advised_opens_what_was_promised(workspace, files, first):
    lacking = guide.lacking(load_files(workspace, "city", "auto", [files[first]]))
    while advised := guide.next_file(lacking):
        (path,) = (path for name, path in files.items() if advised.what.startswith(name))
        lacking = guide.lacking(load_files(workspace, "city", "auto", [path]))
        assert lacking.keys().isdisjoint(advised.opens), advised
    assert not lacking


def test_what_stands_out_is_what_was_planted_or_lost(demo, mibici):
    def names(dataset):
        return [
            found.name for found in guide.notable(dataset, lambda analysis: analysis.of(dataset))
        ]

    assert names(demo) == ["crowding", "patterns", "walking", "vehicles"]
    assert names(mibici)[0] == "quality"
