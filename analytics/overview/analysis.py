import datetime as dt
import math
from collections.abc import Callable

import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import (
    GRAND_TOTAL,
    WHOLE,
    Cells,
    Cited,
    Sentence,
    Total,
)
from ridelens.analytics.model import daily, expansion, network
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.chance import is_clear_first
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import (
    DECIMALS,
    NO_RIDES_LEFT,
    NO_TYPE,
    PAIRS,
    PLACES,
    UNDATED,
    UNPAIRED,
    Rows,
)
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.model.sources import Detail
from ridelens.analytics.model.whole_days import STRAY
from ridelens.analytics.overview import means, wording
from ridelens.data import sql, words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting

RANKED_FLOWS = 12
PLACE = ("name", "lat", "lon")
FLOWS = Cells(
    "flows",
    PAIRS,
    "rides",
    lambda r: r.rows.people_by(*PAIRS),
    totals=(
        Total(("origin",), "stations", ("station",), may_fall_short=True),
        Total(("destination",), "alightings", ("station",), may_fall_short=True),
        Total(of="totals.unpaired"),
    ),
    anonymous=True,
)


class OverviewSettings(SegmentFilter):
    top_flows: int = setting(
        30, "Flows on the map", "The busiest pairs of stations are drawn.", low=5, high=200, step=5
    )
    matrix_stations: int = setting(
        20, "Stations in the matrix", "The busiest stations are shown.", low=5, high=60
    )


@cached
def by_place(rows: Rows, weight: str, day: MeanDay, station: str | None) -> pd.DataFrame:
    counted = rows.tallied(*PLACES)
    if station is not None:
        counted = counted.only(f"{sql.literal(station)} IN (origin, destination)")
    return counted.scan(f"""
        SELECT origin, destination, {rows.summed()} AS rides, {rows.summed("inferred")} AS inferred,
               round(sum(n * {weight}), {DECIMALS}) AS expanded,
               round(sum(a_day * {weight}), {DECIMALS}) AS as_shown
        FROM (SELECT origin, destination, line, sum(n) AS n, sum(n * inferred::INTEGER) AS inferred,
                     {day.mean("n")} AS a_day
              FROM {counted.sql()} GROUP BY ALL)
        GROUP BY ALL ORDER BY rides DESC, origin, destination""")


