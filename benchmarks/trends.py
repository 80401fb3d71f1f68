"""Trends: the time to open on years of counts and on millions of rides, and how often Before and after
calls nothing a change."""

import datetime as dt
import time
from functools import partial

import numpy as np

from benchmarks import driving
from benchmarks.bench import Bench, seconds
from benchmarks.forecast import with_holidays
from benchmarks.serving import serving
from ridelens.analytics.change.analysis import Change
from ridelens.analytics.engine import cache
from ridelens.analytics.model.sources import sources_of
from ridelens.analytics.trends.analysis import Trends
from ridelens.data.store.dataset import Dataset

WEEKS = dt.timedelta(weeks=5)


def around(chicago: Dataset, day: dt.date, *stations: str) -> Change:
    """Five weeks before against five weeks after."""
    periods = {
        "before_from": day - WEEKS,
        "after_from": day,
        "after_to": day + WEEKS - dt.timedelta(1),
    }
    return Change.of(chicago, None, done_to_stations=stations, **periods)


def false_alarms(chicago: Dataset, tries: int, seed: int = 0) -> int:
    """Of so many dates and stations of 2016 to 2019, picked at random."""
    random = np.random.default_rng(seed)
    stations = chicago.query("""
        SELECT origin FROM counted WHERE riders > 0 AND year(day) BETWEEN 2016 AND 2019
        GROUP BY ALL HAVING count(*) > 1400 ORDER BY ALL""").origin
    days = (
        dt.date(2016, 1, 1) + dt.timedelta(int(day)) for day in random.integers(1461, size=tries)
    )
    return sum(around(chicago, day, random.choice(stations)).effect.real[0] for day in days)


def first_screen(dataset: Dataset) -> None:
    result = Trends.of(dataset)
    _ = result.finding, result.months, result.causes, result.stations


def opening(bench: Bench, dataset: Dataset) -> float:
    """Seconds, on a new server whose Start page has been read for two."""
    bench.forget(dataset)
    with serving(bench.workspace.root) as address, driving.chromium() as browser:
        page = driving.new_page(browser)
        driving.visit(page, f"{address}/?dataset={dataset.name}")
        page.wait_for_timeout(2000)
        began = time.perf_counter()
        page.get_by_role("link", name="Trends").click()
        # A locator looks only every half second by then.
        is_titled = "document.body.textContent.includes('The change by station')"
        page.wait_for_function(f"{is_titled} && document.querySelector('.chart .bars')", polling=20)
        return time.perf_counter() - began


def run(bench: Bench) -> None:
    for city, dataset in (("demo city", bench.demo), ("bus grid", bench.large_city)):
        bench.forget(dataset)
        # Every page finds the whole days first.
        sources_of(dataset)[0].coverage()
        bench.report_time(
            f"Trends on the {city}",
            seconds(partial(first_screen, dataset)),
        )
    if not (bench.real / "network").exists():
        bench.report("Chicago", "skipped: set RIDELENS_REAL_DATA")
        return
    chicago = with_holidays(bench.workspace, bench.real)
    cache.forget()
    bench.report(
        "Trends on Chicago, from Python", f"{seconds(partial(first_screen, chicago)):.2f} s"
    )
    bench.report("The same as a command", f"{bench.command('run', 'chicago', 'trends')[0]:.2f} s")
    opened = sorted(opening(bench, chicago) for _ in range(5))
    bench.report(
        "Its page, from Start to the drawn first screen",
        f"{opened[2]:.2f} s ({opened[0]:.2f} to {opened[-1]:.2f})",
    )
    bench.report("Random dates and stations called real", f"{false_alarms(chicago, 400)} of 400")
