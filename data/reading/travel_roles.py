"""The roles in rides and taps that follow from values, and what such a reading would leave
unexplained."""

import itertools

import pandas as pd

from ridelens.data.reading import directions
from ridelens.data.reading.declarations import Proposal
from ridelens.data.reading.survey import Column, are_unique, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import key, side, words_of

ON_A_GRID = r"(?:^|[ T])\d\d?(?:[:h][0-5][05](?::00(?:\.0+)?)?)?(?: ?[AaPp][Mm]|Z|[+-][\d:]+)?$"
"""A time on the five minutes, or a bare hour."""


def refine_rides(table: Table, proposal: Proposal) -> None:
    timed = proposal.free("instant") or proposal.free("clock")
    if len(timed) == 2 and not {"start", "end"} & {*proposal.columns, *proposal.given}:
        for start, end in itertools.permutations(timed):
            if _follows(end, start):
                proposal.drop("start", "end")
                proposal.choose("start", [start])
    both_ends(proposal)
    _times(proposal, "start")
    for start in proposal.of("start"):
        if "destination" in proposal.found:
            proposal.choose("end", [c for c in proposal.free(start.looks) if _follows(c, start)])
        # An 'arrival time' may be the arrival at the boarding stop, which is no end.
        if any("arri" in key(end.name) and _precedes(end, start) for end in proposal.of("end")):
            proposal.drop("end")
        _origin_by_word(proposal, start)
    _weight(proposal)


def _origin_by_word(proposal: Proposal, start: Column) -> None:
    """Of two columns of stations, the origin shares a word with the start, in any language."""
    tied = [survey(proposal.table)[name] for name in proposal.rivals.get("origin", [])]
    origins = [c for c in tied if set(words_of(c.name)) & set(words_of(start.name)) - {"column"}]
    if len(tied) == 2 and len(origins) == 1 and tied[0].shares_values(tied[1]):
        proposal.drop("origin", "destination")
        proposal.choose("origin", origins)
        proposal.choose("destination", [column for column in tied if column not in origins])
        ends = [column for column in proposal.free(start.looks) if _follows(column, start)]
        proposal.choose("end", ends)


def refine_taps(table: Table, proposal: Proposal) -> None:
    if telling := [column for column in survey(table).values() if _holds_actions(column)]:
        held = [role for role, name in proposal.columns.items() if name == telling[0].name]
        proposal.drop("direction", *held)
        proposal.choose("direction", [column for column in proposal.free() if column in telling])
    _times(proposal, "time")
    _weight(proposal)
    if {"station", "lat"} & proposal.found:
        proposal.drop("trip", "position")


def both_ends(proposal: Proposal) -> None:
    """Two columns with the same values are where riders come from and go to."""
    labels = [c for c in proposal.free("text", "number") if not c.says and not c.may_be_riders]
    tied = [survey(proposal.table)[name] for name in proposal.rivals.get("origin", [])]
    if len(tied) == 2 and tied[0].shares_values(tied[1]) and not _are_one(*tied):
        proposal.choose("destination", tied)
    if "destination" in proposal.found and "origin" in proposal.found:
        return
    for role, other in (("origin", "destination"), ("destination", "origin")):
        for known in proposal.of(other):
            proposal.choose(
                role, [c for c in labels if c.looks == "text" and c.shares_values(known)]
            )
    if not {"origin", "destination"} & proposal.found:
        for pair in itertools.combinations([c for c in labels if c.looks == "text"], 2):
            if pair[0].shares_values(pair[1]) and not _are_one(*pair):
                proposal.choose("origin", list(pair))
                proposal.choose("destination", list(pair))


def _are_one(a: Column, b: Column) -> bool:
    """As a name in two languages is."""
    return bool((a.cells == b.cells).mean() > 0.3 and a.goes_with(b))


def _holds_actions(column: Column) -> bool:
    if column.looks != "text" or column.distinct > 20:
        return False
    said = set(map(directions.meaning, column.values.unique()))
    return "entry" in said and bool(said & {"exit", "other", "void"})


def _times(proposal: Proposal, start: str) -> None:
    if any("action" in column.words and not column.names_cards for column in proposal.of("card")):
        proposal.drop("card")
    proposal.choose(start, proposal.free("instant") or proposal.free("clock"))
    for column in proposal.of(start):
        if column.looks == "instant":
            proposal.drop("date", "end_date")
        else:
            proposal.choose("date", proposal.free("date"))


