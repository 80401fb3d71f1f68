import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence
from ridelens.analytics.model import counters
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.model.service import coverage, typed
from ridelens.analytics.model.service.settings import LoadLimit
from ridelens.analytics.vehicles.counted import BUNCHED_SHARE, DEPARTURE, CountedTrips
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting

FEWEST_DAYS = 3
"""On which a trip must be over the limit to be so regularly; and on half of those that it was counted."""
OF_A_TRIP = ("day", "line", "direction", "trip")
WHEN_AND_WHERE = ("departure", "origin", "destination", "minutes", "places", "days", "day_type")


class VehicleSettings(LoadLimit):
    early_minutes: float = setting(
        1.0,
        "Early from",
        "A call before this is not on time.",
        unit="minutes",
        low=0,
        high=5,
        step=0.5,
    )
    late_minutes: float = setting(
        5.0,
        "Late from",
        "A call after this is not on time.",
        unit="minutes",
        low=0,
        high=15,
        step=0.5,
    )


class Vehicles(RiderAnalysis[VehicleSettings]):
    """From counters on vehicles: the load on each trip, actual headways, run times and punctuality."""

    name = "vehicles"
    title = "Counted vehicles"
    settings_class = VehicleSettings
    works_from = Wanted(kinds=("visits",))
    main_setting = "load_limit"

    @property
    def counted(self) -> CountedTrips:
        if self.settings.stations:
            raise CannotAnswer("This page follows whole trips. Clear the filter on stations.")
        return CountedTrips(
            self.dataset, f"{counters.within(self.selection)} AND {self.mean_day.where}"
        )

    @property
    def finding(self) -> Sentence:
        text, cited = self._on_loads()
        if self.has_schedule:
            calls = self.punctuality[["on_time", "calls"]].sum()
            text += f"; {words.percent(calls.on_time, calls.calls)} of the calls are on time"
        elif len(self.headways):
            sums = self.headways[["bunched", "headways"]].sum()
            text += f"; {words.percent(sums.bunched, sums.headways)} of the vehicles arrive bunched"
        return Sentence(f"{text}.", *cited)

    def _on_loads(self) -> tuple[str, list[Cited]]:
        limit = f"{self.settings.load_limit}% full"
        if self.leading.empty:
            return f"The counts of {words.count(len(self.trips), 'trip')} give no loads", []
        top = self.leading.iloc[0]
        trip = f"the {top.departure} of {self.called.line_phrase(top.line)} from {top.origin_name}"
        load = (
            f"{words.count(top.mean_load, 'rider')} aboard{' on average' if top.days > 1 else ''}"
        )
        if len(self.overloaded):
            count = len(self.overloaded)
            lead = f"{words.count(count, 'trip')} {'is' if count == 1 else 'are'} regularly over {limit}"
            return f"{lead}, {'namely' if count == 1 else 'most of all'} {trip}, with {load}", [
                Cited("leading", [top.name])
            ]
        can_tell = self.has_places and self.departures.days.max() >= FEWEST_DAYS
        lead = (
            f"No trip is regularly over {limit}, and the fullest"
            if can_tell
            else "The fullest trip"
        )
        return f"{lead} is {trip}, with {load}", [Cited("leading", [top.name])]

    @property
    def notes(self) -> list[Sentence]:
        said = [self.mean_day.note, "A trip's load is that of its fullest stretch."]
        if self.has_places:
            said.append(
                f"Regularly is on at least half of the days counted, and on {FEWEST_DAYS} or more."
            )
        if partly := coverage.partly_counted(self.selection):
            lines = words.listing(map(self.called.line_phrase, partly))
            said.append(
                f"Not every trip of the timetable was counted on {lines}, so there are no headways."
            )
        if len(self.headways):
            said.append(
                "Headways are between counted trips, so they are too long where some have no "
                "counter. A vehicle "
                f"is bunched if it follows within {BUNCHED_SHARE:.0%} of that stop's mean "
                "headway in the hour."
            )
        drift = counters.notes(self.counted.every())
        return [
            *map(Sentence, filter(None, said)),
            *drift,
            *typed.notes(self.dataset),
            *super().notes,
        ]

    @drawn(WHOLE)
    def has_places(self) -> bool:
        return bool(self.departures.places.notna().any())

    @drawn(WHOLE)
    def has_schedule(self) -> bool:
        return not self.counted.delays().empty

    @drawn(WHOLE)
    def line(self) -> str:
        if self.settings.load_line in set(self.lines.line):
            return str(self.settings.load_line)
        return (self.overloaded if len(self.overloaded) else self.lines).line.iloc[0]

    @table(
        Cells(
            "trips", OF_A_TRIP, "boardings", lambda r: r._behind(*OF_A_TRIP), (), (), WHEN_AND_WHERE
        )
    )
    def trips(self) -> pd.DataFrame:
        """day, line, direction, trip, departure, origin, destination, minutes, boardings, alightings,
        drift (ons less offs, without the offs at its first stop and the ons at its last), peak_load
        (missing if the trip is set aside), peak_station, places, load_factor, and the stations'
        names."""
        return self.named(
            self.counted.trips().drop(columns=["regular", "hour"]),
            "origin",
            "destination",
            "peak_station",
        )

    def _behind(self, *keys: str) -> pd.DataFrame:
        trips = self.counted.trips()
        trips = trips.assign(departure=trips.regular.map(self.counted.departures().departure))
        trips = trips.join(self.counted.departures().day_type, on="regular")
        return pd.concat(
            trips[list(keys)].assign(people=trips[each]) for each in ("boardings", "peak_load")
        )

    @table(
        Cells(
            "departures",
            DEPARTURE,
            "mean_load",
            lambda r: r._behind(*DEPARTURE),
            (),
            (),
            WHEN_AND_WHERE,
        )
    )
    def departures(self) -> pd.DataFrame:
        """A trip as it recurs from day to day: line, direction, day_type, origin, departure, days
        (counted), mean_load, lowest_load, highest_load, load_spread (the standard deviation), places,
        load_factor (of the mean), days_over (the limit), and the station's name."""
        trips, rows = self.counted.trips(), self.counted.departures()
        is_over = trips.load_factor > self.settings.load_limit / 100 + 1e-9
        return rows.assign(days_over=is_over.groupby(trips.regular).sum())

    @table(Follows("departures", DEPARTURE, WHEN_AND_WHERE), optional=True)
    def overloaded(self) -> pd.DataFrame:
        """The `departures` that are regularly over the limit. Most riders first."""
        rows = self.departures.query(f"days_over >= {FEWEST_DAYS} and 2 * days_over >= days")
        return rows.sort_values("mean_load", ascending=False, kind="stable", ignore_index=True)

    @drawn(Follows("departures", DEPARTURE, WHEN_AND_WHERE))
    def leading(self) -> pd.DataFrame:
        """The first of `overloaded` or, if there are none, the fullest that were counted often enough."""
        known = self.departures.dropna(subset="mean_load")
        regular = known[known.days >= min(FEWEST_DAYS, known.days.max())]
        return self.overloaded.head(10) if self.is_overloaded else regular.nlargest(10, "mean_load")

    @drawn(WHOLE)
    def is_overloaded(self) -> bool:
        return not self.overloaded.empty

    @drawn(Follows("departures", DEPARTURE, WHEN_AND_WHERE))
    def of_line(self) -> pd.DataFrame:
        """Without the odd ones, which ran on under half as many days as the line's most regular."""
        rows = self.departures[self.departures.line == self.line]
        return rows[2 * rows.days >= rows.groupby("day_type").days.transform("max")]

    @table(Cells("lines", ("line", "direction"), "boardings", "boardings", labels=("trips",)))
    def lines(self) -> pd.DataFrame:
        """line, direction, towards (with its name), trips (counted), boardings (on those),
        boardings_per_trip, mean_peak_load, highest_load. Most boardings first."""
        return self.named(self.counted.lines(), "towards")

    @drawn(WHOLE)
    def towards(self) -> pd.Series:
        """By direction of the chosen line: the name of the station where most of its trips end."""
        return (
            self.lines[self.lines.line == self.line]
            .set_index("direction")
            .towards_name.sort_index()
        )

    @table(WHOLE)
    def headways(self) -> pd.DataFrame:
        """line, direction, hour, headways (how many, at the stops that most trips serve), mean_minutes,
        variation (standard deviation over mean), bunched (how many), wait_minutes (of a rider who turns up at
        any moment)."""
        rows = self.counted.headways()
        return rows[~rows.line.isin(coverage.partly_counted(self.selection))].reset_index(drop=True)

    @table(WHOLE)
    def run_times(self) -> pd.DataFrame:
        """line, direction, hour (of departure), trips, median_minutes, p90_minutes: of the trips between the
        direction's commonest two ends."""
        return self.counted.run_times()

    @table(WHOLE)
    def punctuality(self) -> pd.DataFrame:
        """line, calls, early, on_time, late, median_delay_seconds, mean_delay_seconds: of the calls
        that have a scheduled time."""
        delays = self._judged()
        rows = delays.groupby("line")[["calls", "early", "on_time", "late"]].sum()
        return rows.join(self.counted.usual_delays()).reset_index()

    @table(WHOLE)
    def punctuality_by_hour(self) -> pd.DataFrame:
        """line, hour, calls, early, on_time, late."""
        return (
            self._judged()
            .groupby(["line", "hour"], as_index=False)[["calls", "early", "on_time", "late"]]
            .sum()
        )

    def _judged(self) -> pd.DataFrame:
        rows = self.counted.delays()
        early = rows.calls * (rows.delay < -60 * self.settings.early_minutes)
        late = rows.calls * (rows.delay > 60 * self.settings.late_minutes)
        return rows.assign(early=early, on_time=rows.calls - early - late, late=late)
