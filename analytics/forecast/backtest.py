"""The same forecast made from earlier origins, and held against what then happened."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.forecast import methods
from ridelens.analytics.forecast.outlook import (
    Banded,
    Outlook,
    TooLittleHistory,
    actuals,
    add_up,
    error,
    outlook,
)
from ridelens.analytics.model.clusters.stages import Clusters
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.station_counts import Period

CHOSEN = "chosen"
FAR_BANDS = 3
"""An unusual day lies this many times as far from its forecast as the edge of its band."""
FAR_SHARE, FAR_DEVIATIONS = 0.2, 5
"""It is also this share off, and by more than chance explains."""


@dataclass(frozen=True)
class Round:
    period: Period
    made: Outlook
    actual: np.ndarray
    method: str
    """The one asked for, or the one that this round's own training days chose."""
    hourly: Banded
    daily: Banded


def earlier(period: Period, weeks: int) -> Period:
    assert period.first and period.end
    back = dt.timedelta(weeks=weeks)
    return replace(period, first=period.first - back, end=period.end - back)


@cached
def play(period: Period, weeks: int, method: str | None) -> Round | None:
    """None if there is too little before this origin, or nothing after it."""
    assert period.end
    try:
        made = outlook(period, 7 * weeks)
    except TooLittleHistory:
        return None
    actual = actuals(period, made, period.end + dt.timedelta(weeks=weeks))
    method = method or made.training.best
    if not np.nansum(actual + 0 * made.forecasts[method]):
        return None
    return Round(period, made, actual, method, made.banded(method), made.banded(method, daily=True))


def scores(played: Round, stations: pd.Index | None = None) -> list[dict]:
    """A row for the chosen forecast, then one for each method; over these stations, or all."""
    ids = played.made.training.counts.stations.index
    which = slice(None) if stations is None else ids.isin(stations)
    forecasts = {CHOSEN: played.hourly.forecast, **played.made.forecasts}
    actual, rows = played.actual[:, which], []
    hourly = Banded(*(values[:, which] for values in vars(played.hourly).values()))
    inside, judged = hourly.covers(actual)
    for name, forecast in forecasts.items():
        missed = forecast[:, which] - actual
        if np.isnan(missed).all():
            continue
        riders = np.nansum(actual + 0 * missed)
        rows.append({
            "origin": played.period.end,
            "method": name,
            "used": played.method if name == CHOSEN else name,
            "wape": 100 * error(forecast[:, which], actual),
            "wape_daily": 100 * error(forecast[:, which].sum(-1), actual.sum(-1)),
            "rmse": np.sqrt(np.nanmean(missed**2)),
            "bias": 100 * float(gaps.ratio(np.nansum(missed), riders, np.nan)),
            "coverage": 100 * inside / judged if name == CHOSEN and judged else np.nan,
            "riders": riders,
            "hours": int((~np.isnan(missed)).sum()),
        })  # fmt: skip
    return rows


SCORES = [
    "origin", "method", "used", "wape", "wape_daily", "rmse", "bias", "coverage", "riders", "hours"
]  # fmt: skip


def pool(rows: pd.DataFrame) -> pd.DataFrame:
    """The scores of all origins together, by method."""

    def mean(values: pd.Series, weights: pd.Series) -> pd.Series:
        sums = pd.DataFrame({"part": values * weights, "whole": weights * values.notna()})
        sums = sums.astype(float).groupby(rows.method, sort=False).sum()
        return sums.part / sums.whole

    pooled = {name: mean(rows[name], rows.riders) for name in ("wape", "wape_daily", "bias")}
    pooled |= {"rmse": mean(rows.rmse**2, rows.hours) ** 0.5}
    return pd.DataFrame(pooled | {"coverage": mean(rows.coverage, rows.hours)}).reset_index()


