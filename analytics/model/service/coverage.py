"""Whether counters saw every trip of the timetable."""

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import counters
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.service import running, supply
from ridelens.analytics.model.service.timetable import has_service, timetable

LEAST_COUNTED = 0.9


@cached
def partly_counted(selection: Selection) -> tuple[str, ...]:
    """Of counts on vehicles: the lines that have clearly fewer trips than the timetable, if there is one."""
    selection, dataset = selection.changed(hours=()), selection.source.dataset
    if not has_service(dataset) or not len(dates := supply.mean_dates(selection)[0]):
        return ()
    trips = timetable(dataset).trips
    days = running.on(dataset, dates).services.sum(axis=0)[trips.service]
    scheduled = (trips.vehicles * days).groupby(trips.line).sum()
    where = f"{counters.within(selection)} AND {MeanDay.of(selection).where}"
    counted = counters.trips_where(dataset, where).groupby("line").size()
    return tuple(counted.index[counted < LEAST_COUNTED * scheduled.reindex(counted.index)])
