import streamlit as st

from ridelens.analytics.trips.analysis import Trips
from ridelens.figures import trips as figures
from ridelens.ui import blocks, frame
from ridelens.ui.controls import controls

with frame.page("Trips and transfers") as page:
    result = page.run(Trips)

    @page.controls
    def _() -> None:
        controls(result.settings, "transfer_minutes", "return_m")

    blocks.finding(result.finding)

    if len(result.stations):
        left, right = st.columns(2, gap="medium")
        with left:
            blocks.show(figures.transfer_map, result, height=430)
        with right:
            blocks.show(figures.transfer_stations, result)
            if len(result.line_pairs):
                blocks.show(figures.line_pairs, result)
    page.fold()
    blocks.side_by_side(result, figures.by_rides, figures.waits if len(result.waits) else None)
    blocks.show(figures.curve, result)
    blocks.note(*result.notes)
