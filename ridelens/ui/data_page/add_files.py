"""Pick files, see how they were read, and load them."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from ridelens.data import loading, words
from ridelens.data.errors import InputError, Question, RidelensError
from ridelens.data.intake import accounts, replacing
from ridelens.data.intake.planning import Draft
from ridelens.data.intake.readings import Ready
from ridelens.data.progress import portion
from ridelens.data.reading import encodings
from ridelens.data.reading.plan import AUTO
from ridelens.data.rules import Rules
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.ui import blocks, state
from ridelens.ui.data_page import card, columns, target
from ridelens.ui.data_page.intake import Intake
from ridelens.ui.data_page.target import Target

LOADS_DONE = "loads-done"
"""Part of the pickers' keys, so that they are empty again after a load."""
JUST_LOADED = "just-loaded"

Outcomes = Mapping[str, Ready | InputError]


def add_files(workspace: Workspace, dataset: Dataset | None) -> str:
    """Returns what the user has to do next, if files are waiting to be loaded."""
    turn = st.session_state.get(LOADS_DONE, 0)
    left, right = st.columns([3, 2])
    uploads = left.file_uploader(
        "Drop rides, taps, counts, tables of flows, stations or tracks here, all at once",
        accept_multiple_files=True,
        key=f"uploads-{turn}",
        help="CSV, Excel, Parquet, JSON, gzip, zip or a GTFS feed.",
    )
    folder = right.text_input(
        "Or, for large files, name a folder on this computer",
        key=f"folder-{turn}",
        placeholder="The folder's full path, then Enter",
    )
    folder = folder.strip().strip('"')
    if not uploads and not folder:
        Intake.finish()
        return ""

    intake = Intake.of_browser(workspace)
    with blocks.progress() as progress:
        opened = intake.open(uploads, folder, progress)
    with st.container():
        _unopened(intake)
    if not opened.tables:
        return _next_step(list(opened.faults.values()))

    into, button = target.choose(workspace, dataset, intake)
    said = st.container()
    groups, outcomes = _read(intake, into)
    ready = [outcome for outcome in outcomes.values() if isinstance(outcome, Ready)]
    problems = [*opened.faults.values(), *_note_questions(intake, groups, outcomes, into, ready)]
    pressed = button.button(
        "Load", type="primary", width="stretch", disabled=bool(problems) or not ready
    )

    for drafts in sorted(groups, key=partial(_rank, intake)):
        with st.container(border=True, key=f"card-{intake.dialogue(drafts[0].plan.table).key}"):
            card.card(intake, drafts, outcomes, alone=len(groups) == 1)
    blocks.note(accounts.left_out(opened.passed_over))
    if pressed and ready and not problems:
        left_out = [draft.name for drafts in groups for draft in drafts if draft.left_out]
        with said:
            _load(workspace, into, ready, left_out + opened.passed_over, intake)
    return _next_step(problems) if problems or ready else "Every file is left out."


def _rank(intake: Intake, drafts: Sequence[Draft]) -> tuple[bool, bool, int]:
    """Cards with questions come first, and stay there when answered. Then the largest."""
    dialogues = [intake.dialogue(draft.plan.table) for draft in drafts]
    has_asked = any(own.needed_help or own.asked.keys() - own.brought_up for own in dialogues)
    return drafts[0].left_out, not has_asked, -sum(draft.plan.table.rows for draft in drafts)


def _unopened(intake: Intake) -> None:
    for file, fault in intake.opened.faults.items():
        if isinstance(fault, Question):
            blocks.notice(str(fault), "warning", "Question")
            readings = fault.choices or encodings.ENCODINGS
        else:
            blocks.notice(str(fault), "error")
            readings = (
                encodings.ENCODINGS if file in intake.encodings or "encoding" in str(fault) else {}
            )
        if readings:
            alike = [
                other
                for other, own in intake.opened.faults.items()
                if other == file or _asks_the_same(own, fault)
            ]
            columns.choose_encoding(
                readings, None, alike, file, partial(card.set_encoding, intake, alike)
            )


def _asks_the_same(one: InputError, other: InputError) -> bool:
    """Whether two files show the very same names, in each encoding."""
    return (
        isinstance(one, Question) and isinstance(other, Question) and one.choices == other.choices
    )


def _read(intake: Intake, into: Target) -> tuple[list[list[Draft]], Outcomes]:
    tables = intake.opened.tables
    answers = {table.name: intake.dialogue(table).answers for table in tables}
    # A card shows what is left out, so any file may be until the user says what it holds.
    undecided = {name for name, said in answers.items() if said.kind == AUTO}
    planner = intake.planner(into.dataset, into.rules)
    with blocks.progress() as progress:
        groups = planner.plan(tables, answers.__getitem__, undecided, portion(progress, 0, 0.1))
        by_name = {draft.name: draft for drafts in groups for draft in drafts}
        wanted = [by_name[name] for name in answers if not by_name[name].left_out]
        outcomes = intake.reader.read(wanted, portion(progress, 0.1, 1))
    return groups, {draft.name: outcome for draft, outcome in zip(wanted, outcomes, strict=True)}


def _note_questions(
    intake: Intake,
    groups: Sequence[Sequence[Draft]],
    outcomes: Outcomes,
    into: Target,
    ready: Sequence[Ready],
) -> list[InputError]:
    """Tell each table's dialogue what is open. Returns all that holds up the load."""
    problems: list[InputError] = []
    in_force = into.dataset.manifest.sources if into.dataset else []
    given, refused = intake.refused or (None, None)
    if given != _given(into, ready):
        refused = None
    for drafts in groups:
        for draft in drafts:
            dialogue, outcome = intake.dialogue(draft.plan.table), outcomes.get(draft.name)
            own: list[Question] = []
            if isinstance(outcome, InputError):
                problems.append(outcome)
                if card.is_about_columns(outcome):
                    intake.dialogue(drafts[0].plan.table).needed_help = True
                elif isinstance(outcome, Question) and outcome.option not in Rules.model_fields:
                    own = [outcome]
            elif outcome:
                own = list(filter(None, [replacing.question(outcome.source, in_force)]))
                if refused and refused.about in ("", draft.name):
                    own.append(refused)
                problems += own
            dialogue.note_open(own)
    return problems


def _given(into: Target, ready: Sequence[Ready]) -> object:
    """What a build goes by."""
    return into.dataset, into.rules, [item.source for item in ready]


def _next_step(problems: Sequence[InputError]) -> str:
    if faults := [problem for problem in problems if not isinstance(problem, Question)]:
        return f"{words.count(len(faults), 'file')} cannot be read. See why below."
    if problems:
        return "Answer what is asked below, then press Load."
    return "Check how your files were read, then press Load."


def _load(
    workspace: Workspace, into: Target, ready: Sequence[Ready], left_out: list[str], intake: Intake
) -> None:
    try:
        if into.dataset is None and workspace.has(into.name):
            raise InputError(f"There is a dataset called {into.name} already. Choose another name.")
        with blocks.progress() as progress:
            dataset = loading.add(
                workspace, into.name, ready, into.changes, progress, left_out=left_out
            )
    except RidelensError as error:
        if isinstance(error, Question) and error.about in (
            "",
            *(item.source.name for item in ready),
        ):
            intake.refused = _given(into, ready), error.with_traceback(None)
            st.rerun()
        blocks.notice(f"{error} Nothing was loaded.", "error")
        return
    Intake.finish()
    if into.dataset is None:
        state.switch_to(dataset.name)
    st.session_state[LOADS_DONE] = st.session_state.get(LOADS_DONE, 0) + 1
    st.session_state[JUST_LOADED] = True
    st.rerun()
