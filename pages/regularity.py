import streamlit as st

from ridelens.analytics.regularity.analysis import Regularity
from ridelens.figures import regularity as figures
from ridelens.ui import blocks, exhibits, frame
from ridelens.ui.controls import controls, main_control

with frame.page("Regular riders") as page:
    result = page.run(Regularity)

    @page.controls
    def _() -> None:
        main_control(result)
        controls(result.settings, "min_share", "min_days")
        with st.expander("Trips and mending", icon=":material/tune:"):
            controls(
                result.settings, "transfer_minutes", "return_m", "frequent_rides", "slip_stops"
            )

    blocks.finding(result)

    if result.working_days < result.settings.min_days:
        page.offers_tables = False
    else:
        exhibits.show(figures.shares, result)
        exhibits.side_by_side(result, figures.cards_by_days, figures.trips_by_days)
        page.fold()
        exhibits.show(figures.hours, result)
        if result.has_usual_times:
            exhibits.show(figures.hours_by_days, result)
        page.fold()
        if len(result.places):
            if result.dataset.facts.located_stations:
                exhibits.side_by_side(result, figures.morning_map, figures.evening_map)
            exhibits.side_by_side(result, figures.morning_places, figures.evening_places)
            exhibits.side_by_side(result, figures.morning_by_days, figures.evening_by_days)
        page.fold()
        if len(result.irregular):
            exhibits.show(figures.irregular, result)
        exhibits.side_by_side(result, figures.over_share, figures.over_eps)
        blocks.note(*result.notes)
