"""The way from a station or line on any page to its own page, and from there to an analysis."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from ridelens.analytics.model.network import stations
from ridelens.data.store.dataset import Dataset
from ridelens.ui import state

OPEN, WANTED = "open", "page-wanted"
SETTING_OF = {"station": "station", "line": "line_shown"}


def to(page: str, values: Mapping[str, Any]) -> None:
    """For a callback: open this page, with these settings, in the run that follows."""
    for name, value in values.items():
        state.put(name, value)
    st.session_state[WANTED] = page


def to_subject(dataset: Dataset, subject: Sequence[str]) -> None:
    """'station' or 'line', and its id. One that has no riders has no page."""
    kind, own = subject
    known = stations(dataset.with_documents())
    if (
        own in (dataset.facts.lines if kind == "line" else known.index[known.used])
        and kind in SETTING_OF
    ):
        to(kind, {SETTING_OF[kind]: own})


def follow() -> None:
    if page := st.session_state.pop(WANTED, None):
        st.switch_page(f"pages/{page}.py")
