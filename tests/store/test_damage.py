"""Each kind of damage gives a message, and the way that the message names mends it."""

import json
import os
import re
import shlex
import shutil

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from streamlit.testing.v1 import AppTest

from ridelens.analytics.engine import cache
from ridelens.data import loading, sql
from ridelens.data.demo import concourse
from ridelens.data.demo.generate import make_demo
from ridelens.data.errors import StoreError
from ridelens.data.reading.kinds import kinds
from ridelens.data.store import boards, results
from ridelens.data.tracks import stored
from ridelens.data.tracks.drawn import DrawnZones
from tests.support import ROOT, cli, load, records, rides_of, write
from tests.walking.making import all_points

NAME = "my town"
PIN = boards.Pin(exhibit="overview.week", note="Keep me")


def remove(path):
    path.unlink()


def remove_folder(path):
    shutil.rmtree(path.parent)


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite(path):
    path.write_bytes(b"\xff" * path.stat().st_size)


def overwrite_all_but_the_footer(path):
    content = path.read_bytes()
    footer = int.from_bytes(content[-8:-4], "little") + 8
    path.write_bytes(content[:4] + b"\xff" * (len(content) - footer - 4) + content[-footer:])


HARMS = [remove, remove_folder, cut_short, overwrite]
every_harm = pytest.mark.parametrize("harm", [*HARMS, overwrite_all_but_the_footer])


def rides_file(workspace, name, origin):
    return write(workspace, f"card,start,origin\n1,2025-03-10 08:00:01,{origin}", name)


def source_file(dataset, name, table):
    (source,) = (source for source in dataset.manifest.sources if source.name == name)
    return dataset.folder / "sources" / source.id / f"{table}.parquet"


def refusal(action, *arguments):
    with pytest.raises(StoreError) as raised:
        action(*arguments)
    return str(raised.value)


def follow(message):
    """Run the command that a message names, and return what it says."""
    ran = cli(*shlex.split(re.search(r"`ridelens (.*?)`", message)[1]))
    assert ran.code == 0, ran.err
    return ran.err


def change_a_rule(workspace):
    return loading.change_rules(workspace, NAME, lambda old: old.changed(min_seconds=5))


def check_holds(workspace, origins):
    dataset = workspace.open(NAME)
    assert rides_of(dataset, "origin") == [(origin,) for origin in origins]
    assert boards.boards(dataset) == {"Council": (PIN,)}


@pytest.fixture
def files(workspace):
    return rides_file(workspace, "march.csv", "A"), rides_file(workspace, "april.csv", "B")


@pytest.fixture
def town(workspace, files):
    """Two loads and a board."""
    for file in files:
        load(workspace, file, name=NAME)
    return boards.edit(workspace, NAME, "Council", lambda pins: [PIN])


@every_harm
@pytest.mark.parametrize("table", ["rides-0", "stations"])
def test_a_damaged_build_is_made_again(workspace, town, harm, table):
    query = f"FROM {table.removesuffix('-0')}"
    town.select(query)
    harm(town.tables / f"{table}.parquet")
    message = refusal(town.query, query)
    assert "built from march.csv and april.csv" in message
    assert refusal(town.select, query) == message
    assert "built it again: 2 rides" in follow(message)
    check_holds(workspace, "AB")


def test_the_command_line_gives_the_message(town):
    cut_short(town.tables / "rides-0.parquet")
    ran = cli("run", NAME, "overview")
    assert (ran.code, ran.err.strip()) == (2, refusal(town.query, "FROM rides"))


def test_a_change_does_not_keep_a_damaged_build(workspace, town):
    remove(town.tables / "rides-0.parquet")
    loading.change_rules(workspace, NAME, lambda old: old.changed(country="MX"))
    check_holds(workspace, "AB")


def test_a_build_that_is_gone_is_damage_only_while_the_manifest_names_it(workspace, town):
    shutil.rmtree(town.tables)
    follow(refusal(town.check_current))
    assert "has changed" in refusal(town.check_current)
    assert "has changed" in refusal(town.query, "FROM rides")
    workspace.delete(NAME)
    assert "has changed" in refusal(town.select, "FROM rides")


