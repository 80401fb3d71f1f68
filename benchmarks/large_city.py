"""A made-up bus network of Beijing's shape: 7,056 stops on a grid, and 504 lines."""

from pathlib import Path

from ridelens.data import sql
from ridelens.data.reading.gtfs_timetable import WEEKDAYS

SIDE, LINE_STOPS, DAYS = 84, 28, 31
RIDES_A_DAY = 2.5
"""Out and back, with a change of line on a quarter of the journeys."""
STOPS = f"""
    SELECT 'S' || (x * 100 + y) AS station, 39.74 + y * 0.004 AS lat, 116.18 + x * 0.0052 AS lon,
           unnest(['H' || y || '-' || x // {LINE_STOPS}, 'V' || x || '-' || y // {LINE_STOPS}]) AS line,
           unnest([x, y]) AS position
    FROM range({SIDE}) a(x), range({SIDE}) b(y)"""


FARE_TYPES = "['Adult', 'Adult', 'Adult', 'Student', 'Senior'][c % 5 + 1]"
TARIFF = "'Ticket ' || (1 + floor(60 * lot(c, 10) ** 2))::INT"
"""60 fare types, of which a few are common."""


def write_city(folder: Path, cards: int, rides: int, fare_type: str = FARE_TYPES) -> Path:
    """About this many rides. Every card travels once, a few travel daily, and on most of its days
    a card makes its own journey at its own hours."""
    folder.mkdir(parents=True, exist_ok=True)
    more = (rides / cards / RIDES_A_DAY - 1) / (DAYS - 1)
    with sql.connect(folder) as con:
        con.execute(f"""
            SET preserve_insertion_order = false;
            CREATE MACRO lot(a, b) AS hash(a * 1000 + b) / 2 ** 64;
            CREATE MACRO stop(x, y) AS 'S' || (x * 100 + y);
            COPY ({STOPS}) TO {sql.literal(folder / "stations.csv")};
            COPY (
                WITH days AS (
                    SELECT c, d, CASE WHEN lot(c * 32 + d, 1) < 0.8 THEN c ELSE c * 32 + d + {cards} END AS h
                    FROM range({cards}) a(c), range({DAYS}) b(d)
                    WHERE d = c % {DAYS} OR lot(c * 32 + d, 0) < lot(c, 2) ** {1 / more - 1}
                ), journeys AS (
                    SELECT *, floor(lot(h, 3) * {SIDE})::INT AS x, floor(lot(h, 4) * {SIDE})::INT AS y,
                           x - x % {LINE_STOPS} + (x + 1 + floor(lot(h, 5) ** 2 * 27)::INT) % {LINE_STOPS} AS x2,
                           y - y % {LINE_STOPS} + (y + 1 + floor(lot(h, 6) ** 2 * 27)::INT) % {LINE_STOPS} AS y2,
                           unnest(CASE WHEN lot(h, 7) < 0.25 THEN [0, 1, 2, 3] ELSE [0, 3] END) AS leg
                    FROM days
                ), legs AS (
                    SELECT *, TIMESTAMP '2025-10-01' + to_days(d::INT) + to_seconds(floor(3600 * (
                        6 + 7 * lot(h, 8) ** 3 + 0.4 * lot(c * 32 + d, 9) + [0, 0.5, 9, 9.5][leg + 1]))) AS start
                    FROM journeys
                )
                SELECT (100000000 + c)::TEXT AS card, start, start + INTERVAL 22 MINUTE AS "end",
                       stop([x, x2, x2, x2][leg + 1], [y, y, y2, y][leg + 1]) AS origin,
                       stop([x2, x2, x2, x][leg + 1], [y, y2, y, y][leg + 1]) AS destination,
                       CASE WHEN leg IN (0, 3) THEN 'H' || y || '-' || x // {LINE_STOPS}
                            ELSE 'V' || x2 || '-' || y // {LINE_STOPS} END AS line,
                       {fare_type} AS rider_type
                FROM legs
            ) TO {sql.literal(folder / "rides.csv")}""")
    return folder


def write_feed(folder: Path) -> Path:
    """Its timetable, of 2 million stop times: 71 trips a day each way, at three speeds, along shapes that bend
    between the stops."""
    (feed := folder / "gtfs").mkdir(parents=True, exist_ok=True)
    queries = {
        "agency": "SELECT 'Grid' AS agency_name, 'https://example.org' AS agency_url, 'Asia/Shanghai' AS agency_timezone",
        "stops": "SELECT DISTINCT station AS stop_id, station AS stop_name, lat AS stop_lat, lon AS stop_lon FROM calls",
        "routes": "SELECT DISTINCT line AS route_id, line AS route_short_name, 3 AS route_type FROM calls",
        "calendar": f"SELECT 'all' AS service_id, {', '.join(f'1 AS {day}' for day in WEEKDAYS)}, 20250901 AS start_date, 20251231 AS end_date",
        "trips": "SELECT line AS route_id, 'all' AS service_id, trip_id, direction_id, line || '/' || direction_id AS shape_id FROM trips",
        "stop_times": """SELECT trip_id, clock(start + step * pace) AS arrival_time, clock(start + step * pace) AS departure_time,
                                station AS stop_id, step + 1 AS stop_sequence
                         FROM trips JOIN calls USING (line, direction_id) ORDER BY trip_id, step""",
        "shapes": f"""SELECT line || '/' || direction_id AS shape_id,
                             round(lat + (next_lat - lat) * part / 8 + 0.0003 * sin(part * pi() / 8), 6) AS shape_pt_lat,
                             round(lon + (next_lon - lon) * part / 8 + 0.0003 * sin(part * pi() / 8), 6) AS shape_pt_lon,
                             8 * step + part AS shape_pt_sequence
                      FROM calls, range(8) parts(part) WHERE step < {LINE_STOPS - 1} OR part = 0 ORDER BY 1, 4""",
    }
    with sql.connect(folder) as con:
        con.execute(f"""
            CREATE MACRO clock(s) AS printf('%02d:%02d:%02d', s // 3600, s // 60 % 60, s % 60);
            CREATE TABLE calls AS
            SELECT *, coalesce(lead(lat) OVER way, lat) AS next_lat, coalesce(lead(lon) OVER way, lon) AS next_lon
            FROM (SELECT *, abs(position % {LINE_STOPS} - direction_id * {LINE_STOPS - 1}) AS step
                  FROM ({STOPS}), range(2) ways(direction_id))
            WINDOW way AS (PARTITION BY line, direction_id ORDER BY step);
            CREATE TABLE trips AS
            SELECT *, line || '/' || direction_id || '/' || turn AS trip_id, 80 + 10 * (turn // 12 % 3) AS pace,
                   18000 + 900 * turn + (hash(line) % 900)::INT AS start
            FROM (SELECT DISTINCT line, direction_id FROM calls), range(71) turns(turn)""")
        for name, query in queries.items():
            con.execute(f"COPY ({query}) TO {sql.literal(feed / f'{name}.txt')} (FORMAT csv)")
    return feed
