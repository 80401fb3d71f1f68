"""Origin-destination tables, long and as a matrix."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.data.errors import Question
from tests.counts.test_grains import held
from tests.support import load, write

PAIRS = "origin, destination"
MATRIX = "{},A,B,C,Total\nA,0,1,2,3\nB,4,0,5,9\nC,6,7,0,13\nTotal,10,8,7,25"
FROM_ROWS = [
    ("A", "B", 1),
    ("A", "C", 2),
    ("B", "A", 4),
    ("B", "C", 5),
    ("C", "A", 6),
    ("C", "B", 7),
]
FROM_COLUMNS = sorted((b, a, riders) for a, b, riders in FROM_ROWS)


def flows(dataset):
    return held(dataset, PAIRS, "kind = 'flows' AND riders > 0")


@pytest.mark.parametrize(
    ("corner", "expected"),
    [("From \\ To", FROM_ROWS), ("Origin", FROM_ROWS), ("Exit station", FROM_COLUMNS)],
)
def test_a_corner_says_which_way_a_matrix_runs(workspace, corner, expected):
    assert flows(load(workspace, MATRIX.format(corner))) == expected


def test_a_matrix_that_does_not_say_is_asked_about(workspace):
    with pytest.raises(Question, match="Who is counted in the row A, under B"):
        load(workspace, MATRIX.format(""))
    assert flows(load(workspace, MATRIX.format(""), matrix_rows="destinations")) == FROM_COLUMNS


@settings(max_examples=6)
@given(st.lists(st.integers(11, 9_000), min_size=16, max_size=16), st.booleans())
def test_a_matrix_equals_the_list_of_its_cells(workspace, numbers, numbered):
    names = ["12", "16", "19", "24"] if numbered else list("WXYZ")
    grid = [numbers[at : at + 4] for at in range(0, 16, 4)]
    lines = [["from", *names, "Exits"]]
    lines += [[name, *row, sum(row)] for name, row in zip(names, grid, strict=True)]
    lines += [["Entries", *map(sum, zip(*grid, strict=True)), sum(numbers)]]
    text = "\n".join(",".join(map(str, line)) for line in lines)
    cells = [(a, b, grid[i][j]) for i, a in enumerate(names) for j, b in enumerate(names)]
    assert flows(load(workspace, text)) == cells


def test_a_weight_may_be_of_any_size(workspace):
    text = "date,hour,origin,destination,riders\n2025-03-03,8,A,B,40000\n2025-03-03,9,B,A,12.5"
    assert held(load(workspace, text), "origin, hour") == [("A", 8, 40000), ("B", 9, 12.5)]


def test_a_title_gives_the_typical_day_and_its_month(workspace):
    path = write(workspace, "origin,destination,riders\nA,B,2.5", "od_weekday_201810.csv")
    assert held(load(workspace, path), "grain, day_type, last_day::TEXT") == [
        ("typical", "working", "2018-10-31", 2.5)
    ]


def test_rides_with_a_weekday_for_a_date_get_no_date(workspace):
    text = "weekday,origin,destination,start_time\nMon,A,B,08:01\nMon,A,B,08:01\nSat,B,A,17:12"
    assert held(load(workspace, text), "day, day_type, hour") == [
        (None, "Monday", 8, 2),
        (None, "Saturday", 17, 1),
    ]


def test_without_a_header_the_ends_are_asked_for(workspace):
    text = "2025-03-17,7,ALD,BIR,40\n2025-03-17,7,BIR,ALD,25\n2025-03-17,8,ALD,BIR,41"
    with pytest.raises(Question) as raised:
        load(workspace, text)
    assert raised.value.option == "origin"
    dataset = load(workspace, text, columns={"origin": "column 4"})
    assert flows(dataset) == [("ALD", "BIR", 25), ("BIR", "ALD", 81)]


def test_a_column_of_totals_with_no_heading_is_no_station(workspace):
    text = MATRIX.format("Origin").replace("C,Total", "C,")
    assert flows(load(workspace, text)) == FROM_ROWS
