import streamlit as st

from ridelens.analytics import catalog
from ridelens.analytics.overview.analysis import Overview
from ridelens.data.errors import CannotAnswer
from ridelens.figures import overview
from ridelens.ui import blocks, exhibits, frame, going

QUESTIONS = {
    "overview": "How many do we carry, when, and of which fare types?",
    "trends": "How did last month compare with last year, and what did it earn?",
    "station": "What do we know of this station?",
    "line": "And of this line?",
    "patterns": "How do children, older people and others travel differently?",
    "regularity": "What share are regular commuters, and where do they go?",
    "segments": "What kinds of rider do we have?",
    "areas": "Where do the riders of a station area come from?",
    "trips": "Where do people transfer, and how long do they wait?",
    "loads": "Which stretch of a line is fullest?",
    "service": "What runs, and how often?",
    "crowding": "Where is the service crowded, and where does it run empty?",
    "vehicles": "Which trips are full, and do they run on time?",
    "journeys": "How long does the journey take, and how reliable is it?",
    "scenario": "What if we add two vehicles, cut two, or close a stop?",
    "change": "What changed after the new timetable?",
    "profiles": "Which stations are business districts, which dormitories?",
    "forecast": "What will next week look like, and next year?",
    "walking": "Which walking route confuses people?",
    "quality": "How much of the data was set aside, and why?",
}
TOPICS = {
    "walking": {
        "crowding": "How crowded is the concourse?",
        "gates": "How many pass this gate?",
        "change": "Did the new signs work?",
    }
}
QUICK = ("patterns", "regularity", "trips", "quality")
"""Answered right here, unless the dataset is so large that this page would have to wait."""

with frame.page("Start") as page:
    dataset = page.dataset
    result = page.run(Overview) if Overview.can_answer(dataset) else None
    blocks.title(result.finding if result else f"{dataset.name} holds {dataset.summary}.")
    if dataset.manifest.made_up:
        with st.container(horizontal=True, vertical_alignment="center"):
            blocks.notice("This is a made-up city to try things on.")
            st.page_link("pages/data.py", label="Load your own files", icon=":material/upload:")

    left, right = st.columns([6, 5], gap="large")
    answers, lacking = {}, []
    for name, question in QUESTIONS.items():
        try:
            catalog.find(name).check(dataset)
        except CannotAnswer as error:
            lacking.append(f"{question} {error}")
            continue
        with left.container(gap=None):
            path = f"pages/{'data' if name == 'quality' else name}.py"
            st.page_link(path, label=f"**{question}**", icon=":material/arrow_forward:")
            for topic, more in TOPICS.get(name, {}).items():
                st.button(
                    f"**{more}**", icon=":material/arrow_forward:", type="tertiary",
                    key=f"question-{topic}", on_click=going.to, args=(name, {"walk_topic": topic}),
                )  # fmt: skip
            if name in QUICK and not dataset.is_large:
                answers[name] = st.container(key=f"answer-{name}")
    left.page_link(
        "pages/boards.py", label="**Can you send me that?**", icon=":material/arrow_forward:"
    )
    if lacking:
        with left.expander("Questions that need other data"):
            for text in lacking:
                blocks.note(text)
    if result:
        pictures = [overview.station_map] if dataset.facts.located_stations else []
        pictures += [overview.week, overview.hours, overview.rides_by_day]
        pictures += [overview.periods] if len(result.periods) > 1 else []
        pictures += [overview.busiest_stations, overview.lines]
        with right:
            if picture := next((each for each in pictures if each.applies_to(result)), None):
                exhibits.show(picture, result)
            blocks.note(*result.selection.notes)
    for name, place in answers.items():
        with place:
            try:
                blocks.note(page.run(catalog.find(name)).finding)
            except CannotAnswer as error:
                blocks.note(str(error))
