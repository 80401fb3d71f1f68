import datetime as dt
from functools import partial

import streamlit as st

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.change.sides import SIDES, DateRange
from ridelens.figures import change as figures
from ridelens.ui import blocks, exhibits, frame, slider, state
from ridelens.ui.controls import control, main_control


def store(side: str, shown: tuple[DateRange, DateRange], start: dt.date, end: dt.date) -> None:
    """Within one dataset, a period that is dragged into the other pushes it aside."""
    state.put(f"{side}_from", start)
    state.put(f"{side}_to", end)
    if "before_dataset" not in state.values():
        if side == "before" and shown[1][0] <= end < shown[1][1]:
            state.put("after_from", None)
        elif side == "after" and shown[0][0] < start <= shown[0][1]:
            state.put("before_to", None)


with frame.page("Before and after") as page:
    result = page.run(Change)
    settings = result.settings

    @page.controls
    def _() -> None:
        periods = st.container()
        if others := [name for name in page.workspace.names() if name != page.name]:
            control(
                settings, "before_dataset", options=others, index=None, placeholder="No, this one"
            )
        main_control(result)
        control(settings, "keep_unusual")
        for side, period in zip(SIDES, result.periods, strict=True):
            first, last = result.span(side)
            if first < last:
                with periods:
                    own = partial(store, side, result.periods)
                    slider.of_days(side, side.capitalize(), (first, last), period, own)

    with page.working("Comparing days"):
        blocks.finding(result)
    has_map = "stations" in result.filled and bool(result.places.lat.notna().any())
    tables = {
        "stations": figures.stations,
        "flows": figures.flows,
        "lines": figures.lines,
        "rider_types": figures.rider_types,
    }
    leading = [tables.pop(result.leading)] if result.leading else []
    if has_map:
        exhibits.map_first(result, figures.change_map, *leading)
    else:
        exhibits.side_by_side(result, figures.days, *leading)
    blocks.note(*result.notes)
    page.fold()
    if has_map:
        exhibits.show(figures.days, result)
    rest = [figures.hours, figures.day] if len(result.hours) else [figures.total]
    rest += [figure for name, figure in tables.items() if len(result[name])]
    for at in range(0, len(rest), 2):
        exhibits.side_by_side(result, *rest[at : at + 2])
    if "stations" in result.filled and not has_map:
        exhibits.no_map()
