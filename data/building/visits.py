"""The calls of vehicles at stops, each once, however many files have it."""

from pathlib import Path

from ridelens.data import days, sql
from ridelens.data.building.spelling import Respelling
from ridelens.data.rules import Rules

SAME_VISIT_MINUTES = 10
SAME_TRIP_CALLS = 3


def store(con: sql.Connection, spelling: Respelling, rules: Rules, path: Path) -> tuple[int, int]:
    """Write the visits. Returns how many gave way to those of a newer file, and how many of these
    differ from it.

    Two visits are one if they are of one trip at one stop, at about the same time. Files may number
    their trips differently. Two trips are then one if they call at a stop in the same second with
    the same counts, or at several stops in the same minute.
    """
    time = "coalesce(time, scheduled)"
    con.execute(f"""
        CREATE VIEW all_visits AS
        SELECT * REPLACE (coalesce(day, {days.service_day(time, rules.day_start)}) AS day),
               {days.service_hour(time, rules.day_start)} AS hour
        FROM ({spelling.applied(con, "read_visits", "station")});
        CREATE TABLE shared_visits AS
        FROM all_visits v SEMI JOIN (
            SELECT day, station FROM all_visits GROUP BY ALL HAVING min(source) < max(source)) s
        ON v.station IS NOT DISTINCT FROM s.station AND v.day IS NOT DISTINCT FROM s.day;
        CREATE TABLE replaced_visits AS
        WITH alike AS (
            SELECT old.source, old.row, second(old.time) > 0 OR count(*) OVER (
                       PARTITION BY old.source, old.day, old.trip, new.source, new.trip
                   ) >= {SAME_TRIP_CALLS} AS is_one_trip
            FROM shared_visits old JOIN shared_visits new USING (station, time)
            WHERE old.source < new.source AND {sql.agree("old", "new", "line", "entries", "exits", "load")})
        SELECT source, row, bool_and(differs) AS differs FROM (
            SELECT source, row, false AS differs FROM alike WHERE is_one_trip
            UNION ALL
            SELECT old.source, old.row, (old.entries, old.exits) IS DISTINCT FROM (new.entries, new.exits)
            FROM shared_visits old JOIN shared_visits new
              ON old.trip = new.trip AND old.day IS NOT DISTINCT FROM new.day
             AND old.station IS NOT DISTINCT FROM new.station AND old.source < new.source
            WHERE {sql.agree("old", "new", "line", "direction")}
              AND coalesce(abs(date_diff('minute', old.time, new.time)) <= {SAME_VISIT_MINUTES}, true))
        GROUP BY source, row""")
    sql.write_parquet(con, "FROM all_visits ANTI JOIN replaced_visits USING (source, row)", path)
    return sql.row(con, "SELECT count(*), count(*) FILTER (differs) FROM replaced_visits")
