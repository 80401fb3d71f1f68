from contextlib import suppress

import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Follows, Sentence
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.model import network
from ridelens.analytics.model.clusters import kinds, stages
from ridelens.analytics.model.clusters.curves import MeanDays
from ridelens.analytics.model.counts.people import Passengers
from ridelens.analytics.model.counts.station_counts import find_station
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.profiles.analysis import Profiles
from ridelens.analytics.station.portrait import (
    FLOW,
    FORECAST_DAYS,
    LISTED,
    Portrait,
    as_flows,
    or_empty,
)
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.settings import setting


class StationSettings(Filters):
    station: str | None = setting(None, "Station", "By id or name. By default, the busiest.")


class Station(Portrait[StationSettings]):
    """All that is known of one station: rank, trend, day, fare mix, flows, transfers and forecast."""

    name = "station"
    title = "A station"
    settings_class = StationSettings
    works_from = Wanted(("stations",))
    key = "station"

    @drawn(WHOLE)
    def choices(self) -> pd.Series:
        known = network.stations(self.dataset)
        return known["name"][known.used & ~known.is_route]

    @drawn(WHOLE)
    def subject(self) -> str:
        if self.settings.station is None:
            if (ranked := self.ranking({})).empty:
                raise CannotAnswer(
                    "These riders are known only by their line. See the page A line."
                )
            return ranked.index[0]
        return self.choices.index[find_station(self.choices.to_frame(), self.settings.station)]

    @property
    def picks(self) -> dict[str, Sentence]:
        return {"station": Sentence(self.subject_name)}

    @property
    def _mean_days(self) -> MeanDays:
        """Of all stations, if this one has a profile."""
        days = stages.mean_days(self.of_all(Profiles).period)
        if self.subject not in days.stations.index:
            raise CannotAnswer("This station has too few riders for a profile.")
        return days

    @property
    def kind(self) -> str:
        with suppress(CannotAnswer):
            if kinds.can_tell(self._mean_days):
                return kinds.of_stations(self._mean_days).kind[self.subject]
        return ""

    @table(
        Cells(
            "curves",
            ("direction", "days"),
            "riders",
            lambda r: Passengers(r.of_all(Profiles).period, (r.subject,)).people_by(
                "direction", "days"
            ),
            (),
            labels=("hour",),
        )
    )
    @or_empty("direction", "days", "hour", "riders")
    def hours(self) -> pd.DataFrame:
        """direction, days (`working`, `other` or `all`), hour, riders: its mean days, as in `profiles`."""
        days = self._mean_days
        curves = zip(
            days.curves, days.values[days.stations.index.get_loc(self.subject)], strict=True
        )
        return pd.concat(
            pd.DataFrame(
                {"direction": direction, "days": kind, "hour": days.hours, "riders": riders}
            )
            for (direction, kind), riders in curves
        )

    @property
    def with_flows(self) -> Overview:
        return self.of_all(Overview, counted_from=self.source_with("pairs"))

    def _flows(self, end: str) -> pd.DataFrame:
        flows = self.with_flows.od_at(self.subject)
        return flows[(flows[end] == self.subject) & (flows.as_shown > 0)].nlargest(
            LISTED, "as_shown"
        )

    @table(*as_flows(lambda r: r.with_flows))
    @or_empty(*FLOW)
    def destinations(self) -> pd.DataFrame:
        """origin, destination, as_shown (rides on a mean day), and names: the largest flows from it."""
        return self._flows("origin")

    @table(*as_flows(lambda r: r.with_flows))
    @or_empty(*FLOW)
    def origins(self) -> pd.DataFrame:
        """The same for the largest flows to it."""
        return self._flows("destination")

    @table(Follows("transfers", ("station", "from_line", "to_line"), within=lambda r: r.trips))
    @or_empty("station", "from_line", "to_line", "transfers", "median_wait")
    def transfers(self) -> pd.DataFrame:
        """station, from_line, to_line, transfers, median_wait (minutes): the commonest, as in `trips`."""
        return self.trips.transfers[self.trips.transfers.station == self.subject].head(LISTED)

    @property
    def forecasting(self) -> Forecast:
        made = self.of_all(Forecast, station=self.subject, days=FORECAST_DAYS)
        try:
            _ = made.subject
        except InputError as error:
            raise CannotAnswer(str(error)) from None
        return made
