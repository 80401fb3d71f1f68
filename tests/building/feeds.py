"""Small GTFS feeds."""

import io
import zipfile

import pandas as pd

from tests.support import write


def stop(id_, north=0.0, east=0.0, **more):
    """A row of stops.txt, so many metres from a point in Munich."""
    place = {
        "stop_lat": round(48.14 + north / 111_195, 6),
        "stop_lon": round(11.56 + east / 74_200, 6),
    }
    return {"stop_id": id_, "stop_name": f"Stop {id_}", **place, **more}


def in_a_row(ids, east=0.0, name="Stop"):
    return [stop(id_, 500 * at, east, stop_name=f"{name} {id_}") for at, id_ in enumerate(ids)]


def files(stops, runs, routes=None, agency="City", **others):
    """`runs` are (route_id, stop ids). By default a route's short name is its id."""
    routes = routes or [{"route_id": id_, "route_short_name": id_} for id_ in dict(runs)]
    trips = [{"route_id": route, "trip_id": f"t{at}"} for at, (route, _) in enumerate(runs)]
    times = [
        {
            "trip_id": f"t{at}",
            "stop_id": id_,
            "stop_sequence": n,
            "departure_time": f"08:{n:02d}:00",
        }
        for at, (_, path) in enumerate(runs)
        for n, id_ in enumerate(path, 1)
    ]
    tables = {"stops": stops, "routes": routes, "trips": trips, "stop_times": times, **others}
    tables["agency"] = [{"agency_name": agency, "agency_timezone": "Europe/Berlin"}]
    return {
        f"{name}.txt": pd.DataFrame(rows, dtype=object).to_csv(index=False)
        for name, rows in tables.items()
    }


def zipped(workspace, members, name="gtfs.zip"):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        for member, text in members.items():
            file.writestr(member, text)
    return write(workspace, archive.getvalue(), name)


def feed(workspace, *arguments, **more):
    return zipped(workspace, files(*arguments, **more))


def rides(*rows, columns=("origin", "destination", "line")):
    """Each at its own minute."""
    table = pd.DataFrame(rows, columns=columns[: len(rows[0])])
    return table.assign(start=pd.date_range("2025-03-17 08:00:01", periods=len(rows), freq="min"))
