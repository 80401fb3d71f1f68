"""A dataset's rules, and making, repairing and deleting datasets."""

from typing import Any

import streamlit as st

from ridelens.data import loading
from ridelens.data.errors import BadSetting, RidelensError
from ridelens.data.rules import Rules
from ridelens.data.settings import as_text
from ridelens.data.store import mending
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.ui import blocks, controls, state
from ridelens.ui.data_page import place_pickers


def rules(workspace: Workspace, dataset: Dataset) -> None:
    blocks.note("Rules apply to all of the dataset's rows, and can be changed back at any time.")
    now = dataset.rules
    options = {
        "exclude_types": sorted({*dataset.facts.rider_types, *now.exclude_types}),
        "merges": list(now.merges),
    }
    # Outside the form, since the regions and zones on offer follow the country.
    place = st.session_state.setdefault(
        f"place-{dataset.version}", {"country": now.country, "timezone": now.timezone}
    )
    pickers = (place_pickers.country, place_pickers.region, place_pickers.time_zone)
    for column, picker in zip(st.columns(3, gap="large"), pickers, strict=True):
        with column:
            picker(place, "rules")
    picked: dict[str, Any] = dict(place)
    others = {name: spec for name, spec in Rules.specs().items() if name not in place}
    with st.form(f"rules-{dataset.version}", border=False):
        places = st.columns(3, gap="large")
        for at, (name, spec) in enumerate(others.items()):
            value, key = getattr(now, name), f"rule-{dataset.version}-{name}"
            with places[at * 3 // len(others)]:
                if spec.is_list and not spec.choices and name not in options:
                    picked[name] = st.text_input(
                        spec.label, as_text(value), key=key, help=spec.help
                    )
                else:
                    st.session_state.setdefault(key, list(value) if spec.is_list else value)
                    extra = {"placeholder": "None"} if spec.is_list else {}
                    picked[name] = controls.widget_for(spec, options.get(name, ()))(
                        key=key, **extra
                    )
        if st.form_submit_button("Apply the rules", type="primary"):
            texts = {name: as_text(value) for name, value in picked.items()}
            try:
                with blocks.progress() as progress:
                    loading.change_rules(
                        workspace, dataset.name, lambda old: old.with_text(texts), progress
                    )
            except BadSetting as error:
                blocks.notice(f"{error.labelled} Nothing was changed.", "error")
            except RidelensError as error:
                blocks.notice(str(error), "error")
            else:
                st.rerun()


def datasets(workspace: Workspace, name: str | None) -> None:
    with (
        st.popover("New dataset", icon=":material/add:", width="stretch"),
        st.form("new", border=False),
    ):
        new = st.text_input("Name").strip()
        if st.form_submit_button("Create", type="primary"):
            try:
                state.switch_to(loading.create(workspace, new).name)
                st.rerun()
            except RidelensError as error:
                blocks.notice(str(error), "error")
    if name:
        _repair(workspace, name)
        with st.popover(
            "Delete this dataset", icon=":material/delete:", width="stretch", key=f"delete-{name}"
        ):
            blocks.note(f"Delete {name} for good? The files that it was loaded from stay.")
            if st.button("Delete for good", type="primary", key=f"confirm-delete-{name}"):
                workspace.delete(name)
                state.switch_to(None)
                st.rerun()
    if not workspace.has("demo") and st.button("Make the demo city", width="stretch"):
        from ridelens.data.demo.generate import make_demo

        with blocks.progress() as progress:
            state.switch_to(make_demo(workspace, progress=progress)[0].name)
        st.rerun()


def _repair(workspace: Workspace, name: str) -> None:
    with st.popover("Repair", icon=":material/build:", width="stretch", key=f"repair-{name}"):
        blocks.note("Checks the dataset's stored files, and builds its rides again from them.")
        discard = st.checkbox(
            "Take out files whose stored copy is damaged",
            key=f"discard-{name}",
            help="For files that you no longer have. If you have them, load them again instead.",
        )
        if st.button("Check and repair", type="primary", key=f"confirm-repair-{name}"):
            try:
                before = workspace.open(name)
                with blocks.progress() as progress:
                    after = loading.repair(workspace, name, discard, progress)
            except RidelensError as error:
                blocks.notice(str(error), "error")
            else:
                blocks.notice(mending.outcome(before, after), "good")