@every_harm
def test_a_damaged_source_stops_every_rebuild_until_it_is_loaded_again(
    workspace, town, files, harm
):
    def try_a_rule():
        with loading.trying_rules(workspace, town, town.rules.changed(min_seconds=5)):
            pass

    harm(source_file(town, "march.csv", "rows"))
    messages = {
        refusal(change_a_rule, workspace),
        refusal(try_a_rule),
        refusal(loading.undo, workspace, NAME, 2),
        refusal(lambda: load(workspace, rides_file(workspace, "may.csv", "C"), name=NAME)),
        refusal(loading.repair, workspace, NAME),
    }
    assert ["load march.csv into this dataset again" in message for message in messages] == [True]
    assert workspace.open(NAME).manifest == town.manifest

    load(workspace, files[0], name=NAME)
    change_a_rule(workspace)
    loading.repair(workspace, NAME)
    check_holds(workspace, "AB")


def test_the_load_of_a_damaged_source_can_be_undone(workspace, town):
    overwrite(source_file(town, "march.csv", "places"))
    overwrite(town.tables / "rides-0.parquet")
    assert "Undone" in follow(refusal(town.query, "FROM rides"))
    check_holds(workspace, "B")


@pytest.fixture
def both_damaged(workspace, town, files):
    """The message after an attempt to mend just one of two damaged sources."""
    cut_short(source_file(town, "march.csv", "rows"))
    overwrite_all_but_the_footer(source_file(town, "april.csv", "rows"))
    return refusal(lambda: load(workspace, files[0], name=NAME))


def test_several_damaged_sources_are_loaded_again_together(workspace, files, both_damaged):
    assert "april.csv and march.csv" in both_damaged
    assert "all in one load" in both_damaged
    load(workspace, *files, name=NAME)
    check_holds(workspace, "AB")


def test_several_damaged_sources_can_be_discarded(workspace, both_damaged):
    assert "taken out: march.csv and april.csv" in follow(both_damaged)
    check_holds(workspace, "")


def test_discarding_keeps_the_sound_files_of_a_load(workspace, files):
    remove(source_file(load(workspace, *files, name=NAME), "march.csv", "rows"))
    follow(refusal(change_a_rule, workspace))
    assert rides_of(workspace.open(NAME), "origin") == [("B",)]


def test_a_file_that_may_not_be_opened_is_not_discarded(workspace, town, monkeypatch):
    locked, open_file = source_file(town, "march.csv", "rows"), type(town.folder).open

    def guarded(path, *arguments, **options):
        if path == locked:
            raise PermissionError(13, "Permission denied")
        return open_file(path, *arguments, **options)

    monkeypatch.setattr(type(locked), "open", guarded)
    assert "Permission denied" in refusal(loading.repair, workspace, NAME, True)
    assert workspace.open(NAME).manifest == town.manifest


def test_the_message_recalls_the_answers_about_a_file(workspace):
    dataset = load(workspace, "card,start,origin\n1,08:00:01,A", name=NAME, date="2025-03-10")
    remove(source_file(dataset, "file1.csv", "rows"))
    assert "file1.csv was read with date=2025-03-10." in refusal(change_a_rule, workspace)


def test_a_damaged_demo_is_made_again(workspace):
    remove(source_file(make_demo(workspace, NAME, 100)[0], "rides.csv", "rows"))
    follow(refusal(change_a_rule, workspace))
    assert change_a_rule(workspace).facts.rides > 0


def districts(dataset):
    return len(dataset.select(f"FROM {sql.parquet(*dataset.parts('districts', 'zones'))}"))


def walked(dataset):
    """From the source itself, and not from its sorted copy."""
    shutil.rmtree(dataset.tables / "results", ignore_errors=True)
    cache.forget()
    return all_points(dataset).x.tolist()


WALL = {"type": "LineString", "coordinates": [[0, 0], [9, 0]]}
WALK = "track,t,x,y\n" + "".join(f"7,{t},{1.2 * t},1\n" for t in range(30))
OTHER_KINDS = {
    "districts": ("d.geojson", concourse.geojson({"North": (1, 1, 1.1, 1.1)}), districts),
    "zones": (
        "z.geojson",
        concourse.geojson({"Door": (0, 0, 5, 5)}),
        lambda dataset: stored.shapes(dataset, "zones"),
    ),
    "gates": (
        "g.geojson",
        concourse.geojson({"Gate": ((0, 0), (0, 5))}),
        lambda dataset: stored.shapes(dataset, "gates"),
    ),
    "tracks": ("t.csv", WALK, walked),
    "labels": ("l.csv", "track,abnormal\n7,1", stored.labels),
    "walls": (
        "w.geojson",
        json.dumps(
            {
                "type": "FeatureCollection",
                "features": [{"type": "Feature", "properties": {}, "geometry": WALL}],
            }
        ),
        stored.walls,
    ),
}


