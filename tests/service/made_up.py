"""Small timetables, as GTFS feeds and as plain trips for the slow twins."""

from dataclasses import dataclass

import pandas as pd

from tests.building.feeds import zipped

MONDAY = pd.Timestamp("2025-03-17")
WEEK = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


@dataclass(frozen=True)
class Trip:
    line: str
    stops: tuple[str, ...] | str
    start: float
    """In minutes of its day."""
    direction: int | None = 0
    service: str = "week"
    minutes: float = 10
    """From each stop to the next."""

    def second(self, at):
        return round(60 * (self.start + at * self.minutes))


def clock(second):
    return f"{second // 3600}:{second // 60 % 60:02d}:{second % 60:02d}"


def service(name, days="1111100", first="20250301", last="20250430"):
    return {
        "service_id": name,
        **dict(zip(WEEK, days, strict=True)),
        "start_date": first,
        "end_date": last,
    }


def every(headway, line, stops, first=6, last=10, back=True, **more):
    """Trips each way, from the first hour up to the last."""
    starts = range(60 * first, 60 * last, headway)
    ways = [stops, stops[::-1]][: 1 + back]
    return [
        Trip(line, way, start, number, **more)
        for number, way in enumerate(ways)
        for start in starts
    ]


def tables(stops, trips):
    times = [
        {"trip_id": f"t{n}", "stop_id": id_, "stop_sequence": 10 * at}
        | dict.fromkeys(["arrival_time", "departure_time"], clock(trip.second(at)))
        for n, trip in enumerate(trips)
        for at, id_ in enumerate(trip.stops)
    ]
    return {
        "agency": [{"agency_name": "City"}],
        "stops": stops,
        "routes": [
            {"route_id": f"r{line}", "route_short_name": line}
            for line in {t.line: 0 for t in trips}
        ],
        "trips": [
            {
                "route_id": f"r{t.line}",
                "trip_id": f"t{n}",
                "service_id": t.service,
                "direction_id": t.direction,
            }
            for n, t in enumerate(trips)
        ],
        "stop_times": times,
        "calendar": [service("week"), service("end", "0000011")],
    }


def feed(workspace, stops, made, name="gtfs.zip", **others):
    files = tables(stops, made) | others
    texts = {
        f"{file}.txt": pd.DataFrame(rows, dtype=object).to_csv(index=False)
        for file, rows in files.items()
        if rows
    }
    return zipped(workspace, texts, name)


def rides(*rows):
    """Each is (minute of the Monday, origin, destination), perhaps with a line and a number of riders."""
    rows = [(*row, *(None, 1)[len(row) - 3 :]) for row in rows]
    table = pd.DataFrame(rows, columns=["start", "origin", "destination", "line", "n"])
    table = table.loc[table.index.repeat(table.pop("n"))].reset_index(drop=True)
    table["start"] = MONDAY + pd.to_timedelta((60 * table.start).round().astype(int) + 7, "s")
    return table.assign(card=[f"c{n}" for n in table.index]).dropna(axis=1, how="all")
