"""The timetable of a GTFS feed, as the tables that `columns.TIMETABLE` describes."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.data import sql, words
from ridelens.data.days import WEEK
from ridelens.data.errors import InputError
from ridelens.data.store.columns import TIMETABLE

DAY = 86_400
LONGEST_TRIP = 7 * DAY
MOST_STOP_TIMES = 50_000_000
"""Once the frequencies are spelled out as trips."""
WEEKDAYS = [day.lower() for day in WEEK]


def seconds(column: str) -> str:
    """SQL for a time such as 25:36:00. It is NULL if empty, and -1 if it is no such time."""
    return rf"""CASE WHEN regexp_full_match({column}, '\d{{1,3}}:[0-5]\d(:[0-5]\d)?')
                     THEN epoch({column}::INTERVAL)::INTEGER WHEN {column} NOT NULL THEN -1 END"""


def write(con: sql.Connection, name: str, folder: Path) -> tuple[Path | None, tuple[str, ...]]:
    """Returns the new `folder`, or None if no trip has both times and days; and notes for the user.

    `con` has a view of each file, and the tables `timed` and `timings`: see `gtfs`.
    """
    are_flags = " AND ".join(f"{day} IN ('0', '1')" for day in WEEKDAYS)
    con.execute(f"""
        CREATE MACRO day_of(text) AS
            coalesce(try_strptime(text, '%Y%m%d')::DATE, TRY_CAST(text AS DATE));
        CREATE TABLE weeks AS
        SELECT service_id AS service, day_of(start_date) AS first_day, day_of(end_date) AS last_day,
               [{", ".join(f"{day} = '1'" for day in WEEKDAYS)}] AS weekdays
        FROM calendar WHERE first_day <= last_day AND {are_flags};
        CREATE TABLE exceptions AS
        SELECT service_id AS service, day_of(date) AS day, bool_or(exception_type = '1') AS runs
        FROM calendar_dates WHERE day NOT NULL AND exception_type IN ('1', '2') GROUP BY ALL;
        CREATE TABLE dated AS FROM timings SEMI JOIN (
            SELECT service FROM weeks UNION SELECT service FROM exceptions) USING (service)""")
    written = con.sql(
        "SELECT timing, position, arrival, departure FROM timed SEMI JOIN dated USING (timing)"
    )
    times = complete(written.order("timing, position").df())
    con.register("times", times)
    con.execute(f"""
        CREATE TABLE usable AS
        FROM dated JOIN (SELECT timing, min(departure) AS start, count(*) AS calls FROM times GROUP BY 1)
        USING (timing);
        CREATE TABLE repeats AS
        SELECT DISTINCT trip_id, {seconds("start_time")} AS first, {seconds("end_time")} AS last,
               TRY_CAST(headway_secs AS INTEGER) AS headway FROM frequencies;
        DELETE FROM usable WHERE trip_id IN (
            SELECT trip_id FROM repeats WHERE NOT coalesce(least(first, last) >= 0 AND headway > 0, false));
        UPDATE repeats SET last = last + {DAY} WHERE last < first""")
    listed, dated, usable, calls = sql.row(
        con,
        """SELECT (SELECT count(*) FROM timings), (SELECT count(*) FROM dated), count(DISTINCT timing),
                  sum(calls * coalesce(ceil((last - first) / headway), 1))
           FROM usable LEFT JOIN repeats USING (trip_id)""",
    )
    if not dated and not sql.row(con, "SELECT 1 FROM calendar UNION SELECT 1 FROM calendar_dates"):
        return None, ()
    left_out = {
        "their service is in neither calendar, or cannot be read there": listed - dated,
        "their times, stop sequences or frequencies are missing or cannot be read": dated - usable,
    }
    notes = tuple(
        f"The timetable leaves out {trips:,} of {words.count(listed, 'trip')}: {why}."
        for why, trips in left_out.items()
        if trips
    )
    if not calls:
        return None, notes
    if calls > MOST_STOP_TIMES:
        raise InputError(
            f"{name} has {calls:,.0f} stop times, with its frequencies. The limit is "
            f"{MOST_STOP_TIMES:,}. Load a feed of one region."
        )
    folder.mkdir()
    for table in TIMETABLE:
        sql.write_parquet(con, QUERIES[table], folder / f"{table}.parquet")
    return folder, notes


QUERIES = {
    "trips": """
        SELECT timing, pattern, service, direction, shape,
               unnest(CASE WHEN headway IS NULL THEN [start] ELSE range(first, last, headway) END)::INTEGER
                   AS start
        FROM usable LEFT JOIN repeats USING (trip_id) ORDER BY timing, start""",
    "stop_times": """
        SELECT timing, position, greatest(arrival - start, 0)::INTEGER AS arrival,
               (departure - start)::INTEGER AS departure
        FROM times JOIN usable USING (timing)""",
    "weeks": "FROM weeks",
    "exceptions": "FROM exceptions",
    "shapes": """
        SELECT shape_id AS shape, TRY_CAST(shape_pt_lon AS DOUBLE) AS lon,
               TRY_CAST(shape_pt_lat AS DOUBLE) AS lat
        FROM shapes SEMI JOIN usable ON shape = shape_id WHERE abs(lon) <= 180 AND abs(lat) <= 90
        ORDER BY shape, TRY_CAST(shape_pt_sequence AS DOUBLE)""",
}


def complete(times: pd.DataFrame) -> pd.DataFrame:
    """timing, position, arrival, departure, in that order: with a time at every stop.

    Stops between two timed ones are spaced evenly. A clock that starts again at midnight goes on
    past 24:00, and no time lies before the one before it. A trip is dropped if a time cannot be
    read, if either end has none, or if it has one stop only.
    """
    arrival, departure = (
        times[own].fillna(times[other]).to_numpy(float, na_value=np.nan)
        for own, other in (("arrival", "departure"), ("departure", "arrival"))
    )
    timing = times.timing.to_numpy()
    is_first, is_last = np.diff(timing, prepend=-1) != 0, np.diff(timing, append=-1) != 0
    is_unread = (arrival < 0) | (departure < 0) | (np.maximum(arrival, departure) > LONGEST_TRIP)
    is_broken = is_unread | (is_first & is_last) | ((is_first | is_last) & np.isnan(arrival))
    kept = ~np.isin(timing, timing[is_broken])
    clock = np.column_stack([arrival[kept], departure[kept]])
    is_timed = ~np.isnan(clock[:, 0])
    clock[is_timed] = _onward(clock[is_timed].ravel(), timing[kept][is_timed].repeat(2)).reshape(
        -1, 2
    )
    if not is_timed.all():
        timed, untimed = np.flatnonzero(is_timed), np.flatnonzero(~is_timed)
        between = np.interp(untimed, timed.repeat(2), clock[timed].ravel())
        clock[untimed] = between.round()[:, None]
    return times[kept].assign(
        arrival=clock[:, 0].astype(np.int32), departure=clock[:, 1].astype(np.int32)
    )


def _onward(clock: NDArray[np.float64], trip: NDArray[np.int32]) -> NDArray[np.float64]:
    step = np.where(np.diff(trip, prepend=-1) == 0, np.diff(clock, prepend=0), 0)
    if (step >= 0).all():
        return clock
    midnights = pd.Series(step < -DAY / 2).groupby(trip).cumsum()
    return (clock + DAY * midnights).groupby(trip).cummax().to_numpy()
