"""A timetable against gtfs_kit, Geneva's counters and the grid's loads against their copies, and how good the
estimate of hours is."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from benchmarks.bench import Bench, seconds
from benchmarks.large_city import write_feed
from ridelens import Crowding, Journeys, Loads, Scenario, Service, Vehicles, load_files
from ridelens.analytics.engine import cache
from ridelens.analytics.model.loads.load_factors import CELL
from ridelens.data import sql
from ridelens.data.demo import service
from ridelens.data.demo.generate import FIRST_DAY, make_demo
from ridelens.data.store.dataset import Dataset

DATE = "20251001"
ROUNDS = 3


def fresh(bench: Bench, *paths: Path) -> Dataset:
    if bench.workspace.has("service"):
        bench.workspace.delete("service")
    cache.forget()
    return load_files(bench.workspace, "service", "auto", paths)


def against(
    bench: Bench, what: str, ours: Callable[[], object], other: Callable[[], object], name: str
) -> None:
    pairs = [(seconds(ours), seconds(other)) for _ in range(ROUNDS)]
    own, theirs = (median(times) for times in zip(*pairs, strict=True))
    bench.report(what, f"{own:.1f} s; {name} {theirs:.1f} s; {own / theirs:.2f} ×")


def copy(bench: Bench, *files: Path, options: str = "") -> None:
    read = f"FROM read_csv([{', '.join(map(sql.literal, files))}]{options})"
    with sql.connect() as con:
        sql.write_parquet(con, read, bench.folder / "copy.parquet")
    (bench.folder / "copy.parquet").unlink()


def from_nothing(bench: Bench, dataset: Dataset, analysis: Any) -> str:
    bench.forget(dataset)
    return analysis.of(dataset).finding


def timetable(bench: Bench) -> None:
    import gtfs_kit

    feed = write_feed(bench.folder / "timetable")

    def ours() -> object:
        result = Service.of(fresh(bench, feed), service_date=pd.Timestamp(DATE).date())
        return result.lines, result.headways, result.departures

    def peers() -> object:
        """It gives no headways by hour and no departures by stop, so it does less."""
        peer = gtfs_kit.read_feed(feed, dist_units="km")
        return peer.compute_route_stats([DATE], peer.compute_trip_stats(), split_directions=True)

    against(bench, "2 million stop times, loaded and summed", ours, peers, "gtfs_kit")


def geneva(bench: Bench) -> None:
    week = sorted((bench.real / "network" / "geneva").glob("stop_visits_*"))
    copying = partial(copy, bench, *week, options=", types = {'route_id': 'TEXT'}")
    against(bench, "Geneva's week, loaded", partial(fresh, bench, *week), copying, "copy")
    for analysis in (Vehicles, Crowding):
        work = partial(from_nothing, bench, bench.workspace.open("service"), analysis)
        against(bench, f"Then {analysis.title}", work, copying, "copy")


def grid(bench: Bench) -> None:
    dataset, rides = (
        bench.large_city_with_service,
        bench.folder / bench.large_city.name / "rides.csv",
    )
    for analysis in (Loads, Crowding, Journeys, Scenario):
        work = partial(from_nothing, bench, dataset, analysis)
        against(bench, f"Bus grid: {analysis.title}", work, partial(copy, bench, rides), "copy")


def estimated_hours(bench: Bench) -> None:
    """The demo's working days as a table without hours and as station counts, against its rides."""
    demo = make_demo(bench.workspace, "hours")[0]
    days = "isodow(day) < 6 AND day >= DATE '2025-09-01'"
    tables = {
        "od.csv": f"""
            SELECT day AS date, origin, destination, line, count(*) AS riders
            FROM rides WHERE {days} GROUP BY ALL""",
        "counts.csv": f"""
            SELECT station, date_trunc('hour', time) AS time, sum(entry) AS entries, sum(1 - entry) AS exits
            FROM (SELECT origin AS station, start AS time, 1 AS entry FROM rides WHERE {days}
                  UNION ALL SELECT destination, "end", 0 FROM rides WHERE {days}) GROUP BY ALL""",
    }
    for name, query in tables.items():
        demo.query(query).to_csv(bench.folder / name, index=False)
    feed = service.write_feed(bench.folder, FIRST_DAY, [])
    estimate = Loads.of(fresh(bench, feed, *(bench.folder / name for name in tables))).loads
    found, true = (rows.set_index(CELL).as_shown for rows in (estimate, Loads.of(demo).loads))
    error = found.sub(true, fill_value=0).abs().sum() / true.sum()
    peaks = (found.groupby("line").max() / true.groupby("line").max() - 1).agg(["min", "max"])
    bench.report(
        "Estimated hours, against the demo's true ones",
        f"off by {error:.0%}; a line's highest load by {peaks['min']:+.0%} to {peaks['max']:+.0%}",
    )


def run(bench: Bench) -> None:
    for part in (timetable, geneva, grid, estimated_hours):
        part(bench)
