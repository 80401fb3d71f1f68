import io
import json
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pptx
import pytest
import shapely
from PIL import Image

from ridelens.analytics import catalog
from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.engine.redaction import Redacted
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.walking.analysis import Walking
from ridelens.data.errors import CannotAnswer
from ridelens.data.store import boards
from ridelens.data.store.boards import Pin
from ridelens.figures.exhibit import exhibits
from ridelens.report import gis, images, slides, tables
from ridelens.report.deck import Deck, make_deck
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
    return load(shelf, rides, STOPS, name="town", headways="X=10", capacity=5)


def sent(result, name):
    return Redacted(result).table(name)


def test_a_flow_of_four_cards_is_withheld_with_those_that_would_give_it_away(town):
    result = Overview.of(town)
    redacted = Redacted(result)
    flows = redacted.table("od")
    assert "Clinic" in set(result.od.destination) and "Clinic" not in flows.to_csv()
    assert set(flows.iloc[-1]) == {"withheld"}
    assert redacted.withheld["od"].startswith("2 of 10 flows (fewer than 5 cards each), and")
    # Five flows leave C, and the boardings there are sent: four of them would tell the fifth.
    assert sent(result, "stations").set_index("station").boardings["C"] == 1232
    assert (flows.origin == "C").sum() == 3
    assert sent(result, "totals").rides[0] == 2464


def test_a_forecast_is_sent_as_it_is_but_for_the_stations_of_few_cards(town):
    result = Forecast.of(town)
    rows = sent(result, "daily").set_index("station")
    assert set(rows.forecast["Clinic"]) == {"withheld"}
    assert records(rows.loc["C"]) == records(result.daily.set_index("station").loc["C"])
    groups = sent(result, "groups").query("group == 'Whole network'")
    assert records(groups) == records(result.groups.query("group == 'Whole network'"))


def test_without_card_ids_five_rides_are_enough(workspace):
    pairs = ["A,B"] * 5 + ["C,D"] * 4 + ["C,E"] * 3 + ["F,D"] * 2 + ["F,E"] * 4
    rides = "\n".join(["start,origin,destination", *(f"2025-03-03 08:01,{pair}" for pair in pairs)])
    flows = sent(Overview.of(load(workspace, rides)), "od")
    assert records(flows[["origin", "rides"]]) == [("A", 5), ("withheld", "withheld")]


@pytest.mark.parametrize("name", sorted(set(catalog.names()) - {"walking", "vehicles"}))
def test_no_sent_table_or_figure_holds_a_card_id(town, name):
    result = catalog.find(name).of(town)
    gathered = tables.gather([result]).tables
    assert len(gathered) > 1
    for label, rows in gathered.items():
        assert "secret" not in rows.to_csv(), label
    for exhibit in exhibits(name).values():
        with suppress(CannotAnswer):
            assert "secret" not in str(slides.slide(exhibit, result)), exhibit.name


def test_no_single_walk_is_sent_and_the_page_draws_every_square(demo):
    result, figures = Walking.of(demo), exhibits("walking")
    assert slides.slide(figures["walking.tracks_by_route"], result).figure is None
    spot = slides.slide(figures["walking.trouble_spot"], result)
    assert np.isnan(spot.figure.data[0].x).all() and "paths of single walks" in " ".join(
        spot.withheld
    )
    minutes = figures["walking.presence_map"].draw(result).data[0].z
    assert np.nansum(minutes) == pytest.approx(
        result.paths_of(result.shown.index).lasting().sum() / 60
    )


def test_a_result_of_one_card_is_withheld_whole_with_the_reason(mibici):
    for name in ("regularity", "trips"):
        result = catalog.find(name).of(mibici, hours=[2])
        sheets = tables.gather([result])
        assert list(sheets.tables) == ["About"]
        assert sheets.withheld == [
            f"{result.title}. All of it is withheld: it rests on fewer than 5 cards."
        ]
        assert result.finding not in set(sheets.tables["About"].description)


def test_mibicis_findings_and_forecast_are_sent_as_the_pages_have_them(mibici):
    headlines = {slide.headline for slide in make_deck(mibici, with_sheets=False).slides}
    for name in ("overview", "patterns", "change", "profiles", "forecast", "trips"):
        assert catalog.find(name).of(mibici).finding in headlines
    result = Forecast.of(mibici)
    rows = sent(result, "forecast").query("forecast != 'withheld'")
    assert set(records(rows)) <= set(records(result.forecast))
    assert rows.forecast.sum() > 0.998 * result.forecast.forecast.sum()
    assert tables.to_xlsx(tables.gather([catalog.find("trips").of(mibici, hours=[5])]))


