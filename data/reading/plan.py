"""How one table is to be read, and what reading it found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from ridelens.data.errors import InputError
from ridelens.data.reading import proposal
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.options import ONE_FILE_ONLY, DateOrder, ReadOptions
from ridelens.data.reading.table import Table, layout
from ridelens.data.store.manifest import Source

AUTO = "auto"


@dataclass(frozen=True)
class Plan:
    table: Table
    kind: str
    proposal: proposal.Proposal
    options: ReadOptions
    order_hint: DateOrder | None = None
    """How dates ran in other files with these columns."""
    remembered: bool = False

    @property
    def columns(self) -> dict[str, str]:
        """Each role's column. Raises a Question while one is open."""
        return proposal.confirm(self.table, self.kind, self.proposal)

    @property
    def fits(self) -> bool:
        return proposal.missing_role(self.kind, self.proposal) is None


@dataclass
class Reading:
    """What reading a table found out, beside the rows that it wrote."""

    rows: int = 0
    hourly: bool = False
    date_order: DateOrder | None = None
    notes: list[str] = field(default_factory=list)


def check_kind(kind: str) -> None:
    if kind != AUTO and kind not in kinds():
        raise InputError(f"There is no kind {kind}. Choose from: {', '.join([*kinds(), AUTO])}.")


def make_plan(
    table: Table,
    kind: str = AUTO,
    columns: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
    earlier: Sequence[Source] = (),
) -> Plan:
    """What the user says comes first, then what held for an earlier file with these columns."""
    check_kind(kind)
    alike = [s for s in earlier if layout(s.header) == table.layout and kind in (AUTO, s.kind)]
    given, answers, hint = dict(columns or {}), dict(answers or {}), None
    if kind == AUTO:
        kind = alike[-1].kind if alike else proposal.guess_kind(table)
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
    options = kinds()[kind].options()
    options = options.with_text({k: v for k, v in answers.items() if k in options.specs()})
    return Plan(table, kind, proposal.propose(table, kind, given), options, hint, bool(alike))
