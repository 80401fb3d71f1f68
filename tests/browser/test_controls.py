"""Controls that hold on to what was picked, and take back what was removed."""

import re

from playwright.sync_api import expect

from ridelens.data.demo.generate import make_demo
from ridelens.data.store import boards
from ridelens.data.store.boards import Pin


def test_a_picked_pattern_is_followed_and_quick_presses_move_only_the_threshold(site, tab):
    tab.open(f"{site}/patterns?dataset=demo").choose("List the patterns of", "Disabled riders")
    tab.page.get_by_role("radiogroup", name="Pattern").get_by_text("12. Disabled riders").click()
    tab.sees("Pattern 12 holds")
    slider = tab.page.get_by_role("slider", name="How alike groups must be")
    for press in range(14):
        slider.press("ArrowRight")
        tab.page.wait_for_timeout(45 * (press % 7))
    expect(tab.page).to_have_url(re.compile(r"[?&]threshold=0\.55"))
    assert "polish" not in tab.settle().page.url and "round" not in tab.page.url
    picked = tab.page.get_by_role("radiogroup", name="Pattern").get_by_role("radio", checked=True)
    expect(picked).to_have_accessible_name(re.compile("^13. Disabled riders, .* afternoons"))
    slider.press("End")
    assert "holds at" not in tab.sees("has gone at these settings").text
    tab.open(tab.page.url).sees("has gone").press("Back to the suggested value")
    tab.sees("Pattern 12 holds")


def test_the_filter_offers_the_segments_that_were_set_and_follows_them(site, tab):
    tab.open(f"{site}/segments?dataset=demo").slide("Number of segments", 3).go_to("Overview")
    tab.page.get_by_text("Only one segment of riders").click()
    tab.settle().page.get_by_role("combobox", name="Segment of riders").click()
    expect(tab.page.get_by_role("option")).to_have_count(8)
    tab.page.get_by_role("option").last.click()
    expect(tab.page.locator(".context .filter")).to_contain_text("Segment: ")
    assert "segment=8&segment_of=clusters%3D8" in tab.settle().page.url
    tab.go_to("Rider segments").slide("Number of segments", -1)
    assert "segment_of=clusters%3D7" in tab.page.url


def test_the_map_takes_a_click_after_back_to_all_areas(site, tab, demo):
    tab.open(f"{site}/areas?dataset=demo&radius_m=2500")
    for _ in range(2):
        tab.click_on(demo, "S08").sees("arrive in the Central area")
        tab.press("Back to all areas").sees("The largest flows")


def test_walkings_tab_is_in_the_address(site, tab):
    tab.open(f"{site}/walking?dataset=demo").page.get_by_role("tab", name="Floor plan").click()
    tab.sees("How fast they walk").open(tab.page.url).sees("How fast they walk")
    tab.page.go_back()
    expect(tab.page.get_by_role("tab", name="Routes")).to_have_attribute("aria-selected", "true")


def test_a_name_is_typed_and_a_removed_pin_comes_back(site, tab, shelf):
    make_demo(shelf, "Named", rides=20_000)
    tab.open(f"{site}/areas?dataset=Named&area=S07").press("Your own names")
    dialog = tab.page.get_by_role("dialog")
    dialog.get_by_role("textbox", name="Central area").fill("*Old* town")
    dialog.get_by_role("button", name="Save").first.click()
    expect(tab.finding).to_contain_text("arrive in *Old* town")

    pins = (Pin(exhibit="overview.week", note="Keep me"),)
    boards.edit(shelf, "Named", "Mine", lambda _: pins)
    tab.open(f"{site}/boards?dataset=Named&board=Mine").press("Remove").sees("taken off Mine")
    assert not boards.boards(shelf.open("Named")) and "no board called" not in tab.text
    tab.press("Undo").sees("Mine: 1 pinned figure")
    assert boards.boards(shelf.open("Named")) == {"Mine": pins}
