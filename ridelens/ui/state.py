"""The dataset and every changed setting, held once per browser and mirrored in its address.

A setting's name means one thing across the dashboard, so analyses that share a name share a value.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ridelens.analytics import catalog
from ridelens.data.errors import InputError
from ridelens.data.settings import Settings, as_text

S = TypeVar("S", bound=Settings)

PLACES = "dataset", "board", "slide", "what_if", "tab", "live"
DATASET, BOARD, SLIDE, WHAT_IF, TAB, LIVE = PLACES
"""What an address holds beside the settings."""

_tried: ContextVar[dict[str, str] | None] = ContextVar("tried", default=None)


@contextmanager
def trying(tried: dict[str, str]) -> Iterator[None]:
    """Within this, these stand in for the browser's values. It needs no run of a page."""
    token = _tried.set(tried)
    try:
        yield
    finally:
        _tried.reset(token)


def values() -> dict[str, str]:
    """By name, as a link spells them. A new browser session starts from its address."""
    if (tried := _tried.get()) is not None:
        return tried
    if "values" not in st.session_state:
        st.session_state["values"] = st.query_params.to_dict()
        for name in sorted(st.session_state["values"].keys() - {*PLACES, *catalog.links()}):
            drop(name, f"There is no setting {name}.")
    return st.session_state["values"]


def follow_history() -> None:
    """After the browser's Back or Forward, the address holds the values."""
    run = get_script_run_ctx()
    if run and run.is_history_navigation and st.query_params:
        st.session_state.pop("values", None)


def put(name: str, value: Any, default: Any = None) -> None:
    if value == default:
        values().pop(name, None)
    else:
        values()[name] = as_text(value)


def drop(name: str, why: str) -> None:
    """Forget a value that cannot be restored, and tell the user once."""
    values().pop(name, None)
    if _tried.get() is None:
        st.session_state.setdefault("dropped", []).append(why)


def take_dropped() -> list[str]:
    return st.session_state.pop("dropped", [])


def switch_to(dataset: str | None) -> None:
    """Filters and thresholds belong to the dataset that they were set for."""
    values().clear()
    put(DATASET, dataset)


def current(settings_class: type[S]) -> S:
    settings = settings_class()
    for name, spec in settings_class.specs().items():
        if spec.link in values():
            try:
                settings = settings.with_text({name: values()[spec.link]})
            except InputError as error:
                drop(spec.link, str(error))
    return settings


def write_link() -> None:
    if st.query_params.to_dict() != values():
        st.query_params.from_dict(values())
