from functools import partial

import streamlit as st

from ridelens.analytics.walking import stages
from ridelens.analytics.walking.live import log
from ridelens.data.tracks.documents import FloorPlan
from ridelens.data.tracks.sensor import SensorSetup
from ridelens.ui import access, blocks, controls, frame, state
from ridelens.ui.walking_page import live_board, replay_controls, sensor_controls, sidebar

SOURCES = {"replay": "Replay stored tracks", "sensor": "Follow a sensor"}

with frame.page("Live PMI", filters=False) as page:
    dataset = page.dataset
    with page.working("Reading the hall"):
        settings, image = sidebar.settings_for(dataset), stages.document(FloorPlan, dataset)
    setup = stages.document(SensorSetup, dataset) or SensorSetup()
    if state.values().get(state.LIVE) not in SOURCES:
        state.put(state.LIVE, "sensor" if setup.path else None)
    source = state.values().get(state.LIVE, "replay")
    with page.sidebar:
        radio = partial(st.radio, "Source", list(SOURCES), format_func=SOURCES.__getitem__)
        controls.bound(radio, state.LIVE, source, partial(state.put, state.LIVE))
        own = st.container()
        if source == "replay" or access.can_edit():
            sidebar.method(dataset, settings, stages.judge(dataset, settings))
    state.write_link()

    st.html(live_board.STYLE)
    if source == "replay":
        with page.working("Winding the recording"):
            live_board.replaying(replay_controls.controls_for(dataset, settings, own), image)
    else:
        with own:
            sensor_controls.sidebar(dataset, setup, settings)
        if setup.path:
            live_board.following(page.workspace, dataset.name, setup, image)
        else:
            blocks.title("No sensor is being followed.")
            sensor_controls.choose(dataset, settings)
        if SensorSetup.version(dataset):
            blocks.download(
                lambda: log.as_table(log.stored_alerts(dataset).alerts),
                "alerts",
                "Download the log",
            )
