"""Forecasts: error and coverage on two cities' real counts, and the time that they take."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench, forget_results, seconds
from ridelens.analytics.engine import cache
from ridelens.analytics.forecast import methods, outlook
from ridelens.analytics.forecast.analysis import Forecast, ForecastSettings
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

    seoul = SEOUL.load(bench.workspace, bench.real)

    def fresh() -> Forecast:
        return Forecast(seoul, ForecastSettings(origin=SEOUL.first_origin))

    cache.forget()
    cold = seconds(lambda: fresh().forecast)
    forget_results(Forecast, outlook.train, outlook.outlook)
    warm = seconds(lambda: fresh().forecast)
    made = fresh().made
    values, days = made.training.counts.values, made.training.days
    plain = seconds(lambda: methods.weekday_median(values, days, made.ahead))
    bench.report("Seoul: a week for all stations, from stored counts", f"{cold:.2f} s")
    bench.report(
        "The same, with the counts in memory", f"{warm:.2f} s, {warm / plain:.0f} × a median"
    )
    bench.report("Four backtests", f"{seconds(lambda: fresh().backtest):.2f} s")
