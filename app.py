"""The list of pages. Start it with `ridelens serve`, or `streamlit run app.py` in a checkout."""

import streamlit as st

from ridelens.ui import frame, serving

# Streamlit imports this file once to find the server, and then runs it for every page.
if __name__ != "__main__":
    app = st.App(__file__, routes=serving.ROUTES, lifespan=serving.lifespan)
else:
    frame.start(
        {
            "": [
                st.Page("pages/start.py", title="Start", default=True),
                st.Page("pages/data.py", title="Data"),
            ],
            "How many?": [
                st.Page("pages/overview.py", title="Overview"),
                st.Page("pages/trends.py", title="Trends"),
                st.Page("pages/change.py", title="Before and after"),
                st.Page("pages/forecast.py", title="Forecasts"),
            ],
            "Who rides?": [
                st.Page("pages/patterns.py", title="Travel patterns"),
                st.Page("pages/regularity.py", title="Regular riders"),
                st.Page("pages/segments.py", title="Rider segments"),
            ],
            "Where to?": [
                st.Page("pages/areas.py", title="Areas and flows"),
                st.Page("pages/trips.py", title="Trips and transfers"),
                st.Page("pages/profiles.py", title="Station profiles"),
                st.Page("pages/station.py", title="A station"),
                st.Page("pages/line.py", title="A line"),
            ],
            "Enough service?": [
                st.Page("pages/loads.py", title="Line loads"),
                st.Page("pages/service.py", title="Service"),
                st.Page("pages/crowding.py", title="Crowding"),
                st.Page("pages/vehicles.py", title="Counted vehicles"),
                st.Page("pages/journeys.py", title="Journey times"),
                st.Page("pages/scenario.py", title="What if"),
            ],
            "On foot": [
                st.Page("pages/walking.py", title="Walking"),
                st.Page("pages/live.py", title="Live PMI"),
            ],
            "Meeting": [
                st.Page("pages/boards.py", title="Boards and sending"),
                st.Page("pages/present.py", title="Present"),
            ],
        }
    )
