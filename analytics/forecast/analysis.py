import datetime as dt
import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import (
    WHOLE,
    Basis,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.forecast import backtest, methods, outlook
from ridelens.analytics.forecast.backtest import Round
from ridelens.analytics.forecast.outlook import Banded, Outlook
from ridelens.analytics.forecast.settings import ForecastSettings
from ridelens.analytics.model.clusters import stages
from ridelens.analytics.model.clusters.stages import Clusters
from ridelens.analytics.model.counts.people import CountAnalysis, Passengers
from ridelens.analytics.model.counts.station_counts import (
    COUNTS_FIRST,
    NETWORK,
    Period,
    find_station,
)
from ridelens.analytics.model.counts.week import HOLIDAY
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.names import Subjects
from ridelens.analytics.model.ridership import looked_up
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import Progress, silent

SERIES = ("station", "direction")
OF_THE_SUBJECT = Whole(lambda r: r._behind_subject())


class Forecast(CountAnalysis[ForecastSettings]):
    """Entries and exits in the days ahead, and how wrong such forecasts have been."""

    name = "forecast"
    title = "Forecasts"
    settings_class = ForecastSettings
    main_setting = "days"
    works_from = Wanted(("dates",), COUNTS_FIRST, whole_days=7 * outlook.FEWEST_WEEKS)

    @drawn(WHOLE)
    def has_hours(self) -> bool:
        return "hours" in self.selection.source.has

    @drawn(WHOLE)
    def noun(self) -> str:
        """What each forecast is of. Tables call it `station` in any case."""
        source = self.selection.source
        return "station" if "stations" in source.has else "line" if source.lines else "network"

    def _check_hours(self) -> None:
        if not self.has_hours:
            raise CannotAnswer(
                f"The {self.selection.source.name} have no hours, so neither has their forecast. "
                "It is in the table daily."
            )

    @drawn(WHOLE)
    def origin(self) -> dt.date:
        if self.settings.origin:
            if not 1980 <= self.settings.origin.year <= 2100:
                raise CannotAnswer("The first day forecast must lie between 1980 and 2100.")
            return self.settings.origin
        # Filters for fare types, days or hours must not move the day on which the data ends.
        whole = Selection(self.selection.source, Filters(to_date=self.settings.to_date)).dates
        if whole.empty:
            raise CannotAnswer("A forecast needs whole days of history, and this period has none.")
        return whole[-1].date() + dt.timedelta(1)

    @property
    def period(self) -> Period:
        first = self.origin - dt.timedelta(weeks=self.settings.train_weeks)
        return Period(self.selection, first, self.origin)

    @property
    def end(self) -> dt.date:
        """The day after the last one forecast."""
        return self.origin + dt.timedelta(self.settings.days)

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

    @property
    def found(self) -> Clusters:
        """The clusters of the training days."""
        return stages.clusters(self.period, self.settings)

    @property
    def subjects(self) -> Subjects | None:
        return self.found.subjects(self.called) if self.can_cluster(self.period) else None

    @property
    def cluster_names(self) -> list[str]:
        return list(self.found.subjects(self.called).shown.values())

    @property
    def places(self) -> pd.DataFrame:
        """name, lat, lon: of what each forecast is of."""
        places = self.made.training.counts.stations
        if self.noun != "line":
            return places
        return places.assign(name=places.index.map(self.called.line_phrase).map(words.capital))

    @property
    def direction(self) -> int:
        have, wanted = self.made.training.counts.directions, self.settings.direction_shown
        return have.index(wanted) if wanted in have else 0

    @drawn(WHOLE)
    def direction_name(self) -> str:
        return self.made.training.counts.directions[self.direction]

    @drawn(WHOLE)
    def subject(self) -> tuple[str, pd.Index]:
        """What is shown: its name, and its stations."""
        places = self.places
        if self.settings.station is not None:
            at = find_station(places, self.settings.station)
            return places["name"].iloc[at], places.index[[at]]
        if (
            (number := self.settings.cluster_shown)
            and self.can_cluster(self.period)
            and number <= len(self.cluster_names)
        ):
            return self.cluster_names[number - 1], self.found.numbers.loc[
                lambda n: n == number
            ].index
        return NETWORK, places.index

    def shown(self, daily: bool) -> Banded:
        """The subject's forecast in the direction shown, by day and hour."""
        group = self.made.training.counts.stations.index.isin(self.subject[1])
        members, at = (None, group.argmax()) if group.sum() == 1 else (group[None] * 1.0, 0)
        banded = self.made.banded(self.method, members, daily)
        return Banded(*(values[self.direction, at] for values in vars(banded).values()))

    @property
    def finding(self) -> Sentence:
        return Sentence(self._expectation(), self._behind_subject())

    def _expectation(self) -> str:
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
    def notes(self) -> list[Sentence]:
        counts, made = self.made.training.counts, self.made
        why = "as asked" if self._asked else "which forecast those days best"
        notes = [
            f"Learned from {words.period(counts.days[0], counts.days[-1])}. Method: "
            f"{methods.LABELS[self.method].lower()}, {why}."
        ]
        if holidays := [words.date(day) for day in made.dates[made.ahead.types == HOLIDAY]]:
            notes.append(f"Forecast as a holiday: {words.listing(holidays)}.")
        dark = np.isnan(counts.values[:, :, -3:]).all((0, 2, 3))
        if dark.any():
            notes.append(
                "Closed or not counted on the last days, and forecast as if open: "
                f"{words.listing(counts.stations['name'][dark])}."
            )
        if lacking := np.isnan(made.forecasts[self.method][..., 0]).any(0).sum():
            days = words.count(lacking, f"{self.noun} day")
            notes.append(f"{days} had no like day to forecast from.")
        return [*map(Sentence, notes), *super().notes]

    @property
    def picks(self) -> dict[str, Sentence]:
        name = "station" if self.settings.station is not None else "cluster_shown"
        return {name: Sentence(self.subject[0])}

    @property
    def horizon_weeks(self) -> int:
        return math.ceil(self.settings.days / 7)

    @drawn(WHOLE)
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
        names = self.places["name"]
        rows = self.made.rows(self.made.banded(self.method, daily=daily), names.index, daily)
        rows = rows.assign(station_name=rows.station.map(names))
        return rows.assign(line=rows.station) if self.noun == "line" else rows

    def _passengers(self, first: dt.date | None, end: dt.date | None) -> Passengers:
        """Of what is shown."""
        period = replace(self.period, first=first, end=end)
        return Passengers(period, tuple(self.subject[1]), self.direction_name)

    def _behind_subject(self) -> Basis:
        if self.settings.station is None:
            return self._passengers(self.period.first, self.period.end)
        rows = self.series
        is_shown = rows.station.isin(self.subject[1]) & (rows.direction == self.direction_name)
        return Cited("series", rows.index[is_shown])

    def _people_by_group(self) -> pd.DataFrame:
        everyone = Passengers(self.period)
        parts = [everyone.people_by("direction").assign(group=NETWORK)]
        if self.can_cluster(self.period):
            names = self.found.numbers.map(dict(enumerate(self.cluster_names, 1)))
            parts.append(everyone.people_by("direction", group=looked_up("station::TEXT", names)))
        return pd.concat(parts)

    def _clusters_of_series(self) -> pd.DataFrame:
        """What `groups` adds up. The stations of no cluster are what it leaves of the network."""
        numbers = self.found.numbers if self.can_cluster(self.period) else {}
        return self.series[["direction"]].assign(cluster=self.series.station.map(numbers))

    def _of_subject(self, values: np.ndarray) -> np.ndarray:
        """By day and hour: the subject's share of values by direction, station, day and hour."""
        group = self.made.training.counts.stations.index.isin(self.subject[1])
        return outlook.add_up(values, group[None] * 1.0)[self.direction, 0]

    def _by_hour(self, dates: pd.DatetimeIndex, **columns: np.ndarray) -> pd.DataFrame:
        """day, time and the columns. Hours without service are 0; days not known have no rows."""
        self._check_hours()
        start, hours = self.dataset.rules.day_start, self.made.training.counts.hours
        rows = pd.DataFrame({"day": dates.repeat(24)})
        rows["time"] = rows.day + np.tile(np.arange(start, start + 24), len(dates)).astype(
            "timedelta64[h]"
        )
        for name, values in columns.items():
            full = np.zeros((len(dates), 24)) * values[:, :1]
            full[:, hours - start] = values
            rows[name] = full.ravel()
        return rows.dropna(subset=next(iter(columns)), ignore_index=True)

    @drawn(
        Cells(
            "forecasts of a station's entries or exits",
            SERIES,
            "riders",
            lambda r: Passengers(r.period).people_by(*SERIES),
            (Total(lambda r: r._clusters_of_series()),),
        )
    )
    def series(self) -> pd.DataFrame:
        """station, direction, riders: each series that is forecast, with its training days' riders."""
        counts = self.made.training.counts
        index = pd.MultiIndex.from_product([counts.stations.index, counts.directions], names=SERIES)
        return pd.DataFrame(
            {"riders": np.nansum(counts.values, (2, 3)).T.ravel()}, index
        ).reset_index()

    @drawn(OF_THE_SUBJECT)
    def hours_ahead(self) -> pd.DataFrame:
        """day, time, forecast, low, high: of what is shown."""
        return self._by_hour(self.made.dates, **vars(self.shown(daily=False)))

    @drawn(OF_THE_SUBJECT)
    def days_ahead(self) -> pd.DataFrame:
        """day, forecast, low, high: of what is shown."""
        columns = {name: values[:, 0] for name, values in vars(self.shown(daily=True)).items()}
        return pd.DataFrame({"day": self.made.dates, **columns})

    @drawn(
        Cells(
            "counted hours",
            ("time",),
            "riders",
            lambda r: r._passengers(r.period.first, r.end).people_by("time"),
            (Total(("day",)),),
            labels=("day",),
        ),
        optional=True,
    )
    def counted_hours(self) -> pd.DataFrame:
        """day, time, riders: of what is shown, on the last days learned from and on those forecast."""
        made, counts = self.made, self.made.training.counts
        days_back = min(max(len(made.dates) // 2, 2), 7)
        recent = counts.days > counts.days[-1] - pd.Timedelta(days=days_back)
        happened = outlook.actuals(self.period, made, self.end)
        parts = [
            self._by_hour(
                counts.days[recent], riders=self._of_subject(counts.values[:, :, recent])
            ),
            self._by_hour(made.dates, riders=self._of_subject(happened)),
        ]
        return pd.concat(parts, ignore_index=True)

    @drawn(
        Cells(
            "counted days",
            ("day",),
            "riders",
            lambda r: r._passengers(r.period.first, r.end).people_by("day"),
            (),
        ),
        optional=True,
    )
    def counted_days(self) -> pd.DataFrame:
        """day, riders: of what is shown, on the last four weeks of days learned from. Without
        hours, also on the days forecast, which `counted_hours` has otherwise."""
        made, counts = self.made, self.made.training.counts
        dates, values = counts.days[-28:], counts.values[:, :, -28:]
        if not self.has_hours:
            happened = outlook.actuals(self.period, made, self.end)
            dates, values = dates.append(made.dates), np.concatenate([values, happened], 2)
        riders = self._of_subject(values).sum(-1)
        return pd.DataFrame({"day": dates, "riders": riders}).dropna(ignore_index=True)

    @drawn(WHOLE)
    def tested_from(self) -> dt.date | None:
        """The first day of the latest backtest."""
        return self.rounds[0].made.dates[0].date() if self.rounds else None

    @table(Follows("series", SERIES, ("time", "line")))
    def forecast(self) -> pd.DataFrame:
        """station, direction, time (the start of the hour, on the clock), forecast, low, high (the
        80% band), station_name. Hours in which the whole network had no riders have no rows.
        Daily totals give no such table."""
        self._check_hours()
        return self._stations(daily=False)

    @table(Follows("series", SERIES, ("day", "line")))
    def daily(self) -> pd.DataFrame:
        """station, direction, day, forecast, low, high, station_name. A day's band is its own, and
        narrower than the sum of its hours' bands. From totals by line, `station` and a further
        column `line` hold the line."""
        return self._stations(daily=True)

    @table(
        Cells(
            "forecasts of a group's entries or exits",
            ("group", "direction"),
            "forecast",
            lambda r: r._people_by_group(),
            (),
            labels=("time", "day"),
        )
    )
    def groups(self) -> pd.DataFrame:
        """group (the whole network, then each cluster of the training days), direction, time
        (or day, from daily totals), forecast, low, high."""
        members = {NETWORK: np.ones(len(self.made.training.counts.stations))}
        if self.can_cluster(self.period):
            members |= dict(
                zip(self.cluster_names, backtest.members(self.found, self.made), strict=True)
            )
        parts = [
            self.made.rows(
                self.made.banded(self.method, row[None]),
                pd.Index([name], name="group"),
                daily=not self.has_hours,
            )
            for name, row in members.items()
        ]
        return pd.concat(parts, ignore_index=True)

    @staticmethod
    def can_cluster(period: Period) -> bool:
        if not {"stations", "hours"} <= set(period.selection.source.has):
            return False
        try:
            return bool(stages.mean_days(period))
        except CannotAnswer:
            return False

    @table(WHOLE)
    def choice(self) -> pd.DataFrame:
        """method, error (the mean of its hourly and daily WAPE within the training days), used."""
        errors = 100 * pd.Series(self.made.training.errors, name="error").rename_axis("method")
        return errors.reset_index().assign(used=errors.index == self.method)

    @table(Cells("scores", ("origin", "method"), "riders", "riders", ()))
    def backtest(self) -> pd.DataFrame:
        """origin, method (`chosen` is the forecast as it would have been made then), used, wape
        (absolute errors of stations' hours, in percent of riders), wape_daily, rmse, bias (percent),
        coverage (percent of hours within the band), riders, hours. From daily totals, read days
        for hours."""
        rows = [row for played in self.rounds[::-1] for row in backtest.scores(played)]
        return pd.DataFrame(rows, columns=backtest.SCORES)

    @table(OF_THE_SUBJECT)
    def accuracy(self) -> pd.DataFrame:
        """method, wape, wape_daily, bias, rmse, coverage: over all backtests and both directions,
        for the stations shown."""
        rows = [row for played in self.rounds for row in backtest.scores(played, self.subject[1])]
        return backtest.pool(pd.DataFrame(rows, columns=backtest.SCORES))

    @table(
        OF_THE_SUBJECT,
        Cells(
            "counted days",
            ("day",),
            "actual",
            lambda r: r._passengers(None, r.origin).people_by("day"),
            (),
            columns=("actual",),
        ),
    )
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

    @table(WHOLE)
    def comparison(self) -> pd.DataFrame:
        """The paper's method in the latest backtest, in riders an hour: cluster_name, stations,
        rmse_unclustered and rmse_clustered (against the cluster's mean station), and
        station_rmse_unclustered, station_rmse_clustered and station_rmse_own (against each)."""
        if not self.rounds or not self.can_cluster(self.rounds[0].period):
            return pd.DataFrame(columns=backtest.COMPARISON)
        latest = self.rounds[0]
        return backtest.comparison(latest, stages.clusters(latest.period, self.settings))

    @table(
        Cells(
            "unusual days",
            (*SERIES, "day"),
            "actual",
            lambda r: Passengers(replace(r.period, first=None)).people_by(*SERIES, "day"),
            (),
            anonymous=True,
        )
    )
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
