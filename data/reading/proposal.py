"""Propose a role for each column of a table, for any kind: first by name, then by its values."""

from collections.abc import Mapping

from ridelens.data.errors import InputError
from ridelens.data.reading import standards
from ridelens.data.reading.declarations import Kind, Proposal
from ridelens.data.reading.roles import LABEL, TIME, Role
from ridelens.data.reading.survey import Column, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import senses

VAGUE = ("type", "id", "user", "action", "x", "y")
"""Signs that count only in a name that says nothing else."""


def propose(table: Table, kind: Kind, given: Mapping[str, str] | None = None) -> Proposal:
    """Complete the roles that were `given`; a role given as '' stays empty."""
    proposal = _as_given(table, kind, given or {})
    standard = standards.of(table)
    if standard and kind.name in standard.roles:
        for role, names in standard.roles[kind.name].items():
            listed = [survey(table)[c] for c in map(table.find, names.split()) if c]
            proposal.choose(role, [column for column in listed if len(column.values)][:1])
        return proposal
    if kind.spread:
        proposal.spread = [c for c in kind.spread(table) if c not in proposal.columns.values()]
    for role, description in kind.roles.items():
        name = table.find(role)
        named = [column for column in proposal.free() if column.name == name]
        proposal.choose(role, [c for c in named if _may_hold(table, role, description, c)])
    for role, description in kind.roles.items():
        scores = {column: _score(description, column) for column in proposal.free()}
        top = max(scores.values(), default=0)
        best = [column for column, score in scores.items() if score == top > 0]
        proposal.choose(role, _untied(description, best))
    if kind.refine:
        kind.refine(table, proposal)
    return proposal


def _untied(description: Role, best: list[Column]) -> list[Column]:
    """Of columns whose names fit equally well: one, if it makes no difference which."""
    if description.holds == LABEL:
        best = [column for column in best if not column.words & {"?", "action"}] or best
    are_one = all(len(c.values) > 2 and c.distinct != 2 and c.goes_with(best[0]) for c in best)
    is_one = (description.any_will_do or are_one) and "instant" not in description.holds
    return best[:1] if is_one else best


def _as_given(table: Table, kind: Kind, given: Mapping[str, str]) -> Proposal:
    proposal = Proposal(table, given=set(given))
    for role, name in given.items():
        if role not in kind.roles:
            raise InputError(
                f"{kind.name} have no role {role}. Choose from: {', '.join(kind.roles)}."
            )
        if name:
            if (column := table.find(name)) is None:
                listed = ", ".join(table.header)
                raise InputError(f"{table.name} has no column {name}. It has: {listed}.")
            proposal.columns[role] = column
    return proposal


def _may_hold(table: Table, role: str, description: Role, column: Column) -> bool:
    """A column named exactly as its role is trusted, unless it is plainly something else."""
    others = [other.words for other in survey(table).values() if other is not column]
    if role in ("start", "end", "time"):
        return column.looks in ("instant", "clock") or not any({role, "time"} <= w for w in others)
    if role in ("origin", "destination", "station"):
        side = {"origin": "start", "destination": "end"}.get(role, role)
        return not any({side, "id"} <= words <= {side, "station", "id"} for words in others)
    if role in ("date", "end_date"):
        return column.looks not in ("empty", "instant")
    return column.looks != "empty"


def _score(description: Role, column: Column) -> float:
    if column.looks not in description.holds or column.words & set(description.unless.split()):
        return 0
    if description.holds == LABEL and column.looks == "clock" and "minute" in column.says:
        return 0
    if description.holds == TIME and column.looks == "number" and "time" not in column.words:
        # A bare number is a time only if it is large enough to hold a date too.
        usual = column.numbers.median()
        if not (usual > 1e9 or (usual > 29_000 and usual % 1)):
            return 0
    for rank, sign in enumerate(filter(None, description.signs.split(","))):
        needed = set(sign.split())
        extra = sum(not sense & needed for sense in senses(column.name))
        if needed <= column.words and not (extra and sign.strip() in VAGUE):
            return 100 - 2 * rank - 1.5 * extra
    return 0
