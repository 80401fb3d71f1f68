"""Every form of a file gives the clean file's rides."""

import csv
import datetime as dt
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.quality.analysis import Quality
from ridelens.data.errors import Question
from ridelens.data.reading import files
from ridelens.data.reading.bundling import bundles
from tests.support import load, rides_of, staged, write

NAMES = {
    "cp1252": ["Café Müller", "Niños Héroes", "Gare de l’Est"],
    "cp1250": ["Łódź Fabryczna", "Żabieniec", "Śródmieście"],
    "cp1251": ["Арбатская", "Киевская", "Парк Победы"],
    "cp1254": ["Kadıköy", "Şişli", "Bağcılar"],
    "cp1253": ["Σύνταγμα", "Ομόνοια", "Πειραιάς"],
    "cp950": ["台北車站", "忠孝復興", "市政府"],
    "cp932": ["高松築港", "片原町", "瓦町"],
    "gb18030": ["罗湖站", "国贸", "人民广场"],
    "cp949": ["서울역", "강남", "동대문"],
}
NAMES |= dict.fromkeys(
    ["utf_8", "utf_8_sig", "utf_16"], (*NAMES["cp1252"], 'Old "Town", East', "瓦町")
)
CARDS = ["007", "0042", "123456789012345678", "123456789012345679", "A-1"]
HEADERS = [
    ["card", "start", "end", "origin", "destination"],
    ["Card No.", "Boarding Time", "Alighting Time", "From Station", "To Station"],
    ["CARD_ID", "STARTTIME", "ENDTIME", "ORIGIN_STOP_ID", "DEST_STOP_ID"],
    ["tarjeta", "fechaInicio", "fechaFin", "estacionOrigen", "estacionDestino"],
]
EPOCH, EXCEL = dt.datetime(1970, 1, 1), dt.datetime(1899, 12, 30)
TIMES = {
    "iso": str,
    "iso with T and fractions": lambda t: f"{t:%Y-%m-%dT%H:%M:%S}.000",
    "offsets": lambda t: f"{t:%Y-%m-%dT%H:%M:%S}-05:00",
    "day first": lambda t: f"{t:%d/%m/%Y %H:%M:%S}",
    "month first": lambda t: f"{t.month}/{t.day}/{t.year} {t.hour % 12 or 12}:{t:%M:%S %p}",
    "dots": lambda t: f"{t:%d.%m.%Y %H.%M.%S}",
    "two-digit year": lambda t: f"{t:%d-%m-%y %H:%M:%S}",
    "month name": lambda t: f"{t:%a, %d %b %Y %H:%M:%S}",
    "slashes, year first": lambda t: f"{t.year}/{t.month}/{t.day} {t.hour}:{t:%M:%S}",
    "compact": lambda t: f"{t:%Y%m%d%H%M%S}",
    "compact with T": lambda t: f"{t:%Y%m%dT%H%M%S}",
    "excel serial": lambda t: f"{(t - EXCEL) / dt.timedelta(1):.8f}",
    "excel serial with comma": lambda t: f"{(t - EXCEL) / dt.timedelta(1):.8f}".replace(".", ","),
    "epoch": lambda t: str(int((t - EPOCH).total_seconds())),
    "epoch in ms": lambda t: str(int((t - EPOCH).total_seconds()) * 1000),
}


def clean_rides(names, seed=0):
    rides = []
    for number in range(12):
        start = dt.datetime(2025, 3, 9 + number, (seed + 5 * number) % 24, 57, 7 + number)
        a, b = names[number % len(names)], names[(number + 1) % len(names)]
        rides.append((CARDS[number % 5], start, start + dt.timedelta(minutes=9), a, b))
    return rides


def expected(rides):
    return sorted((card, str(start), str(end), a, b) for card, start, end, a, b in rides)


def packed(data, packing):
    if packing == "zip":
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr("export/rides.csv", data)
            file.writestr("__MACOSX/export/._rides.csv", b"\0\5\x16")
            file.writestr("notes.txt", "Exported on Monday\nby the ticketing system")
        return archive.getvalue()
    return gzip.compress(data) if packing == "gz" else data


