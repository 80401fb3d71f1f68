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
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import PAIRS, PLACES, Rows
from ridelens.analytics.model.selection import Selection, Wanted, holiday_notes
from ridelens.analytics.model.sources import Detail
from ridelens.data import sql, words
from ridelens.data.days import DAY_TYPES, WORKING
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

DateRange = tuple[dt.date, dt.date]
SIDES = ("before", "after")
RANKED, MAPPED_FLOWS, MAPPED_STATIONS = 12, 20, 2_000
WANTED = Wanted(("dates",), whole_days=4)
STATION = "coalesce(origin, destination)"
"""Of boarding, or of leaving where only exits are counted."""
POOLED = "Working days"
CELLS = {
    "total": ({"part": "'all'"}, "true"),
    "hours": ({"hour": "hour"}, "hour IS NOT NULL"),
    "stations": ({"station": STATION}, f"{STATION} IS NOT NULL"),
    "rider_types": ({"rider_type": "rider_type"}, "rider_type IS NOT NULL"),
    "lines": ({"line": "line"}, "line IS NOT NULL"),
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
    counted = rows.only(condition).tallied(*PLACES if name in ("stations", "flows") else ())
    return counted.scan(f"""
        SELECT * EXCLUDE (day, rides), sum(rides)::DOUBLE AS total,
               sum(rides * rides)::DOUBLE AS squares
        FROM (SELECT {by}, {kind} AS kind, day, sum(n)::DOUBLE AS rides FROM {counted.sql()} GROUP BY ALL)
        GROUP BY ALL""")


def kind_of_day(dataset: Dataset, pooled: bool) -> str:
    """SQL for the days that are alike. A Sunday that is worked is like no other Sunday."""
    calendar = dataset.calendar
    works, usually = calendar.condition((WORKING,)), sql.one_of("day_type", calendar.working)
    name = "day_type::TEXT"
    pool = f"WHEN {works} THEN '{POOLED}'" if pooled else ""
    return f"""CASE {pool} WHEN ({works}) = ({usually}) THEN {name}
        WHEN {works} THEN 'working ' || {name} ELSE {name} || ' off' END"""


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
    works_from = WANTED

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
            lead = f"{self.unit} a day {verb} by {share} ({low} to {high})"
        else:
            lead = f"{self.unit} a day went from {total.before:,.0f} to {total.after:,.0f}"
            if not total.real:
                lead += ", within the noise"
        tables = {"flow": "flows", "station": "stations", "line": "lines"}
        noun = next((noun for noun, name in tables.items() if len(self[name])), "line")
        cells = self[tables[noun]]
        if cells.empty:
            return Sentence(f"{lead}.", Cited("total", [total.name]))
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
        left = sum(len(self._dates(side)) for side in SIDES) - days.sum(axis=None)
        unmatched = (
            f" {words.count(left, 'day')} had too few like days on the other side." if left else ""
        )
        like = f"Like days are compared: {words.listing(days.index, 8)}.{unmatched}"
        return [*map(Sentence, (*sides, like)), *self._source_notes, *holiday_notes(self.dataset)]

    @property
    def _source_notes(self) -> list[Sentence]:
        before, after = (each.source for each in self._selections.values())
        notes = list(self.selection.notes)
        if before.key != after.key:
            notes.append(
                Sentence(
                    f"Before is from the {before.name} and after from the {after.name}. Part of "
                    "any change may lie in how riders were counted."
                )
            )
        if not self.is_of_rides:
            for side, other in (SIDES, SIDES[::-1]):
                if alone := ((self.stations[side] > 0) & (self.stations[other] == 0)).sum():
                    has = "has" if alone == 1 else "have"
                    text = f"{words.count(alone, 'station')} {has} riders only {side}."
                    notes.append(Sentence(text))
        return notes

    @lazy
    def before(self) -> Dataset:
        found = next(iter(self.also_reads()), self.dataset)
        if found.rules.day_start != self.dataset.rules.day_start:
            raise InputError(
                "The two datasets start their service days at different hours. Align their rules."
            )
        return found

    @lazy
    def _selections(self) -> dict[str, Selection]:
        """Each side's source, within every filter but the dates. Another dataset gives its source
        of the same kind, if it has one."""
        after = self.selection.changed(from_date=None, to_date=None)
        if self.before == self.dataset:
            return {"before": after, "after": after}
        own = after.source
        alike = [each for each in WANTED.able(self.before) if each.kind == own.kind]
        key = next((each.key for each in alike if each.key == own.key), own.kind if alike else None)
        before = WANTED.select(self.before, after.filters.changed(counted_from=key))
        if ("entries" in before.source.has) != ("entries" in own.has):
            raise CannotAnswer("One dataset counts only exits, and the other counts entries.")
        return {"before": before, "after": after}

    def span(self, side: str) -> DateRange:
        """From the first whole day of a side's source to its last."""
        source = self._selections[side].source
        if (dates := source.whole_days()).empty:
            raise CannotAnswer(f"The {source.name} of {source.dataset.name} cover no whole day.")
        return dates.min().date(), dates.max().date()

    @drawn(WHOLE)
    def unit(self) -> str:
        """'Rides', 'Entries'."""
        return words.several(self.selection.source.noun).capitalize()

    @drawn(WHOLE)
    def filled(self) -> frozenset[str]:
        """The tables that the sources of both sides can fill."""
        before, after = (each.source for each in self._selections.values())
        details: dict[str, Detail] = {"hours": "hours", "stations": "stations", "flows": "pairs"}
        tables = {name: each in before.has and each in after.has for name, each in details.items()}
        tables["rider_types"] = bool(before.rider_types and after.rider_types)
        tables["lines"] = bool(before.lines and after.lines)
        return frozenset(["total", *(name for name, can_fill in tables.items() if can_fill)])

    @drawn(WHOLE)
    def periods(self) -> tuple[DateRange, DateRange]:
        s, (first, last) = self.settings, self.span("after")
        first, last = s.from_date or first, s.to_date or last
        if self.before != self.dataset:
            earliest, latest = self.span("before")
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
        return {
            side: each.on_whole_days(each.riders).only(
                f"day BETWEEN DATE '{first}' AND DATE '{last}'"
            )
            for (side, each), (first, last) in zip(
                self._selections.items(), self.periods, strict=True
            )
        }

    def _dates(self, side: str) -> pd.DatetimeIndex:
        """The source's whole days: one on which a chosen line has no rider is a zero, not a gap."""
        first, last = map(pd.Timestamp, self.periods[SIDES.index(side)])
        dates = self._selections[side].dates
        return dates[(first <= dates) & (dates <= last)]

    def _days_by_kind(self, pooled: bool) -> pd.DataFrame:
        counts = {}
        for side, each in self._selections.items():
            dataset, dates = each.source.dataset, self._dates(side)
            days = pd.DataFrame({"day": dates, "day_type": dataset.calendar.types(dates)})
            kinds = f"SELECT {kind_of_day(dataset, pooled)} AS kind FROM days"
            counts[side] = dataset.select(kinds, days=days).kind.value_counts() if len(days) else {}
        found = pd.DataFrame(counts).fillna(0).astype(int)
        usual = [name for name in (POOLED, *DAY_TYPES) if name in found.index]
        return found.reindex([*usual, *found.index.difference(usual)])

    @lazy
    def _like_days(self) -> tuple[bool, pd.DataFrame]:
        """Whether working days are pooled, which is only if some weekday would otherwise be lost.
        And the days of each kind that has two or more on both sides."""
        calendars = [each.source.dataset.calendar for each in self._selections.values()]
        days = self._days_by_kind(pooled=False)
        is_short = (days[days.index.isin(calendars[1].working)] < 2).any(axis=None)
        if pooled := bool(is_short) or calendars[0].weekend != calendars[1].weekend:
            days = self._days_by_kind(pooled=True)
        days = days[days.min(axis=1) >= 2]
        if days.empty:
            raise CannotAnswer(
                "To tell change from noise, each period needs at least two days of a like type."
            )
        return pooled, days

    def _compared(self, name: str) -> pd.DataFrame:
        (pooled, days), keys = self._like_days, list(CELLS[name][0])
        if name not in self.filled:
            return estimate.nothing(keys)
        sums = pd.concat(
            daily_sums(rows, name, kind_of_day(rows.dataset, pooled)).assign(side=side)
            for side, rows in self._sides.items()
        )
        # Counts have rows of 0. A cell that has only those is no cell.
        sums = sums[sums.kind.isin(days.index) & (sums.total > 0)]
        return estimate.compare(sums, days, keys, self.settings.false_share)

    @property
    def _compared_rows(self) -> list[Rows]:
        pooled, days = self._like_days
        return [
            rows.only(sql.one_of(kind_of_day(rows.dataset, pooled), days.index))
            for rows in self._sides.values()
        ]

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
        """station (of boarding, or of leaving if only exits are counted),
        the columns of `total`, station_name."""
        return self.named(self._compared("stations"), "station")

    @table(changes("lines", "lines", GRAND_TOTAL))
    def lines(self) -> pd.DataFrame:
        """line, and the columns of `total`."""
        return self._compared("lines")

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

    @drawn(Follows("lines", ("line",)))
    def ranked_lines(self) -> pd.DataFrame:
        return ranked(self.lines)

    @drawn(Follows("rider_types", ("rider_type",)))
    def ranked_rider_types(self) -> pd.DataFrame:
        return ranked(self.rider_types)

    @drawn(Follows("flows", PAIRS), optional=True)
    def mapped_flows(self) -> pd.DataFrame:
        return largest(self.flows[self.flows.real]).head(MAPPED_FLOWS)

    @drawn(Follows("stations", ("station",)))
    def mapped_stations(self) -> pd.DataFrame:
        return largest(self.stations).head(MAPPED_STATIONS)
