"""Loading on the Data page: what is said and asked before Load, and undoing afterwards."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_dashboard import name_and_load
from tests.intake.test_answers import AMBIGUOUS, days, fares
from tests.support import load, write


@pytest.fixture
def load_button(tab):
    return tab.page.get_by_role("button", name="Load", exact=True)


def test_each_file_has_its_own_answer_or_all_get_one(site, tab, shelf, workspace, load_button):
    files = [write(workspace, AMBIGUOUS.format(name), f"{name}.csv") for name in "ABC"]
    tab.open(f"{site}/data?dataset=demo").upload(*files)
    answers = tab.page.get_by_test_id("stRadio")
    answers.first.get_by_text("1 Feb 2025").click()
    tab.sees("Give this answer for all 3 files")
    expect(load_button).to_be_disabled()
    tab.press("Give this answer for all 3 files")
    expect(load_button).to_be_enabled()
    answers.last.get_by_text("2 Jan 2025").click()
    name_and_load(tab.settle().type_and_choose("Country", "Japan"), "Three")
    tab.sees("Your files are loaded")
    dataset = shelf.open("Three")
    assert days(dataset) == [("A", "2025-02-01"), ("B", "2025-02-01"), ("C", "2025-01-02")]
    assert (dataset.rules.country, dataset.rules.timezone) == ("JP", "Asia/Tokyo")


def test_a_remembered_answer_is_shown_and_asked_again(site, tab, shelf, workspace, load_button):
    load(shelf, fares(10), name="Fares", zero_fare="nothing")
    tab.open(f"{site}/data?dataset=Fares").upload(write(workspace, fares(11), "april.csv"))
    tab.sees("remembered from file1.csv. A fare of zero marks: nothing").press("Ask me again")
    expect(load_button).to_be_disabled()
    tab.page.get_by_text("Yes: riders pay as they leave").click()
    load_button.click()
    tab.sees("Your files are loaded")
    assert shelf.open("Fares").facts.with_destination == 4


def test_an_undo_leaves_no_confirmation_open_on_the_next_load(site, tab, shelf):
    for day in (10, 11):
        load(shelf, f"start,origin\n2025-03-{day} 08:00,A", name="Twice")
    tab.open(f"{site}/data?dataset=Twice").page.get_by_role("tab", name="Files loaded").click()
    tab.press("Undo").press("Undo this load").sees("1 row read")
    expect(tab.page.get_by_role("button", name="Undo this load")).to_have_count(0)
    assert [own.number for own in shelf.open("Twice").manifest.loads] == [1]


def test_replacing_a_file_is_a_visible_choice(site, tab, shelf, workspace, load_button):
    rides = "start,origin\n2025-03-10 08:00,{}"
    load(shelf, write(workspace, rides.format("Typo"), "march.csv"), name="Mended")
    tab.open(f"{site}/data?dataset=Mended").upload(write(workspace, rides.format("A"), "march.csv"))
    expect(load_button).to_be_disabled()
    tab.page.get_by_text("Replace it").click()
    load_button.click()
    tab.sees("Your files are loaded")
    assert days(shelf.open("Mended")) == [("A", "2025-03-10")]
