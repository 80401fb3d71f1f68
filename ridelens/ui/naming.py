"""The dialogue in which users name fare types, lines, areas, segments and clusters."""

from typing import Any

import streamlit as st

from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.names import LONGEST, Subjects
from ridelens.data.errors import RidelensError
from ridelens.data.store.dataset import Dataset
from ridelens.ui import access, blocks

MOST_LISTED = 15
"""Of more subjects than this, the user first picks one."""


@access.editors_only
def button(result: RiderAnalysis) -> None:
    has_own = type(result).subjects is not RiderAnalysis.subjects
    has_any = has_own or result.called.fare_types.shown or result.called.lines.shown
    if has_any and st.button("Your own names", icon=":material/edit:", type="tertiary"):
        _dialogue(result)


@st.dialog("Your own names", width="medium")
def _dialogue(result: RiderAnalysis) -> None:
    every: list[Subjects | None] = [result.called.fare_types, result.called.lines]
    try:
        every.insert(0, result.subjects)
    except RidelensError as error:
        blocks.notice(str(error))
    if not (kinds := [each for each in every if each and each.shown]):
        return
    titles = [f"{each.kind.replace('_', ' ').capitalize()}s" for each in kinds]
    for tab, subjects in zip(st.tabs(titles), kinds, strict=True):
        with tab:
            _form(result.dataset, subjects, getattr(result, "area", None))
    blocks.note("Names are stored with the dataset, for every page, board and file.")


def _form(dataset: Dataset, subjects: Subjects, chosen: Any) -> None:
    keys = list(subjects.shown)
    if len(keys) > MOST_LISTED:
        at = keys.index(chosen) if chosen in keys else 0
        keys = [
            st.selectbox(
                "Which one", keys, at, subjects.shown.__getitem__, f"which-{subjects.kind}"
            )
        ]
    given = {key: subjects.shown[key] if key in subjects.given else "" for key in keys}
    with st.form(f"names-{subjects.kind}", border=False):
        typed = {
            key: st.text_input(
                blocks.as_label(subjects.suggested[key]),
                given[key],
                max_chars=LONGEST,
                key=f"name-{subjects.kind}-{key}-{given[key]}",
                placeholder="Leave it empty to keep this name",
            )
            for key in keys
        }
        if not (st.form_submit_button("Save", type="primary") and access.can_edit()):
            return
    try:
        subjects.rename(dataset, {key: name for key, name in typed.items() if name != given[key]})
    except RidelensError as error:
        blocks.notice(str(error), "error")
    else:
        st.rerun()
