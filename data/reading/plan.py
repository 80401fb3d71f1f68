"""Decide how one table is to be read: its kind, its columns' roles and its options."""

from collections.abc import Mapping

from ridelens.data.errors import InputError
from ridelens.data.reading.choosing import choose_kind
from ridelens.data.reading.declarations import Plan, Proposal
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.proposal import propose
from ridelens.data.reading.table import Table
from ridelens.data.rules import Rules

AUTO = "auto"


def check_kind(kind: str) -> None:
    if kind != AUTO and kind not in kinds():
        raise InputError(f"There is no kind {kind}. Choose from: {', '.join([*kinds(), AUTO])}.")


def make_plan(
    table: Table,
    kind: str = AUTO,
    columns: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
    rules: Rules | None = None,
    proposal: Proposal | None = None,
) -> Plan:
    """What the user says comes first. The rest is proposed from the table, if no `proposal` is at hand."""
    check_kind(kind)
    given, doubt = dict(columns or {}), None
    if kind == AUTO:
        kind, doubt = choose_kind(table, roles_meant_for(table, given))
        given = roles_meant_for(table, given, kind)
    declaration = kinds()[kind]
    options = declaration.options()
    options = options.with_text({k: v for k, v in (answers or {}).items() if k in options.specs()})
    proposal = proposal or propose(table, declaration, given)
    return Plan(table, declaration, proposal, options, rules=rules or Rules(), doubt=doubt)


def roles_meant_for(table: Table, given: Mapping[str, str], kind: str = AUTO) -> dict[str, str]:
    """In a mixture of files, a role that the user names is meant for those that can take it."""
    every_role = {role for each in kinds().values() for role in each.roles}
    for unknown in given.keys() - every_role:
        raise InputError(
            f"There is no role {unknown}. Choose from: {', '.join(sorted(every_role))}."
        )
    possible = every_role if kind == AUTO else kinds()[kind].roles
    return {
        role: column
        for role, column in given.items()
        if role in possible and (not column or table.find(column))
    }
