import datetime as dt
import math
from typing import Literal

import numpy as np
import pandas as pd

from ridelens.analytics.analysis import Analysis, lazy, table
from ridelens.analytics.forecast import backtest, methods, outlook
from ridelens.analytics.forecast.backtest import Round
from ridelens.analytics.forecast.outlook import Banded, Outlook
from ridelens.analytics.profiles import stages
from ridelens.analytics.profiles.stages import Clusters, ClusterSettings
from ridelens.analytics.station_counts import HOLIDAY, RIDES_OR_COUNTS, counts_of, find_station
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import Progress, silent
from ridelens.data.settings import setting

NETWORK = "Whole network"
STRAY_DAY = 0.1
"""Last days with under this share of the usual riders are stray records, and no place to start."""


class ForecastSettings(ClusterSettings):
    origin: dt.date | None = setting(
        None,
        "First day forecast",
        "Nothing from this day on is used. By default, the day after the data ends.",
    )
    days: int = setting(7, "Days ahead", "How many days to forecast.", low=1, high=28)
    train_weeks: int = setting(
        4, "Learn from", "The weeks before the first day forecast.", unit="weeks", low=2, high=52
    )
    forecast_method: Literal[
        "best", "pooled", "combination", "components", "weekday_median", "weekday_mean", "last_week"
    ] = setting("best", "Forecast by", "Best is whichever forecast the training days best.")
    backtest_weeks: int = setting(
        4, "Backtests", "Forecasts made one week apart, before the first day.", low=1, high=26
    )
    station: str | None = setting(None, "Station", "The station to look up, by id or name.")
    cluster_shown: int | None = setting(
        None, "Cluster", "The cluster to draw, if no station is chosen.", low=1, high=12
    )
    direction_shown: Literal["entries", "exits"] = setting("entries", "Show", "Which to draw.")


