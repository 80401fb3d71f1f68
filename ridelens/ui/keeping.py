"""Take a figure or a page's tables along: to a board, or as a file."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ridelens.analytics.analysis import Analysis
from ridelens.data import spreadsheets
from ridelens.data.errors import RidelensError
from ridelens.data.store import boards
from ridelens.data.store.workspace import Workspace
from ridelens.figures.exhibit import Exhibit
from ridelens.ui import access

FIRST_BOARD = "Meeting"
LAST_BOARD = "last-board"


def file_button(label: str, name: str, make: Callable[[], bytes], **look: Any) -> None:
    """The file is made only when it is asked for."""
    st.download_button(
        label, make, name, key=f"file-{name}", icon=":material/download:", on_click="ignore", **look
    )


@st.dialog("Pin or save this figure")
def pin_or_save(exhibit: Exhibit, result: Analysis) -> None:
    from ridelens.report import images, slides

    dataset = result.dataset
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
        figure = images.captioned(slides.slide(exhibit, result), slides.Deck(dataset, "").source)
    except RidelensError as error:
        st.text(f"It cannot be saved as an image. {error}")
        return
    if not images.can_draw():
        st.caption(images.NO_BROWSER)
        return

    def image(form: str) -> bytes:
        return images.draw([(figure, form)])[0]

    with st.container(horizontal=True):
        for form in ("png", "svg"):
            file_button(
                form.upper(),
                f"{exhibit.name}.{form}",
                partial(image, form),
            )
    st.caption("Saved images leave out flows and cells of fewer than 5 cards.")


def downloads(result: Analysis) -> None:
    """A page's tables, as they may be sent."""
    from ridelens.report import formats, slides, tables

    def gathered() -> dict:
        return tables.gather([result.for_sending()], slides.Deck(result.dataset, "").about)

    def csv_files() -> bytes:
        return formats.zipped(
            (f"{name}.csv", spreadsheets.to_csv(rows)) for name, rows in gathered().items()
        )

    with st.container(horizontal=True):
        file_button(
            "This page's tables in Excel",
            f"{result.name}.xlsx",
            lambda: tables.to_xlsx(gathered()),
            type="tertiary",
        )
        file_button("As CSV", f"{result.name}.zip", csv_files, type="tertiary")
        if isinstance(result, formats.Areas):
            sent = result.for_sending()
            file_button(
                "Areas and flows as GeoJSON",
                "gis.zip",
                lambda: formats.zipped(tables.geojson(sent)),
                type="tertiary",
            )
