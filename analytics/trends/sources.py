"""Which source of riders trends are read from."""

from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.model.sources import RiderSource, sources_of

SHORT = 0.75
"""A source that covers under this share of the longest one's period gives way to it."""


class WantedForTrends(Wanted):
    """Dates, or a figure for each month."""

    def lacks(self, source: RiderSource) -> str:
        if "dates" in source.has:
            return ""
        periods = source.periods()
        is_monthly = (periods.first_day.dt.day == 1) & periods.last_day.dt.is_month_end
        is_monthly &= (periods.last_day - periods.first_day).dt.days < 31
        return "" if is_monthly.all() else "have neither dates nor a figure for each month"

    @property
    def what_to_load(self) -> str:
        return "Load rides, or counts by the hour, day or month."

    def drawbacks(self, source: RiderSource) -> tuple[float, ...]:
        longest = max(_days(each) for each in sources_of(source.dataset) if not self.lacks(each))
        return _days(source) < SHORT * longest, *super().drawbacks(source)


def _days(source: RiderSource) -> int:
    return (source.span[1] - source.span[0]).days if source.span else 0
