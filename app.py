"""The list of pages. Start it with `ridelens serve`, or `streamlit run app.py` in a checkout."""

import streamlit as st

from ridelens.ui.frame import start

start(
    [
        st.Page("pages/start.py", title="Start", default=True),
        st.Page("pages/data.py", title="Data"),
        st.Page("pages/overview.py", title="Overview"),
        st.Page("pages/patterns.py", title="Travel patterns"),
        st.Page("pages/walking.py", title="Walking"),
        st.Page("pages/live.py", title="Live PMI"),
    ]
)
