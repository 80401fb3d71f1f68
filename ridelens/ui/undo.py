"""Take back the last thing that was removed. It is kept for as long as the browser's tab is open."""

from collections.abc import Callable

import streamlit as st

from ridelens.data.errors import RidelensError
from ridelens.ui import access, blocks

REMOVED = "removed"


def remember(place: tuple[str, ...], what: str, restore: Callable[[], object]) -> None:
    """`place` names the dataset, and where on its pages the offer is made."""
    st.session_state.setdefault(REMOVED, {}).setdefault(place, []).append((what, restore))


@access.editors_only
def offer(place: tuple[str, ...]) -> None:
    if not (removed := st.session_state.get(REMOVED, {}).get(place)):
        return
    what, restore = removed[-1]
    with st.container(horizontal=True, vertical_alignment="center"):
        blocks.notice(what)
        is_wanted = st.button("Undo", key=f"undo-{len(removed)}", icon=":material/undo:")
    if is_wanted:
        try:
            restore()
        except RidelensError as error:
            blocks.notice(str(error), "error")
        else:
            removed.pop()
            st.rerun()
