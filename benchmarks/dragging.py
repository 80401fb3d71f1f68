"""In real Chromium: the pictures that a two-second drag of each page's main slider shows."""

import time
from typing import Any

from benchmarks import driving
from benchmarks.bench import Bench
from benchmarks.serving import serving

SECONDS, MOST_STEPS = 2, 50


def pictures(page: Any, slider: Any, share: float) -> int:
    page.evaluate(driving.TIMING)
    driving.drag(page, slider, 0, share, SECONDS)
    page.wait_for_timeout(20)
    shown = page.evaluate("timing.frames")
    page.mouse.up()
    driving.settle(page)
    return shown


def run(bench: Bench) -> None:
    """Once as soon as the page is drawn, and again when its frames have been made ahead."""
    for city, dataset in driving.cities(bench).items():
        with serving(bench.workspace.root) as address, driving.chromium() as browser:
            page = driving.new_page(browser)
            for analysis in (each for each in driving.analyses(dataset) if each.main_setting):
                spec = analysis.settings_class.specs()[analysis.main_setting]
                steps = round((spec.high - spec.low) / (spec.step or 1))
                driving.visit(page, f"{address}/{analysis.name}?dataset={dataset.name}")
                slider = page.get_by_role("slider", name=spec.label)
                share = min(MOST_STEPS / steps, 1)
                at_once, began = pictures(page, slider, share), time.perf_counter()
                page.wait_for_selector("body[data-frames=ready]", state="attached")
                waited = time.perf_counter() - began
                bench.report(
                    f"{city}, {analysis.name}: {min(steps, MOST_STEPS) + 1} steps of `{spec.name}`",
                    f"{at_once} pictures at once; {pictures(page, slider, share)} after {waited:.0f} s",
                )
