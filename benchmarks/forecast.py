"""Forecasts: error and coverage on cities' real counts, and the time that they take."""

import datetime as dt
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench, seconds
from ridelens.analytics.engine import cache
from ridelens.analytics.forecast import methods
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.data import loading
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace


@dataclass(frozen=True)
class City:
    name: str
    files: str
    first_origin: dt.date
    country: str
    hours: range
    stations: str = "."
    """What the ids of the stations that are scored look like."""

    def load(self, workspace: Workspace, real: Path) -> Dataset:
        if not workspace.has(self.name):
            loading.load_files(workspace, self.name, "counts", sorted(real.glob(self.files)))
        return workspace.open(self.name)


SEOUL = City("seoul", "counts/seoul/*.xlsx", dt.date(2018, 11, 5), "KR", range(24))
BOGOTA = City(
    "bogota", "counts/bogota/hourly.csv.gz", dt.date(2016, 4, 25), "CO", range(4, 24), r"^\(\d{5}\)"
)


def score(dataset: Dataset, city: City, method: str = "best") -> tuple[float, float]:
    """WAPE and coverage, in percent, of four weekly forecasts of hourly entries from 28 days each.
    The truth is the stored counts as they are: closed stations are zeros, not gaps."""
    counts = pd.concat(map(pd.read_parquet, dataset.parts("counts", "counts")))
    actual = counts[counts.direction == "entries"].groupby(["station", "time"]).number.sum()
    times, weeks = actual.index.get_level_values("time"), []
    for week in range(4):
        origin = city.first_origin + dt.timedelta(weeks=week)
        made = Forecast.of(dataset, origin=origin, train_weeks=4, forecast_method=method).forecast
        made = made[made.direction == "entries"].set_index(["station", "time"])
        start = pd.Timestamp(origin) + pd.Timedelta(hours=4)
        happened = actual[(times >= start) & (times < start + pd.Timedelta(weeks=1))]
        weeks.append(made[["forecast", "low", "high"]].join(happened, how="outer").fillna(0))
    rows = pd.concat(weeks).reset_index()
    rows = rows[rows.station.str.contains(city.stations) & rows.time.dt.hour.isin(city.hours)]
    wape = (rows.forecast - rows.number).abs().sum() / rows.number.sum()
    return 100 * wape, 100 * rows.number.between(rows.low, rows.high).mean()


CHICAGO = {"steady": (dt.date(2019, 1, 7), 12), "recovery": (dt.date(2020, 4, 6), 20)}
"""The first origin of each period, and how many there are, four weeks apart."""


def with_holidays(workspace: Workspace, real: Path) -> Dataset:
    """Chicago."""
    if not workspace.has("chicago"):
        loading.load_files(
            workspace, "chicago", "auto", [real / "network/chicago"], None, {"country": "US"}
        )
    return workspace.open("chicago")


def score_chicago(dataset: Dataset, period: str) -> tuple[float, float]:
    """WAPE and coverage, in percent, over the days of the stations that have every day, four weeks ahead."""
    actual = dataset.query("""
        SELECT origin AS station, day, riders FROM counted
        QUALIFY count(*) OVER (PARTITION BY origin) = (SELECT count(DISTINCT day) FROM counted)""")
    first, count = CHICAGO[period]
    origins = [first + dt.timedelta(28 * number) for number in range(count)]
    made = pd.concat(Forecast.of(dataset, origin=origin, days=28).daily for origin in origins)
    rows = (
        actual[actual.day.isin(made.day)]
        .merge(made, "left")
        .fillna({"forecast": 0, "low": 0, "high": 0})
    )
    wape = (rows.forecast - rows.riders).abs().sum() / rows.riders.sum()
    return 100 * wape, 100 * rows.riders.between(rows.low, rows.high).mean()


def run(bench: Bench) -> None:
    if not (bench.real / "counts").exists():
        bench.report("Forecasts", "skipped: set RIDELENS_REAL_DATA")
        return
    for city in (SEOUL, BOGOTA):
        dataset = city.load(bench.workspace, bench.real)
        for method in ("best", *methods.SINGLE, "combination"):
            wape, coverage = score(dataset, city, method)
            bench.report(f"{city.name}, {method}", f"WAPE {wape:.2f}%, coverage {coverage:.1f}%")
        rules = dataset.rules.changed(country=city.country)
        with loading.trying_rules(bench.workspace, dataset, rules) as told:
            for method in ("best", "weekday_median"):
                wape, coverage = score(told, city, method)
                what = f"{city.name}, {method}, holidays known"
                bench.report(what, f"WAPE {wape:.2f}%, coverage {coverage:.1f}%")

    chicago = with_holidays(bench.workspace, bench.real)
    for period in CHICAGO:
        began = time.process_time()
        wape, coverage = score_chicago(chicago, period)
        each = (time.process_time() - began) / CHICAGO[period][1]
        figures = f"WAPE {wape:.2f}%, coverage {coverage:.1f}%, {each:.1f} CPU s an origin"
        bench.report(f"chicago, {period}", figures)
    with loading.trying_rules(
        bench.workspace, chicago, chicago.rules.changed(country="")
    ) as untold:
        for period in CHICAGO:
            wape, coverage = score_chicago(untold, period)
            what = f"chicago, {period}, holidays unknown"
            bench.report(what, f"WAPE {wape:.2f}%, coverage {coverage:.1f}%")
    bikes = bench.loaded("citibike", lambda: bench.real / "taps/citibike-jc")
    bias = Forecast.of(bikes).accuracy.set_index("method").bias
    bench.report(
        "citibike, bias of four backtests",
        f"{bias['chosen']:+.1f}% (pooled profile {bias['pooled']:+.1f}%)",
    )

    for name, dataset, days in (
        ("Seoul", SEOUL.load(bench.workspace, bench.real), 7),
        ("Chicago", chicago, 364),
    ):
        cache.forget()
        took = seconds(partial(getattr, Forecast.of(dataset, days=days), "daily"))
        bench.report(f"{name}: {days} days for all stations, from stored counts", f"{took:.2f} s")
