"""From the month to a station's page and back, the calendar of events, and the monthly report."""

import io

import pandas as pd
from playwright.sync_api import expect

from ridelens.data.store import events
from tests.support import load
from tests.trends.made_up import totals


def title_is(tab, title):
    expect(tab.page.locator(".context b")).to_have_text(title)
    return tab.settle()


def click_bar(tab, number=0):
    box = tab.page.locator(".chart .bars .point path").nth(number).bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    expect(tab.page.locator(".chart.opens")).to_have_count(1)
    tab.page.mouse.down()
    tab.page.mouse.up()


def test_a_bar_a_dot_and_a_search_lead_to_a_page_and_its_arrows_lead_on(tab, site, demo):
    tab.open(f"{site}/trends?dataset=demo").sees("September 2025: ")
    tab.slide("Month", -1).sees("August 2025: ")
    assert "month=2025-08" in tab.page.url
    click_bar(tab)
    title_is(tab, "A line").sees("of 4 lines")

    tab.go_to("Station profiles").click_on(demo, "S01")
    title_is(tab, "A station").sees("Westgate is the")
    last = tab.page.locator(".st-key-portrait .figure").last.bounding_box()
    assert tab.page.locator(".st-key-portrait .figure").count() == 8
    assert last["y"] + last["height"] <= 720
    tab.type_and_choose("Station (type to search)", "Museum").sees("Museum is the")
    with tab.page.expect_download() as download:
        tab.press("Its forecast as CSV")
    assert len(pd.read_csv(download.value.path())) == 28

    tab.press("See more")
    title_is(tab, "Trends")
    expect(tab.page.locator(".context")).to_contain_text("At Museum")


def test_an_event_is_added_drawn_left_out_and_the_month_is_sent(tab, site, shelf):
    load(shelf, totals("2024-01-01", "2025-04-30"), name="Years")
    tab.open(f"{site}/trends?dataset=Years&step=day").press("Events")
    dialog = tab.page.get_by_role("dialog")
    dialog.get_by_role("button", name="Add the event").click()
    expect(dialog).to_contain_text("must be a date")
    dialog.get_by_role("textbox", name="Name").fill("*Storm*")
    dialog.get_by_test_id("stDateInput").first.get_by_role("spinbutton").first.click()
    tab.page.keyboard.type("20250408")
    dialog.get_by_role("textbox", name="Name").click()
    dialog.get_by_role("button", name="Add the event").click()
    expect(tab.page.locator(".chart .annotation").first).to_have_text("*Storm*")
    assert [event.when for event in events.read(shelf.open("Years"))] == ["8 Apr 2025"]

    tab.settle().page.get_by_text("Filters", exact=True).click()
    tab.settle().page.get_by_role("combobox", name="Leave out").scroll_into_view_if_needed()
    tab.settle().choose("Leave out", "*Storm*, 8 Apr 2025")
    expect(tab.page.locator(".context")).to_contain_text("Without 8 Apr 2025")
    tab.page.locator(".context").click()
    tab.press("The monthly report")
    with tab.page.expect_download() as download:
        dialog.get_by_role("button", name="Excel").click()
    days = pd.read_excel(
        io.BytesIO(download.value.path().read_bytes()), "trends days", engine="calamine"
    )
    assert len(days) == 366 + 120 - 1
