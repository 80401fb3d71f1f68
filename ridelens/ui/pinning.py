"""Take a figure along: to a board, or as an image."""

from functools import partial

import streamlit as st

from ridelens.analytics.engine.analysis import Analysis
from ridelens.data.errors import RidelensError
from ridelens.data.store import boards
from ridelens.data.store.workspace import Workspace
from ridelens.figures.exhibit import Exhibit
from ridelens.ui import access, downloads

FIRST_BOARD = "Meeting"
LAST_BOARD = "last-board"


@st.dialog("Pin or save this figure")
def pin_or_save(exhibit: Exhibit, result: Analysis) -> None:
    from ridelens.report import images, sentences, slides

    dataset = Workspace.holding(result.dataset).open(result.dataset.name)
    if access.can_edit():
        names = list(boards.boards(dataset)) or [FIRST_BOARD]
        last = st.session_state.get(LAST_BOARD)
        with st.form("pin", border=False):
            board = st.selectbox(
                "Board (pick one, or type a new name)",
                names,
                names.index(last) if last in names else 0,
                accept_new_options=True,
            )
            note = st.text_area("A note to show with it")
            if st.form_submit_button("Pin to the board", type="primary", icon=":material/keep:"):
                pin = boards.Pin(
                    exhibit=exhibit.name, settings=result.settings.to_text(), note=note.strip()
                )
                try:
                    boards.edit(
                        Workspace.holding(dataset),
                        dataset.name,
                        board.strip(),
                        lambda pins: [*pins, pin],
                    )
                except RidelensError as error:
                    st.text(str(error))
                else:
                    st.session_state[LAST_BOARD] = board.strip()
                    st.toast("Pinned. Find it under Boards and sending.")
                    st.rerun()
    try:
        slide = slides.slide(exhibit, result)
    except RidelensError as error:
        st.text(f"It cannot be saved as an image. {error}")
        return
    if slide.figure is None:
        st.text(f"It cannot be saved as an image. {slide.withheld[0]}")
        return
    if not images.can_draw():
        st.caption(images.NO_BROWSER)
        return

    def image(form: str) -> bytes:
        return images.draw([(images.captioned(slide, sentences.source(dataset)), form)])[0]

    downloads.will_withhold(slide.withheld, "The image")
    with st.container(horizontal=True):
        for form in ("png", "svg"):
            downloads.file_button(
                form.upper(),
                f"{exhibit.name}.{form}",
                partial(image, form),
            )
