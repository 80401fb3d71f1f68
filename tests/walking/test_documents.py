import io
from pathlib import Path

import pandas as pd
import pytest
import shapely
from PIL import Image

from ridelens.analytics.engine import cache
from ridelens.analytics.walking import wording
from ridelens.analytics.walking.analysis import Walking
from ridelens.data import loading
from ridelens.data.demo import concourse
from ridelens.data.errors import InputError
from ridelens.data.tracks import documents
from tests.support import load, records, write
from tests.walking.making import STRAIGHT, along, stored

SAMPLES = Path(__file__).parent / "format1"
STAY = [(0, 0), (10, 0, 30), (20, 0)]
THREE = pd.concat([along(STRAIGHT, "a"), along(STAY, "b", 5), along(STAY, "c", 9)])


def verdicts(dataset, **settings):
    return records(Walking.of(dataset, **settings).tracks[["track", "abnormal", "decided_by"]])


def test_a_correction_outranks_labels_and_sliders_and_lasts(workspace):
    name = stored(workspace, THREE).name
    dataset = load(workspace, "track,abnormal\na,1\nb,1\nz,0\n", name=name)
    made = Walking.of(dataset).correction(1, False)
    documents.correct(workspace, name, [made], [])
    cache.forget()
    dataset = workspace.open(name)
    assert verdicts(dataset) == [("a", 1, "loaded"), ("b", 0, "corrected"), ("c", 1, "rules")]
    assert verdicts(dataset, stay_seconds=2, cell_m=1)[1] == ("b", 0, "corrected")
    result = Walking.of(dataset)
    assert wording.why(result.walks.loc[1]).startswith("Corrected to normal: stood for 3")
    assert "match no loaded track: 1." in result.notes[-1]
    assert verdicts(documents.correct(workspace, name, [], [made]))[1] == ("b", 1, "loaded")


def test_a_correction_stays_with_its_walk_when_another_recording_has_the_same_id(workspace):
    name = stored(workspace, along([(0, 3), (9, 3, 30), (20, 3)], "b"), zones=None).name
    result = Walking.of(stored(workspace, THREE, name=name))
    walk = result.walks.index[result.walks.track == "b (2)"][0]
    dataset = documents.correct(workspace, name, [result.correction(walk, False)], [])
    assert verdicts(dataset)[::2] == [("b", 1, "rules"), ("b (2)", 0, "corrected")]
    assert verdicts(loading.undo(workspace, name, 1))[1] == ("b", 0, "corrected")


def test_edited_zones_replace_loaded_ones_until_more_are_loaded(workspace):
    dataset = stored(workspace, THREE)
    zones = Walking.of(dataset).judge.hall.zones
    edited = documents.change_zones(
        workspace, dataset, zones, {"East": None, "Lift": zones["East"]}
    )
    assert Walking.of(edited).routes.route.tolist() == ["West → Lift"]
    # A browser that has not seen that edit must not undo it with its own.
    edited = documents.change_zones(workspace, dataset, zones, {"Shop": shapely.box(5, 5, 6, 6)})
    assert set(Walking.of(edited).judge.hall.zones) == {"West", "Lift", "Shop"}
    more = write(workspace, concourse.geojson({"Door": (19.5, -1, 21, 1)}), "more.geojson")
    assert Walking.of(load(workspace, more, name=dataset.name)).routes.route[0] == "West → Door"
    with pytest.raises(InputError, match="no area"):
        documents.change_zones(workspace, dataset, zones, {"Flat": shapely.box(0, 0, 0, 0)})


def test_a_floor_plan_is_shrunk_and_must_be_a_picture():
    Image.new("RGB", (4000, 1000)).save(picture := io.BytesIO(), "PNG")
    assert len(documents.floor_plan("a.png", picture.getvalue(), (0, 0, 4, 1)).image) < 10_000
    with pytest.raises(InputError, match=r"a\.png is not a PNG"):
        documents.floor_plan("a.png", b"<svg/>", (0, 0, 4, 1))
    with pytest.raises(InputError, match="right edge"):
        documents.floor_plan("a.png", picture.getvalue(), (4, 0, 0, 1))


def test_documents_of_format_1_still_open(workspace):
    name = stored(workspace, THREE, zones=None).name
    for path in SAMPLES.iterdir():
        dataset = workspace.edit_document(name, path.stem, lambda _, path=path: path.read_bytes())
    result = Walking.of(dataset)
    assert verdicts(dataset) == [("a", 0, "model"), ("b", 0, "corrected"), ("c", 1, "model")]
    assert result.routes.route.tolist() == ["Street → Platform"]
    assert result.floor_plan.bounds == (-1, -5, 21, 5)
    assert len(result.scores) == 5
