"""The riders within the filters by day, week, month and year."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import GRAND_TOTAL, WHOLE, Cells, Follows, Total
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.history import ordinary, shifts
from ridelens.analytics.model.history.by_day import by_day
from ridelens.analytics.model.history.events import names_on
from ridelens.analytics.model.history.unusual import FEWEST_ALIKE, SPREAD_OF_STEP
from ridelens.analytics.model.ridership import DECIMALS, Rows
from ridelens.analytics.trends import monthly
from ridelens.analytics.trends.monthly import Monthly
from ridelens.analytics.trends.settings import TrendSettings
from ridelens.analytics.trends.sources import WantedForTrends
from ridelens.data import sql, words
from ridelens.data.days import WEEK
from ridelens.data.errors import InputError

MEANS = ("per_working_day", "per_day", "on_month", "on_year", "same_stations_on_year", "recovery")
WEEK_OF = "date_trunc('week', day)::DATE"
LEAST_SHIFT, SHIFT_SPREADS = 0.1, 2.5
"""A lasting shift is of a tenth, and of so many times what single days vary by."""
DEEP_FALL = 0.75
FEWEST_FOR_A_SEASON = 24
DAYS_FOR = {"day": 0, "week": 130, "month": 550}
"""From how many days on each step suits a period."""


class OverTime(RiderAnalysis[TrendSettings]):
    works_from = WantedForTrends(day_types_apart=True)

    @property
    def rows(self) -> Rows:
        return self.selection.riders if self.has_dates else self.selection.by_period

    @drawn(WHOLE)
    def has_dates(self) -> bool:
        return "dates" in self.selection.source.has

    @property
    def _tells_days_apart(self) -> bool:
        return self.has_dates or bool(self.selection.periods.day_type.notna().any())

    @drawn(WHOLE)
    def noun(self) -> str:
        return self.selection.source.noun

    @property
    def in_all(self) -> Monthly:
        return monthly.monthly(self.selection)

    @drawn(WHOLE)
    def known_months(self) -> list[str]:
        """Those that can be reported on: all that have a whole day, if any has."""
        covered = monthly.coverage(self.selection)
        return list(covered.index[(covered.share > 0) | (covered.share.max() == 0)].astype("str"))

    @drawn(WHOLE)
    def month(self) -> pd.Period:
        """The one that is reported on."""
        share, asked = monthly.coverage(self.selection).share, self.settings.month
        if asked and asked not in self.known_months:
            first, last = self.known_months[0], self.known_months[-1]
            raise InputError(
                f"There are no whole days in {asked}. The months run from {first} to {last}."
            )
        if asked:
            return pd.Period(asked, "M")
        # A day that is missing here or there does not hold the latest month back.
        for least in (0.9, monthly.LEAST_COVERED, share.max()):
            if (share >= least).any():
                break
        return share.index[share >= least][-1]

    @drawn(WHOLE)
    def base_year(self) -> int | None:
        """What recovery is measured against, if there is an earlier year."""
        covered, asked = monthly.coverage(self.selection), self.settings.base_year
        if asked and asked not in covered.index.year:
            raise InputError(f"There are no riders in {asked}, so it cannot be the base year.")
        a_day = pd.Series(gaps.mean(self.in_all.weekdays[0], 1), covered.index.year).dropna()
        years = a_day[a_day.index <= self.month.year].groupby(level=0).agg(["size", "mean"])
        falls = (years["mean"].shift(-1) / years["mean"]).loc[lambda left: left < DEEP_FALL]
        earlier = years[years.index < self.month.year]
        fullest = earlier.index[earlier["size"] == earlier["size"].max()]
        return asked or next(iter([*falls.index.intersection(fullest), *fullest]), None)

    def in_base_year(self, month: pd.Period) -> pd.Period | None:
        return month + 12 * (self.base_year - month.year) if self.base_year else None

    @property
    def comparable(self) -> dict[str, pd.Period]:
        """The months that this one can be compared with, by their values of the setting `against`."""
        others = {
            "year_before": self.month - 12,
            "month_before": self.month - 1,
            "base_year": self.in_base_year(self.month),
        }
        return {
            name: other
            for name, other in others.items()
            if other != self.month and np.isfinite(self.in_all.growth(self.month, other)[0])
        }

    @property
    def compared_with(self) -> str | None:
        """The one that was asked for, or else the first."""
        asked, possible = self.settings.against, self.comparable
        return asked if asked in possible else next(iter(possible), None)

    @drawn(WHOLE)
    def reference(self) -> pd.Period | None:
        """The month that changes are measured from, if there is one to compare with."""
        return self.comparable[self.compared_with] if self.compared_with else None

    @drawn(WHOLE)
    def step(self) -> str:
        if not self.has_dates:
            return "year" if self.settings.step == "year" else "month"
        dates = self.selection.dates
        length = (dates[-1] - dates[0]).days if len(dates) else 0
        suits = [step for step, least in DAYS_FOR.items() if length >= least][-1]
        return suits if self.settings.step == "auto" else self.settings.step

    def on_compared_days(self, rows: Rows) -> Rows:
        if not self.has_dates:
            return rows
        return rows.only(sql.one_of("day", ordinary.compared(self.selection).index.date))

    def _working(self) -> Rows:
        days = self.days[self.days.whole & self.days.working]
        return self.rows.only(sql.one_of("day", days.day.dt.date))

    def behind_months(self) -> pd.DataFrame:
        """A month's comparisons also rest on the months that it is compared with."""
        month = monthly.month_of(self.selection)
        own = self.on_compared_days(self.rows).people_by(month=month)
        periods, every = pd.PeriodIndex(own.month, freq="M"), self.in_all.months
        parts = [own.assign(month=(periods + later).astype("str")) for later in (0, 1, 12)]
        base = pd.DataFrame(
            {"month": map(str, map(self.in_base_year, every)), "own": every.astype("str")}
        )
        parts.append(own.merge(base).assign(month=lambda rows: rows.own))
        if self.has_dates:
            working = self._working()
            parts += [
                own.people_by(month=month)
                for own in (working, self.rows.only(f"NOT ({working.where})"))
            ]
        return pd.concat(parts)

    def _behind_years(self) -> pd.DataFrame:
        months = self.behind_months()
        return months.assign(year=months.month.str[:4].astype(int))

    @table(
        Cells(
            "days",
            ("day",),
            "rides",
            lambda r: r.rows.people_by("day"),
            (Total(("month",), "months"), Total(("week",), "weeks")),
            labels=("week", "month", "working", "whole", "compared"),
        )
    )
    def days(self) -> pd.DataFrame:
        """day, rides, week (its Monday), month, working, whole (whether the files cover it from start
        to end), compared (whether it counts in comparisons like with like)."""
        dates, rides, compared = pd.DatetimeIndex([]), np.zeros(0), pd.DatetimeIndex([])
        if self.has_dates:
            dates, compared = (
                monthly.dates_with_riders(self.selection),
                ordinary.compared(self.selection).index,
            )
            rides = by_day(self.selection).on(dates).sum(0)
        return pd.DataFrame({
            "day": dates,
            "rides": self.as_riders(rides),
            "week": dates - pd.to_timedelta(dates.day_of_week, "D"),
            "month": dates.to_period("M").astype("str"),
            "working": self.dataset.calendar.is_working(dates),
            "whole": dates.isin(self.selection.dates),
            "compared": dates.isin(compared),
        })  # fmt: skip

    def as_riders(self, sums: np.ndarray) -> np.ndarray:
        """Integers where all riders are whole."""
        is_whole = self.rows.is_whole and not np.isnan(sums).any()
        return sums.round().astype(int) if is_whole else sums.round(DECIMALS)

    def _per_working_day(self, by: pd.Series) -> pd.Series:
        return self.days.rides.where(self.days.whole & self.days.working).groupby(by).mean()

    @table(
        Cells(
            "weeks", ("week",), "rides", lambda r: r.rows.people_by(week=WEEK_OF), labels=("days",)
        ),
        Cells(
            "means of weeks",
            ("week",),
            "per_working_day",
            lambda r: r.rows.people_by(week=WEEK_OF, is_in_mean=r._working().where),
            (),
            columns=("per_working_day",),
        ),
    )
    def weeks(self) -> pd.DataFrame:
        """week (its Monday), rides, days (its whole days), per_working_day."""
        weeks = self.days.groupby("week").agg(rides=("rides", "sum"), days=("whole", "sum"))
        return weeks.assign(per_working_day=self._per_working_day(self.days.week)).reset_index()

    @table(
        Cells(
            "months",
            ("month",),
            "rides",
            lambda r: r.rows.people_by(month=monthly.month_of(r.selection)),
            (Total(lambda r: r.months.month.str[:4].to_frame("year"), "years"),),
            labels=("days", "whole"),
        ),
        Cells(
            "comparisons of months", ("month",), "per_day", lambda r: r.behind_months(), (), MEANS
        ),
    )
    def months(self) -> pd.DataFrame:
        """month (as 2019-04), rides, days (its whole days), whole (whether that is all of them),
        per_working_day, per_day (like with like: on a standard week, without holidays and unusual
        days). Then its growth like with like, as shares, so that -0.1 is a fall by a tenth: on_month,
        on_year, same_stations_on_year (of the stations open in both). recovery (per_day over that of
        the same month of the base year)."""
        every, covered = self.in_all, monthly.coverage(self.selection)
        months, names = every.months, every.months.astype("str")
        if self.has_dates:
            working = self._per_working_day(self.days.month).reindex(names).to_numpy()
        else:
            weekdays = np.isin(WEEK, self.dataset.calendar.working) & self._tells_days_apart
            working = gaps.mean(every.weekdays[0][:, weekdays], 1)
        return pd.DataFrame({
            "month": names,
            "rides": self.as_riders(every.totals[0]),
            "days": covered.days.to_numpy(),
            "whole": (covered.share >= 1).to_numpy(),
            "per_working_day": working,
            "per_day": gaps.mean(every.weekdays[0], 1),
            "on_month": [every.growth(month, month - 1)[0] for month in months],
            "on_year": [every.growth(month, month - 12)[0] for month in months],
            "same_stations_on_year": [self.same_stations(month, month - 12) for month in months],
            "recovery": [every.growth(month, self.in_base_year(month))[0] + 1 for month in months],
        })  # fmt: skip

    def same_stations(self, month: pd.Period, other: pd.Period) -> float:
        if "stations" not in self.selection.source.has or other not in self.in_all.months:
            return np.nan
        return monthly.same_station_growth(self.selection, month, other)

    @table(
        Cells(
            "years",
            ("year",),
            "rides",
            lambda r: r.rows.people_by(year=f"{monthly.month_of(r.selection)}[:4]::INTEGER"),
            (GRAND_TOTAL,),
            labels=("whole",),
        ),
        Cells(
            "comparisons of years",
            ("year",),
            "per_working_day",
            lambda r: r._behind_years(),
            (),
            ("per_working_day", "on_year", "recovery"),
        ),
    )
    def years(self) -> pd.DataFrame:
        """year, rides, whole (whether it has twelve whole months), per_working_day, on_year and
        recovery (like with like, over the months that both years have)."""
        rows, months = self.months, self.in_all.months
        year = pd.Series(months.year, name="year")

        def over(others: list[pd.Period | None]) -> pd.Series:
            pairs = np.array(
                [self.in_all.alike(*pair) for pair in zip(months, others, strict=True)]
            )[..., 0]
            sums = (
                pd.DataFrame(pairs * months.days_in_month.to_numpy()[:, None]).groupby(year).sum()
            )
            return sums[0] / sums[1].where(sums[1] > 0)

        working = rows.per_working_day.groupby(year).mean()
        return pd.DataFrame({
            "rides": rows.rides.groupby(year).sum(min_count=1),
            "whole": rows.whole.groupby(year).sum() == 12,
            "per_working_day": self._per_working_day(self.days.day.dt.year) if self.has_dates else working,
            "on_year": over(list(months - 12)) - 1,
            "recovery": over(list(map(self.in_base_year, months))),
        }).reset_index(names="year")  # fmt: skip

    @table(Follows("months.per_day", ("month",)))
    def season(self) -> pd.DataFrame:
        """month, per_day, season (the factor of its month of the year), adjusted (per_day without
        that), trend. It is empty with under two years."""
        a_day = self.months.set_index(self.in_all.months).per_day.loc[lambda riders: riders > 0]
        if len(a_day) < FEWEST_FOR_A_SEASON or a_day.index.month.nunique() < 12:
            return pd.DataFrame(columns=["month", "per_day", "season", "adjusted", "trend"])
        from statsmodels.tsa.seasonal import STL

        logs = np.log(a_day).reindex(pd.period_range(a_day.index[0], a_day.index[-1])).interpolate()
        # One season for all years. The robust fit keeps a crash from passing for a part of it.
        split = STL(logs.to_numpy(), 12, 2 * len(logs) + 1, 13, seasonal_deg=0, robust=True).fit()
        season, trend = (
            pd.Series(np.exp(part), logs.index)[a_day.index]
            for part in (split.seasonal, split.trend)
        )
        columns = {"per_day": a_day, "season": season, "adjusted": a_day / season, "trend": trend}
        return pd.DataFrame({"month": a_day.index.astype("str"), **columns}).reset_index(drop=True)

    @drawn(WHOLE)
    def has_season(self) -> bool:
        return not self.season.empty

    @lazy
    def _judged(self) -> pd.DataFrame:
        if not self.has_dates or self.selection.dates.empty:
            return pd.DataFrame(
                {"rides": 0.0, "usual": 0.0, "unusual": False}, pd.DatetimeIndex([])
            )
        return ordinary.days_of(self.selection).loc[self.selection.dates]

    @property
    def can_tell_unusual(self) -> bool:
        """Whether there are days enough for one to stand out."""
        return len(self._judged) > 0 and len(self.selection.source.whole_days()) > FEWEST_ALIKE

    @property
    def can_tell_shifts(self) -> bool:
        """A shift must show a month before it too."""
        fewest = shifts.SPAN + shifts.FEWEST
        return self.can_tell_unusual and len(self.selection.source.whole_days()) > fewest

    @table(Follows("days", ("day",), ("event",)))
    def unusual(self) -> pd.DataFrame:
        """day, rides, usual, change (as a share of that), event (from the calendar). Holidays are not
        among them. The furthest from usual come first."""
        days = self._judged[self._judged.unusual]
        rows = pd.DataFrame({
            "day": days.index,
            "rides": self.as_riders(days.rides.to_numpy()),
            "usual": days.usual.round().to_numpy(),
            "change": gaps.ratio(days.rides.to_numpy(), days.usual.round().to_numpy(), np.nan) - 1,
            "event": pd.Series(names_on(self.events, days.index), dtype="str"),
        })  # fmt: skip
        far = np.log((rows.rides + 1) / (rows.usual + 1)).abs()
        return rows.iloc[np.argsort(-far, kind="stable")].reset_index(drop=True)

    @table(WHOLE)
    def shifts(self) -> pd.DataFrame:
        """day, change (of the four weeks from it, as a share of the four before), event (from the
        calendar, within a week of it): lasting shifts beyond the season."""
        found, dates = [], pd.DatetimeIndex([])
        if self.can_tell_shifts:
            calendar = ordinary.calendar_of(self.selection.source)
            riders = ordinary.days_of(self.selection).rides.reindex(calendar.dates).to_numpy()
            level = shifts.levels(riders, calendar)
            spread = SPREAD_OF_STEP * level.diff().abs().median()
            found = shifts.find(riders, calendar, np.fmax(LEAST_SHIFT, SHIFT_SPREADS * spread))
            found = [shift for shift in found if shifts.lasts(shift, level)]
            dates = calendar.dates[[shift.at for shift in found]]
        rows = pd.DataFrame({
            "day": dates,
            "change": np.exp([shift.size for shift in found]).round(3) - 1,
            "event": pd.Series(names_on(self.events, dates, within_days=7), dtype="str"),
        })  # fmt: skip
        return rows[self.settings.keeps_dates(dates)].reset_index(drop=True)

    @property
    def unit(self) -> str:
        return words.several(self.noun)
