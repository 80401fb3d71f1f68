"""A control for each setting, made from its declaration."""

import datetime as dt
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ridelens.analytics.engine.analysis import Analysis
from ridelens.data.settings import Settings, Spec
from ridelens.ui import screen, slider, state


def label(spec: Spec) -> str:
    return f"{spec.label} ({spec.unit})" if spec.unit else spec.label


def plain(choice: str) -> str:
    return choice.replace("_", " ").capitalize()


def widget_for(spec: Spec, options: Sequence[Any] = ()) -> partial[Any]:
    """The Streamlit widget that suits a setting, lacking only its key. Its slider serves only in a
    form, which has no picture to follow it."""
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
    if spec.annotation is float:
        return partial(
            st.number_input, min_value=float(spec.low or 0), step=1.0, format="%g", **shared
        )
    if dt.date in getattr(spec.annotation, "__args__", ()):
        return partial(st.date_input, value=None, format="YYYY-MM-DD", **shared)
    return partial(st.text_input, **shared)


@dataclass
class _Drawn:
    """The widget that stands for a control in this browser, and the value that it shows."""

    number: int
    value: Any


def bound(
    widget: partial[Any], key: str, value: Any, store: Callable[[Any], None], kind: str = "control"
) -> Any:
    """Draw a widget that shows `value`, and hands what the user picks to `store`.

    When anything else changes the value, a new widget takes the old one's place. Were the old one
    set instead, a browser that lags behind would send its last value back, as if the user had
    chosen it.
    """
    every = st.session_state.setdefault("controls", {})
    if (drawn := every.setdefault(key, _Drawn(0, value))).value != value:
        drawn = every[key] = _Drawn(drawn.number + 1, value)
    own = f"{kind}-{key}-{drawn.number}"

    def changed() -> None:
        # Streamlit also calls this for a widget that it had forgotten, and hears of again.
        if (picked := st.session_state[own]) != drawn.value:
            drawn.value = picked
            store(picked)

    signature, given = inspect.signature(widget.func), _arguments(widget)
    if "index" not in signature.parameters:
        given["default" if "default" in signature.parameters else "value"] = value
    elif given.get("index", 0) is None or value is None:
        # Only a list that starts empty can be emptied again, so it is told its value each time.
        given["index"], st.session_state[own] = None, value
    else:
        given["index"] = list(given["options"]).index(value)
    return widget.func(**given, key=own, on_change=changed)


def _arguments(widget: partial[Any]) -> dict[str, Any]:
    return inspect.signature(widget.func).bind_partial(*widget.args, **widget.keywords).arguments


def choice(
    widget: partial[Any],
    key: str,
    value: Any,
    store: Callable[[Any], None],
    on_pick: Callable[[], None] = lambda: None,
) -> None:
    """A list, a switch or a row of buttons that the page follows: see `browser/choices.js`. `store`
    may change the `state` and nothing else, since it is also tried out. `on_pick` may."""

    @cache
    def by_label() -> dict[str, Any]:
        given = _arguments(widget)
        return {str(given.get("format_func", str)(each)): each for each in given["options"]}

    def tried(labels: Sequence[str]) -> None:
        if widget.func == st.toggle:
            return store(bool(labels))
        picked = [by_label()[each] for each in labels]
        return store(picked if widget.func == st.multiselect else next(iter(picked), None))

    def chosen(picked: Any) -> None:
        store(picked)
        on_pick()
        screen.current().take_turn()

    screen.current().choices[f"choice-{key}"] = tried
    bound(widget, key, value, chosen, "choice")


def control(
    settings: Settings,
    name: str,
    *,
    auto: Any = None,
    then: Callable[[], None] = lambda: None,
    is_main: bool = False,
    **extra: Any,
) -> None:
    """The control of one setting. While it is left to ridelens, it shows `auto`. `then` is called
    when the user has changed it."""
    spec, value = settings.specs()[name], getattr(settings, name)
    options = extra.pop("options", ())
    widget = partial(widget_for(spec, options), **extra)
    if len(options) and not spec.is_list and value is not None and value not in options:
        if spec.link in state.values():
            state.drop(spec.link, f"{spec.label}: there is no {value}.")
        value = None

    def store(picked: Any) -> None:
        state.put(spec.link, tuple(picked) if spec.is_list else picked, spec.default)
        then()

    shown: Any = list(value) if spec.is_list else auto if value is None else value
    if widget.func == st.slider:
        slider.of_setting(spec, label(spec), shown, store, is_main=is_main)
    elif widget.func in (st.toggle, st.selectbox, st.multiselect):
        choice(widget, spec.link, shown, store)
    else:
        bound(widget, spec.link, shown, store)
    if spec.default is None and auto is not None and value is not None:
        st.button(
            "Back to the suggested value",
            key=f"reset-{name}",
            icon=":material/undo:",
            type="tertiary",
            on_click=state.put,
            args=(spec.link, None),
        )


def main_control(result: Analysis, **more: Any) -> None:
    """The page's main slider, whose frames are made ahead."""
    name = result.main_slider
    is_auto = result.settings.specs()[name].default is None
    control(
        result.settings, name, auto=result.main_value if is_auto else None, is_main=True, **more
    )


def controls(settings: Settings, *names: str) -> None:
    for name in names:
        control(settings, name)


def slug(tab: str) -> str:
    """Its name in the address."""
    return tab.lower().replace(" ", "_")


def tabs(names: Sequence[str]) -> tuple[str, DeltaGenerator]:
    """Tabs of which the open one is in the address. Returns its name and its place."""
    slugs = {name: slug(name) for name in names}
    asked = state.values().get(state.TAB)
    opened = next((name for name in names if slugs[name] == asked), names[0])
    if asked not in (None, slugs[opened]):
        state.drop(state.TAB, f"There is no tab {asked}.")
    places = bound(
        partial(st.tabs, names),
        f"tabs-{len(names)}",
        opened,
        lambda name: state.put(state.TAB, slugs[name], slugs[names[0]]),
    )
    return opened, places[names.index(opened)]
