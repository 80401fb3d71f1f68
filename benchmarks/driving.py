"""The dashboard in real Chromium, as the benchmarks drive it."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench
from ridelens import APP
from ridelens.analytics import catalog
from ridelens.data.demo.generate import make_demo
from ridelens.data.store.dataset import Dataset

IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"
TIMING = Path(__file__).with_name("repaint.js").read_text()


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def new_page(browser: Any) -> Any:
    """1280 by 720, and without streets."""
    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.route(re.compile("^https://"), lambda route: route.abort())
    return page


def cities(bench: Bench) -> dict[str, Dataset]:
    """CITIES=demo or CITIES=grid in the environment leaves the other out."""
    name, wanted = f"pages-{bench.rides}", os.environ.get("CITIES", "demo,grid")
    if not bench.workspace.has(name):
        make_demo(bench.workspace, name, bench.rides)
    both = {"demo": bench.workspace.open(name), "grid": bench.large_city_with_service}
    return {city: dataset for city, dataset in both.items() if city in wanted}


def analyses(dataset: Dataset) -> list[Any]:
    """Those that have a page. PAGES=overview,trips in the environment leaves the others out."""
    paths = os.environ.get("PAGES", "").split(",")
    return [
        each
        for each in catalog.in_order()
        if f"pages/{each.name}.py" in APP.read_text()
        and each.can_answer(dataset)
        and (each.name in paths or not any(paths))
    ]


def visit(page: Any, address: str) -> None:
    page.goto(address)
    page.wait_for_selector(".finding")
    settle(page)


def settle(page: Any) -> None:
    for _ in range(2):
        page.wait_for_timeout(200)
        page.wait_for_selector(IDLE)
        page.wait_for_selector(".slider[aria-busy=true], .chart[aria-busy=true]", state="detached")


def drag(page: Any, slider: Any, start: float, end: float, seconds: float) -> None:
    """From one share of its length to another, at an even pace. The button stays down."""
    box = slider.bounding_box()

    def move(share: float) -> None:
        page.mouse.move(box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2)

    move(start)
    page.mouse.down()
    began = time.perf_counter()
    while (done := (time.perf_counter() - began) / seconds) < 1:
        move(start + done * (end - start))
    move(end)
