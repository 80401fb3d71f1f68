import datetime as dt
import math
from dataclasses import replace
from functools import partial
from typing import Self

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
from ridelens.analytics.forecast import backtest, learning, methods, wording
from ridelens.analytics.forecast.backtest import Round
from ridelens.analytics.forecast.bands import Banded
from ridelens.analytics.forecast.learning import FEWEST_WEEKS, Learning
from ridelens.analytics.forecast.outlook import HOURLY_DAYS, Outlook
from ridelens.analytics.forecast.settings import ForecastSettings
from ridelens.analytics.forecast.sources import for_horizon
from ridelens.analytics.model.clusters import stages
from ridelens.analytics.model.clusters.stages import Clusters
from ridelens.analytics.model.counts.people import CountAnalysis, Passengers
from ridelens.analytics.model.counts.station_counts import (
    NETWORK,
    Period,
    counts_of,
    find_station,
    places_of,
)
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.joining import among
from ridelens.analytics.model.names import Subjects
from ridelens.analytics.model.ridership import looked_up
from ridelens.analytics.model.selection import Selection
from ridelens.data import words, workers
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import Progress, silent
from ridelens.data.store import events
from ridelens.data.store.events import Event

SERIES = ("station", "direction")
OF_THE_SUBJECT = Whole(lambda r: r._behind_subject())


