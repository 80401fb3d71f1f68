"""The sections of the Boards and Present pages."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ridelens.analytics import catalog
from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.keys import key
from ridelens.data.errors import RidelensError
from ridelens.data.progress import listening
from ridelens.data.store import boards
from ridelens.data.store.boards import Pin
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.figures.exhibit import Exhibit
from ridelens.report import sentences
from ridelens.report.formats import FORMATS
from ridelens.report.pins import revive
from ridelens.ui import access, blocks, controls, downloads, exhibits, slider, state, undo

SLIDER_PX = 300
LETTERS_A_LINE = 110
"""Of a note across a 1280-pixel screen. A note of over two lines stands beside the figure."""
FULL_SCREEN = """<button id="full-screen">Full screen</button><script>
document.getElementById("full-screen").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
</script>"""


def send(dataset: Dataset, board: str | None) -> None:
    links = dict(state.values())
    row = st.container(horizontal=True, vertical_alignment="bottom")
    form = row.selectbox(
        "As", list(FORMATS), format_func=lambda name: FORMATS[name].label, width=400
    )
    is_wanted = row.button("Make the file", type="primary")
    with blocks.progress() as progress, listening(progress):
        deck = FORMATS[form].deck(dataset, board, links)
    downloads.will_withhold(deck.withheld)
    for why in deck.missing:
        blocks.note(f"Not included. {why}")
    asked = key(send, dataset, deck.results, board, form)
    if is_wanted:
        with row, st.spinner("Making the file"):
            st.session_state["made"] = asked, FORMATS[form].write(deck)
    if (made := st.session_state.get("made")) and made[0] == asked:
        row.download_button(
            "Download it",
            made[1],
            f"ridelens-report.{form}",
            icon=":material/download:",
            on_click="ignore",
        )


def pin_list(workspace: Workspace, dataset: Dataset, board: str, pins: tuple[Pin, ...]) -> None:
    def edit(change: Callable[[list[Pin]], list[Pin]]) -> None:
        if access.can_edit():
            boards.edit(workspace, dataset.name, board, change)

    def store_note(pin: Pin) -> None:
        note = {"note": st.session_state[f"note-{pin.id}"].strip()}
        edit(
            lambda now: [
                other.model_copy(update=note) if other.id == pin.id else other for other in now
            ]
        )

    def move(pin: Pin, steps: int) -> None:
        edit(partial(boards.moved, pin=pin.id, steps=steps))

    def remove(pin: Pin, at: int) -> None:
        def restore() -> None:
            edit(lambda now: now if pin in now else [*now[:at], pin, *now[at:]])
            state.put(state.BOARD, board)

        edit(partial(_without, pin.id))
        undo.remember((dataset.name, "pins"), f"Figure {at + 1} was taken off {board}.", restore)
        if len(pins) == 1:
            state.put(state.BOARD, None)

    for number, pin in enumerate(pins, 1):
        with st.container(border=True):
            try:
                exhibit, result = revive(dataset, pin)
                blocks.heading(f"{number}. {exhibit.caption(result)[0]}", result.title)
                blocks.note(result.finding, sentences.settings_line(result))
            except RidelensError as error:
                blocks.notice(str(error), "warning", f"{number}. This figure cannot be drawn now")
            if not access.can_edit():
                if pin.note:
                    blocks.notice(pin.note)
                continue
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.text_area(
                    "Note",
                    pin.note,
                    height="content",
                    key=f"note-{pin.id}",
                    on_change=store_note,
                    args=(pin,),
                )
                for label, icon, act, off in (
                    ("Up", "arrow_upward", partial(move, pin, -1), number == 1),
                    ("Down", "arrow_downward", partial(move, pin, 1), number == len(pins)),
                    ("Remove", "delete", partial(remove, pin, number - 1), False),
                ):
                    st.button(
                        label,
                        key=f"{label}-{pin.id}",
                        icon=f":material/{icon}:",
                        on_click=act,
                        disabled=off,
                    )


def _without(pin: str, pins: list[Pin]) -> list[Pin]:
    return [other for other in pins if other.id != pin]


def what_if(dataset: Dataset, pin: Pin) -> Pin:
    """The pin, with its main setting where the presenter has moved it to."""
    value = state.values().get(state.WHAT_IF)
    if value is None or not (name := revive(dataset, pin)[1].main_slider):
        return pin
    return pin.model_copy(update={"settings": {**pin.settings, name: value}})


def main_slider(pinned: Analysis, shown: Analysis) -> None:
    """Moving it leaves the pin as it is."""
    spec = shown.settings.specs()[pinned.main_slider]
    store = partial(state.put, state.WHAT_IF, default=pinned.main_value)
    with st.container(width=SLIDER_PX):
        label = controls.label(spec)
        slider.of_setting(spec, label, shown.main_value, store, is_main=True, gives_way=True)
    if state.WHAT_IF in state.values():
        label, back = f"Back to {pinned.main_value:g}", (state.WHAT_IF, None)
        st.button(label, icon=":material/undo:", type="tertiary", on_click=state.put, args=back)


def present(exhibit: Exhibit, result: Analysis, note: str, is_repeat: bool) -> None:
    """A figure that repeats an earlier one's finding is headed by its title."""
    blocks.scope(result.scope.values(), lead=result.title)
    if is_repeat:
        blocks.finding(result, lambda shown: " · ".join(filter(None, exhibit.caption(shown))))
    else:
        blocks.finding(result)
    note_lines = sum(len(line) // LETTERS_A_LINE + 1 for line in note.splitlines())
    place = note_place = st.container()
    if note_lines > 2:
        place, note_place = st.columns([2, 1], gap="medium")
    if note:
        with note_place:
            blocks.notice(note)
    with place:
        if not is_repeat:
            exhibits.title(exhibit, result, pin=False)
        exhibits.figure(exhibit, result, fills=True, is_presented=True)


def go_live(pin: Pin) -> None:
    """Open the pin's own page with its settings. That page then offers the way back."""
    analysis = catalog.find(pin.analysis)
    for name, spec in analysis.settings_class.specs().items():
        state.put(spec.link, pin.settings.get(name))
    state.put(state.WHAT_IF, None)
    st.switch_page(f"pages/{analysis.name}.py")
