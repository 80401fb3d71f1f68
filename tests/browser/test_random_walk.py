"""A seeded walk over pages, controls, Back and reload. After each step the sidebar, the address,
the chips and the finding must agree."""

import os
import random
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from ridelens.analytics import catalog
from ridelens.data import words
from ridelens.data.demo.generate import make_demo
from ridelens.data.errors import RidelensError
from ridelens.ui.controls import label

FRAMES_AHEAD = True
PAGES = [
    "overview",
    "patterns",
    "regularity",
    "segments",
    "areas",
    "trips",
    "loads",
    "change",
    "profiles",
]
STEPS = int(os.environ.get("WALK_STEPS", 16))
SEEDS = os.environ.get("WALK_SEEDS", "1").split(",")


class Walk:
    def __init__(self, tab, workspace, seed):
        self.tab, self.page, self.workspace = tab, tab.page, workspace
        self.random, self.sidebar = random.Random(seed), tab.page.get_by_test_id("stSidebar")

    @property
    def analysis(self):
        return catalog.find(urlsplit(self.page.url).path.strip("/"))

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def sliders(self):
        """Those in view that stand for one setting."""
        for spec in self.analysis.settings_class.specs().values():
            slider = self.sidebar.get_by_role("slider", name=label(spec), exact=True)
            if spec.high is not None and slider.count() == 1:
                yield spec, slider

    def open_filters(self):
        filters = self.sidebar.locator("details").filter(has_text="Filters")
        if filters.get_attribute("open") is None:
            filters.locator("summary").click()
            self.page.wait_for_timeout(600)

    def menu(self):
        self.tab.go_to(catalog.title(self.random.choice(PAGES)))

    def slide(self):
        """A burst of presses must change this setting and no other."""
        if not (sliders := list(self.sliders())):
            return
        (spec, slider), before = self.random.choice(sliders), self.link
        key = self.random.choice(["ArrowLeft", "ArrowRight"])
        for _ in range(self.random.randint(1, 5)):
            slider.press(key)
            self.page.wait_for_timeout(self.random.choice([10, 120, 300]))
        self.tab.settle()
        changed = {
            name for name in {*before, *self.link} if before.get(name) != self.link.get(name)
        }
        assert changed <= {spec.link}

    def fare_type(self):
        self.open_filters()
        box = self.sidebar.get_by_role("combobox", name="Fare types")
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(300)
        box.click()
        options = self.page.get_by_role("option").filter(has_not_text="Select all")
        expect(self.page.get_by_role("listbox")).to_be_visible()
        if options.count():
            self.random.choice(options.all()).click()
        self.page.keyboard.press("Escape")

    def hours(self):
        self.open_filters()
        self.sidebar.get_by_role("slider", name="Hours").first.press("ArrowRight")

    def clear(self):
        self.open_filters()
        if (button := self.sidebar.get_by_role("button", name="Clear the filters")).count():
            button.click(delay=100)
            self.tab.settle()
            assert not {"rider_types", "hours"} & self.link.keys()

    def dataset(self):
        self.tab.type_and_choose(
            "Dataset", "walk-b" if self.link["dataset"] == "walk-a" else "walk-a"
        )

    def reload(self):
        before = self.link
        self.tab.open(self.page.url)
        assert self.link == before

    def back(self):
        """It leaves the address that it is at, and Forward returns there."""
        here = self.page.url
        if self.page.evaluate("navigation.canGoBack"):
            self.page.go_back()
            assert self.tab.settle().page.url != here
            if self.random.random() < 0.3:
                self.check()
                self.page.go_forward()
                assert self.tab.settle().page.url == here

    def check(self):
        self.tab.settle()
        link, analysis = self.link, self.analysis
        specs = analysis.settings_class.specs()
        texts = {name: link[spec.link] for name, spec in specs.items() if spec.link in link}
        settings = analysis.settings_class().with_text(texts)
        result = analysis.of(self.workspace.open(link["dataset"]), settings)
        try:
            expect(self.tab.finding).to_have_text(result.finding)
        except RidelensError as error:
            self.tab.sees(str(error))
        expect(self.page.locator(".context b")).to_have_text(analysis.title)
        expect(self.page.locator(".context .filter")).to_have_text(list(result.scope.values()))
        expect(self.sidebar.get_by_role("combobox", name="Dataset", exact=True)).to_have_value(
            link["dataset"]
        )
        for spec, slider in self.sliders():
            if (value := getattr(settings, spec.name)) is not None:
                assert float(slider.input_value()) == pytest.approx(value), spec.name
        self.open_filters()
        types = self.sidebar.get_by_test_id("stMultiSelect").filter(has_text="Fare types")
        shown = {name for name in result.dataset.facts.rider_types if name in types.inner_text()}
        assert shown == set(settings.rider_types)
        hours = self.sidebar.get_by_role("slider", name="Hours, from")
        start = min((hour for hour in settings.hours if hour >= 4), default=4)
        expect(hours).to_have_attribute("aria-valuetext", words.clock(start))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_sidebar_the_address_the_chips_and_the_finding_agree(site, tab, shelf, seed):
    for number, name in enumerate(["walk-a", "walk-b"]):
        if not shelf.has(name):
            make_demo(shelf, name, rides=30_000, seed=number)
    walk = Walk(tab, shelf, seed)
    tab.open(f"{site}/trips?dataset=walk-a&rider_types=Pupils&hours=6-9&transfer_minutes=10")
    tab.go_to("Areas and flows")
    walk.check()
    moves = [walk.menu, walk.slide, walk.back] * 2
    moves += [walk.fare_type, walk.hours, walk.clear, walk.dataset, walk.reload, walk.menu]
    for step in range(STEPS):
        if step % len(moves) == 0:
            walk.random.shuffle(moves)
        move = moves[step % len(moves)]
        print(step, move.__name__, tab.page.url)
        move()
        walk.check()
