import numpy as np
import pandas as pd
import pytest

from ridelens.analytics.walking import stages
from ridelens.data.errors import InputError, Question
from ridelens.data.tracks import stored
from tests.support import cli, load, write
from tests.walking.making import STRAIGHT, all_points, along, as_file

ROWS = pd.concat([along(STRAIGHT, "7", 4), along([(20, 2), (0, 3)], "8", 6)], ignore_index=True)
ID, T, X, Y = (ROWS[column] for column in ROWS)
FRAME = (T * 25).round().astype(int)
CLOCK = pd.Timestamp("2025-03-17 08:00") + pd.to_timedelta((T * 1000).round(), "ms")


def text(head, *columns, between=" "):
    return head + "".join(between.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def table(**columns):
    return pd.DataFrame(columns)


MOT = text("", FRAME, ID, X * 100 - 30, Y * 100 - 170, ["60,170,1,-1,-1,-1"] * len(X), between=",")
FORMS = {
    "plain names": (table(track=ID, time=T, x=X, y=Y), {}),
    "centimetres": (table(PersonID=ID, t=T, posX_cm=X * 100, posY_cm=Y * 100), {}),
    "milliseconds": (table(id=ID, time_ms=T * 1000, x=X * 1000, y=Y * 1000), {"unit": "mm"}),
    "frames": (table(frame=FRAME, ped_id=ID, x=X, y=Y), {"frame_rate": 25}),
    "clock": (table(track=ID, timestamp=CLOCK, x=X, y=Y), {}),
    "date apart": (table(track=ID, date=CLOCK.dt.date, time=CLOCK.dt.time, x=X, y=Y), {}),
    "since 1970": (table(track=ID, time=T + 1.74e9, x=X, y=Y), {"timezone": "Asia/Seoul"}),
    "decimal commas": (as_file(ROWS).to_csv(sep=";", decimal=",", index=False), {}),
    "thousands": (table(id=ID, t=T, x_mm=(X * 1000).map("{:,.1f}".format), y_mm=Y * 1000), {}),
    "PeTrack": (text("# framerate: 25 fps\n# id frame x/cm y/cm z/cm\n", ID, FRAME, X * 100, Y * 100, X), {}),
    "a row of units": (text("t,id,name,x,y,goal_started\ns,,,cm,cm,\n", T, ID, ID, X * 100, Y * 100, 0 * X, between=","), {}),
    "a simulator's steps": (text("agentId simTime startX startY endX endY\n", ID, T, X, Y, X + 1, Y), {}),
    "run-together names": (table(pid=ID, t=T, px=X, py=Y, width=0.5, height=1.7), {}),
    "no header": (text("", T, ID, 0 * X + 1.7, X, Y, between=","), {"kind": "tracks"}),
    "pixels": (table(id=ID, t=T, x_px=X * 50, y_px=Y * 50), {"metres_per_pixel": 0.02}),
    "named boxes": (
        table(frame=FRAME, id=ID, bb_left=X * 100 - 30, bb_top=Y * 100 - 170, bb_width=60, bb_height=170),
        {"metres_per_pixel": 0.01, "frame_rate": 25},
    ),
    "MOT": (MOT, {"metres_per_pixel": 0.01, "frame_rate": 25}),
    "ETH": (
        text("", *(c.astype(float).map("{:16.7e}".format) for c in (FRAME, ID, X, 0 * X, Y, X, 0 * X, Y))),
        {"frame_rate": 25},
    ),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_points(workspace, form):
    content, answers = FORMS[form]
    dataset = load(workspace, content, **answers)
    points = all_points(dataset)
    assert stages.tracks(dataset).walks.track.tolist() == ["7", "8"]
    found = np.c_[points.t - points.t[0], points.x, points.y]
    assert found == pytest.approx(np.c_[T - T[0], X, Y], abs=1e-4)


@pytest.mark.parametrize(
    ("content", "answers", "option", "says"),
    [
        (table(id=ID, t=T, x=X * 100, y=Y * 100), {}, "unit", "does not give the unit"),
        (table(id=ID, t=T, x_m=X * 80, y_m=Y * 80), {}, "unit", "would walk at 100 m/s"),
        (table(id=ID, t=T, x=X, y=Y), {"unit": "mm"}, "unit", "would walk at 0.001"),
        (table(id=ID, frame=FRAME, x=X, y=Y), {}, "frame_rate", "counts frames"),
        (
            table(id=ID, frame=FRAME, x_m=X, y_m=Y),
            {"frame_rate": 250},
            "frame_rate",
            "walk at 1[23]",
        ),
        (table(id=ID, time=FRAME, x=X, y=Y), {}, "time_unit", "what do the numbers"),
        (table(id=ID, time=(T * 1000).round(), x=X * 1000, y=Y * 1000), {}, "time_unit", "count"),
        (MOT, {}, "metres_per_pixel", "in pixels.* suggest 0.01"),
        (MOT, {"metres_per_pixel": 0.01}, "frame_rate", "counts frames"),
        (MOT, {"metres_per_pixel": 1, "frame_rate": 25}, "metres_per_pixel", "would walk at 1"),
        (FORMS["no header"][0], {}, "kind", "What does"),
        (table(id=ID, time=CLOCK.dt.tz_localize("UTC"), x=X, y=Y), {}, "timezone", "UTC"),
        (table(id=ID, t=T, x=X), {}, "y", "recognised as the y"),
    ],
)
def test_what_a_file_leaves_open_is_asked(workspace, content, answers, option, says):
    with pytest.raises(Question, match=says) as asked:
        load(workspace, content, **answers)
    assert asked.value.option == option


def test_the_command_line_names_the_flag_and_an_odd_pace_can_be_insisted_on(workspace):
    path = write(workspace, as_file(ROWS.assign(x=X * 8)), "bikes.csv")
    refused = cli("load", "hall", "tracks", path)
    assert refused.code == 2
    assert "--set any_pace=true" in refused.err
    assert cli("load", "hall", "tracks", path, "--set", "any_pace=true").code == 0


def test_a_file_s_own_rate_and_unit_outrank_an_answer_about_an_earlier_file(workspace):
    bare = text("# id frame x y z\n", ID, FRAME * 2, X, Y, X)
    name = load(workspace, bare, frame_rate=50, unit="m").name
    points = all_points(load(workspace, FORMS["PeTrack"][0], name=name))
    assert (points.t.max(), points.x.max()) == pytest.approx((T.max(), 20))


def test_two_points_and_the_metres_between_them_give_the_scale_of_pixels(workspace):
    points = all_points(load(workspace, MOT, two_points="100,100,400,500,5", frame_rate=25))
    assert points.x.tolist() == pytest.approx(X.tolist(), abs=1e-4)
    for given in ("1,1,1,1,5", "0,0,3,4,0", "0,0,3,4"):
        with pytest.raises(InputError, match=r"(?i)two"):
            load(workspace, MOT, two_points=given, frame_rate=25)


def test_unreadable_rows_are_counted_and_the_first_is_named(workspace):
    rows = as_file(ROWS).astype(str)
    rows.loc[[3, 9], "y_m"] = "oops"
    dataset = load(workspace, rows)
    assert "The first is row 5: y_m holds no readable y" in dataset.manifest.sources[0].notes[0]
    assert stages.tracks(dataset).unreadable == 2
    with pytest.raises(InputError, match=r"file1\.csv, row 2: x_m holds no readable x"):
        load(workspace, rows.assign(x_m="far"), columns={"x": "x_m"})


def test_a_row_of_totals_is_no_track(workspace):
    dataset = load(workspace, as_file(ROWS).to_csv(index=False) + "Total,105,68,52\n")
    assert stages.tracks(dataset).walks.track.tolist() == ["7", "8"]


def test_tracks_loaded_twice_count_once(workspace):
    again = as_file(ROWS[T > 10])[::-1]
    tracks = stages.tracks(
        load(workspace, as_file(ROWS[T < 15]), again, as_file(ROWS).to_csv(sep="\t"))
    )
    assert tracks.walks.track.tolist() == ["7", "8"]
    assert tracks.points([0, 1]).x.tolist() == X.tolist()
    assert tracks.loaded_twice == tracks.rows_read - len(ROWS)


def test_a_walk_that_the_end_of_a_file_cuts_is_one_walk(workspace):
    tracks = stages.tracks(load(workspace, as_file(ROWS[T >= 12]), as_file(ROWS[T < 12])))
    assert tracks.walks.track.tolist() == ["7", "8"]
    assert tracks.walks.recording.nunique() == 1


def test_equal_ids_in_different_recordings_stay_apart(workspace):
    other = ROWS.assign(y=Y + X / 10)
    one_file = pd.concat([ROWS.assign(scene="a"), other.assign(scene="b")])
    next_day = pd.concat([ROWS, other.assign(t=T + 86_400)])
    for files, recordings in (([ROWS, other], 2), ([one_file], 2), ([next_day], 1)):
        tracks = stages.tracks(load(workspace, *map(as_file, files)))
        assert tracks.walks.track.tolist() == ["7", "8", "7 (2)", "8 (2)"]
        assert tracks.walks.recording.nunique() == recordings
        assert tracks.walks.points.sum() == 2 * len(ROWS)


@pytest.mark.parametrize("change", ["2025-03-30 01:00", "2025-10-26 01:00"])
@pytest.mark.parametrize("spelling", ["offsets", "local", "local, sorted by the clock", "UTC"])
def test_a_walk_across_a_clock_change_keeps_its_duration(workspace, change, spelling):
    """The same two ids walk across the change, three hours later, and the day before."""
    rows = pd.concat([ROWS.assign(t=T + later) for later in (-86_400, -10, 10_800)])
    moments = pd.Timestamp(change, tz="UTC") + pd.to_timedelta((rows.t * 1000).round(), "ms")
    local = moments.dt.tz_convert("Europe/Berlin")
    clock = local.dt.tz_localize(None)
    file = as_file(rows).iloc[:, [0, 2, 3]]
    file = file.assign(time={"offsets": local, "UTC": moments}.get(spelling, clock))
    file = file.sort_values("time") if "sorted" in spelling else file
    zone = {} if spelling == "offsets" else {"timezone": "Europe/Berlin"}
    points = all_points(load(workspace, file, **zone))
    walks = pd.Series(points.t).groupby(points.walk)
    durations = T.groupby(ID).max() - T.groupby(ID).min()
    assert (walks.max() - walks.min()).tolist() == pytest.approx([*durations] * 3, abs=1e-3)
    began = clock[~rows.duplicated(["track"]).to_numpy() | (rows.t.diff().abs() > 1).to_numpy()]
    assert sorted(pd.to_datetime(walks.min().round(), unit="s")) == sorted(began)


def test_labels_are_read_in_words_and_numbers_and_a_later_file_wins(workspace):
    dataset = load(
        workspace, "Track ID,Label\n007,Normal\n8,1.0\n9,\n", "track,abnormal\n8,FALSE\n"
    )
    assert stored.labels(dataset) == {"007": False, "8": False}
    with pytest.raises(InputError, match="row 3: “maybe” is not a label"):
        load(workspace, "track,abnormal\n1,1\n2,maybe\n")
    with pytest.raises(InputError, match="row 3: track 1 is labelled both"):
        load(workspace, "track,abnormal\n1,1\n1,0\n")


def test_lines_are_walls_and_a_point_is_refused(workspace):
    def features(*shapes):
        listed = ",".join(f'{{"type":"Feature","properties":{{}},"geometry":{s}}}' for s in shapes)
        return write(
            workspace, f'{{"type":"FeatureCollection","features":[{listed}]}}', "a.geojson"
        )

    line = '{"type":"LineString","coordinates":[[0,0],[9,0]]}'
    dataset = load(workspace, features("null", line, line))
    assert len(stored.walls(dataset)) == 2
    assert dataset.manifest.sources[0].account == "2 walls, 18 metres in all."
    with pytest.raises(InputError, match="feature 2 is no line"):
        load(workspace, features(line, '{"type":"Point","coordinates":[0,0]}'))