def _as_times(*columns: Column) -> pd.DataFrame:
    pairs = pd.concat([column.cells for column in columns], axis=1, keys=["a", "b"]).dropna()
    if columns[0].looks == "number":
        return pairs.apply(pd.to_numeric, errors="coerce")
    return pairs.apply(lambda text: text.str.replace(r"\b(\d)\b", r"0\1", regex=True))


def _precedes(column: Column, start: Column) -> bool:
    pairs = _as_times(column, start)
    return column.looks == start.looks and len(pairs) >= 20 and (pairs.a < pairs.b).mean() > 0.25


def _follows(column: Column, start: Column) -> bool:
    """Whether a second column of times is later than the start, and mostly on the same day."""
    if column.looks == "number" or column.words & {"start", "scheduled"}:
        return False
    pairs = _as_times(column, start)
    days = pairs.apply(lambda text: text.str.replace(r"\d\d:\d\d.*", "", regex=True))
    varies = column.distinct >= start.distinct / 2
    return bool(varies and (pairs.a > pairs.b).mean() >= 0.7 and (days.a == days.b).mean() >= 0.7)


def _weight(proposal: Proposal) -> None:
    """Numbers beside one row for each place and time are riders, whatever they are called."""
    numbers = [column for column in proposal.free() if column.may_be_riders]
    named = [c for c in numbers if c.names_riders and side(c.name) != "exits"]
    if is_tabulated(proposal):
        proposal.choose("riders", named)
        open_to = numbers
    else:
        # A party is small. Larger numbers beside single rides may be weights, or a card's tally.
        proposal.choose(
            "riders", [c for c in named if c.numbers.median() <= 3 and "?" not in c.words]
        )
        open_to = named
    if open_to and "riders" not in proposal.found | proposal.given:
        if (
            len(open_to) == 1
            and open_to == named
            and "card" not in proposal.found
            and "?" not in named[0].words
        ):
            proposal.choose("riders", named)
        else:
            proposal.rivals["riders"] = [*(column.name for column in open_to), ""]


def is_tabulated(proposal: Proposal) -> bool:
    """Whether the times are those of intervals, and no card or arrival marks a row as one rider's."""
    times = proposal.of("start", "time")
    if not times or "card" in proposal.found or {"end", "destination"} <= proposal.found:
        return False
    return all(map(is_on_grid, [times[0], *proposal.of("end")]))


def is_on_grid(times: Column) -> bool:
    if times.looks == "number":
        return bool(times.is_within(0, 30) or (times.numbers % 5 == 0).all())
    return (
        bool(times.says and times.looks == "text")
        or times.values.str.contains(ON_A_GRID).mean() >= 0.9
    )


def travel_objection(proposal: Proposal) -> str | None:
    if any(column.looks == "date" for column in proposal.of("start", "time")):
        return "it has dates but no times of day"
    places = [
        *proposal.of("origin_lat", "lat"),
        *(c for c in proposal.free("text") if "name" in c.words),
    ]
    is_bare = not proposal.found & {"card", "end", "destination"}
    if is_bare and len(places) > 1 and all(are_unique([place]) for place in places[:2]):
        return "each of its rows is another place"
    for column in [] if "destination" in proposal.found else proposal.free("text", "number"):
        if {"end", "station"} <= column.words and column.distinct > 1:
            return f"it has destinations in {column.name}"
    if objection := calls_objection(proposal):
        return objection
    weights = [*proposal.of("riders"), *(c for c in proposal.free() if c.may_be_riders)]
    if weights and is_tabulated(proposal) and (weights[0].numbers != 1).mean() > 0.5:
        return f"it has numbers in {weights[0].name} for whole intervals of time"
    return None


def calls_objection(proposal: Proposal) -> str | None:
    """Why the rows are of vehicles or of stops, and not of riders who go from one to another."""
    numbers = [column for column in survey(proposal.table).values() if column.looks == "number"]
    if {side(c.name) for c in numbers if c.names_riders and c.may_be_riders} >= {
        "entries",
        "exits",
    }:
        return "it counts both ons and offs"
    if "card" not in proposal.found and (loads := [c for c in numbers if "load" in c.words]):
        return f"it has the load of vehicles in {loads[0].name}"
    return None
