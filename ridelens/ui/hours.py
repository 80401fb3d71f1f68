"""One-click times and types of day for the shared filters, and a player that steps through hours."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.sources import RiderSource
from ridelens.data.days import HOLIDAY, WEEKEND, WORKING
from ridelens.ui import controls, state

SPANS = {
    "All day": (),
    "Morning 06–10": (6, 7, 8, 9),
    "Midday 10–16": tuple(range(10, 16)),
    "Evening 16–20": (16, 17, 18, 19),
}
DAYS = {"Working days": (), "Weekends": (WEEKEND,), "Every day": (WORKING, WEEKEND, HOLIDAY)}
PLAYING = "playing"
SECONDS_AN_HOUR = 1.2


def bar(result: RiderAnalysis, playable: Sequence[int] = ()) -> None:
    """For a page whose figures are of a mean day, which by default is a working day."""
    now, source = state.current(Filters), result.selection.source

    def pause() -> None:
        st.session_state[PLAYING] = False

    def toggle() -> None:
        playing = st.session_state[PLAYING] = not st.session_state.get(PLAYING)
        if playing and (len(now.hours) != 1 or now.hours[0] == playable[-1] % 24):
            state.put("hours", playable[0])

    with st.container(horizontal=True, vertical_alignment="center"):
        if getattr(result, "has_hours", "hours" in source.has):
            _buttons("Time of day", SPANS, now.hours, _store_hours, on_pick=pause)
        if _has_unlike_days(source):
            is_working = now.is_of_working_days(result.dataset)
            _buttons("Type of day", DAYS, () if is_working else now.day_types, _store_days)
        if len(playable) > 1:
            playing = st.session_state.get(PLAYING)
            icon = ":material/pause:" if playing else ":material/play_arrow:"
            st.button(
                "Pause" if playing else "Play the day", key="play", icon=icon, on_click=toggle
            )


def _buttons(
    label: str,
    choices: Mapping[str, tuple],
    now: tuple,
    store: Callable[[str | None], None],
    **more: Callable[[], None],
) -> None:
    widget = partial(st.segmented_control, label, list(choices), label_visibility="collapsed")
    shown = next((name for name, value in choices.items() if value == now), None)
    controls.choice(widget, label.replace(" ", "-"), shown, store, **more)


def _has_unlike_days(source: RiderSource) -> bool:
    dates = source.whole_days() if "dates" in source.has else []
    return len(set(source.dataset.calendar.is_working(dates))) > 1


def _store_hours(choice: str | None) -> None:
    state.put("hours", SPANS[choice or "All day"], ())


def _store_days(choice: str | None) -> None:
    state.put("day_types", DAYS[choice or "Working days"], ())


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
