import gzip
import shutil

import pytest

from ridelens.data.errors import InputError, Question
from ridelens.data.tracks.following import Tail

HEADER = "track,time_s,x_m,y_m\n"


def lines(*times):
    return "".join(f"1,{time},{time}.5,2\n" for time in times)


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode("latin-1"))


def times(tail):
    return [int(t) for _ in range(3) for t in tail.read().t]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "sensor").mkdir()
    return tmp_path / "sensor" / "hall.csv"


def test_a_line_counts_once_it_is_whole(path):
    tail, seen = Tail(path, 3600), []
    assert times(tail) == []
    text = HEADER + lines(1, 2, 3, 4)
    for start in range(0, len(text), 7):
        append(path, text[start : start + 7])
        seen += [(row.t, row.x, row.y) for row in tail.read().itertuples()]
    assert seen == [(t, t + 0.5, 2) for t in (1, 2, 3, 4)]
    assert tail.unreadable == 0


@pytest.mark.parametrize("follow_folder", [False, True])
@pytest.mark.parametrize("rotate", [shutil.move, shutil.copy])
def test_rotation_loses_and_repeats_nothing(path, rotate, follow_folder):
    tail = Tail(path.parent if follow_folder else path, 3600)
    append(path, HEADER + lines(1, 2))
    assert times(tail) == [1, 2]
    append(path, lines(3))
    rotate(path, f"{path}.1")
    path.write_text(HEADER + lines(4, 5, 6, 7))
    assert times(tail) == [3, 4, 5, 6, 7]
    assert times(Tail(tail.path, 3600)) == [1, 2, 3, 4, 5, 6, 7], "as after our own restart"


def test_a_writer_that_keeps_its_file_open_writes_no_header_after_rotation(path):
    tail = Tail(path, 3600)
    append(path, HEADER + lines(1, 2))
    assert times(tail) == [1, 2]
    path.write_text(lines(3, 4))
    assert times(tail) == [3, 4]


def test_a_file_that_starts_over_is_read_from_the_top(path):
    tail = Tail(path, 3600)
    append(path, HEADER + lines(1, 2, 3))
    assert times(tail) == [1, 2, 3]
    path.write_text(HEADER + lines(1))
    assert times(tail) == [1]


def test_junk_is_counted_and_holds_nothing_up(path):
    tail = Tail(path, 3600)
    append(path, HEADER + lines(1))
    assert times(tail) == [1]
    append(path, f'1,2,2.{HEADER}"1,3\n\xff\x00\n1.2E+17,9,1,1\n{HEADER}\n{lines(4)}')
    assert times(tail) == [4]
    assert tail.unreadable == 4


def test_a_sensor_is_read_like_a_file_that_is_loaded(path):
    append(path, "# id frame x/cm y/cm z/cm\n1 50 120 30 170\n")
    with pytest.raises(Question, match="frame rate"):
        Tail(path, 3600).read()
    tail = Tail(path, 3600, answers={"frame_rate": "25"})
    assert tail.read().values.tolist() == [["1", 2, 1.2, 0.3]]
    append(path, "1 75 220 30 170\n")
    assert tail.read().values.tolist() == [["1", 3, 2.2, 0.3]]


def test_a_compressed_file_is_said_to_be_one(tmp_path):
    (path := tmp_path / "sensor.csv.gz").write_bytes(gzip.compress((HEADER + lines(1, 2)).encode()))
    with pytest.raises(InputError, match="is compressed"):
        Tail(path, 3600).read()
