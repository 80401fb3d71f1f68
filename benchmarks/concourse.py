"""Speed, density and flow against PedPy, and a day of 50 million points on the Walking page."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd
import shapely

from benchmarks import driving
from benchmarks.bench import Bench, seconds
from benchmarks.serving import peak, serving
from ridelens.analytics.walking.analysis import Walking
from ridelens.data import sql
from ridelens.data.demo import concourse
from ridelens.data.loading import load_files
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import new_id

DAY_POINTS, DAY_HZ = 50_000_000, 5
TABS = (
    "Crowding",
    "Gates",
    "Queues",
    "Before and after",
    "Stations",
    "Floor plan",
    "Flagged walks",
    "Zones",
)


def run(bench: Bench) -> None:
    for hz, minutes in ((5, 260), (25, 52)):
        against_pedpy(bench, hz, minutes)
    a_day(bench)


def _hall(bench: Bench, name: str) -> Path:
    (folder := bench.folder / name).mkdir(parents=True, exist_ok=True)
    for kind, shapes in (("zones", concourse.ZONES), ("gates", concourse.GATES)):
        (folder / f"{kind}.geojson").write_text(concourse.geojson(shapes))
    return folder


def _pedpy(rows: pd.DataFrame, hz: int) -> None:
    import pedpy

    walked = pedpy.TrajectoryData(rows, hz)
    pedpy.compute_individual_speed(traj_data=walked, frame_step=hz // 5)
    for edges in concourse.ZONES.values():
        area = pedpy.MeasurementArea(shapely.box(*edges))
        pedpy.compute_classic_density(traj_data=walked, measurement_area=area)
    for ends in concourse.GATES.values():
        pedpy.compute_n_t(traj_data=walked, measurement_line=pedpy.MeasurementLine(ends))


def _ours(dataset: Dataset) -> None:
    result = Walking.of(dataset)
    _ = result.density, result.flow


def against_pedpy(bench: Bench, hz: int, minutes: int) -> None:
    """Six zones and two gates. Loading ends with the tracks stored, which PedPy does not do."""
    folder = _hall(bench, f"million-{hz}")
    walks = concourse.sample(concourse.make_walks(minutes=minutes), hz).head(1_000_000)
    rows = walks.assign(id=walks.track, frame=(walks.t * hz + 0.01).astype(int))
    rows[["id", "frame", "x", "y"]].to_csv(folder / "tracks.csv", index=False)
    answers = {"frame_rate": str(hz), "unit": "m"}

    def laps() -> Iterator[tuple[float, ...]]:
        for _ in range(3):
            name = new_id()
            load = seconds(
                partial(load_files, bench.workspace, name, "auto", [folder], None, answers)
            )
            ours = seconds(partial(_ours, bench.workspace.open(name)))
            read = seconds(partial(pd.read_csv, folder / "tracks.csv"))
            yield load, ours, read, seconds(partial(_pedpy, rows[["id", "frame", "x", "y"]], hz))

    load, ours, read, theirs = map(median, zip(*laps(), strict=True))
    what = f"Speed, density and flow of {len(rows):,} points at {hz} Hz"
    bench.report(what, f"{ours:.2f} s; PedPy {theirs:.2f} s, {theirs / ours:.1f} × as long")
    both = f"{load + ours:.2f} s; PedPy {(read + theirs) / (load + ours):.1f} × as long"
    bench.report("The same, from the CSV file", both)


def _write_day(bench: Bench) -> Path:
    """An hour of the demo's hall, laid over itself at shifts that fill a day."""
    folder, hour = _hall(bench, "day"), concourse.sample(concourse.make_walks(minutes=60), DAY_HZ)
    copies = -(-DAY_POINTS // len(hour))
    with sql.connect() as con:
        con.execute("SET preserve_insertion_order = false").register("hour", hour)
        con.sql(f"""
            SELECT track + 10000 * copy AS track,
                   TIMESTAMP '2025-09-01 04:00' + to_milliseconds(
                       (1000 * t)::BIGINT + 82000000 // {copies} * copy) AS time,
                   x AS x_m, y AS y_m
            FROM (SELECT *, unnest(range({copies})) AS copy FROM hour)""").write_csv(
            str(folder / "tracks.csv")
        )
    return folder


def a_day(bench: Bench) -> None:
    if not bench.workspace.has("day"):
        took, memory = bench.command("load", "day", "auto", _write_day(bench))
        bench.report("Loading a day of tracks", f"{took:.0f} s, {memory:.2f} GB")
    bench.forget(dataset := bench.workspace.open("day"))
    points = sum(source.rows for source in dataset.manifest.sources if source.kind == "tracks")
    with serving(bench.workspace.root) as address, driving.chromium() as browser:
        page = driving.new_page(browser)

        def step(what: str, act: Callable[[], object]) -> None:
            took = seconds(act) + seconds(partial(driving.settle, page))
            assert "Something went wrong" not in page.inner_text("body")
            bench.report(what, f"{took:.0f} s, {peak()} so far")

        opening = partial(driving.visit, page, f"{address}/walking?dataset=day")
        step(f"Walking, opened on {points:,} points", opening)
        for tab in (*TABS, "Routes"):
            step(f"The tab {tab}", page.get_by_role("tab", name=tab).click)
        for _ in range(3):
            stay = page.get_by_role("slider", name="A stay lasts")
            step("A longer stay", partial(stay.press, "ArrowRight"))
