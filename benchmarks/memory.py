"""The server's peak memory on the bus grid, while browsers ask for more than it can do."""

import os
import random
import time
from contextlib import suppress
from typing import Any

from benchmarks import driving
from benchmarks.bench import Bench
from benchmarks.serving import peak, serving

BY_NAME_ONLY = True
PAGES = ("trips", "regularity", "segments", "areas", "patterns")


def move_a_slider(page: Any, lots: random.Random) -> None:
    from playwright.sync_api import TimeoutError

    sliders = page.get_by_role("slider").filter(visible=True).all()
    with suppress(TimeoutError, IndexError):
        lots.choice(sliders).press(lots.choice(["ArrowLeft", "ArrowRight"]), timeout=2000)


def run(bench: Bench) -> None:
    dataset, minutes = bench.large_city, float(os.environ.get("MINUTES", 10))
    bench.forget(dataset)
    with serving(bench.workspace.root) as address, driving.chromium() as browser:
        pages = [driving.new_page(browser) for _ in PAGES]
        driving.visit(pages[0], f"{address}/trips?dataset={dataset.name}")
        bench.report("Trips and transfers, opened with nothing cached", peak())
        for _ in range(10):
            pages[0].get_by_role("slider", name="Longest transfer").press("ArrowRight")
            time.sleep(1)
        driving.settle(pages[0])
        bench.report("Then ten presses on “Longest transfer”, a second apart", peak())

        for page, path in zip(pages, PAGES, strict=True):
            driving.visit(page, f"{address}/{path}?dataset={dataset.name}")
            for folded in page.get_by_test_id("stSidebar").locator("summary").all():
                folded.click()
        lots, until, moves = random.Random(0), time.monotonic() + 60 * minutes, 0
        while time.monotonic() < until:
            move_a_slider(lots.choice(pages), lots)
            moves += 1
            time.sleep(lots.uniform(0, 1))
        for page in pages:
            driving.settle(page)
            assert "Something went wrong" not in page.inner_text("body")
        bench.report(f"Then five browsers, {moves} moves in {minutes:g} minutes", peak())
