import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from ridelens.analytics.walking.analysis import Walking
from ridelens.data.demo import concourse
from tests.browser.test_dashboard import name_and_load
from tests.support import write
from tests.walking.making import DOORS, STRAIGHT, all_points, along, stored


def turn_to(tab, name):
    tab.page.get_by_role("tab", name=name).click()
    return tab.settle()


def drag(tab, *stops):
    """Over the last plan on the page. The stops are shares of its width and height."""
    plan, mouse = tab.page.locator(".nsewdrag").last, tab.page.mouse
    plan.scroll_into_view_if_needed()
    tab.settle()
    box = plan.bounding_box()
    for at, (across, down) in enumerate(stops):
        mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
        if not at:
            mouse.down()
    mouse.up()


def test_the_demo_answers_which_route_where_and_when(tab, site):
    tab.open(f"{site}/walking?dataset=demo")
    expect(tab.finding).to_contain_text("most on Gates → East exit")
    assert "The rules decide" in tab.text
    assert "clearly above its usual level" in tab.text
    turn_to(tab, "Floor plan").sees("How fast they walk")
    turn_to(tab, "Features").sees("F7 Longest time in a cell")
    tab.choose("Route", "Gates → Buses")
    expect(tab.finding).to_contain_text("Gates → Buses: ")
    turn_to(tab, "Crowding").sees("Gates is most crowded")
    turn_to(tab, "Before and after").slide("After", 1)
    tab.open(tab.page.url).sees("after is 1 Sep 2025 07:54")


def test_a_planner_draws_a_gate_and_names_a_place(tab, site, shelf):
    rows = [along([(0, 0), (10, 0, 30), (20, 0)], str(n), 9 * n) for n in range(20)]
    stored(shelf, pd.concat(rows), name="gated")
    tab.open(f"{site}/walking?dataset=gated&tab=gates").sees("There are no gates yet")
    drag(tab, (0.3, 0.2), (0.31, 0.5), (0.3, 0.8))
    expect(tab.page.get_by_label("From x (m)").first).not_to_have_value("0.00")
    tab.settle()
    tab.page.get_by_label("Its name").fill("*Door*")
    tab.press("Save the gate").sees("*Door* is crossed by 20 walks going right and 0 going left")
    turn_to(tab, "Queues").page.get_by_role(
        "button", name="Save the place"
    ).scroll_into_view_if_needed()
    tab.settle().choose("Place", "Place 1")
    tab.page.get_by_label("Its name").fill("Tickets")
    tab.press("Save the place").sees("People wait most at Tickets: 20 people")


def test_pixels_get_their_scale_from_two_points(tab, site, shelf, workspace):
    rows = along([(0, 0), (20, 8)])
    pixels = {"track": rows.track, "time_s": rows.t, "x_px": rows.x * 50, "y_px": rows.y * 50}
    tab.open(f"{site}/data?dataset=demo").upload(
        write(workspace, pd.DataFrame(pixels), "camera.csv")
    )
    drag(tab, (0.3, 0.3), (0.5, 0.4), (0.7, 0.5))
    expect(tab.page.get_by_label("To x (px)").first).not_to_have_value("0.00")
    tab.settle()
    for label, value in {
        "From x": 0,
        "From y": 0,
        "To x": 300,
        "To y": 400,
        "Metres between": 10,
    }.items():
        tab.page.get_by_label(label).fill(str(value))
    name_and_load(tab.press("Use this scale"), "Camera")
    tab.sees("Your files are loaded")
    assert all_points(shelf.open("Camera")).x.tolist() == pytest.approx(rows.x.tolist())


def test_a_planner_corrects_a_walk_draws_a_zone_and_adds_a_plan(tab, site, shelf, tmp_path):
    rows = [
        along([(0, 0), (10, 0, 30), (20, 0)], "*a*"),
        along(STRAIGHT, "b"),
        along([(0, 0), (10, 4)], "c"),
    ]
    stored(
        shelf, pd.concat(rows), zones={"![w](x)": DOORS["West"], "East": DOORS["East"]}, name="hall"
    )
    tab.open(f"{site}/walking?dataset=hall")
    expect(tab.finding).to_contain_text("![w](x) → East: 50% of its 2 walks")
    turn_to(tab, "Flagged walks").sees("Track *a*").press("It is normal").sees(
        "Corrected to normal"
    )
    tab.open(f"{site}/walking?dataset=hall&stay_seconds=3")
    expect(tab.finding).to_contain_text("None of the 2 walks")

    turn_to(tab, "Zones")
    drag(tab, (0.4, 0.03), (0.5, 0.2), (0.6, 0.3))
    expect(tab.page.get_by_label("Left (m)").first).not_to_have_value("0.00")
    tab.settle()
    tab.page.get_by_label("Its name").fill("Lift")
    tab.press("Save the zone").sees("The zones were edited")
    assert "![w](x) → Lift" in set(Walking.of(shelf.open("hall")).routes.route)

    Image.new("RGB", (40, 20), "grey").save(tmp_path / "plan.png")
    tab.page.get_by_text("A picture of the floor plan").click()
    tab.page.locator("input[type=file]").set_input_files(tmp_path / "plan.png")
    tab.settle().press("Save the picture")
    expect(tab.page.locator(".js-plotly-plot image")).to_have_count(1)


def test_a_model_is_trained_and_then_used_on_another_dataset(tab, site, shelf):
    rows = concourse.sample(concourse.make_walks(minutes=9))
    for name in ("taught", "untaught"):
        stored(shelf, rows, zones=concourse.ZONES, name=name)
    turn_to(tab.open(f"{site}/walking?dataset=taught"), "Classifier")
    tab.page.get_by_role("button", name="Train the models").click()
    expect(tab.page.locator(".working")).to_contain_text("trial")
    tab.page.get_by_role("tab", name="Features").click()
    turn_to(tab.sees("A model decides, trained on taught"), "Classifier")
    tab.sees("agreement with the rules")
    expect(tab.page.locator(".matrices table")).to_have_count(5)
    tab.press("Remove the model").sees("No model has been trained")
    tab.press("Undo").sees("A model decides, trained on taught")

    turn_to(tab.open(f"{site}/walking?dataset=untaught"), "Classifier")
    tab.page.get_by_text("Use a model that was trained").click()
    tab.settle().choose("From the dataset", "taught").press("Use this model")
    tab.sees("A model decides, trained on taught")
