"""The usage within filters on days, hours and fare types, cut out of the usage without them."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ridelens.analytics.engine.cache import cached, kept
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.ridership import DECIMALS, NO_TYPE
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.patterns import matrices, usage
from ridelens.analytics.patterns.usage import DailyUsage, Usage

CUT_BY = ("from_date", "to_date", "without_days", "day_types", "hours", "rider_types")


@cached
def usage_of(selection: Selection) -> Usage:
    """The rides are read only if the usage without those filters is not in the cache."""
    wider = selection.changed(**{name: getattr(Filters(), name) for name in CUT_BY})
    # The rides without a fare type share their groups with a fare type of that name.
    whole = None if NO_TYPE in selection.filters.rider_types else kept(usage_of, wider)
    return (whole and narrowed(whole, selection)) or usage.count(selection)


def narrowed(whole: Usage, selection: Selection) -> Usage | None:
    """None if `whole` does not tell its days apart, or no ride is left."""
    if whole.daily is None:
        return None
    asked, groups, dates = selection.filters, whole.groups, whole.daily.dates
    is_wanted = asked.keeps_hours(groups.hour)
    if asked.rider_types:
        is_wanted &= groups.rider_type.isin(asked.rider_types).to_numpy()
    on_day = dates.isin(selection.within_filters(dates))

    by_day = whole.daily.rides
    counts = by_day @ on_day.astype(by_day.dtype)
    cells = np.flatnonzero((counts > 0) & np.repeat(is_wanted, matrices.filled(whole.rides)))
    if not len(cells):
        return None
    by_day = by_day[cells]
    days = np.flatnonzero(on_day & _occur(by_day.indices, len(dates)))

    pair, starts = whole.rides.indices[cells], np.searchsorted(cells, whole.rides.indptr)
    is_used = _occur(pair, len(whole.pairs))
    column = (np.cumsum(is_used, dtype=np.int32) - 1)[pair]
    rides = sparse.csr_array(
        (counts[cells].round(DECIMALS), column, np.unique(starts).astype(np.int32))
    )
    left = groups[np.diff(starts) > 0].reset_index(drop=True)
    return Usage(
        left.assign(rides=rides.sum(axis=1).round(DECIMALS)),
        whole.pairs[is_used].reset_index(drop=True),
        rides,
        DailyUsage.of(
            selection, dates[days], by_day if len(days) == len(dates) else by_day[:, days]
        ),
    )


def _occur(numbers: NDArray[np.integer], count: int) -> NDArray[np.bool_]:
    """For each number below `count`, whether it is among them."""
    found = np.zeros(count, bool)
    found[numbers] = True
    return found
