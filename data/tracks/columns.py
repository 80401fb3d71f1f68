"""The roles in a table of tracks."""

from ridelens.data.reading.declarations import Proposal
from ridelens.data.reading.roles import NUMBER, TIME, Role
from ridelens.data.reading.survey import survey
from ridelens.data.reading.table import Table
from ridelens.data.tracks import layouts
from ridelens.data.tracks.by_values import roles_by_values

TRACK = Role("Track", "walker id, walker, id", "type name measure x y time frame recording")
ROLES = {
    "track": TRACK,
    # Not plain TIME, for which a small number is no time: seconds and frames count from 0.
    "time": Role("Time or frame", "time, elapsed, frame id, frame", "end", TIME | {"date"}),
    "x": Role("x", "x, x axis, x position, x start, left", "y end", NUMBER),
    "y": Role("y", "y, y axis, y position, y start, top", "end", NUMBER),
    "date": Role("Date, if apart", "date", holds=frozenset({"date"}), common=False),
    "recording": Role(
        "Recording, if there are several", "recording id, recording", "measure", common=False
    ),
    "box_width": Role("Width of a box whose left edge is x", "width", holds=NUMBER, common=False),
    "box_height": Role("Height of a box whose top is y", "height", holds=NUMBER, common=False),
}


def refine(table: Table, proposal: Proposal) -> None:
    if not any("left" in column.words for column in proposal.of("x")):
        # A scanner gives a person's own width and height.
        proposal.drop("box_width", "box_height")
    found = dict(zip(layouts.known_layout(table), table.header, strict=False))
    if found:
        proposal.drop(*ROLES)
    elif layouts.is_unnamed(table):
        found = roles_by_values(table)
    for role, column in found.items():
        if role in ROLES:
            proposal.choose(role, [free for free in proposal.free() if free.name == column])
    if any(column.looks == "instant" for column in proposal.of("time")):
        proposal.drop("date")


def are_plainly_tracks(proposal: Proposal) -> bool:
    """Taps may have x and y too, but they have cards or stations. So may rides, at their start;
    a simulator that writes each step so is known by its smooth paths."""
    table = proposal.table
    if layouts.is_unnamed(table):
        return bool(layouts.known_layout(table))
    said = {word for column in survey(table).values() for word in column.words}
    if not {"track", "time"} <= proposal.found or said & {"card", "station", "line", "fare"}:
        return False
    if any("start" in column.words for column in proposal.of("time", "x", "y")):
        return {"x", "y"} <= proposal.found and bool(roles_by_values(table))
    return bool(proposal.found & {"x", "y"})
