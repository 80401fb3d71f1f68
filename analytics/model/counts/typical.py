"""Entries and exits by station and hour, from a source that has no dates."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.counts.station_counts import NO_RIDERS_LEFT, passages
from ridelens.analytics.model.selection import Selection
from ridelens.data import sql
from ridelens.data.days import HOLIDAY, WORKING
from ridelens.data.errors import CannotAnswer

OTHER, ALL = "other", "all"
DAY_KINDS = (WORKING, OTHER, ALL)
"""What a mean day is of. `all` is for a table that does not tell types of day apart."""


@cached
def typical_days(selection: Selection) -> pd.DataFrame:
    """direction, station, days (one of DAY_KINDS), hour, riders: a mean day of each kind. The
    selection keeps types of day apart, and each type counts alike in its kind."""
    dataset, chosen = selection.source.dataset, selection.filters.stations
    rows = dataset.select(f"""
        FROM ({passages(selection.changed(stations=()), f"coalesce(day_type, '{ALL}') AS day_type, hour")})
        WHERE riders > 0 AND {sql.one_of("station", chosen) if chosen else "true"}""")
    if rows.empty:
        raise CannotAnswer(NO_RIDERS_LEFT)
    types = set(rows.day_type)
    working = {WORKING, *dataset.calendar.working}
    if types - working - {HOLIDAY}:
        # A year has ten times as many weekend days as holidays.
        types.discard(HOLIDAY)
    kinds = pd.Series({t: ALL if t == ALL else WORKING if t in working else OTHER for t in types})
    days = kinds.map(kinds.value_counts()) * kinds.index.map(lambda t: _days_in(selection, t))
    means = rows.assign(
        days=rows.day_type.map(kinds), riders=rows.riders / rows.day_type.map(days)
    ).dropna(subset="days")
    return means.groupby(["direction", "station", "days", "hour"], as_index=False).riders.sum()


def _days_in(selection: Selection, day_type: str) -> int:
    """How many days the rows of one type add up."""
    if days := (selection if day_type == ALL else selection.changed(day_types=(day_type,))).days:
        return days
    raise CannotAnswer(
        f"The {selection.source.name} do not say how many days they add up, so they give no mean "
        "day. Load them again with their period, or load counts by hour that have dates."
    )
