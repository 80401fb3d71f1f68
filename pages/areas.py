from functools import partial

import streamlit as st

from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.model.habits.kinds import LABELS
from ridelens.figures import areas as figures
from ridelens.ui import blocks, frame, hours, state
from ridelens.ui.controls import control, controls

with frame.page("Areas and flows", segments=True) as page:
    result = page.run(Areas)
    settings = result.settings

    @page.controls
    def _() -> None:
        if result.has_districts:
            control(settings, "use_districts")
        if not result.by_district:
            control(settings, "radius_m")
        names = result.grouping.areas["name"].sort_values()
        chosen = settings.changed(area=result.area or settings.area)
        control(
            chosen,
            "area",
            options=list(names.index),
            format_func=names.get,
            index=None,
            placeholder="All areas",
        )
        if result.area:
            control(settings, "heading")
        control(settings, "most_flows")
        if result.noun == "trip":
            control(settings, "rider_kinds", format_func=LABELS.get)
            with st.expander("Trips and regular riders", icon=":material/tune:"):
                controls(
                    settings, "transfer_minutes", "return_m", "eps_minutes", "min_share", "min_days"
                )

    headline = st.empty()
    hours.bar(result, result.hours_with_trips)
    with headline:
        blocks.finding(result.finding)
    ways = [figures.origins, figures.destinations]
    own, other = ways if settings.heading == "arriving" else ways[::-1]
    left, right = st.columns([6, 5], gap="medium")
    with left:
        choose = partial(state.put, "area")
        blocks.show(figures.flow_map, result, width=510, height=350, on_click=choose)
    with right:
        blocks.show(own if result.area else figures.largest, result)
        blocks.note(result.reach)
        if result.area:
            st.button("Back to all areas", icon=":material/close:", on_click=choose, args=(None,))
    page.fold()
    hint = "Click an area for its own flows." if result.has_map else ""
    blocks.note(hint, *(note for note in result.notes if note != result.reach))
    distances = figures.distances if result.has_distances else None
    if result.area or distances:
        blocks.side_by_side(result, distances, other if result.area else None)
    blocks.show(figures.matrix, result)
    hours.play_on(result.hours_with_trips)
