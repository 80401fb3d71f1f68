"""The made-up city's timetable as a GTFS feed, and a week of counts on one line's vehicles.

The Red line is crowded near the centre in the peaks, and the Amber line runs large vehicles for few riders.
"""

import datetime as dt
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from ridelens.data import geo
from ridelens.data.demo.city import KM_PER_MINUTE, LINES, city
from ridelens.data.reading.gtfs_timetable import WEEKDAYS

FILES = FEED, VEHICLES, COUNTERS = "timetable.zip", "vehicles.csv", "counters.csv"
PLACES = {"Red": 40, "Blue": 70, "Green": 70, "Amber": 180}
"""For a city of `SIZED_FOR` rides. A larger one has larger vehicles."""
SIZED_FOR = 400_000
HEADWAYS = {
    "working": {5: 30, 7: 15, 9: 30, 15: 15, 19: 30, 25: 0},
    "weekend": {5: 30, 10: 20, 19: 30, 25: 0},
}
"""Minutes, from each hour on."""
AMBER_HEADWAY = 10
SHORT_WORKING = ("Blue", 3, 9, (7, 8, 16, 17))
"""A line, the positions between which it has two more trips, and the hours."""
DWELL_SECONDS = 30
COUNTED_LINE, COUNTED_DAYS = "Red", (7, 8, 9, 10, 11)


def _clock(seconds: pd.Series) -> pd.Series:
    return seconds.map(lambda s: f"{s // 3600:02d}:{s // 60 % 60:02d}:{s % 60:02d}")


def _starts(line: str, service: str) -> Iterator[int]:
    hours = list(HEADWAYS[service])
    for first, last in pairwise(hours):
        minutes = AMBER_HEADWAY if line == "Amber" else HEADWAYS[service][first]
        yield from range(first * 3600, last * 3600, minutes * 60)


def stop_times() -> pd.DataFrame:
    """trip_id, route_id, service_id, direction_id, stop_sequence, stop_id, second."""
    found = []
    for line, stops in city().stops.groupby("line", sort=False):
        runs = [(service, stops, list(_starts(line, service))) for service in HEADWAYS]
        short, first, last, hours = SHORT_WORKING
        if line == short:
            starts = [3600 * hour + 60 * minute for hour in hours for minute in (11, 41)]
            runs.append(("working", stops[stops.position.between(first, last)], starts))
        for number, (service, own, starts) in enumerate(runs):
            for direction, way in enumerate((own, own[::-1])):
                where = geo.on_sphere(way.lat, way.lon)
                seconds = (
                    DWELL_SECONDS + 0.06 * geo.distance_m(where[1:], where[:-1]) / KM_PER_MINUTE
                )
                calls = pd.DataFrame(
                    {"stop_sequence": range(1, len(way) + 1), "stop_id": way.station}
                )
                calls["offset"] = np.r_[0, seconds.astype(int).cumsum()]
                trips = pd.DataFrame(
                    {
                        "route_id": line,
                        "service_id": service,
                        "direction_id": direction,
                        "start": starts,
                    }
                )
                trips["trip_id"] = [
                    f"{line}-{number}{direction}-{start // 60:04d}" for start in starts
                ]
                found.append(trips.merge(calls, "cross"))
    rows = pd.concat(found, ignore_index=True)
    return rows.assign(second=rows.pop("start") + rows.pop("offset"))


