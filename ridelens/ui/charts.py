"""Plotly figures on a page.

`st.plotly_chart` throws a chart away whenever its figure changes and draws the new one two or three
times over, on the screen or not. That was most of the time from slider to picture.
"""

from pathlib import Path

import plotly
import plotly.graph_objects as go
import streamlit as st
import streamlit.components.v1
import streamlit.components.v2

SCRIPT = Path(__file__).with_name("chart.js").read_text("utf-8")
PLOTLY = Path(plotly.__file__).with_name("package_data")
USUAL_HEIGHT = 450


def packed(figure: go.Figure) -> dict[str, object]:
    return {
        "figure": figure.to_json(validate=False),
        "height": figure.layout.height or USUAL_HEIGHT,
    }


def show(figure: dict[str, object], key: str) -> None:
    """Draw a `packed` figure. The browser gets plotly.js from this server."""
    if "chart" not in st.session_state:
        files = st.components.v1.declare_component("plotly", path=PLOTLY)
        st.session_state["chart"] = (
            st.components.v2.component("chart", js=SCRIPT, isolate_styles=False),
            f"component/{files.name}/plotly.min.js?{plotly.__version__}",
        )
    mount, library = st.session_state["chart"]
    mount(key=key, data={**figure, "library": library}, height=figure["height"])
