import datetime as dt

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Analysis, drawn, table
from ridelens.analytics.engine.sending import WHOLE, Sentence
from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import named, stations
from ridelens.analytics.model.service import feeds, running, shapes, typed
from ridelens.analytics.model.service.timetable import SERVICE
from ridelens.analytics.service.day import DAYTIME, ServiceDay, usual_day
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import Settings, setting


class ServiceSettings(Settings):
    service_date: dt.date | None = setting(
        None,
        "Date",
        "By default a usual working day, within the riders' period if the feed covers that.",
    )
    frequent_minutes: int = setting(
        15,
        "Frequent from",
        "A stretch is frequent if vehicles come this often or more, all through 07:00 to 19:00.",
        unit="minutes",
        low=2,
        high=60,
    )


class Service(Analysis[ServiceSettings]):
    """What runs on a date: trips, vehicle-hours and kilometres, span and headways."""

    name = "service"
    title = "Service"
    settings_class = ServiceSettings
    needs = (SERVICE,)
    main_setting = "frequent_minutes"

    @property
    def called(self) -> Names:
        return Names.of(self.dataset)

    def also_reads(self) -> tuple[object, ...]:
        return (self.called,)

    def with_names(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.called.beside(rows)

    @property
    def rests_on(self) -> int:
        """A timetable counts nobody."""
        return 0

    @drawn(WHOLE)
    def date(self) -> dt.date:
        if asked := self.settings.service_date:
            if not running.EARLIEST < np.datetime64(asked) < running.LATEST:
                raise CannotAnswer("The date must lie between 1980 and 2100.")
            return asked
        return usual_day(self.dataset)

    @property
    def day(self) -> ServiceDay:
        return ServiceDay(self.dataset, self.date)

    @property
    def finding(self) -> Sentence:
        trips, on = self.day.trips(), f"On {self.date:%A} {words.date(self.date)}"
        if trips.empty:
            return Sentence(f"{on}, nothing runs.")
        lines = words.count(trips.line.nunique(), "line")
        text = f"{on}, the timetable has {words.count(trips.vehicles.sum(), 'trip')} on {lines}"
        if trips.seconds.notna().all():
            text += f", for {words.count(self.lines.vehicle_hours.sum(), 'vehicle-hour')}"
        frequent, served = self.stops.is_frequent.sum(), len(self.stops)
        every = f"a vehicle every {self.settings.frequent_minutes} minutes all day"
        return Sentence(
            f"{text}; {frequent:,} of {words.count(served, 'stop')} "
            f"{'has' if frequent == 1 else 'have'} {every}."
        )

    @property
    def notes(self) -> list[Sentence]:
        trips = self.day.trips()
        said = [
            f"All day is from {words.clock(DAYTIME[0])} to {words.clock(DAYTIME[-1] + 1)}, "
            "with all lines towards one "
            "next stop together. Vehicle-hours run from a trip's first departure to its last "
            "arrival, without layovers."
        ]
        if straight := trips.vehicles[
            ~trips.pattern.isin(list(shapes.laid(self.dataset).shapes))
        ].sum():
            share = words.percent(straight, trips.vehicles.sum())
            said.append(
                f"Kilometres are straight lines between stops for {share} of the trips, which "
                "have no shape that fits."
            )
        if len(own := trips.line[trips.service < feeds.FIRST_SERVICE].unique()):
            said.append(f"From typed headways: {words.listing(map(self.called.line_phrase, own))}.")
        if len(untimed := trips.line[trips.seconds.isna()].unique()):
            said.append(
                f"No run time is typed for {words.listing(map(self.called.line_phrase, untimed))}."
            )
        stood_in = running.notes(self.dataset, np.array([self.date], "datetime64[D]"))
        return [*stood_in, *map(Sentence, said), *typed.notes(self.dataset)]

    @table(WHOLE)
    def lines(self) -> pd.DataFrame:
        """line, direction (as GTFS numbers it), towards (where most of its trips end, with its name), trips,
        vehicle_hours, vehicle_km, first_departure, last_departure (from a trip's first stop; 25:36 is
        after midnight), headway_minutes (the median between 07:00 and 19:00)."""
        return named(self.day.lines(), stations(self.dataset), "towards")

    @table(WHOLE)
    def departures(self) -> pd.DataFrame:
        """station, line, direction, hour (24 is after midnight), departures, and the station's name. A trip's
        last stop has none."""
        return named(self.day.departures(), stations(self.dataset), "station")

    @table(WHOLE)
    def headways(self) -> pd.DataFrame:
        """line, direction, hour, station (the first with the most departures in the day), departures,
        headway_minutes (the mean of those that end in the hour), wait_minutes (of a rider who turns up at
        any moment)."""
        return named(self.day.headways(), stations(self.dataset), "station")

    @table(WHOLE)
    def hours(self) -> pd.DataFrame:
        """line, direction, hour, trips (that start in it), vehicle_hours, vehicle_km (each stretch in
        the hour of its departure)."""
        return self.day.hours()

    @table(WHOLE)
    def patterns(self) -> pd.DataFrame:
        """line, direction, origin, destination, kind (main, short working or branch), stops, trips, minutes
        (mean), km, and the stations' names."""
        return named(self.day.patterns(), stations(self.dataset), "origin", "destination")

    @table(WHOLE)
    def stretches(self) -> pd.DataFrame:
        """origin, destination, vehicles (in the day, of all lines), daytime_minutes (the mean headway in its
        thinnest three hours between 07:00 and 19:00), is_frequent, and the stations' names."""
        rows = self.day.stretches()
        rows = rows.assign(
            is_frequent=rows.daytime_minutes <= self.settings.frequent_minutes + 1e-6
        )
        return named(rows, stations(self.dataset), "origin", "destination")

    @table(WHOLE)
    def stops(self) -> pd.DataFrame:
        """station, is_frequent (whether a stretch that begins there is), and its name."""
        rows = (
            self.stretches.groupby("origin").is_frequent.any().rename_axis("station").reset_index()
        )
        return named(rows, stations(self.dataset), "station")

    @table(WHOLE)
    def fleet(self) -> pd.DataFrame:
        """hour (with its fraction, every 5 minutes), vehicles (that are on a trip)."""
        return self.day.fleet()
