from playwright.sync_api import expect

from tests.walking.making import STRAIGHT, along, as_file, stored


def test_a_replay_plays_pauses_and_seeks_into_the_alert(tab, site):
    tab.open(f"{site}/live?dataset=demo")
    clock = tab.page.locator(".clock b")
    expect(clock).not_to_have_text(clock.inner_text())
    tab.press("Pause").sees("Paused").sees("The rules decide")
    expect(tab.finding).to_contain_text("No alert")

    track = tab.page.get_by_test_id("stMain").get_by_test_id("stSlider").bounding_box()
    thumb = tab.page.get_by_role("slider", name="Jump to").bounding_box()
    tab.page.mouse.click(track["x"] + 0.72 * track["width"], thumb["y"] + thumb["height"] / 2)
    expect(tab.finding).to_contain_text("Alert on Gates → East exit")
    expect(tab.page.locator(".board tr.alert")).to_have_count(1)
    tab.choose("Speed", "200×").press("Play").sees("Ended")


def test_a_followed_file_shows_its_walks_and_goes_stale(tab, site, shelf, tmp_path):
    stored(shelf, along(STRAIGHT), name="watched")
    tab.open(f"{site}/live?dataset=watched&stale_seconds=3&gap_seconds=1")
    tab.page.get_by_text("Follow a sensor").click()
    field = tab.page.get_by_label("File or folder that the sensor writes to")
    field.fill(str(path := tmp_path / "sensor.csv"))
    field.press("Enter")
    tab.sees("Waiting for the sensor")

    rows = as_file(along([(0, 0), (10, 0, 30), (20, 0)], "<i>9</i>"))
    rows.assign(time_s=(rows.time_s * 5).round()).rename(columns={"time_s": "frame"}).to_csv(
        path, index=False
    )
    tab.page.get_by_label("Your answer").fill("5")
    tab.page.get_by_label("Your answer").press("Enter")
    tab.sees("Last to finish: track <i>9</i>, West → East, abnormal")
    expect(tab.finding).to_contain_text("No data for")
    expect(tab.page.locator(".clock")).to_contain_text("Stale")
