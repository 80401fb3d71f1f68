"""What one browser's page shows, kept so that it can be drawn at other values without a run.

A *slot* is a part of the page that is made from the result alone: the finding, a title, a figure.
A *frame* is the content of some slots at one value of a control. `browser/screen.js` shows them.
"""

import json
import secrets
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ridelens.analytics.engine.analysis import Analysis
from ridelens.data import interest
from ridelens.data.errors import RidelensError
from ridelens.data.interest import Interest, NeedsPass
from ridelens.ui import pieces, state

Slot = Callable[[Any], str]

SCREEN, ACTS, FINDING = "screen", "acts", "finding"
HANDOVER_SECONDS = 0.25
"""A superseded run goes on for so long, in case its successor wants the same work."""

by_token: weakref.WeakValueDictionary[str, "Screen"] = weakref.WeakValueDictionary()


@dataclass(eq=False)
class Screen:
    token: str = field(default_factory=secrets.token_urlsafe)
    """Only this browser knows it, and asks for frames with it."""
    place: tuple[object, ...] = ()
    values: dict[str, str] = field(default_factory=dict)
    result_of: Callable[[], Analysis] | None = None
    """The page's result under the present `state`."""
    slots: dict[str, Slot] = field(default_factory=dict)
    drawn: list[str] = field(default_factory=list)
    first_screen: list[str] = field(default_factory=list)
    """The slots of this run so far, and those above the fold when a run last came to it."""
    unseen: DeltaGenerator | None = None
    """A place on the page for pieces that take no room."""
    sliders: dict[str, Callable[[Sequence[int]], None]] = field(default_factory=dict)
    """Each stores the stops that its thumbs are at."""
    choices: dict[str, Callable[[Sequence[str]], None]] = field(default_factory=dict)
    """Each stores the options that have these labels. That is for frames: its widget tells the page."""
    handlers: dict[str, Callable[[Any], None]] = field(default_factory=dict)
    """For whatever else the user can do on a piece."""
    heard: int = 0
    turn: int = 0
    """The browser's number of its last act, and of the last that it awaits new slots for."""
    has_moved: bool = False
    """Whether a slider began this run. The browser then has its frame already."""
    run: Interest = field(default_factory=Interest)
    """Withdrawn when the run has ended, or is no longer wanted."""
    ahead: Interest = field(default_factory=Interest)
    """In the frame that is being made before it is needed."""
    seen: dict[str, bool] = field(default_factory=dict)
    unfolded: dict[str, dict[str, str]] = field(default_factory=dict)
    """By fold: whether it is in view, and the values with which it last was."""

    def begin(self) -> None:
        """Take the place of the run before, and act on what the user did since."""
        self.run.withdraw(HANDOVER_SECONDS)
        self.ahead.withdraw(HANDOVER_SECONDS)
        self.run, self.has_moved, self.drawn = Interest(), False, []
        self.values = state.values()
        acts = (st.session_state.get(ACTS) or {}).get("acts") or {}
        for name, (move, value) in sorted(acts.items(), key=lambda act: act[1][0]):
            if move > self.heard:
                if handler := self.sliders.get(name) or self.handlers.get(name):
                    handler(value)
                if name not in self.handlers:
                    self.turn, self.has_moved = max(self.turn, move), True
                self.heard = move

    def show(
        self, place: tuple[object, ...], version: str, is_large: bool, unseen: DeltaGenerator
    ) -> None:
        """`version` changes whenever frames at the same values would."""
        if self.place != place:
            self.place, self.result_of, self.first_screen = place, None, []
            self.slots, self.sliders, self.choices, self.handlers = {}, {}, {}, {}
            self.seen, self.unfolded = {}, {}
        data = {"token": self.token, "heard": self.heard, "values": dict(self.values)}
        data |= {
            "turn": self.turn,
            "place": repr(place),
            "version": version,
            "isLarge": is_large,
            **pieces.libraries(),
        }
        with unseen:
            pieces.mount("screen", ACTS, data, on_acts_change=lambda: None)
        self.unseen = unseen

    def take_turn(self) -> None:
        """The slots from here on take the place of a frame that no slider asked for."""
        self.turn = max(self.turn, self.heard) + 1

    def add(self, name: str, slot: Slot) -> None:
        self.slots[name] = slot
        self.drawn.append(name)

    def frame(self, values: dict[str, str], slots: Iterable[str], may_wait: bool) -> dict[str, Any]:
        """Where the exact result needs a pass, it is of the estimate. Without one, it has the slots
        that needed none, if the finding is among them. Otherwise this raises `NeedsPass`, unless it
        `may_wait`."""
        began, wanted = time.monotonic(), {*slots}
        names = [name for name in list(self.slots) if name in wanted]
        try:
            assert self.result_of
            with state.trying(values):
                result = self.result_of()
            content, is_estimate = self._at_once(result, names, may_wait)
        except RidelensError as error:
            content, is_estimate = dict.fromkeys(names, "") | {FINDING: headline(str(error))}, False
        took = round(1000 * (time.monotonic() - began))
        return {"slots": content, "isEstimate": is_estimate, "ms": took}

    def _at_once(
        self, result: Analysis, names: list[str], may_wait: bool
    ) -> tuple[dict[str, str], bool]:
        ready: dict[str, str] = {}
        with suppress(NeedsPass), interest.serving(Interest(interest.current(), at_once=True)):
            ready.update(self._content(result, names))
            return ready, False
        if estimate := result.estimate():
            # A sample may hold none of the few riders that the filters leave.
            with suppress(RidelensError):
                return dict(self._content(estimate, names)), True
        if FINDING in ready:
            return ready, False
        if not may_wait:
            raise NeedsPass
        return dict(self._content(result, names)), False

    def _content(self, result: Analysis, names: list[str]) -> Iterator[tuple[str, str]]:
        for name in names:
            try:
                # The browser may have gone on to another page meanwhile.
                yield name, slot(result) if (slot := self.slots.get(name)) else ""
            except RidelensError:
                if name == FINDING:
                    raise
                yield name, ""

    def send_estimate(self) -> None:
        """Before a run begins a pass that no slider asked for, the first screen gets an estimate."""
        if self.has_moved or not self.first_screen or not self.unseen:
            return
        with suppress(NeedsPass):
            frame = self.frame(dict(self.values), self.first_screen, may_wait=False)
            if frame["isEstimate"]:
                self.take_turn()
                data = {"frame": json.dumps(frame), "turn": self.turn}
                with self.unseen:
                    pieces.mount("estimate", "estimate", data)

    def is_unfolded(self, name: str) -> bool:
        """Whether what lies below this point is wanted: the user has scrolled to it, now or since
        the settings last changed."""
        self.handlers[name] = lambda is_seen: self.seen.update({name: is_seen})
        if is_seen := self.seen.get(name, False):
            self.unfolded[name] = dict(self.values)
        pieces.mount("fold", name, {"name": name, "isSeen": is_seen})
        return self.unfolded.get(name) == self.values


def current() -> Screen:
    if SCREEN not in st.session_state:
        screen = st.session_state[SCREEN] = Screen()
        by_token[screen.token] = screen
    return st.session_state[SCREEN]


def text(name: str, make: Slot, result: Analysis) -> None:
    """A slot of HTML."""
    screen = current()
    screen.add(name, make)
    st.html(f'<div data-slot="{escape(name)}" data-turn="{screen.turn}">{make(result)}</div>')


def headline(words: str) -> str:
    """The HTML of the line at the top of a page."""
    return f'<h1 class="finding">{escape(words)}</h1>'
