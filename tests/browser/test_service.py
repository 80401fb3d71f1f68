from playwright.sync_api import expect

from tests.service.made_up import rides
from tests.support import load

STOPS = "station,line,position\nA,X,1\nB,X,2\nC,X,3"


def test_typed_places_and_headways_give_crowding(site, tab, shelf):
    load(shelf, rides((480, "A", "C", "X", 54)), STOPS, name="typed")
    tab.open(f"{site}/crowding?dataset=typed").sees("typed headways").press("Places and headways")
    tab.page.get_by_role("spinbutton", name="Places in a vehicle").fill("20")
    grid = tab.page.get_by_test_id("stDataFrame").last.bounding_box()
    tab.page.mouse.dblclick(grid["x"] + grid["width"] * 0.3, grid["y"] + 52)
    tab.page.locator("#portal input").fill("20")
    tab.page.keyboard.press("Enter")
    tab.settle().press("Save").sees("90% full in the hour from 08:00, with 54 riders on 3 vehicles")
    assert shelf.open("typed").rules.headways == ("*=20@5-23",)


def test_a_scenario_is_in_the_link(site, tab):
    tab.open(f"{site}/scenario?dataset=demo").sees("line Red needs 6 vehicles")
    tab.page.get_by_text("A line ran more or fewer").click()
    tab.settle().choose("Line", "Blue").slide("More or fewer", -1)
    expect(tab.finding).to_contain_text("Running 1 fewer vehicle an hour on line Blue all day")
    finding = tab.finding.inner_text()
    expect(tab.open(tab.page.url).finding).to_have_text(finding)
    tab.page.get_by_text("A station closed").click()
    tab.settle().type_and_choose("Closed station", "Exchange").sees("Closing Exchange touches")
