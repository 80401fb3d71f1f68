"""What the pages say before a file is made, and what Present shows."""

import openpyxl
from playwright.sync_api import expect

from ridelens.data.store import boards
from ridelens.data.store.boards import Pin


def test_a_page_says_what_its_tables_withhold_and_then_gives_them(site, tab, mibici, tmp_path):
    tab.open(f"{site}/trips?dataset=mibici&hours=5").unfold("Download this page's tables")
    tab.sees("Table “stations”. The table is withheld")
    with tab.page.expect_download() as download:
        tab.press("This page's tables in Excel")
    download.value.save_as(tmp_path / "trips.xlsx")
    about = [row[1] for row in openpyxl.load_workbook(tmp_path / "trips.xlsx")["About"].values]
    assert any(text.startswith("The finding is withheld") for text in about)
    assert tab.finding.inner_text() not in about


def test_a_board_shows_its_filters_and_keeps_the_lines_of_a_note(site, tab, shelf):
    seniors = {"rider_types": "Seniors"}
    pins = [Pin(exhibit=f"overview.{name}", settings=seniors) for name in ("week", "rides_by_day")]
    boards.edit(shelf, "demo", "Seniors only", lambda _: pins)
    tab.open(f"{site}/boards?dataset=demo&board=Seniors+only").sees(
        "hours of the week (fewer than 5"
    )
    tab.page.get_by_role("textbox", name="Note").first.fill("One.\nTwo.")
    tab.page.keyboard.press("Control+Enter")
    tab.settle().page.get_by_test_id("stMain").get_by_role("button", name="Present").click()
    expect(tab.page.locator(".scope span")).to_have_text("Seniors")
    assert tab.settle().page.locator(".notice").inner_text() == "One.\nTwo."
    tab.page.keyboard.press("ArrowRight")
    expect(tab.finding).to_have_text("Rides by day")
    expect(tab.page.locator(".scope span")).to_have_text("Seniors")
    boards.edit(shelf, "demo", "Seniors only", lambda _: [])
