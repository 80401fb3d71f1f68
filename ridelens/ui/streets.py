"""Where the streets under maps come from."""

import os
from functools import cache
from urllib.parse import urlsplit

import pydeck
import streamlit as st

from ridelens.data.store.dataset import Dataset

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
        host = urlsplit(_styles()["light"]).hostname
        st.toggle(
            "Streets under the maps",
            True,
            key=SWITCH,
            persist_state="session",
            help=f"Your browser fetches them from `{host}`, which sees the area in view but no data.",
        )


def under(dataset: Dataset) -> dict[str, str] | None:
    """For each theme, pydeck's description of a map of streets. Without them, the browser asks no
    outside host."""
    if dataset.manifest.made_up or not st.session_state.get(SWITCH, True):
        return None
    return {theme: _described(style) for theme, style in _styles().items()}


@cache
def _described(style: str) -> str:
    return pydeck.Deck(map_provider="maplibre", map_style=style).to_json()
