import re

from ridelens.data.counts import headings
from ridelens.data.counts.options import CountOptions
from ridelens.data.counts.reader import read_counts
from ridelens.data.reading import roles
from ridelens.data.reading.declarations import Kind, Proposal
from ridelens.data.reading.proposal import looks_like, propose
from ridelens.data.reading.roles import NO_PLACE, NUMBER, Role
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import key, meanings

ROLES = {
    "station": Role("Station", "station id, station, station name, name", NO_PLACE),
    "time": Role("Time", "time, start time", "id end", roles.TIME),
    "date": Role("Date, if apart", "date, start date", "end type", roles.DATE),
    "entries": Role("Entries", holds=NUMBER),
    "exits": Role("Exits", holds=NUMBER),
    "direction": Role("Entry or exit"),
    "count": Role("Count, if in one column", "riders", "fare time", NUMBER),
    "line": roles.LINE,
    "name": Role("Station name", "station name, name, station", f"id {NO_PLACE}", common=False),
    "level": Role("Indent, in a pivot table", holds=NUMBER, common=False),
}
AMOUNTS = r"entries|exits|boardings|alightings|entradas|salidas|ridership|^count$|인원|승객|客流"
"""Names that mean a number of people, and never the place or time of one ride."""


def _share_of_times(table: Table, column: str) -> float:
    values = table.sample[column].dropna().head(300)
    if values.empty or looks_like(values) == "number":
        return 0
    return float(values.map(lambda text: headings.span(text) is not None).mean())


def _refine(table: Table, proposal: Proposal) -> None:
    columns, sample = proposal.columns, table.sample
    by_day = headings.day_columns(table)
    wide = headings.hour_columns(table) or by_day
    looks = {column: looks_like(sample[column]) for column in table.header if column not in wide}

    def drop(*names: str) -> None:
        for role in set(names) - proposal.given:
            columns.pop(role, None)
            proposal.rivals.pop(role, None)

    def free(*kinds: str) -> list[str]:
        left = [column for column in looks if column not in columns.values()]
        return [column for column in left if not kinds or looks[column] in kinds]

    def choose(role: str, found: list[str]) -> None:
        if found and role not in {*proposal.given, *columns, *proposal.rivals}:
            if len(found) == 1:
                columns[role] = found[0]
            else:
                proposal.rivals[role] = found

    drop("count", *(role for role, column in columns.items() if column in wide))
    if wide:
        drop("entries", "exits")
    else:
        for role in ("entries", "exits"):
            named = [c for c in free("number") if headings.direction_of(c) == role]
            choose(role, [c for c in named if not {"time", "station", "id"} & set(meanings(c))])
    if {"entries", "exits"} & {*columns, *proposal.rivals}:
        drop("direction")
    else:
        choose("direction", _direction_columns(table, free("text", "number")))

    if "time" not in proposal.given and looks.get(columns.get("time", "")) == "date":
        columns.setdefault("date", columns.pop("time"))
    if "date" not in proposal.given and looks.get(columns.get("date", "")) == "instant":
        columns.setdefault("time", columns.pop("date"))
    if not by_day:
        choose("time", free("instant"))
        if looks.get(columns.get("time", "")) != "instant":
            choose("date", free("date"))
    if by_day or not wide:
        choose("time", [column for column in free() if _share_of_times(table, column) > 0.25])
        choose("time", [c for c in free("number") if meanings(c) == ("time",)])
    if by_day and "station" in columns and _share_of_times(table, columns["station"]) > 0.25:
        choose("time", [columns["station"]])
    if by_day and "time" in columns and not free("text"):
        # One column of labels holds both: each station's name, with its times below.
        choose("station", [columns["time"]])
    if by_day and columns.get("station") == columns.get("time"):
        choose("level", [c for c in free("number") if sample[c].dropna().str.len().max() == 1])
    choose("station", [c for c in free("text", "number") if meanings(c) == ("id",)])
    if not wide and not {"entries", "exits"} & {*columns, *proposal.rivals}:
        numbers = [c for c in free("number") if not {"id", "lat", "lon"} & set(meanings(c))]
        choose("count", [c for c in numbers if "riders" in meanings(c)] or numbers)


def _direction_columns(table: Table, columns: list[str]) -> list[str]:
    """Those whose values say so; failing that, one that is named so and has two values."""
    seen = {column: table.sample[column].dropna().unique() for column in columns}
    few = [column for column in columns if 0 < len(seen[column]) <= 4]
    telling = [
        c for c in few if 2 * sum(map(bool, map(headings.direction_of, seen[c]))) > len(seen[c])
    ]
    named = [c for c in few if len(seen[c]) == 2 and set(meanings(c)) <= {"action", "type"}]
    return telling or named


def _recognises(table: Table) -> bool:
    said = [set(meanings(column)) for column in table.header]
    wide = headings.hour_columns(table) or headings.day_columns(table)
    plainly = wide or any(re.search(AMOUNTS, key(column)) for column in table.header)
    of_rides = table.find("destination") or any(
        "card" in words or {"end", "station"} <= words for words in said
    )
    if not wide and (of_rides or not (plainly or any("riders" in words for words in said))):
        return False
    proposal = propose(table, COUNTS)
    found = {*proposal.columns, *proposal.rivals}
    # Rides may have a number of riders too, but not a direction beside it.
    counted = plainly or ({"direction", "count"} <= found and not any("user" in w for w in said))
    return bool(
        counted
        and "station" in found
        and found & {"time", "date"}
        and not table.find("destination")
    )


COUNTS = Kind(
    "counts",
    "Counts: entries and exits by station and hour",
    ROLES,
    (("station",), ("time", "date")),
    read_counts,
    writes=("counts", "places"),
    options=CountOptions,
    recognises=_recognises,
    refine=_refine,
)
KINDS = [COUNTS]
