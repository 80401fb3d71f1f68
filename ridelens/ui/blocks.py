"""What pages show. Users' text goes through here, as escaped HTML and never as Markdown."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.network import stations
from ridelens.data import spreadsheets
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import Progress
from ridelens.figures.deck import View, deck
from ridelens.figures.exhibit import Exhibit
from ridelens.figures.maps import Key, Map
from ridelens.ui import charts, pinning

BASEMAP, REDRAWN, CLICKS = "basemap", "redrawn", "map-clicks"
HALF_WIDTH_PX = 470
"""Of a column that is half of the page, on a 1280-pixel screen."""


def as_label(text: str) -> str:
    """A widget's label is Markdown, and a file's text must stay text there. Within a code span
    alone does Streamlit make no link of an address."""
    if re.search(r"://|www\.|@|:[\w/+-]+:", text, re.IGNORECASE):
        return f"`{' '.join(text.replace('`', ' ').split())}`"
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def finding(text: str) -> None:
    st.html(f'<h1 class="finding">{escape(text)}</h1>')


def scope(phrases: Iterable[str], lead: str = "") -> None:
    """The filters that a figure is narrowed by."""
    chips = "".join(f"<span>{escape(phrase)}</span>" for phrase in phrases)
    if chips or lead:
        st.html(f'<div class="scope"><b>{escape(lead)}</b>{chips}</div>')


def heading(text: str, aside: str = "") -> None:
    st.html(f'<h3 class="heading">{escape(text)} <span>{escape(aside)}</span></h3>')


def note(*texts: str) -> None:
    if any(texts):
        st.html(f'<p class="note">{escape(" ".join(filter(None, texts)))}</p>')


def notice(
    text: str, kind: Literal["info", "good", "warning", "error"] = "info", title: str = ""
) -> None:
    role = "alert" if kind == "error" else "status"
    lead = f"<b>{escape(title)}.</b> " if title else ""
    st.html(f'<div class="notice {kind}" role="{role}">{lead}{escape(text)}</div>')


def numbers(items: Mapping[str, str]) -> None:
    """A row of large numbers, each under its label."""
    cells = "".join(
        f"<div><span>{escape(k)}</span><b>{escape(v)}</b></div>" for k, v in items.items()
    )
    st.html(f'<div class="numbers">{cells}</div>')


def legend(keys: Iterable[Key], text: str = "") -> None:
    marks = []
    for key in keys:
        width = 26 if key.shape == "line" else key.size
        style = f"width:{width:.0f}px;height:{max(key.size, 2):.0f}px;background:{key.colour}"
        marks.append(f'<span><i style="{style}"></i>{escape(key.label)}</span>')
    st.html(f'<div class="legend">{"".join(marks)}<span>{escape(text)}</span></div>')


def title(exhibit: Exhibit, result: Analysis) -> None:
    """A figure's title, with its pin."""
    with st.container(horizontal=True, wrap=False, gap="small"):
        heading(*exhibit.caption(result))
        if st.button(
            "Pin or save", key=f"pin-{exhibit.name}", icon=":material/keep:", type="tertiary"
        ):
            pinning.pin_or_save(exhibit, result)


def show(exhibit: Exhibit, result: Analysis, **map_options: Any) -> None:
    """A figure under its title."""
    try:
        picture = _drawn(exhibit, result)
    except CannotAnswer as error:
        notice(str(error))
        return
    title(exhibit, result)
    if isinstance(picture, Map):
        show_map(picture, result, exhibit.name, **map_options)
        return
    _sending(exhibit.name, picture["figure"])
    charts.show(picture, exhibit.name)


@cached
def _drawn(exhibit: Exhibit, result: Analysis) -> Map | dict[str, object]:
    """Cached, so that moving a slider back costs nothing."""
    picture = exhibit.draw(result)
    return picture if isinstance(picture, Map) else charts.packed(picture)


def _sending(key: str, content: object) -> None:
    """Note for `Page.fold` whether the browser has a new figure to draw."""
    sent = st.session_state.setdefault("sent", {})
    if sent.get(key) != hash(content):
        sent[key], st.session_state[REDRAWN] = hash(content), True


def side_by_side(result: Analysis, *exhibits: Exhibit | None) -> None:
    """None takes no room."""
    shown = [exhibit for exhibit in exhibits if exhibit]
    for place, exhibit in zip(st.columns(len(shown), gap="medium"), shown, strict=True):
        with place:
            show(exhibit, result)


def chart(figure: go.Figure, key: str) -> None:
    charts.show(charts.packed(figure), key)


def no_map() -> None:
    notice(
        "No map: these stations have no coordinates. Load a station list with latitude and longitude, "
        "or merge their spellings with those of a list that is loaded."
    )
    st.page_link("pages/data.py", label="Go to Data", icon=":material/upload:")


def show_map(
    plan: Map,
    result: Analysis,
    key: str,
    *,
    width: int = HALF_WIDTH_PX,
    height: int = 390,
    on_click: Callable[[str], None] | None = None,
) -> None:
    """`width` is the least that the map will have; the view is fitted to it. `on_click` gets the
    id of the dot or shape that was clicked."""
    if not plan.focus:
        no_map()
        return
    dataset = result.dataset
    basemap = st.session_state.get(BASEMAP, True) and not dataset.manifest.made_up
    drawn = deck(plan, width=width, height=height, basemap=basemap)
    _sending(f"{key}-{dataset.name}", drawn.to_json())
    # A map remembers what was clicked, and fades the rest, until a new one takes its place.
    key = f"{key}-{dataset.name}-{st.session_state.get(CLICKS, 0)}"

    def clicked() -> None:
        selection = st.session_state[key].selection.indices
        st.session_state[CLICKS] = st.session_state.get(CLICKS, 0) + bool(selection)
        for layer, items in (("dots", plan.dots), ("shapes", plan.shapes)):
            if on_click and selection.get(layer) and selection[layer][0] < len(items):
                return on_click(items[selection[layer][0]]["id"])
        return None

    st.pydeck_chart(drawn, height=height, key=key, on_select=clicked if on_click else "ignore")
    beyond = View.fitting(plan.focus, width, height).leaves_out(stations(dataset), width, height)
    unplaced = result.unplaced if isinstance(result, RiderAnalysis) else ""
    legend(plan.legend, " ".join(filter(None, [unplaced, beyond])))


def table(rows: pd.DataFrame, titles: Mapping[str, str]) -> None:
    """These columns under these titles, with numbers in groups of three digits."""
    shown = rows[list(titles)].rename(columns=titles)
    number = st.column_config.NumberColumn(format="localized")
    config = dict.fromkeys(shown.select_dtypes("number"), number)
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="–")


def download(table: Any, name: str, label: str = "Download as CSV") -> None:
    """`table` is a DataFrame, or a function that makes one when the button is pressed."""

    def data() -> bytes:
        rows: pd.DataFrame = table() if callable(table) else table
        return spreadsheets.to_csv(rows.drop(columns="card", errors="ignore"))

    st.download_button(
        label, data, f"{name}.csv", "text/csv", f"download-{name}",
        icon=":material/download:", type="tertiary", on_click="ignore",
    )  # fmt: skip


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar that appears only if the work takes a while. Each update lets Streamlit drop this run
    when the user has moved on."""
    place, began = st.empty(), time.monotonic()

    def show(done: float, doing: str) -> None:
        if time.monotonic() - began > 0.3:
            bar = f'<progress value="{done:.3f}"></progress>'
            place.html(f'<div class="working" role="status">{escape(doing)}…{bar}</div>')

    try:
        yield show
    finally:
        place.empty()
