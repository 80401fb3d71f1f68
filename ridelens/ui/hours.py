"""One-click times of day for the shared hours filter, and a player that steps through them."""

import time
from collections.abc import Sequence
from functools import partial

import streamlit as st

from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.sources import sources_of
from ridelens.data.days import WORKING
from ridelens.data.store.dataset import Dataset
from ridelens.ui import controls, state

SPANS = {
    "All day": (),
    "Morning 06–10": (6, 7, 8, 9),
    "Midday 10–16": tuple(range(10, 16)),
    "Evening 16–20": (16, 17, 18, 19),
}
PLAYING = "playing"
SECONDS_AN_HOUR = 1.2


def bar(dataset: Dataset, playable: Sequence[int] = ()) -> None:
    now = state.current(Filters)

    def store(span: str | None) -> None:
        st.session_state[PLAYING] = False
        state.put("hours", SPANS[span or "All day"], ())

    def toggle() -> None:
        playing = st.session_state[PLAYING] = not st.session_state.get(PLAYING)
        if playing and (len(now.hours) != 1 or now.hours[0] == playable[-1] % 24):
            state.put("hours", playable[0])

    with st.container(horizontal=True, vertical_alignment="center"):
        spans = partial(
            st.segmented_control, "Time of day", list(SPANS), label_visibility="collapsed"
        )
        controls.bound(
            spans, "span", next((k for k, v in SPANS.items() if v == now.hours), None), store
        )
        if any("dates" in each.has and len(each.coverage()) > 1 for each in sources_of(dataset)):
            controls.bound(
                partial(st.toggle, "Working days"),
                "working",
                now.is_of_working_days(dataset),
                lambda on: state.put("day_types", (WORKING,) if on else (), ()),
            )
        if len(playable) > 1:
            playing = st.session_state.get(PLAYING)
            icon = ":material/pause:" if playing else ":material/play_arrow:"
            st.button(
                "Pause" if playing else "Play the day", key="play", icon=icon, on_click=toggle
            )


def play_on(playable: Sequence[int]) -> None:
    """At the end of a page: while playing, wait, then run it again on the next hour."""
    if st.session_state.get(PLAYING):
        time.sleep(SECONDS_AN_HOUR)
        clock, now = [hour % 24 for hour in playable], state.current(Filters).hours
        if len(now) == 1 and now[0] in clock[:-1]:
            state.put("hours", clock[clock.index(now[0]) + 1])
        else:
            st.session_state[PLAYING] = False
        st.rerun()
