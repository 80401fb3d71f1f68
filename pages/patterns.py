import streamlit as st

from ridelens.analytics.patterns.analysis import Patterns
from ridelens.figures import patterns as figures
from ridelens.ui import blocks, exhibits, frame, pattern_views
from ridelens.ui.controls import control, controls, main_control

with frame.page("Travel patterns") as page:
    result = page.run(Patterns)
    settings = result.settings

    @page.controls
    def _() -> None:
        main = st.container()
        method = st.expander("Method", icon=":material/tune:")
        with method:
            controls(settings, "t_min", "two_sided", "resamples")
        with page.working("Comparing groups"):
            threshold, types = (
                result.threshold,
                sorted(set(result.evidence.usage().groups.rider_type)),
            )
        with main:
            main_control(result)
            if len(types) > 1 or settings.patterns_of:
                pattern_views.fare_type(result, types)
        with method:
            control(settings, "polish_threshold", auto=threshold)

    with page.working("Comparing groups"):
        blocks.finding(result)
        pattern_views.hold_on(result)
    with page.working("Placing groups"):
        pattern_views.first_screen(result)
    page.fold()
    if len(result.nodes):
        pattern_views.rounds(result)
    if result.is_chosen_shown:
        pattern_views.details(result)
    page.fold()
    stability = st.container()
    if len(result.listed):
        pattern_views.every_pattern(result)
    exhibits.side_by_side(result, figures.before if len(result.nodes) else None, figures.sweep)
    if len(result.patterns):
        pattern_views.summaries(result)
    blocks.note(*result.notes)

    if result.is_chosen_shown:
        # The slowest part comes last, when everything else is on screen.
        with stability:
            pattern_views.stability(result)
