"""How each table of a load is to be read. Tables with the same columns are read alike."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ridelens.data import words
from ridelens.data.errors import Question
from ridelens.data.intake import memory
from ridelens.data.intake.answers import LEAVE_OUT, NOTHING, Answers
from ridelens.data.intake.memory import Memory
from ridelens.data.progress import Progress, silent
from ridelens.data.reading import together
from ridelens.data.reading.declarations import NO_COLUMN, Plan, Proposal
from ridelens.data.reading.plan import AUTO, make_plan, roles_meant_for
from ridelens.data.reading.survey import survey
from ridelens.data.reading.table import Table
from ridelens.data.rules import Rules
from ridelens.data.store.manifest import Load

FEW_ROWS = 10
"""A table of notes may hold a few numbers, such as the year or a total."""


@dataclass(frozen=True)
class Draft:
    """A table's plan, and how it came about."""

    plan: Plan
    kind_chosen: bool = False
    memory: Memory | None = None
    left_out: bool = False
    looks: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.plan.table.name

    @property
    def question(self) -> Question | None:
        """What the table holds, or else which columns have the roles that are open."""
        if doubt := self.plan.doubt:
            question = Question(str(doubt), "kind", doubt.choices | {LEAVE_OUT: NOTHING})
        elif self.plan.open_role:
            question = _about_roles(self.plan)
        else:
            return None
        question.about = self.name
        return question


class Planner:
    """Plans tables for one dataset. A plan is kept while the answers about its table stay."""

    def __init__(self, loads: Sequence[Load], rules: Rules) -> None:
        self.loads, self.rules = loads, rules
        self._kept: dict[tuple[object, ...], Draft] = {}
        self._looks: dict[object, tuple[str, ...]] = {}

    def plan(
        self,
        tables: Sequence[Table],
        answers_about: Callable[[str], Answers],
        among_others: Collection[str] = (),
        progress: Progress = silent,
    ) -> list[list[Draft]]:
        """A list of drafts for each set of like tables. Of those `among_others`, any that fit no
        kind and can hold no riders are left out."""
        said = {
            table.name: _meant_for(table, answers_about(table.name), table.name in among_others)
            for table in tables
        }
        groups: list[list[Draft]] = []
        for group in self._like_tables(tables, said):
            largest = max(group, key=lambda table: table.rows)
            model = self._draft(largest, said[largest.name], None)
            groups.append([])
            for table in group:
                progress(sum(map(len, groups)) / len(tables), "Looking at the columns")
                own = model if table is largest else self._draft(table, said[table.name], model)
                groups[-1].append(own)

        sorted_out = [
            [replace(draft, left_out=True) for draft in drafts]
            if all(d.name in among_others and _is_bystander(d, said[d.name]) for d in drafts)
            else drafts
            for drafts in groups
        ]
        return groups if all(drafts[0].left_out for drafts in sorted_out) else sorted_out

    def _like_tables(
        self, tables: Sequence[Table], said: Mapping[str, Answers]
    ) -> list[list[Table]]:
        alike: dict[tuple[object, ...], list[Table]] = defaultdict(list)
        for table in tables:
            if table.path not in self._looks:
                self._looks[table.path] = memory.looks(table)
            # Walls, zones and districts have the same columns, and differ in their shapes.
            own = table.name if table.find("geometry") else ""
            columns = table.layout, self._looks[table.path], said[table.name].about_columns
            alike[(*columns, own)].append(table)
        return list(alike.values())

    def _draft(self, table: Table, answers: Answers, model: Draft | None) -> Draft:
        options = tuple(sorted(answers.options.items()))
        key = (
            table.path,
            table.name,
            answers.about_columns,
            options,
            model and model.plan.table.path,
        )
        if key not in self._kept:
            draft = self._like(model, table, answers) if model else self._own(table, answers)
            self._kept[key] = replace(draft, looks=self._looks[table.path])
        return self._kept[key]

    def _own(self, table: Table, answers: Answers) -> Draft:
        """What the user says comes first, then what held for an earlier file with these columns."""
        if answers.kind == LEAVE_OUT:
            return Draft(make_plan(table, rules=self.rules), left_out=True)
        kind, given = answers.kind, dict(answers.columns)
        meant = roles_meant_for(table, given) if kind == AUTO else given
        recalled = memory.recall(table, self._looks[table.path], self.loads, kind)
        if recalled and kind == AUTO and not recalled.kind_holds(table, meant):
            recalled = None
        chosen = kind != AUTO or bool(meant) or bool(recalled and recalled.source.kind_chosen)
        if recalled:
            if kind == AUTO:
                kind = recalled.source.kind
                given = roles_meant_for(table, given, kind)
            given = recalled.roles(table, given) | given
        return Draft(self._plan(table, kind, given, answers, recalled), chosen, recalled)

    def _like(self, model: Draft, table: Table, answers: Answers) -> Draft:
        """The kind and roles are those of the largest like table. The answers are its own."""
        kind = model.plan.kind
        recalled = model.memory and memory.recall(table, self._looks[table.path], self.loads, kind)
        written = together.form(model.plan, table)
        is_written_alike = written and written == together.form(model.plan, model.plan.table)
        proposal = replace(model.plan.proposal, table=table) if is_written_alike else None
        plan = self._plan(table, kind, model.plan.proposal.with_unused, answers, recalled, proposal)
        if doubt := model.plan.doubt:
            text = str(doubt).replace(model.name, table.name)
            plan = replace(plan, doubt=Question(text, doubt.option, doubt.choices))
        return replace(model, plan=plan, memory=recalled)

    def _plan(
        self,
        table: Table,
        kind: str,
        given: dict[str, str],
        answers: Answers,
        recalled: Memory | None,
        proposal: Proposal | None = None,
    ) -> Plan:
        earlier = {
            k: v
            for k, v in (recalled.answers if recalled else {}).items()
            if k not in answers.options
        }
        plan = make_plan(table, kind, given, {**earlier, **answers.options}, self.rules, proposal)
        return replace(plan, recalled=earlier)


