import streamlit as st

from ridelens.analytics import catalog
from ridelens.analytics.overview.analysis import Overview
from ridelens.data import words
from ridelens.figures import overview
from ridelens.ui import blocks, exhibits, frame, going, guide

ARROW = ":material/arrow_forward:"

with frame.page("Start") as page:
    dataset = page.dataset
    result = page.run(Overview) if Overview.can_answer(dataset) else None
    blocks.title(result.finding if result else f"{dataset.name} holds {dataset.summary}.")
    if dataset.manifest.made_up:
        with st.container(horizontal=True, vertical_alignment="center"):
            blocks.notice("This is a made-up city to try things on.")
            st.page_link("pages/data.py", label="Load your own files", icon=":material/upload:")

    news, right = st.columns([6, 5], gap="large") if result else (st.container(), st.container())
    if result:
        pictures = [overview.station_map] if dataset.facts.located_stations else []
        pictures += [overview.week, overview.hours, overview.rides_by_day]
        pictures += [overview.periods] if len(result.periods) > 1 else []
        pictures += [overview.busiest_stations, overview.lines]
        with right:
            if picture := next((each for each in pictures if each.applies_to(result)), None):
                exhibits.show(picture, result)
            blocks.note(*result.selection.notes)

    lacking = guide.lacking(dataset)
    sections = [s for s, own in guide.QUESTIONS.items() if s == "Meeting" or own.keys() - lacking]
    columns = [column for _ in sections[::2] for column in st.columns(2, gap="large")]
    for section, column in zip(sections, columns, strict=False):
        with column.container(gap=None):
            blocks.heading(section)
            for name, question in guide.QUESTIONS[section].items():
                if name not in lacking:
                    st.page_link(guide.page_of(name), label=question, icon=ARROW)
            for topic, question in guide.WALKING_TOPICS.items() if section == "On foot" else ():
                st.button(
                    question, icon=ARROW, type="tertiary", key=f"question-{topic}",
                    on_click=going.to, args=("walking", {"walk_topic": topic}),
                )  # fmt: skip
            if section == "Meeting":
                st.page_link("pages/boards.py", label="Can you send me that?", icon=ARROW)
    if lacking:
        with st.expander("Questions that need other data"):
            for own in guide.QUESTIONS.values():
                for name in filter(lacking.__contains__, own):
                    blocks.note(own[name], lacking[name])

    with news:
        findings = st.container(gap=None)
        if file := guide.next_file(lacking):
            titles = words.listing(map(catalog.title, file.opens), 4)
            blocks.notice(f"{file.what} would open {titles}.", "info", "One more file")
    with findings:
        for place, found in enumerate(guide.notable(dataset, page.run)):
            if not place:
                blocks.heading("What stands out")
            st.page_link(guide.page_of(found.name), label=f"**{found.title}**", icon=ARROW)
            with st.container(key=f"answer-{found.name}"):
                blocks.note(found.finding)
