"""The controls of What if, and its row of numbers."""

from functools import partial

import pandas as pd
import streamlit as st

from ridelens.analytics.model.names import distinct
from ridelens.analytics.scenario.analysis import Scenario
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.ui import blocks, filter_controls, screen, state, vehicle_views
from ridelens.ui.controls import choice, control, controls, main_control

KINDS = {
    "needed": "Every line ran what it needs",
    "vehicles": "A line ran more or fewer",
    "closure": "A station closed",
}


def drop_stale(result: Scenario) -> None:
    """A station or a line of a link that this dataset does not have."""
    asked = result.settings
    if asked.load_line and asked.load_line not in set(result.today.line_hours.line):
        state.drop("load_line", f"Line: there is no {asked.load_line}.")
    try:
        _ = asked.closed_station and result.closed
    except InputError as error:
        state.drop("closed_station", str(error))


def kinds(result: Scenario) -> None:
    options = [
        kind for kind in KINDS if kind != "closure" or not result.is_counted or kind == result.kind
    ]
    widget = partial(
        st.segmented_control,
        "What if",
        options,
        format_func=KINDS.get,
        label_visibility="collapsed",
        required=True,
    )
    choice(widget, "scenario", result.kind, partial(state.put, "scenario"))


def sidebar(result: Scenario) -> None:
    asked = result.settings
    keep_kind = partial(state.put, "scenario", result.kind)
    if result.kind == "closure":
        known = result.open_stations["name"].sort_values().to_dict()
        names = distinct(
            known | {each: known.get(each, each) for each in filter(None, [asked.closed_station])}
        )
        control(
            asked,
            "closed_station",
            options=list(names),
            format_func=names.get,
            index=None,
            placeholder="The quietest",
            then=keep_kind,
        )
    else:
        vehicle_views.line_picker(result, result.today.line_hours.line)
    main_control(result, then=keep_kind)
    if result.kind == "needed":
        controls(asked, "least_vehicles", "also_cut")
    elif result.kind == "vehicles":
        filter_controls.hours(
            asked,
            "changed_hours",
            result.dataset.rules.day_start,
            "The hours with more or fewer vehicles.",
        )
    if result.kind != "needed" and result.has_places:
        control(asked, "load_limit")
    if result.has_forecast:
        control(asked, "weeks_ahead")
    if result.kind != "closure":
        control(asked, "hourly_cost")


def numbers(result: Scenario) -> None:
    def html(shown: Scenario) -> str:
        totals, items = shown.totals.iloc[0], {}
        if shown.kind == "closure":
            items["Rides"] = words.signed(totals.rides_change)
        if pd.notna(totals.load_factor_after):
            items["Fullest stretch"] = (
                f"{totals.load_factor_before:.0%} → {totals.load_factor_after:.0%}"
            )
            items["Board a crowded vehicle"] = (
                f"{words.compact(totals.crowded_before)} → {words.compact(totals.crowded_after)}"
            )
        if pd.notna(totals.wait_minutes_after):
            items["Mean wait, minutes"] = (
                f"{totals.wait_minutes_before:.1f} → {totals.wait_minutes_after:.1f}"
            )
        for label, change in (
            ("Vehicle-hours", totals.vehicle_hours_change),
            ("Cost", totals.cost_change),
        ):
            if pd.notna(change) and shown.kind != "closure":
                items[label] = words.signed(change)
        return blocks.numbers_html(items)

    screen.text("scenario-numbers", html, result)
