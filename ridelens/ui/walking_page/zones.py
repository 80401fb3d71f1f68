"""The plan on which zones are drawn, over the places where tracks begin and end."""

from typing import Any

import shapely
import streamlit as st

from ridelens.analytics.walking.analysis import Walking
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks.documents import DrawnZones
from ridelens.figures import walking_details as figures
from ridelens.ui import blocks
from ridelens.ui.walking_page import editing

TOOLS = {"Rectangle": "select", "Freehand": "lasso"}


def zones(workspace: Workspace, result: Walking) -> None:
    left, right = st.columns([2, 1], gap="medium")
    with right:
        tool = st.radio("Drag on the plan to draw", list(TOOLS), horizontal=True)
    with left:
        blocks.heading("Where tracks begin and end", "a route runs from zone to zone")
        plan: Any = figures.track_ends(result)
        event = st.plotly_chart(
            plan.update_layout(dragmode=TOOLS[tool], selectdirection="d"),
            key=f"zones-{result.dataset.version}-{DrawnZones.version(result.dataset)}-{tool}",
            on_select="rerun",
            selection_mode=["box", "lasso"],
            config={"displayModeBar": False},
        )
    with right:
        editing.edit_zones(workspace, result, _shape(event["selection"]))
    editing.edit_floor_plan(workspace, result)


def _shape(selection: Any) -> Any:
    for box in selection["box"][-1:]:
        return shapely.box(min(box["x"]), min(box["y"]), max(box["x"]), max(box["y"]))
    for lasso in selection["lasso"][-1:]:
        if len(lasso["x"]) > 2:
            outline = shapely.Polygon(zip(lasso["x"], lasso["y"], strict=True))
            return shapely.make_valid(outline, method="structure", keep_collapsed=False)
    return None
