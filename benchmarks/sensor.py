"""A followed sensor: the time to the screen, and what more browsers cost the server."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import driving
from benchmarks.bench import Bench, seconds
from benchmarks.serving import server_process, serving
from ridelens.data.demo import concourse
from ridelens.data.loading import load_files
from ridelens.data.store.workspace import new_id
from ridelens.data.tracks import feeding
from ridelens.data.tracks.sensor import SensorSetup

WATCH_SECONDS = 20


def run(bench: Bench) -> None:
    bench.folder.mkdir(parents=True, exist_ok=True)
    hall = concourse.write_files(bench.folder / "concourse")[0].parent
    latency(bench, hall)
    browsers(bench, hall)


@contextmanager
def _followed(bench: Bench, hall: Path) -> Iterator[tuple[str, Path, str, Any]]:
    """A new dataset's name, its sensor's file, the address of its board, and a browser."""
    dataset = load_files(bench.workspace, new_id(), "auto", [hall])
    SensorSetup.change(dataset, path=str(path := bench.folder / f"{dataset.name}.csv"))
    try:
        with serving(bench.workspace.root) as site, driving.chromium() as browser:
            yield dataset.name, path, f"{site}/live?dataset={dataset.name}", browser
    finally:
        SensorSetup.change(dataset, path="")


def latency(bench: Bench, hall: Path) -> None:
    """From appending the row that shows a walk to have ended, to its id in Chromium."""
    with _followed(bench, hall) as (_, path, address, browser):
        path.write_bytes(feeding.HEADER)
        (page := driving.new_page(browser)).goto(address)
        waits = []
        for walk in range(13):
            rows = np.linspace([40 * walk, 2, 13], [40 * walk + 30, 42, 17], 61)
            rows = np.vstack([rows, [40 * walk + 36, 20, 13]])
            time.sleep(0.6 + 0.13 * walk % 0.5)
            with path.open("ab") as file:
                file.write(feeding.lines(np.array([f"w{walk}"] * 61 + ["other"]), rows, False))
            shown = f"document.body.innerText.includes('track w{walk},')"
            waits.append(seconds(partial(page.wait_for_function, shown)))
    bench.report(
        f"Sensor to screen, {len(waits) - 1} walks",
        f"median {statistics.median(waits[1:]):.2f} s, slowest {max(waits[1:]):.2f} s",
    )


def browsers(bench: Bench, hall: Path) -> None:
    """The server's share of a core while the demo's hall is fed at its own pace."""
    with _followed(bench, hall) as (name, path, address, browser):
        command = [sys.executable, "-m", "ridelens", "feed", name, str(path)]
        home = {**server_process().environ()}
        with subprocess.Popen(command, env=home, stderr=subprocess.DEVNULL) as feed:
            try:
                pages: list[Any] = []
                one, ten = (_cost(pages, count, address, browser) for count in (1, 10))
            finally:
                feed.kill()
    for count, (share, boards) in ((1, one), (10, ten)):
        cost = f"{share:.0%} of a core, {share / one[0]:.2f} × one"
        bench.report(
            f"{count} on one sensor", f"{cost}; each clock shows {boards:.0%} of the seconds"
        )


def _cost(pages: list[Any], count: int, address: str, browser: Any) -> tuple[float, float]:
    while len(pages) < count:
        pages.append(page := driving.new_page(browser))
        page.goto(address)
        page.wait_for_selector(".clock")
    time.sleep(5)
    for page in pages:
        page.evaluate("""() => {
            window.clocks = new Set();
            setInterval(() => clocks.add(document.querySelector(".clock b")?.textContent), 100);
        }""")
    server = server_process()
    began, before = time.monotonic(), sum(server.cpu_times()[:2])
    time.sleep(WATCH_SECONDS)
    used, passed = sum(server.cpu_times()[:2]) - before, time.monotonic() - began
    return used / passed, min(page.evaluate("clocks.size") for page in pages) / passed
