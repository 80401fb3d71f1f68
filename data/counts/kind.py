"""Counts by station or line, and flows between stations."""

from dataclasses import replace

from ridelens.data.counts import objections, proposing, time_roles, wide
from ridelens.data.counts.options import CountOptions
from ridelens.data.counts.reader import read_counts
from ridelens.data.reading import roles
from ridelens.data.reading.declarations import WIDE, Kind
from ridelens.data.reading.roles import NUMBER, Role

RIDER_TYPE = replace(
    roles.RIDER_TYPE,
    signs="user type, fare type, card type, ticket type, ticket",
    common=False,
    any_will_do=True,
)
COUNTS = {
    "station": roles.STOP,
    **time_roles.ROLES,
    "entries": Role("Entries", holds=NUMBER),
    "exits": Role("Exits", holds=NUMBER),
    "direction": Role("Entry or exit"),
    "count": Role("Count, if in one column", holds=NUMBER),
    "line": roles.LINE,
    "rider_type": RIDER_TYPE,
    **roles.OF_A_STOP,
    "point": roles.STATIONS["point"],
    "level": Role("Indent, in a pivot table", holds=NUMBER, common=False),
}
FLOWS = {
    "origin": roles.RIDES["origin"],
    "destination": roles.RIDES["destination"],
    "riders": Role("Riders", holds=NUMBER),
    **time_roles.ROLES,
    "line": roles.LINE,
    "rider_type": RIDER_TYPE,
    **roles.details("origin", "From station", "start", "end"),
    **roles.details("destination", "To station", "end", "start"),
}

KINDS = [
    Kind(
        "counts",
        "Counts: riders by station or line, for each hour, day, month or typical day",
        COUNTS,
        (("entries", "exits", "count", WIDE),),
        read_counts,
        writes=("counts", "places"),
        options=CountOptions,
        spread=wide.by_time,
        refine=proposing.refine_counts,
        objects=objections.to_counts,
    ),
    Kind(
        "flows",
        "Flows: riders from each station to each other, as a list or a matrix",
        FLOWS,
        (("origin",), ("destination", WIDE), ("riders", "day_type", WIDE)),
        read_counts,
        writes=("flows", "places"),
        options=CountOptions,
        spread=proposing.spread_of_flows,
        refine=proposing.refine_flows,
        objects=objections.to_flows,
    ),
]
