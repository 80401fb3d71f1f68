"""The calls of counted trips, with each trip's ons and offs balanced."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model.ridership import scan
from ridelens.analytics.model.selection import Selection
from ridelens.data import sql, words
from ridelens.data.store.dataset import Dataset

DRIFT_RIDERS, DRIFT_SHARE = 10, 0.3
"""A trip cannot be balanced if its ons and offs differ by more than both."""

CALLS = f"""
    WITH numbered AS (
        SELECT day, day_type::TEXT AS day_type, hour, coalesce(line, '') AS line,
               coalesce(direction, '') AS way, trip, station, position, time, scheduled, entries, exits, load,
               row_number() OVER so_far AS call, count(*) OVER whole AS calls,
               count(exits) OVER whole > 0 AS has_exits, count(load) OVER whole > 0 AS has_load,
               coalesce(sum(entries) OVER so_far, 0) AS on_so_far,
               coalesce(sum(exits) OVER so_far, 0) - coalesce(first_value(exits) OVER whole, 0) AS off_so_far,
               coalesce(sum(entries) OVER whole, 0) - coalesce(last_value(entries) OVER whole, 0) AS ons,
               coalesce(sum(exits) OVER whole, 0) - coalesce(first_value(exits) OVER whole, 0) AS offs
        FROM visits WHERE station IS NOT NULL
        WINDOW own AS (PARTITION BY day, line, direction, trip ORDER BY position, time, scheduled, station),
               so_far AS (own ROWS UNBOUNDED PRECEDING),
               whole AS (own ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    ), balanced AS (
        SELECT *, coalesce(ons / nullif(offs, 0), 1) AS scale, on_so_far - scale * off_so_far AS net,
               abs(ons - offs) <= greatest({DRIFT_RIDERS}, {DRIFT_SHARE} * greatest(ons, offs)) AS is_balanced
        FROM numbered)
    SELECT *, CASE WHEN load IS NOT NULL THEN greatest(load, 0)
                   WHEN has_exits AND (is_balanced OR has_load) THEN net - least(min(net) OVER so_far, 0)
              END AS riders,
           lead(station) OVER so_far AS next_station, lead(exits) OVER so_far AS next_exits,
           lead(coalesce(position, call)) OVER so_far AS next_position,
           date_diff('second', time, lead(time) OVER so_far) AS seconds
    FROM balanced
    WINDOW so_far AS (PARTITION BY day, line, way, trip ORDER BY call ROWS UNBOUNDED PRECEDING)"""
"""`riders` is the load on leaving the stop: as counted, or else the running sum of ons and balanced offs,
never below 0. Offs at a trip's first stop and ons at its last belong to the trips before and after."""

TRIPS = f"""
    SELECT day, any_value(day_type) AS day_type, arg_min(hour, call) AS hour, line, way, trip,
           arg_min(station, call) AS origin, arg_max(station, call) AS destination,
           min(time) AS departure, min(scheduled) AS scheduled,
           date_diff('second', min(time), max(time)) / 60 AS minutes, count(*) AS calls,
           sum(entries) AS boardings, sum(exits) AS alightings,
           any_value(ons) AS ons, any_value(offs) AS offs,
           any_value(has_exits) AS has_exits, any_value(has_load) AS has_load,
           any_value(is_balanced) AS is_balanced, max(riders) AS peak_load,
           arg_max(station, (riders, -call)) FILTER (riders NOT NULL) AS peak_station
    FROM ({CALLS}) GROUP BY day, line, way, trip ORDER BY day, line, way, departure, trip"""


def within(selection: Selection) -> str:
    """SQL on day, day_type, hour and line: the source's own days, within the filters."""
    source, own = selection.source, "day IS NULL"
    if "dates" in source.has:
        own = sql.one_of("day", source.whole_days().union(source.part_days()).date)
    return f"{own} AND {selection.rows.where}"


@cached
def trips(dataset: Dataset) -> pd.DataFrame:
    """A row for each counted trip."""
    return scan(dataset, TRIPS)


@cached
def trips_where(dataset: Dataset, where: str) -> pd.DataFrame:
    query = f"FROM (SELECT * REPLACE (day::DATE AS day) FROM trips) WHERE {where}"
    return dataset.select(query, trips=trips(dataset))


def notes(counted: pd.DataFrame) -> list[Sentence]:
    """How far these `trips` were out of balance, and what was done about it."""
    both = counted[counted.has_exits]
    if not (drift := (both.ons - both.offs).abs()).any():
        return []
    text = (
        f"Ons and offs differ on {(drift > 0).sum():,} of {words.count(len(both), 'counted trip')}, by "
        f"{words.percent(drift.sum(), both[['ons', 'offs']].max(axis=1).sum())} of the riders in all."
    )
    if both.has_load.any():
        text += " Where the file gives a load, that holds."
    if not both.has_load.all():
        text += " A trip without one has" if both.has_load.any() else " Each trip has"
        text += " its offs scaled to its ons."
    if aside := (~both.has_load & ~both.is_balanced).sum():
        text += (
            f" Set aside: {words.count(aside, 'trip')} on which they differ by over {DRIFT_RIDERS} riders "
            f"and {DRIFT_SHARE:.0%}."
        )
    return [Sentence(text)]
