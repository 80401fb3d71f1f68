import datetime as dt

import pandas as pd

from ridelens.analytics.analysis import RIDES, Analysis, lazy, stations, table
from ridelens.analytics.cache import stage
from ridelens.analytics.change import estimate
from ridelens.analytics.filters import Filters
from ridelens.analytics.privacy import Cells
from ridelens.analytics.rows import PLACES, Rows, days_with_rides
from ridelens.data import sql, words
from ridelens.data.days import DAY_TYPES, WORKING_DAYS
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

Period = tuple[dt.date, dt.date]
SIDES = ("before", "after")
CELLS = {
    "total": ({"part": "'all'"}, "true"),
    "hours": ({"hour": "hour"}, "true"),
    "stations": ({"station": "origin"}, "true"),
    "rider_types": ({"rider_type": "rider_type"}, "rider_type IS NOT NULL"),
    "flows": ({"origin": "origin", "destination": "destination"}, "origin <> destination"),
}


class ChangeSettings(Filters):
    before_dataset: str | None = setting(
        None, "Before is another dataset", "By default both periods are of the open one."
    )
    before_from: dt.date | None = setting(None, "Before, from", "By default the first day.")
    before_to: dt.date | None = setting(
        None, "Before, to", "By default the day before the period after."
    )
    after_from: dt.date | None = setting(None, "After, from", "By default the middle of the data.")
    after_to: dt.date | None = setting(None, "After, to", "By default the last day.")
    false_share: float = setting(
        0.05,
        "Chance findings allowed",
        "Of the changes marked as real, about this share may be noise (false discovery rate).",
        low=0.01,
        high=0.25,
        step=0.01,
    )


@stage
def daily_sums(rows: Rows, name: str, kind: str) -> pd.DataFrame:
    keys, condition = CELLS[name]
    by = ", ".join(f"{expression} AS {key}" for key, expression in keys.items())
    counted = rows.only(condition).tallied(*PLACES if "origin" in keys.values() else ())
    return counted.scan(f"""
        SELECT * EXCLUDE (day, rides), sum(rides)::DOUBLE AS total,
               sum(rides * rides)::DOUBLE AS squares
        FROM (SELECT {by}, {kind} AS kind, day, sum(n)::BIGINT AS rides FROM {counted.sql} GROUP BY ALL)
        GROUP BY ALL""")


