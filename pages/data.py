import streamlit as st

from ridelens.analytics.quality.analysis import Quality
from ridelens.ui import access, blocks, frame
from ridelens.ui.data_page import history, housekeeping, outcome
from ridelens.ui.data_page.add_files import JUST_LOADED, add_files

with frame.page("Data", filters=False) as page:
    editing = access.can_edit()
    if editing:
        with page.sidebar:
            housekeeping.datasets(page.workspace, page.name)
    dataset = page.dataset if page.name else None
    headline = st.empty()
    waiting = add_files(page.workspace, dataset) if editing else ""
    result = page.run(Quality) if dataset and dataset.manifest.loads and not waiting else None
    with headline:
        if result:
            blocks.finding(result)
        else:
            blocks.title(waiting or "Load your files.")

    if result and not editing:
        outcome.rows(result)
        outcome.data_check(result)
    elif result:
        # Always there, so that the tabs keep their place, and the open one stays open.
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.session_state.pop(JUST_LOADED, False):
                blocks.notice("Your files are loaded.", "good")
                st.page_link(
                    "pages/start.py", label="See what they show", icon=":material/arrow_forward:"
                )
        rows, spellings, loads, rules = st.tabs(
            ["Rows and checks", "Station spellings", "Files loaded", "Rules"]
        )
        with rows:
            outcome.rows(result)
            outcome.data_check(result)
        with spellings:
            outcome.spellings(page.workspace, result)
        with loads:
            history.loads(page.workspace, result.dataset)
        with rules:
            housekeeping.rules(page.workspace, result.dataset)
