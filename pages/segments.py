import streamlit as st

from ridelens.analytics.model.segments.features import AREAS
from ridelens.analytics.segments.analysis import Segments
from ridelens.data import words
from ridelens.figures import segments as figures
from ridelens.ui import blocks, frame, segment_views
from ridelens.ui.controls import control, controls

METHODS = {"k_means": "K-means", "lda": "Latent Dirichlet allocation"}


def card(page: frame.Page, result: Segments) -> None:
    chosen, has_tickets = result.chosen, bool(result.dataset.facts.rider_types)
    with st.container(border=True):
        segment_views.chooser(result)
        if result.moved:
            blocks.notice(result.moved, "warning")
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
            blocks.show(figures.boarding_map, result, width=450, height=300 if has_tickets else 440)
        page.fold()
        with left:
            blocks.show(figures.differences, result)
        if has_tickets:
            with right:
                blocks.show(figures.tickets, result)
        if len(result.districts):
            blocks.show(figures.districts, result)


with frame.page("Rider segments") as page:
    result = page.run(Segments)
    settings = result.settings

    @page.controls
    def _() -> None:
        number = st.container()
        control(settings, "time_weight")
        if result.zones.source == AREAS:
            control(settings, "radius_m")
        with st.expander("Method", icon=":material/tune:"):
            control(settings, "segment_method", format_func=METHODS.get)
            control(settings, "collection", format_func=figures.COLLECTIONS.get)
            controls(settings, "two_steps", "bands", "min_rides")
        with number:
            suggested = max(2, *(len(split.bias) for split in result.model.last.values()))
            control(settings, "clusters", auto=suggested)

    blocks.finding(result.finding)
    page.offers_tables = result.are_told_apart
    if result.are_told_apart:
        segment_views.keep_in_step(result)
        blocks.show(figures.sizes, result)
        card(page, result)
        blocks.note(*(note for note in result.notes if note != result.moved))
        blocks.side_by_side(result, figures.plane, figures.choice)
        blocks.side_by_side(result, figures.variance, figures.collections)
        blocks.show(figures.firmness, result)
