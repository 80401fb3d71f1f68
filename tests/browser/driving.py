"""Start the dashboard, and drive it as a user does."""

import math
import os
import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

WAIT_MS = 1000 * int(os.environ.get("BROWSER_WAIT_SECONDS", 90))
IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"
NOTE_FINDINGS = """() => {
  window.said = [];
  const note = () => said.push(document.querySelector("[data-slot=finding]").textContent);
  addEventListener("ridelens-frame", note);
}"""
expect.set_options(timeout=WAIT_MS)


class Tab:
    """A browser tab with no internet: requests to other hosts are noted, and fail. It asks for frames
    `ahead` only if told to, since those keep the server busy for minutes."""

    def __init__(self, profile, ahead=False):
        self.page = profile.new_page()
        self.page.set_viewport_size({"width": 1280, "height": 720})
        self.page.set_default_timeout(WAIT_MS)
        if not ahead:
            self.page.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
        self.outside = set()
        # Routing the requests would turn the browser's cache off.
        self.page.on("request", self._note)

    def _note(self, request):
        host = urlsplit(request.url).hostname
        if request.url.startswith("http") and host not in ("localhost", "127.0.0.1"):
            self.outside.add(host)

    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_selector(".context", state="attached")
        return self.settle()

    def settle(self):
        """Wait until the page has stopped running, and check that it did not fail."""
        for _ in range(2):
            self.page.wait_for_timeout(250)
            self.page.wait_for_selector(IDLE)
            self.page.wait_for_selector(".slider[aria-busy=true]", state="detached")
        assert not self.page.get_by_test_id("stException").count()
        assert "Something went wrong" not in self.text
        return self

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def finding(self):
        return self.page.locator("h1.finding")

    def sees(self, text):
        expect(self.page.get_by_test_id("stMain")).to_contain_text(text)
        return self.settle()

    def go_to(self, title):
        """By the menu at the top, in which a page may lie under a section."""
        link = self.page.locator("[data-testid^=stTopNav] a, a[data-testid^=stTopNav]").filter(
            has_text=title
        )
        # Escape would empty a list that has the focus.
        self.page.evaluate("document.activeElement.blur()")
        for section in self.page.get_by_test_id("stTopNavSection").filter(visible=True).all():
            if link.filter(visible=True).count():
                break
            self.page.keyboard.press("Escape")
            section.click()
            self.page.wait_for_timeout(300)
        link.filter(visible=True).first.click()
        expect(self.page.locator(".context b")).to_have_text(title)
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.settle()

    def unfold(self, section):
        self.page.locator("summary").filter(has_text=section).click()
        return self.settle()

    def slide(self, label, steps):
        slider = self.page.get_by_role("slider", name=label).first
        for _ in range(abs(steps)):
            slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
            self.settle()
        return self

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def type_and_choose(self, label, option):
        """For a long list, of which only the part in view is drawn."""
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def point_at(self, dataset, station):
        """Move the mouse to a station on the first map."""
        known = dataset.query("FROM stations").set_index("station").loc[station]
        shown = self.page.locator(".map[data-view]").first
        x, y, side = map(float, shown.get_attribute("data-view").split(","))
        down = 0.5 - math.asinh(math.tan(math.radians(known.lat))) / (2 * math.pi)
        box = shown.bounding_box()
        self.page.mouse.move(
            box["x"] + box["width"] / 2 + (known.lon / 360 + 0.5 - x) * side,
            box["y"] + box["height"] / 2 + (down - y) * side,
        )
        return self

    def click_on(self, dataset, station):
        self.point_at(dataset, station).page.mouse.down()
        self.page.mouse.up()
        return self.settle()

    def upload(self, *paths):
        self.page.locator("input[type=file]").first.set_input_files(paths)
        expect(self.finding).to_contain_text(re.compile("press Load|cannot be read"))
        return self.settle()
