"""The roles that columns can have, and the words that suggest each."""

from dataclasses import dataclass, replace

TIME = frozenset({"instant", "clock", "number"})
DATE = frozenset({"date", "instant", "number"})
LABEL = frozenset({"text", "number", "clock"})
NUMBER = frozenset({"number"})


@dataclass(frozen=True)
class Role:
    label: str
    signs: str = ""
    """Sets of meanings (see `vocabulary`) that suggest it, strongest first: 'card id, card'."""
    unless: str = ""
    """Meanings that rule it out."""
    holds: frozenset[str] = LABEL
    """What its values may look like."""
    common: bool = True
    """Whether the Data page shows it before it is asked to."""
    any_will_do: bool = False
    """Whether the first of several columns that fit equally well is taken, with no question."""


NO_PLACE = (
    "time date month year lat lon x y type zone line card user riders fare total mean measure"
)


def place(label: str, side: str, other: str) -> Role:
    signs = f"{side} station id, {side} id, {side} station, {side}, {side} position, {side} name"
    signs += ", station id, station" if side == "start" else ""
    return Role(label, signs, f"{other} {NO_PLACE}")


def details(prefix: str, label: str, side: str, other: str) -> dict[str, Role]:
    name_signs = f"{side} name, {side} station"
    axis_signs = {axis: f"{side} {axis}" for axis in ("lat", "lon")}
    if side == "start":
        # A column that names neither side is taken to describe the start.
        name_signs += ", station name"
        axis_signs = {axis: f"{signs}, {axis}" for axis, signs in axis_signs.items()}
    return {
        f"{prefix}_name": Role(
            f"{label} name",
            name_signs,
            f"{other} id {NO_PLACE}",
            frozenset({"text"}),
            common=False,
            any_will_do=True,
        ),
        **{
            f"{prefix}_{axis}": Role(f"{label} {word}", axis_signs[axis], other, NUMBER, False)
            for axis, word in (("lat", "latitude"), ("lon", "longitude"))
        },
    }


CARD = Role(
    "Card",
    "card id, card, user id, ticket id, user",
    "type time date year station name riders total birth fare vehicle line",
)
LINE = Role(
    "Line", "line, line name, line id", "station position time date type riders total measure"
)
RIDER_TYPE = Role(
    "Fare type",
    "user type, fare type, card type, ticket type, ticket, type",
    "action vehicle station line date time riders total",
)
LAT = Role("Latitude", "lat, station y, y", holds=NUMBER)
LON = Role("Longitude", "lon, station x, x", holds=NUMBER)
DAY = Role("Date, if apart", "start date, date", "end birth per riders measure", DATE, common=False)
RIDERS = Role("Riders in the row", holds=NUMBER, common=False)
FARE = Role("Fare paid", "fare", "type id", NUMBER, common=False, any_will_do=True)
SERIAL = Role(
    "Record number",
    "action id, record id, id",
    "station line vehicle card user trip",
    NUMBER,
    False,
    True,
)
NAME = Role(
    "Station name", "station name", f"id position {NO_PLACE}", common=False, any_will_do=True
)
STOP = Role("Station", "station id, station, station name", f"position parent load {NO_PLACE}")
OF_A_STOP = {
    "name": replace(NAME, signs="station name, station", holds=frozenset({"text"})),
    "lat": Role("Latitude", "lat", holds=NUMBER, common=False, any_will_do=True),
    "lon": Role("Longitude", "lon", holds=NUMBER, common=False, any_will_do=True),
}

RIDES = {
    "start": Role(
        "Start time", "start time, start, time, date", "end station id measure riders per", TIME
    ),
    "end": Role("End time", "end time, end, station time", "start id measure riders", TIME),
    "origin": place("From station", "start", "end"),
    "destination": place("To station", "end", "start"),
    "card": CARD,
    "rider_type": RIDER_TYPE,
    "line": LINE,
    "date": DAY,
    "end_date": Role("End date, if apart", "end date", "start", DATE, common=False),
    **details("origin", "From station", "start", "end"),
    **details("destination", "To station", "end", "start"),
    "riders": RIDERS,
    "fare": FARE,
    "ride_id": Role(
        "Ride id", "record id", "end station user line vehicle", common=False, any_will_do=True
    ),
}

TAPS = {
    "time": Role("Time", "action time, time, start time, date", "id birth", TIME),
    "card": CARD,
    "station": Role("Station", "station id, station, station position", NO_PLACE),
    "direction": Role(
        "Entry or exit", "action type, action, start end", "id time date station riders"
    ),
    "rider_type": RIDER_TYPE,
    "line": LINE,
    "date": DAY,
    "name": NAME,
    "lat": Role("Latitude", "lat, station y, y", holds=NUMBER, common=False),
    "lon": Role("Longitude", "lon, station x, x", holds=NUMBER, common=False),
    "fare": FARE,
    "riders": RIDERS,
    "serial": SERIAL,
    "trip": Role("Vehicle trip, if no stop is named", "trip id, trip", "position", common=False),
    "position": Role("Place in that trip", "position", holds=NUMBER, common=False),
}

STATIONS = {
    "station": Role(
        "Station", "station id, id, station, station name, name", f"parent position {NO_PLACE}"
    ),
    "name": Role(
        "Name", "station name, name, station", f"id parent position {NO_PLACE}", any_will_do=True
    ),
    "lat": LAT,
    "lon": LON,
    "line": LINE,
    "position": Role("Position on the line", "position", holds=NUMBER),
    "zone": Role("Zone", "zone", "type", any_will_do=True),
    "parent": Role("Parent station", "parent", common=False),
    "point": Role("Both coordinates", holds=frozenset({"pair"}), common=False),
    "course": Role("Direction or branch", "action", "id", common=False),
    "line_code": Role("Other code of the line", common=False),
    "code": Role("Other code of the station", common=False),
}

TOTALS = {
    "boardings": Role(
        "Boardings",
        "riders, total",
        "fare mean exit",
        frozenset({"number", "text", "date", "instant"}),
    ),
    "line": LINE,
}
