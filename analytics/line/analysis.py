import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Follows, Sentence
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.model import network
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.model.service.supply import STRETCH
from ridelens.analytics.model.sources import RiderSource
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.station.portrait import (
    FLOW,
    FORECAST_DAYS,
    LISTED,
    Portrait,
    as_flows,
    or_empty,
)
from ridelens.data import words
from ridelens.data.days import WORKING
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.settings import setting


class LineSettings(Filters):
    line_shown: str | None = setting(
        None, "Line", "As the files spell it. By default, the busiest."
    )


class WantedByLine(Wanted):
    def lacks(self, source: RiderSource) -> str:
        return "" if source.lines else "name no lines"

    @property
    def what_to_load(self) -> str:
        return "Load rides or counts that have a column for the line."


class Line(Portrait[LineSettings]):
    """All that is known of one line: rank, trend, day, fare mix, stations, flows, transfers and forecast."""

    name = "line"
    title = "A line"
    settings_class = LineSettings
    works_from = WantedByLine()
    key = "line"

    @drawn(WHOLE)
    def choices(self) -> pd.Series:
        lines = self.dataset.facts.lines
        return pd.Series(
            [words.capital(self.called.line_phrase(line)) for line in lines], lines, "str"
        )

    @drawn(WHOLE)
    def subject(self) -> str:
        asked = self.settings.line_shown
        if asked is None:
            return next(iter(self.ranking({}).index), self.choices.index[0])
        for line in self.choices.index:
            if asked in (line, self.called.line(line)):
                return line
        raise InputError(
            f"There is no line {asked}. They are {words.listing(self.choices.index, 12)}."
        )

    @property
    def picks(self) -> dict[str, Sentence]:
        return {"line_shown": Sentence(self.subject_name)}

    @property
    def by_hour(self) -> Overview:
        """On working days, if the filters choose no others and it has any."""
        own = self.of_own(Overview, counted_from=self.source_with("hours", lines=(self.subject,)))
        has_working = not self.settings.day_types and own.selection.on_working_days()
        return own.with_settings(day_types=(WORKING,)) if has_working else own

    @table(Follows("hours", ("hour",), within=lambda r: r.by_hour))
    @or_empty("hour", "share")
    def hours(self) -> pd.DataFrame:
        """hour, share (of its riders, on working days unless the filters say otherwise)."""
        return self.by_hour.hours.assign(share=lambda rows: rows.rides / rows.rides.sum())

    @drawn(WHOLE)
    def hours_are_of(self) -> str:
        selection = self.by_hour.selection
        is_partial = "dates" in selection.source.has and not selection.days
        return "its riders" if is_partial else f"a {selection.day}"

    @table(Follows("stations", ("station",), ("name",), lambda r: r.of_own(Overview)))
    @or_empty("station", "name", "boardings")
    def stations(self) -> pd.DataFrame:
        """station, name, boardings: its busiest, as in `overview`."""
        return network.without_routes(self.of_own(Overview).stations, self.dataset).head(LISTED)

    @property
    def with_flows(self) -> Overview:
        return self.of_own(Overview, counted_from=self.source_with("pairs", lines=(self.subject,)))

    @table(*as_flows(lambda r: r.with_flows))
    @or_empty(*FLOW)
    def flows(self) -> pd.DataFrame:
        """origin, destination, as_shown (rides on a mean day), and names: its largest flows."""
        return self.with_flows.od.query("as_shown > 0").nlargest(LISTED, "as_shown")

    @table(
        *(
            Follows(name, tuple(STRETCH), within=lambda r: r.of_all(Loads))
            for name in ("fullest", "fullest.as_shown")
        )
    )
    @or_empty("line", *FLOW)
    def fullest(self) -> pd.DataFrame:
        """line, origin, destination, as_shown (riders on a mean day), and names: as in `loads`."""
        stretches = self.of_all(Loads).fullest
        return stretches[stretches.line == self.subject].head(LISTED)

    @drawn(WHOLE)
    def loads_are_of(self) -> str:
        return self.of_all(Loads).mean_day.per

    @table(Follows("line_pairs", ("from_line", "to_line"), within=lambda r: r.trips))
    @or_empty("from_line", "to_line", "transfers", "median_wait")
    def transfers(self) -> pd.DataFrame:
        """from_line, to_line, transfers, median_wait (minutes): the commonest, as in `trips`."""
        pairs = self.trips.line_pairs
        return pairs[(pairs[["from_line", "to_line"]] == self.subject).any(axis=1)].head(LISTED)

    @property
    def forecasting(self) -> Forecast:
        made = self.of_own(Forecast, days=FORECAST_DAYS)
        if made.direction_name != "entries":
            raise CannotAnswer("Only exits are counted on this line.")
        return made
