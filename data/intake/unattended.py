"""Read files by what flags say of them, where nobody can be asked along the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ridelens.data import countries
from ridelens.data.disk import patiently
from ridelens.data.errors import InputError, Question
from ridelens.data.intake.answers import Instructions, names_table
from ridelens.data.intake.opening import Stager
from ridelens.data.intake.planning import Planner
from ridelens.data.intake.readings import Ready, TableReader
from ridelens.data.progress import Progress, portion
from ridelens.data.reading.plan import AUTO
from ridelens.data.reading.table import Table
from ridelens.data.rules import Rules
from ridelens.data.store.manifest import Load


@dataclass(frozen=True)
class Batch:
    """The files of one load, read."""

    ready: Sequence[Ready]
    left_out: Sequence[str]
    tables: Sequence[Table]
    """One for each of `ready`. Their staged rows are gone."""


def read_files(
    paths: Sequence[Path],
    instructions: Instructions,
    loads: Sequence[Load],
    rules: Rules,
    scratch: Path,
    progress: Progress,
) -> Batch:
    """Raises what is wrong with the first bad file, or else the first Question."""
    opened = Stager(scratch).open(paths, instructions.encoding_of, portion(progress, 0, 0.5))
    several = len(opened.tables) + len(opened.faults) > 1
    if opened.faults:
        _raise_first(list(opened.faults.values()), several)
    instructions.check_files([table.name for table in opened.tables])
    _check_columns(instructions, opened.tables)

    unsaid = {name for name in opened.among_others if not instructions.gives_kind_of(name)}
    groups = Planner(loads, rules).plan(
        opened.tables, instructions.about, unsaid, portion(progress, 0.5, 0.6)
    )
    by_name = {draft.name: draft for group in groups for draft in group}
    drafts = [by_name[table.name] for table in opened.tables]
    wanted = [draft for draft in drafts if not draft.left_out]
    if not wanted:
        raise InputError("Every file is left out, so there is nothing to load.")
    if questions := [draft.question for draft in wanted if draft.question]:
        _raise_first(questions, several)

    outcomes = TableReader(scratch).read(wanted, portion(progress, 0.6, 1))
    if problems := [outcome for outcome in outcomes if isinstance(outcome, InputError)]:
        for problem in problems:
            if isinstance(problem, Question) and problem.option == "timezone":
                problem.example = next(iter(countries.zones(rules.country)), problem.example)
        _raise_first(problems, several)
    for table in opened.tables:
        patiently(table.path.unlink)
    return Batch(
        [outcome for outcome in outcomes if isinstance(outcome, Ready)],
        [draft.name for draft in drafts if draft.left_out] + opened.passed_over,
        [draft.plan.table for draft in wanted],
    )


def _raise_first(problems: Sequence[InputError], one_of_several: bool) -> NoReturn:
    """A fault comes before a question, since mending the file may settle that."""
    questions = [problem for problem in problems if isinstance(problem, Question)]
    for fault in problems:
        if not isinstance(fault, Question):
            raise fault
    first, *others = questions
    if first.about and first.option not in Rules.model_fields:
        first.one_of_several = one_of_several
        first.also_about = [other.about for other in others if other.is_like(first)]
    raise first


def _check_columns(instructions: Instructions, tables: Sequence[Table]) -> None:
    """In a mixture, a column that is named for all files may be in none."""
    general = {} if instructions.for_all.kind == AUTO else {"*": instructions.for_all}
    for pattern, answers in [*general.items(), *instructions.by_file.items()]:
        named = [table for table in tables if names_table(pattern, table.name)]
        for column in filter(None, answers.columns.values()):
            if not any(table.find(column) for table in named):
                listed = ", ".join(named[0].header)
                raise InputError(f"{named[0].name} has no column {column}. It has: {listed}.")
