"""What surrounds every page: the dataset, the filters, the link, and errors as plain messages."""

import logging
import runpy
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ridelens import APP
from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.keys import key
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.selection import holiday_notes
from ridelens.data import interest
from ridelens.data.errors import CannotAnswer, RidelensError
from ridelens.data.progress import listening
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.ui import (
    access,
    blocks,
    controls,
    downloads,
    event_views,
    filter_controls,
    going,
    naming,
    screen,
    segment_views,
    state,
    streets,
)

A = TypeVar("A", bound=Analysis)

HERE = Path(__file__).parent
STARTED, FOLDED = "started", "folded"
LONGEST_DRAG_SECONDS = 60
HOLIDAYS = "Holidays count as working days"
HISTORY = (HERE / "history.js").read_text("utf-8")


def start(pages: dict[str, list[Any]]) -> None:
    """Run the page that the browser asks for. app.py calls this."""
    # A Material icon would be fetched from Google.
    st.set_page_config(page_icon=str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=270)
    st.session_state[STARTED] = True
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · ridelens")
    st.logo(str(HERE / "logo.svg"), size="large")
    st.html(HERE / "style.css")
    with st.container(key="history"):
        st.html(f"<script>{HISTORY}</script>", unsafe_allow_javascript=True)
    state.follow_history()
    page.run()


class _Folded(Exception):
    """Ends a page where the rest is not wanted."""


@dataclass
class Page:
    title: str
    workspace: Workspace
    sidebar: DeltaGenerator
    """Where the page's own controls go, between the dataset and the filters."""
    status: DeltaGenerator
    context: DeltaGenerator
    """The line above the page, with the dataset and the `chips`."""
    picker: DeltaGenerator
    """Where the dataset and its source of riders are chosen."""
    foot: DeltaGenerator
    """The end of the sidebar."""
    name: str | None = None
    offers_tables: bool = True
    source: str = ""
    """Its source of riders, where that needs saying."""
    caveat: str = ""
    """Why its working days may hold holidays, if they may."""
    result: Analysis | None = None
    chips: list[str] = field(default_factory=list)
    until_end: ExitStack = field(default_factory=ExitStack)
    last: list[Callable[[], None]] = field(default_factory=list)
    _waiting: list[Callable[[], None]] = field(default_factory=list)
    _folds: int = 0
    _interest: interest.Interest = field(default_factory=lambda: screen.current().run)

    @property
    def dataset(self) -> Dataset:
        if self.name is None:
            raise CannotAnswer("There is no dataset yet. Load your files, or make the demo city.")
        return self.workspace.open(self.name)

    def controls(self, draw: Callable[[], None], place: DeltaGenerator | None = None) -> None:
        """Decorates a function that draws controls in the sidebar. If the browser has them from the
        last run, they wait for the `fold`, so that the new picture goes first."""

        def in_place() -> None:
            with place or self.sidebar:
                draw()

        if st.session_state.get(FOLDED) == (self.title, self.name):
            self._waiting.append(in_place)
        else:
            st.session_state[FOLDED] = None
            in_place()

    def offer_filters(self, place: DeltaGenerator) -> None:
        """They are those of the page's source of riders, so they wait until that is known."""

        def draw() -> None:
            with place:
                filter_controls.filters(self.dataset, self.result)

        self._waiting.append(draw)

    def at_end(self, draw: Callable[[], None]) -> None:
        """For what comes last, whether the page is drawn to its end or to a fold."""
        self.last.append(draw)

    def fold(self) -> None:
        """The first marks the end of the page's first screen. On a large dataset, the page ends at a
        fold until the user scrolls to it."""
        shown, self._folds = screen.current(), self._folds + 1
        if self._folds == 1:
            shown.first_screen = list(shown.drawn)
        st.session_state[FOLDED] = self.title, self.name
        self.catch_up()
        if (self.result or self.dataset).is_large and not shown.is_unfolded(f"fold-{self._folds}"):
            st.html('<div class="below" tabindex="0">The rest of the page is on its way…</div>')
            raise _Folded

    def catch_up(self) -> None:
        """Draw the controls that wait. One that cannot be drawn does not hold up the others."""
        waiting, self._waiting = self._waiting, []
        with ExitStack() as each:
            for draw in reversed(waiting):
                each.callback(draw)

    def report(self, done: float, doing: str) -> None:
        """Say what is being computed. It shows only if that takes a while, above the old picture."""
        if self._interest.is_withdrawn:
            # Streamlit would end the run here, though another may be waiting for its work.
            return
        share = f" {done:.0%}" if 0 < done < 1 else ""
        self.status.html(f'<div class="busy" role="status">{escape(doing)}…{share}</div>')

    @contextmanager
    def working(self, doing: str) -> Iterator[None]:
        self.report(0, doing)
        try:
            yield
        finally:
            self.status.empty()

    def run(self, analysis: type[A]) -> A:
        """The analysis, with this browser's settings."""
        dataset, is_first = self.dataset, self.result is None
        result = self.follow(lambda: analysis.of(dataset, state.current(analysis.settings_class)))
        if is_first and isinstance(result, RiderAnalysis):
            self._describe(result)
        return result

    def follow(self, result_of: Callable[[], A]) -> A:
        """The page's result, which `result_of` makes from the `state` alone. From here on, the page's
        work is dropped once the user has moved on."""
        shown, is_first = screen.current(), self.result is None
        shown.result_of = result_of
        if is_first:
            self.until_end.enter_context(interest.serving(self._interest))
        self.result = result = result_of()
        if is_first and result.dataset.is_large:
            shown.send_estimate()
        return result

    def _describe(self, result: RiderAnalysis) -> None:
        """Its source and filters as chips, and the controls that every analysis of riders has."""
        if result.works_from:
            self.controls(partial(filter_controls.source, result), self.picker)
        self.controls(partial(naming.button, result), self.foot)
        self.controls(partial(event_views.button, self.dataset), self.foot)
        if st.session_state.get(FOLDED) is None:
            self.catch_up()
        with suppress(RidelensError):
            self.source = result.selection.source.name if result.selection.notes else ""
            self.chips = [*result.scope.values()]
            self.caveat = next(iter(holiday_notes(result.selection.source)), "")
            self.context.html(_context(self))


