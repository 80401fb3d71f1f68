"""Every analysis from nothing to its finding: in Python, as a command and as a page, on a small dataset and
on one ten times as large."""

from functools import partial

from benchmarks import driving
from benchmarks.bench import Bench, seconds
from benchmarks.large_city import TARIFF, write_city, write_feed
from benchmarks.serving import serving
from ridelens.analytics.engine.analysis import Analysis
from ridelens.data.loading import load_files
from ridelens.data.store.dataset import Dataset

SIZES = (150_000, 1_500_000)


def _city(bench: Bench, rides: int) -> Dataset:
    """The bus grid with 60 fare types and a timetable."""
    if not bench.workspace.has(name := f"features-{rides}"):
        folder = write_city(bench.folder / name, rides * 71 // 1000, rides, TARIFF)
        files = [folder / "rides.csv", write_feed(folder)]
        load_files(bench.workspace, name, "auto", files, settings={"capacity": "12"})
    return bench.workspace.open(name)


def _in_python(analysis: type[Analysis], dataset: Dataset) -> str:
    return analysis.of(dataset).finding


def run(bench: Bench) -> None:
    cities = [_city(bench, rides) for rides in SIZES]
    with driving.chromium() as browser:
        page = driving.new_page(browser)
        for analysis in driving.analyses(cities[0]):
            ways: dict[str, list[float]] = {"Python": [], "command": [], "page": []}
            for dataset in cities:
                bench.forget(dataset)
                ways["Python"].append(seconds(partial(_in_python, analysis, dataset)))
                bench.forget(dataset)
                ways["command"].append(bench.command("run", dataset.name, analysis.name)[0])
                bench.forget(dataset)
                with serving(bench.workspace.root) as address:
                    link = f"{address}/{analysis.name}?dataset={dataset.name}"
                    page.goto(link, wait_until="commit")
                    ways["page"].append(seconds(partial(page.wait_for_selector, "h1.finding")))
            said = (f"{way} {small:.1f} s, {large:.1f} s" for way, (small, large) in ways.items())
            bench.report(analysis.title, "; ".join(said))
