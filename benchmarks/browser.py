"""In real Chromium, for every control of every page: the time from a change to the new picture.

PAGES=overview,trips in the environment limits it to those pages.
"""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import Bench
from benchmarks.serving import serving
from ridelens import APP
from ridelens.data.demo.generate import make_demo

HERE = Path(__file__).parent
NO_SETTINGS = ("start", "data", "boards", "present", "live")
IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"
STEPS = 3

Act = Callable[[], object]


@dataclass
class Control:
    label: str
    screen: float
    page: float
    back: float
    rescans: bool
    """Whether a move left a new result on disk, as every pass over the rides does."""


def timed(page: Any, act: Act) -> tuple[float, float]:
    """Seconds to the repaint, and to the whole page. If nothing on the screen changes, the repaint
    counts as the whole page."""
    page.evaluate((HERE / "repaint.js").read_text())
    act()
    # A short run can come and go without the page ever saying that it is running.
    page.wait_for_function(
        f"timing.page || performance.now() - timing.start > 1500 && document.querySelector('{IDLE}')",
        polling=100,
    )
    page.wait_for_timeout(250)
    page.wait_for_function("!document.querySelector('.chart[aria-busy=true]')", polling=100)
    timing = page.evaluate("window.timing")
    screen = timing.get("screen") or timing.get("page", 0)
    return screen / 1000, max(timing.get("page", 0), screen) / 1000


def settle(page: Any) -> None:
    for _ in range(3):
        page.wait_for_timeout(400)
        page.wait_for_selector(IDLE)


def controls(page: Any) -> Iterator[tuple[str, Iterator[Act]]]:
    """Each control's label, and its moves: to new values, then one back to the value before."""

    def slide(slider: Any) -> Iterator[Act]:
        slider.focus()
        low, now, high, step = slider.evaluate("s => [+s.min, +s.value, +s.max, +s.step]")
        keys = ["ArrowRight", "ArrowLeft"][:: 1 if high - now >= now - low else -1]
        steps = min(STEPS, round(max(high - now, now - low) / step))
        for key in [keys[0]] * steps + [keys[1]]:
            yield partial(page.keyboard.press, key)
        for _ in range(steps - 1):
            page.keyboard.press(keys[1])

    def click(*targets: Any) -> Iterator[Act]:
        for target in targets:
            target.hover()
            yield partial(page.mouse.click, *middle(target))

    def choose(box: Any) -> Iterator[Act]:
        field = box.get_by_role("combobox")
        before = field.input_value()
        field.scroll_into_view_if_needed()
        page.wait_for_timeout(300)
        field.click()
        options = page.get_by_role("option")
        other = options.filter(has_not_text=re.compile(f"^({re.escape(before)}|Select.*)$"))
        page.wait_for_timeout(400)
        if other.count():
            yield from click(other.first)
            page.locator(".context").click()
            if before:
                field.click()
                yield from click(options.get_by_text(before, exact=True).first)
            else:
                yield from click(box.get_by_role("button", name=re.compile("^Clear")).first)
        page.locator(".context").click()

    for folded in (
        page.get_by_test_id("stSidebar").locator("details:not([open]) summary").all()[::-1]
    ):
        folded.click()
    page.wait_for_timeout(600)
    for kind in ("stSlider", "stCheckbox", "stButtonGroup", "stSelectbox", "stMultiSelect"):
        boxes = page.get_by_test_id(kind).filter(visible=True)
        for at in range(boxes.count()):
            if at >= boxes.count():
                break
            box = boxes.nth(at)
            label = box.get_by_test_id("stWidgetLabel").first.text_content().strip()
            if kind == "stSlider":
                yield label, slide(box.get_by_role("slider").first)
            elif kind == "stCheckbox":
                yield label, click(*[box.locator("label").first] * 2)
            elif kind == "stButtonGroup":
                yield label, click(box.locator("button").nth(1), box.locator("button").first)
            elif "ataset" not in label:
                yield label, choose(box)
            page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
            settle(page)


def middle(target: Any) -> tuple[float, float]:
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def measure(page: Any, results: Path) -> Iterator[Control]:
    for label, moves in controls(page):
        kept = set(results.glob("*/"))
        if times := [timed(page, move) for move in moves]:
            screen, whole = zip(*times[:-1], strict=True)
            rescans = bool(set(results.glob("*/")) - kept)
            yield Control(label, median(screen), median(whole), times[-1][0], rescans)


def run(bench: Bench) -> None:
    from playwright.sync_api import sync_playwright

    name = f"pages-{bench.rides}"
    if not bench.workspace.has(name):
        make_demo(bench.workspace, name, bench.rides)
    results = bench.workspace.open(name).tables / "results"
    shutil.rmtree(results, ignore_errors=True)
    paths = [p for p in re.findall(r"pages/(\w+)\.py", APP.read_text()) if p not in NO_SETTINGS]
    floor_page = [sys.executable, "-m", "streamlit", "run", HERE / "floor_page.py", "--server.port"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        # Started beside app.py, it has the dashboard's own configuration.
        with serving(bench.workspace.root, floor_page, APP.parent) as address:
            page.goto(address)
            page.get_by_role("slider").focus()
            settle(page)
            press = partial(page.keyboard.press, "ArrowRight")
            floor = median(timed(page, press)[0] for _ in range(21))
        bench.report("The floor: one slider and one chart", f"{floor:.3f} s")

        every = []
        with serving(bench.workspace.root) as address:
            for path in os.environ.get("PAGES", ",".join(paths)).split(","):
                page.goto(f"{address}/{path}?dataset={name}")
                page.wait_for_selector(".finding")
                settle(page)
                found = []
                for control in measure(page, results):
                    print(path, summary([control], floor), control.label, file=sys.stderr)
                    found.append(control)
                every += found
                bench.report(f"{path}, {len(found)} controls", summary(found, floor))
    bench.report(f"All {len(every)} controls", summary(every, floor))
    for rescans, which in ((False, "do not rescan"), (True, "rescan")):
        if some := [control for control in every if control.rescans == rescans]:
            bench.report(f"The {len(some)} that {which}", summary(some, floor))


def summary(found: list[Control], floor: float) -> str:
    screen, whole, back = (
        median(getattr(control, part) for control in found) / floor
        for part in ("screen", "page", "back")
    )
    within = sum(control.screen <= 3 * floor for control in found)
    rescan = sum(control.rescans for control in found)
    return (
        f"repaint {screen:.1f} ×, whole page {whole:.1f} ×, moved back {back:.1f} ×; "
        f"{within} within 3 ×, {rescan} rescan"
    )
