"""The page follows a slider while it is held, and comes to rest on what that value gives."""

import sys

import pytest
from playwright.sync_api import expect

from benchmarks.driving import drag
from benchmarks.serving import serving
from ridelens import Areas, Patterns, Trips
from ridelens.data.store import boards
from tests.browser.driving import NOTE_FINDINGS

FRAMES_AHEAD = True
AS_IF_LARGE = """
from ridelens.analytics.model import estimate
from ridelens.cli.main import main
from ridelens.data.store import dataset
dataset.LARGE_FROM_RIDES, estimate.SAMPLED_RIDES = 100_000, 40_000
main()
"""


@pytest.fixture(scope="module")
def large_site(shelf, demo, browser):
    with serving(shelf.root, [sys.executable, "-c", AS_IF_LARGE, "serve", "--port"]) as address:
        yield address


def hold(tab, label, share):
    slider = tab.page.get_by_role("slider", name=label).first
    drag(tab.page, slider, 0.02, share, 0.3)
    return float(slider.input_value())


def pixels(tab, canvas):
    return tab.page.locator(canvas).first.evaluate("canvas => canvas.toDataURL()")


def test_the_finding_and_the_graph_follow_and_rest_as_if_opened_afresh(site, tab, demo):
    tab.open(f"{site}/patterns?dataset=demo")
    before = pixels(tab, ".sketch canvas")
    threshold = hold(tab, "How alike groups must be", 0.6)
    result = Patterns.of(demo, threshold=threshold)
    expect(tab.finding).to_have_text(result.finding)
    expect(tab.page.get_by_role("radiogroup", name="Pattern").get_by_role("radio")).to_have_count(
        int(result.patterns.firm.sum())
    )
    assert "threshold" not in tab.page.url and pixels(tab, ".sketch canvas") != before
    expect(tab.page.get_by_role("button", name="Pin or save")).to_have_count(0)

    tab.page.mouse.up()
    at_rest = pixels(tab.settle(), ".sketch canvas")
    assert f"threshold={threshold:g}" in tab.page.url
    expect(tab.page.get_by_role("button", name="Pin or save").first).to_be_visible()
    tab.open(tab.page.url)
    expect(tab.finding).to_have_text(result.finding)
    assert pixels(tab, ".sketch canvas") == at_rest


def test_a_value_that_leaves_nothing_says_so_under_the_hand(site, tab):
    tab.open(f"{site}/trips?dataset=demo&rider_types=Pupils")
    hold(tab, "Hours, from", 0.95)
    expect(tab.finding).to_contain_text("No rides are left")
    box = tab.page.get_by_role("slider", name="Hours, from").bounding_box()
    tab.page.mouse.move(box["x"], box["y"] + 10)
    tab.page.mouse.up()
    assert "hours" not in tab.settle().page.url
    expect(tab.finding).to_contain_text("trips")


def test_an_estimate_is_marked_cannot_be_pinned_and_gives_way(large_site, tab, demo):
    tab.open(f"{large_site}/trips?dataset=demo")
    minutes = int(hold(tab, "Longest transfer", 0.8))
    expect(tab.page.get_by_text("Estimate from 1 card in 10")).to_be_visible()
    expect(tab.page.get_by_role("button", name="Pin or save")).to_have_count(0)
    tab.page.mouse.up()
    expect(tab.finding).to_have_text(Trips.of(demo, transfer_minutes=minutes).finding)
    expect(tab.settle().page.locator(".estimate")).to_have_count(0)


def test_a_list_gets_an_estimate_too(large_site, tab, demo):
    tab.open(f"{large_site}/areas?dataset=demo&return_m=350").page.evaluate(NOTE_FINDINGS)
    tab.page.get_by_role("radio", name="Weekends").click()
    expect(tab.finding).to_have_text(Areas.of(demo, return_m=350, day_types=["weekend"]).finding)
    tab.choose("Kinds of rider", "Irregular")
    exact = Areas.of(demo, return_m=350, day_types=["weekend"], rider_kinds=["neither"])
    expect(tab.finding).to_have_text(exact.finding)
    assert "Estimate" in [text[:8] for text in tab.page.evaluate("said")]
    expect(tab.page.locator(".estimate")).to_have_count(0)


def test_what_lies_below_waits_until_it_is_scrolled_to(large_site, tab):
    assert "From area to area" not in tab.open(f"{large_site}/areas?dataset=demo").text
    tab.page.locator(".below").focus()
    tab.sees("From area to area").slide("Size of an area", 1).sees("From area to area")
    tab.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    assert "From area to area" in tab.settle().text
    assert "From area to area" not in tab.slide("Size of an area", 1).text


def test_a_slide_answers_what_if_and_its_pin_stays(site, tab, shelf, demo):
    pin = boards.Pin(exhibit="areas.flow_map", settings={"radius_m": "500"})
    boards.edit(shelf, "demo", "What if", lambda _: [pin, pin.model_copy(update={"id": "other"})])
    tab.open(f"{site}/present?dataset=demo&board=What+if")
    radius = int(hold(tab, "Size of an area", 0.5))
    expect(tab.finding).to_have_text(Areas.of(demo, radius_m=radius).finding)
    tab.page.mouse.up()
    tab.open(tab.settle().page.url)
    expect(tab.finding).to_have_text(Areas.of(demo, radius_m=radius).finding)
    assert "slide=1" in tab.slide("Size of an area", 1).page.url
    tab.press("Next").press("Previous")
    expect(tab.finding).to_have_text(Areas.of(demo, radius_m=500).finding)
    boards.edit(shelf, "demo", "What if", lambda _: [])
    assert (
        "Flows on the map" not in tab.open(f"{site}/present?dataset=demo").sees("Rides by day").text
    )
