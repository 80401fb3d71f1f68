"""The first screen goes ahead of the rest. Nothing may be left behind or lost by that."""

import re

from playwright.sync_api import expect

from tests.support import load


def test_charts_are_redrawn_in_place_down_to_the_end_of_the_page(site, tab):
    tab.open(f"{site}/overview?dataset=demo")
    first, last = (tab.page.locator(".chart").nth(at) for at in (0, -1))
    expect(last.locator(".ytick")).to_have_count(20)
    first.evaluate("chart => chart.dataset.seen = 'before'")
    bars = first.locator(".point").count()

    tab.slide("Stations in the matrix", 1)
    expect(last.locator(".ytick")).to_have_count(21)
    tab.page.get_by_text("Filters", exact=True).click()
    tab.slide("Period", 1)
    expect(first.locator(".point")).to_have_count(bars - 1)
    expect(first).to_have_attribute("data-seen", "before")

    narrow = first.locator("svg").first.bounding_box()["width"]
    tab.page.set_viewport_size({"width": 1680, "height": 720})
    expect(first.locator("svg").first).to_have_attribute(
        "width", re.compile(f"^{narrow + 200:.0f}")
    )


def test_a_filter_that_leaves_nothing_can_be_taken_back(site, tab, shelf):
    load(shelf, "start,origin\n2025-03-03 04:10,A\n2025-03-03 04:20,B", name="Dawn")
    tab.open(f"{site}/overview?dataset=Dawn").page.get_by_text("Filters", exact=True).click()
    tab.slide("Hours", 1).sees("No rides are left")
    expect(tab.page.get_by_role("combobox", name="Dataset")).to_be_visible()
    assert "hours=" in tab.page.url
    tab.slide("Hours", -1).sees("2 rides on")
