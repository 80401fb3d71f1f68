"""The dialogue in which users keep their calendar of events."""

import datetime as dt
from functools import partial

import streamlit as st

from ridelens.analytics.model import network
from ridelens.analytics.model.names import Names
from ridelens.data import words
from ridelens.data.errors import RidelensError
from ridelens.data.store import events
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.events import Event
from ridelens.ui import access, blocks, undo

LIMITS = dt.date(1980, 1, 1), dt.date(2100, 1, 1)


@access.editors_only
def button(dataset: Dataset) -> None:
    if dataset.facts.first_day and st.button("Events", icon=":material/event:", type="tertiary"):
        _dialogue(dataset)
    undo.offer((dataset.name, "events"))


@st.dialog("Events", width="medium")
def _dialogue(dataset: Dataset) -> None:
    blocks.note(
        "They are drawn on every time axis. Forecasts do not learn from them, and the filter “Leave out” "
        "takes their days out of any page."
    )
    for number, event in enumerate(events.read(dataset)):
        with st.container(horizontal=True, vertical_alignment="center"):
            blocks.note(f"{event.name}: {event.when}{_where(event, dataset)}")
            if st.button("Remove", key=f"event-{number}", type="tertiary") and access.can_edit():
                events.remove(dataset, event)
                undo.remember(
                    (dataset.name, "events"),
                    f"{event.name} was removed.",
                    partial(events.add, dataset, event),
                )
                st.rerun()
    _form(dataset)


def _where(event: Event, dataset: Dataset) -> str:
    names = network.stations(dataset)["name"]
    places = [
        *(names.get(each, each) for each in event.stations),
        *map(Names.of(dataset).line_phrase, event.lines),
    ]
    return f", at {words.listing(places)}" if places else ""


def _form(dataset: Dataset) -> None:
    known = network.stations(dataset)
    names = known["name"][known.used].sort_values()
    with st.form("event"):
        name = st.text_input("Name", max_chars=events.LONGEST_NAME, placeholder="Drivers’ strike")
        kind = st.selectbox("What it is", list(events.KINDS), format_func=events.KINDS.__getitem__)
        first, last = (
            place.date_input(label, None, *LIMITS, format="YYYY-MM-DD")
            for place, label in zip(
                st.columns(2), ("First day", "Last day, if it has one"), strict=True
            )
        )
        stations = (
            st.multiselect(
                "Stations", names.index, format_func=names.__getitem__, placeholder="All"
            )
            if len(names)
            else []
        )
        lines = (
            st.multiselect(
                "Lines", dataset.facts.lines, format_func=Names.of(dataset).line, placeholder="All"
            )
            if dataset.facts.lines
            else []
        )
        if not (st.form_submit_button("Add the event", type="primary") and access.can_edit()):
            return
    try:
        events.add(
            dataset,
            Event.checked(
                name=name, kind=kind, first=first, last=last, stations=stations, lines=lines
            ),
        )
    except RidelensError as error:
        blocks.notice(str(error), "error")
    else:
        st.rerun()
