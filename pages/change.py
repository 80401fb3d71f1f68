from functools import partial

import streamlit as st

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.change.sides import SIDES, DateRange
from ridelens.figures import change as figures
from ridelens.ui import blocks, frame, state
from ridelens.ui.controls import bound, control, controls


def store(side: str, shown: tuple[DateRange, DateRange], picked: DateRange) -> None:
    """Within one dataset, a period that is dragged into the other pushes it aside."""
    state.put(f"{side}_from", min(picked))
    state.put(f"{side}_to", max(picked))
    if "before_dataset" not in state.values():
        if side == "before" and shown[1][0] <= max(picked) < shown[1][1]:
            state.put("after_from", None)
        elif side == "after" and shown[0][0] < min(picked) <= shown[0][1]:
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
        controls(settings, "false_share", "keep_unusual")
        for side, dataset, period in zip(
            SIDES, (result.before, result.dataset), result.periods, strict=True
        ):
            first, last = result.span(side)
            if first < last:
                slider = partial(periods.slider, side.capitalize(), first, last, format="D MMM YY")
                shown = tuple(min(max(day, first), last) for day in period)
                bound(slider, f"{side}-{dataset.name}", shown, partial(store, side, result.periods))

    with page.working("Comparing days"):
        finding = result.finding
    blocks.finding(finding)
    has_map = "stations" in result.filled and bool(result.places.lat.notna().any())
    tables = {
        "stations": figures.stations,
        "flows": figures.flows,
        "lines": figures.lines,
        "rider_types": figures.rider_types,
    }
    first = [figures.change_map if has_map else figures.days]
    if result.leading:
        first.append(tables.pop(result.leading))
    blocks.side_by_side(result, *first)
    blocks.note(*result.notes)
    page.fold()
    if has_map:
        blocks.show(figures.days, result)
    rest = [figures.hours, figures.day] if len(result.hours) else [figures.total]
    rest += [figure for name, figure in tables.items() if len(result[name])]
    for at in range(0, len(rest), 2):
        blocks.side_by_side(result, *rest[at : at + 2])
    if "stations" in result.filled and not has_map:
        blocks.no_map()
