import streamlit as st

from ridelens.analytics.overview.analysis import Overview
from ridelens.figures import overview as figures
from ridelens.ui import blocks, frame
from ridelens.ui.controls import controls

with frame.page("Overview", segments=True) as page:
    result = page.run(Overview)
    dataset = result.dataset

    @page.controls
    def _() -> None:
        controls(result.settings, "top_flows", "matrix_stations")

    with page.working("Counting rides"):
        finding = result.finding
    blocks.finding(finding)
    # The cards are counted while the browser draws the first figures.
    numbers = st.container()
    blocks.side_by_side(result, figures.rides_by_day, figures.week)
    totals = result.totals.iloc[0]
    shown = [name for name in ("rides", "cards", "stations", "days") if totals[name]]
    with numbers:
        blocks.numbers({name.capitalize(): f"{totals[name]:,}" for name in shown})
    page.fold()

    left, right = st.columns(2, gap="medium")
    with left:
        blocks.show(figures.station_map, result)
    with right:
        if dataset.facts.rider_types:
            blocks.show(figures.fare_types, result)
        blocks.show(figures.busiest_stations, result)

    if len(result.od):
        blocks.side_by_side(result, figures.flow_map, figures.top_flows)
        blocks.note(*result.notes)
        blocks.show(figures.od_matrix, result)
    else:
        blocks.notice("Flows need rides with a destination, and none of these has one.")

    blocks.heading("Against the official totals")
    if result.is_expanded:
        blocks.note(
            result.against_official,
            "Each ride with a known end is weighted to make up the difference.",
        )
        titles = {
            "line": "Line",
            "recorded": "Rides recorded",
            "with_end": "With a known end",
            "official": "Official",
            "weight": "Weight",
        }
        blocks.table(result.weights.round({"official": 0, "weight": 3}), titles)
    else:
        blocks.note(
            "None are loaded. On the Data page, drop a table of boardings by line, or type one "
            "total under Rules."
        )
