"""What the Walking page's editors share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import streamlit as st

from ridelens.data.errors import RidelensError
from ridelens.ui import blocks


@contextmanager
def saving() -> Iterator[None]:
    """Show the page anew if the change was made, and its cause beside the control if not."""
    try:
        yield
    except RidelensError as error:
        blocks.notice(str(error), "error")
    else:
        st.rerun()


def edges(values: tuple[float, ...], key: str) -> tuple[float, float, float, float]:
    """Fields for the left, bottom, right and top of a box."""
    left, bottom, right, top = values
    shown = {"Left (m)": left, "Right (m)": right, "Bottom (m)": bottom, "Top (m)": top}
    left, right, bottom, top = numbers(shown, key)
    return left, bottom, right, top


def numbers(shown: Mapping[str, float], key: str) -> tuple[float, ...]:
    """Four fields, two to a row. They start afresh when the values to show change."""
    places = [*st.columns(2), *st.columns(2)]
    return tuple(
        place.number_input(label, value=float(value), step=0.5, key=f"{key}{shown}{label}")
        for place, (label, value) in zip(places, shown.items(), strict=True)
    )
