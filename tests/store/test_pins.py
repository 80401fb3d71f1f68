"""A workspace that the release of format 1 wrote, with a pin on each of its figures. Beside it,
released.json has the titles that those had, and a link to each page. Never write that folder again."""

import json
import shutil
from pathlib import Path

import pytest

from ridelens.data.store import boards
from ridelens.data.store.workspace import Workspace
from ridelens.report import pins

FOLDER = Path(__file__).with_name("format-1-pins")
RELEASED = json.loads((FOLDER / "released.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    return Workspace(shutil.copytree(FOLDER, tmp_path_factory.mktemp("pins") / "home")).open("city")


@pytest.mark.parametrize("name", RELEASED["titles"])
def test_a_released_pin_draws_its_own_figure_with_its_settings_and_note(city, name):
    (pin,) = (pin for pin in boards.boards(city)["Every figure"] if pin.exhibit == name)
    exhibit, result = pins.revive(city, pin)
    assert exhibit.draw(result) is not None
    assert exhibit.caption(result)[0] == RELEASED["titles"][name]
    assert result.settings.to_text() == pin.settings
    assert pin.note == f"About {name}.\nSecond line."