def _meant_for(table: Table, answers: Answers, among_others: bool) -> Answers:
    """Roles that are named for a whole folder or workbook are not about its notes."""
    if among_others and not any(map(table.find, filter(None, answers.columns.values()))):
        return replace(answers, columns={r: c for r, c in answers.columns.items() if not c})
    return answers


def _about_roles(plan: Plan) -> Question:
    """One question for every role that has no column, or several."""
    table, proposal, roles = plan.table, plan.proposal, plan.declaration.roles
    lacking = plan.declaration.missing_roles(proposal)
    candidates = proposal.rivals | {role: list(table.header) for role in lacking}
    labels = words.listing((f"the {roles[role].label.lower()}" for role in candidates), 12)
    text = (
        f"which column holds {labels}?" if len(candidates) == 1 else f"which columns hold {labels}?"
    )
    if not proposal.rivals:
        which = "Which one is it?" if len(lacking) == 1 else "Which ones are they?"
        text = f"no column was recognised as {labels}. {which}"
    offered = [name for name in table.header if any(name in own for own in candidates.values())]
    choices = {column: _described(table, column) for column in offered}
    if any("" in own for own in candidates.values()):
        choices[""] = NO_COLUMN
    question = Question(f"{table.name}: {text}", next(iter(candidates)), choices, is_role=True)
    question.roles = candidates
    if lacking:
        settled = {*candidates, *proposal.found, *proposal.given}
        question.other_roles = [
            name for name, role in roles.items() if role.common and name not in settled
        ]
    return question


def _described(table: Table, column: str) -> str:
    """A column that has no name is known by its values."""
    values = table.sample[column].dropna()
    if memory.has_header(table) or values.empty:
        return column
    return f"such as {words.shorten(values.iloc[0], 30)}"


def _is_bystander(draft: Draft, answers: Answers) -> bool:
    """A sheet of notes, say. What has times, or more than a few numbers, may hold riders, and so
    is asked about."""
    plan, table = draft.plan, draft.plan.table
    if draft.memory or (plan.fits and not plan.doubt):
        return False
    if any(table.find(column) for column in answers.columns.values() if column):
        return False
    columns = survey(table).values()
    if any(column.looks in ("instant", "date", "clock") for column in columns):
        return False
    if len(plan.proposal.columns) > 1 or plan.proposal.spread:
        return False
    numbers = sum(column.looks == "number" for column in columns)
    return not numbers or (numbers == 1 and table.rows <= FEW_ROWS and not plan.fits)