class Change(Analysis[ChangeSettings]):
    """What rose and what fell between two periods or two datasets."""

    name = "change"
    title = "Before and after"
    settings_class = ChangeSettings
    needs = (RIDES,)

    @classmethod
    def also_reads(cls, dataset: Dataset, settings: ChangeSettings) -> tuple[Dataset, ...]:
        other = settings.before_dataset
        return (Workspace.holding(dataset).open(other),) if other and other != dataset.name else ()

    @property
    def finding(self) -> str:
        total = self.total.iloc[0]
        if total.real and total.before:
            low, high = (f"{100 * bound / total.before:+.1f}%" for bound in (total.low, total.high))
            verb, share = (
                "rose" if total.change > 0 else "fell",
                words.percent(abs(total.change), total.before),
            )
            lead = f"Rides a day {verb} by {share} ({low} to {high})"
        else:
            lead = (
                f"Rides a day went from {total.before:,.0f} to {total.after:,.0f}"
                + ", within the noise" * (not total.real)
            )
        cells, noun = (self.flows, "flow") if len(self.flows) else (self.stations, "station")
        real = cells[cells.real]
        if real.empty:
            return f"{lead}; no {noun} changed by more than days vary anyway."
        rose = (real.change > 0).sum()
        return f"{lead}; {words.count(rose, noun)} clearly rose and {len(real) - rose:,} fell."

    @property
    def notes(self) -> list[str]:
        _, days = self._like_days
        sides = [
            f"{side.capitalize()}: {words.count(days[side].sum(), 'day')} of "
            f"{rows.dataset.name}, {words.period(*period)}."
            for (side, rows), period in zip(self._sides.items(), self.periods, strict=True)
        ]
        left = sum(len(self._days(side)) for side in SIDES) - days.sum(axis=None)
        unmatched = (
            f" {words.count(left, 'day')} had too few like days on the other side." if left else ""
        )
        return [*sides, f"Like days are compared: {words.listing(days.index, 8)}.{unmatched}"]

    @lazy
    def before(self) -> Dataset:
        found = next(iter(self.also_reads(self.dataset, self.settings)), self.dataset)
        RIDES.check(found)
        if found.rules.day_start != self.dataset.rules.day_start:
            raise InputError(
                "The two datasets start their service days at different hours. Align their rules."
            )
        return found

    def span(self, dataset: Dataset) -> Period:
        first, last = dataset.facts.first_day, dataset.facts.last_day
        assert first and last
        return first, last

    @lazy
    def periods(self) -> tuple[Period, Period]:
        s, (first, last) = self.settings, self.span(self.dataset)
        first, last = s.from_date or first, s.to_date or last
        if self.before != self.dataset:
            earliest, latest = self.span(self.before)
            return (s.before_from or earliest, s.before_to or latest), (
                s.after_from or first,
                s.after_to or last,
            )
        day, half = dt.timedelta(1), ((last - first).days + 1) // 2
        split = s.after_from or (
            s.before_to + day if s.before_to else first + day * (half - half % 7 or half)
        )
        before, after = (
            (s.before_from or first, s.before_to or split - day),
            (split, s.after_to or last),
        )
        if max(before[0], after[0]) <= min(before[1], after[1]):
            raise InputError("The two periods overlap. Choose periods that share no day.")
        return before, after

    @lazy
    def _sides(self) -> dict[str, Rows]:
        where = self.settings.filters.changed(from_date=None, to_date=None).where()
        return {
            side: Rows(dataset, f"{where} AND day BETWEEN DATE '{first}' AND DATE '{last}'")
            for side, dataset, (first, last) in zip(
                SIDES, (self.before, self.dataset), self.periods, strict=True
            )
        }

    def _days(self, side: str) -> pd.DataFrame:
        """Days with any ride at all: one on which a chosen line has none is a zero, not a gap."""
        first, last = self.periods[SIDES.index(side)]
        days = days_with_rides(self._sides[side].dataset)
        within = days.day.between(pd.Timestamp(first), pd.Timestamp(last))
        return days[within & days.day_type.isin(self.settings.day_types or DAY_TYPES)]

    @lazy
    def _like_days(self) -> tuple[str, pd.DataFrame]:
        """SQL for a day's kind, and the days of each kind that has two or more on both sides.
        Weekdays are pooled only if some weekday would otherwise be lost."""
        days = pd.DataFrame({side: self._days(side).day_type.value_counts() for side in SIDES})
        days, kind = (
            days.reindex([day for day in DAY_TYPES if day in days.index]).fillna(0),
            "day_type::TEXT",
        )
        if (days[days.index.isin(WORKING_DAYS)] < 2).any(axis=None):
            days = days.groupby(
                lambda day: "Working days" if day in WORKING_DAYS else day, sort=False
            ).sum()
            kind = f"CASE WHEN {sql.one_of('day_type', WORKING_DAYS)} THEN 'Working days' ELSE {kind} END"
        days = days[days.min(axis=1) >= 2].astype(int)
        if days.empty:
            raise CannotAnswer(
                "To tell change from noise, each period needs at least two days of a like type."
            )
        return kind, days

    def _compared(self, name: str) -> pd.DataFrame:
        kind, days = self._like_days
        sums = pd.concat(
            daily_sums(rows, name, kind).assign(side=side) for side, rows in self._sides.items()
        )
        return estimate.compare(
            sums[sums.kind.isin(days.index)], days, list(CELLS[name][0]), self.settings.false_share
        )

    def cells(self) -> dict[str, Cells]:
        kind, days = self._like_days
        like = sql.one_of(kind, days.index)
        return {
            name: Cells(
                "after",
                "daily ride",
                keys,
                *(rows.only(f"{like} AND {only}") for rows in self._sides.values()),
            )
            for name, (keys, only) in CELLS.items()
        }

    @lazy
    def places(self) -> pd.DataFrame:
        return stations(self.dataset).combine_first(stations(self.before))

    def named(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return rows.assign(
            **{f"{column}_name": rows[column].map(self.places["name"]) for column in columns}
        )

    @table
    def total(self) -> pd.DataFrame:
        """part, before and after (rides a day), change, low and high (its 95% interval), p, real."""
        total = self._compared("total")
        if total.empty:
            raise CannotAnswer("Neither period has rides with these filters.")
        return total

    @table
    def hours(self) -> pd.DataFrame:
        """hour, and the columns of `total`."""
        return self._compared("hours")

    @table
    def stations(self) -> pd.DataFrame:
        """station (of boarding), the columns of `total`, station_name."""
        return self.named(self._compared("stations"), "station")

    @table
    def rider_types(self) -> pd.DataFrame:
        """rider_type, and the columns of `total`."""
        return self._compared("rider_types")

    @table
    def flows(self) -> pd.DataFrame:
        """origin, destination, the columns of `total`, origin_name, destination_name."""
        return self.named(self._compared("flows"), "origin", "destination")