def sums(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return rows.groupby(list(keys)).rides.sum().round(DECIMALS).reset_index()


def ranked(rows: pd.DataFrame, key: str) -> pd.DataFrame:
    """The sums by a column that may be empty, the largest first."""
    summed = sums(rows.assign(**{key: rows[key].astype("str").fillna(NO_TYPE)}), key)
    return summed.sort_values("rides", ascending=False, kind="stable", ignore_index=True)


def one_total(noun: str, column: str, parts: Callable[["Overview"], list[Rows]]) -> Cells:
    """The rule for a column of `totals`, which gives the riders of each of these parts away."""
    return Cells(
        noun,
        (),
        column,
        lambda r: pd.DataFrame({"people": [rows.people() for rows in parts(r)]}),
        totals=(),
        columns=(column,),
    )


class Overview(RiderAnalysis[OverviewSettings]):
    """How many rides, when, where and of which fare types.

    It works from any source. A table that the source cannot fill is empty. Where only exits are
    counted, the columns `rides` and `per_day` of the tables count those, but `totals.rides` is 0.
    """

    name = "overview"
    title = "Overview"
    settings_class = OverviewSettings
    main_setting = "top_flows"
    is_estimated = True
    works_from = Wanted()

    @property
    def finding(self) -> Sentence:
        amount, busiest = self._amount, self._busiest
        text = f"{amount}; {busiest}." if busiest else f"{amount}."
        return Sentence(text, *amount.rests_on, *busiest.rests_on)

    @property
    def _amount(self) -> Sentence:
        riders = words.count(self._riders, self.noun)
        when = f" {words.during(*self.span)}" if self.span else ""
        if self.selection.source.grain == "typical":
            return Sentence(f"{riders} on an average {self.selection.day}{when}")
        if not self.span:
            return wording.without_period(self.periods, self.noun)
        column = "per_working_day" if self._means.has_unlike_days else "per_day"
        mean = getattr(self._means, column)
        if mean is None and self.has("dates") and not self.selection.days:
            return Sentence(
                f"{riders} in part of {'the day' if len(self.days) == 1 else 'each day'}{when}"
            )
        if mean is None or self.span[0] == self.span[1]:
            return Sentence(f"{riders}{when}")
        day = "working day" if self._means.has_unlike_days else self.selection.day
        if ends := self._unlike_ends(day):
            return Sentence(f"{riders}{when}, {ends}", *ends.rests_on)
        return Sentence(f"{riders}{when}, {mean:,.0f} a {day}", Cited(f"totals.{column}", [0]))

    def _unlike_ends(self, day: str) -> Sentence:
        """Where riders grew or shrank by much, their mean is true of no time."""
        days = self.days.set_index("day").rides.reindex(self.selection.dates, fill_value=0)
        if self._means.has_unlike_days:
            days = days[self.dataset.calendar.is_working(days.index)]
        if not (self.has("dates") and (ends := means.unlike_ends(days))):
            return Sentence("")
        first, last = (f"in {own.index[0]:%B %Y}" for own in ends)
        cited = self.days.index[self.days.day.isin(ends[0].index.union(ends[1].index))]
        then, now = (words.figure(own.mean()) for own in ends)
        return Sentence(f"going from {then} a {day} {first} to {now} {last}", Cited("days", cited))

    @property
    def _busiest(self) -> Sentence:
        if len(self.hours):
            peak = self.hours.loc[self.hours.rides.idxmax()]
            if not is_clear_first([peak.rides]):
                return Sentence("")
            share = words.percent(peak.rides, self._riders)
            text = f"the busiest hour starts at {words.clock(int(peak.hour))} and carries {share}"
            return Sentence(f"{text} of them", Cited("hours", [peak.name]))
        for noun, name, label, amount in (
            ("station", "stations", "name", "boardings"),
            ("station", "alightings", "name", "alightings"),
            ("line", "lines", "line", "rides"),
        ):
            if len(ranked := self[name]) > 1 and is_clear_first(ranked[amount][:1]):
                share = words.percent(ranked[amount][0], self._riders)
                top = self.called.line(ranked.line[0]) if noun == "line" else ranked[label][0]
                text = f"the busiest {noun} is {top}, with {share} of them"
                return Sentence(text, Cited(name, [0]))
        return Sentence("")

    @property
    def notes(self) -> list[Sentence]:
        return [*self.source_notes, *self.flow_notes, *self.fare_notes, *self.official_notes]

    @property
    def source_notes(self) -> list[Sentence]:
        partial = self.days[~self.days.whole]
        return [*wording.part_days(partial.day, self.selection.days), *super().notes]

    @property
    def flow_notes(self) -> list[Sentence]:
        if not (self.is_of_rides or self.has("pairs")):
            return []
        totals, notes = self.totals.iloc[0], []
        if totals.unpaired:
            text = (
                f"Flows leave out {words.count(totals.unpaired, 'ride')} with no destination, or "
                "ending at the station of departure."
            )
            notes.append(Sentence(text, Cited("totals.unpaired", [0])))
        if totals.inferred:
            share = words.percent(totals.inferred, totals.rides - totals.unpaired)
            text = f"{share} of the rides in flows ({totals.inferred:,.0f}) have an inferred exit."
            notes.append(Sentence(text, Cited("totals.inferred", [0])))
        return notes

    @property
    def fare_notes(self) -> list[Sentence]:
        if not self._has_fares or not (unpaid := self._cards_and_fares.unpaid):
            return []
        text = f"Fares leave out {words.count(unpaid, 'ride')} whose fare is not given."
        return [Sentence(text, self.rows.only("fare IS NULL"))]

    @property
    def official_notes(self) -> list[Sentence]:
        return list(map(Sentence, expansion.notes(self.dataset))) if self.is_of_rides else []

    @property
    def against_official(self) -> str:
        covered = self.weights.dropna(subset="official")
        recorded, official = covered.recorded.sum(), covered.official.sum()
        return (
            f"Over the whole period, {words.count(recorded, 'recorded ride')} make "
            f"{words.percent(recorded, official)} of {official:,.0f} official boardings."
        )

    def has(self, detail: Detail) -> bool:
        return detail in self.selection.source.has

    @property
    def rows(self) -> Rows:
        return self.settings.of_segment(self.selection.riders)

    @property
    def _exits(self) -> Rows:
        """Rides and flows have theirs in `rows`."""
        return self.rows if self.is_of_rides or self.has("pairs") else self.selection.exits

    @lazy
    def _times(self) -> pd.DataFrame:
        columns = f"day, day_type, hour, rider_type, {self.rows.summed()} AS rides"
        counts = self.rows.tallied().select(columns)
        if not counts.rides.any():
            raise CannotAnswer(NO_RIDES_LEFT)
        return counts

    @property
    def _riders(self) -> float:
        return round(self._times.rides.sum(), DECIMALS)

    @property
    def _means(self) -> means.Means:
        return means.Means(self.selection, self.settings.of_segment)

    def _by_place(self, rows: Rows, station: str | None = None) -> pd.DataFrame:
        weight = expansion.weight(self.dataset) if self.is_of_rides else "1::DOUBLE"
        return by_place(rows, weight, self.mean_day, station)

    @property
    def _has_fares(self) -> bool:
        return self.is_of_rides and bool(self.dataset.facts.with_fare)

    @lazy
    def _cards_and_fares(self) -> pd.Series:
        """They are in no tally, so they share one scan."""
        columns = [f"count(DISTINCT card) * {self.dataset.scale} AS cards"]
        if self._has_fares:
            columns.append(f"round(sum(fare) * {self.dataset.scale}, {DECIMALS}) AS fares")
            columns.append(f"coalesce(sum({self.rows.riders}) FILTER (fare IS NULL), 0) AS unpaid")
        return self.rows.select(", ".join(columns)).iloc[0]

    @property
    def is_expanded(self) -> bool:
        return self.is_of_rides and expansion.applies(self.dataset)

    def _on_each_line(self) -> pd.DataFrame:
        every = Rows(self.dataset)
        return pd.concat(
            rows.people_by("line") for rows in (every, every.only("destination NOT NULL"))
        )

    @drawn(WHOLE)
    def noun(self) -> str:
        return self.selection.source.noun

    @drawn(WHOLE)
    def basis(self) -> str:
        """What the figures are of, where that is not all the days together."""
        is_typical = self.selection.source.grain == "typical"
        return f"on an average {self.selection.day}" if is_typical else ""

    @drawn(WHOLE)
    def span(self) -> tuple[dt.date, dt.date] | None:
        """The period that the riders are of, without stray dates. None if the files do not say."""
        if not self.has("dates"):
            periods = self.selection.periods.dropna(subset="first_day")
            dates = pd.concat([periods.first_day, periods.last_day])
        else:
            dates = self.days.day
            inside = dates[dates.map(self.selection.source.coverage()) != STRAY]
            dates = inside if len(inside) else dates
        return (dates.min().date(), dates.max().date()) if len(dates) else None

    @drawn(WHOLE)
    def is_of_one_day(self) -> bool:
        """Whether its source has a single date."""
        span = self.selection.source.span
        return span is not None and span[0] == span[1]

    @drawn(WHOLE)
    def filled(self) -> frozenset[str]:
        """Those of the tables that the source can fill."""
        source = self.selection.source
        tables = {
            "days": self.has("dates"),
            "periods": not self.has("dates"),
            "hours": self.has("hours"),
            "week": self.has("hours") and self.has("dates"),
            "lines": source.lines,
            "rider_types": source.rider_types,
            "stations": self.has("stations"),
            "od": self.has("pairs"),
        }
        return frozenset(name for name, can_fill in tables.items() if can_fill)

    @table(
        one_total("counts of unpaired rides", "unpaired", lambda r: [r.rows.only(UNPAIRED)]),
        one_total("counts of inferred exits", "inferred", lambda r: [r.rows.only("inferred")]),
        one_total("counts of exits", "exits", lambda r: [r._exits]),
        one_total("sums of fares", "fares", lambda r: r._paying),
        one_total("means of a day", "per_day", lambda r: r._means.behind_per_day),
        one_total("means of a working day", "per_working_day", lambda r: r._means.behind_working),
    )
    def totals(self) -> pd.DataFrame:
        """rides (all boardings or entries), cards, stations, days (the dates that have rides),
        unpaired (rides with no destination, or that end where they began), inferred (rides whose
        destination was inferred), whole_days, per_day and per_working_day (means over whole days),
        exits (where they are counted apart), fares (their sum). What the source cannot tell is
        empty. For typical days, all is of one average day."""
        rides = self._riders if self.has("entries") else 0
        counts_exits = self.has("exits") and not self.has("pairs")
        totals = {
            "rides": rides,
            "cards": int(self._cards_and_fares.cards) if self.has("cards") else 0,
            "stations": len({*self.stations.station, *self.alightings.station}),
            "days": len(self.days) if self.has("dates") else len(self.selection.dates) or None,
            "unpaired": round(rides - self.od.rides.sum(), DECIMALS),
            "inferred": round(self._by_place(self.rows).inferred.sum(), DECIMALS),
            "whole_days": len(self.selection.dates) if self.span and not self.basis else None,
            "per_day": self._means.per_day,
            "per_working_day": self._means.per_working_day,
            "exits": self._exits.total() if counts_exits else None,
            "fares": self._cards_and_fares.fares if self._has_fares else None,
        }
        return pd.DataFrame([{name: math.nan if n is None else n for name, n in totals.items()}])

    @property
    def _paying(self) -> list[Rows]:
        return [self.rows.only("fare IS NOT NULL")] if self._has_fares else []

    @table(
        Cells(
            "days",
            ("day",),
            "rides",
            lambda r: r.rows.people_by("day"),
            totals=(GRAND_TOTAL, Total(("whole",)), Total(lambda r: r._whole_working_days)),
            labels=("day_type", "working", "whole"),
        )
    )
    def days(self) -> pd.DataFrame:
        """day, day_type, rides, working, whole (whether the files cover it from start to end)."""
        days = sums(self._times, "day", "day_type")
        whole = self.selection.source.whole_days() if self.has("dates") else []
        return days.assign(
            working=self.dataset.calendar.is_working(days.day), whole=days.day.isin(whole)
        )

    @property
    def _whole_working_days(self) -> pd.DataFrame:
        return (self.days.whole & self.days.working).to_frame("is_in_mean")

    @table(
        Cells(
            "periods",
            UNDATED,
            "rides",
            "rides",
            totals=(GRAND_TOTAL, Total(("day_type",))),
        )
    )
    def periods(self) -> pd.DataFrame:
        """first_day, last_day, day_type, rides, per_day: for totals over a period, and for typical
        days, whose rows must not be added up."""
        return self._means.periods

    @table(Cells("hours", ("hour",), "rides", lambda r: r.rows.people_by("hour")))
    def hours(self) -> pd.DataFrame:
        """hour (of the service day, so 24 is the hour after midnight), rides."""
        return sums(self._times, "hour")

    @table(
        Cells(
            "hours of the week",
            ("day_type", "hour"),
            "rides",
            lambda r: r.rows.people_by("day_type", "hour"),
            totals=(Total(("hour",), "hours"), Total(("day_type",), "days")),
        ),
        Cells(
            "hourly means",
            ("day_type", "hour"),
            "per_day",
            lambda r: r._behind_hourly_means(),
            totals=(),
            columns=("per_day",),
        ),
    )
    def week(self) -> pd.DataFrame:
        """day_type, hour, rides, per_day (the mean over whole days of that type)."""
        times, dates = self._times.dropna(subset="day"), self.selection.dates
        week = sums(times, "day_type", "hour")
        whole = sums(times.assign(rides=times.rides * times.day.isin(dates)), "day_type", "hour")
        days = pd.Series(self.dataset.calendar.types(dates)).value_counts()
        return week.assign(per_day=whole.rides / days.reindex(week.day_type).to_numpy())

    def _behind_hourly_means(self) -> pd.DataFrame:
        """Beside a cell's rides, its mean gives away those of part days."""
        parts = self._means.behind_per_day
        if len(parts) == 1:
            return self.week[["day_type", "hour"]].assign(people=math.inf)
        return pd.concat(rows.people_by("day_type", "hour") for rows in parts)

    @drawn(WHOLE)
    def whole_day_types(self) -> list[str]:
        return self.week.dropna(subset="per_day").day_type.unique().tolist()

    @table(
        Cells(
            "fare types",
            ("rider_type",),
            "rides",
            lambda r: r.rows.people_by(rider_type=f"coalesce(rider_type, '{NO_TYPE}')"),
        )
    )
    def rider_types(self) -> pd.DataFrame:
        """rider_type, rides, share."""
        types = ranked(self._times, "rider_type")
        return types.assign(share=types.rides / types.rides.sum())

    @table(
        Cells(
            "lines",
            ("line",),
            "rides",
            lambda r: r.rows.people_by(line=f"coalesce(line, '{NO_TYPE}')"),
        )
    )
    def lines(self) -> pd.DataFrame:
        """line, rides. Busiest first."""
        lines = ranked(self.rows.tallied().select(f"line, {self.rows.summed()} AS rides"), "line")
        return lines if self.selection.source.lines else lines[:0]

    @table(
        Cells(
            "stations",
            ("station",),
            "boardings",
            lambda r: r.rows.people_by(station="origin"),
            labels=PLACE,
        )
    )
    def stations(self) -> pd.DataFrame:
        """station, name, lat, lon, boardings. Busiest first."""
        return self._at(self.rows, "origin", "boardings")

    @table(
        Cells(
            "stations",
            ("station",),
            "alightings",
            lambda r: r._exits.people_by(station="destination"),
            labels=PLACE,
        )
    )
    def alightings(self) -> pd.DataFrame:
        """station, name, lat, lon, alightings. Busiest first."""
        return self._at(self._exits, "destination", "alightings")

    def _at(self, rows: Rows, end: str, amount: str) -> pd.DataFrame:
        counts = sums(self._by_place(rows), end).set_index(end).rides.rename(amount)
        used = stations(self.dataset)[list(PLACE)].join(counts[counts > 0], how="inner")
        return used.sort_values(amount, ascending=False, kind="stable").reset_index(names="station")

    @table(
        FLOWS,
        daily.mean_day_cells(
            FLOWS,
            lambda r: r.rows.people_by(*PAIRS, is_in_mean=r.mean_day.where),
            (GRAND_TOTAL,),
        ),
        Cells(
            "counts of inferred exits",
            PAIRS,
            "inferred",
            lambda r: r.rows.only("inferred").people_by(*PAIRS),
            totals=(Total(of="totals.inferred"),),
            columns=("inferred",),
        ),
    )
    def od(self) -> pd.DataFrame:
        """origin, destination, rides, inferred, expanded (rides weighted to the official totals),
        as_shown (expanded, on the day that the page names), origin_name, destination_name. Most
        rides first."""
        return self._flows()

    def od_at(self, station: str) -> pd.DataFrame:
        """The rows of `od` that begin or end at this station, counted without the others."""
        return self._flows(station)

    def _flows(self, station: str | None = None) -> pd.DataFrame:
        places = self._by_place(self.rows, station).dropna(subset=list(PAIRS))
        pairs = places[(places.origin != places.destination) & (places.rides > 0)]
        return self.named(pairs.reset_index(drop=True), "origin", "destination")

    @table(Cells("lines", ("line",), "recorded", lambda r: r._on_each_line(), labels=("official",)))
    def weights(self) -> pd.DataFrame:
        """line, recorded, with_end, official, weight. Empty without official totals."""
        weights = expansion.weights(self.dataset)
        return weights if self.is_of_rides else weights[:0]

    @drawn(WHOLE)
    def has_flows(self) -> bool:
        return not self.od.empty

    @drawn(*daily.follows("od", PAIRS))
    def top_flows(self) -> pd.DataFrame:
        """The rows of `od` that the map or the ranking can show, largest first."""
        top = self.od.nlargest(max(self.settings.top_flows, RANKED_FLOWS), "as_shown")
        return top[top.as_shown > 0]

    @drawn(WHOLE)
    def matrix_stations(self) -> pd.Index:
        return network.traffic(self.od, "as_shown").nlargest(self.settings.matrix_stations).index
