import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from ridelens.analytics.walking import stages
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.live import sources
from ridelens.analytics.walking.live.board import read_board
from ridelens.analytics.walking.live.engine import Engine
from ridelens.data.demo import concourse
from ridelens.data.tracks.following import Tail
from tests.support import cli, records
from tests.walking.making import HALVES, STRAIGHT, along, judge, stored, verdicts, wanderers

COUNTS = ["origin", "destination", "window", "tracks", "abnormal"]


def add(engine, rows):
    engine.add(rows.track.to_numpy(object), rows[["t", "x", "y"]].to_numpy())


def live(engine):
    return sorted(records(engine.counts()[COUNTS]))


def batch(result):
    windows = result.windows
    return sorted(records(windows.assign(window=windows.start // 60)[COUNTS]))


def replay_of(result):
    alerted = result.windows.start[result.windows.alert]
    played = sources.recording(result.stored)
    return sources.Replay(played, result.judge, result.places, result.fixed, alerted)


def poll(following, wall_time):
    return list(following.steps(wall_time))


@given(wanderers(), st.integers(1, 50))
def test_live_equals_batch_however_the_rows_arrive(rows, at_once):
    by = judge(HALVES, stay_seconds=3, window_seconds=10)
    engine, arriving = Engine(by), rows.sort_values("t", kind="stable")
    for start in range(0, len(rows), at_once):
        add(engine, arriving[start : start + at_once])
    engine.end_walks()
    found = verdicts(rows, by)
    routed = found[found.fragment == ""].assign(window=lambda walks: walks.end // 10)
    counts = routed.groupby(COUNTS[:3]).abnormal.agg(["size", "sum"]).reset_index()
    assert live(engine) == records(counts)
    assert engine.tally["fragments"] == len(found) - len(routed)
    assert engine.tally["jumps"] == found.jumps.sum()


def test_a_replay_of_grand_central_equals_batch(grand_central):
    replay = replay_of(grand_central)
    for time in range(0, 4_850, 47):
        replay.seek(time)
    assert live(replay.engine) == batch(grand_central)


def test_the_board_alerts_in_the_spell_as_batch_does_and_seeks_back(demo):
    result = Walking.of(demo)
    replay, start = replay_of(result), concourse.START.astype(int)
    alert = result.windows[result.windows.alert].iloc[3]
    replay.seek(alert.start + 59.9)
    board = read_board(replay.engine)
    assert board.finding.startswith("Alert on Gates → East exit")
    assert board.routes.usual[0] == alert.usual
    assert board.tracks[0, -5:].sum() == board.routes.recent_tracks[0]
    replay.seek(start + 15 * 60)
    assert read_board(replay.engine).finding.startswith("No alert")
    replay.seek(start)
    assert read_board(replay.engine).finding.startswith("No walk")


def test_a_model_and_a_correction_count_live_as_in_batch(workspace, model):
    rows = concourse.sample(concourse.make_walks(seed=3, minutes=4))
    name = stored(workspace, rows, zones=concourse.ZONES).name
    (labels := workspace.root / "labels.csv").write_text("track,abnormal\n1,1\n2,1\n3,1\n")
    assert cli("load", name, "labels", labels).code == 0
    result = Walking.of(model.save(workspace, name))
    replay = replay_of(result)
    for time in range(0, 400, 9):
        replay.seek(time)
    assert len(result.fixed) == 3
    assert live(replay.engine) == batch(result)


def test_memory_stays_flat_and_an_id_can_be_used_again():
    engine, held = Engine(judge(usual_minutes=30)), []
    for number in range(120):
        add(engine, along(STRAIGHT, str(number % 20), 300 * number, hz=1))
        held.append((engine.points_held, len(engine.counts())))
    assert max(held[60:]) <= max(held[:30])
    assert (engine.tally["walks"], engine.tally["abnormal"]) == (119, 0)


def test_a_fed_file_is_followed_to_the_batch_result(demo, shelf, tmp_path, monkeypatch):
    monkeypatch.setenv("RIDELENS_HOME", str(shelf.root))
    assert cli("feed", "demo", tmp_path / "sensor.csv", "--speed", 20_000).code == 0
    result, tail = Walking.of(demo), Tail(tmp_path / "sensor.csv", 3600)
    following = sources.Following(tail, stages.judge(demo, result.settings))
    for _ in range(3):
        poll(following, tail.written_at + 6)
    assert tail.is_clock
    assert live(following.engine) == batch(result)

    (other := tmp_path / "mine.csv").write_text("track,time,x_m,y_m\n")
    assert cli("feed", "demo", other).code == 2
    assert other.read_text() == "track,time,x_m,y_m\n"


class Scripted:
    is_clock, written_at = False, 100.0

    def __init__(self, *reads):
        self.reads = list(reads)

    def read(self):
        return self.reads.pop(0) if self.reads else along(STRAIGHT)[:0]


def test_silence_ends_the_last_walk_and_is_measured():
    following = sources.Following(Scripted(along(STRAIGHT)), judge())
    poll(following, 100)
    poll(following, 104)
    assert following.engine.tally["walks"] == 0
    poll(following, 106)
    assert (following.engine.tally["walks"], following.heard_at) == (1, 100)


def test_a_wrong_timestamp_is_dropped_and_a_restart_keeps_ids_apart():
    first = along(STRAIGHT, start=1_000)
    first.loc[40, "t"] = 9e8
    script = Scripted(first[:41], first[41:], along(STRAIGHT[::-1], start=0))
    following = sources.Following(script, judge())
    for now in (100, 100, 100, 110):
        poll(following, now)
    assert (following.strays, following.restarts) == (1, 1)
    routes = read_board(following.engine).routes
    assert routes.set_index("route").recent_tracks.to_dict() == {"East → West": 1, "West → East": 0}
    assert not routes.recent_abnormal.any()


def test_a_hole_in_a_recording_is_silence(workspace):
    rows = pd.concat([along(STRAIGHT, "a"), along(STRAIGHT, "b", 500)])
    replay = replay_of(Walking.of(stored(workspace, rows)))
    replay.seek(216)
    assert np.isclose(replay.silent_seconds, 200)
