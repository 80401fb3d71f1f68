import streamlit as st

from ridelens.analytics.overview.analysis import Overview
from ridelens.data import words
from ridelens.figures import overview as figures
from ridelens.ui import blocks, exhibits, frame, screen
from ridelens.ui.controls import control, main_control


def numbers(result: Overview) -> dict[str, str]:
    """Those of the totals that the source has."""
    totals = result.totals.iloc[0]
    labels = {
        "rides": words.several(result.noun).capitalize(),
        "exits": "Exits",
        "per_working_day": "A working day",
        "per_day": f"A {result.selection.day}",
        "fares": "Fares",
        "cards": "Cards",
        "stations": "Stations",
        "whole_days": "Days" if totals.whole_days == totals.days else "Whole days",
    }
    if result.basis or totals.whole_days == 1:
        del labels["per_day"], labels["per_working_day"]
    return {label: f"{totals[name]:,.0f}" for name, label in labels.items() if totals[name] > 0}


def official_totals(result: Overview) -> None:
    blocks.heading("Against the official totals")
    blocks.note(*result.official_notes)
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
        blocks.table(result.weights.round({"official": 0, "weight": 3}), titles, result.dataset)
    elif not result.official_notes:
        blocks.note(
            "None are loaded. On the Data page, drop a table of boardings by line, or type one "
            "total under Rules."
        )


with frame.page("Overview", segments=True) as page:
    result = page.run(Overview)
    dataset = result.dataset

    @page.controls
    def _() -> None:
        if result.has("pairs"):
            main_control(result)
            control(result.settings, "matrix_stations")

    with page.working("Counting rides"):
        blocks.finding(result)
    # The cards are counted while the browser draws the first figures.
    totals = st.container()
    has_map = "stations" in result.filled and bool(dataset.facts.located_stations)
    ranked = [figures.fare_types] if "rider_types" in result.filled else []
    ranked += [each for each in (figures.busiest_stations,) if each.applies_to(result)]
    by_time = [figures.rides_by_day, figures.week, figures.hours]
    if result.is_of_one_day:
        by_time = [figures.hours]
    if len(result.periods) > 1:
        by_time.insert(0, figures.periods)
    shown = [each for each in by_time if each.applies_to(result)]
    if shown:
        exhibits.side_by_side(result, *shown)
    with totals:
        screen.text("totals", lambda shown: blocks.numbers_html(numbers(shown)), result)
    blocks.note(*result.source_notes, *result.fare_notes)
    page.fold()

    lines = [figures.lines] if len(result.lines) > 1 else []
    if has_map:
        left, right = st.columns(2, gap="medium")
        with left:
            exhibits.show(figures.station_map, result)
        with right:
            for each in ranked:
                exhibits.show(each, result)
        ranked = []
    if ranked or lines:
        exhibits.side_by_side(result, *ranked, *lines)
    if "stations" in result.filled and not has_map:
        exhibits.no_map()

    page.fold()
    if result.has_flows:
        exhibits.side_by_side(result, figures.flow_map if has_map else None, figures.top_flows)
        blocks.note(*result.flow_notes)
        exhibits.show(figures.od_matrix, result)
    elif result.is_of_rides:
        blocks.notice("Flows need rides with a destination, and none of these has one.")

    if result.is_of_rides:
        official_totals(result)
