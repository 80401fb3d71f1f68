"""What gets asked in a planning meeting, answered from the Start page by clicking."""

import re

import pytest
from playwright.sync_api import expect

from ridelens.data import loading
from tests.browser.driving import Tab
from tests.meeting.test_change import city
from tests.support import load


@pytest.fixture
def ask(site, tab):
    def follow(question, dataset="demo"):
        tab.page.goto(f"{site}/?dataset={dataset}")
        tab.page.get_by_role("link", name=question).click()
        expect(tab.page.locator(".context b")).not_to_have_text("Start")
        return tab.settle()

    return follow


def says(tab, pattern):
    expect(tab.finding).to_contain_text(re.compile(pattern))


def test_1_how_many_and_does_it_match_the_official_total(ask, shelf):
    rides = city(0, days=7).assign(rider_type="Adult")
    name = load(shelf, rides, name="official").name
    loading.change_rules(shelf, name, lambda rules: rules.changed(official_total=2 * len(rides)))
    tab = ask("How many do we carry", name)
    says(tab, f"^{len(rides):,} rides .* busiest hour starts at 08:00")
    tab.sees("Fare types").sees("make 50% of").sees("expanded to official totals")


def test_2_where_morning_arrivals_come_from(ask, demo):
    tab = ask("Where do the riders of a station area come from")
    tab.page.get_by_text("Morning 06–10").click()
    tab.sees("Hours 06–10")
    tab.click_on(demo, "S08")
    says(
        tab, r"trips a working day arrive in the Central area; the largest share, .* come from \w+"
    )
    tab.press("Back to all areas").page.get_by_role("button", name="Play the day").click()
    expect(tab.page.locator(".context")).to_contain_text("Hours 05–06")
    tab.page.get_by_role("button", name="Pause").click()
    expect(tab.page.get_by_role("button", name="Play the day")).to_be_visible()


def test_3_what_changed(ask, shelf):
    rides = city(0, scale=lambda day, a, b: 2 if day.month == 4 and (a, b) == ("A", "B") else 1)
    tab = ask("What changed", load(shelf, rides, name="timetable").name)
    says(tab, "largest real change in a flow is from A to B: up")
    tab.sees("Hours that rose and fell").sees("Day by day")


def test_4_and_5_how_disabled_riders_travel_and_whether_that_survives(ask):
    tab = ask("How do children").choose("List the patterns of", "Disabled riders")
    says(tab, "^Disabled riders: .* most in “Disabled riders, Monday, Wednesday and Friday")
    tab.sees("Rose Day Centre").sees(
        re.compile(r"holds at thresholds from .* It recurs in \d+ of 20")
    )


def test_6_regular_commuters(ask):
    tab = ask("What share are regular")
    says(tab, r"^\d+% of .* riders are regular")
    tab.sees("Regular riders in the morning").sees("To Tech Park")


def test_7_transfers(ask):
    tab = ask("Where do people transfer")
    says(tab, r"board again at University, after a typical wait of \d min")
    tab.sees("Green → Blue")


def test_8_the_fullest_stretch_in_the_morning(ask):
    tab = ask("Which stretch").choose("Line", "Blue")
    tab.page.get_by_text("Morning 06–10").click()
    tab.sees("Hours 06–10")
    says(tab, "fullest stretch of line Blue runs from University to City Hall")


def test_9_kinds_of_rider_and_one_of_them_as_a_filter(ask):
    tab = ask("What kinds of rider")
    says(tab, "the largest is “Commuters”")
    rides = re.search(r"of rides \(([\d,]+)\)", tab.sees("Season tickets").text)[1]
    tab.press("Overview of this segment").sees("Segment: Commuters")
    says(tab, f"^{rides} rides")


def test_10_business_districts_and_dormitories(ask):
    ask("Which stations are business").sees("Business district").sees(
        re.compile("Dormitory|Residential")
    )


def test_11_next_week_and_how_wrong_forecasts_were(ask):
    ask("What will next week").sees("Hour by hour").sees("Earlier forecasts, and what happened")


def test_12_the_confusing_route(ask):
    tab = ask("Which walking route")
    says(tab, "stop or stray")
    tab.go_to("Live PMI").sees("PMI")


def test_13_pin_present_and_send(ask, browser, tmp_path):
    tab = ask("Where do the riders of a station area come from").slide("Size of an area", -1)
    finding = tab.finding.inner_text()
    for figure, note in (("areas-matrix", "Second"), ("areas-flow_map", "First *note*")):
        tab.page.locator(f".st-key-pin-{figure} button").filter(visible=True).click()
        tab.page.get_by_role("textbox", name="A note").fill(note)
        tab.press("Pin to the board")
    tab.slide("Size of an area", -2).go_to("Boards and sending").choose(
        "What to show or send", "Meeting"
    )
    tab.press("Down").sees("1. Flows between areas")

    tab.page.get_by_test_id("stMain").get_by_role("button", name="Present").click()
    tab.sees("First *note*")
    expect(tab.finding).to_have_text(finding)
    expect(tab.page.get_by_test_id("stSidebar")).to_be_hidden()
    tab.page.keyboard.press("ArrowRight")
    tab.sees("2 of 2").press("Live sliders")
    assert "radius_m=950" in tab.page.url
    tab.page.get_by_role("link", name="Back to the presentation").click()
    tab.sees("2 of 2").page.get_by_role("link", name="Close").click()

    with tab.page.expect_download() as download:
        tab.press("Make the file").press("Download it")
    download.value.save_as(tmp_path / "report.html")
    reader = Tab(browser.new_context(offline=True))
    reader.page.goto((tmp_path / "report.html").as_uri())
    expect(reader.page.locator("h2").first).to_have_text(finding)
    expect(reader.page.locator(".js-plotly-plot").first).to_contain_text("Central")
    assert not reader.outside
    pages = reader.page.locator("section").count()
    assert pages == 4, "the cover, two figures, and what is withheld"
    assert len(re.findall(rb"/Type\s*/Page\b", reader.page.pdf(prefer_css_page_size=True))) == pages
    reader.page.context.close()


def test_14_what_was_thrown_away(ask):
    tab = ask("How much of the data")
    says(tab, "were kept and 2,000 .* set aside")
