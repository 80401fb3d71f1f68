"""What pages show. Users' text goes through here, as escaped HTML and never as Markdown."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from typing import Any, Literal, TypeVar

import pandas as pd
import streamlit as st

from ridelens.analytics.engine.analysis import Analysis
from ridelens.data import spreadsheets
from ridelens.data.progress import Progress
from ridelens.data.store.dataset import Dataset
from ridelens.figures.maps import Key
from ridelens.ui import going, pictures, screen

A = TypeVar("A", bound=Analysis)


def as_label(text: str) -> str:
    """A widget's label is Markdown, and a file's text must stay text there. Within a code span
    alone does Streamlit make no link of an address."""
    if re.search(r"://|www\.|@|:[\w/+-]+:", text, re.IGNORECASE):
        return f"`{' '.join(text.replace('`', ' ').split())}`"
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def title(text: str) -> None:
    """Of a page that has no finding."""
    st.html(screen.headline(text))


def finding(result: A, say: Callable[[A], str] = lambda result: result.finding) -> None:
    """It follows the sliders, and says when it is an estimate."""

    def html(shown: A) -> str:
        mark = shown.estimate_mark and f'<span class="estimate">{shown.estimate_mark}</span>'
        return mark + screen.headline(say(shown))

    screen.text(screen.FINDING, html, result)


def scope(phrases: Iterable[str], lead: str = "") -> None:
    """The filters that a figure is narrowed by."""
    chips = "".join(f"<span>{escape(phrase)}</span>" for phrase in phrases)
    if chips or lead:
        st.html(f'<div class="scope"><b>{escape(lead)}</b>{chips}</div>')


def heading(text: str, aside: str = "") -> None:
    st.html(heading_html(text, aside))


def heading_html(text: str, aside: str = "", is_estimate: bool = False) -> str:
    mark = '<span class="estimate">Estimate</span>' if is_estimate else ""
    return f'<h3 class="heading">{escape(text)} <span>{escape(aside)}</span>{mark}</h3>'


def note(*texts: str) -> None:
    if any(texts):
        st.html(_note_html(texts))


def note_on(result: A, name: str, say: Callable[[A], Iterable[str]]) -> None:
    """A note that follows the sliders."""
    screen.text(name, lambda shown: _note_html(say(shown)), result)


def _note_html(texts: Iterable[str]) -> str:
    return f'<p class="note">{escape(" ".join(filter(None, texts)))}</p>'


def notice(
    text: str, kind: Literal["info", "good", "warning", "error"] = "info", title: str = ""
) -> None:
    role = "alert" if kind == "error" else "status"
    lead = f"<b>{escape(title)}.</b> " if title else ""
    st.html(f'<div class="notice {kind}" role="{role}">{lead}{escape(text)}</div>')


def numbers(items: Mapping[str, str]) -> None:
    st.html(numbers_html(items))


def numbers_html(items: Mapping[str, str]) -> str:
    """A row of large numbers, each under its label."""
    cells = "".join(
        f"<div><span>{escape(k)}</span><b>{escape(v)}</b></div>" for k, v in items.items()
    )
    return f'<div class="numbers">{cells}</div>'


def legend(keys: Iterable[Key]) -> None:
    st.html(pictures.legend(keys) or "<div></div>")


def table(rows: pd.DataFrame, titles: Mapping[str, str], leads_from: Dataset | None = None) -> None:
    """These columns under these titles, with numbers in groups of three digits. If it `leads_from` a
    dataset, a click on a row opens the page of its station or line."""
    shown = rows[list(titles)].rename(columns=titles)
    number = st.column_config.NumberColumn(format="localized")
    options: dict[str, Any] = {
        "column_config": dict.fromkeys(shown.select_dtypes("number"), number)
    }
    if leads_from and (kind := next((kind for kind in going.SETTING_OF if kind in rows), None)):
        key = f"table-{'-'.join(titles)}"

        def open_row() -> None:
            for row, _ in st.session_state[key].selection.cells:
                going.to_subject(leads_from, (kind, rows[kind].iloc[row]))

        options |= {"key": key, "on_select": open_row, "selection_mode": "single-cell"}
    st.dataframe(shown, hide_index=True, placeholder="–", **options)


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