@contextmanager
def page(title: str, *, filters: bool = True, segments: bool = False) -> Iterator[Page]:
    if STARTED not in st.session_state:
        # When a link to a page is the server's first request, Streamlit runs that page without
        # app.py. So start over from there, and it comes back here with the menu in place.
        runpy.run_path(str(APP), run_name="__main__")
        st.stop()
    access.admit()
    shown = screen.current()
    shown.begin()
    run, has_begun = shown.run, False
    picker, own, shared, foot = (st.sidebar.container() for _ in range(4))
    context, dropped, unseen = st.empty(), st.empty(), st.container(key="unseen")
    status = unseen.empty()
    try:
        opened = Page(title, Workspace.default(), own, status, context, picker, foot)
        _first_start(opened.workspace, dropped)
        opened.name = _dataset_name(opened.workspace)
        opened.controls(partial(_pick_dataset, opened), picker)
        going.follow()
        _show(opened, unseen)
        with listening(opened.report), opened.until_end:
            try:
                if opened.name and filters:
                    dataset = opened.dataset
                    filter_controls.drop_stale(dataset)
                    opened.offer_filters(shared.container())
                    opened.chips = list(map(str, state.current(Filters).scope(dataset).values()))
                    if segments:
                        segment_views.drop_stale(dataset)
                        opened.controls(partial(segment_views.segment_filter, dataset), shared)
                    opened.controls(partial(streets.switch, dataset), shared)
                context.html(_context(opened))
                opened.controls(state.write_link)
                has_begun = True
                with suppress(_Folded):
                    yield opened
                    opened.catch_up()
                    if opened.result and opened.result.title == title and opened.offers_tables:
                        downloads.page_tables(opened.result)
                for draw in opened.last:
                    draw()
                if opened.result and opened.result.dataset.is_large:
                    # This draws the sample of cards, so that the first move does not wait for it.
                    opened.result.estimate()
            except Exception:
                # The controls must be there to undo whatever went wrong.
                with suppress(RidelensError):
                    opened.catch_up()
                raise
    except interest.Superseded:
        _give_way()
    except CannotAnswer as error:
        blocks.notice(str(error))
        st.page_link("pages/data.py", label="Go to Data", icon=":material/upload:")
    except RidelensError as error:
        blocks.notice(str(error), "error")
        if len(state.values()) > 1:
            st.button(
                "Reset the settings",
                on_click=state.switch_to,
                args=(state.values().get(state.DATASET),),
            )
    except Exception:
        logging.getLogger(__name__).exception("The page %s failed", title)
        blocks.notice(
            "Something went wrong in ridelens itself. Your data is unchanged. The details are in "
            "the window from which ridelens was started.",
            "error",
        )
    with foot:
        access.sign_out_button()
    status.empty()
    if problems := state.take_dropped():
        with dropped:
            blocks.notice(" ".join(problems), "warning", "Part of the link could not be restored")
    state.write_link()
    run.withdraw()
    if not has_begun:
        st.stop()


