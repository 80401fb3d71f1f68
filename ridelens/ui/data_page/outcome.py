"""What became of the rows, and what should be looked into."""

import pandas as pd
import streamlit as st

from ridelens.analytics.model.sources import Detail, RiderSource, sources_of
from ridelens.analytics.quality import checks, set_aside
from ridelens.analytics.quality.analysis import Quality
from ridelens.data import loading, reasons, words
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.ui import access, blocks

SET_ASIDE_TITLES = {
    "file": "File",
    "row": "Row",
    "reason": "Set aside because",
    "start": "Start",
    "end": "End",
    "origin": "From",
    "destination": "To",
    "line": "Line",
    "rider_type": "Fare type",
    "cells": "The whole row",
}


def rows(result: Quality) -> None:
    facts, funnel = result.dataset.facts, result.funnel.set_index("step").rows
    counts = {
        "Rows read": funnel["read"],
        "Kept": funnel["kept"],
        "Set aside": funnel["read"] - funnel["kept"],
    }
    if facts.rides:
        counts["Rides"] = facts.rides
    if counts["Rows read"]:
        blocks.numbers({label: f"{number:,.0f}" for label, number in counts.items()})
    if facts.holdings:
        _counted_riders(result.dataset)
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
            _rows_set_aside(result.dataset)
    blocks.note(*result.notes)


def _rows_set_aside(dataset: Dataset) -> None:
    with st.expander("The first rows set aside, as your files wrote them"):
        rows = set_aside.first_rows(dataset).dropna(axis="columns", how="all")
        st.dataframe(rows.rename(columns=SET_ASIDE_TITLES), hide_index=True, placeholder="")
    blocks.download(
        lambda: set_aside.without_cards(dataset),
        "set_aside",
        "Download the rows set aside, with their reasons",
    )


def _counted_riders(dataset: Dataset) -> None:
    """What the analyses can work from. The mean days of a table have no sum."""

    def total(source: RiderSource, side: Detail) -> str:
        if side not in source.has:
            return "–"
        if source.grain == "typical":
            return "by type of day"
        return f"{source.rows(exits=side == 'exits').total():,.0f}"

    sources = [source for source in sources_of(dataset) if not source.parts]
    held = [
        (
            source.name.capitalize(),
            words.period(source.first_day, source.last_day)
            if source.first_day and source.last_day
            else "Not said",
            total(source, "entries"),
            total(source, "exits"),
        )
        for source in sources
    ]
    titles = ["It holds", "Period", "Boardings or entries", "Exits"]
    st.dataframe(pd.DataFrame(held, columns=titles), hide_index=True)
    if len(sources) > 1:
        blocks.note(
            "These may be the same riders, so they are never added. A page names the one that it uses."
        )


def data_check(result: Quality) -> None:
    blocks.heading("Data check")
    with st.spinner("Checking the data"):
        warnings = result.warnings
    for check, message in warnings.itertuples(index=False):
        blocks.notice(message, "warning", check)
    if not checks.dated_sources(result.dataset):
        blocks.note("No riders have dates, so there are no days to check.")
    elif warnings.empty:
        cards = ["impossibly busy cards"] if result.dataset.facts.with_card else []
        *most, last = ["missing days", "thin days", "dark stations", *cards]
        blocks.notice(f"No {', '.join(most)} or {last} were found.", "good")


def spellings(workspace: Workspace, result: Quality) -> None:
    unlisted = result.unlisted
    if unlisted.empty:
        blocks.notice("No station with riders is missing from a station list.", "good")
        return
    blocks.note(
        "These stations have riders but are not in the station list. Tick those that are "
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
            "station": "In your files",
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
