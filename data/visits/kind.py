from ridelens.data.counts import amounts
from ridelens.data.reading import roles, travel_roles
from ridelens.data.reading.coordinates import CoordinateOptions
from ridelens.data.reading.declarations import Kind, Proposal
from ridelens.data.reading.roles import NUMBER, TIME, Role
from ridelens.data.reading.table import Table
from ridelens.data.visits.reader import read_visits

NO_CALL = "id trip measure riders total"
ROLES = {
    "trip": Role(
        "Vehicle trip",
        "trip id, trip",
        "position action time date station riders total measure type start end name load",
        any_will_do=True,
    ),
    "station": roles.STOP,
    "scheduled": Role("Scheduled time", "scheduled start, scheduled", NO_CALL, TIME, False, True),
    "time": Role(
        "Time", "actual start, actual, start time, time, date", NO_CALL, TIME, any_will_do=True
    ),
    "entries": Role("Boardings", holds=NUMBER),
    "exits": Role("Alightings", holds=NUMBER),
    "load": Role(
        "Load on leaving", "load start, load", "type measure mean", NUMBER, any_will_do=True
    ),
    "line": roles.LINE,
    "direction": Role(
        "Direction of the trip",
        "action id, trip action, action",
        "type time total riders",
        any_will_do=True,
    ),
    "date": Role("Service date", "date", "end type", roles.DATE, any_will_do=True),
    "position": Role("Place in the trip", "position", holds=NUMBER, common=False, any_will_do=True),
    **roles.OF_A_STOP,
    "event": Role("Boarding or alighting, in a list of events", common=False),
    "count": Role("Riders of that event", holds=NUMBER, common=False),
}


def _refine(table: Table, proposal: Proposal) -> None:
    for trip in proposal.of("trip"):
        # Of a trip's id and its number in the vehicle's day, the one that tells more apart.
        alike = [trip, *(column for column in proposal.free() if column.words == trip.words)]
        proposal.drop("trip")
        proposal.choose("trip", [max(alike, key=lambda column: column.distinct)])
    proposal.choose(
        "time",
        proposal.free("instant")[:1] or proposal.free("clock")[:1] or proposal.of("scheduled"),
    )
    proposal.choose("date", proposal.free("date")[:1])
    if any(column.tells_sides for column in proposal.of("direction")):
        proposal.drop("direction")
    proposal.choose("event", [column for column in proposal.free() if column.tells_sides])
    amounts.propose(proposal, "count")
    proposal.spread = ()
    if "event" not in proposal.found:
        proposal.drop("count")


def _objection(proposal: Proposal) -> str | None:
    for time in proposal.of("time"):
        if time.looks != "instant" and "date" not in proposal.found:
            return "it has no dates"
        is_coarse = time.looks != "instant" and time.distinct <= 24 < len(time.values)
        if is_coarse and travel_roles.is_on_grid(time):
            return f"{time.name} gives only hours"
    if cards := [column for column in proposal.free() if column.names_cards]:
        return f"it has cards in {cards[0].name}"
    return None


KINDS = [
    Kind(
        "visits",
        "Counters on vehicles: a row for each stop of each trip",
        ROLES,
        (("trip",), ("station", "position"), ("time",), ("entries", "event")),
        read_visits,
        writes=("visits", "places"),
        options=CoordinateOptions,
        refine=_refine,
        objects=_objection,
    )
]