class Forecast(CountAnalysis[ForecastSettings]):
    """Entries and exits in the days ahead, and how wrong such forecasts have been."""

    name = "forecast"
    title = "Forecasts"
    settings_class = ForecastSettings
    main_setting = "days"
    works_from = for_horizon(7)
    shortcut = "from the total alone"

    def estimate(self) -> Self | None:
        """A cluster's stations are known only from all of them."""
        is_of_a_cluster = self.settings.station is None and self.settings.cluster_shown
        return None if is_of_a_cluster or self.noun != "station" else super().estimate()

    @property
    def selection(self) -> Selection:
        whole = for_horizon(self.settings.days).select(self.dataset, self.settings.filters)
        if not self.takes_shortcut:
            return whole
        if self.settings.station is None:
            return replace(whole, is_pooled=True)
        places = places_of(whole.source)
        return whole.changed(stations=[places.index[find_station(places, self.settings.station)]])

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

    @lazy
    def learning(self) -> Learning:
        known = events.read(self.dataset) if self.settings.use_events else ()
        return Learning(self.selection, self.origin, self.settings.train_weeks, known)

    @property
    def period(self) -> Period:
        return self.learning.recent

    @property
    def end(self) -> dt.date:
        """The day after the last one forecast."""
        return self.origin + dt.timedelta(self.settings.days)

    @lazy
    def made(self) -> Outlook:
        asked = self.settings.forecast_method
        made = Outlook(
            self.learning, self.settings.days, methods.SEASONAL if asked == "best" else asked
        )
        if np.isnan(made.forecast()).all():
            raise CannotAnswer("The history has no day like those to forecast. Look further ahead.")
        return made

    @drawn(WHOLE)
    def events(self) -> tuple[Event, ...]:
        if self.settings.station is None:
            return self.events_at(self.settings.stations, self.settings.lines)
        shown = list(self.subject[1])
        return self.events_at(*(((), shown) if self.noun == "line" else (shown, ())))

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
        places = self.made.counts.stations
        if self.noun != "line":
            return places
        return places.assign(name=places.index.map(self.called.line_phrase).map(words.capital))

    @property
    def direction(self) -> int:
        have, wanted = self.made.counts.directions, self.settings.direction_shown
        return have.index(wanted) if wanted in have else 0

    @drawn(WHOLE)
    def direction_name(self) -> str:
        return self.made.counts.directions[self.direction]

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
        return ("The chosen stations" if self.settings.stations else NETWORK), places.index

    @property
    def _series_shown(self) -> tuple[np.ndarray | None, tuple[int, int]]:
        """The members of the subject if it is a group, and its direction and row."""
        group = among(self.made.counts.stations.index, self.subject[1])
        members, at = (None, int(group.argmax())) if group.sum() == 1 else (group[None] * 1.0, 0)
        return members, (self.direction, at)

    def shown(self, by_hour: bool = False) -> Banded:
        """The subject's forecast in the direction shown, by day and hour."""
        members, at = self._series_shown
        return self.made.banded_at(members, at, by_hour)

    @property
    def rests_on(self) -> Basis:
        """A forecast that repeats counts rests on as few people as the smallest of them."""
        if self.made.method != "last_week":
            return super().rests_on
        tested = self.origin - dt.timedelta(7 * (self.horizon_weeks + self.settings.backtest_weeks))
        period = replace(self.period, first=min(self.period.first or tested, tested))
        people = Passengers(period).people_by(*SERIES, "time" if self.has_hours else "day").people
        return float(people[people > 0].min())

    @property
    def finding(self) -> Sentence:
        return Sentence(self._expectation(), self._behind_subject())

    def _expectation(self) -> str:
        name, days = self.subject[0], self.days_ahead.dropna(subset="forecast")
        if days.empty:
            return f"{name} has no day like these in its history, so it has no forecast."
        when = words.during(days.day.iloc[0].date(), days.day.iloc[-1].date())
        uncounted = self._uncounted.station[self._uncounted.direction == self.direction_name]
        if self.subject[1].isin(uncounted).all():
            return f"{name} has no {self.direction_name} in its history, so they have no forecast."
        if not days.forecast.any():
            return f"{name} is forecast as closed {when}."
        riders = f"{wording.rounded(days.forecast.sum())} {self.direction_name}"
        if self.settings.days > HOURLY_DAYS:
            total = self.made.totals(*self._series_shown, np.ones((1, len(self.days_ahead))))
            riders += (
                f" (80% band: {wording.rounded(total.low[0])} to {wording.rounded(total.high[0])})"
            )
        track, expect = self._track(banded=False), f"{name}: expect about {riders} {when}"
        if not (counted := track.actual.sum()):
            return f"{expect}."
        missed = words.percent((track.forecast - track.actual).abs().sum(), counted)
        return f"{expect}; earlier forecasts missed a day’s total by {missed} on average."

    @property
    def notes(self) -> list[Sentence]:
        return [
            *map(Sentence, wording.notes(self.made, self.places["name"], self.noun)),
            *super().notes,
        ]

    @property
    def picks(self) -> dict[str, Sentence]:
        name = "station" if self.settings.station is not None else "cluster_shown"
        return {name: Sentence(self.subject[0])}

    @property
    def horizon_weeks(self) -> int:
        return math.ceil(self.settings.days / 7)

    @drawn(WHOLE)
    def why_no_backtest(self) -> str:
        weeks = FEWEST_WEEKS + self.horizon_weeks
        return (
            f"Testing a forecast of this length needs {weeks} weeks of history: "
            f"{FEWEST_WEEKS} to learn from and {self.horizon_weeks} to check against."
        )

    def play(self, progress: Progress = silent) -> list[Round]:
        """The backtest's rounds, latest first. Each ends before the origin."""
        weeks, count = self.horizon_weeks, self.settings.backtest_weeks
        rounds: list[Round | None] = []
        earlier = [self.learning.earlier(weeks + back) for back in range(count)]
        play = partial(backtest.play, weeks=weeks, method=self.made.method)
        for played in workers.side_by_side(play, earlier, self.made.counts.values.size):
            progress(len(rounds) / count, "Testing earlier forecasts")
            rounds.append(played)
        return [played for played in rounds if played]

    @lazy
    def rounds(self) -> list[Round]:
        return [] if self.takes_shortcut else self.play()

    @property
    def _uncounted(self) -> pd.DataFrame:
        """Rows of `series`. A station with entries and no exit at all has no counter for them."""
        if self.selection.source.kind != "counts":
            return pd.DataFrame(columns=[*SERIES, "riders"])
        rows = self.series
        return rows[(rows.riders == 0) & (rows.groupby("station").riders.transform("sum") > 0)]

    def _stations(self, by_hour: bool) -> pd.DataFrame:
        names = self.places["name"]
        rows = self.made.rows(self.made.banded(by_hour=by_hour), names.index, by_hour)
        if len(self._uncounted):
            rows = rows.merge(self.series.drop(self._uncounted.index)[list(SERIES)])
        rows = rows.assign(station_name=rows.station.map(names))
        return rows.assign(line=rows.station) if self.noun == "line" else rows

    def _passengers(self, first: dt.date | None, end: dt.date | None) -> Passengers:
        """Of what is shown."""
        period = replace(self.period, first=first, end=end)
        return Passengers(period, tuple(self.subject[1]), self.direction_name)

    @property
    def shown_passengers(self) -> Passengers:
        """On the recent training days."""
        return self._passengers(self.period.first, self.period.end)

    def _behind_subject(self) -> Basis:
        if self.settings.station is None:
            return self.shown_passengers
        rows = self.series
        is_shown = among(rows.station, self.subject[1]) & (rows.direction == self.direction_name)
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
        own = values[self.direction, among(self.made.counts.stations.index, self.subject[1])]
        return np.where(np.isnan(own).all(0), np.nan, np.nansum(own, 0, float))

    def _by_hour(self, dates: pd.DatetimeIndex, **columns: np.ndarray) -> pd.DataFrame:
        """day, time and the columns. Hours without service are 0; days not known have no rows."""
        self._check_hours()
        start, hours = self.dataset.rules.day_start, self.made.counts.hours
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
        counts = self.made.counts
        index = pd.MultiIndex.from_product([counts.stations.index, counts.directions], names=SERIES)
        return pd.DataFrame(
            {"riders": np.nansum(counts.values, (2, 3), float).T.ravel()}, index
        ).reset_index()

    @table(OF_THE_SUBJECT)
    def hours_ahead(self) -> pd.DataFrame:
        """day, time, forecast, low, high: of the station, cluster or network shown, in the direction
        shown, on the first 28 days."""
        return self._by_hour(self.made.dates(by_hour=True), **vars(self.shown(by_hour=True)))

    @table(OF_THE_SUBJECT)
    def days_ahead(self) -> pd.DataFrame:
        """day, forecast, low, high: of what is shown."""
        columns = {name: values[:, 0] for name, values in vars(self.shown()).items()}
        return pd.DataFrame({"day": self.made.dates(), **columns})

    @table(OF_THE_SUBJECT)
    def months(self) -> pd.DataFrame:
        """month, days (those of it that are forecast), forecast, low, high: of what is shown. A
        month's band is its own, and is not the sum of its days' bands."""
        number, months = self.made.dates().to_period("M").factorize()
        within = (
            number == np.arange(len(months))[:, None]
        ) & self.days_ahead.forecast.notna().to_numpy()
        totals = self.made.totals(*self._series_shown, 1.0 * within)
        rows = pd.DataFrame({"month": months.astype("str"), "days": within.sum(1), **vars(totals)})
        return rows[rows.days > 0].round(1).reset_index(drop=True)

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
        made, counts, dates = self.made, self.made.counts, self.made.dates(by_hour=True)
        days_back = min(max(len(dates) // 2, 2), 7)
        recent = counts.days > counts.days[-1] - pd.Timedelta(days=days_back)
        parts = [
            self._by_hour(counts.days[recent], riders=self._of_subject(counts.values[:, :, recent]))
        ]
        if self._has_happened:
            happened = made.actual(counts_of(self.selection), self.end, by_hour=True)
            parts.append(self._by_hour(dates, riders=self._of_subject(happened)))
        return pd.concat(parts, ignore_index=True)

    @property
    def _has_happened(self) -> bool:
        return learning.daily_counts(self.selection).days[-1].date() >= self.origin

    @property
    def _first_shown(self) -> dt.date:
        """As much of the past is drawn as of the future, and never under four weeks."""
        return self.origin - dt.timedelta(max(self.settings.days, 28))

    @drawn(
        Cells(
            "counted days",
            ("day",),
            "riders",
            lambda r: r._passengers(r._first_shown, r.end).people_by("day"),
            (),
        ),
        optional=True,
    )
    def counted_days(self) -> pd.DataFrame:
        """day, riders: of what is shown, before the origin and on the days forecast."""
        made, past = self.made, self.made.reach.past
        shown = past.daily.days >= pd.Timestamp(self._first_shown)
        dates, values = past.daily.days[shown], past.as_counted[:, :, shown]
        if self._has_happened:
            happened = made.actual(learning.daily_counts(self.selection), self.end)
            dates, values = dates.append(made.dates()), np.concatenate([values, happened], 2)
        riders = self._of_subject(values)[:, 0]
        return pd.DataFrame({"day": dates, "riders": riders}).dropna(ignore_index=True)

    @drawn(WHOLE)
    def tested_from(self) -> dt.date | None:
        """The first day of the latest backtest."""
        return self.rounds[0].origin if self.rounds else None

    @table(Follows("series", SERIES, ("time", "line")))
    def forecast(self) -> pd.DataFrame:
        """station, direction, time (the start of the hour, on the clock), forecast, low, high (the
        80% band), station_name. Hours in which the whole network had no riders have no rows.
        It has the first 28 days. Daily totals give no such table."""
        self._check_hours()
        return self._stations(by_hour=True)

    @table(Follows("series", SERIES, ("day", "line")))
    def daily(self) -> pd.DataFrame:
        """station, direction, day, forecast, low, high, station_name. A day's band is its own, and
        narrower than the sum of its hours' bands. From totals by line, `station` and a further
        column `line` hold the line."""
        return self._stations(by_hour=False)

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
        members = {NETWORK: np.ones(len(self.made.counts.stations))}
        if self.can_cluster(self.period):
            members |= dict(
                zip(self.cluster_names, backtest.members(self.found, self.made), strict=True)
            )
        parts = [
            self.made.rows(
                self.made.banded(row[None], self.has_hours),
                pd.Index([name], name="group"),
                self.has_hours,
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
        errors = 100 * backtest.within_training(self.learning).rename("error").rename_axis("method")
        return errors.reset_index().assign(used=errors.index == self.made.method)

    @table(Cells("scores", ("origin", "method"), "riders", "riders", ()))
    def backtest(self) -> pd.DataFrame:
        """origin, method (`chosen` is the forecast as it would have been made then), used, wape
        (absolute errors of stations' hours, in percent of riders), wape_daily, rmse, bias (percent),
        coverage (percent of hours within the band), riders, hours. Hours are those of the first
        28 days. From daily totals, read days for hours."""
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
        return self._track(banded=True)

    def _track(self, banded: bool) -> pd.DataFrame:
        parts = [
            backtest.track(played, self.subject[1], self.direction_name, banded).assign(
                origin=played.origin
            )
            for played in self.rounds[::-1]
        ]
        rows = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        return rows.reindex(columns=["origin", "day", "actual", "forecast", "low", "high"])

    @table(WHOLE)
    def comparison(self) -> pd.DataFrame:
        """The paper's method in the latest backtest, in riders an hour: cluster_name, stations,
        rmse_unclustered and rmse_clustered (against the cluster's mean station), and
        station_rmse_unclustered, station_rmse_clustered and station_rmse_own (against each)."""
        if not self.rounds or not self.can_cluster(self.rounds[0].made.learning.recent):
            return pd.DataFrame(columns=backtest.COMPARISON)
        latest = self.rounds[0]
        return backtest.comparison(
            latest, stages.clusters(latest.made.learning.recent, self.settings)
        )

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
