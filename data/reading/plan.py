"""Decide how one table is to be read: its kind, its columns' roles and its options."""

from collections.abc import Mapping, Sequence
from typing import cast

from ridelens.data.errors import InputError
from ridelens.data.reading.choosing import choose_kind
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.options import ONE_FILE_ONLY, DateOrder
from ridelens.data.reading.proposal import propose
from ridelens.data.reading.table import Table, layout
from ridelens.data.rules import Rules
from ridelens.data.store.manifest import Source

AUTO = "auto"


def check_kind(kind: str) -> None:
    if kind != AUTO and kind not in kinds():
        raise InputError(f"There is no kind {kind}. Choose from: {', '.join([*kinds(), AUTO])}.")


def make_plan(
    table: Table,
    kind: str = AUTO,
    columns: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
    earlier: Sequence[Source] = (),
    rules: Rules | None = None,
) -> Plan:
    """What the user says comes first, then what held for an earlier file with these columns."""
    check_kind(kind)
    alike = [s for s in earlier if layout(s.header) == table.layout and kind in (AUTO, s.kind)]
    given, answers, hint = dict(columns or {}), dict(answers or {}), None
    doubt = None
    if kind == AUTO:
        kind, doubt = (alike[-1].kind, None) if alike else choose_kind(table, given)
        # In a mixture of files, a role that the user names is meant for those that can take it.
        every_role = {role for each in kinds().values() for role in each.roles}
        given = {
            role: column
            for role, column in given.items()
            if role not in every_role
            or (role in kinds()[kind].roles and (not column or table.find(column)))
        }
    if alike:
        last = alike[-1]
        moved = {table.find(column) for column in given.values()}
        kept = {r: c for r, c in last.columns.items() if not c or table.find(c) not in moved}
        given = kept | given
        answers = {k: v for k, v in last.options.items() if k not in ONE_FILE_ONLY} | answers
        hint = cast(DateOrder | None, last.options.get("date_order"))
    declaration = kinds()[kind]
    options = declaration.options()
    options = options.with_text({k: v for k, v in answers.items() if k in options.specs()})
    proposal = propose(table, declaration, given)
    return Plan(
        table, declaration, proposal, options, hint, bool(alike), {}, rules or Rules(), doubt
    )
