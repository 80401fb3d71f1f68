import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.judge import RULES
from ridelens.analytics.walking.walls import Walls
from ridelens.data.demo import concourse
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.store.workspace import Workspace
from ridelens.figures import walking as figures
from ridelens.figures import walking_details
from ridelens.figures.exhibit import Exhibit, exhibits
from tests.support import cli, load, records, write
from tests.walking.making import (
    DOORS,
    HALVES,
    STRAIGHT,
    along,
    as_file,
    judge,
    stored,
    verdicts,
    wanderers,
)

WAYS = {
    None: STRAIGHT,
    "stay": [(0, 0), (10, 0, 12), (20, 0)],
    "pacing": [(0, 0), (10, 0), (7, 0), (20, 0)],
    "lapping": [(0, 0), (11, 0), (11, 2.2), (9, 2.2), (9, -0.3), (20, -0.3)],
    "inefficiency": [(0, 0), (10, 13), (20, 0)],
}


@pytest.mark.parametrize("rule", WAYS)
def test_each_rule_finds_its_own_way_of_walking(rule):
    found = verdicts(along(WAYS[rule])).iloc[0]
    assert [name for name in RULES if found[name]] == [rule] * bool(rule)
    assert (found.origin, found.destination, found.abnormal) == ("West", "East", bool(rule))


def test_a_straight_walk_westward_has_a_steady_heading():
    rows = along(STRAIGHT[::-1])
    rows["y"] += np.random.default_rng(0).normal(0, 0.01, len(rows))
    found = verdicts(rows).iloc[0]
    assert found.f4 < 2
    assert found.f2 == 1, "flicker across the border at y = 0 is no new visit"


def test_a_gap_is_bridged_only_if_the_person_reappears_nearby():
    stood, walked = along(WAYS["stay"]), along(STRAIGHT, track="2")
    rows = pd.concat([stood[~stood.t.between(8.1, 19.9)], walked[~walked.t.between(4, 11)]])
    found = verdicts(rows)
    assert records(found[["bridged", "gaps", "abnormal"]]) == [(1, 0, True), (0, 1, False)]


def test_a_way_round_a_wall_is_no_detour():
    wall = Walls([shapely.LineString([(10, -30), (10, 12)]).wkb])
    assert not verdicts(along(WAYS["inefficiency"]), judge(walls=wall)).abnormal[0]


def test_the_same_walks_at_2_5_and_20_hz_get_the_same_flags():
    walks = concourse.make_walks(seed=1, minutes=30)
    by = judge(concourse.ZONES)
    found = [verdicts(concourse.sample(walks, hz, seed=hz), by) for hz in (2, 5, 20)]
    flags = [each.abnormal for each in found]
    assert found[0].f5.median() == pytest.approx(found[2].f5.median(), abs=0.1)
    assert flags[0].sum() > 40
    assert flags[0].equals(flags[1])
    assert flags[0].equals(flags[2])


def test_faults_are_counted_and_change_no_verdict(workspace):
    rows = pd.concat([along(STRAIGHT, str(n), n) for n in range(20)], ignore_index=True)
    rows.loc[20, "y"], rows.loc[120, "x"] = 4.5, 9_000
    ghost, blip = along([(8, 0), (12, 0)], "ghost"), along([(5, 0)], "blip")
    result = Walking.of(stored(workspace, pd.concat([rows, rows[30:33], ghost, blip])))
    counts = result.checks.set_index("check")["count"]
    faults = ["duplicate times", "jumps", "points outside the hall", "fragments"]
    assert counts[faults].tolist() == [3, 1, 1, 2]
    assert sorted(result.fragments.track) == ["blip", "ghost"]
    assert records(result.routes[["tracks", "abnormal"]]) == [(20, 0)]


def test_pmi_goes_by_the_end_of_a_walk_and_an_empty_window_has_none(workspace):
    rows = [along(STRAIGHT, "a", 50), along(WAYS["stay"], "b", 60), along(STRAIGHT, "c", 200)]
    name = stored(workspace, pd.concat(rows)).name
    windows = cli("run", name, "walking", "--table", "windows").table
    assert records(windows[["start", "tracks", "pmi"]]) == [
        ("60", "2", "50.0"),
        ("180", "1", "0.0"),
    ]
    tracks = cli("run", name, "walking", "--table", "tracks").table
    assert list(tracks)[:11] == [
        "track",
        "origin",
        "destination",
        *(f"f{n}" for n in range(1, 8)),
        "abnormal",
    ]
    assert tracks.abnormal.tolist() == ["0", "1", "0"]


