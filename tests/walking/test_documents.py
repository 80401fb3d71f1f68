import io
import json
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
from ridelens.data.errors import InputError, Question
from ridelens.data.tracks import documents
from ridelens.data.tracks.drawn import DrawnGates, DrawnPlaces, DrawnZones
from tests.support import load, records, write
from tests.walking.making import DOORS, STRAIGHT, along, stored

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
    assert "1 correction outranks the rules." in result.notes
    assert "match no loaded track: 1." in result.notes[-1]
    assert verdicts(documents.correct(workspace, name, [], [made]))[1] == ("b", 1, "loaded")


def test_a_correction_stays_with_its_walk_when_another_recording_has_the_same_id(workspace):
    name = stored(workspace, along([(0, 3), (9, 3, 30), (20, 3)], "b"), zones=None).name
    result = Walking.of(stored(workspace, THREE, name=name))
    walk = result.walks.index[result.walks.track == "b (2)"][0]
    dataset = documents.correct(workspace, name, [result.correction(walk, False)], [])
    assert verdicts(dataset)[::2] == [("b", 1, "rules"), ("b (2)", 0, "corrected")]
    assert verdicts(loading.undo(workspace, name, 1))[1] == ("b", 0, "corrected")


def draw(dataset, changes, kind=DrawnZones):
    result = Walking.of(dataset)
    shown = {DrawnZones: result.hall.outlines, DrawnPlaces: result.places, DrawnGates: result.gates}
    return kind.change(dataset, shown[kind].own, shown[kind].proposed, changes)


def test_edited_zones_replace_loaded_ones_until_more_are_loaded(workspace):
    dataset = stored(workspace, THREE)
    edited = draw(dataset, {"East": None, "Lift": Walking.of(dataset).hall.zones["East"]})
    assert Walking.of(edited).routes.route.tolist() == ["West → Lift"]
    # A browser that has not seen that edit must not undo it with its own.
    edited = draw(dataset, {"Shop": shapely.box(5, 5, 6, 6)})
    assert set(Walking.of(edited).judge.hall.zones) == {"West", "Lift", "Shop"}
    more = write(workspace, concourse.geojson({"Door": (19.5, -1, 21, 1)}), "more.geojson")
    assert Walking.of(load(workspace, more, name=dataset.name)).routes.route[0] == "West → Door"
    with pytest.raises(InputError, match="no area"):
        draw(dataset, {"Flat": shapely.box(0, 0, 0, 0)})


def test_proposed_zones_give_way_to_what_is_drawn_and_to_what_is_loaded(workspace):
    walks = concourse.make_walks(minutes=10)
    rows = concourse.sample(walks)
    alone = stored(workspace, rows, zones=None)
    drawn = Walking.of(draw(alone, {"Mine": shapely.box(-3, 5, 7, 21)}))
    assert len(drawn.hall.zones) == len(Walking.of(alone).hall.zones)
    assert (drawn.walks.origin == "Mine").sum() == sum(walk.origin == "Gates" for walk in walks)

    real = write(workspace, concourse.geojson(concourse.ZONES), "zones.geojson")
    both = Walking.of(load(workspace, real, name=alone.name))
    assert set(both.hall.zones) == {*concourse.ZONES, "Mine"}
    plain = Walking.of(stored(workspace, rows, zones=concourse.ZONES))
    assert records(both.routes) == records(plain.routes)


def test_proposals_among_zones_of_format_1_give_way_too(workspace):
    name = stored(workspace, THREE, zones=None).name
    edges = {"Zone 1": (-1, -1, 1, 1), "Zone 2": (19.5, -1, 21, 1), "Lift": (5, 5, 6, 6)}
    zones = {name: shapely.box(*own).__geo_interface__ for name, own in edges.items()}
    old = json.dumps({"format": 1, "zones": zones, "replaces": []}).encode()
    dataset = workspace.edit_document(name, DrawnZones.NAME, lambda _: old)
    assert Walking.of(dataset).routes.route.tolist() == ["Zone 1 → Zone 2"]
    real = write(workspace, concourse.geojson(DOORS), "zones.geojson")
    assert set(Walking.of(load(workspace, real, name=name)).hall.zones) == {*DOORS, "Lift"}


def test_a_stopping_place_is_proposed_named_and_removed(workspace):
    rows = [along(STAY if n % 2 else STRAIGHT, str(n), 7 * n) for n in range(40)]
    rows += [along([(0, 3), (4 + 4 * n, 3, 15), (20, 3)], f"lost {n}", 50 * n) for n in range(3)]
    dataset = stored(workspace, pd.concat(rows))
    result, columns = Walking.of(dataset), ["tracks", "abnormal", "errands", "astray"]
    assert records(result.routes[columns]) == [(43, 23, 20, 3)]
    named = draw(dataset, {"Place 1": None, "Tickets": result.places.every["Place 1"]}, DrawnPlaces)
    assert records(Walking.of(named).queues[["place", "walks"]]) == [("Tickets", 20)]
    removed = Walking.of(draw(named, {"Tickets": None}, DrawnPlaces))
    assert records(removed.routes[columns]) == [(43, 23, 0, 23)]
    assert removed.queues.empty


def test_gates_are_drawn_or_loaded(workspace):
    dataset = draw(
        stored(workspace, THREE), {"A": shapely.LineString([(5, -2), (5, 2)])}, DrawnGates
    )
    file = write(workspace, concourse.geojson({"B": ((15, 3), (15, 5))}), "gates.geojson")
    crossings = Walking.of(load(workspace, file, name=dataset.name)).crossings
    assert records(crossings[["gate", "direction", "walks", "width_m"]]) == [
        ("A", "right", 3, 4), ("A", "left", 0, 4), ("B", "left", 0, 2), ("B", "right", 0, 2),
    ]  # fmt: skip
    with pytest.raises(InputError, match=r"under 0\.3 m apart"):
        draw(dataset, {"C": shapely.LineString([(5, 0), (5, 0.1)])}, DrawnGates)
    with pytest.raises(Question, match="may bar the way, or be where people are counted"):
        load(workspace, write(workspace, file.read_bytes(), "lines.geojson"))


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
