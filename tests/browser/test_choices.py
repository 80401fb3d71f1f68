"""Lists, switches and rows of buttons show the frame of what is picked."""

from playwright.sync_api import expect

from ridelens import Areas, Change
from tests.browser.driving import NOTE_FINDINGS


def test_each_kind_of_choice_shows_the_frame_of_what_is_picked(site, tab, demo):
    page = tab.open(f"{site}/areas?dataset=demo").page
    page.evaluate(NOTE_FINDINGS)

    def shows(result):
        expect(tab.settle().finding).to_have_text(result.finding)
        page.wait_for_function("said.length")
        assert page.evaluate("said.splice(0)") == [result.finding]
        expect(page.locator("[data-following]")).to_have_count(0)

    page.get_by_role("radio", name="Weekends").click()
    shows(weekends := Areas.of(demo, day_types=["weekend"]))
    tab.choose("Kinds of rider", "Irregular")
    shows(weekends.with_settings(rider_kinds=["neither"]))
    page.get_by_role("option", name="Time only").click()
    shows(weekends.with_settings(rider_kinds=["neither", "time"]))
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Remove Irregular").click()
    shows(weekends.with_settings(rider_kinds=["time"]))
    page.locator("[class*=choice-rider_kinds]").get_by_role("button", name="Clear all").click()
    shows(weekends)
    area, name = next(weekends.grouping.areas["name"].items())
    field = page.get_by_role("combobox", name="Area", exact=True)
    field.fill(name)
    field.press("ArrowDown")
    field.press("Enter")
    shows(weekends.with_settings(area=area))

    tab.open(f"{site}/change?dataset=demo").page.evaluate(NOTE_FINDINGS)
    page.get_by_text("Keep unusual days").click()
    shows(Change.of(demo, keep_unusual=True))
    page.get_by_role("switch", name="Keep unusual days").press(" ")
    shows(Change.of(demo))


def test_a_press_that_picks_nothing_leaves_the_page_as_it_was(site, tab, demo):
    page = tab.open(f"{site}/areas?dataset=demo").page
    page.evaluate("for (const kind of ['pointerdown', 'pointerup', 'click']) "
                  "addEventListener(kind, (event) => event.stopPropagation(), true)")  # fmt: skip
    page.get_by_role("radio", name="Weekends").click()
    expect(tab.finding).to_have_text(Areas.of(demo, day_types=["weekend"]).finding)
    expect(tab.finding).to_have_text(Areas.of(demo).finding)
    assert "day_types" not in tab.settle().page.url
