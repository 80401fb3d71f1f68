"""The kinds of table that can be loaded."""

import importlib
from functools import cache
from pathlib import Path

from ridelens.data.reading import roles
from ridelens.data.reading.declarations import Kind


@cache
def kinds() -> dict[str, Kind]:
    """By name: those below, and the KINDS of every data/<folder>/kind.py."""
    # Imported here, so that a command which reads no file does not wait for the readers.
    from ridelens.data.reading import coordinates, list_roles, lists, travel, travel_roles

    found = [
        Kind(
            "rides",
            "Rides: a row for each boarding, with its exit if known",
            roles.RIDES,
            (("start",), ("origin", "origin_lat origin_lon")),
            travel.read_travel,
            writes=("rows", "places"),
            options=coordinates.CoordinateOptions,
            refine=travel_roles.refine_rides,
            objects=travel_roles.travel_objection,
        ),
        Kind(
            "taps",
            "Taps: a row for each touch of a card",
            roles.TAPS,
            (("card", "direction"), ("time",), ("station", "lat lon", "trip position")),
            travel.read_travel,
            writes=("rows", "places"),
            options=coordinates.CoordinateOptions,
            refine=travel_roles.refine_taps,
            objects=travel_roles.travel_objection,
        ),
        Kind(
            "stations",
            "Stations: names, places and lines",
            roles.STATIONS,
            (("station",),),
            lists.read_stations,
            writes=("stations",),
            options=coordinates.CoordinateOptions,
            refine=list_roles.refine_stations,
            objects=list_roles.stations_objection,
        ),
        Kind(
            "totals",
            "Official totals: boardings by line",
            roles.TOTALS,
            (("boardings",),),
            lists.read_totals,
            writes=("totals",),
            objects=list_roles.totals_objection,
        ),
    ]
    for path in sorted(Path(__file__).parent.parent.glob("*/kind.py")):
        found += importlib.import_module(f"ridelens.data.{path.parent.name}.kind").KINDS
    return {kind.name: kind for kind in found}
