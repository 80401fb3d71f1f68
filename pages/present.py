import streamlit as st

from ridelens.data.errors import RidelensError
from ridelens.data.store.boards import boards
from ridelens.report.pins import main_pins, repeats_finding, revive
from ridelens.ui import blocks, board_views, frame, state


def turn_to(number: int) -> None:
    state.put(state.SLIDE, number)
    state.put(state.WHAT_IF, None)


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
            is_last = not 1 <= to <= len(pins)
            st.button(label, shortcut=key, on_click=turn_to, args=(to,), disabled=is_last)
        blocks.note(
            f"{number} of {len(pins)}", "· Made-up data" if dataset.manifest.made_up else ""
        )
        what_if = st.container(horizontal=True, vertical_alignment="center", width="content")
        if pins and st.button("Live sliders", icon=":material/tune:"):
            board_views.go_live(board_views.what_if(dataset, pins[number - 1]))
        st.html(board_views.FULL_SCREEN, width="content", unsafe_allow_javascript=True)
        st.page_link("pages/boards.py", label="Close", icon=":material/close:")
    try:
        if pins:
            pin = pins[number - 1]
            exhibit, pinned = revive(dataset, pin)
            result = page.follow(lambda: revive(dataset, board_views.what_if(dataset, pin))[1])
            if result.main_setting and exhibit.has_slider:
                with what_if:
                    board_views.main_slider(pinned, result)
            is_repeat = repeats_finding(dataset, pinned, pins[: number - 1])
            board_views.present(exhibit, result, pin.note, is_repeat)
    except RidelensError as error:
        blocks.notice(str(error), "warning")