class Forecast(Analysis[ForecastSettings]):
    """Entries and exits in the days ahead, and how wrong such forecasts have been."""

    name = "forecast"
    title = "Forecasts"
    settings_class = ForecastSettings
    needs = (RIDES_OR_COUNTS,)

    @lazy
    def origin(self) -> dt.date:
        if self.settings.origin:
            if not 1980 <= self.settings.origin.year <= 2100:
                raise CannotAnswer("The first day forecast must lie between 1980 and 2100.")
            return self.settings.origin
        counts = counts_of(self.dataset, self.settings)
        riders = counts.values.sum((0, 1, 3), dtype=float)
        usual = np.average(riders, weights=riders)
        return counts.days[riders >= STRAY_DAY * usual][-1].date() + dt.timedelta(1)

    @lazy
    def period(self) -> stages.Period:
        first = self.origin - dt.timedelta(weeks=self.settings.train_weeks)
        return stages.period_of(self.dataset, self.settings, first, self.origin)

    @lazy
    def made(self) -> Outlook:
        made = outlook.outlook(self.period, self.settings.days)
        if np.isnan(made.forecasts["weekday_mean"]).all():
            raise CannotAnswer("The history has no day like those to forecast. Look further ahead.")
        return made

    @property
    def _asked(self) -> str | None:
        return None if self.settings.forecast_method == "best" else self.settings.forecast_method

    @property
    def method(self) -> str:
        return self._asked or self.made.training.best

    @lazy
    def found(self) -> Clusters:
        """The clusters of the training days."""
        return stages.clusters(self.period, self.settings)

    @property
    def direction(self) -> int:
        have, wanted = self.made.training.counts.directions, self.settings.direction_shown
        return have.index(wanted) if wanted in have else 0

    @lazy
    def subject(self) -> tuple[str, np.ndarray, str | None]:
        """What is shown: its name, its stations as a row of weights, and its id if it is one."""
        places = self.made.training.counts.stations
        if self.settings.station is not None:
            at = find_station(places, self.settings.station)
            return places["name"].iloc[at], np.eye(1, len(places), at), places.index[at]
        if (number := self.settings.cluster_shown) and number <= len(self.found.names):
            members = backtest.members(self.found, self.made)
            return self.found.names[number - 1], members[[number - 1]], None
        return NETWORK, np.ones((1, len(places))), None

    def shown(self, daily: bool) -> Banded:
        """The subject's forecast in the direction shown, by day and hour."""
        _, members, station = self.subject
        banded = self.made.banded(self.method, None if station else members, daily)
        at = members.argmax() if station else 0
        return Banded(*(values[self.direction, at] for values in vars(banded).values()))

    @property
    def finding(self) -> str:
        name, _, station = self.subject
        total, dates = self.shown(daily=True).forecast, self.made.dates
        if np.isnan(total).all():
            return f"{name} has no day like these in its history, so it has no forecast."
        dates = dates[~np.isnan(total[:, 0])]
        direction = self.made.training.counts.directions[self.direction]
        when = f"{'on' if len(dates) == 1 else 'from'} {words.period(dates[0], dates[-1])}"
        riders = float(f"{np.nansum(total):.3g}")
        expect = f"{name}: expect about {riders:,.0f} {direction} {when}"
        if not len(self.accuracy) or pd.isna((own := self.accuracy.iloc[0]).wape):
            return f"{expect}."
        return (
            f"{expect}. Earlier forecasts missed {'its' if station else 'a station’s'} day by "
            f"{words.percent(own.wape_daily, 100)}, and an hour by {words.percent(own.wape, 100)}."
        )

    @property
    def notes(self) -> list[str]:
        counts, made = self.made.training.counts, self.made
        why = "as asked" if self._asked else "which forecast those days best"
        notes = [
            f"Learned from {words.period(counts.days[0], counts.days[-1])}. Method: "
            f"{methods.LABELS[self.method].lower()}, {why}."
        ]
        if holidays := [words.date(day) for day in made.dates[made.ahead.types == HOLIDAY]]:
            notes.append(f"Forecast as a holiday: {words.listing(holidays)}.")
        if not (self.dataset.rules.country or self.dataset.rules.holidays):
            notes.append(
                "No holidays are set, so none is foreseen. Set a country on the Data page."
            )
        dark = np.isnan(counts.values[:, :, -3:]).all((0, 2, 3))
        if dark.any():
            notes.append(
                "Closed or not counted on the last days, and forecast as if open: "
                f"{words.listing(counts.stations['name'][dark])}."
            )
        if lacking := np.isnan(made.forecasts[self.method][..., 0]).any(0).sum():
            notes.append(f"{words.count(lacking, 'station day')} had no like day to forecast from.")
        return [*notes, *counts.notes]

    @property
    def horizon_weeks(self) -> int:
        return math.ceil(self.settings.days / 7)

    @property
    def why_no_backtest(self) -> str:
        weeks = outlook.FEWEST_WEEKS + self.horizon_weeks
        return (
            f"Testing a forecast of this length needs {weeks} weeks of history: "
            f"{outlook.FEWEST_WEEKS} to learn from and {self.horizon_weeks} to check against."
        )

    def play(self, progress: Progress = silent) -> list[Round]:
        """The backtest's rounds, latest first. Each ends before the origin."""
        weeks, count, rounds = self.horizon_weeks, self.settings.backtest_weeks, []
        for back in range(count):
            progress(back / count, "Testing earlier forecasts")
            period = backtest.earlier(self.period, weeks + back)
            rounds.append(backtest.play(period, weeks, self._asked))
        return [played for played in rounds if played]

    @lazy
    def rounds(self) -> list[Round]:
        return self.play()

    def _rows(self, banded: Banded, column: str, names: object, daily: bool) -> pd.DataFrame:
        counts = self.made.training.counts
        times = self.made.dates.to_numpy()[:, None]
        if not daily:
            times = times + counts.hours.astype("timedelta64[h]")
        index = pd.MultiIndex.from_product(
            [names, counts.directions, times.ravel()],
            names=[column, "direction", "day" if daily else "time"],
        )
        columns = {name: v.swapaxes(0, 1).ravel().round(2) for name, v in vars(banded).items()}
        return pd.DataFrame(columns, index).dropna(subset="forecast").reset_index()

    def _stations(self, daily: bool) -> pd.DataFrame:
        names = self.made.training.counts.stations["name"]
        rows = self._rows(self.made.banded(self.method, daily=daily), "station", names.index, daily)
        return rows.assign(station_name=rows.station.map(names))

    @table
    def forecast(self) -> pd.DataFrame:
        """station, direction, time (the start of the hour, on the clock), forecast, low, high (the
        80% band), station_name. Hours in which the whole network had no riders have no rows."""
        return self._stations(daily=False)

    @table
    def daily(self) -> pd.DataFrame:
        """station, direction, day, forecast, low, high, station_name. A day's band is its own, and
        narrower than the sum of its hours' bands."""
        return self._stations(daily=True)

    @table
    def groups(self) -> pd.DataFrame:
        """group (the whole network, then each cluster of the training days), direction, time,
        forecast, low, high."""
        members = {NETWORK: np.ones(len(self.made.training.counts.stations))}
        if self.can_cluster(self.period):
            members |= dict(
                zip(self.found.names, backtest.members(self.found, self.made), strict=True)
            )
        parts = [
            self._rows(self.made.banded(self.method, row[None]), "group", [name], daily=False)
            for name, row in members.items()
        ]
        return pd.concat(parts, ignore_index=True)

    @staticmethod
    def can_cluster(period: stages.Period) -> bool:
        try:
            return bool(stages.mean_days(period))
        except CannotAnswer:
            return False

    @table
    def choice(self) -> pd.DataFrame:
        """method, error (the mean of its hourly and daily WAPE within the training days), used."""
        errors = 100 * pd.Series(self.made.training.errors, name="error").rename_axis("method")
        return errors.reset_index().assign(used=errors.index == self.method)

    @table
    def backtest(self) -> pd.DataFrame:
        """origin, method (`chosen` is the forecast as it would have been made then), used, wape
        (absolute errors of stations' hours, in percent of riders), wape_daily, rmse, bias (percent),
        coverage (percent of hours within the band), riders, hours."""
        rows = [row for played in self.rounds[::-1] for row in backtest.scores(played)]
        return pd.DataFrame(rows, columns=backtest.SCORES)

    @table
    def accuracy(self) -> pd.DataFrame:
        """method, wape, wape_daily, bias, rmse, coverage: over all backtests; for the station
        looked up, if there is one."""
        if (station := self.subject[2]) is None:
            return backtest.pool(self.backtest)
        rows = [row for played in self.rounds for row in backtest.scores(played, station)]
        return backtest.pool(pd.DataFrame(rows, columns=backtest.SCORES))

    @table
    def comparison(self) -> pd.DataFrame:
        """The paper's method in the latest backtest, in riders an hour: cluster_name, stations,
        rmse_unclustered and rmse_clustered (against the cluster's mean station), and
        station_rmse_unclustered, station_rmse_clustered and station_rmse_own (against each)."""
        if not self.rounds or not self.can_cluster(self.rounds[0].period):
            return pd.DataFrame(columns=backtest.COMPARISON)
        latest = self.rounds[0]
        return backtest.comparison(latest, stages.clusters(latest.period, self.settings))

    @table
    def unusual(self) -> pd.DataFrame:
        """Days of the backtests that fell far outside their bands: station, station_name,
        direction, day, actual, forecast, low, high, difference, stations_that_day."""
        columns = [
            "station",
            "station_name",
            "direction",
            "day",
            "actual",
            "forecast",
            "low",
            "high",
        ]
        if not self.rounds:
            return pd.DataFrame(columns=[*columns, "difference", "stations_that_day"])
        days = pd.concat(map(backtest.days, self.rounds), ignore_index=True)[columns]
        found = backtest.unusual(days.drop_duplicates(["station", "direction", "day"]))
        return found.round(dict.fromkeys(["forecast", "low", "high", "difference"], 0))
