"""Flows, counts and visits as one table of counted riders, in which no rider counts twice.

A holding is the rows of one kind and grain. Where two of its files speak of the same place,
direction and time, the newer holds. Files of different lines, fare types or day types add.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from ridelens.data import days, sql, words
from ridelens.data.building import visits
from ridelens.data.building.spelling import Respelling
from ridelens.data.counts import meters
from ridelens.data.errors import Question
from ridelens.data.rules import Rules
from ridelens.data.store.manifest import Holding, Source

HOLDING = "kind, grain, has_stations, has_hours"
"""The columns that tell one holding from another."""
HOURLY_FROM = 0.95
"""A file has hours if they are known for this share of its riders. So a file stays in one holding
when a few of its intervals are longer or shorter than the rest."""
ROUNDING = 0.5
"""Two numbers of riders that lie this near are one number, rounded."""
FEW_CELLS = 3

Overlaps = dict[tuple[object, ...], tuple[int, int]]
"""By the values of HOLDING: how many rows gave way to a newer file, and how many of them differ."""


def store(
    con: sql.Connection,
    sources: Sequence[Source],
    spelling: Respelling,
    rules: Rules,
    asking: Collection[str],
    out: Path,
) -> list[Holding]:
    """Write visits.parquet and counted.parquet, and create the view `counted` over the latter."""
    replaced_visits = visits.store(con, spelling, rules, out / "visits.parquet")
    _create_given(con, spelling, rules, sql.parquet(out / "visits.parquet"))
    overlaps = _resolve_overlaps(con, sources, asking)
    columns = f"""{HOLDING}, is_exit, origin, destination, line, rider_type, day, hour, first_day,
        last_day, day_type, middle_hour, source"""
    sql.write_parquet(
        con,
        f"""SELECT {columns}, riders FROM held WHERE kind = 'flows' AND riders <> 0
            UNION ALL
            SELECT {columns}, sum(riders) FROM held WHERE kind <> 'flows' GROUP BY ALL""",
        out / "counted.parquet",
    )
    con.execute(f"CREATE VIEW counted AS FROM {sql.parquet(out / 'counted.parquet')}")
    return _holdings(con, overlaps, replaced_visits)


def _placed(rows: str, day_start: int) -> str:
    """The rows, which have the columns of `columns.WHEN`, with their service day and hour.

    `since` and `until` bound the time that a row is about, as far as that is known.
    """
    on_one_day = "first_day = last_day AND is_mean IS NOT TRUE"
    middle = "time + to_seconds(30 * coalesce(minutes, 0)::BIGINT)"
    return f"""
        SELECT * EXCLUDE (time, minutes, hour, first_day, last_day, day_type, is_mean, timing),
               timing,
               CASE WHEN time NOT NULL THEN {days.service_day(middle, day_start)}
                    WHEN timing = 'dated' THEN first_day END AS day,
               CASE WHEN time IS NULL THEN ((hour + {24 - day_start}) % 24 + {day_start})::TINYINT
                    WHEN coalesce(minutes, 0) <= 60 THEN {days.service_hour(middle, day_start)}
                    END AS hour,
               {days.service_hour(middle, day_start)} AS middle_hour,
               CASE WHEN timing <> 'dated' THEN first_day END AS first_day,
               CASE WHEN timing <> 'dated' THEN last_day END AS last_day,
               CASE WHEN timing <> 'dated' THEN day_type END AS day_type,
               CASE WHEN timing = 'dated' THEN time ELSE first_day::TIMESTAMP END AS since,
               CASE WHEN timing = 'dated' THEN time + to_minutes(greatest(minutes, 1))
                    ELSE (last_day + 1)::TIMESTAMP END AS until
        FROM (SELECT * REPLACE (
                     coalesce(time, CASE WHEN {on_one_day} THEN first_day + to_hours(hour) END) AS time,
                     CASE WHEN time IS NULL THEN 60 ELSE minutes END AS minutes),
                     CASE WHEN time NOT NULL OR {on_one_day} THEN 'dated'
                          WHEN is_mean THEN 'typical' ELSE 'period' END AS timing
              FROM ({rows}))"""


def _create_given(con: sql.Connection, spelling: Respelling, rules: Rules, calls: str) -> None:
    """Create the view `given`, of all rows, and the table `shares`, with a row for the part that
    each source has in each holding."""
    con.execute(f"CREATE VIEW spelled_counts AS {spelling.applied(con, 'read_counts', 'station')}")
    counts = f"""
        SELECT * EXCLUDE (station, name, direction, number, meter), 'counts' AS kind,
               direction = 'exits' AS is_exit, number AS riders, meter NOT NULL AS is_metered,
               CASE WHEN direction <> 'exits' THEN station END AS origin,
               CASE WHEN direction = 'exits' THEN station END AS destination
        FROM {meters.passages("spelled_counts")}"""
    flows = f"""
        SELECT *, 'flows' AS kind, false AS is_exit, false AS is_metered
        FROM ({spelling.applied(con, "read_flows", "origin", "destination")})"""
    visited = """
        SELECT 'visits' AS kind, source, line, day, hour, hour AS middle_hour, false AS is_metered,
               CASE WHEN day IS NULL THEN 'period' ELSE 'dated' END AS timing"""
    con.execute(f"""
        CREATE TABLE placed_counts AS {_placed(counts, rules.day_start)};
        CREATE VIEW placed AS
        FROM (FROM placed_counts
              UNION ALL BY NAME {_placed(flows, rules.day_start)}
              UNION ALL BY NAME {visited}, false AS is_exit, entries AS riders, station AS origin
                                FROM {calls}
              UNION ALL BY NAME {visited}, true AS is_exit, exits AS riders, station AS destination
                                FROM {calls})
        WHERE riders NOT NULL;
        CREATE TABLE shares AS
        SELECT source, kind, timing,
               count(coalesce(origin, destination)) > 0 AS has_stations,
               count(hour) > 0 AND coalesce(sum(riders) FILTER (hour NOT NULL), 0)
                                   >= {HOURLY_FROM} * sum(riders) AS has_hours,
               CASE WHEN timing <> 'dated' THEN timing WHEN has_hours THEN 'hour' ELSE 'day' END
                   AS grain,
               min(day) AS first, max(day) AS last
        FROM placed GROUP BY source, kind, timing;
        CREATE VIEW given AS
        SELECT placed.* REPLACE (CASE WHEN has_hours THEN hour END AS hour),
               grain, has_stations, has_hours
        FROM placed JOIN shares USING (source, timing)""")


def _resolve_overlaps(
    con: sql.Connection, sources: Sequence[Source], asking: Collection[str]
) -> Overlaps:
    """Create the view `held`: the rows of `given` that no newer file replaces.

    Only the days that files share are compared. The steps of running counters are one series
    already, and two counters at one station are two gates.
    """
    con.execute(f"""
        CREATE TABLE shared_days AS
        SELECT DISTINCT a.source, a.timing, unnest(CASE WHEN a.timing <> 'dated' THEN [NULL] ELSE
            generate_series(greatest(a.first, b.first), least(a.last, b.last), INTERVAL 1 DAY)
            END)::DATE AS day
        FROM shares a JOIN shares b USING ({HOLDING})
        WHERE a.source <> b.source AND a.kind <> 'visits'""")
    if not sql.row(con, "FROM shared_days LIMIT 1"):
        con.execute("CREATE VIEW held AS FROM given")
        return {}
    on_shared_day = """JOIN shared_days s
        ON (g.source, g.timing) = (s.source, s.timing) AND g.day IS NOT DISTINCT FROM s.day"""
    keys = (*HOLDING.split(", "), "is_exit", "origin", "destination", "day", "hour")
    con.execute(f"""
        CREATE TABLE contested AS FROM given g SEMI {on_shared_day};
        CREATE TABLE clashes AS
        SELECT old.rowid AS id, old.source AS earlier, new.source AS later,
               (old.line, old.rider_type, old.since, old.until)
               IS NOT DISTINCT FROM (new.line, new.rider_type, new.since, new.until)
               AND abs(old.riders - new.riders) > {ROUNDING} AS differs,
               old.riders = 0 AND new.riders = 0 AS is_empty
        FROM contested old JOIN contested new
          ON {" AND ".join(f"old.{key} IS NOT DISTINCT FROM new.{key}" for key in keys)}
        WHERE old.source < new.source AND NOT (old.is_metered AND new.is_metered)
          AND {sql.agree("old", "new", "line", "rider_type", "day_type")}
          AND coalesce(old.since < new.until AND new.since < old.until, true)""")
    _part_other_riders(con, sources, asking)
    con.execute(f"""
        CREATE TABLE replaced AS SELECT id, bool_and(differs) AS differs FROM clashes GROUP BY id;
        CREATE VIEW held AS
        FROM given g ANTI {on_shared_day}
        UNION ALL FROM contested WHERE rowid NOT IN (SELECT id FROM replaced)""")
    found = con.execute(f"""
        SELECT ({HOLDING}), count(*), count(*) FILTER (differs)
        FROM contested JOIN replaced ON id = contested.rowid GROUP BY 1""").fetchall()
    return {holding: (rows, differing) for holding, rows, differing in found}


def _part_other_riders(
    con: sql.Connection, sources: Sequence[Source], asking: Collection[str]
) -> None:
    """Of two tables in one load, neither is newer. So if they mostly give different numbers, the
    user says whether they are of other riders. Then they do not clash."""
    at_odds = con.execute(f"""
        SELECT earlier, later, count_if(differs) AS differing FROM clashes WHERE NOT is_empty
        GROUP BY earlier, later HAVING differing > {FEW_CELLS} AND 2 * differing > count(*)
        ORDER BY later, earlier""").fetchall()
    for first, second, differing in at_odds:
        earlier, later = sources[first], sources[second]
        answer = later.options.get("overlap")
        if answer == "different":
            con.execute(f"DELETE FROM clashes WHERE earlier = {first} AND later = {second}")
        elif not answer and earlier.id in asking and later.id in asking:
            question = Question(
                f"{earlier.name} and {later.name} give different numbers for the same place, "
                f"direction and time, in {words.count(differing, 'case')}. Are they of the same riders?",
                "overlap",
                {
                    "same": f"The same riders: {later.name} holds",
                    "different": "Different riders: add them",
                },
            )
            question.about = later.name
            raise question


def _holdings(con: sql.Connection, overlaps: Overlaps, of_visits: tuple[int, int]) -> list[Holding]:
    """The one with the most riders comes first."""
    con.execute(f"""
        CREATE TABLE sums AS
        SELECT {HOLDING}, line, rider_type, day_type, is_exit, sum(riders) AS riders,
               count(*) AS rows, min(coalesce(day, first_day)) AS first_day,
               max(coalesce(day, last_day)) AS last_day
        FROM counted GROUP BY ALL""")
    holdings = []
    for facts in sql.records(
        con,
        f"""SELECT {HOLDING}, coalesce(sum(riders) FILTER (NOT is_exit), 0) AS entries,
                   coalesce(sum(riders) FILTER (is_exit), 0) AS exits, sum(rows) AS rows,
                   min(first_day) AS first_day, max(last_day) AS last_day
            FROM sums GROUP BY ALL ORDER BY greatest(entries, exits) DESC, {HOLDING}""",
    ):
        key = tuple(facts[column] for column in HOLDING.split(", "))
        replaced, differing = overlaps.get(key, (0, 0))
        if facts["kind"] == "visits":
            (replaced, differing), of_visits = of_visits, (0, 0)
        mine = f"(FROM sums WHERE ({HOLDING}) = ({', '.join(map(sql.literal, key))}))"
        holdings.append(
            Holding(
                **facts,
                day_types=busiest_first(con, mine, "day_type"),
                rider_types=busiest_first(con, mine, "rider_type"),
                lines=busiest_first(con, mine, "line"),
                overlaps=replaced,
                differing=differing,
            )
        )
    return holdings


def busiest_first(con: sql.Connection, rows: str, column: str) -> tuple[str, ...]:
    """The values of a column, by their riders."""
    found: Sequence[tuple[str]] = con.execute(f"""
        SELECT {column} FROM {rows} WHERE {column} NOT NULL
        GROUP BY 1 ORDER BY sum(riders) DESC, 1""").fetchall()
    return tuple(value for (value,) in found)
