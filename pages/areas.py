from functools import partial

import streamlit as st

from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.areas.settings import UNZOOMED
from ridelens.analytics.model.habits.kinds import LABELS
from ridelens.figures import areas as figures
from ridelens.ui import blocks, exhibits, frame, hours, state
from ridelens.ui.controls import control, controls, main_control


def store_view(view: list[float | None]) -> None:
    for (name, unzoomed), value in zip(UNZOOMED.items(), view, strict=True):
        state.put(name, value, unzoomed)


with frame.page("Areas and flows", segments=True) as page:
    result = page.run(Areas)
    settings = result.settings

    @page.controls
    def _() -> None:
        if result.has_districts:
            control(settings, "use_districts")
        if not result.by_district:
            main_control(result)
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

    headline = st.container()
    hours.bar(result, result.hours_with_trips)
    with headline:
        blocks.finding(result)
    ways = [figures.origins, figures.destinations]
    own, other = ways if settings.heading == "arriving" else ways[::-1]
    choose = partial(state.put, "area")
    beside = own if result.area else figures.largest
    with exhibits.map_first(result, figures.flow_map, beside, on_pick=choose, on_view=store_view):
        blocks.note_on(result, "reach", lambda shown: [shown.reach])
        if result.area:
            st.button("Back to all areas", icon=":material/close:", on_click=choose, args=(None,))
    page.at_end(partial(hours.play_on, result.hours_with_trips))
    page.fold()
    hint = (
        "Point at an area to light its flows, and click it to see them alone."
        if result.has_map
        else ""
    )
    blocks.note(hint, *(note for note in result.notes if note != result.reach))
    distances = figures.distances if result.has_distances else None
    if result.area or distances:
        exhibits.side_by_side(result, distances, other if result.area else None)
    exhibits.show(figures.matrix, result)
