"""Which source of riders a forecast works from."""

from dataclasses import dataclass

from ridelens.analytics.forecast.learning import FEWEST_WEEKS
from ridelens.analytics.forecast.outlook import HOURLY_DAYS
from ridelens.analytics.model.counts.station_counts import COUNTS_FIRST
from ridelens.analytics.model.history.almanac import YEAR
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.model.sources import RiderSource, sources_of

STALE_DAYS = 14


@dataclass(frozen=True)
class WantedForForecasts(Wanted):
    """One that is up to date. Of those, one with hours for the weeks ahead, and one that knows the
    season for longer."""

    is_long: bool = False

    def drawbacks(self, source: RiderSource) -> tuple[float, ...]:
        ends = [
            each.span[1]
            for each in sources_of(source.dataset)
            if each.span and not self.lacks(each)
        ]
        is_stale = not source.span or (max(ends) - source.span[1]).days > STALE_DAYS
        suits = len(source.whole_days()) >= YEAR if self.is_long else "hours" in source.has
        *lacks, kind = super().drawbacks(source)
        return *lacks, is_stale, not suits, kind


def for_horizon(days: int) -> Wanted:
    return WantedForForecasts(
        ("dates",), COUNTS_FIRST, whole_days=7 * FEWEST_WEEKS, is_long=days > HOURLY_DAYS
    )
