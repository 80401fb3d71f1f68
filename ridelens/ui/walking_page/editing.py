"""Every control of the Walking page that changes stored data."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import shapely
import streamlit as st

from ridelens.analytics.walking import stages, training
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.model import Model
from ridelens.data.errors import InputError, RidelensError, StoreError
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks import documents
from ridelens.data.tracks.documents import DrawnZones, FloorPlan
from ridelens.ui import access, blocks, state, undo

EDGES = ["Left", "Bottom", "Right", "Top"]


@contextmanager
def _saving() -> Iterator[None]:
    """Show the page anew if the change was made, and its cause beside the control if not."""
    try:
        yield
    except RidelensError as error:
        blocks.notice(str(error), "error")
    else:
        st.rerun()


@access.editors_only
def correct_label(workspace: Workspace, result: Walking, walk: int) -> None:
    row, name = result.walks.loc[walk], result.dataset.name
    key = f"correct-{result.dataset.version}-{walk}"
    if row.decided_by == "corrected":
        if st.button("Undo the correction", key=f"un{key}", icon=":material/undo:"):
            made = [c for number, c in stages.corrections(result.dataset) if number == walk]
            with _saving():
                documents.correct(workspace, name, [], made)
        return
    with st.container(horizontal=True):
        for label, abnormal in (("It is normal", False), ("It is abnormal", True)):
            if st.button(label, key=f"{key}-{abnormal}"):
                with _saving():
                    documents.correct(workspace, name, [result.correction(walk, abnormal)], [])


@access.editors_only
def train_model(workspace: Workspace, result: Walking) -> None:
    name, has_model = result.dataset.name, bool(Model.version(result.dataset))
    with st.container(horizontal=True):
        train = st.button("Train again" if has_model else "Train the models", type="primary")
        forget = has_model and st.button("Remove the model")
    undo.offer((name, "model"))
    if forget:
        with _saving():
            _replace_model(workspace, name, None)
    if train:
        with _saving(), blocks.progress() as progress:
            cell_m = result.settings.cell_m
            model = training.train(result.routed, dataset=name, cell_m=cell_m, progress=progress)
            _replace_model(workspace, name, model)


@access.editors_only
def adopt_model(workspace: Workspace, result: Walking) -> None:
    name = result.dataset.name
    with st.expander("Use a model that was trained on another dataset"):
        left, right = st.columns(2)
        others = [n for n in workspace.names() if n != name and _has_model(workspace, n)]
        other = left.selectbox("From the dataset", others, None, disabled=not others)
        upload = right.file_uploader("Or from a downloaded model", "json", max_upload_size=50)
        if st.button("Use this model", disabled=not (other or upload)):
            with _saving():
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
def edit_zones(workspace: Workspace, result: Walking, drawn: Any) -> None:
    """`drawn` is the shape that is selected on the plan, if any."""
    dataset, zones = result.dataset, result.judge.hall.zones
    key = f"{dataset.version}-{DrawnZones.version(dataset)}"
    chosen = st.selectbox("Zone", sorted(zones), None, placeholder="A new zone", key=f"zone-{key}")
    old = zones.get(chosen or "")
    start = drawn or old
    with st.form(f"zone-form-{key}-{chosen}", border=False):
        name = st.text_input("Its name", chosen or "", max_chars=60).strip()
        shown = tuple(round(edge, 2) for edge in start.bounds) if start else (0.0,) * 4
        edges = _edges(shown, f"zone-edges-{key}-{chosen}")
        save = st.form_submit_button("Save the zone", type="primary")
    if save:
        with _saving():
            if name != chosen and name in zones:
                raise InputError(f"There is a zone {name} already. Choose it above to change it.")
            shape = start if start and edges == shown else _fitted(start, edges)
            changes = ({chosen: None} if chosen else {}) | {name: shape}
            documents.change_zones(workspace, dataset, zones, changes)
    if chosen and st.button("Remove the zone", icon=":material/delete:"):
        with _saving():
            documents.change_zones(workspace, dataset, zones, {chosen: None})
    if DrawnZones.version(dataset):
        with st.popover("Discard all edits", icon=":material/undo:", type="tertiary"):
            if st.button("Go back to the loaded or proposed zones"):
                with _saving():
                    DrawnZones.remove(workspace, dataset.name)


def _edges(values: tuple[float, ...], key: str) -> Any:
    places = [*st.columns(2), *st.columns(2)]
    by_label = dict(zip(EDGES, values, strict=True))
    given = {
        label: place.number_input(
            f"{label} (m)", value=by_label[label], step=0.5, key=f"{key}{values}{label}"
        )
        for place, label in zip(places, ("Left", "Right", "Bottom", "Top"), strict=True)
    }
    return tuple(given[label] for label in EDGES)


def _fitted(shape: Any, edges: tuple[float, float, float, float]) -> Any:
    """The shape stretched to these edges; without one, a rectangle."""
    if not shape:
        return shapely.box(*edges)
    (low, high), (new_low, new_high) = np.reshape([shape.bounds, edges], (2, 2, 2))
    return shapely.transform(
        shape, lambda xy: new_low + (xy - low) * (new_high - new_low) / (high - low)
    )


@access.editors_only
def edit_floor_plan(workspace: Workspace, result: Walking) -> None:
    name, image = result.dataset.name, result.floor_plan
    key = f"plan-{name}-{FloorPlan.version(result.dataset)}"
    with st.expander("A picture of the floor plan"), st.form(key, border=False):
        upload = st.file_uploader(
            "PNG, JPEG or WebP", ["png", "jpg", "jpeg", "webp"], max_upload_size=50
        )
        blocks.note("Where do the picture's edges lie, in the metres of the tracks?")
        edges = _edges(
            image.bounds if image else tuple(round(e, 1) for e in result.judge.hall.view), key
        )
        with st.container(horizontal=True):
            save = st.form_submit_button("Save the picture", type="primary")
            remove = st.form_submit_button("Remove the picture", disabled=not image)
        if remove:
            with _saving():
                FloorPlan.remove(workspace, name)
        if save:
            with _saving():
                if upload:
                    documents.floor_plan(upload.name, upload.getvalue(), edges).save(
                        workspace, name
                    )
                elif image:
                    documents.placed(image.image, edges).save(workspace, name)
                else:
                    raise InputError("Choose a picture first.")