def _show(opened: Page, unseen: DeltaGenerator) -> None:
    place = opened.title, opened.name, *map(state.values().get, (state.BOARD, state.SLIDE))
    version, is_large = "", False
    with suppress(RidelensError):
        version, is_large = key(_show, opened.dataset), opened.dataset.is_large
    screen.current().show(place, version, is_large, unseen)
    screen.current().handlers[going.OPEN] = lambda subject: going.to_subject(
        opened.dataset, subject
    )


def _give_way() -> None:
    """A hand is on a slider, and the next run begins when it lets go. Were this one to end, what it
    has not yet drawn would leave the page, the slider too."""
    until = time.monotonic() + LONGEST_DRAG_SECONDS
    while time.monotonic() < until:
        time.sleep(interest.POLL_SECONDS)
        # Here Streamlit ends a run that has a successor.
        st.session_state.get(STARTED)
    st.rerun()


def _first_start(workspace: Workspace, place: DeltaGenerator) -> None:
    if workspace.is_new and access.can_edit():
        from ridelens.data.demo.generate import make_demo

        with place.container(), blocks.progress() as progress:
            make_demo(workspace, progress=progress)
        place.empty()


def _dataset_name(workspace: Workspace) -> str | None:
    name = state.values().get(state.DATASET)
    if name not in workspace.names():
        if name is not None:
            state.drop(state.DATASET, f"There is no dataset called {name}.")
        name = workspace.last_changed()
        state.put(state.DATASET, name)
    return name


def _pick_dataset(opened: Page) -> None:
    if names := opened.workspace.names():
        picker = partial(st.selectbox, "Dataset", names)
        controls.bound(picker, "dataset", opened.name, state.switch_to)
    if state.SLIDE in state.values() and opened.title not in ("Present", "Boards and sending"):
        st.page_link(
            "pages/present.py", label="Back to the presentation", icon=":material/slideshow:"
        )


def _context(opened: Page) -> str:
    chips = [("", opened.name)] if opened.name else []
    # A damaged dataset must not keep the Data page from offering to delete it.
    with suppress(RidelensError):
        if opened.dataset.manifest.made_up:
            chips.append(("made-up", "Made-up data"))
    chips += [("", f"From the {opened.source}")] if opened.source else []
    chips += [("filter", text) for text in opened.chips]
    spans = "".join(f'<span class="{kind}">{escape(text)}</span>' for kind, text in chips)
    if opened.caveat:
        spans += f'<span class="caveat" title="{escape(opened.caveat)}">{HOLIDAYS}</span>'
    return f'<div class="context"><b>{escape(opened.title)}</b>{spans}</div>'
