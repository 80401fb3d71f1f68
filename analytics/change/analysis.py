import datetime as dt

import pandas as pd

from ridelens.analytics.change import estimate
from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import (
    GRAND_TOTAL,
    WHOLE,
    Basis,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
)
from ridelens.analytics.model import network
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.filters import Filters, calendar_of
from ridelens.analytics.model.needs import RIDES
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import PAIRS, PLACES, Rows, days_with_rides
from ridelens.data import sql, words
from ridelens.data.days import DAY_TYPES, WORKING_DAYS
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

DateRange = tuple[dt.date, dt.date]
SIDES = ("before", "after")
RANKED, MAPPED_FLOWS, MAPPED_STATIONS = 12, 20, 2_000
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


@cached
def daily_sums(rows: Rows, name: str, kind: str) -> pd.DataFrame:
    keys, condition = CELLS[name]
    by = ", ".join(f"{expression} AS {key}" for key, expression in keys.items())
    counted = rows.only(condition).tallied(*PLACES if "origin" in keys.values() else ())
    return counted.scan(f"""
        SELECT * EXCLUDE (day, rides), sum(rides)::DOUBLE AS total,
               sum(rides * rides)::DOUBLE AS squares
        FROM (SELECT {by}, {kind} AS kind, day, sum(n)::BIGINT AS rides FROM {counted.sql()} GROUP BY ALL)
        GROUP BY ALL""")


def changes(name: str, noun: str, *totals: Total, anonymous: bool = False) -> Cells:
    """The rule for one of the CELLS: a row is withheld if either side has too few cards."""
    keys = tuple(CELLS[name][0])
    return Cells(noun, keys, "after", lambda r: r._people_behind(name), totals, anonymous=anonymous)


def largest(rows: pd.DataFrame) -> pd.DataFrame:
    """Real changes first, then by `size`, which is the change without its sign."""
    return rows.assign(size=rows.change.abs()).sort_values(["real", "size"], ascending=False)


def ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """The `largest` few, from the largest rise to the largest fall."""
    return largest(rows).head(RANKED).sort_values("change", ascending=False)


class Change(RiderAnalysis[ChangeSettings]):
    """What rose and what fell between two periods or two datasets."""

    name = "change"
    title = "Before and after"
    settings_class = ChangeSettings
    needs = (RIDES,)

    def also_reads(self) -> tuple[Dataset, ...]:
        other = self.settings.before_dataset
        if other in (None, "", self.dataset.name):
            return ()
        return (Workspace.holding(self.dataset).open(str(other)).with_documents(),)

    @property
    def finding(self) -> Sentence:
        total = self.total.iloc[0]
        if total.real and total.before:
            low, high = (f"{100 * bound / total.before:+.1f}%" for bound in (total.low, total.high))
            verb, share = (
                "rose" if total.change > 0 else "fell",
                words.percent(abs(total.change), total.before),
            )
            lead = f"Rides a day {verb} by {share} ({low} to {high})"
        else:
            lead = f"Rides a day went from {total.before:,.0f} to {total.after:,.0f}"
            if not total.real:
                lead += ", within the noise"
        cells, noun = (self.flows, "flow") if len(self.flows) else (self.stations, "station")
        real = cells[cells.real]
        rose = (real.change > 0).sum()
        changes = f"{words.count(rose, noun)} clearly rose and {len(real) - rose:,} fell"
        if real.empty:
            changes = f"no {noun} changed by more than days vary anyway"
        return Sentence(f"{lead}; {changes}.", Cited("total", [total.name]))

    @property
    def rests_on(self) -> Basis:
        """The side with fewer cards, of those that have any."""
        return min(filter(None, (rows.people() for rows in self._compared_rows)), default=0)

    @property
    def notes(self) -> list[Sentence]:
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
        like = f"Like days are compared: {words.listing(days.index, 8)}.{unmatched}"
        return [Sentence(text) for text in (*sides, like)]

    @lazy
    def before(self) -> Dataset:
        found = next(iter(self.also_reads()), self.dataset)
        RIDES.check(found)
        if found.rules.day_start != self.dataset.rules.day_start:
            raise InputError(
                "The two datasets start their service days at different hours. Align their rules."
            )
        return found

    def span(self, dataset: Dataset) -> DateRange:
        first, last = dataset.facts.first_day, dataset.facts.last_day
        assert first and last
        return first, last

    @drawn(WHOLE)
    def periods(self) -> tuple[DateRange, DateRange]:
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

    @property
    def _sides(self) -> dict[str, Rows]:
        where = self.settings.filters.changed(from_date=None, to_date=None).where(self.dataset)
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
        return days[within & calendar_of(self.dataset).matches(days.day, self.settings.day_types)]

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

    @property
    def _compared_rows(self) -> list[Rows]:
        kind, days = self._like_days
        return [rows.only(sql.one_of(kind, days.index)) for rows in self._sides.values()]

    def _people_behind(self, name: str) -> pd.DataFrame:
        keys, condition = CELLS[name]
        return pd.concat(rows.only(condition).people_by(**keys) for rows in self._compared_rows)

    @drawn(WHOLE)
    def places(self) -> pd.DataFrame:
        return stations(self.dataset).combine_first(stations(self.before))

    def named(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return network.named(rows, self.places, *columns)

    @table(changes("total", "totals"))
    def total(self) -> pd.DataFrame:
        """part, before and after (rides a day), change, low and high (its 95% interval), p, real."""
        total = self._compared("total")
        if total.empty:
            raise CannotAnswer("Neither period has rides with these filters.")
        return total

    @table(changes("hours", "hours", GRAND_TOTAL))
    def hours(self) -> pd.DataFrame:
        """hour, and the columns of `total`."""
        return self._compared("hours")

    @table(changes("stations", "stations", GRAND_TOTAL))
    def stations(self) -> pd.DataFrame:
        """station (of boarding), the columns of `total`, station_name."""
        return self.named(self._compared("stations"), "station")

    @table(changes("rider_types", "fare types", GRAND_TOTAL))
    def rider_types(self) -> pd.DataFrame:
        """rider_type, and the columns of `total`."""
        return self._compared("rider_types")

    @table(
        changes(
            "flows",
            "flows",
            Total(("origin",), "stations", ("station",), may_fall_short=True),
            anonymous=True,
        )
    )
    def flows(self) -> pd.DataFrame:
        """origin, destination, the columns of `total`, origin_name, destination_name."""
        return self.named(self._compared("flows"), "origin", "destination")

    @drawn(Follows("flows", PAIRS))
    def ranked_flows(self) -> pd.DataFrame:
        return ranked(self.flows)

    @drawn(Follows("stations", ("station",)))
    def ranked_stations(self) -> pd.DataFrame:
        return ranked(self.stations)

    @drawn(Follows("rider_types", ("rider_type",)))
    def ranked_rider_types(self) -> pd.DataFrame:
        return ranked(self.rider_types)

    @drawn(Follows("flows", PAIRS), optional=True)
    def mapped_flows(self) -> pd.DataFrame:
        return largest(self.flows[self.flows.real]).head(MAPPED_FLOWS)

    @drawn(Follows("stations", ("station",)))
    def mapped_stations(self) -> pd.DataFrame:
        return largest(self.stations).head(MAPPED_STATIONS)
