"""The choice of a segment: as a filter on other pages, and on the page of segments itself."""

from contextlib import suppress
from functools import partial

import streamlit as st

from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.segments import identity
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.analytics.model.segments.settings import Segmentation
from ridelens.analytics.segments.analysis import Segments
from ridelens.data.errors import RidelensError
from ridelens.data.store.dataset import Dataset
from ridelens.ui import blocks, state
from ridelens.ui.controls import choice, control

LAST_SEEN = "last-segmentation"


def filter_by(number: int | None, segmentation: Segmentation) -> None:
    state.put("segment", number)
    state.put("segment_of", segmentation.to_query() if number else "", "")


def drop_stale(dataset: Dataset) -> None:
    now = state.current(SegmentFilter)
    if now.segment is None:
        return
    try:
        if now.segment in now.segment_names(dataset):
            return
        why = f"There is no segment {now.segment}."
    except RidelensError as error:
        why = str(error)
    state.drop("segment", why)
    state.put("segment_of", None)


def segment_filter(dataset: Dataset) -> None:
    now = state.current(SegmentFilter)
    # Finding segments takes seconds, so nothing is offered until the user asks.
    if not dataset.facts.with_card or not (now.segment or st.toggle("Only one segment of riders")):
        return
    if not now.segment:
        now = now.changed(segment_of=_on_offer(dataset).to_query())
    try:
        names = now.segment_names(dataset)
    except RidelensError as error:
        blocks.note(str(error))
        return
    control(
        now,
        "segment",
        options=list(names),
        format_func=names.get,
        index=None,
        placeholder="All riders",
        then=lambda: filter_by(state.current(SegmentFilter).segment, now.segmentation),
    )


def _on_offer(dataset: Dataset) -> Segmentation:
    """The segments as the user has set them, under the filters with which they were last seen."""
    name, seen = st.session_state.get(LAST_SEEN, (None, None))
    filters = seen if name == dataset.name else Filters()
    return state.current(Segmentation).changed(**filters.model_dump())


def show(result: Segments, number: int) -> None:
    state.put("shown_segment", number)
    state.put("shown_of", result.picked_with)


def keep_in_step(result: Segments) -> None:
    """The segment that is shown, and the one that filters other pages, follow the sliders here."""
    settings, filtered = result.settings, state.current(SegmentFilter)
    now = settings.segmentation
    st.session_state[LAST_SEEN] = result.dataset.name, settings.filters
    if "shown_segment" in state.values() and not settings.shown_of:
        show(result, int(result.chosen.segment))
    with suppress(RidelensError):
        was = filtered.segmentation
        if filtered.segment and was.changed(**now.filters.model_dump()) != now:
            number, _ = identity.follow(result.dataset, was, filtered.segment, now)
            filter_by(number or None, now)


def chooser(result: Segments) -> None:
    numbers = result.segments.segment.tolist()
    pills = partial(st.pills, "Segment", numbers, required=True, label_visibility="collapsed")
    chosen = int(result.chosen.segment)
    with st.container(horizontal=True, vertical_alignment="center"):
        choice(pills, "shown_segment", chosen, partial(show, result))
        for label, path in (
            ("Overview of this segment", "pages/overview.py"),
            ("Its flows", "pages/areas.py"),
        ):
            if st.button(label, icon=":material/filter_alt:", type="tertiary"):
                filter_by(chosen, result.settings.segmentation)
                st.switch_page(path)
