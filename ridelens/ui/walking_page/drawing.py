"""The plan on which zones, stopping places and gates are drawn, named and removed."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import shapely
import streamlit as st

from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.shapes import Outlines
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks.drawn import DrawnGates, DrawnPlaces, DrawnShapes, DrawnZones
from ridelens.figures import walking_details as figures
from ridelens.ui import access, blocks
from ridelens.ui.walking_page import saving

TOOLS = {"Rectangle": "select", "Freehand": "lasso"}
ENDS = ("From x", "From y", "To x", "To y")


def zones(result: Walking) -> None:
    heading = "Where tracks begin and end", "a route runs from zone to zone"
    _draw(result.dataset, DrawnZones, result.hall.outlines, figures.track_ends(result), heading)


@access.editors_only
def places(result: Walking) -> None:
    heading = "Name, draw or remove a place", "remove one where people stop because they are lost"
    _draw(result.dataset, DrawnPlaces, result.places, figures.stops(result), heading)


@access.editors_only
def gates(result: Walking) -> None:
    heading = "Draw a gate", "drag from one side of a passage to the other"
    _draw(result.dataset, DrawnGates, result.gates, figures.passages(result), heading)


def _draw(
    dataset: Dataset,
    kind: type[DrawnShapes],
    shown: Outlines,
    plan: go.Figure,
    heading: tuple[str, str],
) -> None:
    key = f"{kind.NAME}-{dataset.version}-{kind.version(dataset)}"
    left, right = st.columns([2, 1], gap="medium")
    tool = ""
    if kind is not DrawnGates:
        tool = right.radio("Drag on the plan to draw", list(TOOLS), horizontal=True)
    with left:
        blocks.heading(*heading)
        drawn = (
            dragged_area(plan, TOOLS[tool], f"{key}-{tool}") if tool else dragged_line(plan, key)
        )
    with right:
        _edit(dataset, kind, shown, drawn, key)


def _selection(plan: go.Figure, mode: str, key: str) -> Any:
    event = st.plotly_chart(
        plan.update_layout(dragmode=mode, selectdirection="d"),
        key=key,
        on_select="rerun",
        selection_mode=["box", "lasso"],
        config={"displayModeBar": False},
    )
    return event["selection"]


def dragged_area(plan: go.Figure, mode: str, key: str) -> Any:
    selection = _selection(plan, mode, key)
    for box in selection["box"][-1:]:
        return shapely.box(min(box["x"]), min(box["y"]), max(box["x"]), max(box["y"]))
    for lasso in selection["lasso"][-1:]:
        if len(lasso["x"]) > 2:
            outline = shapely.Polygon(zip(lasso["x"], lasso["y"], strict=True))
            return shapely.make_valid(outline, method="structure", keep_collapsed=False)
    return None


def dragged_line(plan: go.Figure, key: str) -> Any:
    """From where a drag began to the point of it that is farthest from there."""
    for lasso in _selection(plan, "lasso", key)["lasso"][-1:]:
        points = np.column_stack([lasso["x"], lasso["y"]])
        return shapely.LineString([points[0], points[np.hypot(*(points - points[0]).T).argmax()]])
    return None


def line_fields(line: Any, unit: str, key: str) -> Any:
    """Fields for the ends of a line. Returns that line itself while they are unchanged."""
    ends = np.round([*line.coords[0], *line.coords[-1]], 2).tolist() if line else [0.0] * 4
    labels = (f"{end} ({unit})" for end in ENDS)
    given = saving.numbers(dict(zip(labels, ends, strict=True)), key)
    return line if line and list(given) == ends else shapely.LineString([given[:2], given[2:]])


def _area_fields(area: Any, key: str) -> Any:
    """The area stretched to the edges given; without one, a rectangle."""
    shown = tuple(round(edge, 2) for edge in area.bounds) if area else (0.0,) * 4
    edges = saving.edges(shown, key)
    if not area or edges == shown:
        return area or shapely.box(*edges)
    (low, high), (new_low, new_high) = np.reshape([area.bounds, edges], (2, 2, 2))
    return shapely.transform(
        area, lambda xy: new_low + (xy - low) * (new_high - new_low) / (high - low)
    )


@access.editors_only
def _edit(dataset: Dataset, kind: type[DrawnShapes], shown: Outlines, drawn: Any, key: str) -> None:
    """`drawn` is the shape that is selected on the plan, if any."""
    noun, shapes = kind.NOUN, shown.every
    chosen = st.selectbox(
        noun.capitalize(), sorted(shapes), None, placeholder=f"A new {noun}", key=f"which-{key}"
    )
    start, key = drawn or shapes.get(chosen or ""), f"{key}-{chosen}"
    with st.form(f"form-{key}", border=False):
        name = st.text_input("Its name", chosen or "", max_chars=60).strip()
        shape = line_fields(start, "m", key) if kind is DrawnGates else _area_fields(start, key)
        save = st.form_submit_button(f"Save the {noun}", type="primary")
    if save:
        with saving.saving():
            if name != chosen and name in shapes:
                raise InputError(f"There is a {noun} {name} already. Choose it above to change it.")
            changes = ({chosen: None} if chosen else {}) | {name: shape}
            kind.change(dataset, shown.own, shown.proposed, changes)
    if chosen and st.button(f"Remove the {noun}", icon=":material/delete:"):
        with saving.saving():
            kind.change(dataset, shown.own, shown.proposed, {chosen: None})
    if kind.version(dataset):
        with st.popover("Discard all edits", icon=":material/undo:", type="tertiary"):
            if st.button(f"Go back to the loaded or proposed {noun}s"):
                with saving.saving():
                    kind.remove(Workspace.holding(dataset), dataset.name)
