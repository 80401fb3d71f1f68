"""A control for each setting, made from its declaration."""

import datetime as dt
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.data import words
from ridelens.data.errors import InputError, RidelensError
from ridelens.data.settings import Settings, Spec
from ridelens.data.store.dataset import Dataset
from ridelens.ui import state


def label(spec: Spec) -> str:
    return f"{spec.label} ({spec.unit})" if spec.unit else spec.label


def plain(choice: str) -> str:
    return choice.replace("_", " ").capitalize()


def widget_for(spec: Spec, options: Sequence[Any] = ()) -> Callable[..., Any]:
    """The Streamlit widget that suits a setting, lacking only its key."""
    shared: dict[str, Any] = {"label": label(spec), "help": spec.help}
    if spec.annotation is bool:
        return partial(st.toggle, **shared)
    if spec.is_list:
        return partial(st.multiselect, options=options or spec.choices, placeholder="All", **shared)
    if spec.choices:
        return partial(st.selectbox, options=spec.choices, format_func=plain, **shared)
    if options:
        return partial(st.selectbox, options=options, **shared)
    if spec.low is not None and spec.high is not None:
        number = float if isinstance(spec.step, float) else int
        bounds = {"min_value": number(spec.low), "max_value": number(spec.high)}
        return partial(st.slider, step=number(spec.step or 1), **bounds, **shared)
    if spec.annotation is int:
        return partial(st.number_input, min_value=spec.low, step=1, **shared)
    if dt.date in getattr(spec.annotation, "__args__", ()):
        return partial(st.date_input, value=None, format="YYYY-MM-DD", **shared)
    return partial(st.text_input, **shared)


def bound(widget: Callable[..., Any], key: str, value: Any, store: Callable[[Any], None]) -> None:
    """Draw a widget that shows `value`, and hands what the user picks to `store`."""
    key = f"control-{key}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(key=key, on_change=lambda: store(st.session_state[key]))


def control(settings: Settings, name: str, *, auto: Any = None, **extra: Any) -> None:
    """The control of one setting. While it is left to ridelens, it shows `auto`."""
    spec, value = settings.specs()[name], getattr(settings, name)
    options = extra.pop("options", ())
    widget = partial(widget_for(spec, options), **extra)
    if len(options) and not spec.is_list and value is not None and value not in options:
        if spec.link in state.values():
            state.drop(spec.link, f"{spec.label}: there is no {value}.")
        value = None

    def store(picked: Any) -> None:
        state.put(spec.link, tuple(picked) if spec.is_list else picked, spec.default)

    bound(
        widget, spec.link, list(value) if spec.is_list else auto if value is None else value, store
    )
    if spec.default is None and auto is not None and value is not None:
        st.button(
            "Back to the suggested value",
            key=f"reset-{name}",
            icon=":material/undo:",
            type="tertiary",
            on_click=state.put,
            args=(spec.link, None),
        )


def controls(settings: Settings, *names: str) -> None:
    for name in names:
        control(settings, name)


def drop_stale_filters(dataset: Dataset) -> None:
    for name in ("rider_types", "lines"):
        try:
            Filters(**{name: getattr(state.current(Filters), name)}).check(dataset.facts)
        except InputError as error:
            state.drop(name, str(error))


def filters(dataset: Dataset) -> None:
    facts, now = dataset.facts, state.current(Filters)
    if not (facts.first_day and facts.last_day):
        return
    # Decided once: were it to follow the filters, it would fold up under the user's hand.
    opened = st.session_state.setdefault("filters-open", bool(now.to_text()))
    with st.expander("Filters", expanded=opened, icon=":material/filter_alt:"):
        if facts.first_day < facts.last_day:
            _period(now, facts.first_day, facts.last_day)
            control(now, "day_types")
        _hours(now, dataset.rules.day_start)
        for name in ("rider_types", "lines"):
            if options := getattr(facts, name):
                control(now, name, options=sorted(options))
        if now.to_text():
            st.button(
                "Clear the filters", on_click=_clear, icon=":material/close:", type="tertiary"
            )


def chosen_segment(dataset: Dataset) -> list[str]:
    """The name of the segment of riders that is chosen, if one is and it exists."""
    chosen = state.current(SegmentFilter).segment
    if chosen is None or not (names := _segment_names(dataset)):
        return []
    if chosen not in names:
        state.drop("segment", f"There is no segment {chosen}.")
        return []
    return [names[chosen]]


def segment_filter(dataset: Dataset) -> None:
    now = state.current(SegmentFilter)
    if not dataset.facts.with_card:
        return
    # Finding segments takes seconds, so nothing is offered until the user asks.
    wanted = now.segment is not None or st.toggle("Only one segment of riders")
    if wanted and (names := _segment_names(dataset)):
        control(
            now,
            "segment",
            options=list(names),
            format_func=names.get,
            index=None,
            placeholder="All riders",
        )


def _segment_names(dataset: Dataset) -> dict[int, str]:
    try:
        return state.current(SegmentFilter).segment_names(dataset)
    except RidelensError as error:
        state.drop("segment", str(error))
        state.put("segment_of", None)
        return {}


def _clear() -> None:
    for name in Filters.model_fields:
        state.put(name, None)


def _period(now: Filters, first: dt.date, last: dt.date) -> None:
    def store(picked: tuple[dt.date, dt.date]) -> None:
        state.put("from_date", min(picked), first)
        state.put("to_date", max(picked), last)

    shown = tuple(
        min(max(day, first), last) for day in (now.from_date or first, now.to_date or last)
    )
    slider = partial(
        st.slider, "Period", first, last, format="D MMM YY", help="Service days, inclusive."
    )
    bound(slider, "period", shown, store)


def _hours(now: Filters, day_start: int) -> None:
    day = list(range(day_start, day_start + 24))
    chosen = [hour for hour in day if now.keeps_hours(hour)]
    if len(chosen) != chosen[-1] - chosen[0] + 1:
        control(now, "hours", options=range(24), format_func=words.clock)
        return

    def store(picked: tuple[int, int]) -> None:
        start, end = min(min(picked), day[-1]), max(picked)
        state.put("hours", f"{start}-{max(end - 1, start)}", f"{day[0]}-{day[-1]}")

    slider = partial(
        st.select_slider,
        "Hours",
        [*day, day[-1] + 1],
        (day[0], day[-1] + 1),
        format_func=lambda hour: f"{words.clock(hour)}⁺" if hour >= 24 else words.clock(hour),
        help="Rides that start between these times. ⁺ marks the hours after midnight.",
    )
    bound(slider, "hours-span", (chosen[0], chosen[-1] + 1), store)
