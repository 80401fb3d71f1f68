"""The Walking page's tabs, and the controls that choose what its comparisons are of."""

from functools import partial

import numpy as np
import streamlit as st

from ridelens.analytics.walking import periods, timing
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.periods import RecordedPeriod
from ridelens.analytics.walking.topics.stations import halls_beside
from ridelens.data.errors import InputError
from ridelens.ui import blocks, controls, state

TOPICS = {
    "Routes": "routes",
    "Crowding": "crowding",
    "Gates": "gates",
    "Queues": "queues",
    "Before and after": "change",
    "Stations": "stations",
}
TABS = [*TOPICS, "Floor plan", "Flagged walks", "Features", "Classifier", "Zones", "Set aside"]
STEPS = (1, 10, 60, 300, 900, 3600, 86_400)
MOST_STOPS = 150
SIDES = ("walk_before", "walk_after")


def topic() -> str:
    """That of the open tab. A link that names a topic, as a pin does, opens its tab."""
    tabs = {topic: controls.slug(name) for name, topic in TOPICS.items()}
    if (asked := state.values().pop("walk_topic", None)) in tabs:
        state.put(state.TAB, tabs[asked], tabs["routes"])
    return next(
        (own for own, tab in tabs.items() if tab == state.values().get(state.TAB)), "routes"
    )


def drop_stale_periods(result: Walking) -> bool:
    try:
        _ = (result.settings.walk_before or result.settings.walk_after) and result.periods
    except InputError as error:
        state.drop(SIDES[0], str(error))
        state.put(SIDES[1], None)
        return True
    return False


def period_controls(result: Walking) -> None:
    named = periods.named(result.stored.walks)
    for side, period, other in zip(SIDES, result.periods, result.periods[::-1], strict=True):
        label = result.settings.specs()[side].label
        store = partial(_store, result, side, other)
        if len(named) > 1:
            widget = partial(st.selectbox, f"{label}: a recording or file", list(named), None)
            name = next((name for name, own in named.items() if own == period), None)
            controls.bound(widget, f"{side}-name", name, partial(_by_name, named, store))
        _stretch(label, period, periods.read(f"{period.recording}@..", result.stored.walks), store)
    if result.settings.walk_before or result.settings.walk_after:
        st.button("Back to the suggested periods", on_click=_reset, type="tertiary")


def _by_name(named: dict[str, RecordedPeriod], store: partial[None], name: str | None) -> None:
    if name:
        store(named[name])


def _stretch(
    label: str, period: RecordedPeriod, whole: RecordedPeriod, store: partial[None]
) -> None:
    span = whole.end - whole.start
    step = next((step for step in STEPS if span / step <= MOST_STOPS), span // MOST_STOPS)

    def spell(time: float) -> str:
        if not whole.is_clock or step < 60:
            return timing.clock(time, whole.is_clock)
        return f"{timing.moment(time):{'%d %b %H:%M' if span > 80_000 else '%H:%M'}}"

    inner = np.arange(whole.start // step + 1, whole.end / step) * step
    # The slider knows its stops by their labels, so no two may read alike.
    every = (*inner.tolist(), whole.start, whole.end, period.start, period.end)
    stops = sorted({*{spell(time): time for time in every}.values(), period.start})

    def pick(ends: tuple[float, float]) -> None:
        if ends[0] < ends[1]:
            store(RecordedPeriod(whole.recording, whole.is_clock, *ends))

    widget = partial(st.select_slider, label, stops, format_func=spell)
    controls.bound(widget, f"period-{label}-{whole}", (period.start, period.end), pick)


def _store(result: Walking, side: str, other: RecordedPeriod, period: RecordedPeriod) -> None:
    """The other period gives way where the two would overlap."""
    if period.overlaps(other):
        whole = periods.read(f"{period.recording}@..", result.stored.walks)
        earlier = other.start if other.start < period.start else whole.start, period.start
        later = period.end, other.end if other.end > period.end else whole.end
        sides = (later, earlier) if side == SIDES[0] else (earlier, later)
        if not (free := [ends for ends in sides if ends[0] < ends[1]]):
            state.drop("", "That leaves nothing of the recording to compare it with.")
            return
        other = RecordedPeriod(other.recording, other.is_clock, *free[0])
    for name in SIDES:
        state.put(name, (period if name == side else other).as_text(result.recordings > 1))


def _reset() -> None:
    for side in SIDES:
        state.put(side, None)


def hall_control(result: Walking) -> None:
    if names := [dataset.name for dataset in halls_beside(result.dataset)]:
        controls.control(result.settings, "halls", options=sorted({*names, *result.settings.halls}))


def day_parts(result: Walking) -> None:
    if len(rows := result.day_parts):
        titles = {"part": "Time of day", "tracks": "Walks", "pmi": "PMI"}
        titles |= {"seconds": "Walking time (s)", "density": "People per m²"}
        blocks.table(rows.round({"pmi": 1, "seconds": 1, "density": 3}), titles)
