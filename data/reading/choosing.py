"""What a table holds: the first kind whose reading accounts for what is there."""

from collections.abc import Mapping

from ridelens.data.errors import Question
from ridelens.data.reading import gtfs, standards
from ridelens.data.reading.declarations import Kind, Proposal
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.proposal import propose
from ridelens.data.reading.table import Table

BY_DETAIL = ("visits", "flows", "counts", "rides", "taps", "totals", "stations")
"""The kinds that have no plain mark. Of two that account for a table, the first explains more."""
MOST_UNREAD = 3
ALIKE: dict[tuple[str, ...], str] = {
    ("districts", "zones"): "Its shapes may be in degrees or in metres.",
    ("walls", "gates"): "Its lines may bar the way, or be where people are counted.",
}


def choose_kind(table: Table, given: Mapping[str, str]) -> tuple[str, Question | None]:
    """The likeliest kind, and the question to ask unless it accounts for the table."""
    if gtfs.is_staged(table.header):
        return "stations", None
    named = {role: column for role, column in given.items() if column and table.find(column)}
    able = {name: kind for name, kind in kinds().items() if named.keys() <= kind.roles.keys()}
    able = able or kinds()
    standard = standards.of(table)
    marked = [
        n for n, kind in able.items() if not standard and kind.recognises and kind.recognises(table)
    ]
    if doubt := ALIKE.get(tuple(marked)):
        return marked[0], _question(table, doubt, marked)
    if marked:
        return marked[0], None
    own = [name for name in (standard.roles if standard else ()) if name in able]
    order = own or [name for name in BY_DETAIL if name in able] or list(able)
    proposals = {
        name: propose(
            table,
            able[name],
            {r: c for r, c in given.items() if r in able[name].roles and (not c or r in named)},
        )
        for name in order
    }
    fitting = [name for name in order if not able[name].missing_role(proposals[name])]
    objections = {name: None if own else _objection(able[name], proposals[name]) for name in order}
    if accounted := [name for name in fitting if not objections[name]]:
        if {"rides", "taps"} <= set(accounted[:2]) and _are_taps(
            proposals["rides"], proposals["taps"]
        ):
            return "taps", None
        return accounted[0], None
    possible = [name for name in order if not objections[name]] or order
    likeliest = max(possible, key=lambda name: _likeness(able[name], proposals[name]))
    if own or len(order) == 1:
        return likeliest, None
    if "tracks" in able and not able["tracks"].missing_role(propose(table, able["tracks"])):
        likeliest = "tracks"
    cause = "Its columns do not say."
    nearest = max(fitting, key=lambda name: len(proposals[name].columns), default=None)
    if nearest and proposals[nearest].columns:
        cause = f"It is not plainly {nearest}, since {objections[nearest]}."
        likeliest = likeliest if likeliest == "tracks" else nearest
    return likeliest, _question(table, cause, [likeliest, *BY_DETAIL, *kinds()])


def _question(table: Table, cause: str, names: list[str]) -> Question:
    choices = {name: kinds()[name].label for name in names}
    return Question(f"What does {table.name} hold? {cause}", "kind", choices)


def _objection(kind: Kind, proposal: Proposal) -> str | None:
    unread = [column for column in proposal.free() if column.is_unnamed and column.distinct > 1]
    if len(unread) > MOST_UNREAD and all(column.is_unnamed for column in proposal.free()):
        return f"{len(unread)} of its columns have no name and would go unread"
    return kind.objects(proposal) if kind.objects else None


def _likeness(kind: Kind, proposal: Proposal) -> tuple[float, int]:
    return -len(kind.missing_roles(proposal)) / len(kind.required), len(proposal.found)


def _are_taps(rides: Proposal, taps: Proposal) -> bool:
    if "direction" in taps.found and "card" in taps.found and "destination" not in rides.found:
        return True
    return not rides.found & {"end", "destination"} and not taps.table.find("origin")