@settings(max_examples=15)
@given(st.data())
def test_any_mixture_of_text_forms(workspace, data):
    def draw(*options):
        return data.draw(st.sampled_from(options))

    encoding, spelling = draw(*NAMES), draw(*TIMES)
    rides, header = clean_rides(NAMES[encoding], draw(*range(24))), draw(*HEADERS)
    paths = []
    for part in draw([rides], [rides[:7], rides[7:]]):
        order, pad, spell = data.draw(st.permutations(range(5))), draw("", " "), TIMES[spelling]
        rows = [
            header,
            *((card, spell(start), spell(end), a, b) for card, start, end, a, b in part),
        ]
        rows = [[f"{pad}{row[at]}{pad}" for at in order] for row in rows]
        rows.insert(3, draw([], [""] * 5))
        above = draw(
            [], [["Monthly report"], []], [["Period:", "March"], ["Rides by card", "", "", "", ""]]
        )
        below = draw([], [[], ["Total", "12"]], [rows[0]])
        text = io.StringIO()
        writer = csv.writer(
            text,
            delimiter=draw(",", ";", "\t", "|"),
            lineterminator=draw("\n", "\r\n", "\r"),
            quoting=draw(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        )
        writer.writerows([*above, *rows, *below])
        packing = draw("csv", "gz", "zip")
        paths.append(
            write(workspace, packed(text.getvalue().encode(encoding), packing), f"r.{packing}")
        )

    dataset = load(workspace, *paths, kind=draw("rides", "auto"), timezone="UTC")
    assert rides_of(dataset) == expected(rides)
    assert set(dataset.facts.set_aside) <= {"total or heading row"}
    read, *rest = Quality.of(dataset).funnel.rows
    assert read == sum(rest)


@pytest.mark.parametrize("spelling", TIMES)
def test_each_spelling_of_time(workspace, spelling):
    rides, spell = clean_rides(["A", "B"]), TIMES[spelling]
    table = pd.DataFrame(
        [(c, spell(s), spell(e), a, b) for c, s, e, a, b in rides], columns=HEADERS[0]
    )
    answers = {"timezone": "UTC"} if "epoch" in spelling else {}
    assert rides_of(load(workspace, table, **answers)) == expected(rides)


def test_a_workbook_with_a_title_and_a_sheet_of_notes(workspace):
    rides, book = clean_rides(NAMES["utf_8"]), openpyxl.Workbook()
    for row in [["Read me"], ["Exported monthly"]]:
        book.active.append(row)
    for title, part in (("First half", rides[:6]), ("Second half", rides[6:])):
        sheet = book.create_sheet(title)
        for row in [["Rides"], [], HEADERS[1], *part, ["Total", 6]]:
            sheet.append(row)
    book.save(path := write(workspace, b"", "rides.xlsx"))
    dataset = load(workspace, path, kind="rides")
    assert rides_of(dataset) == expected(rides)
    assert dataset.query("SELECT row FROM set_aside").row.tolist() == [10, 10]


def test_parquet_keeps_whole_ids_and_the_wall_clock_of_its_zone(workspace):
    start = pd.Timestamp("2025-03-10 08:00:05", tz="Asia/Tokyo")
    columns = {
        "card": [123456789012345678],
        "start": [start],
        "origin": [12.0],
        "destination": [12345678901.0],
    }
    pd.DataFrame(columns).to_parquet(path := write(workspace, b"", "rides.parquet"))
    assert rides_of(load(workspace, path)) == [
        ("123456789012345678", "2025-03-10 08:00:05", None, "12", "12345678901")
    ]


def test_a_foreign_letter_deep_in_a_file_decides_its_encoding(workspace, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 256)
    rows = [f"2025-03-10 08:{minute:02d}:00,Harbour" for minute in range(59)]
    text = "\n".join(["start,origin", *rows, "2025-03-10 09:00:00,Niños Héroes"])
    dataset = load(workspace, text.encode("cp1252"))
    assert set(rides_of(dataset, "origin")) == {("Harbour",), ("Niños Héroes",)}
    assert dataset.manifest.sources[0].options["encoding"] == "cp1252"


@pytest.mark.parametrize("name", ["Laë Nôlé-Meçvüré", "Tuë Rédä", "Дуни", "👩‍🔧 ✅"])
def test_valid_utf8_is_never_taken_for_something_else(workspace, name):
    assert rides_of(load(workspace, f"start,origin\n2025-03-10 08:00,{name}"), "origin") == [
        (name,)
    ]


@pytest.mark.parametrize("encoding", NAMES)
def test_each_encoding_is_read_unasked(workspace, encoding):
    names = pd.DataFrame({"id": 1, "name": NAMES[encoding]}).to_csv(index=False)
    _, rows = staged(workspace, write(workspace, names.encode(encoding)))
    assert [name for _, name in rows] == list(NAMES[encoding])


@pytest.mark.parametrize("answers", [{}, {"encoding": "utf_8"}])
def test_a_toss_up_or_a_wrong_encoding_is_asked_about_with_the_readings(workspace, answers):
    names = "station_id,name\n1,Forlì\n2,Cefalù\n3,Città Studi"
    with pytest.raises(Question) as asked:
        load(workspace, names.encode("cp1252"), **answers)
    assert asked.value.option == "encoding"
    assert asked.value.choices["cp1252"] == "Windows Western: Forlì, Cefalù, Città Studi"
    assert "utf_8" not in asked.value.choices


def test_a_feed_is_one_bundle_in_a_folder_or_dropped_loose(workspace):
    feed = {"stops.txt": "stop_id,stop_name\n1,Alder", "routes.txt": "route_id\n", "agency.txt": ""}
    loose = [write(workspace, text, name) for name, text in feed.items()]
    rides = write(workspace, "start,origin\n2025-03-10 08:00,1", "rides.txt")
    assert bundles([*loose, rides]) == [tuple(loose), (rides,)]
    for name, text in feed.items():
        rides.with_name(name).write_text(text)
    dataset = load(workspace, rides.parent)
    assert [source.kind for source in dataset.manifest.sources] == ["stations", "rides"]
    assert dataset.query("SELECT name FROM stations").name.tolist() == ["Alder"]


def test_the_guess_of_encoding_can_be_overruled(workspace):
    dataset = load(
        workspace, "start,origin\n2025-03-10 08:00,Łódź".encode("cp1250"), encoding="cp1250"
    )
    assert rides_of(dataset, "origin") == [("Łódź",)]


def test_spellings_of_one_id_meet_and_different_ids_do_not(workspace):
    origins = ["12.0", "１２", "1.2E+01", "012", "4953.10", "NA", "Old\u00a0Town"]
    rides = pd.DataFrame({"start": "2025-03-10 08:00:01", "origin": origins})
    dataset = load(workspace, rides, "id,name\n12,Twelve")
    found = dataset.query("SELECT name, boardings FROM stations").set_index("name").boardings
    assert found.to_dict() == {"Twelve": 3, "012": 1, "4953.10": 1, "NA": 1, "Old Town": 1}


def test_fare_types_that_differ_in_case_are_one(workspace):
    types = ["Adult", "Adult", "ADULT", "adult "]
    rides = pd.DataFrame({"start": "2025-03-10 08:00:01", "origin": "A", "fare type": types})
    assert load(workspace, rides).facts.rider_types == ("Adult",)


def test_short_and_long_rows_are_accounted_for_by_their_numbers(workspace):
    dataset = load(
        workspace,
        """
        start,origin,destination,note
        2025-03-10 08:00,A,B,"two
        lines"

        2025-03-10 08:01,A
        2025-03-10 08:02,Old Town, East,B,x
        2025-03-10 08:03,A,B,,,
        never,A,B,
        """,
    )
    assert rides_of(dataset, "minute(start), destination") == [(0, "B"), (1, None), (3, "B")]
    aside = Quality.of(dataset).set_aside
    assert aside[["row", "reason"]].values.tolist() == [
        [5, "more cells than the header"],
        [7, "no readable start"],
    ]
    assert aside.start[1] == "never"


def test_a_file_without_a_header_loses_no_row(workspace):
    rows = "7,2025-03-10 08:00:01,A\n8,2025-03-10 09:00:01,B"
    dataset = load(
        workspace, rows, kind="rides", columns={"card": "column 1", "origin": "column 3"}
    )
    assert rides_of(dataset, "card, origin") == [("7", "A"), ("8", "B")]
