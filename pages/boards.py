from functools import partial

import streamlit as st

from ridelens.data import words
from ridelens.data.store.boards import boards
from ridelens.ui import blocks, board_views, controls, frame, state, undo

with frame.page("Boards and sending", filters=False) as page:
    dataset = page.dataset
    stored = boards(dataset)
    state.put(state.SLIDE, None)
    board = state.values().get(state.BOARD)
    if board is not None and board not in stored:
        state.drop(state.BOARD, f"There is no board called {board}.")
        board = None
    if board is None:
        blocks.title("Send the main findings, or a board of your own.")
    else:
        blocks.title(f"{board}: {words.count(len(stored[board]), 'pinned figure')}.")
    picker = partial(
        st.selectbox,
        "What to show or send",
        list(stored),
        None,
        placeholder="The main findings",
        width=400,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.bound(picker, "board", board, partial(state.put, state.BOARD))
        if st.button("Present", icon=":material/slideshow:"):
            state.put(state.SLIDE, 1)
            st.switch_page("pages/present.py")
    sending = st.container()
    undo.offer((dataset.name, "pins"))
    if board is None:
        blocks.notice(
            "The main findings are those of every analysis that this data allows, with your current "
            "settings. To make a board, press the pin beside any figure."
        )
    else:
        board_views.pin_list(page.workspace, dataset, board, stored[board])
    # Finding out what is withheld takes longest, so it comes when the rest is on screen.
    with sending:
        board_views.send(dataset, board)
