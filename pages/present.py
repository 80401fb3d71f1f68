import streamlit as st

from ridelens.data.errors import RidelensError
from ridelens.data.store.boards import boards
from ridelens.report.pins import main_pins
from ridelens.ui import blocks, board_views, frame, state

with frame.page("Present", filters=False) as page:
    dataset, board = page.dataset, state.values().get(state.BOARD)
    if board is not None and board not in boards(dataset):
        state.drop(state.BOARD, f"There is no board called {board}.")
    pins = boards(dataset).get(board or "") or main_pins(state.values(), dataset)
    asked = state.values().get(state.SLIDE, "")
    number = min(max(int(asked) if asked.isdecimal() else 1, 1), len(pins))
    state.put(state.SLIDE, number)

    st.html(frame.HERE / "present.css")
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, key, to in (("Previous", "Left", number - 1), ("Next", "Right", number + 1)):
            st.button(
                label,
                shortcut=key,
                on_click=state.put,
                args=(state.SLIDE, to),
                disabled=not 1 <= to <= len(pins),
            )
        blocks.note(
            f"{number} of {len(pins)}", "· Made-up data" if dataset.manifest.made_up else ""
        )
        large = st.toggle("Large screen", key="large-screen", persist_state="session")
        if pins and st.button("Live sliders", icon=":material/tune:"):
            board_views.go_live(pins[number - 1])
        st.html(board_views.FULL_SCREEN, width="content", unsafe_allow_javascript=True)
        st.page_link("pages/boards.py", label="Close", icon=":material/close:")
    try:
        if pins:
            board_views.present(dataset, pins[number - 1], pins[: number - 1], large)
    except RidelensError as error:
        blocks.notice(str(error), "warning")
