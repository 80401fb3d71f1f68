import datetime as dt
from functools import partial

import streamlit as st

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.change.sides import SIDES, DateRange
from ridelens.analytics.model.counts.station_counts import lines_at
from ridelens.analytics.model.names import distinct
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


def done_to(result: Change) -> None:
    """Stations or lines: choosing one kind lets go of the other."""
    source, known = result.selection.source, result.places
    names = (
        distinct(known["name"][known.used.eq(True)].sort_values().to_dict())
        if "stations" in source.has
        else {}
    )
    lines = {
        line: result.called.line(line) for line in source.lines or lines_at(source).line.dropna()
    }
    for name, other, options in (("stations", "lines", names), ("lines", "stations", lines)):
        if len(options) > 1:
            chosen = getattr(result.settings, f"done_to_{name}")
            control(
                result.settings,
                f"done_to_{name}",
                options=list(dict.fromkeys([*options, *chosen])),
                format_func=lambda key, options=options: options.get(key, key),
                placeholder="None",
                then=partial(state.put, f"done_to_{other}", None),
            )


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
        done_to(result)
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
    if result.done_to[1]:
        exhibits.side_by_side(result, figures.effect, figures.against_the_rest)
        blocks.note(*result.notes)
        page.fold()
        if has_map and figures.effect_map.applies_to(result):
            exhibits.show(figures.effect_map, result)
        blocks.heading("As counted", "with the season still in it")
    if has_map:
        exhibits.map_first(result, figures.change_map, *leading)
    else:
        exhibits.side_by_side(result, figures.days, *leading)
    if not result.done_to[1]:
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
