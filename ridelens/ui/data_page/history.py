"""A dataset's loads: how each file was read, and undoing one."""

import streamlit as st

from ridelens.data import loading, words
from ridelens.data.errors import RidelensError
from ridelens.data.intake.accounts import like_sources
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Load
from ridelens.data.store.workspace import Workspace
from ridelens.ui import blocks
from ridelens.ui.data_page.card import account

UNDOING = "undoing"
"""The version of the dataset and the number of the load whose Undo waits to be confirmed."""


def loads(workspace: Workspace, dataset: Dataset) -> None:
    in_force = {source.id for source in dataset.manifest.sources}
    for load in reversed(dataset.manifest.loads):
        with st.container(border=True):
            _title_and_undo(workspace, dataset, load)
            for group in like_sources([own for own in load.sources if own.id in in_force]):
                blocks.note(f"{group.names}: {group.size}." if group.accounts else group.names)
                account(group)
            if gone := [source.name for source in load.sources if source.id not in in_force]:
                blocks.note(f"Loaded again or replaced since: {words.listing(gone)}.")


def _title_and_undo(workspace: Workspace, dataset: Dataset, load: Load) -> None:
    this, key = (dataset.version, load.number), f"{dataset.version}-{load.number}"
    left, right = st.columns([4, 1], vertical_alignment="center")
    with left:
        blocks.heading(f"Load {load.number}", f"{words.date(load.at)}, {load.at:%H:%M}")
    if right.button("Undo", f"undo-{key}", icon=":material/undo:", width="stretch"):
        st.session_state[UNDOING] = this
    if st.session_state.get(UNDOING) != this:
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        blocks.notice(
            f"Take the rows of load {load.number} out of the dataset? Your files are not touched.",
            "warning",
        )
        confirmed = st.button("Undo this load", f"confirm-undo-{key}", type="primary")
        st.button("Keep it", f"keep-{key}", on_click=st.session_state.pop, args=(UNDOING, None))
    if confirmed:
        try:
            with blocks.progress() as progress:
                loading.undo(workspace, dataset.name, load.number, progress)
        except RidelensError as error:
            blocks.notice(str(error), "error")
        else:
            st.rerun()
