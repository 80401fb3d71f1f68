import io
import json
import zipfile
from contextlib import suppress

import openpyxl
import pandas as pd
import pptx
import pytest
import shapely

from ridelens.analytics import catalog
from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.data.errors import CannotAnswer
from ridelens.data.store import boards
from ridelens.data.store.boards import Pin
from ridelens.report import images, slides, tables
from ridelens.report.formats import FORMATS
from tests.support import cli, load, records, unavailable

ODD = "</script><b>{=1+1}"
STOPS = pd.DataFrame({
    "station": ["E", "D", "A", "B", "C", "Clinic"],
    "name": ["East", "Dock", "=1+1", ODD, "{=2+2}", "Clinic"],
    "lat": [48.06, 48.08, 48.1, 48.12, 48.14, 48.16],
    "lon": [11.5, 11.5, 11.5, 11.52, 11.5, 11.53],
    "line": "X",
    "position": range(6),
})  # fmt: skip


@pytest.fixture(scope="module")
def town(shelf):
    """Forty cards commute. Four more go to the clinic every day: many rides, but too few cards."""
    rows = []
    for day in pd.date_range("2025-03-03", periods=28):
        for card in range(44):
            home, work, hour = (
                ("ABDE"[card % 4], "C", 7 + card // 20) if card < 40 else ("C", "Clinic", 12)
            )
            for a, b, at in ((home, work, hour), (work, home, hour + 9)):
                start = day + pd.Timedelta(hours=at, minutes=card + 1)
                rows.append(
                    (f"secret{card}", start, start + pd.Timedelta("9min"), a, b, "X", "Adult")
                )
    rides = pd.DataFrame(
        rows, columns=["card", "start", "end", "origin", "destination", "line", "rider_type"]
    )
    return load(shelf, rides, STOPS, name="town")


def test_a_flow_of_four_cards_is_withheld_and_its_total_stated(town):
    for analysis, table, noun in (
        (Overview, "od", "ride"),
        (Areas, "flows", "trip"),
        (Loads, "loads", "rider"),
    ):
        full = analysis.of(town)
        sent = full.for_sending()
        assert "Clinic" in set(full[table].destination)
        assert records(sent[table]) == records(
            full[table].query("origin != 'Clinic' and destination != 'Clinic'")
        )
        assert sent.withheld[table] == f"Withheld: 224 {noun}s in 2 cells of fewer than 5 cards."
    assert "Clinic" in set(Patterns.of(town, threshold=0.5).pairs.destination)
    assert "Clinic" not in set(Patterns.of(town, threshold=0.5).for_sending().pairs.destination)
    assert "Clinic" not in set(Forecast.of(town).for_sending().forecast.station)


def test_without_card_ids_five_rides_are_enough(workspace):
    rides = (
        "start,origin,destination\n" + "2025-03-03 08:01,A,B\n" * 5 + "2025-03-03 08:01,B,A\n" * 4
    )
    assert records(Overview.of(load(workspace, rides)).for_sending().od[["origin", "rides"]]) == [
        ("A", 5)
    ]


@pytest.mark.parametrize("name", sorted(set(catalog.names()) - {"walking"}))
def test_no_sent_table_holds_a_card_id_or_counts_the_four_and_every_figure_can_be_sent(town, name):
    result = catalog.find(name).of(town)
    gathered = tables.gather([result.for_sending()], [])
    assert len(gathered) > 1
    for label, rows in gathered.items():
        text = rows.drop(columns=["direction", "direction_name"], errors="ignore").to_csv()
        assert "secret" not in text, label
        assert "Clinic" not in text or label == "areas members", label
    for exhibit in slides.exhibits(name).values():
        with suppress(CannotAnswer):
            assert "secret" not in slides.slide(exhibit, result).figure.to_json(), exhibit.name


def test_the_report_states_its_data_and_settings_and_keeps_names_as_text(
    town, shelf, tmp_path, monkeypatch
):
    monkeypatch.setenv("RIDELENS_HOME", str(shelf.root))
    ran = cli(
        "report",
        "town",
        "--out",
        tmp_path / "r.html",
        "--set",
        "radius_m=500",
        "--set",
        "day_types=working",
    )
    assert (ran.code, "Not included. Walking" in ran.err) == (0, True)
    body = (tmp_path / "r.html").read_text().partition("<body>")[2]
    for stated in (
        "3 Mar 2025 to 30 Mar 2025",
        "Size of an area: 500 m",
        "Filters: Working days",
        "Withheld: 160 rides",
    ):
        assert stated in body
    assert ODD not in body
    assert "secret" not in body


def test_excel_holds_names_as_text(town):
    book = openpyxl.load_workbook(
        io.BytesIO(tables.to_xlsx(tables.gather([Overview.of(town).for_sending()], [])))
    )
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {"=1+1", "{=2+2}"} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not [cell for cell in cells if cell.data_type == "f"]


def test_geojson_has_valid_areas_and_flows_in_longitude_and_latitude(town):
    files = {
        name: json.loads(data)["features"]
        for name, data in tables.geojson(Areas.of(town).for_sending())
    }
    flow = next(f for f in files["flows.geojson"] if f["properties"]["origin"] == "A")
    assert (flow["geometry"]["coordinates"], flow["properties"]["trips"]) == (
        [[11.5, 48.1], [11.5, 48.14]],
        280,
    )
    shapes = {
        f["properties"]["area"]: shapely.geometry.shape(f["geometry"])
        for f in files["areas.geojson"]
    }
    assert set(shapes) == set("ABCDE")
    assert shapes["A"].is_valid and shapes["A"].contains(shapely.Point(11.5, 48.1))


def test_a_board_keeps_its_order_and_becomes_slides_and_images(town, shelf):
    if not images.can_draw():
        unavailable("needs Chromium")
    pins = [
        Pin(exhibit="overview.week", note="<first>"),
        Pin(exhibit="gone.figure"),
        Pin(exhibit="areas.flow_map", settings={"hours": "7"}),
    ]
    boards.edit(shelf, "town", "../Council", lambda _: pins)
    dataset = boards.edit(
        shelf, "town", "../Council", lambda now: boards.moved(now, pins[2].id, -2)
    )
    deck = slides.make_deck(dataset, "../Council")
    assert [slide.topic for slide in deck.slides] == ["Areas and flows", "Overview"]
    assert "There is no analysis gone" in deck.missing[0]

    show = pptx.Presentation(io.BytesIO(FORMATS["pptx"][1](deck)))
    assert [slide.shapes.title.text for slide in show.slides] == [
        "../Council",
        *(s.finding for s in deck.slides),
    ]
    assert any("<first>" in shape.text for shape in show.slides[2].shapes if shape.has_text_frame)
    files = zipfile.ZipFile(io.BytesIO(FORMATS["zip"][1](deck)))
    assert files.read("figures/01 Areas and flows.png").startswith(b"\x89PNG")
    assert b"Hours 07" in files.read("figures/01 Areas and flows.svg")
    assert {"gis/flows.geojson", "tables/overview od.csv"} <= set(files.namelist())
    assert boards.boards(boards.edit(shelf, "town", "../Council", lambda _: [])) == {}