def track(played: Round, stations: pd.Index, direction: str) -> pd.DataFrame:
    """day, actual, forecast, low, high: of one station, or summed over those that were counted."""
    counts, columns = played.made.training.counts, ["actual", "forecast", "low", "high"]
    group = counts.stations.index.isin(stations)
    if direction not in counts.directions or not group.any():
        return pd.DataFrame(columns=["day", *columns])
    at = counts.directions.index(direction)
    each = played.daily.forecast[at, group, :, 0]
    actual = played.actual[at, group].sum(-1) + 0 * each
    banded, row = played.daily, int(group.argmax())
    if len(stations) > 1:
        banded, row = played.made.banded(played.method, group[None] * 1.0, daily=True), 0
    counted = gaps.ratio(np.nansum(each + 0 * actual, 0), np.nansum(each, 0), 1)
    values = [np.nansum(actual, 0), *(v[at, row, :, 0] * counted for v in vars(banded).values())]
    rows = pd.DataFrame({"day": played.made.dates, **dict(zip(columns, values, strict=True))})
    return rows[~np.isnan(actual).all(0)]


def days(played: Round) -> pd.DataFrame:
    """station, station_name, direction, day, actual, forecast, low, high: totals of whole days."""
    counts = played.made.training.counts
    index = pd.MultiIndex.from_product(
        [counts.directions, counts.stations.index, played.made.dates],
        names=["direction", "station", "day"],
    )
    columns = {"actual": played.actual.sum(-1), **vars(played.daily)}
    rows = pd.DataFrame({k: v.ravel() for k, v in columns.items()}, index).dropna().reset_index()
    return rows.assign(station_name=rows.station.map(counts.stations["name"]))


def unusual(rows: pd.DataFrame) -> pd.DataFrame:
    """Of such days, those far outside their bands, the farthest first."""
    off = rows.actual - rows.forecast
    reach = np.maximum((rows.high**0.5 - rows.forecast**0.5), 1e-9)
    apart = (rows.actual**0.5 - rows.forecast**0.5).abs()
    far = (apart > FAR_BANDS * reach) & (2 * apart > FAR_DEVIATIONS)
    found = rows.assign(difference=off, apart=apart)[far & (off.abs() > FAR_SHARE * rows.forecast)]
    found = found.assign(stations_that_day=found.groupby("day").station.transform("nunique"))
    return found.sort_values("apart", ascending=False, kind="stable").drop(columns="apart")


def members(clusters: Clusters, made: Outlook) -> np.ndarray:
    """By cluster and station. A station with too few riders for a profile is in none."""
    numbers = clusters.numbers.reindex(made.training.counts.stations.index).to_numpy()
    return (numbers == np.arange(1, len(clusters.names) + 1)[:, None]).astype(float)


def comparison(played: Round, clusters: Clusters) -> pd.DataFrame:
    """The paper's test: its method on each cluster's mean station, and on the network's."""
    made, actual = played.made, played.actual
    groups = members(clusters, made)
    groups = np.vstack([groups, groups.sum(0)])
    means = made.of_groups(groups / np.maximum(groups.sum(1, keepdims=True), 1))
    clustered = means[:, groups[:-1].argmax(0)]
    own = made.forecasts["components"]
    rows = []
    for name, group in zip([*clusters.names, "All"], groups.astype(bool), strict=True):
        misses = [each[:, group] - actual[:, group] for each in (clustered, own)]
        misses.insert(0, means[:, -1:] - actual[:, group])
        within = groups[:-1, group]
        counted = add_up(~np.isnan(actual[:, group]) * 1.0, within)
        at_mean = [gaps.ratio(add_up(missed, within), counted, np.nan) for missed in misses[:2]]
        errors = [np.sqrt(gaps.mean(missed.ravel() ** 2, 0)) for missed in (*at_mean, *misses)]
        rows.append((name, int(group.sum()), *map(float, errors)))
    return pd.DataFrame(rows, columns=COMPARISON)


COMPARISON = [
    "cluster_name", "stations", "rmse_unclustered", "rmse_clustered",
    "station_rmse_unclustered", "station_rmse_clustered", "station_rmse_own",
]  # fmt: skip
LABELS = {CHOSEN: "This forecast", **methods.LABELS}
