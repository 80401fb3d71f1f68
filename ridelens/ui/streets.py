"""Where the streets under maps come from."""

import os
from functools import cache
from urllib.parse import urlsplit

import pydeck
import streamlit as st

from ridelens.data.store.dataset import Dataset
from ridelens.ui import pieces

SWITCH = "streets"
OWN_STYLE = "RIDELENS_MAP_STYLE"
OPEN_FREE_MAP = {
    "light": "https://tiles.openfreemap.org/styles/positron",
    "dark": "https://tiles.openfreemap.org/styles/dark",
}


def _styles() -> dict[str, str]:
    return {theme: os.environ.get(OWN_STYLE) or style for theme, style in OPEN_FREE_MAP.items()}


def switch(dataset: Dataset) -> None:
    has_places = dataset.facts.located_stations or dataset.parts("stations", "stations")
    if has_places and not dataset.manifest.made_up:
        _switch()


@st.fragment
def _switch() -> None:
    """It tells the maps itself, so the page is not run again."""
    host = urlsplit(_styles()["light"]).hostname
    are_on = st.toggle(
        "Streets under the maps",
        True,
        key=SWITCH,
        persist_state="session",
        help=f"Your browser fetches them from `{host}`, which sees the area in view but no data.",
    )
    with st.container(key="unseen-streets"):
        pieces.mount("streets", "streets-switched", {"areOn": are_on})


def under(dataset: Dataset) -> dict[str, object] | None:
    """For each theme, pydeck's description of a map of streets, and whether they `areOn`. Otherwise
    the browser asks no outside host."""
    if dataset.manifest.made_up:
        return None
    described = {theme: _described(style) for theme, style in _styles().items()}
    return {**described, "areOn": st.session_state.get(SWITCH, True)}


@cache
def _described(style: str) -> str:
    return pydeck.Deck(map_provider="maplibre", map_style=style).to_json()
