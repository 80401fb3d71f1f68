"""What became of the rows, and what should be looked into."""

import pandas as pd
import streamlit as st

from ridelens.analytics.quality.analysis import Quality
from ridelens.data import loading, reasons, words
from ridelens.data.store.workspace import Workspace
from ridelens.ui import access, blocks


def rows(result: Quality) -> None:
    facts, funnel = result.dataset.facts, result.funnel.set_index("step").rows
    counts = {
        "Rows read": funnel["read"],
        "Kept": funnel["kept"],
        "Set aside": funnel["read"] - funnel["kept"],
    }
    blocks.numbers({label: f"{n:,}" for label, n in (counts | {"Rides": facts.rides}).items()})
    if facts.set_aside:
        why = [
            (
                reason.capitalize(),
                count,
                words.percent(count, funnel["read"]),
                reasons.EXPLANATIONS[reason],
            )
            for reason, count in facts.set_aside.items()
        ]
        st.dataframe(
            pd.DataFrame(why, columns=["Set aside because", "Rows", "Share", "Meaning"]),
            hide_index=True,
            column_config={"Rows": st.column_config.NumberColumn(format="localized")},
        )
        if access.can_edit():
            blocks.download(
                lambda: result.set_aside,
                "set_aside",
                "Download the rows set aside, with their reasons",
            )
    blocks.note(*result.notes)


def data_check(result: Quality) -> None:
    blocks.heading("Data check")
    with st.spinner("Checking the data"):
        warnings = result.warnings
    for check, message in warnings.itertuples(index=False):
        blocks.notice(message, "warning", check)
    if warnings.empty:
        blocks.notice("No missing days, dark stations or impossibly busy cards were found.", "good")


def spellings(workspace: Workspace, result: Quality) -> None:
    unlisted = result.unlisted
    if unlisted.empty:
        blocks.notice("No station of the rides is missing from a station list.", "good")
        return
    blocks.note(
        "These stations are in the rides but not in the station list. Tick those that are "
        "another spelling of the listed station beside them."
    )
    offered = unlisted.sort_values("suggestion", key=pd.isna, kind="stable")
    edited = st.data_editor(
        offered[["sure", "station", "suggestion_name", "rides"]],
        hide_index=True,
        placeholder="",
        disabled=["station", "suggestion_name", "rides"],
        key=f"merges-{result.dataset.version}",
        column_config={
            "sure": st.column_config.CheckboxColumn("Merge", width="small"),
            "station": "In the rides",
            "suggestion_name": "In the list",
            "rides": st.column_config.NumberColumn("Boardings and exits", format="localized"),
        },
    )
    ticked = offered[edited.sure].dropna(subset="suggestion")
    if st.button(
        f"Merge {words.count(len(ticked), 'spelling')}", type="primary", disabled=ticked.empty
    ):
        with blocks.progress() as progress:
            merges = dict(zip(ticked.station, ticked.suggestion, strict=True))
            loading.merge_stations(workspace, result.dataset.name, merges, progress)
        st.rerun()
