"""A bad file gets a message that names the file, the row and the cause, and changes nothing."""

import gzip
import io
import zipfile

import pytest

from ridelens.data.errors import InputError, Question
from ridelens.data.reading import limits
from tests.support import load, rides_of, write

GOOD = "card,start,origin\n1,2025-03-10 08:00:01,A\n"
ROW = "2,2025-03-10 09:00:01,B\n"


def zipped(data):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("rides.csv", data)
    return archive.getvalue()


CASES = {
    "empty": (b"", "has no rows of data"),
    "header alone": ("card,start,origin\n", "has no rows of data"),
    "no time column": ("card,origin\n1,A\n", "no column was recognised as the start time"),
    "no times": ("card,start,origin\n1,soon,A\n", "row 2: “soon” in start is not a date and time"),
    "dates alone": ("card,start,origin\n1,2025-03-10,A\n", "holds dates, but no times of day"),
    "swapped": (
        "start,end,origin\n2025-03-10 09:00,2025-03-10 08:00,A\n",
        "row 2: it ends before it starts",
    ),
    "open quote": (
        GOOD + '3,2025-03-10 08:30:01,"C\n' + ROW * 3,
        "row 3: a quotation mark is opened",
    ),
    "two stray quotes": (GOOD + '3,"x\n' + ROW + '4,y",D\n', "row 3: a quotation mark is opened"),
    "rounded ids": (
        GOOD + "1.23457E+17,2025-03-10 09:00:01,B\n",
        "row 3: the ids in card were rounded",
    ),
    "cut gzip": (gzip.compress((GOOD + ROW * 999).encode())[:-20], "is damaged or cut short"),
    "cut zip": (zipped(GOOD)[:-30], "is damaged or cut short"),
    "cut parquet": (b"PAR1 and no more", "cannot be read as Parquet"),
    "cut workbook": (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 9, "is not text"),
    "long line": (
        GOOD + "x" * (limits.LINE_CHARACTERS + 1),
        "row 3: the line is longer than the limit",
    ),
    "too wide": ("a," * limits.COLUMNS + "b\n" + "1," * limits.COLUMNS + "1", "the limit is 2,000"),
    "bomb": (zipped(b"\n" * 110_000_000), "unpacks to over 200 times its size"),
    "projected": (
        "start,origin,lat,lon\n2025-03-10 09:00,A,5334210,691603\n",
        "row 2: the coordinates",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal(workspace, case):
    content, cause = CASES[case]
    before = load(workspace, GOOD, name="kept")
    with pytest.raises(InputError, match=rf"^bad\.csv.*{cause}"):
        load(workspace, GOOD + ROW, write(workspace, content, "bad.csv"), kind="rides", name="kept")
    assert workspace.open("kept") == before
    assert not list((workspace.root / "scratch").iterdir())


def test_a_failed_first_load_leaves_no_dataset(workspace):
    with pytest.raises(InputError):
        load(workspace, "nothing,here\n1,2", name="new")
    assert workspace.names() == []


def test_two_columns_that_fit_equally_are_asked_about_and_the_answer_is_remembered(workspace):
    header = "start,origin a,origin b\n"
    with pytest.raises(Question) as raised:
        load(workspace, header + "2025-03-10 08:00,A,X")
    assert (raised.value.option, list(raised.value.choices)) == ("origin", ["origin a", "origin b"])
    load(workspace, header + "2025-03-10 08:00,A,X", name="x", columns={"origin": "Origin B"})
    dataset = load(workspace, "ORIGIN B,start,Origin_A\nY,2025-04-10 08:00,B", name="x")
    assert rides_of(dataset, "origin") == [("X",), ("Y",)]


def test_quotes_and_wildcards_in_names_and_cells_stay_text(workspace):
    content = 'start,origin,"fare type""; --"\n2025-03-10 08:00,x\'); DROP TABLE rides; --,O\'Neil'
    path = write(workspace, content, "it's [a] *file*.csv")
    dataset = load(workspace, path, exclude_types="d'Arcy")
    assert rides_of(dataset, "origin, rider_type") == [("x'); DROP TABLE rides; --", "O'Neil")]
