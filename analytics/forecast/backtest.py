"""The same forecast made from earlier origins, and held against what then happened."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.forecast import methods, outlook
from ridelens.analytics.forecast.learning import Learning, TooLittleHistory, daily_counts, history
from ridelens.analytics.forecast.outlook import Outlook, add_up
from ridelens.analytics.model.clusters.stages import Clusters
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.station_counts import counts_of
from ridelens.analytics.model.joining import among

CHOSEN = "chosen"
FAR_BANDS = 3
"""An unusual day lies this many times as far from its forecast as the edge of its band."""
FAR_SHARE, FAR_DEVIATIONS = 0.2, 5
"""It is also this share off, and by more than chance explains."""


def error(forecast: np.ndarray, actual: np.ndarray) -> float:
    """WAPE: the absolute errors as a share of the riders, where both are known."""
    missed = abs(forecast - actual)
    return float(gaps.ratio(np.nansum(missed), actual[~np.isnan(missed)].sum(dtype=float), np.nan))


@dataclass(frozen=True)
class Round:
    made: Outlook

    @property
    def origin(self) -> dt.date:
        return self.made.learning.origin

    @cached
    def actual(self, by_hour: bool = False) -> np.ndarray:
        counts = (counts_of if by_hour else daily_counts)(self.made.learning.selection)
        return self.made.actual(counts, self.origin + dt.timedelta(self.made.days), by_hour)


@cached
def play(learning: Learning, weeks: int, method: str) -> Round | None:
    """None if there is too little before this origin, or nothing after it."""
    try:
        history(learning)
    except TooLittleHistory:
        return None
    played = Round(Outlook(learning, 7 * weeks, method))
    return played if np.nansum(played.actual() + 0 * played.made.forecast()) else None


def scores(played: Round, stations: pd.Index | None = None) -> list[dict]:
    """A row for the chosen forecast, then one for each method; over these stations, or all."""
    made = played.made
    which = np.s_[
        :, slice(None) if stations is None else among(made.counts.stations.index, stations)
    ]
    by_hour = "hours" in made.learning.selection.source.has
    actual, days, rows = played.actual(by_hour)[which], played.actual()[which], []
    inside, judged = made.banded(by_hour=by_hour).part(which).covers(actual)
    for name in (CHOSEN, *methods.LABELS):
        own = made if name == CHOSEN else replace(made, method=name)
        forecast, daily = own.forecast(by_hour)[which], own.forecast()[which]
        missed, off = forecast - actual, daily - days
        if np.isnan(missed).all():
            continue
        riders = np.nansum(days + 0 * off)
        rows.append({
            "origin": played.origin,
            "method": name,
            "used": own.method,
            "wape": 100 * error(forecast, actual),
            "wape_daily": 100 * error(daily, days),
            "rmse": np.sqrt(np.nanmean(missed**2)),
            "bias": 100 * float(gaps.ratio(np.nansum(off), riders, np.nan)),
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


def track(played: Round, stations: pd.Index, direction: str, banded: bool) -> pd.DataFrame:
    """day, actual, forecast, and perhaps low and high: of one station, or summed over those that
    were counted."""
    made, counts = played.made, played.made.counts
    group = among(counts.stations.index, stations)
    if direction not in counts.directions or not group.any():
        return pd.DataFrame(columns=["day", "actual", "forecast", "low", "high"])
    at = counts.directions.index(direction)
    each = made.forecast()[at, group, :, 0]
    actual = played.actual()[at, group, :, 0] + 0 * each
    columns = {"actual": np.nansum(actual, 0), "forecast": np.nansum(each + 0 * actual, 0)}
    if banded:
        members, row = (group[None] * 1.0, 0) if len(stations) > 1 else (None, group.argmax())
        band = made.banded(members).part(np.s_[at, row, :, 0])
        counted = gaps.ratio(columns["forecast"], band.forecast, 1)
        columns |= {"low": band.low * counted, "high": band.high * counted}
    return pd.DataFrame({"day": made.dates(), **columns})[~np.isnan(actual).all(0)]


def days(played: Round) -> pd.DataFrame:
    """station, station_name, direction, day, actual, forecast, low, high: totals of whole days."""
    counts = played.made.counts
    index = pd.MultiIndex.from_product(
        [counts.directions, counts.stations.index, played.made.dates()],
        names=["direction", "station", "day"],
    )
    columns = {"actual": played.actual(), **vars(played.made.banded())}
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


def within_training(learning: Learning) -> pd.Series:
    """By method: the mean of its hourly and daily WAPE on the last training weeks. By the hour alone,
    a forecast of nobody would win wherever most hours are empty."""
    errors = {}
    for method in methods.LABELS:
        if method == methods.SEASONAL:
            weeks = range(1, len(outlook.trial_weeks(history(learning).recent)) + 1)
            earlier = (
                replace(learning.earlier(n), weeks=learning.weeks and learning.weeks - n)
                for n in weeks
            )
            rounds = filter(None, (play(each, 1, method) for each in earlier))
            pairs = [(each.made.forecast(True), each.actual(True)) for each in rounds]
        else:
            tried = outlook.trials(learning, method)
            pairs = [(tried.tried, tried.actual)]
        each = [(error(a, b) + error(a.sum(-1), b.sum(-1))) / 2 for a, b in pairs]
        errors[method] = np.mean(each) if each else np.nan
    return pd.Series(errors)


def members(clusters: Clusters, made: Outlook) -> np.ndarray:
    """By cluster and station. A station with too few riders for a profile is in none."""
    numbers = clusters.numbers.reindex(made.counts.stations.index).to_numpy()
    return (numbers == np.arange(1, len(clusters.names) + 1)[:, None]).astype(float)


def comparison(played: Round, clusters: Clusters) -> pd.DataFrame:
    """The paper's test: its method on each cluster's mean station, and on the network's."""
    made, actual = replace(played.made, method="components"), played.actual(by_hour=True)
    groups = members(clusters, made)
    groups = np.vstack([groups, groups.sum(0)])
    means = outlook.by_components(made.reach, groups / np.maximum(groups.sum(1, keepdims=True), 1))
    means = means[:, :, made.wanted(by_hour=True)]
    clustered = means[:, groups[:-1].argmax(0)]
    own = made.forecast(by_hour=True)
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