def test_a_slide_names_its_filters_and_only_the_first_figure_has_the_finding(demo, workspace):
    shutil.copytree(demo.folder, workspace.folder("copy"))
    seniors, area = {"rider_types": "Seniors"}, Areas.of(demo).areas.iloc[0]
    pins = [
        Pin(exhibit="overview.week", settings=seniors),
        Pin(exhibit="overview.rides_by_day", settings=seniors),
        Pin(exhibit="areas.origins", settings={"area": area.area, "segment": "1"}),
    ]
    dataset = boards.edit(workspace, "copy", "B", lambda _: pins)
    deck = make_deck(dataset, "B")
    week, days, origins = deck.slides
    assert (week.headline, days.headline) == (
        Overview.of(demo, rider_types=["Seniors"]).finding,
        "Rides by day",
    )
    segment = catalog.find("segments").of(demo).segments["name"][0]
    assert origins.small_print[-1].startswith(f"Filters: Segment: {segment}, Area: {area['name']}.")
    cover = FORMATS["html"].write(deck).decode().partition("<ul>")[2].partition("</ul>")[0]
    assert (cover.count("<li>"), cover.count(">Seniors<"), segment in cover) == (2, 1, True)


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
        "flows (fewer than 5 cards each)",
    ):
        assert stated in body
    assert ODD not in body
    assert "secret" not in body


def test_excel_holds_names_as_text(town):
    book = openpyxl.load_workbook(io.BytesIO(tables.to_xlsx(tables.gather([Overview.of(town)]))))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {"=1+1", "{=2+2}"} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not [cell for cell in cells if cell.data_type == "f"]


def test_geojson_has_valid_areas_and_flows_in_longitude_and_latitude(town):
    files = {name: json.loads(data)["features"] for name, data in gis.geojson(Areas.of(town))}
    flow = next(f for f in files["flows.geojson"] if f["properties"]["origin"] == "E")
    assert (flow["geometry"]["coordinates"], flow["properties"]["trips"]) == (
        [[11.5, 48.06], [11.5, 48.14]],
        280,
    )
    shapes = {
        f["properties"]["area"]: shapely.geometry.shape(f["geometry"])
        for f in files["areas.geojson"]
    }
    assert set(shapes) == {*"ABCDE", "Clinic"}
    clinic = next(f for f in files["areas.geojson"] if f["properties"]["area"] == "Clinic")
    assert clinic["properties"]["arriving"] == "withheld"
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
    deck = make_deck(dataset, "../Council")
    assert [slide.topic for slide in deck.slides] == ["Areas and flows", "Overview"]
    assert "There is no analysis gone" in deck.missing[0]

    show = pptx.Presentation(io.BytesIO(FORMATS["pptx"].write(deck)))
    assert [slide.shapes.title.text for slide in show.slides] == [
        "../Council",
        *(s.finding for s in deck.slides),
        "What is withheld",
    ]
    assert any("<first>" in shape.text for shape in show.slides[2].shapes if shape.has_text_frame)
    files = zipfile.ZipFile(io.BytesIO(FORMATS["zip"].write(deck)))
    assert files.read("figures/01 Areas and flows.png").startswith(b"\x89PNG")
    assert b"Hours 07" in files.read("figures/01 Areas and flows.svg")
    assert {"gis/flows.geojson", "tables/overview od.csv"} <= set(files.namelist())
    assert boards.boards(boards.edit(shelf, "town", "../Council", lambda _: [])) == {}


@pytest.mark.parametrize("lines", [1, 6, 60])
def test_a_note_keeps_its_lines_and_nothing_on_a_slide_overlaps(town, monkeypatch, lines):
    Image.new("RGB", (100, 44)).save(picture := io.BytesIO(), "PNG")
    monkeypatch.setattr(images, "draw", lambda jobs: [picture.getvalue()] * len(jobs))
    note = [
        f"Point {n} is made at some length, so that it fills more than a line."
        for n in range(lines)
    ]
    slide = slides.slide(exhibits("overview")["overview.week"], Overview.of(town))
    deck = Deck(town, "Council", [replace(slide, note="\r\n".join(note))])
    _, *pages = pptx.Presentation(io.BytesIO(FORMATS["pptx"].write(deck))).slides
    texts = [s.text for page in pages for s in page.shapes if s.has_text_frame and "oint" in s.text]
    assert " ".join(texts).split() == " ".join(note).split()
    assert texts[0].startswith("\n".join(note[:3]))
    for page in pages:
        boxes = [
            shapely.box(s.left, s.top, s.left + s.width, s.top + s.height) for s in page.shapes
        ]
        assert shapely.union_all(boxes).area == pytest.approx(sum(box.area for box in boxes))
        assert max(box.bounds[3] for box in boxes) < pptx.util.Inches(7.5)
