"""Parquet and JSON, as warehouses and portals write them, give the cells of the plain table."""

import datetime as dt
import json
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ridelens.data.errors import InputError
from ridelens.data.reading.files import stage_files
from tests.support import staged, write

NAMES, ROWS = ("station", "riders"), [("A", "5"), ("B", "7")]
RECORDS = [{"station": "A", "riders": 5}, {"station": "B", "riders": 7.0}]
LISTS = [["A", 5], ["B", 7]]
FIELDS = [{"id": name, "name": name} for name in (*NAMES, "x", "y")]
FORMS = {
    "records": RECORDS,
    "wrapped": {"meta": {"page": 1}, "result": {"rows": RECORDS}},
    "ArcGIS": {"fields": FIELDS, "features": [{"attributes": record} for record in RECORDS]},
    "CKAN": {
        "success": True,
        "result": {"fields": FIELDS, "records": [{"_id": 1} | r for r in RECORDS], "total": 2},
    },
    "CKAN's dump": {"fields": [{"id": "_id"}, *FIELDS[:2]], "records": [[1, *r] for r in LISTS]},
    "Socrata": {
        "meta": {"view": {"columns": [{"name": "id", "fieldName": ":id"}, *FIELDS[:2]]}},
        "data": [["row-1", *row] for row in LISTS],
    },
    "columns and data": {"columns": NAMES, "index": [0, 1], "data": LISTS},
    "lists under a header": [NAMES, *LISTS],
    "a list for each column": {"station": ["A", "B"], "riders": [5, 7]},
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_json(workspace, form):
    assert staged(workspace, write(workspace, json.dumps(FORMS[form]), "a.json")) == (NAMES, ROWS)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt"])
def test_json_lines(workspace, name):
    lines = "".join(json.dumps(record) + "\r\n" for record in RECORDS)
    assert staged(workspace, write(workspace, lines, name)) == (NAMES, ROWS)
    with pytest.raises(InputError, match=r"cannot be read as JSON.*line 3"):
        staged(workspace, write(workspace, lines + '{"station": ', name))


@pytest.mark.parametrize(
    ("document", "header", "rows"),
    [
        (
            [{"card": 1, "start": {"time": 8, "stop": "A"}, "end": {"time": 9}}],
            ("card", "start time", "start stop", "end time"),
            [("1", "8", "A", "9")],
        ),
        (
            [{"station": s, "hours": [{"hour": 8}, {"hour": 9}]} for s in "AB"],
            ("hour", "station"),
            [("8", "A"), ("9", "A"), ("8", "B"), ("9", "B")],
        ),
        (
            {"A": [{"hour": 8}, {"hour": 9}], "B": [{"hour": 7}]},
            ("hour", "key"),
            [("8", "A"), ("9", "A"), ("7", "B")],
        ),
    ],
)
def test_nesting_loses_no_field_and_no_record(workspace, document, header, rows):
    assert staged(workspace, write(workspace, json.dumps(document), "a.json")) == (header, rows)


def test_one_page_of_a_portal_s_answer_says_so(workspace, tmp_path):
    path = write(workspace, json.dumps(FORMS["ArcGIS"] | {"exceededTransferLimit": True}), "a.json")
    assert "one page of a longer answer" in stage_files([path], tmp_path)[0].notes[0]


CARD = uuid.UUID("8ab2c5cd-dc10-48cb-869c-cebb7e02a4c4")
NOON = dt.datetime(2025, 3, 17, 12)
TYPED = [
    (pa.array([CARD.bytes], pa.uuid()), str(CARD)),
    (pa.array([b"\x00\xff\x01"]), "00ff01"),
    (pa.array(["Łódź".encode()], pa.large_binary()), "Łódź"),
    (pa.array([12.0]).dictionary_encode(), "12"),
    *(
        (pa.array([Decimal(text)], pa.decimal128(38, 10)), text)
        for text in ("100", "0", "2.05", "100000000000000001")
    ),
    (pa.array([NOON]), "2025-03-17 12:00:00"),
    (pa.array([NOON.replace(microsecond=500_000)]), "2025-03-17 12:00:00.500000"),
    (pa.array([NOON], pa.timestamp("us", "UTC")), "2025-03-17 12:00:00Z"),
    (pa.array([NOON], pa.timestamp("us", "Asia/Tokyo")), "2025-03-17 21:00:00+0900"),
    (pa.array([{"id": 7}]), "7"),
]


def test_each_type_of_parquet(workspace, tmp_path):
    columns = {f"c{at}": column for at, (column, _) in enumerate(TYPED)}
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    assert staged(workspace, path)[1] == [tuple(text for _, text in TYPED)]


def test_spark_s_old_timestamps_are_in_utc(workspace, tmp_path):
    table = pa.table({"start": [NOON]}, metadata={"org.apache.spark.version": "3.5"})
    pq.write_table(table, path := tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert staged(workspace, path)[1] == [("2025-03-17 12:00:00Z",)]


def test_partition_folders_give_columns_of_one_table(workspace, tmp_path):
    table = pa.table({"riders": [5, 5, 7], "day": ["1", "2", "2"], "line": ["A/B", "A/B", None]})
    pq.write_to_dataset(table, tmp_path / "export", ["day", "line"])
    (tmp_path / "export" / "_SUCCESS").touch()
    assert staged(workspace, tmp_path / "export") == (
        ("riders", "day", "line"),
        [("5", "1", "A/B"), ("5", "2", "A/B"), ("7", "2", None)],
    )
    days = [stage_files([part], tmp_path)[0] for part in tmp_path.glob("export/*/line=A*")]
    assert len({day.digest for day in days}) == 2
