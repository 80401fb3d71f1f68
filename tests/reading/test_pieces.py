"""A text file is read a piece at a time. Where the pieces end must not matter."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ridelens.data import sql
from ridelens.data.errors import InputError
from ridelens.data.reading import delimited
from ridelens.data.reading.vocabulary import MISSING

times = st.sampled_from([
    *["2025-03-10 08:00:05", "2024-02-29 23:59:59"] * 4,
    *["2025-03-10T08:00:05", "2025-02-30 08:00:05", "2025-03-10 25:10:00", " 2025-03-10 08:00:05"],
    *["2025-03-10", "2025-03-10 08:00:05.5", "2025-03-10 08:00+01", "", "N/A"],
])  # fmt: skip
words = st.text('ab é"\n,', max_size=4).filter(
    lambda word: word.count(",") < 2 and ' "' not in word
)
rows = st.lists(st.tuples(times, words, words, words), min_size=1, max_size=12)


def staged(folder, content, size, encoding="utf_8"):
    blocks = [content[at : at + size] for at in range(0, len(content), size)]
    table = delimited.read_delimited("x.csv", blocks, folder, encoding)
    with sql.connect() as con:
        cells = ", ".join(map(table.cell, table.header))
        return con.sql(f"SELECT row, {cells} FROM {table.source} ORDER BY row").fetchall()


@given(rows, st.integers(1, 200), st.sampled_from(["utf_8", "utf_16"]), st.sampled_from([2, 4]))
def test_cells_are_those_of_pythons_csv_reader(tmp_path, rows, size, encoding, width):
    rows = [("2025-03-10 08:00:05", "A", "B", "C"), *(row[:width] for row in rows)]
    csv.writer(text := io.StringIO()).writerows([("start", "origin", "line", "card"), *rows])
    expected = [
        (number, *(None if cell in ("", *MISSING) else cell for cell in [*cells, "", ""][:4]))
        for number, row in enumerate(rows, 2)
        if any(cells := [cell.strip() for cell in row])
    ]
    assert staged(tmp_path, text.getvalue().encode(encoding), size, encoding) == expected


def test_a_quotation_that_never_closes_names_its_row(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "LONGEST_QUOTE_BYTES", 100)
    row = "2025-03-10 08:00:05,A\n"
    content = f'start,origin\n{row * 70}2025-03-10 08:00:05,"B\n{row * 70}'.encode()
    with pytest.raises(InputError, match="row 72: a quotation mark is opened and never closed"):
        staged(tmp_path, content, 64)


def test_marks_and_surplus_cells_are_missing_but_can_be_shown_as_written(tmp_path):
    content = b"start,origin\n2025-03-10 08:00:05,NULL\n#VALUE!,B\nsoon,Old Town, East,,x\n"
    table = delimited.read_delimited("x.csv", [content], tmp_path, None)
    cells = [*map(table.cell, table.header), *map(table.as_written, table.header), table.surplus]
    with sql.connect() as con:
        rows = con.sql(f"SELECT {', '.join(cells)} FROM {table.source} ORDER BY row").fetchall()
    assert rows == [
        ("2025-03-10 08:00:05", None, "2025-03-10 08:00:05", "NULL", None),
        (None, "B", "#VALUE!", "B", None),
        ("soon", "Old Town", "soon", "Old Town", "East, x"),
    ]
    assert table.sample.isna().sum().tolist() == [1, 1]


@pytest.mark.parametrize(
    "content",
    [
        '"id,x,y,name"\n"1,2.5,3,Old"\n"2,4,5,Town"\n',
        'id,x,y,name\n"1,2.5,3,""Old"""\n2,4,5,Town\n',
        "id,x,y,name\n,m,m,\n1,2.5,3,Old\n2,4,5,Town\n",
        'id  x   y name\n 1  2.5 3 "Old"\n 2  4   5 Town\n',
        "id x y name\n[-] [m] [m] [-]\n1 2.5 3 Old\n2 4 5 Town\n",
    ],
)
def test_quoted_lines_rows_of_units_and_blanks_between_cells(tmp_path, content):
    table = delimited.read_delimited("x.csv", [content.encode()], tmp_path, None)
    assert table.header == ("id", "x", "y", "name")
    assert table.sample.values.tolist() == [["1", "2.5", "3", "Old"], ["2", "4", "5", "Town"]]


@pytest.mark.parametrize(
    "content", ["route,note\nm,-\n5,x\n", "a,b\nM,S\n5,5\n", "a,b\nm,s\n5,x\n"]
)
def test_codes_that_look_like_units_are_data(tmp_path, content):
    assert delimited.read_delimited("x.csv", [content.encode()], tmp_path, None).rows == 2