def write_feed(folder: Path, first_day: dt.date, holidays: list[dt.date]) -> Path:
    times, stops, last_day = (
        stop_times(),
        city().stops.drop_duplicates("station"),
        first_day + dt.timedelta(363),
    )
    times = times.assign(arrival_time=_clock(times.second), departure_time=_clock(times.second))
    week = {"working": [1] * 5 + [0] * 2, "weekend": [0] * 5 + [1] * 2}
    tables = {
        "agency": pd.DataFrame(
            {
                "agency_name": ["Demo City Transit"],
                "agency_url": "https://example.org",
                "agency_timezone": "Etc/UTC",
            }
        ),
        "stops": stops[["station", "name", "lat", "lon", "zone"]].set_axis(
            ["stop_id", "stop_name", "stop_lat", "stop_lon", "zone_id"], axis=1
        ),
        "routes": pd.DataFrame(
            {"route_id": list(LINES), "route_short_name": list(LINES), "route_type": 0}
        ),
        "trips": times[["route_id", "service_id", "trip_id", "direction_id"]].drop_duplicates(),
        "stop_times": times[
            ["trip_id", "arrival_time", "departure_time", "stop_id", "stop_sequence"]
        ],
        "calendar": pd.DataFrame(week, WEEKDAYS)
        .T.reset_index(names="service_id")
        .assign(start_date=f"{first_day:%Y%m%d}", end_date=f"{last_day:%Y%m%d}"),
        "calendar_dates": pd.DataFrame(
            [
                (service, f"{day:%Y%m%d}", kind)
                for day in holidays
                if first_day <= day <= last_day
                for service, kind in (("weekend", 1), ("working", 2))
            ],
            columns=["service_id", "date", "exception_type"],
        ),
    }
    with zipfile.ZipFile(folder / FEED, "w") as archive:
        for name, rows in tables.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.txt"), rows.to_csv(index=False))
    return folder / FEED


def write_vehicles(folder: Path, rides: int) -> Path:
    places = {
        line: min(max(round(own * rides / SIZED_FOR), 1), 5_000) for line, own in PLACES.items()
    }
    pd.DataFrame(places.items(), columns=["line", "capacity"]).to_csv(
        folder / VEHICLES, index=False
    )
    return folder / VEHICLES


def is_counted(rides: pd.DataFrame) -> pd.Series:
    """Of rides as the generator makes them."""
    return (rides.line == list(LINES).index(COUNTED_LINE)) & (
        (rides.start - 4 * 3600) // 86_400
    ).isin(COUNTED_DAYS)


def write_counters(
    folder: Path, rides: pd.DataFrame, first_day: dt.date, random: np.random.Generator
) -> Path:
    """Each rider takes the next vehicle. Vehicles fall behind along the way, most in the peaks, and the
    counters miss a few of those who alight."""
    calls = stop_times().query("route_id == @COUNTED_LINE and service_id == 'working'")
    calls = calls.merge(pd.DataFrame({"day": COUNTED_DAYS}), "cross").sort_values(
        ["day", "trip_id", "stop_sequence"], ignore_index=True
    )
    trip = calls.groupby(["day", "trip_id"]).ngroup()
    is_peak = (calls.second // 3600).isin([7, 8, 16, 17])
    lost = random.gamma(1.5, 9, trip.max() + 1)[trip] * (1 + is_peak) + random.normal(
        -8, 12, len(calls)
    )
    calls = calls.assign(trip=trip, scheduled=86_400 * calls.day + calls.second)
    calls["time"] = (calls.scheduled + lost.groupby(trip).cumsum()).astype(int)

    ids, line = city().stations.station.to_numpy(), city().stops.query("line == @COUNTED_LINE")
    position = dict(zip(line.station, line.position, strict=True))
    rides = pd.DataFrame(
        {
            "time": rides.start.to_numpy(int),
            "stop_id": ids[rides.origin],
            "to": ids[rides.destination],
        }
    )
    rides["direction_id"] = (rides.stop_id.map(position) > rides.to.map(position)).astype(int)
    rides = pd.merge_asof(
        rides.sort_values("time").astype({"stop_id": "str", "to": "str"}),
        calls.sort_values("time")[["time", "stop_id", "direction_id", "trip"]],
        on="time", by=["stop_id", "direction_id"], direction="forward", tolerance=3600,
    ).dropna()  # fmt: skip
    ons, offs = (
        calls.join(rides.groupby(["trip", end]).size().rename("n"), on=["trip", "stop_id"])
        .n.fillna(0)
        .astype(int)
        for end in ("stop_id", "to")
    )
    start = pd.Timestamp(first_day)
    pd.DataFrame({
        "service_date": start + pd.to_timedelta(calls.day, "D"),
        **calls[["route_id", "trip_id", "direction_id", "stop_sequence", "stop_id"]],
        "scheduled_time": start + pd.to_timedelta(calls.scheduled, "s"),
        "actual_time": start + pd.to_timedelta(calls.time, "s"),
        "boardings": ons,
        "alightings": random.binomial(offs, 0.97),
    }).to_csv(folder / COUNTERS, index=False)  # fmt: skip
    return folder / COUNTERS