@pytest.mark.parametrize("harm", [remove, overwrite_all_but_the_footer])
@pytest.mark.parametrize("kind", OTHER_KINDS)
def test_a_source_that_is_queried_as_it_was_read_is_named_and_mended(workspace, kind, harm):
    name, content, read = OTHER_KINDS[kind]
    file = write(workspace, content, name)
    dataset = load(workspace, file, kind=kind, name=NAME)
    expected = read(dataset)
    (path,) = (dataset.folder / "sources").glob("*/*")
    assert (path.stem,) == kinds()[kind].writes
    harm(path)
    assert f"load {name} into this dataset again" in refusal(read, dataset)
    assert read(load(workspace, file, kind=kind, name=NAME)) == expected


COUNTED = {
    "counts": "station,time,entries\nA,2025-03-10 08:00,5\nA,2025-03-10 09:00,6",
    "flows": "origin,destination,riders\nA,B,5\nB,A,6",
    "visits": "trip,station,time,entries\n1,A,2025-03-10 08:00,5\n1,B,2025-03-10 08:05,6",
}


def counted(dataset):
    return dataset.query("FROM counted").riders.sum()


@pytest.mark.parametrize("kind", COUNTED)
def test_counted_riders_are_built_again_or_loaded_again(workspace, kind):
    file = write(workspace, COUNTED[kind], "c.csv")
    dataset = load(workspace, file, kind=kind, name=NAME)
    overwrite_all_but_the_footer(dataset.tables / "counted.parquet")
    follow(refusal(counted, dataset))
    dataset = workspace.open(NAME)
    assert counted(dataset) == 11

    remove(dataset.tables / "visits.parquet")
    assert "Press Repair" in refusal(counted, dataset)
    cut_short(source_file(dataset, "c.csv", kind))
    assert "load c.csv into this dataset again" in refusal(loading.repair, workspace, NAME)
    assert counted(load(workspace, file, kind=kind, name=NAME)) == 11


@every_harm
def test_a_damaged_result_is_removed_and_made_again(town, harm):
    def result(key):
        return results.folder(town, key, lambda: {"rows": pa.table({"n": [1, 2]})}) / "rows.parquet"

    path, other = result("mine"), result("other")
    harm(path)
    assert "will be made again" in refusal(town.select, f"FROM {sql.parquet(path)}")
    assert (path.parent.exists(), other.exists()) == (False, True)
    assert records(town.select(f"FROM {sql.parquet(result('mine'))}")) == [(1,), (2,)]


def test_a_mistake_in_a_query_is_not_called_damage(town):
    with pytest.raises(duckdb.BinderException):
        town.select("SELECT nothing FROM rides")
    with pytest.raises(duckdb.ConversionException):
        town.select("SELECT origin::INTEGER FROM rides, t", t=pd.DataFrame({"n": [1]}))


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_document_is_set_aside_and_the_others_stay(workspace, town, harm):
    dataset = DrawnZones(shapes={}).save(workspace, NAME)
    path = dataset.folder / "documents" / dataset.manifest.documents[DrawnZones.NAME] / "content"
    harm(path)
    left = [path.read_bytes()] if path.exists() else []
    message = refusal(dataset.diagnosis.document, DrawnZones.NAME)
    assert "the drawn zones cannot be read" in message
    assert "no longer in use: the drawn zones" in follow(message)

    assert DrawnZones.of(change_a_rule(workspace)) is None
    assert [file.read_bytes() for file in dataset.folder.glob("damaged/*")] == left
    check_holds(workspace, "AB")


@pytest.mark.parametrize("harm", [remove, cut_short])
def test_damaged_boards_are_named_wherever_they_are_read(workspace, town, harm):
    harm(town.folder / "documents" / town.manifest.documents["boards"] / "content")
    message = refusal(boards.boards, town)
    assert "the boards cannot be read" in message
    assert refusal(boards.edit, workspace, NAME, "Council", list) == message


def test_the_data_page_names_the_damage_and_repairs_it(workspace, town):
    def said():
        return " ".join(element.proto.body for element in app.get("html"))

    cut_short(town.tables / "rides-0.parquet")
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.run().switch_page("pages/data.py").run()
    assert "Press Repair on the Data page" in said()
    app.button(key=f"confirm-repair-{NAME}").click().run()
    assert "built it again" in said()
    assert "is damaged" not in said()
    check_holds(workspace, "AB")
