"""A station's page and a line's."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ridelens.analytics.model.clusters.naming import TITLES
from ridelens.analytics.model.names import with_ids
from ridelens.analytics.station.portrait import Portrait
from ridelens.data import words
from ridelens.figures.exhibit import Exhibit
from ridelens.ui import blocks, controls, downloads, exhibits, going, screen, state, trend_views

ACROSS = 4
Link = tuple[str, Mapping[str, Any]]
"""The page that a part comes from, and the settings that show it there."""


def picker(result: Portrait, setting: str) -> None:
    names = result.choices.sort_values()
    labels = with_ids(names, names.index.to_series()).to_dict()
    label = f"{result.key.capitalize()} (type to search)"
    widget = partial(st.selectbox, label, list(labels), format_func=labels.get)
    controls.choice(widget, setting, result.subject, partial(state.put, setting))


def _numbers(result: Portrait) -> str:
    row = result.summary.iloc[0]
    shown: dict[str, tuple[Any, Callable[[Any], str]]] = {
        "Rank": (row["rank"], lambda rank: f"{rank:,.0f} of {row.among:,}"),
        "A working day": (row.per_working_day, words.figure),
        "On the month before": (row.on_month, words.signed_percent),
        "On the year before": (row.on_year, words.signed_percent),
        "Kind": (row.kind or None, TITLES.__getitem__),
    }
    numbers = {label: say(value) for label, (value, say) in shown.items() if pd.notna(value)}
    return f'<div class="compact">{blocks.numbers_html(numbers)}</div>'


def _places(across: int) -> Iterator[DeltaGenerator]:
    while True:
        yield from st.columns(across, gap="small")


def first_screen(result: Portrait, parts: Mapping[Exhibit, Link]) -> None:
    """Each part is drawn as soon as it is known. With few, each has more room."""
    blocks.finding(result)
    screen.text("numbers", _numbers, result)
    with st.container(key="portrait"):
        places = _places(ACROSS if result.dataset.facts.rides else 3)
        for exhibit, link in parts.items():
            if exhibit.applies_to(result):
                with next(places):
                    exhibits.title(exhibit, result, leads_to=partial(going.to, *link))
                    exhibits.figure(exhibit, result)


def rest(result: Portrait) -> None:
    if result.has_trends and result.trends.has_dates:
        trend_views.days_that_stand_out(result.trends)
    if len(result.forecast):
        downloads.one_table(result, "forecast", "Its forecast as CSV")
    blocks.note(*result.notes)
