"""Questions about files, each with its own answer."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, get_args

import streamlit as st

from ridelens.data import words
from ridelens.data.errors import BadSetting, Question
from ridelens.data.intake.answers import option_specs
from ridelens.data.intake.memory import OF_THE_LOAD
from ridelens.data.intake.planning import Draft
from ridelens.data.settings import as_text
from ridelens.ui import blocks, controls
from ridelens.ui.data_page.intake import Dialogue, Intake

MOST_SHOWN = 3
"""If more files ask the same, they are shown one at a time."""


def ask(intake: Intake, drafts: Sequence[Draft]) -> None:
    """The questions of these files, open or answered."""
    by_option: dict[str, list[Draft]] = {}
    for draft in drafts:
        for option in intake.dialogue(draft.plan.table).asked:
            by_option.setdefault(option, []).append(draft)
    for option, asking in by_option.items():
        if len(asking) > MOST_SHOWN:
            asking = [_pick_file(intake, asking, option)]
        for draft in asking:
            _ask(intake, draft, option)


def offer_options(drafts: Sequence[Draft], dialogues: Sequence[Dialogue]) -> None:
    """For a reading that is wrong although nothing was asked: any option becomes a question."""
    specs = {
        name: spec
        for name, spec in drafts[0].plan.options.specs().items()
        if not spec.is_list and name not in ("encoding", *OF_THE_LOAD)
    }

    def bring_up(option: str | None) -> None:
        if option is None:
            return
        spec = specs[option]
        choices = {choice: controls.plain(choice) for choice in spec.choices}
        if bool in get_args(spec.annotation):
            choices = {"true": "Yes", "false": "No"}
        for draft, dialogue in zip(drafts, dialogues, strict=True):
            question = Question(f"{draft.name}. {spec.label}:", option, choices, example="")
            dialogue.asked.setdefault(option, question)
            dialogue.brought_up.add(option)

    widget = partial(
        st.selectbox,
        "Is it read wrongly? Say more about it",
        list(specs),
        None,
        lambda option: f"{specs[option].label} … ({specs[option].help.rstrip('.')})",
        placeholder="Choose what to set. It then appears above, for each file.",
    )
    controls.bound(widget, f"bring-up-{dialogues[0].key}", None, bring_up)


def _pick_file(intake: Intake, drafts: Sequence[Draft], option: str) -> Draft:
    dialogues = [intake.dialogue(draft.plan.table) for draft in drafts]
    waiting = sum(option in dialogue.waiting for dialogue in dialogues)
    blocks.note(f"{len(drafts):,} files ask this, and {len(drafts) - waiting:,} have an answer.")
    by_name = {draft.name: draft for draft in drafts}
    key = f"file-{dialogues[0].key}-{option}"
    return by_name[st.selectbox("Answer for the file", list(by_name), key=key, width=420)]


def _ask(intake: Intake, draft: Draft, option: str) -> None:
    dialogue = intake.dialogue(draft.plan.table)
    question, key = dialogue.asked[option], f"{dialogue.key}-{option}"
    is_open = option in dialogue.waiting
    if is_open:
        blocks.notice(str(question), "warning", "Question")
    else:
        blocks.notice(str(question))

    def store(options: Mapping[str, str]) -> None:
        try:
            draft.plan.options.with_text(options)
        except BadSetting as error:
            dialogue.refusal = error.labelled
        else:
            dialogue.refusal = ""
            dialogue.answer(options)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if question.values:
            _meanings(question, draft, key, store)
        else:
            widget, shown = _control(question, draft, dialogue)
            controls.bound(
                widget,
                key,
                shown,
                lambda picked: store({option: "" if picked is None else as_text(picked)}),
            )
        if dialogue.is_answered(question):
            _offer_to_all(intake, dialogue, question, key)
    if option == "metres_per_pixel" and is_open:
        from ridelens.ui.data_page import scale

        scale.from_two_points(draft.plan, key, lambda metres: store({option: f"{metres:.6g}"}))
    if dialogue.refusal and is_open:
        blocks.notice(dialogue.refusal, "error")


def _control(question: Question, draft: Draft, dialogue: Dialogue) -> tuple[partial[Any], Any]:
    """The widget for an answer, and what it shows."""
    given = dialogue.answers.options.get(question.option) or None
    if choices := question.choices:
        radio = partial(
            st.radio,
            "Your answer",
            list(choices),
            None,
            lambda answer: blocks.as_label(choices[answer]),
            horizontal=True,
            label_visibility="collapsed",
        )
        return radio, given if given in choices else None
    label = controls.label(option_specs()[question.option])
    if dt.date in get_args(option_specs()[question.option].annotation):
        picker = partial(
            st.date_input, label, None, dt.date(1980, 1, 1), format="YYYY-MM-DD", width=260
        )
        return picker, getattr(draft.plan.options, question.option)
    return partial(st.text_input, label, placeholder=question.example, width=260), given or ""


def _meanings(
    question: Question, draft: Draft, key: str, store: Callable[[Mapping[str, str]], None]
) -> None:
    """A picker for each value of a column."""
    lists = {c: getattr(draft.plan.options, f"{c}_values") for c in question.choices}

    def give(value: str, meaning: str | None) -> None:
        kept = {choice: [v for v in values if v != value] for choice, values in lists.items()}
        if meaning:
            kept[meaning].append(value)
        store({f"{choice}_values": as_text(values) for choice, values in kept.items()})

    for value in question.values:
        widget = partial(
            st.selectbox,
            blocks.as_label(f"“{value}” means"),
            list(question.choices),
            None,
            question.choices.__getitem__,
            width=250,
        )
        meant = next((choice for choice, values in lists.items() if value in values), None)
        controls.bound(widget, f"{key}-{value}", meant, partial(give, value))


def _offer_to_all(intake: Intake, dialogue: Dialogue, question: Question, key: str) -> None:
    def answer_of(own: Dialogue) -> dict[str, str]:
        return {name: own.answers.options.get(name, "") for name in question.answered_by}

    asking = [
        other
        for other in map(intake.dialogue, intake.opened.tables)
        if question.option in other.asked and other.asked[question.option].is_like(question)
    ]

    def give() -> None:
        for other in asking:
            other.answer(answer_of(dialogue))

    if any(answer_of(other) != answer_of(dialogue) for other in asking):
        files = "both files" if len(asking) == 2 else f"all {words.count(len(asking), 'file')}"
        st.button(f"Give this answer for {files}", key=f"all-{key}", on_click=give)
