"""The scale of tracks in pixels, from two points whose distance the user knows."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ridelens.data.errors import BadSetting, InputError
from ridelens.data.reading.declarations import Plan
from ridelens.data.tracks import documents
from ridelens.data.tracks.units import TrackOptions
from ridelens.figures import walking_details
from ridelens.ui import blocks
from ridelens.ui.walking_page import drawing


def from_two_points(plan: Plan, key: str, answer: Callable[[float], None]) -> None:
    """`answer` gets the metres in a pixel."""
    sample = plan.table.sample
    x, y = (
        pd.to_numeric(sample[plan.columns[a]].str.replace(",", "."), errors="coerce") for a in "xy"
    )
    left, right = st.columns([2, 1], gap="medium")
    with right:
        kinds, image = ["png", "jpg", "jpeg", "webp"], None
        label = "A frame of the video, if you have one"
        if upload := st.file_uploader(label, kinds, key=f"frame-{key}", max_upload_size=50):
            try:
                image = documents.floor_plan(upload.name, upload.getvalue())
            except InputError as error:
                blocks.notice(str(error), "error")
    with left:
        blocks.heading("The file's first points", "drag between two whose distance you know")
        line = drawing.dragged_line(walking_details.in_pixels(x, y, image), f"scale-{key}")
    with right, st.form(f"scale-form-{key}", border=False):
        line = drawing.line_fields(line, "px", f"scale-ends-{key}")
        metres = st.number_input("Metres between them", 0.0, value=None, step=0.5)
        if st.form_submit_button("Use this scale", type="primary"):
            try:
                given = (*line.coords[0], *line.coords[-1], metres or 0)
                answer(TrackOptions().changed(two_points=given).pixel_m or 0)
            except BadSetting:
                blocks.notice("Give two different points, and the metres between them.", "error")
            else:
                st.rerun()
