"""A live page never comes to rest, so these wait for what they expect and not for it to settle."""

import re

from playwright.sync_api import expect

from tests.walking.making import STRAIGHT, along, as_file, stored


def test_a_replay_plays_pauses_and_seeks_into_the_alert(tab, site):
    page, main = tab.page, tab.page.get_by_test_id("stMain")
    page.goto(f"{site}/live?dataset=demo")
    clock = page.locator(".clock b")
    expect(clock).not_to_have_text(clock.inner_text())
    page.get_by_text("Play", exact=True).click()
    tab.sees("Paused")
    assert "No alert" in tab.text
    assert "The rules decide" in tab.text

    track = main.get_by_test_id("stSlider").bounding_box()
    thumb = page.get_by_role("slider", name="Jump to").bounding_box()
    page.mouse.click(track["x"] + 0.72 * track["width"], thumb["y"] + thumb["height"] / 2)
    expect(tab.finding).to_contain_text("Alert on Gates → East exit")
    expect(page.locator(".board tr.alert")).to_have_count(1)
    tab.choose("Speed", "200×")
    page.get_by_text("Play", exact=True).click()
    expect(main).to_contain_text("Ended")


def test_a_followed_file_shows_its_walks_goes_stale_and_outlasts_a_reload(
    tab, site, shelf, tmp_path
):
    page, main = tab.page, tab.page.get_by_test_id("stMain")
    stored(shelf, along(STRAIGHT), name="watched")
    page.goto(f"{site}/live?dataset=watched&stale_seconds=2&gap_seconds=1")
    page.get_by_text("Follow a sensor").click()
    field = page.get_by_label("File or folder that the sensor writes to")
    field.fill(str(path := tmp_path / "sensor.csv"))
    field.press("Enter")
    expect(main).to_contain_text("Waiting for the sensor")

    rows = as_file(along([(0, 0), (10, 0, 30), (20, 0)], "<i>9</i>"))
    rows.assign(frame=(rows.pop("time_s") * 5).round()).to_csv(path, index=False)
    page.get_by_label("Your answer").fill("5")
    page.get_by_label("Your answer").press("Enter")
    expect(main).to_contain_text("Last to finish: track <i>9</i>, West → East, abnormal")
    expect(tab.finding).to_contain_text("No data for")
    expect(page.locator(".clock")).to_contain_text("Stale")

    page.set_viewport_size({"width": 800, "height": 720})
    page.goto(f"{site}/live?dataset=watched")
    expect(main).to_contain_text("Last to finish: track <i>9</i>")
    expect(page).to_have_url(re.compile("live=sensor"))
    spilled = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator(".board td").evaluate_all(spilled) == 0
    page.get_by_role("button", name="Stop following").click()
    expect(main).to_contain_text("No sensor is being followed")