def test_the_central_zone_is_no_entrance_and_can_be_demanded(workspace):
    rows = [along(STRAIGHT, "a"), along([(0, 4), (20, 4)], "b"), along([(0, 0), (10, 0)], "c")]
    dataset = stored(workspace, pd.concat(rows), zones=DOORS | {"A0": (8, -2, 12, 2)})
    assert Walking.of(dataset).tracks.track.tolist() == ["a", "b"]
    assert Walking.of(dataset, through_centre=True).tracks.track.tolist() == ["a"]
    assert len(Walking.of(dataset, central_zone="none").tracks) == 3
    with pytest.raises(InputError, match="no zone B7"):
        Walking.of(dataset, central_zone="B7")["tracks"]


def test_tracks_alone_give_the_routes_that_were_walked(workspace):
    walks = concourse.make_walks(minutes=10)
    result = Walking.of(stored(workspace, concourse.sample(walks), zones=None))
    truth = [walks[int(track) - 1].origin for track in result.tracks.track]
    assert len(truth) > 0.95 * len(walks)
    assert len(set(zip(truth, result.tracks.origin, strict=True))) == len(set(truth))
    assert result.tracks.origin.nunique() == len(set(truth))
    assert "proposed" in " ".join(result.notes)


def test_zones_that_miss_the_tracks_give_a_cause_and_empty_tables(workspace):
    result = Walking.of(stored(workspace, along(STRAIGHT), zones={"Far": (50, 50, 60, 60)}))
    assert "Check that the zones are in metres" in result.finding
    filled = [name for name in result.tables() if len(result[name])]
    assert filled == ["fragments", "checks", "density", "levels", "zones"]


def test_a_dataset_without_tracks_says_what_to_load(workspace):
    with pytest.raises(CannotAnswer, match="no walking tracks"):
        Walking.of(load(workspace, "track,abnormal\n1,1\n"))


@pytest.mark.parametrize("rows", [along([(0, 0)]), along(WAYS["stay"])], ids=["a point", "a walk"])
def test_every_figure_is_drawn_from_the_least_data_and_shows_names_as_text(workspace, rows):
    result = Walking.of(stored(workspace, rows, zones={"<b>x</b>": (-1, -5, 21, 5)}))
    drawn = [walking_details.one_walk(result, 0), walking_details.track_ends(result)]
    every = [each for each in vars(figures).values() if isinstance(each, Exhibit)]
    drawn += [each.make(result) for each in every if each.applies_to(result)]
    assert len(drawn) >= 10
    for topic in ("crowding", "gates", "queues", "change", "stations"):
        assert "nan" not in result.with_settings(walk_topic=topic).finding
    assert not any("<b>x" in str(figure.to_dict()) for figure in drawn)


@settings(max_examples=settings().max_examples // 8)
@given(wanderers(), st.booleans(), st.booleans())
@example(pd.concat(along(WAYS["stay"], str(n), 9 * n) for n in range(20)), True, False)
def test_every_table_sentence_and_figure_is_made_of_any_few_walks(shelf, rows, has_zones, is_twice):
    files = [rows.assign(scene="a"), rows.assign(scene="b", y=rows.y + 1)][: 1 + is_twice]
    gates = write(shelf, concourse.geojson({"G": ((0.5, -9), (0.5, 9))}), "gates.geojson")
    zones = [write(shelf, concourse.geojson(HALVES), "zones.geojson")] * has_zones
    workspace = Workspace(gates.parent / "home")
    result = Walking.of(load(workspace, as_file(pd.concat(files)), gates, *zones, any_pace=True))
    assert all(isinstance(result[name], pd.DataFrame) for name in result.tables())
    for topic in ("routes", "crowding", "gates", "queues", "change", "stations"):
        own = result.with_settings(walk_topic=topic)
        assert not re.search(r"\b(nan|inf)\b", " ".join([own.finding, *own.notes]))
    for each in exhibits("walking").values():
        with suppress(CannotAnswer):
            each.draw(result)


def test_the_demo_s_spell_is_found_where_and_when_it_was_planted(demo):
    result = Walking.of(demo)
    assert (result.focus.origin, result.focus.destination) == concourse.SPELL_ROUTE
    assert abs(complex(*result.hotspot) - concourse.SIGN) < 2
    alerts = result.windows[result.windows.alert]
    minutes = (alerts.start - concourse.START.astype(int)) / 60
    assert set(zip(alerts.origin, alerts.destination, strict=True)) == {concourse.SPELL_ROUTE}
    assert minutes.between(concourse.SPELL_MINUTES[0], concourse.SPELL_MINUTES[1] + 5).all()

    planted = np.array([walk.way != "normal" for walk in concourse.make_morning()])
    assert (result.tracks.abnormal == planted[result.tracks.track.astype(int) - 1]).mean() > 0.99
