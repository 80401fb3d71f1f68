"""The size of the Beijing study: 150 million rides, 12 million cards, 7,000 stops."""

import shutil
from functools import partial

from benchmarks.bench import Bench, seconds
from benchmarks.browser import timed
from benchmarks.driving import chromium, settle
from benchmarks.large_city import write_city
from benchmarks.serving import peak, serving

BY_NAME_ONLY = True
"""It takes a quarter of an hour, so it runs only when named."""

RIDES, CARDS, FREE_GB = 150_000_000, 12_000_000, 50
STEPS = {
    "trips": "by_rides",
    "regularity": "summary",
    "areas": "totals",
    "patterns": "patterns",
    "segments": "segments",
}
PAGES = {
    "overview": "Flows on the map",
    "areas": "Size of an area",
    "patterns": "How alike groups must be",
    "segments": "Number of segments",
    "regularity": "On at least",
}


def run(bench: Bench) -> None:
    bench.folder.mkdir(parents=True, exist_ok=True)
    if not bench.workspace.has("beijing"):
        if (free := shutil.disk_usage(bench.folder).free / 1e9) < FREE_GB:
            raise SystemExit(f"This needs {FREE_GB} GB of free disk, and there are {free:.0f}.")
        files = write_city(bench.folder / "beijing", CARDS, RIDES)
        try:
            took, memory = bench.command("load", "beijing", "auto", files)
        finally:
            shutil.rmtree(files)
        rides = bench.workspace.open("beijing").facts.rides
        bench.report(f"`load`, {rides:,} rides from one CSV file", f"{took:.0f} s, {memory:.1f} GB")
    shutil.rmtree(bench.workspace.open("beijing").tables / "results", ignore_errors=True)
    for analysis, table in STEPS.items():
        took, memory = bench.command("run", "beijing", analysis, "--table", table)
        bench.report(f"`{analysis}`", f"{took:.0f} s, {memory:.1f} GB")
    visit_pages(bench)


def visit_pages(bench: Bench) -> None:
    """One server, page after page: the wait for the finding, and for one move of a slider."""
    with serving(bench.workspace.root) as address, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(600_000)
        for path, label in PAGES.items():
            page.goto(f"{address}/{path}?dataset=beijing")
            opened = seconds(partial(page.wait_for_selector, ".finding"))
            whole = opened + seconds(partial(settle, page))
            page.screenshot(path=bench.folder / f"{path}.png")
            page.get_by_role("slider", name=label).focus()
            first, _ = timed(page, partial(page.keyboard.press, "ArrowRight"))
            waits = f"finding {opened:.0f} s, all {whole:.0f} s"
            bench.report(f"Page {path}", f"{waits}; “{label}” {first:.1f} s")
        bench.report("The server's peak memory", peak())
