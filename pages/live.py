import streamlit as st

from ridelens.analytics.walking import stages
from ridelens.data.tracks.documents import FloorPlan
from ridelens.ui import access, frame
from ridelens.ui.walking_page import live_board, live_sources, sidebar

REPLAY, FOLLOW = "Replay stored tracks", "Follow a sensor"

with frame.page("Live PMI", filters=False) as page:
    dataset = page.dataset
    with page.working("Reading the hall"):
        settings, image = sidebar.settings_for(dataset), stages.document(FloorPlan, dataset)
    with page.sidebar:
        source = st.radio(
            "Source",
            [REPLAY, FOLLOW] if access.can_edit() else [REPLAY],
            key="live-source",
            persist_state="session",
        )
        own = st.container()
        sidebar.method(dataset, settings)

    st.html(live_board.STYLE)
    if source == REPLAY or not access.can_edit():
        with page.working("Winding the recording"):
            live_board.replaying(live_sources.replay_controls(dataset, settings, own), image)
    elif sensor := live_sources.follow_controls(dataset, settings, own):
        live_board.following(sensor, image)
