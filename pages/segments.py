from urllib.parse import urlencode

import streamlit as st

from ridelens.analytics.segments.analysis import Segments
from ridelens.data import words
from ridelens.figures import segments as figures
from ridelens.ui import blocks, frame, state
from ridelens.ui.controls import bound, control, controls

METHODS = {"k_means": "K-means", "lda": "Latent Dirichlet allocation"}

with frame.page("Rider segments") as page:
    result = page.run(Segments)
    settings, facts = result.settings, result.dataset.facts

    @page.controls
    def _() -> None:
        number = st.container()
        control(settings, "time_weight")
        with st.expander("Method", icon=":material/tune:"):
            control(settings, "segment_method", format_func=METHODS.get)
            control(settings, "collection", format_func=figures.COLLECTIONS.get)
            controls(settings, "two_steps", "bands", "min_rides")
        with number:
            suggested = max(2, *(len(split.bias) for split in result.model.last.values()))
            control(settings, "clusters", auto=suggested)

    blocks.finding(result.finding)
    blocks.show(figures.sizes, result)
    blocks.note(*result.notes)

    chosen = result.chosen
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            bound(
                lambda **bind: st.pills(
                    "Segment",
                    result.segments.segment.tolist(),
                    required=True,
                    label_visibility="collapsed",
                    **bind,
                ),
                "shown_segment",
                int(chosen.segment),
                lambda segment: state.put("shown_segment", segment, 1),
            )
            for label, path in (
                ("Overview of this segment", "pages/overview.py"),
                ("Its flows", "pages/areas.py"),
            ):
                if st.button(label, icon=":material/filter_alt:", type="tertiary"):
                    state.put("segment", chosen.segment)
                    state.put("segment_of", urlencode(settings.segmentation.to_text()), "")
                    st.switch_page(path)
        blocks.heading(
            chosen["name"],
            f"{words.percent(chosen.card_share)} of riders ({chosen.cards:,}), "
            f"{words.percent(chosen.ride_share)} of rides ({chosen.rides:,})",
        )
        blocks.note(chosen.sentence)
        left, right = st.columns(2, gap="medium")
        with left:
            blocks.show(figures.week, result)
        with right:
            blocks.show(
                figures.boarding_map, result, width=450, height=300 if facts.rider_types else 440
            )
        page.fold()
        with left:
            blocks.show(figures.differences, result)
        if facts.rider_types:
            with right:
                blocks.show(figures.tickets, result)
        if len(result.districts):
            blocks.show(figures.districts, result)

    blocks.side_by_side(result, figures.plane, figures.choice)
    blocks.side_by_side(result, figures.variance, figures.collections)
    blocks.show(figures.firmness, result)
