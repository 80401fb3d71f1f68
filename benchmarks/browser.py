"""In real Chromium, for every control of every page: the time from a change to the new picture.

The clock starts at the key press or click. `first` ends at the frame after the first change to the
page's finding or figures; `all` ends when the page has finished, its slow checks included.
"""

import re
import shutil
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench
from benchmarks.serving import serving
from ridelens import APP
from ridelens.data.demo.generate import make_demo

NO_CONTROLS = ("start", "data", "boards", "present", "live")
IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"
WATCH = """() => {
  const main = document.querySelector('[data-testid=stMain]');
  const app = document.querySelector('[data-testid=stApp]');
  const t = window.timing = {};
  const painted = name => requestAnimationFrame(() => setTimeout(() => t[name] ??= performance.now() - t.start));
  for (const kind of ['keydown', 'pointerup']) addEventListener(kind, () => t.start ??= performance.now(), {once: true, capture: true});
  const shown = '.js-plotly-plot, .finding, .note, .legend, .heading';
  const shows = node => node.nodeType == 1 && (node.matches(shown) || node.querySelector(shown));
  window.watcher?.disconnect();
  window.watcher = new MutationObserver(changes => changes.forEach(change => {
    if (!t.start) return;
    if (change.target == app) { if (app.dataset.testScriptState == 'notRunning') painted('all'); }
    else if (change.target.closest?.('.js-plotly-plot') || [...change.addedNodes].some(shows)) painted('first');
  }));
  window.watcher.observe(main, {subtree: true, childList: true, attributeFilter: ['d']});
  // A map is a canvas, whose change no element shows, so its drawing calls are watched.
  const gl = WebGL2RenderingContext.prototype;
  gl.plainUpload ??= gl.bufferSubData;
  gl.bufferSubData = function (kind, ...rest) {
    if (t.start && kind != this.UNIFORM_BUFFER) painted('first');
    return gl.plainUpload.call(this, kind, ...rest);
  };
  window.watcher.observe(app, {attributeFilter: ['data-test-script-state']});
}"""


def timed(page: Any, act: Callable[[], None]) -> tuple[float, float]:
    page.evaluate(WATCH)
    page.set_default_timeout(15_000)
    act()
    page.set_default_timeout(300_000)
    # A short run can come and go without the page ever saying that it is running.
    page.wait_for_function(
        f"timing.all || performance.now() - timing.start > 1500 && document.querySelector('{IDLE}')"
    )
    page.wait_for_timeout(150)
    timing = page.evaluate("window.timing")
    first = timing.get("first") or timing.get("all", 0)
    return first / 1000, max(timing.get("all", 0), first) / 1000


def settle(page: Any) -> None:
    for _ in range(3):
        page.wait_for_timeout(400)
        page.wait_for_selector(IDLE)


def moves(page: Any) -> Iterator[tuple[str, tuple[float, float], tuple[float, float] | None]]:
    """For each control in the sidebar: its label, a move to a new value, and the move back."""
    side = page.get_by_test_id("stSidebar")
    for folded in side.locator("details:not([open]) summary").all()[::-1]:
        folded.click()
    page.wait_for_timeout(600)
    for at in range(side.get_by_test_id("stSlider").count()):
        box = side.get_by_test_id("stSlider").nth(at)
        slider, label = (
            box.get_by_role("slider").first,
            box.get_by_test_id("stWidgetLabel").inner_text(),
        )
        slider.focus()
        keys = ["ArrowRight", "ArrowLeft"]
        if slider.evaluate("s => +s.value >= +s.max"):
            keys.reverse()
        there, back = (timed(page, partial(page.keyboard.press, key)) for key in keys)
        yield label, there, back
    for toggle in side.get_by_test_id("stCheckbox").all():
        click = toggle.locator("label").first.click
        yield toggle.inner_text(), timed(page, click), timed(page, click)
    boxes = side.locator("[data-testid=stSelectbox], [data-testid=stMultiSelect]")
    for label in boxes.get_by_test_id("stWidgetLabel").all_inner_texts():
        box = boxes.filter(has=page.get_by_text(label, exact=True)).first
        if "ataset" not in label and box.count():
            before = box.get_by_role("combobox").input_value()
            box.get_by_role("combobox").click()
            page.wait_for_timeout(400)
            others = page.get_by_role("option").filter(
                has_not_text=re.compile(f"^({re.escape(before)}|Select.*)$")
            )
            if others.count():
                yield label, timed(page, others.first.click), None
            page.locator(".context").click()
            settle(page)


def run(bench: Bench) -> None:
    from playwright.sync_api import sync_playwright

    name = f"pages-{bench.rides}"
    if not bench.workspace.has(name):
        make_demo(bench.workspace, name, bench.rides)
    floor_page = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(Path(__file__).with_name("floor_page.py")),
    ]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        # Started beside app.py, it has the dashboard's own configuration.
        with serving(bench.workspace.root, [*floor_page, "--server.port"], APP.parent) as address:
            page.goto(address)
            page.get_by_role("slider").focus()
            settle(page)
            floor = statistics.median(
                timed(page, partial(page.keyboard.press, "ArrowRight"))[0] for _ in range(11)
            )
        bench.report("The floor: one slider and one chart", f"{floor:.2f} s")

        every = []
        with serving(bench.workspace.root) as address:
            for path in re.findall(r"pages/(\w+)\.py", APP.read_text()):
                if path not in NO_CONTROLS:
                    page.goto(f"{address}/{path}?dataset={name}")
                    page.wait_for_selector(".finding")
                    settle(page)
                    found = []
                    for move in moves(page):
                        print(path, *move, file=sys.stderr)
                        found.append(move)
                    every += found
                    bench.report(f"{path}, {len(found)} controls", summary(found, floor))
        bench.report(f"All {len(every)} controls", summary(every, floor))


def summary(found: list, floor: float) -> str:
    first, whole = (statistics.median(move[1][part] for move in found) / floor for part in (0, 1))
    back = statistics.median(move[2][0] for move in found if move[2]) / floor
    label, (slowest, _), _ = max(found, key=lambda move: move[1][0])
    return f"first {first:.1f} ×, all {whole:.1f} ×, moved back {back:.1f} ×; slowest {slowest:.1f} s ({label.strip()})"
