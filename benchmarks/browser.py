"""In real Chromium, for every control of every page: the time from a change to the new picture."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import driving
from benchmarks.bench import Bench
from benchmarks.driving import IDLE, settle
from benchmarks.serving import serving
from ridelens import APP

FLOOR_PAGE = Path(__file__).with_name("floor_page.py")
AIMING_MS = 250
"""From the pointer's arrival on something to its click."""

Act = Callable[[], object]


@dataclass
class Control:
    """Its times in floors."""

    first: float
    exact: float


def timed(page: Any, act: Act) -> tuple[float, float]:
    """Seconds to the first change on the screen, and to the last. If nothing there changes, both are
    those of the whole run."""
    page.evaluate(driving.TIMING)
    act()
    # A short run can come and go without the page ever saying that it is running.
    page.wait_for_function(
        f"timing.page || performance.now() - timing.start > 1000 && document.querySelector('{IDLE}')",
        polling=100,
    )
    settle(page)
    timing = page.evaluate("window.timing")
    first, last = (timing.get(name) or timing.get("page", 0) for name in ("first", "last"))
    return first / 1000, last / 1000


def controls(page: Any) -> Iterator[tuple[str, Iterator[Act]]]:
    """Each control's label, and its moves: to a new value, and back."""

    def slide(slider: Any) -> Iterator[Act]:
        slider.focus()
        page.wait_for_timeout(500)
        low, now, high = slider.evaluate("s => [+s.min, +s.value, +s.max]")
        for key in ["ArrowRight", "ArrowLeft"][:: 1 if high - now >= now - low else -1]:
            yield partial(page.keyboard.press, key)

    def click(*targets: Any) -> Iterator[Act]:
        for target in targets:
            target.hover()
            page.wait_for_timeout(AIMING_MS)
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
                if not options.get_by_text(before, exact=True).count():
                    field.fill(before)
                yield from click(options.get_by_text(before, exact=True).first)
            else:
                yield from click(box.get_by_role("button", name=re.compile("^Clear")).first)
        page.locator(".context").click()

    for folded in (
        page.get_by_test_id("stSidebar").locator("details:not([open]) summary").all()[::-1]
    ):
        folded.click()
    page.wait_for_timeout(600)
    for kind in ("slider", "stCheckbox", "stButtonGroup", "stSelectbox", "stMultiSelect"):
        boxes = page.locator(f".{kind}").filter(visible=True)
        for at in range(boxes.count()):
            if at >= boxes.count():
                break
            box = boxes.nth(at)
            labels = box.locator(".slider-label, [data-testid=stWidgetLabel]")
            label = labels.first.text_content().strip()
            if kind == "slider":
                yield label, slide(box.get_by_role("slider").first)
            elif kind == "stCheckbox":
                yield label, click(*[box.locator("label").first] * 2)
            elif kind == "stButtonGroup":
                yield label, click(box.locator("button").nth(1), box.locator("button").first)
            elif "ataset" not in label:
                yield label, choose(box)
            page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")


def middle(target: Any) -> tuple[float, float]:
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def floor_of(page: Any) -> float:
    page.get_by_role("slider").focus()
    keys = ["ArrowRight", "ArrowLeft"] * 3 + ["ArrowRight"]
    return median(timed(page, partial(page.keyboard.press, key))[1] for key in keys)


def run(bench: Bench) -> None:
    command = [sys.executable, "-m", "streamlit", "run", FLOOR_PAGE, "--server.port"]
    for city, dataset in driving.cities(bench).items():
        bench.forget(dataset)
        with (
            # Started beside app.py, it has the dashboard's own configuration.
            serving(bench.workspace.root, command, APP.parent) as bare,
            serving(bench.workspace.root) as address,
            driving.chromium() as browser,
        ):
            page, every = driving.new_page(browser), []
            for analysis in driving.analyses(dataset):
                page.goto(bare)
                floor, found = floor_of(page), []
                driving.visit(page, f"{address}/{analysis.name}?dataset={dataset.name}")
                for label, moves in controls(page):
                    for first, exact in [timed(page, move) for move in moves][:1]:
                        found.append(Control(first / floor, exact / floor))
                        print(analysis.name, label, found[-1], file=sys.stderr)
                every += found
                bench.report(f"{city}, {analysis.name} (floor {floor:.2f} s)", summary(found))
            bench.report(f"{city}, all", summary(every))


def summary(found: list[Control]) -> str:
    first, exact = [each.first for each in found], [each.exact for each in found]
    return (
        f"{len(found)} controls; first picture: median {median(first):.1f} ×, slowest {max(first):.1f} ×, "
        f"{sum(each <= 3 for each in first)} within 3; exact: median {median(exact):.1f} ×, "
        f"slowest {max(exact):.0f} ×, {sum(each <= 20 for each in exact)} within 20"
    )
