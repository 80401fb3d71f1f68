"""What an editor sets about a dataset's sensor. It holds for everyone, and after a restart."""

from functools import partial
from pathlib import Path

import streamlit as st

from ridelens.analytics.walking.live import watch
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data import words
from ridelens.data.errors import Question
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import kept, units
from ridelens.data.tracks.sensor import MOST_DAYS, SensorSetup
from ridelens.ui import access, blocks, controls, state
from ridelens.ui.walking_page.saving import saving

OF_THE_PAGE = ("walk_topic", "sensor_days", "walk_before", "walk_after", "halls", "walk_route")
PATH = "File or folder that the sensor writes to"


def for_the_sensor(settings: WalkingSettings) -> str:
    return settings.changed(**{n: settings.specs()[n].default for n in OF_THE_PAGE}).to_query()


@access.editors_only
def choose(dataset: Dataset, settings: WalkingSettings) -> None:
    """The one control that names a path on the server."""
    typed = st.text_input(PATH, placeholder="Its full path, then Enter", key=_key(dataset))
    blocks.note(
        f'No sensor at hand? In a terminal, run: ridelens feed "{dataset.name}" sensor.csv '
        "--speed 10, and enter the path that it prints."
    )
    if typed := typed.strip().strip('"'):
        with saving():
            path = str(Path(typed).expanduser().absolute())
            SensorSetup.change(dataset, path=path, settings=for_the_sensor(settings))


def _key(dataset: Dataset) -> str:
    return f"sensor-{dataset.name}-{SensorSetup.version(dataset)}"


@access.editors_only
def sidebar(dataset: Dataset, setup: SensorSetup, settings: WalkingSettings) -> None:
    change = partial(SensorSetup.change, dataset)
    if setup.path:
        blocks.note(f"Following {setup.path}")
        if st.button("Stop following", icon=":material/stop_circle:"):
            with saving():
                change(path="")
        with st.expander("The sensor's units", icon=":material/straighten:"):
            _units(dataset, setup)
    with st.expander("Keeping and posting", icon=":material/send:"):
        with st.form(f"keeping-{_key(dataset)}", border=False):
            days = st.number_input("Days to keep rows and alerts", 1, MOST_DAYS, setup.keep_days)
            address = st.text_input("Post alerts to this webhook", setup.webhook, type="password")
            if st.form_submit_button("Save"):
                with saving():
                    change(keep_days=days, webhook=address.strip())
        _stored_rows(dataset, setup)
    if setup.path and (own := for_the_sensor(settings)) != setup.settings:
        blocks.notice("The board keeps to the sensor's settings, not to those below.", "warning")
        if st.button("Use these settings for the sensor", type="primary"):
            with saving():
                change(settings=own)
        st.button("Show the sensor's", on_click=_adopt, args=(setup,), type="tertiary")


def _adopt(setup: SensorSetup) -> None:
    settings = WalkingSettings.from_query(setup.settings)
    for name, spec in settings.specs().items():
        if name not in OF_THE_PAGE:
            state.put(spec.link, getattr(settings, name), spec.default)


def _units(dataset: Dataset, setup: SensorSetup) -> None:
    def answer(option: str, picked: str | None) -> None:
        answers = {name: text for name, text in (setup.answers | {option: picked}).items() if text}
        SensorSetup.change(dataset, answers=answers)

    for option, choices in (("unit", units.UNIT_WORDS), ("time_unit", units.TIME_WORDS)):
        label = units.TrackOptions.specs()[option].label
        widget = partial(
            st.selectbox,
            label,
            list(choices),
            None,
            choices.__getitem__,
            placeholder="As its header says",
        )
        controls.bound(
            widget, f"sensor-{option}", setup.answers.get(option), partial(answer, option)
        )
    if (setup.answers or setup.columns) and st.button("Forget my answers"):
        with saving():
            SensorSetup.change(dataset, answers={}, columns={})


def _stored_rows(dataset: Dataset, setup: SensorSetup) -> None:
    if not (parts := kept.parts(dataset)):
        return
    rows = words.count(sum(part.rows for part in parts), "row")
    blocks.note(f"Stored: {rows}, of {words.dates(part.day for part in parts)}.")
    if setup.path:
        why = "After a lasting change, such as a new shop, which would else alert for ever."
        if st.button("Learn the usual levels anew", help=why):
            with saving():
                SensorSetup.change(dataset, learn_from_row=watch.stored_position(dataset).rows)
        return
    with st.popover("Delete the stored rows", icon=":material/delete:"):
        if st.button("Delete them for good"):
            with saving():
                kept.remove(dataset, parts)


def ask(dataset: Dataset, setup: SensorSetup, question: Question) -> None:
    """About the file that is being followed."""
    blocks.notice(str(question), "warning", "Not following until this is answered")
    key = f"{_key(dataset)}-{question.option}"
    if question.choices:
        choices = question.choices
        answer = st.selectbox("Your answer", list(choices), None, choices.__getitem__, key=key)
    else:
        answer = st.text_input("Your answer", key=key, placeholder=question.example)
    if answer:
        with saving():
            if question.is_role:
                SensorSetup.change(dataset, columns=setup.columns | {question.option: answer})
            else:
                if question.option in units.TrackOptions.specs():
                    units.TrackOptions().with_text({question.option: answer})
                SensorSetup.change(dataset, answers=setup.answers | {question.option: answer})
