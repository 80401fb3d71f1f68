import streamlit as st

from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.analytics.quality.analysis import Quality
from ridelens.data.errors import CannotAnswer
from ridelens.figures import overview
from ridelens.ui import blocks, frame

QUESTIONS = (
    ("How many do we carry, when and where?", Overview, "pages/overview.py"),
    ("Who travels alike, and between which stations?", Patterns, "pages/patterns.py"),
    ("How much of the data was set aside, and why?", Quality, "pages/data.py"),
)

with frame.page("Start") as page:
    dataset = page.dataset
    if dataset.manifest.made_up:
        blocks.finding(
            "This is a made-up city to try things on. Your own files load on the Data page."
        )
    else:
        blocks.finding(f"{dataset.name}: {dataset.summary}.")
    left, right = st.columns(2, gap="large")
    if dataset.facts.rides:
        with right:
            result = page.run(Overview)
            if dataset.facts.located_stations:
                blocks.show_map(overview.station_map.make(result), dataset, "start", height=480)
            else:
                blocks.chart(overview.week.make(result), "week")
    for question, analysis, path in QUESTIONS:
        with left.container(border=True):
            blocks.heading(question)
            try:
                with st.spinner("Working it out"):
                    blocks.note(page.run(analysis).finding)
            except CannotAnswer as error:
                blocks.note(str(error))
            st.page_link(path, icon=":material/arrow_forward:")
