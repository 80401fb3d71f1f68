"""What a kind of table declares, what its reader is given, and what the reader gives back."""

import datetime as dt
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ridelens.data.errors import Question
from ridelens.data.reading.options import DateOrder, ReadOptions
from ridelens.data.reading.roles import Role
from ridelens.data.reading.survey import Column, survey
from ridelens.data.reading.table import Table
from ridelens.data.rules import Rules

NO_COLUMN = "None of them"
WIDE = "wide"
"""In `Kind.required`: the columns of a wide table."""


@dataclass
class Proposal:
    """Which column of a table has which role."""

    table: Table
    columns: dict[str, str] = field(default_factory=dict)
    rivals: dict[str, list[str]] = field(default_factory=dict)
    """Roles left open because several columns fit equally well. '' stands for none of them."""
    given: set[str] = field(default_factory=set)
    """Roles that the user has decided."""
    spread: Collection[str] = ()
    """The columns of a wide table: each holds riders, and its heading says which."""
    several: dict[str, list[str]] = field(default_factory=dict)
    """Roles of riders for which several columns fit, of which the user may add up any."""

    @property
    def with_unused(self) -> dict[str, str]:
        """The columns, and '' for each role that the user wants empty."""
        return dict.fromkeys(sorted(self.given), "") | self.columns

    @property
    def found(self) -> set[str]:
        """The roles that have a column, or several to choose from."""
        return {*self.columns, *self.rivals, *self.several}

    def of(self, *roles: str) -> list[Column]:
        """The columns that have these roles."""
        return [survey(self.table)[self.columns[role]] for role in roles if role in self.columns]

    def free(self, *looks: str) -> list[Column]:
        """The columns that have no role: all of them, or those whose values look like these."""
        taken = {*self.columns.values(), *self.spread}
        free = [column for name, column in survey(self.table).items() if name not in taken]
        return [column for column in free if not looks or column.looks in looks]

    def choose(self, role: str, columns: list[Column]) -> None:
        """Give an open role to the only one of these columns, or leave it to the user."""
        if not columns or role in self.given or role in self.found:
            return
        if all(column.cells.equals(columns[0].cells) for column in columns):
            self.columns[role] = columns[0].name
        else:
            self.rivals[role] = [column.name for column in columns]

    def drop(self, *roles: str) -> None:
        for role in set(roles) - self.given:
            self.columns.pop(role, None)
            self.rivals.pop(role, None)
            self.several.pop(role, None)


@dataclass(frozen=True)
class Kind:
    """A kind of table that can be loaded, such as rides or zones."""

    name: str
    label: str
    roles: dict[str, Role]
    """In the order in which they pick their columns."""
    required: tuple[tuple[str, ...], ...]
    """Each entry is a role, followed by what can stand in for it: a role, several roles that
    together do ("lat lon"), or WIDE."""
    read: Callable[["Plan", Path], "Reading"]
    """Writes the table's typed Parquet files into the folder."""
    writes: tuple[str, ...]
    """The names of those files, without `.parquet`."""
    options: type[ReadOptions] = ReadOptions
    recognises: Callable[[Table], bool] | None = None
    """For a kind that has a plain mark, such as shapes: whether a table has it."""
    spread: Callable[[Table], Collection[str]] | None = None
    """Finds the columns of a wide table, so that they are given no role."""
    refine: Callable[[Table, Proposal], None] | None = None
    """Amends the roles proposed from names, leaving those in `Proposal.given` alone."""
    objects: Callable[[Proposal], str | None] | None = None
    """What a table holds that this reading would not account for, as the end of a sentence."""

    def __post_init__(self) -> None:
        if taken := sorted(self.options.model_fields.keys() & Rules.model_fields.keys()):
            raise ValueError(
                f"The kind {self.name} has an option with the name of a rule: {', '.join(taken)}. "
                "Rename the option, or `--set` would change the rule in its place."
            )

    def missing_role(self, proposal: Proposal) -> str | None:
        """The first required role for which the proposal has no column."""
        return next(iter(self.missing_roles(proposal)), None)

    def missing_roles(self, proposal: Proposal) -> list[str]:
        found = proposal.found | ({WIDE} if proposal.spread else set())
        return [
            role
            for role, *others in self.required
            if not any(found.issuperset(roles.split()) for roles in (role, *others))
        ]


@dataclass(frozen=True)
class Plan:
    """How one table is to be read."""

    table: Table
    declaration: Kind
    proposal: Proposal
    options: ReadOptions
    order_hint: DateOrder | None = None
    """How dates ran in other files with these columns."""
    recalled: Mapping[str, str] = field(default_factory=dict)
    """The answers that were taken over from an earlier file."""
    rules: Rules = field(default_factory=Rules)
    """The dataset's, as they will be after this load."""
    doubt: Question | None = None
    """Asks what the table holds, if no reading accounts for it. `declaration` is the likeliest."""

    @property
    def kind(self) -> str:
        return self.declaration.name

    @property
    def fits(self) -> bool:
        return self.declaration.missing_role(self.proposal) is None

    @property
    def open_role(self) -> Question | None:
        """The question to ask, if a role has several columns to choose from or lacks one."""
        if self.doubt:
            return self.doubt
        table, roles = self.table, self.declaration.roles
        for role, columns in self.proposal.rivals.items():
            text = f"{table.name}: which column holds the {roles[role].label.lower()}?"
            choices = {column: column or NO_COLUMN for column in columns}
            return Question(text, role, choices, is_role=True)
        if lacking := self.declaration.missing_role(self.proposal):
            label = roles[lacking].label.lower()
            text = f"{table.name}: no column was recognised as the {label}. Which one is it?"
            return Question(
                text, lacking, {column: column for column in table.header}, is_role=True
            )
        return None

    @property
    def columns(self) -> dict[str, str]:
        """Each role's column. Raises a Question while one is open."""
        if question := self.open_role:
            raise question
        return self.proposal.columns


@dataclass
class Reading:
    """What reading a table found out, beside the rows that it wrote."""

    rows: int = 0
    hourly: bool = False
    date_order: DateOrder | None = None
    notes: list[str] = field(default_factory=list)
    account: str = ""
    """The reading in a planner's words, with its total, period and busiest hour."""
    unused: tuple[str, ...] | None = None
    """The columns that were not read. By default, those without a role."""
    first_day: dt.date | None = None
    last_day: dt.date | None = None
    stored_days: tuple[dt.date | None, dt.date | None] = (None, None)
    """The first and last date in the stored rows, faulty ones too, if the reader knows them."""
    from_utc: bool = False
    """Whether times were turned from UTC into the dataset's time zone."""
