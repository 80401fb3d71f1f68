"""The one source that an analysis works from, within the filters, and the days behind it."""

from dataclasses import dataclass, replace

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.sources import KINDS, Detail, RiderSource, sources_of
from ridelens.data import sql, words
from ridelens.data.days import HOLIDAY, WEEKEND, WORKING
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.store.dataset import Dataset

DETAILS: dict[Detail, str] = {
    "entries": "boardings or entries",
    "exits": "exits",
    "stations": "stations",
    "pairs": "pairs of origin and destination",
    "hours": "hours",
    "dates": "single dates",
    "cards": "card ids",
}
FILES = {
    "rides": "rides",
    "flows": "an origin-destination table",
    "counts": "station counts",
    "visits": "counts on vehicles",
}


@dataclass(frozen=True)
class Selection:
    """One source's riders within the filters.

    Typical days are means, so their rows add up to one mean day: of the working days if the filters
    leave any, and over all the periods that they leave.
    """

    source: RiderSource
    filters: Filters
    day_types_apart: bool = False
    """Whether typical days of every type are kept, each adding up to one mean day of its own."""
    passed_over: str = ""
    """Why it is not the source that the user chose."""
    is_pooled: bool = False
    """Whether its entries and exits are added up as those of one station."""

    def changed(self, **filters: object) -> "Selection":
        """The same source under other filters, as in `changed(hours=())`."""
        return replace(self, filters=self.filters.changed(**filters))

    @property
    def rows(self) -> Rows:
        """Boardings or entries, with the columns of rides that filters read, and origin,
        destination, inferred and card. Whatever the source lacks is NULL."""
        return self._rows(exits=False)

    @property
    def exits(self) -> Rows:
        """Their station is `destination`."""
        return self._rows(exits=True)

    @property
    def riders(self) -> Rows:
        """Each rider once: `rows`, or `exits` if the source counts nothing else."""
        return self.rows if "entries" in self.source.has else self.exits

    @property
    def by_period(self) -> Rows:
        """Of a source without dates: `riders` as the files give them, for every period and type of
        day within the filters. Typical days must not be added up across those."""
        apart = replace(self, day_types_apart=True)
        return replace(self.source.rows("entries" not in self.source.has), where=apart.riders.where)

    def on_working_days(self) -> "Selection | None":
        """Its working days alone, if it has any and the source tells them from the rest."""
        calendar, asked = self.source.dataset.calendar, self.filters.day_types
        names: list[str] = [name for name in asked if name in calendar.working]
        if not asked or WORKING in asked:
            names = [WORKING]
        working = self.changed(day_types=names)
        return working if names and not working.obstacle and working.days else None

    def on_whole_days(self, rows: Rows) -> Rows:
        """Those of the rows that may be divided by `days`."""
        if "dates" not in self.source.has or (partial := self.source.part_days()).empty:
            return rows
        return rows.only(f"NOT {sql.one_of('day', partial.date)}")

    @property
    def days(self) -> int | None:
        """The whole days that the rows cover, whatever the hours, lines and fare types. None if
        there is none, or if a total does not say its period: then there is no figure for a day."""
        if self.source.grain == "typical":
            return 1 if len(self.periods) else None
        return len(self.dates) or None

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The dates of `days`. A typical day has none."""
        if "dates" in self.source.has:
            return self.within_filters(self.source.whole_days())
        dates = pd.DatetimeIndex([])
        if self.source.grain == "period" and self.source.first_day:
            for period in self.periods.itertuples(index=False):
                dates = dates.union(dates_of(self.source.dataset, *period))
        return dates

    @property
    def periods(self) -> pd.DataFrame:
        """Those of `source.periods` that the rows are of."""
        periods, asked = self.source.periods(), self.filters
        if asked.from_date:
            periods = periods[periods.first_day >= pd.Timestamp(asked.from_date)]
        if asked.to_date:
            periods = periods[periods.last_day <= pd.Timestamp(asked.to_date)]
        if asked.day_types:
            periods = periods[periods.day_type.isin(self._types_within(asked.day_types))]
        if self.source.grain == "typical" and not self.day_types_apart:
            for group in (WORKING, WEEKEND):
                if (alike := periods.day_type.isin(self._types_within((group,)))).any():
                    return periods[alike]
        return periods

    @property
    def day(self) -> str:
        """What one of `days` is: 'day', 'working day', 'Saturday'."""
        calendar = self.source.dataset.calendar
        if "dates" in self.source.has:
            names = self.filters.day_types
        else:
            names = tuple(self.periods.day_type.dropna())
        types = calendar.spelled_out(names)
        if types in (calendar.working, calendar.weekend):
            return "working day" if types == calendar.working else "weekend day"
        return "day" if len(types) != 1 else "holiday" if types == (HOLIDAY,) else types[0]

    @property
    def notes(self) -> list[Sentence]:
        """Which source it is and what else there is, unless the dataset has nothing but rides."""
        source, every = self.source, sources_of(self.source.dataset)
        if source.kind == "rides" and len(every) == 1:
            return []
        texts = [f"From the {source.title}.", self.passed_over]
        if source.parts:
            texts.append("On a date that both cover, only the daily total counts.")
        if source.grain == "typical" and not self.day_types_apart:
            texts.append(self._mean_note)
        others = [
            other for other in every if other not in (source, *source.parts) and not other.parts
        ]
        if others:
            listed = words.listing((f"the {other.title}" for other in others), 6)
            texts.append(
                f"Not added, since they may be the same riders: {listed}. "
                "“Work from” chooses the source."
            )
        return [Sentence(" ".join(filter(None, texts)))]

    @property
    def _mean_note(self) -> str:
        periods = len(self.periods.drop_duplicates(["first_day", "last_day"]))
        over = f", the mean of {periods} periods" if periods > 1 else ""
        has_others = self.source.periods().day_type.nunique() > self.periods.day_type.nunique()
        choose = " The filter “Days” chooses another type of day." if has_others else ""
        return f"Figures are for one average {self.day}{over}.{choose}"

    @property
    def obstacle(self) -> str:
        """Why the source cannot honour the filters, if it cannot."""
        source, asked = self.source, self.filters
        the = f"The {source.name}"
        if asked.hours and "hours" not in source.has:
            return f"{the} have no hours. Clear the filter on hours."
        if asked.stations and "stations" not in source.has:
            return f"{the} have no stations. Clear the filter on stations."
        if asked.without_days and "dates" not in source.has:
            return f"{the} have no single dates, so no days can be left out. Clear that filter."
        for noun, chosen, known in (
            ("line", asked.lines, source.lines),
            ("fare type", asked.rider_types, source.rider_types),
        ):
            if chosen and not known:
                return f"{the} have no {noun}s. Clear the filter on {noun}s."
            if absent := [name for name in chosen if name not in known]:
                return f"{the} have no {noun} {absent[0]}. Take it out of the filter."
        return "" if "dates" in source.has else self._cut_period or self._split_days

    @property
    def _cut_period(self) -> str:
        source, asked = self.source, self.filters
        if (asked.from_date or asked.to_date) and not source.first_day:
            return f"The {source.name} do not say their dates. Clear the filter on the period."
        for period in source.periods().dropna(subset="first_day").itertuples():
            first, last = period.first_day.date(), period.last_day.date()
            cuts_start = asked.from_date and first < asked.from_date <= last
            if cuts_start or (asked.to_date and first <= asked.to_date < last):
                return (
                    f"The {source.name} have one figure for {words.period(first, last)}, which "
                    "cannot be split. Choose a period that holds all of it or none."
                )
        return ""

    @property
    def _split_days(self) -> str:
        if not self.filters.day_types:
            return ""
        calendar, own = self.source.dataset.calendar, self.source.periods().day_type
        if own.isna().all():
            return (
                f"The {self.source.name} do not tell types of day apart. Clear the filter on days."
            )
        asked = set(calendar.spelled_out(self.filters.day_types))
        for group in own.unique():
            held = calendar.spelled_out([group])
            if asked & set(held) and not asked >= set(held):
                return (
                    f"The {self.source.name} have one figure for {words.listing(held, 7)}, which "
                    f"cannot be split. Under “Days”, choose {group}."
                )
        return ""

    def _types_within(self, names: tuple[str, ...]) -> list[str]:
        """Those of the source's own day types and groups that lie wholly within these."""
        calendar = self.source.dataset.calendar
        asked = set(calendar.spelled_out(names))
        own = self.source.periods().day_type.dropna().unique()
        return [name for name in own if asked >= set(calendar.spelled_out([name]))]

    def within_filters(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        calendar, asked = self.source.dataset.calendar, self.filters
        return dates[asked.keeps_dates(dates) & calendar.matches(dates, asked.day_types)]

    @cached
    def _rows(self, exits: bool) -> Rows:
        source, asked = self.source, self.filters
        station = "destination" if exits and source.kind in ("counts", "visits") else "origin"
        if "dates" in source.has:
            return replace(source.rows(exits), where=asked.where(source.dataset, station))
        conditions = [
            asked.changed(from_date=None, to_date=None, day_types=()).where(source.dataset, station)
        ]
        if asked.from_date:
            conditions.append(f"first_day >= DATE '{asked.from_date}'")
        if asked.to_date:
            conditions.append(f"last_day <= DATE '{asked.to_date}'")
        if source.periods().day_type.notna().any():
            conditions.append(sql.one_of("day_type", self.periods.day_type.unique()))
        return source.rows(exits, self._riders).only(" AND ".join(conditions))

    @property
    def _riders(self) -> str:
        """SQL for a row's share of one mean day."""
        periods = self.periods.day_type.fillna("").value_counts()
        means = periods * (1 if self.day_types_apart else len(periods))
        if self.source.grain != "typical" or (means == 1).all():
            return "riders"
        cases = " ".join(f"WHEN {sql.literal(name)} THEN {n}" for name, n in means.items())
        return f"riders / CASE coalesce(day_type, '') {cases} END"


def holiday_notes(source: RiderSource) -> list[Sentence]:
    """Says so if public holidays among its dates would be taken for working days."""
    dataset = source.dataset
    has_days = "dates" in source.has or (
        source.grain == "period" and source.periods().day_type.notna().any()
    )
    is_dated = has_days and source.span and source.span[0] < source.span[1]
    if dataset.rules.country or dataset.rules.holidays or dataset.manifest.made_up or not is_dated:
        return []
    text = (
        "No country is set, so every Monday to Friday counts as a working day, even a public "
        "holiday. Set the country under Rules on the Data page."
    )
    return [Sentence(text)]


def dates_of(
    dataset: Dataset, first: pd.Timestamp, last: pd.Timestamp, day_type: str | None
) -> pd.DatetimeIndex:
    """The dates that a total over a period covers."""
    span = pd.date_range(first, last)
    return span[dataset.calendar.matches(span, [day_type] if isinstance(day_type, str) else [])]


@dataclass(frozen=True)
class Wanted:
    """What an analysis wants of a source of riders."""

    details: tuple[Detail, ...] = ()
    kinds: tuple[str, ...] = KINDS
    """The kinds that will do, the best first."""
    day_types_apart: bool = False
    """For an analysis that never adds one type of day to another: see `Selection`."""
    whole_days: int = 0
    """A source with fewer is taken only if there is no other."""

    def able(self, dataset: Dataset) -> list[RiderSource]:
        """The sources that have it, the best first. Raises `CannotAnswer` if there is none."""
        every = sources_of(dataset)
        able = [source for source in every if not self.lacks(source)]
        if not able:
            raise CannotAnswer(self._none_has_it(every))
        return sorted(able, key=self.drawbacks)

    def drawbacks(self, source: RiderSource) -> tuple[float, ...]:
        """The gravest first. The source with the least is the best."""
        return (
            bool(self.whole_days) and len(source.whole_days()) < self.whole_days,
            *(detail not in source.has for detail in ("entries", "dates", "stations")),
            self.kinds.index(source.kind),
        )

    @cached
    def select(self, dataset: Dataset, filters: Filters) -> Selection:
        """The user's choice if that has what is wanted, and else the best source that can honour
        the filters. Raises `CannotAnswer`, with the reason, if the filters cannot be honoured."""
        able, passed_over = self.able(dataset), ""
        if filters.counted_from:
            chosen = chosen_sources(dataset, filters.counted_from)
            if any(source in able for source in chosen):
                able = [source for source in able if source in chosen]
            else:
                passed_over = f"The {chosen[0].name} {self.lacks(chosen[0])}."
        unchosen = filters.changed(counted_from=None)
        options = [
            Selection(source, unchosen, self.day_types_apart, passed_over) for source in able
        ]
        possible = [option for option in options if not option.obstacle]
        if not possible:
            raise CannotAnswer(options[0].obstacle)
        return next(
            (option for option in possible if _reaches(option.source, filters)), possible[0]
        )

    def lacks(self, source: RiderSource) -> str:
        """Why the source will not do, to follow its name. Empty if it will."""
        if lacking := [DETAILS[detail] for detail in self.details if detail not in source.has]:
            return f"have no {' and no '.join(lacking)}"
        return "" if source.kind in self.kinds else "cannot answer this"

    def _none_has_it(self, every: tuple[RiderSource, ...]) -> str:
        """What each source lacks, and what to load."""
        lacking: dict[str, list[str]] = {}
        for source in (source for source in every if not source.parts):
            lacking.setdefault(self.lacks(source), []).append(f"the {source.name}")
        reasons = [
            words.capital(f"{words.listing(names)} {lack}.") for lack, names in lacking.items()
        ]
        return " ".join([*(reasons or ["This dataset has no rides yet."]), self.what_to_load])

    @property
    def what_to_load(self) -> str:
        kinds = [
            kind
            for kind in self.kinds
            if ("cards" not in self.details or kind == "rides")
            and ("pairs" not in self.details or kind in ("rides", "flows"))
        ]
        details = [DETAILS[detail] for detail in self.details if detail != "entries"]
        files = words.listing((FILES[kind] for kind in kinds), joint="or")
        return f"Load {files}, with {words.listing(details)}." if details else f"Load {files}."


def chosen_sources(dataset: Dataset, counted_from: str) -> list[RiderSource]:
    """The sources of this kind, or the one with this key."""
    every, name = sources_of(dataset), counted_from.lower()
    if chosen := [source for source in every if name in (source.kind, source.key)]:
        return chosen
    if name in KINDS:
        raise CannotAnswer(f"This dataset has no {name}.")
    keys = ", ".join(source.key for source in every)
    raise InputError(f"counted_from cannot be {counted_from}. This dataset has: {keys}.")


def _reaches(source: RiderSource, filters: Filters) -> bool:
    """Whether it has any day within the filters' period."""
    starts_late = filters.to_date and source.first_day and source.first_day > filters.to_date
    ends_early = filters.from_date and source.last_day and source.last_day < filters.from_date
    return not (starts_late or ends_early)
