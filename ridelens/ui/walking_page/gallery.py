"""Flagged walks, each with its picture and its reason."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ridelens.analytics.walking import timing, wording
from ridelens.analytics.walking.analysis import Walking
from ridelens.data import words
from ridelens.data.store.workspace import Workspace
from ridelens.figures import walking_details as figures
from ridelens.ui import blocks, exhibits
from ridelens.ui.walking_page import editing

ACROSS, ON_A_PAGE = 3, 6


def _overruled(walks: pd.DataFrame) -> pd.Series:
    """These keep their place in a list, so that a slip can be seen and undone."""
    return (walks.decided_by == "corrected") & (walks.abnormal != walks.automatic)


SELECTIONS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "Flagged walks": lambda walks: walks.abnormal | _overruled(walks),
    "Stays": lambda walks: walks.stay,
    "Pacing": lambda walks: walks.pacing,
    "Loops": lambda walks: walks.lapping,
    "Detours": lambda walks: walks.inefficiency,
    "Normal walks": lambda walks: ~walks.abnormal | _overruled(walks),
    "Corrected walks": lambda walks: walks.decided_by == "corrected",
    "Where the rules disagree": lambda walks: walks.abnormal != walks.by_rules,
}


def gallery(workspace: Workspace, result: Walking) -> None:
    which, search, turn = st.columns(3)
    selection = which.selectbox("Show", list(SELECTIONS))
    track = search.text_input("Or find a track", placeholder="Its id").strip()
    walks = result.shown[SELECTIONS[selection](result.shown)]
    if track:
        walks = result.routed[(result.routed.id == track) | (result.routed.track == track)]
    if walks.empty:
        blocks.notice(f"No walk with a route has the id {track}." if track else "There are none.")
        return
    pages = -(-len(walks) // ON_A_PAGE)
    key = f"gallery-{result.dataset.name}-{result.settings.walk_route}-{selection}-{track}"
    st.session_state[key] = min(st.session_state.get(key, 1), pages)
    page = turn.number_input(f"Page, of {pages:,}", 1, pages, key=key)
    blocks.note(
        f"{words.count(len(walks), 'walk')}, each from its ring to its square; an orange disc marks "
        "a stay. Your corrections are stored, and outrank the rules and the model."
    )
    shown = walks.iloc[(page - 1) * ON_A_PAGE : page * ON_A_PAGE]
    for at, walk in enumerate(shown.itertuples()):
        if at % ACROSS == 0:
            places = st.columns(ACROSS, border=True)
        with places[at % ACROSS]:
            blocks.heading(walk.route)
            exhibits.chart(figures.one_walk(result, walk.Index), f"walk-{at}")
            ended = timing.clock(walk.end, walk.is_clock)
            blocks.note(wording.why(walk), f"Track {walk.track}, ended {ended}.")
            editing.correct_label(workspace, result, walk.Index)
