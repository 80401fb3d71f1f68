"""The Walking page's controls for corrections, the model and the picture of the floor plan."""

from functools import partial

import streamlit as st

from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.model import Model
from ridelens.data.errors import InputError, StoreError
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks import documents
from ridelens.data.tracks.documents import FloorPlan
from ridelens.ui import access, blocks, state, undo
from ridelens.ui.walking_page import saving, trainer


@access.editors_only
def correct_label(workspace: Workspace, result: Walking, walk: int) -> None:
    row, name = result.walks.loc[walk], result.dataset.name
    key = f"correct-{result.dataset.version}-{walk}"
    if row.decided_by == "corrected":
        if st.button("Undo the correction", key=f"un{key}", icon=":material/undo:"):
            made = [c for number, c in result.corrections if number == walk]
            with saving.saving():
                documents.correct(workspace, name, [], made)
        return
    with st.container(horizontal=True):
        for label, abnormal in (("It is normal", False), ("It is abnormal", True)):
            if st.button(label, key=f"{key}-{abnormal}"):
                with saving.saving():
                    documents.correct(workspace, name, [result.correction(walk, abnormal)], [])


@access.editors_only
def train_model(workspace: Workspace, result: Walking) -> None:
    name, has_model = result.dataset.name, bool(Model.version(result.dataset))
    with st.container(horizontal=True):
        train = st.button(
            "Train again" if has_model else "Train the models",
            type="primary",
            disabled=trainer.is_running(result),
        )
        forget = has_model and st.button("Remove the model")
    undo.offer((name, "model"))
    if forget:
        with saving.saving():
            _replace_model(workspace, name, None)
    if train:
        with saving.saving():
            trainer.start(workspace, result)


@access.editors_only
def adopt_model(workspace: Workspace, result: Walking) -> None:
    name = result.dataset.name
    with st.expander("Use a model that was trained on another dataset"):
        left, right = st.columns(2)
        others = [n for n in workspace.names() if n != name and _has_model(workspace, n)]
        other = left.selectbox("From the dataset", others, None, disabled=not others)
        upload = right.file_uploader("Or from a downloaded model", "json", max_upload_size=50)
        if st.button("Use this model", disabled=not (other or upload)):
            with saving.saving():
                if upload:
                    _replace_model(workspace, name, Model.parse(upload.getvalue(), upload.name))
                elif other and (model := Model.of(workspace.open(other))):
                    _replace_model(workspace, name, model)


def _replace_model(workspace: Workspace, name: str, new: Model | None) -> None:
    old = Model.of(workspace.open(name))
    if new:
        new.save(workspace, name)
        state.put("decided_by", None)
    else:
        Model.remove(workspace, name)
    if old:
        what = f"The model was {'replaced' if new else 'removed'}."
        undo.remember((name, "model"), what, partial(old.save, workspace, name))


def _has_model(workspace: Workspace, name: str) -> bool:
    try:
        return bool(Model.version(workspace.open(name)))
    except StoreError:
        return False


@access.editors_only
def edit_floor_plan(workspace: Workspace, result: Walking) -> None:
    name, image = result.dataset.name, result.floor_plan
    key = f"plan-{name}-{FloorPlan.version(result.dataset)}"
    with st.expander("A picture of the floor plan"), st.form(key, border=False):
        upload = st.file_uploader(
            "PNG, JPEG or WebP", ["png", "jpg", "jpeg", "webp"], max_upload_size=50
        )
        blocks.note("Where do the picture's edges lie, in the metres of the tracks?")
        edges = saving.edges(
            image.bounds if image else tuple(round(e, 1) for e in result.judge.hall.view), key
        )
        with st.container(horizontal=True):
            save = st.form_submit_button("Save the picture", type="primary")
            remove = st.form_submit_button("Remove the picture", disabled=not image)
        if remove:
            with saving.saving():
                FloorPlan.remove(workspace, name)
        if save:
            with saving.saving():
                if upload:
                    documents.floor_plan(upload.name, upload.getvalue(), edges).save(
                        workspace, name
                    )
                elif image:
                    documents.placed(image.image, edges).save(workspace, name)
                else:
                    raise InputError("Choose a picture first.")
