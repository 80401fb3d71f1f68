"""The roles in tables of counts and flows that follow from values."""

from ridelens.data.counts import amounts, telling, time_roles, wide
from ridelens.data.reading import periods, travel_roles
from ridelens.data.reading.declarations import Proposal
from ridelens.data.reading.survey import Column, are_unique, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import side

NO_STATION = frozenset({"line", "action", "date", "time", "user", "ticket", "fare", "trip"})


def refine_counts(table: Table, proposal: Proposal) -> None:
    if _take_outline(table, proposal):
        return
    for role in ("station", "name", "line"):
        if any(column.says for column in proposal.of(role)):
            # The corner of a wide table may name its columns, above a column of times.
            proposal.drop(role)
    time_roles.propose(proposal)
    if any(
        len(station.values) >= 5 and are_unique([station]) for station in proposal.of("station")
    ):
        for role in ("date", "month", "year"):
            if any(column.distinct > 1 for column in proposal.of(role)):
                # Such as the day on which each station opened, or was surveyed.
                proposal.drop(role)
    if not {"entries", "exits"} & proposal.found:
        proposal.choose("direction", [c for c in proposal.free() if c.tells_sides])
    if _take_places(table, proposal):
        return
    amounts.propose(proposal, "count")
    if "lat" not in proposal.found:
        proposal.choose("point", proposal.free("pair")[:1])
    known = proposal.of(*time_roles.ROLES, "direction", "line")
    if "station" not in proposal.found and not are_unique(known):
        _station(proposal)
    _coded_direction(proposal)


def refine_flows(table: Table, proposal: Proposal) -> None:
    if matrix := wide.matrix(table):
        proposal.drop("origin", "destination", "origin_name", "destination_name")
        proposal.choose("origin", [survey(table)[matrix.labels]])
    else:
        travel_roles.both_ends(proposal)
    time_roles.propose(proposal)
    amounts.propose(proposal, "riders")


def spread_of_flows(table: Table) -> list[str]:
    matrix = wide.matrix(table)
    return list(matrix.columns if matrix else wide.by_time(table))


def _take_outline(table: Table, proposal: Proposal) -> bool:
    """A pivot table with a column for each day: each station's name, with its times below."""
    if not any(when.day and when.year for when in wide.by_time(table).values()):
        return False
    outline = [column for column in survey(table).values() if _holds_stations_and_times(column)]
    if outline:
        proposal.drop("station", "name", "line")
        for role in ("station", "time"):
            proposal.choose(role, outline[:1])
        indents = [c for c in proposal.free("number") if c.values.str.len().max() == 1]
        proposal.choose("level", indents)
    return bool(outline)


def _holds_stations_and_times(column: Column) -> bool:
    if column.looks not in ("text", "clock"):
        return False
    labels = column.values.head(300)
    timed = labels.map(lambda text: periods.read(text)[0].minute is not None)
    return bool(timed.mean() > 0.25 and not labels[~timed].map(wide.is_total).all())


def _take_places(table: Table, proposal: Proposal) -> bool:
    """A table with a column for each station or line."""
    if proposal.spread or proposal.found & set(amounts.ROLES):
        return False
    places = wide.by_place(table, proposal.of(*time_roles.ROLES, "direction"))
    if not any(map(wide.other_words, places)):
        return False
    proposal.drop(*[role for role, name in proposal.columns.items() if name in places])
    proposal.spread = places
    return True


def _station(proposal: Proposal) -> None:
    """With no column named so: the labels that tell most rows apart, unless they describe a line."""
    labels = [c for c in proposal.free("text") if not c.says and not c.tells_sides]
    labels = [c for c in labels if c.distinct > 1 and not c.words & NO_STATION]
    labels = list(filter(telling.may_be_added, labels))
    ids = [c for c in proposal.free("number") if c.words == {"id"} and not c.is_row_number]
    ids = [c for c in ids if not (are_unique([c]) and proposal.found & time_roles.ROLES.keys())]
    lines = proposal.of("line")
    found = [c for c in [*ids, *labels] if all(c.distinct > 1.2 * line.distinct for line in lines)]
    if not found:
        return
    best = max(found, key=lambda column: column.distinct)
    names_modes = best.values.str.contains(amounts.MODES).mean() > 0.5
    if not lines and (names_modes or best.words & {"type", "vehicle", "operator"}):
        proposal.choose("line", [best])
        return
    proposal.choose("station", [best])
    if best.looks == "number":
        proposal.choose("name", [column for column in labels if column.goes_with(best)][:1])


def _coded_direction(proposal: Proposal) -> None:
    """At a station, a column called `direction` with two codes may tell entries from exits."""
    names = [*(column.name for column in proposal.of("count")), *proposal.spread]
    if {"entries", "exits"} & proposal.found:
        proposal.drop("direction")
    elif "station" in proposal.found and "line" not in proposal.found and not any(map(side, names)):
        coded = [c for c in proposal.free() if c.distinct == 2 and c.words == {"action"}]
        proposal.choose("direction", coded)
