import datetime as dt
from functools import partial

import streamlit as st

from ridelens.analytics.change.analysis import SIDES, Change
from ridelens.figures import change as figures
from ridelens.ui import blocks, frame, state
from ridelens.ui.controls import bound, control


def store(side: str, picked: tuple[dt.date, dt.date]) -> None:
    state.put(f"{side}_from", min(picked))
    state.put(f"{side}_to", max(picked))


with frame.page("Before and after") as page:
    result = page.run(Change)
    settings = result.settings
    with page.sidebar:
        periods = st.container()
        if others := [name for name in page.workspace.names() if name != page.name]:
            control(
                settings, "before_dataset", options=others, index=None, placeholder="No, this one"
            )
        control(settings, "false_share")
    for side, dataset, period in zip(
        SIDES, (result.before, result.dataset), result.periods, strict=True
    ):
        first, last = result.span(dataset)
        if first < last:
            slider = partial(periods.slider, side.capitalize(), first, last, format="D MMM YY")
            shown = tuple(min(max(day, first), last) for day in period)
            bound(slider, f"{side}-{dataset.name}", shown, partial(store, side))

    with page.working("Comparing days"):
        finding = result.finding
    blocks.finding(finding)
    blocks.side_by_side(result, figures.change_map, figures.hours)
    blocks.note(*result.notes)
    blocks.side_by_side(result, *[figures.flows] * (len(result.flows) > 0), figures.stations)
    blocks.side_by_side(result, figures.day, *[figures.rider_types] * (len(result.rider_types) > 0))
