"""The controls that the Walking and Live PMI pages share."""

import streamlit as st

from ridelens.analytics.walking import stages
from ridelens.analytics.walking.analysis import OF_ALL_TRACKS, Walking
from ridelens.analytics.walking.hall import NO_CENTRE
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import kept
from ridelens.ui import state
from ridelens.ui.controls import control, controls
from ridelens.ui.walking_page import topics

RULES = (
    "stay_m", "pacing_turns", "pacing_degrees", "pacing_leg_m", "loop_m2",
    "detour_ratio", "detour_m",
)  # fmt: skip


def settings_for(dataset: Dataset) -> WalkingSettings:
    """This browser's settings, less any that name a day or a zone which has gone since."""
    try:
        parts = stages.sensor_parts(dataset, state.current(WalkingSettings).sensor_days)
    except InputError as error:
        state.drop("sensor_days", str(error))
        parts = stages.sensor_parts(dataset, ())
    settings = state.current(WalkingSettings)
    hall = stages.judge(dataset, settings, tuple(part.name for part in parts)).hall
    try:
        centre = hall.centre(settings.central_zone)
    except InputError as error:
        state.drop("central_zone", str(error))
        centre = hall.centre(None)
    if settings.through_centre and centre is None:
        state.drop("through_centre", "There is no central zone for walks to cross.")
    return state.current(WalkingSettings)


def of_walking(result: Walking, routes: list[str]) -> None:
    settings, topic = result.settings, result.settings.walk_topic
    if days := sorted({part.day for part in kept.parts(result.dataset)}, reverse=True):
        shown = words.dates(result.sensor_days, 2)
        control(settings, "sensor_days", options=days, format_func=words.date, placeholder=shown)
    if topic == "routes":
        control(
            settings, "walk_route", options=routes or [""], index=None, placeholder="All routes"
        )
    elif topic == "change":
        topics.period_controls(result)
    elif topic == "stations":
        topics.hall_control(result)
    if topic not in OF_ALL_TRACKS:
        method(result.dataset, settings, result.judge)
        return
    control(settings, "window_seconds", is_main=True)
    if topic == "crowding":
        control(settings, "crowded_from")
    with st.expander("Method", icon=":material/tune:"):
        controls(settings, "gap_seconds", "bridge_m", "jump_speed")


def method(dataset: Dataset, settings: WalkingSettings, judge: Judge) -> None:
    control(settings, "stay_seconds", is_main=True)
    control(settings, "window_seconds")
    if Model.version(dataset):
        control(settings, "decided_by")
    with st.expander("What counts as abnormal", icon=":material/rule:"):
        if judge.model:
            st.caption("The model decides now. These set the labels for the next training.")
        controls(settings, *RULES)
    with st.expander("Alerts", icon=":material/notifications:"):
        controls(settings, "recent_windows", "usual_minutes", "alert_odds")
        controls(settings, "crowded_from", "stale_seconds")
    with st.expander("Method", icon=":material/tune:"):
        controls(settings, "cell_m", "gap_seconds", "bridge_m", "jump_speed")
        centre = judge.hall.centre(settings.central_zone)
        options = [NO_CENTRE, *sorted(judge.hall.zones)]
        control(settings, "central_zone", auto=centre or NO_CENTRE, options=options)
        control(settings, "through_centre", disabled=centre is None)
