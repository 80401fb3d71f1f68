"""Pick files, look at how they will be read, and load them."""

from collections import defaultdict

import streamlit as st

from ridelens.data import loading
from ridelens.data.errors import InputError, Question, RidelensError
from ridelens.data.progress import portion
from ridelens.data.reading.plan import Plan, make_plan
from ridelens.data.reading.table import Table
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.ui import blocks, state
from ridelens.ui.data_page import mapping
from ridelens.ui.data_page.intake import Intake

LOADS_DONE = "loads-done"
"""Part of the pickers' keys, so that they are empty again after a load."""
JUST_LOADED = "just-loaded"


def add_files(workspace: Workspace, dataset: Dataset | None) -> bool:
    """Returns whether files are waiting to be loaded."""
    turn = st.session_state.get(LOADS_DONE, 0)
    left, right = st.columns([3, 2])
    uploads = left.file_uploader(
        "Drop rides, taps, stations, counts or tracks here, all at once",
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
        return False

    intake = Intake.of_browser(workspace)
    with blocks.progress() as progress:
        tables, faults = intake.stage(intake.files(uploads, folder), progress)
    for path, fault in faults.items():
        blocks.notice(str(fault), "error")
        if path in intake.encodings or "encoding" in str(fault):
            mapping.choose_encoding(intake, [path], intake.encodings.get(path))
    if not tables:
        return True

    alike: dict[frozenset[str], list[Table]] = defaultdict(list)
    for table in tables:
        alike[table.layout].append(table)
    guesses = [make_plan(group[0]) for group in alike.values()]
    with st.container(border=True):
        name, is_new, go = _target(workspace, dataset, guesses, bool(faults))
        outcome = st.container()
    earlier = loading.earlier_sources(workspace, name) if name in workspace.names() else []
    plans: list[Plan] = []
    for guess, group in zip(guesses, alike.values(), strict=True):
        with st.container(border=True):
            plans += mapping.card(intake, group, earlier, loading.is_bystander(guess, guesses))
    if go:
        with outcome:
            _load(workspace, name, is_new, plans, intake)
    elif any(intake.questions.values()):
        with outcome:
            blocks.notice("Answer the question below, then press Load.", "warning")
    return True


def _target(
    workspace: Workspace, dataset: Dataset | None, guesses: list[Plan], blocked: bool
) -> tuple[str, bool, bool]:
    """Files go to the open dataset if they look like more of it; otherwise to a new one."""
    choices, fits = ["new"], False
    if dataset and not dataset.manifest.made_up:
        choices.append("open")
        travel = [plan for plan in guesses if plan.kind in ("rides", "taps")]
        known = all(make_plan(p.table, earlier=dataset.manifest.sources).remembered for p in travel)
        fits = known or not dataset.facts.rides
    where, naming, button = st.columns([2, 2, 1], vertical_alignment="bottom")
    wording = {"new": "A new dataset", "open": "The open dataset"}
    is_new = (
        where.radio("Load into", choices, int(fits), wording.__getitem__, horizontal=True) == "new"
    )
    if is_new or dataset is None:
        free = (f"My data {n}".removesuffix(" 1") for n in range(1, 1000))
        name = naming.text_input("Its name", next(n for n in free if not workspace.has(n))).strip()
    else:
        name = naming.text_input("Open dataset", dataset.name, disabled=True)
    go = button.button("Load", type="primary", width="stretch", disabled=blocked)
    if blocked:
        blocks.note("Remove or mend the file named above first.")
    return name, is_new, go


def _load(workspace: Workspace, name: str, is_new: bool, plans: list[Plan], intake: Intake) -> None:
    try:
        if not plans:
            raise InputError("Every file is left out, so there is nothing to load.")
        if workspace.has(name) and is_new:
            raise InputError(f"There is a dataset called {name} already. Choose another name.")
        with blocks.progress() as progress, workspace.scratch() as scratch:
            ready = loading.read_plans(plans, scratch, portion(progress, 0, 0.5))
            dataset = loading.add(workspace, name, ready, progress=portion(progress, 0.5, 1))
    except RidelensError as error:
        if isinstance(error, Question) and not error.is_role:
            layout = next(plan.table.layout for plan in plans if plan.table.name == error.about)
            if error.option not in intake.questions[layout]:
                intake.questions[layout][error.option] = error.with_traceback(None)
                st.rerun()
        blocks.notice(f"{error} Nothing was loaded.", "error")
        return
    intake.finish()
    if is_new:
        state.switch_to(dataset.name)
    st.session_state[LOADS_DONE] = st.session_state.get(LOADS_DONE, 0) + 1
    st.session_state[JUST_LOADED] = True
    st.rerun()
