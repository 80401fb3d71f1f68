import datetime as dt
import math

import numpy as np
import pandas as pd

from ridelens.analytics.analysis import lazy, table
from ridelens.analytics.forecast import backtest, methods, outlook
from ridelens.analytics.forecast.backtest import Round
from ridelens.analytics.forecast.outlook import Banded, Outlook
from ridelens.analytics.forecast.settings import ForecastSettings
from ridelens.analytics.privacy import Cells
from ridelens.analytics.profiles import stages
from ridelens.analytics.profiles.stages import Clusters
from ridelens.analytics.station_counts import (
    HOLIDAY,
    RIDES_OR_COUNTS,
    CountSettings,
    OnCounts,
    counts_of,
    find_station,
    source,
)
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import Progress, silent

NETWORK = "Whole network"
STRAY_DAY = 0.03
"""Last days with under this share of the usual riders are stray records, and no place to start."""


class Forecast(OnCounts[ForecastSettings]):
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
        # Filters for fare types, days or hours must not move the day on which the data ends.
        whole = CountSettings(
            counted_from=source(self.dataset, self.settings), to_date=self.settings.to_date
        )
        counts = counts_of(self.dataset, whole)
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

    @property
    def direction_name(self) -> str:
        return self.made.training.counts.directions[self.direction]

    @lazy
    def subject(self) -> tuple[str, pd.Index]:
        """What is shown: its name, and its stations."""
        places = self.made.training.counts.stations
        if self.settings.station is not None:
            at = find_station(places, self.settings.station)
            return places["name"].iloc[at], places.index[[at]]
        if (number := self.settings.cluster_shown) and number <= len(self.found.names):
            return self.found.names[number - 1], self.found.numbers.loc[lambda n: n == number].index
        return NETWORK, places.index

    def shown(self, daily: bool) -> Banded:
        """The subject's forecast in the direction shown, by day and hour."""
        group = self.made.training.counts.stations.index.isin(self.subject[1])
        members, at = (None, group.argmax()) if group.sum() == 1 else (group[None] * 1.0, 0)
        banded = self.made.banded(self.method, members, daily)
        return Banded(*(values[self.direction, at] for values in vars(banded).values()))

    @property
    def finding(self) -> str:
        name, total = self.subject[0], self.shown(daily=True).forecast[:, 0]
        if np.isnan(total).all():
            return f"{name} has no day like these in its history, so it has no forecast."
        dates = self.made.dates[~np.isnan(total)]
        when = f"{'on' if len(dates) == 1 else 'from'} {words.period(dates[0], dates[-1])}"
        riders = float(f"{np.nansum(total):.3g}")
        expect = f"{name}: expect about {riders:,.0f} {self.direction_name} {when}"
        if not (counted := self.track.actual.sum()):
            return f"{expect}."
        missed = words.percent((self.track.forecast - self.track.actual).abs().sum(), counted)
        return f"{expect}; earlier forecasts missed a day’s total by {missed} on average."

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

    def _stations(self, daily: bool) -> pd.DataFrame:
        names = self.made.training.counts.stations["name"]
        rows = self.made.rows(self.made.banded(self.method, daily=daily), names.index, daily)
        return rows.assign(station_name=rows.station.map(names))

    def cells(self) -> dict[str, Cells]:
        return dict.fromkeys(("track", "unusual"), Cells("actual", "rider", "actual"))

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
            self.made.rows(self.made.banded(self.method, row[None]), pd.Index([name], name="group"))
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
        """method, wape, wape_daily, bias, rmse, coverage: over all backtests and both directions,
        for the stations shown."""
        rows = [row for played in self.rounds for row in backtest.scores(played, self.subject[1])]
        return backtest.pool(pd.DataFrame(rows, columns=backtest.SCORES))

    @table
    def track(self) -> pd.DataFrame:
        """origin, day, actual, forecast, low, high: the backtests of what is shown, day by day."""
        parts = [
            backtest.track(played, self.subject[1], self.direction_name).assign(
                origin=played.period.end
            )
            for played in self.rounds[::-1]
        ]
        columns = ["origin", "day", "actual", "forecast", "low", "high"]
        return (
            pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
        )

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
