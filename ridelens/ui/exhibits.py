"""Figures on a page, each under its title. Both follow the sliders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.cache import cached
from ridelens.data.errors import CannotAnswer
from ridelens.figures.exhibit import Exhibit
from ridelens.figures.maps import Map
from ridelens.ui import blocks, pictures, pieces, pinning, screen, streets

USUAL_PX, MAP_PX = 450, 420
LARGE_TYPE_PX = 20
MAP_AND_SIDE = (5, 3)
"""The columns of a first screen that a map leads."""


@dataclass(frozen=True)
class _Packed:
    content: str
    height: int
    is_map: bool


@cached
def _drawn(exhibit: Exhibit, result: Analysis, is_presented: bool) -> _Packed:
    """Cached, so that moving a slider back costs nothing."""
    picture = exhibit.draw(result)
    if isinstance(picture, Map):
        return _Packed(pictures.packed(picture, result), MAP_PX, True)
    if is_presented:
        font = {"size": LARGE_TYPE_PX if (picture.layout.height or 0) <= 500 else 14}
        picture.update_layout(font=font, legend_font=font)
        for update in (picture.update_xaxes, picture.update_yaxes):
            update(tickfont=font, title_font=font)
        picture.update_traces(textfont=font, selector={"type": "bar"})
    return _Packed(pictures.packed(picture), picture.layout.height or USUAL_PX, False)


def title(
    exhibit: Exhibit,
    result: Analysis,
    *,
    pin: bool = True,
    leads_to: Callable[[], None] | None = None,
) -> None:
    """`leads_to` opens the page that the figure comes from."""

    def heading(shown: Analysis) -> str:
        return blocks.heading_html(*exhibit.caption(shown), is_estimate=bool(shown.estimate_mark))

    with st.container(horizontal=True, wrap=False, gap="small"):
        screen.text(f"{exhibit.name}:title", heading, result)
        if pin and st.button(
            "Pin or save", key=f"pin-{exhibit.name}", icon=":material/keep:", type="tertiary"
        ):
            pinning.pin_or_save(exhibit, result)
        if leads_to:
            icon = ":material/arrow_forward:"
            st.button(
                "See more", f"more-{exhibit.name}", on_click=leads_to, icon=icon, type="tertiary"
            )


def show(exhibit: Exhibit, result: Analysis, **options: Any) -> None:
    """A figure under its title. The options are those of `figure`."""
    try:
        _drawn(exhibit, result, False)
    except CannotAnswer as error:
        blocks.notice(str(error))
        return
    title(exhibit, result)
    figure(exhibit, result, **options)


def figure(
    exhibit: Exhibit,
    result: Analysis,
    *,
    height: int | None = None,
    fills: bool = False,
    leaves: int = 0,
    is_presented: bool = False,
    on_pick: Callable[[str], None] | None = None,
    on_view: Callable[[list[Any]], None] | None = None,
) -> None:
    """One that `fills` reaches down to the foot of the screen, but `leaves` so many pixels.
    `on_pick` gets the id of a map's dot or shape that was clicked, and `on_view` a `Map.view`."""
    drawn, own = _drawn(exhibit, result, is_presented), screen.current()
    if not drawn.content:
        no_map()
        return
    own.add(exhibit.name, lambda shown: _drawn(exhibit, shown, is_presented).content)
    own.slots["ground"] = pictures.ground
    for act, handler in (("pick", on_pick), ("view", on_view)):
        if handler:
            own.handlers[f"{exhibit.name}:{act}"] = handler
    more = {"fills": fills, "leaves": leaves, "picks": bool(on_pick), "tellsView": bool(on_view)}
    more["opens"] = not is_presented
    of_map = {"dataset": result.dataset.name, "streets": streets.under(result.dataset)}
    _mount(
        exhibit.name, drawn.content, height or drawn.height, more | (of_map if drawn.is_map else {})
    )


def chart(picture: go.Figure, key: str) -> None:
    """A figure that is no exhibit, and follows no slider."""
    packed_chart(pictures.packed(picture), picture.layout.height or USUAL_PX, key)


def packed_chart(content: str, height: int, key: str) -> None:
    _mount(key, content, height, {"leaves": 0})


def _mount(name: str, content: str, height: int, more: dict[str, Any]) -> None:
    data = {"name": name, "content": content, "height": height, "turn": screen.current().turn}
    pieces.mount("figure", name, data | more, height=height)


def side_by_side(result: Analysis, *exhibits: Exhibit | None, widths: Sequence[int] = ()) -> None:
    """None takes no room."""
    if shown := [exhibit for exhibit in exhibits if exhibit]:
        places = st.columns(widths if len(widths) == len(shown) else len(shown), gap="medium")
        for place, exhibit in zip(places, shown, strict=True):
            with place:
                show(exhibit, result)


def those_that_apply(result: Analysis, *exhibits: Exhibit, widths: Sequence[int] = ()) -> None:
    """Side by side."""
    side_by_side(result, *(each for each in exhibits if each.applies_to(result)), widths=widths)


def map_first(result: Analysis, plan: Exhibit | None, *beside: Exhibit, **options: Any) -> Any:
    """A first screen that a map fills, with other figures in a column beside it. Returns that
    column. Without a map, they take its place."""
    side = st.container()
    if plan:
        main, side = side.columns(MAP_AND_SIDE, gap="medium") if beside else (side, side)
        with main:
            show(plan, result, fills=True, **options)
    with side:
        for exhibit in beside:
            show(exhibit, result)
    return side


def no_map() -> None:
    blocks.notice(
        "No map: these stations have no coordinates. Load a station list with latitude and longitude, "
        "or merge their spellings with those of a list that is loaded."
    )
    st.page_link("pages/data.py", label="Go to Data", icon=":material/upload:")
