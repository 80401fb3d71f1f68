import streamlit as st

from ridelens.analytics.model.segments.features import AREAS
from ridelens.analytics.segments.analysis import Segments
from ridelens.data import words
from ridelens.figures import segments as figures
from ridelens.ui import blocks, exhibits, frame, screen, segment_views
from ridelens.ui.controls import control, controls, main_control

METHODS = {"k_means": "K-means", "lda": "Latent Dirichlet allocation"}


def title(result: Segments) -> str:
    chosen = result.chosen
    return blocks.heading_html(
        chosen["name"],
        f"{words.percent(chosen.card_share)} of riders ({chosen.cards:,}), "
        f"{words.percent(chosen.ride_share)} of rides ({chosen.rides:,})",
        is_estimate=bool(result.estimate_mark),
    )


def card(page: frame.Page, result: Segments) -> None:
    has_tickets = bool(result.dataset.facts.rider_types)
    with st.container(border=True):
        segment_views.chooser(result)
        if result.moved:
            blocks.notice(result.moved, "warning")
        screen.text("segment:title", title, result)
        blocks.note_on(result, "segment:sentence", lambda shown: [shown.chosen.sentence])
        left, right = st.columns(2, gap="medium")
        with left:
            exhibits.show(figures.week, result)
        with right:
            exhibits.show(figures.boarding_map, result, height=300 if has_tickets else 440)
        page.fold()
        with left:
            exhibits.show(figures.differences, result)
        if has_tickets:
            with right:
                exhibits.show(figures.tickets, result)
        if len(result.districts):
            exhibits.show(figures.districts, result)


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
            main_control(result)

    blocks.finding(result)
    page.offers_tables = result.are_told_apart
    if result.are_told_apart:
        segment_views.keep_in_step(result)
        exhibits.show(figures.sizes, result)
        card(page, result)
        blocks.note(*(note for note in result.notes if note != result.moved))
        page.fold()
        exhibits.side_by_side(result, figures.plane, figures.choice)
        exhibits.side_by_side(result, figures.variance, figures.collections)
        page.fold()
        exhibits.show(figures.firmness, result)
