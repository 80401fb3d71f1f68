import streamlit as st

from ridelens.analytics.regularity.analysis import Regularity
from ridelens.figures import regularity as figures
from ridelens.ui import blocks, frame
from ridelens.ui.controls import controls

with frame.page("Regular riders") as page:
    result = page.run(Regularity)

    @page.controls
    def _() -> None:
        controls(result.settings, "eps_minutes", "min_share", "min_days")
        with st.expander("Trips and mending", icon=":material/tune:"):
            controls(
                result.settings, "transfer_minutes", "return_m", "frequent_rides", "slip_stops"
            )

    blocks.finding(result.finding)

    if result.working_days < result.settings.min_days:
        page.offers_tables = False
    else:
        blocks.show(figures.shares, result)
        blocks.side_by_side(result, figures.cards_by_days, figures.trips_by_days)
        page.fold()
        blocks.show(figures.hours, result)
        if result.has_usual_times:
            blocks.show(figures.hours_by_days, result)
        if len(result.places):
            if result.dataset.facts.located_stations:
                blocks.side_by_side(result, figures.morning_map, figures.evening_map)
            blocks.side_by_side(result, figures.morning_places, figures.evening_places)
            blocks.side_by_side(result, figures.morning_by_days, figures.evening_by_days)
        if len(result.irregular):
            blocks.show(figures.irregular, result)
        blocks.side_by_side(result, figures.over_share, figures.over_eps)
        blocks.note(*result.notes)
