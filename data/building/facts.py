"""What a build says of itself: the riders at each station, and the facts of the manifest."""

from collections.abc import Sequence
from pathlib import Path

from ridelens.data import reasons, sql
from ridelens.data.building.counted import busiest_first
from ridelens.data.building.recent import Recent
from ridelens.data.rules import Rules
from ridelens.data.store.dataset import daily_sums
from ridelens.data.store.manifest import RIDERSHIP, Facts, Holding, Source


def write_daily(con: sql.Connection, rules: Rules, out: Path, recent: Recent | None) -> None:
    """Write the rides' sums by day, and create `ride_starts` and `ride_ends`, which hold
    all that is asked of the rides below."""
    sums = recent.daily(rules.day_start) if recent else daily_sums("rides", rules.day_start)
    sql.write_parquet(con, sums, out / "daily.parquet")
    con.execute(f"""
        CREATE VIEW ride_starts AS SELECT *, n AS riders FROM {sql.parquet(out / "daily.parquet")};
        CREATE TABLE ride_ends AS
        SELECT destination, sum(riders) AS riders, bool_or(riders <> 1) AS weighted,
               sum(if(card IS NULL, 0, riders)) AS with_card, sum(if(inferred, riders, 0)) AS inferred
        FROM rides GROUP BY destination""")


def write_network(con: sql.Connection, holdings: Sequence[Holding], out: Path) -> None:
    """Write the stations, stops and official totals. Boardings and alightings are those of the
    rides, or without rides those of the largest holding that has stations."""
    rows, boarded = "ride_ends", "ride_starts"
    largest = next((holding for holding in holdings if holding.has_stations), None)
    if largest and not sql.row(con, "FROM ride_ends LIMIT 1"):
        rows = boarded = f"(FROM counted WHERE {largest.where})"
    con.execute(f"""
        CREATE TABLE busy_stations AS
        SELECT stations.*, coalesce(boardings, 0) AS boardings, coalesce(alightings, 0) AS alightings,
               coalesce(boardings > 0 OR alightings > 0 OR is_counted, false) AS used
        FROM stations
        LEFT JOIN (SELECT origin AS station, sum(riders) AS boardings FROM {boarded} GROUP BY 1)
            USING (station)
        LEFT JOIN (SELECT destination AS station, sum(riders) AS alightings FROM {rows} GROUP BY 1)
            USING (station)
        LEFT JOIN (SELECT station, bool_or(riders > 0) AS is_counted
                   FROM (SELECT origin AS station, max(riders) AS riders FROM counted GROUP BY 1
                         UNION ALL SELECT destination, max(riders) FROM counted GROUP BY 1)
                   GROUP BY 1) USING (station)
        WHERE listed OR used OR is_counted NOT NULL""")
    fractional = sql.row(con, "FROM busy_stations WHERE boardings % 1 + alightings % 1 > 0 LIMIT 1")
    number = "DOUBLE" if fractional else "BIGINT"
    sql.write_parquet(
        con,
        f"""SELECT * REPLACE (boardings::{number} AS boardings, alightings::{number} AS alightings)
            FROM busy_stations ORDER BY station""",
        out / "stations.parquet",
    )
    sql.write_parquet(con, "FROM stops ORDER BY ALL", out / "stops.parquet")
    if sql.row(con, "FROM scheduled_stops LIMIT 1"):
        sql.write_parquet(con, "FROM scheduled_stops ORDER BY ALL", out / "scheduled_stops.parquet")
    sql.write_parquet(con, "FROM official ORDER BY line", out / "official.parquet")


def gather(con: sql.Connection, sources: Sequence[Source], holdings: Sequence[Holding]) -> Facts:
    (sums,) = sql.records(
        con,
        """SELECT sum(riders) AS rides, sum(with_card) AS with_card, sum(inferred) AS inferred,
                  sum(riders) FILTER (destination NOT NULL) AS with_destination,
                  (SELECT sum(paying) FROM ride_starts) AS with_fare
           FROM ride_ends""",
    )
    (weighted,) = sql.row(con, "SELECT bool_or(weighted) FROM ride_ends")
    first, last = sql.row(con, "SELECT min(day), max(day) FROM ride_starts")
    types = [*busiest_first(con, "ride_starts", "rider_type")]
    lines = [*busiest_first(con, "ride_starts", "line")]
    dates = [first, last]
    for holding in holdings:
        types += holding.rider_types
        lines += holding.lines
        dates += [holding.first_day, holding.last_day]
    aside = dict(con.execute("SELECT reason, count(*) FROM set_aside GROUP BY 1").fetchall())
    (located,) = sql.row(con, "SELECT count(lat) FROM busy_stations WHERE used")
    read = sum(source.rows for source in sources if source.kind in RIDERSHIP)
    return Facts(
        **{name: _whole_if_it_is(riders or 0) for name, riders in sums.items()},
        weighted=bool(weighted),
        hourly=any(source.hourly for source in sources if source.kind in ("rides", "taps")),
        first_ride_day=first,
        last_ride_day=last,
        first_day=min(filter(None, dates), default=None),
        last_day=max(filter(None, dates), default=None),
        rider_types=tuple(dict.fromkeys(types)),
        lines=tuple(dict.fromkeys(lines)),
        located_stations=located,
        has_timetable=any(source.has_timetable for source in sources),
        rows_kept=read - sum(aside.values()),
        set_aside={reason: aside[reason] for reason in reasons.EXPLANATIONS if reason in aside},
        holdings=tuple(holdings),
    )


def _whole_if_it_is(riders: float) -> int | float:
    """Fractions that add up to a whole number do so only nearly."""
    riders = round(riders, 6)
    return int(riders) if riders == int(riders) else riders
